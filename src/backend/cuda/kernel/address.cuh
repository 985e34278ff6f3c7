/* From an element of the tile to its address in an operand, and the number stored there.
 *
 * `Access` is what the compiler knows: the side, and in tier 1 which features can occur, so that a
 * plain load does not test for the others. */
#ifndef HF_BACKEND_CUDA_KERNEL_ADDRESS_CUH
#define HF_BACKEND_CUDA_KERNEL_ADDRESS_CUH

#include "backend/cuda/kernel/walk.cuh"

namespace {

template <bool Wide> struct Integers {
    typedef int Index;
    typedef unsigned Size;
};

template <> struct Integers<true> {
    typedef long long Index;
    typedef unsigned long long Size;
};

/* `AlongAxis0`: the tile has that one axis, and an item's elements lie along it. */
template <int Side, int Possible = ~0, int Certain = 0, bool AlongAxis0 = false>
struct Access : Integers<!SPECIAL && (Possible & HF_IO_WIDE) != 0> {
    static constexpr int side = Side;
    static constexpr bool along_axis_0 = AlongAxis0, is_complex = Certain & HF_IO_COMPLEX;

    HF_INLINE constexpr bool may_have(int features) { return (Possible | Certain) & features; }

    HF_INLINE bool has(const Block &block, int features) {
        return ((program(block).side[Side].features & Possible) | Certain) & features;
    }
};

template <class A> using IndexOf = typename A::Index;
template <class A> using SizeOf = typename A::Size;

template <class A> struct Logical {
    int in_tile; /* along axis 0, mirrored if the axis is folded */
    IndexOf<A> index;
    bool present;
    bool mirrored; /* by the long mirror */
};

template <class A> HF_INLINE Logical<A> logical_of(const Block &block, const Site &site) {
    const hf_gpu_program &p = program(block);
    const int line = site.index[HF_LINE];
    Logical<A> at = {site.index[0], 0, true, false};
    if (A::has(block, HF_IO_TILE_CHIRP))
        at.present = at.in_tile < p.side[A::side].chirp_count;
    if (A::has(block, HF_IO_DISCARD_HEAD))
        at.present = at.in_tile >= block.arguments.frames.head;
    if (A::has(block, HF_IO_FRAME_GATE))
        at.present &= line_field(block, HF_FIELD_FRAME, line) != 0;
    if (A::has(block, HF_IO_TILE_MIRROR) && 2 * at.in_tile > p.length) {
        /* One of two twins is stored, or the bits would vary. */
        if (A::side == HF_SIDE_STORE)
            at.present &= !site.has_twins;
        at.in_tile = p.length - at.in_tile;
    }
    at.index = at.in_tile;
    if (A::has(block, HF_IO_INDEXED))
        at.index = IndexOf<A>(line_field(block, HF_FIELD_INDEX + A::side, line)) +
                   at.index * p.side[A::side].step;
    if (A::has(block, HF_IO_LONG_CHIRP))
        at.present &= at.index < IndexOf<A>(block.arguments.chirp_count);
    if (A::has(block, HF_IO_LONG_MIRROR)) {
        const IndexOf<A> length = block.arguments.length;
        at.mirrored = 2 * at.index > length;
        at.index = at.mirrored ? length - at.index : at.index;
        if (A::side == HF_SIDE_STORE) {
            const int lane = int(line_field(block, HF_FIELD_TWIDDLE, line));
            at.present &= !at.mirrored || (lane && 2 * lane != int(block.arguments.first_length));
        }
    }
    return at;
}

/* The index in memory, if there is one. */
template <class A>
HF_INLINE IndexOf<A> through_spans(const Block &block, int axis, IndexOf<A> index, bool &present) {
    if (!A::has(block, HF_IO_SPAN))
        return index;
    const hf_gpu_span *span = block.arguments.operand[A::side].span[axis];
    const bool first = SizeOf<A>(index - IndexOf<A>(span[0].first)) < SizeOf<A>(span[0].count);
    if (!A::has(block, HF_IO_TWO_SPANS)) {
        present &= first;
        return index + IndexOf<A>(span[0].shift);
    }
    present &= first || SizeOf<A>(index - IndexOf<A>(span[1].first)) < SizeOf<A>(span[1].count);
    return index + IndexOf<A>(first ? span[0].shift : span[1].shift);
}

template <class A> HF_INLINE int element_bytes(const Block &block) {
    const int part = A::has(block, HF_IO_HALF | HF_IO_BFLOAT) ? 2 : sizeof(real);
    return A::has(block, HF_IO_COMPLEX) ? 2 * part : part;
}

/* One instruction, which the compiler would make four once it has widened a stride. */
template <class Index> HF_INLINE char *offset_by(char *at, Index count, Index stride) {
#ifdef __CUDACC__
    if constexpr (sizeof(Index) == 4) {
        asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(at) : "r"(count), "r"(stride));
        return at;
    }
#endif
    return at + static_cast<long long>(count) * stride;
}

/* The compiler cannot tell that of a pointer in a struct, and would use slower instructions. */
HF_INLINE char *in_global(char *at) {
#ifdef __CUDACC__
    __builtin_assume(__isGlobal(at));
#endif
    return at;
}

/* With this taken off, an item's elements share one address. The compiler does not always see that,
 * and then keeps a register pair for each. */
template <class A> HF_INLINE int constant_part(const Block &block, const Site &site, int axis) {
    constexpr int REORDERS =
        HF_IO_TILE_MIRROR | HF_IO_LONG_MIRROR | HF_IO_COSINE_SAMPLES | HF_IO_COSINE_BINS;
    if (!SPECIAL || A::has(block, HF_IO_TWO_SPANS | (axis ? 0 : REORDERS)))
        return 0;
    return site.past_first[axis] * (axis ? 1 : program(block).side[A::side].step);
}

/* `index` is along axis 0; the site gives the rest. */
template <class A>
HF_INLINE char *address_of(const Block &block, const Site &site, IndexOf<A> index, bool &present) {
    const hf_gpu_operand &operand = block.arguments.operand[A::side];
    char *at = line_start(block, A::side, site.index[HF_LINE]);
    long long beyond = 0;
    HF_UNROLL for (int a = A::along_axis_0 ? 0 : HF_TILE_AXES - 1; a >= 0; a--) {
        if (a && a >= program(block).rank)
            continue;
        const int past = constant_part<A>(block, site, a);
        const IndexOf<A> first =
            through_spans<A>(block, a, a ? site.index[a] : index, present) - past;
        const bool unit = SPECIAL && !a && A::has(block, HF_IO_UNIT_STRIDE);
        const IndexOf<A> stride = unit ? element_bytes<A>(block) : IndexOf<A>(operand.stride[a]);
        at = unit ? at + static_cast<long long>(first) * stride : offset_by(at, first, stride);
        beyond += static_cast<long long>(past) * stride;
    }
    return in_global(at + beyond);
}

template <class A> HF_INLINE real read_part(const Block &block, const char *at, int part) {
    if (HF_DOUBLE || !A::has(block, HF_IO_HALF | HF_IO_BFLOAT))
        return reinterpret_cast<const real *>(at)[part];
    const unsigned short bits = reinterpret_cast<const unsigned short *>(at)[part];
    return A::has(block, HF_IO_HALF) ? hf_f16_to_float(bits) : hf_bf16_to_float(bits);
}

template <class A> HF_INLINE void write_part(const Block &block, char *at, int part, real value) {
    if (HF_DOUBLE || !A::has(block, HF_IO_HALF | HF_IO_BFLOAT))
        reinterpret_cast<real *>(at)[part] = value;
    else
        reinterpret_cast<unsigned short *>(at)[part] = A::has(block, HF_IO_HALF)
                                                           ? hf_float_to_f16(float(value))
                                                           : hf_float_to_bf16(float(value));
}

template <class A>
HF_INLINE cvec read_element(const Block &block, const Site &site, IndexOf<A> index, bool present) {
    const char *at = address_of<A>(block, site, index, present);
    if (!present)
        return cvec_make(0, 0);
    if (!A::has(block, HF_IO_COMPLEX))
        return cvec_make(read_part<A>(block, at, 0), 0);
    if (A::has(block, HF_IO_HALF | HF_IO_MISALIGNED))
        return cvec_make(read_part<A>(block, at, 0), read_part<A>(block, at, 1));
    return read_pair(reinterpret_cast<const Pair *>(at));
}

template <class A> HF_INLINE void write_at(const Block &block, char *at, cvec z) {
    if (!A::has(block, HF_IO_COMPLEX)) {
        write_part<A>(block, at, 0, z.re);
    } else if (A::has(block, HF_IO_HALF | HF_IO_MISALIGNED)) {
        write_part<A>(block, at, 0, z.re);
        write_part<A>(block, at, 1, z.im);
    } else {
        write_global_pair(at, z);
    }
}

template <class A>
HF_INLINE void write_element(const Block &block, const Site &site, IndexOf<A> index, bool present,
                             cvec z) {
    char *at = address_of<A>(block, site, index, present);
    if (present)
        write_at<A>(block, at, z);
}

} // namespace

#endif
