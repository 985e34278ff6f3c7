/* Going through the steps of a staged problem.
 *
 * One description of the steps serves every purpose: the same walk makes the key, builds the plan,
 * adds up the scratch, explains and runs. The steps depend on the job alone, never on addresses,
 * and the plan is the list of what they need, in their order. */
#ifndef HF_BACKEND_STAGED_WALK_H
#define HF_BACKEND_STAGED_WALK_H

#include "backend/backend.h"
#include "backend/staged/launch.h"
#include "base/integer.h"
#include "base/status.h"
#include "problem/dtype.h"

#include <stdckdint.h>

/* Keeps a function's hf_problem, which is 10 KiB, out of its caller's stack frame. */
#define HF_OWN_FRAME [[gnu::noinline]]

typedef enum hf_base { HF_IN_X, HF_IN_Y, HF_IN_SCRATCH } hf_base;

/* Scratch that a step reads is never read again. */
typedef struct hf_buffer {
    hf_base base;
    int64_t offset; /* in bytes */
} hf_buffer;

typedef enum hf_purpose { HF_KEY, HF_BUILD, HF_SIZE, HF_EXPLAIN, HF_RUN } hf_purpose;

typedef struct hf_staged_part hf_staged_part;

typedef struct hf_walk {
    hf_purpose purpose;
    const hf_backend *backend;
    const hf_job *job;
    hf_staged_part **next; /* the plan's link to the part that the next step needs */
    int64_t top, peak;     /* of the scratch, which is used as a stack */
    int64_t plan_bytes;
    hf_key *key;
    hf_text *text;
    hf_operands operands; /* zero unless running */
    char *scratch;
    hf_stage_draft *draft;
} hf_walk;

/* ---- Steps ---- */

/* Freed when the hf_walk_problem that is under way returns. */
hf_buffer hf_walk_buffer(hf_walk *walk, int64_t elements, hotfft_dtype dtype);

/* `hermitian`: for C2R, x is known to be so. */
bool hf_walk_accepts(const hf_walk *walk, const hf_problem *problem, hf_buffer x, hf_buffer y,
                     bool hermitian);
hotfft_status hf_walk_transform(hf_walk *walk, const hf_problem *problem, hf_buffer x, hf_buffer y,
                                bool hermitian);

/* Starts a stage in walk->draft; hf_walk_stage ends it. */
hf_stage *hf_walk_begin(hf_walk *walk, hf_stage_op op, hf_buffer from, hotfft_dtype from_dtype,
                        hf_buffer to, hotfft_dtype to_dtype);
hotfft_status hf_walk_stage(hf_walk *walk);

/* A table of exp(-2 pi i (first + step * k) / period) for k below count; nullptr if empty. */
typedef struct hf_twiddles {
    int64_t count, first, step, period;
} hf_twiddles;

hotfft_status hf_walk_twiddles(hf_walk *walk, hf_twiddles twiddles, const void **table);

/* ---- Problems as steps ---- */

/* Any problem, whose batch list is made canonical first. */
hotfft_status hf_walk_problem(hf_walk *walk, hf_problem *problem, hf_buffer x, hf_buffer y);

/* The ways of taking apart a problem that the back end has declined. */
hotfft_status hf_walk_framed(hf_walk *walk, const hf_problem *p, hf_buffer x, hf_buffer y);
hotfft_status hf_walk_filter(hf_walk *walk, const hf_problem *p, hf_buffer x, hf_buffer y);
hotfft_status hf_walk_groups(hf_walk *walk, const hf_problem *p, int group_size, hf_buffer x,
                             hf_buffer y);
hotfft_status hf_walk_trig(hf_walk *walk, const hf_problem *p, hf_buffer x, hf_buffer y);
hotfft_status hf_walk_dense(hf_walk *walk, const hf_problem *p, hf_buffer x, hf_buffer y);

enum { HF_DENSE_RANK = 3 }; /* what every back end takes */

/* Between an end of p, of up to that rank, and the same end of `whole`, which has every index. */
hotfft_status hf_walk_load(hf_walk *walk, const hf_problem *p, const hf_problem *whole, hf_buffer x,
                           hf_buffer to, double scale);
hotfft_status hf_walk_store(hf_walk *walk, const hf_problem *p, const hf_problem *whole,
                            hf_buffer from, hf_buffer y, double scale);

/* ---- Slices of the batch ---- */

/* One index of each batch dimension before this one, and `count` of it. -1 is the whole batch. */
typedef struct hf_slice {
    int dimension;
    int64_t count;
} hf_slice;

static inline int64_t hf_slice_count(const hf_problem *p, const hf_slice *slice, int dimension) {
    return dimension < slice->dimension    ? 1
           : dimension == slice->dimension ? slice->count
                                           : p->batch[dimension].count;
}

/* Only its stages may touch x and y, whose alignment varies from slice to slice. */
typedef hotfft_status hf_slice_walker(hf_walk *walk, const hf_problem *p, const hf_slice *slice,
                                      hf_buffer x, hf_buffer y);

/* For a problem of one axis, with no aux. Each of the batch takes about `item_bytes` of scratch. */
hotfft_status hf_walk_slices(hf_walk *walk, const hf_problem *p, int64_t item_bytes,
                             hf_slice_walker *walker, hf_buffer x, hf_buffer y);

/* ---- Making a step's problem from its parent ---- */

typedef enum hf_end { HF_X, HF_Y } hf_end;

/* The same axes and batches, unframed and unscaled, with no aux strides. */
void hf_derive(hf_problem *sub, const hf_problem *p, hf_kind kind);
/* Gives one end a dense layout of this type, and returns its elements. A native engine takes any
 * layout, and gets that of the problem's y; a vendor gets the batches outside the axes. */
int64_t hf_pack(const hf_walk *walk, hf_problem *sub, hf_end end, hotfft_dtype dtype);
/* As hf_pack, with every index of every axis present, and no conjugation. */
int64_t hf_pack_whole(const hf_walk *walk, hf_problem *sub, hf_end end, hotfft_dtype dtype);

static inline const hf_side *hf_side_at(const hf_problem *p, int axis, hf_end end) {
    return end == HF_X ? &p->axis[axis].x : &p->axis[axis].y;
}

/* Sizes past any machine's memory stop growing, and then fail to be allocated. */
static inline int64_t hf_saturated_product(int64_t a, int64_t b) {
    const int64_t most = INT64_C(1) << 54;
    int64_t product;
    return ckd_mul(&product, a, b) ? most : hf_min(product, most);
}

static inline void hf_set_scale(hf_stage *stage, double scale, bool conjugate) {
    stage->scale_re = scale;
    stage->scale_im = conjugate ? -scale : scale;
}

#endif
