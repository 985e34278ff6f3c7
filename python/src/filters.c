/* The arguments of spectral_filter and fftconvolve. */
#include "resolve.h"

#include <stdlib.h>

static bool raise_with_shapes(const char *format, int first_ndim, const int64_t *first_shape,
                              const hp_view *second) {
    PyObject *first = hp_tuple_of(first_ndim, first_shape);
    PyObject *other = first ? hp_tuple_of(second->tensor.ndim, second->shape) : nullptr;
    if (other)
        hp_raise(PyExc_ValueError, format, first, other);
    Py_XDECREF(first);
    Py_XDECREF(other);
    return false;
}

static bool is_axis(const hp_call *call, int axis) {
    for (int i = 0; i < call->rank; i++)
        if (call->axes[i] == axis)
            return true;
    return false;
}

/* Double precision in one operand brings the other up to it. */
static bool share_precision(hp_array operands[HP_OPERANDS], bool is_complex, hp_call *call) {
    const bool is_double = hp_is_double(operands[HP_X].view.tensor.dtype) ||
                           hp_is_double(operands[HP_OTHER].view.tensor.dtype);
    call->dtype = hp_dtype(is_complex, is_double);
    for (int i = HP_X; i <= HP_OTHER; i++)
        if (!hp_array_promote(&operands[i],
                              hp_dtype(hp_is_complex(operands[i].view.tensor.dtype), is_double)))
            return false;
    return true;
}

static int64_t length_or_one(int ndim, const int64_t *shape, int axis) {
    return ndim + axis >= 0 ? shape[ndim + axis] : 1;
}

bool hp_resolve_filter(const hp_function *function, const hp_arguments *arguments,
                       hp_array operands[HP_OPERANDS], hp_call *call) {
    const hp_view *x = &operands[HP_X].view, *h = &operands[HP_OTHER].view;
    const bool is_complex = hp_is_complex(x->tensor.dtype);
    if (!share_precision(operands, is_complex, call) ||
        !hp_read_lengths_and_axes(arguments, &operands[HP_X], function->rank, call))
        return false;
    if (call->rank == 0)
        return hp_raise(PyExc_ValueError, "at least 1 axis must be transformed");

    const int ndim = x->tensor.ndim;
    int64_t spectrum[HOTFFT_MAX_DIMS];
    for (int i = 0; i < ndim; i++)
        spectrum[i] = x->shape[i];
    for (int i = 0; i < call->rank; i++) {
        if (!hp_check_length(call->n[i]))
            return false;
        const bool is_halved = !is_complex && i == call->rank - 1;
        spectrum[ndim + call->axes[i]] = is_halved ? call->n[i] / 2 + 1 : call->n[i];
    }
    call->ndim = ndim > h->tensor.ndim ? ndim : h->tensor.ndim;
    for (int axis = -call->ndim; axis < 0; axis++) {
        const int64_t bins = length_or_one(ndim, spectrum, axis);
        const int64_t filters = length_or_one(h->tensor.ndim, h->shape, axis);
        if (filters != bins && filters != 1 && (bins != 1 || is_axis(call, axis)))
            return raise_with_shapes("the spectrum has shape %R, which h of shape %R does not "
                                     "broadcast against",
                                     ndim, spectrum, h);
        call->shape[call->ndim + axis] = bins == 1 ? filters : bins;
    }
    for (int i = 0; i < call->rank; i++) {
        const int64_t length = x->shape[ndim + call->axes[i]];
        call->shape[call->ndim + call->axes[i]] = length < call->n[i] ? length : call->n[i];
    }
    return true;
}

static bool find_convolution_shape(const hp_view *a, const hp_view *b, hp_call *call) {
    bool a_is_longer = false, b_is_longer = false;
    call->ndim = a->tensor.ndim;
    for (int i = 0; i < call->ndim; i++) {
        const int64_t p = a->shape[i], q = b->shape[i];
        if (p == 1 || q == 1) {
            call->shape[i] = p * q;
        } else if (!is_axis(call, i - call->ndim)) {
            if (p != q)
                return raise_with_shapes("incompatible shapes for in1 and in2: %R and %R",
                                         call->ndim, a->shape, b);
            call->shape[i] = p;
        } else {
            a_is_longer |= p > q;
            b_is_longer |= q > p;
            call->shape[i] = call->variant == HOTFFT_CONVOLVE_VALID ? llabs(p - q) + 1 : p + q - 1;
        }
    }
    if (call->variant == HOTFFT_CONVOLVE_VALID && a_is_longer && b_is_longer)
        return raise_with_shapes("For 'valid' mode, one must be at least as large as the other in "
                                 "every dimension, unlike %R and %R",
                                 call->ndim, a->shape, b);
    if (call->variant == HOTFFT_CONVOLVE_SAME)
        hp_call_take_shape(call, a);
    return true;
}

bool hp_resolve_convolve(const hp_function *, const hp_arguments *arguments,
                         hp_array operands[HP_OPERANDS], hp_call *call) {
    static const char *const modes[] = {"full", "same", "valid", nullptr};
    const hp_view *a = &operands[HP_X].view, *b = &operands[HP_OTHER].view;
    const int ndim = a->tensor.ndim;
    const bool is_complex = hp_is_complex(a->tensor.dtype) || hp_is_complex(b->tensor.dtype);
    if (ndim != b->tensor.ndim)
        return raise_with_shapes("in1 and in2 should have the same dimensionality, not %R and %R",
                                 ndim, a->shape, b);
    PyObject *axes = hp_given(arguments, HP_ARG_AXES);
    if (!hp_read_choice(arguments->values[HP_ARG_VARIANT], "mode", modes, &call->variant) ||
        !hp_read_axes(axes, ndim, ndim, call) || !share_precision(operands, is_complex, call))
        return false;
    if (axes && call->rank == 0)
        return hp_raise(PyExc_ValueError, "when provided, axes cannot be empty");
    for (int i = 0; i < call->rank; i++)
        call->n[i] = 0; /* the library picks the lengths */
    if (hp_element_count(ndim, a->shape) != 0 && hp_element_count(ndim, b->shape) != 0)
        return find_convolution_shape(a, b, call);
    call->ndim = 1; /* SciPy's answer to an empty operand */
    call->shape[0] = 0;
    return true;
}
