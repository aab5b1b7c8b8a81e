"""Python's operators. As in MindSpore, `x += 1` rebinds the name in eager code, and writes to `x` in a graph."""

import sys
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from msjax._core import dtypes, writes
from msjax._core.parameter import Parameter
from msjax._core.scope import thread
from msjax._core.tensor import Tensor, as_tensor
from msjax._support import rebinding
from msjax.ops import _api as ops

Function = Callable[[Any, Any], Tensor]
Operator = Callable[[Tensor, Any], Tensor]

_COMPARABLE = (Tensor, int, float, complex, np.generic, np.ndarray, jax.Array)


def listed_like(tensor: Tensor, other: Any) -> Any:
    """`other`, or if it is a list or tuple, a Tensor of it in the dtype of `tensor`."""
    return _of_items(other).astype(tensor.dtype) if isinstance(other, list | tuple) else other


def _of_items(items: Any) -> Tensor:
    """Unlike `Tensor(items)`, this passes gradients on to Tensors among them."""
    return ops.stack(items) if items and all(isinstance(item, Tensor) for item in items) else Tensor(items)


def _promoting(_: Tensor, other: Any) -> Tensor:
    """The Tensor for a list that MindSpore refuses, so that there is no reason to round it."""
    return _of_items(other)


def _listed_like_in_graph(tensor: Tensor, other: Any) -> Tensor:
    return listed_like(tensor, other) if thread.in_graph else _of_items(other)


def _binary(function: Function, from_list: Operator = _promoting, *, reflected: bool = False) -> Operator:
    def operator(self: Tensor, other: Any) -> Tensor:
        if not isinstance(other, _COMPARABLE):
            if not isinstance(other, list | tuple):
                return NotImplemented
            other = from_list(self, other)
        return function(other, self) if reflected else function(self, other)

    return operator


def _scaling(function: Function) -> Callable[..., Tensor]:
    """As in MindSpore, `__add__` and `__sub__` also take the `alpha` of their methods."""

    def operator(self: Tensor, other: Any, *, alpha: Any = None) -> Tensor:
        if not isinstance(other, _COMPARABLE):
            if not isinstance(other, list | tuple):
                return NotImplemented
            other = listed_like(self, other)
        return function(self, other if alpha is None else other * alpha)

    return operator


def _both(function: Function, from_list: Operator = _promoting) -> tuple[Operator, Operator]:
    return _binary(function, from_list), _binary(function, from_list, reflected=True)


def _augmented(function: Function, plain: Callable[..., Tensor], *, on_bools: bool = True) -> Callable[..., Tensor]:
    """In a graph, `x += y` converts `y` to the dtype of `x` and writes to `x`. Elsewhere it is `plain`, and rebinds."""

    def operator(self: Tensor, other: Any, **scale: Any) -> Tensor:
        if scale or not thread.in_graph or not isinstance(other, (*_COMPARABLE, list, tuple)):
            return plain(self, other, **scale)
        dtype, operand = self.dtype, _of_items(other) if isinstance(other, list | tuple) else other
        if (dtype is dtypes.bool_ and not on_bools) or not _fits_into(np.shape(operand), self.shape):
            return plain(self, other)
        if not (isinstance(operand, int | float) and dtypes.is_inexact(dtype.dtype)):
            operand = _in_dtype(as_tensor(operand), dtype)
        result = _in_dtype(function(self, operand), dtype)
        if isinstance(self, Parameter):
            return writes.update(self, result)
        # `self.x += y` gives the attribute another Tensor, and leaves the one that it had alone.
        return result if rebinding.stores_attribute(sys._getframe(1)) else writes.overwrite(self, result)

    return operator


def _fits_into(shape: tuple[int, ...], target: tuple[int, ...]) -> bool:
    sizes = zip(reversed(shape), reversed(target), strict=False)
    return len(shape) <= len(target) and all(size in (1, room) for size, room in sizes)


def _in_dtype(x: Tensor, dtype: dtypes.Type) -> Tensor:
    return x if x.dtype is dtype else ops.cast(x, dtype)


class OperatorMethods:
    """Each operator is the function of `ops` with the same meaning."""

    __add__, __radd__ = _scaling(ops.add), _binary(ops.add, listed_like, reflected=True)
    __sub__, __rsub__ = _scaling(ops.sub), _binary(ops.sub, listed_like, reflected=True)
    __mul__, __rmul__ = _both(ops.mul, _listed_like_in_graph)
    __truediv__, __rtruediv__ = _both(ops.div, _listed_like_in_graph)
    __floordiv__, __rfloordiv__ = _both(ops.floor_divide, listed_like)
    __mod__, __rmod__ = _both(ops.floor_mod, _listed_like_in_graph)
    __pow__, __rpow__ = _binary(ops.pow), _binary(ops.pow, listed_like, reflected=True)
    __iadd__ = _augmented(ops.add, __add__, on_bools=False)
    __isub__ = _augmented(ops.sub, __sub__, on_bools=False)
    __imul__ = _augmented(ops.mul, __mul__)
    __itruediv__ = _augmented(ops.div, __truediv__)
    __ifloordiv__ = _augmented(ops.floor_divide, __floordiv__)
    __imod__ = _augmented(ops.floor_mod, __mod__)
    __matmul__, __rmatmul__ = _both(ops.matmul)
    __and__, __rand__ = _both(ops.bitwise_and)
    __or__, __ror__ = _both(ops.bitwise_or)
    __xor__, __rxor__ = _both(ops.bitwise_xor)
    __lt__ = _binary(ops.less)
    __le__ = _binary(ops.less_equal)
    __gt__ = _binary(ops.greater)
    __ge__ = _binary(ops.greater_equal)
    __neg__ = ops.neg
    __abs__ = ops.abs
    __invert__ = ops.logical_not

    def __eq__(self: Tensor, other: Any) -> Any:
        return ops.equal(self, other) if isinstance(other, _COMPARABLE) else NotImplemented  # type: ignore[arg-type]

    def __ne__(self: Tensor, other: Any) -> Any:
        return ops.not_equal(self, other) if isinstance(other, _COMPARABLE) else NotImplemented  # type: ignore[arg-type]

    def __pos__(self: Tensor) -> Tensor:
        return self

    def __contains__(self: Tensor, element: Any) -> bool:
        return bool(ops.any(ops.equal(self, element)))
