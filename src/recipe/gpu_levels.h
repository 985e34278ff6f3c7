/* How one axis is cut into trips through memory: in one tile, in several levels whose lengths
 * multiply to the axis's, or as Bluestein's convolution of a longer length. */
#ifndef HF_RECIPE_GPU_LEVELS_H
#define HF_RECIPE_GPU_LEVELS_H

#include "recipe/gpu_tile.h"

enum { HF_GPU_LEVELS = 6 };

typedef struct hf_gpu_axis_needs {
    int64_t n;
    bool is_real, is_double;
    bool columns[2]; /* the axis is not the fastest in memory: among the samples, among the bins */
    int channels;    /* as a tile has them */
    bool round_trip;
    bool single_tile; /* frames */
    hf_gpu_size size;
    hf_gpu_budget budget;
} hf_gpu_axis_needs;

typedef struct hf_gpu_level {
    int n;
    hf_gpu_radices radices; /* of another length than n, for Bluestein within the tile */
} hf_gpu_level;

typedef struct hf_gpu_levels {
    int64_t length; /* the levels' product: more than n for Bluestein over several trips */
    int count;
    hf_gpu_level level[HF_GPU_LEVELS];
    int channels; /* in the one tile, which then takes whole rows of them; or 0 */
} hf_gpu_levels;

hf_gpu_levels hf_gpu_choose_levels(const hf_gpu_axis_needs *needs);

/* Whether so many lines of this length fit one block, without Bluestein. */
bool hf_gpu_fits(const hf_gpu_axis_needs *needs, int lines);

#endif
