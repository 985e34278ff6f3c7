#include "recipe/gpu_radices.h"

#include "base/integer.h"
#include "math/factor.h"

#include <math.h>

/* A round trip through shared memory, with its twiddles and barrier. */
static const double PASS_COST = 11;

double hf_gpu_butterfly_cost(int radix) {
    double cost = 0;
    for (int p = 2; radix > 1; p++)
        for (; radix % p == 0; radix /= p)
            cost += p == 2 ? 2.3 : p + 1.3;
    return cost;
}

static double pass_cost(int radix) {
    /* The square favours even radices, which keep more of a block's threads busy. */
    return PASS_COST + 0.003 * radix * radix + hf_gpu_butterfly_cost(radix);
}

/* A prime pass neither loads nor stores. */
static double prime_cost(int p, bool is_double) {
    if (p > hf_gpu_register_prime(is_double))
        return 1.5 * p + 30;
    return hf_gpu_butterfly_cost(p);
}

bool hf_gpu_is_smooth(int64_t n) {
    n >>= __builtin_ctzll(n);
    for (int p = 3; p <= HF_GPU_LARGEST_PRIME && n > HF_GPU_LARGEST_PRIME; p += 2)
        while (n % p == 0)
            n /= p;
    return n <= HF_GPU_LARGEST_PRIME;
}

double hf_gpu_estimate_passes(int n, bool is_double) {
    const int largest = hf_gpu_register_radix(is_double);
    int64_t primes[HF_MAX_FACTORS];
    double cost = 0;
    /* Packs the primes into radices greedily, largest first. */
    int64_t radix[HF_MAX_FACTORS];
    int passes = 0;
    for (int i = hf_prime_factors(n, primes) - 1; i >= 0; i--) {
        int pass = 0;
        while (pass < passes && radix[pass] * primes[i] > largest)
            pass++;
        radix[pass] = pass < passes ? radix[pass] * primes[i] : primes[i];
        passes += pass == passes;
        cost += prime_cost((int)primes[i], is_double);
    }
    return cost + passes * PASS_COST;
}

static int footprint_with(int n, int first_radix, bool is_real) {
    const int rest = n / first_radix;
    return (is_real ? first_radix / 2 + 1 : first_radix) * (rest | 1) + 1;
}

static bool can_be_first(int radix, bool is_double, int largest) {
    return radix <= largest ||
           (radix <= hf_gpu_register_prime(is_double) && hf_largest_prime_factor(radix) == radix);
}

/* A length with no small factor starts with a prime pass. */
static int widest_first_radix(int n, bool is_double, int largest) {
    for (int radix = hf_gpu_register_prime(is_double); radix > 1; radix--)
        if (n % radix == 0 && can_be_first(radix, is_double, largest))
            return radix;
    return (int)hf_largest_prime_factor(n);
}

int hf_gpu_footprint(int n, bool is_real, bool is_double) {
    if (!is_real)
        return n + (int)hf_min(n, HF_GPU_LARGEST_PRIME) + 1;
    return footprint_with(n, widest_first_radix(n, is_double, hf_gpu_register_radix(is_double)),
                          true);
}

typedef struct search {
    bool exact, along_warps, is_double;
    int room;
    double costs[33];
    hf_gpu_radices trial, best;
    double best_cost;
} search;

/* Tries every falling run of `left` more radices whose product is n, or at least n. */
static void extend(search *s, int n, int left, int largest, int product, double cost) {
    if (left == 0) {
        if (product > s->room)
            cost *= 100;
        /* Other lengths leave warps part empty, and their reads across cache lines. */
        if (s->along_warps && !hf_is_power_of_two(product))
            cost *= product % 128 ? 1.3 : 1.09;
        if (n == 1 && cost * product < s->best_cost) {
            s->best = s->trial;
            s->best.length = product;
            s->best_cost = cost * product;
        }
        return;
    }
    for (int radix = largest; radix > 1; radix--) {
        int64_t reach = radix;
        for (int i = 1; i < left; i++)
            reach *= radix;
        if (reach < n)
            break;
        if (s->exact ? n % radix != 0 : left == 1 && radix > n + 3)
            continue;
        s->trial.radix[s->trial.count++] = radix;
        extend(s, (n + radix - 1) / radix, left - 1, radix, product * radix,
               cost + s->costs[radix]);
        s->trial.count--;
    }
}

static search start_search(bool exact, int largest, int room) {
    search s = {.exact = exact, .room = room};
    for (int radix = 2; radix <= largest; radix++)
        s.costs[radix] = pass_cost(radix);
    return s;
}

/* With the most even radix first, a warp's bins are whole cache lines. */
static void put_even_first(hf_gpu_radices *radices) {
    for (int i = 1; i < radices->count; i++) {
        const int radix = radices->radix[i];
        if (__builtin_ctz(radix) > __builtin_ctz(radices->radix[0])) {
            radices->radix[i] = radices->radix[0];
            radices->radix[0] = radix;
        }
    }
}

/* One pass more never pays for itself, so the first count that works is the best. */
static void search_fewest(search *s, int n, int largest) {
    s->best_cost = INFINITY;
    for (int passes = 0; isinf(s->best_cost); passes++)
        extend(s, n, passes, largest, 1, 0);
    put_even_first(&s->best);
}

/* Large primes come last, where they have no twiddles. */
static hf_gpu_radices factor_complex(search *s, int n, int largest, double *cost) {
    int64_t primes[HF_MAX_FACTORS];
    const int count = hf_prime_factors(n, primes);
    int small = 1, first_large = 0;
    while (first_large < count && primes[first_large] <= largest)
        small *= (int)primes[first_large++];
    search_fewest(s, small, largest);
    hf_gpu_radices radices = s->best;
    *cost = s->best_cost / small;
    for (int i = first_large; i < count; i++) {
        radices.radix[radices.count++] = (int)primes[i];
        *cost += PASS_COST + prime_cost((int)primes[i], s->is_double);
    }
    radices.length = n;
    return radices;
}

hf_gpu_radices hf_gpu_factor(int n, bool is_real, bool is_double, int largest, int room) {
    if (n <= largest)
        return (hf_gpu_radices){.length = n, .count = 1, .radix = {n}};
    search s = start_search(true, largest, INT32_MAX);
    s.is_double = is_double;
    double cost = 0, best_cost = INFINITY;
    if (!is_real)
        return factor_complex(&s, n, largest, &cost);
    /* The later passes run on the lanes that the first one keeps. */
    hf_gpu_radices best = {};
    const int widest = widest_first_radix(n, is_double, largest);
    const int prime = (int)hf_largest_prime_factor(n);
    const int narrowest = (int)hf_min(widest, largest) / 3 + 1;
    for (int first = (int)hf_max(widest, prime); first >= narrowest && first > 1; first--) {
        const bool is_large_prime = first == prime && first > largest;
        if (n % first || !(is_large_prime || can_be_first(first, is_double, largest)) ||
            (first != widest && footprint_with(n, first, true) > room))
            continue;
        const hf_gpu_radices rest = factor_complex(&s, n / first, largest, &cost);
        const int lanes = first / 2 + 1;
        const double own =
            is_large_prime ? PASS_COST + prime_cost(first, is_double) : pass_cost(first);
        /* Only an odd prime's butterfly leaves out all the work on imaginary parts. */
        cost = cost * lanes / first + (first == prime && first > 2 ? 0.5 : 0.6) * own;
        /* Its registers would leave room for fewer threads, in the later passes too. */
        if (first > 16 && rest.count > 1 && rest.radix[0] <= 16)
            cost += 1;
        /* Too few neighbouring samples for the first pass to load them itself. */
        if (n / first < 8)
            cost += PASS_COST / 2;
        if (cost < best_cost) {
            best_cost = cost;
            best = (hf_gpu_radices){.length = n, .count = rest.count + 1, .radix = {first}};
            for (int i = 0; i < rest.count; i++)
                best.radix[i + 1] = rest.radix[i];
        }
    }
    return best;
}

hf_gpu_radices hf_gpu_factor_at_least(int least, bool along_warps, int largest, int room) {
    search s = start_search(false, largest, room - largest - 1);
    s.along_warps = along_warps;
    search_fewest(&s, (int)hf_max(least, 2), largest);
    return s.best;
}
