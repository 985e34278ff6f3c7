/* The ACROSS family's tables for real samples, and for the coefficients of DCTs and DSTs. */
#include "backend/cpu/builder.h"

#include "math/roots.h"

/* Part `part` of a point. */
static hf_cpu_slot slot_of(const hf_cpu_axis_plan *plan, hf_cpu_slot point, int64_t part) {
    return point + (hf_cpu_slot)(part * plan->point_bytes / 2);
}

/* 2j + 1 or its negative, whichever is 1 modulo 4, modulo n. */
static int64_t odd_residue(int64_t j, int64_t n) {
    return (j % 2 ? 2 * n - 2 * j - 1 : 2 * j + 1) % n;
}

/* Where a DCT or DST of this type (or 0) wants sample j, among its real DFT's. */
static int64_t place_of_sample(int type, bool sine, int64_t n, int64_t j) {
    if (type < 2)
        return j;
    if (type < 4)
        return j % 2 ? n - 1 - j / 2 : j / 2;
    j = sine ? n - 1 - j : j;
    return n % 2 ? odd_residue(j, n) : j % 2 ? n - j : j;
}

static hf_cpu_slot coefficient_slot(const hf_cpu_axis_plan *plan, int type, bool sine, int64_t k) {
    const hf_cpu_slot *bin = plan->first.bin_slot;
    const int64_t n = plan->n;
    if (type == 1)
        return slot_of(plan, bin[k + sine], sine);
    if (type == 4 && n % 2 == 0)
        return slot_of(plan, bin[(k % 2 ? n - 1 - k : k) / 2], k % 2);
    if (type == 4) /* times the inverse of 8, and negated for some n */
        k = odd_residue(k, n) * ((n % 4 == 1 ? n - n % 8 * n / 8 : n % 8 * n / 8)) % n;
    else if (sine)
        k = n - 1 - k;
    return 2 * k <= n ? bin[k] : slot_of(plan, bin[n - k], 1);
}

bool hf_cpu_build_rotations(hf_cpu_builder *builder, int type, hf_cpu_axis_plan *plan) {
    const int64_t n = plan->n, count = n / 2 + 1;
    void *table = hf_cpu_table(builder, count * hf_cpu_pair_bytes(builder));
    for (int64_t k = 0; table && k < count; k++) {
        double re = 0, im = 0;
        hf_root(type == 4 ? 8 * k + 1 : 4 * k, 16 * n, &re, &im);
        hf_cpu_put_pair(builder->is_double, table, k, re, im);
    }
    plan->cosine_roots = table;
    return table != nullptr;
}

static bool build_cosines(hf_cpu_builder *builder, int type, bool sine, hf_cpu_axis_plan *plan) {
    const int64_t n = plan->n, count = type > 1 ? n : sine ? n / 2 - 1 : n / 2 + 1;
    hf_cpu_slot *slot = hf_cpu_table(builder, count * sizeof *slot);
    if (!slot)
        return false;
    for (int64_t k = 0; k < count; k++)
        slot[k] = coefficient_slot(plan, type, sine, k);
    plan->cosine_slot = slot;
    return type == 1 || (type == 4 && n % 2) || hf_cpu_build_rotations(builder, type, plan);
}

static bool build_untangle(hf_cpu_builder *builder, hf_cpu_axis_plan *plan) {
    const int64_t count = plan->n / 4 + 1;
    const double *roots = hf_cpu_roots(builder, plan->n, count);
    void *table = hf_cpu_table(builder, count * hf_cpu_pair_bytes(builder));
    if (!roots || !table)
        return false;
    for (int64_t k = 0; k < count; k++)
        hf_cpu_put_pair(builder->is_double, table, k, roots[2 * k + 1] / 2, -roots[2 * k] / 2);
    plan->untangle = table;
    return true;
}

bool hf_cpu_build_real(hf_cpu_builder *builder, const hf_problem *problem, hf_cpu_axis_plan *plan) {
    const int64_t n = plan->n;
    const bool sine = problem->kind == HF_DST;
    const int type = hf_kind_is_cosine(problem->kind) ? problem->type : 0;
    const hf_cpu_slot *sample = plan->first.sample_slot;
    hf_cpu_slot *slot = hf_cpu_table(builder, n * sizeof *slot);
    if (!slot)
        return false;
    for (int64_t j = 0; j < n; j++) {
        const int64_t at = place_of_sample(type, sine, n, j);
        slot[j] = n % 2 ? sample[at] : slot_of(plan, sample[at / 2], at % 2);
    }
    plan->real_slot = slot;
    return (n % 2 || type == 4 || build_untangle(builder, plan)) &&
           (!type || build_cosines(builder, type, sine, plan));
}
