"""Choosing how to compute a convolution. Its two gradients arrive as convolutions too, with other axes."""

import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.cpu.convolution import depthwise, products, simpler
from msjax._kernels.cpu.convolution.geometry import MOST_TAPS, Geometry

_GEOMETRY = ("window_strides", "padding", "lhs_dilation", "rhs_dilation")
_LANES = 8  # of a vector
_NARROW_TERMS = 36  # for each output, as with four features under a 3x3 window
_FEW_OUTPUTS = 12
_MOST_GROWTH = 4  # of the memory that the image takes
_TINY_BATCH = 2


def convolve(
    lhs: jax.Array,
    rhs: jax.Array,
    *,
    dimension_numbers: lax.ConvDimensionNumbers,
    feature_group_count: int,
    batch_group_count: int,
    **params: Any,
) -> jax.Array:
    lhs_spec, rhs_spec, out_spec = dimension_numbers
    x, w = lhs.transpose(lhs_spec), rhs.transpose(rhs_spec)
    geometry = Geometry(x.shape[2:], w.shape[2:], *map(params.pop, _GEOMETRY))
    # Differentiation exchanges the first two axes of the weight for the input's gradient, and of both for the weight's.
    of_weight = lhs_spec[0] > lhs_spec[1]
    of_input = not of_weight and rhs_spec[:2] == (1, 0)
    y = _Convolution(feature_group_count, batch_group_count, of_input, of_weight, params).of(x, w, geometry)
    return y.astype(params["preferred_element_type"] or x.dtype).transpose(np.argsort(out_spec))


def _repays_phases(x: jax.Array, w: jax.Array, geometry: Geometry) -> bool:
    """XLA's own transposed convolution is good for up to two axes, overlapping windows and many outputs."""
    pairs = list(zip(geometry.window, geometry.image_dilation, strict=True))
    if x.ndim > 4 or len(w) < 32 or min(geometry.image) == 1 or all(cells <= spacing for cells, spacing in pairs):
        return True
    # Even then phases are faster if they make a single convolution, with enough pixels to pay for sorting the weight.
    return all(cells % spacing == 0 for cells, spacing in pairs) and x.size >= 8 * x.shape[1] ** 2


class _Convolution(NamedTuple):
    """All but the operands and their geometry, which change on the way to a simpler convolution."""

    groups: int
    batch_groups: int
    of_input: bool
    of_weight: bool
    params: dict[str, Any]

    def of(self, x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
        if not (jnp.issubdtype(x.dtype, jnp.floating) and x.size and w.size and min(geometry.output, default=0) > 0):
            return self._natively(x, w, geometry)
        if self.batch_groups > 1:
            if len(x) == self.batch_groups and math.prod(geometry.output) <= MOST_TAPS:
                return depthwise.weight_gradient(x, w, geometry)
            ungrouped = self._replace(batch_groups=1, of_input=False, of_weight=True)
            return simpler.weight_gradient_by_groups(x, w, geometry, self.batch_groups, ungrouped.of)
        if self.of_weight and self.groups == 1:
            return self._weight_gradient(x, w, geometry)
        return self._image(x, w, geometry)

    def _weight_gradient(self, x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
        # With few rows the weight is the large operand, and a matrix product gives it in the layout that it has.
        if x.shape[1] * math.prod(geometry.window) <= len(w):
            return products.weight_gradient(x, w, geometry)
        if max(geometry.image_dilation) > max(geometry.window_dilation) == 1:  # XLA skips only the gaps of a window
            return simpler.with_roles_swapped(x, w, geometry, self.of)
        if math.prod(geometry.output) == 1:
            return products.weight_gradient(x, w, geometry)
        if 4 * len(w) <= len(x) and max(geometry.window_dilation) == 1:  # it is the image that XLA copies for each cell
            return simpler.with_roles_swapped(x, w, geometry, self.of)
        if x.ndim > 4:
            return simpler.by_planes(x, w, geometry, self.of)
        if products.suits_shifts(x, w, geometry):
            return products.weight_gradient_by_shifts(x, w, geometry)
        # The batch is the features here, and XLA copies them one by one unless they fill its vectors.
        strips = _LANES // math.gcd(_LANES, x.shape[1])
        if x.shape[1] <= _TINY_BATCH and geometry.window[0] % strips == 0 and geometry.window[0] >= 2 * strips:
            return simpler.in_strips(x, w, geometry, strips, self.of)
        return self._natively(x, w, geometry)

    def _image(self, x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
        """A convolution, or the gradient of its input."""
        cells, pixels = math.prod(geometry.window), math.prod(geometry.output)
        if w.shape[1] == 1 and cells <= MOST_TAPS:
            return depthwise.convolve(x, w, geometry)
        # With few rows the weight is the large operand, and a matrix product takes it in the layout that it has.
        is_small = len(x) * pixels <= len(w)
        # JAX 0.10 takes 40 times too long if the window is larger than the image.
        is_small |= math.prod(geometry.image) < cells <= MOST_TAPS and pixels <= MOST_TAPS
        if self.groups == 1 and is_small:
            spreads = self.of_input and max(geometry.stride) == 1
            return (products.spread_product if spreads else products.product)(x, w, geometry)
        if (axes := simpler.axes_with_phases(geometry)) and (self.groups > 1 or _repays_phases(x, w, geometry)):
            return simpler.by_phases(x, w, geometry, axes, self.groups, self._replace(of_input=False).of)
        return self._in_groups(x, w, geometry) if self.groups > 1 else self._ungrouped(x, w, geometry)

    def _in_groups(self, x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
        if w.shape[1] == 1 and math.prod(geometry.window[1:]) <= MOST_TAPS and x.ndim > 3:
            return depthwise.by_rows(x, w, geometry)
        if self.groups >= _LANES and math.prod(w.shape[1:]) <= _NARROW_TERMS:
            return depthwise.in_narrow_groups(x, w, geometry, self.groups)
        return self._natively(x, w, geometry)

    def _ungrouped(self, x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
        cells, is_dense = math.prod(geometry.window), {*geometry.stride, *geometry.image_dilation} == {1}
        if cells == 1:
            return products.product(x, w, geometry)
        has_few_outputs = len(w) <= min(_FEW_OUTPUTS, w.shape[1] // 4)
        if is_dense and has_few_outputs and cells <= MOST_TAPS and cells * len(w) <= _MOST_GROWTH * w.shape[1]:
            return products.product_then_shifts(x, w, geometry)
        return simpler.by_planes(x, w, geometry, self.of) if x.ndim > 4 else self._natively(x, w, geometry)

    def _natively(self, x: jax.Array, w: jax.Array, geometry: Geometry) -> jax.Array:
        """XLA's fast routine takes only NHWC images and HWIO weights.

        Inside a loop XLA folds transposes into the convolution after it has chosen layouts, and falls back to code that
        is 10 to 20 times slower. The barriers stop that.
        """
        rank = x.ndim - 2
        for axis, edges in enumerate(geometry.padding):
            # With negative padding the routine can read beyond the image. Given a window that is larger than the image,
            # XLA exchanges the two, which makes such padding, or aborts.
            if min(edges) < 0 or geometry.window[axis] > geometry.image[axis]:
                x = geometry.only(slice(axis, axis + 1)).padded(x, 2 + axis)
                geometry = geometry.along(axis, image=x.shape[2 + axis], padding=(0, 0), image_dilation=1)
        images = (0, rank + 1, *range(1, rank + 1))
        operands = lax.optimization_barrier((jnp.moveaxis(x, 1, -1), jnp.moveaxis(w, (1, 0), (-2, -1))))
        y = lax.conv_general_dilated_p.bind(
            *operands,
            dimension_numbers=lax.ConvDimensionNumbers(images, (rank + 1, rank, *range(rank)), images),
            feature_group_count=self.groups,
            batch_group_count=self.batch_groups,
            **dict(zip(_GEOMETRY, geometry[2:], strict=True)),
            **self.params,
        )
        return jnp.moveaxis(lax.optimization_barrier(y), -1, 1)
