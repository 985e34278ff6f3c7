/* A thread remembers its recent calls. What it remembers must never stand in for another call. */
#include "api/checks.h"
#include "support/random.h"

typedef struct variant {
    hotfft_kind kind;
    hotfft_tensor x, y;
    hotfft_options options;
} variant;

static array *memory;

/* The status, and the whole memory afterwards. */
static char *outcome(const variant *v, hotfft_status *status) {
    array_refill(memory, 1);
    *status = run_transform(v->kind, &v->x, &v->y, &v->options);
    return array_bytes(memory);
}

static void a_call_that_differs_in_any_argument_is_another_call(void **) {
    enum { VARIANTS = 28 };
    const variant base = {HOTFFT_FFT,
                          view_of(memory, 0, HOTFFT_C64, SHAPE(6, 6), STRIDES(6, 1)),
                          view_of(memory, 1024, HOTFFT_C64, SHAPE(6, 6), STRIDES(6, 1)),
                          {.rank = 1,
                           .axes = (int[]){1},
                           .n = STRIDES(6),
                           .modes = STRIDES(6),
                           .backend = target_backend}};
    variant v[VARIANTS];
    for (int i = 0; i < VARIANTS; i++)
        v[i] = base;
    variant *next = v + 1;
    next++->kind = HOTFFT_IFFT;
    next++->x.dtype = HOTFFT_F32;
    next++->y.dtype = HOTFFT_C32;
    next++->x.shape = STRIDES(6, 5);
    next++->y.shape = STRIDES(5, 6);
    next++->x.strides = STRIDES(7, 1);
    next++->y.strides = STRIDES(1, 6);
    next++->x.strides = nullptr;
    next++->x.device.index = 7;
    next++->y.device.kind = HOTFFT_ROCM + 1;
    next++->x.data = nullptr;
    next++->x.data = (char *)base.x.data + 4;
    next++->x.data = base.y.data;
    next++->x.data = (char *)base.y.data - 8;
    next++->options.rank = 0;
    next++->options.axes = (int[]){0};
    next++->options.axes = nullptr;
    next++->options.n = STRIDES(8);
    next++->options.modes = STRIDES(4);
    next++->options.norm = HOTFFT_NORM_ORTHO;
    next++->options.backend = HOTFFT_BACKEND_FFTW + 1;
    next++->options.threads = -1;
    next++->options.flags = HOTFFT_CENTERED;
    next++->options.scale = 2;
    next++->options.scratch_limit = -1;
    next++->options.allocator = &(hotfft_allocator){};
    next++->options.reserved[2] = 1;
    assert_ptr_equal(next, v + VARIANTS);

    char *expected[VARIANTS];
    hotfft_status statuses[VARIANTS], status;
    for (int i = 0; i < VARIANTS; i++) {
        assert_ok(hotfft_cache_clear(target_device)); /* which makes the thread forget */
        expected[i] = outcome(&v[i], &statuses[i]);
    }
    rng r = {1};
    for (int step = 0; step < 20 * VARIANTS; step++) {
        const int i = step % 2 ? (int)rng_range(&r, 0, VARIANTS - 1) : 0;
        char *got = outcome(&v[i], &status);
        if (status != statuses[i] || memcmp(got, expected[i], memory->bytes) != 0)
            fail_msg("variant %d gave something else at step %d", i, step);
        free(got);
    }
    for (int i = 0; i < VARIANTS; i++)
        free(expected[i]);
}

static void call_back_in(void *, const hotfft_event *event) {
    if (event->kind != HOTFFT_EVENT_RUN || event->finished)
        return;
    hotfft_set_profiler(nullptr, nullptr);
    const hotfft_options options = target_options();
    for (int64_t n = 2; n < 20; n++) {
        const hotfft_tensor t = view_of(memory, 0, HOTFFT_C64, SHAPE(n), nullptr);
        assert_ok(hotfft_fft(&t, &t, &options));
    }
    assert_ok(hotfft_cache_clear(target_device));
}

static void a_callback_may_transform_and_clear(void **) {
    array *x = array_create(HOTFFT_C64, SHAPE(3, 50)), *y = array_create(HOTFFT_C64, SHAPE(3, 50));
    hotfft_set_profiler(call_back_in, nullptr);
    assert_true(transform_matches(HOTFFT_FFT, x, y, (hotfft_options){}));
    assert_int_equal(target_stats().size, 0);
    array_destroy(x);
    array_destroy(y);
}

static void repeat_the_call(void *, const hotfft_event *event) {
    if (event->kind != HOTFFT_EVENT_BUILD)
        return;
    hotfft_set_profiler(nullptr, nullptr);
    array *x = array_create(HOTFFT_C64, SHAPE(3, 50)), *y = array_create(HOTFFT_C64, SHAPE(3, 50));
    assert_true(transform_matches(HOTFFT_FFT, x, y, (hotfft_options){}));
    array_destroy(x);
    array_destroy(y);
}

static void a_callback_may_need_the_plan_that_is_being_built(void **) {
    array *x = array_create(HOTFFT_C64, SHAPE(3, 50)), *y = array_create(HOTFFT_C64, SHAPE(3, 50));
    hotfft_set_profiler(repeat_the_call, nullptr);
    assert_true(transform_matches(HOTFFT_FFT, x, y, (hotfft_options){}));
    assert_int_equal(target_stats().size, 1);
    array_destroy(x);
    array_destroy(y);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {FRESH(a_call_that_differs_in_any_argument_is_another_call),
                                       FRESH(a_callback_may_transform_and_clear),
                                       FRESH(a_callback_may_need_the_plan_that_is_being_built)};
    if (!target_open(argc, argv, nullptr))
        return TEST_SKIPPED;
    memory = array_create(HOTFFT_F32, SHAPE(512));
    const int failed = cmocka_run_group_tests(tests, nullptr, nullptr);
    array_destroy(memory);
    return failed;
}
