"""Random Tensors, from the stream that `set_seed` seeds."""

from typing import Any

from msjax._core import dtypes
from msjax._core.tensor import Tensor
from msjax.numpy._functions._arrays import as_dtype
from msjax.ops import _api as ops


def rand(*shape: Any, dtype: Any = dtypes.float32) -> Tensor:
    """Uniform on [0, 1)."""
    return ops.rand(*shape, dtype=as_dtype(dtype))


def randn(*shape: Any, dtype: Any = dtypes.float32) -> Tensor:
    """Standard normal."""
    return ops.randn(*shape, dtype=as_dtype(dtype))


def randint(minval: int, maxval: int | None = None, shape: Any = None, dtype: Any = dtypes.int32) -> Tensor:
    """Integers in [minval, maxval), or in [0, minval) without `maxval`. The default shape is (1,)."""
    low, high = (0, minval) if maxval is None else (minval, maxval)
    return ops.randint(low, high, 1 if shape is None else shape, dtype=as_dtype(dtype))
