/* What varies between launches of one program. Read by the host as C and by the kernels as C++. */
#ifndef HF_BACKEND_CUDA_KERNEL_ARGUMENTS_H
#define HF_BACKEND_CUDA_KERNEL_ARGUMENTS_H

#include "recipe/gpu_program.h"

enum { HF_LINE_DIGITS = 6, HF_GENERAL_THREADS = 512 /* the most in a block of tier 1 */ };

/* The values of hotfft_pad_mode. */
enum { HF_EDGE_REFLECT, HF_EDGE_ZERO, HF_EDGE_REPLICATE, HF_EDGE_CIRCULAR };

/* Logical indices first .. first + count - 1 lie `shift` further on in memory. */
typedef struct hf_gpu_span {
    long long first, count, shift;
} hf_gpu_span;

typedef struct hf_gpu_operand {
    char *data;
    long long stride[HF_TILE_AXES]; /* in bytes, as are the lines' offsets */
    hf_gpu_span span[HF_TILE_AXES][2];
} hf_gpu_operand;

/* A fraction of a whole turn, in 128 bits: multiples of it wrap round exactly. */
typedef struct hf_gpu_turn {
    unsigned long long high, low;
} hf_gpu_turn;

/* A line's number is split into digits, fastest first, and each field is linear in them. */
typedef struct hf_gpu_lines {
    unsigned total, tiles;
    unsigned stretch; /* the first digit's true count, if that was rounded up to whole tiles */
    int digits;
    unsigned count[HF_LINE_DIGITS];
    long long base[HF_FIELDS];
    long long weight[HF_LINE_DIGITS][HF_FIELDS];
} hf_gpu_lines;

typedef struct hf_gpu_frames {
    const long long *lengths; /* or null */
    long long count, lead, row_length;
    int edge, undivided;
    int head; /* overlap-save: results of a frame that wrapped round */
} hf_gpu_frames;

enum { HF_PREFETCH_PIECE = 4096 }; /* bytes that one thread asks for */

typedef struct hf_gpu_prefetch {
    unsigned distance; /* in tiles */
    unsigned bytes;    /* of a tile's input, or 0 if that is not in one piece */
    long long end;     /* of the operand */
} hf_gpu_prefetch;

typedef struct hf_gpu_arguments {
    hf_gpu_operand operand[HF_SIDES];
    const void *table;
    long long length;       /* of the whole axis */
    long long first_length; /* of its first trip */
    long long chirp_count;  /* on the side with a long chirp */
    long long whole_line;   /* with an other half: the distance that line 0 would have to it */
    hf_gpu_turn twiddle_turn, chirp_turn, cosine_turn;
    double scale, pair_weight;
    double first_weight; /* of a DCT's coefficient 0 */
    int backwards;       /* blocks take the tiles from the end */
    hf_gpu_frames frames;
    hf_gpu_prefetch prefetch;
    hf_gpu_lines lines;
} hf_gpu_arguments;

/* Tier 1 takes all of this, and tier 2 the first part. */
typedef struct hf_gpu_launch {
    hf_gpu_arguments arguments;
    hf_gpu_program program;
} hf_gpu_launch;

#endif
