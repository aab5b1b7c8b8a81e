"""Diagonals, bands and triangles of matrices. A band is the diagonals from `low` to `high`, the highest first."""

import jax
import jax.numpy as jnp
import jax.scipy.linalg
import numpy as np
from jax import lax

from msjax._kernels.spec import Promote, kernel, normalize_axes


def _require_matrices(x: jax.Array) -> None:
    if x.ndim < 2:
        raise ValueError(f"the input must have at least 2 dimensions, but has shape {x.shape}")


def _band_cells(x: jax.Array, low: int, high: int, align: str) -> tuple[jax.Array, jax.Array]:
    """The row and the column of each cell of a band. Cells that only pad a short diagonal lie outside the matrix."""
    _require_matrices(x)
    offsets = np.arange(high, low - 1, -1, dtype=np.int32)[:, None]
    top, left = np.maximum(-offsets, 0), np.maximum(offsets, 0)
    lengths = np.minimum(x.shape[-2] - top, x.shape[-1] - left).clip(0)
    on_the_right = np.where(offsets >= 0, align.startswith("RIGHT"), align.endswith("RIGHT"))
    steps = jnp.arange(lengths.max(), dtype=np.int32) - on_the_right * (lengths.max() - lengths)
    return (top + steps, left + steps) if low < high else ((top + steps)[0], (left + steps)[0])


def get_band(x: jax.Array, padding: jax.Array, *, low: int, high: int, align: str) -> jax.Array:
    rows, columns = _band_cells(x, low, high, align)
    inside = (rows >= 0) & (rows < x.shape[-2]) & (columns >= 0) & (columns < x.shape[-1])
    return jnp.where(inside, x[..., rows, columns], padding.reshape(()).astype(x.dtype))


@kernel(Promote.SAME)
def set_band(x: jax.Array, band: jax.Array, *, low: int, high: int, align: str = "LEFT_LEFT") -> jax.Array:
    rows, columns = _band_cells(x, low, high, align)
    if band.shape != x.shape[:-2] + rows.shape:
        raise ValueError(f"the diagonals must have the shape {x.shape[:-2] + rows.shape}, but have {band.shape}")
    return x.at[..., rows, columns].set(band, mode="drop", wrap_negative_indices=False, unique_indices=True)


def _plane(ndim: int, axes: tuple[int, int]) -> tuple[int, ...]:
    if ndim < 2:
        raise ValueError(f"a diagonal needs at least 2 dimensions, but there are {ndim}")
    return normalize_axes(axes, ndim, "dims")


def diagonal(x: jax.Array, *, offset: int, axes: tuple[int, int]) -> jax.Array:
    return jnp.diagonal(x, offset, *_plane(x.ndim, axes))


@kernel(Promote.SAME)
def diagonal_scatter(x: jax.Array, values: jax.Array, *, offset: int, axes: tuple[int, int]) -> jax.Array:
    plane = _plane(x.ndim, axes)
    return jnp.moveaxis(set_band(jnp.moveaxis(x, plane, (-2, -1)), values, low=offset, high=offset), (-2, -1), plane)


def diag_embed(x: jax.Array, *, offset: int, axes: tuple[int, int]) -> jax.Array:
    plane = _plane(x.ndim + 1, axes)
    side = x.shape[-1] + abs(offset)
    matrices = set_band(jnp.zeros((*x.shape[:-1], side, side), x.dtype), x, low=offset, high=offset)
    return jnp.moveaxis(matrices, (-2, -1), plane)


def fill_diagonal(x: jax.Array, value: jax.Array, *, wrap: bool) -> jax.Array:
    _require_matrices(x)
    if x.ndim > 2 and len(set(x.shape)) > 1:
        raise ValueError(f"an input with more than 2 dimensions must have equal sizes, but has shape {x.shape}")
    step = sum(x.shape[1] ** power for power in range(x.ndim))
    end = x.size if wrap else x.shape[1] ** x.ndim
    return x.ravel().at[:end:step].set(value.astype(x.dtype)).reshape(x.shape)


def keep_band(x: jax.Array, low: jax.Array | None, high: jax.Array | None) -> jax.Array:
    """Zeros outside the diagonals from `low` to `high`, where `None` is no limit."""
    _require_matrices(x)
    offsets = lax.broadcasted_iota(np.int32, x.shape[-2:], 1) - lax.broadcasted_iota(np.int32, x.shape[-2:], 0)
    kept = (True if low is None else offsets >= low) & (True if high is None else offsets <= high)
    return jnp.where(kept, x, jnp.zeros((), x.dtype))


@kernel(Promote.COMMON)
def block_diag(blocks: list[jax.Array]) -> jax.Array:
    if not blocks:
        raise RuntimeError("'inputs' must not be empty")
    return jax.scipy.linalg.block_diag(*blocks)
