"""Convolutions that XLA runs tens or hundreds of times too slowly, in terms of simpler ones."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.cpu.convolution.geometry import Geometry
from msjax._kernels.cpu.convolution.products import taken

Convolve = Callable[[jax.Array, jax.Array, Geometry], jax.Array]

_FEATURES_AT_ONCE = 32  # XLA's routine takes nearly as long for fewer


def axes_with_phases(geometry: Geometry) -> list[int]:
    """Those along which most of the window meets no pixel: the image has gaps there, or is a single pixel."""
    axes = zip(geometry.output, *geometry, strict=True)
    return [
        axis
        for axis, (count, size, cells, step, _, spacing, rate) in enumerate(axes)
        if step == rate == 1 and (spacing if size > 1 else min(cells, count)) > 1
    ]


def by_phases(
    x: jax.Array, w: jax.Array, geometry: Geometry, axes: list[int], groups: int, convolve: Convolve
) -> jax.Array:
    """A transposed convolution, without the zeros between its pixels.

    The outputs that lie equally far behind a pixel form a phase, and see the same cells of the window. Phases with as
    many cells are further features of one convolution.
    """
    if not axes:
        return convolve(x, w, geometry)
    axis, *others = axes
    size, cells, count, place = geometry.image[axis], geometry.window[axis], geometry.output[axis], 2 + axis
    period = geometry.image_dilation[axis] if size > 1 else cells
    first, skipped = divmod(cells - 1 - geometry.padding[axis][0], period)
    length = -(-(skipped + count) // period)
    spatial = (*geometry.output[:axis], length, *geometry.output[axis + 1 :])
    fewest, longer = divmod(cells, period)
    parts = []
    for phases, taps in (range(longer), fewest + 1), (range(longer, period), fewest):
        if not (phases and taps):
            parts.append(jnp.zeros((len(x), groups, len(phases), len(w) // groups, *spatial), x.dtype))
            continue
        starts = [(cells - 1 - phase) % period for phase in phases]
        windows = [lax.slice_in_dim(w, start, None, period, place) for start in starts]
        stacked = jnp.stack([window.reshape(groups, -1, *window.shape[1:]) for window in windows], 1)
        plain = geometry.along(axis, window=taps, padding=(taps - 1 - first, first + length - size), image_dilation=1)
        y = by_phases(x, lax.collapse(stacked, 0, 3), plain, others, groups, convolve)
        parts.append(y.reshape(len(x), groups, len(phases), -1, *spatial))
    y = jnp.moveaxis(jnp.concatenate(parts, 2), 2, place + 2)
    y = lax.collapse(lax.collapse(y, place + 1, place + 3), 1, 3)
    return lax.slice_in_dim(y, skipped, skipped + count, axis=place)


def with_roles_swapped(x: jax.Array, w: jax.Array, geometry: Geometry, convolve: Convolve) -> jax.Array:
    """The same sums, with `x` as the window that slides over `w`."""
    image, window, stride, padding, spacing, rate = map(np.array, geometry)
    low = (np.array(geometry.output) - 1) * stride - padding[:, 0]
    high = padding[:, 0] + (image - 1) * spacing - (window - 1) * rate
    swapped = geometry._replace(
        image=geometry.window,
        window=geometry.image,
        padding=tuple(zip(low.tolist(), high.tolist(), strict=True)),
        image_dilation=geometry.window_dilation,
        window_dilation=geometry.image_dilation,
    )
    return jnp.flip(convolve(w, x, swapped).swapaxes(0, 1), range(2, x.ndim))


def by_planes(x: jax.Array, w: jax.Array, geometry: Geometry, convolve: Convolve) -> jax.Array:
    """Without the first axis: the planes under a window are further features, and its positions a larger batch."""
    sources = geometry.only(slice(1)).sources()
    planes = taken(jnp.moveaxis(x, 1, -1).reshape(len(x), x.shape[2], -1), sources)
    planes = jnp.moveaxis(planes.reshape(-1, sources.shape[1], *x.shape[3:], x.shape[1]), -1, 2)
    y = convolve(lax.collapse(planes, 1, 3), lax.collapse(w.swapaxes(1, 2), 1, 3), geometry.only(slice(1, None)))
    return y.reshape(len(x), len(sources), *y.shape[1:]).swapaxes(1, 2)


def in_strips(x: jax.Array, w: jax.Array, geometry: Geometry, count: int, convolve: Convolve) -> jax.Array:
    """The window is cut into `count` strips along its first axis, which with what they see are further features."""
    rows, rate = geometry.window[0] // count, geometry.window_dilation[0]
    height = (geometry.output[0] - 1) * geometry.stride[0] + (rows - 1) * rate + 1
    x = geometry.only(slice(1)).padded(x, 2)
    strips = [x[:, :, start : start + height] for start in range(0, count * rows * rate, rows * rate)]
    strip = geometry.along(0, image=height, window=rows, padding=(0, 0), image_dilation=1)
    return convolve(lax.collapse(jnp.stack(strips, 2), 1, 3), w.reshape(len(w), -1, *strip.window), strip)


def weight_gradient_by_groups(
    x: jax.Array, w: jax.Array, geometry: Geometry, groups: int, convolve: Convolve
) -> jax.Array:
    """A loop over the groups. Narrow ones go together, and the products between two of them are dropped."""
    inputs, outputs = len(x) // groups, len(w) // groups
    most = max(1, _FEATURES_AT_ONCE // outputs)
    together = max(count for count in range(1, most + 1) if groups % count == 0)

    def gradient(pair: tuple[jax.Array, jax.Array]) -> jax.Array:
        image, window = pair
        y = convolve(jnp.moveaxis(image, -1, 1), jnp.moveaxis(window, (-1, 0), (0, 1)), geometry)
        return jnp.diagonal(y.reshape(together, inputs, together, outputs, -1), axis1=0, axis2=2)

    images = jnp.moveaxis(x, 1, -1).reshape(groups // together, together * inputs, *x.shape[2:], x.shape[1])
    windows = jnp.moveaxis(w.reshape(groups // together, together * outputs, *w.shape[1:]), 1, -1)
    y = lax.map(gradient, (images, windows))  # (turn, input, output, cell, group)
    return y.transpose(1, 0, 4, 2, 3).reshape(inputs, len(w), *geometry.output)
