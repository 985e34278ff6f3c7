#include "recipe/gpu_steps.h"

#include "base/integer.h"
#include "math/factor.h"

#include <assert.h>
#include <string.h>

enum { MOST_DIGITS = HF_TILE_AXES * HF_GPU_PASSES + 2 };

/* One digit of the tile, and the pass that transforms it. */
typedef struct pass {
    int axis, level;
    int radix, extent; /* a real axis keeps fewer values than its first radix */
    int stride;
    int sample_weight, bin_weight;
    int twiddles, powers, roots, width;
} pass;

typedef struct writer {
    const hf_gpu_tile *tile;
    const hf_gpu_shape *shape;
    hf_gpu_program *program;
    pass passes[MOST_DIGITS]; /* in the order of a forward transform */
    int pass_count;
    int first_pass[HF_TILE_AXES + 1];
    int line_stride;
    int table_size, digits_used;
} writer;

typedef struct digit_list {
    hf_gpu_digit digit[MOST_DIGITS];
    int count;
} digit_list;

static int reserve_table(writer *w, int size) {
    const int offset = w->table_size;
    w->table_size += (int)hf_round_up(size, 2);
    return offset;
}

static void reserve_pass_tables(writer *w, pass *p) {
    if (p->sample_weight > 1)
        p->twiddles = reserve_table(w, hf_gpu_twiddle_rows(p->radix) * p->sample_weight);
    /* A small call would wait for one thread to get through a large butterfly. */
    const int in_registers = w->tile->size == HF_GPU_SMALL
                                 ? hf_gpu_register_radix(false)
                                 : hf_gpu_register_prime(w->tile->is_double);
    if (p->radix <= in_registers)
        return;
    const int pairs = p->radix / 2;
    p->width = (int)hf_ceil_div(pairs, hf_ceil_div(pairs, w->shape->prime_width));
    p->powers = reserve_table(w, pairs);
    p->roots = reserve_table(w, hf_gpu_prime_roots(p->radix));
}

static void lay_out_digits(writer *w) {
    int unit = 1;
    for (int a = 0; a < w->tile->rank; a++) {
        const hf_gpu_radices *radices = &w->tile->axis[a];
        pass *first = &w->passes[w->pass_count];
        w->first_pass[a] = w->pass_count;
        for (int level = 0, before = 1; level < radices->count; level++) {
            const int radix = radices->radix[level], after = radices->length / before / radix;
            pass *p = &w->passes[w->pass_count++];
            *p = (pass){a, level, radix, radix, 0, after, before, 0, 0, 0, 0};
            reserve_pass_tables(w, p);
            before *= radix;
        }
        if (a == 0 && w->tile->is_real)
            first->extent = first->radix / 2 + 1;
        for (int level = radices->count - 1; level >= 0; level--) {
            first[level].stride = unit;
            unit = unit * first[level].extent + w->shape->padding[a][level];
        }
    }
    w->first_pass[w->tile->rank] = w->pass_count;
    w->line_stride = unit;
}

/* ---- Walks ---- */

static bool continues(const hf_gpu_digit *low, const hf_gpu_digit *high) {
    return high->stride == low->stride * low->count && high->weight == low->weight * low->count &&
           (high->axis == low->axis || !low->weight) &&
           high->twiddle_weight == low->twiddle_weight * low->count;
}

static void append(digit_list *list, hf_gpu_digit digit) {
    if (digit.count == 1)
        return;
    if (list->count && continues(&list->digit[list->count - 1], &digit))
        list->digit[list->count - 1].count *= digit.count;
    else
        list->digit[list->count++] = digit;
}

static hf_gpu_walk commit(writer *w, const digit_list *list) {
    const hf_gpu_walk walk = {w->digits_used, list->count};
    w->digits_used += list->count;
    for (int d = 0; d < list->count && w->digits_used <= HF_PROGRAM_DIGITS; d++) {
        hf_gpu_digit *digit = &w->program->digit[walk.first + d];
        *digit = list->digit[d];
        digit->reciprocal = (int)(uint32_t)hf_ceil_div(INT64_C(1) << 32, digit->count);
    }
    return walk;
}

typedef enum domain { UNINDEXED, SAMPLES, BINS } domain;

typedef struct walker {
    const writer *w;
    const pass *active; /* left out of the walk; null in a step with no butterfly */
    domain indices;
    digit_list list;
} walker;

static int weight_in(domain indices, const pass *p) {
    return indices == SAMPLES ? p->sample_weight : indices == BINS ? p->bin_weight : 0;
}

static void walk_pass(walker *k, const pass *p) {
    if (p == k->active)
        return;
    const bool twiddles = k->active && p->axis == k->active->axis && p->level > k->active->level;
    append(&k->list, (hf_gpu_digit){.count = p->extent,
                                    .stride = p->stride,
                                    .axis = p->axis,
                                    .weight = weight_in(k->indices, p),
                                    .twiddle_weight = twiddles ? p->sample_weight : 0});
}

/* So many lines, each `step` after the last. */
static void walk_lines(walker *k, int count, int step, bool indexed) {
    append(&k->list, (hf_gpu_digit){.count = count,
                                    .stride = step * k->w->line_stride,
                                    .axis = HF_LINE,
                                    .weight = indexed ? step : 0});
}

static void walk_axis(walker *k, int axis, bool last_digit_first) {
    const int first = k->w->first_pass[axis], end = k->w->first_pass[axis + 1];
    for (int i = 0; i < end - first; i++)
        walk_pass(k, &k->w->passes[last_digit_first ? end - 1 - i : first + i]);
}

/* Neighbouring threads touch neighbouring addresses. */
static void walk_memory(walker *k, int fastest, int actions) {
    const hf_gpu_tile *tile = k->w->tile;
    const int channels = hf_gpu_channels(tile);
    walk_lines(k, channels, 1, true);
    for (int turn = -1; turn <= HF_LINE; turn++) {
        const int axis = turn < 0 ? fastest : turn;
        const int n = actions & HF_STEP_UNFOLD ? k->active->bin_weight : tile->axis[0].length;
        if (turn == fastest || (axis >= tile->rank && axis != HF_LINE))
            continue;
        if (axis == HF_LINE)
            walk_lines(k, k->w->shape->lines / channels, channels, true);
        else if (axis == 0 && actions & HF_STEP_PLACED)
            append(&k->list,
                   (hf_gpu_digit){.count = k->indices == BINS ? n / 2 + 1 : n, .weight = 1});
        else
            walk_axis(k, axis, k->indices == SAMPLES);
    }
}

/* Neighbouring threads touch different banks, and where they can, the same twiddles. */
static void walk_tile(walker *k) {
    const hf_gpu_tile *tile = k->w->tile;
    const bool lines_first = tile->fastest[0] == HF_LINE || tile->fastest[1] == HF_LINE;
    const bool lanes_first = k->active->axis == 0 && k->active->level > 0;
    if (lines_first)
        walk_lines(k, k->w->shape->lines, 1, false);
    if (lanes_first)
        walk_pass(k, &k->w->passes[0]);
    for (int a = lanes_first; a < tile->rank; a++)
        walk_axis(k, a, true);
    if (!lines_first)
        walk_lines(k, k->w->shape->lines, 1, false);
    for (int i = k->w->first_pass[1] - 1; lanes_first && i > 0; i--)
        walk_pass(k, &k->w->passes[i]);
}

/* It decides which copy of a bin is stored, and so may not depend on the tier. */
static bool unfolds(const writer *w) {
    const hf_gpu_tile *tile = w->tile;
    const pass *last = &w->passes[w->pass_count - 1];
    return tile->is_real && tile->flow == HF_FLOW_FORWARD && tile->rank == 1 &&
           tile->fastest[HF_SIDE_STORE] == 0 && !last->width && last->bin_weight >= 48;
}

static void write_places(writer *w) {
    const pass *first = &w->passes[0];
    digit_list samples = {}, bins = {};
    for (const pass *p = first + w->tile->axis[0].count - 1; p > first; p--)
        append(&samples, (hf_gpu_digit){.count = p->radix, .stride = p->stride});
    samples.digit[samples.count++] =
        (hf_gpu_digit){.count = first->radix, .stride = first->stride, .twiddle_weight = 1};
    w->program->sample_places = commit(w, &samples);
    for (const pass *p = first; p < first + w->tile->axis[0].count; p++)
        bins.digit[bins.count++] = (hf_gpu_digit){.count = p->radix, .stride = p->stride};
    w->program->bin_places = commit(w, &bins);
}

/* ---- Steps ---- */

static domain domain_of(const writer *w, int action) {
    const int flow = w->tile->flow;
    if (action == HF_STEP_LOAD)
        return flow == HF_FLOW_BACKWARD ? BINS : SAMPLES;
    return action == HF_STEP_MULTIPLY || flow == HF_FLOW_FORWARD ? BINS : SAMPLES;
}

static bool is_folded(const writer *w) { return w->tile->is_real && w->tile->axis[0].count > 1; }

/* The action that the walk is ordered for. */
static int leading_action(int actions) {
    return actions & HF_STEP_STORE  ? HF_STEP_STORE
           : actions & HF_STEP_LOAD ? HF_STEP_LOAD
                                    : actions & HF_STEP_MULTIPLY;
}

static walker walk_for(writer *w, const pass *active, int *actions) {
    const int leading = leading_action(*actions);
    walker k = {.w = w, .active = active};
    if (!leading) {
        k.indices = *actions & HF_STEP_FOLD ? BINS : UNINDEXED;
        walk_tile(&k);
        return k;
    }
    k.indices = domain_of(w, leading);
    if (w->tile->is_real && k.indices == SAMPLES && !active)
        *actions |= HF_STEP_REAL | HF_STEP_PLACED;
    if (is_folded(w) && k.indices == BINS && leading != HF_STEP_MULTIPLY &&
        (!active || active->axis || *actions & HF_STEP_UNFOLD))
        *actions |= HF_STEP_PLACED;
    const int fastest = w->tile->fastest[leading == HF_STEP_STORE];
    walk_memory(&k, fastest, *actions);
    return k;
}

static void add_step(writer *w, hf_gpu_step step, const digit_list *list) {
    step.items = 1;
    for (int d = 0; d < list->count; d++)
        step.items *= list->digit[d].count;
    step.walk = commit(w, list);
    assert(w->program->step_count < HF_PROGRAM_STEPS);
    w->program->step[w->program->step_count++] = step;
    if (is_folded(w) && (!(step.actions & HF_STEP_PLACED) || step.actions & HF_STEP_UNFOLD)) {
        const int side_actions[] = {HF_STEP_LOAD, HF_STEP_STORE, HF_STEP_MULTIPLY};
        for (int s = 0; s < HF_SIDES; s++)
            if (step.actions & side_actions[s] && domain_of(w, side_actions[s]) == BINS)
                w->program->side[s].features |= HF_IO_TILE_MIRROR;
    }
}

/* Each item takes several elements off a slow digit, which shares the index arithmetic between them
 * and keeps several reads in flight. */
static void add_move(writer *w, int actions) {
    walker k = walk_for(w, nullptr, &actions);
    hf_gpu_step step = {.actions = actions, .radix = 1};
    const int most = actions & HF_STEP_LOAD ? 16 : w->shape->store_run;
    int chosen = 0;
    for (int d = k.list.count - 1, slower = 1; d >= 0; slower *= k.list.digit[d--].count) {
        const hf_gpu_digit *digit = &k.list.digit[d];
        int faster = 1;
        for (int i = 0; i < d; i++)
            faster *= k.list.digit[i].count;
        for (int share = most; digit->stride && share > step.radix; share--) {
            const int run = faster * digit->count / share;
            if (digit->count % share == 0 && (run >= 32 || (slower == 1 && d > 0))) {
                step.radix = share;
                chosen = d;
            }
        }
    }
    if (step.radix > 1) {
        hf_gpu_digit *digit = &k.list.digit[chosen];
        digit->count /= step.radix;
        step.stride = digit->stride * digit->count;
        step.weight = digit->weight * digit->count;
        step.axis = digit->axis;
    }
    digit_list list = {};
    for (int d = 0; d < k.list.count; d++)
        append(&list, k.list.digit[d]);
    add_step(w, step, &list);
}

static void add_butterflies(writer *w, const pass *p, int actions) {
    if (w->tile->is_real && p->axis == 0) {
        actions |= p->level == 0 ? HF_STEP_REAL : 0;
        actions |= p->sample_weight == 1 ? HF_STEP_FOLD : 0;
    }
    const walker k = walk_for(w, p, &actions);
    add_step(w,
             (hf_gpu_step){.actions = actions | (p->width ? HF_STEP_PRIME : 0),
                           .radix = p->radix,
                           .stride = p->stride,
                           .axis = p->axis,
                           .weight = weight_in(k.indices, p),
                           .twiddles = p->twiddles,
                           .twiddle_pitch = p->sample_weight > 1 ? p->sample_weight : 0,
                           .powers = p->powers,
                           .roots = p->roots,
                           .generator = p->width ? (int)hf_primitive_root(p->radix) : 0,
                           .width = p->width},
             &k.list);
}

/* Splits off the actions that cannot share the pass's step. */
static void add_pass(writer *w, const pass *p, int actions) {
    if (w->tile->hop)
        actions &= ~HF_STEP_STORE;
    if (actions & HF_STEP_STORE && unfolds(w)) {
        add_butterflies(w, p, actions | HF_STEP_UNFOLD);
        return;
    }
    const bool prime = p->width;
    const int load = prime || w->shape->apart[0] ? actions & HF_STEP_LOAD : 0;
    const int store = prime || w->shape->apart[1] ? actions & HF_STEP_STORE : 0;
    if (load)
        add_move(w, load);
    if (prime && actions & HF_STEP_MULTIPLY) {
        add_butterflies(w, p, HF_STEP_DIF);
        add_move(w, HF_STEP_MULTIPLY);
        add_butterflies(w, p, HF_STEP_DIT);
    } else {
        add_butterflies(w, p, actions & ~(load | store));
    }
    if (store)
        add_move(w, store);
}

static void add_passes(writer *w) {
    const int last = w->pass_count - 1, flow = w->tile->flow;
    const int turn = flow == HF_FLOW_ROUND_TRIP;
    for (int i = 0; flow != HF_FLOW_BACKWARD && i <= last; i++) {
        int actions = HF_STEP_DIF | (i == 0 ? HF_STEP_LOAD : 0);
        if (i == last && turn)
            actions |= HF_STEP_MULTIPLY | HF_STEP_DIT;
        if (i == last && (!turn || i == 0))
            actions |= HF_STEP_STORE;
        add_pass(w, &w->passes[i], actions);
    }
    for (int i = last - turn; flow != HF_FLOW_FORWARD && i >= 0; i--)
        add_pass(w, &w->passes[i],
                 HF_STEP_DIT | (i == last ? HF_STEP_LOAD : 0) | (i == 0 ? HF_STEP_STORE : 0));
}

static void add_overlap_add(writer *w) {
    hf_gpu_program *program = w->program;
    program->hop = w->tile->hop;
    program->halo = (program->length - 1) / program->hop;
    const int hops = program->lines - program->halo, groups = (int)hf_ceil_div(hops, 6);
    program->step[program->step_count++] = (hf_gpu_step){.actions = HF_STEP_OVERLAP_ADD,
                                                         .items = groups * program->hop,
                                                         .radix = (int)hf_ceil_div(hops, groups),
                                                         .stride = w->line_stride,
                                                         .weight = w->tile->has_window};
}

static int used_fields(const hf_gpu_tile *tile) {
    int fields = 1 << (HF_FIELD_OFFSET + HF_SIDE_LOAD) | 1 << (HF_FIELD_OFFSET + HF_SIDE_STORE);
    if (tile->flow == HF_FLOW_ROUND_TRIP || tile->has_window ||
        tile->side[HF_SIDE_LOAD].features & HF_IO_WINDOW)
        fields |= 1 << (HF_FIELD_OFFSET + HF_SIDE_FILTER);
    for (int s = 0; s < HF_SIDES; s++) {
        const int features = tile->side[s].features;
        if (features & HF_IO_INDEXED)
            fields |= 1 << (HF_FIELD_INDEX + s);
        if (features & HF_IO_TWIDDLE || (s == HF_SIDE_STORE && features & HF_IO_LONG_MIRROR))
            fields |= 1 << HF_FIELD_TWIDDLE;
        if (features & HF_IO_OTHER_HALF)
            fields |= 1 << HF_FIELD_OTHER_HALF;
        if (features & HF_IO_FRAME_GATE)
            fields |= 1 << HF_FIELD_LENGTH | 1 << HF_FIELD_FRAME;
    }
    return fields;
}

int hf_gpu_write_steps(const hf_gpu_tile *tile, const hf_gpu_shape *shape,
                       hf_gpu_program *program) {
    writer w = {.tile = tile, .shape = shape, .program = program};
    *program = (hf_gpu_program){.is_double = tile->is_double,
                                .lines = shape->lines,
                                .rank = tile->rank,
                                .fields = used_fields(tile),
                                .length = tile->axis[0].length,
                                .first_radix = tile->axis[0].radix[0]};
    memcpy(program->side, tile->side, sizeof program->side);
    lay_out_digits(&w);
    program->elements = w.line_stride * shape->lines;
    if (tile->is_real)
        write_places(&w);
    add_passes(&w);
    if (tile->hop)
        add_overlap_add(&w);
    for (int s = 0; s < HF_SIDES; s++)
        if (tile->side[s].features & HF_IO_TILE_CHIRP)
            program->side[s].chirp = reserve_table(&w, tile->side[s].chirp_count);
    return w.digits_used <= HF_PROGRAM_DIGITS ? w.table_size : -1;
}
