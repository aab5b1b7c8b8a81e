"""Polynomials, with coefficients from the highest power down; convolution, interpolation and windows."""

from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_choice, check_int
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import polynomials as kernels
from msjax.numpy._functions._arrays import as_array, optional_array
from msjax.ops import _api as ops

_MODES = ("full", "same", "valid")


def polyadd(a1: Any, a2: Any) -> Tensor:
    """The sum of two polynomials."""
    return call(kernels.polyadd, as_array(a1), as_array(a2), subtract=False)


def polysub(a1: Any, a2: Any) -> Tensor:
    """The difference of two polynomials."""
    return call(kernels.polyadd, as_array(a1), as_array(a2), subtract=True)


def polymul(a1: Any, a2: Any) -> Tensor:
    """The product of two polynomials."""
    return convolve(a1, a2)


def polyder(p: Any, m: int = 1) -> Tensor:
    """The `m`-th derivative."""
    return call(kernels.polyder, as_array(p), order=check_int("polyder", "m", m, 0))


def polyint(p: Any, m: int = 1, k: Any = None) -> Tensor:
    """The `m`-th antiderivative, with the constants of integration `k`."""
    return call(kernels.polyint, as_array(p), optional_array(k), order=check_int("polyint", "m", m, 0))


def polyval(p: Any, x: Any) -> Tensor:
    """The polynomial's value at each `x`."""
    return call(kernels.polyval, as_array(p), as_array(x))


def convolve(a: Any, v: Any, mode: str = "full") -> Tensor:
    """The convolution of two vectors: "full", as long as the longer ("same"), or at whole overlaps ("valid")."""
    return call(kernels.convolve, as_array(a), as_array(v), mode=check_choice("convolve", "mode", mode, _MODES))


def correlate(a: Any, v: Any, mode: str = "valid") -> Tensor:
    """The cross-correlation of two vectors, with the modes of `convolve`. Integers give floats."""
    return call(kernels.correlate, as_array(a), as_array(v), mode=check_choice("correlate", "mode", mode, _MODES))


def interp(x: Any, xp: Any, fp: Any, left: float | None = None, right: float | None = None) -> Tensor:
    """The values at `x` of the line through the points (xp, fp), with `left` and `right` beyond its ends."""
    return call(kernels.interp, as_array(x), as_array(xp), as_array(fp), left, right)


def _length(owner: str, M: int) -> int:
    return max(check_int(owner, "M", M), 0)


def bartlett(M: int) -> Tensor:
    """The symmetric triangular window."""
    return ops.bartlett_window(_length("bartlett", M), periodic=False)


def blackman(M: int) -> Tensor:
    """The symmetric Blackman window."""
    return ops.blackman_window(_length("blackman", M), periodic=False)


def hamming(M: int) -> Tensor:
    """The symmetric Hamming window."""
    return ops.hamming_window(_length("hamming", M), periodic=False, dtype=dtypes.float32)


def hanning(M: int) -> Tensor:
    """The symmetric Hann window."""
    return ops.hann_window(_length("hanning", M), periodic=False, dtype=dtypes.float32)
