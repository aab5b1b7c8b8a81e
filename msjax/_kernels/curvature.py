"""THOR's approximation of the curvature: for each layer, the second moments of its inputs and of its gradients."""

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.patches import patches_of
from msjax._kernels.spec import Products, exact, kernel
from msjax._kernels.windows import Padding, Sizes


def gram(x: jax.Array) -> jax.Array:
    """The sum of the outer products of the vectors along the last axis, in Float32."""
    rows = x.reshape(-1, x.shape[-1]).astype(jnp.float32)
    return rows.T @ rows


def patch_moments(x: jax.Array, *, window: Sizes, stride: Sizes, padding: Padding, dilation: Sizes) -> jax.Array:
    """The mean outer product of the patches of a batch's mean image."""
    patches = patches_of(x.astype(jnp.float32).mean(0), 0, window, stride, padding, dilation)
    rows = lax.collapse(lax.collapse(patches, 3), 0, 3).T
    return gram(rows) / len(rows)


def occurrences(ids: jax.Array, *, count: int) -> jax.Array:
    return jnp.zeros(count, jnp.float32).at[ids.ravel()].add(1)


@kernel(products=Products.EXACT)
def damped_inverse(moments: jax.Array, damping: jax.Array, *, block: int) -> jax.Array:
    """The inverses of the blocks on the diagonal of `moments + damping * I`, the last of which is padded."""
    count = -(-exact(len(moments)) // block)
    padded = jnp.pad(moments, (0, count * block - len(moments))).reshape(count, block, count, block)
    identity = jnp.eye(block, dtype=moments.dtype)
    blocks = jnp.einsum("bibj->bij", padded) + damping * identity
    return jax.vmap(lambda each: jax.scipy.linalg.solve(each, identity, assume_a="pos"))(blocks)


def _times_blocks(x: jax.Array, blocks: jax.Array) -> jax.Array:
    padded = jnp.pad(x, ((0, 0), (0, blocks.shape[0] * blocks.shape[1] - x.shape[1])))
    product = jnp.einsum("rbi,bij->rbj", padded.reshape(len(x), *blocks.shape[:2]), blocks)
    return lax.collapse(product, 1)[:, : x.shape[1]]


def preconditioned(gradient: jax.Array, left: jax.Array, right: jax.Array) -> jax.Array:
    """The gradient as a matrix, between two symmetric ones in blocks. `left` may be just a diagonal."""
    rows = _times_blocks(lax.collapse(gradient, 1).astype(right.dtype), right)
    rows = left[:, None] * rows if left.ndim == 1 else _times_blocks(rows.T, left).T
    return rows.reshape(gradient.shape).astype(gradient.dtype)
