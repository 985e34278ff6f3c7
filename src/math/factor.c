#include "math/factor.h"

#include "base/integer.h"

int hf_prime_factors(int64_t n, int64_t factors[HF_MAX_FACTORS]) {
    int count = 0;
    for (; n % 2 == 0; n /= 2)
        factors[count++] = 2;
    for (int64_t p = 3; p * p <= n; p += 2)
        for (; n % p == 0; n /= p)
            factors[count++] = p;
    if (n > 1)
        factors[count++] = n;
    return count;
}

int64_t hf_largest_prime_factor(int64_t n) {
    int64_t factors[HF_MAX_FACTORS];
    const int count = hf_prime_factors(n, factors);
    return count ? factors[count - 1] : 1;
}

int64_t hf_next_smooth(int64_t n) {
    int64_t best = 2 * n;
    for (int64_t fives = 1; fives < best; fives *= 5)
        for (int64_t odd = fives; odd < best; odd *= 3) {
            int64_t length = odd;
            while (length < n)
                length *= 2;
            best = hf_min(best, length);
        }
    return best;
}

static int64_t pow_mod(int64_t base, int64_t exponent, int64_t modulus) {
    int64_t result = 1;
    for (; exponent > 0; exponent /= 2, base = base * base % modulus)
        if (exponent % 2)
            result = result * base % modulus;
    return result;
}

int64_t hf_primitive_root(int64_t prime) {
    int64_t factors[HF_MAX_FACTORS];
    const int count = hf_prime_factors(prime - 1, factors);
    for (int64_t root = 1;; root++) {
        int i = 0;
        while (i < count && pow_mod(root, (prime - 1) / factors[i], prime) != 1)
            i++;
        if (i == count)
            return root;
    }
}
