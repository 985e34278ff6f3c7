/* The native CUDA engine, as a back end. */
#include "backend/cuda/plan.h"
#include "backend/staged/staged.h"
#include "base/memory.h"
#include "base/status.h"
#include "recipe/gpu_explain.h"

extern const char hf_tile_single_image[], hf_tile_double_image[];

/* Tier 1, by precision. */
typedef struct engine {
    hf_function *general[2];
} engine;

/* All the modules that a later miss could need load now, in the one call that may wait. */
static hotfft_status load_engine(const hf_queue *queue, void **result) {
    const char *const images[] = {hf_tile_single_image, hf_tile_double_image};
    const char *const names[] = {"hf_tile_single", "hf_tile_double"};
    hf_module *modules[2] = {nullptr, nullptr};
    engine *e = hf_alloc(sizeof *e);
    hotfft_status status = e ? HOTFFT_OK : HOTFFT_RESOURCE_EXHAUSTED;
    for (int i = 0; i < 2 && status == HOTFFT_OK; i++) {
        status = hf_module_load(queue, images[i], &modules[i]);
        if (status == HOTFFT_OK)
            status = hf_module_function(queue, modules[i], names[i], &e->general[i]);
    }
    if (status == HOTFFT_OK)
        status = hf_staged_prepare(queue);
    if (status == HOTFFT_OK) {
        *result = e;
        return HOTFFT_OK;
    }
    for (int i = 0; i < 2; i++)
        hf_module_unload(queue->context, modules[i]);
    hf_free(e);
    return status;
}

static hf_gpu_budget budget_of(const hf_job *job) {
    const hf_gpu_limits *limits = hf_context_limits(job->queue->context);
    return (hf_gpu_budget){limits->shared_per_block, limits->shared_per_multiprocessor};
}

static hotfft_status probe(const char **version) {
    *version = "hotfft " HOTFFT_VERSION;
    return HOTFFT_OK;
}

static bool accepts(const hf_job *job) {
    const hf_gpu_budget budget = budget_of(job);
    return hf_gpu_accepts(job->problem, &budget);
}

static void key(const hf_job *job, hf_key *words) {
    hf_problem room;
    hf_gpu_key(hf_gpu_problem(job->problem, &room), words);
}

static void destroy(void *opaque) {
    hf_cuda_plan *plan = opaque;
    for (int i = 0; i < plan->trip_count; i++)
        hf_special_release(plan->trips[i].special);
    if (plan->memory)
        hf_table_free(plan->context, plan->memory);
    hf_gpu_recipe_free(&plan->recipe);
    hf_free(plan);
}

static hotfft_status prepare_trips(hf_cuda_plan *plan, const hf_queue *queue,
                                   hf_function *general) {
    hf_cuda_trip *trip = plan->trips;
    for (int i = 0; i < plan->recipe.stage_count; i++) {
        const hf_gpu_stage *stage = &plan->recipe.stages[i];
        for (int t = 0; t < stage->trip_count; t++, trip++) {
            hf_cuda_prepare_trip(stage, t, general, trip);
            HF_TRY(hf_special_acquire(queue, &trip->recipe->tile, &trip->special));
        }
    }
    return HOTFFT_OK;
}

static hotfft_status build(const hf_job *job, void **result, int64_t *bytes) {
    void *loaded = nullptr;
    HF_TRY(hf_context_slot(job->queue, HF_SLOT_ENGINE, load_engine, &loaded));
    const hf_gpu_budget budget = budget_of(job);
    hf_gpu_recipe recipe;
    hf_problem room;
    HF_TRY(hf_gpu_recipe_make(hf_gpu_problem(job->problem, &room), &budget, &recipe));
    int trip_count = 0;
    for (int i = 0; i < recipe.stage_count; i++)
        trip_count += recipe.stages[i].trip_count;
    const size_t size = sizeof(hf_cuda_plan) + trip_count * sizeof(hf_cuda_trip);
    hf_cuda_plan *plan = hf_alloc_zeroed(size);
    if (!plan) {
        hf_gpu_recipe_free(&recipe);
        return HOTFFT_RESOURCE_EXHAUSTED;
    }
    plan->recipe = recipe;
    plan->context = job->queue->context;
    plan->trip_count = trip_count;
    int64_t device_bytes = 0;
    hotfft_status status =
        prepare_trips(plan, job->queue, ((engine *)loaded)->general[job->problem->is_double]);
    if (status == HOTFFT_OK)
        status = hf_cuda_make_tables(plan, job->queue, &device_bytes);
    if (status != HOTFFT_OK) {
        destroy(plan);
        return status;
    }
    *result = plan;
    *bytes = device_bytes + (int64_t)(size + recipe.stage_count * sizeof(hf_gpu_stage) +
                                      trip_count * (sizeof(hf_gpu_trip) + sizeof(hf_gpu_tile)));
    return HOTFFT_OK;
}

static size_t scratch_bytes(const void *plan, const hf_job *job) {
    return hf_cuda_scratch_bytes(plan, job->problem);
}

static hotfft_status run(void *plan, const hf_job *job, const hf_operands *operands,
                         void *scratch) {
    return hf_cuda_run(plan, job, operands, scratch);
}

static void explain(const void *opaque, const hf_job *, hf_text *text) {
    const hf_cuda_plan *plan = opaque;
    for (int i = 0; i < plan->trip_count; i++) {
        const hf_cuda_trip *trip = &plan->trips[i];
        const hf_special_kernel *special =
            trip->special ? hf_special_ready(trip->special) : nullptr;
        hf_text_add(text, "trip %d: ", i + 1);
        hf_gpu_explain_trip(trip->recipe, text);
        hf_text_add(text, "; tier %d, %d lines and %d threads a block\n", special ? 2 : 1,
                    special ? special->lines : trip->program.lines,
                    special ? (int)special->shape.threads : trip->program.threads);
    }
}

const hf_backend hf_cuda_backend = {.id = HOTFFT_BACKEND_NATIVE,
                                    .probe = probe,
                                    .accepts = accepts,
                                    .key = key,
                                    .build = build,
                                    .scratch_bytes = scratch_bytes,
                                    .run = run,
                                    .explain = explain,
                                    .destroy = destroy};
