"""Attention to a cache of keys and values that lies in blocks: (blocks, tokens in a block, heads, depth)."""

import math

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.fused_attention import packed_places
from msjax._kernels.scores import softmax
from msjax._kernels.spec import Promote, accumulator_dtype, kernel, require_integers, require_rank

_TOKENS_AT_ONCE = 32  # each gathers its whole context


@kernel(Promote.SAME, keep=["slots"])
def write_slots(cache: jax.Array, x: jax.Array, slots: jax.Array) -> jax.Array:
    """`cache` with each token of `x` in its slot. A negative slot marks padding."""
    require_integers(slots, "slot_mapping")
    flat = lax.collapse(cache, 0, 2)
    if x.size != slots.size * math.prod(flat.shape[1:]):
        raise ValueError(f"there must be one slot for each token, and a token must have the shape {flat.shape[1:]}")
    tokens, slots = x.reshape(slots.size, *flat.shape[1:]), slots.ravel()
    return flat.at[jnp.where(slots < 0, len(flat), slots)].set(tokens, mode="drop").reshape(cache.shape)


def _fitted(bias: jax.Array, tokens: int, width: int) -> jax.Array:
    """A bias for each token's context, as (tokens, 1 or heads, width)."""
    if bias.ndim == 4:
        bias = lax.collapse(bias.swapaxes(1, 2), 0, 2)
    bias = bias[:, None] if bias.ndim == 2 else bias
    bias = jnp.pad(bias[..., :width], ((0, 0), (0, 0), (0, max(width - bias.shape[-1], 0))))
    return jnp.broadcast_to(bias, (tokens, *bias.shape[1:]))


@kernel(Promote.SAME, keep=["tables", "lengths", "query_lengths", "biases"])
def paged_attention(
    q: jax.Array,
    key_cache: jax.Array,
    value_cache: jax.Array,
    tables: jax.Array,
    lengths: jax.Array,
    query_lengths: jax.Array | None,
    biases: list[jax.Array],
    *,
    heads: int,
    key_heads: int,
    scale: float,
    causal: bool,
    value_depth: int,
) -> jax.Array:
    """Each row of `tables` lists the blocks of one sequence. Without `query_lengths`, all have equally many queries.

    If `value_depth` is not 0, only so many features of each value count.
    """
    require_rank(tables, 2, "block_tables")
    require_integers(tables, "block_tables")
    require_integers(lengths, "context_lens")
    if not all(jnp.issubdtype(bias.dtype, jnp.floating) for bias in biases):
        raise TypeError("a mask is added to the scores, and must hold floating-point numbers")
    depth, width = math.prod(key_cache.shape[2:]) // key_heads, tables.shape[1] * key_cache.shape[1]
    if heads % key_heads or (q.shape[-1] != heads * depth and q.shape[-2:] != (heads, depth)):
        raise ValueError(f"the query must have {heads} heads of depth {depth}, a multiple of the cache's {key_heads}")
    if value_depth > math.prod(value_cache.shape[2:]) // key_heads:
        raise ValueError(f"the cached values have fewer features than 'mla_v_dim', {value_depth}")
    queries = q.reshape(-1, key_heads, heads // key_heads, depth)
    if query_lengths is None:
        if len(queries) % tables.shape[0]:
            raise ValueError(
                f"{len(queries)} queries cannot belong to {tables.shape[0]} sequences without 'q_seq_lens'"
            )
        query_lengths = jnp.full(tables.shape[0], len(queries) // tables.shape[0], jnp.int32)
    lengths, query_lengths = (x.reshape(tables.shape[0]).astype(jnp.int32) for x in (lengths, query_lengths))
    sequences, positions = packed_places(len(queries), query_lengths)
    seen = lengths.take(sequences, fill_value=0)
    if causal:
        seen = jnp.minimum(seen, seen - query_lengths.take(sequences, fill_value=0) + positions + 1)

    def attend_one(token: tuple[jax.Array, jax.Array, jax.Array, list[jax.Array]]) -> jax.Array:
        query, blocks, count, added = token
        visible = jnp.arange(width, dtype=jnp.int32) < count
        k, v = (  # what lies beyond the context may never have been written
            jnp.where(visible[:, None, None], x.take(blocks, 0, mode="clip").reshape(width, key_heads, -1), 0)
            for x in (key_cache, value_cache)
        )
        scores = jnp.einsum("ngd,knd->ngk", query, k, preferred_element_type=accumulator_dtype(q)) * scale
        scores = sum((bias.astype(scores.dtype) for bias in added), scores.reshape(heads, width))
        weights = softmax(jnp.where(visible, scores, -jnp.inf), -1).astype(v.dtype)
        return jnp.einsum("ngk,knd->ngd", weights.reshape(key_heads, -1, width), v[..., : value_depth or None])

    each = queries, tables.take(sequences, 0, mode="clip"), seen, [_fitted(b, len(queries), width) for b in biases]
    few = len(queries) <= _TOKENS_AT_ONCE
    values = jax.vmap(attend_one)(each) if few else lax.map(attend_one, each, batch_size=_TOKENS_AT_ONCE)
    return values.reshape(*q.shape[:-1], q.shape[-1] // depth * values.shape[-1])
