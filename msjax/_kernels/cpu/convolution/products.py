"""Convolutions as matrix products."""

import functools
import math
import operator
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.cpu.convolution.geometry import MOST_TAPS, Geometry
from msjax._kernels.spec import accumulator_dtype
from msjax._kernels.windows import shifted

_SHIFTED_FEATURES = range(16, 32)  # with fewer or more, copying them costs more than it saves
_FEWEST_SHIFTED_PIXELS = 4096  # in the batch; with fewer, the gain is not worth compiling a loop
_PART_ELEMENTS = 2**17  # of the batch, whose shifted copies then stay in the cache


def taken(x: jax.Array, places: np.ndarray) -> jax.Array:
    """`x[:, places]`, where the place past the last holds zeros."""
    if np.array_equal(places.ravel(), np.arange(x.shape[1])):
        return x.reshape(len(x), *places.shape, -1)
    return jnp.pad(x, ((0, 0), (0, 1), (0, 0))).at[:, places].get(mode="promise_in_bounds")


def _pixels(x: jax.Array) -> jax.Array:
    """`x` as (batch, pixels, features)."""
    return jnp.moveaxis(x, 1, -1).reshape(len(x), -1, x.shape[1])


def _patches(x: jax.Array, sources: np.ndarray) -> jax.Array:
    """A row for each batch element and row of `sources`, which runs over features and then over that row."""
    return taken(_pixels(x), sources).swapaxes(2, 3).reshape(len(x) * len(sources), -1)


def _dot(a: jax.Array, b: jax.Array, a_axis: int, b_axis: int) -> jax.Array:
    return lax.dot_general(a, b, (((a_axis,), (b_axis,)), ((), ())), preferred_element_type=accumulator_dtype(a))


def product(x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
    y = _dot(_patches(x, geometry.sources()), w.reshape(len(w), -1), 1, 1)
    return jnp.moveaxis(y.reshape(len(x), *geometry.output, len(w)), -1, 1)


def product_then_shifts(x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
    """For few outputs: the whole image times each cell of the window, and then a sum of those planes, shifted."""
    x = lax.optimization_barrier(geometry.padded(jnp.moveaxis(x, 1, -1), 1))
    factors = lax.optimization_barrier(_pixels(w).swapaxes(0, 1).reshape(-1, w.shape[1]))
    planes = _dot(factors, x.reshape(-1, w.shape[1]), 1, 1).reshape(-1, len(w), *x.shape[:-1])
    taps = shifted(planes, 3, geometry.window, geometry.window_dilation, geometry.output, geometry.stride)
    y = functools.reduce(operator.add, (tap[cell] for cell, tap in enumerate(taps)))
    return lax.optimization_barrier(y).swapaxes(0, 1)


def weight_gradient(x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
    y = _dot(_pixels(w.swapaxes(0, 1)).reshape(-1, len(w)), _patches(x.swapaxes(0, 1), geometry.sources().T), 0, 0)
    return y.reshape(len(w), len(x), *geometry.output).swapaxes(0, 1)


def suits_shifts(x: jax.Array, w: jax.Array, geometry: Geometry) -> bool:
    is_plain = x.ndim == 4 and {*geometry.stride, *geometry.image_dilation} == {1}
    repays = len(x) in _SHIFTED_FEATURES and len(w) in _SHIFTED_FEATURES and w.size // len(w) >= _FEWEST_SHIFTED_PIXELS
    repays &= jax.__version_info__ < (0, 12)  # from which on the product is slower than the convolution
    return is_plain and repays and math.prod(geometry.output) <= MOST_TAPS


def weight_gradient_by_shifts(x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
    """The image at each shift across, times the output's gradient `w` at each shift down.

    One product then gives all cells of a 3x3 window, from three copies of each where patches would take nine. If the
    convolution has a stride downwards, the image takes those shifts too.
    """
    (rows, columns), ((above, below), sides), steps = geometry.output, geometry.padding, geometry.window_dilation
    batch, height, zero, whole = x.shape[1], w.shape[2], np.zeros((), x.dtype), (0, 0, 0)
    image_rows, image_edges, gradient_edges = rows, (above, below, 0), whole
    if steps[0] == 1:
        image_rows, image_edges, gradient_edges = 1, whole, (rows - 1 - above, x.shape[2] + above - height, 0)
        height = x.shape[2]
    size, ones = (height, w.shape[3]), (1, 1)

    def matrix(copies: list[jax.Array]) -> jax.Array:
        return lax.optimization_barrier(jnp.stack(copies, 3)).reshape(-1, len(copies) * copies[0].shape[-1])

    def add(total: jax.Array, part: Sequence[jax.Array]) -> tuple[jax.Array, None]:
        image = lax.pad(part[0], zero, [whole, image_edges, (*sides, 0), whole])
        gradient = lax.pad(part[1], zero, [whole, gradient_edges, whole, whole])
        across = shifted(image, 1, (image_rows, columns), ones, size, steps)
        down = shifted(gradient, 1, (rows // image_rows, 1), ones, size, ones)[::-1]
        return total + _dot(matrix(down), matrix(across), 0, 0), None

    count = next((n for n in range(1, batch) if batch % n == 0 and x.size <= n * _PART_ELEMENTS), batch)
    parts = [lax.optimization_barrier(jnp.moveaxis(a, 0, -1)).reshape(count, -1, *a.shape[2:], len(a)) for a in (x, w)]
    nothing = jnp.zeros((rows // image_rows * len(w), image_rows * columns * len(x)), accumulator_dtype(x))
    y, _ = lax.scan(add, nothing, parts)
    y = y.reshape(-1, len(w), image_rows, columns, len(x)).transpose(4, 1, 0, 2, 3)
    return y.reshape(len(x), len(w), rows, columns)


def spread_product(x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
    """Multiplies each pixel with the whole window first, and then gathers the terms of each output pixel."""
    stored = jnp.flip(w.swapaxes(0, 1), range(2, w.ndim))  # undoes what differentiation did, so that XLA does neither
    sources, cells = geometry.sources()[:, ::-1], math.prod(geometry.window)
    terms = _dot(_pixels(x).reshape(-1, len(stored)), stored.reshape(len(stored), -1), 1, 0)
    terms = terms.reshape(len(x), -1, len(w), cells).swapaxes(2, 3).reshape(len(x), -1, len(w))
    y = taken(terms, np.minimum(sources * cells + np.arange(cells, dtype=np.int32), terms.shape[1])).sum(2)
    return jnp.moveaxis(y.reshape(len(x), *geometry.output, len(w)), -1, 1)
