/* Turns a tile and its layout in shared memory into steps. */
#ifndef HF_RECIPE_GPU_STEPS_H
#define HF_RECIPE_GPU_STEPS_H

#include "recipe/gpu_tile.h"

/* Axis 0 lies fastest and the lines slowest; within an axis, the last digit lies fastest. */
typedef struct hf_gpu_shape {
    int lines;
    /* Elements left out against bank conflicts, after all the values of each digit: for the first
     * digit, that is after the whole axis. */
    int padding[HF_TILE_AXES][HF_GPU_PASSES];
    /* Whether a load or store gets a step of its own, to run through memory in order, or else is
     * part of the pass beside it. */
    bool apart[2];
    int prime_width; /* the most pairs of outputs that one thread sums in a prime pass */
    int store_run;   /* the most elements in an item of such a store */
} hf_gpu_shape;

/* Fills everything but the threads. Returns the table's size, or -1 if paddings have split the
 * walks into more digits than a program holds. */
int hf_gpu_write_steps(const hf_gpu_tile *tile, const hf_gpu_shape *shape, hf_gpu_program *program);

#endif
