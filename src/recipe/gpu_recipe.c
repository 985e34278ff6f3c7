/* Groups a problem's axes into stages, and decides what each one's load and store do. */
#include "recipe/gpu_recipe.h"

#include "base/integer.h"
#include "base/memory.h"
#include "base/status.h"
#include "math/factor.h"
#include "problem/dtype.h"

/* A chirp's phase is a 64-bit square, and no GPU holds a smooth transform above the other bound. */
static const int64_t LONGEST_BLUESTEIN = INT64_C(1) << 32, LONGEST_AXIS = INT64_C(1) << 35;

typedef struct planner {
    const hf_problem *problem;
    const hf_gpu_budget *budget;
    hf_gpu_layout layout;
} planner;

static bool axis_is_real(const hf_problem *p, int i) {
    return hf_kind_is_cosine(p->kind) || (i == p->rank - 1 && hf_kind_is_halved(p->kind));
}

static hf_gpu_axis_needs needs_of(const hf_problem *p, const hf_gpu_budget *budget, int i) {
    return (hf_gpu_axis_needs){.n = p->axis[i].n,
                               .is_real = axis_is_real(p, i),
                               .is_double = p->is_double,
                               .single_tile = p->framing != HF_UNFRAMED,
                               .budget = *budget};
}

bool hf_gpu_accepts(const hf_problem *p, const hf_gpu_budget *budget) {
    if (hf_kind_is_cosine(p->kind))
        return p->type == 2 || p->type == 3;
    if (p->framing == HF_UNFRAMED) {
        for (int i = 0; hf_kind_is_filter(p->kind) && i < p->rank; i++)
            if (!hf_gpu_is_smooth(p->axis[i].n))
                return false;
        return true;
    }
    const hf_gpu_axis_needs needs = needs_of(p, budget, 0);
    if (p->framing != HF_ISTFT)
        return hf_gpu_fits(&needs, 1);
    /* At most half of a tile's frames may be its halo. */
    const int64_t overlap = hf_ceil_div(needs.n, p->frames.hop);
    return p->kind == HF_C2R && p->frames.hop <= needs.n && overlap <= 64 &&
           hf_gpu_fits(&needs, 2 * (int)overlap);
}

/* ---- Groups of axes ---- */

typedef struct group {
    int top, rank; /* the problem's axes top, top - 1, ... */
} group;

static int position_in(group g, int axis) {
    return axis <= g.top && axis > g.top - g.rank ? g.top - axis : HF_LINE;
}

static hf_gpu_radices radices_of(const planner *pl, int axis) {
    const hf_problem *p = pl->problem;
    const int n = (int)p->axis[axis].n;
    const bool is_real = axis_is_real(p, axis);
    hf_gpu_radices r = hf_gpu_factor(n, is_real, p->is_double, hf_gpu_register_radix(p->is_double),
                                     hf_gpu_footprint(n, is_real, p->is_double) * 9 / 8);
    /* Another axis's pass stores, so this one's order is free to make the load's pieces long. */
    if (!is_real && r.count == 2 && r.radix[0] > r.radix[1] && pl->layout.fastest[LOAD] == axis)
        r = (hf_gpu_radices){n, 2, {r.radix[1], r.radix[0]}};
    return r;
}

static int channels_of(const planner *pl, group g) {
    const bool columns = position_in(g, pl->layout.fastest[0]) == HF_LINE &&
                         position_in(g, pl->layout.fastest[1]) == HF_LINE;
    return columns ? hf_gpu_axis_channels(pl->problem, g.top) : 0;
}

static bool shares_a_tile(const planner *pl, group g) {
    const hf_problem *p = pl->problem;
    const bool columns = position_in(g, pl->layout.fastest[1]) == HF_LINE ||
                         (g.top == p->rank - 1 && position_in(g, pl->layout.fastest[0]) == HF_LINE);
    const int channels = channels_of(pl, g);
    const int lines = channels ? channels : columns ? 64 / hf_gpu_complex_bytes(p->is_double) : 1;
    int room = hf_gpu_room(pl->budget, p->is_double, lines);
    if (pl->layout.size == HF_GPU_SMALL)
        room = (int)hf_min(room, 6144 / lines);
    int64_t footprint = 1;
    int passes = 0;
    for (int i = g.top; i > g.top - g.rank; i--) {
        const int64_t n = p->axis[i].n;
        if (n > room || hf_largest_prime_factor(n) > hf_gpu_register_prime(p->is_double))
            return false;
        const hf_gpu_radices radices = radices_of(pl, i);
        const int first = radices.radix[0];
        footprint = (footprint * (n / first) + (radices.count > 1)) *
                        (axis_is_real(p, i) ? first / 2 + 1 : first) +
                    1;
        passes += radices.count;
    }
    /* More would not fit a program. */
    return footprint <= room && passes <= (hf_kind_is_filter(p->kind) ? 4 : 6);
}

static int group_axes(const planner *pl, group *groups) {
    int count = 0;
    for (int top = pl->problem->rank - 1; top >= 0; top -= groups[count++].rank) {
        const bool alone = hf_kind_is_cosine(pl->problem->kind) || pl->problem->both_halves;
        group g = {top, alone ? 1 : (int)hf_min(HF_TILE_AXES, top + 1)};
        while (g.rank > 1 && !shares_a_tile(pl, g))
            g.rank--;
        groups[count] = g;
    }
    return count;
}

/* ---- Loads and stores ---- */

static int dtype_features(hotfft_dtype dtype) {
    return (hf_dtype_is_complex(dtype) ? HF_IO_COMPLEX : 0) |
           (dtype == HOTFFT_BF16      ? HF_IO_BFLOAT
            : hf_dtype_is_half(dtype) ? HF_IO_HALF
                                      : 0);
}

static int call_features(const hf_problem *p, int side) {
    int features = dtype_features(side ? p->y_dtype : p->x_dtype);
    /* A filter's inverse half starts with a conjugate too, which its multiply makes. */
    const bool inverts = p->inverse || (side == STORE && hf_kind_is_filter(p->kind));
    if (features & HF_IO_COMPLEX && (side ? p->conjugate_y : p->conjugate_x) != inverts)
        features |= HF_IO_CONJUGATE;
    if (side == STORE)
        features |= HF_IO_SCALE | (p->both_halves ? HF_IO_OTHER_HALF : 0);
    if (p->framing != HF_UNFRAMED && side == LOAD)
        features |= HF_IO_FRAME_GATE;
    if (hf_gpu_holds_row(p, side))
        features |= HF_IO_INDEXED | (side == LOAD ? HF_IO_FRAME_EDGES : 0);
    if (p->framing == HF_OVERLAP_SAVE && side == STORE)
        features |= HF_IO_DISCARD_HEAD;
    if (p->framing == HF_STFT && side == LOAD && p->frames.has_window)
        features |= HF_IO_WINDOW;
    if (p->framing == HF_STFT && side == STORE && p->output != HOTFFT_STFT_COMPLEX)
        features |= p->output == HOTFFT_STFT_POWER ? HF_IO_POWER : HF_IO_MAGNITUDE;
    return features;
}

static void describe_side(const planner *pl, group g, const hf_gpu_stage *stage, int side,
                          hf_gpu_tile *tile) {
    const hf_problem *p = pl->problem;
    const bool is_work = stage->buffer[side] == HF_BUFFER_WORK;
    const int like = is_work ? STORE : side; /* the work buffer is laid out as y is */
    int features = !is_work                     ? call_features(p, side)
                   : hf_kind_is_cosine(p->kind) ? 0
                                                : HF_IO_COMPLEX;
    tile->fastest[side] = position_in(g, pl->layout.fastest[like]);
    if (tile->fastest[side] == 0 && pl->layout.unit[like])
        features |= HF_IO_UNIT_STRIDE;
    for (int a = 0; stage->applies_spans[side] && a < g.rank; a++)
        features |= hf_gpu_span_features(p, stage->axis[a], side);
    const bool has_bins = stage->flow == (side == LOAD ? HF_FLOW_BACKWARD : HF_FLOW_FORWARD);
    if (hf_kind_is_cosine(p->kind))
        features |= (has_bins ? HF_IO_COSINE_BINS : HF_IO_COSINE_SAMPLES) |
                    (p->kind == HF_DST ? HF_IO_SINE : 0);
    if (stage->is_real && has_bins && p->adjoint)
        features |= HF_IO_PAIR_WEIGHT;
    tile->side[side] = (hf_gpu_side){.features = features, .step = 1};
}

static void describe_filter(const hf_problem *p, const hf_gpu_stage *stage, hf_gpu_ends *ends) {
    ends->filter = HF_BUFFER_NONE;
    if (stage->flow == HF_FLOW_ROUND_TRIP) {
        ends->filter = HF_BUFFER_H;
        ends->tile.side[FILTER] = (hf_gpu_side){.features = dtype_features(p->h_dtype), .step = 1};
    } else if (p->framing != HF_UNFRAMED && p->frames.has_window) {
        ends->filter = HF_BUFFER_WINDOW;
        ends->tile.side[FILTER] = (hf_gpu_side){
            .features = dtype_features(p->frames.window_dtype) | HF_IO_SPAN, .step = 1};
    }
    if (p->framing == HF_ISTFT) {
        ends->tile.hop = (int)p->frames.hop;
        ends->tile.has_window = p->frames.has_window;
    }
}

static hotfft_status make_stage(const planner *pl, group g, hf_gpu_stage *stage) {
    const hf_problem *p = pl->problem;
    stage->rank = g.rank;
    stage->n = p->axis[g.top].n;
    stage->is_real = axis_is_real(p, g.top);
    if (stage->n > LONGEST_AXIS || (stage->n > LONGEST_BLUESTEIN && !hf_gpu_is_smooth(stage->n)))
        return hf_fail(HOTFFT_UNSUPPORTED,
                       "length %lld is too long for a GPU: the limit is 2^35, or 2^32 with a prime "
                       "factor above %d",
                       (long long)stage->n, HF_GPU_LARGEST_PRIME);
    hf_gpu_ends ends = {.tile = {.is_double = p->is_double,
                                 .size = pl->layout.size,
                                 .rank = g.rank,
                                 .budget = *pl->budget}};
    for (int a = 0; a < g.rank; a++) {
        stage->axis[a] = g.top - a;
        if (g.rank > 1)
            ends.tile.axis[a] = radices_of(pl, g.top - a);
    }
    describe_side(pl, g, stage, LOAD, &ends.tile);
    describe_side(pl, g, stage, STORE, &ends.tile);
    describe_filter(p, stage, &ends);

    hf_gpu_levels levels = {stage->n, 1, {{(int)stage->n, ends.tile.axis[0]}}, channels_of(pl, g)};
    if (g.rank == 1) {
        hf_gpu_axis_needs needs = needs_of(p, pl->budget, g.top);
        needs.round_trip = stage->flow == HF_FLOW_ROUND_TRIP;
        needs.size = pl->layout.size;
        needs.channels = levels.channels;
        for (int side = LOAD; side <= STORE; side++)
            needs.columns[side] = ends.tile.fastest[side] == HF_LINE;
        levels = hf_gpu_choose_levels(&needs);
    }
    ends.tile.channels = levels.channels;
    if (levels.channels)
        ends.tile.fastest[LOAD] = ends.tile.fastest[STORE] = 0;
    /* A single tile's passes make the end bins real by themselves. */
    const bool plain = levels.count == 1 && levels.level[0].radices.length == stage->n;
    if (stage->is_real && !plain && stage->flow != HF_FLOW_ROUND_TRIP) {
        const bool backward = stage->flow == HF_FLOW_BACKWARD;
        const bool padded = levels.length != stage->n;
        ends.tile.side[backward ? LOAD : STORE].features |=
            HF_IO_REAL_ENDS | (backward && padded ? HF_IO_PAIR_WEIGHT : 0);
    }
    return hf_gpu_write_trips(&ends, &levels, stage);
}

hotfft_status hf_gpu_recipe_make(const hf_problem *problem, const hf_gpu_budget *budget,
                                 hf_gpu_recipe *recipe) {
    const planner pl = {problem, budget, hf_gpu_layout_of(problem)};
    group groups[HOTFFT_MAX_DIMS];
    const int group_count = group_axes(&pl, groups), last = group_count - 1;
    const bool filters = hf_kind_is_filter(problem->kind);
    const bool backward =
        problem->kind == HF_C2R || (hf_kind_is_cosine(problem->kind) && problem->type == 3);
    const int count = filters ? 2 * group_count - 1 : group_count;
    *recipe = (hf_gpu_recipe){.stages = hf_alloc_zeroed(count * sizeof *recipe->stages)};
    hotfft_status status = recipe->stages ? HOTFFT_OK : HOTFFT_RESOURCE_EXHAUSTED;
    for (int i = 0; status == HOTFFT_OK && i < count; i++) {
        hf_gpu_stage *stage = &recipe->stages[recipe->stage_count++];
        stage->flow = backward || i > last   ? HF_FLOW_BACKWARD
                      : filters && i == last ? HF_FLOW_ROUND_TRIP
                                             : HF_FLOW_FORWARD;
        stage->buffer[LOAD] = i == 0 ? HF_BUFFER_X : HF_BUFFER_WORK;
        stage->buffer[STORE] = i == count - 1 ? HF_BUFFER_Y : HF_BUFFER_WORK;
        stage->applies_spans[LOAD] = i <= last;
        stage->applies_spans[STORE] = !filters || i >= last;
        status =
            make_stage(&pl, groups[stage->flow == HF_FLOW_BACKWARD ? count - 1 - i : i], stage);
    }
    if (status != HOTFFT_OK)
        hf_gpu_recipe_free(recipe);
    return status;
}

void hf_gpu_recipe_free(hf_gpu_recipe *recipe) {
    for (int i = 0; i < recipe->stage_count; i++)
        hf_free(recipe->stages[i].trips);
    hf_free(recipe->stages);
    *recipe = (hf_gpu_recipe){};
}
