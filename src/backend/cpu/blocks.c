#include "backend/cpu/blocks.h"

#include "base/integer.h"
#include "base/pool.h"
#include "problem/dtype.h"

#include <stdckdint.h>
#include <stdlib.h>

/* A middle that leaves room in the second-level cache for x and y to stream by. */
enum { BLOCK_BYTES = 192 << 10 };
/* A block takes this much of a batch that lies inside the axes, or between them with fewer than
 * LEAST_RUN elements inside it, so that it has long runs in memory. */
enum { LEAST_INNER_ITEMS = 64, LEAST_RUN = 128 };
enum { X, Y, MIDDLE, H, PLACES };

static hotfft_dtype middle_dtype(const hf_problem *problem) {
    return hf_kind_is_cosine(problem->kind) ? hf_real_dtype(problem->is_double)
                                            : hf_complex_dtype(problem->is_double);
}

static int trip_count(const hf_problem *problem) {
    return hf_kind_is_filter(problem->kind) ? 2 * problem->rank - 1 : problem->rank;
}

/* The halved axis comes first on the way to a spectrum, and last on the way back. */
static int axis_of_trip(const hf_problem *problem, int trip) {
    return problem->kind == HF_C2R ? trip : abs(problem->rank - 1 - trip);
}

static int64_t bin_count(const hf_problem *problem, int a) {
    const bool halved = problem->kind == HF_REAL_FILTER && a == problem->rank - 1;
    return halved ? problem->axis[a].n / 2 + 1 : problem->axis[a].n;
}

/* How many elements axis `a` has just before a trip. */
static int64_t extent_before(const hf_problem *problem, int a, int trip) {
    const int first = problem->kind == HF_C2R ? a : problem->rank - 1 - a;
    const int last = hf_kind_is_filter(problem->kind) ? problem->rank - 1 + a : first;
    if (trip > first && trip <= last)
        return bin_count(problem, a);
    return hf_cpu_extent(trip <= first ? &problem->axis[a].x : &problem->axis[a].y);
}

static int64_t middle_extent(const hf_problem *problem, int a) {
    const int64_t ends =
        hf_max(extent_before(problem, a, 1), extent_before(problem, a, trip_count(problem) - 1));
    return hf_kind_is_filter(problem->kind) && a > 0 ? bin_count(problem, a) : ends;
}

hf_cpu_blocking hf_cpu_choose_blocking(const hf_problem *problem) {
    hf_cpu_blocking blocking = {1, hf_dtype_size(middle_dtype(problem)),
                                problem->y_dtype == middle_dtype(problem)};
    int64_t x_step = INT64_MAX, y_step = INT64_MAX, y_leap = 0, inner = 1;
    for (int a = 0; a < problem->rank; a++) {
        const hf_axis *axis = &problem->axis[a];
        const int64_t extent = middle_extent(problem, a);
        if (ckd_mul(&blocking.item_bytes, blocking.item_bytes, hf_max(extent, 1)))
            blocking.item_bytes = INT64_MAX;
        blocking.middle_in_y &= extent <= hf_cpu_extent(&axis->y);
        y_leap = hf_max(y_leap, hf_abs(axis->y.stride));
        x_step = hf_min(x_step, hf_abs(axis->x.stride));
        y_step = hf_min(y_step, hf_abs(axis->y.stride));
    }
    for (int d = 0; d < problem->batch_rank; d++) {
        const hf_batch *batch = &problem->batch[d];
        blocking.items *= batch->count;
        if (hf_abs(batch->y_stride) < hf_max(y_step, hf_min(y_leap, LEAST_RUN)) ||
            (batch->x_stride == 1 && x_step > 1))
            inner *= batch->count;
    }
    if (blocking.items > 1)
        blocking.items = hf_min(blocking.items, hf_max(hf_min(inner, LEAST_INNER_ITEMS),
                                                       BLOCK_BYTES / blocking.item_bytes));
    return blocking;
}

int64_t hf_cpu_block_transforms(const hf_problem *problem, const hf_cpu_blocking *blocking,
                                int axis) {
    const int trip = problem->kind == HF_C2R ? axis : problem->rank - 1 - axis;
    int64_t transforms = blocking->items;
    for (int a = 0; a < problem->rank; a++)
        if (a != axis && ckd_mul(&transforms, transforms, extent_before(problem, a, trip)))
            return INT64_MAX;
    return transforms;
}

static hf_side whole_side(int64_t count, int64_t stride) {
    return (hf_side){{{0, count, 0}, {0, 0, 0}}, stride};
}

static hf_cpu_distance operand_distance(const hf_problem *problem) {
    double x = hf_dtype_size(problem->x_dtype), y = hf_dtype_size(problem->y_dtype);
    for (int a = 0; a < problem->rank; a++) {
        x *= (double)hf_cpu_extent(&problem->axis[a].x);
        y *= (double)hf_cpu_extent(&problem->axis[a].y);
    }
    double bytes = (x + y) * (problem->framing == HF_UNFRAMED ? 1 : (double)problem->frames.count);
    for (int d = 0; d < problem->batch_rank; d++)
        bytes *= (double)problem->batch[d].count;
    return hf_cpu_distance_of(bytes);
}

hf_cpu_trip hf_cpu_only_trip(const hf_cpu_plan *plan, const hf_problem *problem) {
    const hf_axis *axis = problem->axis;
    const bool inverse = problem->kind == HF_C2C && problem->inverse;
    const bool filter = hf_kind_is_filter(problem->kind);
    /* A complex filter's kernel leaves the conjugate too. */
    const bool conjugated = inverse || problem->kind == HF_COMPLEX_FILTER;
    const hf_cpu_distance distance = operand_distance(problem);
    return (hf_cpu_trip){
        .plan = plan->axis,
        .problem = problem,
        .kind = problem->kind,
        .scale = problem->scale,
        .from = {axis->x, problem->x_dtype, problem->conjugate_x != inverse, distance},
        .to = {axis->y, problem->y_dtype, problem->conjugate_y != conjugated, distance},
        .h = {whole_side(bin_count(problem, 0), filter ? axis->h_stride : 0),
              filter ? problem->h_dtype : problem->y_dtype, false, HF_CPU_NEAR}};
}

typedef struct dimension {
    int axis;      /* or -1 for one of the batch */
    int64_t count; /* of the batch: in a whole block */
    int64_t stride[PLACES];
} dimension;

/* A block, or a slab of one: a few elements of axis 0. */
typedef struct region {
    char *data[PLACES];
    int64_t cut_count; /* of the batch dimension that blocks cut through */
    int64_t slab;      /* 0 for a whole block */
    int first_trip;    /* on a slab */
} region;

typedef struct schedule {
    const hf_cpu_plan *plan;
    const hf_problem *problem;
    const hf_cpu_crew *crew;
    hf_cpu_blocking blocking;
    hf_cpu_distance operand_distance, block_distance;
    char *middle;
    hf_cpu_space blocks; /* its innermost dimension is the cut one, in steps of a block */
    int64_t cut_total;
    const dimension *cut, *outermost_axis;
    int rank;
    dimension dim[HOTFFT_MAX_DIMS]; /* of a block, by falling stride in y */
} schedule;

static hf_kind kind_of_trip(const hf_problem *problem, int trip) {
    const hf_kind kind = problem->kind;
    const bool first = trip == 0, last = trip == trip_count(problem) - 1;
    if (hf_kind_is_cosine(kind))
        return kind;
    if (hf_kind_is_filter(kind) && trip == problem->rank - 1)
        return HF_COMPLEX_FILTER;
    if (first && (kind == HF_R2C || kind == HF_REAL_FILTER))
        return HF_R2C;
    return last && (kind == HF_C2R || kind == HF_REAL_FILTER) ? HF_C2R : HF_C2C;
}

static void set_port(hf_cpu_port *port, const hf_side *side, int64_t stride, hotfft_dtype dtype,
                     bool conjugate) {
    port->side = *side;
    port->side.stride = stride;
    port->dtype = dtype;
    port->conjugate = conjugate;
    port->distance = HF_CPU_NEAR;
}

static void describe_trip(const schedule *s, int index, const dimension *along, hf_cpu_trip *trip) {
    const hf_problem *problem = s->problem;
    const hf_axis *axis = &problem->axis[along->axis];
    const bool filter = hf_kind_is_filter(problem->kind);
    const bool back = filter && index >= problem->rank, there = filter && index < problem->rank - 1;
    const bool first = index == 0, last = index == trip_count(problem) - 1;
    const hotfft_dtype dtype = middle_dtype(problem);
    const int64_t stride = along->stride[MIDDLE] / hf_dtype_size(dtype);
    const hf_side bins = whole_side(bin_count(problem, along->axis), 0);
    trip->plan = &s->plan->axis[along->axis];
    trip->problem = problem;
    trip->kind = kind_of_trip(problem, index);
    trip->scale = last ? problem->scale : 1;
    trip->window = nullptr;
    const bool inverse = trip->kind == HF_C2C && (problem->inverse || back);
    set_port(&trip->from, back ? &bins : &axis->x, first ? axis->x.stride : stride,
             first ? problem->x_dtype : dtype, inverse != (first && problem->conjugate_x));
    set_port(&trip->to, there ? &bins : &axis->y, last ? axis->y.stride : stride,
             last ? problem->y_dtype : dtype,
             (inverse || trip->kind == HF_COMPLEX_FILTER) != (last && problem->conjugate_y));
    if (filter)
        set_port(&trip->h, &bins, axis->h_stride, problem->h_dtype, false);
}

static void run_trip(const schedule *s, const region *r, int index, const hf_cpu_crew *crew) {
    const hf_problem *problem = s->problem;
    const int axis = axis_of_trip(problem, index);
    const int from = index == 0 ? X : MIDDLE, to = index == trip_count(problem) - 1 ? Y : MIDDLE;
    const bool multiplies = kind_of_trip(problem, index) == HF_COMPLEX_FILTER;
    hf_cpu_space space;
    space.rank = 0;
    space.data[HF_CPU_FROM] = r->data[from];
    space.data[HF_CPU_TO] = r->data[to];
    space.data[HF_CPU_H] = r->data[H];
    const dimension *along = s->dim;
    for (const dimension *d = s->dim; d < s->dim + s->rank; d++) {
        const int64_t count = d == s->cut               ? r->cut_count
                              : d->axis < 0             ? d->count
                              : d->axis == 0 && r->slab ? r->slab
                                                        : extent_before(problem, d->axis, index);
        if (d->axis == axis)
            along = d;
        else
            hf_cpu_space_add(&space, &(hf_cpu_dim){count,
                                                   {d->stride[from], d->stride[to],
                                                    multiplies ? d->stride[H] : 0}});
    }
    hf_cpu_trip trip;
    describe_trip(s, index, along, &trip);
    /* A slab's middle is near once a trip has touched it, and a trip in place has just read it. */
    const bool in_y = s->blocking.middle_in_y;
    const hf_cpu_distance middle =
        r->slab && index != r->first_trip ? HF_CPU_NEAR : s->block_distance;
    trip.from.distance = from == X ? s->operand_distance : middle;
    trip.to.distance = (in_y ? from == X : to == Y) ? s->operand_distance
                       : from == X                  ? middle
                                                    : HF_CPU_NEAR;
    hf_cpu_run_trip(&trip, &space, crew);
}

/* Whether each thread takes whole blocks or slabs. Small ones are not worth sharing trip by trip.
 */
static bool threads_take_parts(const hf_cpu_plan *plan, int64_t parts, int64_t part_bytes,
                               int threads) {
    for (int a = 0; a < plan->rank; a++)
        if (!hf_cpu_line_is_short(&plan->axis[a]))
            return false;
    return hf_cpu_shares_evenly(parts, threads) ||
           (part_bytes <= BLOCK_BYTES && 2 * parts > threads);
}

/* Trips that leave axis 0 alone, on slabs of it. */
typedef struct slabs {
    const schedule *schedule;
    const region *block;
    const hf_cpu_crew *crew;
    int first, end;
    int64_t extent, thickness;
} slabs;

static void run_slab(const slabs *all, int64_t index, const hf_cpu_crew *crew) {
    const int64_t start = index * all->thickness;
    region slab = *all->block;
    slab.first_trip = all->first;
    slab.slab = hf_min(all->thickness, all->extent - start);
    for (int place = X; place <= MIDDLE; place++)
        slab.data[place] += start * all->schedule->outermost_axis->stride[place];
    for (int trip = all->first; trip < all->end; trip++)
        run_trip(all->schedule, &slab, trip, crew);
}

static void slab_task(void *context, int64_t index, int worker) {
    const slabs *all = context;
    const hf_cpu_crew member = hf_cpu_crew_member(all->crew, worker);
    run_slab(all, index, &member);
}

/* A slab this thick has enough transforms to keep the lanes of its trips mostly full. */
static int64_t least_thickness(const slabs *all) {
    const schedule *s = all->schedule;
    int64_t least = 1;
    for (int trip = all->first; trip < all->end; trip++) {
        const int axis = axis_of_trip(s->problem, trip);
        const hf_cpu_axis_plan *plan = &s->plan->axis[axis];
        const int64_t each =
            hf_cpu_block_transforms(s->problem, &s->blocking, axis) / hf_max(all->extent, 1);
        while (plan->recipe.family == HF_CPU_ACROSS && each * least % plan->lanes &&
               each * least < 4 * plan->lanes)
            least++;
    }
    return least;
}

static void run_slabs(const schedule *s, const region *block, int first, int end,
                      const hf_cpu_crew *crew) {
    const int64_t block_bytes = s->blocking.items * s->blocking.item_bytes;
    if (end - first < 2 || block_bytes <= BLOCK_BYTES) {
        for (int trip = first; trip < end; trip++)
            run_trip(s, block, trip, crew);
        return;
    }
    slabs all = {s, block, crew, first, end, extent_before(s->problem, 0, first), 0};
    all.thickness = hf_max(least_thickness(&all), hf_min(all.extent * BLOCK_BYTES / block_bytes,
                                                         all.extent / (2 * crew->threads - 1)));
    const int64_t count = hf_ceil_div(all.extent, all.thickness);
    if (threads_take_parts(s->plan, count, block_bytes / hf_max(count, 1), crew->threads))
        hf_parallel_for(crew->threads, count, slab_task, &all);
    else
        for (int64_t i = 0; i < count; i++)
            run_slab(&all, i, crew);
}

static void run_block(const schedule *s, int64_t index, const hf_cpu_crew *crew, char *middle) {
    char *data[HF_CPU_OPERANDS];
    hf_cpu_space_at(&s->blocks, index, data);
    region block = {.data = {[X] = data[HF_CPU_FROM],
                             [Y] = data[HF_CPU_TO],
                             [MIDDLE] = s->blocking.middle_in_y ? data[HF_CPU_TO] : middle,
                             [H] = data[HF_CPU_H]}};
    if (s->cut) {
        const int64_t start = index % s->blocks.dim[s->blocks.rank - 1].count * s->cut->count;
        block.cut_count = hf_min(s->cut->count, s->cut_total - start);
    }
    const int outer_trip = s->problem->kind == HF_C2R ? 0 : s->problem->rank - 1;
    run_slabs(s, &block, 0, outer_trip, crew);
    run_trip(s, &block, outer_trip, crew);
    run_slabs(s, &block, outer_trip + 1, trip_count(s->problem), crew);
}

static void block_task(void *context, int64_t index, int worker) {
    const schedule *s = context;
    const hf_cpu_crew member = hf_cpu_crew_member(s->crew, worker);
    const int64_t bytes = s->blocking.middle_in_y ? 0 : s->blocking.items * s->blocking.item_bytes;
    run_block(s, index, &member, s->middle + worker * hf_round_up(bytes, 64));
}

/* Keeps the dimensions sorted, and `cut` on its own. The strides are in bytes. */
static dimension *insert(schedule *s, int axis, int64_t count, int64_t x, int64_t y, int64_t h) {
    dimension *at = s->dim + s->rank++;
    for (; at > s->dim && hf_abs(at[-1].stride[Y]) < hf_abs(y); at--) {
        at[0] = at[-1];
        if (s->cut == at - 1)
            s->cut = at;
    }
    *at = (dimension){axis, count, {[X] = x, [Y] = y, [H] = h}};
    return at;
}

/* A block takes whole batch dimensions from the innermost on, then part of one. */
static void cut_batch(schedule *s) {
    int64_t room = s->blocking.items;
    for (; s->blocks.rank > 0 && room > 1; s->blocks.rank--) {
        hf_cpu_dim *dim = &s->blocks.dim[s->blocks.rank - 1];
        dimension *taken = insert(s, -1, dim->count, dim->stride[HF_CPU_FROM],
                                  dim->stride[HF_CPU_TO], dim->stride[HF_CPU_H]);
        if (dim->count <= room) {
            room /= dim->count;
            continue;
        }
        taken->count = room < HF_CPU_MAX_LANES ? room : room - room % HF_CPU_MAX_LANES;
        s->cut = taken;
        s->cut_total = dim->count;
        dim->count = hf_ceil_div(dim->count, taken->count);
        for (int o = 0; o < HF_CPU_OPERANDS; o++)
            dim->stride[o] *= taken->count;
        return;
    }
}

static void lay_out_block(schedule *s, int h_size) {
    const hf_problem *problem = s->problem;
    for (int a = 0; a < problem->rank; a++) {
        const hf_axis *axis = &problem->axis[a];
        insert(s, a, middle_extent(problem, a), axis->x.stride * hf_dtype_size(problem->x_dtype),
               axis->y.stride * hf_dtype_size(problem->y_dtype),
               h_size ? axis->h_stride * h_size : 0);
    }
    int64_t stride = hf_dtype_size(middle_dtype(problem));
    for (dimension *d = s->dim + s->rank; d-- > s->dim; stride *= d->count) {
        d->stride[MIDDLE] = s->blocking.middle_in_y ? d->stride[Y] : stride;
        if (d->axis == 0)
            s->outermost_axis = d;
    }
}

void hf_cpu_run_blocks(const hf_cpu_plan *plan, const hf_problem *problem,
                       const hf_operands *operands, const hf_cpu_crew *crew, char *middle) {
    schedule s;
    s.plan = plan;
    s.problem = problem;
    s.crew = crew;
    s.blocking = hf_cpu_choose_blocking(problem);
    s.operand_distance = operand_distance(problem);
    s.block_distance = hf_cpu_distance_of((double)s.blocking.items * (double)s.blocking.item_bytes);
    s.middle = middle;
    s.cut = nullptr;
    s.rank = 0;
    const int h_size = hf_kind_is_filter(problem->kind) ? hf_dtype_size(problem->h_dtype) : 0;
    hf_cpu_space_of_batch(problem, operands, h_size ? operands->h : nullptr, h_size, &s.blocks);
    cut_batch(&s);
    lay_out_block(&s, h_size);
    const int64_t count = hf_cpu_space_size(&s.blocks);
    const int64_t bytes = s.blocking.items * s.blocking.item_bytes;
    if (bytes <= HF_CPU_SHORT_BLOCK_BYTES && threads_take_parts(plan, count, bytes, crew->threads))
        hf_parallel_for(crew->threads, count, block_task, &s);
    else
        for (int64_t i = 0; i < count; i++)
            run_block(&s, i, crew, middle);
}
