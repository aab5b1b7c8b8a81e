"""Products of matrices, and linear algebra."""

from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import linalg as kernels


def matmul(input: Tensor, other: Tensor) -> Tensor:
    """The matrix product, as `numpy.matmul`. The dtypes must agree."""
    return call(kernels.matmul, input, other)


def dense(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """input @ weightᵀ + bias."""
    return call(kernels.dense, input, weight, bias)
