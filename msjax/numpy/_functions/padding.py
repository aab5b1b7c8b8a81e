"""NumPy's `pad`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from msjax._core.arguments import check_choice, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import padding as kernels
from msjax.numpy._functions._arrays import as_array
from msjax.ops._functions.padding import check_pairs

_STATISTICS = ("maximum", "minimum", "mean", "median")
_MODES = ("constant", "edge", "wrap", "linear_ramp", "symmetric", "reflect", "empty", *_STATISTICS)


def _per_side(name: str, value: Any, ndim: int) -> np.ndarray:
    array = np.asarray(value)
    if array.ndim > 2 or any(size not in (1, full) for size, full in zip(array.shape[::-1], (2, ndim), strict=False)):
        reject(ValueError, "pad", name, f"a number, a (before, after) pair, or {ndim} pairs", value)
    return np.broadcast_to(array, (ndim, 2))


def pad(
    arr: Any,
    pad_width: Any,
    mode: str | Callable[..., Any] = "constant",
    stat_length: Any = None,
    constant_values: Any = 0,
    end_values: Any = 0,
    reflect_type: str = "even",
    **kwargs: Any,
) -> Tensor:
    """Pad every axis, in any of NumPy's named modes. "empty" gives zeros, and means of integers are truncated."""
    arr = as_array(arr)
    if callable(mode):
        reject(NotImplementedError, "pad", "mode", "the name of a mode in msjax", mode)
    if kwargs:
        reject(TypeError, "pad", "kwargs", "empty unless 'mode' is a function", kwargs)
    check_choice("pad", "mode", mode, _MODES)
    if arr.ndim == 0:
        return arr
    pairs = check_pairs("pad", "pad_width", _per_side("pad_width", pad_width, arr.ndim))
    values = None
    options: dict[str, Any] = {}
    if mode in ("constant", "linear_ramp"):
        name, given = ("constant_values", constant_values) if mode == "constant" else ("end_values", end_values)
        values = Tensor(_per_side(name, given, arr.ndim), arr.dtype)
    elif mode in ("reflect", "symmetric"):
        options = {"reflect_type": check_choice("pad", "reflect_type", reflect_type, ("even", "odd"))}
    elif mode in _STATISTICS and stat_length is not None:
        options = {"stat_length": check_pairs("pad", "stat_length", _per_side("stat_length", stat_length, arr.ndim))}
    return call(kernels.numpy_pad, arr, values, pairs=pairs, mode=mode, options=tuple(options.items()))
