"""Primitives for products of matrices, and linear algebra."""

from msjax._core.arguments import check_bool
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import linalg as kernels
from msjax.ops._primitives.primitive import Primitive


class MatMul(Primitive):
    """The product of two matrices, either of which may be transposed first."""

    def __init__(self, transpose_a: bool = False, transpose_b: bool = False) -> None:
        self.transpose_a = check_bool(self.name, "transpose_a", transpose_a)
        self.transpose_b = check_bool(self.name, "transpose_b", transpose_b)

    def __call__(self, input: Tensor, mat2: Tensor) -> Tensor:
        return call(kernels.matmul, input, mat2, transpose_x=self.transpose_a, transpose_y=self.transpose_b)
