"""Padding."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.windows import Pairs


def _crop(x: jax.Array, pairs: Pairs) -> jax.Array:
    return x[tuple(slice(max(-low, 0), size + min(high, 0)) for size, (low, high) in zip(x.shape, pairs, strict=True))]


def pad(x: jax.Array, value: Any, *, pairs: Pairs, mode: str) -> jax.Array:
    """Pad the last axes in one of NumPy's modes. A negative size crops."""
    if len(pairs) > x.ndim:
        raise ValueError(f"the padding is for {len(pairs)} axes, but the input has shape {x.shape}")
    pairs = ((0, 0),) * (x.ndim - len(pairs)) + pairs
    for size, (low, high) in zip(x.shape, pairs, strict=True):
        if size + min(low, 0) + min(high, 0) < 0:
            raise ValueError(f"the padding {(low, high)} crops more than an axis of length {size} has")
        if mode in ("reflect", "symmetric") and max(low, high) > max(size - (mode == "reflect"), 0):
            raise ValueError(f"the padding {(low, high)} is too long to mirror an axis of length {size}")
    if mode == "constant":
        return lax.pad(x, jnp.reshape(value, ()).astype(x.dtype), [(low, high, 0) for low, high in pairs])
    added = np.maximum(np.reshape(pairs, (-1, 2)), 0)
    # What is cropped can still be mirrored, but it does not wrap around.
    return jnp.pad(_crop(x, pairs), added, mode) if mode == "wrap" else _crop(jnp.pad(x, added, mode), pairs)


def numpy_pad(x: jax.Array, values: Any, *, pairs: Pairs, mode: str, options: tuple[tuple[str, Any], ...]) -> jax.Array:
    """`values` are the constants, or the ends of the ramps, with shape (axes, 2)."""
    if mode == "constant":
        return jnp.pad(x, pairs, constant_values=values.astype(x.dtype))
    inexact = mode in ("mean", "median", "linear_ramp") and not jnp.issubdtype(x.dtype, jnp.inexact)
    y = x.astype(np.float32) if inexact else x
    if mode == "linear_ramp":
        for axis, (pair, ends) in enumerate(zip(pairs, values.astype(y.dtype), strict=True)):
            low, high = (
                jnp.linspace(end, jnp.take(y, edge, axis), count, endpoint=False, dtype=y.dtype, axis=axis)
                for end, edge, count in zip(ends, (0, y.shape[axis] - 1), pair, strict=True)
            )
            y = jnp.concatenate([low, y, jnp.flip(high, axis)], axis)
    else:
        y = jnp.pad(y, pairs, mode, **dict(options))
    # Float32 cannot hold every integer, so the input is put back.
    return lax.dynamic_update_slice(y.astype(x.dtype), x, [low for low, _ in pairs]) if inexact else y
