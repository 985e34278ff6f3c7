/* The rules for a launch's shape: lines, padding and threads. None changes a result's bits. */
#include "recipe/gpu_tile.h"

#include "base/integer.h"
#include "recipe/gpu_banks.h"
#include "recipe/gpu_steps.h"

#include <assert.h>
#include <math.h>

enum { WARP = 32, REGISTER_FILE = 65536, RESERVED_SHARED = 1024 };
enum { SMALL_TILE_BYTES = 6 << 10, TILE_BYTES = 20 << 10 };

static int element_bytes(const hf_gpu_tile *tile, int side) {
    const int features = tile->side[side].features;
    const int part = features & (HF_IO_HALF | HF_IO_BFLOAT) ? 2 : tile->is_double ? 8 : 4;
    return features & HF_IO_COMPLEX ? 2 * part : part;
}

static bool has_columns(const hf_gpu_tile *tile) {
    return tile->fastest[0] == HF_LINE || tile->fastest[1] == HF_LINE;
}

/* A pass that loads or stores runs through memory in pieces, one for each element of its butterfly.
 * Short pieces waste sectors: L1 makes up for that on a load, but nothing does on a store. */
static bool goes_apart(const hf_gpu_tile *tile, int side, bool special) {
    const bool has_bins = tile->flow == (side == HF_SIDE_LOAD ? HF_FLOW_BACKWARD : HF_FLOW_FORWARD);
    const int axis = has_bins ? tile->rank - 1 : 0;
    if (tile->fastest[side] != axis)
        return false;
    const hf_gpu_radices *radices = &tile->axis[axis];
    int piece = radices->length / radices->radix[has_bins ? radices->count - 1 : 0];
    if (has_bins && tile->is_real && axis == 0 && radices->count > 1) {
        piece = radices->radix[0] / 2 + 1;
        if (special && side == HF_SIDE_STORE)
            return true;
    }
    /* A step of its own costs real samples twice as much, since it moves them one by one. */
    const bool is_complex = tile->side[side].features & HF_IO_COMPLEX;
    const int enough = side == HF_SIDE_STORE && special && is_complex ? 128 : 32;
    return piece * hf_gpu_channels(tile) * element_bytes(tile, side) < enough;
}

/* Odd strides are free of conflicts wherever a half warp stays within one digit. */
static void pad_to_odd(const hf_gpu_tile *tile, hf_gpu_shape *shape, int *footprint) {
    int unit = 1;
    for (int a = 0; a < tile->rank; a++) {
        const hf_gpu_radices *radices = &tile->axis[a];
        const int first = radices->radix[0], stride = unit * (radices->length / first);
        shape->padding[a][1] = radices->count > 1 && stride % 2 == 0;
        unit = (stride + shape->padding[a][1]) * (a == 0 && tile->is_real ? first / 2 + 1 : first);
        shape->padding[a][0] =
            unit % 2 == 0 && (radices->count == 1 || has_columns(tile) || tile->channels);
        unit += shape->padding[a][0];
    }
    *footprint = unit;
}

static int bytes_of_line(bool is_double, int footprint) {
    return footprint * hf_gpu_complex_bytes(is_double) + 16;
}

/* Columns want a whole cache line, even at one block a multiprocessor, unless that leaves too few
 * blocks. Rows seldom start on one, so more is better while there is room. */
int hf_gpu_column_lines(const hf_gpu_budget *budget, hf_gpu_size size, bool is_double, int bytes,
                        int footprint) {
    const int line_bytes = bytes_of_line(is_double, footprint);
    const int two_blocks = budget->shared_per_multiprocessor / 2 - 2 * RESERVED_SHARED;
    int lines = (size == HF_GPU_SMALL ? 64 : 128) / bytes;
    if (size == HF_GPU_LARGE && 2 * lines * line_bytes <= two_blocks)
        lines *= 4 * lines * line_bytes <= two_blocks / 2 ? 4 : 2;
    while (size <= HF_GPU_MODEST && lines * line_bytes > 2 * TILE_BYTES &&
           lines * hf_gpu_complex_bytes(is_double) > 64)
        lines /= 2;
    while (lines > 1 && footprint > hf_gpu_room(budget, is_double, lines))
        lines /= 2;
    return lines;
}

static int choose_lines(const hf_gpu_tile *tile, int footprint) {
    const int target = tile->size == HF_GPU_SMALL ? SMALL_TILE_BYTES : TILE_BYTES;
    int lines = hf_gpu_channels(tile);
    while (2 * lines * bytes_of_line(tile->is_double, footprint) <= target && 2 * lines <= 1024)
        lines *= 2;
    for (int side = 0; side < 2; side++)
        if (tile->fastest[side] == HF_LINE)
            lines =
                (int)hf_max(lines, hf_gpu_column_lines(&tile->budget, tile->size, tile->is_double,
                                                       element_bytes(tile, side), footprint));
    while (lines > hf_gpu_channels(tile) &&
           footprint > hf_gpu_room(&tile->budget, tile->is_double, lines))
        lines /= 2;
    if (tile->hop) {
        /* The halo's frames are computed twice. */
        const int overlap = (int)hf_ceil_div(tile->axis[0].length, tile->hop);
        lines = (int)hf_max(lines, overlap * (tile->size == HF_GPU_SMALL ? 2 : 4));
        while (footprint > hf_gpu_room(&tile->budget, tile->is_double, lines))
            lines--;
    }
    return lines;
}

static int blocks_by_shared(const hf_gpu_tile *tile, const hf_gpu_program *program) {
    const int bytes = hf_gpu_shared_bytes(program);
    return bytes > tile->budget.shared_per_block
               ? 0
               : (int)hf_max(1, tile->budget.shared_per_multiprocessor / (bytes + RESERVED_SHARED));
}

/* Growth counts against a padding, since it can cost a resident block. */
static double padding_cost(const hf_gpu_tile *tile, const hf_gpu_shape *shape,
                           hf_gpu_program *program) {
    if (hf_gpu_write_steps(tile, shape, program) < 0 || !blocks_by_shared(tile, program))
        return INFINITY;
    return hf_gpu_order_walks(tile, program) + 6 * log(program->elements) +
           4.0 / blocks_by_shared(tile, program);
}

/* Improves one padding at a time. */
static void pad_by_search(const hf_gpu_tile *tile, hf_gpu_shape *shape, hf_gpu_program *program) {
    double best = INFINITY;
    for (int a = 0; a < 2 * tile->rank; a++)
        for (int level = tile->axis[a % tile->rank].count - 1; level >= 0; level--) {
            int *padding = &shape->padding[a % tile->rank][level], chosen = *padding;
            for (*padding = 0; *padding < 16; ++*padding) {
                const double cost = padding_cost(tile, shape, program);
                if (cost < best) {
                    best = cost;
                    chosen = *padding;
                }
            }
            *padding = chosen;
        }
}

/* ---- Threads ---- */

/* The complex values that a thread holds at once. */
static int values_held(const hf_gpu_step *step, bool is_double) {
    if (step->width)
        return 3 * step->width + 3;
    /* Half the outputs of a real pass are dropped, but not all that leads to them. */
    if (step->actions & HF_STEP_REAL && step->radix > 16)
        return step->radix % 2 ? step->radix : step->radix * 3 / 4;
    /* A prime's outputs come in pairs, of which one waits while all the inputs are still needed. */
    return step->radix > hf_gpu_register_radix(is_double) ? step->radix * 3 / 2 : step->radix;
}

static int registers_needed(const hf_gpu_tile *tile, const hf_gpu_program *program) {
    int values = 8;
    for (int i = 0; i < program->step_count; i++)
        values = (int)hf_max(values, values_held(&program->step[i], tile->is_double));
    /* Only small butterflies between plain loads and stores get by with few more. */
    constexpr int PLAIN =
        HF_IO_COMPLEX | HF_IO_UNIT_STRIDE | HF_IO_SPAN | HF_IO_CONJUGATE | HF_IO_SCALE;
    const int features = tile->side[HF_SIDE_LOAD].features | tile->side[HF_SIDE_STORE].features |
                         tile->side[HF_SIDE_FILTER].features;
    const int spare =
        values > 16 || features & ~PLAIN || tile->flow == HF_FLOW_ROUND_TRIP ? 32 : 24;
    return (int)hf_round_up(values * hf_gpu_complex_bytes(tile->is_double) / 4 + spare, 8);
}

/* One block's time if nothing else ran, in instructions. */
static double block_time(const hf_gpu_program *program, int threads) {
    double time = 0;
    for (const hf_gpu_step *step = program->step; step < program->step + program->step_count;
         step++) {
        if (step->width) {
            const int shares = (int)hf_ceil_div(step->radix / 2, step->width);
            time += (double)hf_ceil_div(step->items, threads / shares) * step->radix *
                    (2 * step->width + 5);
            continue;
        }
        const int butterflies = !!(step->actions & HF_STEP_DIF) + !!(step->actions & HF_STEP_DIT);
        const double latency = step->actions & HF_STEP_LOAD ? 300 * fmin(1, step->radix / 16.0) : 0;
        time += (double)hf_ceil_div(step->items, threads) *
                (20 + latency + step->radix * (5 + 15 * butterflies));
    }
    return time;
}

static void choose_threads(const hf_gpu_tile *tile, bool special, hf_gpu_program *program) {
    const int registers = special ? registers_needed(tile, program) : 128;
    const int most = (int)hf_min(1024, REGISTER_FILE / registers / (4 * WARP) * (4 * WARP));
    double best = 0;
    for (int threads = WARP; threads <= most; threads += WARP) {
        const int by_registers = REGISTER_FILE / registers / (4 * WARP) * (4 * WARP) / threads;
        const int blocks = (int)hf_min(hf_min(blocks_by_shared(tile, program), by_registers), 16);
        /* A small call ends when its slowest block does. */
        const double at_once = tile->size == HF_GPU_SMALL ? pow(blocks, 0.25) : pow(blocks, 0.9);
        /* With few blocks, nothing computes while they wait for memory or at a barrier. */
        const double rate = at_once / (1 + 0.4 / blocks) / block_time(program, threads);
        if (rate > best) {
            best = rate;
            program->threads = threads;
            program->resident_blocks = blocks;
        }
    }
}

static double instructions_per_line(const hf_gpu_tile *tile, const hf_gpu_shape *shape,
                                    hf_gpu_program *program) {
    hf_gpu_write_steps(tile, shape, program);
    double total = 0;
    for (const hf_gpu_step *step = program->step; step < program->step + program->step_count;
         step++) {
        const int butterflies = !!(step->actions & HF_STEP_DIF) + !!(step->actions & HF_STEP_DIT);
        total += (double)hf_ceil_div(step->items, WARP) * step->radix *
                 (6 + butterflies * hf_gpu_butterfly_cost(step->radix));
    }
    return total / shape->lines;
}

/* A costly pass of few items may leave much of its last warp idle, and less with twice the lines.
 */
static void fill_warps(const hf_gpu_tile *tile, hf_gpu_shape *shape, hf_gpu_program *program) {
    hf_gpu_shape doubled = *shape;
    doubled.lines *= 2;
    const double before = instructions_per_line(tile, shape, program);
    if (hf_gpu_shared_bytes(program) <= TILE_BYTES &&
        instructions_per_line(tile, &doubled, program) < 0.94 * before)
        *shape = doubled;
}

int hf_gpu_compose(const hf_gpu_tile *tile, bool special, hf_gpu_program *program) {
    hf_gpu_shape shape = {.apart = {goes_apart(tile, HF_SIDE_LOAD, special),
                                    goes_apart(tile, HF_SIDE_STORE, special)},
                          .prime_width = HF_PRIME_WIDTH,
                          .store_run = special ? 8 : 16};
    int footprint = 0;
    pad_to_odd(tile, &shape, &footprint);
    shape.lines = choose_lines(tile, footprint);
    /* A small call ends sooner if its prime pass is shared out among some hundreds of threads. */
    if (special && tile->size == HF_GPU_SMALL)
        shape.prime_width = (int)hf_max(2, hf_min(HF_PRIME_WIDTH, shape.lines * footprint / 512));
    if (special && tile->size == HF_GPU_LARGE && !has_columns(tile) && !tile->hop)
        fill_warps(tile, &shape, program);
    if (special)
        pad_by_search(tile, &shape, program);
    const int table_size = hf_gpu_write_steps(tile, &shape, program);
    assert(table_size >= 0);
    if (special)
        hf_gpu_order_walks(tile, program);
    choose_threads(tile, special, program);
    /* Other tiles have enough reads in flight, and lose by it. */
    const bool waits = tile->is_real || program->resident_blocks == 1;
    program->prefetches = special && waits && tile->size != HF_GPU_SMALL &&
                          tile->fastest[HF_SIDE_LOAD] == 0 &&
                          !(tile->side[HF_SIDE_LOAD].features & HF_IO_INDEXED) && !tile->hop;
    return table_size;
}
