/* The twiddles between the trips of a long transform. Bin k of a line takes the root at k times the
 * line's place along the rest of the axis. */
#ifndef HF_BACKEND_CUDA_KERNEL_LONG_TWIDDLE_CUH
#define HF_BACKEND_CUDA_KERNEL_LONG_TWIDDLE_CUH

#include "backend/cuda/kernel/root.cuh"
#include "backend/cuda/kernel/walk.cuh"

namespace {

HF_INLINE cvec long_twiddle(const Block &block, int line, int bin) {
    const unsigned long long place = line_field(block, HF_FIELD_TWIDDLE, line);
    return root_of_multiple(block.arguments.twiddle_turn, place * unsigned(bin));
}

/* A root takes as long as six multiplies, so a butterfly's bins share theirs in fours. */
template <int Side>
HF_INLINE void twiddle_butterfly(const Block &block, const Run &run, bool conjugates) {
    const hf_gpu_program &p = program(block);
    const int line = run.site.index[HF_LINE], weight = run.step.weight;
    const bool folded = p.side[Side].features & HF_IO_TILE_MIRROR;
    const cvec whole = folded ? long_twiddle(block, line, p.length) : cvec_make(1, 0);
    cvec fine[HF_TWIDDLE_BASE];
    HF_UNROLL for (int i = 1; i < HF_TWIDDLE_BASE; i++) fine[i] =
        long_twiddle(block, line, i * weight);
    HF_UNROLL_IF_SPECIAL for (int first = 0; first < run.count; first += HF_TWIDDLE_BASE) {
        const int bin = run.site.index[0] + first * weight;
        const cvec coarse = long_twiddle(block, line, bin);
        HF_UNROLL for (int i = 0; i < HF_TWIDDLE_BASE; i++) {
            if (first + i >= run.count)
                break;
            cvec root = i ? cvec_mul(coarse, fine[i]) : coarse;
            if (folded && 2 * (bin + i * weight) > p.length)
                root = cvec_mul_conj(whole, root);
            const cvec z = read_slot(run.slots, COMPLEX, first + i);
            write_slot(run.slots, COMPLEX, first + i,
                       cvec_mul(z, conjugates ? cvec_conj(root) : root));
        }
    }
}

/* After a load or before a store, if that side has twiddles. */
template <int Side> HF_INLINE void twiddle_run(const Block &block, const Run &run) {
    const int features = program(block).side[Side].features;
    if (!(features & HF_IO_TWIDDLE))
        return;
    /* The store has yet to undo the conjugate that Bluestein's convolution leaves. */
    const bool conjugates = Side == HF_SIDE_STORE && features & HF_IO_TILE_CHIRP;
    if (run.step.actions & (HF_STEP_DIF | HF_STEP_DIT))
        return twiddle_butterfly<Side>(block, run, conjugates);
    /* The tiers group a move's elements differently, so these share nothing. */
    HF_UNROLL_IF_SPECIAL for (int j = 0; j < run.count; j++) {
        Site site = run.site;
        advance(site, run.step.axis, j * run.step.weight);
        const cvec root = long_twiddle(block, site.index[HF_LINE], site.index[0]);
        write_slot(run.slots, COMPLEX, j, cvec_mul(read_slot(run.slots, COMPLEX, j), root));
    }
}

} // namespace

#endif
