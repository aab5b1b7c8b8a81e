"""Mixtures of experts: choosing experts, sorting tokens by them, their products, and merging the results."""

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.attention import require_shape
from msjax._kernels.spec import accumulator_dtype, precise, require_integers, require_rank


def _order(experts: jax.Array) -> jax.Array:
    return jnp.argsort(experts.ravel(), stable=True).astype(jnp.int32)


def _inverse(order: jax.Array) -> jax.Array:
    return jnp.zeros_like(order).at[order].set(jnp.arange(order.shape[0], dtype=order.dtype))


def _rows(x: jax.Array, indices: jax.Array) -> jax.Array:
    """An index outside `x` marks a dropped token, which gets zeros."""
    return x.take(jnp.where(indices < 0, x.shape[0], indices), 0, fill_value=0)


def _choices(tokens: jax.Array, experts: jax.Array) -> int:
    require_rank(tokens, 2, "tokens")
    require_integers(experts, "the experts")
    if experts.ndim not in (1, 2) or experts.shape[0] != tokens.shape[0]:
        raise ValueError(f"the experts must have one row for each of the {tokens.shape[0]} tokens")
    return experts.shape[1] if experts.ndim == 2 else 1


def permute_tokens(tokens: jax.Array, experts: jax.Array, *, limit: int) -> list[jax.Array]:
    """A copy of each token for each of its experts, sorted by expert and cut to `limit`, and each copy's row."""
    choices, order = _choices(tokens, experts), _order(experts)
    return [tokens[order[: limit or None] // choices], _inverse(order)]


def count_tokens(experts: jax.Array, *, count: int, cumulative: bool) -> jax.Array:
    counts = jnp.zeros(count, jnp.int32).at[experts.ravel()].add(1, mode="drop")
    return jnp.cumsum(counts, dtype=jnp.int32) if cumulative else counts


def permute_to_capacity(tokens: jax.Array, experts: jax.Array, *, count: int, capacity: int) -> list[jax.Array]:
    """Each expert's first `capacity` tokens, padded with zeros, and each copy's row, or -1 if it is dropped."""
    choices, chosen = _choices(tokens, experts), experts.ravel().astype(jnp.int32)
    starts = jnp.pad(count_tokens(chosen, count=count, cumulative=True), (1, 0))
    turns = _inverse(_order(chosen)) - starts[chosen]
    rows = jnp.where(turns < capacity, chosen * capacity + turns, count * capacity)
    spread = jnp.zeros((count * capacity, tokens.shape[1]), tokens.dtype)
    spread = spread.at[rows].set(jnp.repeat(tokens, choices, 0), mode="drop")
    return [spread.reshape(count, capacity, -1), jnp.where(turns < capacity, rows, -1)]


def permute_numbered(tokens: jax.Array, numbers: jax.Array, experts: jax.Array, *, limit: int) -> list[jax.Array]:
    """`permute_tokens` where copy number n is of the token n modulo their count, and the sorted experts."""
    require_shape(numbers, "row_idx", experts.shape)
    choices, order = _choices(tokens, experts), _order(experts)
    sources = numbers.ravel()[order]
    return [tokens[sources[: limit * choices] % tokens.shape[0]], _inverse(sources), experts.ravel()[order]]


def unpermute_tokens(permuted: jax.Array, rows: jax.Array, weights: jax.Array | None) -> jax.Array:
    require_rank(permuted, 2, "permuted_tokens")
    require_integers(rows, "sorted_indices")
    if weights is None:
        return _rows(permuted, rows.ravel())
    require_rank(weights, 2, "probs")
    copies = precise(_rows(permuted, rows.reshape(weights.shape)))
    return (copies * weights[..., None].astype(copies.dtype)).sum(1).astype(permuted.dtype)


def finalize_routing(
    permuted: jax.Array,
    residuals: list[jax.Array],
    bias: jax.Array | None,
    weights: jax.Array | None,
    rows: jax.Array,
    experts: jax.Array | None,
) -> jax.Array:
    """`rows` lists the first copy of all tokens, then the second, and so on."""
    copies = precise(_rows(permuted, rows.reshape(-1, len(residuals[0])).T))
    if bias is not None:
        if experts is None:
            raise ValueError("'bias' needs 'expanded_expert_idx'")
        copies += bias[experts]
    merged = (copies if weights is None else copies * weights[..., None]).sum(1)
    return sum(residuals, merged).astype(permuted.dtype)


def top_of_softmax(scores: jax.Array, finished: jax.Array | None, *, k: int) -> list[jax.Array]:
    """The largest probabilities, their experts, and numbers for `permute_numbered`."""
    weights, experts = lax.top_k(jax.nn.softmax(precise(scores)), k)
    if finished is not None:
        experts = jnp.where(finished[..., None], scores.shape[-1], experts)
    numbers = jnp.arange(experts.size, dtype=jnp.int32).reshape(k, -1).T.reshape(experts.shape)
    return [weights.astype(scores.dtype), experts, numbers]


def top_of_groups(
    scores: jax.Array, bias: jax.Array, *, groups: int, kept_groups: int, judges: int, k: int, scale: float
) -> list[jax.Array]:
    """The `k` best experts, by sigmoid plus `bias`, of the groups whose `judges` best add up to the most.

    Their weights leave out the bias, and add up to `scale`.
    """
    require_rank(scores, 2, "x")
    gates = jax.nn.sigmoid(precise(scores))
    grouped = lax.stop_gradient(gates + bias).reshape(scores.shape[0], groups, -1)
    best_groups = lax.top_k(lax.top_k(grouped, judges)[0].sum(-1), kept_groups)[1]
    is_kept = (best_groups[:, None] == jnp.arange(groups, dtype=jnp.int32)[:, None]).any(-1, keepdims=True)
    experts = lax.top_k(jnp.where(is_kept, grouped, 0).reshape(scores.shape), k)[1]
    weights = jnp.take_along_axis(gates, experts, 1)
    return [weights / weights.sum(1, keepdims=True) * scale, experts]


def grouped_product(
    x: jax.Array,
    weight: jax.Array,
    bias: jax.Array | None,
    weight_scale: jax.Array | None,
    weight_offset: jax.Array | None,
    groups: jax.Array | None,
    *,
    cumulative: bool,
) -> jax.Array:
    """x · (weight + offset) · scale + bias. With `groups`, each run of rows has its own; the rest give zeros."""
    if weight_scale is not None:
        offset = 0 if weight_offset is None else weight_offset[..., None, :]
        weight = ((weight.astype(x.dtype) + offset) * weight_scale[..., None, :]).astype(x.dtype)
    if x.dtype != weight.dtype or not jnp.issubdtype(x.dtype, jnp.floating):
        raise TypeError(f"'x' and 'weight' must have one floating-point dtype, not {x.dtype} and {weight.dtype}")
    if groups is None:
        y = jnp.matmul(x, weight, preferred_element_type=accumulator_dtype(x))
        return (y if bias is None else y + bias).astype(x.dtype)
    require_rank(weight, 3, "weight")
    require_integers(groups, "group_list")
    require_shape(groups, "group_list", weight.shape[:1])
    groups = groups.astype(jnp.int32)
    ends = groups if cumulative else jnp.cumsum(groups, dtype=jnp.int32)
    y = lax.ragged_dot(x, weight, jnp.diff(ends, prepend=jnp.int32(0)), preferred_element_type=accumulator_dtype(x))
    if bias is not None:
        y += _rows(bias, jnp.searchsorted(ends, jnp.arange(x.shape[0], dtype=jnp.int32), "right", method="compare_all"))
    return y.astype(x.dtype)
