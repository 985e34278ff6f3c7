/* Tier 1's plain loads and stores. A run's addresses are worked out once, as a strand, which leaves
 * a few instructions for each element. Tier 2's compiler does as much by itself. */
#ifndef HF_BACKEND_CUDA_KERNEL_STRAND_CUH
#define HF_BACKEND_CUDA_KERNEL_STRAND_CUH

#include "backend/cuda/kernel/address.cuh"

namespace {

constexpr int PLAIN = HF_IO_COMPLEX | HF_IO_UNIT_STRIDE | HF_IO_INDEXED | HF_IO_SPAN |
                      HF_IO_CONJUGATE | HF_IO_SCALE | HF_IO_TILE_MIRROR | HF_IO_TWIDDLE;

/* Element j has the index k = index + j * step, or mirror - k if that is less. It is present if
 * that is from 0 to count - 1. Across the lines, k is the line. */
struct Strand {
    long long at; /* across the lines, from each one's start */
    int stride;
    int index, step, mirror;
    unsigned count;
};

template <int Side> HF_INLINE bool is_strand(const Block &block, const Run &run) {
    const int features = program(block).side[Side].features;
    return !(features & ~PLAIN) &&
           !(features & HF_IO_INDEXED && (features & HF_IO_TILE_MIRROR || run.step.axis));
}

template <int Side> HF_INLINE Strand strand_of(const Block &block, const Run &run) {
    using A = Access<Side, PLAIN>;
    constexpr int UNBOUNDED = 1 << 30; /* twice the largest index that is not wide */
    const hf_gpu_program &p = program(block);
    const hf_gpu_operand &operand = block.arguments.operand[Side];
    const int axis = run.step.axis, line = run.site.index[HF_LINE];
    Strand s = {0, 0, line, run.step.weight, UNBOUNDED, UNBOUNDED};
    bool present = true;
    HF_UNROLL for (int a = 1; a < HF_TILE_AXES; a++) {
        if (a == axis)
            s.index = run.site.index[a];
        else if (a < p.rank)
            s.at += operand.stride[a] * through_spans<A>(block, a, run.site.index[a], present);
    }
    if (axis) {
        const Logical<A> across = logical_of<A>(block, run.site);
        present &= across.present;
        s.at += operand.stride[0] * through_spans<A>(block, 0, across.index, present);
    } else {
        s.index = run.site.index[0];
    }
    if (axis == HF_LINE) {
        s.count = !present ? 0 : Side == HF_SIDE_STORE ? block.live_lines : p.lines;
        return s;
    }
    s.at += line_field(block, HF_FIELD_OFFSET + Side, line);
    s.stride = int(operand.stride[axis]);
    int first = 0, end = UNBOUNDED, shift = 0;
    if (A::has(block, HF_IO_SPAN)) {
        const hf_gpu_span &span = operand.span[axis][0];
        first = int(span.first), end = first + int(span.count), shift = int(span.shift);
    }
    if (A::has(block, HF_IO_INDEXED)) {
        s.index = int(line_field(block, HF_FIELD_INDEX + Side, line)) + s.index * p.side[Side].step;
        s.step *= p.side[Side].step;
    } else if (!axis && A::has(block, HF_IO_TILE_MIRROR)) {
        if (Side == HF_SIDE_STORE && run.site.has_twins)
            end = end > p.length / 2 ? p.length / 2 + 1 : end;
        else
            s.mirror = p.length - 2 * first;
    }
    if (Side == HF_SIDE_STORE)
        present &= line < block.live_lines;
    s.at += static_cast<long long>(s.stride) * (first + shift);
    s.index -= first;
    s.count = present && end > first ? end - first : 0;
    return s;
}

/* Whether element j is in memory, and where. */
template <int Side, bool AcrossLines>
HF_INLINE bool strand_element(const Block &block, const Strand &s, int j, char *&at) {
    int k = s.index + j * s.step;
    if (AcrossLines) {
        at = in_global(line_start(block, Side, k) + s.at);
    } else {
        k = s.mirror - k < k ? s.mirror - k : k;
        at = in_global(offset_by(reinterpret_cast<char *>(s.at), k, s.stride));
    }
    return unsigned(k) < s.count;
}

/* Elements past the run's end repeat its last, which spares a branch for each. */
template <int Side, bool IsComplex, bool AcrossLines, int Batch>
HF_INLINE void move_elements(const Block &block, const Run &run, const Strand &s, int first) {
    using A = Access<Side>;
    const real scale = A::has(block, HF_IO_SCALE) ? real(block.arguments.scale) : 1;
    const real turned = A::has(block, HF_IO_CONJUGATE) ? -scale : scale;
    const Form form = IsComplex ? COMPLEX : run.form;
    cvec z[Batch] = {};
    int number[Batch];
    char *at;
    HF_UNROLL for (int i = 0; i < Batch; i++) {
        const int j = number[i] = first + i < run.count - 1 ? first + i : run.count - 1;
        if (Side == HF_SIDE_STORE)
            z[i] = IsComplex ? read_slot(run.slots, form, j)
                             : cvec_make(*slot_at(run.slots, form, j), 0);
        else if (strand_element<Side, AcrossLines>(block, s, j, at))
            z[i] = IsComplex ? read_pair(reinterpret_cast<Pair *>(at))
                             : cvec_make(*reinterpret_cast<real *>(at), 0);
    }
    HF_UNROLL for (int i = 0; Side == HF_SIDE_FILTER && i < Batch; i++) z[i] =
        cvec_conj(cvec_mul(read_slot(run.slots, COMPLEX, number[i]), z[i]));
    HF_UNROLL for (int i = 0; i < Batch; i++) {
        if (Side == HF_SIDE_FILTER) {
            write_slot(run.slots, COMPLEX, number[i], z[i]);
        } else if (Side == HF_SIDE_LOAD) {
            write_slot(run.slots, form, number[i],
                       cvec_make(z[i].re, IsComplex ? z[i].im * turned : 0));
        } else if (strand_element<Side, AcrossLines>(block, s, number[i], at)) {
            if (IsComplex)
                write_global_pair(at, cvec_make(z[i].re * scale, z[i].im * turned));
            else
                *reinterpret_cast<real *>(at) = z[i].re * scale;
        }
    }
}

template <int Side, bool IsComplex, bool AcrossLines>
HF_INLINE void move_strand(const Block &block, const Run &run, const Strand &s) {
    constexpr int BATCH = Side == HF_SIDE_STORE ? 4 : 8;
    constexpr bool DEEP = Side == HF_SIDE_LOAD && !(HF_DOUBLE && IsComplex);
    HF_UNROLL_BY(1) for (int first = 0; first < run.count; first += BATCH) {
        if (DEEP && first + BATCH < run.count) {
            move_elements<Side, IsComplex, AcrossLines, 2 * BATCH>(block, run, s, first);
            first += BATCH;
        } else {
            move_elements<Side, IsComplex, AcrossLines, BATCH>(block, run, s, first);
        }
    }
}

template <int Side> HF_INLINE void transfer_strand(const Block &block, const Run &run) {
    const Strand s = strand_of<Side>(block, run);
    const bool is_complex = Access<Side>::has(block, HF_IO_COMPLEX);
    if (run.step.axis == HF_LINE)
        is_complex ? move_strand<Side, true, true>(block, run, s)
                   : move_strand<Side, false, true>(block, run, s);
    else
        is_complex ? move_strand<Side, true, false>(block, run, s)
                   : move_strand<Side, false, false>(block, run, s);
}

} // namespace

#endif
