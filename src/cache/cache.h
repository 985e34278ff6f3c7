/* A least-recently-used cache of values under keys, bounded in count and bytes.
 *
 * An entry lives while the table or any caller holds it, so one in use can be evicted at once and
 * the limits always hold. After its last release it is retired, and hf_cache_collect destroys it
 * once no queued work uses it. Values are built and destroyed outside the lock. */
#ifndef HF_CACHE_CACHE_H
#define HF_CACHE_CACHE_H

#include "problem/key.h"

#include <pthread.h>
#include <stdatomic.h>

/* Destroys the value and returns true, unless that would wait and may not. */
typedef bool hf_try_destroy(void *value, bool may_wait);
typedef hotfft_status hf_build(void *context, void **value, int64_t *bytes);

/* `value` and the key are constant while the entry is held. The cache's lock guards the rest. */
typedef struct hf_entry {
    void *value; /* nullptr while it is being built, and if that failed */
    /* Their sum is the callers' holds plus the table's, which is so large that `holders` cannot
     * reach zero while the entry is in the table. A hit thus needs no atomic addition. */
    _Atomic int64_t holders;
    int64_t holds_from_hits;
    atomic_bool building;
    bool in_table;
    int64_t bytes, hits;
    struct hf_entry *next_in_bucket, *newer, *older;
    uint64_t hash;
    int key_length;
    int64_t key[];
} hf_entry;

enum { HF_FIRST_BUCKETS = 32 };

typedef struct hf_cache {
    atomic_bool lock;
    hf_entry **buckets;
    size_t bucket_count;
    hf_entry *newest, *oldest;
    int64_t departures; /* of entries from the table */
    hotfft_cache_stats stats;
    hf_entry *retired; /* linked by next_in_bucket */
    hf_try_destroy *try_destroy;
    pthread_mutex_t waiting; /* for `built` alone */
    pthread_cond_t built;
    hf_entry *first_buckets[HF_FIRST_BUCKETS];
} hf_cache;

void hf_cache_init(hf_cache *cache, int64_t max_size, int64_t max_bytes,
                   hf_try_destroy *try_destroy);

/* The entry, held and counted as a hit, or nullptr if it is not ready. */
hf_entry *hf_cache_find(hf_cache *cache, const hf_key *key);
/* Finds the entry, waits for the thread that is building it, or builds it. A new entry evicts
 * others until the limits hold with `spare_bytes` left over. From inside a build, it builds a copy
 * that is not kept instead of waiting. */
hotfft_status hf_cache_acquire(hf_cache *cache, const hf_key *key, hf_build *build, void *context,
                               int64_t spare_bytes, hf_entry **entry);
/* One more hold on an entry that is held already. */
static inline void hf_entry_hold(hf_entry *entry) { atomic_fetch_add(&entry->holders, 1); }
void hf_cache_retire(hf_cache *cache, hf_entry *entry);

/* Returns whether that retired the entry. */
static inline bool hf_cache_release(hf_cache *cache, hf_entry *entry) {
    if (atomic_fetch_sub_explicit(&entry->holders, 1, memory_order_acq_rel) > 1)
        return false;
    hf_cache_retire(cache, entry);
    return true;
}

void hf_cache_collect(hf_cache *cache, bool may_wait);

bool hf_entry_has_key(const hf_entry *entry, const hf_key *key);

/* Finds an entry again without its key and without holding it, until any entry leaves the table. */
typedef struct hf_bookmark {
    hf_entry *entry;
    int64_t departures;
} hf_bookmark;

/* For an entry that the caller holds. */
hf_bookmark hf_cache_bookmark(hf_cache *cache, hf_entry *entry);
/* As hf_cache_find. */
hf_entry *hf_cache_revisit(hf_cache *cache, const hf_bookmark *bookmark);

hotfft_cache_stats hf_cache_stats(hf_cache *cache);
/* A negative limit stays as it is. Returns whether one was lowered. */
bool hf_cache_set_limits(hf_cache *cache, int64_t max_size, int64_t max_bytes, int64_t spare_bytes);
/* Removes every entry, without counting evictions. */
void hf_cache_clear(hf_cache *cache);
/* Evicts the entries that nobody holds. */
void hf_cache_evict_idle(hf_cache *cache);

/* Visits a snapshot, most recently used first, outside the lock. */
typedef void hf_visit(void *context, const void *value, int64_t bytes, int64_t hits);
hotfft_status hf_cache_visit(hf_cache *cache, hf_visit *visit, void *context);

void hf_cache_before_fork(hf_cache *cache);
void hf_cache_after_fork(hf_cache *cache, bool in_child);

#endif
