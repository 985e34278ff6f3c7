#include "recipe/gpu_layout.h"

#include "base/integer.h"
#include "problem/dtype.h"

int64_t hf_gpu_indices(const hf_problem *problem, int i, int side) {
    const bool has_bins = problem->kind == (side ? HF_R2C : HF_C2R);
    return has_bins ? hf_problem_bins(problem, i) : problem->axis[i].n;
}

int hf_gpu_span_features(const hf_problem *problem, int i, int side) {
    if (hf_gpu_holds_row(problem, side))
        return side ? HF_IO_SPAN : 0;
    const hf_span *span = hf_gpu_side_of(&problem->axis[i], side)->span;
    if (span[1].count)
        return HF_IO_SPAN | HF_IO_TWO_SPANS;
    return span->first || span->at || span->count != hf_gpu_indices(problem, i, side) ? HF_IO_SPAN
                                                                                      : 0;
}

/* A large plane takes two trips, and of a real one only half the spectrum need lie between them. */
const hf_problem *hf_gpu_problem(const hf_problem *problem, hf_problem *room) {
    if (problem->kind != HF_C2C || problem->rank != 2 || hf_dtype_is_complex(problem->x_dtype) ||
        !hf_dtype_is_complex(problem->y_dtype) || problem->axis[1].n < 16 ||
        (double)problem->axis[0].n * (double)problem->axis[1].n < 32768 ||
        hf_gpu_span_features(problem, 0, 1) || hf_gpu_span_features(problem, 1, 1))
        return problem;
    hf_problem_copy(room, problem);
    room->kind = HF_R2C;
    room->both_halves = true;
    room->inverse = false;
    room->conjugate_y ^= problem->inverse;
    room->axis[1].y.span[0].count = hf_problem_bins(room, 1);
    return room;
}

/* A broadcast dimension says nothing about which addresses are neighbours. */
static void consider(int64_t stride, int dimension, int64_t *least, int *fastest, bool *unit) {
    if (stride && hf_abs(stride) < *least) {
        *least = hf_abs(stride);
        *fastest = dimension;
        *unit = stride == 1 && dimension != HF_BATCH_IS_FASTEST;
    }
}

hf_gpu_layout hf_gpu_layout_of(const hf_problem *problem) {
    hf_gpu_layout layout = {.fastest = {problem->rank - 1, problem->rank - 1}};
    for (int s = 0; s < 2; s++) {
        int64_t least = INT64_MAX;
        for (int i = 0; i < problem->rank; i++) {
            const hf_side *side = hf_gpu_side_of(&problem->axis[i], s);
            if (hf_gpu_holds_row(problem, s) || hf_extent(side) > 1)
                consider(side->stride, i, &least, &layout.fastest[s], &layout.unit[s]);
        }
        for (int i = 0; i < problem->batch_rank; i++)
            consider(s ? problem->batch[i].y_stride : problem->batch[i].x_stride,
                     HF_BATCH_IS_FASTEST, &least, &layout.fastest[s], &layout.unit[s]);
        if (problem->framing != HF_UNFRAMED && !hf_gpu_holds_row(problem, s) &&
            problem->frames.count > 1)
            consider(problem->frames.spectrum_stride, HF_BATCH_IS_FASTEST, &least,
                     &layout.fastest[s], &layout.unit[s]);
    }
    double bytes = hf_gpu_complex_bytes(problem->is_double);
    for (int i = 0; i < problem->rank; i++)
        bytes *= (double)hf_problem_bins(problem, i);
    for (int i = 0; i < problem->batch_rank; i++)
        bytes *= (double)problem->batch[i].count;
    if (problem->framing != HF_UNFRAMED)
        bytes *= (double)problem->frames.count;
    layout.size = bytes < 2e6      ? HF_GPU_SMALL
                  : bytes < 12.6e6 ? HF_GPU_MODEST
                  : bytes < 32e6   ? HF_GPU_MEDIUM
                                   : HF_GPU_LARGE;
    return layout;
}

/* The elements of the dimensions that are faster than axis i, or 0 if none is slower. */
static double elements_within(const hf_problem *problem, int i, int side) {
    const int64_t own = hf_abs(hf_gpu_side_of(&problem->axis[i], side)->stride);
    double count = 1;
    bool repeats = false;
    for (int d = 0; d < problem->rank + problem->batch_rank; d++) {
        const hf_batch *batch = &problem->batch[d < problem->rank ? 0 : d - problem->rank];
        const int64_t stride =
            hf_abs(d < problem->rank ? hf_gpu_side_of(&problem->axis[d], side)->stride
                   : side            ? batch->y_stride
                                     : batch->x_stride);
        repeats |= stride > own;
        if (stride && stride < own)
            count *= (double)(d < problem->rank ? hf_problem_bins(problem, d) : batch->count);
    }
    return repeats ? count : 0;
}

int hf_gpu_axis_channels(const hf_problem *problem, int i) {
    const double count = elements_within(problem, i, 1);
    /* From a cache line on, they make good columns. */
    const bool few = count > 1 && count * hf_gpu_complex_bytes(problem->is_double) < 128;
    return few && problem->framing == HF_UNFRAMED && count == elements_within(problem, i, 0)
               ? (int)count
               : 0;
}

static int64_t pack(int64_t word, int bits, int64_t value) { return word << bits | value; }

void hf_gpu_key(const hf_problem *problem, hf_key *key) {
    const hf_gpu_layout layout = hf_gpu_layout_of(problem);
    const bool filters = hf_kind_is_filter(problem->kind);
    const bool framed = problem->framing != HF_UNFRAMED,
               windowed = framed && problem->frames.has_window;
    int64_t word = pack(problem->kind, 2, problem->framing);
    word = pack(word, 1, problem->inverse);
    word = pack(word, 1, problem->conjugate_x);
    word = pack(word, 1, problem->conjugate_y);
    word = pack(word, 1, problem->adjoint);
    word = pack(word, 1, problem->both_halves);
    word = pack(word, 3, problem->kind >= HF_DCT ? problem->type : 0);
    word = pack(word, 2, problem->framing == HF_STFT ? problem->output : 0);
    word = pack(word, 3, problem->x_dtype);
    word = pack(word, 3, problem->y_dtype);
    word = pack(word, 4,
                filters    ? problem->h_dtype + 1
                : windowed ? problem->frames.window_dtype + 1
                           : 0);
    word = pack(word, 2, layout.size);
    for (int s = 0; s < 2; s++)
        word = pack(pack(word, 7, layout.fastest[s] + 1), 1, layout.unit[s]);
    hf_key_add(key, word);
    if (problem->framing == HF_ISTFT)
        hf_key_add(key, problem->frames.hop);
    for (int i = 0; i < problem->rank; i++) {
        word = pack(problem->axis[i].n, 4, hf_gpu_axis_channels(problem, i));
        for (int s = 0; s < 2; s++)
            word = pack(word, 8, hf_gpu_span_features(problem, i, s));
        hf_key_add(key, word);
    }
}
