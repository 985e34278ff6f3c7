/* Builds each axis from its recipe, and says how much scratch it takes. */
#include "backend/cpu/plan.h"

#include "backend/cpu/builder.h"
#include "base/integer.h"
#include "base/status.h"
#include "device/device.h"

enum { L1_BUDGET = 16 << 10, L2_BUDGET = 512 << 10 };

static size_t bytes_for(const hf_cpu_axis_plan *plan, int64_t points) {
    return hf_round_up(points * plan->point_bytes, HF_SCRATCH_ALIGNMENT);
}

/* Tiles that move together make longer runs in memory. Runs of one point to a row are several times
 * slower where a stride of a power of two crowds the rows into few sets of a cache. */
static int groups_within(int64_t budget, const hf_cpu_axis_plan *plan, int least, int most) {
    const int64_t unit = hf_max(1, 128 / plan->point_bytes);
    return (int)hf_max(least * unit,
                       hf_min(most * unit, budget / plan->first.pitch / plan->point_bytes));
}

static bool build_across(hf_cpu_builder *builder, const hf_problem *problem,
                         const hf_cpu_axis_request *request, hf_cpu_axis_plan *plan) {
    const int64_t pitch = plan->first.pitch;
    plan->groups = plan->cached_groups = plan->near_groups =
        (int)hf_max(1, hf_min(48, L1_BUDGET / pitch / plan->point_bytes));
    if (!request->contiguous && request->crowd >= HF_CPU_SEVERAL &&
        pitch * plan->point_bytes <= L2_BUDGET) {
        plan->cached_groups = (int)hf_max(plan->groups, groups_within(L2_BUDGET, plan, 2, 4));
        plan->groups = (int)hf_max(plan->groups, groups_within(L2_BUDGET, plan, 4, 8));
    }
    const int64_t fold_slots =
        hf_ceil_div(2 * sizeof(hf_cpu_slot) * plan->groups * plan->n, plan->point_bytes);
    if (request->step == HF_CPU_FILTER)
        plan->filter_pitch =
            (int)(request->is_real ? hf_min(pitch + 1, 2 * (int64_t)HF_CPU_FILTER_RUN) : pitch);
    plan->worker_bytes = bytes_for(plan, plan->groups * (pitch + plan->filter_pitch) +
                                             plan->first.work + fold_slots);
    plan->is_quick = true;
    return !request->is_real || hf_cpu_build_real(builder, problem, plan);
}

static bool build_within(hf_cpu_builder *builder, const hf_problem *problem,
                         const hf_cpu_axis_request *request, hf_cpu_axis_plan *plan) {
    const hf_cpu_column *first = &plan->first, *second = &plan->second;
    if (!hf_cpu_build_column(builder, &plan->recipe.second, &plan->second))
        return false;
    plan->rows = plan->recipe.halved ? first->n / 2 + 1 : first->n;
    plan->matrix_bytes = bytes_for(plan, hf_ceil_div(plan->rows, plan->lanes) * second->pitch);
    plan->line_bytes = bytes_for(plan, plan->recipe.length / plan->lanes + 1);
    plan->spare_bytes = plan->line_bytes * (request->step == HF_CPU_PLAIN ? 1 : 2);
    plan->groups = plan->second_groups = 1;
    if (plan->matrix_bytes > (size_t)200 << 10) {
        plan->groups = groups_within(L2_BUDGET / 2, plan, 4, 8);
        plan->second_groups = groups_within(0, plan, 4, 4);
    }
    if (plan->recipe.halved)
        plan->groups += plan->groups % 2;
    plan->outgrows_cache = plan->matrix_bytes > HF_CPU_CACHED_BYTES / 2;
    if (plan->recipe.has_head)
        plan->head = first->stage->compiled;
    plan->is_quick = plan->head && second->stage[second->stages - 1].compiled;
    plan->worker_bytes =
        bytes_for(plan, hf_max((int64_t)plan->groups * first->pitch + first->work, second->work));
    if (request->step != HF_CPU_COSINE)
        return hf_cpu_build_matrix(builder, request->is_real ? problem->kind : HF_C2C, plan);
    return hf_cpu_build_matrix(builder, problem->type == 2 ? HF_R2C : HF_C2R, plan) &&
           hf_cpu_build_rotations(builder, problem->type, plan);
}

static bool build_axis(hf_cpu_builder *builder, const hf_cpu_isas *isas, const hf_problem *problem,
                       const hf_cpu_axis_request *request, hf_cpu_axis_plan *plan) {
    const hf_cpu_kernels *const *kernels = isas->kernels[builder->is_double];
    hf_cpu_vectors choices[HF_CPU_MAX_ISAS];
    for (int i = 0; i < isas->count; i++)
        choices[i] = kernels[i]->vectors;
    *plan = (hf_cpu_axis_plan){.n = request->n};
    hf_cpu_choose_axis(request, choices, isas->count, &plan->recipe);
    plan->kernels = builder->kernels = kernels[plan->recipe.vectors];
    plan->isa = isas->name[plan->recipe.vectors];
    plan->lanes = plan->kernels->vectors.lanes;
    plan->point_bytes = (int)hf_cpu_point_bytes(builder);
    const bool built =
        hf_cpu_build_column(builder, &plan->recipe.first, &plan->first) &&
        (plan->recipe.family == HF_CPU_ACROSS ? build_across(builder, problem, request, plan)
                                              : build_within(builder, problem, request, plan));
    hf_cpu_free_list(&builder->temporaries);
    return built;
}

hotfft_status hf_cpu_plan_build(const hf_problem *problem, const hf_cpu_axis_request *requests,
                                hf_cpu_plan **result, int64_t *bytes) {
    const hf_cpu_isas *isas = nullptr;
    HF_TRY(hf_cpu_usable_isas(&isas));
    hf_cpu_builder builder = {.is_double = problem->is_double};
    hf_cpu_plan *plan = hf_cpu_table(&builder, sizeof *plan + problem->rank * sizeof *plan->axis);
    bool built = plan != nullptr;
    for (int a = 0; built && a < problem->rank; a++)
        built = build_axis(&builder, isas, problem, &requests[a], &plan->axis[a]);
    if (!built) {
        hf_cpu_free_list(&builder.tables);
        return HOTFFT_RESOURCE_EXHAUSTED;
    }
    plan->tables = builder.tables;
    plan->rank = problem->rank;
    *result = plan;
    *bytes = builder.bytes;
    return HOTFFT_OK;
}

void hf_cpu_plan_destroy(hf_cpu_plan *plan) {
    void *tables = plan->tables; /* the plan is one of them */
    hf_cpu_free_list(&tables);
}
