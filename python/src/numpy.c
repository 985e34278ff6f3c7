/* NumPy arrays, and whatever NumPy can make an array of. */
#include "array.h"
#include "host_memory.h"

#define NPY_NO_DEPRECATED_API NPY_2_4_API_VERSION
#define NPY_TARGET_VERSION NPY_2_4_API_VERSION
#include <numpy/arrayobject.h>

/* Below this, choosing an allocator costs more than aligned stores save. */
enum { OWN_ALLOCATOR_BYTES = 32 << 10 };

static PyObject *aligned_handler;

static bool bind(PyObject *) {
    static PyDataMem_Handler handler = {
        "hotfft", 1, {nullptr, hp_host_malloc, hp_host_calloc, hp_host_realloc, hp_host_free}};
    if (_import_array() < 0)
        return false;
    aligned_handler = PyCapsule_New(&handler, "mem_handler", nullptr);
    return aligned_handler != nullptr;
}

static hotfft_dtype dtype_of(int type_number) {
    switch (type_number) {
    case NPY_FLOAT:
        return HOTFFT_F32;
    case NPY_DOUBLE:
        return HOTFFT_F64;
    case NPY_CFLOAT:
        return HOTFFT_C64;
    case NPY_CDOUBLE:
        return HOTFFT_C128;
    case NPY_HALF:
        return HOTFFT_F16;
    case NPY_INT64:
        return HP_INT64;
    default:
        return HP_OTHER_DTYPE;
    }
}

static bool read_array(hp_array *array, bool) {
    if (!PyArray_Check(array->object)) {
        PyObject *converted = PyArray_FROM_O(array->object);
        if (!converted)
            return false;
        Py_DECREF(array->object);
        array->object = converted;
    }
    PyArrayObject *source = (PyArrayObject *)array->object;
    hp_view *view = &array->view;
    hp_view_init(view, PyArray_NDIM(source));
    view->tensor.data = PyArray_DATA(source);
    view->tensor.dtype = dtype_of(PyArray_TYPE(source));
    for (int i = 0; i < view->tensor.ndim; i++) {
        view->shape[i] = PyArray_DIM(source, i);
        view->strides[i] = PyArray_STRIDE(source, i);
    }
    array->irregular = PyArray_ISBYTESWAPPED(source);
    hp_array_count_strides_in_elements(array);
    return true;
}

static PyObject *new_array(hp_view *view) {
    static const int type_numbers[] = {[HOTFFT_F32] = NPY_FLOAT,
                                       [HOTFFT_F64] = NPY_DOUBLE,
                                       [HOTFFT_C64] = NPY_CFLOAT,
                                       [HOTFFT_C128] = NPY_CDOUBLE};
    const int ndim = view->tensor.ndim;
    npy_intp shape[HOTFFT_MAX_DIMS], strides[HOTFFT_MAX_DIMS];
    for (int i = 0; i < ndim; i++) {
        shape[i] = view->shape[i];
        strides[i] = (npy_intp)((uint64_t)view->strides[i] * hp_dtype_bytes(view->tensor.dtype));
    }
    const bool row_major = ndim == 0 || view->strides[ndim - 1] == 1;
    PyObject *result =
        PyArray_NewFromDescr(&PyArray_Type, PyArray_DescrFromType(type_numbers[view->tensor.dtype]),
                             ndim, shape, row_major ? nullptr : strides, nullptr, 0, nullptr);
    if (result)
        view->tensor.data = PyArray_DATA((PyArrayObject *)result);
    return result;
}

static PyObject *empty(hp_view *view) {
    if (hp_element_count(view->tensor.ndim, view->shape) <
        OWN_ALLOCATOR_BYTES / hp_dtype_bytes(view->tensor.dtype))
        return new_array(view);
    PyObject *previous = PyDataMem_SetHandler(aligned_handler);
    if (!previous)
        return nullptr;
    /* An allocator that the user chose stays in charge. */
    if (previous != PyDataMem_DefaultHandler)
        Py_XDECREF(PyDataMem_SetHandler(previous));
    PyObject *result = new_array(view);
    Py_XDECREF(PyDataMem_SetHandler(previous));
    Py_DECREF(previous);
    return result;
}

static bool prepare_write(const hp_array *out) {
    return PyArray_FailUnlessWriteable((PyArrayObject *)out->object, "out") == 0;
}

hp_framework hp_numpy = {.module_name = "numpy",
                         .type_name = "ndarray",
                         .adapter_name = "hotfft._numpy",
                         .bind = bind,
                         .read = read_array,
                         .empty = empty,
                         .prepare_write = prepare_write};
