"""The calls that python/src/torch.c makes on its way to the library, and the only private parts of
PyTorch on that way. Each is a C function that takes a fraction of its public wrapper's time."""

import torch

from hotfft import _call
from hotfft._call import Array, Shape

GPU_KIND = _call.ROCM if torch.version.hip else _call.CUDA
DTYPES = tuple(getattr(torch, name) for name in _call.DTYPE_NAMES)
DTYPE_NUMBERS = {dtype: number for number, dtype in enumerate(DTYPES)}
Parameter = torch.nn.Parameter

data_ptr = torch.Tensor.data_ptr
stride = torch.Tensor.stride
get_device = torch.Tensor.get_device
is_conj = torch.Tensor.is_conj
is_neg = torch.Tensor.is_neg
get_num_threads = torch.get_num_threads
increment_version = torch.autograd.graph.increment_version

is_grad_enabled = torch.is_grad_enabled
forward_ad_state = vars(torch.autograd.forward_ad)
count_dispatch_modes = torch._C._len_torch_dispatch_stack
is_transforming = torch._C._are_functorch_transforms_active
is_tracing = torch._C._is_tracing
has_function_mode = torch._C._is_torch_function_mode_enabled
without_function_modes = torch._C.DisableTorchFunction

# Compiled graphs allocate with these, and find their stream in the same way.
empty_on_cpu = torch._C._dynamo.guards._empty_strided_cpu
empty_on_current_gpu = torch._C._dynamo.guards._empty_strided_cuda
current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None)
count_gpus = torch.cuda.device_count
current_gpu = getattr(torch._C, "_cuda_getDevice", None)


def empty_on_gpu(shape: Shape, strides: Shape, dtype: object, index: int) -> Array:
    return torch.empty_strided(shape, strides, dtype=dtype, device=torch.device("cuda", index))
