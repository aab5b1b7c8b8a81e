"""What Ascend's fused attention kernels compute.

A layout names the axes: B for the batch, S for the sequence, T for several sequences packed end to end, and H for N
heads of depth D. Several heads of the query may share one of the key.
"""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.attention import require_shape, split_heads
from msjax._kernels.long_attention import Method, by_cudnn, for_queries, suits_cudnn
from msjax._kernels.random import dropout, rescaled, unpacked_mask
from msjax._kernels.spec import Promote, accumulator_dtype, kernel, require_integers, require_rank

STATISTICS_WIDTH = 8


def packed_places(count: int, lengths: jax.Array) -> tuple[jax.Array, jax.Array]:
    """The sequence of each of `count` packed tokens, and its position there. Padding gets a sequence past the last."""
    return _places(jnp.arange(count, dtype=jnp.int32), lengths)


def _places(tokens: jax.Array, lengths: jax.Array) -> tuple[jax.Array, jax.Array]:
    ends = jnp.cumsum(lengths, dtype=jnp.int32)
    sequences = jnp.searchsorted(ends, tokens, side="right", method="compare_all").astype(jnp.int32)
    return sequences, tokens - jnp.pad(ends, (1, 0))[sequences]


def as_lengths(given: jax.Array | None, name: str, whole: int, cumulative: bool) -> jax.Array:
    if given is None:
        return jnp.full(1, whole, jnp.int32)
    require_integers(given, name)
    lengths = given.ravel().astype(jnp.int32)
    return jnp.diff(lengths, prepend=jnp.int32(0)) if cumulative else lengths


def _hidden_padded(
    rows: jax.Array, keys: int, query_lengths: jax.Array, key_lengths: jax.Array, mask: jax.Array | None
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """Which keys are hidden, how far ahead of its query each is, and how many more keys than queries there are."""
    columns = jnp.arange(keys, dtype=jnp.int32)
    query_lengths, key_lengths = query_lengths.reshape(-1, 1, 1, 1), key_lengths.reshape(-1, 1, 1, 1)
    hidden = (rows >= query_lengths) | (columns >= key_lengths)
    if mask is not None:
        hidden |= (mask[:, None] if mask.ndim == 3 else mask) != 0
    return hidden, columns - rows, key_lengths - query_lengths


def _hidden_packed(
    rows: jax.Array, keys: int, query_lengths: jax.Array, key_lengths: jax.Array, mask: jax.Array | None
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """As `_hidden_padded`. One mask serves each sequence, with the ends aligned, and goes on along its diagonals."""
    require_shape(key_lengths, "the keys' lengths", query_lengths.shape)
    sequences, rows = _places(rows, query_lengths)
    key_sequences, columns = packed_places(keys, key_lengths)
    hidden = (sequences != key_sequences) | (sequences == query_lengths.shape[0])
    surplus = (key_lengths - query_lengths).take(sequences, mode="clip")
    if mask is not None:
        require_rank(mask, 2, "attn_mask")
        excess = jnp.maximum(jnp.maximum(rows + surplus - mask.shape[0], columns - mask.shape[1]) + 1, 0)
        hidden |= mask[jnp.maximum(rows + surplus - excess, 0), jnp.maximum(columns - excess, 0)] != 0
    return hidden, columns - rows, surplus


def weighted(scores: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
    """The softmax, the largest score and the sum of exponentials. A row that is all -inf gets zeros."""
    peak = lax.stop_gradient(scores).max(-1, keepdims=True, initial=-jnp.inf)
    powers = jnp.exp(scores - jnp.where(peak == -jnp.inf, 0, peak))
    total = powers.sum(-1, keepdims=True)
    return powers / jnp.where(total == 0, 1, total), peak, total


def _to_heads(inputs: list[jax.Array], layout: str, heads: int) -> list[jax.Array]:
    """Query, key and value in the layout BNSD."""
    q, k, v = inputs
    if "H" in layout:
        q = split_heads(q, heads)
        k, v = [split_heads(x, max(k.shape[-1] // q.shape[-1], 1)) for x in (k, v)]
    order = layout.replace("H", "ND").replace("T", "BS")
    q, k, v = (jnp.einsum(f"{order}->BNSD", x[None] if "T" in layout else x) for x in (q, k, v))
    if q.shape[1] != heads or heads % k.shape[1]:
        raise ValueError(f"the query must have {heads} heads, and the key a divisor of that")
    return [q, *(jnp.repeat(x, heads // k.shape[1], 1) for x in (k, v))]


def _from_heads(x: jax.Array, layout: str) -> jax.Array:
    x = jnp.einsum(f"BNSD->{layout.replace('H', 'ND').replace('T', 'BS')}", x)
    x = lax.collapse(x, x.ndim - 2) if "H" in layout else x
    return x[0] if "T" in layout else x


@kernel(Promote.SAME, keep=["shift", "mask", "query_lengths", "key_lengths", "kept", "key"])
def fused_attention(
    inputs: list[jax.Array],
    shift: jax.Array | None,
    mask: jax.Array | None,
    query_lengths: jax.Array | None,
    key_lengths: jax.Array | None,
    kept: jax.Array | None,
    key: jax.Array | None,
    *,
    heads: int,
    layout: str,
    scale: float,
    scales_shift: bool,
    band: tuple[int, int] | None,
    aligns_ends: bool,
    drop: float,
    statistics: bool,
    method: Method,
) -> list[jax.Array]:
    """softmax(scale · q kᵀ + shift) v, and with `statistics` each query's largest score and sum of exponentials.

    A query sees the keys from `band[0]` behind it to `band[1]` ahead that `mask` leaves, and gets zeros if there are
    none. The lengths are running totals in the layout TND. Dropout follows the bits of `kept`, or else `key`.
    """
    q, k, v = _to_heads(inputs, layout, heads)
    queries, keys = q.shape[2], k.shape[2]
    is_packed, is_whole_batch = "T" in layout, query_lengths is None and key_lengths is None
    lengths = (
        as_lengths(query_lengths, "the queries' lengths", queries, layout == "TND"),
        as_lengths(key_lengths, "the keys' lengths", keys, layout == "TND"),
    )

    def hidden_from(rows: jax.Array, own_mask: jax.Array | None) -> jax.Array:
        hide = _hidden_packed if is_packed else _hidden_padded
        hidden, ahead, surplus = hide(rows, keys, *lengths, mask if is_packed else own_mask)
        if band is None:
            return hidden
        before, after = (min(tokens, queries + keys) for tokens in band)
        ahead -= surplus * aligns_ends
        return hidden | (ahead < -before) | (ahead > after)

    def attend(rows: jax.Array, key: jax.Array | None, q: jax.Array, *per_query: Any) -> list[jax.Array]:
        own_mask, added, own_kept = per_query
        scores = jnp.einsum("bnqd,bnkd->bnqk", q, k, preferred_element_type=accumulator_dtype(q)) * scale
        if added is not None:
            scores += added.astype(scores.dtype) * (scale if scales_shift else 1)
        scores = jnp.where(jnp.broadcast_to(hidden_from(rows, own_mask), scores.shape), -jnp.inf, scores)
        weights, peak, total = weighted(scores)
        if own_kept is not None:
            weights = rescaled(weights, own_kept, 1 - jnp.float32(1 - drop))
        elif key is not None:
            weights = dropout(weights, key, jnp.float32(drop))
        return [jnp.einsum("bnqk,bnkd->bnqd", weights.astype(v.dtype), v), peak, total]

    added = None if shift is None else shift[..., :queries, :keys]
    kept = None if kept is None else unpacked_mask(kept.ravel(), (*q.shape[:3], keys))
    output, peak, total = for_queries(attend, method, key, q, None if is_packed else mask, added, kept)
    if method is Method.CUDNN and is_whole_batch and shift is None and not drop:
        causal = band is not None and band[0] >= queries + keys and band[1] == 0 and queries == keys
        tokens_first = q.swapaxes(1, 2), k.swapaxes(1, 2), v.swapaxes(1, 2)
        if (mask is not None or band is None or causal) and suits_cudnn(method, *tokens_first):
            hidden = None if mask is None else hidden_from(jnp.arange(queries, dtype=jnp.int32)[:, None], mask)
            # The blocks then run only if the statistics are used.
            output = by_cudnn(*tokens_first, hidden, causal=causal, scale=scale).swapaxes(1, 2)
    output = _from_heads(output, layout)
    repeated = (jnp.repeat(x, STATISTICS_WIDTH, -1) for x in (peak, total) if statistics)
    return [output, *(_from_heads(x, "TND") if "T" in layout else x for x in repeated)]


def ring_attention_update(first: list[jax.Array], second: list[jax.Array], *, packed: bool) -> list[jax.Array]:
    """Merge two (output, largest score, sum of exponentials). The last two repeat their values along an extra axis."""
    for x, y in zip(first, second, strict=True):
        require_shape(y, "the second result", x.shape)
    outputs, peaks, sums = map(jnp.stack, zip(first, second, strict=True))
    peak = peaks.max(0)
    sums *= jnp.exp(peaks - jnp.where(peak == -jnp.inf, 0, peak))
    total = sums.sum(0)
    shares = (sums / jnp.where(total == 0, 1, total))[..., :1]  # neither block may have had a key to see
    if not packed:
        shares = jnp.einsum("kbnsd->ksbnd", shares)
        outputs = split_heads(outputs, shares.shape[3])
    return [(outputs * shares).sum(0).reshape(first[0].shape).astype(outputs.dtype), peak, total]
