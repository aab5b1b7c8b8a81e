"""The short-time Fourier transform, and its windows.

A periodic window is the symmetric one of the next length without its last element. A window of length 1 is [1].
"""

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_float, check_int, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import spectral as kernels


def _window(
    owner: str, shape: str, length: int | Tensor, periodic: bool, dtype: dtypes.Type, *parameters: float
) -> Tensor:
    if not dtypes.as_type(dtype).is_floating_point:
        reject(TypeError, owner, "dtype", "a floating-point type", dtype)
    length, periodic = check_int(owner, "window_length", length, 0), check_bool(owner, "periodic", periodic)
    return call(kernels.window, parameters, shape=shape, length=length, periodic=periodic, dtype=dtypes.as_numpy(dtype))


def bartlett_window(window_length: int | Tensor, periodic: bool = True, *, dtype: dtypes.Type | None = None) -> Tensor:
    """The triangular window."""
    return _window("bartlett_window", "bartlett", window_length, periodic, dtype or dtypes.float32)


def blackman_window(window_length: int | Tensor, periodic: bool = True, *, dtype: dtypes.Type | None = None) -> Tensor:
    """The window 0.42 - 0.5 cos(2πn/N) + 0.08 cos(4πn/N)."""
    return _window("blackman_window", "cosine", window_length, periodic, dtype or dtypes.float32, 0.42, 0.5, 0.08)


def hamming_window(
    window_length: int | Tensor,
    periodic: bool = True,
    alpha: float = 0.54,
    beta: float = 0.46,
    *,
    dtype: dtypes.Type | None = None,
) -> Tensor:
    """The window alpha - beta · cos(2πn/N). As in MindSpore, the default dtype is Float64 for a length below 2."""
    alpha, beta = check_float("hamming_window", "alpha", alpha), check_float("hamming_window", "beta", beta)
    default = dtypes.float32 if check_int("hamming_window", "window_length", window_length, 0) > 1 else dtypes.float64
    return _window("hamming_window", "cosine", window_length, periodic, dtype or default, alpha, beta)


def hann_window(window_length: int | Tensor, periodic: bool = True, *, dtype: dtypes.Type | None = None) -> Tensor:
    """The window 0.5 - 0.5 cos(2πn/N). As in MindSpore, the default dtype is Float64."""
    return _window("hann_window", "cosine", window_length, periodic, dtype or dtypes.float64, 0.5, 0.5)


def kaiser_window(
    window_length: int | Tensor, periodic: bool = True, beta: float = 12.0, *, dtype: dtypes.Type | None = None
) -> Tensor:
    """The window I₀(beta · √(1 - (2n/N - 1)²)) / I₀(beta). As in MindSpore, the default dtype is Float64."""
    beta = check_float("kaiser_window", "beta", beta)
    return _window("kaiser_window", "kaiser", window_length, periodic, dtype or dtypes.float64, beta)


def stft(
    x: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "REFLECT",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
) -> Tensor:
    """The spectra of overlapping frames, as ([batch,] frequency, frame).

    By default frames are a quarter of `n_fft` apart and the window is flat. A real signal gives only the frequencies
    up to n_fft / 2, with the real and imaginary parts along a last axis.
    """
    n_fft = check_int("stft", "n_fft", n_fft, 1)
    is_complex = any(as_tensor(given).dtype.is_complex for given in (x, window) if given is not None)
    mode = check_choice("stft", "pad_mode", str(pad_mode).upper(), ("CONSTANT", "REFLECT", "SYMMETRIC")).lower()
    return call(
        kernels.stft,
        x,
        window,
        n_fft=n_fft,
        hop=check_int("stft", "hop_length", n_fft // 4 if hop_length is None else hop_length, 1),
        width=check_int("stft", "win_length", n_fft if win_length is None else win_length, 1),
        pad_mode=mode if check_bool("stft", "center", center) else None,
        normalized=check_bool("stft", "normalized", normalized),
        onesided=not is_complex if onesided is None else check_bool("stft", "onesided", onesided),
        as_complex=is_complex if return_complex is None else check_bool("stft", "return_complex", return_complex),
    )
