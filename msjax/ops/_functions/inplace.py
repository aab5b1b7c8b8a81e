"""Elementwise functions that write their result to their input, and return it."""

from msjax._core.dispatch import Operand
from msjax._core.tensor import Tensor
from msjax.ops._functions.activation import sigmoid
from msjax.ops._functions.elementwise import clamp
from msjax.ops._functions.special import erfinv
from msjax.ops._functions.state import in_place
from msjax.ops._functions.transcendental import tanh


def clamp_(input: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """`clamp`, in place."""
    return in_place(input, clamp(input, min, max))


def erfinv_(input: Tensor) -> Tensor:
    """`erfinv`, in place."""
    return in_place(input, erfinv(input))


def tanh_(input: Tensor) -> Tensor:
    """`tanh`, in place."""
    return in_place(input, tanh(input))


def inplace_sigmoid(input: Tensor) -> Tensor:
    """`sigmoid`, in place."""
    return in_place(input, sigmoid(input))
