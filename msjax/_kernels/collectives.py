"""What each rank or device computes around an exchange."""

import functools
import itertools

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.spec import precise


def constrain(x: jax.Array, *, sharding: jax.sharding.Sharding) -> jax.Array:
    return lax.with_sharding_constraint(x, sharding)


def kept_if(x: jax.Array, keep: jax.Array) -> jax.Array:
    return jnp.where(keep, x, jnp.zeros_like(x))


@jax.custom_jvp
def _with_slope_of(value: jax.Array, source: jax.Array) -> jax.Array:
    return value


_with_slope_of.defjvp(lambda primals, tangents: (primals[0], tangents[1]))


def with_slope_of(value: jax.Array, source: jax.Array) -> jax.Array:
    return _with_slope_of(value, source)


def combine(stacked: jax.Array, *, op: str) -> jax.Array:
    """The reduction over the ranks. Each rank that ties for an extreme gets the whole gradient."""
    if op == "sum":
        return stacked.sum(0, stacked.dtype)
    if op == "avg":
        return precise(stacked).mean(0).astype(stacked.dtype)
    if op == "prod":
        return stacked.prod(0, stacked.dtype)
    extreme = lax.stop_gradient(stacked.max(0) if op == "max" else stacked.min(0))
    return _with_slope_of(extreme, kept_if(stacked, stacked == extreme).sum(0, stacked.dtype))


def repeated(x: jax.Array, *, count: int) -> jax.Array:
    return jnp.broadcast_to(x, (count, *x.shape))


def padded_rows(pieces: list[jax.Array], *, width: int) -> jax.Array:
    return jnp.stack([jnp.pad(piece.ravel(), (0, width - piece.size)) for piece in pieces])


def packed(arrays: list[jax.Array], *, dtype: jnp.dtype) -> jax.Array:
    return jnp.concatenate([array.ravel().astype(dtype) for array in arrays])


def unpacked(flat: jax.Array, likes: list[jax.Array], *, divisor: int) -> list[jax.Array]:
    ends = list(itertools.accumulate(like.size for like in likes))
    pieces = jnp.split(flat if divisor == 1 else flat / divisor, ends[:-1])
    return [piece.reshape(like.shape).astype(like.dtype) for piece, like in zip(pieces, likes, strict=True)]


def adaptive_sum(stacked: jax.Array) -> jax.Array:
    """AdaSum of the rows, pair by pair: orthogonal ones add up, and parallel ones are averaged."""
    rows = precise(stacked).reshape(stacked.shape[0], -1)
    dot = functools.partial(jnp.einsum, "ij,ij->i", precision="highest")
    while rows.shape[0] > 1:
        left, right = rows[::2], rows[1::2]
        overlap = dot(left, right)
        shares = [1 - overlap / jnp.maximum(2 * dot(row, row), jnp.finfo(row.dtype).tiny) for row in (left, right)]
        rows = shares[0][:, None] * left + shares[1][:, None] * right
    return rows.reshape(stacked.shape[1:]).astype(stacked.dtype)
