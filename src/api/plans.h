/* Each device's cache of plans, and the byte limit that it shares with idle scratch. */
#ifndef HF_API_PLANS_H
#define HF_API_PLANS_H

#include "base/pool.h"
#include "cache/cache.h"
#include "plan/schedule.h"

hf_cache *hf_plans_cache(hotfft_device device);
/* Sets the limit on idle scratch from what the plans now hold, and returns the statistics. */
hotfft_cache_stats hf_plans_share_budget(hotfft_device device, bool drop_scratch);
/* Really frees what has left the cache, waiting for the device if need be. */
void hf_plans_give_back(const hf_queue *queue, bool drop_scratch);

/* Gives the part a plan for its job, from the cache or built, and holds it. Clears `hit` if it was
 * built. */
hotfft_status hf_plans_acquire(const hf_backend *backend, hf_part *part, bool *hit);
/* Lets go of the part's plan, if it has one. */
void hf_plans_release(hotfft_device device, hf_part *part, bool capturing);
/* Whether the plan that a part holds is the one for a job. */
bool hf_plans_serves(const hf_part *holder, const hf_job *job);
/* Gives a part the plan of another, with no lookup. */
void hf_plans_share(const hf_part *holder, hf_part *part);

/* What a request came to last time: a schedule without copies or slices, and its plan's place. */
typedef struct hf_memo {
    bool filled;
    int default_threads;
    int64_t context_id;
    hf_queue queue; /* the schedule's; the host's needs no opening */
    hf_cache *cache;
    hf_bookmark plan;
    hf_schedule schedule;
} hf_memo;

void hf_plans_remember(hf_memo *memo, const hf_schedule *schedule);

/* Holds the memo's plan again, if the cache has dropped no plan since. */
static inline bool hf_plans_recall(const hf_memo *memo) {
    return hf_default_threads() == memo->default_threads &&
           hf_cache_revisit(memo->cache, &memo->plan);
}

static inline void hf_plans_let_go(hf_cache *cache, hf_entry *hold, bool capturing) {
    if (hf_cache_release(cache, hold) && !capturing)
        hf_cache_collect(cache, false);
}

/* For when memory has run out: gives back what idle plans and scratch hold. */
void hf_plans_reclaim(const hf_queue *queue);

#endif
