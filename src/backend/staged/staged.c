/* What each step means for each purpose of a walk, and the adapter's calls as walks. */
#include "backend/staged/staged.h"

#include "backend/staged/walk.h"
#include "base/memory.h"
#include "math/roots.h"

/* A transform's plan, or a table. */
struct hf_staged_part {
    void *transform, *table;
    hf_staged_part *next;
};

typedef struct staged_plan {
    const hf_backend *backend;
    hf_context *gpu; /* nullptr on the host */
    hf_staged_part *parts;
} staged_plan;

/* Problems of dozens of axes have more steps than a key has room for. The rest of their words are
 * folded into a 128-bit digest, in the key's last two. */
static void add_word(hf_key *key, int64_t word) {
    if (key->length < HF_KEY_WORDS) {
        hf_key_add(key, word);
        return;
    }
    __uint128_t digest;
    int64_t *tail = key->word + HF_KEY_WORDS - 2;
    digest = (__uint128_t)(uint64_t)tail[0] << 64 | (uint64_t)tail[1];
    digest *= (__uint128_t)0x9e3779b97f4a7c15 << 64 | 0xf39cc0605cedc835;
    digest = (digest ^ digest >> 64) + (uint64_t)word;
    tail[0] = (int64_t)(uint64_t)(digest >> 64);
    tail[1] = (int64_t)(uint64_t)digest;
}

HF_OWN_FRAME static void add_transform_key(hf_walk *walk, const hf_job *job) {
    hf_key own;
    own.length = 0;
    walk->backend->key(job, &own);
    add_word(walk->key, own.length);
    for (int i = 0; i < own.length; i++)
        add_word(walk->key, own.word[i]);
}

/* nullptr if a new one cannot be allocated. */
static hf_staged_part *next_part(hf_walk *walk) {
    if (walk->purpose == HF_BUILD) {
        *walk->next = hf_alloc_zeroed(sizeof(hf_staged_part));
        walk->plan_bytes += (int64_t)sizeof(hf_staged_part);
    }
    hf_staged_part *part = *walk->next;
    if (part)
        walk->next = &part->next;
    return part;
}

static void *address_of(const hf_walk *walk, hf_buffer buffer) {
    if (walk->purpose != HF_RUN)
        return nullptr;
    char *const bases[] = {(char *)walk->operands.x, walk->operands.y, walk->scratch};
    return bases[buffer.base] + buffer.offset;
}

static int64_t alignment_bits(const hf_walk *walk, hf_buffer buffer) {
    return buffer.offset | (buffer.base == HF_IN_SCRATCH ? 64 : walk->job->alignment);
}

static hf_job job_of(const hf_walk *walk, const hf_problem *problem, hf_buffer x, hf_buffer y,
                     bool hermitian) {
    const int64_t bits = alignment_bits(walk, x) | alignment_bits(walk, y);
    hf_job job = *walk->job;
    job.problem = problem;
    job.in_place = x.base == y.base && x.offset == y.offset;
    job.alignment = (int)(bits & -bits);
    job.x_is_scratch = x.base == HF_IN_SCRATCH && (problem->kind != HF_C2R || hermitian);
    return job;
}

hf_buffer hf_walk_buffer(hf_walk *walk, int64_t elements, hotfft_dtype dtype) {
    const hf_buffer buffer = {HF_IN_SCRATCH, walk->top};
    walk->top += hf_round_up(elements * hf_dtype_size(dtype), HF_SCRATCH_ALIGNMENT);
    walk->peak = hf_max(walk->peak, walk->top);
    return buffer;
}

bool hf_walk_accepts(const hf_walk *walk, const hf_problem *problem, hf_buffer x, hf_buffer y,
                     bool hermitian) {
    const hf_job job = job_of(walk, problem, x, y, hermitian);
    return walk->backend->accepts(&job);
}

hotfft_status hf_walk_transform(hf_walk *walk, const hf_problem *problem, hf_buffer x, hf_buffer y,
                                bool hermitian) {
    const hf_backend *backend = walk->backend;
    const hf_job job = job_of(walk, problem, x, y, hermitian);
    if (walk->purpose == HF_KEY) {
        add_transform_key(walk, &job);
        return HOTFFT_OK;
    }
    hf_staged_part *part = next_part(walk);
    if (!part)
        return HOTFFT_RESOURCE_EXHAUSTED;
    if (walk->purpose == HF_RUN) {
        hf_operands operands = walk->operands;
        operands.x = address_of(walk, x);
        operands.y = address_of(walk, y);
        return backend->run(part->transform, &job, &operands,
                            walk->scratch ? walk->scratch + walk->top : nullptr);
    }
    if (walk->purpose == HF_BUILD) {
        void *transform = nullptr;
        int64_t bytes = 0;
        HF_TRY(backend->build(&job, &transform, &bytes));
        part->transform = transform;
        walk->plan_bytes += bytes;
    } else if (walk->purpose == HF_SIZE) {
        const size_t bytes = backend->scratch_bytes(part->transform, &job);
        walk->peak = hf_max(walk->peak, walk->top + (int64_t)bytes);
    } else {
        backend->explain(part->transform, &job, walk->text);
    }
    return HOTFFT_OK;
}

hf_stage *hf_walk_begin(hf_walk *walk, hf_stage_op op, hf_buffer from, hotfft_dtype from_dtype,
                        hf_buffer to, hotfft_dtype to_dtype) {
    walk->draft->rank = 0;
    walk->draft->stage.op = op;
    if (walk->purpose == HF_RUN)
        hf_stage_begin(walk->draft, op, address_of(walk, from), from_dtype, address_of(walk, to),
                       to_dtype);
    return &walk->draft->stage;
}

hotfft_status hf_walk_stage(hf_walk *walk) {
    static const char *const names[] = {
        [HF_STAGE_ZERO] = "pad with zeros",      [HF_STAGE_COPY] = "copy, convert and scale",
        [HF_STAGE_MULTIPLY] = "multiply",        [HF_STAGE_MAGNITUDE] = "store the magnitude",
        [HF_STAGE_POWER] = "store the power",    [HF_STAGE_MIRROR] = "make Hermitian",
        [HF_STAGE_FRAME] = "cut into frames",    [HF_STAGE_OVERLAP_ADD] = "overlap and add",
        [HF_STAGE_PACK] = "pair up and twiddle", [HF_STAGE_UNPACK] = "twiddle and split"};
    if (walk->purpose == HF_RUN)
        return hf_stage_run(walk->draft, walk->job->queue, walk->job->threads);
    if (walk->purpose == HF_EXPLAIN)
        hf_text_add(walk->text, "stage: %s\n", names[walk->draft->stage.op]);
    return HOTFFT_OK;
}

static void fill_twiddles(hf_twiddles t, bool is_double, void *table) {
    for (int64_t k = 0; k < t.count; k++) {
        double root[2];
        hf_root(t.first + t.step * k, t.period, &root[0], &root[1]);
        for (int part = 0; part < 2; part++)
            if (is_double)
                ((double *)table)[2 * k + part] = root[part];
            else
                ((float *)table)[2 * k + part] = (float)root[part];
    }
}

static hotfft_status upload(const hf_queue *queue, const void *host, size_t bytes, void **table) {
    hf_queue setup;
    HF_TRY(hf_setup_open(queue, &setup));
    hotfft_status status = hf_table_alloc(&setup, bytes, table);
    if (status == HOTFFT_OK)
        status = hf_table_upload(&setup, *table, host, bytes);
    const hotfft_status closed = hf_setup_close(&setup);
    return status == HOTFFT_OK ? closed : status;
}

static hotfft_status build_twiddles(hf_walk *walk, hf_twiddles twiddles, void **table) {
    const bool is_double = walk->job->problem->is_double;
    const size_t bytes = (size_t)twiddles.count * hf_dtype_size(hf_complex_dtype(is_double));
    void *host = hf_alloc(bytes);
    if (!host)
        return HOTFFT_RESOURCE_EXHAUSTED;
    fill_twiddles(twiddles, is_double, host);
    walk->plan_bytes += (int64_t)bytes;
    if (walk->job->queue->device.kind == HOTFFT_CPU) {
        *table = host;
        return HOTFFT_OK;
    }
    const hotfft_status status = upload(walk->job->queue, host, bytes, table);
    hf_free(host);
    return status;
}

hotfft_status hf_walk_twiddles(hf_walk *walk, hf_twiddles twiddles, const void **table) {
    *table = nullptr;
    if (!twiddles.count)
        return HOTFFT_OK;
    if (walk->purpose == HF_KEY) {
        const int64_t words[] = {-twiddles.count, twiddles.first, twiddles.step, twiddles.period,
                                 walk->job->problem->is_double};
        for (size_t i = 0; i < sizeof words / sizeof *words; i++)
            add_word(walk->key, words[i]);
        return HOTFFT_OK;
    }
    hf_staged_part *part = next_part(walk);
    if (!part)
        return HOTFFT_RESOURCE_EXHAUSTED;
    if (walk->purpose == HF_BUILD)
        HF_TRY(build_twiddles(walk, twiddles, &part->table));
    *table = part->table;
    return HOTFFT_OK;
}

static hotfft_status take_apart(hf_walk *walk, const hf_problem *p, hf_buffer x, hf_buffer y) {
    if (p->framing != HF_UNFRAMED)
        return hf_walk_framed(walk, p, x, y);
    if (hf_kind_is_filter(p->kind))
        return hf_walk_filter(walk, p, x, y);
    if (hf_kind_is_cosine(p->kind))
        return p->rank > 1 ? hf_walk_groups(walk, p, 1, x, y) : hf_walk_trig(walk, p, x, y);
    return p->rank > HF_DENSE_RANK ? hf_walk_groups(walk, p, HF_DENSE_RANK, x, y)
                                   : hf_walk_dense(walk, p, x, y);
}

hotfft_status hf_walk_problem(hf_walk *walk, hf_problem *problem, hf_buffer x, hf_buffer y) {
    hf_problem_order_batches(problem);
    if (hf_walk_accepts(walk, problem, x, y, false))
        return hf_walk_transform(walk, problem, x, y, false);
    const int64_t top = walk->top;
    const hotfft_status status = take_apart(walk, problem, x, y);
    walk->top = top;
    return status;
}

static hotfft_status walk_job(hf_walk *walk, const hf_job *job) {
    hf_stage_draft draft;
    walk->job = job;
    walk->draft = &draft;
    const hf_buffer x = {job->in_place ? HF_IN_Y : HF_IN_X, 0}, y = {HF_IN_Y, 0};
    const hotfft_status status = take_apart(walk, job->problem, x, y);
    walk->draft = nullptr;
    return status;
}

static hf_walk walk_of(const void *plan, hf_purpose purpose) {
    staged_plan *staged = (staged_plan *)plan;
    return (hf_walk){.purpose = purpose, .backend = staged->backend, .next = &staged->parts};
}

void hf_staged_key(const hf_backend *backend, const hf_job *job, hf_key *key) {
    hf_walk walk = {.purpose = HF_KEY, .backend = backend, .key = key};
    walk_job(&walk, job);
}

hotfft_status hf_staged_build(const hf_backend *backend, const hf_job *job, void **plan,
                              int64_t *bytes) {
    HF_TRY(hf_staged_prepare(job->queue));
    staged_plan *staged = hf_alloc(sizeof *staged);
    if (!staged)
        return HOTFFT_RESOURCE_EXHAUSTED;
    *staged = (staged_plan){
        backend, job->queue->device.kind == HOTFFT_CPU ? nullptr : job->queue->context, nullptr};
    hf_walk walk = walk_of(staged, HF_BUILD);
    const hotfft_status status = walk_job(&walk, job);
    if (status != HOTFFT_OK) {
        hf_staged_destroy(staged);
        return status;
    }
    *plan = staged;
    *bytes = walk.plan_bytes + (int64_t)sizeof *staged;
    return HOTFFT_OK;
}

size_t hf_staged_scratch_bytes(const void *plan, const hf_job *job) {
    hf_walk walk = walk_of(plan, HF_SIZE);
    walk_job(&walk, job);
    return (size_t)walk.peak;
}

hotfft_status hf_staged_run(void *plan, const hf_job *job, const hf_operands *operands,
                            void *scratch) {
    hf_walk walk = walk_of(plan, HF_RUN);
    walk.operands = *operands;
    walk.scratch = scratch;
    return walk_job(&walk, job);
}

void hf_staged_explain(const void *plan, const hf_job *job, hf_text *text) {
    hf_walk walk = walk_of(plan, HF_EXPLAIN);
    walk.text = text;
    walk_job(&walk, job);
}

void hf_staged_destroy(void *plan) {
    staged_plan *staged = plan;
    for (hf_staged_part *part = staged->parts, *next; part; part = next) {
        if (part->transform)
            staged->backend->destroy(part->transform);
        else if (staged->gpu)
            hf_table_free(staged->gpu, part->table);
        else
            hf_free(part->table);
        next = part->next;
        hf_free(part);
    }
    hf_free(staged);
}
