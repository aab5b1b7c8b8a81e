"""How `numpy` reads dtypes and array-likes: unlike `Tensor`, it makes Python's numbers 32 bits wide."""

from typing import Any

import jax
import numpy as np

from msjax._core import dtypes, promotion
from msjax._core.arguments import check_type
from msjax._core.dtypes import DTypeLike, Type
from msjax._core.tensor import Tensor
from msjax.ops import _api as ops

_NARROW_NAMES: dict[Any, Type] = {
    int: dtypes.int32,
    "int": dtypes.int32,
    "uint": dtypes.uint32,
    float: dtypes.float32,
    "float": dtypes.float32,
}
_NARROWED = {dtypes.int64: dtypes.int32, dtypes.float64: dtypes.float32}


def as_dtype(dtype: DTypeLike | None, default: Type = dtypes.float32) -> Type:
    """The MindSpore dtype that `numpy` means by `dtype`."""
    return default if dtype is None else _NARROW_NAMES.get(dtype) or dtypes.as_type(dtype)


def as_array(value: Any, dtype: DTypeLike | None = None) -> Tensor:
    """`value` as a Tensor. Arrays keep their dtype, while numbers and lists give at most Int32 and Float32."""
    if isinstance(value, Tensor):
        return value if dtype is None else value.astype(as_dtype(dtype))
    if isinstance(value, np.ndarray | np.generic | jax.Array):
        return Tensor(value, None if dtype is None else as_dtype(dtype))
    if isinstance(value, list | tuple) and _holds_tensors(value):
        array = ops.stack(promoted([as_array(item, dtype) for item in value]))
    else:
        array = Tensor(value, None if dtype is None else as_dtype(dtype))
    return array if dtype is not None or array.dtype not in _NARROWED else array.astype(_NARROWED[array.dtype])


def _holds_tensors(value: Any) -> bool:
    return any(map(_holds_tensors, value)) if isinstance(value, list | tuple) else isinstance(value, Tensor)


def promoted(arrays: Any) -> list[Tensor]:
    """The items of a list, a tuple or a Tensor, as Tensors of their common dtype."""
    tensors = [as_array(item) for item in check_type("numpy", "arrays", arrays, tuple, list, Tensor)]
    if len({tensor.dtype for tensor in tensors}) < 2:
        return tensors
    common = promotion.result_type([tensor.dtype.dtype for tensor in tensors])
    return [tensor.astype(common) for tensor in tensors]


def optional_array(value: Any) -> Tensor | None:
    """`as_array`, for an argument that may be `None`."""
    return None if value is None else as_array(value)
