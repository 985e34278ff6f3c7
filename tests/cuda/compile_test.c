/* The real NVRTC, which needs no GPU. */
#include "backend/cuda/compile.h"
#include "backend/cuda/workers.h"
#include "base/memory.h"
#include "recipe/gpu_tile.h"
#include "support/test.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool compiles(bool is_double, int architecture) {
    const hf_gpu_tile tile = {.is_double = is_double,
                              .is_real = true,
                              .flow = HF_FLOW_ROUND_TRIP,
                              .rank = 1,
                              .axis = {{8 * 6 * 37, 3, {8, 6, 37}}},
                              .side = {{.features = HF_IO_SPAN | (is_double ? 0 : HF_IO_BFLOAT)},
                                       {.features = HF_IO_SCALE | (is_double ? 0 : HF_IO_HALF)},
                                       {.features = HF_IO_COMPLEX}},
                              .budget = {64 << 10, 64 << 10}};
    hf_gpu_program program;
    hf_gpu_compose(&tile, true, &program);
    void *image = nullptr;
    if (hf_cuda_compile(&program, architecture, &image) != HOTFFT_OK)
        puts(hotfft_last_error());
    const bool is_machine_code = image && memcmp(image, "\177ELF", 4) == 0;
    hf_free(image);
    return is_machine_code;
}

static atomic_bool started;

static bool keep_compiling() {
    started = true;
    return compiles(false, 90);
}

static void *start_compiling(void *) {
    hf_workers_wake(keep_compiling, false);
    return nullptr;
}

/* First, so that each child's compile is its process's first. */
static void exit_is_clean_at_any_point_of_a_compile(void **) {
    for (int delay = 1000; delay < 1000000; delay *= 8) {
        fflush(nullptr);
        if (fork() == 0) {
            alarm(60);
            pthread_t caller; /* the main thread may never call the library itself */
            pthread_create(&caller, nullptr, start_compiling, nullptr);
            pthread_join(caller, nullptr);
            while (!started)
                usleep(100);
            usleep(delay);
            exit(0);
        }
        int status = 1;
        wait(&status);
        assert_int_equal(status, 0);
    }
}

static void the_kernel_compiles_for_the_oldest_and_a_new_gpu(void **) {
    assert_true(compiles(false, 75));
    assert_true(compiles(true, 90));
}

int main() {
    setenv("HOTFFT_DISK_CACHE_BYTES", "0", true);
    if (hf_cuda_compiler_probe() != HOTFFT_OK) {
        printf("skipping: %s\n", hotfft_last_error());
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exit_is_clean_at_any_point_of_a_compile),
        cmocka_unit_test(the_kernel_compiles_for_the_oldest_and_a_new_gpu)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
