"""Functions that make Tensors."""

import math
from collections.abc import Sequence

from msjax._core import dtypes
from msjax._core.arguments import check_int, check_ints, check_type, reject
from msjax._core.dispatch import Operand, call
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor
from msjax._kernels import creation as kernels

Shape = int | Sequence[int] | Tensor


def _filled(owner: str, value: Operand, shape: Shape, dtype: Type | None) -> Tensor:
    sizes = check_ints(owner, "shape", shape, minimum=0)
    return call(kernels.full, value, shape=sizes, dtype=dtypes.as_numpy(dtype, dtypes.float32))


def zeros(size: Shape, dtype: Type | None = None) -> Tensor:
    """Zeros, Float32 by default."""
    return _filled("zeros", 0, size, dtype)


def ones(shape: Shape, dtype: Type | None = None) -> Tensor:
    """Ones, Float32 by default."""
    return _filled("ones", 1, shape, dtype)


def zeros_like(input: Tensor, *, dtype: Type | None = None) -> Tensor:
    """Zeros with the shape of `input`, and by default its dtype."""
    return zeros(check_type("zeros_like", "input", input, Tensor).shape, dtype or input.dtype)


def ones_like(input: Tensor, *, dtype: Type | None = None) -> Tensor:
    """Ones with the shape of `input`, and by default its dtype."""
    return ones(check_type("ones_like", "input", input, Tensor).shape, dtype or input.dtype)


def arange(
    start: float | Tensor = 0, end: float | Tensor | None = None, step: float | Tensor = 1, *, dtype: Type | None = None
) -> Tensor:
    """start, start + step, and so on, short of `end`. Ints give Int64 and floats Float32."""
    bounds = (0, start, step) if end is None else (start, end, step)
    first, stop, stride = (value.item() if hasattr(value, "item") else value for value in bounds)
    if stride == 0:
        reject(ValueError, "arange", "step", "nonzero", step)
    default = dtypes.float32 if float in map(type, (first, stop, stride)) else dtypes.int64
    if dtype is dtypes.float64:
        first = Tensor(first, dtype)
    count = max(0, math.ceil((stop - float(first)) / stride))
    return call(kernels.arange, first, stride, count=count, dtype=dtypes.as_numpy(dtype, default))


def one_hot(indices: Tensor, depth: int, on_value: Operand = 1, off_value: Operand = 0, axis: int = -1) -> Tensor:
    """A new axis of size `depth` with `on_value` at each index. An index out of range gives only `off_value`."""
    depth, axis = check_int("one_hot", "depth", depth, 0), check_int("one_hot", "axis", axis)
    return call(kernels.one_hot, indices, on_value, off_value, depth=depth, axis=axis)
