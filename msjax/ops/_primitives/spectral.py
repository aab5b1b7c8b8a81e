"""Primitives for Fourier transforms and windows."""

from collections.abc import Sequence

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_int, check_ints
from msjax._core.tensor import Tensor
from msjax.ops._functions import fourier, signal
from msjax.ops._primitives.primitive import Primitive


class FFTWithSize(Primitive):
    """A Fourier transform of the last `signal_ndim` axes. `signal_sizes` is the shape that a real inverse restores."""

    def __init__(
        self,
        signal_ndim: int,
        inverse: bool,
        real: bool,
        norm: str = "backward",
        onesided: bool = True,
        signal_sizes: Sequence[int] = (),
    ) -> None:
        self.signal_ndim = check_choice(self.name, "signal_ndim", signal_ndim, (1, 2, 3))
        self.inverse = check_bool(self.name, "inverse", inverse)
        self.real = check_bool(self.name, "real", real)
        self.norm = check_choice(self.name, "norm", norm, ("backward", "ortho", "forward"))
        self.onesided = check_bool(self.name, "onesided", onesided)
        self.signal_sizes = check_ints(self.name, "signal_sizes", signal_sizes, minimum=1)

    def __call__(self, x: Tensor) -> Tensor:
        axes = tuple(range(-self.signal_ndim, 0))
        if not self.inverse:
            return (fourier.rfftn if self.real and self.onesided else fourier.fftn)(x, None, axes, self.norm)
        if not self.real:
            return fourier.ifftn(x, None, axes, self.norm)
        sizes = self.signal_sizes if self.onesided else x.shape
        return fourier.irfftn(x, sizes[-self.signal_ndim :] or None, axes, self.norm)


class STFT(Primitive):
    """`ops.stft` as a primitive, without padding."""

    def __init__(
        self, n_fft: int, hop_length: int, win_length: int, normalized: bool, onesided: bool, return_complex: bool
    ) -> None:
        self.n_fft = check_int(self.name, "n_fft", n_fft, 1)
        self.hop_length, self.win_length = hop_length, win_length
        self.normalized, self.onesided, self.return_complex = normalized, onesided, return_complex

    def __call__(self, x: Tensor, window: Tensor) -> Tensor:
        return signal.stft(
            x,
            self.n_fft,
            self.hop_length,
            self.win_length,
            window,
            center=False,
            normalized=self.normalized,
            onesided=self.onesided,
            return_complex=self.return_complex,
        )


class _Window(Primitive):
    def __init__(self, periodic: bool = True, dtype: dtypes.Type = dtypes.float32) -> None:
        self.periodic, self.dtype = check_bool(self.name, "periodic", periodic), dtype


class BartlettWindow(_Window):
    """`ops.bartlett_window` as a primitive."""

    def __call__(self, window_length: Tensor | int) -> Tensor:
        return signal.bartlett_window(window_length, self.periodic, dtype=self.dtype)


class BlackmanWindow(_Window):
    """`ops.blackman_window` as a primitive."""

    def __call__(self, window_length: Tensor | int) -> Tensor:
        return signal.blackman_window(window_length, self.periodic, dtype=self.dtype)


class HammingWindow(_Window):
    """`ops.hamming_window` as a primitive."""

    def __init__(
        self, periodic: bool = True, alpha: float = 0.54, beta: float = 0.46, dtype: dtypes.Type = dtypes.float32
    ) -> None:
        super().__init__(periodic, dtype)
        self.alpha, self.beta = alpha, beta

    def __call__(self, length: Tensor | int) -> Tensor:
        return signal.hamming_window(length, self.periodic, self.alpha, self.beta, dtype=self.dtype)
