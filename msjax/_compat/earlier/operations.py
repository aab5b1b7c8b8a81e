"""Retired functions and primitives."""

import math
import operator
from collections.abc import Sequence
from typing import Any

from msjax import ops
from msjax._core.arguments import check_type, reject
from msjax._core.tensor import Tensor
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive

list_getitem = tuple_getitem = operator.getitem
list_len = len
make_slice = slice
matrix_determinant = ops.det
neg_tensor = ops.neg
pack = ops.stack
random_shuffle = ops.shuffle
shape_mul = math.prod
sparse_add = ops.coo_add
sparse_concat = ops.coo_concat
tensor_slice = ops.slice


def make_tuple(*items: Any) -> tuple[Any, ...]:
    """The arguments as a tuple."""
    return items


def make_list(*items: Any) -> list[Any]:
    """The arguments as a list."""
    return list(items)


def tuple_reversed(items: Sequence[Any]) -> tuple[Any, ...]:
    """The items from last to first."""
    return tuple(reversed(items))


def list_setitem(items: Sequence[Any], index: int, value: Any) -> list[Any]:
    """A new list, with `value` at `index`."""
    changed = list(items)
    changed[index] = value
    return changed


def tuple_setitem(items: Sequence[Any], index: int, value: Any) -> tuple[Any, ...]:
    """A new tuple, with `value` at `index`."""
    return tuple(list_setitem(items, index, value))


def isconstant(value: Any) -> bool:
    """Whether `value` is known now, and not only when compiled code runs."""
    if isinstance(value, tuple | list):
        return all(map(isconstant, value))
    return not isinstance(value, Tensor) or value._known() is not None


def fills(x: Tensor, value: Tensor | float) -> Tensor:
    """A Tensor of the shape and dtype of `x`, with `value` everywhere."""
    return ops.full_like(x, value)


def log_matrix_determinant(x: Tensor) -> tuple[Tensor, Tensor]:
    """The sign of the determinant, and the logarithm of its magnitude."""
    return ops.LogMatrixDeterminant()(x)


def reduce_prod(x: Tensor, axis: int | Sequence[int] = ()) -> Tensor:
    """The product over `axis`, by default over all."""
    return ops.ReduceProd()(x, axis)


def tensor_range(start: Tensor, limit: Tensor, delta: Tensor) -> Tensor:
    """The numbers from `start` up to `limit`, in steps of `delta`."""
    return ops.range(start, limit, delta)


def scatter_nd_update(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Write `updates` into `input_x` at `indices`."""
    return ops.ScatterNdUpdate()(input_x, indices, updates)


class SameTypeShape(PlainPrimitive):
    """`x`, if `y` has the same dtype and shape."""

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        if check_type(self.name, "x", x, Tensor).dtype != check_type(self.name, "y", y, Tensor).dtype:
            reject(TypeError, self.name, "y", f"of the dtype {x.dtype}", y)
        if x.shape != y.shape:
            reject(ValueError, self.name, "y", f"of the shape {x.shape}", y)
        return x


same_type_shape = SameTypeShape()


class Expand(PlainPrimitive):
    """`Tensor.expand` as a primitive."""

    def __call__(self, x: Tensor, shape: Tensor) -> Tensor:
        return x.expand(shape)


class MatrixExp(PlainPrimitive):
    """`ops.matrix_exp` as a primitive."""

    def __call__(self, x: Tensor) -> Tensor:
        return ops.matrix_exp(x)


class MatrixPower(Primitive):
    """`ops.matrix_power` with the exponent `n`."""

    def __init__(self, n: int) -> None:
        self.n = n

    def __call__(self, x: Tensor) -> Tensor:
        return ops.matrix_power(x, self.n)


class UniqueWithPad(PlainPrimitive):
    """`ops.unique_with_pad` as a primitive."""

    __call__ = staticmethod(ops.unique_with_pad)


class ScatterNonAliasingAdd(PlainPrimitive):
    """`ops.tensor_scatter_add` as a primitive."""

    __call__ = staticmethod(ops.tensor_scatter_add)


class FFT3D(PlainPrimitive):
    """The Fourier transform of a real volume, without the redundant half of its last axis."""

    def __call__(self, input_tensor: Tensor) -> Tensor:
        return ops.rfftn(input_tensor, dim=(-3, -2, -1))


class IFFT3D(PlainPrimitive):
    """The inverse of `FFT3D`, not divided by the number of cells."""

    def __call__(self, input_tensor: Tensor) -> Tensor:
        return ops.irfftn(input_tensor, dim=(-3, -2, -1), norm="forward")
