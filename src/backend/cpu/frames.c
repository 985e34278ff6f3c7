#include "backend/cpu/frames.h"

#include "backend/cpu/blocks.h"
#include "base/integer.h"
#include "base/pool.h"
#include "device/device.h"
#include "problem/dtype.h"

#include <string.h>

enum { TASKS_PER_THREAD = 4 };
/* Frames a power of two apart would crowd into one set of the cache. */
enum { FRAME_GAP = 16 };

typedef struct framer {
    const hf_problem *problem;
    const hf_frames *frames;
    const hf_cpu_crew *crew;
    hf_cpu_trip trip;
    hf_cpu_space rows;
    int64_t n, pieces, piece_frames; /* a row is cut into pieces for threads */
    int width;                       /* frames in a tile */
    int x_size, y_size;
    const void *window;
} framer;

/* One piece of one row. */
typedef struct piece {
    char *data[HF_CPU_OPERANDS];
    int64_t length, frames; /* the row's own */
    int64_t first, end;     /* frames */
    char *tiles, *buffer;
} piece;

/* An ISTFT adds up in the plan's precision, whatever y holds. */
static hotfft_dtype sum_dtype(const hf_problem *problem) { return hf_widened(problem->y_dtype); }

/* Holds a tile's frames, whether they overlap or not, in any type. */
static size_t buffer_bytes(const hf_cpu_axis_plan *plan, const hf_problem *problem) {
    const int size =
        (int)hf_max(hf_dtype_size(sum_dtype(problem)), hf_dtype_size(problem->x_dtype));
    return hf_round_up(plan->lanes * (plan->n + FRAME_GAP) * size, HF_SCRATCH_ALIGNMENT);
}

/* An ISTFT's running sums reach from a tile's first frame to its last one's end. Its weights have
 * room for the earlier frames that reach the tile too. */
static size_t sum_bytes(const hf_cpu_axis_plan *plan, const hf_problem *problem) {
    const int64_t samples = plan->lanes * problem->frames.hop + 2 * plan->n;
    return hf_round_up(samples * hf_dtype_size(sum_dtype(problem)), HF_SCRATCH_ALIGNMENT);
}

size_t hf_cpu_frames_own_bytes(const hf_cpu_plan *plan, const hf_problem *problem) {
    const size_t sums = problem->framing == HF_ISTFT ? 2 * sum_bytes(plan->axis, problem) : 0;
    return plan->axis->worker_bytes + buffer_bytes(plan->axis, problem) + sums;
}

size_t hf_cpu_frames_shared_bytes(const hf_problem *problem) {
    return hf_round_up(problem->axis->n * 2 * sizeof(double), HF_SCRATCH_ALIGNMENT);
}

static void copy_elements(char *to, int64_t to_step, const char *from, int64_t from_step,
                          int64_t count, int size) {
    if (to_step == size && from_step == size)
        memcpy(to, from, count * size);
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_step, from + i * from_step, size);
}

/* The sample that stands in for one past a row's ends, or -1 for a zero. */
static int64_t stand_in(hotfft_pad_mode mode, int64_t i, int64_t length) {
    if (mode == HOTFFT_PAD_CONSTANT || length == 0)
        return -1;
    if (mode == HOTFFT_PAD_REPLICATE || length == 1)
        return i < 0 ? 0 : length - 1;
    const int64_t period = mode == HOTFFT_PAD_REFLECT ? 2 * (length - 1) : length;
    i = (i % period + period) % period;
    return i < length ? i : period - i;
}

static void copy_extended(const framer *f, const piece *p, int64_t first, int64_t count, char *to) {
    const int size = f->x_size;
    const int64_t step = f->trip.from.side.stride * size;
    for (int64_t i = first, end = first + count, run = 0; i < end; i += run, to += run * size) {
        const bool inside = i >= 0 && i < p->length;
        const int64_t source = inside ? i : stand_in(f->frames->pad_mode, i, p->length);
        run = inside        ? hf_min(end, p->length) - i
              : source >= 0 ? 1
                            : (i < 0 ? hf_min(end, 0) : end) - i;
        if (source < 0)
            memset(to, 0, run * size);
        else
            copy_elements(to, size, p->data[HF_CPU_FROM] + source * step, step, run, size);
    }
}

/* Says where `count` frames lie, after copying them to the buffer if they leave the row. */
static hf_cpu_lanes find_frames(const framer *f, const piece *p, int64_t frame, int count,
                                hf_cpu_port *port) {
    const int64_t hop = f->frames->hop, first = frame * hop - f->frames->lead;
    const int64_t samples = (count - 1) * hop + f->n, step = port->side.stride * f->x_size;
    if (first >= 0 && first + samples <= p->length)
        return (hf_cpu_lanes){p->data[HF_CPU_FROM] + first * step, hop * step, nullptr, 0};
    if (hop <= f->n)
        copy_extended(f, p, first, samples, p->buffer);
    for (int l = 0; l < count && hop > f->n; l++)
        copy_extended(f, p, first + l * hop, f->n, p->buffer + l * f->n * f->x_size);
    port->side.stride = 1;
    return (hf_cpu_lanes){p->buffer, hf_min(hop, f->n) * f->x_size, nullptr, 0};
}

/* Asks for the spectra of the tile after this share's, where `left` frames are left with it. */
static void expect_next_spectra(const framer *f, hf_cpu_share *share, int operand, int64_t left) {
    const hf_cpu_port *port = operand == HF_CPU_FROM ? &f->trip.from : &f->trip.to;
    const hf_cpu_lanes *lanes = &share->lanes[operand];
    hf_cpu_ahead_clear(&share->ahead);
    if (left > f->width && port->distance == HF_CPU_MAIN_MEMORY)
        hf_cpu_expect_port(&share->ahead, port, lanes->data + f->width * lanes->stride,
                           hf_min(f->width, left - f->width), lanes->stride);
}

static void stft_piece(const framer *f, const piece *p) {
    const int64_t step = f->frames->spectrum_stride * f->y_size;
    hf_cpu_share share = {
        .lanes = {[HF_CPU_TO] = {.stride = step}}, .folds = 1, .scratch = p->tiles};
    for (int64_t frame = p->first; frame < p->end; frame += share.count) {
        const bool live = frame < p->frames;
        share.count = (int)hf_min(f->width, (live ? hf_min(p->frames, p->end) : p->end) - frame);
        share.lanes[HF_CPU_TO].data = p->data[HF_CPU_TO] + frame * step;
        expect_next_spectra(f, &share, HF_CPU_TO, p->end - frame);
        hf_cpu_trip trip = f->trip;
        if (live) {
            share.lanes[HF_CPU_FROM] = find_frames(f, p, frame, share.count, &trip.from);
            trip.window = f->window;
        } else {
            trip.from.side.span[0].count = 0;
        }
        trip.plan->kernels->across(&trip, &share);
    }
}

static void overlap_save_piece(const framer *f, const piece *p) {
    const int64_t hop = f->frames->hop, step = f->trip.to.side.stride * f->y_size;
    for (int64_t frame = p->first; frame < p->end; frame += f->width) {
        const int count = (int)hf_min(f->width, p->end - frame);
        const int64_t room = f->frames->y_length - frame * hop;
        char *results = p->data[HF_CPU_TO] + frame * hop * step;
        hf_cpu_trip trip = f->trip;
        hf_cpu_share share = {.lanes = {[HF_CPU_FROM] = find_frames(f, p, frame, count, &trip.from),
                                        [HF_CPU_TO] = {results, hop * step, nullptr, 0},
                                        [HF_CPU_H] = {p->data[HF_CPU_H], 0, nullptr, 0}},
                              .has_filter = frame > p->first,
                              .count = (int)count,
                              .folds = 1,
                              .scratch = p->tiles};
        if (room < count * hop) {
            share.lanes[HF_CPU_TO] = (hf_cpu_lanes){p->buffer, hop * f->y_size, nullptr, 0};
            trip.to.side.stride = 1;
        }
        trip.plan->kernels->across(&trip, &share);
        if (room > 0 && room < count * hop)
            copy_elements(results, step, p->buffer, f->y_size, room, f->y_size);
    }
}

/* The sums of the window's squares over some frames, counted from a tile's first. */
typedef struct weights {
    char *data;
    int64_t first, end;
} weights;

/* Returns those from the tile's first sample on. Away from a row's ends they stay the same. */
static const char *weigh_tile(const framer *f, const piece *p, int64_t frame, weights *w) {
    const int64_t hop = f->frames->hop, size = hf_dtype_size(f->trip.to.dtype);
    const int parts = 1 + hf_dtype_is_complex(f->trip.to.dtype);
    const int64_t first = -hf_min(frame, (f->n - 1) / hop),
                  end = hf_min(f->width, p->frames - frame);
    if (first != w->first || end != w->end) {
        memset(w->data, 0, sum_bytes(f->trip.plan, f->problem));
        f->trip.plan->kernels->overlap_add(f->window, 0, f->window, (int)hf_max(0, end - first),
                                           f->n * parts, hop * parts, w->data);
        *w = (weights){w->data, first, end};
    }
    return w->data - first * hop * size;
}

/* Writes the samples from the piece's first frame's start to the next piece's. It begins with the
 * earlier frames that reach them, so that every sum has the same order however rows are cut. */
static void istft_piece(const framer *f, const piece *p) {
    const hf_cpu_axis_plan *plan = f->trip.plan;
    const hf_frames *frames = f->frames;
    const int size = hf_dtype_size(f->trip.to.dtype),
              parts = 1 + hf_dtype_is_complex(f->trip.to.dtype);
    const int64_t hop = frames->hop, step = frames->spectrum_stride * f->x_size;
    const int64_t start = hf_max(0, p->first * hop - frames->lead), pitch = f->n + FRAME_GAP;
    const int64_t stop = hf_min(frames->y_length, p->end * hop - frames->lead);
    const int64_t last = hf_min(p->frames, p->end);
    const size_t ready = f->width * hop * size;
    char *sums = p->buffer + buffer_bytes(plan, f->problem);
    weights w = {sums + sum_bytes(plan, f->problem), .first = 1};
    memset(sums, 0, ready + f->n * size);
    hf_cpu_share share = {.lanes = {[HF_CPU_FROM] = {.stride = step},
                                    [HF_CPU_TO] = {p->buffer, pitch * size, nullptr, 0}},
                          .folds = 1,
                          .scratch = p->tiles};
    int64_t frame = hf_max(0, p->first - (f->n - 1) / hop);
    for (int64_t origin = 0; (origin = frame * hop - frames->lead) < stop; frame += f->width) {
        if (frame < last) {
            share.count = (int)hf_min(f->width, last - frame);
            share.lanes[HF_CPU_FROM].data = p->data[HF_CPU_FROM] + frame * step;
            expect_next_spectra(f, &share, HF_CPU_FROM, last - frame);
            plan->kernels->across(&f->trip, &share);
            plan->kernels->overlap_add(p->buffer, pitch * parts, f->window, share.count,
                                       f->n * parts, hop * parts, sums);
        }
        const int64_t first = hf_max(start, origin), end = hf_min(stop, origin + f->width * hop);
        if (first < end) {
            const int64_t live = hf_max(0, hf_min(end, p->length) - first), skip = first - origin;
            const hf_cpu_port y = {{{{skip, end - first, first}}, f->problem->axis->y.stride},
                                   f->problem->y_dtype,
                                   false,
                                   HF_CPU_NEAR};
            if (!frames->undivided)
                plan->kernels->normalise(sums + skip * size,
                                         weigh_tile(f, p, frame, &w) + skip * size, live * parts);
            memset(sums + (skip + live) * size, 0, (end - first - live) * size);
            plan->kernels->scatter(&y, p->data[HF_CPU_TO], sums);
        }
        memmove(sums, sums + ready, f->n * size);
        memset(sums + f->n * size, 0, ready);
    }
}

static void run_piece(void *context, int64_t index, int worker) {
    const framer *f = context;
    const hf_frames *frames = f->frames;
    const hf_framing framing = f->problem->framing;
    piece p = {.length = framing == HF_ISTFT ? frames->y_length : frames->x_length,
               .frames = frames->count,
               .first = index % f->pieces * f->piece_frames,
               .tiles = hf_cpu_crew_member(f->crew, worker).own};
    p.buffer = p.tiles + f->trip.plan->worker_bytes;
    p.end = p.first + f->piece_frames;
    hf_cpu_space_at(&f->rows, index / f->pieces, p.data);
    if (frames->has_lengths) {
        p.length = hf_max(0, hf_min(p.length, *(const int64_t *)p.data[HF_CPU_H]));
        const int64_t spare = p.length + 2 * frames->lead - f->n;
        p.frames = p.length > 0 && spare >= 0 ? hf_min(p.frames, 1 + spare / frames->hop) : 0;
    }
    if (framing == HF_ISTFT) {
        istft_piece(f, &p);
        return;
    }
    p.end = hf_min(p.end, frames->count);
    (framing == HF_STFT ? stft_piece : overlap_save_piece)(f, &p);
}

/* In the plan's precision; for complex sums, each factor twice. */
static void prepare_window(framer *f, const void *window, void *to) {
    const hf_frames *frames = f->frames;
    const bool sums = f->problem->framing == HF_ISTFT;
    if (!frames->has_window && !sums)
        return;
    const hf_cpu_port port = {
        {{{frames->window_first, frames->window_count, 0}}, frames->window_stride},
        frames->window_dtype,
        false,
        HF_CPU_NEAR};
    f->trip.plan->kernels->window(frames->has_window ? &port : nullptr, window, f->n,
                                  sums && hf_dtype_is_complex(f->problem->y_dtype), to);
    f->window = to;
}

void hf_cpu_run_frames(const hf_cpu_plan *plan, const hf_problem *problem,
                       const hf_operands *operands, const hf_cpu_crew *crew) {
    const hf_frames *frames = &problem->frames;
    const int64_t n = problem->axis->n;
    framer f = {problem,
                frames,
                crew,
                hf_cpu_only_trip(plan, problem),
                .n = n,
                .width = plan->axis->lanes,
                .x_size = hf_dtype_size(problem->x_dtype),
                .y_size = hf_dtype_size(problem->y_dtype)};
    int64_t extent = frames->count;
    if (problem->framing == HF_ISTFT) {
        f.trip.to.side = (hf_side){{{0, n, 0}}, 1};
        f.trip.to.dtype = sum_dtype(problem);
        extent = hf_ceil_div(frames->y_length + frames->lead, frames->hop);
    } else {
        f.trip.from.side = (hf_side){{{0, n, 0}}, problem->axis->x.stride};
    }
    if (problem->framing == HF_OVERLAP_SAVE) {
        f.trip.to.side = (hf_side){{{n - frames->hop, frames->hop, 0}}, problem->axis->y.stride};
        hf_cpu_space_of_batch(problem, operands, operands->h, hf_dtype_size(problem->h_dtype),
                              &f.rows);
    } else {
        hf_cpu_space_of_batch(problem, operands, frames->has_lengths ? operands->lengths : nullptr,
                              sizeof(int64_t), &f.rows);
        prepare_window(&f, operands->window, crew->shared);
    }
    const int64_t rows = hf_cpu_space_size(&f.rows);
    const int64_t wanted = hf_cpu_shares_evenly(rows, crew->threads)
                               ? 1
                               : hf_ceil_div(crew->threads * TASKS_PER_THREAD, rows);
    f.piece_frames = hf_round_up(hf_ceil_div(extent, wanted), f.width);
    f.pieces = hf_ceil_div(extent, f.piece_frames);
    hf_parallel_for(crew->threads, rows * f.pieces, run_piece, &f);
}
