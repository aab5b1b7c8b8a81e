"""Attention in memory that grows only linearly with the length: a block of queries at a time, or by cuDNN."""

import enum
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.random import fold_in
from msjax._kernels.spec import exact

_BLOCK = 256  # queries


class Method(enum.Enum):
    """How attention is computed. The caller chooses, since a kernel may not know its sizes or its device."""

    WHOLE = enum.auto()
    BLOCKS = enum.auto()
    CUDNN = enum.auto()  # where it takes the arguments, and otherwise blocks


def for_queries(
    attend: Callable[..., Any], method: Method, key: jax.Array | None, q: jax.Array, *per_query: Any
) -> Any:
    """`attend(rows, key, q, *per_query)`, where `rows` is a column of the queries' positions.

    In all arrays and results the queries lie along the last axis but one. An array that has only one row serves all.
    """
    rows = jnp.arange(q.shape[-2], dtype=jnp.int32)[:, None]
    if method is Method.WHOLE:
        return attend(rows, key, q, *per_query)
    queries = exact(q.shape[-2])
    count = -(-queries // _BLOCK)
    size = -(-queries // count)
    operands, structure = jax.tree.flatten((rows, q, *per_query))

    def cut(x: jax.Array) -> jax.Array | None:
        if x.ndim < 2 or x.shape[-2] == 1:
            return None
        if x.shape[-2] != queries:
            raise ValueError(f"a mask or bias of shape {x.shape} does not fit {queries} queries")
        x = jnp.pad(x, [*[(0, 0)] * (x.ndim - 2), (0, count * size - queries), (0, 0)])
        return jnp.moveaxis(x.reshape(*x.shape[:-2], count, size, x.shape[-1]), -3, 0)

    def attend_block(parts: list[jax.Array | None]) -> Any:
        rows, *others = jax.tree.unflatten(
            structure, [x if part is None else part for x, part in zip(operands, parts, strict=True)]
        )
        return attend(rows, None if key is None else fold_in(key, rows[0, 0]), *others)

    def joined(x: jax.Array) -> jax.Array:
        return jnp.moveaxis(x, 0, -3).reshape(*x.shape[1:-2], count * size, x.shape[-1])[..., :queries, :]

    # The gradient computes each block's weights again.
    return jax.tree.map(joined, lax.map(jax.checkpoint(attend_block, prevent_cse=False), list(map(cut, operands))))


def suits_cudnn(method: Method, q: jax.Array, k: jax.Array, v: jax.Array) -> bool:
    """For arrays of shape (batch, length, heads, depth)."""
    if method is not Method.CUDNN or q.dtype not in (jnp.float16, jnp.bfloat16) or k.shape != v.shape:
        return False
    queries, keys, depth = map(exact, (q.shape[1], k.shape[1], q.shape[3]))
    return depth <= 128 and depth % 8 == 0 and queries % 2 == 0 and keys % 2 == 0 and q.shape[0] == k.shape[0]


def by_cudnn(
    q: jax.Array, k: jax.Array, v: jax.Array, hidden: jax.Array | None, *, causal: bool, scale: float
) -> jax.Array:
    """`hidden` broadcasts to (batch, heads, queries, keys). A query that sees no key gets zeros."""
    if hidden is None:
        return jax.nn.dot_product_attention(q, k, v, scale=scale, is_causal=causal, implementation="cudnn")
    hidden = hidden | (~jnp.tri(q.shape[1], k.shape[1], dtype=bool) if causal else False)
    hidden = jnp.broadcast_to(hidden, jnp.broadcast_shapes(hidden.shape, (1, 1, q.shape[1], k.shape[1])))
    blind = hidden.all(-1, keepdims=True)
    values = jax.nn.dot_product_attention(q, k, v, mask=blind | ~hidden, scale=scale, implementation="cudnn")
    return jnp.where(blind.swapaxes(1, 2), 0, values)
