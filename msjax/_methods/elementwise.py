"""Elementwise methods."""

from msjax import ops
from msjax._core.dispatch import Operand
from msjax._core.tensor import Tensor


class ElementwiseMethods:
    """Most are functions of `ops`, with the Tensor as first argument."""

    abs = ops.abs
    cos = ops.cos
    div = ops.div
    exp = ops.exp
    log = ops.log
    maximum = ops.maximum
    minimum = ops.minimum
    mul = ops.mul
    neg = ops.neg
    pow = ops.pow
    sigmoid = ops.sigmoid
    sin = ops.sin
    sqrt = ops.sqrt
    square = ops.square
    tanh = ops.tanh

    def add(self: Tensor, other: Operand, *, alpha: float = 1) -> Tensor:
        """self + alpha · other."""
        return ops.add(self, other if alpha == 1 else other * alpha)
