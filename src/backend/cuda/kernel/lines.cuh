/* The start of a block: where each of its lines lies in the operands. */
#ifndef HF_BACKEND_CUDA_KERNEL_LINES_CUH
#define HF_BACKEND_CUDA_KERNEL_LINES_CUH

#include "backend/cuda/kernel/block.cuh"

namespace {

HF_INLINE unsigned first_line_of(const hf_gpu_arguments &arguments, unsigned block,
                                 unsigned lines) {
    return (arguments.backwards ? arguments.lines.tiles - 1 - block : block) * lines;
}

/* On entry LENGTH is the row's place in `lengths`, and FRAME is the frame's number. */
HF_INLINE void settle_frame(const Block &block, long long *field) {
    const hf_gpu_frames &frames = block.arguments.frames;
    long long length = frames.row_length;
    bool exists = field[HF_FIELD_FRAME] >= 0 && field[HF_FIELD_FRAME] < frames.count;
    if (frames.lengths) {
        const long long own = frames.lengths[field[HF_FIELD_LENGTH]];
        length = own < 0 ? 0 : own < length ? own : length;
        const long long start = program(block).hop ? field[HF_FIELD_INDEX + HF_SIDE_STORE]
                                                   : field[HF_FIELD_INDEX + HF_SIDE_LOAD];
        exists &= start + block.arguments.length <= length + frames.lead;
    }
    field[HF_FIELD_LENGTH] = length;
    field[HF_FIELD_FRAME] = exists && length > 0;
}

HF_INLINE void find_line(const hf_gpu_lines &lines, unsigned number, long long *field) {
    HF_UNROLL for (int f = 0; f < HF_FIELDS; f++) field[f] = lines.base[f];
    HF_UNROLL_BY(1) for (int d = 0; d < lines.digits; d++) {
        const unsigned rest = d == lines.digits - 1 ? 0 : number / lines.count[d];
        const unsigned value = number - rest * lines.count[d];
        HF_UNROLL for (int f = 0; f < HF_FIELDS; f++) field[f] += value * lines.weight[d][f];
        number = rest;
    }
}

/* Lines past the end repeat the last one. */
HF_INLINE void place_lines(const Block &block, unsigned first_line) {
    const int used = program(block).fields;
    HF_UNROLL_BY(1)
    for (int line = block.thread; line < program(block).lines; line += thread_count()) {
        long long field[HF_FIELDS];
        find_line(block.arguments.lines,
                  first_line + (line < block.live_lines ? line : block.live_lines - 1), field);
        if (used >> HF_FIELD_FRAME & 1)
            settle_frame(block, field);
        HF_UNROLL for (int s = 0; s < HF_SIDES; s++) field[HF_FIELD_OFFSET + s] +=
            reinterpret_cast<long long>(block.arguments.operand[s].data);
        HF_UNROLL for (int f = 0; f < HF_FIELDS; f++) {
            if (used >> f & 1)
                line_field(block, f, line) = field[f];
        }
    }
}

/* Asks L2 for a later tile's input, so that memory works while this block computes. */
HF_INLINE void prefetch_tile([[maybe_unused]] const Block &block, [[maybe_unused]] unsigned later) {
#if __CUDA_ARCH__ >= 900
    const hf_gpu_arguments &arguments = block.arguments;
    const hf_gpu_prefetch &ahead = arguments.prefetch;
    if (later >= arguments.lines.tiles || block.thread * HF_PREFETCH_PIECE >= ahead.bytes)
        return;
    long long field[HF_FIELDS];
    find_line(arguments.lines, first_line_of(arguments, later, program(block).lines), field);
    const long long offset = field[HF_FIELD_OFFSET] + block.thread * HF_PREFETCH_PIECE;
    const char *at = arguments.operand[HF_SIDE_LOAD].data + offset;
    if (offset + HF_PREFETCH_PIECE <= ahead.end)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(
                         reinterpret_cast<unsigned long long>(at) & ~15ull),
                     "n"(int(HF_PREFETCH_PIECE)));
#endif
}

} // namespace

#endif
