/* Memory levels off however many shapes come by, and `bytes` is what the cache really holds.
 * https://github.com/pytorch/pytorch/issues/94893, https://github.com/numpy/numpy/pull/7686,
 * https://github.com/cupy/cupy/issues/4282 */
#include "api/checks.h"
#include "problem/dtype.h"
#include "support/device.h"
#include "support/heap.h"
#include "support/random.h"

#include <dlfcn.h>
#include <stdio.h>

enum { MIB = 1 << 20, SIDE = 112, MOST_ELEMENTS = 1 << 15 };

static int64_t calls;
static array *x_memory, *y_memory;

/* The heap, plus what the GPU has given out. */
static int64_t memory_in_use() {
    size_t free_bytes = 0, total_bytes = 0;
    if (target_device.kind == HOTFFT_CUDA) {
        int (*memory_info)(size_t *, size_t *) =
            dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), "cuMemGetInfo_v2");
        device_wait(target_device);
        assert_int_equal(memory_info(&free_bytes, &total_bytes), 0);
    }
    return heap_bytes() + (int64_t)(total_bytes - free_bytes);
}

/* A GPU's pools take memory from the driver in large steps. */
static int64_t slack() { return target_device.kind == HOTFFT_CPU ? MIB / 4 : 64 * MIB; }

static void run_shape(hotfft_kind kind, bool is_double, int64_t rows, int64_t n, int rank) {
    const hotfft_dtype complex = hf_complex_dtype(is_double), real = hf_real_dtype(is_double);
    const hotfft_tensor x = view_of(x_memory, 0, kind == HOTFFT_RFFT ? real : complex,
                                    SHAPE(rows, kind == HOTFFT_IRFFT ? n / 2 + 1 : n), nullptr);
    const hotfft_tensor y = view_of(y_memory, 0, kind == HOTFFT_IRFFT ? real : complex,
                                    SHAPE(rows, kind == HOTFFT_RFFT ? n / 2 + 1 : n), nullptr);
    const hotfft_options options = {.rank = rank, .backend = target_backend};
    assert_ok(run_transform(kind, &x, &y, &options));
}

/* Ten calls a shape, drawn from a window that moves along 100,352 distinct shapes. */
static void run_calls(int64_t first, int64_t end) {
    rng r = {(uint64_t)first};
    for (int64_t call = first; call < end; call++) {
        const int64_t shape = (call / 10 + rng_range(&r, 0, 20)) * 7919 % (8 * SIDE * SIDE);
        run_shape(shape % 4, shape / 4 % 2, 2 + shape / 8 % SIDE, 2 + shape / 8 / SIDE, 2);
    }
}

static void assert_levels_off(int64_t max_size, int64_t max_bytes, int64_t count) {
    assert_ok(hotfft_cache_set_max_size(target_device, max_size));
    assert_ok(hotfft_cache_set_max_bytes(target_device, max_bytes));
    int64_t settled = 0;
    for (int tenth = 0; tenth < 10; tenth++) {
        run_calls(count / 10 * tenth, count / 10 * (tenth + 1));
        const hotfft_cache_stats stats = target_stats();
        assert_true(stats.size <= max_size && stats.bytes <= max_bytes);
        const int64_t beyond_cache = memory_in_use() - stats.bytes;
        settled = tenth <= 2 ? beyond_cache : settled;
        if (beyond_cache - settled > slack() + stats.bytes / 10)
            fail_msg("memory has grown by %lld bytes", (long long)(beyond_cache - settled));
    }
    const hotfft_cache_stats stats = target_stats();
    printf("%lld calls: %lld plans, %lld bytes, %lld evictions in all\n", (long long)count,
           (long long)stats.size, (long long)stats.bytes, (long long)stats.evictions);
}

static void memory_levels_off_at_the_count_limit(void **) {
    assert_levels_off(calls >= 100000 ? 4096 : 32, 256 * MIB, calls);
}

static void memory_levels_off_at_the_byte_limit(void **) {
    assert_levels_off(4096, MIB, calls / 4);
}

static void memory_stays_level_with_the_cache_off(void **) {
    assert_levels_off(0, 256 * MIB, calls / 20);
}

static void assert_clear_frees_what_was_counted() {
    const int64_t before = memory_in_use(), counted = target_stats().bytes;
    assert_ok(hotfft_cache_clear(target_device));
    const int64_t freed = before - memory_in_use();
    printf("%lld bytes counted, %lld freed\n", (long long)counted, (long long)freed);
    /* A sanitizer's heap leaves out the cost of aligning each block. */
    const int64_t allowed = counted / (__sanitizer_get_current_allocated_bytes ? 4 : 10);
    assert_true(llabs(freed - counted) <= allowed + (target_device.kind ? slack() : 0));
}

static void bytes_is_within_a_tenth_of_what_is_held(void **) {
    if (!target_is_native()) /* vendors keep pools of their own */
        skip();
    run_calls(0, calls < 40000 ? calls / 2 : 20000);
    assert_clear_frees_what_was_counted();
    for (int64_t n = 20000; n < 20000 + calls / 1000; n++)
        run_shape(HOTFFT_IFFT, true, 1, n, 1);
    assert_clear_frees_what_was_counted();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {FRESH(memory_levels_off_at_the_count_limit),
                                       FRESH(memory_levels_off_at_the_byte_limit),
                                       FRESH(memory_stays_level_with_the_cache_off),
                                       FRESH(bytes_is_within_a_tenth_of_what_is_held)};
    /* A mapped block would be counted with the 2 MiB that it skips to start on a huge page. */
    mallopt(M_MMAP_MAX, 0);
    calls = __sanitizer_get_current_allocated_bytes ? 6000 : 20000;
    if (!target_open(argc, argv, &(argument){"calls", "ten for each shape", .number = &calls}))
        return TEST_SKIPPED;
    x_memory = array_create(HOTFFT_C128, SHAPE(MOST_ELEMENTS));
    y_memory = array_create(HOTFFT_C128, SHAPE(MOST_ELEMENTS));
    const int failed = cmocka_run_group_tests(tests, nullptr, nullptr);
    array_destroy(x_memory);
    array_destroy(y_memory);
    return failed;
}
