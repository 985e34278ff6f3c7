/* What one block of a GPU kernel does to its tile: a short list of steps. Tier 1 reads a program as
 * an argument; tier 2 is compiled with it as a constant. It holds only ints, so that it prints as a
 * flat initialiser, and includes nothing, so that NVRTC can read it.
 *
 * A tile is some lines (elements of the batch) by up to three axes. Each axis is split into one
 * digit per radix, and a pass transforms one digit in place. Decimation in frequency takes natural
 * order to digit-reversed order and decimation in time takes it back, so no step ever reorders the
 * tile: loads and stores just walk the digits in memory's order.
 *
 * Every pass is a forward DFT. An inverse conjugates on the way in and out.
 *
 * A real axis is axis 0. Its first pass, of radix r, keeps outputs 0 .. r / 2, since the others are
 * their conjugates. The later passes are complex, and yield each bin k either as itself or as n -
 * k. */
#ifndef HF_RECIPE_GPU_PROGRAM_H
#define HF_RECIPE_GPU_PROGRAM_H

enum {
    HF_TILE_AXES = 3,
    HF_LINE = HF_TILE_AXES, /* stands where an axis can, for the tile's lines */
    HF_PROGRAM_STEPS = 14,
    HF_PROGRAM_DIGITS = 71,
    HF_TWIDDLE_BASE = 4, /* w^j is w^(j % 4) * w^(j - j % 4): a multiply costs less than a load */
    HF_PRIME_WIDTH = 8   /* most output pairs that a thread sums at once in a prime pass */
};

/* A work item's number is split into digits, fastest first. */
typedef struct hf_gpu_digit {
    int count;
    int reciprocal; /* 2^32 / count rounded up, as bits */
    int stride;     /* in the tile's complex elements */
    int axis, weight;
    int twiddle_weight;
} hf_gpu_digit;

typedef struct hf_gpu_walk {
    int first, count; /* in the program's digits */
} hf_gpu_walk;

/* The first five happen in this order, on one butterfly's elements. */
typedef enum hf_gpu_action {
    HF_STEP_LOAD = 1 << 0,
    HF_STEP_DIF = 1 << 1,      /* butterfly, then twiddles */
    HF_STEP_MULTIPLY = 1 << 2, /* by the filter, then conjugate, to start the inverse */
    HF_STEP_DIT = 1 << 3,      /* twiddles, then butterfly */
    HF_STEP_STORE = 1 << 4,
    HF_STEP_REAL = 1 << 5,  /* samples are real, and lie two to an element */
    HF_STEP_FOLD = 1 << 6,  /* the real axis's last digit: a bin k above n / 2 becomes bin n - k */
    HF_STEP_PRIME = 1 << 7, /* too large for registers: threads share a butterfly */
    /* The walk runs through axis 0 in memory's order, and the program's places lead to the tile. */
    HF_STEP_PLACED = 1 << 8,
    HF_STEP_OVERLAP_ADD = 1 << 9,
    /* A last pass that stores in memory's order. Item k has bins k + j * weight, up to k = weight
     * / 2. If the tile lacks them it has their mirrors, which the butterfly yields back to front.
     */
    HF_STEP_UNFOLD = 1 << 10
} hf_gpu_action;

typedef struct hf_gpu_step {
    int actions;
    int items;
    hf_gpu_walk walk;
    int radix;                /* elements of an item; a step with no butterfly just moves them */
    int stride, axis, weight; /* from one of them to the next */
    /* In the table: rows for w^1, w^2, w^3, w^4, w^8, w^12 and on. No twiddles if the pitch is 0.
     */
    int twiddles, twiddle_pitch;
    /* A prime pass. In the table: the powers of its generator, as real parts, and the roots of
     * unity at those. A thread sums `width` pairs of outputs. */
    int powers, roots, generator, width;
} hf_gpu_step;

/* What lies between memory and the tile. The logical index is the position along the whole axis, of
 * which a tile of a long transform sees a part. */
typedef enum hf_gpu_feature {
    HF_IO_COMPLEX = 1 << 0,
    HF_IO_HALF = 1 << 1,
    HF_IO_BFLOAT = 1 << 2,
    HF_IO_MISALIGNED = 1 << 3,  /* complex elements are aligned to one part only */
    HF_IO_UNIT_STRIDE = 1 << 4, /* along axis 0 */
    HF_IO_INDEXED = 1 << 5,     /* logical index = the line's index + step * the tile's */
    HF_IO_SPAN = 1 << 6,
    HF_IO_TWO_SPANS = 1 << 7,
    HF_IO_CONJUGATE = 1 << 8,
    HF_IO_SCALE = 1 << 9,
    HF_IO_TILE_MIRROR = 1 << 10,    /* indices of a folded axis */
    HF_IO_LONG_MIRROR = 1 << 11,    /* a logical index above length / 2 is its mirror, conjugated */
    HF_IO_REAL_ENDS = 1 << 12,      /* bins 0 and length / 2 are real */
    HF_IO_TILE_CHIRP = 1 << 13,     /* Bluestein within the tile, by a table */
    HF_IO_LONG_CHIRP = 1 << 14,     /* Bluestein over several trips, computed */
    HF_IO_CHIRP_SOURCE = 1 << 15,   /* loads the conjugate chirp rather than memory */
    HF_IO_TWIDDLE = 1 << 16,        /* between the trips of a long transform */
    HF_IO_COSINE_SAMPLES = 1 << 17, /* DCT: even samples rising, then odd ones falling */
    HF_IO_COSINE_BINS = 1 << 18,    /* DCT: bin k stands for coefficients k and length - k */
    HF_IO_SINE = 1 << 19,           /* makes either of those a DST */
    HF_IO_FRAME_GATE = 1 << 20,     /* a frame that its row lacks loads as zero */
    HF_IO_FRAME_EDGES = 1 << 21,    /* samples past the row's ends follow the pad mode */
    HF_IO_WINDOW = 1 << 22,         /* the filter operand is a window */
    HF_IO_DISCARD_HEAD = 1 << 23,   /* overlap-save */
    HF_IO_POWER = 1 << 24,
    HF_IO_MAGNITUDE = 1 << 25,
    HF_IO_PAIR_WEIGHT = 1 << 26, /* on the bins that stand for a conjugate pair */
    HF_IO_OTHER_HALF = 1 << 27,  /* each line is also stored as its conjugate, further on */
    HF_IO_WIDE = 1 << 28         /* an index or a stride needs more than 32 bits */
} hf_gpu_feature;

constexpr int HF_SIDE_LOAD = 0;
constexpr int HF_SIDE_STORE = 1;
constexpr int HF_SIDE_FILTER = 2;
constexpr int HF_SIDES = 3;

typedef struct hf_gpu_side {
    int features;
    int step;
    int chirp, chirp_count; /* in the table; indices from the count on are absent */
} hf_gpu_side;

/* What a block works out for each of its lines, once. Offsets and indices come one per side. */
enum {
    HF_FIELD_OFFSET = 0,
    HF_FIELD_INDEX = HF_SIDES,
    HF_FIELD_TWIDDLE = 2 * HF_SIDES, /* for a long mirror: the first trip's bin */
    HF_FIELD_LENGTH,                 /* the row's samples */
    HF_FIELD_FRAME,                  /* whether the row has this frame */
    HF_FIELDS,
    /* Without frames: bytes from a line to its conjugate. */
    HF_FIELD_OTHER_HALF = HF_FIELD_LENGTH
};

typedef struct hf_gpu_program {
    int is_double;
    int threads, resident_blocks;
    int prefetches; /* a later tile's input into L2 */
    int lines, rank;
    int elements;            /* in shared memory, padding included; the lines' fields follow */
    int fields;              /* a bit for each that is used */
    int length, first_radix; /* of axis 0 */
    int hop, halo;           /* overlap-add: a tile's first `halo` frames only feed the others */
    hf_gpu_side side[HF_SIDES];
    hf_gpu_walk sample_places, bin_places; /* from an index of the real axis to the tile */
    int step_count;
    hf_gpu_step step[HF_PROGRAM_STEPS];
    hf_gpu_digit digit[HF_PROGRAM_DIGITS];
} hf_gpu_program;

#endif
