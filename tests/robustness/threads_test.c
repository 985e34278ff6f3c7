/* Any thread may call anything at any time. The TSan build gives these tests their teeth. */
#include "api/checks.h"
#include "support/device.h"
#include "support/heap.h"
#include "support/random.h"
#include "support/typical.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum { THREADS = 8 };

static atomic_int faults;
static atomic_bool stop;
static pthread_barrier_t start_line;

static void run_threads(int count, size_t stack_bytes, void *(*work)(void *), void *argument) {
    pthread_t threads[THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_bytes) /* Arm's least is 128 KiB */
        pthread_attr_setstacksize(&attributes, stack_bytes < (size_t)PTHREAD_STACK_MIN
                                                   ? (size_t)PTHREAD_STACK_MIN
                                                   : stack_bytes);
    pthread_barrier_init(&start_line, nullptr, count);
    for (int i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], &attributes, work, argument), 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], nullptr);
    pthread_barrier_destroy(&start_line);
    pthread_attr_destroy(&attributes);
    assert_int_equal(atomic_exchange(&faults, 0), 0);
}

static void *transform_at_the_same_moment(void *unused) {
    device_open(target_device);
    array *x = array_create(HOTFFT_C64, SHAPE(4, 3)), *y = array_create(HOTFFT_C64, SHAPE(4, 3));
    pthread_barrier_wait(&start_line);
    faults += !transform_matches(HOTFFT_FFT, x, y, (hotfft_options){.rank = 2});
    array_destroy(x);
    array_destroy(y);
    return unused;
}

/* https://github.com/pytorch/pytorch/issues/24176 */
static void the_first_transform_may_come_from_many_threads(void **) {
    run_threads(THREADS, 0, transform_at_the_same_moment, nullptr);
    assert_int_equal(target_stats().misses, 1);
}

static void *repeat_typical_calls(void *unused) {
    static atomic_int next;
    device_open(target_device);
    for (int i = 0; i < 4; i++) {
        typical t = typical_create(next++ * 3 / 4 % TYPICAL_CALLS);
        for (int round = 0; round < 6; round++)
            faults += typical_run(&t, (hotfft_options){.threads = 1 + round % 3}) != HOTFFT_OK ||
                      typical_error(&t) > (target_is_native() ? 0 : 1e-6);
        typical_destroy(&t);
    }
    return unused;
}

static void read_entry(void *, const hotfft_cache_entry *entry) {
    faults += strlen(entry->problem) == 0;
}

static void read_event(void *context, const hotfft_event *event) {
    faults += context != &stop || strlen(event->problem) == 0;
}

static void *meddle_with_the_cache(void *unused) {
    for (rng r = {1}; !stop; usleep(200)) {
        hotfft_cache_stats stats;
        const bool watch = rng_chance(&r, 50);
        hotfft_set_profiler(watch ? read_event : nullptr, watch ? &stop : nullptr);
        faults += hotfft_cache_set_max_size(target_device, rng_range(&r, 0, 6)) ||
                  hotfft_cache_set_max_bytes(target_device, rng_log_range(&r, 1000, 1 << 26)) ||
                  hotfft_cache_list(target_device, read_entry, nullptr) ||
                  (rng_chance(&r, 30) && hotfft_cache_clear(target_device)) ||
                  hotfft_cache_get_stats(target_device, &stats) || stats.size > stats.max_size ||
                  stats.bytes > stats.max_bytes;
    }
    hotfft_set_profiler(nullptr, nullptr);
    return unused;
}

/* https://github.com/pyFFTW/pyFFTW/issues/343 */
static void results_do_not_depend_on_what_others_do_to_the_cache(void **) {
    pthread_t meddler;
    assert_int_equal(pthread_create(&meddler, nullptr, meddle_with_the_cache, nullptr), 0);
    run_threads(THREADS, 0, repeat_typical_calls, nullptr);
    stop = true;
    pthread_join(meddler, nullptr);
    assert_int_equal(faults, 0);
}

static void *run_shared_plan(void *plan) {
    device_open(target_device);
    array *x = array_create(HOTFFT_F64, SHAPE(5, 262)),
          *y = array_create(HOTFFT_C128, SHAPE(5, 132));
    void *scratch = device_alloc(target_device, hotfft_plan_scratch_bytes(plan) + 1);
    array_refill(x, (uintptr_t)x);
    pthread_barrier_wait(&start_line);
    for (int i = 0; i < 20; i++)
        faults += hotfft_plan_execute(plan, x->tensor.data, y->tensor.data, scratch, nullptr) != 0;
    faults += !is_transform_of(array_values(y), array_values(x), HOTFFT_F64, HOTFFT_RFFT,
                               &(hotfft_options){});
    device_free(target_device, scratch);
    array_destroy(x);
    array_destroy(y);
    return nullptr;
}

static void many_threads_may_run_one_held_plan(void **) {
    const hotfft_tensor x = {nullptr, HOTFFT_F64, SHAPE(5, 262), nullptr, target_device};
    const hotfft_tensor y = {nullptr, HOTFFT_C128, SHAPE(5, 132), nullptr, target_device};
    const hotfft_options options = target_options();
    hotfft_plan *plan = nullptr;
    assert_ok(hotfft_plan_create(&plan, HOTFFT_RFFT, &x, &y, &options));
    run_threads(THREADS, 0, run_shared_plan, plan);
    hotfft_plan_destroy(plan);
}

static void *run_typical_call(void *t) {
    device_open(target_device);
    faults += typical_run(t, (hotfft_options){}) != HOTFFT_OK || typical_error(t) > 0;
    faults += hotfft_fft(nullptr, nullptr, nullptr) == HOTFFT_OK;
    return nullptr;
}

static void a_stack_of_64_kibibytes_is_enough(void **state) {
    /* A sanitizer's frames are larger, and a vendor's planner has its own needs. */
    if (__sanitizer_get_current_allocated_bytes || !target_is_native())
        skip();
    for (int which = 0; which < TYPICAL_CALLS; which++) {
        typical t = typical_create(which);
        target_reset_cache(state);
        run_threads(1, 64 << 10, run_typical_call, &t);
        typical_destroy(&t);
    }
}

static void threads_that_end_leave_no_memory_behind(void **state) {
    /* A compiler at work in the background would be counted too. */
    (void)hotfft_specialize(target_device);
    setenv("HOTFFT_JIT", "0", true);
    typical t = typical_create(TYPICAL_PADDED_IN_PLACE);
    int64_t before = 0;
    for (int i = 0; i < 300; i++) {
        if (i == 100) {
            target_reset_cache(state);
            before = heap_bytes();
        }
        run_threads(1, 0, run_typical_call, &t);
    }
    target_reset_cache(state);
    print_message("%ld bytes more after 200 threads\n", (long)(heap_bytes() - before));
    assert_true(heap_bytes() - before < 200 * 256);
    typical_destroy(&t);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_transform_may_come_from_many_threads),
        FRESH(results_do_not_depend_on_what_others_do_to_the_cache),
        FRESH(many_threads_may_run_one_held_plan), FRESH(a_stack_of_64_kibibytes_is_enough),
        FRESH(threads_that_end_leave_no_memory_behind)};
    return target_open(argc, argv, nullptr) ? cmocka_run_group_tests(tests, nullptr, nullptr)
                                            : TEST_SKIPPED;
}
