"""How the elementwise functions of `numpy` treat their operands and their `dtype`."""

from collections.abc import Callable
from typing import Any

from msjax._core.dtypes import DTypeLike
from msjax._core.tensor import Tensor
from msjax.numpy._functions._arrays import as_array


def apply(function: Callable[..., Tensor], *operands: Any, dtype: DTypeLike | None = None) -> Tensor:
    """`function` of the operands. As in MindSpore, numbers promote like Tensors, and `dtype` converts the result."""
    return as_array(function(*map(as_array, operands)), dtype)
