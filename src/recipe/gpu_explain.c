#include "recipe/gpu_explain.h"

void hf_gpu_explain_trip(const hf_gpu_trip *trip, hf_text *text) {
    static const char *const BUFFERS[] = {[HF_BUFFER_X] = "x",
                                          [HF_BUFFER_Y] = "y",
                                          [HF_BUFFER_WORK] = "work",
                                          [HF_BUFFER_SPLIT] = "scratch"};
    const hf_gpu_tile *tile = &trip->tile;
    for (int side = HF_SIDE_LOAD; side <= HF_SIDE_STORE; side++)
        hf_text_add(text, "%s%s of %s", side ? " to " : "",
                    tile->fastest[side] == HF_LINE ? "columns" : "rows",
                    BUFFERS[trip->buffer[side]]);
    hf_text_add(text, ", %s", tile->is_real ? "real " : "");
    if (trip->chirp_length)
        hf_text_add(text, "%d by Bluestein at ", trip->chirp_length);
    for (int a = 0; a < tile->rank; a++) {
        const hf_gpu_radices *radices = &tile->axis[a];
        hf_text_add(text, "%s%d", a ? " and " : "", radices->length);
        for (int i = 0; radices->count > 1 && i < radices->count; i++)
            hf_text_add(text, " %c %d", i ? 'x' : '=', radices->radix[i]);
    }
    if (tile->flow == HF_FLOW_ROUND_TRIP && !trip->chirp_length)
        hf_text_add(text, ", times %s and back",
                    trip->buffer[HF_SIDE_FILTER] == HF_BUFFER_H ? "h" : "Bluestein's chirp");
    if (tile->side[HF_SIDE_STORE].features & HF_IO_OTHER_HALF)
        hf_text_add(text, ", stored with its conjugate half");
    if (tile->hop)
        hf_text_add(text, ", overlap-add");
}
