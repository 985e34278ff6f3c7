/* A plan's device memory. Twiddles, prime roots and chirps are at most a few times a tile's size,
 * and are made on the host. Bluestein's spectra can be long, and are transformed on the device. */
#include "backend/cuda/launch.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/status.h"
#include "math/roots.h"

#include <string.h>

static hf_gpu_turn turn_of(int64_t parts) {
    const unsigned __int128 turn = parts ? ~(unsigned __int128)0 / (uint64_t)parts + 1 : 0;
    return (hf_gpu_turn){(uint64_t)(turn >> 64), (uint64_t)turn};
}

void hf_cuda_prepare_trip(const hf_gpu_stage *stage, int index, hf_function *general,
                          hf_cuda_trip *trip) {
    trip->recipe = &stage->trips[index];
    trip->table_size = hf_gpu_compose(&trip->recipe->tile, false, &trip->program);
    trip->twiddle_turn = turn_of(trip->recipe->twiddle_length);
    trip->chirp_turn = turn_of(2 * stage->n);
    trip->cosine_turn = turn_of(4 * stage->n);
    trip->general = general;
}

/* ---- On the host ---- */

typedef struct filler {
    void *table;
    bool is_double;
    double *roots; /* room for twice a tile's longest axis */
} filler;

static void put(const filler *f, int at, double re, double im) {
    if (f->is_double) {
        ((double *)f->table)[2 * at] = re;
        ((double *)f->table)[2 * at + 1] = im;
    } else {
        ((float *)f->table)[2 * at] = (float)re;
        ((float *)f->table)[2 * at + 1] = (float)im;
    }
}

static void fill_twiddles(const filler *f, const hf_gpu_step *step) {
    const int pitch = step->twiddle_pitch;
    hf_roots((int64_t)step->radix * pitch, (int64_t)step->radix * pitch, f->roots);
    for (int row = 0; row < hf_gpu_twiddle_rows(step->radix); row++) {
        const int j =
            row < HF_TWIDDLE_BASE - 1 ? row + 1 : (row - HF_TWIDDLE_BASE + 2) * HF_TWIDDLE_BASE;
        for (int t = 0; j < step->radix && t < pitch; t++)
            put(f, step->twiddles + row * pitch + t, f->roots[2 * j * t], f->roots[2 * j * t + 1]);
    }
}

static void fill_prime_roots(const filler *f, const hf_gpu_step *step) {
    const int p = step->radix;
    hf_roots(p, p, f->roots);
    for (int i = 0, power = 1; i < hf_gpu_prime_roots(p);
         i++, power = power * step->generator % p) {
        put(f, step->roots + i, f->roots[2 * power], f->roots[2 * power + 1]);
        if (i < p / 2)
            put(f, step->powers + i, power, 0);
    }
}

static void fill_chirps(const filler *f, const hf_cuda_trip *trip) {
    const int n = trip->recipe->chirp_length;
    hf_roots(2 * (int64_t)n, 2 * (int64_t)n, f->roots);
    for (int s = LOAD; s <= STORE; s++) {
        const hf_gpu_side *side = &trip->program.side[s];
        for (int j = 0, square = 0; j < side->chirp_count; j++) {
            const double weight =
                s == LOAD && trip->recipe->doubles_pairs && j && 2 * j != n ? 2 : 1;
            put(f, side->chirp + j, weight * f->roots[2 * square],
                weight * f->roots[2 * square + 1]);
            square += 2 * j + 1;
            square -= square >= 2 * n ? 2 * n : 0;
        }
    }
}

static void fill_table(const filler *f, const hf_cuda_trip *trip) {
    /* A round trip's second half uses the first half's tables. */
    const int first_half = trip->recipe->tile.flow == HF_FLOW_BACKWARD ? HF_STEP_DIT : HF_STEP_DIF;
    for (int i = 0; i < trip->program.step_count; i++) {
        const hf_gpu_step *step = &trip->program.step[i];
        if (step->actions & first_half && step->twiddle_pitch)
            fill_twiddles(f, step);
        if (step->actions & first_half && step->width)
            fill_prime_roots(f, step);
    }
    if (trip->recipe->chirp_length)
        fill_chirps(f, trip);
}

static size_t aligned_bytes(const hf_cuda_trip *trip, int64_t elements) {
    return hf_round_up(elements * hf_gpu_complex_bytes(trip->program.is_double),
                       HF_SCRATCH_ALIGNMENT);
}

static size_t tables_bytes(const hf_cuda_trip *trips, int count) {
    size_t bytes = 0;
    for (int i = 0; i < count; i++)
        bytes += aligned_bytes(&trips[i], trips[i].table_size);
    return bytes;
}

static hotfft_status upload_tables(const hf_queue *setup, hf_cuda_trip *trips, int count,
                                   char *device) {
    const size_t bytes = tables_bytes(trips, count);
    int longest = 0;
    for (int i = 0; i < count; i++) {
        const hf_gpu_trip *recipe = trips[i].recipe;
        longest = (int)hf_max(longest, 2 * recipe->chirp_length);
        for (int a = 0; a < recipe->tile.rank; a++)
            longest = (int)hf_max(longest, recipe->tile.axis[a].length);
    }
    char *host = hf_alloc(bytes + longest * sizeof(double[2]));
    if (!host)
        return HOTFFT_RESOURCE_EXHAUSTED;
    memset(host, 0, bytes);
    size_t offset = 0;
    for (int i = 0; i < count; i++) {
        fill_table(&(filler){host + offset, trips[i].program.is_double, (double *)(host + bytes)},
                   &trips[i]);
        trips[i].table = device ? device + offset : nullptr;
        offset += aligned_bytes(&trips[i], trips[i].table_size);
    }
    const hotfft_status status = bytes ? hf_table_upload(setup, device, host, bytes) : HOTFFT_OK;
    hf_free(host);
    return status;
}

/* ---- On the device ---- */

/* 0 for a trip that has none. */
static int64_t spectrum_length(const hf_gpu_stage *stage, const hf_cuda_trip *trip) {
    if (trip->recipe->buffer[FILTER] != HF_BUFFER_SPECTRUM)
        return 0;
    return stage->long_bluestein ? stage->split_length : trip->program.length;
}

typedef struct spectrum_maker {
    hf_gpu_stage stage;
    hf_cuda_trip trips[HF_GPU_LEVELS];
    hf_trip_call call;
} spectrum_maker;

/* Output k takes input j through the chirp at k - j, which wraps round where it is negative. */
static hotfft_status transform_chirp(spectrum_maker *m, const hf_gpu_stage *stage,
                                     const hf_cuda_trip *user) {
    const bool is_long = stage->long_bluestein;
    const int64_t inputs =
        is_long ? hf_gpu_stage_indices(stage, LOAD) : user->program.side[LOAD].chirp_count;
    const int64_t outputs =
        is_long ? hf_gpu_stage_indices(stage, STORE) : user->program.side[STORE].chirp_count;
    const int64_t length = m->stage.n;
    hf_gpu_arguments *arguments = &m->call.launch.arguments;
    for (int side = LOAD; side <= STORE; side++) {
        arguments->operand[side].data = user->spectrum;
        arguments->operand[side].stride[0] = hf_gpu_complex_bytes(user->program.is_double);
    }
    arguments->operand[LOAD].span[0][0] = (hf_gpu_span){0, outputs, 0};
    arguments->operand[LOAD].span[0][1] = (hf_gpu_span){length - inputs + 1, inputs - 1, -length};
    arguments->scale = 1 / (double)length;
    for (int i = 0; i < m->stage.trip_count; i++) {
        m->trips[i].chirp_turn = turn_of(2 * (is_long ? stage->n : user->recipe->chirp_length));
        m->call.dimension_count = 0;
        HF_TRY(hf_cuda_launch(&m->stage, &m->trips[i], &m->call));
    }
    return HOTFFT_OK;
}

static hotfft_status make_spectrum(const hf_queue *setup, const hf_gpu_stage *stage, int index,
                                   const hf_cuda_trip *user) {
    spectrum_maker *m = hf_alloc_zeroed(sizeof *m);
    if (!m)
        return HOTFFT_RESOURCE_EXHAUSTED;
    void *tables = nullptr;
    m->call.queue = setup;
    hotfft_status status = hf_gpu_spectrum_stage(stage, index, &m->stage);
    for (int i = 0; status == HOTFFT_OK && i < m->stage.trip_count; i++)
        hf_cuda_prepare_trip(&m->stage, i, user->general, &m->trips[i]);
    const size_t bytes = tables_bytes(m->trips, m->stage.trip_count);
    if (status == HOTFFT_OK && bytes)
        status = hf_table_alloc(setup, bytes, &tables);
    if (status == HOTFFT_OK)
        status = upload_tables(setup, m->trips, m->stage.trip_count, tables);
    if (status == HOTFFT_OK)
        status = transform_chirp(m, stage, user);
    if (tables)
        hf_table_free(setup->context, tables);
    hf_free(m->stage.trips);
    hf_free(m);
    return status;
}

/* Returns where the spectra end. With a queue, makes them too. */
static hotfft_status place_spectra(hf_cuda_plan *plan, const hf_queue *setup, size_t *offset) {
    hf_cuda_trip *trip = plan->trips;
    for (int i = 0; i < plan->recipe.stage_count; i++) {
        const hf_gpu_stage *stage = &plan->recipe.stages[i];
        for (int t = 0; t < stage->trip_count; t++, trip++) {
            const int64_t length = spectrum_length(stage, trip);
            if (length && setup) {
                trip->spectrum = (char *)plan->memory + *offset;
                HF_TRY(make_spectrum(setup, stage, t, trip));
            }
            *offset += aligned_bytes(trip, length);
        }
    }
    return HOTFFT_OK;
}

hotfft_status hf_cuda_make_tables(hf_cuda_plan *plan, const hf_queue *queue, int64_t *bytes) {
    size_t offset = tables_bytes(plan->trips, plan->trip_count), total = offset;
    HF_TRY(place_spectra(plan, nullptr, &total));
    *bytes = (int64_t)total;
    if (!total)
        return HOTFFT_OK;
    hf_queue setup;
    HF_TRY(hf_setup_open(queue, &setup));
    hotfft_status status = hf_table_alloc(&setup, total, &plan->memory);
    if (status == HOTFFT_OK)
        status = upload_tables(&setup, plan->trips, plan->trip_count, plan->memory);
    if (status == HOTFFT_OK)
        status = place_spectra(plan, &setup, &offset);
    const hotfft_status closed = hf_setup_close(&setup);
    return status != HOTFFT_OK ? status : closed;
}
