/* The arguments of stft and istft, which are PyTorch's. */
#include "resolve.h"

static bool read_window(const hp_arguments *arguments, hp_array operands[HP_OPERANDS],
                        int64_t n_fft) {
    hp_array *window = &operands[HP_OTHER];
    if (window->object && window->view.tensor.ndim != 1)
        return hp_raise(PyExc_ValueError, "window has %d dimensions, but should have one",
                        window->view.tensor.ndim);
    int64_t length = window->object ? window->view.shape[0] : n_fft;
    if (!hp_read_integer(hp_given(arguments, HP_ARG_WIN_LENGTH), &length))
        return false;
    if (length < 1 || length > n_fft)
        return hp_raise(PyExc_ValueError,
                        "the window's length is %lld, but should be from 1 to "
                        "n_fft, %lld",
                        (long long)length, (long long)n_fft);
    if (!window->object) {
        if (length == n_fft)
            return true;
        if (!hp_array_adapt(window, "ones", hp_given(arguments, HP_ARG_WIN_LENGTH),
                            &operands[HP_X]))
            return false;
    }
    if (window->view.shape[0] != length)
        return hp_raise(PyExc_ValueError, "window has %lld values, but win_length is %lld",
                        (long long)window->view.shape[0], (long long)length);
    if (hp_is_complex(window->view.tensor.dtype))
        return hp_raise(PyExc_TypeError, "window must be real, but is complex");
    return hp_array_promote(window,
                            hp_dtype(false, hp_is_double(operands[HP_X].view.tensor.dtype)));
}

static bool read_row_lengths(const hp_arguments *arguments, hp_array operands[HP_OPERANDS],
                             int leading_ndim) {
    PyObject *given = hp_given(arguments, HP_ARG_ROW_LENGTHS);
    hp_array *lengths = &operands[HP_LENGTHS];
    if (!given)
        return true;
    if (!hp_array_adapt(lengths, "as_lengths", given, &operands[HP_X]))
        return false;
    bool fits = lengths->view.tensor.ndim == leading_ndim;
    for (int i = 0; fits && i < leading_ndim; i++)
        fits = lengths->view.shape[i] == operands[HP_X].view.shape[i];
    if (fits)
        return true;
    PyObject *rows = hp_tuple_of(leading_ndim, operands[HP_X].view.shape);
    if (rows)
        hp_raise(PyExc_ValueError, "lengths should hold one value for each row, in shape %R", rows);
    Py_XDECREF(rows);
    return false;
}

/* What both directions share. x has `row_ndim` dimensions for each row. */
static bool read_framing(const hp_arguments *arguments, hp_array operands[HP_OPERANDS],
                         int row_ndim, hp_call *call) {
    static const char *const pad_modes[] = {"reflect", "constant", "replicate", "circular",
                                            nullptr};
    const int ndim = operands[HP_X].view.tensor.ndim;
    if (ndim < row_ndim || ndim >= HOTFFT_MAX_DIMS)
        return hp_raise(PyExc_ValueError, "x has %d dimensions, but should have from %d to %d",
                        ndim, row_ndim, HOTFFT_MAX_DIMS - 1);
    call->rank = 1;
    call->axes[0] = -1;
    if (!hp_read_integer(arguments->values[HP_ARG_N_FFT], &call->n[0]) ||
        !hp_check_length(call->n[0]))
        return false;
    call->hop = call->n[0] / 4;
    bool center = true, normalized = false;
    if (!hp_read_integer(hp_given(arguments, HP_ARG_HOP), &call->hop) ||
        !hp_read_flag(arguments->values[HP_ARG_CENTERED], &center) ||
        !hp_read_flag(arguments->values[HP_ARG_NORM], &normalized) ||
        !hp_read_choice(arguments->values[HP_ARG_VARIANT], "pad_mode", pad_modes, &call->variant))
        return false;
    if (call->hop < 1)
        return hp_raise(PyExc_ValueError, "hop_length is %lld, but should be at least 1",
                        (long long)call->hop);
    if (!center)
        call->variant = HOTFFT_PAD_NONE;
    call->norm = normalized ? HOTFFT_NORM_ORTHO : HOTFFT_NORM_BACKWARD;
    hp_call_take_shape(call, &operands[HP_X].view);
    return read_window(arguments, operands, call->n[0]) &&
           read_row_lengths(arguments, operands, ndim - row_ndim);
}

bool hp_resolve_stft(const hp_function *, const hp_arguments *arguments,
                     hp_array operands[HP_OPERANDS], hp_call *call) {
    static const char *const outputs[] = {"complex", "magnitude", "power", nullptr};
    const hotfft_dtype dtype = operands[HP_X].view.tensor.dtype;
    bool onesided = !hp_is_complex(dtype), return_complex = true;
    int output = HOTFFT_STFT_COMPLEX;
    if (!read_framing(arguments, operands, 1, call) ||
        !hp_read_flag(hp_given(arguments, HP_ARG_ONESIDED), &onesided) ||
        !hp_read_flag(hp_given(arguments, HP_ARG_RETURN_COMPLEX), &return_complex) ||
        !hp_read_choice(arguments->values[HP_ARG_OUTPUT], "output", outputs, &output))
        return false;
    if (!return_complex)
        return hp_raise(PyExc_ValueError, "return_complex=False is not supported: choose `output`, "
                                          "or view the complex result as real");
    if (onesided && hp_is_complex(dtype))
        return hp_raise(PyExc_ValueError, "onesided is True, but x is complex");
    const int64_t n_fft = call->n[0], lead = hp_call_lead(call),
                  samples = call->shape[call->ndim - 1];
    int64_t fewest = n_fft - 2 * lead;
    if (call->variant == HOTFFT_PAD_REFLECT || call->variant == HOTFFT_PAD_CIRCULAR)
        fewest = lead + (call->variant == HOTFFT_PAD_REFLECT);
    if (samples < fewest || samples == 0)
        return hp_raise(PyExc_ValueError,
                        "x has %lld samples, but n_fft=%lld with this padding needs at least %lld",
                        (long long)samples, (long long)n_fft, (long long)(fewest ? fewest : 1));
    call->output = (hotfft_stft_output)output;
    call->dtype = hp_dtype(output == HOTFFT_STFT_COMPLEX, hp_is_double(dtype));
    call->shape[call->ndim - 1] = onesided ? n_fft / 2 + 1 : n_fft;
    call->shape[call->ndim++] = 1 + (samples + 2 * lead - n_fft) / call->hop;
    return true;
}

bool hp_resolve_istft(const hp_function *, const hp_arguments *arguments,
                      hp_array operands[HP_OPERANDS], hp_call *call) {
    const hotfft_dtype dtype = operands[HP_X].view.tensor.dtype;
    if (!hp_is_complex(dtype))
        return hp_raise(PyExc_TypeError, "x must be a complex spectrum, but is real");
    if (!read_framing(arguments, operands, 2, call))
        return false;
    const int64_t n_fft = call->n[0];
    const int64_t frames = call->shape[--call->ndim], bins = call->shape[call->ndim - 1];
    const int64_t window_length =
        operands[HP_OTHER].object ? operands[HP_OTHER].view.shape[0] : n_fft;
    bool onesided = bins != n_fft, return_complex = false;
    if (!hp_read_flag(hp_given(arguments, HP_ARG_ONESIDED), &onesided) ||
        !hp_read_flag(arguments->values[HP_ARG_RETURN_COMPLEX], &return_complex))
        return false;
    if (bins != (onesided ? n_fft / 2 + 1 : n_fft) || frames == 0)
        return hp_raise(
            PyExc_ValueError,
            "x has %lld bins and %lld frames, but should have %lld bins and some frames",
            (long long)bins, (long long)frames, (long long)(onesided ? n_fft / 2 + 1 : n_fft));
    if (onesided && return_complex)
        return hp_raise(PyExc_ValueError, "return_complex is True, but the spectrum is one-sided");
    if (call->hop > window_length)
        return hp_raise(PyExc_ValueError,
                        "hop_length is %lld, but should be at most the window's "
                        "length, %lld",
                        (long long)call->hop, (long long)window_length);
    call->dtype = hp_dtype(return_complex, hp_is_double(dtype));
    int64_t *samples = &call->shape[call->ndim - 1];
    *samples = n_fft + call->hop * (frames - 1) - 2 * hp_call_lead(call);
    if (!hp_given(arguments, HP_ARG_SIZE))
        return true;
    PyObject *size = hp_concrete_size(arguments, &operands[HP_X]);
    const bool ok = size && hp_read_integer(size, samples) && hp_check_length(*samples);
    Py_XDECREF(size);
    return ok;
}
