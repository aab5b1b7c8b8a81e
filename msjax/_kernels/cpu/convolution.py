"""`conv_general_dilated` on CPU. A convolution's two gradients arrive as convolutions too, with other axes."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.spec import accumulator_dtype
from msjax._kernels.windows import Pairs, Sizes, extents, shifted, window_counts

_MOST_TAPS = 64  # each is an operation to compile
_SHIFTED_FEATURES = range(16, 32)  # with fewer or more, copying them costs more than it saves
_FEWEST_SHIFTED_PIXELS = 4096  # in the batch; with fewer, the gain is not worth compiling a loop
_PART_ELEMENTS = 2**17  # of the batch, whose shifted copies then stay in the cache


class _Geometry(NamedTuple):
    """How windows lie on the spatial axes of the image."""

    image: Sizes
    window: Sizes
    stride: Sizes
    padding: Pairs
    image_dilation: Sizes
    window_dilation: Sizes

    @property
    def output(self) -> Sizes:
        stretched = extents(self.image, self.image_dilation)
        return window_counts(stretched, extents(self.window, self.window_dilation), self.stride, self.padding)

    def padded(self, x: jax.Array, first_axis: int) -> jax.Array:
        edges = [(low, high, rate - 1) for (low, high), rate in zip(self.padding, self.image_dilation, strict=True)]
        untouched = [(0, 0, 0)] * (x.ndim - len(edges))
        return lax.pad(x, np.zeros((), x.dtype), [*untouched[:first_axis], *edges, *untouched[first_axis:]])

    def sources(self) -> np.ndarray:
        """For each output pixel and cell of the window, the image's pixel there. Padding is one past the last."""
        pixels = math.prod(self.image)
        found = np.zeros((1, 1), np.int64)
        for count, size, cells, step, (low, _), spacing, rate in zip(self.output, *self, strict=True):
            place, between = np.divmod(np.arange(count)[:, None] * step + np.arange(cells) * rate - low, spacing)
            place[(between > 0) | (place < 0) | (place >= size)] = pixels
            found = (found[:, None, :, None] * size + place[:, None]).reshape(len(found) * count, -1)
        return np.minimum(found, pixels).astype(np.int32)


def convolve(
    lhs: jax.Array, rhs: jax.Array, *, dimension_numbers: lax.ConvDimensionNumbers, **params: Any
) -> jax.Array:
    lhs_spec, rhs_spec, out_spec = dimension_numbers
    x, w = lhs.transpose(lhs_spec), rhs.transpose(rhs_spec)
    geometry = _Geometry(
        x.shape[2:], w.shape[2:], *(params[n] for n in ("window_strides", "padding", "lhs_dilation", "rhs_dilation"))
    )
    # Differentiation exchanges the first two axes of the weight for the input's gradient, and of both for the weight's.
    of_weight = lhs_spec[0] > lhs_spec[1]
    of_input = not of_weight and rhs_spec[:2] == (1, 0)
    y = _without_convolution(x, w, geometry, params, of_input, of_weight)
    y = _in_native_layout(x, w, params) if y is None else y.astype(params["preferred_element_type"] or x.dtype)
    return y.transpose(np.argsort(out_spec))


def _without_convolution(
    x: jax.Array, w: jax.Array, geometry: _Geometry, params: dict[str, Any], of_input: bool, of_weight: bool
) -> jax.Array | None:
    """The result, if other operations give it faster. Here and below, batch and outputs come first, then features."""
    if not (jnp.issubdtype(x.dtype, jnp.floating) and x.size and w.size and min(geometry.output, default=0) > 0):
        return None
    batch_groups, groups = params["batch_group_count"], params["feature_group_count"]
    cells, pixels = math.prod(geometry.window), math.prod(geometry.output)
    if batch_groups > 1:
        return _depthwise_weight_gradient(x, w, geometry) if len(x) == batch_groups and pixels <= _MOST_TAPS else None
    if w.shape[1] == 1 and cells <= _MOST_TAPS and not of_weight:
        return _depthwise(x, w, geometry)
    rows, taps = (x.shape[1] * cells, pixels) if of_weight else (len(x) * pixels, cells)
    # With few rows the weight is the large operand, and a matrix product takes it in the layout that it has.
    is_small = rows <= len(w)
    # JAX 0.10 takes 40 times too long if the window is larger than the image.
    is_small |= not of_weight and math.prod(geometry.image) < cells <= _MOST_TAPS and pixels <= _MOST_TAPS
    if groups > 1:
        return None
    if not (is_small or taps == 1):
        return _weight_gradient_by_shifts(x, w, geometry) if of_weight and _suits_shifts(x, w, geometry) else None
    if of_weight:
        return _weight_gradient_product(x, w, geometry)
    spreads = of_input and is_small and max(geometry.stride) == 1
    return (_spread_product if spreads else _product)(x, w, geometry)


def _in_native_layout(x: jax.Array, w: jax.Array, params: dict[str, Any]) -> jax.Array:
    """XLA's fast routine takes only NHWC images and HWIO weights.

    Inside a loop XLA folds transposes into the convolution after it has chosen layouts, and falls back to code that is
    10 to 20 times slower. The barriers stop that.
    """
    rank = x.ndim - 2
    images = (0, rank + 1, *range(1, rank + 1))
    native = lax.ConvDimensionNumbers(images, (rank + 1, rank, *range(rank)), images)
    operands = lax.optimization_barrier((jnp.moveaxis(x, 1, -1), jnp.moveaxis(w, (1, 0), (-2, -1))))
    y = lax.conv_general_dilated_p.bind(*operands, dimension_numbers=native, **params)
    return jnp.moveaxis(lax.optimization_barrier(y), -1, 1)


def _depthwise(x: jax.Array, w: jax.Array, geometry: _Geometry) -> jax.Array:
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


def _depthwise_weight_gradient(x: jax.Array, w: jax.Array, geometry: _Geometry) -> jax.Array:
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


def _taken(x: jax.Array, places: np.ndarray) -> jax.Array:
    """`x[:, places]`, where the place past the last holds zeros."""
    if np.array_equal(places.ravel(), np.arange(x.shape[1])):
        return x.reshape(len(x), *places.shape, -1)
    return jnp.pad(x, ((0, 0), (0, 1), (0, 0))).at[:, places].get(mode="promise_in_bounds")


def _pixels(x: jax.Array) -> jax.Array:
    """`x` as (batch, pixels, features)."""
    return jnp.moveaxis(x, 1, -1).reshape(len(x), -1, x.shape[1])


def _patches(x: jax.Array, sources: np.ndarray) -> jax.Array:
    """A row for each batch element and row of `sources`, which runs over features and then over that row."""
    return _taken(_pixels(x), sources).swapaxes(2, 3).reshape(len(x) * len(sources), -1)


def _dot(a: jax.Array, b: jax.Array, a_axis: int, b_axis: int) -> jax.Array:
    return lax.dot_general(a, b, (((a_axis,), (b_axis,)), ((), ())), preferred_element_type=accumulator_dtype(a))


def _product(x: jax.Array, w: jax.Array, geometry: _Geometry) -> jax.Array:
    y = _dot(_patches(x, geometry.sources()), w.reshape(len(w), -1), 1, 1)
    return jnp.moveaxis(y.reshape(len(x), *geometry.output, len(w)), -1, 1)


def _weight_gradient_product(x: jax.Array, w: jax.Array, geometry: _Geometry) -> jax.Array:
    y = _dot(_pixels(w.swapaxes(0, 1)).reshape(-1, len(w)), _patches(x.swapaxes(0, 1), geometry.sources().T), 0, 0)
    return y.reshape(len(w), len(x), *geometry.output).swapaxes(0, 1)


def _suits_shifts(x: jax.Array, w: jax.Array, geometry: _Geometry) -> bool:
    is_plain = x.ndim == 4 and {*geometry.stride, *geometry.image_dilation} == {1}
    repays = len(x) in _SHIFTED_FEATURES and len(w) in _SHIFTED_FEATURES and w.size // len(w) >= _FEWEST_SHIFTED_PIXELS
    repays &= jax.__version_info__ < (0, 12)  # from which on the product is slower than the convolution
    return is_plain and repays and math.prod(geometry.output) <= _MOST_TAPS


def _weight_gradient_by_shifts(x: jax.Array, w: jax.Array, geometry: _Geometry) -> jax.Array:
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


def _spread_product(x: jax.Array, w: jax.Array, geometry: _Geometry) -> jax.Array:
    """Multiplies each pixel with the whole window first, and then gathers the terms of each output pixel."""
    stored = jnp.flip(w.swapaxes(0, 1), range(2, w.ndim))  # undoes what differentiation did, so that XLA does neither
    sources, cells = geometry.sources()[:, ::-1], math.prod(geometry.window)
    terms = _dot(_pixels(x).reshape(-1, len(stored)), stored.reshape(len(stored), -1), 1, 0)
    terms = terms.reshape(len(x), -1, len(w), cells).swapaxes(2, 3).reshape(len(x), -1, len(w))
    y = _taken(terms, np.minimum(sources * cells + np.arange(cells, dtype=np.int32), terms.shape[1])).sum(2)
    return jnp.moveaxis(y.reshape(len(x), *geometry.output, len(w)), -1, 1)
