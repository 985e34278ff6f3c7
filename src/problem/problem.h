/* A call in canonical form: load x, transform, store y. Plain data with no pointers.
 *
 * A problem is valid and not empty. Its strides count each operand's own elements. Batch dimensions
 * of one element are dropped, the rest are sorted by falling |y_stride| and merged where every
 * operand allows it. Axes are sorted the same way, except that the halved one stays last; an axis
 * of length 1 is dropped where that changes nothing and another is left. Only the first `rank` axes
 * and `batch_rank` batch dimensions are initialised. */
#ifndef HF_PROBLEM_PROBLEM_H
#define HF_PROBLEM_PROBLEM_H

#include "base/integer.h"
#include "base/text.h"

#include <hotfft/hotfft.h>

typedef enum hf_kind {
    HF_C2C, /* x may be real (imaginary part zero), and so may y (the real part is stored) */
    HF_R2C, /* forward; the last axis has n / 2 + 1 bins */
    HF_C2R, /* inverse; x need not be Hermitian */
    HF_COMPLEX_FILTER, /* forward, times h, inverse; x may be real */
    HF_REAL_FILTER,    /* R2C, times h, C2R */
    HF_DCT,            /* SciPy's unscaled forward transform of `type`, along each axis */
    HF_DST
} hf_kind;

static inline bool hf_kind_is_filter(hf_kind kind) {
    return kind == HF_COMPLEX_FILTER || kind == HF_REAL_FILTER;
}

static inline bool hf_kind_is_cosine(hf_kind kind) { return kind == HF_DCT || kind == HF_DST; }

/* Whether the last axis has n / 2 + 1 bins. */
static inline bool hf_kind_is_halved(hf_kind kind) {
    return kind == HF_R2C || kind == HF_C2R || kind == HF_REAL_FILTER;
}

/* Indices first .. first + count - 1 of a transform lie at elements at .. at + count - 1. */
typedef struct hf_span {
    int64_t first, count, at;
} hf_span;

/* Where one axis lies in x or y. An index in neither span loads as zero, or is not stored. Padding
 * and cropping need one span; shifts and low modes need two, and then span[0].first is the lower.
 */
typedef struct hf_side {
    hf_span span[2];
    int64_t stride;
} hf_side;

/* How many elements there are up to the last one that a span holds. */
static inline int64_t hf_extent(const hf_side *side) {
    const hf_span *span = side->span;
    return hf_max(span[0].count ? span[0].at + span[0].count : 0,
                  span[1].count ? span[1].at + span[1].count : 0);
}

typedef struct hf_axis {
    int64_t n; /* the logical length: the real one on the halved axis */
    hf_side x, y;
    int64_t h_stride; /* between the bins of a filter */
} hf_axis;

typedef struct hf_batch {
    int64_t count, x_stride, y_stride;
    int64_t aux_stride; /* in h for a filter, in `lengths` for frames; else 0 */
} hf_batch;

typedef enum hf_framing {
    HF_UNFRAMED,
    /* C2C or R2C. Index j of frame f loads window[j] * x[f * hop + j - lead], extended past the
     * row's ends by pad_mode. Frame f is stored at f * spectrum_stride. A row of its own length L
     * has 1 + (L + 2 * lead - n) / hop frames (none if L is 0 or below n - 2 * lead); the rest are
     * zero. */
    HF_STFT,
    /* C2C or C2R. Frame f loads from f * spectrum_stride. y[p] is the sum, over rising f, of
     * window[j] * frame[j] with j = p + lead - f * hop, divided by the same sum of window[j]^2, or
     * zero where that is below 1e-11. A row of its own length uses its own frames, as above, and is
     * zero from that length on. */
    HF_ISTFT,
    /* A filter. Frames load as in HF_STFT, with zeros past the ends and no window. The last `hop`
     * results of frame f go to y[f * hop ...], as far as y_length. */
    HF_OVERLAP_SAVE
} hf_framing;

/* A framed problem has one axis, whose sample sides give only their strides. The frames are one
 * more batch dimension, apart from those listed. */
typedef struct hf_frames {
    int64_t count, hop, lead;
    int64_t x_length, y_length; /* samples in a row, on the sides that hold samples */
    int64_t spectrum_stride;
    hotfft_pad_mode pad_mode; /* never HOTFFT_PAD_NONE: that is lead 0 */
    bool has_lengths;
    bool undivided;  /* HOTFFT_UNDIVIDED */
    bool has_window; /* without one, window[j] is 1 */
    hotfft_dtype window_dtype;
    int64_t window_first, window_count, window_stride; /* zero outside these indices */
} hf_frames;

typedef struct hf_problem {
    hf_kind kind;
    bool inverse;   /* the exponent's sign is +; always so for HF_C2R, else only for HF_C2C */
    bool is_double; /* the precision of the arithmetic, and of every operand that is not half */
    bool conjugate_x, conjugate_y;
    bool adjoint;       /* HOTFFT_ADJOINT */
    bool both_halves;   /* HF_R2C: y goes on to the conjugate bins. Only hf_gpu_problem sets it. */
    bool orthogonalize; /* DCT, DST: SciPy's factors of sqrt(2) on the end points */
    int type;           /* DCT, DST: 1 to 4 */
    hotfft_dtype x_dtype, y_dtype, h_dtype;
    hotfft_stft_output output; /* HF_STFT: what a real y gets, taken after scaling */
    hf_framing framing;
    double scale;
    int rank, batch_rank; /* rank is at least 1 */
    hf_frames frames;     /* initialised only when framed */
    hf_batch batch[HOTFFT_MAX_DIMS];
    hf_axis axis[HOTFFT_MAX_DIMS];
} hf_problem;

/* The addresses that go with a problem, each aligned to one real number of its type. */
typedef struct hf_operands {
    const void *x;
    void *y;
    const void *h, *window;
    const int64_t *lengths;
} hf_operands;

/* Bins along axis `i` of the spectrum. */
static inline int64_t hf_problem_bins(const hf_problem *problem, int i) {
    const bool halved = hf_kind_is_halved(problem->kind) && i == problem->rank - 1;
    return halved ? problem->axis[i].n / 2 + 1 : problem->axis[i].n;
}

/* Each puts its list back in canonical form. */
void hf_problem_order_batches(hf_problem *problem);
void hf_problem_order_axes(hf_problem *problem);

/* Copies only what is initialised. */
void hf_problem_copy(hf_problem *to, const hf_problem *from);

/* One line, such as "rfft 400, float32 to complex64, batch 3001". */
void hf_problem_describe(const hf_problem *problem, hf_text *text);
/* A line for each axis and batch dimension, with its strides. */
void hf_problem_describe_layout(const hf_problem *problem, hf_text *text);

#endif
