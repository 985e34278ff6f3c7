/* Making a step's problem from its parent. */
#include "backend/staged/walk.h"

#include <string.h>

void hf_derive(hf_problem *sub, const hf_problem *p, hf_kind kind) {
    memcpy(sub, p, offsetof(hf_problem, frames));
    sub->kind = kind;
    sub->inverse = kind == HF_C2R || (kind == HF_C2C && p->inverse);
    sub->framing = HF_UNFRAMED;
    sub->output = HOTFFT_STFT_COMPLEX;
    sub->scale = 1;
    if (!hf_kind_is_cosine(kind)) {
        sub->type = 0;
        sub->orthogonalize = false;
    }
    for (int i = 0; i < p->batch_rank; i++) {
        sub->batch[i] = p->batch[i];
        sub->batch[i].aux_stride = 0;
    }
    for (int i = 0; i < p->rank; i++)
        sub->axis[i] = p->axis[i];
}

static hf_side *side_of(hf_axis *axis, hf_end end) { return end == HF_X ? &axis->x : &axis->y; }

int64_t hf_pack(const hf_walk *walk, hf_problem *sub, hf_end end, hotfft_dtype dtype) {
    struct dimension {
        int64_t order, extent, *stride;
    } dims[HOTFFT_MAX_DIMS + 1];
    const bool like_y = walk->backend->id == HOTFFT_BACKEND_NATIVE;
    const int rank = sub->batch_rank + sub->rank;
    for (int i = 0; i < rank; i++) {
        struct dimension d;
        if (i < sub->batch_rank) {
            hf_batch *batch = &sub->batch[i];
            d = (struct dimension){hf_abs(batch->y_stride), batch->count,
                                   end == HF_X ? &batch->x_stride : &batch->y_stride};
        } else {
            hf_axis *axis = &sub->axis[i - sub->batch_rank];
            hf_side *side = side_of(axis, end);
            d = (struct dimension){hf_abs(axis->y.stride), hf_extent(side), &side->stride};
        }
        int k = i; /* the innermost goes first */
        for (; k > 0 && (!like_y || dims[k - 1].order >= d.order); k--)
            dims[k] = dims[k - 1];
        dims[k] = d;
    }
    int64_t elements = 1;
    for (int i = 0; i < rank; i++) {
        *dims[i].stride = elements;
        elements = hf_saturated_product(elements, hf_max(dims[i].extent, 1));
    }
    *(end == HF_X ? &sub->x_dtype : &sub->y_dtype) = dtype;
    return elements;
}

int64_t hf_pack_whole(const hf_walk *walk, hf_problem *sub, hf_end end, hotfft_dtype dtype) {
    const bool halved = sub->kind == (end == HF_X ? HF_C2R : HF_R2C);
    for (int i = 0; i < sub->rank; i++) {
        const int64_t n = sub->axis[i].n;
        hf_span *span = side_of(&sub->axis[i], end)->span;
        span[0] = (hf_span){0, halved && i == sub->rank - 1 ? n / 2 + 1 : n, 0};
        span[1] = (hf_span){};
    }
    *(end == HF_X ? &sub->conjugate_x : &sub->conjugate_y) = false;
    return hf_pack(walk, sub, end, dtype);
}
