#include "plan/copy.h"

#include "base/integer.h"
#include "problem/dtype.h"

/* An input's dimensions by rising stride, each with the problem's field that holds that stride. */
typedef struct dimensions {
    int rank;
    struct {
        int64_t count, *stride;
    } dim[HOTFFT_MAX_DIMS + 1];
} dimensions;

static void add(dimensions *list, int64_t count, int64_t *stride) {
    if (count <= 1 || *stride == 0)
        return;
    int place = list->rank++;
    for (; place > 0 && hf_abs(*list->dim[place - 1].stride) > hf_abs(*stride); place--)
        list->dim[place] = list->dim[place - 1];
    list->dim[place].count = count;
    list->dim[place].stride = stride;
}

static void add_x_axes(dimensions *list, hf_problem *problem) {
    hf_frames *frames = &problem->frames;
    if (problem->framing == HF_STFT || problem->framing == HF_OVERLAP_SAVE) {
        add(list, frames->x_length, &problem->axis[0].x.stride);
        return;
    }
    if (problem->framing == HF_ISTFT)
        add(list, frames->count, &frames->spectrum_stride);
    for (int i = 0; i < problem->rank; i++) {
        hf_side *side = &problem->axis[i].x;
        add(list, hf_extent(side), &side->stride);
    }
}

static hotfft_dtype list_dimensions(dimensions *list, hf_problem *problem, hf_operand input) {
    if (input == HF_WINDOW) {
        add(list, problem->frames.window_count, &problem->frames.window_stride);
        return problem->frames.window_dtype;
    }
    for (int i = 0; i < problem->batch_rank; i++) {
        hf_batch *batch = &problem->batch[i];
        add(list, batch->count, input == HF_X ? &batch->x_stride : &batch->aux_stride);
    }
    if (input == HF_LENGTHS)
        return HOTFFT_F64; /* any type of eight bytes */
    if (input == HF_X) {
        add_x_axes(list, problem);
        return problem->x_dtype;
    }
    for (int i = 0; i < problem->rank; i++)
        add(list, hf_problem_bins(problem, i), &problem->axis[i].h_stride);
    return problem->h_dtype;
}

void hf_copy_detach(hf_copy *copy, hf_problem *problem, hf_operand input) {
    dimensions list;
    list.rank = 0;
    copy->dtype = list_dimensions(&list, problem, input);
    copy->rank = list.rank;
    int64_t elements = 1;
    for (int i = 0; i < list.rank; i++) {
        copy->dims[i] = (hf_copy_dim){list.dim[i].count, *list.dim[i].stride, elements};
        *list.dim[i].stride = elements;
        elements *= list.dim[i].count;
    }
    copy->bytes = (size_t)hf_round_up(elements * hf_dtype_size(copy->dtype), HF_SCRATCH_ALIGNMENT);
}
