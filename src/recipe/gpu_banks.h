/* Keeping the threads of a warp on different banks of shared memory. */
#ifndef HF_RECIPE_GPU_BANKS_H
#define HF_RECIPE_GPU_BANKS_H

#include "recipe/gpu_tile.h"

/* Puts the digits of each step's walk in the order with the fewest conflicts, as far as global
 * memory leaves a choice. Returns the cycles that an element then takes, summed over its accesses.
 */
double hf_gpu_order_walks(const hf_gpu_tile *tile, hf_gpu_program *program);

#endif
