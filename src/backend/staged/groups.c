/* Problems that go one group of axes at a time: more axes than a vendor takes, or a DCT or DST. */
#include "backend/staged/walk.h"

/* Axes first .. first + count - 1, with the others as batch dimensions: as long as in y if they
 * are done, else as in x. The batch list is p's, then the other axes in order. */
static void make_group(const hf_problem *p, int first, int count, bool rising, hf_problem *sub) {
    const bool has_last = first + count == p->rank;
    const bool halved = p->kind == HF_R2C || p->kind == HF_C2R;
    hf_derive(sub, p, halved && !has_last ? HF_C2C : p->kind);
    sub->adjoint = p->adjoint && has_last;
    sub->rank = 0;
    for (int i = 0; i < p->rank; i++) {
        const hf_axis *axis = &p->axis[i];
        if (i >= first && i < first + count)
            sub->axis[sub->rank++] = *axis;
        else
            sub->batch[sub->batch_rank++] =
                (hf_batch){hf_extent((i < first) == rising ? &axis->y : &axis->x), axis->x.stride,
                           axis->y.stride, 0};
    }
}

/* A stride for each batch dimension of p, then for each axis. */
static int64_t *stride_of(hf_problem *sub, const hf_problem *p, int first, int d, hf_end end) {
    const int axis = d - p->batch_rank - first;
    if (axis >= 0 && axis < sub->rank)
        return end == HF_X ? &sub->axis[axis].x.stride : &sub->axis[axis].y.stride;
    hf_batch *batch = &sub->batch[axis < 0 ? d : d - sub->rank];
    return end == HF_X ? &batch->x_stride : &batch->y_stride;
}

static hotfft_status store_zeros(hf_walk *walk, const hf_problem *p, hf_buffer y) {
    hf_walk_begin(walk, HF_STAGE_ZERO, y, p->y_dtype, y, p->y_dtype);
    for (int i = 0; i < p->batch_rank; i++)
        hf_stage_add(walk->draft, p->batch[i].count, (hf_position){.to = p->batch[i].y_stride});
    for (int i = 0; i < p->rank; i++)
        hf_stage_add(walk->draft, hf_extent(&p->axis[i].y),
                     (hf_position){.to = p->axis[i].y.stride});
    return hf_walk_stage(walk);
}

HF_OWN_FRAME hotfft_status hf_walk_groups(hf_walk *walk, const hf_problem *p, int group_size,
                                          hf_buffer x, hf_buffer y) {
    for (int i = 0; i < p->rank; i++)
        if (!hf_extent(&p->axis[i].x))
            return store_zeros(walk, p, y); /* it would be an empty batch of the other axes */
    const bool is_trig = hf_kind_is_cosine(p->kind);
    const hotfft_dtype between = (is_trig ? hf_real_dtype : hf_complex_dtype)(p->is_double);
    /* The halved axis goes first in an R2C and last in a C2R. */
    const bool rising = p->kind != HF_R2C;
    const int dims = p->batch_rank + p->rank;
    hf_problem sub;
    int64_t strides[HOTFFT_MAX_DIMS + 1], room = 0;
    /* Two buffers serve in turn, so the first round only finds their size. */
    hf_buffer buffers[2] = {x, x};
    for (int round = 0; round < 2; round++) {
        hf_buffer from = x;
        for (int done = 0, turn = 0; done < p->rank; done += group_size, turn ^= 1) {
            const int count = (int)hf_min(group_size, p->rank - done);
            const int first = rising ? done : p->rank - done - count;
            const bool last = done + count == p->rank;
            make_group(p, first, count, rising, &sub);
            if (!last)
                room = hf_max(room, hf_pack(walk, &sub, HF_Y, between));
            if (round == 0)
                continue;
            for (int d = 0; d < dims; d++) {
                if (done)
                    *stride_of(&sub, p, first, d, HF_X) = strides[d];
                strides[d] = *stride_of(&sub, p, first, d, HF_Y);
            }
            sub.x_dtype = done ? between : p->x_dtype;
            sub.conjugate_x = p->conjugate_x && !done;
            sub.conjugate_y = p->conjugate_y && last;
            sub.scale = last ? p->scale : 1;
            HF_TRY(hf_walk_problem(walk, &sub, from, last ? y : buffers[turn]));
            from = buffers[turn];
        }
        for (int i = 0; round == 0 && i < (p->rank > 2 * group_size ? 2 : 1); i++)
            buffers[i] = hf_walk_buffer(walk, room, between);
    }
    return HOTFFT_OK;
}
