/* Filters, and DCTs and DSTs of types 2 and 3, in the WITHIN family: plain transforms to and from a
 * middle line in scratch, with sweeps that threads share. cosine.h has the same steps on tiles. */
#ifndef HF_BACKEND_CPU_KERNEL_FUSED_LINE_H
#define HF_BACKEND_CPU_KERNEL_FUSED_LINE_H

#include "backend/cpu/kernel/within.h"

#include <math.h>

typedef struct sweep {
    const hf_cpu_trip *trip;
    real *middle;
    line outer;
    int64_t count; /* of steps, which go a vector at a time */
} sweep;

enum { SWEEP_CHUNK = 1024 * LANES };

/* The last vector overlaps the one before, so it stays in the same chunk. */
#define FOR_EACH_STEP(i, s, chunk)                                                                 \
    for (int64_t next = (chunk) * SWEEP_CHUNK, last = (s)->count - LANES, (i) = 0,                 \
                 end = next + 2 * SWEEP_CHUNK > (s)->count ? (s)->count : next + SWEEP_CHUNK;      \
         (i) = hf_min(next, last), next < end; next += LANES)

static void share_sweep(hf_task *task, sweep *s, const hf_cpu_crew *crew) {
    hf_parallel_for(crew->threads, hf_max(1, s->count / SWEEP_CHUNK), task, s);
}

/* Even samples rise from the middle line's start, and odd ones fall from its end. */
static void reorder_samples(void *context, int64_t chunk, int) {
    const sweep *s = context;
    const bool storing = s->trip->problem->type == 3;
    const vec sign = vec_splat(s->trip->kind == HF_DST ? -1 : 1);
    real *const samples = s->outer.data, *const rising = s->middle;
    real *const falling = rising + s->trip->plan->n - LANES;
    FOR_EACH_STEP(i, s, chunk) {
        if (storing) {
            cvec_store(samples + 2 * i,
                       cvec_make(vec_load(rising + i), vec_reverse(vec_load(falling - i)) * sign));
        } else {
            const cvec z = cvec_load(samples + 2 * i);
            vec_store(rising + i, z.re);
            vec_store(falling - i, vec_reverse(z.im) * sign);
        }
    }
}

/* Bin k against coefficients k and n - k, which a DST counts from the other end. */
static void rotate_bins(void *context, int64_t chunk, int) {
    const sweep *s = context;
    const bool storing = s->trip->problem->type == 2, sine = s->trip->kind == HF_DST;
    const real *roots = (const real *)s->trip->plan->cosine_roots + 2;
    real *const bins = s->middle + 2, *const rising = s->outer.data + !sine;
    real *const falling = s->outer.data + s->trip->plan->n - LANES - sine;
    FOR_EACH_STEP(i, s, chunk) {
        cvec z = storing ? cvec_load(bins + 2 * i)
                         : cvec_make(vec_load(rising + i), vec_reverse(vec_load(falling - i)));
        z = cvec_conj(cvec_mul(sine && !storing ? cvec_swap(z) : z, cvec_load(roots + 2 * i)));
        if (storing) {
            vec_store(rising + i, sine ? z.im : z.re);
            vec_store(falling - i, vec_reverse(sine ? z.re : z.im));
        } else {
            cvec_store(bins + 2 * i, z);
        }
    }
}

HF_INLINE hf_cpu_port middle_port(int64_t count, bool is_complex) {
    const bool is_double = sizeof(real) == sizeof(double);
    return (hf_cpu_port){{{{0, count, 0}}, 1},
                         is_complex ? hf_complex_dtype(is_double) : hf_real_dtype(is_double),
                         false,
                         HF_CPU_NEAR};
}

static void cosine_within(hf_cpu_ahead *ahead, const hf_cpu_trip *trip, char *const *data,
                          const hf_cpu_crew *crew, real *spare, real *middle) {
    const int64_t n = trip->plan->n, half = n / 2, edge = trip->kind == HF_DST ? n - 1 : 0;
    const bool second = trip->problem->type == 2, orthogonal = trip->problem->orthogonalize;
    sweep s = {trip, middle, line_of(&trip->from, data[HF_CPU_FROM], spare, n, n, 1, 1), half};
    if (s.outer.data == spare)
        gather_line(&trip->from, data[HF_CPU_FROM], &s.outer);
    share_sweep(second ? reorder_samples : rotate_bins, &s, crew);
    if (second && n % 2)
        middle[half] = s.outer.data[n - 1];
    if (!second) {
        middle[0] = s.outer.data[edge] * (real)(orthogonal ? M_SQRT2 : 1);
        middle[1] = 0;
    }

    hf_cpu_trip plain = *trip;
    plain.kind = second ? HF_R2C : HF_C2R;
    plain.scale *= second ? 2 : 1;
    plain.from = middle_port(second ? n : half + 1, !second);
    plain.to = middle_port(second ? half + 1 : n, second);
    plain_within(ahead, &plain, middle, middle, crew);

    s.outer = line_of(&trip->to, data[HF_CPU_TO], spare, n, n, 1, 1);
    share_sweep(second ? rotate_bins : reorder_samples, &s, crew);
    if (second)
        s.outer.data[edge] = middle[0] * (real)(orthogonal ? M_SQRT1_2 : 1);
    if (!second && n % 2)
        s.outer.data[n - 1] = middle[half];
    if (s.outer.data == spare)
        scatter_line(&trip->to, data[HF_CPU_TO], spare);
}

HF_INLINE void multiply_some(const sweep *s, int64_t i, int count, vec sign) {
    const real *h = s->outer.data;
    const cvec factor = s->outer.is_real ? cvec_make(vec_load_first(h + i, count), vec_splat(0))
                                         : cvec_load_first(h + 2 * i, count);
    const cvec z = cvec_mul(cvec_load_first(s->middle + 2 * i, count), factor);
    cvec_store_first(s->middle + 2 * i, count, cvec_make(z.re, z.im * sign));
}

/* A complex product is conjugated, as on tiles. */
static void multiply_bins(void *context, int64_t chunk, int) {
    const sweep s = *(const sweep *)context;
    const vec sign = vec_splat(s.trip->kind == HF_COMPLEX_FILTER ? -1 : 1);
    FOR_EACH_STEP(i, &s, chunk) {
        i == next ? multiply_some(&s, i, LANES, sign)
                  : multiply_some(&s, next, (int)(end - next), sign);
    }
}

static void filter_within(hf_cpu_ahead *ahead, const hf_cpu_trip *trip, char *const *data,
                          const hf_cpu_crew *crew, real *spare, real *middle) {
    const bool is_real = trip->kind == HF_REAL_FILTER;
    const int64_t bins = trip->h.side.span[0].count;
    hf_cpu_trip plain = *trip;
    plain.kind = is_real ? HF_R2C : HF_C2C;
    plain.scale = 1;
    plain.to = middle_port(bins, true);
    plain_within(ahead, &plain, data[HF_CPU_FROM], middle, crew);

    sweep s = {trip, middle, line_of(&trip->h, data[HF_CPU_H], spare, bins, bins, 1, 1), bins};
    if (s.outer.data == spare)
        gather_line(&trip->h, data[HF_CPU_H], &s.outer);
    share_sweep(multiply_bins, &s, crew);

    plain.kind = is_real ? HF_C2R : HF_C2C;
    plain.scale = trip->scale;
    plain.from = plain.to;
    plain.to = trip->to;
    plain_within(ahead, &plain, middle, data[HF_CPU_TO], crew);
}

static void within(hf_cpu_ahead *ahead, const hf_cpu_trip *trip, char *const data[HF_CPU_OPERANDS],
                   const hf_cpu_crew *crew) {
    if (trip->kind <= HF_C2R) {
        plain_within(ahead, trip, data[HF_CPU_FROM], data[HF_CPU_TO], crew);
        return;
    }
    char *spare = crew->shared + trip->plan->matrix_bytes;
    (hf_kind_is_filter(trip->kind) ? filter_within : cosine_within)(
        ahead, trip, data, crew, (real *)spare, (real *)(spare + trip->plan->line_bytes));
}

#endif
