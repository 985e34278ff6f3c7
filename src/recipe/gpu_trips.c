/* A stage's trips. A long axis is Cooley-Tukey over its levels, just as a tile is over its radices:
 * each level transforms one digit of the index in place, and the last also reorders. */
#include "recipe/gpu_recipe.h"

#include "base/integer.h"
#include "base/memory.h"

typedef struct splitter {
    const hf_gpu_ends *ends;
    const hf_gpu_levels *levels;
    hf_gpu_stage *stage;
    bool is_real;                /* the first level keeps half of its bins */
    int64_t rest[HF_GPU_LEVELS]; /* the product of the later levels */
    int64_t extent[HF_GPU_LEVELS], split_weight[HF_GPU_LEVELS], bin_weight[HF_GPU_LEVELS];
} splitter;

/* Bluestein makes any flow a round trip, between a chirp on the load and one on the store. */
static void set_level(hf_gpu_trip *trip, const hf_gpu_level *level, hf_gpu_flow flow,
                      bool is_real) {
    hf_gpu_tile *tile = &trip->tile;
    tile->axis[0] = level->radices;
    if (level->radices.length == level->n) {
        tile->is_real = is_real;
        /* A complex transform is the same either way, and forward puts prime passes last. */
        tile->flow = flow == HF_FLOW_BACKWARD && !is_real ? HF_FLOW_FORWARD : flow;
        return;
    }
    tile->is_real = false;
    tile->flow = HF_FLOW_ROUND_TRIP;
    for (int s = LOAD; s <= STORE; s++) {
        const bool halved = is_real && flow == (s == LOAD ? HF_FLOW_BACKWARD : HF_FLOW_FORWARD);
        tile->side[s].features |= HF_IO_TILE_CHIRP;
        tile->side[s].chirp_count = halved ? level->n / 2 + 1 : level->n;
    }
    trip->chirp_length = level->n;
    trip->doubles_pairs = is_real && flow == HF_FLOW_BACKWARD;
    trip->buffer[FILTER] = HF_BUFFER_SPECTRUM;
    tile->side[FILTER] = (hf_gpu_side){.features = HF_IO_COMPLEX | HF_IO_UNIT_STRIDE, .step = 1};
}

static void use_split(const splitter *s, hf_gpu_trip *trip, int level, int side) {
    const bool rows = !s->stage->split_has_columns || side == FILTER;
    trip->buffer[side] = side == FILTER ? HF_BUFFER_SPECTRUM : HF_BUFFER_SPLIT;
    trip->tile.side[side] =
        (hf_gpu_side){.features = HF_IO_COMPLEX | HF_IO_INDEXED | (rows ? HF_IO_UNIT_STRIDE : 0),
                      .step = (int)s->split_weight[level]};
    if (side != FILTER)
        trip->tile.fastest[side] = rows && s->split_weight[level] == 1 ? 0 : HF_LINE;
    for (int i = 0; i < level; i++)
        trip->part[i].index[side] = s->split_weight[i];
    trip->part[level].index[side] = 1;
}

static void use_samples(const splitter *s, hf_gpu_trip *trip, int side) {
    trip->tile.side[side].features |=
        HF_IO_INDEXED | (s->stage->long_bluestein ? HF_IO_LONG_CHIRP : 0);
    trip->tile.side[side].step = (int)s->rest[0];
    trip->tile.fastest[side] = HF_LINE;
    trip->part[0].index[side] = 1;
}

static void use_bins(const splitter *s, hf_gpu_trip *trip, int level, int side) {
    trip->tile.side[side].features |= HF_IO_INDEXED | (s->is_real ? HF_IO_LONG_MIRROR : 0);
    trip->tile.side[side].step = (int)s->bin_weight[level];
    if (side != FILTER)
        trip->tile.fastest[side] = HF_LINE;
    for (int i = 0; i < level; i++)
        trip->part[i].index[side] = s->bin_weight[i];
    trip->part[0].twiddle = 1;
}

static void add_trip(const splitter *s, int level, hf_gpu_flow flow) {
    hf_gpu_stage *stage = s->stage;
    hf_gpu_trip *trip = &stage->trips[stage->trip_count++];
    *trip = (hf_gpu_trip){.tile = s->ends->tile,
                          .buffer = {stage->buffer[LOAD], stage->buffer[STORE], s->ends->filter}};
    if (flow != HF_FLOW_ROUND_TRIP && s->levels->count > 1) {
        trip->buffer[FILTER] = HF_BUFFER_NONE;
        trip->tile.side[FILTER] = (hf_gpu_side){};
    }
    if (s->levels->count > 1) {
        const bool is_last = level == s->levels->count - 1;
        const int samples = flow == HF_FLOW_BACKWARD ? STORE : LOAD, bins = LOAD + STORE - samples;
        /* The levels before this one hold bins, and those after it, as one part, samples. */
        trip->part_count = level + 1;
        for (int i = 0; i < level; i++)
            trip->part[i].count = s->extent[i];
        trip->part[level] = (hf_gpu_part){.count = s->rest[level], .twiddle = !is_last};
        if (level == 0)
            use_samples(s, trip, samples);
        else
            use_split(s, trip, level, samples);
        if (!is_last || flow == HF_FLOW_ROUND_TRIP || stage->buffer[bins] == HF_BUFFER_SPLIT)
            use_split(s, trip, level, bins);
        else
            use_bins(s, trip, level, bins);
        if (flow == HF_FLOW_ROUND_TRIP && stage->long_bluestein)
            use_split(s, trip, level, FILTER);
        else if (flow == HF_FLOW_ROUND_TRIP)
            use_bins(s, trip, level, FILTER);
        if (!is_last) {
            trip->tile.side[bins].features |= HF_IO_TWIDDLE;
            trip->twiddle_length = s->levels->level[level].n * s->rest[level];
        }
    }
    set_level(trip, &s->levels->level[level], flow, s->is_real && level == 0);
}

hotfft_status hf_gpu_write_trips(const hf_gpu_ends *ends, const hf_gpu_levels *levels,
                                 hf_gpu_stage *stage) {
    const int last = levels->count - 1;
    stage->long_bluestein = levels->length != stage->n;
    splitter s = {.ends = ends,
                  .levels = levels,
                  .stage = stage,
                  .is_real = stage->is_real && !stage->long_bluestein};
    int64_t before = 1;
    for (int i = 0; i <= last; i++) {
        const int n = levels->level[i].n;
        s.extent[i] = i == 0 && s.is_real ? n / 2 + 1 : n;
        s.bin_weight[i] = before;
        before *= n;
        s.rest[i] = s.split_weight[i] = levels->length / before;
    }
    /* The first trip then stores whole sectors. */
    if (s.rest[0] >= 128 && !stage->long_bluestein && stage->buffer[LOAD] != HF_BUFFER_NONE)
        s.split_weight[0] = hf_round_up(s.rest[0], 16);
    stage->first_length = levels->level[0].n;
    stage->split_length = last ? s.extent[0] * s.split_weight[0] : 0;
    stage->split_has_columns =
        ends->tile.fastest[LOAD] == HF_LINE && ends->tile.fastest[STORE] == HF_LINE;

    const hf_gpu_flow flow = stage->long_bluestein ? HF_FLOW_ROUND_TRIP : stage->flow;
    stage->trips =
        hf_alloc((flow == HF_FLOW_ROUND_TRIP ? 2 * last + 1 : last + 1) * sizeof(hf_gpu_trip));
    if (!stage->trips)
        return HOTFFT_RESOURCE_EXHAUSTED;
    for (int i = 0; flow != HF_FLOW_BACKWARD && i < last; i++)
        add_trip(&s, i, HF_FLOW_FORWARD);
    add_trip(&s, last, flow);
    for (int i = last - 1; flow != HF_FLOW_FORWARD && i >= 0; i--)
        add_trip(&s, i, HF_FLOW_BACKWARD);
    return HOTFFT_OK;
}

hotfft_status hf_gpu_spectrum_stage(const hf_gpu_stage *stage, int index, hf_gpu_stage *spectrum) {
    const hf_gpu_tile *user = &stage->trips[index].tile;
    hf_gpu_levels levels = {.length = 1};
    for (int i = stage->long_bluestein ? 0 : index; i <= index; i++) {
        const hf_gpu_radices *radices = &stage->trips[i].tile.axis[0];
        levels.level[levels.count++] = (hf_gpu_level){radices->length, *radices};
        levels.length *= radices->length;
    }
    const hf_gpu_ends ends = {
        .tile = {.is_double = user->is_double,
                 .size = HF_GPU_SMALL,
                 .rank = 1,
                 .side = {{.features = HF_IO_CHIRP_SOURCE | HF_IO_SPAN | HF_IO_TWO_SPANS,
                           .step = 1},
                          {.features = HF_IO_COMPLEX, .step = 1}},
                 .budget = user->budget},
        .filter = HF_BUFFER_NONE};
    *spectrum =
        (hf_gpu_stage){.rank = 1, .buffer = {HF_BUFFER_NONE, HF_BUFFER_SPLIT}, .n = levels.length};
    const hotfft_status status = hf_gpu_write_trips(&ends, &levels, spectrum);
    if (status == HOTFFT_OK)
        spectrum->trips[spectrum->trip_count - 1].tile.side[STORE].features |= HF_IO_SCALE;
    return status;
}
