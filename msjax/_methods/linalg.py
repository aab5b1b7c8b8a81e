"""Methods for matrices."""

from msjax._core.arguments import check_int
from msjax._core.dispatch import call
from msjax._core.dtypes import Type, bool_
from msjax._core.tensor import Tensor
from msjax._kernels import linalg as kernels
from msjax._methods.overloads import also_takes
from msjax.ops import _api as ops
from msjax.ops._functions.state import in_place
from msjax.ops._reducing import widened


class LinalgMethods:
    """Products, solves and factorisations."""

    @also_takes(other="tensor2")
    def matmul(self: Tensor, tensor2: Tensor) -> Tensor:
        """The matrix product, as `self @ tensor2`. `other` is another name for `tensor2`."""
        return ops.matmul(self, tensor2)

    def addmm_(self: Tensor, mat1: Tensor, mat2: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
        """`addmm`, in place."""
        return in_place(self, ops.addmm(self, mat1, mat2, beta=beta, alpha=alpha))

    def addmv(self: Tensor, mat: Tensor, vec: Tensor, beta: float = 1, alpha: float = 1) -> Tensor:
        """beta · self + alpha · (mat @ vec)."""
        return ops.addmv(self, mat, vec, beta=beta, alpha=alpha)

    def addr(self: Tensor, vec1: Tensor, vec2: Tensor, beta: float = 1, alpha: float = 1) -> Tensor:
        """beta · self + alpha · outer(vec1, vec2)."""
        return ops.addr(self, vec1, vec2, beta=beta, alpha=alpha)

    def baddbmm(self: Tensor, batch1: Tensor, batch2: Tensor, *, beta: float = 1, alpha: float = 1) -> Tensor:
        """beta · self + alpha · (batch1 @ batch2)."""
        return ops.baddbmm(self, batch1, batch2, beta, alpha)

    def ormqr(self: Tensor, input2: Tensor, input3: Tensor, left: bool = True, transpose: bool = False) -> Tensor:
        """`input3` multiplied by the Q of these reflectors and their scales `input2`."""
        return ops.ormqr(self, input2, input3, left, transpose)

    def trace(self: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Type | None = None) -> Tensor:
        """The sum of a diagonal. Integers give Int64, unless `dtype` says otherwise."""
        axes = check_int("trace", "axis1", axis1), check_int("trace", "axis2", axis2)
        total = widened(self, dtype or (bool_ if self.dtype is bool_ else None))
        return call(kernels.trace, self, offset=check_int("trace", "offset", offset), axes=axes, dtype=total)

    addbmm = ops.addbmm
    addmm = ops.addmm
    bmm = ops.bmm
    cholesky = ops.cholesky
    cholesky_inverse = ops.cholesky_inverse
    cholesky_solve = ops.cholesky_solve
    cross = ops.cross
    det = ops.det
    dot = ops.dot
    eigvals = ops.eigvals
    geqrf = ops.geqrf
    ger = ops.ger
    inner = ops.inner
    inverse = ops.inverse
    logdet = ops.logdet
    lu_solve = ops.lu_solve
    matrix_power = ops.matrix_power
    mm = ops.mm
    orgqr = ops.orgqr
    outer = ops.outer
    slogdet = ops.slogdet
    svd = ops.svd
