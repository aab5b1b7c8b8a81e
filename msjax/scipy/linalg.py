"""Linear algebra with SciPy's signatures. As in MindSpore, `overwrite_*`, `check_finite` and `turbo` are ignored."""

from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, refuse_unless
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import decompositions as kernels
from msjax.ops import _api as ops
from msjax.ops._functions.decompositions import check_pivots
from msjax.ops._reducing import Pair

_TRANSPOSITIONS: dict[int | str, int] = {0: 0, 1: 1, 2: 2, "N": 0, "T": 1, "C": 2}


def _inexact(x: Tensor) -> Tensor:
    """Integers as Float64."""
    x = as_tensor(x)
    return x if dtypes.is_inexact(x.dtype.dtype) else x.astype(dtypes.float64)


def _transposition(owner: str, trans: int | str) -> int:
    return _TRANSPOSITIONS[check_choice(owner, "trans", trans, _TRANSPOSITIONS)]


def block_diag(*arrs: Tensor) -> Tensor:
    """A matrix with the given ones along its diagonal."""
    return ops.block_diag(*arrs) if arrs else ops.zeros((1, 0))


def inv(a: Tensor, overwrite_a: bool = False, check_finite: bool = True) -> Tensor:
    """The inverse of a square matrix."""
    return ops.inverse(_inexact(a))


def det(a: Tensor, overwrite_a: bool = False, check_finite: bool = True) -> Tensor:
    """The determinant."""
    return ops.det(_inexact(a))


def cholesky(a: Tensor, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> Tensor:
    """The upper triangular U for which Uᴴ @ U is `a`, or with `lower` Uᴴ."""
    return ops.cholesky(_inexact(a), upper=not check_bool("cholesky", "lower", lower))


def cho_factor(
    a: Tensor, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Tensor, bool]:
    """The Cholesky factor and `lower`, for `cho_solve`."""
    return cholesky(a, lower), lower


def cho_solve(
    c_and_lower: tuple[Tensor, bool], b: Tensor, overwrite_b: bool = False, check_finite: bool = True
) -> Tensor:
    """The x for which a @ x = b, given `cho_factor(a)`."""
    factor, lower = c_and_lower
    return ops.cholesky_solve(_inexact(b), _inexact(factor), upper=not check_bool("cho_solve", "lower", lower))


def lu_factor(a: Tensor, overwrite_a: bool = False, check_finite: bool = True) -> Pair:
    """L and U packed in one matrix, and the row swapped with each row, counted from 0."""
    return call(kernels.lu_factor, _inexact(a))


def lu(a: Tensor, permute_l: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Tensor, ...]:
    """The Int32 permutation P and the triangular L and U whose product is `a`, or with `permute_l` P @ L and U."""
    permutation, lower, upper = call(kernels.lu_unpack, *lu_factor(a), first_row=0)
    if check_bool("lu", "permute_l", permute_l):
        return ops.matmul(permutation, lower), upper
    return permutation.astype(dtypes.int32), lower, upper


def lu_solve(
    lu_and_piv: Pair, b: Tensor, trans: int = 0, overwrite_b: bool = False, check_finite: bool = True
) -> Tensor:
    """The x for which a @ x = b, given `lu_factor(a)`. A `trans` of 1 transposes a, and 2 also conjugates it."""
    packed, pivots = lu_and_piv
    check_pivots("lu_solve", packed, pivots, 0)
    return call(
        kernels.lu_solve, _inexact(packed), pivots, _inexact(b), first_row=0, trans=_transposition("lu_solve", trans)
    )


def solve_triangular(
    a: Tensor,
    b: Tensor,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    debug: None = None,
    check_finite: bool = True,
) -> Tensor:
    """The x for which a @ x = b, reading only one triangle of `a`. `trans` is as in `lu_solve`, or "N", "T" or "C"."""
    owner = "solve_triangular"
    refuse_unless(owner, "debug", debug, None)
    lower, unit = check_bool(owner, "lower", lower), check_bool(owner, "unit_diagonal", unit_diagonal)
    return call(kernels.solve_triangular, a, b, lower=lower, trans=_transposition(owner, trans), unit=unit)


def eigh(
    a: Tensor,
    b: None = None,
    lower: bool = True,
    eigvals_only: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    turbo: bool = True,
    eigvals: None = None,
    type: int = 1,
    check_finite: bool = True,
) -> Any:
    """The ascending eigenvalues of a Hermitian matrix, of which one triangle is read, and the eigenvectors."""
    hints = {"overwrite_a": overwrite_a, "overwrite_b": overwrite_b, "turbo": turbo, "check_finite": check_finite}
    for name, flag in (hints | {"lower": lower, "eigvals_only": eigvals_only}).items():
        check_bool("eigh", name, flag)
    refuse_unless("eigh", "b", b, None)
    refuse_unless("eigh", "eigvals", eigvals, None)
    found = call(kernels.eigh, _inexact(a), lower=lower)
    return found[0] if eigvals_only else found


def lstsq(A: Tensor, B: Tensor, rcond: None = None, driver: str | None = None) -> tuple[Tensor, ...]:
    """The least-squares solution, the squared residuals, the rank and the singular values.

    Every driver solves by SVD, but those results that LAPACK's `driver` would not compute are empty.
    """
    refuse_unless("lstsq", "rcond", rcond, None)
    driver = check_choice("lstsq", "driver", driver, (None, "gels", "gelsy", "gelss", "gelsd")) or "gelsy"
    solution, *extras = call(kernels.lstsq, A, B)
    computed = driver != "gelsy" and A.shape[-2] > A.shape[-1], driver != "gels", driver in ("gelss", "gelsd")
    return solution, *(x if kept else Tensor([], x.dtype) for x, kept in zip(extras, computed, strict=True))
