/* What a stage computes, written once for the host, CUDA and ROCm. It is valid C23 and C++20, and
 * is included once per precision, after stage.h, simd/half.h and these definitions:
 *
 *   real                     float or double
 *   HF_INLINE, HF_OUTLINE    what a function that is always, or never, inlined starts with
 *   HF_UNROLL, HF_NO_UNROLL  the pragmas for a loop
 *   HF_ON_GPU                1 or 0 */
#include "backend/staged/access.h"

#include "backend/staged/framing.h"

HF_INLINE hf_position advance(hf_position at, hf_position step, hf_index count) {
    const hf_position next = {at.from + count * step.from, at.to + count * step.to,
                              at.aux + count * step.aux, at.j + count * step.j,
                              at.f + count * step.f};
    return next;
}

HF_INLINE value compute(const hf_stage *s, variant v, hf_position at) {
    if (v.op == HF_STAGE_ZERO)
        return make(0, 0);
    if (v.op == HF_STAGE_FRAME)
        return frame_element(s, v.from, v.aux, at);
    if (v.op == HF_STAGE_OVERLAP_ADD) {
        value sum;
        overlap_add(s, v, at, 1, &sum);
        return sum;
    }
    const value x = load(s->from, v.from, at.from);
    if (v.op == HF_STAGE_COPY)
        return x;
    if (v.op == HF_STAGE_PACK)
        return times(make(x.re, load(s->from, v.from, at.j).re), load(s->aux, v.aux, at.aux));
    if (v.op == HF_STAGE_MULTIPLY || v.op == HF_STAGE_UNPACK)
        return times(x, load(s->aux, v.aux, at.aux));
    const real power = x.re * x.re + x.im * x.im;
    if (v.op == HF_STAGE_POWER)
        return make(power, 0);
    return make(sizeof(real) == sizeof(float) ? sqrtf((float)power) : (real)sqrt((double)power), 0);
}

/* The earlier element of each pair writes both. */
HF_INLINE void mirror(const hf_stage *s, hf_position at) {
    const hf_index partner = at.to + (at.j ? s->n - 2 * at.j : 0) * s->stride +
                             (at.f ? s->f_n - 2 * at.f : 0) * s->f_stride;
    if (partner < at.to)
        return;
    const value a = load(s->to, SPLIT, at.to), b = load(s->to, SPLIT, partner);
    const real weight = (real)s->scale_re / 2;
    const real re = a.re * weight + b.re * weight;
    const real im = partner == at.to ? 0 : a.im * weight - b.im * weight;
    store(s->to, SPLIT, partner, make(re, -im));
    store(s->to, SPLIT, at.to, make(re, im));
}

HF_INLINE void store_chunk(const hf_stage *s, variant v, hf_position at, hf_position step,
                           hf_index count, const value *results) {
    const real scale_re = (real)s->scale_re, scale_im = (real)s->scale_im;
    HF_UNROLL
    for (int i = 0; i < HF_STAGE_CHUNK; i++)
        if (i < count)
            store(s->to, v.to, at.to + i * step.to,
                  make(results[i].re * scale_re, results[i].im * scale_im));
    HF_UNROLL
    for (int i = 0; i < HF_STAGE_CHUNK; i++)
        if (i < count && v.op == HF_STAGE_UNPACK)
            store(s->to, v.to, at.j + i * step.j, make(results[i].im * scale_im, 0));
}

/* Reading a whole chunk before writing any of it keeps several loads in flight on a GPU, and lets
 * a CPU use vectors, even though a stage may work in place. */
HF_INLINE void run_chunk(const hf_stage *s, variant v, hf_position at, hf_position step,
                         hf_index count) {
    value results[HF_STAGE_CHUNK] = {{0, 0}};
    HF_UNROLL
    for (int i = 0; i < HF_STAGE_CHUNK; i++)
        if (i < count)
            results[i] = compute(s, v, advance(at, step, i));
    store_chunk(s, v, at, step, count, results);
}

HF_INLINE void run_singly(const hf_stage *s, variant v, hf_position at, hf_position step,
                          hf_index count) {
    HF_NO_UNROLL
    for (hf_index i = 0; i < count; i++, at = advance(at, step, 1))
        if (v.op == HF_STAGE_MIRROR)
            mirror(s, at);
        else
            run_chunk(s, v, at, step, 1);
}

/* Runs the whole chunks with these steps as constants, if they are the steps. Returns how far. */
HF_INLINE hf_index run_stepping(const hf_stage *s, variant v, hf_position at, hf_position step,
                                hf_index count, int from, int to, int aux, int j) {
    const hf_position fixed = {from, to, aux, j, 0};
    hf_index i = 0;
    if ((step.from == from || v.op == HF_STAGE_ZERO) && step.to == to && step.aux == aux &&
        step.j == j)
        for (; i + HF_STAGE_CHUNK <= count; i += HF_STAGE_CHUNK)
            run_chunk(s, v, advance(at, fixed, i), fixed, HF_STAGE_CHUNK);
    return i;
}

HF_INLINE void run_chunks(const hf_stage *s, variant v, hf_position at, hf_position step,
                          hf_index count) {
    if (HF_ON_GPU) {
        HF_NO_UNROLL
        for (; count > 0; count -= HF_STAGE_CHUNK, at = advance(at, step, HF_STAGE_CHUNK))
            run_chunk(s, v, at, step, count);
        return;
    }
    const int paired = v.op == HF_STAGE_PACK || v.op == HF_STAGE_UNPACK;
    hf_index i = 0;
    if (v.op <= HF_STAGE_POWER || paired)
        i += run_stepping(s, v, at, step, count, 1, 1, 0, paired);
    if (v.op == HF_STAGE_MULTIPLY)
        i += run_stepping(s, v, at, step, count, 1, 1, 1, 0);
    /* No constant step skips elements, lest a vectorised load reach past the last one. */
    if (v.op == HF_STAGE_COPY && v.from == REAL && v.to == REAL)
        i += run_stepping(s, v, at, step, count, -1, 1, 0, 0);
    if (v.op == HF_STAGE_OVERLAP_ADD && overlaps_in_chunks(s, at, step))
        for (; i + HF_STAGE_CHUNK <= count; i += HF_STAGE_CHUNK) {
            value sums[HF_STAGE_CHUNK];
            overlap_add(s, v, advance(at, step, i), HF_STAGE_CHUNK, sums);
            store_chunk(s, v, advance(at, step, i), step, HF_STAGE_CHUNK, sums);
        }
    run_singly(s, v, advance(at, step, i), step, count - i);
}

/* Runs the elements with constants for the variant, and returns, if it is this one. */
#define HF_TRY_VARIANT(...)                                                                        \
    do {                                                                                           \
        const variant fixed = {__VA_ARGS__};                                                       \
        if (v.op == fixed.op && v.from == fixed.from && v.to == fixed.to && v.aux == fixed.aux) {  \
            run_chunks(s, fixed, at, step, count);                                                 \
            return;                                                                                \
        }                                                                                          \
    } while (0)

HF_INLINE void run_elements(const hf_stage *s, variant v, hf_position at, hf_position step,
                            hf_index count) {
    HF_TRY_VARIANT(HF_STAGE_MULTIPLY, WHOLE, WHOLE, WHOLE);
    HF_TRY_VARIANT(HF_STAGE_MULTIPLY, WHOLE, WHOLE, REAL);
    HF_TRY_VARIANT(HF_STAGE_MULTIPLY, REAL, REAL, REAL);
    HF_TRY_VARIANT(HF_STAGE_COPY, WHOLE, WHOLE, REAL);
    HF_TRY_VARIANT(HF_STAGE_COPY, REAL, REAL, REAL);
    HF_TRY_VARIANT(HF_STAGE_COPY, REAL, WHOLE, REAL);
    HF_TRY_VARIANT(HF_STAGE_COPY, WHOLE, REAL, REAL);
    HF_TRY_VARIANT(HF_STAGE_COPY, HF_F16, REAL, REAL);
    HF_TRY_VARIANT(HF_STAGE_COPY, HF_BF16, REAL, REAL);
    HF_TRY_VARIANT(HF_STAGE_ZERO, WHOLE, WHOLE, REAL);
    HF_TRY_VARIANT(HF_STAGE_ZERO, REAL, REAL, REAL);
    HF_TRY_VARIANT(HF_STAGE_POWER, WHOLE, REAL, REAL);
    HF_TRY_VARIANT(HF_STAGE_MAGNITUDE, WHOLE, REAL, REAL);
    HF_TRY_VARIANT(HF_STAGE_FRAME, REAL, REAL, REAL);
    HF_TRY_VARIANT(HF_STAGE_OVERLAP_ADD, REAL, REAL, REAL);
    HF_TRY_VARIANT(HF_STAGE_PACK, REAL, WHOLE, WHOLE);
    HF_TRY_VARIANT(HF_STAGE_UNPACK, WHOLE, REAL, WHOLE);
    HF_TRY_VARIANT(HF_STAGE_MULTIPLY, REAL, WHOLE, WHOLE);
    HF_TRY_VARIANT(HF_STAGE_MULTIPLY, WHOLE, REAL, WHOLE);
    run_singly(s, v, at, step, count);
}

HF_INLINE int specialised(const hf_stage *s, int dtype) {
    return dtype == SPLIT && (s->aligned || !HF_ON_GPU) ? WHOLE : dtype;
}

/* One thread's share of a unit: every 2^lane_bits-th element, starting at `lane`. */
HF_INLINE void run_unit(const hf_stage *s, hf_index unit, int lane, int lane_bits) {
    const hf_position none = {0, 0, 0, 0, 0};
    hf_position step = advance(none, s->row.step, 1 << lane_bits);
    hf_position at = advance(s->origin, s->row.step, lane);
    hf_index count = s->row.count;
    HF_NO_UNROLL
    for (int d = 0; d < s->rank; d++) {
        const hf_index rest = d + 1 < s->rank ? quotient(unit, s->dim[d].count) : 0;
        const hf_index index = unit - rest * s->dim[d].count;
        at = advance(at, s->dim[d].step, index);
        count -= d == s->piece_dim ? index * s->piece : 0;
        unit = rest;
    }
    count = ((count < s->piece ? count : s->piece) - lane + (1 << lane_bits) - 1) >> lane_bits;
    if (count <= 0)
        return;

    variant v = {s->op, specialised(s, s->from_dtype), specialised(s, s->to_dtype),
                 specialised(s, s->aux_dtype)};
    if (v.op == HF_STAGE_FRAME && relocate_inside_row(s, &at, &step, count))
        v.op = s->aux ? HF_STAGE_MULTIPLY : HF_STAGE_COPY;
    run_elements(s, v, at, step, count);
}
