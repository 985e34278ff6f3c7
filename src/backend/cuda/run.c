/* Binds a plan's trips to one call's addresses, strides and batch. */
#include "backend/cuda/launch.h"
#include "base/integer.h"
#include "base/status.h"
#include "problem/dtype.h"

#include <math.h>
#include <string.h>

/* Dimensions are numbered axes first, then the batch's. */
enum { MOST_DIMENSIONS = 2 * HOTFFT_MAX_DIMS };

static_assert(HF_EDGE_REFLECT == (int)HOTFFT_PAD_REFLECT &&
                  HF_EDGE_ZERO == (int)HOTFFT_PAD_CONSTANT &&
                  HF_EDGE_REPLICATE == (int)HOTFFT_PAD_REPLICATE &&
                  HF_EDGE_CIRCULAR == (int)HOTFFT_PAD_CIRCULAR,
              "the kernels take the pad mode as it is");

typedef struct binder {
    const hf_problem *problem;
    int dimensions;
    int64_t extent[MOST_DIMENSIONS]; /* of the data, between two stages */
    bool work_is_y;
    size_t work_bytes, split_bytes;
    int64_t work_extent[MOST_DIMENSIONS];
    int64_t work_stride[MOST_DIMENSIONS], split_stride[MOST_DIMENSIONS]; /* in bytes */
    char *data[HF_BUFFER_NONE + 1];
} binder;

static void start_extents(binder *b) {
    const hf_problem *p = b->problem;
    for (int d = 0; d < b->dimensions; d++)
        b->extent[d] = d < p->rank ? hf_extent(&p->axis[d].x) : p->batch[d - p->rank].count;
}

static void finish_stage(binder *b, const hf_gpu_stage *stage) {
    for (int a = 0; a < stage->rank; a++) {
        const int i = stage->axis[a];
        b->extent[i] = stage->applies_spans[STORE] ? hf_extent(&b->problem->axis[i].y)
                                                   : hf_problem_bins(b->problem, i);
    }
}

static hotfft_dtype work_dtype(const hf_problem *p) {
    return hf_kind_is_cosine(p->kind) ? hf_real_dtype(p->is_double)
                                      : hf_complex_dtype(p->is_double);
}

static void measure_buffers(binder *b, const hf_gpu_recipe *recipe, const hf_problem *p) {
    b->problem = p;
    b->dimensions = p->rank + p->batch_rank;
    b->work_bytes = b->split_bytes = 0;
    b->work_is_y = true;
    if (recipe->stage_count == 1 && !recipe->stages->split_length)
        return;
    start_extents(b);
    memset(b->work_extent, 0, b->dimensions * sizeof *b->work_extent);
    for (int i = 0; i < recipe->stage_count; i++) {
        const hf_gpu_stage *stage = &recipe->stages[i];
        size_t split = stage->split_length * hf_gpu_complex_bytes(p->is_double);
        finish_stage(b, stage);
        for (int d = 0; d < b->dimensions; d++) {
            split *= d == stage->axis[0] ? 1 : b->extent[d];
            if (stage->buffer[STORE] == HF_BUFFER_WORK)
                b->work_extent[d] = hf_max(b->work_extent[d], b->extent[d]);
        }
        b->split_bytes = split > b->split_bytes ? split : b->split_bytes;
    }
    size_t bytes = hf_dtype_size(work_dtype(p));
    b->work_is_y = p->y_dtype == work_dtype(p);
    for (int d = 0; d < b->dimensions; d++) {
        bytes *= b->work_extent[d];
        b->work_is_y &= b->work_extent[d] <= b->extent[d];
    }
    b->work_bytes = b->work_is_y ? 0 : hf_round_up((int64_t)bytes, HF_SCRATCH_ALIGNMENT);
}

size_t hf_cuda_scratch_bytes(const hf_cuda_plan *plan, const hf_problem *problem) {
    binder b;
    hf_problem room;
    measure_buffers(&b, &plan->recipe, hf_gpu_problem(problem, &room));
    return b.work_bytes + b.split_bytes;
}

/* In bytes. */
static int64_t stride_of(const binder *b, hf_gpu_buffer buffer, int d) {
    const hf_problem *p = b->problem;
    const bool is_axis = d < p->rank;
    const int i = is_axis ? d : d - p->rank;
    switch (buffer == HF_BUFFER_WORK && b->work_is_y ? HF_BUFFER_Y : buffer) {
    case HF_BUFFER_X:
        return hf_dtype_size(p->x_dtype) * (is_axis ? p->axis[i].x.stride : p->batch[i].x_stride);
    case HF_BUFFER_Y:
        return hf_dtype_size(p->y_dtype) * (is_axis ? p->axis[i].y.stride : p->batch[i].y_stride);
    case HF_BUFFER_H:
        return hf_dtype_size(p->h_dtype) * (is_axis ? p->axis[i].h_stride : p->batch[i].aux_stride);
    case HF_BUFFER_WORK:
        return b->work_stride[d];
    case HF_BUFFER_SPLIT:
        return b->split_stride[d];
    case HF_BUFFER_WINDOW:
        return is_axis ? hf_dtype_size(p->frames.window_dtype) * p->frames.window_stride : 0;
    default:
        return 0;
    }
}

/* Dense strides in y's order of dimensions, but with `first` fastest if it is one. */
static void pack_like_y(const binder *b, const int64_t *extent, int first, int64_t bytes,
                        int64_t *stride) {
    int order[MOST_DIMENSIONS];
    int64_t rank[MOST_DIMENSIONS];
    for (int d = 0; d < b->dimensions; d++) {
        /* A dimension of one element in y may have any stride there. */
        const bool single = d < b->problem->rank && hf_extent(&b->problem->axis[d].y) == 1;
        rank[d] = d == first ? -1 : single ? INT64_MAX : hf_abs(stride_of(b, HF_BUFFER_Y, d));
        int to = d;
        for (; to > 0 && rank[order[to - 1]] > rank[d]; to--)
            order[to] = order[to - 1];
        order[to] = d;
    }
    for (int i = 0; i < b->dimensions; i++) {
        stride[order[i]] = bytes;
        bytes *= extent[order[i]];
    }
}

static void lay_out_split(binder *b, const hf_gpu_stage *stage) {
    const int axis = stage->axis[0];
    const int64_t own = b->extent[axis];
    b->extent[axis] = stage->split_length;
    pack_like_y(b, b->extent, stage->split_has_columns ? -1 : axis,
                hf_gpu_complex_bytes(b->problem->is_double), b->split_stride);
    b->extent[axis] = own;
}

static hf_gpu_span span_of(hf_span span) {
    return span.count ? (hf_gpu_span){span.first, span.count, span.at - span.first}
                      : (hf_gpu_span){};
}

static void bind_operand(const binder *b, const hf_gpu_stage *stage, const hf_cuda_trip *trip,
                         int side, hf_gpu_operand *operand) {
    const hf_problem *p = b->problem;
    const hf_gpu_buffer buffer = trip->recipe->buffer[side];
    operand->data = buffer == HF_BUFFER_SPECTRUM ? trip->spectrum : b->data[buffer];
    for (int a = 0; a < stage->rank; a++) {
        const hf_side *own = hf_gpu_side_of(&p->axis[stage->axis[a]], side);
        const bool has_spans = side != FILTER && !hf_gpu_holds_row(p, side);
        operand->stride[a] = buffer == HF_BUFFER_SPECTRUM ? hf_gpu_complex_bytes(p->is_double)
                                                          : stride_of(b, buffer, stage->axis[a]);
        for (int i = 0; i < 2; i++)
            operand->span[a][i] = has_spans ? span_of(own->span[i]) : (hf_gpu_span){};
    }
}

static void bind_frames(const hf_problem *p, const hf_operands *operands, hf_trip_call *call) {
    const hf_frames *frames = &p->frames;
    const int64_t n = p->axis[0].n;
    hf_gpu_arguments *arguments = &call->launch.arguments;
    arguments->frames = (hf_gpu_frames){
        .lengths = frames->has_lengths ? (const long long *)operands->lengths : nullptr,
        .count = frames->count,
        .lead = frames->lead,
        .row_length = p->framing == HF_ISTFT ? frames->y_length : frames->x_length,
        .edge = p->framing == HF_OVERLAP_SAVE ? HF_EDGE_ZERO : (int)frames->pad_mode,
        .undivided = frames->undivided,
        .head = (int)(n - frames->hop)};
    const int64_t reach = hf_ceil_div(frames->lead + arguments->frames.row_length, frames->hop);
    hf_line_dimension *dimension =
        hf_add_line_dimension(call, p->framing == HF_ISTFT ? reach : frames->count);
    dimension->weight[HF_FIELD_FRAME] = 1;
    for (int side = LOAD; side <= STORE; side++) {
        if (hf_gpu_holds_row(p, side)) {
            dimension->weight[HF_FIELD_INDEX + side] = frames->hop;
            arguments->lines.base[HF_FIELD_INDEX + side] =
                side == STORE && p->framing == HF_OVERLAP_SAVE ? frames->hop - n : -frames->lead;
        } else {
            dimension->weight[HF_FIELD_OFFSET + side] =
                frames->spectrum_stride * hf_dtype_size(side == LOAD ? p->x_dtype : p->y_dtype);
        }
    }
    if (hf_gpu_holds_row(p, STORE))
        arguments->operand[STORE].span[0][0].count = frames->y_length;
    if (frames->has_window)
        arguments->operand[FILTER].span[0][0] =
            span_of((hf_span){frames->window_first, frames->window_count, 0});
}

static void bind_weights(const hf_problem *p, const hf_gpu_stage *stage, const hf_cuda_trip *trip,
                         hf_gpu_arguments *arguments) {
    const bool backward = stage->flow == HF_FLOW_BACKWARD;
    arguments->scale = p->scale;
    arguments->pair_weight = !p->adjoint ? 1 : backward ? 0.5 : 2;
    if (backward && stage->long_bluestein)
        arguments->pair_weight *= 2;
    arguments->first_weight = 1;
    if (hf_kind_is_cosine(p->kind) && p->orthogonalize)
        arguments->first_weight = backward ? M_SQRT2 : M_SQRT1_2;
    /* Type 2 is twice the real part, along each axis. */
    if (hf_kind_is_cosine(p->kind) && !backward)
        arguments->scale = ldexp(p->scale, p->rank);
    const bool loads_chirp = trip->program.side[LOAD].features & HF_IO_LONG_CHIRP;
    arguments->chirp_count = hf_gpu_stage_indices(stage, loads_chirp ? LOAD : STORE);
}

static bool is_in_stage(const hf_gpu_stage *stage, int d) {
    return d <= stage->axis[0] && d > stage->axis[0] - stage->rank;
}

static hotfft_status run_trip(const binder *b, const hf_gpu_stage *stage, const hf_cuda_trip *trip,
                              const hf_operands *operands, hf_trip_call *call) {
    const hf_problem *p = b->problem;
    hf_gpu_arguments *arguments = &call->launch.arguments;
    call->dimension_count = 0;
    arguments->frames = (hf_gpu_frames){};
    memset(arguments->lines.base, 0, sizeof arguments->lines.base);
    for (int side = 0; side < HF_SIDES; side++)
        bind_operand(b, stage, trip, side, &arguments->operand[side]);
    bind_weights(p, stage, trip, arguments);
    if (p->framing != HF_UNFRAMED)
        bind_frames(p, operands, call);
    for (int d = b->dimensions - 1; d >= 0; d--) {
        if (is_in_stage(stage, d) || b->extent[d] == 1)
            continue;
        hf_line_dimension *dimension = hf_add_line_dimension(call, b->extent[d]);
        for (int side = 0; side < HF_SIDES; side++)
            dimension->weight[HF_FIELD_OFFSET + side] = stride_of(b, trip->recipe->buffer[side], d);
        if (trip->program.side[STORE].features & HF_IO_OTHER_HALF && d == p->rank - 1) {
            const int64_t stride = stride_of(b, HF_BUFFER_Y, d);
            arguments->lines.base[HF_FIELD_OTHER_HALF] = arguments->whole_line =
                p->axis[d].n * stride;
            dimension->weight[HF_FIELD_OTHER_HALF] = -2 * stride;
        }
        if (arguments->frames.lengths)
            dimension->weight[HF_FIELD_LENGTH] = p->batch[d - p->rank].aux_stride;
    }
    return hf_cuda_launch(stage, trip, call);
}

hotfft_status hf_cuda_run(const hf_cuda_plan *plan, const hf_job *job, const hf_operands *operands,
                          void *scratch) {
    binder b;
    hf_problem room;
    measure_buffers(&b, &plan->recipe, hf_gpu_problem(job->problem, &room));
    b.data[HF_BUFFER_X] = (char *)operands->x;
    b.data[HF_BUFFER_Y] = operands->y;
    b.data[HF_BUFFER_WORK] = b.work_is_y ? operands->y : scratch;
    b.data[HF_BUFFER_SPLIT] = b.split_bytes ? (char *)scratch + b.work_bytes : nullptr;
    b.data[HF_BUFFER_H] = (char *)operands->h;
    b.data[HF_BUFFER_WINDOW] = (char *)operands->window;
    b.data[HF_BUFFER_NONE] = nullptr;
    if (!b.work_is_y)
        pack_like_y(&b, b.work_extent, -1, hf_dtype_size(work_dtype(b.problem)), b.work_stride);
    start_extents(&b);

    hf_trip_call call;
    call.queue = job->queue;
    call.held = job->held;
    const hf_cuda_trip *trip = plan->trips;
    for (int i = 0; i < plan->recipe.stage_count; i++) {
        const hf_gpu_stage *stage = &plan->recipe.stages[i];
        if (stage->split_length)
            lay_out_split(&b, stage);
        for (int t = 0; t < stage->trip_count; t++, trip++) {
            /* Each trip starts where the last one ended, which is still in L2. */
            call.launch.arguments.backwards = (int)(trip - plan->trips) % 2;
            HF_TRY(run_trip(&b, stage, trip, operands, &call));
        }
        finish_stage(&b, stage);
    }
    return HOTFFT_OK;
}
