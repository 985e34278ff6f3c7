/* Memory, streams and kernels on the host, CUDA and ROCm, behind one set of calls. */
#ifndef HF_DEVICE_DEVICE_H
#define HF_DEVICE_DEVICE_H

#include <hotfft/hotfft.h>

/* One context of one device, or the host. It lives as long as the library. */
typedef struct hf_context hf_context;

/* Where a call's work goes. While it is open, its context is current on this thread. */
typedef struct hf_queue {
    hotfft_device device;
    hf_context *context;
    int64_t context_id; /* never reused; 0 on the host */
    void *stream;
    bool capturing;
    bool pushed;         /* closing restores the caller's context */
    int previous_device; /* which on ROCm is this */
    int capture_mode;    /* a setup queue's closing restores this */
} hf_queue;

/* Whether there is a GPU of this kind, found without making a context. */
hotfft_status hf_gpu_probe(hotfft_device_kind kind);

/* The context is the stream's; for a default stream it is the current one if that is on the device,
 * else the primary one. HOTFFT_UNAVAILABLE names the driver or device that is missing. */
hotfft_status hf_queue_open(hotfft_device device, void *stream, hf_queue *queue);
void hf_queue_close(hf_queue *queue);

/* For cleaning up in a GPU's context from any thread, while any other captures. The queue is the
 * private stream's. False, with nothing to leave, if the context is destroyed or a fork's parent's:
 * what belonged to it is then gone. */
bool hf_context_enter(hf_context *context, hf_queue *queue);
void hf_context_leave(hf_queue *queue);

/* ---- Scratch: per call, in stream order, aligned to 256 bytes ---- */

enum { HF_SCRATCH_ALIGNMENT = 256 };

static inline void *hf_align_scratch(void *block) {
    return (char *)block + -(uintptr_t)block % HF_SCRATCH_ALIGNMENT;
}

/* What a caller's allocator is asked for, since it need not align. */
static inline size_t hf_scratch_request(size_t bytes) {
    return bytes ? bytes + HF_SCRATCH_ALIGNMENT : 0;
}

typedef struct hf_scratch {
    void *data;
    void *block; /* what the allocator returned */
    size_t bytes;
} hf_scratch;

/* A nullptr allocator is the default one, which keeps idle memory for the next call. */
hotfft_status hf_scratch_acquire(const hf_queue *queue, const hotfft_allocator *allocator,
                                 size_t bytes, hf_scratch *scratch);
void hf_scratch_release(const hf_queue *queue, const hotfft_allocator *allocator,
                        hf_scratch *scratch);
int64_t hf_scratch_idle_bytes(hotfft_device device);
/* From now on keeps at most this much idle, and gives back what is over. Never waits. */
void hf_scratch_limit_idle(hotfft_device device, int64_t bytes);

/* ---- A plan's tables on a GPU ----
 * They are made on the context's private stream, which is legal while the caller's stream captures.
 * Closing the setup queue waits for that stream alone, so the tables are then ready on all. */

hotfft_status hf_setup_open(const hf_queue *queue, hf_queue *setup);
hotfft_status hf_setup_close(hf_queue *setup);
hotfft_status hf_table_alloc(const hf_queue *setup, size_t bytes, void **table);
/* The host memory may be freed on return. */
hotfft_status hf_table_upload(const hf_queue *setup, void *table, const void *host, size_t bytes);
/* For a table that no work uses any more, other than on the private stream. Never waits. */
void hf_table_free(hf_context *context, void *table);
/* Hands the memory of freed tables back to the driver, and lets the scratch that streams keep be
 * handed back too. Waits for the work that uses those. */
void hf_table_trim(hotfft_device device);
/* The device's free memory plus what hotfft's pools hold, which moves only with others' use. */
hotfft_status hf_free_bytes_with_pools(const hf_queue *queue, int64_t *bytes);

/* ---- Knowing when a plan's GPU work has ended ---- */

typedef struct hf_usage hf_usage;

hotfft_status hf_usage_create(const hf_queue *queue, hf_usage **usage);
/* After queueing work and releasing its scratch. Under capture the graph holds the usage for as
 * long as it lives. */
hotfft_status hf_usage_note(hf_usage *usage, const hf_queue *queue);
/* Whether all noted work has ended and no graph holds it. With `wait`, waits for the work. */
bool hf_usage_idle(hf_usage *usage, bool wait);
void hf_usage_destroy(hf_usage *usage);

/* ---- Kernels ---- */

typedef struct hf_gpu_limits {
    int architecture; /* 90 for sm_90 */
    int multiprocessors;
    int shared_per_block; /* bytes, with the opt-in */
    int shared_per_multiprocessor;
} hf_gpu_limits;

/* All zero on ROCm. */
const hf_gpu_limits *hf_context_limits(const hf_context *context);

typedef struct hf_module hf_module;
typedef struct hf_function hf_function;

/* Loading and unloading wait for every stream of the device. Both are legal during a capture. A
 * build without nvcc embeds empty images, which give HOTFFT_UNAVAILABLE. */
hotfft_status hf_module_load(const hf_queue *queue, const void *image, hf_module **module);
void hf_module_unload(hf_context *context, hf_module *module);
/* The function is loaded, and may use all the shared memory that a block can have. */
hotfft_status hf_module_function(const hf_queue *queue, hf_module *module, const char *name,
                                 hf_function **function);

/* What one user of the device keeps per context, such as its loaded kernels. `create` runs once per
 * context and slot, unless it fails. */
typedef enum hf_slot { HF_SLOT_ENGINE, HF_SLOT_STAGES, HF_SLOT_COUNT } hf_slot;
hotfft_status hf_context_slot(const hf_queue *queue, hf_slot slot,
                              hotfft_status (*create)(const hf_queue *, void **), void **value);

typedef struct hf_launch_shape {
    unsigned blocks, threads, shared_bytes;
    /* The kernel may start before the one ahead of it ends, and waits for it by itself
     * (programmatic dependent launch, sm_90 and later). */
    bool overlaps_previous;
} hf_launch_shape;

/* Every kernel takes one struct by value. */
hotfft_status hf_launch(const hf_queue *queue, hf_function *function, const hf_launch_shape *shape,
                        const void *argument, size_t argument_bytes);

#endif
