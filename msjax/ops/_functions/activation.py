"""Activation functions."""

from msjax._core.arguments import check_ints
from msjax._core.dispatch import call
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor
from msjax._kernels import activation as kernels
from msjax.ops._functions.shape import cast
from msjax.ops._functions.state import assign


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """max(input, 0). With `inplace` the result is also written to `input`."""
    result = call(kernels.relu, input)
    return assign(input, result) if inplace else result


def sigmoid(input: Tensor) -> Tensor:
    """1 / (1 + exp(-input))."""
    return call(kernels.sigmoid, input)


def softmax(input: Tensor, axis: int = -1, *, dtype: Type | None = None) -> Tensor:
    """exp(input), scaled to sum to 1 along `axis`. `dtype` converts the input first."""
    return call(
        kernels.softmax, input if dtype is None else cast(input, dtype), axis=check_ints("softmax", "axis", axis)
    )


def log_softmax(logits: Tensor, axis: int = -1) -> Tensor:
    """The logarithm of `softmax`, computed stably."""
    return call(kernels.log_softmax, logits, axis=check_ints("log_softmax", "axis", axis))
