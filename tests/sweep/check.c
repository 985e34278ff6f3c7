#include "sweep/check.h"

#include "base/integer.h"
#include "problem/dtype.h"
#include "sweep/call.h"
#include "sweep/expect.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REFUSE(...) (fprintf(report, __VA_ARGS__), fputc('\n', report), false)

static bool is_native(const settings *s) { return s->backend == HOTFFT_BACKEND_NATIVE; }

/* The promised relative L2 error, which two transforms in a row, or a square, may double. */
static double tolerance(const settings *s, const sweep_case *c) {
    const double one = is_native(s) ? (c->is_double ? 2e-15 : 6e-7) : (c->is_double ? 1e-14 : 3e-6);
    const bool twice =
        c->op == OP_FILTER || c->op == OP_CONVOLVE || c->stft.output == HOTFFT_STFT_POWER;
    return twice ? 2 * one : one;
}

/* The difference that rounding to nearest in a half type does not explain. */
static long double excess(hotfft_dtype dtype, long double got, long double expected) {
    const long double rounding = dtype == HOTFFT_BF16      ? fabsl(expected) * 0x1p-8L
                                 : hf_dtype_is_half(dtype) ? fabsl(expected) * 0x1p-11L + 0x1p-25L
                                                           : 0;
    const bool overflowed = hf_dtype_is_half(dtype) && fabsl(expected) > 65500 && isinf(got);
    const long double difference = fabsl(got - expected);
    return difference < rounding || overflowed ? 0 : difference - rounding;
}

static void print_element(FILE *report, const values *got, const values *expected, int64_t i) {
    fprintf(report, "  y");
    for (int d = 0; d < got->ndim; d++)
        fprintf(report, "[%" PRId64 "]",
                i / shape_count(got->ndim - d - 1, got->shape + d + 1) % got->shape[d]);
    fprintf(report, " = %.9Lg%+.9Lgi, not %.9Lg%+.9Lgi\n", got->data[i].re, got->data[i].im,
            expected->data[i].re, expected->data[i].im);
}

static bool compare(const call *k, const values *got, const expectation *e, double allowed,
                    double *share, FILE *report) {
    const hotfft_dtype dtype = k->tensors[Y].dtype;
    long double error = 0, total = 0;
    int64_t compared = 0, wrong = 0, first_wrong = 0, last_wrong = 0;
    for (int64_t i = 0; i < got->count; i++) {
        const number a = got->data[i], b = e->y.data[i];
        if (k->c->has_nan && isnan(number_squared(b)))
            continue;
        const long double square =
            number_squared((number){excess(dtype, a.re, b.re), excess(dtype, a.im, b.im)});
        error += square;
        total += number_squared(b);
        compared++;
        if (!(square <= 1e4 * allowed * allowed * e->mean_square)) {
            first_wrong = wrong++ ? first_wrong : i;
            last_wrong = i;
        }
    }
    total = fmaxl(total, e->mean_square * hf_min(e->whole_count, compared + 16));
    const double relative = error == 0 ? 0 : (double)sqrtl(error / total);
    *share = relative / allowed;
    if (relative <= allowed)
        return true;
    fprintf(report, "error %.3g is above %.3g; %" PRId64 " of %" PRId64 " elements are far off\n",
            relative, allowed, wrong, got->count);
    if (wrong > 0)
        print_element(report, got, &e->y, first_wrong);
    if (wrong > 1)
        print_element(report, got, &e->y, last_wrong);
    return false;
}

/* Reads y, and makes sure that no other byte has changed. */
static bool collect(const call *k, values *got, FILE *report) {
    bool intact = true;
    for (int i = 0; i < OPERANDS; i++) {
        const buffer *b = &k->buffers[i];
        if (!b->data)
            continue;
        char *seen = buffer_download(b);
        if (b == call_buffer(k, Y)) {
            const hotfft_tensor y = call_tensor_in(k, Y, seen);
            *got = values_of(&y);
            for (int64_t j = 0; j < got->count; j++) {
                const int64_t at = k->c->operands[Y].offset + tensor_offset(&y, j);
                memcpy(seen + at, b->mirror + at, hf_dtype_size(y.dtype));
            }
        }
        const int64_t change = buffer_first_change(b, seen, 0, b->bytes);
        if (change >= 0)
            intact = REFUSE("byte %" PRId64 " of the buffer of %s changed, and is not in y", change,
                            (const char *[]){"x", "y", "aux"}[i]);
        free(seen);
    }
    const char *fault = call_scratch_fault(k);
    return fault ? REFUSE("%s", fault) : intact;
}

static uint64_t hash(const values *v) {
    rng r = {};
    for (int64_t i = 0; i < v->count; i++) {
        const double parts[2] = {(double)v->data[i].re, (double)v->data[i].im};
        for (int part = 0; part < 2; part++) {
            uint64_t bits = 1;
            if (!isnan(parts[part]))
                memcpy(&bits, &parts[part], sizeof bits);
            r.state = rng_bits(&r) ^ bits;
        }
    }
    return r.state;
}

/* `got` stays empty when the call is rightly refused for its scratch limit. */
static bool run(call *k, int threads, values *got, FILE *report) {
    const hotfft_status status = call_run(k, threads);
    if (status == HOTFFT_RESOURCE_EXHAUSTED && k->options.scratch_limit && k->c->data_seed % 3)
        return true;
    if (status != HOTFFT_OK)
        return REFUSE("status %d: %s", status, hotfft_last_error());
    return collect(k, got, report);
}

static bool repeats(call *k, int threads, uint64_t bits, FILE *report) {
    values got = {};
    bool same = run(k, threads, &got, report);
    if (same && got.data && bits && hash(&got) != bits)
        same = REFUSE("running again, with threads=%d, gave other bits", threads);
    values_free(&got);
    return same;
}

static void describe(const call *k, FILE *report) {
    char text[4096];
    case_print(report, k->c);
    if (call_ask(k, &(hotfft_report){.text = text, .capacity = sizeof text}) == HOTFFT_OK)
        fprintf(report, "%s\n", text);
}

static values input(const call *k, int which) {
    if (!k->tensors[which].ndim)
        return (values){};
    const hotfft_tensor tensor = call_tensor_in(k, which, call_buffer(k, which)->mirror);
    return values_of(&tensor);
}

outcome check_case(const settings *s, const sweep_case *c, FILE *report) {
    call k;
    values got = {};
    call_prepare(&k, s, c);
    outcome result = {.passed = run(&k, c->threads, &got, report)};
    if (got.count) {
        expectation e = expect(c, input(&k, X), input(&k, AUX));
        result.passed &= compare(&k, &got, &e, tolerance(s, c), &result.error_share, report);
        result.bits = is_native(s) ? hash(&got) : 0;
        values_free(&e.y);
    }
    if (result.passed && c->repeat_threads)
        result.passed = repeats(&k, c->repeat_threads, result.bits, report);
    if (!result.passed)
        describe(&k, report);
    values_free(&got);
    call_finish(&k);
    return result;
}

bool check_same_bits(const settings *s, const sweep_case *c, uint64_t bits, FILE *report) {
    call k;
    call_prepare(&k, s, c);
    const bool same = repeats(&k, c->threads, bits, report);
    if (!same)
        describe(&k, report);
    call_finish(&k);
    return same;
}
