/* What one trip through memory computes, and the program that does it. */
#ifndef HF_RECIPE_GPU_TILE_H
#define HF_RECIPE_GPU_TILE_H

#include "recipe/gpu_program.h"
#include "recipe/gpu_radices.h"

/* The limits that the choice of a launch depends on. */
typedef struct hf_gpu_budget {
    int shared_per_block, shared_per_multiprocessor; /* bytes */
} hf_gpu_budget;

/* How much of the GPU a call can fill. Smaller calls get smaller tiles, to have more of them. */
typedef enum hf_gpu_size { HF_GPU_SMALL, HF_GPU_MODEST, HF_GPU_MEDIUM, HF_GPU_LARGE } hf_gpu_size;

typedef enum hf_gpu_flow {
    HF_FLOW_FORWARD,   /* samples to bins */
    HF_FLOW_BACKWARD,  /* bins to samples */
    HF_FLOW_ROUND_TRIP /* to bins, times the filter, and back */
} hf_gpu_flow;

/* Only ints, all initialised, so that it can be hashed and compared as bytes. */
typedef struct hf_gpu_tile {
    int is_double, is_real;
    int flow, size;
    int rank;
    hf_gpu_radices axis[HF_TILE_AXES];
    int fastest[2]; /* the axis, or HF_LINE, that runs through memory: on the load, on the store */
    int channels;   /* lines that are interleaved within that axis, as in stereo sound; or 0 */
    int hop;        /* ends with an overlap-add of frames this far apart */
    int has_window; /* for that overlap-add */
    hf_gpu_side side[HF_SIDES]; /* without the features and offsets that follow from the passes */
    hf_gpu_budget budget;
} hf_gpu_tile;

static inline int hf_gpu_complex_bytes(bool is_double) { return is_double ? 16 : 8; }

static inline int hf_gpu_channels(const hf_gpu_tile *tile) {
    return tile->channels ? tile->channels : 1;
}

/* Complex elements that each of so many lines can have in one block. */
static inline int hf_gpu_room(const hf_gpu_budget *budget, bool is_double, int lines) {
    return (budget->shared_per_block / lines - HF_FIELDS * 8) / hf_gpu_complex_bytes(is_double);
}

/* The lines of a tile that lie side by side in memory, at so many bytes each. */
int hf_gpu_column_lines(const hf_gpu_budget *budget, hf_gpu_size size, bool is_double, int bytes,
                        int footprint);

/* Writes the program for tier 1, or with `special` for tier 2, which takes longer. The two may
 * differ in lines, threads and padding, but not in arithmetic or tables. Returns the table's size
 * in complex elements. */
int hf_gpu_compose(const hf_gpu_tile *tile, bool special, hf_gpu_program *program);

static inline int hf_gpu_shared_bytes(const hf_gpu_program *program) {
    return program->elements * hf_gpu_complex_bytes(program->is_double) +
           __builtin_popcount(program->fields) * program->lines * 8;
}

/* The last thread of a prime pass reads a whole width, however few outputs it has. */
static inline int hf_gpu_prime_roots(int prime) { return prime + 2 * HF_PRIME_WIDTH; }

static inline int hf_gpu_twiddle_rows(int radix) {
    return HF_TWIDDLE_BASE - 1 + (radix - 1) / HF_TWIDDLE_BASE;
}

#endif
