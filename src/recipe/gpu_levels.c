/* Costs here are multiples of the time to copy the axis's data once. */
#include "recipe/gpu_levels.h"

#include "base/integer.h"
#include "math/factor.h"

#include <math.h>

/* About as many instructions per complex element run in the time that its bytes take to copy. */
static const double INSTRUCTIONS_PER_COPY = 105;

/* By size: a typical call's bytes for each multiprocessor, and the cost of one more launch. */
static const double BYTES_EACH[] = {8e3, 60e3, 150e3, 1500e3}, LAUNCH_COST[] = {2, 1, 0.2, 0};

/* How a trip meets memory. */
typedef struct access {
    int column_sides; /* 0 to 2 */
    int channels;     /* rows that a tile must hold together */
} access;

typedef struct candidate {
    double cost;
    int count;
    int64_t n[HF_GPU_LEVELS];
    bool bluestein[HF_GPU_LEVELS];
} candidate;

static int room_for(const hf_gpu_axis_needs *needs, int lines) {
    return hf_gpu_room(&needs->budget, needs->is_double, lines);
}

/* A real transform has n / 2 + 1 bins, and so a shorter convolution. */
static int64_t convolution_length(int64_t n, bool is_real) {
    return is_real ? n + n / 2 : 2 * n - 1;
}

/* The next length that has radices is never more than an eighth longer. */
static int64_t bluestein_footprint(int64_t n, bool is_real) {
    return convolution_length(n, is_real) * 9 / 8 + 40;
}

bool hf_gpu_fits(const hf_gpu_axis_needs *needs, int lines) {
    const int room = room_for(needs, lines);
    return needs->n <= 2 * room && hf_gpu_is_smooth(needs->n) &&
           hf_gpu_footprint((int)needs->n, needs->is_real, needs->is_double) <= room;
}

/* Of a trip through columns so many bytes wide: between what aligned and misaligned ones take. */
static double width_cost(int bytes) {
    static const double COSTS[] = {12, 12, 12, 7, 4, 2.05, 1.55, 1.3, 1.15};
    return COSTS[hf_min(8, 31 - __builtin_clz(bytes))];
}

static double trip_cost(const hf_gpu_axis_needs *needs, int64_t footprint, double instructions,
                        access how, bool is_real) {
    if (footprint > room_for(needs, how.channels))
        return INFINITY;
    const int complex_bytes = hf_gpu_complex_bytes(needs->is_double);
    const int lines = !how.column_sides
                          ? how.channels
                          : hf_gpu_column_lines(&needs->budget, needs->size, needs->is_double,
                                                complex_bytes / (is_real ? 2 : 1), (int)footprint);
    const double narrow =
        is_real ? (width_cost(lines * complex_bytes / 2) + width_cost(lines * complex_bytes)) / 2
                : width_cost(lines * complex_bytes);
    /* Data that stays in L2 loses less. */
    const double memory =
        1 + (narrow - 1) * how.column_sides / (needs->size == HF_GPU_LARGE ? 2 : 4);
    const double compute = (instructions + 10) / INSTRUCTIONS_PER_COPY;
    /* A block alone on its multiprocessor cannot compute while it waits for memory. */
    const bool alone = footprint > room_for(needs, 2 * lines);
    const double cost = fmax(memory, compute) + (alone ? 0.4 : 0.2) * fmin(memory, compute);
    /* Nor do a few large blocks share out evenly. */
    const double block_bytes = (double)footprint * lines * complex_bytes;
    const double uneven = needs->size == HF_GPU_SMALL
                              ? fmax(1, block_bytes / 3 / BYTES_EACH[needs->size])
                              : 1 + 0.75 * block_bytes / BYTES_EACH[needs->size];
    return cost * uneven + LAUNCH_COST[needs->size];
}

/* One level of a longer transform, or the whole of a short one. */
static double level_cost(const hf_gpu_axis_needs *needs, int64_t n, bool is_real, access how,
                         bool *bluestein) {
    if (n > 2 * room_for(needs, 1))
        return INFINITY;
    /* Bluestein has up to twice the error of the passes, and so is only for lengths without any. */
    *bluestein = !hf_gpu_is_smooth(n);
    if (!*bluestein) {
        const int footprint = hf_gpu_footprint((int)n, is_real, needs->is_double);
        const double instructions = hf_gpu_estimate_passes((int)n, needs->is_double) *
                                    (is_real ? fmin(2, 2.2 * footprint / (double)n) : 1) *
                                    (needs->round_trip ? 2 : 1);
        return trip_cost(needs, footprint, instructions, how, is_real);
    }
    const double m = 1.03 * (double)convolution_length(n, is_real);
    const double passes = ceil(log2(m) / log2(hf_gpu_register_radix(needs->is_double)));
    const double per_point = 2 * (2.5 * log2(m) + 11 * passes) - 6;
    return trip_cost(needs, bluestein_footprint(n, is_real),
                     per_point * m / (double)n * (is_real ? 2 : 1), how, is_real);
}

static access columns_on(int sides) { return (access){sides, 1}; }

/* Lists the divisors that a tile could hold, as many as there is space for. */
static int short_divisors(int64_t n, int64_t most, int *divisors, int capacity) {
    int64_t primes[HF_MAX_FACTORS];
    const int prime_count = hf_prime_factors(n, primes);
    int count = 1, fresh = 0;
    divisors[0] = 1;
    for (int i = 0; i < prime_count; i++) {
        /* A repeated prime extends only what its last turn added. */
        const int first = i && primes[i] == primes[i - 1] ? fresh : 0, end = count;
        for (int j = first; j < end && count < capacity; j++)
            if (divisors[j] * primes[i] <= most)
                divisors[count++] = (int)(divisors[j] * primes[i]);
        fresh = end;
    }
    return count;
}

static candidate prepend(int64_t n, bool bluestein, double cost, const candidate *rest) {
    candidate c = {cost + rest->cost, rest->count + 1, {n}, {bluestein}};
    for (int i = 0; i < rest->count; i++) {
        c.n[i + 1] = rest->n[i];
        c.bluestein[i + 1] = rest->bluestein[i];
    }
    return c;
}

static candidate last_level(const hf_gpu_axis_needs *needs, int64_t n, bool is_real, access how) {
    candidate c = {.count = 1, .n = {n}};
    c.cost = level_cost(needs, n, is_real, how, &c.bluestein[0]);
    return c;
}

/* The best way with 2 to `levels` levels. Two are tried at every divisor; for more, the first is
 * the divisor that would make them even. */
static candidate split(const hf_gpu_axis_needs *needs, int64_t n, bool is_real, int levels) {
    int divisors[512];
    const int count = short_divisors(n, room_for(needs, 1), divisors, 512);
    const bool columns = needs->columns[0] && needs->columns[1];
    const double even = fmin(cbrt((double)n), 512);
    candidate best = {.cost = INFINITY};
    int64_t first_of_more = 0;
    for (int i = 1; i < count; i++) {
        const int64_t first = divisors[i], rest = n / first;
        if (!first_of_more ||
            fabs(log((double)first / even)) < fabs(log((double)first_of_more / even)))
            first_of_more = first;
        if (rest == 1 || rest > room_for(needs, 1))
            continue;
        bool bluestein = false;
        candidate tail = last_level(needs, rest, false,
                                    columns_on(needs->round_trip ? 2 * columns : 1 + columns));
        tail.cost *= is_real ? 2 * (floor((double)first / 2) + 1) / (double)first : 1;
        double cost = level_cost(needs, first, is_real, columns_on(2), &bluestein);
        /* A level's lines are the other's elements, and a few make a poor column. */
        if (!columns)
            cost += width_cost((int)hf_min(first, rest) * hf_gpu_complex_bytes(needs->is_double) /
                               (is_real ? 2 : 1)) -
                    width_cost(256);
        if (cost + tail.cost < best.cost)
            best = prepend(first, bluestein, cost, &tail);
    }
    if (levels > 2 && best.cost > 3.4 && first_of_more && first_of_more < n) {
        bool bluestein = false;
        const double cost = level_cost(needs, first_of_more, is_real, columns_on(2), &bluestein);
        const candidate tail = split(needs, n / first_of_more, false, levels - 1);
        /* Trips as short as these run nearer to the speed of a copy than the model has it. */
        if (0.92 * (cost + tail.cost) < best.cost)
            best = prepend(first_of_more, bluestein, cost, &tail);
    }
    return best;
}

/* Column trips around one of rows, which does most of the work. Its length is a power of two, so
 * that many lengths share its kernel. */
static candidate long_bluestein(const hf_gpu_axis_needs *needs) {
    const int64_t least = convolution_length(needs->n, needs->is_real);
    const bool columns = needs->columns[0] && needs->columns[1];
    const int64_t longest_column = room_for(needs, needs->is_double ? 4 : 8) * 3 / 4;
    const int64_t longest_row = columns ? longest_column : room_for(needs, 1) - 64;
    const int64_t wanted_row = needs->size != HF_GPU_LARGE ? 1024 : needs->is_double ? 2048 : 4096;
    int64_t row = 64;
    while (
        2 * row <= longest_row &&
        (columns ? row * row < least : least / row > 512 || (row < wanted_row && least / row > 32)))
        row *= 2;
    candidate c = {.count = 0};
    int64_t rest = hf_ceil_div(least, row);
    for (; rest > longest_column; rest = hf_ceil_div(rest, 256))
        c.n[c.count++] = 256;
    c.n[c.count++] = rest;
    c.n[c.count++] = row;
    const double growth = 1.03 * (double)least / (double)needs->n * (needs->is_real ? 2 : 1);
    c.cost = (2 * c.count - 1) * LAUNCH_COST[needs->size] + 1.2 + growth * (2.5 * c.count - 2.3);
    return c;
}

static int largest_radix(const hf_gpu_axis_needs *needs, int64_t n) {
    /* More threads with less to do each end a small call sooner. */
    const bool spread = needs->size == HF_GPU_SMALL && n <= 4096 && hf_largest_prime_factor(n) < 16;
    /* So do they a block that has a multiprocessor to itself, and two transforms to do. */
    const bool alone = needs->round_trip && n > room_for(needs, needs->is_real ? 1 : 2) &&
                       hf_largest_prime_factor(n) < 16;
    return spread || alone ? 16 : hf_gpu_register_radix(needs->is_double);
}

hf_gpu_levels hf_gpu_choose_levels(const hf_gpu_axis_needs *needs) {
    candidate best = last_level(needs, needs->n, needs->is_real,
                                columns_on(needs->columns[0] + needs->columns[1]));
    bool padded = false, by_channels = false;
    if (needs->channels) {
        const candidate rows =
            last_level(needs, needs->n, needs->is_real, (access){0, needs->channels});
        /* Columns are no wider than the channels. */
        best.cost += width_cost(needs->channels * hf_gpu_complex_bytes(needs->is_double)) - 1;
        by_channels = rows.cost < best.cost;
        best = by_channels ? rows : best;
    }
    if (!needs->single_tile && best.cost > (needs->round_trip ? 4 : 2.3)) {
        candidate other = split(needs, needs->n, needs->is_real, HF_GPU_LEVELS);
        best = other.cost < best.cost ? other : best;
        other = long_bluestein(needs);
        padded = !hf_gpu_is_smooth(needs->n) && other.cost < best.cost;
        best = padded ? other : best;
    }
    hf_gpu_levels levels = {.length = 1,
                            .count = best.count,
                            .channels = by_channels && best.count == 1 ? needs->channels : 0};
    for (int i = 0; i < best.count; i++) {
        hf_gpu_level *level = &levels.level[i];
        const int n = (int)best.n[i], room = room_for(needs, levels.channels ? levels.channels : 1);
        const bool along_warps =
            !padded && (best.count == 1 ? by_channels || !needs->columns[0] : i == best.count - 1);
        const bool is_real = needs->is_real && i == 0 && !padded;
        const int least = best.bluestein[i] ? (int)convolution_length(n, is_real) : n;
        if (padded || best.bluestein[i])
            level->radices = hf_gpu_factor_at_least(
                least, along_warps, largest_radix(needs, INT64_C(1) << (int)log2(least)), room);
        else
            level->radices = hf_gpu_factor(n, is_real, needs->is_double, largest_radix(needs, n),
                                           needs->single_tile ? 0 : room);
        level->n = padded ? level->radices.length : n;
        levels.length *= level->n;
    }
    return levels;
}
