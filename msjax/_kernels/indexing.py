"""Reading and writing the elements that an index selects."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.gather import as_int32
from msjax._kernels.spec import kernel

ARRAY = "array"
"""Marks the place of an index array in a pattern. The other entries are `None`, `...` and slices as triples."""


def positions(*, shape: tuple[int, ...]) -> jax.Array:
    return jnp.arange(math.prod(shape), dtype=np.int32).reshape(shape)


@kernel(edits=True)
def put_flat(x: jax.Array, where: jax.Array, values: jax.Array, *, repeats: bool) -> jax.Array:
    if repeats:  # of the cells that show one element, those that were changed count
        where = jnp.where(values == x.ravel()[where], x.size, where)
    return x.ravel().at[where].set(values.astype(x.dtype), mode="drop").reshape(x.shape)


def _strided(steps: tuple[int, ...]) -> tuple[slice, ...]:
    return tuple(slice(None, None, step) for step in steps)


def _fitted(value: jax.Array, shape: tuple[int, ...], dtype: np.dtype) -> jax.Array:
    """`value` as it is assigned to elements of `shape`. As in NumPy, it may have extra leading axes of size 1."""
    extra = max(value.ndim - len(shape), 0)
    sizes = value.shape[extra:]
    if math.prod(value.shape[:extra]) != 1 or any(
        a not in (1, b) for a, b in zip(sizes[::-1], shape[::-1], strict=False)
    ):
        raise ValueError(f"a value of shape {value.shape} cannot be assigned to elements of shape {shape}")
    return jnp.broadcast_to(value.reshape(sizes).astype(dtype), shape)


# A window's place is an operand and only its size is static, so `x[i]` and `x[i : i + n]` compile once for all i.
def get_window(
    x: jax.Array, starts: list[jax.Array], *, spans: tuple[int, ...], steps: tuple[int, ...], shape: tuple[int, ...]
) -> jax.Array:
    return _window(x, starts, spans)[_strided(steps)].reshape(shape)


@kernel(edits=True)
def set_window(
    x: jax.Array,
    value: jax.Array,
    starts: list[jax.Array],
    *,
    spans: tuple[int, ...],
    steps: tuple[int, ...],
    shape: tuple[int, ...],
) -> jax.Array:
    window = _window(x, starts, spans)
    update = _fitted(value, shape, x.dtype).reshape(window[_strided(steps)].shape)
    if any(step != 1 for step in steps):
        update = window.at[_strided(steps)].set(update)
    return lax.dynamic_update_slice(x, update, _corner(x, starts, spans), allow_negative_indices=False)


def _corner(x: jax.Array, starts: list[jax.Array], spans: tuple[int, ...]) -> list[Any]:
    """The start on every axis, where `starts` has those of the axes that are not taken whole."""
    given = iter(starts)
    return [np.int32(0) if span == size else next(given) for span, size in zip(spans, x.shape, strict=True)]


def _window(x: jax.Array, starts: list[jax.Array], spans: tuple[int, ...]) -> jax.Array:
    return lax.dynamic_slice(x, _corner(x, starts, spans), spans, allow_negative_indices=False)


def _index(pattern: tuple[Any, ...], arrays: list[jax.Array]) -> tuple[Any, ...]:
    given = map(as_int32, arrays)
    return tuple(next(given) if p == ARRAY else slice(*p) if isinstance(p, tuple) else p for p in pattern)


def get_elements(x: jax.Array, arrays: list[jax.Array], *, pattern: tuple[Any, ...]) -> jax.Array:
    return x.at[_index(pattern, arrays)].get(mode="fill")


@kernel(edits=True)
def set_elements(x: jax.Array, value: jax.Array, arrays: list[jax.Array], *, pattern: tuple[Any, ...]) -> jax.Array:
    place = x.at[_index(pattern, arrays)]
    return place.set(_fitted(value, jax.eval_shape(lambda: place.get()).shape, x.dtype), mode="drop")


def set_masked(x: jax.Array, value: jax.Array, mask: jax.Array) -> jax.Array:
    covering = mask.reshape(mask.shape + (1,) * (x.ndim - mask.ndim))
    return jnp.where(covering, value.reshape(()).astype(x.dtype), x)
