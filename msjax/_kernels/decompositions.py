"""Factorisations of matrices, and the solves and inverses built on them. Leading dimensions are batches."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import jax.scipy.linalg
import numpy as np
from jax import lax

from msjax._kernels.norms import matrix_norm
from msjax._kernels.reduction import Pair
from msjax._kernels.spec import Products, Promote, accumulator_dtype, kernel, long_dtype


def _on_matrices(*, square: bool, keep: tuple[str, ...] = (), wide: bool = False) -> Callable[..., Callable[..., Any]]:
    """Declare a kernel whose first operand holds matrices. LAPACK has no half precision, so it gets Float32."""

    def declare(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def run(a: jax.Array, *others: jax.Array | None, **settings: Any) -> Any:
            if a.ndim < 2 or (square and a.shape[-1] != a.shape[-2]):
                raise ValueError(f"the input must hold {'square ' * square}matrices, but has shape {a.shape}")
            precise = accumulator_dtype(a)
            operands = jax.tree.map(lambda x: x.astype(precise) if x.dtype == a.dtype else x, (a, *others))
            return jax.tree.map(
                lambda x: x.astype(a.dtype) if x.dtype == precise else x, function(*operands, **settings)
            )

        return kernel(Promote.FLOAT, keep=keep, wide=wide, products=Products.EXACT)(run)

    return declare


def _adjoint(a: jax.Array) -> jax.Array:
    return a.mT.conj()


def _paired(a: jax.Array, b: jax.Array) -> Pair:
    """The two sides of a system, with their batches broadcast. A right side of lower rank becomes columns."""
    columns = b[..., None] if _holds_vectors(a, b) else b
    if columns.ndim < 2 or a.shape[-2] != columns.shape[-2]:
        raise ValueError(f"a right side of shape {b.shape} does not fit matrices of shape {a.shape}")
    batch = jnp.broadcast_shapes(a.shape[:-2], columns.shape[:-2])
    return jnp.broadcast_to(a, batch + a.shape[-2:]), jnp.broadcast_to(columns, batch + columns.shape[-2:])


def _holds_vectors(a: jax.Array, b: jax.Array) -> bool:
    return b.ndim == 1 or b.shape == a.shape[:-1]


def _solving(solve: Callable[[jax.Array, jax.Array], jax.Array], a: jax.Array, b: jax.Array) -> jax.Array:
    solution = solve(*_paired(a, b))
    return solution[..., 0] if _holds_vectors(a, b) else solution


@_on_matrices(square=True)
def inverse(a: jax.Array, *, adjoint: bool = False) -> jax.Array:
    return jnp.linalg.inv(_adjoint(a) if adjoint else a)


@_on_matrices(square=False, keep=("atol", "rtol"))
def pinv(a: jax.Array, atol: jax.Array | None, rtol: jax.Array | None, *, hermitian: bool) -> jax.Array:
    if hermitian:
        a = jnp.tril(a) + _adjoint(jnp.tril(a, -1))
    if atol is None and rtol is None:
        return jnp.linalg.pinv(a, max(a.shape[-2:]) * jnp.finfo(a.dtype).eps)
    # JAX's `pinv` cannot be differentiated when its tolerance is an operand.
    u, s, vh = jnp.linalg.svd(a, full_matrices=False)
    absolute, relative = (0 if bound is None else bound.astype(s.dtype)[..., None] for bound in (atol, rtol))
    kept = s > jnp.maximum(absolute, relative * s[..., :1])
    return _adjoint(vh) * (kept / jnp.where(kept, s, 1))[..., None, :] @ _adjoint(u)


@_on_matrices(square=True)
def det(a: jax.Array) -> jax.Array:
    return jnp.linalg.det(a)


@_on_matrices(square=True)
def slogdet(a: jax.Array) -> Pair:
    sign, logarithm = jnp.linalg.slogdet(a)
    return sign, logarithm.astype(a.dtype)


@_on_matrices(square=True)
def logdet(a: jax.Array) -> jax.Array:
    sign, logarithm = slogdet(a)
    return jnp.log(sign) + logarithm


@_on_matrices(square=False)
def cond(a: jax.Array, *, p: float | str) -> jax.Array:
    if p in (2, -2):
        return jnp.linalg.cond(a, p)
    first, second = (matrix_norm(side, axis=(-2, -1), keepdims=False, p=p) for side in (a, inverse(a)))
    return first * second


def matrix_power(a: jax.Array, *, n: int) -> jax.Array:
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        raise ValueError(f"the input must hold square matrices, but has shape {a.shape}")
    if n < 0 and not jnp.issubdtype(a.dtype, jnp.inexact):
        raise ValueError(f"'n' must not be negative for a matrix of integers, but got {n}")
    return jnp.linalg.matrix_power(inverse(a) if n < 0 else a, abs(n))


@_on_matrices(square=True)
def matrix_exp(a: jax.Array) -> jax.Array:
    return jax.scipy.linalg.expm(a)


@_on_matrices(square=True)
def solve(a: jax.Array, b: jax.Array, *, adjoint: bool) -> jax.Array:
    return _solving(jnp.linalg.solve, _adjoint(a) if adjoint else a, b)


@_on_matrices(square=True)
def solve_triangular(a: jax.Array, b: jax.Array, *, lower: bool, trans: int, unit: bool) -> jax.Array:
    """`trans` is 0 for the matrix itself, 1 for its transpose and 2 for its adjoint."""
    solve = functools.partial(jax.scipy.linalg.solve_triangular, trans=trans, lower=lower, unit_diagonal=unit)
    return _solving(solve, a, b)


@_on_matrices(square=False, wide=True)
def lstsq(a: jax.Array, b: jax.Array) -> tuple[jax.Array, ...]:
    """The solution of least norm, the squared residuals, the rank, and the singular values."""
    solution = _solving(lambda left, right: pinv(left, None, None, hermitian=False) @ right, a, b)
    left, right = _paired(a, b)
    errors = left @ (solution[..., None] if _holds_vectors(a, b) else solution) - right
    singular = jnp.linalg.svdvals(a)
    rank = (singular > singular[..., :1] * max(a.shape[-2:]) * jnp.finfo(a.dtype).eps).sum(-1, long_dtype())
    return solution, (errors * errors.conj()).real.sum(-2), rank, singular


@_on_matrices(square=False, keep=("weight",))
def ridge(a: jax.Array, b: jax.Array, weight: jax.Array) -> jax.Array:
    """The x of least norm among those that minimise ‖a @ x - b‖² + weight · ‖x‖²."""
    penalty = jnp.sqrt(weight).astype(a.dtype) * jnp.eye(a.shape[-1], dtype=a.dtype)
    stacked = jnp.concatenate([a, jnp.broadcast_to(penalty, a.shape[:-2] + penalty.shape)], -2)
    return jnp.linalg.pinv(stacked)[..., : a.shape[-2]] @ b


@_on_matrices(square=False)
def tridiagonal_solve(diagonals: jax.Array, b: jax.Array) -> jax.Array:
    if diagonals.shape != (*b.shape[:-2], 3, *b.shape[-2:-1]):
        raise ValueError(f"the diagonals must have the shape (..., 3, M), for a right side of shape {b.shape}")
    upper, main, lower = jnp.unstack(diagonals, axis=-2)
    return lax.linalg.tridiagonal_solve(lower.at[..., 0].set(0), main, upper.at[..., -1].set(0), b)


@_on_matrices(square=False)
def lu(a: jax.Array) -> tuple[jax.Array, ...]:
    """The packed factors, the pivots, and the order of rows that those make."""
    return tuple(lax.linalg.lu(a))


@_on_matrices(square=True)
def cholesky(a: jax.Array, *, upper: bool) -> jax.Array:
    return jnp.linalg.cholesky(a, upper=upper)


@_on_matrices(square=True)
def cholesky_solve(factor: jax.Array, b: jax.Array | None, *, upper: bool) -> jax.Array:
    """With no right side, the inverse."""
    if b is None:
        b = jnp.broadcast_to(jnp.eye(factor.shape[-1], dtype=factor.dtype), factor.shape)
    return _solving(lambda left, right: jax.scipy.linalg.cho_solve((left, not upper), right), factor, b)


@_on_matrices(square=False)
def lu_factor(a: jax.Array) -> Pair:
    """Both triangles in one matrix, and the row swapped with each row, counted from 0."""
    packed, pivots, _ = lax.linalg.lu(a)
    return packed, pivots


@_on_matrices(square=False, keep=("pivots",))
def lu_unpack(packed: jax.Array, pivots: jax.Array, *, first_row: int) -> tuple[jax.Array, ...]:
    rows, size = packed.shape[-2], min(packed.shape[-2:])
    if pivots.shape != (*packed.shape[:-2], size):
        raise ValueError(f"the pivots must have shape {(*packed.shape[:-2], size)}")
    order = lax.linalg.lu_pivots_to_permutation(pivots.astype(np.int32) - first_row, rows)
    lower = jnp.tril(packed[..., :size], -1) + jnp.eye(rows, size, dtype=packed.dtype)
    return jax.nn.one_hot(order, rows, dtype=packed.dtype).mT, lower, jnp.triu(packed[..., :size, :])


@_on_matrices(square=True, keep=("pivots",))
def lu_solve(packed: jax.Array, pivots: jax.Array, b: jax.Array, *, first_row: int, trans: int = 0) -> jax.Array:
    if pivots.shape != packed.shape[:-1]:
        raise ValueError(f"the pivots must have shape {packed.shape[:-1]}")

    def solve(left: jax.Array, right: jax.Array) -> jax.Array:
        swaps = jnp.broadcast_to(pivots.astype(np.int32) - first_row, left.shape[:-1])
        return jax.scipy.linalg.lu_solve((left, swaps), right, trans)

    return _solving(solve, packed, b)


@_on_matrices(square=False)
def qr(a: jax.Array, *, complete: bool) -> Pair:
    return lax.linalg.qr(a, full_matrices=complete)


@_on_matrices(square=False)
def geqrf(a: jax.Array) -> Pair:
    reflectors, scales = jnp.linalg.qr(a, "raw")
    return reflectors.mT, scales


@_on_matrices(square=False)
def orgqr(reflectors: jax.Array, scales: jax.Array) -> jax.Array:
    return lax.linalg.householder_product(reflectors, scales)


@_on_matrices(square=False)
def ormqr(reflectors: jax.Array, scales: jax.Array, other: jax.Array, *, left: bool, transpose: bool) -> jax.Array:
    missing = reflectors.shape[-2] - reflectors.shape[-1]
    q = orgqr(
        lax.pad(reflectors, jnp.zeros((), other.dtype), [(0, 0, 0)] * (reflectors.ndim - 1) + [(0, missing, 0)]), scales
    )
    q = _adjoint(q) if transpose else q
    return q @ other if left else other @ q


@_on_matrices(square=False)
def svd(a: jax.Array, *, full_matrices: bool) -> tuple[jax.Array, ...]:
    u, s, vh = jnp.linalg.svd(a, full_matrices=full_matrices and a.shape[-1] != a.shape[-2])
    return s, u, _adjoint(vh)


@_on_matrices(square=False)
def svdvals(a: jax.Array) -> jax.Array:
    return jnp.linalg.svdvals(a)


@_on_matrices(square=True)
def eig(a: jax.Array) -> Pair:
    values, vectors = jnp.linalg.eig(a)
    return values, vectors


@_on_matrices(square=True)
def eigvals(a: jax.Array) -> jax.Array:
    return jnp.linalg.eigvals(a)


@_on_matrices(square=True)
def eigh(a: jax.Array, *, lower: bool) -> Pair:
    half = jnp.tril(a, -1) if lower else jnp.triu(a, 1)
    values, vectors = jnp.linalg.eigh(half + _adjoint(half) + jnp.triu(jnp.tril(a)))
    return values, vectors
