"""Where XLA on a GPU would give other results than on a CPU: scatters to one place, and slopes of max pooling."""

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._backend import rewriting
from msjax._kernels.windows import Pairs, Sizes

_Mode = lax.GatherScatterMode


def _may_collide(x: Any, indices: Any, _: Any, *, unique_indices: bool, **__: Any) -> bool:
    return not unique_indices and math.prod(indices.shape[:-1]) > 1 and min(indices.shape[-1], x.size) > 0


def _are_overwritten(coordinates: Sequence[jax.Array], sizes: Sequence[int]) -> jax.Array:
    """Whether a later one has the same coordinates. All that are out of range count as one place."""
    dtype = np.int32 if math.prod(sizes) < 2**31 else np.int64
    places, are_inside = jnp.zeros_like(coordinates[0], dtype), jnp.ones_like(coordinates[0], bool)
    for coordinate, size in zip(coordinates, sizes, strict=True):
        places = places * size + coordinate.astype(dtype)
        are_inside &= (coordinate >= 0) & (coordinate < size)
    flat = jnp.where(are_inside, places, -1).ravel()
    ordered, origins = lax.sort_key_val(flat, lax.iota(np.int32, flat.size), is_stable=True)
    has_successor = jnp.append(ordered[:-1] == ordered[1:], False)
    return jnp.zeros_like(has_successor).at[origins].set(has_successor, unique_indices=True).reshape(places.shape)


def _scatter_in_order(
    x: jax.Array, indices: jax.Array, updates: jax.Array, *, dimension_numbers: Any, mode: _Mode, **params: Any
) -> jax.Array:
    """Of the updates to one place the last wins. A GPU's threads would race, element by element."""
    numbers = dimension_numbers
    windowed = (a for a in range(x.ndim) if a not in (*numbers.inserted_window_dims, *numbers.operand_batching_dims))
    window = dict(zip(windowed, (updates.shape[axis] for axis in numbers.update_window_dims), strict=True))
    starts = [x.shape[axis] - window.get(axis, 1) + 1 for axis in numbers.scatter_dims_to_operand_dims]
    indices = indices.astype(np.int32 if indices.dtype.itemsize < 4 else indices.dtype)
    if mode is _Mode.CLIP:
        indices = jnp.clip(indices, 0, np.array(starts, indices.dtype) - 1)
    batches = [lax.broadcasted_iota(np.int32, indices.shape[:-1], a) for a in numbers.scatter_indices_batching_dims]
    sizes = [*starts, *(indices.shape[axis] for axis in numbers.scatter_indices_batching_dims)]
    are_lost = _are_overwritten([*jnp.unstack(indices, axis=-1), *batches], sizes)
    indices = jnp.where(are_lost[..., None], np.array(starts, indices.dtype), indices)
    params |= {"dimension_numbers": numbers, "mode": _Mode.FILL_OR_DROP, "indices_are_sorted": False}
    return lax.scatter_p.bind(x, indices, updates, **params)


def _slopes_of_winners(
    slopes: jax.Array,
    x: jax.Array,
    *,
    select_prim: Any,
    window_dimensions: Sizes,
    window_strides: Sizes,
    padding: Pairs,
    base_dilation: Sizes,
    window_dilation: Sizes,
) -> jax.Array:
    """For each window, the slope of its first extreme. JAX packs both into 32 bits, and keeps half of each's."""
    edges = [(*pair, step - 1) for pair, step in zip(padding, base_dilation, strict=True)]
    worst = np.array(-np.inf if select_prim is lax.ge_p else np.inf, x.dtype)
    x, slopes = lax.pad(x, worst, edges), lax.pad(slopes, np.zeros((), slopes.dtype), edges)
    spans = np.array(x.shape) - (np.array(window_dimensions) - 1) * window_dilation
    if spans.min() <= 0:
        return jnp.zeros(-(-spans.clip(0) // window_strides), slopes.dtype)
    corners = jnp.asarray(np.array(list(np.ndindex(*window_dimensions))) * window_dilation, np.int32)

    def cell(corner: jax.Array) -> list[jax.Array]:
        parts = (lax.dynamic_slice(each, jnp.unstack(corner), spans.tolist()) for each in (x, slopes))
        return [lax.slice(part, [0] * x.ndim, part.shape, window_strides) for part in parts]

    def compare(best: list[jax.Array], corner: jax.Array) -> tuple[list[jax.Array], None]:
        stays = select_prim.bind(best[0], (other := cell(corner))[0])
        return [jnp.where(stays, *pair) for pair in zip(best, other, strict=True)], None

    return lax.scan(compare, cell(corners[0]), corners[1:], unroll=9)[0][1]


RULES: rewriting.Rules = {
    lax.scatter_p: (_scatter_in_order, _may_collide),
    lax.select_and_gather_add_p: (_slopes_of_winners, lambda *_, **__: True),
}
rewritten = rewriting.rewriter("gpu", RULES)
