/* Roots of unity computed on the spot. A table as long as a long transform would cost a miss its
 * making, and each run a scattered read per element. */
#ifndef HF_BACKEND_CUDA_KERNEL_ROOT_CUH
#define HF_BACKEND_CUDA_KERNEL_ROOT_CUH

#include "backend/cuda/kernel/block.cuh"

namespace {

/* The Taylor coefficient of x^power in sin or cos of x quarter turns. */
template <int Power> struct Taylor {
    static constexpr double size = Taylor<Power - 1>::size * 1.57079632679489661923 / Power;
    static constexpr real value = real(Power / 2 % 2 ? -size : size);
};

template <> struct Taylor<0> {
    static constexpr double size = 1;
    static constexpr real value = 1;
};

template <int Power> HF_INLINE real series(real square) {
    if constexpr (Power + 2 > (HF_DOUBLE ? 17 : 10))
        return Taylor<Power>::value;
    else
        return vec_fma(series<Power + 2>(square), square, Taylor<Power>::value);
}

/* exp(-2 pi i phase / 2^64). The integer picks the quadrant, so no accuracy is lost to that. */
HF_INLINE cvec root_at(unsigned long long phase) {
    const unsigned top = unsigned(phase >> 32);
    const unsigned quadrant = (top + (1u << 29)) >> 30;
    const real x = HF_DOUBLE ? real(static_cast<long long>(phase << 2)) * real(0x1p-64)
                             : real(static_cast<int>(top << 2)) * real(0x1p-32);
    const real square = x * x;
    const real c = series<0>(square), s = x * series<1>(square);
    const cvec near = quadrant & 1 ? cvec_make(-s, -c) : cvec_make(c, -s);
    return quadrant & 2 ? cvec_make(-near.re, -near.im) : near;
}

HF_INLINE cvec root_of_multiple(const hf_gpu_turn &turn, unsigned long long multiple) {
    /* Single precision needs 32 bits of phase, which the high word gives at any length in memory.
     */
    return root_at(multiple * turn.high + (HF_DOUBLE ? __umul64hi(multiple, turn.low) : 0));
}

template <class Index> HF_INLINE cvec root_of_square(const hf_gpu_turn &turn, Index index) {
    const unsigned long long size = unsigned(index < 0 ? -index : index), square = size * size;
    /* Single precision reads the top 32 bits of a phase, so the top halves do for the carry. */
    const unsigned long long carry =
        HF_DOUBLE ? __umul64hi(square, turn.low) : (square >> 32) * (turn.low >> 32);
    return root_at(square * turn.high + carry);
}

} // namespace

#endif
