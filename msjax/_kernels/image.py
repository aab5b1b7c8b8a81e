"""Colour spaces, and measures of how alike two images are."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.pooling import avg_pool
from msjax._kernels.spec import Promote, kernel, precise, require_rank


def _channels(x: jax.Array) -> tuple[jax.Array, ...]:
    if x.shape[-1:] != (3,):
        raise ValueError(f"the last axis must hold 3 channels, but the shape is {x.shape}")
    return jnp.unstack(precise(x), axis=-1)


@kernel(Promote.FLOAT)
def rgb_to_hsv(x: jax.Array) -> jax.Array:
    red, green, blue = _channels(x)
    value = jnp.maximum(jnp.maximum(red, green), blue)
    spread = value - jnp.minimum(jnp.minimum(red, green), blue)
    turn = jnp.select([red == value, green == value], [green - blue, blue - red + 2 * spread], red - green + 4 * spread)
    hue = turn / jnp.where(spread > 0, 6 * spread, 1) % 1
    saturation = jnp.where(value > 0, spread / jnp.where(value > 0, value, 1), 0)
    return jnp.stack([hue, saturation, value], -1).astype(x.dtype)


@kernel(Promote.FLOAT)
def hsv_to_rgb(x: jax.Array) -> jax.Array:
    hue, saturation, value = _channels(x)
    distances = [jnp.abs((6 * hue + shift) % 6 - 3) for shift in (0, 4, 2)]
    return jnp.stack([value * (1 - saturation * jnp.clip(2 - d, 0, 1)) for d in distances], -1).astype(x.dtype)


def adjust_colors(image: jax.Array, hue_shift: jax.Array, saturation_factor: jax.Array) -> jax.Array:
    hue, saturation, value = _channels(rgb_to_hsv(precise(image)))
    hue += hue_shift.reshape(()).astype(hue.dtype)
    saturation = jnp.clip(saturation * saturation_factor.reshape(()).astype(hue.dtype), 0, 1)
    return hsv_to_rgb(jnp.stack([hue, saturation, value], -1)).astype(image.dtype)


def image_gradients(images: jax.Array) -> tuple[jax.Array, jax.Array]:
    require_rank(images, 4, "images")
    return jnp.diff(images, axis=2, append=images[:, :, -1:]), jnp.diff(images, axis=3, append=images[..., -1:])


def _as_pair(first: jax.Array, second: jax.Array) -> jax.Array:
    require_rank(first, 4, "img1")
    if first.shape != second.shape:
        raise ValueError("the images must have the same shape")
    return jnp.stack([first, second]).astype(first.dtype if first.dtype == np.float64 else np.float32)


@kernel(Promote.SAME)
def psnr(first: jax.Array, second: jax.Array, *, peak: float) -> jax.Array:
    x, y = _as_pair(first, second)
    return 10 * jnp.log10(peak**2 / jnp.square(x - y).mean((1, 2, 3)))


def _similarity(pair: jax.Array, window: jax.Array, c1: float, c2: float) -> tuple[jax.Array, jax.Array]:
    """For each image and channel, the mean SSIM and the mean of its contrast-structure factor."""
    if min(pair.shape[-2:]) < window.shape[-1]:
        raise ValueError(f"images of size {pair.shape[-2:]} are smaller than the filter, {window.shape[-1]}")
    x, y = pair
    planes = jnp.stack([x, y, x * x + y * y, x * y])
    blurred = lax.conv(lax.collapse(planes, 0, 3)[:, None], window.astype(x.dtype), (1, 1), "VALID", "highest")
    mean_x, mean_y, squares, product = blurred.reshape(*planes.shape[:3], *blurred.shape[2:])
    cross, power = 2 * mean_x * mean_y, mean_x**2 + mean_y**2
    structure = (2 * product - cross + c2) / (squares - power + c2)
    return ((cross + c1) / (power + c1) * structure).mean((2, 3)), structure.mean((2, 3))


@kernel(Promote.SAME, keep=["window"])
def ssim(first: jax.Array, second: jax.Array, window: jax.Array, *, c1: float, c2: float) -> jax.Array:
    return _similarity(_as_pair(first, second), window, c1, c2)[0].mean(1)


@kernel(Promote.SAME, keep=["windows"])
def multiscale_ssim(
    first: jax.Array, second: jax.Array, windows: list[jax.Array], *, powers: tuple[float, ...], c1: float, c2: float
) -> jax.Array:
    pair = _as_pair(first, second)
    product = jnp.ones((), pair.dtype)
    for level, (window, power) in enumerate(zip(windows, powers, strict=True), 1):
        whole, structure = _similarity(pair, window, c1, c2)
        if level == len(powers):
            break
        product *= jax.nn.relu(structure) ** power
        halved = avg_pool(
            lax.collapse(pair, 0, 2),
            window=(2, 2),
            stride=(2, 2),
            padding="VALID",
            ceil_mode=False,
            count_padding=False,
            divisor=None,
        )
        pair = halved.reshape(2, -1, *halved.shape[1:])
    return (product * jax.nn.relu(whole) ** power).mean(1)
