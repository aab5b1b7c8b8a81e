"""The elementwise functions whose arguments or results differ from those of `ops`."""

from typing import Any

from msjax._core.dispatch import Operand, call
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor
from msjax._kernels import elementwise as kernels
from msjax.ops import _api as ops


def add(input: Operand, other: Operand, *, alpha: float = 1) -> Tensor:
    """input + alpha · other."""
    return ops.add(input, other) if alpha == 1 else ops.subtract(input, other, alpha=-alpha)


def addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Operand = 1) -> Tensor:
    """input + value · tensor1 · tensor2."""
    return ops.addcmul(input, tensor1, tensor2, value)


def addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Operand = 1) -> Tensor:
    """input + value · tensor1 / tensor2."""
    return ops.addcdiv(input, tensor1, tensor2, value)


def sqrt(input: Tensor) -> Tensor:
    """The square root."""
    return ops.sqrt(input)


def frac(input: Tensor) -> Tensor:
    """The fractional part, with the sign of `input`."""
    return ops.frac(input)


def bitwise_not(input: Tensor) -> Tensor:
    """Every bit flipped."""
    return ops.invert(input)


def isnan(tensor: Tensor) -> Tensor:
    """Whether each element is NaN."""
    return ops.isnan(tensor)


def equal(input: Tensor, other: Tensor) -> bool:
    """Whether the shapes and all elements agree. `eq` compares element by element."""
    return bool(call(kernels.array_equal, input, other, equal_nan=False))


def allclose(input: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    """Whether `isclose` holds everywhere."""
    return input.allclose(other, rtol, atol, equal_nan)


def where(condition: Tensor, input: Any = None, other: Any = None) -> Any:
    """`input` where `condition` is true, and `other` elsewhere.

    With `condition` alone it gives the true positions, as one Tensor of indices for each axis. That works eagerly.
    """
    if input is None and other is None:
        return ops.nonzero(condition, as_tuple=True)
    return ops.where(condition, input, other)


def softmax(input: Tensor, dim: int, *, dtype: Type | None = None) -> Tensor:
    """exp(input), scaled to sum to 1 along `dim`. `dtype` converts the input first."""
    return ops.softmax(input, dim, dtype=dtype)


sub = ops.subtract
