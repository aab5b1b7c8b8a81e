"""Elementwise functions that write their result to their input, and return it."""

from msjax._core.dispatch import Operand
from msjax._core.tensor import Tensor
from msjax.ops._functions.activation import sigmoid
from msjax.ops._functions.elementwise import clamp
from msjax.ops._functions.special import erfinv
from msjax.ops._functions.state import assign
from msjax.ops._functions.transcendental import tanh


def clamp_(input: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """`clamp`, in place."""
    return assign(input, clamp(input, min, max))


def erfinv_(input: Tensor) -> Tensor:
    """`erfinv`, in place."""
    return assign(input, erfinv(input))


def tanh_(input: Tensor) -> Tensor:
    """`tanh`, in place."""
    return assign(input, tanh(input))


def inplace_sigmoid(input: Tensor) -> Tensor:
    """`sigmoid`, in place."""
    return assign(input, sigmoid(input))
