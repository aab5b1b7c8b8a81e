"""Python's operators."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from msjax import ops
from msjax._core.tensor import Tensor

Operator = Callable[[Tensor, Any], Tensor]

_COMPARABLE = (Tensor, int, float, complex, np.generic, np.ndarray, jax.Array)


def _binary(function: Callable[[Any, Any], Tensor], *, reflected: bool = False) -> Operator:
    def operator(self: Tensor, other: Any) -> Tensor:
        if not isinstance(other, _COMPARABLE):
            if not isinstance(other, list | tuple):
                return NotImplemented
            other = Tensor(other)
        return function(other, self) if reflected else function(self, other)

    return operator


def _both(function: Callable[[Any, Any], Tensor]) -> tuple[Operator, Operator]:
    return _binary(function), _binary(function, reflected=True)


class OperatorMethods:
    """Each operator is the function of `ops` with the same meaning."""

    __add__, __radd__ = _both(ops.add)
    __sub__, __rsub__ = _both(ops.sub)
    __mul__, __rmul__ = _both(ops.mul)
    __truediv__, __rtruediv__ = _both(ops.div)
    __floordiv__, __rfloordiv__ = _both(ops.floor_divide)
    __mod__, __rmod__ = _both(ops.remainder)
    __pow__, __rpow__ = _both(ops.pow)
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
