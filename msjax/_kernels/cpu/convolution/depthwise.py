"""Convolutions with one input feature for each output, or a few, as elementwise operations."""

import functools
import operator
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.cpu.convolution.geometry import Geometry
from msjax._kernels.spec import accumulator_dtype
from msjax._kernels.windows import shifted


def convolve(x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
    """One input feature for each output: a multiply-add for each cell of the window."""
    features = 1 if x.shape[1] == 1 else x.ndim - 1  # one feature is too few to be the axis that is vectorised
    first = 2 if features == 1 else 1
    x = lax.optimization_barrier(geometry.padded(jnp.moveaxis(x, 1, features), first)).astype(accumulator_dtype(x))
    if x.shape[features] not in (1, len(w)):
        x = jnp.repeat(x, len(w) // x.shape[features], features)
    taps = shifted(x, first, geometry.window, geometry.window_dilation, geometry.output, geometry.stride)
    factors = jnp.expand_dims(w.reshape(len(w), -1).T, [1 + axis for axis in range(x.ndim) if axis != features])
    terms = map(operator.mul, taps, lax.optimization_barrier(factors).astype(x.dtype))
    return jnp.moveaxis(lax.optimization_barrier(functools.reduce(operator.add, terms)), features, 1)


def by_rows(x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
    """A loop over the rows of a window that has too many cells to compile one by one."""
    x = lax.optimization_barrier(geometry.padded(jnp.moveaxis(x, 1, -1), 1))
    rank, height = len(geometry.image), (geometry.output[0] - 1) * geometry.stride[0] + 1
    row = geometry._replace(image=x.shape[1:-1], padding=((0, 0),) * rank, image_dilation=(1,) * rank)
    row = row.along(0, image=height, window=1)

    def add(index: jax.Array, total: jax.Array) -> jax.Array:
        seen = lax.dynamic_slice_in_dim(x, index * geometry.window_dilation[0], height, 1)
        y = convolve(jnp.moveaxis(seen, -1, 1), lax.dynamic_slice_in_dim(w, index, 1, 2), row)
        return total + jnp.moveaxis(y, 1, -1)

    nothing = jnp.zeros((len(x), *geometry.output, len(w)), accumulator_dtype(x))
    return jnp.moveaxis(lax.fori_loop(0, geometry.window[0], add, nothing), -1, 1)


def in_narrow_groups(x: jax.Array, w: jax.Array, geometry: Geometry, groups: int) -> jax.Array:
    """A multiply-add for each cell of the window and feature of a group. The groups are the axis that is vectorised."""
    x = jnp.moveaxis(x.reshape(len(x), groups, -1, *geometry.image), (1, 2), (-1, -2))
    x = lax.optimization_barrier(geometry.padded(x, 1)).astype(accumulator_dtype(x))
    taps = shifted(x, 1, geometry.window, geometry.window_dilation, geometry.output, geometry.stride)
    factors = lax.optimization_barrier(w.reshape(groups, -1, w.shape[1], len(taps)).T).astype(x.dtype)
    shape = (*taps[0].shape[:-2], len(w) // groups, groups)
    terms = (
        jnp.broadcast_to(tap[..., feature : feature + 1, :], shape) * jnp.broadcast_to(factors[cell, feature], shape)
        for cell, tap in enumerate(taps)
        for feature in range(w.shape[1])
    )
    y = lax.optimization_barrier(functools.reduce(operator.add, terms))
    return lax.collapse(jnp.moveaxis(y, (-1, -2), (1, 2)), 1, 3)


def weight_gradient(x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
    """One batch element for each group of outputs: a sum of products for each output pixel, all in one pass."""
    x, w = lax.optimization_barrier((geometry.padded(jnp.moveaxis(x, 0, -1), 1), jnp.moveaxis(w, 0, -1)))
    x = jnp.repeat(x.astype(accumulator_dtype(x)), w.shape[-1] // x.shape[-1], -1)
    taps = shifted(x, 1, geometry.output, geometry.stride, geometry.window, geometry.window_dilation)
    zeros = [np.zeros((), x.dtype)] * len(taps)
    # XLA adds these one by one, so each sum covers only a row: that fits the cache, and keeps its precision.
    rows = lax.reduce([tap * w.astype(x.dtype) for tap in taps], zeros, _pairwise_sums, (x.ndim - 2,))
    sums = jnp.stack(rows).sum(range(1, x.ndim - 1))
    return sums.T.reshape(1, -1, *geometry.output)


def _pairwise_sums(first: Sequence[jax.Array], second: Sequence[jax.Array]) -> list[jax.Array]:
    return list(map(operator.add, first, second))
