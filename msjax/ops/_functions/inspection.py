"""Functions that describe Tensors, or turn Python values into them."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

from msjax._core import dtypes
from msjax._core.arguments import check_ints, check_type, reject
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor
from msjax.ops._types import Category, get_py_obj_dtype

T = TypeVar("T")


def shape(input_x: Tensor) -> tuple[int, ...]:
    """The size of each axis.

    Examples:
        >>> ops.shape(ops.ones((2, 3)))
        (2, 3)
    """
    if not hasattr(input_x, "shape"):
        reject(TypeError, "shape", "input_x", "a Tensor", input_x)
    return input_x.shape


def dyn_shape(input_x: Tensor) -> Tensor:
    """The size of each axis, as an Int64 Tensor."""
    return Tensor(shape(input_x), dtypes.int64)


def rank(input_x: Tensor) -> int:
    """The number of axes."""
    return len(shape(input_x))


def size(input_x: Tensor) -> int:
    """The number of elements."""
    return math.prod(shape(input_x))


def numel(input: Tensor) -> int:
    """The number of elements."""
    return size(input)


def dtype(x: Tensor) -> Type:
    """The type of the elements.

    Examples:
        >>> ops.dtype(Tensor([1.0]))
        mindspore.float32
    """
    if not hasattr(x, "dtype"):
        reject(TypeError, "dtype", "x", "a Tensor", x)
    return dtypes.as_type(x.dtype)


def typeof(x: Any) -> Type | Category:
    """MindSpore's type for any value. That of a Python float is Float32."""
    return dtypes.float32 if type(x) is float else get_py_obj_dtype(x)


def is_floating_point(input: Tensor) -> bool:
    """Whether the elements are real floating-point numbers."""
    return dtype(input).is_floating_point


def is_complex(input: Tensor) -> bool:
    """Whether the elements are complex."""
    return dtype(input).is_complex


def is_nonzero(input: Tensor) -> bool:
    """Whether the only element is not zero. This needs its value."""
    return bool(check_type("is_nonzero", "input", input, Tensor))


def identity(x: T) -> T:
    """`x` itself.

    Examples:
        >>> print(ops.identity(ops.ones(2)))
        [1. 1.]
    """
    return x


def scalar_to_tensor(input_x: float, dtype: Type = dtypes.float32) -> Tensor:
    """A number as a 0-d Tensor.

    Examples:
        >>> ops.scalar_to_tensor(3, ms.float32).shape
        ()
    """
    return Tensor(input_x, dtype)


def scalar_to_array(input_x: float) -> Tensor:
    """A number as a 0-d Tensor: Int32 for an int, and otherwise Float32."""
    return scalar_to_tensor(input_x, dtypes.int32 if isinstance(input_x, int) else dtypes.float32)


def scalar_cast(input_x: float | Tensor, input_y: Type) -> Any:
    """A number, or the only element of a Tensor, as the Python number for the dtype `input_y`."""
    return dtypes.dtype_to_pytype(input_y)(input_x)


def tuple_to_array(input_x: Sequence[float]) -> Tensor:
    """Numbers as a vector: Int32 if the first is an int, and otherwise Float32.

    Examples:
        >>> print(ops.tuple_to_array((1, 2, 3)))
        [1 2 3]
    """
    if not check_type("tuple_to_array", "input_x", input_x, tuple, list):
        reject(ValueError, "tuple_to_array", "input_x", "at least one number", input_x)
    return Tensor(input_x, dtypes.int32 if isinstance(input_x[0], int) else dtypes.float32)


def tuple_len(x: Sequence[Any]) -> int:
    """The length of a tuple."""
    return len(x)


def make_range(*bounds: int) -> tuple[int, ...]:
    """Python's `range`, as a tuple.

    Examples:
        >>> tuple(ops.make_range(1, 4))
        (1, 2, 3)
    """
    return tuple(range(*check_ints("make_range", "bounds", bounds)))
