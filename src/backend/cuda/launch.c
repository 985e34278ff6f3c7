#include "backend/cuda/launch.h"

#include "base/integer.h"
#include "base/status.h"

#include <string.h>

static const int64_t MOST_LINES = INT32_MAX;

typedef struct launcher {
    hf_trip_call *call;
    hf_function *function;
    hf_launch_shape shape;
    int lines;
    size_t argument_bytes;
} launcher;

hf_line_dimension *hf_add_line_dimension(hf_trip_call *call, int64_t count) {
    hf_line_dimension *dimension = &call->dimension[call->dimension_count++];
    *dimension = (hf_line_dimension){.count = count};
    return dimension;
}

static void add_parts(const hf_gpu_trip *trip, hf_trip_call *call) {
    for (int i = 0; i < trip->part_count; i++) {
        const hf_gpu_part *part = &trip->part[i];
        if (part->count == 1)
            continue;
        hf_line_dimension *dimension = hf_add_line_dimension(call, part->count);
        memcpy(&dimension->weight[HF_FIELD_INDEX], part->index, sizeof part->index);
        dimension->weight[HF_FIELD_TWIDDLE] = part->twiddle;
    }
}

static uint64_t distance(const hf_trip_call *call, const hf_line_dimension *dimension, int side) {
    const int64_t bytes =
        dimension->weight[HF_FIELD_OFFSET + side] +
        dimension->weight[HF_FIELD_INDEX + side] * call->launch.arguments.operand[side].stride[0];
    /* A broadcast comes last. */
    return (uint64_t)hf_abs(bytes) - 1;
}

/* A tile's lines should be neighbours on the side that reads across them. */
static void sort_dimensions(const hf_gpu_tile *tile, hf_trip_call *call) {
    const bool by_load =
        tile->fastest[HF_SIDE_LOAD] == HF_LINE && tile->fastest[HF_SIDE_STORE] != HF_LINE;
    const int side = by_load ? HF_SIDE_LOAD : HF_SIDE_STORE, first = tile->hop ? 1 : 0;
    for (int i = first + 1; i < call->dimension_count; i++) {
        const hf_line_dimension moved = call->dimension[i];
        const uint64_t bytes = distance(call, &moved, side);
        int to = i;
        for (; to > first && distance(call, &call->dimension[to - 1], side) > bytes; to--)
            call->dimension[to] = call->dimension[to - 1];
        call->dimension[to] = moved;
    }
}

static void merge_dimensions(hf_trip_call *call) {
    int kept = 0;
    for (int i = 0; i < call->dimension_count; i++) {
        const hf_line_dimension *next = &call->dimension[i];
        hf_line_dimension *last = &call->dimension[kept ? kept - 1 : 0];
        bool continues = kept > 0;
        for (int f = 0; continues && f < HF_FIELDS; f++)
            continues = next->weight[f] == last->weight[f] * last->count;
        if (continues)
            last->count *= next->count;
        else
            call->dimension[kept++] = *next;
    }
    call->dimension_count = kept;
}

/* Each tile starts with the last frames of the one before it. */
static void overlap_tiles(hf_trip_call *call, int lines, int halo) {
    hf_line_dimension *frames = &call->dimension[0];
    memmove(frames + 1, frames, call->dimension_count++ * sizeof *frames);
    frames[1].count = hf_ceil_div(frames->count, lines - halo);
    frames->count = lines;
    for (int f = 0; f < HF_FIELDS; f++) {
        frames[1].weight[f] *= lines - halo;
        call->launch.arguments.lines.base[f] -= halo * frames->weight[f];
    }
}

/* Where rows start on a sector, so does every tile if none straddles two rows. */
static void align_tiles(const hf_gpu_tile *tile, hf_trip_call *call, int lines) {
    hf_line_dimension *first = &call->dimension[0];
    call->launch.arguments.lines.stretch = 0;
    if (call->dimension_count < 2 || tile->fastest[HF_SIDE_STORE] != HF_LINE ||
        tile->side[HF_SIDE_STORE].features & HF_IO_LONG_MIRROR)
        return;
    const int64_t rounded = hf_round_up(first->count, lines);
    const int64_t pitch =
        call->launch.arguments.operand[HF_SIDE_STORE].stride[0] * tile->side[HF_SIDE_STORE].step;
    if (pitch % 32 == 0 && rounded - first->count <= first->count / 8 && rounded <= MOST_LINES) {
        call->launch.arguments.lines.stretch = (unsigned)first->count;
        first->count = rounded;
    }
}

/* The host loops over what one launch cannot count. */
static hotfft_status launch_dimensions(launcher *l, int count) {
    hf_gpu_lines *lines = &l->call->launch.arguments.lines;
    int64_t total = 1;
    for (int d = 0; d < count; d++)
        total *= l->call->dimension[d].count;
    if (count <= HF_LINE_DIGITS && total <= MOST_LINES) {
        lines->total = (unsigned)total;
        lines->digits = count;
        for (int d = 0; d < count; d++) {
            lines->count[d] = (unsigned)l->call->dimension[d].count;
            memcpy(lines->weight[d], l->call->dimension[d].weight, sizeof lines->weight[d]);
        }
        lines->tiles = (unsigned)hf_ceil_div(total, l->lines);
        l->shape.blocks = lines->tiles;
        return hf_launch(l->call->queue, l->function, &l->shape, &l->call->launch,
                         l->argument_bytes);
    }
    hf_line_dimension *slowest = &l->call->dimension[count - 1];
    const int64_t whole = slowest->count;
    const int64_t piece = count > HF_LINE_DIGITS ? 1 : hf_max(1, MOST_LINES / (total / whole));
    for (int64_t done = 0; done < whole; done += piece) {
        slowest->count = hf_min(piece, whole - done);
        HF_TRY(launch_dimensions(l, piece == 1 ? count - 1 : count));
        for (int f = 0; f < HF_FIELDS; f++)
            lines->base[f] += slowest->count * slowest->weight[f];
    }
    slowest->count = whole;
    for (int f = 0; f < HF_FIELDS; f++)
        lines->base[f] -= whole * slowest->weight[f];
    return HOTFFT_OK;
}

/* Only tier 1's most general code has 64-bit indices and strides. */
static bool is_narrow(const hf_gpu_stage *stage, const hf_gpu_arguments *arguments) {
    int64_t widest = stage->n | stage->split_length | arguments->frames.row_length;
    for (int s = 0; s < HF_SIDES; s++) {
        for (int a = 0; a < stage->rank; a++) {
            const hf_gpu_span *span = arguments->operand[s].span[a];
            widest |= hf_abs(arguments->operand[s].stride[a]) / 4 | span[0].count |
                      hf_abs(span[0].shift) | hf_abs(span[1].shift);
        }
    }
    return (widest | hf_abs(arguments->lines.base[HF_FIELD_INDEX])) < INT64_C(1) << 29;
}

/* Returns a bit for each side. */
static int misaligned_sides(const hf_gpu_program *program, const hf_gpu_arguments *arguments) {
    int sides = 0;
    for (int s = 0; s < HF_SIDES; s++) {
        const int features = program->side[s].features;
        if (features & HF_IO_COMPLEX && !(features & HF_IO_HALF) &&
            (uintptr_t)arguments->operand[s].data % hf_gpu_complex_bytes(program->is_double))
            sides |= 1 << s;
    }
    return sides;
}

static const hf_special_kernel *find_special(const hf_cuda_trip *trip, const hf_trip_call *call) {
    if (!trip->special)
        return nullptr;
    const hf_special_kernel *kernel = hf_special_ready(trip->special);
    if (kernel || call->held)
        return kernel;
    int64_t bytes = hf_gpu_shared_bytes(&trip->program) / trip->program.lines;
    for (int d = 0; d < call->dimension_count; d++)
        bytes *= call->dimension[d].count;
    return hf_special_warm(trip->special, call->queue, bytes);
}

/* A tile's input is one piece if its lines are dense rows, one after another. */
static void aim_prefetch(const hf_gpu_stage *stage, const hf_gpu_tile *tile,
                         const hf_special_kernel *special, hf_trip_call *call) {
    hf_gpu_prefetch *ahead = &call->launch.arguments.prefetch;
    *ahead = (hf_gpu_prefetch){.distance = special->prefetch_distance};
    if (!ahead->distance || call->dimension_count != 1)
        return;
    const hf_gpu_operand *x = &call->launch.arguments.operand[HF_SIDE_LOAD];
    int64_t bytes = x->stride[0];
    for (int a = 0; a < stage->rank; a++) {
        if (x->stride[a] != bytes)
            return;
        bytes *= tile->side[HF_SIDE_LOAD].features & HF_IO_SPAN ? x->span[a][0].count
                 : a ? tile->axis[a].length
                     : hf_gpu_stage_indices(stage, HF_SIDE_LOAD);
    }
    if (bytes > 0 && bytes == call->dimension[0].weight[HF_FIELD_OFFSET + HF_SIDE_LOAD]) {
        ahead->bytes = (unsigned)(bytes * special->lines);
        /* The last element may be shorter than its stride. */
        ahead->end = bytes * call->dimension[0].count - x->stride[0];
    }
}

hotfft_status hf_cuda_launch(const hf_gpu_stage *stage, const hf_cuda_trip *trip,
                             hf_trip_call *call) {
    const hf_gpu_program *program = &trip->program;
    hf_gpu_arguments *arguments = &call->launch.arguments;
    arguments->table = trip->table;
    arguments->length = stage->n;
    arguments->first_length = stage->first_length;
    arguments->twiddle_turn = trip->twiddle_turn;
    arguments->chirp_turn = trip->chirp_turn;
    arguments->cosine_turn = trip->cosine_turn;
    add_parts(trip->recipe, call);
    for (int d = 0; d < call->dimension_count; d++)
        if (call->dimension[d].count == 0)
            return HOTFFT_OK;

    const int misaligned = misaligned_sides(program, arguments);
    const bool wide = !is_narrow(stage, arguments);
    const hf_special_kernel *special = misaligned || wide ? nullptr : find_special(trip, call);
    launcher l = {.call = call};
    if (special) {
        l.function = special->function;
        l.shape = special->shape;
        l.lines = special->lines;
        l.argument_bytes = sizeof *arguments;
    } else {
        l.function = trip->general;
        l.shape = (hf_launch_shape){.threads = program->threads,
                                    .shared_bytes = hf_gpu_shared_bytes(program)};
        l.lines = program->lines;
        l.argument_bytes = sizeof call->launch;
        call->launch.program = *program;
        for (int s = 0; s < HF_SIDES; s++)
            call->launch.program.side[s].features |=
                (misaligned >> s & 1 ? HF_IO_MISALIGNED : 0) | (wide ? HF_IO_WIDE : 0);
    }

    sort_dimensions(&trip->recipe->tile, call);
    if (program->hop)
        overlap_tiles(call, l.lines, program->halo);
    merge_dimensions(call);
    align_tiles(&trip->recipe->tile, call, l.lines);
    if (special)
        aim_prefetch(stage, &trip->recipe->tile, special, call);
    return launch_dimensions(&l, call->dimension_count);
}
