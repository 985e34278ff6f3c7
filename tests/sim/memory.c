/* Device memory, stream-ordered pools and copies. Each allocation is a host block of its exact
 * size. */
#include "sim/driver.h"

#include <search.h>
#include <string.h>

typedef struct pool {
    int device;
    uint64_t threshold;
    size_t used;        /* by allocations that nobody has asked to free */
    size_t outstanding; /* by those that their stream has not yet freed */
    size_t reserved;
    struct pool *next;
} pool;

typedef struct allocation {
    void *data;
    size_t bytes;
    int device;
    pool *pool;
    bool in_graph;
} allocation;

typedef struct upload {
    void *to;
    size_t bytes;
    char contents[];
} upload;

typedef struct download {
    void *to;
    const void *from;
    size_t bytes;
} download;

static size_t device_bytes = (size_t)8 << 30, taken[DEVICES];
static pool *pools;
static void *allocations; /* a tree, by address */

static int by_address(const void *a, const void *b) {
    const uintptr_t first = (uintptr_t)((const allocation *)a)->data;
    const uintptr_t second = (uintptr_t)((const allocation *)b)->data;
    return (first > second) - (first < second);
}

static allocation *find(void *data) {
    allocation **node = tfind(&(allocation){.data = data}, &allocations, by_address);
    require(node, "%p is freed, but is not allocated", data);
    return *node;
}

static void trim(pool *p, size_t keep) {
    keep = keep > p->outstanding ? keep : p->outstanding;
    if (p->reserved > keep) {
        taken[p->device] -= p->reserved - keep;
        p->reserved = keep;
    }
}

void release_pools() {
    for (pool *p = pools; p; p = p->next)
        trim(p, p->threshold);
}

static int allocate(void **data, size_t bytes, pool *p, allocation **result) {
    const int device = p ? p->device : current_owner().context->device;
    const size_t spare = p ? p->reserved - p->outstanding : 0;
    const size_t more = bytes > spare ? bytes - spare : 0;
    if (!bytes)
        return INVALID_VALUE;
    if (more > device_bytes || taken[device] + more > device_bytes ||
        posix_memalign(data, 256, bytes))
        return OUT_OF_MEMORY;
    taken[device] += more;
    if (p) {
        p->reserved += more;
        p->used += bytes;
        p->outstanding += bytes;
    }
    allocation *a = *result = allocate_zeroed(1, sizeof *a);
    *a = (allocation){memset(*data, 0xff, bytes), bytes, device, p, false};
    require(tsearch(a, &allocations, by_address), "out of memory");
    live_objects++;
    return 0;
}

static void poison(void *data) {
    const allocation *a = *(allocation **)data;
    memset(a->data, 0xff, a->bytes);
    __asm__ volatile("" ::: "memory"); /* or a free that follows would let the compiler skip it */
}

static void release(void *data) {
    allocation *a = data;
    if (a->pool)
        a->pool->outstanding -= a->bytes;
    else
        taken[a->device] -= a->bytes;
    tdelete(a, &allocations, by_address);
    poison(&a);
    free(a->data);
    free(a);
    live_objects--;
}

static void release_in_order(void *data) { release(*(allocation **)data); }

void simulated_set_device_bytes(size_t bytes) {
    [[gnu::cleanup(leave), maybe_unused]] const int refusal = enter(CLEANS_UP);
    device_bytes = bytes;
}

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes) {
    CALL(IN_CONTEXT);
    const size_t used = taken[current_owner().context->device];
    *total_bytes = device_bytes;
    *free_bytes = used < device_bytes ? device_bytes - used : 0;
    return 0;
}

int cuMemAlloc_v2(void **data, size_t bytes) {
    CALL(IN_CONTEXT | UNSAFE_IN_CAPTURE);
    allocation *a;
    return allocate(data, bytes, nullptr, &a);
}

int cuMemFree_v2(void *data) {
    CALL(IN_CONTEXT | UNSAFE_IN_CAPTURE | CLEANS_UP);
    wait_for_device(find(data)->device);
    release(find(data));
    return 0;
}

int cuMemHostAlloc(void **data, size_t bytes, unsigned) {
    CALL(IN_CONTEXT);
    *data = malloc(bytes);
    return *data ? 0 : OUT_OF_MEMORY;
}

int cuMemFreeHost(void *data) {
    CALL(IN_CONTEXT | UNSAFE_IN_CAPTURE | CLEANS_UP);
    wait_for_device(current_owner().context->device);
    free(data);
    return 0;
}

int cuMemPoolCreate(pool **handle, const int *properties) {
    CALL(UNSAFE_IN_CAPTURE);
    if (properties[0] != 1 || properties[2] != 1 || (unsigned)properties[3] >= DEVICES)
        return INVALID_VALUE;
    pool *p = immortal(sizeof *p);
    *p = (pool){.device = properties[3], .next = pools};
    *handle = pools = p;
    return 0;
}

int cuMemPoolSetAttribute(pool *p, int attribute, const void *value) {
    CALL(UNSAFE_IN_CAPTURE);
    if (attribute == 4)
        p->threshold = *(const uint64_t *)value;
    return attribute >= 1 && attribute <= 4 ? 0 : INVALID_VALUE;
}

int cuMemPoolGetAttribute(const pool *p, int attribute, uint64_t *value) {
    CALL(UNSAFE_IN_CAPTURE);
    *value = attribute == 5 ? p->reserved : p->used;
    return attribute == 5 || attribute == 7 ? 0 : INVALID_VALUE;
}

int cuMemPoolTrimTo(pool *p, size_t keep) {
    CALL(UNSAFE_IN_CAPTURE | CLEANS_UP);
    trim(p, keep);
    return 0;
}

/* Under capture the memory is the graph's, and not the pool's. */
int cuMemAllocFromPoolAsync(void **data, size_t bytes, pool *p, void *handle) {
    CALL(IN_CONTEXT);
    const stream *s = stream_of(handle);
    allocation *a;
    TRY(s->capture ? 0 : refuse_if_capturing());
    TRY(refuse_legacy_use(s, true));
    TRY(allocate(data, bytes, s->capture ? nullptr : p, &a));
    a->in_graph = s->capture != nullptr;
    if (a->in_graph)
        graph_hold(s->capture, release, a);
    return 0;
}

int cuMemFreeAsync(void *data, void *handle) {
    CALL(IN_CONTEXT | CLEANS_UP);
    allocation *a = find(data);
    const bool capturing = stream_of(handle)->capture != nullptr;
    TRY(capturing ? 0 : refuse_if_capturing());
    if (capturing != a->in_graph)
        return INVALID_VALUE;
    if (a->pool)
        a->pool->used -= a->bytes;
    allocation **which = allocate_zeroed(1, sizeof(allocation *));
    *which = a;
    return submit(handle, (work){.run = capturing ? poison : release_in_order, .data = which});
}

static void finish_upload(void *data) {
    const upload *u = data;
    memcpy(u->to, u->contents, u->bytes);
}

int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes, void *handle) {
    CALL(IN_CONTEXT);
    upload *u = allocate_zeroed(1, sizeof *u + bytes);
    *u = (upload){to, bytes};
    memcpy(u->contents, from, bytes);
    return submit(handle, (work){.run = finish_upload, .data = u});
}

static void finish_download(void *data) {
    const download *d = data;
    memcpy(d->to, d->from, d->bytes);
}

/* Only for pinned memory. */
int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t bytes, void *handle) {
    CALL(IN_CONTEXT);
    download *d = allocate_zeroed(1, sizeof *d);
    *d = (download){to, from, bytes};
    return submit(handle, (work){.run = finish_download, .data = d});
}

/* It waits for the legacy stream, and so not for those that are non-blocking. */
int cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) {
    CALL(IN_CONTEXT | UNSAFE_IN_CAPTURE);
    TRY(submit(nullptr, (work){}));
    wait_for_stream(stream_of(nullptr), UINT64_MAX);
    memcpy(to, from, bytes);
    return 0;
}

int cuMemcpyDtoH_v2(void *to, const void *from, size_t bytes) {
    return cuMemcpyHtoD_v2(to, from, bytes);
}
