/* From a work item's number to its place in the tile. */
#ifndef HF_BACKEND_CUDA_KERNEL_WALK_CUH
#define HF_BACKEND_CUDA_KERNEL_WALK_CUH

#include "backend/cuda/kernel/block.cuh"

namespace {

struct Site {
    int index[HF_TILE_AXES + 1];  /* along each axis, then the line */
    int past_first[HF_TILE_AXES]; /* in tier 2: how far it is from the item's first element */
    int position;
    int twiddle;
    bool has_twins; /* a store meets each of the item's bins twice, as k and as n - k */
};

HF_INLINE void advance(Site &site, int axis, int by) {
    HF_UNROLL for (int a = 0; a <= HF_LINE; a++) site.index[a] += a == axis ? by : 0;
}

HF_INLINE Site locate(const Block &block, const hf_gpu_walk &walk, unsigned item) {
    Site site = {};
    HF_UNROLL_IF_SPECIAL for (int d = 0; d < walk.count; d++) {
        const hf_gpu_digit &digit = program(block).digit[walk.first + d];
        const unsigned rest = d == walk.count - 1 ? 0 : quotient(item, digit);
        const int value = item - rest * digit.count;
        if (SPECIAL)
            __builtin_assume(unsigned(value) < unsigned(digit.count));
        site.position += value * digit.stride;
        site.twiddle += value * digit.twiddle_weight;
        if (digit.weight)
            advance(site, digit.axis, value * digit.weight);
        item = rest;
    }
    return site;
}

/* Whether the real axis's first pass drops the lane of bin k, and keeps that of its mirror. */
HF_INLINE bool is_dropped(const Block &block, unsigned k) {
    const hf_gpu_digit &lanes = program(block).digit[program(block).bin_places.first];
    return 2 * int(k - quotient(k, lanes) * lanes.count) > lanes.count;
}

/* Where bin k of the real axis lies, once it has been folded. */
HF_INLINE int bin_position(const Block &block, unsigned k) {
    const hf_gpu_program &p = program(block);
    return locate(block, p.bin_places, is_dropped(block, k) ? p.length - k : k).position;
}

/* Where sample j of the real axis lies, in real numbers. The first digit, which the walk reports as
 * the twiddle, packs two samples into each of its lanes. */
HF_INLINE int sample_position(const Block &block, unsigned j) {
    const hf_gpu_program &p = program(block);
    const Site site = locate(block, p.sample_places, j);
    const int lane_stride = p.digit[p.sample_places.first + p.sample_places.count - 1].stride;
    return 2 * (site.position - (site.twiddle + 1) / 2 * lane_stride) + site.twiddle % 2;
}

/* An item's elements, in the tile or in registers. */
struct Slots {
    real *at;
    int stride; /* in complex elements */
};

enum Form {
    COMPLEX,
    PACKED, /* real, two to a slot */
    SINGLE  /* real, one to a slot */
};

/* Those elements, on their way from or to memory. */
struct Run {
    const hf_gpu_step &step;
    const Site &site;
    Slots slots;
    Form form;
    int count;
};

HF_INLINE real *slot_at(Slots slots, Form form, int j) {
    const int packed = form == PACKED;
    return slots.at + 2 * (j >> packed) * slots.stride + (j & packed);
}

HF_INLINE cvec read_slot(Slots slots, Form form, int j) {
    const real *at = slot_at(slots, form, j);
    return form == COMPLEX ? read_pair(reinterpret_cast<const Pair *>(at)) : cvec_make(*at, 0);
}

HF_INLINE void write_slot(Slots slots, Form form, int j, cvec z) {
    real *at = slot_at(slots, form, j);
    if (form == COMPLEX)
        write_pair(reinterpret_cast<Pair *>(at), z);
    else
        *at = z.re;
}

/* Lanes 0 and r / 2 hold each of their bins twice, as k and as n - k. */
HF_INLINE bool is_paired_lane(const Block &block, unsigned k) {
    const hf_gpu_digit &lanes = program(block).digit[program(block).bin_places.first];
    return 2 * k == quotient(2 * k, lanes) * lanes.count;
}

/* From bin k's first place to its second, or 0. */
HF_INLINE int twin_distance(const Block &block, unsigned k) {
    const hf_gpu_program &p = program(block);
    if (k == 0 || !is_paired_lane(block, k))
        return 0;
    return bin_position(block, p.length - k) - bin_position(block, k);
}

HF_INLINE Slots tile_slots(const Block &block, const hf_gpu_step &step, int actions,
                           const Site &site) {
    int position = 2 * site.position;
    if (actions & HF_STEP_PLACED)
        position += actions & HF_STEP_REAL ? sample_position(block, site.index[0])
                                           : 2 * bin_position(block, site.index[0]);
    return Slots{&block.tile->re + position, step.stride};
}

} // namespace

#endif
