/* The native CPU engine behind the back ends' table: what it takes, its key, and its scratch. */
#include "backend/backend.h"

#include "backend/cpu/blocks.h"
#include "backend/cpu/frames.h"
#include "base/integer.h"
#include "base/status.h"
#include "problem/dtype.h"

#include <inttypes.h>

/* Less work than this for each thread is not worth waking one for. */
static const float CYCLES_PER_THREAD = 40000;
/* Frames, and DCTs and DSTs of types 1 and 4, need a tile with a transform in each lane. Where that
 * would be mostly empty or far out of cache, stages around plain transforms are faster. */
enum { LONGEST_LONELY_FUSED = 256, LONGEST_FUSED = 1 << 15, LARGE_TILE_BYTES = 1 << 20 };

static int64_t batch_size(const hf_problem *problem) {
    int64_t size = 1;
    for (int d = 0; d < problem->batch_rank; d++)
        size *= problem->batch[d].count;
    return size;
}

static bool is_plain(const hf_problem *problem) {
    return problem->kind <= HF_C2R && problem->framing == HF_UNFRAMED;
}

static inline hf_cpu_axis_request request_for(const hf_problem *problem, int a,
                                              int64_t transforms) {
    const hf_axis *axis = &problem->axis[a];
    const hf_kind kind = problem->kind;
    const bool mirrored = hf_kind_is_cosine(kind) && problem->type == 1;
    const bool halved = kind != HF_C2C && kind != HF_COMPLEX_FILTER && a == problem->rank - 1;
    const bool cosine = hf_kind_is_cosine(kind);
    const int64_t step = hf_max(hf_abs(axis->x.stride), hf_abs(axis->y.stride));
    return (hf_cpu_axis_request){.n = !mirrored        ? axis->n
                                      : kind == HF_DCT ? 2 * axis->n - 2
                                                       : 2 * axis->n + 2,
                                 .is_real = halved || cosine,
                                 .both_ways = hf_kind_is_filter(kind),
                                 .contiguous = axis->x.stride == 1 && axis->y.stride == 1,
                                 .interleaved = step > 1 && step <= 4,
                                 .step = cosine                              ? HF_CPU_COSINE
                                         : hf_kind_is_filter(kind) && a == 0 ? HF_CPU_FILTER
                                                                             : HF_CPU_PLAIN,
                                 .needs_tiles =
                                     problem->framing != HF_UNFRAMED ||
                                     (cosine && (problem->type == 1 || problem->type == 4)),
                                 .crowd = hf_cpu_crowd_of(transforms)};
}

static inline void make_requests(const hf_problem *problem, hf_cpu_axis_request *requests) {
    if (problem->rank == 1) {
        const bool framed = problem->framing != HF_UNFRAMED;
        requests[0] = request_for(problem, 0, framed ? problem->frames.count : batch_size(problem));
        return;
    }
    const hf_cpu_blocking blocking = hf_cpu_choose_blocking(problem);
    for (int a = 0; a < problem->rank; a++)
        requests[a] = request_for(problem, a, hf_cpu_block_transforms(problem, &blocking, a));
}

static bool fills_its_elements(const hf_side *side) {
    const hf_span *span = side->span;
    if (span[0].count == 0 || span[1].count == 0)
        return span[span[0].count == 0].at == 0 || hf_cpu_extent(side) == 0;
    return (span[0].at == 0 && span[1].at == span[0].count) ||
           (span[1].at == 0 && span[0].at == span[1].count);
}

static bool can_fuse(const hf_problem *problem) {
    if (problem->framing == HF_ISTFT && problem->frames.hop > problem->axis->n)
        return false;
    hf_cpu_axis_request requests[HOTFFT_MAX_DIMS];
    make_requests(problem, requests);
    for (const hf_cpu_axis_request *r = requests; r < requests + problem->rank; r++)
        if (r->needs_tiles &&
            r->n > (r->crowd <= HF_CPU_FEW ? LONGEST_LONELY_FUSED : LONGEST_FUSED))
            return false;
    return true;
}

static bool accepts(const hf_job *job) {
    const hf_problem *problem = job->problem;
    for (int a = 0; a < problem->rank && problem->rank > 1; a++)
        if (!fills_its_elements(&problem->axis[a].x) || !fills_its_elements(&problem->axis[a].y))
            return false;
    return is_plain(problem) || can_fuse(problem);
}

static void key(const hf_job *job, hf_key *key) {
    const hf_problem *problem = job->problem;
    hf_cpu_axis_request requests[HOTFFT_MAX_DIMS];
    make_requests(problem, requests);
    const int type = hf_kind_is_cosine(problem->kind) ? problem->type : 0;
    hf_key_add(key, type * 32 + problem->kind * 2 + problem->is_double);
    for (const hf_cpu_axis_request *r = requests; r < requests + problem->rank; r++)
        hf_key_add(key, r->n * 32 + r->interleaved * 16 + r->crowd * 4 + r->needs_tiles * 2 +
                            r->contiguous);
}

static hotfft_status build(const hf_job *job, void **plan, int64_t *bytes) {
    hf_cpu_axis_request requests[HOTFFT_MAX_DIMS];
    make_requests(job->problem, requests);
    return hf_cpu_plan_build(job->problem, requests, (hf_cpu_plan **)plan, bytes);
}

/* Scratch is each thread's own part, then the shared one, then the middle. */
typedef struct layout {
    int threads;
    size_t own, shared, middle;
} layout;

static int thread_count(const hf_cpu_plan *plan, const hf_job *job) {
    const hf_problem *problem = job->problem;
    float points = (float)batch_size(problem), cycles_per_point = 0, most = (float)job->threads;
    if (problem->framing != HF_UNFRAMED)
        points *= (float)problem->frames.count;
    for (int a = 0; a < plan->rank; a++) {
        points *= (float)plan->axis[a].n;
        cycles_per_point += plan->axis[a].recipe.cost / (float)plan->axis[a].n;
    }
    const float worthwhile = points * cycles_per_point / CYCLES_PER_THREAD;
    most = worthwhile < most ? worthwhile : most;
    /* Large tiles are not set aside for threads that would find no transforms to fill them. */
    for (const hf_cpu_axis_plan *axis = plan->axis; axis < plan->axis + plan->rank; axis++) {
        const float tiles = points / (float)axis->n / (float)axis->lanes + 1;
        if (axis->recipe.family == HF_CPU_ACROSS && axis->worker_bytes > LARGE_TILE_BYTES)
            most = tiles < most ? tiles : most;
    }
    return most < 1 ? 1 : (int)most;
}

static bool is_whole_line(const hf_side *side, int64_t n) {
    return side->span[0].count == n && side->span[0].at == 0 && side->stride == 1;
}

/* Whether a WITHIN trip can do without a line in scratch. */
static bool lines_are_dense(const hf_problem *problem) {
    const hf_axis *axis = problem->axis;
    return problem->rank == 1 && is_plain(problem) && !hf_dtype_is_half(problem->x_dtype) &&
           !hf_dtype_is_half(problem->y_dtype) &&
           is_whole_line(&axis->x, problem->kind == HF_C2R ? axis->n / 2 + 1 : axis->n) &&
           is_whole_line(&axis->y, problem->kind == HF_R2C ? axis->n / 2 + 1 : axis->n);
}

static inline layout lay_out(const hf_cpu_plan *plan, const hf_job *job) {
    const hf_problem *problem = job->problem;
    layout l = {.threads = job->threads > 1 ? thread_count(plan, job) : 1};
    if (problem->framing != HF_UNFRAMED) {
        l.own = hf_cpu_frames_own_bytes(plan, problem);
        l.shared = hf_cpu_frames_shared_bytes(problem);
        return l;
    }
    for (const hf_cpu_axis_plan *axis = plan->axis; axis < plan->axis + plan->rank; axis++) {
        const size_t line = axis->matrix_bytes + axis->spare_bytes;
        const bool own_line = hf_cpu_line_is_short(axis);
        l.own = hf_max(l.own, axis->worker_bytes + (own_line ? line : 0));
        l.shared = hf_max(l.shared, own_line                   ? 0
                                    : lines_are_dense(problem) ? axis->matrix_bytes
                                                               : line);
    }
    if (plan->rank > 1) {
        const hf_cpu_blocking blocking = hf_cpu_choose_blocking(problem);
        const int64_t most = INT64_MAX / 2 / blocking.items; /* more than any allocator has */
        const int64_t block = hf_round_up(hf_min(blocking.item_bytes, most) * blocking.items, 64);
        if (!blocking.middle_in_y)
            l.middle = hf_max(block, hf_min(block, HF_CPU_SHORT_BLOCK_BYTES) * l.threads);
    }
    return l;
}

static size_t scratch_bytes(const void *plan, const hf_job *job) {
    const layout l = lay_out(plan, job);
    return l.threads * l.own + l.shared + l.middle;
}

/* One short complex transform costs little more than the general path's set-up would. */
static inline bool is_quick(const hf_cpu_axis_plan *plan, const hf_problem *problem) {
    const hotfft_dtype dtype = hf_complex_dtype(problem->is_double);
    return problem->batch_rank == 0 && problem->rank == 1 && plan->is_quick &&
           problem->kind == HF_C2C && problem->framing == HF_UNFRAMED &&
           problem->x_dtype == dtype && problem->y_dtype == dtype &&
           is_whole_line(&problem->axis->x, plan->n) && is_whole_line(&problem->axis->y, plan->n);
}

[[gnu::noinline]] static void run_trips(const hf_cpu_plan *plan, const hf_job *job,
                                        const hf_operands *operands, void *scratch) {
    const hf_problem *problem = job->problem;
    const layout l = lay_out(plan, job);
    const hf_cpu_crew crew = {l.threads, (char *)scratch + l.threads * l.own, scratch, l.own};
    if (problem->framing != HF_UNFRAMED) {
        hf_cpu_run_frames(plan, problem, operands, &crew);
    } else if (problem->rank > 1) {
        hf_cpu_run_blocks(plan, problem, operands, &crew, crew.shared + l.shared);
    } else {
        const bool filter = hf_kind_is_filter(problem->kind);
        const hf_cpu_trip trip = hf_cpu_only_trip(plan, problem);
        hf_cpu_space space;
        hf_cpu_space_of_batch(problem, operands, filter ? operands->h : nullptr,
                              hf_dtype_size(trip.h.dtype), &space);
        hf_cpu_run_trip(&trip, &space, &crew);
    }
}

static hotfft_status run(void *state, const hf_job *job, const hf_operands *operands,
                         void *scratch) {
    const hf_cpu_plan *plan = state;
    const hf_problem *problem = job->problem;
    if (!is_quick(plan->axis, problem)) {
        run_trips(plan, job, operands, scratch);
        return HOTFFT_OK;
    }
    const double scale = problem->scale;
    hf_cpu_rows from = {(void *)operands->x,
                        .im_factor = problem->conjugate_x != problem->inverse ? -1 : 1};
    hf_cpu_rows to = {operands->y, .re_factor = scale,
                      .im_factor = problem->conjugate_y != problem->inverse ? -scale : scale};
    hf_cpu_ahead nothing;
    hf_cpu_ahead_open(&nothing);
    plan->axis->kernels->quick_line(&nothing, plan->axis, &from, &to, scratch);
    return HOTFFT_OK;
}

static void explain(const void *state, const hf_job *job, hf_text *text) {
    const hf_cpu_plan *plan = state;
    for (const hf_cpu_axis_plan *axis = plan->axis; axis < plan->axis + plan->rank; axis++) {
        hf_text_add(text, "length %" PRId64 ": %s, %d lanes, ", axis->n, axis->isa, axis->lanes);
        hf_cpu_describe_axis(&axis->recipe, text);
        hf_text_add(text, "\n");
    }
    hf_text_add(text, "threads: %d\n", lay_out(plan, job).threads);
}

static hotfft_status probe(const char **version) {
    const hf_cpu_isas *isas = nullptr;
    HF_TRY(hf_cpu_usable_isas(&isas));
    *version = "hotfft " HOTFFT_VERSION;
    return HOTFFT_OK;
}

static void destroy(void *plan) { hf_cpu_plan_destroy(plan); }

const hf_backend hf_cpu_backend = {.id = HOTFFT_BACKEND_NATIVE,
                                   .probe = probe,
                                   .accepts = accepts,
                                   .key = key,
                                   .build = build,
                                   .scratch_bytes = scratch_bytes,
                                   .run = run,
                                   .explain = explain,
                                   .destroy = destroy};
