/* The canonical order of a problem's lists. */
#include "problem/problem.h"

#include "base/integer.h"

#include <string.h>

static bool continues(const hf_batch *outer, const hf_batch *inner) {
    return outer->y_stride == inner->count * inner->y_stride &&
           outer->x_stride == inner->count * inner->x_stride &&
           outer->aux_stride == inner->count * inner->aux_stride;
}

void hf_problem_order_batches(hf_problem *problem) {
    hf_batch *batch = problem->batch;
    int sorted = 0;
    for (int i = 0; i < problem->batch_rank; i++) {
        const hf_batch next = batch[i];
        if (next.count == 1)
            continue;
        int place = sorted++;
        for (; place > 0 && hf_abs(batch[place - 1].y_stride) < hf_abs(next.y_stride); place--)
            batch[place] = batch[place - 1];
        batch[place] = next;
    }
    int merged = 0;
    for (int i = 0; i < sorted; i++) {
        hf_batch next = batch[i];
        if (merged > 0 && continues(&batch[merged - 1], &next))
            next.count *= batch[--merged].count;
        batch[merged++] = next;
    }
    problem->batch_rank = merged;
}

void hf_problem_order_axes(hf_problem *problem) {
    const int halved = hf_kind_is_halved(problem->kind);
    const bool one_point_is_copied = !hf_kind_is_cosine(problem->kind);
    hf_axis *axis = problem->axis;
    int sorted = 0;
    for (int i = 0; i < problem->rank - halved; i++) {
        const hf_axis next = axis[i];
        const bool another_is_left = sorted > 0 || i < problem->rank - 1;
        if (next.n == 1 && next.x.span[0].count == 1 && next.x.span[0].at == 0 &&
            one_point_is_copied && another_is_left)
            continue;
        int place = sorted++;
        for (; place > 0 && hf_abs(axis[place - 1].y.stride) < hf_abs(next.y.stride); place--)
            axis[place] = axis[place - 1];
        axis[place] = next;
    }
    if (halved)
        axis[sorted] = axis[problem->rank - 1];
    problem->rank = sorted + halved;
}

void hf_problem_copy(hf_problem *to, const hf_problem *from) {
    memcpy(to, from, offsetof(hf_problem, batch) + (size_t)from->batch_rank * sizeof(hf_batch));
    memcpy(to->axis, from->axis, (size_t)from->rank * sizeof(hf_axis));
}
