"""Primitives for products of matrices, and linear algebra."""

from collections.abc import Sequence

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_float, check_int, check_ints, check_type, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import decompositions as solvers, linalg as kernels
from msjax.ops._functions import decompositions, linalg, norms
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._reducing import Pair


class _Product(Primitive):
    def __init__(self, transpose_a: bool = False, transpose_b: bool = False) -> None:
        self.transpose_a = check_bool(self.name, "transpose_a", transpose_a)
        self.transpose_b = check_bool(self.name, "transpose_b", transpose_b)


class MatMul(_Product):
    """The product of two matrices, either of which may be transposed first.

    It maps (n, k) and (k, m) to (n, m).

    Args:
        transpose_a: The first input is (k, n).
        transpose_b: The second input is (m, k), as the weight of a `Dense` layer is.

    Examples:
        >>> ops.MatMul(transpose_b=True)(ops.ones((2, 3)), ops.ones((5, 3))).shape
        (2, 5)
    """

    def __call__(self, input: Tensor, mat2: Tensor) -> Tensor:
        return call(kernels.matmul, input, mat2, transpose_x=self.transpose_a, transpose_y=self.transpose_b)


class BatchMatMul(_Product):
    """The products of two batches of matrices, either of which may be transposed first.

    It maps (..., n, k) and (..., k, m) to (..., n, m).

    Args:
        transpose_a: The first input is (..., k, n).
        transpose_b: The second input is (..., m, k).

    Examples:
        >>> ops.BatchMatMul()(ops.ones((7, 2, 3)), ops.ones((7, 3, 5))).shape
        (7, 2, 5)
    """

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        return call(kernels.matmul, x, y, transpose_x=self.transpose_a, transpose_y=self.transpose_b)


class Dense(PlainPrimitive):
    """`ops.dense` as a primitive."""

    def __call__(self, input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        return linalg.dense(input, weight, bias)


class Ger(PlainPrimitive):
    """`ops.ger` as a primitive."""

    def __call__(self, x1: Tensor, x2: Tensor) -> Tensor:
        return linalg.ger(x1, x2)


class Trace(PlainPrimitive):
    """`ops.trace` as a primitive."""

    def __call__(self, input: Tensor) -> Tensor:
        return linalg.trace(input)


class Cross(Primitive):
    """`ops.cross` as a primitive. The default `dim` stands for the first axis of size 3."""

    _FIRST_OF_THREE = -65530

    def __init__(self, dim: int = _FIRST_OF_THREE) -> None:
        self.dim = check_int(self.name, "dim", dim)

    def __call__(self, input: Tensor, other: Tensor) -> Tensor:
        return linalg.cross(input, other, None if self.dim == self._FIRST_OF_THREE else self.dim)


class Einsum(Primitive):
    """`ops.einsum` as a primitive, which takes the operands as one sequence."""

    def __init__(self, equation: str) -> None:
        self.equation = check_type(self.name, "equation", equation, str)

    def __call__(self, x: Sequence[Tensor]) -> Tensor:
        return linalg.einsum(self.equation, x)


class MatrixInverse(Primitive):
    """The inverse of a square matrix, or of its adjoint."""

    def __init__(self, adjoint: bool = False) -> None:
        self.adjoint = check_bool(self.name, "adjoint", adjoint)

    def __call__(self, x: Tensor) -> Tensor:
        return decompositions.solved(self.name, "x", call(solvers.inverse, x, adjoint=self.adjoint), x)


class MatrixSolve(Primitive):
    """`ops.matrix_solve` as a primitive."""

    def __init__(self, adjoint: bool = False) -> None:
        self.adjoint = check_bool(self.name, "adjoint", adjoint)

    def __call__(self, matrix: Tensor, rhs: Tensor) -> Tensor:
        return decompositions.matrix_solve(matrix, rhs, self.adjoint)


class MatrixDeterminant(PlainPrimitive):
    """`ops.det` as a primitive."""

    def __call__(self, input: Tensor) -> Tensor:
        return decompositions.det(input)


class LogMatrixDeterminant(PlainPrimitive):
    """`ops.slogdet` as a primitive."""

    def __call__(self, input: Tensor) -> Pair:
        return decompositions.slogdet(input)


class Cholesky(Primitive):
    """`ops.cholesky` as a primitive."""

    def __init__(self, upper: bool = False) -> None:
        self.upper = check_bool(self.name, "upper", upper)

    def __call__(self, input_x: Tensor) -> Tensor:
        return decompositions.cholesky(input_x, self.upper)


class CholeskyInverse(Primitive):
    """`ops.cholesky_inverse` as a primitive."""

    def __init__(self, upper: bool = False) -> None:
        self.upper = check_bool(self.name, "upper", upper)

    def __call__(self, input_x: Tensor) -> Tensor:
        return decompositions.cholesky_inverse(input_x, self.upper)


class CholeskySolve(Primitive):
    """`ops.cholesky_solve` as a primitive."""

    def __init__(self, upper: bool = False) -> None:
        self.upper = check_bool(self.name, "upper", upper)

    def __call__(self, x1: Tensor, x2: Tensor) -> Tensor:
        return decompositions.cholesky_solve(x1, x2, self.upper)


class LuSolve(PlainPrimitive):
    """`ops.lu_solve` as a primitive."""

    def __call__(self, x: Tensor, lu_data: Tensor, lu_pivots: Tensor) -> Tensor:
        return decompositions.lu_solve(x, lu_data, lu_pivots)


class LuUnpack(Primitive):
    """`ops.lu_unpack` as a primitive."""

    def __init__(self, unpack_data: bool = True, unpack_pivots: bool = True) -> None:
        self.unpack_data = check_bool(self.name, "unpack_data", unpack_data)
        self.unpack_pivots = check_bool(self.name, "unpack_pivots", unpack_pivots)

    def __call__(self, LU_data: Tensor, LU_pivots: Tensor) -> tuple[Tensor | None, ...]:
        return decompositions.lu_unpack(LU_data, LU_pivots, self.unpack_data, self.unpack_pivots)


class Qr(Primitive):
    """`ops.qr` as a primitive."""

    def __init__(self, full_matrices: bool = False) -> None:
        self.full_matrices = check_bool(self.name, "full_matrices", full_matrices)

    def __call__(self, x: Tensor) -> Pair:
        return decompositions.qr(x, "complete" if self.full_matrices else "reduced")


class Geqrf(PlainPrimitive):
    """`ops.geqrf` as a primitive."""

    def __call__(self, input: Tensor) -> Pair:
        return decompositions.geqrf(input)


class Orgqr(PlainPrimitive):
    """`ops.orgqr` as a primitive."""

    def __call__(self, x: Tensor, tau: Tensor) -> Tensor:
        return decompositions.orgqr(x, tau)


class Ormqr(Primitive):
    """`ops.ormqr` as a primitive."""

    def __init__(self, left: bool = True, transpose: bool = False) -> None:
        self.left = check_bool(self.name, "left", left)
        self.transpose = check_bool(self.name, "transpose", transpose)

    def __call__(self, x: Tensor, tau: Tensor, other: Tensor) -> Tensor:
        return decompositions.ormqr(x, tau, other, self.left, self.transpose)


class Svd(Primitive):
    """`ops.svd` as a primitive. Without `compute_uv`, u and v are [0]."""

    def __init__(self, full_matrices: bool = False, compute_uv: bool = True) -> None:
        self.full_matrices = check_bool(self.name, "full_matrices", full_matrices)
        self.compute_uv = check_bool(self.name, "compute_uv", compute_uv)

    def __call__(self, input: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        found = decompositions.svd(input, self.full_matrices, self.compute_uv)
        return found if self.compute_uv else (found, Tensor([0], found.dtype), Tensor([0], found.dtype))


class Eig(Primitive):
    """`ops.eig` as a primitive. Without `compute_v`, the eigenvectors are 0."""

    def __init__(self, compute_v: bool = False) -> None:
        self.compute_v = check_bool(self.name, "compute_v", compute_v)

    def __call__(self, x: Tensor) -> Pair:
        if self.compute_v:
            return decompositions.eig(x)
        values = decompositions.eigvals(x)
        return values, Tensor(0, values.dtype)


class MatrixTriangularSolve(Primitive):
    """The x for which matrix @ x = rhs, reading one triangle of the matrix, or with `adjoint` of its adjoint."""

    def __init__(self, lower: bool = True, adjoint: bool = False) -> None:
        self.lower = check_bool(self.name, "lower", lower)
        self.adjoint = check_bool(self.name, "adjoint", adjoint)

    def __call__(self, matrix: Tensor, rhs: Tensor) -> Tensor:
        return call(solvers.solve_triangular, matrix, rhs, lower=self.lower, trans=2 * self.adjoint, unit=False)


class Lstsq(Primitive):
    """`ops.lstsq` as a primitive, whose solution may also pay `l2_regularizer` times its squared norm."""

    def __init__(self, fast: bool = True, l2_regularizer: float = 0.0) -> None:
        self.fast = check_bool(self.name, "fast", fast)
        self.l2_regularizer = check_float(self.name, "l2_regularizer", l2_regularizer, "[0, inf)")

    def __call__(self, x: Tensor, a: Tensor) -> Tensor:
        return call(solvers.ridge, x, a, self.l2_regularizer)


class MatrixSolveLs(Primitive):
    """`Lstsq` with the regularizer as an input, which counts only if `fast`."""

    def __init__(self, fast: bool = True) -> None:
        self.fast = check_bool(self.name, "fast", fast)

    def __call__(self, matrix: Tensor, rhs: Tensor, l2_regularizer: Tensor) -> Tensor:
        return call(solvers.ridge, matrix, rhs, l2_regularizer if self.fast else 0.0)


class MatrixLogarithm(PlainPrimitive):
    """The principal logarithm of each matrix. SciPy computes it, so it runs eagerly and has no gradient."""

    def __call__(self, x: Tensor) -> Tensor:
        import scipy.linalg  # slow to import

        if check_type(self.name, "x", x, Tensor).ndim < 2 or x.shape[-1] != x.shape[-2] or not x.dtype.is_complex:
            reject(ValueError if x.dtype.is_complex else TypeError, self.name, "x", "complex square matrices", x)
        return Tensor(np.vectorize(scipy.linalg.logm, [complex], signature="(n,n)->(n,n)")(x._host(self.name)), x.dtype)


class SelfAdjointEig(Primitive):
    """The ascending eigenvalues of Hermitian matrices, and the eigenvectors, which are empty without `compute_v`."""

    def __init__(self, compute_v: bool = True) -> None:
        self.compute_v = check_bool(self.name, "compute_v", compute_v)

    def __call__(self, x: Tensor) -> Pair:
        values, vectors = call(solvers.eigh, x, lower=True)
        return values.astype(x.dtype), vectors if self.compute_v else Tensor([], x.dtype)


class Lu(Primitive):
    """The packed LU factors, and the order of the input's rows whose product they are."""

    def __init__(self, output_idx_type: dtypes.Type = dtypes.int32) -> None:
        self.output_idx_type = check_choice(self.name, "output_idx_type", output_idx_type, (dtypes.int32, dtypes.int64))

    def __call__(self, input: Tensor) -> Pair:
        packed, _, order = call(solvers.lu, input)
        return packed, order.astype(self.output_idx_type)


class NuclearNorm(Primitive):
    """The sum of the singular values of the matrices along the two axes `dim`, by default those of a single one."""

    def __init__(self, dim: Sequence[int] | None = None, keepdim: bool = False) -> None:
        self.dim = None if dim is None else check_ints(self.name, "dim", dim, 2)
        self.keepdim = check_bool(self.name, "keepdim", keepdim)

    def __call__(self, x: Tensor) -> Tensor:
        return norms.norm(x, "nuc", self.dim, self.keepdim)


class TridiagonalMatMul(PlainPrimitive):
    """A tridiagonal matrix times `rhs`. Each diagonal has the shape (..., 1, M), with its missing end ignored."""

    def __call__(self, superdiag: Tensor, maindiag: Tensor, subdiag: Tensor, rhs: Tensor) -> Tensor:
        return call(kernels.tridiagonal_matmul, superdiag, maindiag, subdiag, rhs)


class TridiagonalSolve(Primitive):
    """The solution of a tridiagonal system, whose upper, main and lower diagonals are the rows of `diagonals`."""

    def __init__(self, partial_pivoting: bool = True) -> None:
        self.partial_pivoting = check_bool(self.name, "partial_pivoting", partial_pivoting)

    def __call__(self, diagonals: Tensor, rhs: Tensor) -> Tensor:
        return call(solvers.tridiagonal_solve, diagonals, rhs)
