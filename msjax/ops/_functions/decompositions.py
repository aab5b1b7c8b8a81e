"""Factorisations, solves and inverses. Leading dimensions are batches.

A matrix that is singular, or not positive definite, raises eagerly. In compiled code it gives NaN or infinity.
"""

import functools
import operator
from typing import Any

from msjax._core.arguments import check_bool, check_choice, check_int
from msjax._core.checks import check_elements, check_indices
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import decompositions as kernels
from msjax.ops._reducing import Pair


def _is_finite(values: Any) -> Any:
    return values.__array_namespace__().isfinite(values).all()


def solved(owner: str, name: str, result: Tensor, matrix: Tensor, *others: Tensor) -> Tensor:
    """`result`, unless it shows that `matrix` is singular."""

    def is_singular(matrix: Any, result: Any, *others: Any) -> Any:
        return functools.reduce(operator.and_, map(_is_finite, (matrix, *others)), ~_is_finite(result))

    check_elements(ValueError, owner, name, "invertible", is_singular, *map(as_tensor, (matrix, result, *others)))
    return result


def inverse(input: Tensor) -> Tensor:
    """The inverse of a square matrix."""
    return solved("inverse", "input", call(kernels.inverse, input), input)


def pinv(
    x: Tensor, *, atol: Tensor | float | None = None, rtol: Tensor | float | None = None, hermitian: bool = False
) -> Tensor:
    """The pseudo-inverse. Singular values up to max(atol, rtol · the largest) count as zero."""
    return call(kernels.pinv, x, atol, rtol, hermitian=check_bool("pinv", "hermitian", hermitian))


def det(input: Tensor) -> Tensor:
    """The determinant."""
    return call(kernels.det, input)


def logdet(input: Tensor) -> Tensor:
    """The logarithm of the determinant, which is NaN for a negative one."""
    return call(kernels.logdet, input)


def slogdet(input: Tensor) -> Pair:
    """The determinant's sign, and the logarithm of its magnitude."""
    return call(kernels.slogdet, input)


def cond(A: Tensor, p: float | str | None = None) -> Tensor:
    """The condition number in the matrix norm `p`, by default 2."""
    return call(kernels.cond, A, p=2 if p is None else p)


def matrix_power(input: Tensor, n: int) -> Tensor:
    """The `n`-th power of a square matrix. A negative one is that of the inverse."""
    power = call(kernels.matrix_power, input, n=check_int("matrix_power", "n", n))
    if n < 0:  # the power itself may also overflow
        solved("matrix_power", "input", call(kernels.inverse, input), input)
    return power


def matrix_exp(input: Tensor) -> Tensor:
    """The matrix exponential."""
    return call(kernels.matrix_exp, input)


def matrix_solve(matrix: Tensor, rhs: Tensor, adjoint: bool = False) -> Tensor:
    """The x for which matrix @ x = rhs. With `adjoint`, the matrix is first conjugated and transposed."""
    solution = call(kernels.solve, matrix, rhs, adjoint=check_bool("matrix_solve", "adjoint", adjoint))
    return solved("matrix_solve", "matrix", solution, matrix, rhs)


def lstsq(input: Tensor, A: Tensor) -> Tensor:
    """The x of least norm among those that minimise ‖input @ x - A‖."""
    return call(kernels.lstsq, input, A)[0]


def cholesky(input_x: Tensor, upper: bool = False) -> Tensor:
    """The lower triangular L for which L @ Lᴴ is the input, or with `upper` Lᴴ."""
    factor = call(kernels.cholesky, input_x, upper=check_bool("cholesky", "upper", upper))
    expected = "symmetric and positive definite"
    check_elements(RuntimeError, "cholesky", "input_x", expected, _is_unfactored, as_tensor(input_x), factor)
    return factor


def _is_unfactored(x: Any, factor: Any) -> Any:
    # The bound allows for the rounding of a product in half precision.
    return ~(_is_finite(factor) & (abs(x - x.mT.conj()).max(initial=0) <= 1e-2 * abs(x).max(initial=0)))


def cholesky_solve(input: Tensor, input2: Tensor, upper: bool = False) -> Tensor:
    """The x for which A @ x = input, given the Cholesky factor `input2` of A."""
    return call(kernels.cholesky_solve, input2, input, upper=check_bool("cholesky_solve", "upper", upper))


def cholesky_inverse(input_x: Tensor, upper: bool = False) -> Tensor:
    """The inverse of a matrix, given its Cholesky factor."""
    return call(kernels.cholesky_solve, input_x, None, upper=check_bool("cholesky_inverse", "upper", upper))


def check_pivots(owner: str, packed: Tensor, pivots: Tensor, first_row: int) -> None:
    """Raise if a pivot names no row."""
    rows = max(as_tensor(packed).shape[-2:-1], default=0)
    check_indices(owner, "LU_pivots", as_tensor(pivots), first_row, first_row + rows, ValueError)


def lu_solve(b: Tensor, LU_data: Tensor, LU_pivots: Tensor) -> Tensor:
    """The x for which A @ x = b, given the packed LU factors of A and its pivots, which count from 1."""
    check_pivots("lu_solve", LU_data, LU_pivots, 1)
    return call(kernels.lu_solve, LU_data, LU_pivots, b, first_row=1)


def lu_unpack(
    LU_data: Tensor, LU_pivots: Tensor, unpack_data: bool = True, unpack_pivots: bool = True
) -> tuple[Tensor | None, Tensor | None, Tensor | None]:
    """P, L and U from packed factors and pivots that count from 1. What is not asked for is `None`."""
    check_pivots("lu_unpack", LU_data, LU_pivots, 1)
    permutation, lower, upper = call(kernels.lu_unpack, LU_data, LU_pivots, first_row=1)
    if not unpack_data:
        lower = upper = None
    return permutation if unpack_pivots else None, lower, upper


def qr(input: Tensor, mode: str = "reduced") -> Pair:
    """An orthonormal Q and an upper triangular R whose product is the input. With "complete", Q is square."""
    return call(kernels.qr, input, complete=check_choice("qr", "mode", mode, ("reduced", "complete")) == "complete")


def geqrf(input: Tensor) -> Pair:
    """The QR factorisation in LAPACK's packed form, and the scales of its Householder reflectors."""
    return call(kernels.geqrf, input)


def orgqr(input: Tensor, input2: Tensor) -> Tensor:
    """The Q of what `geqrf` returns."""
    return call(kernels.orgqr, input, input2)


def ormqr(input: Tensor, tau: Tensor, other: Tensor, left: bool = True, transpose: bool = False) -> Tensor:
    """Q @ other, or without `left` other @ Q, for the square Q of what `geqrf` returns, or for its adjoint."""
    left, transpose = check_bool("ormqr", "left", left), check_bool("ormqr", "transpose", transpose)
    return call(kernels.ormqr, input, tau, other, left=left, transpose=transpose)


def svd(input: Tensor, full_matrices: bool = False, compute_uv: bool = True) -> Any:
    """The s, u and v for which u @ diag(s) @ vᴴ is the input, or without `compute_uv` only s."""
    full_matrices = check_bool("svd", "full_matrices", full_matrices)
    if check_bool("svd", "compute_uv", compute_uv):
        return call(kernels.svd, input, full_matrices=full_matrices)
    return call(kernels.svdvals, input)


def eig(A: Tensor) -> Pair:
    """The complex eigenvalues, and the unit eigenvectors as columns."""
    return call(kernels.eig, A)


def eigvals(A: Tensor) -> Tensor:
    """The complex eigenvalues."""
    return call(kernels.eigvals, A)
