"""Random Tensors. They draw from the stream that `set_seed` seeds, afresh on each call even when compiled."""

from collections.abc import Callable
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_float, check_ints, reject
from msjax._core.dispatch import call
from msjax._core.random import next_key
from msjax._core.tensor import Tensor
from msjax._kernels import random as kernels


def _draw(kernel: Callable[..., Any], size: tuple[Any, ...], dtype: dtypes.Type | None, seed: int | None) -> Tensor:
    shape = check_ints(kernel.__name__, "size", size[0] if len(size) == 1 else size, minimum=0)
    target = dtypes.as_numpy(dtype, dtypes.float32)
    if not dtypes.is_inexact(target):
        reject(ValueError, kernel.__name__, "dtype", "a floating-point type", dtype)
    return call(kernel, next_key(seed), shape=shape, dtype=target)


def rand(*size: Any, dtype: dtypes.Type | None = None, seed: int | None = None) -> Tensor:
    """Uniform on [0, 1)."""
    return _draw(kernels.rand, size, dtype, seed)


def randn(*size: Any, dtype: dtypes.Type | None = None, seed: int | None = None) -> Tensor:
    """Standard normal."""
    return _draw(kernels.randn, size, dtype, seed)


def dropout(input: Tensor, p: float = 0.5, training: bool = True, seed: int | None = None) -> Tensor:
    """Zero each element with probability `p`, and scale the others by 1 / (1 - p)."""
    p = check_float("dropout", "p", p, "[0, 1]")
    if not check_bool("dropout", "training", training) or p == 0:
        return input
    return call(kernels.dropout, input, next_key(seed), p)
