/* The loops around each compiled butterfly: hf_cpu_radix says what they do. They take most of the
 * compile time and seldom change, so they have a translation unit of their own. */
#ifndef HF_BACKEND_CPU_KERNEL_PASSES_H
#define HF_BACKEND_CPU_KERNEL_PASSES_H

#include "backend/cpu/kernel/riffle.h"
#include "backend/cpu/kernel/square.h"
#include "butterfly/butterfly.h"

/* Where a butterfly's legs come from or go to. All but the addresses is constant once inlined. */
typedef struct legs {
    enum { NEIGHBOURS, SPACED, TWIDDLED, INTERLEAVED, KEPT, WEIGHED, REAL_PARTS } form;
    char *data;
    int64_t leg; /* bytes */
    const real *twiddles;
    cvec factors;
    int neighbours;
    int last; /* unless 0: the legs after it are zero, or not wanted */
} legs;

HF_INLINE void *leg_address(legs *l, int q) {
    if (l->form == NEIGHBOURS)
        return (cvec *)l->data + q;
    HF_FORGET(l->leg);
    return l->data + q * l->leg;
}

HF_INLINE cvec twiddled(const legs *l, int q, cvec z) {
    return l->form == TWIDDLED && q > 0 ? cvec_mul(z, cvec_splat(l->twiddles + 2 * q - 2)) : z;
}

HF_INLINE bool is_whole(const legs *l) {
    return !HAS_MASKS || (__builtin_constant_p(l->neighbours) && l->neighbours == LANES);
}

HF_INLINE cvec get_leg(legs *l, int q) {
    if (l->last && q > l->last)
        return cvec_make(vec_splat(0), vec_splat(0));
    if (l->form == REAL_PARTS)
        return cvec_make(vec_held(*(vec *)leg_address(l, q)), vec_splat(0));
    if (l->form == WEIGHED) { /* in a local array of vectors */
        const vec *v = (const vec *)l->data + 2 * q;
        return cvec_make(v[0], v[1] * l->factors.im);
    }
    if (l->form != INTERLEAVED)
        return twiddled(l, q, cvec_read(leg_address(l, q)));
    const real *p = leg_address(l, q);
    const cvec z = is_whole(l) ? cvec_load(p) : cvec_load_first(p, l->neighbours);
    return cvec_make(z.re, z.im * l->factors.im);
}

HF_INLINE void put_leg(legs *l, int q, cvec z) {
    if (l->last && q > l->last)
        return;
    if (l->form == REAL_PARTS)
        *(vec *)leg_address(l, q) = z.re;
    else if (l->form == KEPT) /* in a local array, each lane with a twiddle of its own */
        ((cvec *)l->data)[q] = q > 0 ? cvec_mul(z, cvec_read((const cvec *)l->twiddles + q)) : z;
    else if (l->form == WEIGHED)
        ((cvec *)l->data)[q] = cvec_weigh(z, l->factors);
    else if (l->form == INTERLEAVED && is_whole(l))
        cvec_store(leg_address(l, q), cvec_weigh(z, l->factors));
    else if (l->form == INTERLEAVED)
        cvec_store_first(leg_address(l, q), l->neighbours, cvec_weigh(z, l->factors));
    else
        *(cvec *)leg_address(l, q) = twiddled(l, q, z);
}

#define GET_LEG(q) get_leg(&in, q)
#define PUT_LEG(q, value) put_leg(&out, q, value)

HF_INLINE void butterfly_1(cvec *) {}

#define ODD(p)                                                                                     \
    HF_INLINE void through_##p(hf_cpu_ahead *ahead, legs in, legs out) {                           \
        hf_cpu_fetch_ahead(ahead, p);                                                              \
        HF_ODD_BODY(p, GET_LEG, PUT_LEG)                                                           \
    }
#define PRODUCT(r, a, b)                                                                           \
    HF_INLINE void through_##r(hf_cpu_ahead *ahead, legs in, legs out) {                           \
        hf_cpu_fetch_ahead(ahead, r);                                                              \
        HF_COMPOSITE_BODY(a, butterfly_##a, b, butterfly_##b, GET_LEG, PUT_LEG)                    \
    }

// clang-format off
ODD(3) ODD(5) ODD(7) ODD(11) ODD(13)
PRODUCT(2, 1, 2) PRODUCT(4, 1, 4) PRODUCT(6, 2, 3) PRODUCT(8, 2, 4) PRODUCT(9, 3, 3)
PRODUCT(10, 2, 5) PRODUCT(12, 3, 4) PRODUCT(14, 7, 2) PRODUCT(15, 5, 3) PRODUCT(16, 4, 4)
PRODUCT(18, 9, 2) PRODUCT(20, 5, 4) PRODUCT(24, 8, 3) PRODUCT(25, 5, 5)
    // clang-format on

    HF_INLINE legs in_tile(int form, const cvec *at, int64_t leg, const real *twiddles) {
    return (legs){form, (char *)at, leg * (int64_t)sizeof(cvec), .twiddles = twiddles};
}

HF_INLINE legs in_rows(real *row, int64_t leg, cvec factors, int neighbours) {
    return (legs){
        INTERLEAVED, (char *)row, leg * (int64_t)sizeof(real), nullptr, factors, neighbours, 0};
}

HF_INLINE void put_squares(const cvec *bins, int radix, cvec *matrix, int64_t pitch,
                           const hf_cpu_slot *slot) {
    HF_UNROLL for (int row = 0; row < radix; row += LANES) {
        put_square(bins + group_start(row / LANES, radix), matrix + row / LANES * pitch, slot);
    }
}

/* Short rows stream through faster than anything else, and want their lines sooner. */
HF_INLINE void fetch_later_rows(int radix, const real *p) {
    HF_UNROLL for (size_t i = 0; i < radix * sizeof(cvec); i += HF_CPU_LINE) {
        __builtin_prefetch((const char *)((uintptr_t)p + 4096 + i));
    }
}

/* Asks for a later tile's part of each of `count` rows, `leg` numbers apart. */
HF_INLINE void fetch_along(const void *row, int count, int64_t leg) {
    constexpr uintptr_t lead = 256;
    uintptr_t at = (uintptr_t)row + lead;
    _Pragma("GCC unroll 4") for (int q = 0; q < count; q++, at += leg * sizeof(real)) {
        __builtin_prefetch((const char *)at, 0, 2);
        if (sizeof(cvec) > HF_CPU_LINE)
            __builtin_prefetch((const char *)(at + HF_CPU_LINE), 0, 2);
    }
}

/* The second side of a line of `radix` by LANES points. */
HF_INLINE void finish_line(const cvec *bins, int radix, const hf_cpu_rows *to) {
    static const hf_cpu_slot in_order[HF_CPU_MAX_LANES] = {[8] = 8 * sizeof(cvec)};
    const cvec factors = factors_of(to);
    real *const data = to->data;
    HF_UNROLL for (int row = 0; row < radix; row += LANES) {
        cvec square[LANES];
        put_square(bins + row, square, in_order);
        const legs in = in_tile(NEIGHBOURS, square, 1, nullptr);
        const legs out = in_rows(data + 2 * row, 2 * radix, factors, LANES);
        hf_cpu_ahead nothing = {};
        LANES == 2   ? through_2(&nothing, in, out)
        : LANES == 4 ? through_4(&nothing, in, out)
        : LANES == 8 ? through_8(&nothing, in, out)
                     : through_16(&nothing, in, out);
    }
}

#define DEFINE_PASSES(r)                                                                           \
    static void plain_##r(hf_cpu_ahead *ahead, void *tile, int64_t count, int64_t step) {          \
        for (cvec *at = tile; count > 0; count--, at += step)                                      \
            through_##r(ahead, in_tile(NEIGHBOURS, at, 1, nullptr),                                \
                        in_tile(NEIGHBOURS, at, 1, nullptr));                                      \
    }                                                                                              \
    static void then_twiddle_##r(hf_cpu_ahead *ahead, void *tile, int64_t count, int64_t leg,      \
                                 const void *twiddles) {                                           \
        const real *w = twiddles;                                                                  \
        for (cvec *at = tile; count > 0; count--, at++, w += 2 * ((r) - 1))                        \
            through_##r(ahead, in_tile(SPACED, at, leg, nullptr), in_tile(TWIDDLED, at, leg, w));  \
    }                                                                                              \
    static void after_twiddle_##r(hf_cpu_ahead *ahead, void *tile, int64_t count, int64_t step,    \
                                  int64_t leg, const void *twiddles) {                             \
        const real *w = twiddles;                                                                  \
        for (cvec *at = tile; count > 0; count--, at += step, w += 2 * ((r) - 1))                  \
            through_##r(ahead, in_tile(TWIDDLED, at, leg, w), in_tile(SPACED, at, leg, nullptr));  \
    }                                                                                              \
    static void real_pass_##r(hf_cpu_ahead *ahead, bool back, void *tile, int64_t count,           \
                              int64_t leg, const void *twiddles) {                                 \
        const real *w = twiddles;                                                                  \
        for (cvec *at = tile; (r) % 2 && count > 0; count--, at++, w += 2 * ((r) - 1)) {           \
            legs blocks = in_tile(TWIDDLED, at, leg, w),                                           \
                 samples = in_tile(REAL_PARTS, at, leg, nullptr);                                  \
            blocks.last = (r) / 2;                                                                 \
            back ? through_##r(ahead, blocks, samples) : through_##r(ahead, samples, blocks);      \
        }                                                                                          \
    }                                                                                              \
    static void loading_##r(hf_cpu_ahead *ahead, const hf_cpu_rows *from, void *tile,              \
                            int64_t count, int64_t leg, const void *twiddles) {                    \
        const real *w = twiddles;                                                                  \
        real *row = from->data;                                                                    \
        const int64_t stride = from->stride, row_leg = count * stride;                             \
        const cvec factors = factors_of(from);                                                     \
        const int some = from->neighbours;                                                         \
        for (cvec *at = tile; count > 0; count--, at++, row += stride, w += 2 * ((r) - 1)) {       \
            if (from->streams)                                                                     \
                fetch_along(row, r, row_leg);                                                      \
            through_##r(ahead, in_rows(row, row_leg, factors, some),                               \
                        in_tile(TWIDDLED, at, leg, w));                                            \
        }                                                                                          \
    }                                                                                              \
    static void storing_##r(hf_cpu_ahead *ahead, const void *tile, int64_t count, int64_t step,    \
                            const hf_cpu_rows *to, void *data, int64_t row_step) {                 \
        const cvec *at = tile, factors = factors_of(to);                                           \
        const int64_t row_leg = to->stride;                                                        \
        const int some = to->neighbours;                                                           \
        for (real *row = data; count > 0; count--, at += step, row += row_step) {                  \
            if (to->streams)                                                                       \
                fetch_along(row, r, row_leg);                                                      \
            through_##r(ahead, in_tile(NEIGHBOURS, at, 1, nullptr),                                \
                        in_rows(row, row_leg, factors, some));                                     \
        }                                                                                          \
    }                                                                                              \
    static void only_##r(hf_cpu_ahead *ahead, const hf_cpu_rows *from, const hf_cpu_rows *to,      \
                         int64_t count, int64_t from_step, int64_t to_step) {                      \
        legs in = in_rows(nullptr, from->stride, factors_of(from), 0);                             \
        legs out = in_rows(nullptr, to->stride, factors_of(to), 0);                                \
        for (int64_t i = 0; i < count; i++) {                                                      \
            in.data = (char *)from->data + i * from_step;                                          \
            out.data = (char *)to->data + i * to_step;                                             \
            for (int left = from->neighbours; left > 0; left -= LANES) {                           \
                in.neighbours = out.neighbours = left < LANES ? left : LANES;                      \
                if (from->streams)                                                                 \
                    fetch_along(in.data, r, from->stride);                                         \
                if (to->streams)                                                                   \
                    fetch_along(out.data, r, to->stride);                                          \
                through_##r(ahead, in, out);                                                       \
                in.data += sizeof(cvec);                                                           \
                out.data += sizeof(cvec);                                                          \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    static void short_rows_##r(const hf_cpu_rows *from, const hf_cpu_rows *to) {                   \
        vec v[2 * (r)];                                                                            \
        const legs in = {WEIGHED, (char *)v, .factors = factors_of(from)};                         \
        const legs out = {WEIGHED, (char *)v, .factors = factors_of(to)};                          \
        real *x = from->data, *y = to->data;                                                       \
        for (int g = (r) <= HF_CPU_SHORT_ROW ? from->neighbours / LANES : 0; g > 0; g--) {         \
            move_rows(false, 2 * (r), x, v);                                                       \
            fetch_later_rows(r, x);                                                                \
            through_##r(&(hf_cpu_ahead){}, in, out);                                               \
            fetch_later_rows(r, y);                                                                \
            move_rows(true, 2 * (r), y, v);                                                        \
            x += 2 * (r) * LANES;                                                                  \
            y += 2 * (r) * LANES;                                                                  \
        }                                                                                          \
    }                                                                                              \
    static void line_##r(hf_cpu_ahead *ahead, const hf_cpu_rows *from, const hf_cpu_rows *to,      \
                         const void *twiddles) {                                                   \
        if (!hf_cpu_line_fits_registers(r, LANES, LANES))                                          \
            return;                                                                                \
        cvec bins[r];                                                                              \
        through_##r(ahead, in_rows(from->data, 2 * LANES, factors_of(from), LANES),                \
                    in_tile(KEPT, bins, 1, twiddles));                                             \
        hf_cpu_fetch_ahead(ahead, r);                                                              \
        finish_line(bins, r, to);                                                                  \
    }                                                                                              \
    static void head_##r(hf_cpu_ahead *ahead, const hf_cpu_rows *from,                             \
                         const hf_cpu_axis_plan *plan, void *matrix, int64_t first, int64_t end) { \
        const cvec factors = factors_of(from), *w = (const cvec *)plan->twiddles + first * (r);    \
        for (cvec bins[r]; (r) >= LANES && first < end; first++, w += (r)) {                       \
            const int64_t column = group_start(first, plan->second.n);                             \
            through_##r(ahead,                                                                     \
                        in_rows((real *)from->data + 2 * column, from->stride, factors, LANES),    \
                        in_tile(KEPT, bins, 1, (const real *)w));                                  \
            hf_cpu_fetch_ahead(ahead, r);                                                          \
            put_squares(bins, r, matrix, plan->second.pitch, plan->second.sample_slot + column);   \
        }                                                                                          \
    }

HF_CPU_RADICES(DEFINE_PASSES)

#define LIST_PASSES(r)                                                                             \
    [r] = {plain_##r,   then_twiddle_##r, after_twiddle_##r, real_pass_##r, loading_##r,           \
           storing_##r, only_##r,         short_rows_##r,    line_##r,      head_##r},

const hf_cpu_radix HF_RADICES[HF_CPU_MAX_RADIX + 1] = {HF_CPU_RADICES(LIST_PASSES)};

#endif
