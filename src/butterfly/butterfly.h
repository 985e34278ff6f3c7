/* Small forward DFTs on local arrays, in place and in natural order, for every precision, vector
 * width and the GPU. Valid as C and as C++. Include a header of simd/ first. An inverse is the
 * same with real and imaginary parts swapped on the way in and out.
 *
 * Radices and indices must be constants where these are inlined: the loops then unroll, and the
 * arrays become registers. */
#ifndef HF_BUTTERFLY_BUTTERFLY_H
#define HF_BUTTERFLY_BUTTERFLY_H

#include "butterfly/complex.h"
#include "butterfly/constants.h"

HF_INLINE void butterfly_2(cvec *v) {
    const cvec a = v[0];
    v[0] = cvec_add(a, v[1]);
    v[1] = cvec_sub(a, v[1]);
}

/* z * exp(-2 pi i k / n), short of a real factor that the next addition applies in its FMA. */
HF_INLINE cvec rotate_unscaled(cvec z, int k, int n, double *factor) {
    const double c = root_cos(k, n), s = root_sin(k, n);
    if (c * c >= s * s) {
        *factor = c;
        return s == 0 ? z : cvec_add_turned(z, -s / c, z);
    }
    *factor = s;
    const cvec turned = cvec_make(z.im, -z.re);
    return c == 0 ? turned : cvec_add_scaled(turned, c / s, z);
}

/* The DFT of v[j] * exp(-2 pi i j k / n). */
HF_INLINE void rotated_butterfly_4(cvec *v, int k, int n) {
    double f1, f2, f3;
    const cvec u1 = rotate_unscaled(v[1], k, n, &f1);
    const cvec u2 = rotate_unscaled(v[2], 2 * k, n, &f2);
    const cvec u3 = rotate_unscaled(v[3], 3 * k, n, &f3);
    const cvec even_sum = cvec_add_scaled(v[0], f2, u2), even_gap = cvec_add_scaled(v[0], -f2, u2);
    const cvec odd_sum = cvec_add_scaled(u1, f3 / f1, u3);
    const cvec odd_gap = cvec_add_scaled(u1, -f3 / f1, u3);
    v[0] = cvec_add_scaled(even_sum, f1, odd_sum);
    v[1] = cvec_add_turned(even_gap, -f1, odd_gap);
    v[2] = cvec_add_scaled(even_sum, -f1, odd_sum);
    v[3] = cvec_add_turned(even_gap, f1, odd_gap);
}

HF_INLINE void butterfly_4(cvec *v) { rotated_butterfly_4(v, 0, 4); }

/* The two bodies below take input i from GET(i) and hand output k to PUT(k, value), each at the
 * last or first moment, so that a caller with few registers can load and store right there. */
#define HF_GET_V(i) v[i]
#define HF_PUT_V(k, value) v[k] = (value)

/* Rounding error grows with the length of a sum, so a long one is made in several chains. */
#define HF_CHAINS(p) (((p) / 2 + 10) / 11)

HF_INLINE void add_to_chain(cvec *chains, int count, int term, double s, cvec z) {
    chains[term % count] = term < count ? cvec_scale(z, vec_splat((real)s))
                                        : cvec_add_scaled(chains[term % count], s, z);
}

HF_INLINE cvec join_chains(const cvec *chains, int count) {
    cvec total = chains[0];
    HF_UNROLL for (int i = 1; i < count; i++) total = cvec_add(total, chains[i]);
    return total;
}

/* Outputs k and p - k share their cosine and sine sums. Each sine sum is taken relative to its
 * first coefficient, which the last FMA restores. */
#define HF_ODD_BODY(p, GET, PUT) HF_ODD_BODY_OF(false, p, GET, PUT)

/* With `real_input` the sums of the zero imaginary parts are left out, to the same bits. */
#define HF_ODD_BODY_OF(real_input, p, GET, PUT)                                                    \
    cvec sum[(p) / 2], gap[(p) / 2];                                                               \
    const cvec first = GET(0);                                                                     \
    cvec total = first;                                                                            \
    HF_UNROLL for (int j = 1; j <= (p) / 2; j++) {                                                 \
        const cvec low = GET(j), high = GET((p) - j);                                              \
        sum[j - 1] = cvec_add(low, high);                                                          \
        gap[j - 1] = cvec_sub(low, high);                                                          \
        total = cvec_add(total, sum[j - 1]);                                                       \
    }                                                                                              \
    PUT(0, total);                                                                                 \
    HF_UNROLL for (int k = 1; k <= (p) / 2; k++) {                                                 \
        const double lead = root_sin(k, p);                                                        \
        cvec evens[HF_CHAINS(p)], odds[HF_CHAINS(p)];                                              \
        evens[0] = cvec_add_scaled(first, root_cos(k, p), sum[0]);                                 \
        odds[0] = gap[0];                                                                          \
        HF_UNROLL for (int j = 1; j < (p) / 2; j++) {                                              \
            const int power = k * (j + 1) % (p);                                                   \
            add_to_chain(evens, HF_CHAINS(p), j, root_cos(power, p), sum[j]);                      \
            add_to_chain(odds, HF_CHAINS(p), j, root_sin(power, p) / lead, gap[j]);                \
        }                                                                                          \
        cvec even = join_chains(evens, HF_CHAINS(p)), odd = join_chains(odds, HF_CHAINS(p));       \
        if (real_input)                                                                            \
            even.im = odd.im = vec_splat(0);                                                       \
        PUT(k, cvec_add_turned(even, -lead, odd));                                                 \
        PUT((p) - k, cvec_add_turned(even, lead, odd));                                            \
    }

#define HF_ODD_BUTTERFLY(name, p)                                                                  \
    HF_INLINE void name(cvec *v) { HF_ODD_BODY(p, HF_GET_V, HF_PUT_V) }

HF_ODD_BUTTERFLY(butterfly_3, 3)
HF_ODD_BUTTERFLY(butterfly_5, 5)
HF_ODD_BUTTERFLY(butterfly_7, 7)
HF_ODD_BUTTERFLY(butterfly_11, 11)
HF_ODD_BUTTERFLY(butterfly_13, 13)
HF_ODD_BUTTERFLY(butterfly_17, 17)
HF_ODD_BUTTERFLY(butterfly_19, 19)
HF_ODD_BUTTERFLY(butterfly_23, 23)
HF_ODD_BUTTERFLY(butterfly_29, 29)
HF_ODD_BUTTERFLY(butterfly_31, 31)

/* v[j] *= exp(-2 pi i j k / n) */
HF_INLINE void rotate_all(cvec *v, int count, int k, int n) {
    HF_UNROLL for (int j = 1; j < count; j++) {
        const vec c = vec_splat((real)root_cos(j * k, n)), s = vec_splat((real)root_sin(j * k, n));
        v[j] = k == 0 ? v[j] : cvec_mul_conj(v[j], cvec_make(c, s));
    }
}

/* Length a * b from b DFTs of length a, then a of length b. Coprime factors need no rotations
 * between the two (Good-Thomas); the others are Cooley-Tukey. */
#define HF_COMPOSITE_BODY(a, first, b, second, GET, PUT)                                           \
    const int n = (a) * (b), coprime = (a) % (b) != 0 && (b) % (a) != 0;                           \
    cvec columns[b][a];                                                                            \
    HF_UNROLL for (int j = 0; j < (b); j++) {                                                      \
        HF_UNROLL for (int i = 0; i < (a); i++) {                                                  \
            columns[j][i] = GET((i * (b) + j * (coprime ? (a) : 1)) % n);                          \
        }                                                                                          \
        first(columns[j]);                                                                         \
    }                                                                                              \
    HF_UNROLL for (int k = 0; k < (a); k++) {                                                      \
        cvec row[(b) < 4 ? 4 : (b)];                                                               \
        HF_UNROLL for (int j = 0; j < (b); j++) row[j] = columns[j][k];                            \
        if (!coprime && (b) == 4) {                                                                \
            rotated_butterfly_4(row, k, n);                                                        \
        } else {                                                                                   \
            rotate_all(row, b, coprime ? 0 : k, n);                                                \
            second(row);                                                                           \
        }                                                                                          \
        HF_UNROLL for (int j = 0; j < (b); j++) {                                                  \
            PUT(k + j * (a), row[coprime ? (k + j * (a)) % (b) : j]);                              \
        }                                                                                          \
    }

#define HF_COMPOSITE_BUTTERFLY(name, a, first, b, second)                                          \
    HF_INLINE void name(cvec *v) { HF_COMPOSITE_BODY(a, first, b, second, HF_GET_V, HF_PUT_V) }

HF_COMPOSITE_BUTTERFLY(butterfly_6, 2, butterfly_2, 3, butterfly_3)
HF_COMPOSITE_BUTTERFLY(butterfly_8, 2, butterfly_2, 4, butterfly_4)
HF_COMPOSITE_BUTTERFLY(butterfly_9, 3, butterfly_3, 3, butterfly_3)
HF_COMPOSITE_BUTTERFLY(butterfly_10, 2, butterfly_2, 5, butterfly_5)
HF_COMPOSITE_BUTTERFLY(butterfly_12, 3, butterfly_3, 4, butterfly_4)
HF_COMPOSITE_BUTTERFLY(butterfly_14, 2, butterfly_2, 7, butterfly_7)
HF_COMPOSITE_BUTTERFLY(butterfly_15, 3, butterfly_3, 5, butterfly_5)
HF_COMPOSITE_BUTTERFLY(butterfly_16, 4, butterfly_4, 4, butterfly_4)
HF_COMPOSITE_BUTTERFLY(butterfly_18, 9, butterfly_9, 2, butterfly_2)
HF_COMPOSITE_BUTTERFLY(butterfly_20, 5, butterfly_5, 4, butterfly_4)
HF_COMPOSITE_BUTTERFLY(butterfly_21, 7, butterfly_7, 3, butterfly_3)
HF_COMPOSITE_BUTTERFLY(butterfly_22, 11, butterfly_11, 2, butterfly_2)
HF_COMPOSITE_BUTTERFLY(butterfly_24, 8, butterfly_8, 3, butterfly_3)
HF_COMPOSITE_BUTTERFLY(butterfly_25, 5, butterfly_5, 5, butterfly_5)
HF_COMPOSITE_BUTTERFLY(butterfly_26, 13, butterfly_13, 2, butterfly_2)
HF_COMPOSITE_BUTTERFLY(butterfly_27, 9, butterfly_9, 3, butterfly_3)
HF_COMPOSITE_BUTTERFLY(butterfly_28, 7, butterfly_7, 4, butterfly_4)
HF_COMPOSITE_BUTTERFLY(butterfly_30, 6, butterfly_6, 5, butterfly_5)
HF_COMPOSITE_BUTTERFLY(butterfly_32, 8, butterfly_8, 4, butterfly_4)
HF_COMPOSITE_BUTTERFLY(butterfly_64, 16, butterfly_16, 4, butterfly_4)

/* Any radix up to 32, or 64. */
HF_INLINE void butterfly(int radix, cvec *v) {
    // clang-format off
    switch (radix) {
    case 2: butterfly_2(v); break;
    case 3: butterfly_3(v); break;
    case 4: butterfly_4(v); break;
    case 5: butterfly_5(v); break;
    case 6: butterfly_6(v); break;
    case 7: butterfly_7(v); break;
    case 8: butterfly_8(v); break;
    case 9: butterfly_9(v); break;
    case 10: butterfly_10(v); break;
    case 11: butterfly_11(v); break;
    case 12: butterfly_12(v); break;
    case 13: butterfly_13(v); break;
    case 14: butterfly_14(v); break;
    case 15: butterfly_15(v); break;
    case 16: butterfly_16(v); break;
    case 17: butterfly_17(v); break;
    case 18: butterfly_18(v); break;
    case 19: butterfly_19(v); break;
    case 20: butterfly_20(v); break;
    case 21: butterfly_21(v); break;
    case 22: butterfly_22(v); break;
    case 23: butterfly_23(v); break;
    case 24: butterfly_24(v); break;
    case 25: butterfly_25(v); break;
    case 26: butterfly_26(v); break;
    case 27: butterfly_27(v); break;
    case 28: butterfly_28(v); break;
    case 29: butterfly_29(v); break;
    case 30: butterfly_30(v); break;
    case 31: butterfly_31(v); break;
    case 32: butterfly_32(v); break;
    case 64: butterfly_64(v); break;
    default: break;
    }
    // clang-format on
}

#endif
