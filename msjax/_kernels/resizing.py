"""Resizing. Each axis is resampled in turn, by taps and weights that follow from the shapes alone."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from msjax._kernels.spec import Promote, kernel, precise, require_rank
from msjax._kernels.windows import Sizes

Taps = tuple[np.ndarray, np.ndarray]
"""For each output position, the input positions that it reads and their weights."""

_CUBIC_TABLE_STEPS = 1024
_FEW_TAPS = 4


def weighted_taps(x: jax.Array, axis: int, cells: Any, weights: Any) -> jax.Array:
    """Resample one axis by `cells` and `weights`, both of shape (outputs, taps)."""
    cells = cells.astype(np.int32)
    weights = weights.astype(x.dtype).reshape(*weights.shape, *(1,) * (x.ndim - axis - 1))
    if cells.shape[1] > _FEW_TAPS:
        return (jnp.take(x, cells, axis, mode="clip") * weights).sum(axis + 1, dtype=x.dtype)
    # A sum over so short an axis takes ten times as long on CPU.
    terms = (jnp.take(x, cells[:, tap], axis, mode="clip") * weights[:, tap] for tap in range(cells.shape[1]))
    return functools.reduce(jnp.add, terms)


def _step(length: int, count: int, alignment: str, scale: float | None, dtype: Any = np.float32) -> Any:
    """Input cells per output cell. Its rounding decides which cell is nearest, so it has MindSpore's precision."""
    if alignment == "corners":
        return dtype(length - 1) / dtype(max(count - 1, 1))
    return dtype(1 / scale) if scale else dtype(length) / dtype(count)


def _nearest_cells(count: int, step: Any, alignment: str) -> np.ndarray:
    positions, half = np.arange(count, dtype=np.float32), np.float32(0.5)
    sources = (positions + half) * step if alignment == "centers" else positions * step
    return np.floor(sources + half if alignment == "corners" else sources).astype(np.int32)


def _linear_taps(sources: np.ndarray) -> Taps:
    below, fraction = np.divmod(np.maximum(sources, 0), 1)
    return np.stack([below, below + 1], -1), np.stack([1 - fraction, fraction], -1)


def _cubic_taps(sources: np.ndarray, length: int, tabulated: bool, centers: bool) -> Taps:
    """Keys' cubic convolution.

    `ops` rounds positions to the steps of a table. With pixel centers it also takes a softer cubic, and leaves out
    the taps beyond the edge instead of repeating the edge.
    """
    below, fraction = np.divmod(sources, 1)
    if tabulated:
        fraction = np.rint(fraction * _CUBIC_TABLE_STEPS) / _CUBIC_TABLE_STEPS
    offsets = np.arange(-1, 3)
    cells, d = below[:, None] + offsets, np.abs(fraction[:, None] - offsets)
    a = -0.5 if tabulated and centers else -0.75
    weights = np.where(d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1, a * (((d - 5) * d + 8) * d - 4))
    if tabulated and centers:
        weights = weights * ((cells >= 0) & (cells < length))
        weights /= weights.sum(-1, keepdims=True)
    return cells, weights


def resize(
    x: jax.Array, *, size: Sizes, method: str, alignment: str, scales: tuple[float, ...] | None = None
) -> jax.Array:
    """Resize the axes after the first two.

    Args:
        method: "nearest", "linear", "cubic" or "tabulated cubic".
        alignment: What the two grids share: their "corners", the "origin", or the frame around pixel "centers".
        scales: The factors that place the samples, if not the ratios of the sizes.
    """
    require_rank(x, len(size) + 2)
    if 0 in x.shape[2:]:
        raise ValueError("the input has an empty spatial axis")
    # With the channels last, the gradient scatters whole rows of them.
    y = jnp.moveaxis(x if method == "nearest" else precise(x), 1, -1)
    for axis, count in reversed(list(enumerate(size, 1))):
        length, scale = y.shape[axis], scales[axis - 1] if scales else None
        step = _step(
            length, count, alignment, scale, np.float64 if method != "nearest" and y.dtype == np.float64 else np.float32
        )
        if count == length and step == 1:
            continue
        if method == "nearest":
            cells = np.minimum(_nearest_cells(count, step, alignment), length - 1)
            # The gradient of a repeat is a sum, which is much faster than that of a gather.
            repeats = np.array_equal(cells, np.arange(length).repeat(count // length))
            y = jnp.repeat(y, count // length, axis) if repeats else jnp.take(y, cells, axis, mode="clip")
            continue
        centers = alignment == "centers"
        positions = np.arange(count, dtype=step.dtype)
        sources = (positions + 0.5) * step - 0.5 if centers else positions * step
        taps = _linear_taps(sources) if method == "linear" else _cubic_taps(sources, length, method != "cubic", centers)
        y = weighted_taps(y, axis, *taps)
    y = jnp.moveaxis(y, -1, 1)
    return y.astype(x.dtype) if jnp.issubdtype(x.dtype, jnp.floating) else y


def resize_area(images: jax.Array, *, size: Sizes, align_corners: bool) -> jax.Array:
    """Resize (N, H, W, C), weighting each cell by how much of it an output cell covers."""
    require_rank(images, 4, "images")
    y = images.astype(np.float32)
    for axis, count in enumerate(size, 1):
        step = _step(images.shape[axis], count, "corners" if align_corners and count > 1 else "origin", None) or 1
        starts = np.arange(count)[:, None] * step
        cells = np.floor(starts) + np.arange(np.ceil(step) + 1)
        covered = np.minimum(cells + 1, starts + step) - np.maximum(cells, starts)
        y = weighted_taps(y, axis, cells, np.maximum(covered, 0) / step)
    return y


@kernel(Promote.FLOAT)
def scale_and_translate(
    images: jax.Array, scale: jax.Array, translation: jax.Array, *, size: Sizes, method: str, antialias: bool
) -> jax.Array:
    require_rank(images, 4, "images")
    shape = (images.shape[0], *size, images.shape[3])
    return jax.image.scale_and_translate(images, shape, (1, 2), scale, translation, method, antialias).astype(
        np.float32
    )
