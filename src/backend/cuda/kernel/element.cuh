/* Loading and storing one element, with everything that is fused into that. */
#ifndef HF_BACKEND_CUDA_KERNEL_ELEMENT_CUH
#define HF_BACKEND_CUDA_KERNEL_ELEMENT_CUH

#include "backend/cuda/kernel/address.cuh"
#include "backend/cuda/kernel/root.cuh"

namespace {

/* The sample that stands for one past the row's ends, or -1. Rare, so kept out of line. */
template <class A>
__device__ __noinline__ IndexOf<A> extend_row(IndexOf<A> index, IndexOf<A> length, int edge) {
    if (edge == HF_EDGE_ZERO)
        return -1;
    if (edge == HF_EDGE_REPLICATE || length == 1)
        return index < 0 ? 0 : length - 1;
    const IndexOf<A> period = edge == HF_EDGE_CIRCULAR ? length : 2 * (length - 1);
    const IndexOf<A> wrapped = (index % period + period) % period;
    return wrapped < length ? wrapped : period - wrapped;
}

template <class A> HF_INLINE IndexOf<A> cosine_sample(const Block &block, IndexOf<A> index) {
    const IndexOf<A> length = block.arguments.length;
    return 2 * index < length ? 2 * index : 2 * (length - index) - 1;
}

template <class A> HF_INLINE IndexOf<A> cosine_coefficient(const Block &block, IndexOf<A> index) {
    return A::has(block, HF_IO_SINE) ? IndexOf<A>(block.arguments.length) - 1 - index : index;
}

template <class A> HF_INLINE real alternate_sine(const Block &block, IndexOf<A> index, real value) {
    return A::has(block, HF_IO_SINE) && 2 * index >= IndexOf<A>(block.arguments.length) ? -value
                                                                                        : value;
}

template <class A> HF_INLINE real window_at(const Block &block, int j) {
    constexpr int POSSIBLE = HF_IO_HALF | HF_IO_BFLOAT | (A::may_have(HF_IO_WIDE) ? HF_IO_WIDE : 0);
    return read_element<Access<HF_SIDE_FILTER, POSSIBLE, HF_IO_SPAN, true>>(block, Site{}, j, true)
        .re;
}

template <class A> HF_INLINE cvec weigh_bin(const Block &block, IndexOf<A> index, cvec z) {
    const bool is_end = index == 0 || 2 * index == IndexOf<A>(block.arguments.length);
    if (A::has(block, HF_IO_REAL_ENDS) && is_end)
        z.im = 0;
    if (A::has(block, HF_IO_PAIR_WEIGHT) && !is_end)
        z = cvec_scale(z, real(block.arguments.pair_weight));
    return z;
}

template <class A> HF_INLINE cvec tile_chirp(const Block &block, const Logical<A> &at) {
    const Pair *chirps = table_at(block, program(block).side[A::side].chirp);
    return read_constant(chirps + (at.present ? at.in_tile : 0));
}

/* Only the reads, so that many can be in flight. `inside` promises a frame within its row. */
template <class A> HF_INLINE cvec fetch(const Block &block, const Site &site, bool inside) {
    Logical<A> at = logical_of<A>(block, site);
    if (A::has(block, HF_IO_CHIRP_SOURCE)) {
        const IndexOf<A> lag = through_spans<A>(block, 0, at.index, at.present);
        return at.present ? cvec_conj(root_of_square(block.arguments.chirp_turn, lag))
                          : cvec_make(0, 0);
    }
    if (A::has(block, HF_IO_COSINE_BINS)) {
        const IndexOf<A> k = at.index, partner = IndexOf<A>(block.arguments.length) - k;
        return cvec_make(
            read_element<A>(block, site, cosine_coefficient<A>(block, k), at.present).re,
            read_element<A>(block, site, cosine_coefficient<A>(block, partner), at.present && k)
                .re);
    }
    if (A::has(block, HF_IO_COSINE_SAMPLES))
        at.index = cosine_sample<A>(block, at.index);
    if (A::has(block, HF_IO_FRAME_EDGES) && !inside) {
        const IndexOf<A> length = line_field(block, HF_FIELD_LENGTH, site.index[HF_LINE]);
        if (at.present && SizeOf<A>(at.index) >= SizeOf<A>(length))
            at.index = extend_row<A>(at.index, length, block.arguments.frames.edge);
        at.present &= at.index >= 0;
    }
    return read_element<A>(block, site, at.index, at.present);
}

template <class A> HF_INLINE cvec times_loaded(const Block &block, cvec z, cvec chirp) {
    return A::has(block, HF_IO_COMPLEX | HF_IO_COSINE_BINS) ? cvec_mul(z, chirp)
                                                            : cvec_scale(chirp, z.re);
}

/* From what `fetch` read to what the first pass takes. */
template <class A> HF_INLINE cvec finish_load(const Block &block, const Site &site, cvec z) {
    const Logical<A> at = logical_of<A>(block, site);
    if (A::has(block, HF_IO_COSINE_SAMPLES))
        z.re = alternate_sine<A>(block, at.index, z.re);
    if (A::has(block, HF_IO_COSINE_BINS))
        z = at.index ? cvec_mul(z, root_of_multiple(block.arguments.cosine_turn, at.index))
                     : cvec_scale(z, real(block.arguments.first_weight));
    z = weigh_bin<A>(block, at.index, z);
    if (A::has(block, HF_IO_CONJUGATE) != at.mirrored)
        z = cvec_conj(z);
    if (A::has(block, HF_IO_WINDOW))
        z = cvec_scale(z, window_at<A>(block, at.in_tile));
    if (A::has(block, HF_IO_LONG_CHIRP) && at.present)
        z = times_loaded<A>(block, z, root_of_square(block.arguments.chirp_turn, at.index));
    if (A::has(block, HF_IO_TILE_CHIRP)) {
        const cvec turned = times_loaded<A>(block, z, tile_chirp<A>(block, at));
        z = at.present ? turned : cvec_make(0, 0);
    }
    return z;
}

HF_INLINE real squared_size(cvec z) { return vec_fma(z.re, z.re, z.im * z.im); }

/* Scaled by a power of two first, so that the square neither overflows nor vanishes. */
HF_INLINE real size_of(cvec z) {
    const real far = real(HF_DOUBLE ? 0x1p600 : 0x1p80), bound = real(HF_DOUBLE ? 0x1p400 : 0x1p50);
    const real rough = fabs(z.re) + fabs(z.im);
    const real down = rough > bound ? 1 / far : rough < 1 / bound ? far : 1;
    const real up = rough > bound ? far : rough < 1 / bound ? 1 / far : 1;
    return sqrt(squared_size(cvec_scale(z, down))) * up;
}

template <class A>
HF_INLINE void store_cosine_bins(const Block &block, const Site &site, IndexOf<A> k, cvec z) {
    const IndexOf<A> partner = IndexOf<A>(block.arguments.length) - k;
    z = k ? cvec_mul(z, root_of_multiple(block.arguments.cosine_turn, k))
          : cvec_scale(z, real(block.arguments.first_weight));
    write_element<A>(block, site, cosine_coefficient<A>(block, k), true, z);
    write_element<A>(block, site, cosine_coefficient<A>(block, partner), k && k != partner,
                     cvec_make(-z.im, 0));
}

/* The spectrum of real samples has the conjugate of bin (j, k) at (-j, -k). */
template <class A>
HF_INLINE void store_other_half(const Block &block, Site site, const Logical<A> &at, cvec z) {
    const long long distance = line_field(block, HF_FIELD_OTHER_HALF, site.index[HF_LINE]);
    bool present = at.present && distance && distance != block.arguments.whole_line;
    const IndexOf<A> index = at.index ? IndexOf<A>(block.arguments.length) - at.index : 0;
    site.past_first[0] = -site.past_first[0];
    char *address = address_of<A>(block, site, index, present) + distance;
    if (present)
        write_at<A>(block, address, cvec_conj(z));
}

template <class A> HF_INLINE void store(const Block &block, const Site &site, cvec z) {
    Logical<A> at = logical_of<A>(block, site);
    /* A branch is worth it only around these; a plain store is just predicated. */
    if (A::has(block, HF_IO_LONG_CHIRP | HF_IO_COSINE_BINS) && !at.present)
        return;
    /* A chirp follows a convolution, whose inverse half leaves the conjugate. */
    if (A::has(block, HF_IO_TILE_CHIRP))
        z = cvec_mul_conj(tile_chirp<A>(block, at), z);
    if (A::has(block, HF_IO_LONG_CHIRP))
        z = cvec_mul_conj(root_of_square(block.arguments.chirp_turn, at.index), z);
    if (A::has(block, HF_IO_CONJUGATE) != at.mirrored)
        z = cvec_conj(z);
    z = weigh_bin<A>(block, at.index, z);
    if (A::has(block, HF_IO_SCALE))
        z = cvec_scale(z, real(block.arguments.scale));
    if (A::has(block, HF_IO_POWER))
        z.re = squared_size(z);
    if (A::has(block, HF_IO_MAGNITUDE))
        z.re = size_of(z);
    if (A::has(block, HF_IO_COSINE_BINS))
        return store_cosine_bins<A>(block, site, at.index, z);
    if (A::has(block, HF_IO_COSINE_SAMPLES)) {
        z.re = alternate_sine<A>(block, at.index, z.re);
        at.index = cosine_sample<A>(block, at.index);
    }
    write_element<A>(block, site, at.index, at.present, z);
    if (A::has(block, HF_IO_OTHER_HALF))
        store_other_half<A>(block, site, at, z);
}

} // namespace

#endif
