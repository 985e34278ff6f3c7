/* Factoring lengths. Every argument is positive. */
#ifndef HF_MATH_FACTOR_H
#define HF_MATH_FACTOR_H

#include <stdint.h>

enum { HF_MAX_FACTORS = 63 };

/* Writes the prime factors, rising and with repeats, and returns how many: none for 1. */
int hf_prime_factors(int64_t n, int64_t factors[HF_MAX_FACTORS]);
/* 1 for 1. */
int64_t hf_largest_prime_factor(int64_t n);
/* The least length from n up with no prime factor above 5. */
int64_t hf_next_smooth(int64_t n);
/* The least number whose powers run through 1 .. prime - 1, for a prime below 2^31. */
int64_t hf_primitive_root(int64_t prime);

#endif
