/* Facts about element types. */
#ifndef HF_PROBLEM_DTYPE_H
#define HF_PROBLEM_DTYPE_H

#include <hotfft/hotfft.h>

static inline bool hf_dtype_is_complex(hotfft_dtype dtype) {
    return dtype == HOTFFT_C64 || dtype == HOTFFT_C128 || dtype == HOTFFT_C32;
}

static inline bool hf_dtype_is_double(hotfft_dtype dtype) {
    return dtype == HOTFFT_F64 || dtype == HOTFFT_C128;
}

static inline bool hf_dtype_is_half(hotfft_dtype dtype) { return dtype >= HOTFFT_F16; }

/* Bytes in one real number: half an element of a complex type. */
static inline int hf_dtype_real_size(hotfft_dtype dtype) {
    return hf_dtype_is_half(dtype) ? 2 : hf_dtype_is_double(dtype) ? 8 : 4;
}

static inline int hf_dtype_size(hotfft_dtype dtype) {
    return hf_dtype_real_size(dtype) << hf_dtype_is_complex(dtype);
}

static inline hotfft_dtype hf_real_dtype(bool is_double) {
    return is_double ? HOTFFT_F64 : HOTFFT_F32;
}

static inline hotfft_dtype hf_complex_dtype(bool is_double) {
    return is_double ? HOTFFT_C128 : HOTFFT_C64;
}

/* The working type that is real or complex as this one is. */
static inline hotfft_dtype hf_widened(hotfft_dtype dtype) {
    const bool is_double = hf_dtype_is_double(dtype);
    return hf_dtype_is_complex(dtype) ? hf_complex_dtype(is_double) : hf_real_dtype(is_double);
}

static inline const char *hf_dtype_name(hotfft_dtype dtype) {
    static const char *const names[] = {"float32", "float64",  "complex64", "complex128",
                                        "float16", "bfloat16", "complex32"};
    return names[dtype];
}

#endif
