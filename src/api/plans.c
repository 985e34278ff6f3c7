/* Idle scratch gets whatever part of the byte limit the plans leave. So that a stream of new plans
 * does not squeeze it out, they make room for as much as is idle, up to half the limit. */
#include "api/plans.h"

#include "api/watch.h"
#include "base/status.h"
#include "problem/layout.h"

enum { DEFAULT_MAX_SIZE = 4096, DEFAULT_MAX_BYTES = 256 << 20 };

typedef struct device_plans {
    hf_cache cache;
    pthread_mutex_t budget_lock; /* orders the changes to the limit on idle scratch */
} device_plans;

static device_plans all_plans[1 + 2 * HF_MAX_DEVICES];

static device_plans *plans_of(hotfft_device device) {
    return device.kind == HOTFFT_CPU
               ? all_plans
               : &all_plans[1 + (device.kind - HOTFFT_CUDA) * HF_MAX_DEVICES + device.index];
}

hf_cache *hf_plans_cache(hotfft_device device) { return &plans_of(device)->cache; }

static bool try_destroy(void *plan, bool may_wait) { return hf_plan_try_destroy(plan, may_wait); }

/* A child cannot use a GPU that its parent did, so only the host's cache has to survive a fork. */
static void before_fork() { hf_cache_before_fork(&all_plans->cache); }
static void in_parent() { hf_cache_after_fork(&all_plans->cache, false); }

static void in_child() {
    all_plans->budget_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    hf_cache_after_fork(&all_plans->cache, true);
    /* It may still destroy a held plan, which must not find that cache locked. */
    for (size_t i = 1; i < sizeof all_plans / sizeof all_plans[0]; i++)
        if (all_plans[i].cache.stats.misses)
            hf_cache_init(&all_plans[i].cache, DEFAULT_MAX_SIZE, DEFAULT_MAX_BYTES, try_destroy);
}

/* Ahead of the program's own constructors, which may transform. */
[[gnu::constructor(101)]] static void make_caches() {
    for (size_t i = 0; i < sizeof all_plans / sizeof all_plans[0]; i++) {
        hf_cache_init(&all_plans[i].cache, DEFAULT_MAX_SIZE, DEFAULT_MAX_BYTES, try_destroy);
        pthread_mutex_init(&all_plans[i].budget_lock, nullptr);
    }
    pthread_atfork(before_fork, in_parent, in_child);
}

hotfft_cache_stats hf_plans_share_budget(hotfft_device device, bool drop_scratch) {
    device_plans *plans = plans_of(device);
    pthread_mutex_lock(&plans->budget_lock);
    hotfft_cache_stats stats = hf_cache_stats(&plans->cache);
    if (drop_scratch)
        hf_scratch_limit_idle(device, 0);
    hf_scratch_limit_idle(device, stats.max_size ? stats.max_bytes - stats.bytes : 0);
    stats.bytes += hf_scratch_idle_bytes(device);
    pthread_mutex_unlock(&plans->budget_lock);
    return stats;
}

void hf_plans_give_back(const hf_queue *queue, bool drop_scratch) {
    if (!queue->capturing) {
        hf_cache_collect(hf_plans_cache(queue->device), true);
        if (queue->device.kind == HOTFFT_CUDA)
            hf_cuda_unload_unused(queue);
        hf_table_trim(queue->device);
    }
    hf_plans_share_budget(queue->device, drop_scratch);
}

typedef struct order {
    const hf_backend *backend;
    const hf_job *job;
    bool built;
} order;

static hotfft_status build(void *context, void **value, int64_t *bytes) {
    order *wanted = context;
    const hf_job *job = wanted->job;
    const bool watched = hf_is_watched();
    hf_watch watch;
    if (watched)
        hf_watch_begin(&watch, job->problem, job->queue,
                       (hotfft_event){.kind = HOTFFT_EVENT_BUILD, .backend = wanted->backend->id});
    hf_plan *plan = nullptr;
    const hotfft_status status = hf_plan_build(wanted->backend, job, &plan, bytes);
    *value = plan;
    wanted->built = true;
    return watched ? hf_watch_end(&watch, status) : status;
}

[[gnu::noinline]] static hotfft_status miss(const hf_backend *backend, const hf_job *job,
                                            const hf_key *key, hf_entry **entry, bool *hit) {
    const hotfft_device device = job->queue->device;
    hf_cache *cache = hf_plans_cache(device);
    order wanted = {backend, job, false};
    hotfft_status status =
        hf_cache_acquire(cache, key, build, &wanted, hf_scratch_idle_bytes(device), entry);
    if (status == HOTFFT_RESOURCE_EXHAUSTED) {
        hf_plans_reclaim(job->queue);
        status = hf_cache_acquire(cache, key, build, &wanted, 0, entry);
    }
    *hit &= !wanted.built;
    /* A back end that waits to destroy a plan has just waited to make one. */
    if (!job->queue->capturing)
        hf_cache_collect(cache, backend->destroy_waits);
    hf_plans_share_budget(device, false);
    return status;
}

hotfft_status hf_plans_acquire(const hf_backend *backend, hf_part *part, bool *hit) {
    hf_key key;
    hf_plan_key(backend, &part->job, &key);
    hf_entry *entry = hf_cache_find(hf_plans_cache(part->job.queue->device), &key);
    if (!entry)
        HF_TRY(miss(backend, &part->job, &key, &entry, hit));
    part->hold = entry;
    part->plan = entry->value;
    return HOTFFT_OK;
}

void hf_plans_remember(hf_memo *memo, const hf_schedule *schedule) {
    if (schedule->detour)
        return;
    const hf_queue *queue = schedule->part[0].job.queue;
    memo->filled = true;
    memo->default_threads = hf_default_threads();
    memo->context_id = queue->context_id;
    memo->queue = *queue;
    memo->cache = hf_plans_cache(queue->device);
    memo->plan = hf_cache_bookmark(memo->cache, schedule->part[0].hold);
    memo->schedule = *schedule;
    memo->schedule.part[0].job.queue = &memo->queue;
}

void hf_plans_release(hotfft_device device, hf_part *part, bool capturing) {
    if (part->hold)
        hf_plans_let_go(hf_plans_cache(device), part->hold, capturing);
    part->hold = nullptr;
}

bool hf_plans_serves(const hf_part *holder, const hf_job *job) {
    hf_key key;
    hf_plan_key(holder->plan->backend, job, &key);
    return hf_entry_has_key(holder->hold, &key);
}

void hf_plans_share(const hf_part *holder, hf_part *part) {
    hf_entry_hold(holder->hold);
    part->hold = holder->hold;
    part->plan = holder->plan;
}

void hf_plans_reclaim(const hf_queue *queue) {
    hf_cache_evict_idle(hf_plans_cache(queue->device));
    hf_plans_give_back(queue, true);
}
