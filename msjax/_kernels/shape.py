"""Rearranging and converting elements."""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.spec import Axes, Promote, kernel, normalize_axes, normalize_axis


def cast(x: jax.Array, *, dtype: np.dtype) -> jax.Array:
    discards_imaginary = jnp.iscomplexobj(x) and dtype.kind not in "cb"
    return (x.real if discards_imaginary else x).astype(dtype)


def conjugate(x: jax.Array) -> jax.Array:
    return jnp.conj(x)


def stop_gradient(x: jax.Array) -> jax.Array:
    return lax.stop_gradient(x)


def reshape(x: jax.Array, *, shape: tuple[int, ...]) -> jax.Array:
    known = math.prod(size for size in shape if size != -1)
    fits = known > 0 and x.size % known == 0 if -1 in shape else known == x.size
    if not fits or shape.count(-1) > 1 or min(shape, default=0) < -1:
        raise ValueError(f"the {x.size} elements of shape {x.shape} cannot take the shape {shape}")
    return x.reshape(shape)


def flatten(x: jax.Array, *, start: int, end: int) -> jax.Array:
    first, last = normalize_axis(start, x.ndim, "start_dim"), normalize_axis(end, x.ndim, "end_dim")
    if first > last:
        raise ValueError(f"'start_dim' must not come after 'end_dim', but got {start} and {end}")
    return x.reshape(*x.shape[:first], math.prod(x.shape[first : last + 1]), *x.shape[last + 1 :])


def transpose(x: jax.Array, *, axes: tuple[int, ...]) -> jax.Array:
    if len(axes) != x.ndim:
        raise ValueError(f"'dims' must name each of the {x.ndim} axes, but got {axes}")
    return jnp.transpose(x, normalize_axes(axes, x.ndim, "dims"))


def swapaxes(x: jax.Array, *, first: int, second: int) -> jax.Array:
    axes = normalize_axis(first, x.ndim), normalize_axis(second, x.ndim)
    return jnp.swapaxes(x, *axes) if x.ndim else x


def expand_dims(x: jax.Array, *, axis: int) -> jax.Array:
    return jnp.expand_dims(x, normalize_axis(axis, x.ndim + 1))


def squeeze(x: jax.Array, *, axis: Axes) -> jax.Array:
    return jnp.squeeze(x, [i for i in normalize_axes(axis, x.ndim) if x.shape[i] == 1])


def broadcast_to(x: jax.Array, *, shape: tuple[int, ...]) -> jax.Array:
    added = len(shape) - x.ndim
    if added < 0 or -1 in shape[:added]:
        raise ValueError(f"the shape {x.shape} cannot be broadcast to {shape}")
    return jnp.broadcast_to(x, [x.shape[i - added] if size == -1 else size for i, size in enumerate(shape)])


@kernel(Promote.SAME)
def cat(arrays: list[jax.Array], *, axis: int) -> jax.Array:
    if not arrays:
        raise ValueError("'tensors' must not be empty")
    return jnp.concatenate(arrays, normalize_axis(axis, arrays[0].ndim))


@kernel(Promote.SAME)
def stack(arrays: list[jax.Array], *, axis: int) -> jax.Array:
    if not arrays:
        raise ValueError("'tensors' must not be empty")
    return jnp.stack(arrays, normalize_axis(axis, arrays[0].ndim + 1))
