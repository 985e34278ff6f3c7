/* A pass whose prime radix is too large for one thread's registers. Outputs k and p - k share their
 * cosine and sine sums, and a few threads each sum some of those pairs. All the threads of a
 * butterfly read it before a barrier and write it after, so the pass is still in place.
 *
 * Inputs and outputs go in Rader's order, the powers of a generator g. Input g^i then meets output
 * g^k through root number i + k of a short table. */
#ifndef HF_BACKEND_CUDA_KERNEL_PRIME_PASS_CUH
#define HF_BACKEND_CUDA_KERNEL_PRIME_PASS_CUH

#include "backend/cuda/kernel/pass.cuh"

namespace {

HF_INLINE cvec prime_bin(const Butterfly &b, int p, int j, cvec z) {
    if (b.twiddle_pitch)
        return j ? twiddled(b, j, z) : z;
    return b.actions & HF_STEP_FOLD ? folded(b, p, j, z) : z;
}

HF_INLINE cvec prime_input(const Butterfly &b, int p, int j) {
    if (b.actions & HF_STEP_DIF)
        return read_slot(b.slots, b.actions & HF_STEP_REAL ? PACKED : COMPLEX, j);
    const bool mirrored = b.actions & HF_STEP_REAL && 2 * j > p;
    const int lane = mirrored ? p - j : j;
    const cvec z = prime_bin(b, p, lane, read_slot(b.slots, COMPLEX, lane));
    return mirrored ? cvec_conj(z) : z;
}

HF_INLINE void prime_output(const Butterfly &b, int p, int k, cvec z) {
    if (b.actions & HF_STEP_DIT)
        write_slot(b.slots, b.actions & HF_STEP_REAL ? PACKED : COMPLEX, k, z);
    else if (!(b.actions & HF_STEP_REAL) || 2 * k < p)
        write_slot(b.slots, COMPLEX, k, prime_bin(b, p, k, z));
}

HF_INLINE int times_modulo(int a, int b, const hf_gpu_digit &prime) {
    return a * b - quotient(a * b, prime) * prime.count;
}

template <int Width> struct PrimeSums {
    cvec total, even[Width], odd[Width];
};

/* Each input needs one new root, since the others move up by one output. */
template <int Width>
HF_INLINE void sum_prime_pairs(PrimeSums<Width> &sums, const Butterfly &b,
                               const hf_gpu_digit &prime, int generator, const Pair *roots) {
    const int p = prime.count;
    const bool is_real = SPECIAL && b.actions & HF_STEP_REAL && b.actions & HF_STEP_DIF;
    cvec window[Width];
    sums.total = prime_input(b, p, 0);
    HF_UNROLL for (int k = 0; k < Width; k++) {
        sums.even[k] = sums.total;
        window[k] = read_constant(roots + (k ? k - 1 : 0));
    }
    HF_UNROLL_IF_SPECIAL for (int i = 0, j = 1; 2 * i + 1 < p; i++) {
        const cvec near = prime_input(b, p, j), far = prime_input(b, p, p - j);
        const cvec sum = cvec_add(near, far), gap = cvec_sub(near, far);
        sums.total = cvec_add(sums.total, sum);
        HF_UNROLL for (int k = 0; k < Width; k++) {
            window[k] = k + 1 < Width ? window[k + 1] : read_constant(roots + i + k);
            const real c = window[k].re, s = window[k].im;
            cvec &even = sums.even[k], &odd = sums.odd[k];
            even =
                cvec_make(vec_fma(c, sum.re, even.re), is_real ? 0 : vec_fma(c, sum.im, even.im));
            odd = cvec_make(vec_fma(s, gap.re, odd.re), is_real ? 0 : vec_fma(s, gap.im, odd.im));
        }
        j = times_modulo(j, generator, prime);
    }
}

/* `Width` is at least the step's. */
template <int Width>
HF_INLINE void run_prime_pass(const Block &block, const hf_gpu_step &step, int actions) {
    const int p = step.radix, shares = (p / 2 + step.width - 1) / step.width;
    const hf_gpu_digit prime = {p, int(~0u / p + 1), 0, 0, 0, 0};
    /* Neighbouring threads take neighbouring butterflies, and so read the same roots. */
    const int across = thread_count() / shares;
    const int share = block.thread / across, first_pair = share * step.width;
    const Pair *roots = table_at(block, step.roots);
    HF_UNROLL_BY(1) for (int first = 0; first < step.items; first += across) {
        const int item = first + block.thread - share * across;
        const bool active = share < shares && item < step.items;
        const Site site = locate(block, step.walk, active ? item : first);
        const Butterfly b =
            butterfly_at(block, step, actions, site, tile_slots(block, step, 0, site));
        PrimeSums<Width> sums = {};
        if (active)
            sum_prime_pairs(sums, b, prime, step.generator, roots + first_pair);
        int k = active ? int(read_constant(table_at(block, step.powers) + first_pair).re) : 0;
        __syncthreads();
        if (active && share == 0)
            prime_output(b, p, 0, sums.total);
        HF_UNROLL for (int i = 0; i < Width; i++) {
            if (!active || i >= step.width || first_pair + i >= p / 2)
                break;
            prime_output(b, p, k, cvec_add_turned(sums.even[i], 1, sums.odd[i]));
            prime_output(b, p, p - k, cvec_add_turned(sums.even[i], -1, sums.odd[i]));
            k = times_modulo(k, step.generator, prime);
        }
    }
}

} // namespace

#endif
