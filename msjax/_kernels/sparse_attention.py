"""Attention in which each query sees keys of its own choice, and the two ways of making that choice.

The layouts are those of `fused_attention`. "PA_BSND" is a cache in blocks, which a table lists for each sequence.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.attention import require_shape
from msjax._kernels.fused_attention import STATISTICS_WIDTH, as_lengths, packed_places, weighted
from msjax._kernels.spec import Promote, accumulator_dtype, exact, kernel, require_integers, require_rank

_TOKENS_AT_ONCE = 32  # each gathers its keys
Given = jax.Array | None


class _Token(NamedTuple):
    sequence: jax.Array
    position: jax.Array
    seen: jax.Array
    """How many keys of its sequence it may see. Padding sees none."""


def _lengths(x: jax.Array, layout: str, given: Given, name: str) -> jax.Array:
    require_rank(x, 3 if layout == "TND" else 4, name)
    lengths = as_lengths(given, f"the lengths of the {name}", x.shape[1], layout == "TND")
    return jnp.broadcast_to(lengths, x.shape[:1]) if layout == "BSND" else lengths


def _flat(x: jax.Array, layout: str) -> jax.Array:
    return x if layout == "TND" else lax.collapse(x, 0, 2)


class _Sequences:
    """Where the queries and keys of each sequence lie."""

    def __init__(self, q: jax.Array, k: jax.Array, spans: list[Given], layouts: tuple[str, str], causal: bool) -> None:
        counts, self._totals = _lengths(q, layouts[0], spans[0], "query"), _lengths(k, layouts[1], spans[1], "key")
        require_shape(self._totals, "the keys' lengths", counts.shape)
        self._table, self._layout, self._size = spans[2], layouts[1], k.shape[layouts[1] != "TND"]
        self.longest = self._size * (1 if self._table is None else self._table.shape[1])
        if layouts[0] == "TND":
            sequences, positions = packed_places(len(q), counts)
        else:
            sequences, positions = jnp.indices(q.shape[:2], jnp.int32).reshape(2, -1)
        seen, later = self._totals.take(sequences, fill_value=0), counts.take(sequences, fill_value=0) - positions - 1
        self._tokens = _Token(sequences, positions, jnp.where(later < 0, 0, seen - later * causal))

    def gather(self, x: jax.Array, token: _Token, positions: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Each head's keys at its `positions`, as (heads, keys, depth), and which of them are hidden."""
        if self._table is not None:
            blocks = self._table.take(token.sequence, 0, mode="clip").take(positions // self._size, mode="clip")
            rows = blocks * self._size + positions % self._size
        elif self._layout == "TND":
            rows = (jnp.cumsum(self._totals) - self._totals).take(token.sequence, mode="clip") + positions
        else:
            rows = token.sequence * self._size + positions
        hidden, heads = (positions < 0) | (positions >= token.seen), jnp.arange(x.shape[-2], dtype=jnp.int32)[:, None]
        found = _flat(x, self._layout).at[rows, heads].get(mode="clip")
        return jnp.where(hidden[..., None], 0, found), hidden  # what is hidden may never have been written

    def map(self, function: Callable[..., Any], *arrays: Any) -> Any:
        """`function` of each token and its row of the `arrays`. The gradient gathers the keys again."""
        each = jax.checkpoint(lambda parts: function(*parts), prevent_cse=False)
        return lax.map(each, (self._tokens, *arrays), batch_size=min(_TOKENS_AT_ONCE, exact(len(self._tokens.seen))))


def _grouped(q: jax.Array, k: jax.Array) -> jax.Array:
    """Tokens' queries as (tokens, heads of the key, heads that share one, depth)."""
    if q.shape[1] % k.shape[-2] or q.shape[-1] != k.shape[-1]:
        raise ValueError("the query must have the depth of the key, and a multiple of its heads")
    return q.reshape(len(q), k.shape[-2], -1, q.shape[-1])


def _scores(query: jax.Array, keys: jax.Array) -> jax.Array:
    return jnp.einsum("ngd,nkd->ngk", query, keys, preferred_element_type=accumulator_dtype(query))


def _mixed(weights: jax.Array, values: jax.Array) -> jax.Array:
    return lax.collapse(jnp.einsum("ngk,nkd->ngd", weights.astype(values.dtype), values), 0, 2)


def _best(scores: jax.Array, count: int) -> tuple[jax.Array, jax.Array]:
    """The places of the highest scores, and those. Where too few are above -inf, the rest are -1."""
    missing = max(exact(count) - exact(scores.shape[-1]), 0)
    values, places = lax.top_k(jnp.pad(scores, ((0, 0), (0, missing)), constant_values=-jnp.inf), count)
    return jnp.where(values == -jnp.inf, -1, places), values


def _widened(x: jax.Array) -> jax.Array:
    return jnp.repeat(x.reshape(len(x), -1, 1), STATISTICS_WIDTH, -1)


@kernel(Promote.SAME, keep=["choices", "spans"])
def selected_attention(
    queries: list[jax.Array],
    keys: list[jax.Array],
    v: jax.Array,
    choices: jax.Array,
    spans: list[Given],
    *,
    layouts: tuple[str, str],
    block: int,
    scale: float,
    causal: bool,
    heads_first: bool,
) -> list[jax.Array]:
    """The attention to the chosen blocks of keys, the largest score and the sum of exponentials.

    The scores of several `queries` and `keys` add up. `spans` has the lengths of both, and the table of a cache.
    """
    q, k = queries[0], keys[0]
    sequences = _Sequences(q, k, spans, layouts, causal)
    require_integers(choices, "indices")
    require_shape(choices, "the indices", (*q.shape[:-2], k.shape[-2], choices.shape[-1]))
    for x in (*keys, v):
        require_shape(x, "each key and value", (*k.shape[:-1], x.shape[-1]))

    def attend(token: _Token, parts: list[jax.Array], blocks: jax.Array) -> list[jax.Array]:
        positions = lax.collapse(blocks[..., None] * block + jnp.arange(block, dtype=jnp.int32), 1)
        values, hidden = sequences.gather(v, token, positions)
        scores = sum(
            _scores(part, sequences.gather(x, token, positions)[0]) for part, x in zip(parts, keys, strict=True)
        )
        weights, peak, total = weighted(jnp.where(hidden[:, None], -jnp.inf, scores * scale))
        return [_mixed(weights, values), peak[..., 0], total[..., 0]]

    grouped = [_grouped(_flat(part, layouts[0]), x) for part, x in zip(queries, keys, strict=True)]
    output, *statistics = sequences.map(attend, grouped, _flat(choices, layouts[0]).astype(jnp.int32))
    if heads_first:
        statistics = [x.reshape(*q.shape[:-2], *x.shape[1:]).swapaxes(-3, -2) for x in statistics]
    return [output.reshape(*q.shape[:-1], -1), *(statistics if heads_first else map(_widened, statistics))]


@kernel(Promote.SAME, keep=["spans"])
def lightning_indexer(
    q: jax.Array,
    k: jax.Array,
    weights: jax.Array,
    spans: list[Given],
    *,
    layouts: tuple[str, str],
    count: int,
    causal: bool,
) -> list[jax.Array]:
    """The keys with the highest weighted sum of relu(q kᵀ) over the heads, and those sums."""
    sequences = _Sequences(q, k, spans, layouts, causal)
    require_shape(weights, "weights", q.shape[:-1])
    positions = jnp.arange(sequences.longest, dtype=jnp.int32)[None]

    def choose(token: _Token, query: jax.Array, shares: jax.Array) -> tuple[jax.Array, jax.Array]:
        keys, hidden = sequences.gather(k, token, positions)
        scores = (jax.nn.relu(_scores(query, keys)) * shares.reshape(len(query), -1, 1)).sum(1)
        return _best(jnp.where(hidden, -jnp.inf, scores), count)

    places, values = sequences.map(choose, _grouped(_flat(q, layouts[0]), k), _flat(weights, layouts[0]))
    return [x.reshape(*q.shape[:-2], *x.shape[1:]) for x in (places, values.astype(q.dtype))]


@kernel(Promote.SAME, keep=["starts"])
def compress(x: jax.Array, weight: jax.Array, starts: jax.Array) -> jax.Array:
    """The weighted sum of the window of tokens at each start."""
    require_rank(x, 3)
    windows = x[starts[:, None] + jnp.arange(len(weight), dtype=jnp.int32)]
    return jnp.einsum("twnd,wn->tnd", windows, weight, preferred_element_type=accumulator_dtype(x)).astype(x.dtype)


@kernel(Promote.SAME, keep=["masks", "ends"])
def compressed_attention(
    inputs: list[jax.Array],
    masks: list[Given],
    ends: list[jax.Array],
    *,
    longest: tuple[int, int],
    strides: tuple[int, int],
    count: int,
    scale: float,
) -> list[jax.Array]:
    """The attention to compressed keys, the blocks that it favours, the largest score and the sum of exponentials.

    `masks` hide keys and force blocks. `ends` are those of the sequences of queries, keys and blocks, and the last two
    are at most so `longest`. `strides` says how many of the keys' strides a key and a block cover.
    """
    q, k, v = inputs
    sequences = _Sequences(q, k, [*ends[:2], None], ("TND", "TND"), causal=False)
    block_counts = as_lengths(ends[2], "the numbers of blocks", 0, True)
    positions, blocks = (jnp.arange(size, dtype=jnp.int32) for size in longest)
    overlaps = jnp.add.outer(*(jnp.arange(size, dtype=jnp.int32) for size in strides)).ravel()
    sources = (blocks[:, None] + 1) * strides[1] - overlaps

    def attend(token: _Token, query: jax.Array) -> list[jax.Array]:
        barred, forced = (
            False if mask is None else mask.take(token.position, 0, mode="clip")[:size] != 0
            for mask, size in zip(masks, longest, strict=True)
        )
        keys, hidden = sequences.gather(k, token, positions[None])
        weights, peak, total = weighted(jnp.where(hidden | barred, -jnp.inf, _scores(query, keys) * scale))
        shares = (
            lax.stop_gradient(weights).sum(1).at[:, sources].get(mode="fill", fill_value=0, wrap_negative_indices=False)
        )
        importance = jnp.where(forced, jnp.inf, shares.sum(-1))
        exists = blocks < block_counts.take(token.sequence, fill_value=0)
        chosen = _best(jnp.where(exists, importance, -jnp.inf), count)[0]
        return [_mixed(weights, sequences.gather(v, token, positions[None])[0]), chosen, peak, total]

    output, chosen, *statistics = sequences.map(attend, _grouped(q, k))
    return [output, chosen, *map(_widened, statistics)]
