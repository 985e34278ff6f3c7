/* Held plans: a prepared schedule that is kept. A run whose addresses, overlap or context the
 * schedule cannot serve becomes an ordinary call. */
#include "api/call.h"
#include "api/watch.h"
#include "base/memory.h"
#include "base/status.h"

struct hotfft_plan {
    hf_schedule schedule;    /* zero if the request is empty */
    bool direct;             /* on the CPU, with no copies or slices */
    hf_queue queue;          /* closed; the host's needs no opening */
    hotfft_options ordinary; /* for a run that becomes an ordinary call */
    hf_request request;
};

/* Readies the one job to be run as it stands, at the least alignment that its plan serves. */
static void make_direct(hotfft_plan *plan) {
    hf_part *part = &plan->schedule.part[0];
    part->job.queue = &plan->queue;
    part->job.held = true;
    hf_job looser = part->job;
    while ((looser.alignment /= 2) >= (looser.problem->is_double ? 8 : 4) &&
           hf_plans_serves(part, &looser) &&
           hf_plan_scratch_bytes(part->plan, &looser) <= plan->schedule.scratch_bytes)
        part->job.alignment = looser.alignment;
}

static hotfft_status prepare(hotfft_plan *plan, hotfft_kind kind, const hotfft_tensor *x,
                             const hotfft_tensor *y, const hotfft_options *options) {
    HF_TRY(hf_request_transform(&plan->request, kind, x, y, options));
    hf_call call;
    HF_TRY(hf_call_open(&call, plan->request.device, options));
    plan->queue = call.queue;
    plan->ordinary = (hotfft_options){.backend = call.backend->id,
                                      .threads = options->threads,
                                      .scratch_limit = options->scratch_limit,
                                      .flags = options->flags};
    plan->schedule = (hf_schedule){};
    const hotfft_status status = plan->request.empty
                                     ? HOTFFT_OK
                                     : hf_call_prepare(&call, &plan->request, 0, &plan->schedule);
    hf_queue_close(&call.queue);
    plan->direct = status == HOTFFT_OK && !plan->request.empty && !plan->schedule.detour &&
                   call.queue.device.kind == HOTFFT_CPU;
    if (plan->direct)
        make_direct(plan);
    return status;
}

hotfft_status hotfft_plan_create(hotfft_plan **plan, hotfft_kind kind, const hotfft_tensor *x,
                                 const hotfft_tensor *y, const hotfft_options *options) {
    if (!plan)
        return hf_fail(HOTFFT_INVALID_ARGUMENT, "plan is NULL; it must point to the result");
    *plan = nullptr;
    hotfft_plan *made = hf_alloc(sizeof *made);
    if (!made)
        return HOTFFT_RESOURCE_EXHAUSTED;
    const hotfft_status status = prepare(made, kind, x, y, hf_options_or_default(options));
    if (status == HOTFFT_OK)
        *plan = made;
    else
        hf_free(made);
    return status;
}

size_t hotfft_plan_scratch_bytes(const hotfft_plan *plan) {
    return plan ? hf_scratch_request(plan->schedule.scratch_bytes) : 0;
}

[[gnu::cold, gnu::noinline]] static hotfft_status
run_as_ordinary_call(const hotfft_plan *plan, const hf_operands *operands, void *stream) {
    hf_request request = plan->request;
    request.operands = *operands;
    hotfft_options options = plan->ordinary;
    options.stream = stream;
    return hf_perform(&request, &options, nullptr);
}

static bool plans_still_serve(hf_schedule *schedule) {
    for (int i = 0; i < schedule->part_count; i++)
        if (!hf_plans_serves(&schedule->part[i], &schedule->part[i].job))
            return false;
    const size_t provided = schedule->scratch_bytes;
    hf_schedule_measure(schedule);
    return schedule->scratch_bytes <= provided;
}

static hotfft_status run(const hotfft_plan *plan, const hf_queue *queue,
                         const hf_operands *operands, void *scratch) {
    hf_schedule schedule = plan->schedule;
    bool changed = false;
    if (queue->context_id != plan->queue.context_id ||
        !hf_schedule_retarget(&schedule, queue, operands, &changed) ||
        (changed && !plans_still_serve(&schedule)))
        return run_as_ordinary_call(plan, operands, queue->stream);
    const size_t bytes = schedule.scratch_bytes;
    return hf_schedule_note(
        &schedule,
        hf_call_run(&schedule, operands, bytes ? hf_align_scratch(scratch) : nullptr, bytes, true));
}

[[gnu::noinline]] static hotfft_status check_and_run(const hotfft_plan *plan, const void *x_data,
                                                     void *y_data, void *scratch, void *stream) {
    if (!plan)
        return hf_fail(HOTFFT_INVALID_ARGUMENT, "plan is NULL; it must be a created plan");
    if (plan->request.empty)
        return HOTFFT_OK;
    hf_operands operands = {.x = x_data, .y = y_data};
    HF_TRY(hf_request_check_addresses(&plan->request, &operands));
    if (!x_data) /* it is empty and never read, but offsets are added to it */
        operands.x = y_data;
    if (!scratch && plan->schedule.scratch_bytes)
        return hf_fail(HOTFFT_INVALID_ARGUMENT, "scratch is NULL; this plan needs %zu bytes",
                       hotfft_plan_scratch_bytes(plan));
    hf_queue queue;
    HF_TRY(hf_queue_open(plan->request.device, stream, &queue));
    const hotfft_status status = run(plan, &queue, &operands, scratch);
    hf_queue_close(&queue);
    return status;
}

hotfft_status hotfft_plan_execute(const hotfft_plan *plan, const void *x_data, void *y_data,
                                  void *scratch, void *stream) {
    const hf_operands operands = {.x = x_data, .y = y_data};
    if (!plan || !plan->direct || (!scratch && plan->schedule.scratch_bytes) ||
        !hf_schedule_serves(&plan->schedule, &operands) || hf_is_watched())
        return check_and_run(plan, x_data, y_data, scratch, stream);
    const hf_part *part = &plan->schedule.part[0];
    return hf_plan_run(part->plan, &part->job, &operands,
                       scratch ? hf_align_scratch(scratch) : nullptr);
}

void hotfft_plan_destroy(hotfft_plan *plan) {
    if (!plan)
        return;
    hf_call_release(&plan->schedule, false);
    hf_free(plan);
}
