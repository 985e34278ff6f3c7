/* The table holds each of its entries once. An entry that is being built is in a bucket but not in
 * the list by age, and counts towards no limit. */
#include "cache/cache.h"

#include "base/integer.h"
#include "base/memory.h"
#include "base/spin.h"

#include <string.h>

#define TABLE_HOLD (INT64_C(1) << 62)

/* A build may call back into the cache. It never waits there, since it could be waiting for itself.
 */
static thread_local int builds_under_way;

void hf_cache_init(hf_cache *cache, int64_t max_size, int64_t max_bytes,
                   hf_try_destroy *try_destroy) {
    *cache = (hf_cache){.waiting = PTHREAD_MUTEX_INITIALIZER,
                        .built = PTHREAD_COND_INITIALIZER,
                        .buckets = cache->first_buckets,
                        .bucket_count = HF_FIRST_BUCKETS,
                        .stats = {.max_size = max_size, .max_bytes = max_bytes},
                        .try_destroy = try_destroy};
}

/* ---- The table ---- */

static uint64_t hash_of(const hf_key *key) {
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = 0;
    for (int i = 0; i < key->length; i++)
        hash = (hash << 7 | hash >> 57) + (uint64_t)key->word[i] * golden;
    hash = (hash ^ hash >> 32) * golden;
    return hash >> 32;
}

bool hf_entry_has_key(const hf_entry *entry, const hf_key *key) {
    if (entry->key_length != key->length)
        return false;
    /* Word by word: memcmp's wide loads would stall on a key that has just been stored. */
    for (int i = 0; i < key->length; i++)
        if (entry->key[i] != key->word[i])
            return false;
    return true;
}

static hf_entry **bucket_of(const hf_cache *cache, uint64_t hash) {
    return &cache->buckets[hash & (cache->bucket_count - 1)];
}

static hf_entry *look_up(const hf_cache *cache, const hf_key *key, uint64_t hash) {
    hf_entry *entry = *bucket_of(cache, hash);
    while (entry && !(entry->hash == hash && hf_entry_has_key(entry, key)))
        entry = entry->next_in_bucket;
    return entry;
}

static void push(hf_entry **list, hf_entry *entry) {
    entry->next_in_bucket = *list;
    *list = entry;
}

/* Without the memory for it, chains just get longer. */
static void resize_table(hf_cache *cache, size_t count) {
    hf_entry **old = cache->buckets;
    const size_t old_count = cache->bucket_count;
    if (count == old_count)
        return;
    hf_entry **buckets =
        count == HF_FIRST_BUCKETS ? cache->first_buckets : hf_alloc_zeroed(count * sizeof(void *));
    if (!buckets)
        return;
    cache->buckets = buckets;
    cache->bucket_count = count;
    for (size_t i = 0; i < old_count; i++)
        while (old[i]) {
            hf_entry *entry = old[i];
            old[i] = entry->next_in_bucket;
            push(bucket_of(cache, entry->hash), entry);
        }
    if (old != cache->first_buckets)
        hf_free(old);
}

static void leave_table(hf_cache *cache, hf_entry *entry) {
    hf_entry **link = bucket_of(cache, entry->hash);
    while (*link != entry)
        link = &(*link)->next_in_bucket;
    *link = entry->next_in_bucket;
    entry->in_table = false;
    cache->departures++;
    const int64_t excess = TABLE_HOLD - entry->holds_from_hits;
    if (atomic_fetch_sub(&entry->holders, excess) == excess)
        push(&cache->retired, entry);
}

/* ---- The list by age ---- */

static void link_newest(hf_cache *cache, hf_entry *entry) {
    entry->newer = nullptr;
    entry->older = cache->newest;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = entry;
    cache->newest = entry;
}

static void unlink_age(hf_cache *cache, const hf_entry *entry) {
    *(entry->newer ? &entry->newer->older : &cache->newest) = entry->older;
    *(entry->older ? &entry->older->newer : &cache->oldest) = entry->newer;
}

static void count_hit(hf_cache *cache, hf_entry *entry) {
    cache->stats.hits++;
    entry->hits++;
    if (entry != cache->newest && entry->in_table) {
        unlink_age(cache, entry);
        link_newest(cache, entry);
    }
}

static void remove_entry(hf_cache *cache, hf_entry *entry) {
    unlink_age(cache, entry);
    cache->stats.size--;
    cache->stats.bytes -= entry->bytes;
    leave_table(cache, entry);
}

static void evict_to_fit(hf_cache *cache, int64_t spare_bytes) {
    hotfft_cache_stats *stats = &cache->stats;
    spare_bytes = hf_min(spare_bytes, stats->max_bytes / 2);
    while (stats->size > stats->max_size ||
           stats->bytes > stats->max_bytes - (stats->size > 1 ? spare_bytes : 0)) {
        remove_entry(cache, cache->oldest);
        stats->evictions++;
    }
}

/* ---- Holding entries ---- */

static hf_entry *hit_and_unlock(hf_cache *cache, hf_entry *entry) {
    if (entry) {
        entry->holds_from_hits++;
        count_hit(cache, entry);
    }
    hf_spin_unlock(&cache->lock);
    return entry;
}

hf_entry *hf_cache_find(hf_cache *cache, const hf_key *key) {
    const uint64_t hash = hash_of(key);
    hf_spin_lock(&cache->lock);
    hf_entry *entry = look_up(cache, key, hash);
    return hit_and_unlock(cache, entry && !entry->building ? entry : nullptr);
}

hf_bookmark hf_cache_bookmark(hf_cache *cache, hf_entry *entry) {
    hf_spin_lock(&cache->lock);
    const hf_bookmark bookmark = {entry->in_table ? entry : nullptr, cache->departures};
    hf_spin_unlock(&cache->lock);
    return bookmark;
}

hf_entry *hf_cache_revisit(hf_cache *cache, const hf_bookmark *bookmark) {
    hf_spin_lock(&cache->lock);
    const bool still_there = bookmark->departures == cache->departures;
    return hit_and_unlock(cache, still_there ? bookmark->entry : nullptr);
}

/* Drops the lock meanwhile. */
static void await_build(hf_cache *cache, hf_entry *entry) {
    hf_spin_unlock(&cache->lock);
    pthread_mutex_lock(&cache->waiting);
    while (entry->building)
        pthread_cond_wait(&cache->built, &cache->waiting);
    pthread_mutex_unlock(&cache->waiting);
    hf_spin_lock(&cache->lock);
}

/* Under the lock. nullptr when there is no entry, or its build failed or may not be waited for. */
static hf_entry *await_entry(hf_cache *cache, const hf_key *key, uint64_t hash) {
    for (hf_entry *entry; (entry = look_up(cache, key, hash));) {
        if (entry->building && builds_under_way)
            break;
        hf_entry_hold(entry);
        if (entry->building)
            await_build(cache, entry);
        if (entry->value) {
            count_hit(cache, entry);
            return entry;
        }
        if (atomic_fetch_sub(&entry->holders, 1) == 1)
            push(&cache->retired, entry);
    }
    return nullptr;
}

/* Under the lock. */
static hf_entry *start_entry(hf_cache *cache, const hf_key *key, uint64_t hash) {
    const size_t key_bytes = (size_t)key->length * sizeof key->word[0];
    cache->stats.misses++;
    hf_entry *entry = hf_alloc(sizeof *entry + key_bytes);
    if (!entry)
        return nullptr;
    const bool cache_is_on = cache->stats.max_size > 0 && cache->stats.max_bytes > 0;
    const bool kept = cache_is_on && !look_up(cache, key, hash);
    *entry = (hf_entry){.holders = 1 + (kept ? TABLE_HOLD : 0),
                        .building = true,
                        .in_table = kept,
                        .bytes = (int64_t)(sizeof *entry + key_bytes),
                        .hash = hash,
                        .key_length = key->length};
    memcpy(entry->key, key->word, key_bytes);
    if (kept)
        push(bucket_of(cache, hash), entry);
    return entry;
}

static void finish_entry(hf_cache *cache, hf_entry *entry, void *value, int64_t bytes,
                         int64_t spare_bytes) {
    hotfft_cache_stats *stats = &cache->stats;
    hf_spin_lock(&cache->lock);
    entry->building = false;
    entry->value = value;
    entry->bytes += bytes;
    if (entry->in_table && (!value || entry->bytes > stats->max_bytes))
        leave_table(cache, entry);
    if (entry->in_table) {
        link_newest(cache, entry);
        stats->size++;
        stats->bytes += entry->bytes;
        evict_to_fit(cache, spare_bytes);
        if ((size_t)stats->size > cache->bucket_count)
            resize_table(cache, 4 * cache->bucket_count);
    }
    hf_spin_unlock(&cache->lock);
    pthread_mutex_lock(&cache->waiting);
    pthread_cond_broadcast(&cache->built);
    pthread_mutex_unlock(&cache->waiting);
}

hotfft_status hf_cache_acquire(hf_cache *cache, const hf_key *key, hf_build *build, void *context,
                               int64_t spare_bytes, hf_entry **entry) {
    const uint64_t hash = hash_of(key);
    hf_spin_lock(&cache->lock);
    hf_entry *found = await_entry(cache, key, hash);
    hf_entry *started = found ? nullptr : start_entry(cache, key, hash);
    hf_spin_unlock(&cache->lock);
    if (!started) {
        *entry = found;
        return found ? HOTFFT_OK : HOTFFT_RESOURCE_EXHAUSTED;
    }
    void *value = nullptr;
    int64_t bytes = 0;
    builds_under_way++;
    const hotfft_status status = build(context, &value, &bytes);
    builds_under_way--;
    finish_entry(cache, started, status == HOTFFT_OK ? value : nullptr, bytes, spare_bytes);
    if (status == HOTFFT_OK)
        *entry = started;
    else
        hf_cache_release(cache, started);
    return status;
}

void hf_cache_retire(hf_cache *cache, hf_entry *entry) {
    hf_spin_lock(&cache->lock);
    push(&cache->retired, entry);
    hf_spin_unlock(&cache->lock);
}

void hf_cache_collect(hf_cache *cache, bool may_wait) {
    hf_spin_lock(&cache->lock);
    hf_entry *next = cache->retired;
    cache->retired = nullptr;
    hf_spin_unlock(&cache->lock);
    while (next) {
        hf_entry *entry = next;
        next = entry->next_in_bucket;
        if (!entry->value || cache->try_destroy(entry->value, may_wait))
            hf_free(entry);
        else
            hf_cache_retire(cache, entry);
    }
}

/* ---- Control ---- */

hotfft_cache_stats hf_cache_stats(hf_cache *cache) {
    hf_spin_lock(&cache->lock);
    const hotfft_cache_stats stats = cache->stats;
    hf_spin_unlock(&cache->lock);
    return stats;
}

bool hf_cache_set_limits(hf_cache *cache, int64_t max_size, int64_t max_bytes,
                         int64_t spare_bytes) {
    hotfft_cache_stats *stats = &cache->stats;
    hf_spin_lock(&cache->lock);
    max_size = max_size < 0 ? stats->max_size : max_size;
    max_bytes = max_bytes < 0 ? stats->max_bytes : max_bytes;
    const bool lowered = max_size < stats->max_size || max_bytes < stats->max_bytes;
    stats->max_size = max_size;
    stats->max_bytes = max_bytes;
    if (lowered)
        evict_to_fit(cache, spare_bytes);
    hf_spin_unlock(&cache->lock);
    return lowered;
}

void hf_cache_clear(hf_cache *cache) {
    hf_spin_lock(&cache->lock);
    while (cache->oldest)
        remove_entry(cache, cache->oldest);
    resize_table(cache, HF_FIRST_BUCKETS);
    hf_spin_unlock(&cache->lock);
}

void hf_cache_evict_idle(hf_cache *cache) {
    hf_spin_lock(&cache->lock);
    for (hf_entry *next = cache->oldest; next;) {
        hf_entry *entry = next;
        next = entry->newer;
        if (atomic_load(&entry->holders) + entry->holds_from_hits == TABLE_HOLD) {
            remove_entry(cache, entry);
            cache->stats.evictions++;
        }
    }
    hf_spin_unlock(&cache->lock);
}

hotfft_status hf_cache_visit(hf_cache *cache, hf_visit *visit, void *context) {
    hf_spin_lock(&cache->lock);
    struct seen {
        hf_entry *entry;
        int64_t hits;
    } *seen = hf_alloc((size_t)cache->stats.size * sizeof *seen);
    size_t count = 0;
    for (hf_entry *entry = cache->newest; seen && entry; entry = entry->older) {
        hf_entry_hold(entry);
        seen[count++] = (struct seen){entry, entry->hits};
    }
    hf_spin_unlock(&cache->lock);
    if (!seen)
        return HOTFFT_RESOURCE_EXHAUSTED;
    for (size_t i = 0; i < count; i++) {
        visit(context, seen[i].entry->value, seen[i].entry->bytes, seen[i].hits);
        hf_cache_release(cache, seen[i].entry);
    }
    hf_free(seen);
    return HOTFFT_OK;
}

void hf_cache_before_fork(hf_cache *cache) { hf_spin_lock(&cache->lock); }

void hf_cache_after_fork(hf_cache *cache, bool in_child) {
    if (in_child) {
        /* The threads that were building or waiting did not come along. */
        cache->waiting = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        cache->built = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
        for (size_t i = 0; i < cache->bucket_count; i++)
            for (hf_entry *next = cache->buckets[i]; next;) {
                hf_entry *entry = next;
                next = entry->next_in_bucket;
                if (entry->building) {
                    atomic_store(&entry->holders, TABLE_HOLD);
                    leave_table(cache, entry);
                }
            }
    }
    hf_spin_unlock(&cache->lock);
}
