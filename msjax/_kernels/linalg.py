"""Products of matrices, and linear algebra."""

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.spec import Promote, kernel


@kernel(Promote.SAME)
def matmul(x: jax.Array, y: jax.Array, *, transpose_x: bool = False, transpose_y: bool = False) -> jax.Array:
    left, right = x.mT if transpose_x else x, y.mT if transpose_y else y
    if not left.ndim or not right.ndim or left.shape[-1] != right.shape[-min(2, right.ndim)]:
        raise ValueError(f"the shapes {left.shape} and {right.shape} cannot be multiplied")
    return left @ right


@kernel(Promote.SAME)
def dense(x: jax.Array, weight: jax.Array, bias: jax.Array | None) -> jax.Array:
    if not x.ndim or weight.ndim not in (1, 2) or x.shape[-1] != weight.shape[-1]:
        raise ValueError(f"an input of shape {x.shape} does not fit a weight of shape {weight.shape}")
    # Unlike `x @ weight.T`, this makes no transposed copy of the weight.
    y = lax.dot_general(x, weight, (((x.ndim - 1,), (weight.ndim - 1,)), ((), ())))
    return y if bias is None else y + jnp.broadcast_to(bias, y.shape)
