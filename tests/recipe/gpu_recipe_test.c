/* GPU recipes are plain data, so lengths that no memory holds are checked here without a GPU. */
#include "problem/dtype.h"
#include "recipe/gpu_recipe.h"
#include "support/lengths.h"
#include "support/test.h"

static const hf_gpu_budget TURING = {64 << 10, 64 << 10}, ADA = {99 << 10, 100 << 10},
                           HOPPER = {227 << 10, 228 << 10};

typedef struct request {
    hf_kind kind;
    bool is_double;
    int rank;
    int64_t n[3];
    int64_t outer, inner; /* batches slower and faster than the axes */
} request;

static void make_problem(const request *r, hf_problem *p) {
    const bool real_x = r->kind == HF_R2C || r->kind == HF_REAL_FILTER;
    const bool real_y = r->kind == HF_C2R || r->kind == HF_REAL_FILTER;
    const hotfft_dtype real = hf_real_dtype(r->is_double), complex = hf_complex_dtype(r->is_double);
    *p = (hf_problem){.kind = r->kind,
                      .inverse = r->kind == HF_C2R,
                      .is_double = r->is_double,
                      .x_dtype = real_x ? real : complex,
                      .y_dtype = real_y ? real : complex,
                      .h_dtype = complex,
                      .scale = 1,
                      .rank = r->rank};
    int64_t x_stride = r->inner, y_stride = r->inner;
    for (int i = r->rank - 1; i >= 0; i--) {
        p->axis[i].n = r->n[i];
        const int64_t x_count = hf_gpu_indices(p, i, 0), y_count = hf_gpu_indices(p, i, 1);
        p->axis[i].x = (hf_side){{{0, x_count, 0}}, x_stride};
        p->axis[i].y = (hf_side){{{0, y_count, 0}}, y_stride};
        x_stride *= x_count;
        y_stride *= y_count;
    }
    if (r->outer > 1)
        p->batch[p->batch_rank++] = (hf_batch){r->outer, x_stride, y_stride, 0};
    if (r->inner > 1)
        p->batch[p->batch_rank++] = (hf_batch){r->inner, 1, 1, 0};
}

static bool step_stays_in_the_tile(const hf_gpu_program *program, const hf_gpu_step *step) {
    const bool packs = step->actions & HF_STEP_REAL && step->actions & (HF_STEP_DIF | HF_STEP_DIT);
    int items = 1, last = (packs ? step->radix / 2 : step->radix - 1) * step->stride;
    for (int d = step->walk.first; d < step->walk.first + step->walk.count; d++) {
        items *= program->digit[d].count;
        last += (program->digit[d].count - 1) * program->digit[d].stride;
    }
    return step->walk.first + step->walk.count <= HF_PROGRAM_DIGITS && items == step->items &&
           items < 1 << 16 && last < program->elements;
}

static bool can_launch(const hf_gpu_tile *tile, bool special) {
    hf_gpu_program program;
    const int table_size = hf_gpu_compose(tile, special, &program);
    bool sound = table_size >= 0 &&
                 hf_gpu_shared_bytes(&program) <= tile->budget.shared_per_block &&
                 program.threads >= 32 && program.threads <= (special ? 1024 : 512) &&
                 program.step_count <= HF_PROGRAM_STEPS;
    for (int i = 0; i < program.step_count; i++)
        sound &= step_stays_in_the_tile(&program, &program.step[i]);
    return sound;
}

/* Returns the trips through memory, or 0 if the engine declines. */
static int checked_trips(const request *r, const hf_gpu_budget *budget, bool special) {
    static hf_problem problem;
    make_problem(r, &problem);
    if (!hf_gpu_accepts(&problem, budget))
        return 0;
    hf_gpu_recipe recipe;
    assert_ok(hf_gpu_recipe_make(&problem, budget, &recipe));
    int trips = 0;
    for (int i = 0; i < recipe.stage_count; i++) {
        const hf_gpu_stage *stage = &recipe.stages[i];
        for (int t = 0; t < stage->trip_count; t++, trips++)
            if (!can_launch(&stage->trips[t].tile, special))
                fail_msg("kind %d, double %d, %lld x %lld x %lld, batches %lld and %lld, %d bytes: "
                         "trip %d",
                         r->kind, r->is_double, (long long)r->n[0], (long long)r->n[1],
                         (long long)r->n[2], (long long)r->outer, (long long)r->inner,
                         budget->shared_per_block, trips);
    }
    hf_gpu_recipe_free(&recipe);
    return trips;
}

static void every_length_fits_its_gpu(void **) {
    for (int64_t n = 1; n <= 60000; n += n < 9000 ? 1 : 7) {
        const request r = {n / 2 % 3, n % 5 < 2, 1, {n}, n % 7 ? 3000 : 1, n % 11 < 4 ? 24 : 1};
        assert_true(checked_trips(&r, n % 13 < 6 ? &HOPPER : &TURING, false));
    }
}

static void random_problems_fit_in_both_tiers(void **) {
    const hf_gpu_budget *const budgets[] = {&TURING, &ADA, &HOPPER};
    rng random = {1};
    int accepted = 0;
    for (int i = 0; i < 30000; i++) {
        request r = {.kind = (hf_kind)rng_range(&random, HF_C2C, HF_REAL_FILTER),
                     .is_double = rng_chance(&random, 50),
                     .rank = (int)rng_range(&random, 1, 3),
                     .outer = rng_log_range(&random, 1, 5000),
                     .inner = rng_chance(&random, 50) ? 1 : rng_log_range(&random, 1, 500)};
        random_lengths(&random, r.rank, rng_log_range(&random, 1, INT64_C(1) << (i % 4 ? 18 : 32)),
                       r.n);
        accepted += checked_trips(&r, budgets[i % 3], i % 100 == 1) > 0;
    }
    assert_in_range(accepted, 24000, 30000);
}

/* These have the most steps: in a small call a prime from 37 on gets a pass of its own. */
static void small_blocks_of_primes_fit_a_program(void **) {
    static const int64_t lengths[] = {2, 3, 16, 36, 37, 61, 74, 122, 37 * 33};
    enum { COUNT = sizeof lengths / sizeof *lengths };
    for (int i = 0; i < COUNT * COUNT * COUNT; i++)
        for (hf_kind kind = HF_C2C; kind <= HF_REAL_FILTER; kind++) {
            const request r = {
                kind,
                false,
                2 + (i + kind) % 2,
                {lengths[i % COUNT], lengths[i / COUNT % COUNT], lengths[i / COUNT / COUNT]},
                2,
                i % 4 + 1};
            assert_true(checked_trips(&r, &HOPPER, i % 16 == 0));
        }
}

static void memory_is_crossed_no_more_than_needed(void **) {
    const struct {
        request request;
        int trips;
    } expected[] = {
        {{HF_C2C, false, 1, {16384}, 1000, 1}, 1},
        {{HF_R2C, false, 1, {32768}, 1000, 1}, 1},
        {{HF_C2C, false, 1, {5003}, 1000, 1}, 1},
        {{HF_R2C, false, 1, {720}, 100, 1000}, 1},
        {{HF_C2R, true, 2, {128, 128}, 1000, 1}, 1},
        {{HF_C2C, false, 3, {16, 24, 20}, 1000, 1}, 1},
        {{HF_REAL_FILTER, false, 2, {14, 14}, 100, 384}, 1},
        {{HF_C2C, false, 1, {1 << 18}, 100, 1}, 2},
        {{HF_R2C, false, 1, {211 * 307}, 100, 1}, 2},
        {{HF_C2C, true, 1, {1030703}, 1, 1}, 3},
        {{HF_C2C, false, 1, {INT64_C(1) << 32}, 1, 1}, 4},
    };
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_in_range(checked_trips(&expected[i].request, &HOPPER, false), 1, expected[i].trips);
}

int main() {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_length_fits_its_gpu),
                                       cmocka_unit_test(random_problems_fit_in_both_tiers),
                                       cmocka_unit_test(small_blocks_of_primes_fit_a_program),
                                       cmocka_unit_test(memory_is_crossed_no_more_than_needed)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
