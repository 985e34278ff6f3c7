/* PyTorch tensors, through the cheapest calls that PyTorch has, which hotfft/_torch/hooks.py picks.
 * A tensor is traced whenever something in PyTorch has to see the call. */
#include "array.h"
#include "exchange.h"

static struct {
    PyObject *parameter_type, *dtype_numbers, *dtypes, *forward_ad_state;
    PyObject *data_ptr, *stride, *get_device, *is_conj, *is_neg;
    PyObject *is_grad_enabled, *is_observed[3], *has_function_mode, *without_function_modes;
    PyObject *empty_on_cpu, *empty_on_current_gpu, *empty_on_gpu, *count_gpus, *current_gpu,
        *current_stream;
    PyObject *get_num_threads, *increment_version, *record_computed;
    hotfft_device_kind gpu_kind;
    const hp_exchange *exchange; /* nullptr before PyTorch 2.10 */
} hooks;

static struct {
    PyObject *requires_grad, *is_cpu, *is_cuda, *current_level;
} names;

static bool bind(PyObject *adapter) {
    PyObject *module = PyObject_GetAttrString(adapter, "hooks");
    int64_t gpu_kind = 0;
    const bool ok =
        module &&
        hp_bind_attributes(module,
                           (hp_binding[]){{"Parameter", &hooks.parameter_type},
                                          {"DTYPE_NUMBERS", &hooks.dtype_numbers},
                                          {"DTYPES", &hooks.dtypes},
                                          {"forward_ad_state", &hooks.forward_ad_state},
                                          {"data_ptr", &hooks.data_ptr},
                                          {"stride", &hooks.stride},
                                          {"get_device", &hooks.get_device},
                                          {"is_conj", &hooks.is_conj},
                                          {"is_neg", &hooks.is_neg},
                                          {"is_grad_enabled", &hooks.is_grad_enabled},
                                          {"count_dispatch_modes", &hooks.is_observed[0]},
                                          {"is_transforming", &hooks.is_observed[1]},
                                          {"is_tracing", &hooks.is_observed[2]},
                                          {"has_function_mode", &hooks.has_function_mode},
                                          {"without_function_modes", &hooks.without_function_modes},
                                          {"empty_on_cpu", &hooks.empty_on_cpu},
                                          {"empty_on_current_gpu", &hooks.empty_on_current_gpu},
                                          {"empty_on_gpu", &hooks.empty_on_gpu},
                                          {"count_gpus", &hooks.count_gpus},
                                          {"current_gpu", &hooks.current_gpu},
                                          {"current_stream", &hooks.current_stream},
                                          {"get_num_threads", &hooks.get_num_threads},
                                          {"increment_version", &hooks.increment_version},
                                          {}}) &&
        hp_bind_attributes(adapter,
                           (hp_binding[]){{"record_computed", &hooks.record_computed}, {}}) &&
        hp_bind_names((hp_binding[]){{"requires_grad", &names.requires_grad},
                                     {"is_cpu", &names.is_cpu},
                                     {"is_cuda", &names.is_cuda},
                                     {"_current_level", &names.current_level},
                                     {}}) &&
        hp_take_integer(PyObject_GetAttrString(module, "GPU_KIND"), &gpu_kind);
    hooks.gpu_kind = (hotfft_device_kind)gpu_kind;
    hooks.exchange = ok ? hp_exchange_of(hp_torch.type) : nullptr;
    Py_XDECREF(module);
    return ok;
}

static bool needs_gradient(PyObject *tensor, bool *needs) {
    return hp_take_truth(PyObject_GetAttr(tensor, names.requires_grad), needs) &&
           (!*needs || hp_take_truth(PyObject_CallNoArgs(hooks.is_grad_enabled), needs));
}

/* Whether forward autograd, a torch.func transform, a dispatch mode or the tracer is at work. */
static bool is_watched(bool *watched) {
    for (int i = 0; i < 3 && !*watched; i++)
        if (!hp_take_truth(PyObject_CallNoArgs(hooks.is_observed[i]), watched))
            return false;
    int64_t forward_level = -1;
    if (!hp_take_integer(PyObject_GetItem(hooks.forward_ad_state, names.current_level),
                         &forward_level))
        return false;
    *watched |= forward_level >= 0;
    return true;
}

static bool read_device(PyObject *tensor, hotfft_device *device, bool *is_supported) {
    if (!hp_take_truth(PyObject_GetAttr(tensor, names.is_cuda), is_supported))
        return false;
    if (!*is_supported)
        return hp_take_truth(PyObject_GetAttr(tensor, names.is_cpu), is_supported);
    int64_t index = 0;
    const bool ok = hp_take_integer(hp_call_with(hooks.get_device, tensor), &index);
    *device = (hotfft_device){hooks.gpu_kind, (int)index};
    return ok;
}

/* Leaves the array traced when the tensor has no strided memory on a device of ours. */
static bool read_attributes(hp_array *array) {
    PyObject *tensor = array->object;
    hotfft_tensor *view = &array->view.tensor;
    bool is_supported = false;
    if (!hp_array_read_shape(array) || !hp_array_read_dtype(array, hooks.dtype_numbers) ||
        !read_device(tensor, &view->device, &is_supported))
        return false;
    if (is_supported && hp_take_pointer(hp_call_with(hooks.data_ptr, tensor), &view->data))
        return hp_take_tuple(hp_call_with(hooks.stride, tensor), &view->ndim, array->view.strides);
    PyErr_Clear();
    array->traced = true;
    return true;
}

static bool read_plain_tensor(hp_array *array, bool past_tracing) {
    PyObject *tensor = array->object;
    const hotfft_tensor *view = &array->view.tensor;
    bool is_differentiated = false;
    if (!past_tracing &&
        !(is_watched(&array->traced) && needs_gradient(tensor, &is_differentiated)))
        return false;
    if (array->traced)
        return hp_array_read_shape(array) && hp_array_read_dtype(array, hooks.dtype_numbers);
    if (!hp_exchange_read(hooks.exchange, tensor, &array->view) && !read_attributes(array))
        return false;
    /* Autograd's zeros have no memory until the dispatcher gives them some. */
    array->traced |= !view->data && hp_element_count(view->ndim, view->shape) != 0;
    array->recorded = is_differentiated && !array->traced;
    array->traced |= is_differentiated;
    return hp_take_truth(hp_call_with(hooks.is_neg, tensor), &array->irregular) &&
           (!hp_is_complex(view->dtype) ||
            hp_take_truth(hp_call_with(hooks.is_conj, tensor), &array->conjugated));
}

static bool read_tensor(hp_array *array, bool past_tracing) {
    PyObject *type = (PyObject *)Py_TYPE(array->object);
    if (type != hp_torch.type && type != hooks.parameter_type && !past_tracing)
        return hp_array_read_traced(array);
    bool has_mode = false;
    if (!hp_take_truth(PyObject_CallNoArgs(hooks.has_function_mode), &has_mode))
        return false;
    if (!has_mode)
        return read_plain_tensor(array, past_tracing);
    /* A mode such as torch.set_default_device's would run Python code for every attribute. */
    PyObject *guard = PyObject_CallNoArgs(hooks.without_function_modes);
    if (!guard || !hp_discard(PyObject_CallMethod(guard, "__enter__", nullptr))) {
        Py_XDECREF(guard);
        return false;
    }
    const bool ok = read_plain_tensor(array, past_tracing);
    PyObject *error[3];
    PyErr_Fetch(&error[0], &error[1], &error[2]);
    Py_XDECREF(PyObject_CallMethod(guard, "__exit__", "OOO", Py_None, Py_None, Py_None));
    PyErr_Restore(error[0], error[1], error[2]);
    Py_DECREF(guard);
    return ok;
}

static PyObject *allocate(hotfft_device device, PyObject *shape, PyObject *strides,
                          PyObject *dtype) {
    if (device.kind == HOTFFT_CPU)
        return PyObject_CallFunctionObjArgs(hooks.empty_on_cpu, shape, strides, dtype, nullptr);
    /* The count is settled once there is a tensor on a GPU, and saves asking which is current. */
    static int64_t gpu_count;
    int64_t current = 0;
    if (!gpu_count && !hp_take_integer(PyObject_CallNoArgs(hooks.count_gpus), &gpu_count))
        return nullptr;
    if (gpu_count > 1 && !hp_take_integer(PyObject_CallNoArgs(hooks.current_gpu), &current))
        return nullptr;
    if (current == device.index)
        return PyObject_CallFunctionObjArgs(hooks.empty_on_current_gpu, shape, strides, dtype,
                                            nullptr);
    return PyObject_CallFunction(hooks.empty_on_gpu, "OOOi", shape, strides, dtype, device.index);
}

static PyObject *empty(hp_view *view) {
    PyObject *shape = hp_tuple_of(view->tensor.ndim, view->shape);
    PyObject *strides = shape ? hp_tuple_of(view->tensor.ndim, view->strides) : nullptr;
    PyObject *dtype = PyTuple_GetItem(hooks.dtypes, view->tensor.dtype);
    PyObject *tensor = strides ? allocate(view->tensor.device, shape, strides, dtype) : nullptr;
    Py_XDECREF(shape);
    Py_XDECREF(strides);
    if (tensor && !hp_take_pointer(hp_call_with(hooks.data_ptr, tensor), &view->tensor.data))
        Py_CLEAR(tensor);
    return tensor;
}

static bool current_stream(int device_index, void **stream) {
    PyObject *index = PyLong_FromLong(device_index);
    const bool ok = index && hp_take_pointer(hp_call_with(hooks.current_stream, index), stream);
    Py_XDECREF(index);
    return ok;
}

static bool default_threads(int *threads) {
    int64_t count = 0;
    const bool ok = hp_take_integer(PyObject_CallNoArgs(hooks.get_num_threads), &count);
    *threads = (int)count;
    return ok;
}

/* Autograd must notice if it saved the values that are about to be overwritten. */
static bool prepare_write(const hp_array *out) {
    return hp_discard(hp_call_with(hooks.increment_version, out->object));
}

static PyObject *record(PyObject *call, PyObject *x, PyObject *y) {
    PyObject *outcome = PyTuple_Pack(2, call, y);
    PyObject *result =
        outcome ? PyObject_CallFunctionObjArgs(hooks.record_computed, outcome, x, Py_None, nullptr)
                : nullptr;
    Py_XDECREF(outcome);
    return result;
}

hp_framework hp_torch = {.module_name = "torch",
                         .type_name = "Tensor",
                         .adapter_name = "hotfft._torch",
                         .bind = bind,
                         .read = read_tensor,
                         .empty = empty,
                         .current_stream = current_stream,
                         .default_threads = default_threads,
                         .prepare_write = prepare_write,
                         .record = record};
