#include "sweep/expect.h"

#include "base/integer.h"
#include "problem/dtype.h"
#include "support/reference.h"

#include <math.h>

static void note_whole(expectation *e, const values *whole) {
    long double sum = 0;
    e->whole_count = 0;
    for (int64_t i = 0; i < whole->count; i++) {
        const long double square = number_squared(whole->data[i]);
        sum += square > 0 ? square : 0;
        e->whole_count += square > 0;
    }
    e->mean_square = sum / hf_max(1, e->whole_count);
}

static void scale(const sweep_case *c, values *v, long double n) {
    const hotfft_norm dividing = is_inverse(c->op) ? HOTFFT_NORM_BACKWARD : HOTFFT_NORM_FORWARD;
    const long double norm = c->norm == HOTFFT_NORM_ORTHO ? sqrtl(n) : c->norm == dividing ? n : 1;
    values_scale(v, (c->scale ? c->scale : 1) / norm);
}

static void mirror_line(const void *, const number *in, int64_t in_length, number *out, int64_t n) {
    for (int64_t k = 0; k < in_length && 2 * k <= n; k++) {
        out[(n - k) % n] = (number){in[k].re, -in[k].im};
        out[k] = in[k];
    }
}

void mirror_spectrum(values *v, int axis, int64_t n) {
    values_map_lines(v, axis, n, mirror_line, nullptr);
}

/* Moves the lowest frequencies between a full spectrum and a shorter one, either way. */
static void modes_line(const void *, const number *in, int64_t in_length, number *out,
                       int64_t length) {
    const int64_t modes = hf_min(in_length, length);
    for (int64_t k = -(modes / 2); k < (modes + 1) / 2; k++)
        out[(k + length) % length] = in[(k + in_length) % in_length];
}

typedef struct pair_weight {
    int64_t n;
    long double factor;
} pair_weight;

static void weigh_pairs_line(const void *context, const number *in, int64_t, number *out,
                             int64_t length) {
    const pair_weight *weight = context;
    for (int64_t k = 0; k < length; k++)
        out[k] = number_scaled(in[k], 2 * k % weight->n ? weight->factor : 1);
}

static void expect_fft(const sweep_case *c, expectation *e) {
    values *v = &e->y;
    const bool inverse = is_inverse(c->op), centered = c->flags & HOTFFT_CENTERED;
    const int halved = c->op == OP_RFFT || c->op == OP_IRFFT ? c->rank - 1 : -1;
    for (int i = 0; i < c->rank; i++) {
        const int axis = c->axes[i];
        if (centered)
            values_roll(v, axis, -(v->shape[axis] / 2));
        if (inverse && i == halved)
            mirror_spectrum(v, axis, c->n[i]);
        else if (inverse && c->gives_modes)
            values_map_lines(v, axis, c->n[i], modes_line, nullptr);
        else
            values_slice(v, axis, 0, c->n[i]);

        const pair_weight weight = {c->n[i], inverse ? 0.5 : 2};
        const bool adjoint = i == halved && c->flags & HOTFFT_ADJOINT;
        if (adjoint && inverse)
            values_map_lines(v, axis, c->n[i], weigh_pairs_line, &weight);
        reference_dft(v, axis, inverse);
        if (adjoint && !inverse)
            values_map_lines(v, axis, c->n[i], weigh_pairs_line, &weight);
    }
    scale(c, v, (long double)shape_count(c->rank, c->n));
    note_whole(e, &e->y);
    for (int i = 0; i < c->rank; i++) {
        if (!inverse && c->gives_modes && i != halved)
            values_map_lines(v, c->axes[i], c->modes[i], modes_line, nullptr);
        if (centered)
            values_roll(v, c->axes[i], v->shape[c->axes[i]] / 2);
    }
}

static void expect_trig(const sweep_case *c, expectation *e) {
    const int type = is_inverse(c->op) && (c->type == 2 || c->type == 3) ? 5 - c->type : c->type;
    const bool orthogonalize =
        c->flags & HOTFFT_ORTHOGONALIZE ||
        (c->norm == HOTFFT_NORM_ORTHO && !(c->flags & HOTFFT_NO_ORTHOGONALIZE));
    long double period = 1;
    for (int i = 0; i < c->rank; i++) {
        values_slice(&e->y, c->axes[i], 0, c->n[i]);
        reference_trig(&e->y, c->axes[i], is_sine(c->op), type, orthogonalize);
        period *= (long double)reference_trig_period(c->n[i], is_sine(c->op), type);
    }
    scale(c, &e->y, period);
    note_whole(e, &e->y);
}

static void forward_padded(const sweep_case *c, values *v, const int64_t *n) {
    for (int i = 0; i < c->rank; i++) {
        values_slice(v, c->axes[i], 0, n[i]);
        reference_dft(v, c->axes[i], false);
    }
}

static void filter(const sweep_case *c, expectation *e, const values *h, const int64_t *n,
                   bool halved) {
    const int last = c->rank - 1;
    forward_padded(c, &e->y, n);
    if (halved)
        values_slice(&e->y, c->axes[last], 0, n[last] / 2 + 1);
    const values product = values_product(&e->y, h);
    values_free(&e->y);
    e->y = product;
    for (int i = 0; i < c->rank; i++) {
        if (halved && i == last)
            mirror_spectrum(&e->y, c->axes[i], n[i]);
        reference_dft(&e->y, c->axes[i], true);
    }
    scale(c, &e->y, 1);
    values_scale(&e->y, 1 / (long double)shape_count(c->rank, n));
    note_whole(e, &e->y);
}

static void expect_convolve(const sweep_case *c, expectation *e, values *b) {
    int64_t full[MAX_DIMS];
    for (int i = 0; i < c->rank; i++)
        full[i] = e->y.shape[c->axes[i]] + b->shape[c->axes[i]] - 1;
    forward_padded(c, b, full);
    filter(c, e, b, full, false);
    for (int i = 0; i < c->rank; i++) {
        const int64_t kept = c->operands[Y].shape[c->axes[i]];
        values_slice(&e->y, c->axes[i], (full[i] - kept) / 2, kept);
    }
}

static void expect_framed(const sweep_case *c, expectation *e, const values *window) {
    values x = e->y;
    const bool forward = c->op == OP_STFT;
    const operand *samples = &c->operands[forward ? X : Y];
    const int axis = samples->ndim - 1;
    const pair_weight weight = {c->stft.n_fft, forward ? 2 : 0.5};
    const bool adjoint = c->flags & HOTFFT_ADJOINT && !hf_dtype_is_complex(samples->dtype) &&
                         (!forward || c->operands[Y].shape[axis] < c->stft.n_fft);
    if (adjoint && !forward)
        values_map_lines(&x, axis, x.shape[axis], weigh_pairs_line, &weight);
    e->y = forward ? expect_stft(c, &x, window) : expect_istft(c, &x, window);
    if (adjoint && forward)
        values_map_lines(&e->y, axis, c->stft.n_fft, weigh_pairs_line, &weight);
    scale(c, &e->y, (long double)c->stft.n_fft);
    scale(c, &x, (long double)c->stft.n_fft);
    for (int64_t i = 0; c->stft.output != HOTFFT_STFT_COMPLEX && i < e->y.count; i++) {
        const long double power = number_squared(e->y.data[i]);
        e->y.data[i] = (number){c->stft.output == HOTFFT_STFT_POWER ? power : sqrtl(power), 0};
    }
    note_whole(e, forward ? &e->y : &x);
    values_free(&x);
}

expectation expect(const sweep_case *c, values x, values aux) {
    const operand *y = &c->operands[Y];
    expectation e = {.y = x};
    if (c->flags & HOTFFT_CONJUGATE_INPUT)
        values_conjugate(&e.y);
    if (is_plain_fft(c->op))
        expect_fft(c, &e);
    else if (is_trig(c->op))
        expect_trig(c, &e);
    else if (c->op == OP_FILTER)
        filter(c, &e, &aux, c->n, !hf_dtype_is_complex(y->dtype));
    else if (c->op == OP_CONVOLVE)
        expect_convolve(c, &e, &aux);
    else
        expect_framed(c, &e, &aux);
    values_free(&aux);
    if (c->flags & HOTFFT_CONJUGATE_OUTPUT)
        values_conjugate(&e.y);

    for (int d = 0; d < y->ndim; d++)
        values_slice(&e.y, d, 0, y->shape[d]);
    for (int64_t i = 0; !hf_dtype_is_complex(y->dtype) && i < e.y.count; i++)
        e.y.data[i].im = 0;
    return e;
}
