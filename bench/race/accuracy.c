/* The error of a complex transform of noise against the long double reference, ours beside the
 * vendor's. */
#include "race/race.h"

#include "race/peer.h"
#include "support/device.h"
#include "support/lengths.h"
#include "support/reference.h"
#include "support/require.h"

#include <inttypes.h>
#include <math.h>

/* Short transforms run in a batch, so that an error is a mean over enough numbers. */
enum { EVERY_LENGTH_TO = 4096, FEWEST_NUMBERS = 4096, LONGEST_PRIME = 1 << 22 };

typedef struct band {
    int count;
    double own_sum, their_sum, own_worst, worst_ratio;
    int64_t worst_length;
} band;

/* By precision, then by whether the length has a prime factor above 7. */
typedef band bands[2][2];

static values download(const array *a) {
    hotfft_tensor tensor = array_tensor(a);
    tensor.data = allocate_zeroed(array_bytes(a), 1);
    device_download(vendor_device, tensor.data, a->data, array_bytes(a));
    const values v = values_of(&tensor);
    free(tensor.data);
    return v;
}

static double error_of(const array *y, const values *expected) {
    values got = download(y);
    const double error = values_error(&got, expected);
    values_free(&got);
    return error;
}

static bool has_large_factor(int64_t n) {
    for (int p = 2; p <= 7; p++)
        while (n % p == 0)
            n /= p;
    return n > 1;
}

static void measure(const race_settings *s, int64_t n, bands table) {
    values expected = {};
    for (int is_double = 0; is_double < 2; is_double++) {
        const workload w = workload_rows(FFT, is_double, (FEWEST_NUMBERS + n - 1) / n, n);
        ours *o = ours_create(&w, s->backend, s->threads);
        peer *p = peer_create(o, false, false);
        require(p, "%s: the vendor made no plan", w.name);
        if (!expected.data) { /* the noise is the same in both precisions */
            expected = download(&o->x);
            reference_dft(&expected, 1, false);
        }
        ours_run(o);
        peer_run(p);
        const double own = error_of(&o->y, &expected), theirs = error_of(&p->y, &expected);
        if (s->explain)
            printf("length %" PRId64 " f%d %.3e %.3e\n", n, is_double ? 64 : 32, own, theirs);
        band *b = &table[is_double][has_large_factor(n)];
        b->count++;
        b->own_sum += own;
        b->their_sum += theirs;
        b->own_worst = own < b->own_worst ? b->own_worst : own;
        if (own > b->worst_ratio * theirs) {
            b->worst_ratio = own / theirs;
            b->worst_length = n;
        }
        peer_destroy(p);
        ours_destroy(o);
    }
    values_free(&expected);
}

static void measure_band(const race_settings *s, int64_t low, int64_t high, int step) {
    bands table = {};
    rng r = {(uint64_t)high};
    if (high <= EVERY_LENGTH_TO)
        for (int64_t n = high; n >= low && !out_of_time(s); n -= step)
            measure(s, n, table);
    else
        for (int64_t n = INT64_C(2) << (int)log2((double)low - 1); n <= high && !out_of_time(s);
             n *= 2) {
            measure(s, n, table);
            measure(s, n / 32 * 21, table);
            if (n <= LONGEST_PRIME) {
                measure(s, prime_up_to(n), table);
                measure(s, rng_range(&r, n / 2 + 1, n), table);
            }
        }
    for (int i = 0; i < 4; i++) {
        const band *b = &table[i / 2][i % 2];
        if (b->count)
            printf("%8" PRId64 " to %-9" PRId64 " f%d %-8s %7d %9.2e %9.2e %9.2e %6.2f at %" PRId64
                   "\n",
                   low, high, i / 2 ? 64 : 32, i % 2 ? "other" : "7-smooth", b->count,
                   b->own_sum / b->count, b->their_sum / b->count, b->own_worst, b->worst_ratio,
                   b->worst_length);
    }
}

void tabulate_accuracy(const race_settings *s, int step, int64_t shortest, int64_t longest) {
    static const int64_t ends[] = {1, 64, 512, 4096, 1 << 16, 1 << 20, 1 << 24};
    printf("\nRelative L2 error of fft\n%-34s %7s %9s %9s %9s %s\n", "lengths", "count", "hotfft",
           backend_name(vendor_backend), "our worst", " worst ratio");
    for (size_t i = 1; i < sizeof ends / sizeof *ends; i++)
        measure_band(s, ends[i - 1] < shortest ? shortest : ends[i - 1] + 1,
                     ends[i] < longest ? ends[i] : longest, step);
}
