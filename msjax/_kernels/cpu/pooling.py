"""Max pooling and its gradient on CPU, as elementwise operations in the layout of the convolutions around them."""

import functools
import itertools
import math
import operator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.windows import Pairs, Sizes, lowest, shifted, window_counts

_MOST_TAPS = 16  # each is an operation to compile, so a window with more is taken axis by axis


def is_small_pool(*_: Any, window_dimensions: Sizes, window_strides: Sizes, padding: Pairs, **params: Any) -> bool:
    """Whether small, plain windows slide over all axes but the first two, which is what the functions here take."""
    dilations = (*params.get("base_dilation", ()), *params.get("window_dilation", ()))
    return (
        window_dimensions[:2] == window_strides[:2] == (1, 1)
        and padding[:2] == ((0, 0), (0, 0))
        and 1 < max(window_dimensions) <= _MOST_TAPS
        and set(dilations) <= {1}
        and np.min(padding) >= 0
        and params.get("select_prim", lax.ge_p) is lax.ge_p
    )


def _taps(x: jax.Array, window: Sizes, stride: Sizes, pairs: Pairs) -> list[jax.Array]:
    """What each cell of the window sees, with the channels last."""
    padded = lax.pad(jnp.moveaxis(x, 1, -1), lowest(x.dtype), [(*pair, 0) for pair in ((0, 0), *pairs, (0, 0))])
    counts = window_counts(x.shape[2:], window, stride, pairs)
    return shifted(lax.optimization_barrier(padded), 1, window, (1,) * len(window), counts, stride)


def _in_two(window: Sizes, stride: Sizes, pairs: Pairs) -> list[dict[str, Any]]:
    """Two pools that make up one: along its last axis, and then the others. Ties go to the same cell."""
    last = max(axis for axis, size in enumerate(window) if size > 1)
    return [
        {
            "window_dimensions": tuple(size if axis in axes else 1 for axis, size in enumerate(window)),
            "window_strides": tuple(step if axis in axes else 1 for axis, step in enumerate(stride)),
            "padding": tuple(pair if axis in axes else (0, 0) for axis, pair in enumerate(pairs)),
        }
        for axes in (range(last, len(window)), range(last))
    ]


def max_pool(x: jax.Array, *, window_dimensions: Sizes, window_strides: Sizes, padding: Pairs, **_: Any) -> jax.Array:
    if math.prod(window_dimensions) > _MOST_TAPS:
        first, second = _in_two(window_dimensions, window_strides, padding)
        return max_pool(max_pool(x, **first), **second)
    maxima = functools.reduce(lax.max, _taps(x, window_dimensions[2:], window_strides[2:], padding[2:]))
    return jnp.moveaxis(maxima, -1, 1)


def max_pool_gradient(
    gradient: jax.Array, x: jax.Array, *, window_dimensions: Sizes, window_strides: Sizes, padding: Pairs, **_: Any
) -> jax.Array:
    """Each pixel collects the gradients of the windows that it won, where XLA would scatter them one by one.

    The pixels are cut into blocks of one stride, so that a window covers whole blocks from its own onwards.
    """
    if math.prod(window_dimensions) > _MOST_TAPS:
        first, second = _in_two(window_dimensions, window_strides, padding)
        return max_pool_gradient(max_pool_gradient(gradient, max_pool(x, **first), **second), x, **first)
    window, stride, pairs = window_dimensions[2:], window_strides[2:], padding[2:]
    best, *others = _taps(x, window, stride, pairs)
    winner = jnp.zeros_like(best, np.int32)
    for cell, value in enumerate(others, 1):
        stays = best >= value
        best, winner = jnp.where(stays, best, value), jnp.where(stays, winner, cell)
    rank, (low, _) = len(window), np.transpose(pairs)
    blocks, covered = -(-(low + x.shape[2:]) // stride), -(-np.array(window) // stride)
    edges = [(0, 0, 0), *zip(covered - 1, blocks - best.shape[1:-1], [0] * rank, strict=True), (0, 0, 0)]
    gradient, winner = (lax.pad(a, np.zeros((), a.dtype), edges) for a in (jnp.moveaxis(gradient, 1, -1), winner))
    ones, inner, outer = (1,) * rank, range(2, 2 * rank + 1, 2), (0, *range(1, 2 * rank + 2, 2))
    views = (
        shifted(a, 1, tuple(covered), ones, tuple(blocks), ones) for a in lax.optimization_barrier((gradient, winner))
    )
    cells = np.pad(
        np.arange(math.prod(window), dtype=np.int32).reshape(window), [(0, n) for n in stride], constant_values=-1
    )
    terms = []
    for block, share, won in zip(reversed(list(itertools.product(*map(range, covered)))), *views, strict=True):
        here = cells[tuple(slice(b * step, (b + 1) * step) for b, step in zip(block, stride, strict=True))]
        terms.append(
            jnp.where(jnp.expand_dims(won, inner) == np.expand_dims(here, outer), jnp.expand_dims(share, inner), 0)
        )
    total = functools.reduce(operator.add, terms).reshape(len(x), *blocks * stride, x.shape[1])
    return jnp.moveaxis(lax.optimization_barrier(total)[(slice(None), *map(slice, low, low + x.shape[2:]))], -1, 1)
