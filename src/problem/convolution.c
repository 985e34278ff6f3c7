/* A linear convolution as a circular one: which operand becomes the multiplier, which part of the
 * full result y holds, and the lengths or frames that give that part at the least cost. */
#include "base/status.h"
#include "math/factor.h"
#include "problem/draft.h"
#include "problem/dtype.h"

#include <inttypes.h>
#include <math.h>

enum { SHORTEST_FRAME = 256, BLOCK_BYTES = 128 << 10, CACHE_BYTES = 1 << 20 };

/* A tensor whose dimensions can be cut down. */
typedef struct view {
    hotfft_tensor tensor;
    int64_t shape[HOTFFT_MAX_DIMS];
    hf_layout layout;
} view;

static void view_open(view *v, const hf_layout *layout) {
    v->layout = *layout;
    v->tensor = *layout->tensor;
    for (int d = 0; d < v->tensor.ndim; d++)
        v->shape[d] = v->tensor.shape[d];
    v->tensor.shape = v->shape;
    v->tensor.strides = v->layout.stride;
}

static void view_narrow(view *v, int d, int64_t first, int64_t length) {
    const int64_t offset = first * v->layout.stride[d] * hf_dtype_size(v->tensor.dtype);
    if (v->tensor.data) /* as an integer, since a call that never runs may have any strides */
        v->tensor.data = (void *)((uintptr_t)v->tensor.data + (uintptr_t)offset);
    v->shape[d] = hf_min(v->shape[d] - first, length);
}

static hotfft_status check_valid_mode(const hf_draft *draft, const int64_t *a, const int64_t *b) {
    bool a_covers = true, b_covers = true;
    for (int i = 0; i < draft->rank; i++) {
        const int d = draft->axes[i];
        if (a[d] > 1 && b[d] > 1) {
            a_covers &= a[d] >= b[d];
            b_covers &= b[d] >= a[d];
        }
    }
    if (a_covers || b_covers)
        return HOTFFT_OK;
    return hf_fail(HOTFFT_INVALID_ARGUMENT, "mode is HOTFFT_CONVOLVE_VALID, for which one of a and "
                                            "b must be at least as long along every axis");
}

/* Checks y's shape, and finds where y starts in the full result along each dimension. */
static hotfft_status place_result(const hf_draft *draft, const int64_t *a, const int64_t *b,
                                  hotfft_convolve_mode mode, int64_t *first) {
    for (int d = 0; d < draft->y.tensor->ndim; d++) {
        const bool axis = hf_draft_is_axis(draft, d);
        if (!axis && a[d] != b[d] && a[d] != 1 && b[d] != 1)
            return hf_fail(HOTFFT_INVALID_ARGUMENT,
                           "a.shape[%d] is %" PRId64 " and b.shape[%d] is %" PRId64
                           "; off the axes they must be equal, or one must be 1",
                           d, a[d], d, b[d]);
        const int64_t full = axis ? a[d] + b[d] - 1 : hf_max(a[d], b[d]);
        int64_t length = full;
        /* SciPy crops even a broadcast dimension to a's. Here y may also keep it whole. */
        if (mode == HOTFFT_CONVOLVE_SAME && (axis || hf_layout_length(&draft->y, d) != full))
            length = a[d];
        if (mode == HOTFFT_CONVOLVE_VALID && axis)
            length = hf_abs(a[d] - b[d]) + 1;
        HF_TRY(hf_draft_expect_length(draft, &draft->y, d, length));
        first[d] = (full - length) / 2;
    }
    return mode == HOTFFT_CONVOLVE_VALID ? check_valid_mode(draft, a, b) : HOTFFT_OK;
}

static bool is_shorter(const hf_draft *draft, const int64_t *a, const int64_t *b) {
    double along = 1, across = 1;
    for (int d = 0; d < draft->y.tensor->ndim; d++)
        *(hf_draft_is_axis(draft, d) ? &along : &across) *= (double)a[d] / (double)b[d];
    return along < 1 || (along == 1 && across < 1);
}

/* Along an axis where the kernel has one element, it only broadcasts. The rest are put in the
 * tensors' order, so that the innermost is the halved one. */
static void keep_needed_axes(hf_draft *draft, const int64_t *kernel) {
    const int last_listed = draft->axes[draft->rank - 1];
    uint64_t kept = 0;
    draft->rank = 0;
    for (int d = 0; d < draft->y.tensor->ndim; d++)
        if (hf_draft_is_axis(draft, d) && kernel[d] > 1) {
            kept |= UINT64_C(1) << d;
            draft->axes[draft->rank++] = d;
        }
    if (!kept)
        draft->axes[draft->rank++] = last_listed;
    draft->axis_set = kept ? kept : UINT64_C(1) << last_listed;
}

/* Lengths with a few factors of two fill vectors and split well. */
static int64_t fast_length(int64_t least) {
    const int64_t unit = least > 4096 ? 256 : least > 256 ? 32 : 2;
    return unit * hf_next_smooth(hf_ceil_div(least, unit));
}

static int64_t transform_bytes(const hf_problem *problem, int64_t n) {
    return n * (problem->is_double ? 8 : 4) << hf_dtype_is_complex(problem->y_dtype);
}

/* Relative time of one transform. One that outgrows a GPU's block, or a CPU's cache, takes more
 * trips through memory. */
static double transform_cost(const hf_request *request, int64_t n) {
    const int64_t bytes = transform_bytes(&request->problem, n);
    const int trips = request->device.kind == HOTFFT_CPU ? (bytes > CACHE_BYTES ? 2 : 1)
                                                         : (bytes > BLOCK_BYTES ? 3 : 1);
    return trips * (double)n * log2((double)n);
}

/* The frame length at which overlap-save beats one transform of `whole` by most, or 0. */
static int64_t best_frame(const hf_request *request, int64_t whole, int64_t taps, int64_t results,
                          double kernels_per_row) {
    /* A CPU transforms a vector of one row's frames at a time, however few are left. */
    const int64_t lanes = request->device.kind != HOTFFT_CPU ? 1
                          : request->problem.is_double       ? 8
                                                             : 16;
    double least = (2 + kernels_per_row) * transform_cost(request, whole);
    int64_t best = 0;
    for (int64_t n = SHORTEST_FRAME;
         n < whole && transform_bytes(&request->problem, n) <= BLOCK_BYTES; n *= 2) {
        if (n <= taps)
            continue;
        const double frames = (double)hf_round_up(hf_ceil_div(results, n - taps + 1), lanes);
        const double cost = (2 * frames + kernels_per_row) * transform_cost(request, n);
        if (cost < least) {
            least = cost;
            best = n;
        }
    }
    return best;
}

/* Turns the one axis into frames if that is faster. `first` is then 0. */
static void try_overlap_save(const hf_draft *draft, view *signal, const view *kernel,
                             int64_t *first) {
    hf_problem *problem = &draft->request->problem;
    const int d = draft->axes[0];
    const int64_t taps = kernel->shape[d], results = hf_layout_length(&draft->y, d);
    double kernels_per_row = 1;
    for (int other = 0; other < kernel->tensor.ndim; other++)
        if (other != d)
            kernels_per_row *=
                (double)kernel->shape[other] / (double)hf_layout_length(&draft->y, other);
    const int64_t n =
        best_frame(draft->request, problem->axis[0].n, taps, results, kernels_per_row);
    if (!n)
        return;
    const int64_t lead = taps - 1 - *first, hop = n - taps + 1;
    view_narrow(signal, d, hf_max(0, -lead), INT64_MAX);
    *first = 0;
    problem->axis[0].n = n;
    problem->framing = HF_OVERLAP_SAVE;
    problem->frames = (hf_frames){.count = hf_ceil_div(results, hop),
                                  .hop = hop,
                                  .lead = hf_max(0, lead),
                                  .x_length = signal->shape[d],
                                  .y_length = results,
                                  .pad_mode = HOTFFT_PAD_CONSTANT,
                                  .window_count = n};
}

static hotfft_status request_spectrum(hf_request *request, const hf_draft *filter,
                                      const view *kernel, bool conjugate, int64_t *h_stride) {
    const hf_problem *problem = &filter->request->problem;
    const bool complex = hf_dtype_is_complex(problem->y_dtype);
    view spectrum = {.tensor = {.dtype = problem->h_dtype,
                                .ndim = kernel->tensor.ndim,
                                .shape = spectrum.shape,
                                .device = kernel->tensor.device}};
    int64_t n[HOTFFT_MAX_DIMS];
    for (int d = 0; d < kernel->tensor.ndim; d++)
        spectrum.shape[d] = kernel->shape[d];
    for (int i = 0; i < filter->rank; i++) {
        n[i] = problem->axis[i].n;
        spectrum.shape[filter->axes[i]] = !complex && i == filter->rank - 1 ? n[i] / 2 + 1 : n[i];
    }
    HF_TRY(hf_layout_read(&spectrum.layout, "the convolution's spectrum", &spectrum.tensor));
    for (int d = 0; d < kernel->tensor.ndim; d++)
        h_stride[d] = spectrum.layout.stride[d];
    const hotfft_options options = {.rank = filter->rank,
                                    .axes = filter->axes,
                                    .n = n,
                                    .flags = conjugate ? HOTFFT_CONJUGATE_INPUT : 0};
    return hf_request_transform(request, complex ? HOTFFT_FFT : HOTFFT_RFFT, &kernel->tensor,
                                &spectrum.tensor, &options);
}

static hotfft_status request_both(hf_convolution *convolution, hf_draft *draft, const hf_layout *b,
                                  const int64_t *first_by_dimension) {
    hf_request *filter = &convolution->filter;
    hf_problem *problem = &filter->problem;
    const bool swapped = is_shorter(draft, draft->x.tensor->shape, b->tensor->shape);
    view signal, kernel;
    view_open(&signal, swapped ? b : &draft->x);
    view_open(&kernel, swapped ? &draft->x : b);
    keep_needed_axes(draft, kernel.shape);
    for (int d = 0; d < draft->y.tensor->ndim; d++)
        if (!hf_draft_is_axis(draft, d))
            view_narrow(signal.shape[d] > 1 ? &signal : &kernel, d, first_by_dimension[d],
                        hf_layout_length(&draft->y, d));

    /* What wraps around may land on the part of the full result that comes before y. */
    int64_t first[HOTFFT_MAX_DIMS], h_stride[HOTFFT_MAX_DIMS];
    for (int i = 0; i < draft->rank; i++) {
        const int d = draft->axes[i];
        first[i] = first_by_dimension[d];
        problem->axis[i].n = fast_length(signal.shape[d] + kernel.shape[d] - 1 - first[i]);
    }
    if (draft->rank == 1)
        try_overlap_save(draft, &signal, &kernel, &first[0]);

    const bool conjugate_a = problem->conjugate_x;
    problem->conjugate_x = conjugate_a && !swapped;
    problem->x_dtype = signal.tensor.dtype;
    problem->h_dtype = hf_complex_dtype(problem->is_double);
    HF_TRY(
        request_spectrum(&convolution->spectrum, draft, &kernel, conjugate_a && swapped, h_stride));
    HF_TRY(hf_layout_read(&draft->x, signal.layout.name, &signal.tensor));
    filter->operands.x = signal.tensor.data;
    filter->reach[HF_X] = draft->x.reach;
    return hf_draft_finish_filter(draft, first, h_stride);
}

hotfft_status hf_request_convolution(hf_convolution *convolution, const hotfft_tensor *a,
                                     const hotfft_tensor *b, const hotfft_tensor *y,
                                     hotfft_convolve_mode mode, const hotfft_options *options) {
    hf_draft draft = {.call = "fftconvolve", .options = options, .request = &convolution->filter};
    hf_layout b_layout;
    HF_TRY(hf_layout_read(&draft.x, "a", a));
    HF_TRY(hf_layout_read(&draft.y, "y", y));
    HF_TRY(hf_draft_open(&draft, 0));
    HF_TRY(hf_draft_read_input(&draft, &b_layout, "b", b));
    if (!options->dry_run) {
        HF_TRY(hf_layout_check_address(&draft.x));
        HF_TRY(hf_layout_check_address(&draft.y));
    }
    HF_TRY(hf_draft_expect_complex(&draft, &draft.y,
                                   hf_dtype_is_complex(a->dtype) || hf_dtype_is_complex(b->dtype)));
    if ((unsigned)mode > HOTFFT_CONVOLVE_VALID)
        return hf_fail(HOTFFT_INVALID_ARGUMENT,
                       "mode is %d; it must be HOTFFT_CONVOLVE_FULL, _SAME or _VALID", (int)mode);
    if (options->n || options->norm != HOTFFT_NORM_BACKWARD)
        return hf_fail(HOTFFT_INVALID_ARGUMENT,
                       "options.%s is set, which fftconvolve does not take",
                       options->n ? "n" : "norm");
    if (b->ndim != a->ndim)
        return hf_fail(HOTFFT_INVALID_ARGUMENT, "b.ndim is %d; it must be a's, %d", b->ndim,
                       a->ndim);
    HF_TRY(hf_draft_choose_axes(&draft));
    if (draft.x.empty || b_layout.empty)
        return draft.y.empty ? HOTFFT_OK
                             : hf_fail(HOTFFT_INVALID_ARGUMENT,
                                       "y has elements; it must be empty, since %s is",
                                       draft.x.empty ? "a" : "b");
    int64_t first[HOTFFT_MAX_DIMS];
    HF_TRY(place_result(&draft, a->shape, b->shape, mode, first));
    return request_both(convolution, &draft, &b_layout, first);
}
