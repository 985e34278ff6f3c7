/* The public calls that inspect, limit, clear and specialise a device's plans. */
#include "api/plans.h"
#include "api/recent.h"
#include "base/status.h"
#include "problem/layout.h"

#include <inttypes.h>

enum { SIZE_LIMIT_BITS = 31, BYTES_LIMIT_BITS = 50 };

static hotfft_status open_device(hotfft_device device, hf_queue *queue) {
    HF_TRY(hf_check_device("device", device));
    return hf_queue_open(device, nullptr, queue);
}

static hotfft_status check_present(hotfft_device device) {
    hf_queue queue;
    HF_TRY(open_device(device, &queue));
    hf_queue_close(&queue);
    return HOTFFT_OK;
}

hotfft_status hotfft_cache_get_stats(hotfft_device device, hotfft_cache_stats *stats) {
    if (!stats)
        return hf_fail(HOTFFT_INVALID_ARGUMENT, "stats is NULL; it must point to the result");
    HF_TRY(check_present(device));
    *stats = hf_plans_share_budget(device, false);
    return HOTFFT_OK;
}

static hotfft_status check_limit(const char *name, int64_t limit, int bits) {
    if (limit >= 0 && limit <= INT64_C(1) << bits)
        return HOTFFT_OK;
    return hf_fail(HOTFFT_INVALID_ARGUMENT, "%s is %" PRId64 "; it must be 0 to 2^%d", name, limit,
                   bits);
}

static hotfft_status set_limits(hotfft_device device, int64_t max_size, int64_t max_bytes) {
    hf_queue queue;
    HF_TRY(open_device(device, &queue));
    if (hf_cache_set_limits(hf_plans_cache(device), max_size, max_bytes,
                            max_bytes < 0 ? 0 : hf_scratch_idle_bytes(device)))
        hf_plans_give_back(&queue, false);
    else
        hf_plans_share_budget(device, false);
    hf_queue_close(&queue);
    return HOTFFT_OK;
}

hotfft_status hotfft_cache_set_max_size(hotfft_device device, int64_t max_size) {
    HF_TRY(check_limit("max_size", max_size, SIZE_LIMIT_BITS));
    return set_limits(device, max_size, -1);
}

hotfft_status hotfft_cache_set_max_bytes(hotfft_device device, int64_t max_bytes) {
    HF_TRY(check_limit("max_bytes", max_bytes, BYTES_LIMIT_BITS));
    return set_limits(device, -1, max_bytes);
}

hotfft_status hotfft_cache_clear(hotfft_device device) {
    hf_queue queue;
    HF_TRY(open_device(device, &queue));
    hf_cache_clear(hf_plans_cache(device));
    hf_recent_forget();
    hf_plans_give_back(&queue, true);
    hf_queue_close(&queue);
    return HOTFFT_OK;
}

typedef struct visitor {
    void (*visit)(void *context, const hotfft_cache_entry *);
    void *context;
} visitor;

static void visit_plan(void *context, const void *value, int64_t bytes, int64_t hits) {
    const visitor *user = context;
    const hf_plan *plan = value;
    user->visit(user->context,
                &(hotfft_cache_entry){plan->description, plan->backend->id, bytes, hits});
}

hotfft_status hotfft_cache_list(hotfft_device device,
                                void (*visit)(void *context, const hotfft_cache_entry *),
                                void *context) {
    if (!visit)
        return hf_fail(HOTFFT_INVALID_ARGUMENT, "visit is NULL; it must be a function");
    HF_TRY(check_present(device));
    return hf_cache_visit(hf_plans_cache(device), visit_plan, &(visitor){visit, context});
}

hotfft_status hotfft_specialize(hotfft_device device) {
    hf_queue queue;
    HF_TRY(open_device(device, &queue));
    const hotfft_status status =
        device.kind == HOTFFT_CUDA ? hf_cuda_specialize(&queue) : HOTFFT_OK;
    hf_queue_close(&queue);
    return status;
}
