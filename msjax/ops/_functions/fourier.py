"""Fourier transforms. `n` or `s` crops or pads the signal, and `norm` is "backward", "ortho" or "forward"."""

from msjax._core import dtypes
from msjax._core.arguments import check_axes, check_choice, check_float, check_int, check_ints
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import spectral as kernels
from msjax._kernels.spec import Axes


def _transform(transform: kernels.Transform, rank: str, x: Tensor, sizes: Axes, axes: Axes, norm: str | None) -> Tensor:
    owner = transform + rank
    return call(
        kernels.fft,
        x,
        transform=transform,
        sizes=None if sizes is None else check_ints(owner, "s" if rank else "n", sizes, minimum=1),
        axes=check_axes(owner, "dim", axes),
        norm=check_choice(owner, "norm", norm, (None, "backward", "ortho", "forward")) or "backward",
    )


def fft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
    """The discrete Fourier transform along one axis."""
    return _transform("fft", "", input, n, dim, norm)


def fft2(input: Tensor, s: Axes = None, dim: Axes = (-2, -1), norm: str | None = None) -> Tensor:
    """`fft` over two axes."""
    return _transform("fft", "2", input, s, dim, norm)


def fftn(input: Tensor, s: Axes = None, dim: Axes = None, norm: str | None = None) -> Tensor:
    """`fft` over several axes, by default all."""
    return _transform("fft", "n", input, s, dim, norm)


def ifft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
    """The inverse Fourier transform along one axis."""
    return _transform("ifft", "", input, n, dim, norm)


def ifft2(input: Tensor, s: Axes = None, dim: Axes = (-2, -1), norm: str | None = None) -> Tensor:
    """`ifft` over two axes."""
    return _transform("ifft", "2", input, s, dim, norm)


def ifftn(input: Tensor, s: Axes = None, dim: Axes = None, norm: str | None = None) -> Tensor:
    """`ifft` over several axes, by default all."""
    return _transform("ifft", "n", input, s, dim, norm)


def rfft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
    """The Fourier transform of real input, without negative frequencies, along one axis."""
    return _transform("rfft", "", input, n, dim, norm)


def rfft2(input: Tensor, s: Axes = None, dim: Axes = (-2, -1), norm: str | None = None) -> Tensor:
    """`rfft` over two axes."""
    return _transform("rfft", "2", input, s, dim, norm)


def rfftn(input: Tensor, s: Axes = None, dim: Axes = None, norm: str | None = None) -> Tensor:
    """`rfft` over several axes, by default all."""
    return _transform("rfft", "n", input, s, dim, norm)


def irfft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
    """The inverse of the real Fourier transform along one axis."""
    return _transform("irfft", "", input, n, dim, norm)


def irfft2(input: Tensor, s: Axes = None, dim: Axes = (-2, -1), norm: str | None = None) -> Tensor:
    """`irfft` over two axes."""
    return _transform("irfft", "2", input, s, dim, norm)


def irfftn(input: Tensor, s: Axes = None, dim: Axes = None, norm: str | None = None) -> Tensor:
    """`irfft` over several axes, by default all."""
    return _transform("irfft", "n", input, s, dim, norm)


def hfft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
    """The real Fourier transform of half a Hermitian signal along one axis."""
    return _transform("hfft", "", input, n, dim, norm)


def hfft2(input: Tensor, s: Axes = None, dim: Axes = (-2, -1), norm: str | None = None) -> Tensor:
    """`hfft` over two axes."""
    return _transform("hfft", "2", input, s, dim, norm)


def hfftn(input: Tensor, s: Axes = None, dim: Axes = None, norm: str | None = None) -> Tensor:
    """`hfft` over several axes, by default all."""
    return _transform("hfft", "n", input, s, dim, norm)


def ihfft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
    """The inverse of the Hermitian Fourier transform along one axis."""
    return _transform("ihfft", "", input, n, dim, norm)


def ihfft2(input: Tensor, s: Axes = None, dim: Axes = (-2, -1), norm: str | None = None) -> Tensor:
    """`ihfft` over two axes."""
    return _transform("ihfft", "2", input, s, dim, norm)


def ihfftn(input: Tensor, s: Axes = None, dim: Axes = None, norm: str | None = None) -> Tensor:
    """`ihfft` over several axes, by default all."""
    return _transform("ihfft", "n", input, s, dim, norm)


def fftshift(input: Tensor, dim: Axes = None) -> Tensor:
    """A spectrum rolled so that frequency 0 is in the middle."""
    return call(kernels.fftshift, input, axis=check_axes("fftshift", "dim", dim), inverse=False)


def ifftshift(input: Tensor, dim: Axes = None) -> Tensor:
    """The inverse of `fftshift`."""
    return call(kernels.fftshift, input, axis=check_axes("ifftshift", "dim", dim), inverse=True)


def _frequencies(owner: str, n: int, d: float, dtype: dtypes.Type | None, real: bool) -> Tensor:
    spacing, n = check_float(owner, "d", d), check_int(owner, "n", n, 1)
    return call(kernels.fftfreq, spacing, n=n, real=real, dtype=dtypes.as_numpy(dtype, dtypes.float32))


def fftfreq(n: int, d: float = 1.0, dtype: dtypes.Type | None = None) -> Tensor:
    """The frequency of each element of `fft`, for `n` samples that are `d` apart."""
    return _frequencies("fftfreq", n, d, dtype, real=False)


def rfftfreq(n: int, d: float = 1.0, dtype: dtypes.Type | None = None) -> Tensor:
    """The frequency of each element of `rfft`, for `n` samples that are `d` apart."""
    return _frequencies("rfftfreq", n, d, dtype, real=True)
