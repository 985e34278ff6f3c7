/* How a GPU computes a problem, as plain data: stages, each of which transforms up to three axes in
 * one or more trips through memory.
 *
 * Between stages the data lies in the work buffer, which is y where that has room. Between the
 * trips of a long axis it lies in the split buffer, indexed by the levels' digits, first level
 * slowest. */
#ifndef HF_RECIPE_GPU_RECIPE_H
#define HF_RECIPE_GPU_RECIPE_H

#include "recipe/gpu_layout.h"
#include "recipe/gpu_levels.h"

/* Short names, for the code that writes and runs recipes. */
enum { LOAD = HF_SIDE_LOAD, STORE = HF_SIDE_STORE, FILTER = HF_SIDE_FILTER };

typedef enum hf_gpu_buffer {
    HF_BUFFER_X,
    HF_BUFFER_Y,
    HF_BUFFER_WORK,
    HF_BUFFER_SPLIT,
    HF_BUFFER_H,
    HF_BUFFER_WINDOW,
    HF_BUFFER_SPECTRUM, /* of Bluestein's chirp */
    HF_BUFFER_NONE
} hf_gpu_buffer;

/* A part of a long axis that lies across a trip's lines. */
typedef struct hf_gpu_part {
    int64_t count;
    int64_t index[HF_SIDES]; /* its weight in each side's logical index */
    int64_t twiddle;
} hf_gpu_part;

typedef struct hf_gpu_trip {
    hf_gpu_tile tile;
    hf_gpu_buffer buffer[HF_SIDES];
    int part_count;
    hf_gpu_part part[HF_GPU_LEVELS];
    int64_t twiddle_length;
    int chirp_length;   /* Bluestein within the tile: the length that it transforms */
    bool doubles_pairs; /* its input is half of a Hermitian spectrum */
} hf_gpu_trip;

typedef struct hf_gpu_stage {
    int rank;
    int axis[HF_TILE_AXES]; /* the problem's */
    hf_gpu_flow flow;
    bool is_real;
    hf_gpu_buffer buffer[2];
    bool applies_spans[2];  /* else all the bins are there */
    int64_t n;              /* of axis 0 */
    int64_t first_length;   /* of its first level */
    int64_t split_length;   /* 0 in a stage of one trip */
    bool split_has_columns; /* the dimensions faster than the axis stay so in the split buffer */
    bool long_bluestein;
    int trip_count;
    hf_gpu_trip *trips;
} hf_gpu_stage;

/* How many indices its axis 0 has on the load's side or the store's. */
static inline int64_t hf_gpu_stage_indices(const hf_gpu_stage *stage, int side) {
    const bool has_bins =
        stage->flow == (side == HF_SIDE_LOAD ? HF_FLOW_BACKWARD : HF_FLOW_FORWARD);
    return stage->is_real && has_bins ? stage->n / 2 + 1 : stage->n;
}

typedef struct hf_gpu_recipe {
    int stage_count;
    hf_gpu_stage *stages;
} hf_gpu_recipe;

/* Every unframed C2C, R2C and C2R problem, and those others that fuse into the trips. */
bool hf_gpu_accepts(const hf_problem *problem, const hf_gpu_budget *budget);
hotfft_status hf_gpu_recipe_make(const hf_problem *problem, const hf_gpu_budget *budget,
                                 hf_gpu_recipe *recipe);
void hf_gpu_recipe_free(hf_gpu_recipe *recipe);

/* ---- A stage's trips ---- */

/* What a stage loads and stores, apart from how it is cut into trips. */
typedef struct hf_gpu_ends {
    hf_gpu_tile tile; /* as if the stage were one trip, with its axes 1 and 2 filled in */
    hf_gpu_buffer filter;
} hf_gpu_ends;

hotfft_status hf_gpu_write_trips(const hf_gpu_ends *ends, const hf_gpu_levels *levels,
                                 hf_gpu_stage *stage);
/* The stage that makes the spectrum which trip `index` multiplies by, in the order that it reads.
 */
hotfft_status hf_gpu_spectrum_stage(const hf_gpu_stage *stage, int index, hf_gpu_stage *spectrum);

#endif
