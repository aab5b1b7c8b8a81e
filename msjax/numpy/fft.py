"""The Fourier transforms of `ops`, with NumPy's argument names."""

from msjax._core.tensor import Tensor
from msjax._kernels.spec import Axes
from msjax.ops import _api as ops, fftfreq as fftfreq, rfftfreq as rfftfreq


def fft(a: Tensor, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The discrete Fourier transform along one axis."""
    return ops.fft(a, n, axis, norm)


def fft2(a: Tensor, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None) -> Tensor:
    """`fft` over two axes."""
    return ops.fft2(a, s, axes, norm)


def fftn(a: Tensor, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Tensor:
    """`fft` over several axes, by default all."""
    return ops.fftn(a, s, axes, norm)


def ifft(a: Tensor, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The inverse Fourier transform along one axis."""
    return ops.ifft(a, n, axis, norm)


def ifft2(a: Tensor, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None) -> Tensor:
    """`ifft` over two axes."""
    return ops.ifft2(a, s, axes, norm)


def ifftn(a: Tensor, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Tensor:
    """`ifft` over several axes, by default all."""
    return ops.ifftn(a, s, axes, norm)


def rfft(a: Tensor, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The Fourier transform of real input, without negative frequencies, along one axis."""
    return ops.rfft(a, n, axis, norm)


def rfft2(a: Tensor, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None) -> Tensor:
    """`rfft` over two axes."""
    return ops.rfft2(a, s, axes, norm)


def rfftn(a: Tensor, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Tensor:
    """`rfft` over several axes, by default all."""
    return ops.rfftn(a, s, axes, norm)


def irfft(a: Tensor, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The inverse of the real Fourier transform along one axis."""
    return ops.irfft(a, n, axis, norm)


def irfft2(a: Tensor, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None) -> Tensor:
    """`irfft` over two axes."""
    return ops.irfft2(a, s, axes, norm)


def irfftn(a: Tensor, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Tensor:
    """`irfft` over several axes, by default all."""
    return ops.irfftn(a, s, axes, norm)


def hfft(a: Tensor, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The real Fourier transform of half a Hermitian signal along one axis."""
    return ops.hfft(a, n, axis, norm)


def hfft2(a: Tensor, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None) -> Tensor:
    """`hfft` over two axes."""
    return ops.hfft2(a, s, axes, norm)


def hfftn(a: Tensor, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Tensor:
    """`hfft` over several axes, by default all."""
    return ops.hfftn(a, s, axes, norm)


def ihfft(a: Tensor, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The inverse of the Hermitian Fourier transform along one axis."""
    return ops.ihfft(a, n, axis, norm)


def ihfft2(a: Tensor, s: Axes = None, axes: Axes = (-2, -1), norm: str | None = None) -> Tensor:
    """`ihfft` over two axes."""
    return ops.ihfft2(a, s, axes, norm)


def ihfftn(a: Tensor, s: Axes = None, axes: Axes = None, norm: str | None = None) -> Tensor:
    """`ihfft` over several axes, by default all."""
    return ops.ihfftn(a, s, axes, norm)


def fftshift(x: Tensor, axes: Axes = None) -> Tensor:
    """A spectrum rolled so that frequency 0 is in the middle."""
    return ops.fftshift(x, axes)


def ifftshift(x: Tensor, axes: Axes = None) -> Tensor:
    """The inverse of `fftshift`."""
    return ops.ifftshift(x, axes)
