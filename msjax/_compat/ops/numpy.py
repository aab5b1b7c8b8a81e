"""`numpy.utils` and `numpy.utils_const`: the helpers for arguments and shapes."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from msjax import ops
from msjax._core.arguments import check_int, check_type
from msjax._core.tensor import Tensor
from msjax._kernels.spec import Axes, normalize_axes, normalize_axis
from msjax.numpy._functions._arrays import as_array

_broadcast_to_shape = ops.broadcast_to
_infer_out_shape = np.broadcast_shapes
_isnan = ops.isnan


def _to_tensor(*args: Any) -> Any:
    tensors = tuple(map(as_array, args))
    return tensors[0] if len(tensors) == 1 else tensors


def _check_input_tensor(*tensors: Any) -> bool:
    for tensor in tensors:
        check_type("numpy", "input", tensor, Tensor)
    return True


def _expand(x: Tensor, ndim: int, axis: int = 0) -> Tensor:
    ones = (1,) * (ndim - x.ndim)
    return x.reshape(x.shape + ones if axis == -1 else ones + x.shape)


def _check_axis_in_range(axis: int, ndim: int) -> int:
    return normalize_axis(check_int("numpy", "axis", axis), ndim)


def _check_axis_valid(axes: Axes, ndim: int) -> Sequence[int]:
    return normalize_axes(axes, ndim) if axes != () else ()


def _raise_type_error(info: str, param: Any = None) -> NoReturn:
    raise TypeError(info if param is None else f"{info}{param}")


def _raise_value_error(info: str, param: Any = None) -> NoReturn:
    raise ValueError(info if param is None else f"{info}{param}")
