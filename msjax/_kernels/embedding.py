"""Looking up rows of a table, and the bilinear form."""

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.gather import as_int32
from msjax._kernels.spec import Promote, kernel, require_rank


def take_rows(table: jax.Array, ids: jax.Array, fill: int | None = None, wrap: bool = False) -> jax.Array:
    return table.at[as_int32(ids)].get(mode="fill", fill_value=fill, wrap_negative_indices=wrap)


def _with_gradient_scaled(x: jax.Array, scale: jax.Array) -> jax.Array:
    constant = lax.stop_gradient(x)
    return constant + (x - constant) * scale.astype(x.dtype)


def embedding(
    table: jax.Array, ids: jax.Array, *, wrap: bool = False, padding: int | None = None, by_frequency: bool = False
) -> jax.Array:
    """The rows, and NaN for an id out of range. Row `padding` gets no gradient."""
    require_rank(table, 2, "weight")
    rows = take_rows(table, ids, wrap=wrap)
    if padding is not None:
        rows = jnp.where(ids[..., None] == padding, lax.stop_gradient(rows), rows)
    if by_frequency:
        counts = jnp.zeros(table.shape[0], jnp.float32).at[ids].add(1)
        rows = _with_gradient_scaled(rows, 1 / counts[ids][..., None])
    return rows


def embedding_renorm(table: jax.Array, ids: jax.Array, *, max_norm: float, order: float) -> jax.Array:
    """`table` with the rows of `ids` shrunk to `max_norm`. To differentiation, it is unchanged."""
    require_rank(table, 2, "weight")
    constant = lax.stop_gradient(table)
    rows = take_rows(constant, ids)
    norms = jnp.linalg.norm(rows, order, -1, keepdims=True)  # type: ignore[arg-type]
    shrunk = jnp.where(norms > max_norm, rows * (max_norm / (norms + 1e-7)), rows)
    changed = constant.at[as_int32(ids)].set(shrunk, mode="drop", wrap_negative_indices=False)
    return changed + (table - constant)


def embedding_lookup(table: jax.Array, ids: jax.Array, offset: jax.Array) -> jax.Array:
    """The rows `ids - offset`, and zeros for those that another shard of the table holds."""
    return take_rows(table, ids - offset, fill=0)


def clip_rows(rows: jax.Array, *, max_norm: float) -> jax.Array:
    return rows * (max_norm * lax.rsqrt(jnp.maximum(jnp.square(rows).sum(-1, keepdims=True), max_norm**2)))


def merge_fields(rows: jax.Array, weights: jax.Array, fields: jax.Array, *, count: int, operator: str) -> jax.Array:
    """Weighted rows (N, L, D) merged into (N, count, D). A weight of 0 marks padding, and an empty field gives 0."""
    require_rank(rows, 3, "rows")
    if not weights.shape == fields.shape == rows.shape[:2]:
        raise ValueError(
            f"the indices, values and fields differ in shape: {rows.shape[:2]}, {weights.shape}, {fields.shape}"
        )

    def merge_example(rows: jax.Array, weights: jax.Array, fields: jax.Array) -> jax.Array:
        total = jax.ops.segment_sum(jnp.abs(weights), fields, count)
        if operator == "MAX":
            merged = jax.ops.segment_max(jnp.where(weights == 0, -jnp.inf, rows * weights), fields, count)
            return jnp.where(total == 0, 0, merged)
        merged = jax.ops.segment_sum(rows * weights, fields, count)
        return merged if operator == "SUM" else merged / jnp.where(total == 0, 1, total)

    return jax.vmap(merge_example)(rows, weights[..., None], fields)


@kernel(Promote.SAME)
def bidense(x: jax.Array, y: jax.Array, weight: jax.Array, bias: jax.Array | None) -> jax.Array:
    if x.shape[:-1] != y.shape[:-1] or weight.shape[1:] != x.shape[-1:] + y.shape[-1:]:
        raise ValueError(f"inputs of shapes {x.shape} and {y.shape} do not fit a weight of shape {weight.shape}")
    product = jnp.einsum("...i,oij,...j->...o", x, weight, y)
    return product if bias is None else product + bias
