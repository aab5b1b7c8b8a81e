"""Products of vectors, matrices and tensors."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.spec import Promote, exact, kernel, normalize_axes, normalize_axis


@kernel(Promote.SAME)
def matmul(x: jax.Array, y: jax.Array, *, transpose_x: bool = False, transpose_y: bool = False) -> jax.Array:
    left, right = x.mT if transpose_x else x, y.mT if transpose_y else y
    if not left.ndim or not right.ndim or left.shape[-1] != right.shape[-min(2, right.ndim)]:
        raise ValueError(f"the shapes {left.shape} and {right.shape} cannot be multiplied")
    if min(x.ndim, y.ndim) == 1 or not (transpose_x or transpose_y):
        return left @ right
    # Unlike `left @ right`, this makes no transposed copy.
    return jnp.einsum(f"...{'ji' if transpose_x else 'ij'},...{'kj' if transpose_y else 'jk'}->...ik", x, y)


@kernel(Promote.SAME)
def dense(x: jax.Array, weight: jax.Array, bias: jax.Array | None) -> jax.Array:
    if not x.ndim or weight.ndim not in (1, 2) or x.shape[-1] != weight.shape[-1]:
        raise ValueError(f"an input of shape {x.shape} does not fit a weight of shape {weight.shape}")
    # Unlike `x @ weight.T`, this makes no transposed copy of the weight.
    y = lax.dot_general(x, weight, (((x.ndim - 1,), (weight.ndim - 1,)), ((), ())))
    return y if bias is None else y + jnp.broadcast_to(bias, y.shape)


@kernel(Promote.COMMON)
def addmm(
    x: jax.Array, left: jax.Array, right: jax.Array, beta: jax.Array, alpha: jax.Array, *, sum_batch: bool = False
) -> jax.Array:
    product = matmul(left, right)
    return beta * x + alpha * (product.sum(0).astype(x.dtype) if sum_batch else product)


@kernel(Promote.COMMON)
def tensordot(x: jax.Array, y: jax.Array, *, axes: tuple[tuple[int, ...], ...], batched: bool = False) -> jax.Array:
    """With `batched`, the first axes are matched up instead of being combined freely."""
    left, right = (normalize_axes(own, z.ndim, "axes") if own else () for own, z in zip(axes, (x, y), strict=True))
    if [x.shape[i] for i in left] != [y.shape[i] for i in right]:
        raise ValueError(f"the axes {left} and {right}, which are summed over, must have the same sizes")
    if batched and (0 in left + right or x.shape[0] != y.shape[0]):
        raise ValueError("the first axes must have one size, and must not be in 'axes'")
    batch = (0,) if batched else ()
    return lax.dot_general(x, y, ((left, right), (batch, batch)))


@kernel(Promote.COMMON)
def vecdot(x: jax.Array, y: jax.Array, *, axis: int) -> jax.Array:
    product = x.conj() * y
    return product.sum(normalize_axes(axis, product.ndim)).astype(x.dtype)


@kernel(Promote.COMMON)
def outer(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.outer(x, y)


@kernel(Promote.COMMON, axes_decide=True)
def kron(x: jax.Array, y: jax.Array) -> jax.Array:
    return jnp.kron(x, y)


@kernel(Promote.COMMON)
def cross(x: jax.Array, y: jax.Array, *, axes: tuple[int, int, int]) -> jax.Array:
    """`axes` are those of the two inputs and of the result. A vector of two elements lies in the plane z = 0."""
    x, y = (jnp.moveaxis(z, normalize_axis(axis, z.ndim), -1) for z, axis in zip((x, y), axes, strict=False))
    if not {x.shape[-1], y.shape[-1]} <= {2, 3}:
        raise ValueError(f"the vectors must have 2 or 3 elements, but have {x.shape[-1]} and {y.shape[-1]}")
    left, right = (jnp.pad(z, [(0, 0)] * (z.ndim - 1) + [(0, 3 - z.shape[-1])]) for z in (x, y))
    product = jnp.cross(left, right)
    return product[..., 2] if x.shape[-1] == y.shape[-1] == 2 else jnp.moveaxis(product, -1, axes[2])


@kernel(Promote.COMMON)
def einsum(operands: Sequence[jax.Array], *, equation: str) -> jax.Array:
    for size in (size for x in operands for size in x.shape) if len(operands) > 2 else ():
        exact(size)  # the order of the products depends on them
    return jnp.einsum(equation, *operands)


@kernel(Promote.COMMON)
def multi_dot(operands: Sequence[jax.Array]) -> jax.Array:
    return jnp.linalg.multi_dot(operands)


def trace(x: jax.Array, *, dtype: np.dtype, offset: int = 0, axes: tuple[int, int] = (0, 1)) -> jax.Array:
    return jnp.diagonal(x, offset, *axes).astype(dtype).sum(-1).astype(dtype)


@kernel(Promote.SAME)
def tridiagonal_matmul(upper: jax.Array, main: jax.Array, lower: jax.Array, rhs: jax.Array) -> jax.Array:
    if {upper.shape, main.shape, lower.shape} != {(*rhs.shape[:-2], 1, *rhs.shape[-2:-1])}:
        raise ValueError(f"each diagonal must have the shape (..., 1, M), for a right side of shape {rhs.shape}")
    product = (main.mT * rhs).at[..., :-1, :].add((upper.mT[..., :-1, :]) * rhs[..., 1:, :])
    return product.at[..., 1:, :].add(lower.mT[..., 1:, :] * rhs[..., :-1, :])
