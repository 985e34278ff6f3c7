/* What the code of a block can see, and the few places where the two tiers differ. Tier 2 defines
 * HF_PROGRAM as the program's initialiser. Both do the same arithmetic in the same order. */
#ifndef HF_BACKEND_CUDA_KERNEL_BLOCK_CUH
#define HF_BACKEND_CUDA_KERNEL_BLOCK_CUH

#include "simd/cuda.h"

#include "backend/cuda/kernel/arguments.h"
#include "butterfly/complex.h"

#ifdef __CUDACC__
#define HF_PRAGMA(text) _Pragma(#text)
#define HF_UNROLL_BY(count) HF_PRAGMA(unroll count)
#else
#define HF_UNROLL_BY(count)
#endif

namespace {

/* A complex number in memory, moved by one instruction. */
struct alignas(2 * sizeof(real)) Pair {
    real re, im;
};

struct Block {
    const hf_gpu_arguments &arguments;
    const hf_gpu_program &program;
    Pair *tile;
    unsigned thread;
    int live_lines; /* the last tile may have fewer than the program's */
};

#ifdef HF_PROGRAM
#define HF_UNROLL_IF_SPECIAL HF_UNROLL
constexpr bool SPECIAL = true;
__device__ constexpr hf_gpu_program PROGRAM = {HF_PROGRAM};

/* Naming the constant, rather than reaching it through the block, folds it before inlining. That
 * saves most of the compile time. */
HF_INLINE const hf_gpu_program &program(const Block &) { return PROGRAM; }
HF_INLINE int thread_count() { return PROGRAM.threads; }
HF_INLINE unsigned quotient(unsigned value, const hf_gpu_digit &digit) {
    return value / digit.count;
}
#else
#define HF_UNROLL_IF_SPECIAL HF_UNROLL_BY(1)
constexpr bool SPECIAL = false;

HF_INLINE const hf_gpu_program &program(const Block &block) { return block.program; }
HF_INLINE int thread_count() { return blockDim.x; }
/* Exact, since both are below 2^16. */
HF_INLINE unsigned quotient(unsigned value, const hf_gpu_digit &digit) {
    return __umulhi(value, digit.reciprocal);
}
#endif

HF_INLINE cvec read_pair(const Pair *at) {
    const Pair pair = *at;
    return cvec_make(pair.re, pair.im);
}

/* From a table, which nothing writes: the read may then go ahead of stores. */
HF_INLINE cvec read_constant(const Pair *at) {
#if defined(__CUDACC__) && HF_DOUBLE
    cvec z;
    asm("ld.global.nc.v2.f64 {%0, %1}, [%2];" : "=d"(z.re), "=d"(z.im) : "l"(at));
    return z;
#elif defined(__CUDACC__)
    cvec z;
    asm("ld.global.nc.v2.f32 {%0, %1}, [%2];" : "=f"(z.re), "=f"(z.im) : "l"(at));
    return z;
#else
    return read_pair(at);
#endif
}

HF_INLINE void write_pair(Pair *at, cvec z) { *at = Pair{z.re, z.im}; }

/* The compiler often splits a plain store to global memory in two. */
HF_INLINE void write_global_pair(char *at, cvec z) {
#if defined(__CUDACC__) && HF_DOUBLE
    asm volatile("st.global.v2.f64 [%0], {%1, %2};" ::"l"(at), "d"(z.re), "d"(z.im));
#elif defined(__CUDACC__)
    long long both;
    asm("mov.b64 %0, {%1, %2};" : "=l"(both) : "f"(z.re), "f"(z.im));
    *reinterpret_cast<long long *>(at) = both;
#else
    write_pair(reinterpret_cast<Pair *>(at), z);
#endif
}

HF_INLINE const Pair *table_at(const Block &block, int offset) {
    return static_cast<const Pair *>(block.arguments.table) + offset;
}

HF_INLINE long long &line_field(const Block &block, int field, int line) {
    const int row = __popc(program(block).fields & ((1 << field) - 1));
    long long *fields = reinterpret_cast<long long *>(block.tile + program(block).elements);
    return fields[row * program(block).lines + line];
}

/* In the tile, a line's offset has the operand's address added. */
HF_INLINE char *line_start(const Block &block, int side, int line) {
    return reinterpret_cast<char *>(line_field(block, HF_FIELD_OFFSET + side, line));
}

} // namespace

#endif
