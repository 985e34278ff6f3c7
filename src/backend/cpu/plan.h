/* A CPU plan: the tables of each axis, read-only once built. Tables behind a `void *` hold the
 * plan's own `real`, as (re, im) pairs, or as `cvec` where a comment says so.
 *
 * Kernels work on tiles: arrays of complex vectors in scratch. A slot is the place of a real
 * vector in a tile, in bytes; a complex point takes that vector and the next. */
#ifndef HF_BACKEND_CPU_PLAN_H
#define HF_BACKEND_CPU_PLAN_H

#include "problem/problem.h"
#include "recipe/cpu_axis.h"

enum { HF_CPU_MAX_LANES = 16 };
/* A real filter loads so many bins of h from each end at a time. */
enum { HF_CPU_FILTER_RUN = 32 };
/* Operands larger than this together are taken to come from main memory. */
enum { HF_CPU_CACHED_BYTES = 12 << 20 };

typedef uint32_t hf_cpu_slot;
typedef struct hf_cpu_radix hf_cpu_radix;
typedef struct hf_cpu_kernels hf_cpu_kernels;
typedef struct hf_cpu_column hf_cpu_column;

/* A pass without a compiled butterfly. */
typedef struct hf_cpu_prime {
    hf_cpu_method method;
    /* DIRECT: cosines and sines, by block of outputs, input, and output. BLUESTEIN: the chirp. */
    const void *roots;
    const hf_cpu_column *convolution;
    const void *spectrum;     /* of what it convolves with, laid out as the last pass's twiddles */
    const void *leading_bins; /* the same for each last butterfly's leg 0, which has no twiddle */
    const hf_cpu_slot *in_slot, *out_slot; /* of each of the prime's points, in the convolution */
} hf_cpu_prime;

/* One pass splits a block of a tile into `radix` blocks of `count` points, `leg` points apart. */
typedef struct hf_cpu_stage {
    int radix, count, leg;
    int weight;           /* the product of the earlier radices */
    const void *twiddles; /* by butterfly, for legs 1 and up; nullptr in the last pass */
    const hf_cpu_radix *compiled;
    const hf_cpu_prime *prime; /* or else */
} hf_cpu_stage;

/* Transforms a tile in place, between samples in order and bins in digit-reversed order. */
struct hf_cpu_column {
    int n, stages;
    int pitch;                                 /* points in a tile: n, padding, and one spare */
    int work;                                  /* points that its primes need besides */
    const hf_cpu_slot *sample_slot, *bin_slot; /* bin n is the spare point */
    hf_cpu_stage stage[HF_CPU_MAX_PASSES];
};

typedef struct hf_cpu_axis_plan {
    hf_cpu_axis_recipe recipe;
    const char *isa;
    const hf_cpu_kernels *kernels;
    int64_t n; /* for a DCT or DST of type 1, the period */
    int lanes, point_bytes;
    hf_cpu_column first, second;
    const void *untangle;     /* even real n: -i exp(-2 pi i k / n) / 2; WITHIN: as cvec */
    const void *cosine_roots; /* exp(-2 pi i k / 4n); type 4: exp(-2 pi i (8k + 1) / 16n) */
    size_t worker_bytes;      /* scratch for each thread */
    bool is_quick;            /* its kernels' quick_line can run it */
    int groups;               /* the most tiles that are loaded or stored together */

    /* ACROSS */
    int cached_groups;              /* enough of them while x and y are in cache */
    int near_groups;                /* as many as stay in the first-level cache */
    int filter_pitch;               /* of the tiles for h */
    const hf_cpu_slot *real_slot;   /* of each real sample, in a DCT's or DST's own order */
    const hf_cpu_slot *cosine_slot; /* of each coefficient of a DCT or DST */

    /* WITHIN */
    int rows; /* of the first side's bins, those that are kept */
    int second_groups;
    bool outgrows_cache;      /* so that its steps fetch ahead */
    const hf_cpu_radix *head; /* where one pass does the first side, and can transpose too */
    const void *twiddles; /* cvec: by group of columns and row; with group_twiddles, by row alone */
    const void *group_twiddles;       /* the other factor of a long transform's, by group and row */
    const void *chirp;                /* cvec */
    const void *spectrum;             /* of the chirp's conjugate, laid out as the matrix */
    size_t matrix_bytes, spare_bytes; /* scratch for each transform under way */
    size_t line_bytes;                /* the spare part is one line, or with a fused step two */
} hf_cpu_axis_plan;

/* A side of a matrix is cut into groups of one vector's worth; the last may overlap the one before.
 */
static inline int64_t hf_cpu_group_start(int64_t group, int64_t side, int lanes) {
    return group * lanes < side - lanes ? group * lanes : side - lanes;
}

typedef struct hf_cpu_plan {
    void *tables; /* a list of allocations */
    int rank;
    hf_cpu_axis_plan axis[];
} hf_cpu_plan;

/* `requests` has one entry for each axis. */
hotfft_status hf_cpu_plan_build(const hf_problem *problem, const hf_cpu_axis_request *requests,
                                hf_cpu_plan **plan, int64_t *bytes);
void hf_cpu_plan_destroy(hf_cpu_plan *plan);

#endif
