/* Moves the bins of ACROSS tiles, as they are or as magnitudes. Where transforms are neighbours in
 * memory, an even real one's bins are untangled on their way out, and tangled on their way in. */
#ifndef HF_BACKEND_CPU_KERNEL_BINS_H
#define HF_BACKEND_CPU_KERNEL_BINS_H

#include "backend/cpu/kernel/batch.h"
#include "backend/cpu/kernel/real.h"

/* |z|, with the squares moved into range by a power of two where they would leave it. */
HF_INLINE vec magnitude_of(cvec z, vec power) {
    const real far = sizeof(real) == sizeof(float) ? 0x1p90 : 0x1p600;
    const vec_bits one = (vec_bits)vec_splat(1), step = (vec_bits)vec_splat(far) - one;
    const vec_bits shift = (step & (power < 1 / far)) - (step & (power > far));
    z = cvec_scale(z, (vec)(one + shift));
    return vec_sqrt(vec_fma(z.re, z.re, z.im * z.im)) * (vec)(one - shift);
}

HF_INLINE vec size_of(cvec bin, vec factor, hotfft_stft_output output) {
    const cvec z = cvec_scale(bin, factor);
    const vec power = vec_fma(z.re, z.re, z.im * z.im);
    return output == HOTFFT_STFT_POWER ? power : magnitude_of(z, power);
}

HF_INLINE hotfft_stft_output output_of(const batch *b) {
    const hf_problem *problem = b->trip->problem;
    return problem->framing == HF_STFT ? problem->output : HOTFFT_STFT_COMPLEX;
}

static void store_bins(const batch *b, int64_t bins, double scale) {
    const hf_cpu_slot *slot = b->plan->first.bin_slot;
    const hotfft_stft_output output = output_of(b);
    if (output == HOTFFT_STFT_COMPLEX) {
        store_result(b, slot, scale);
        return;
    }
    const vec factor = vec_splat((real)(scale * b->trip->scale));
    FOR_EACH_TILE(tile, &b->tiles) {
        for (int64_t k = 0; k < bins; k++) {
            cvec *bin = point_at(tile, slot[k]);
            bin->re = size_of(*bin, factor, output);
        }
    }
    store_tiles(&b->tiles, slot, &b->to, 1);
}

static bool untangles_in_passing(const batch *b, const operand *o, bool is_complex) {
    const hf_cpu_port *port = o->port;
    return b->plan->n % 2 == 0 && !o->lanes->offsets && !hf_dtype_is_half(port->dtype) &&
           hf_dtype_is_complex(port->dtype) == is_complex &&
           o->lanes->stride == hf_dtype_size(port->dtype) &&
           port->side.span->count == b->plan->first.n + 1;
}

/* Two bins of some neighbours, on their way. */
typedef struct bin_pair {
    cvec *low, *high; /* in the tile */
    real *rising, *falling;
    cvec root, factors;
    real edge; /* multiplies the unpaired bins */
} bin_pair;

HF_INLINE void move_bin(bool storing, hotfft_stft_output output, cvec *z, real *p, int count,
                        cvec factors) {
    if (!storing || output == HOTFFT_STFT_COMPLEX) {
        move_vector(storing, 2, &z->re, p, count, factors);
        return;
    }
    vec size = size_of(*z, factors.re, output);
    move_vector(true, 1, &size, p, count, cvec_make(vec_splat(1), vec_splat(1)));
}

HF_INLINE void move_pair(bool storing, hotfft_stft_output output, bool unpaired, const bin_pair *p,
                         int count) {
    cvec low, high;
    if (storing && unpaired)
        untangle_ends(*p->low, p->edge, &low, &high);
    else if (storing)
        untangle_pair(cvec_read(p->low), cvec_read(p->high), p->root, &low, &high);
    move_bin(storing, output, &low, p->rising, count, p->factors);
    move_bin(storing, output, &high, p->falling, count, p->factors);
    if (!storing && unpaired)
        *p->low = tangle_ends(low.re, high.re, p->edge);
    else if (!storing)
        untangle_pair(high, low, p->root, p->low, p->high);
}

HF_INLINE void move_pairs(bool storing, hotfft_stft_output output, const batch *b, real scale,
                          real edge) {
    const operand *o = storing ? &b->to : &b->from;
    const tiles t = b->tiles;
    const hf_cpu_slot *slot = b->plan->first.bin_slot;
    const real *roots = b->plan->untangle;
    const int parts = output == HOTFFT_STFT_COMPLEX ? 2 : 1;
    const int64_t m = b->plan->first.n, stride = parts * o->port->side.stride,
                  pitch = t.pitch * t.folds;
    bin_pair p = {.factors = {vec_splat(scale), vec_splat(o->port->conjugate ? -scale : scale)},
                  .edge = edge};
    for (int f = 0; f < t.folds; f++) {
        real *const row =
            (real *)(o->lanes->data + f * o->lanes->fold_stride) + o->port->side.span->at * stride;
        cvec *const tile = t.data + f * t.pitch;
        for (int64_t k = 0; 2 * k <= m; k++) {
            hf_cpu_fetch_ahead(t.ahead, 2 + t.count / LANES);
            p.low = point_at(tile, slot[k]);
            p.high = point_at(tile, slot[m - k]);
            p.rising = row + k * stride;
            p.falling = row + (m - k) * stride;
            p.root = cvec_splat(roots + 2 * k);
            for (int left = t.count; left > 0; left -= LANES) {
                left >= LANES &&k != 0
                    ? move_pair(storing, output, false, &p, LANES)
                    : move_pair(storing, output, k == 0, &p, (int)hf_min(left, LANES));
                p.low += pitch;
                p.high += pitch;
                p.rising += parts * LANES;
                p.falling += parts * LANES;
            }
        }
    }
}

static void r2c_across(const batch *b) {
    const bool adjoint = b->trip->problem->adjoint;
    const hotfft_stft_output output = output_of(b);
    const real edge = adjoint ? 0.5F : 1, scale = (real)(b->trip->scale / edge);
    const tiles *t = &b->tiles;
    load_samples(b, true);
    if (!untangles_in_passing(b, &b->to, output == HOTFFT_STFT_COMPLEX)) {
        real_to_bins(b->plan, t, b->desk, edge);
        store_bins(b, b->plan->n / 2 + 1, 1 / edge);
        return;
    }
    to_bins(b->plan->first.stage, t->data, t->groups, t->pitch, b->desk);
    if (output == HOTFFT_STFT_COMPLEX)
        move_pairs(true, HOTFFT_STFT_COMPLEX, b, scale, edge);
    else if (output == HOTFFT_STFT_POWER)
        move_pairs(true, HOTFFT_STFT_POWER, b, scale, edge);
    else
        move_pairs(true, HOTFFT_STFT_MAGNITUDE, b, scale, edge);
}

static void c2r_across(const batch *b) {
    const real edge = b->trip->problem->adjoint ? 2 : 1;
    const tiles *t = &b->tiles;
    if (untangles_in_passing(b, &b->from, true)) {
        move_pairs(false, HOTFFT_STFT_COMPLEX, b, 1, edge);
        to_samples(b->plan->first.stage, t->data, t->groups, t->pitch, b->desk);
    } else {
        load_complex_tiles(t, b->plan->first.bin_slot, b->plan->n / 2 + 1, &b->from);
        bins_to_real(b->plan, t, b->desk, edge);
    }
    store_result(b, b->plan->real_slot, 2 / edge);
}

#endif
