/* The little of a problem's strides and batch that a GPU recipe depends on, and so its key holds.
 */
#ifndef HF_RECIPE_GPU_LAYOUT_H
#define HF_RECIPE_GPU_LAYOUT_H

#include "problem/key.h"
#include "problem/problem.h"
#include "recipe/gpu_tile.h"

enum { HF_BATCH_IS_FASTEST = -1 };

typedef struct hf_gpu_layout {
    int fastest[2]; /* the axis with the least stride in x and in y, or HF_BATCH_IS_FASTEST */
    bool unit[2];   /* whether that stride is 1 */
    hf_gpu_size size;
} hf_gpu_layout;

/* The problem itself, or in `room` one that gives the same result with less work. */
const hf_problem *hf_gpu_problem(const hf_problem *problem, hf_problem *room);

hf_gpu_layout hf_gpu_layout_of(const hf_problem *problem);
void hf_gpu_key(const hf_problem *problem, hf_key *key);

/* How many lines are interleaved within axis i, if they are too few for columns; or 0. */
int hf_gpu_axis_channels(const hf_problem *problem, int i);
/* How many indices axis i has on x's side (0) or y's (1). */
int64_t hf_gpu_indices(const hf_problem *problem, int i, int side);
/* 0 if those indices are just the elements in memory, or else the features that map them. */
int hf_gpu_span_features(const hf_problem *problem, int i, int side);

static inline const hf_side *hf_gpu_side_of(const hf_axis *axis, int side) {
    return side ? &axis->y : &axis->x;
}

/* Whether that side is a row of samples that frames are cut from or added into. */
static inline bool hf_gpu_holds_row(const hf_problem *problem, int side) {
    return problem->framing == HF_OVERLAP_SAVE || problem->framing == (side ? HF_ISTFT : HF_STFT);
}

#endif
