"""Reductions and products as layers."""

from msjax._core.arguments import check_axes, check_bool, check_float
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import linalg
from msjax._kernels.spec import Axes
from msjax.nn._cell import Cell
from msjax.ops import _api as ops


class _Reduction(Cell):
    def __init__(self, axis: Axes, keep_dims: bool = False) -> None:
        super().__init__()
        self.axis = check_axes(type(self).__name__, "axis", axis)
        self.keep_dims = self._keep_dims = check_bool(type(self).__name__, "keep_dims", keep_dims)

    def extend_repr(self) -> str:
        return f"axis={self.axis}, keep_dims={self.keep_dims}"


class Norm(_Reduction):
    """The root of the sum of squares."""

    def __init__(self, axis: Axes = (), keep_dims: bool = False) -> None:
        super().__init__(axis, keep_dims)

    def construct(self, x: Tensor) -> Tensor:
        return ops.vector_norm(x, 2, self.axis, self.keep_dims)


class ReduceLogSumExp(_Reduction):
    """`ops.logsumexp` as a layer."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.logsumexp(x, self.axis, self._keep_dims)


class Moments(_Reduction):
    """The mean and the variance."""

    def __init__(self, axis: Axes = None, keep_dims: bool | None = None) -> None:
        super().__init__(axis, False if keep_dims is None else keep_dims)

    def construct(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return ops.var_mean(x, self.axis, 0, self.keep_dims)[::-1]


class MatMul(Cell):
    """`ops.matmul` of two inputs, either of which may be transposed first."""

    def __init__(self, transpose_x1: bool = False, transpose_x2: bool = False) -> None:
        super().__init__()
        self.transpose_x1 = check_bool("MatMul", "transpose_x1", transpose_x1)
        self.transpose_x2 = check_bool("MatMul", "transpose_x2", transpose_x2)

    def construct(self, x1: Tensor, x2: Tensor) -> Tensor:
        first, second = self.transpose_x1 and x1.ndim > 1, self.transpose_x2 and x2.ndim > 1
        return call(linalg.matmul, x1, x2, transpose_x=first, transpose_y=second)


class L1Regularizer(Cell):
    """scale · Σ|weights|."""

    def __init__(self, scale: float) -> None:
        super().__init__()
        self.scale = Tensor(check_float(self.cls_name, "scale", scale, "(0, inf)"))

    def construct(self, weights: Tensor) -> Tensor:
        return self.scale * ops.abs(weights).sum()


class MatDet(Cell):
    """The determinant of a positive definite matrix, through its Cholesky factor."""

    def construct(self, a: Tensor) -> Tensor:
        return ops.cholesky(a).diagonal(0, -2, -1).prod(-1).square()


class MatInverse(Cell):
    """The inverse of a positive definite matrix, through its Cholesky factor."""

    def construct(self, a: Tensor) -> Tensor:
        return ops.cholesky_inverse(ops.cholesky(a))
