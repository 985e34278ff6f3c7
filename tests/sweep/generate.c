/* What a case computes: its operation, types, lengths, shapes and options. */
#include "sweep/case.h"

#include "base/integer.h"
#include "problem/dtype.h"
#include "support/lengths.h"

#include <string.h>

typedef struct generator {
    rng r;
    const settings *settings;
    sweep_case *c;
    int64_t size; /* elements to spend */
} generator;

/* Whether to leave the plain path here. */
static bool sometimes(generator *g, int percent) {
    return rng_chance(&g->r, percent) && !g->settings->plain;
}

static hotfft_dtype pick_dtype(generator *g, bool is_complex) {
    if (!g->c->is_double && sometimes(g, 8))
        return is_complex ? HOTFFT_C32 : rng_chance(&g->r, 50) ? HOTFFT_F16 : HOTFFT_BF16;
    return is_complex ? hf_complex_dtype(g->c->is_double) : hf_real_dtype(g->c->is_double);
}

static int pick_weighted(rng *r, const int *percents) {
    int choice = 0;
    for (int64_t left = rng_range(r, 0, 99); left >= percents[choice]; choice++)
        left -= percents[choice];
    return choice;
}

/* Spends what the transform leaves of the size on `count` batch dimensions. */
static void pick_batch(generator *g, int64_t volume, int count, int64_t *batch) {
    int64_t left = hf_max(g->size / volume, 1 + rng_chance(&g->r, 30));
    for (int d = count - 1; d >= 0; d--) {
        batch[d] = d ? rng_log_range(&g->r, 1, left) : left;
        batch[d] = rng_chance(&g->r, 40) ? random_length(&g->r, batch[d]) : batch[d];
        left /= batch[d];
    }
    if (count && sometimes(g, 1))
        batch[rng_range(&g->r, 0, count - 1)] = 0;
}

/* Picks the axes and their lengths, and gives x and y that shape. */
static void pick_axes(generator *g) {
    sweep_case *c = g->c;
    const settings *s = g->settings;
    c->rank = s->rank ? s->rank : 1 + pick_weighted(&g->r, (int[]){58, 27, 11, 3, 1});
    const int batch_rank = pick_weighted(&g->r, (int[]){20, 45, 25, 10});
    const int64_t volume = batch_rank ? rng_log_range(&g->r, hf_min(4, g->size), g->size) : g->size;
    random_lengths(&g->r, c->rank, volume, c->n);
    if (s->length)
        c->n[c->rank - 1] = s->length;
    for (int i = 0; i < c->rank; i++)
        c->n[i] += c->n[i] == 1 && c->type == 1 && is_trig(c->op) && !is_sine(c->op);

    const int ndim = batch_rank + c->rank;
    int order[MAX_DIMS] = {0, 1, 2, 3, 4, 5, 6, 7};
    c->gives_axes = rng_chance(&g->r, 50);
    if (c->gives_axes)
        rng_permutation(&g->r, ndim, order);
    c->negative_axes = rng_chance(&g->r, 30);
    c->gives_rank = c->rank > 1 || c->gives_axes;

    operand *x = &c->operands[X];
    int64_t batch[MAX_DIMS];
    pick_batch(g, shape_count(c->rank, c->n), batch_rank, batch);
    x->ndim = ndim;
    for (int d = 0; d < ndim; d++)
        x->shape[order[d]] = d < batch_rank ? batch[d] : c->n[d - batch_rank];
    memcpy(c->axes, order + batch_rank, c->rank * sizeof *order);
    c->operands[Y] = *x;
}

/* A length that gets padded, or now and then cropped, to n. */
static int64_t other_length(generator *g, int64_t n) {
    if (rng_chance(&g->r, 25))
        return n + rng_range(&g->r, 1, n / 4 + 1);
    return rng_chance(&g->r, 40) ? (n + 1) / 2 : rng_range(&g->r, 1, n);
}

static void pad_and_crop(generator *g, bool pads, bool crops) {
    sweep_case *c = g->c;
    for (int i = 0; i < c->rank; i++) {
        int64_t *x = &c->operands[X].shape[c->axes[i]], *y = &c->operands[Y].shape[c->axes[i]];
        *x = pads && rng_chance(&g->r, 80) ? other_length(g, *x) : *x;
        *x = pads && is_plain_fft(c->op) && sometimes(g, 1) ? 0 : *x;
        *y = crops && rng_chance(&g->r, 80) ? rng_range(&g->r, 1, *y) : *y;
    }
    c->gives_n = pads || crops || rng_chance(&g->r, 10);
    c->gives_rank |= c->gives_n || c->gives_modes;
}

static void pick_fft(generator *g) {
    sweep_case *c = g->c;
    operand *x = &c->operands[X], *y = &c->operands[Y];
    operand *spectrum = is_inverse(c->op) ? x : y;
    const bool halved = c->op == OP_RFFT || c->op == OP_IRFFT;
    pick_axes(g);
    x->dtype = pick_dtype(g, halved ? c->op == OP_IRFFT : !sometimes(g, 15));
    y->dtype = pick_dtype(g, c->op != OP_IRFFT && !(c->op == OP_IFFT && sometimes(g, 12)));
    if (halved)
        spectrum->shape[c->axes[c->rank - 1]] = c->n[c->rank - 1] / 2 + 1;

    c->gives_modes = sometimes(g, 10);
    for (int i = 0; c->gives_modes && i < c->rank; i++) {
        int64_t *bins = &spectrum->shape[c->axes[i]];
        *bins = c->modes[i] = rng_chance(&g->r, 15) ? *bins : rng_log_range(&g->r, 1, *bins);
    }
    const bool pads = sometimes(g, 25) && !(c->gives_modes && spectrum == x);
    const bool crops = sometimes(g, 10);
    pad_and_crop(g, pads, crops);
    c->flags |= crops ? HOTFFT_CROP_OUTPUT : 0;
    c->flags |= !halved && sometimes(g, 15) ? HOTFFT_CENTERED : 0;
    c->flags |= halved && sometimes(g, 10) ? HOTFFT_ADJOINT : 0;
    c->flags |= sometimes(g, 10) ? HOTFFT_CONJUGATE_INPUT : 0;
    c->flags |= sometimes(g, 10) ? HOTFFT_CONJUGATE_OUTPUT : 0;
    c->flags |= g->size < 200 && sometimes(g, 5) ? HOTFFT_MEASURE : 0;
    c->held_plan = sometimes(g, 15);
}

static void pick_trig(generator *g) {
    sweep_case *c = g->c;
    c->type = (int)rng_range(&g->r, 1, 4);
    pick_axes(g);
    c->operands[X].dtype = pick_dtype(g, false);
    c->operands[Y].dtype = pick_dtype(g, false);
    const bool crops = sometimes(g, 10);
    pad_and_crop(g, sometimes(g, 25), crops);
    c->flags |= crops ? HOTFFT_CROP_OUTPUT : 0;
    if (sometimes(g, 25))
        c->flags |= rng_chance(&g->r, 50) ? HOTFFT_ORTHOGONALIZE : HOTFFT_NO_ORTHOGONALIZE;
}

static bool is_axis(const sweep_case *c, int d) {
    for (int i = 0; i < c->rank; i++)
        if (c->axes[i] == d)
            return true;
    return false;
}

static void pick_filter(generator *g) {
    sweep_case *c = g->c;
    operand *x = &c->operands[X], *y = &c->operands[Y], *h = &c->operands[AUX];
    const bool is_complex = rng_chance(&g->r, 40);
    pick_axes(g);
    *h = *x;
    x->dtype = pick_dtype(g, is_complex);
    y->dtype = pick_dtype(g, is_complex);
    h->dtype = pick_dtype(g, rng_chance(&g->r, 75));
    if (!is_complex)
        h->shape[c->axes[c->rank - 1]] = c->n[c->rank - 1] / 2 + 1;
    for (int d = 0; d < h->ndim; d++)
        h->shape[d] = rng_chance(&g->r, is_axis(c, d) ? 8 : 55) ? 1 : h->shape[d];
    while (h->ndim > 1 && h->shape[0] == 1 && rng_chance(&g->r, 70))
        memmove(h->shape, h->shape + 1, --h->ndim * sizeof *h->shape);

    const bool pads = rng_chance(&g->r, 45), crops = sometimes(g, 15);
    pad_and_crop(g, pads, crops);
    for (int i = 0; !crops && i < c->rank; i++)
        y->shape[c->axes[i]] = hf_min(x->shape[c->axes[i]], c->n[i]);
}

static void pick_convolve(generator *g) {
    sweep_case *c = g->c;
    operand *a = &c->operands[X], *y = &c->operands[Y], *b = &c->operands[AUX];
    const bool is_complex = rng_chance(&g->r, 35);
    c->type = (int)rng_range(&g->r, HOTFFT_CONVOLVE_FULL, HOTFFT_CONVOLVE_VALID);
    pick_axes(g);
    *b = *a;
    operand *shorter = rng_chance(&g->r, 25) ? a : b;
    for (int i = 0; i < c->rank; i++) {
        const int d = c->axes[i];
        a->shape[d] = b->shape[d] = c->rank > 1 ? (2 * c->n[i] + 2) / 3 : c->n[i];
        if (c->type != HOTFFT_CONVOLVE_VALID && rng_chance(&g->r, 20))
            shorter = shorter == a ? b : a;
        shorter->shape[d] = rng_log_range(&g->r, 1, shorter->shape[d]);
        y->shape[d] = c->type == HOTFFT_CONVOLVE_FULL   ? a->shape[d] + b->shape[d] - 1
                      : c->type == HOTFFT_CONVOLVE_SAME ? a->shape[d]
                                                        : hf_abs(a->shape[d] - b->shape[d]) + 1;
    }
    for (int d = 0; d < a->ndim; d++)
        if (!is_axis(c, d) && rng_chance(&g->r, 60))
            (c->type != HOTFFT_CONVOLVE_SAME && rng_chance(&g->r, 25) ? a : b)->shape[d] = 1;
    const operand *real_one = sometimes(g, 30) ? (rng_chance(&g->r, 50) ? a : b) : nullptr;
    a->dtype = pick_dtype(g, is_complex && real_one != a);
    b->dtype = pick_dtype(g, is_complex && real_one != b);
    y->dtype = pick_dtype(g, is_complex);
}

static void pick_framed(generator *g) {
    sweep_case *c = g->c;
    hotfft_stft_options *stft = &c->stft;
    const bool forward = c->op == OP_STFT, is_complex = sometimes(g, 15);
    operand *samples = &c->operands[forward ? X : Y], *spectrum = &c->operands[forward ? Y : X];
    const int64_t limit = rng_log_range(&g->r, 2, hf_max(2, g->size / 2));
    const int64_t n = g->settings->length ? g->settings->length : random_length(&g->r, limit);
    stft->n_fft = n;
    stft->hop_length = rng_chance(&g->r, 40) ? n / 4 : rng_range(&g->r, n / 16, n);
    stft->hop_length = hf_max(1, stft->hop_length + (forward && sometimes(g, 5) ? n : 0));
    stft->pad_mode = rng_range(&g->r, HOTFFT_PAD_REFLECT, HOTFFT_PAD_NONE);
    stft->output = forward ? rng_range(&g->r, HOTFFT_STFT_COMPLEX, HOTFFT_STFT_POWER) : 0;
    c->has_lengths = sometimes(g, 25);

    const int batch_rank = pick_weighted(&g->r, (int[]){25, 55, 20});
    const int64_t most_frames = hf_max(1, g->size / n);
    const int64_t shortest = stft->pad_mode == HOTFFT_PAD_NONE ? n : n / 2 + 1;
    const int64_t wanted = batch_rank ? rng_log_range(&g->r, 1, most_frames) : most_frames;
    int64_t length = shortest + rng_range(&g->r, 0, wanted * stft->hop_length);
    const int64_t frames = frame_count(stft, length);
    if (!forward && sometimes(g, 25))
        length = other_length(g, length);
    pick_batch(g, frames * n, batch_rank, samples->shape);
    *spectrum = *samples;
    samples->ndim = batch_rank + 1;
    samples->shape[batch_rank] = length;
    samples->dtype = pick_dtype(g, is_complex);
    spectrum->ndim = batch_rank + 2;
    spectrum->shape[batch_rank] = is_complex || sometimes(g, 12) ? n : n / 2 + 1;
    spectrum->shape[batch_rank + 1] = frames;
    spectrum->dtype = pick_dtype(g, stft->output == HOTFFT_STFT_COMPLEX);
    c->flags |= sometimes(g, 20) ? HOTFFT_ADJOINT : 0;
    c->flags |= !forward && sometimes(g, 25) ? HOTFFT_UNDIVIDED : 0;
    if (rng_chance(&g->r, 80))
        c->operands[AUX] = (operand){.ndim = 1,
                                     .dtype = pick_dtype(g, false),
                                     .shape = {sometimes(g, 25) ? rng_range(&g->r, 1, n) : n}};
}

static operation pick_operation(generator *g) {
    static const int percents[OP_COUNT] = {14, 14, 16, 16, 3, 3, 3, 3, 9, 6, 7, 6};
    for (;;) {
        const operation op = pick_weighted(&g->r, percents);
        if (g->settings->operations >> op & 1)
            return op;
    }
}

sweep_case case_generate(const settings *s, int64_t index) {
    sweep_case c = {};
    generator g = {.r = {s->seed}, .settings = s, .c = &c};
    g.r.state = rng_bits(&g.r) ^ (uint64_t)index;
    g.r.state = rng_bits(&g.r);
    g.size = rng_log_range(&g.r, s->min_size, s->max_size);
    c.op = pick_operation(&g);
    c.is_double = s->precision ? s->precision == 64 : rng_chance(&g.r, 40);
    if (is_plain_fft(c.op))
        pick_fft(&g);
    else if (is_trig(c.op))
        pick_trig(&g);
    else if (c.op == OP_FILTER)
        pick_filter(&g);
    else if (c.op == OP_CONVOLVE)
        pick_convolve(&g);
    else
        pick_framed(&g);

    if (c.op != OP_FILTER && c.op != OP_CONVOLVE && sometimes(&g, 60))
        c.norm = rng_range(&g.r, HOTFFT_NORM_BACKWARD, HOTFFT_NORM_NONE);
    c.scale = sometimes(&g, 10) ? -0.75 : 0;
    c.threads = sometimes(&g, 30) ? (int)rng_range(&g.r, 0, 5) : 1;
    c.repeat_threads = sometimes(&g, 25) ? (int)rng_range(&g.r, 1, 4) : 0;
    c.limits_scratch = sometimes(&g, 10);
    c.own_allocator = sometimes(&g, 40) || c.limits_scratch;
    c.has_nan = sometimes(&g, 8);
    c.data_seed = rng_bits(&g.r);
    case_lay_out(&c, &g.r, s->plain);
    if (!is_plain_fft(c.op)) {
        c.flags |= sometimes(&g, 10) ? HOTFFT_CONJUGATE_INPUT : 0;
        c.flags |= sometimes(&g, 10) ? HOTFFT_CONJUGATE_OUTPUT : 0;
    }
    return c;
}

int64_t case_row_length(const sweep_case *c, int64_t row) {
    rng r = {c->data_seed + (uint64_t)row};
    const int64_t samples = sample_count(c);
    if (rng_chance(&r, 15))
        return rng_chance(&r, 50) ? samples + rng_range(&r, 0, 2) : rng_range(&r, -1, 3);
    return rng_range(&r, 0, samples);
}
