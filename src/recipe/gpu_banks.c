#include "recipe/gpu_banks.h"

#include "base/integer.h"

#include <string.h>

enum { BANK_ROW_BYTES = 128, MOST_BANKS = 32, SAMPLED_ITEMS = 192 };

static int position_in(const hf_gpu_program *program, hf_gpu_walk walk, int item, int *index) {
    int position = 0;
    for (int d = walk.first; d < walk.first + walk.count && item; d++) {
        const hf_gpu_digit *digit = &program->digit[d];
        position += item % digit->count * digit->stride;
        *index += digit->axis == 0 ? item % digit->count * digit->weight : 0;
        item /= digit->count;
    }
    return position;
}

static bool moves_reals(const hf_gpu_step *step) {
    return step->actions & HF_STEP_PLACED && step->actions & HF_STEP_REAL;
}

/* Of the item's first element, in the numbers that the step moves. */
static int item_position(const hf_gpu_program *program, const hf_gpu_step *step, int item) {
    int index = 0, unused = 0;
    const int position = position_in(program, step->walk, item, &index);
    if (!(step->actions & HF_STEP_PLACED))
        return position;
    if (moves_reals(step)) {
        const int rest = program->length / program->first_radix, first = index / rest;
        const int paired = first / 2 * rest + index % rest;
        return 2 * (position + position_in(program, program->sample_places, paired, &unused)) +
               first % 2;
    }
    if (2 * (index % program->first_radix) > program->first_radix)
        index = (step->actions & HF_STEP_UNFOLD ? step->weight : program->length) - index;
    return position + position_in(program, program->bin_places, index, &unused);
}

/* For one access, judged by the step's first items: 1 without conflicts. */
static double cycles_of(const hf_gpu_program *program, const hf_gpu_step *step) {
    const int banks =
        BANK_ROW_BYTES / hf_gpu_complex_bytes(program->is_double) * (moves_reals(step) ? 2 : 1);
    const int items = (int)hf_min(step->items, SAMPLED_ITEMS);
    int cycles = 0;
    for (int first = 0; first < items; first += banks) {
        int users[MOST_BANKS] = {}, last[MOST_BANKS] = {}, worst = 0;
        for (int item = first; item < hf_min(first + banks, items); item++) {
            const int position = item_position(program, step, item), bank = position % banks;
            users[bank] += !users[bank] || last[bank] != position;
            last[bank] = position;
            worst = (int)hf_max(worst, users[bank]);
        }
        cycles += worst;
    }
    return cycles / (double)hf_ceil_div(items, banks);
}

/* The leading digits that keep a warp on neighbouring addresses in global memory. Those after them
 * do too, unless the step's own elements come between. */
static int digits_in_memory_order(const hf_gpu_tile *tile, const hf_gpu_program *program,
                                  const hf_gpu_step *step) {
    if (!(step->actions & (HF_STEP_LOAD | HF_STEP_STORE | HF_STEP_MULTIPLY)))
        return 0;
    const int fastest = tile->fastest[step->actions & HF_STEP_STORE ? HF_SIDE_STORE : HF_SIDE_LOAD];
    if (step->actions & HF_STEP_PLACED || (fastest != HF_LINE && fastest != step->axis))
        return step->walk.count;
    int count = tile->channels ? 1 : 0;
    while (count < step->walk.count && program->digit[step->walk.first + count].axis == fastest)
        count++;
    return count;
}

static void move_forward(hf_gpu_digit *digits, int from, int to) {
    const hf_gpu_digit moved = digits[from];
    memmove(&digits[to + 1], &digits[to], (from - to) * sizeof moved);
    digits[to] = moved;
}

/* Tries each pair of free digits as the first two, which are most of a warp. */
static double order_walk(hf_gpu_program *program, const hf_gpu_step *step, int fixed) {
    hf_gpu_digit *digits = &program->digit[step->walk.first + fixed];
    const int count = step->walk.count - fixed;
    double least = cycles_of(program, step);
    if (count < 2)
        return least;
    hf_gpu_digit given[HF_PROGRAM_DIGITS], best[HF_PROGRAM_DIGITS];
    const size_t bytes = count * sizeof *digits;
    memcpy(given, digits, bytes);
    memcpy(best, digits, bytes);
    for (int first = 0; first < count; first++)
        for (int second = 1; second < count && least > 1; second++) {
            memcpy(digits, given, bytes);
            move_forward(digits, first, 0);
            move_forward(digits, second, 1);
            const double cycles = cycles_of(program, step);
            if (cycles < least) {
                least = cycles;
                memcpy(best, digits, bytes);
            }
        }
    memcpy(digits, best, bytes);
    return least;
}

double hf_gpu_order_walks(const hf_gpu_tile *tile, hf_gpu_program *program) {
    double total = 0;
    for (const hf_gpu_step *step = program->step; step < program->step + program->step_count;
         step++) {
        const int accesses = !(step->actions & HF_STEP_LOAD) + !(step->actions & HF_STEP_STORE);
        total += accesses * order_walk(program, step, digits_in_memory_order(tile, program, step));
    }
    return total;
}
