"""Fourier and cosine transforms, and window functions."""

from typing import Literal

import jax
import jax.numpy as jnp
import jax.scipy.fft
import jax.scipy.special
import numpy as np

from msjax._kernels.spec import Axes, Promote, kernel, normalize_axes, precise

Transform = Literal["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
Ints = tuple[int, ...] | None

_OPPOSITE = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


def _transformed_axes(x: jax.Array, sizes: Ints, axes: Ints) -> tuple[int, ...]:
    if not x.ndim:
        raise ValueError("the input must have at least 1 dimension")
    found = normalize_axes(tuple(range(-len(sizes), 0)) if axes is None and sizes else axes, x.ndim)
    if sizes is not None and len(sizes) != len(found):
        raise ValueError(f"there must be one size for each of the axes {found}, but got {sizes}")
    return found


@kernel(Promote.FLOAT)
def fft(x: jax.Array, *, transform: Transform, sizes: Ints, axes: Ints, norm: str) -> jax.Array:
    axes, x = _transformed_axes(x, sizes, axes), precise(x)
    if transform in ("rfft", "ihfft") and jnp.iscomplexobj(x):
        raise TypeError(f"the input of {transform} must be real")
    if transform == "hfft":
        return jnp.fft.irfftn(x.conj(), sizes, axes, _OPPOSITE[norm])
    if transform == "ihfft":
        return jnp.fft.rfftn(x, sizes, axes, _OPPOSITE[norm]).conj()
    return getattr(jnp.fft, f"{transform}n")(x, sizes, axes, norm)


def fftshift(x: jax.Array, *, axis: Axes, inverse: bool) -> jax.Array:
    return (jnp.fft.ifftshift if inverse else jnp.fft.fftshift)(x, normalize_axes(axis, x.ndim))


def fftfreq(spacing: jax.Array, *, n: int, real: bool, dtype: np.dtype) -> jax.Array:
    steps = jnp.arange(n // 2 + 1) if real else (jnp.arange(n) + n // 2) % n - n // 2
    return (steps.astype(spacing.dtype) / (n * spacing)).astype(dtype)


@kernel(Promote.FLOAT)
def dct(x: jax.Array, *, inverse: bool, sizes: Ints, axes: Ints) -> jax.Array:
    """The orthonormal transform of type II."""
    if jnp.iscomplexobj(x):
        real, imaginary = (dct(part, inverse=inverse, sizes=sizes, axes=axes) for part in (x.real, x.imag))
        return jax.lax.complex(real, imaginary)
    axes, x = _transformed_axes(x, sizes, axes), precise(x)
    for axis, size in zip(axes, sizes or [x.shape[axis] for axis in axes], strict=True):
        x = (jax.scipy.fft.idct if inverse else jax.scipy.fft.dct)(x, 2, size, axis, "ortho")
    return x


@kernel(Promote.FLOAT)
def stft(
    x: jax.Array,
    window: jax.Array | None,
    *,
    n_fft: int,
    hop: int,
    width: int,
    pad_mode: str | None,
    normalized: bool,
    onesided: bool,
    as_complex: bool,
) -> jax.Array:
    """`width` is the window's length. With a `pad_mode`, frames are centred on their times."""
    if x.ndim not in (1, 2):
        raise ValueError(f"the signal must have 1 or 2 dimensions, but has shape {x.shape}")
    if width > n_fft or (window is not None and window.shape != (width,)):
        raise ValueError(f"'win_length' must be the window's length and at most 'n_fft', {n_fft}, but got {width}")
    if onesided and jnp.iscomplexobj(x):
        raise ValueError("'onesided' must be False for a complex signal or window")
    x = precise(x)
    if pad_mode is not None:
        x = jnp.pad(x, [(0, 0)] * (x.ndim - 1) + [(n_fft // 2, n_fft // 2)], pad_mode)
    if n_fft > x.shape[-1]:
        raise ValueError(f"'n_fft' must be at most the signal's length, {x.shape[-1]}, but got {n_fft}")
    margin = n_fft - width
    taper = jnp.pad(jnp.ones(width, x.dtype) if window is None else window, (margin // 2, margin - margin // 2))
    starts = jnp.arange(0, x.shape[-1] - n_fft + 1, hop)
    frames = jax.vmap(lambda start: jax.lax.dynamic_slice_in_dim(x, start, n_fft, -1), out_axes=-2)(starts)
    spectrum = (jnp.fft.rfft if onesided else jnp.fft.fft)(frames * taper, norm="ortho" if normalized else None).mT
    return spectrum if as_complex else jnp.stack([spectrum.real, spectrum.imag], -1)


def window(parameters: list[jax.Array], *, shape: str, length: int, periodic: bool, dtype: np.dtype) -> jax.Array:
    """A "bartlett" window, a "kaiser" window of one β, or a "cosine" sum with alternating signs."""
    if length <= 1:
        return jnp.ones(length, dtype)
    span = length if periodic else length - 1
    position = (2 * jnp.arange(length, dtype=jnp.promote_types(dtype, np.float32)) - span) / span  # from -1 to 1
    if shape == "bartlett":
        values = 1 - jnp.abs(position)
    elif shape == "kaiser":  # the scaled Bessel function keeps a large β from overflowing
        beta = jnp.abs(parameters[0])
        argument = beta * jnp.sqrt(jnp.maximum(1 - position**2, 0))
        values = jax.scipy.special.i0e(argument) / jax.scipy.special.i0e(beta) * jnp.exp(argument - beta)
    else:
        values = jnp.stack([weight * jnp.cos(k * jnp.pi * position) for k, weight in enumerate(parameters)]).sum(0)
    return values.astype(dtype)
