/* Moving an item's elements between memory and its slots. */
#ifndef HF_BACKEND_CUDA_KERNEL_TRANSFER_CUH
#define HF_BACKEND_CUDA_KERNEL_TRANSFER_CUH

#include "backend/cuda/kernel/element.cuh"
#include "backend/cuda/kernel/strand.cuh"

namespace {

template <class A> HF_INLINE Site element_of(const Run &run, int j) {
    Site site = run.site;
    if (A::along_axis_0)
        site.index[0] += j * run.step.weight;
    else
        advance(site, run.step.axis, j * run.step.weight);
    HF_UNROLL for (int a = 0; SPECIAL && a < HF_TILE_AXES; a++) site.past_first[a] =
        site.index[a] - run.site.index[a];
    return site;
}

template <class A> HF_INLINE Form form_of(const Run &run) {
    return A::is_complex ? COMPLEX : run.form;
}

/* `Batch` reads are issued before the first is used. Those past the end repeat the last. */
template <class A, int Batch> HF_INLINE void load_run(const Block &block, Run run, bool inside) {
    HF_UNROLL_IF_SPECIAL for (int first = 0; first < run.count; first += Batch) {
        cvec z[Batch];
        HF_UNROLL for (int i = 0; i < Batch; i++) {
            if (SPECIAL && first + i >= run.count)
                break;
            const int j = first + i < run.count ? first + i : run.count - 1;
            z[i] = fetch<A>(block, element_of<A>(run, j), inside);
        }
        HF_UNROLL for (int i = 0; i < Batch; i++) {
            const int j = first + i;
            if (j >= run.count)
                break;
            z[i] = finish_load<A>(block, element_of<A>(run, j), z[i]);
            if (A::side == HF_SIDE_FILTER)
                z[i] = cvec_conj(cvec_mul(read_slot(run.slots, COMPLEX, j), z[i]));
            write_slot(run.slots, form_of<A>(run), j, z[i]);
        }
    }
}

template <class A> HF_INLINE bool frame_is_inside(const Block &block, const Run &run) {
    if (!A::has(block, HF_IO_FRAME_EDGES) || run.step.axis == HF_LINE)
        return false;
    using Index = typename A::Index;
    const int line = run.site.index[HF_LINE];
    const Index start = line_field(block, HF_FIELD_INDEX + HF_SIDE_LOAD, line);
    return start >= 0 &&
           start + Index(block.arguments.length) <= Index(line_field(block, HF_FIELD_LENGTH, line));
}

/* A line past the end stores what the last one does. That does no harm, unless it may yet have to
 * load the same address. */
template <class A, int Batch> HF_INLINE void store_run(const Block &block, Run run) {
    if (run.step.actions & HF_STEP_LOAD && run.site.index[HF_LINE] >= block.live_lines)
        return;
    HF_UNROLL_BY((SPECIAL ? 64 : Batch))
    for (int j = 0; j < run.count; j++)
        store<A>(block, element_of<A>(run, j), read_slot(run.slots, form_of<A>(run), j));
}

template <class A, int Batch> HF_INLINE void transfer_as(const Block &block, Run run) {
    if constexpr (A::side == HF_SIDE_STORE)
        store_run<A, (Batch + 1) / 2>(block, run);
    else if (frame_is_inside<A>(block, run))
        load_run<A, Batch>(block, run, true);
    else
        load_run<A, A::may_have(HF_IO_FRAME_EDGES) ? 1 : Batch>(block, run, false);
}

/* Tier 1 also has a loop for each common set of features, since testing for all of them on every
 * element would cost more than the transform. Takes the run if it has just `Own`, and any of
 * `Optional`. */
template <int Side, int Own, int Optional, bool AlongAxis0, int Batch>
HF_INLINE bool transfer_if(const Block &block, Run run) {
    constexpr int CHEAP = HF_IO_INDEXED | HF_IO_SPAN | HF_IO_CONJUGATE | HF_IO_SCALE |
                          HF_IO_UNIT_STRIDE | HF_IO_TWIDDLE;
    if ((program(block).side[Side].features & ~(CHEAP | Optional)) != Own ||
        (AlongAxis0 && (run.step.axis != 0 || program(block).rank != 1)))
        return false;
    transfer_as<Access<Side, CHEAP | Optional, Own, AlongAxis0>, Batch>(block, run);
    return true;
}

template <int Side> HF_INLINE bool transfer_common(const Block &block, Run run) {
    constexpr int C = HF_IO_COMPLEX, BINS = HF_IO_REAL_ENDS | HF_IO_PAIR_WEIGHT;
    constexpr int FRAMES = HF_IO_FRAME_GATE | HF_IO_FRAME_EDGES;
    if (is_strand<Side>(block, run)) {
        transfer_strand<Side>(block, run);
        return true;
    }
    if (transfer_if<Side, C | HF_IO_LONG_MIRROR, BINS, true, 4>(block, run))
        return true;
    if constexpr (Side == HF_SIDE_FILTER)
        return false;
    else if (transfer_if<Side, C | HF_IO_TWO_SPANS, HF_IO_TILE_MIRROR, false, 4>(block, run) ||
             transfer_if<Side, HF_IO_TILE_CHIRP, C | HF_IO_REAL_ENDS, true, 8>(block, run) ||
             transfer_if<Side, C | HF_IO_TILE_MIRROR, 0, true, 4>(block, run) ||
             transfer_if<Side, HF_IO_LONG_CHIRP, C | BINS, true, 4>(block, run))
        return true;
    else if constexpr (Side == HF_SIDE_LOAD)
        return transfer_if<Side, FRAMES, HF_IO_WINDOW, true, 8>(block, run);
    else
        return transfer_if<Side, HF_IO_POWER, HF_IO_TILE_MIRROR, true, 4>(block, run);
}

/* A filter's transfer multiplies the slots by it. */
template <int Side> HF_INLINE void transfer(const Block &block, Run run) {
#ifdef HF_PROGRAM
    /* A filter's elements need registers beside those that they multiply. */
    constexpr int BATCH = Side == HF_SIDE_FILTER ? 8 : 32;
    transfer_as<Access<Side, PROGRAM.side[Side].features>, BATCH>(block, run);
#else
    constexpr int FILTER_FEATURES = HF_IO_COMPLEX | HF_IO_HALF | HF_IO_BFLOAT | HF_IO_MISALIGNED |
                                    HF_IO_WIDE | HF_IO_UNIT_STRIDE | HF_IO_INDEXED |
                                    HF_IO_TILE_MIRROR | HF_IO_LONG_MIRROR;
    if (!transfer_common<Side>(block, run))
        transfer_as<Access<Side, Side == HF_SIDE_FILTER ? FILTER_FEATURES : ~0>, 1>(block, run);
#endif
}

} // namespace

#endif
