#include "math/factor.h"
#include "math/roots.h"
#include "support/random.h"
#include "support/test.h"

#include <math.h>

static void assert_root(int64_t k, int64_t n, double re, double im) {
    const long double angle = 2 * M_PIl * (k % n) / n;
    if (fabsl(re - cosl(angle)) > 6e-17L || fabsl(im + sinl(angle)) > 6e-17L)
        fail_msg("root %lld of %lld is %.17g %+.17g i", (long long)k, (long long)n, re, im);
}

static void roots_are_within_half_an_ulp_at_any_length(void **) {
    rng r = {1};
    for (int i = 0; i < 20000; i++) {
        const int64_t n = rng_log_range(&r, 1, INT64_C(1) << 56), k = rng_range(&r, -2 * n, 2 * n);
        double re, im;
        hf_root(k, n, &re, &im);
        assert_root(k, n, re, im);
    }
}

static void a_table_holds_the_same_roots(void **) {
    double table[2 * 300];
    for (int64_t n = 1; n < 150; n++) {
        hf_roots(n, 2 * n, table);
        for (int64_t k = 0; k < 2 * n; k++) {
            double re, im;
            hf_root(k, n, &re, &im);
            assert_true(table[2 * k] == re && table[2 * k + 1] == im);
            assert_true(4 * k % n != 0 || re * im == 0);
        }
    }
}

static void factors_are_rising_primes_that_multiply_back(void **) {
    int64_t factors[HF_MAX_FACTORS];
    for (int64_t n = 1; n < 3000; n++) {
        int64_t product = 1;
        for (int i = 0, count = hf_prime_factors(n, factors); i < count; i++) {
            for (int64_t divisor = 2; divisor < factors[i]; divisor++)
                assert_true(factors[i] % divisor != 0);
            assert_true(i == 0 || factors[i - 1] <= factors[i]);
            product *= factors[i];
        }
        assert_int_equal(product, n);
    }
    assert_int_equal(hf_largest_prime_factor(INT64_C(1030703) * 1024 * 9), 1030703);
}

static void the_next_smooth_length_is_the_least(void **) {
    for (int64_t n = 2048, next = 2048; n >= 1; n--) {
        next = hf_largest_prime_factor(n) <= 5 ? n : next;
        assert_int_equal(hf_next_smooth(n), next);
    }
}

static void a_primitive_root_reaches_every_residue(void **) {
    for (int64_t prime = 2; prime < 1000; prime++) {
        if (hf_largest_prime_factor(prime) != prime)
            continue;
        const int64_t root = hf_primitive_root(prime);
        int64_t order = 1;
        for (int64_t power = root; power != 1; power = power * root % prime)
            order++;
        assert_int_equal(order, prime - 1);
    }
    assert_int_equal(hf_primitive_root(INT32_MAX), 7);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_are_within_half_an_ulp_at_any_length),
        cmocka_unit_test(a_table_holds_the_same_roots),
        cmocka_unit_test(factors_are_rising_primes_that_multiply_back),
        cmocka_unit_test(the_next_smooth_length_is_the_least),
        cmocka_unit_test(a_primitive_root_reaches_every_residue)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
