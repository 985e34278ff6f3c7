/* The engine's one kernel: a block runs a program's steps on its tile.
 *
 * In tier 2 an item stays in registers from its load to its store. Tier 1 learns the radix too late
 * for that, and parks the item in its own slots of the tile between actions, which needs no
 * barrier. */
#include "backend/cuda/kernel/lines.cuh"
#include "backend/cuda/kernel/long_twiddle.cuh"
#include "backend/cuda/kernel/overlap_add.cuh"
#include "backend/cuda/kernel/prime_pass.cuh"
#include "backend/cuda/kernel/transfer.cuh"

namespace {

constexpr int BUTTERFLIES = HF_STEP_DIF | HF_STEP_DIT;

/* Packed samples move two at a time. */
HF_INLINE void copy_slots(Slots from, Slots to, const Run &run) {
    const Form form = run.form == PACKED ? COMPLEX : run.form;
    const int count = run.form == PACKED ? (run.count + 1) / 2 : run.count;
    HF_UNROLL for (int j = 0; j < count; j++) write_slot(to, form, j, read_slot(from, form, j));
}

/* Registers have to be swapped, but the tile can be read from the other end. */
template <int Radix> HF_INLINE Slots reversed_if(bool reverses, Slots slots, int count) {
    if (!Radix && reverses)
        return Slots{slot_at(slots, COMPLEX, count - 1), -slots.stride};
    HF_UNROLL for (int j = 0; j < Radix / 2; j++) {
        const cvec low = read_slot(slots, COMPLEX, j),
                   high = read_slot(slots, COMPLEX, Radix - 1 - j);
        write_slot(slots, COMPLEX, j, reverses ? high : low);
        write_slot(slots, COMPLEX, Radix - 1 - j, reverses ? low : high);
    }
    return slots;
}

/* `Radix` is 0 in tier 1. */
template <int Radix>
HF_INLINE void run_item(const Block &block, const hf_gpu_step &step, int actions, unsigned item) {
    Site site = locate(block, step.walk, item);
    if (actions & HF_STEP_UNFOLD)
        site.has_twins = site.index[0] == 0 || 2 * site.index[0] == step.weight;
    else if (actions & HF_STEP_STORE &&
             program(block).side[HF_SIDE_STORE].features & HF_IO_TILE_MIRROR)
        site.has_twins = is_paired_lane(block, site.index[0]);
    const bool by_mirror = actions & HF_STEP_UNFOLD && is_dropped(block, site.index[0]);
    Site held = site;
    held.index[0] = by_mirror ? step.weight - site.index[0] : site.index[0];
    const Slots tile = tile_slots(block, step, actions, held);
    Pair registers[Radix ? Radix : 1] = {};
    const Slots slots = Radix ? Slots{&registers->re, 1} : tile;

    const bool is_real = actions & HF_STEP_REAL, transforms = actions & BUTTERFLIES;
    const int radix = Radix ? Radix : step.radix;
    const Form sample_form = !is_real ? COMPLEX : transforms ? PACKED : SINGLE;
    const Run samples = {step, site, slots, sample_form, radix};
    const Run bins = {step, site, slots, COMPLEX, is_real ? radix / 2 + 1 : radix};
    const Run first = (actions & BUTTERFLIES) == HF_STEP_DIT ? bins : samples;
    Run last = (actions & BUTTERFLIES) == HF_STEP_DIF ? bins : samples;

    if (actions & HF_STEP_LOAD) {
        transfer<HF_SIDE_LOAD>(block, first);
        twiddle_run<HF_SIDE_LOAD>(block, first);
    } else if (Radix) {
        copy_slots(tile, slots, first);
    }
    HF_UNROLL_IF_SPECIAL for (int turn = 0; turn < 2; turn++) {
        const int own = turn ? HF_STEP_DIT : HF_STEP_DIF;
        if (turn && actions & HF_STEP_MULTIPLY)
            transfer<HF_SIDE_FILTER>(block, bins);
        if (!(actions & own))
            continue;
        const Butterfly b = butterfly_at(block, step, (actions & ~BUTTERFLIES) | own, held, slots);
        if constexpr (Radix != 0)
            run_butterfly<Radix>(b);
        else
            run_any_butterfly<HF_DOUBLE>(radix, b);
    }
    if (actions & HF_STEP_UNFOLD)
        last.slots = reversed_if<Radix>(by_mirror, slots, radix);
    if (actions & HF_STEP_STORE) {
        twiddle_run<HF_SIDE_STORE>(block, last);
        transfer<HF_SIDE_STORE>(block, last);
    } else if (Radix) {
        copy_slots(slots, tile, last);
    }
    if ((actions & (HF_STEP_LOAD | HF_STEP_PLACED | HF_STEP_REAL)) ==
        (HF_STEP_LOAD | HF_STEP_PLACED)) {
        const int distance = twin_distance(block, site.index[0]);
        if (distance)
            copy_slots(slots, Slots{tile.at + 2 * distance, tile.stride}, last);
    }
}

#ifdef HF_PROGRAM
/* Small items go several at a time, which keeps more reads in flight. */
template <int Number> HF_INLINE void run_rounds(const Block &block) {
    constexpr hf_gpu_step STEP = PROGRAM.step[Number];
    constexpr int THREADS = PROGRAM.threads, LOADS_REALS = HF_STEP_LOAD | HF_STEP_REAL;
    constexpr int SIZE =
        (STEP.actions & LOADS_REALS) == LOADS_REALS ? (STEP.radix + 1) / 2 : STEP.radix;
    constexpr int TOGETHER = SIZE > 8 ? 1 : 16 / SIZE;
    /* A test in each round would keep them apart, but a last round of its own is more code. */
    constexpr bool PEELS = TOGETHER > 1 || STEP.items % THREADS == 0;
    constexpr int ROUNDS = (STEP.items + (PEELS ? 0 : THREADS - 1)) / THREADS;
    const hf_gpu_step &step = PROGRAM.step[Number];
    HF_UNROLL_BY(TOGETHER) for (int round = 0; round < ROUNDS; round++) {
        const unsigned item = block.thread + round * THREADS;
        if (PEELS || item < STEP.items)
            run_item<STEP.radix>(block, step, STEP.actions, item);
    }
    if constexpr (ROUNDS * THREADS < STEP.items)
        if (block.thread < STEP.items % THREADS)
            run_item<STEP.radix>(block, step, STEP.actions, block.thread + ROUNDS * THREADS);
}

template <int Number> HF_INLINE void run_steps_from(const Block &block) {
    constexpr hf_gpu_step STEP = PROGRAM.step[Number];
    const hf_gpu_step &step = PROGRAM.step[Number];
    __syncthreads();
    if constexpr (STEP.actions & HF_STEP_OVERLAP_ADD) {
        overlap_add<STEP.radix>(block, step);
    } else if constexpr (STEP.actions & HF_STEP_PRIME) {
        run_prime_pass<STEP.width>(block, step, STEP.actions);
    } else {
        run_rounds<Number>(block);
    }
    if constexpr (Number == 0 && PROGRAM.prefetches)
        prefetch_tile(block, blockIdx.x + block.arguments.prefetch.distance);
    if constexpr (Number + 1 < PROGRAM.step_count)
        run_steps_from<Number + 1>(block);
}

HF_INLINE void run_steps(const Block &block) { run_steps_from<0>(block); }
#else
/* One loop over steps and their rounds. From an inner loop the compiler would hoist what every kind
 * of step needs, and spill it. */
HF_INLINE void run_steps(const Block &block) {
    HF_UNROLL_BY(1) for (int number = 0, first = 0; number < block.program.step_count;) {
        const hf_gpu_step &step = block.program.step[number];
        if (!first)
            __syncthreads();
        const bool by_items = !(step.actions & (HF_STEP_OVERLAP_ADD | HF_STEP_PRIME));
        if (by_items && first + int(block.thread) < step.items)
            run_item<0>(block, step, step.actions, first + block.thread);
        else if (step.actions & HF_STEP_OVERLAP_ADD)
            overlap_add<4>(block, step);
        else if (step.actions & HF_STEP_PRIME)
            run_prime_pass<HF_PRIME_WIDTH>(block, step, step.actions);
        first = by_items && first + thread_count() < step.items ? first + thread_count() : 0;
        number += !first;
    }
}
#endif

HF_INLINE Pair *shared_memory() {
#ifdef HF_SIMULATED
    return static_cast<Pair *>(simulated_shared_memory());
#else
    extern __shared__ Pair shared[];
    return shared;
#endif
}

/* A launch of tier 2 may overlap the end of the kernel ahead of it, and the next may overlap ours.
 */
HF_INLINE void wait_for_previous_kernel() {
#if defined(HF_PROGRAM) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

HF_INLINE unsigned thread_number() {
    const unsigned thread = threadIdx.x;
#ifdef HF_PROGRAM
    __builtin_assume(thread < PROGRAM.threads);
#endif
    return thread;
}

HF_INLINE void run_block(const hf_gpu_arguments &arguments, const hf_gpu_program &program) {
    const unsigned lines = program.lines, first_line = first_line_of(arguments, blockIdx.x, lines);
    const unsigned stretch = arguments.lines.stretch;
    const unsigned left = stretch ? stretch - first_line % arguments.lines.count[0]
                                  : arguments.lines.total - first_line;
    const Block block = {arguments, program, shared_memory(), thread_number(),
                         int(lines == 1 || left > lines ? lines : left)};
    /* Frames may read their rows' lengths. Other lines are placed while the previous kernel ends.
     */
    const bool reads_memory = program.fields >> HF_FIELD_FRAME & 1;
    if (reads_memory)
        wait_for_previous_kernel();
    place_lines(block, first_line);
    if (!reads_memory)
        wait_for_previous_kernel();
    run_steps(block);
}

} // namespace

#ifdef HF_PROGRAM
extern "C" __global__ void __launch_bounds__(PROGRAM.threads, PROGRAM.resident_blocks)
    hf_tile(const __grid_constant__ hf_gpu_arguments arguments) {
    run_block(arguments, PROGRAM);
}
#else
extern "C" __global__ void __launch_bounds__(HF_GENERAL_THREADS, 1)
    HF_KERNEL(const __grid_constant__ hf_gpu_launch launch) {
    run_block(launch.arguments, launch.program);
}
#endif
