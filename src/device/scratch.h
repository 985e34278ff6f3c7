/* The default allocators behind hf_scratch_acquire. Private to this folder. */
#ifndef HF_DEVICE_SCRATCH_H
#define HF_DEVICE_SCRATCH_H

#include "device/device.h"

/* Until hf_scratch_limit_idle says otherwise. */
enum { HF_DEFAULT_IDLE_LIMIT = 256 << 20 };

hotfft_status hf_host_scratch_acquire(hf_scratch *scratch);
void hf_host_scratch_release(const hf_scratch *scratch);
int64_t hf_host_scratch_idle_bytes();
void hf_host_scratch_limit_idle(int64_t bytes);

hotfft_status hf_gpu_scratch_acquire(const hf_queue *queue, hf_scratch *scratch);
void hf_gpu_scratch_release(const hf_queue *queue, const hf_scratch *scratch);
int64_t hf_gpu_scratch_idle_bytes(hotfft_device device);
void hf_gpu_scratch_limit_idle(hotfft_device device, int64_t bytes);

/* Ahead of the GPU's pool. False if the block is not one to keep, or there is no place for it. A
 * kept block's `block` is not its `data`. */
bool hf_kept_scratch_acquire(const hf_queue *queue, hf_scratch *scratch);
void hf_kept_scratch_release(const hf_queue *queue, const hf_scratch *scratch);
/* Without waiting, only those whose work has ended, and only if the limit leaves them no room. */
void hf_kept_scratch_drop(hf_context *context, bool may_wait);

#endif
