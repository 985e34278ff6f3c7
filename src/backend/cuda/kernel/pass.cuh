/* One butterfly in registers, with its twiddles. */
#ifndef HF_BACKEND_CUDA_KERNEL_PASS_CUH
#define HF_BACKEND_CUDA_KERNEL_PASS_CUH

#include "backend/cuda/kernel/walk.cuh"
#include "butterfly/butterfly.h"

namespace {

struct Butterfly {
    int actions; /* with one of DIF and DIT */
    Slots slots;
    const Pair *twiddles;
    int twiddle_pitch;
    int first_bin, bin_step; /* for folding */
};

HF_INLINE Butterfly butterfly_at(const Block &block, const hf_gpu_step &step, int actions,
                                 const Site &site, Slots slots) {
    return Butterfly{actions,
                     slots,
                     table_at(block, step.twiddles) + site.twiddle,
                     step.twiddle_pitch,
                     site.index[0],
                     step.weight};
}

/* For element j > 0. Once unrolled, the reads that several j share are made once. */
HF_INLINE cvec twiddled(const Butterfly &b, int j, cvec z) {
    const int low = j % HF_TWIDDLE_BASE, high = j / HF_TWIDDLE_BASE;
    const Pair *fine = b.twiddles + (low - 1) * b.twiddle_pitch;
    const Pair *coarse = b.twiddles + (HF_TWIDDLE_BASE - 2 + high) * b.twiddle_pitch;
    if (low && high)
        return cvec_mul(z, cvec_mul(read_pair(fine), read_pair(coarse)));
    return cvec_mul(z, read_pair(low ? fine : coarse));
}

/* Swaps a bin above n / 2 with its mirror, either way, and makes the two end bins real. Only the
 * first and the middle element need their bins looked at. */
HF_INLINE cvec folded(const Butterfly &b, int radix, int j, cvec z) {
    if (2 * j > radix)
        return cvec_conj(z);
    if (j && 2 * j + 1 < radix)
        return z;
    const int twice = 2 * (b.first_bin + j * b.bin_step), n = radix * b.bin_step;
    return cvec_make(z.re, twice == 0 || twice == n ? 0 : twice > n ? -z.im : z.im);
}

/* The last digit has no twiddles, and only it folds. */
template <int Radix> HF_INLINE void twiddle_or_fold(const Butterfly &b, cvec *v) {
    if (b.twiddle_pitch) {
        HF_UNROLL for (int j = 1; j <= Radix / 2; j++) v[j] = twiddled(b, j, v[j]);
        if (!(b.actions & HF_STEP_REAL)) {
            HF_UNROLL for (int j = Radix / 2 + 1; j < Radix; j++) v[j] = twiddled(b, j, v[j]);
        }
    } else if (b.actions & HF_STEP_FOLD) {
        HF_UNROLL for (int j = 0; j < Radix; j++) v[j] = folded(b, Radix, j, v[j]);
    }
}

HF_INLINE constexpr bool is_odd_prime(int n) {
    for (int p = 2; p < n; p++)
        if (n % p == 0)
            return false;
    return n > 2;
}

template <int Radix> HF_INLINE void run_butterfly(const Butterfly &b) {
    constexpr int LANES = Radix / 2 + 1;
    const bool is_real = b.actions & HF_STEP_REAL, in_time = b.actions & HF_STEP_DIT;
    cvec v[Radix] = {};
    /* Real samples lie two to a slot, so the first half of the slots holds them all. */
    HF_UNROLL for (int j = 0; j < LANES; j++) v[j] = read_slot(b.slots, COMPLEX, j);
    if (!is_real) {
        HF_UNROLL for (int j = LANES; j < Radix; j++) v[j] = read_slot(b.slots, COMPLEX, j);
    } else if (!in_time) {
        HF_UNROLL for (int j = Radix - 1; j >= 0; j--) v[j] =
            cvec_make(j % 2 ? v[j / 2].im : v[j / 2].re, 0);
    }
    if (in_time) {
        twiddle_or_fold<Radix>(b, v);
        if (is_real) {
            HF_UNROLL for (int j = LANES; j < Radix; j++) v[j] = cvec_conj(v[Radix - j]);
        }
    }
    if constexpr (is_odd_prime(Radix)) {
        HF_ODD_BODY_OF(SPECIAL && is_real && !in_time, Radix, HF_GET_V, HF_PUT_V)
    } else {
        butterfly(Radix, v);
    }
    if (!in_time) {
        twiddle_or_fold<Radix>(b, v);
    } else if (is_real) {
        HF_UNROLL for (int j = 0; 2 * j < Radix; j++) v[j] =
            cvec_make(v[2 * j].re, 2 * j + 1 < Radix ? v[2 * j + 1].re : 0);
    }
    HF_UNROLL for (int j = 0; j < LANES; j++) write_slot(b.slots, COMPLEX, j, v[j]);
    if (!is_real) {
        HF_UNROLL for (int j = LANES; j < Radix; j++) write_slot(b.slots, COMPLEX, j, v[j]);
    }
}

/* Out of line, or the compiler would hoist every radix's addresses out of the loop over items. */
template <int Radix> __device__ __noinline__ void run_butterfly_in_tile(Butterfly b) {
#ifdef __CUDACC__
    __builtin_assume(__isShared(b.slots.at));
    __builtin_assume(__isGlobal(b.twiddles));
#endif
    run_butterfly<Radix>(b);
}

/* For a radix that is known only at run time. */
template <int Low, int High> HF_INLINE void run_butterfly_between(int radix, const Butterfly &b) {
    constexpr int MIDDLE = (Low + High) / 2;
    if constexpr (Low == High)
        run_butterfly_in_tile<Low>(b);
    else if (radix <= MIDDLE)
        run_butterfly_between<Low, MIDDLE>(radix, b);
    else
        run_butterfly_between<MIDDLE + 1, High>(radix, b);
}

template <int... Primes> HF_INLINE void run_butterfly_among(int radix, const Butterfly &b) {
    ((radix == Primes ? run_butterfly_in_tile<Primes>(b) : void()), ...);
}

template <bool IsDouble> HF_INLINE void run_any_butterfly(int radix, const Butterfly &b) {
    constexpr int LARGEST = IsDouble ? 16 : 32;
    if (radix <= LARGEST)
        run_butterfly_between<1, LARGEST>(radix, b);
    else if constexpr (IsDouble)
        run_butterfly_among<17, 19, 23, 29, 31>(radix, b);
    else
        run_butterfly_among<37, 41, 43, 47, 53, 59, 61>(radix, b);
}

} // namespace

#endif
