/* The canonical form of requests. No tensor here has any memory. */
#include "problem/layout.h"
#include "problem/overlap.h"
#include "support/array.h"
#include "support/random.h"
#include "support/test.h"

#define TENSOR(dtype, ...)                                                                         \
    ((hotfft_tensor){nullptr, dtype, SHAPE(__VA_ARGS__), nullptr, {HOTFFT_CPU, 0}})

static hf_request request;
static hf_convolution convolution;
static char memory[4096];

static void assert_describes(const hf_problem *problem, const char *expected) {
    char line[128];
    hf_problem_describe(problem, &(hf_text){line, sizeof line, 0});
    assert_string_equal(line, expected);
}

static void batch_dimensions_merge_in_any_order(void **) {
    hotfft_tensor t = TENSOR(HOTFFT_C64, 5, 1, 3, 16);
    t.strides = (int64_t[]){16, INT64_MIN, 80, 1};
    assert_ok(hf_request_transform(&request, HOTFFT_FFT, &t, &t, &(hotfft_options){}));
    assert_describes(&request.problem, "fft 16, complex64 to complex64, batch 15");
    assert_ok(hf_request_transform(&request, HOTFFT_IFFT, &t, &TENSOR(HOTFFT_F16, 5, 1, 3, 16),
                                   &(hotfft_options){}));
    assert_describes(&request.problem, "ifft 16, complex64 to float16, batch 5x3");
}

static void axes_are_sorted_but_the_halved_one_stays_last(void **) {
    const hotfft_options options = {.rank = 4, .axes = (int[]){3, 2, 1, 0}};
    assert_ok(hf_request_transform(&request, HOTFFT_RFFT, &TENSOR(HOTFFT_F64, 8, 3, 1, 5),
                                   &TENSOR(HOTFFT_C128, 5, 3, 1, 5), &options));
    assert_describes(&request.problem, "rfft 3x5x8, float64 to complex128");
}

static bool has_a_collision(const hotfft_tensor *t) {
    bool seen[8192] = {};
    for (int64_t i = 0; i < shape_count(t->ndim, t->shape); i++) {
        bool *place = &seen[4096 + tensor_offset(t, i) / 4];
        if (*place)
            return true;
        *place = true;
    }
    return false;
}

static void exactly_the_tensors_that_overlap_themselves_are_refused(void **) {
    rng r = {3};
    int refused = 0;
    for (int i = 0; i < 20000; i++) {
        int64_t shape[4], strides[4];
        const hotfft_tensor t = {.ndim = 1 + i % 4, .shape = shape, .strides = strides};
        for (int d = 0; d < t.ndim; d++) {
            shape[d] = rng_range(&r, 1, 6);
            strides[d] = rng_range(&r, -40, 40);
        }
        hf_layout layout;
        assert_ok(hf_layout_read(&layout, "y", &t));
        assert_int_equal(hf_layout_check_distinct(&layout),
                         has_a_collision(&t) ? HOTFFT_INVALID_ARGUMENT : HOTFFT_OK);
        refused += has_a_collision(&t);
    }
    assert_in_range(refused, 2000, 18000);
}

static hf_overlap overlap_at(int x_offset, int y_offset) {
    return hf_find_overlap(&request,
                           &(hf_operands){.x = memory + x_offset, .y = memory + y_offset});
}

static void overlap_is_found_to_the_element(void **) {
    const hotfft_tensor t = TENSOR(HOTFFT_C64, 4, 8);
    assert_ok(hf_request_transform(&request, HOTFFT_FFT, &t, &t, &(hotfft_options){}));
    assert_true(overlap_at(0, 0).in_place && !overlap_at(0, 0).endangered);
    assert_false(overlap_at(0, 256).endangered || overlap_at(256, 0).endangered);
    assert_true(overlap_at(0, 252).endangered && overlap_at(252, 0).endangered);
    assert_int_equal(overlap_at(0, 8).separate_batches, 0);
}

static void padded_real_rows_can_be_copied_one_at_a_time(void **) {
    hotfft_tensor x = TENSOR(HOTFFT_F32, 4, 8);
    x.strides = (int64_t[]){10, 1};
    assert_ok(hf_request_transform(&request, HOTFFT_RFFT, &x, &TENSOR(HOTFFT_C64, 4, 5),
                                   &(hotfft_options){}));
    assert_int_equal(overlap_at(0, 0).separate_batches, 1);
    assert_int_equal(overlap_at(8, 0).separate_batches, 1);
    assert_int_equal(overlap_at(12, 0).separate_batches, 0);
}

static const hf_problem *convolve(hotfft_device_kind kind, int64_t a, int64_t b, int64_t y,
                                  hotfft_convolve_mode mode) {
    hotfft_tensor t[] = {TENSOR(HOTFFT_F32, 8, a), TENSOR(HOTFFT_F32, 1, b),
                         TENSOR(HOTFFT_F32, 8, y)};
    for (int i = 0; i < 3; i++)
        t[i].device.kind = kind;
    const hotfft_options options = {.dry_run = &(hotfft_report){}};
    assert_ok(hf_request_convolution(&convolution, &t[0], &t[1], &t[2], mode, &options));
    return &convolution.filter.problem;
}

static void a_short_operand_is_convolved_in_frames_that_fit_a_block(void **) {
    const hf_problem *problem = convolve(HOTFFT_CUDA, 160000, 16000, 175999, HOTFFT_CONVOLVE_FULL);
    assert_int_equal(problem->framing, HF_OVERLAP_SAVE);
    assert_int_equal(problem->axis[0].n, 32768);
    problem = convolve(HOTFFT_CPU, 30, 100000, 100029, HOTFFT_CONVOLVE_FULL);
    assert_int_equal(problem->framing, HF_OVERLAP_SAVE);
    assert_int_equal(problem->frames.x_length, 100000);
}

static void a_convolution_is_no_longer_than_its_result_needs(void **) {
    assert_int_equal(convolve(HOTFFT_CPU, 1024, 1000, 2023, HOTFFT_CONVOLVE_FULL)->axis[0].n, 2048);
    assert_int_equal(convolve(HOTFFT_CPU, 1024, 1000, 1024, HOTFFT_CONVOLVE_SAME)->axis[0].n, 1536);
    assert_int_equal(convolve(HOTFFT_CPU, 1024, 1000, 25, HOTFFT_CONVOLVE_VALID)->axis[0].n, 1024);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batch_dimensions_merge_in_any_order),
        cmocka_unit_test(axes_are_sorted_but_the_halved_one_stays_last),
        cmocka_unit_test(exactly_the_tensors_that_overlap_themselves_are_refused),
        cmocka_unit_test(overlap_is_found_to_the_element),
        cmocka_unit_test(padded_real_rows_can_be_copied_one_at_a_time),
        cmocka_unit_test(a_short_operand_is_convolved_in_frames_that_fit_a_block),
        cmocka_unit_test(a_convolution_is_no_longer_than_its_result_needs)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
