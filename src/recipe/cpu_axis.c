#include "recipe/cpu_axis.h"

#include "base/integer.h"

#include <inttypes.h>
#include <math.h>

/* Cycles per complex vector, or per call. */
static const float TRANSPOSE = 4.5F, COPY = 1.5F, UNTANGLE = 5, SWEEP = 3;
static const float TILE_CALL = 120, COLUMN_CALL = 20, LINE_CALL = 90, UNTANGLE_CALL = 50;
/* A head reads a twiddle for each point. */
enum { LARGEST_HEAD_BYTES = 256 << 10 };

typedef struct search {
    const hf_cpu_axis_request *request;
    const hf_cpu_vectors *vectors;
    hf_cpu_axis_recipe trial, *best;
} search;

static bool is_odd_real(const hf_cpu_axis_request *request) {
    return request->is_real && request->n % 2;
}

static void consider(search *s, float cost) {
    s->trial.cost = cost;
    if (cost < s->best->cost)
        *s->best = s->trial;
}

static float busy_lanes(hf_cpu_crowd crowd, int lanes) {
    const float typical[] = {1.5F, 5.5F, 0.8F * lanes, lanes};
    return fminf(typical[crowd], lanes);
}

/* What each point costs besides when a few transforms leave lanes empty: rows are transposed as if
 * the lanes were full, and without masks neighbours move in pieces. */
static float spare_lanes_cost(const search *s) {
    if (s->request->crowd > HF_CPU_FEW)
        return 0;
    if (s->request->contiguous)
        return 2 * log2f((float)s->vectors->lanes / 4);
    return s->vectors->has_masks ? 0 : 5;
}

/* Interleaved transforms have a tile each, and those move together. Long wide ones then thrash the
 * second-level cache. */
static float interleaving_cost(const search *s) {
    const bool large = s->trial.length * 2 * s->vectors->bytes >= 512 << 10;
    return s->request->interleaved && s->vectors->lanes > 8 && large ? 70 : 0;
}

static void try_across(search *s) {
    hf_cpu_axis_recipe *trial = &s->trial;
    const int64_t length = trial->length;
    if (length > HF_CPU_MAX_COLUMN)
        return;
    trial->family = HF_CPU_ACROSS;
    trial->padded = 0;
    trial->has_head = trial->halved = false;
    hf_cpu_choose_column(length, s->vectors, &trial->first);
    const int lanes = s->vectors->lanes;
    const bool crowded =
        s->request->contiguous && hf_cpu_rows_crowd(length * 2 * s->vectors->bytes / lanes, lanes);
    const float moves = (crowded ? 2 * SWEEP : 0) + (s->request->is_real ? UNTANGLE / 2 : 0) +
                        2 * (s->request->contiguous ? TRANSPOSE - 1 : COPY) +
                        hf_cpu_cache_cost(length, s->vectors);
    const bool half_skipped = is_odd_real(s->request) && trial->first.passes > 1;
    const hf_cpu_step step = s->request->step;
    const float passes =
        trial->first.cost * (half_skipped ? 0.6F : 1) * (step == HF_CPU_FILTER ? 2 : 1);
    const float sweep = step == HF_CPU_PLAIN ? 0
                                             : (step == HF_CPU_FILTER ? TRANSPOSE : 0) + SWEEP +
                                                   hf_cpu_cache_cost(length, s->vectors);
    const float tile =
        length * (passes + moves + sweep + spare_lanes_cost(s) + interleaving_cost(s)) + TILE_CALL;
    consider(s, tile / busy_lanes(s->request->crowd, lanes));
}

static float columns_cost(const hf_cpu_column_recipe *column, int64_t count, float per_point,
                          int lanes, float per_call) {
    return hf_ceil_div(count, lanes) * (column->n * (column->cost + per_point) + per_call);
}

static void try_matrix(search *s, const hf_cpu_column_recipe *first,
                       const hf_cpu_column_recipe *second) {
    const hf_cpu_vectors *vectors = s->vectors;
    const int lanes = vectors->lanes;
    const bool padded = s->trial.padded, odd_real = is_odd_real(s->request);
    const bool halved = odd_real && !padded && first->n / 2 + 1 >= lanes;
    const int64_t rows = halved ? first->n / 2 + 1 : first->n;
    const int64_t points = hf_ceil_div(rows, lanes) * hf_round_up(second->n, lanes);
    const bool head = !padded && !odd_real && first->passes == 1 &&
                      first->pass[0].method == HF_CPU_BUTTERFLY &&
                      points * 2 * vectors->bytes <= LARGEST_HEAD_BYTES;
    const float far = hf_cpu_cache_cost(points, vectors);
    /* A convolution's rows stay where they lie; other columns come from or go to strided memory. */
    const float first_moves =
        head ? 0 : (halved ? 3 : 1) * COPY + hf_cpu_cache_cost(2 * first->n, vectors);
    const float second_moves = padded ? 1 : COPY + hf_cpu_cache_cost(second->n, vectors);
    float cost = columns_cost(first, second->n, first_moves, halved ? 2 * lanes : lanes,
                              head ? 0 : 2 * COLUMN_CALL) +
                 columns_cost(second, rows, second_moves, lanes, COLUMN_CALL) +
                 points * (TRANSPOSE + far);
    if (head && hf_cpu_line_fits_registers(first->n, second->n, lanes))
        cost *= 0.4F;
    cost = cost * (padded ? 2 : 1) + LINE_CALL;
    if (s->request->is_real && !odd_real)
        cost += (UNTANGLE + far) * s->trial.length / lanes + UNTANGLE_CALL;
    if (s->request->step == HF_CPU_FILTER)
        cost *= 2;
    if (s->request->step != HF_CPU_PLAIN)
        cost += (2.5F * SWEEP + far) * s->trial.length / lanes + LINE_CALL;
    if (!s->request->contiguous)
        cost += (2.2F + far / 4) * s->trial.length;
    /* Measured against batches on tiles. */
    if (s->request->crowd >= HF_CPU_SEVERAL)
        cost *= halved ? 1.5F : !head || far > 0 ? 1.15F : 1;
    if (cost < s->best->cost) {
        s->trial.has_head = head;
        s->trial.halved = halved;
        s->trial.first = *first;
        s->trial.second = *second;
        consider(s, cost);
    }
}

/* Both sides of the matrix are multiples of `unit`. */
static void try_splits(search *s, int64_t points, int64_t unit) {
    const int64_t root = (int64_t)sqrt((double)points);
    const int64_t least = hf_max(s->vectors->lanes, root / 64);
    for (int64_t side = hf_round_up(least, unit); side <= root; side += unit) {
        if (points % (side * unit) != 0 || points / side > HF_CPU_MAX_COLUMN)
            continue;
        hf_cpu_column_recipe shorter, longer;
        hf_cpu_choose_column(side, s->vectors, &shorter);
        hf_cpu_choose_column(points / side, s->vectors, &longer);
        try_matrix(s, &shorter, &longer);
        try_matrix(s, &longer, &shorter);
    }
}

static void try_matrices(search *s) {
    s->trial.family = HF_CPU_WITHIN;
    s->trial.padded = 0;
    try_splits(s, s->trial.length, 1);
}

static void try_convolution(search *s) {
    const int64_t length = s->trial.length, lanes = s->vectors->lanes;
    /* An odd real transform has only half of its bins on one side. */
    const bool lopsided = is_odd_real(s->request) && !s->request->both_ways;
    const int64_t bins = lopsided ? length / 2 + 1 : length;
    const int64_t least = length + bins - 1;
    /* No convolution gets by on less than this. */
    if (s->best->cost < 2 * (TRANSPOSE + log2f((float)least)) * least / lanes)
        return;
    s->trial.padded = hf_cpu_convolution_length(least, lanes * lanes, s->vectors);
    try_splits(s, s->trial.padded, lanes);
}

void hf_cpu_choose_axis(const hf_cpu_axis_request *request, const hf_cpu_vectors *choices,
                        int count, hf_cpu_axis_recipe *recipe) {
    search s = {.request = request, .best = recipe};
    s.trial.length = request->is_real && request->n % 2 == 0 ? request->n / 2 : request->n;
    recipe->cost = INFINITY;
    for (int i = 0; i < count; i++) {
        s.vectors = &choices[i];
        s.trial.vectors = i;
        /* Narrower vectors help only where wider ones would be partly empty. */
        const int wider = i ? choices[i - 1].lanes : 0;
        if (!wider || request->crowd <= HF_CPU_FEW)
            try_across(&s);
        if (request->needs_tiles ||
            (request->step == HF_CPU_COSINE && request->n < 4 * s.vectors->lanes))
            continue;
        const bool is_short = !wider || s.trial.length < 4 * wider * wider;
        if (is_short || (recipe->padded && s.trial.length < 16 * wider * wider))
            try_matrices(&s);
        if (is_short)
            try_convolution(&s);
    }
}

void hf_cpu_describe_axis(const hf_cpu_axis_recipe *recipe, hf_text *text) {
    hf_text_add(text, "complex DFT of %" PRId64 ", ", recipe->length);
    if (recipe->family == HF_CPU_ACROSS) {
        hf_text_add(text, "lanes across transforms, radices ");
        hf_cpu_describe_column(&recipe->first, text);
        return;
    }
    if (recipe->padded)
        hf_text_add(text, "Bluestein of %" PRId64 ", ", recipe->padded);
    if (recipe->halved)
        hf_text_add(text, "half of it, ");
    hf_text_add(text, "lanes within the transform, radices [");
    hf_cpu_describe_column(&recipe->first, text);
    hf_text_add(text, "] x [");
    hf_cpu_describe_column(&recipe->second, text);
    hf_text_add(text, "]");
}
