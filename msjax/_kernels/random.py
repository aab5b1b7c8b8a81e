"""Random draws. A key travels as its raw data, so that it can live in a Tensor."""

import math
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.scipy import special

from msjax._kernels import activation, scores
from msjax._kernels.spec import Promote, accumulator_dtype, kernel, normalize_axis, precise

Shape = tuple[int, ...]


def as_key(data: jax.Array) -> jax.Array:
    return jax.random.wrap_key_data(data, impl="threefry2x32")


def split(data: jax.Array) -> tuple[jax.Array, jax.Array]:
    first, second = jax.random.key_data(jax.random.split(as_key(data)))
    return first, second


def fold_in(data: jax.Array, index: jax.Array) -> jax.Array:
    return jax.random.key_data(jax.random.fold_in(as_key(data), index))


def _spread(shape: Shape, *parameters: jax.Array) -> Shape:
    """The shape of a draw: parameters that are larger than `shape` each get a value of their own."""
    return jnp.broadcast_shapes(shape, *(parameter.shape for parameter in parameters))


def _unit(key: jax.Array, shape: Shape, dtype: np.dtype) -> jax.Array:
    """Uniform on (0, 1), in at least Float32: half types have too few values for tails and small probabilities."""
    dtype = jnp.promote_types(dtype, np.float32)
    return jax.random.uniform(as_key(key), shape, dtype, jnp.finfo(dtype).tiny)


def _standard(draw: Callable[..., jax.Array], key: jax.Array, shape: Shape, dtype: np.dtype) -> jax.Array:
    return draw(as_key(key), shape, jnp.promote_types(dtype, np.float32))


def uniform(key: jax.Array, low: jax.Array, high: jax.Array, *, shape: Shape, dtype: np.dtype) -> jax.Array:
    drawn = (low + (high - low) * _standard(jax.random.uniform, key, _spread(shape, low, high), dtype)).astype(dtype)
    return jnp.where(drawn == high.astype(dtype), low.astype(dtype), drawn)  # rounding may have reached `high`


def normal(key: jax.Array, mean: jax.Array, std: jax.Array, *, shape: Shape, dtype: np.dtype) -> jax.Array:
    return (mean + std * _standard(jax.random.normal, key, _spread(shape, mean, std), dtype)).astype(dtype)


def log_normal(key: jax.Array, mean: jax.Array, std: jax.Array, *, shape: Shape, dtype: np.dtype) -> jax.Array:
    return jnp.exp(mean + std * _standard(jax.random.normal, key, shape, dtype)).astype(dtype)


def laplace(key: jax.Array, mean: jax.Array, scale: jax.Array, *, shape: Shape, dtype: np.dtype) -> jax.Array:
    return (mean + scale * _standard(jax.random.laplace, key, _spread(shape, mean, scale), dtype)).astype(dtype)


def cauchy(key: jax.Array, median: jax.Array, sigma: jax.Array, *, shape: Shape, dtype: np.dtype) -> jax.Array:
    return (median + sigma * _standard(jax.random.cauchy, key, shape, dtype)).astype(dtype)


def exponential(key: jax.Array, rate: jax.Array, *, shape: Shape, dtype: np.dtype) -> jax.Array:
    return (-jnp.log(_unit(key, shape, dtype)) / rate).astype(dtype)


def truncated_normal(
    key: jax.Array, mean: jax.Array, std: jax.Array, low: jax.Array, high: jax.Array, *, shape: Shape, dtype: np.dtype
) -> jax.Array:
    """The parameters run along the first axis."""
    wide = jnp.promote_types(dtype, np.float32)
    mean, std, low, high = (jnp.expand_dims(p.astype(wide), range(p.ndim, len(shape))) for p in (mean, std, low, high))
    # Inverting the distribution function is precise only in its lower tail, so an upper interval is mirrored.
    side = jnp.where(low + high > 2 * mean, -std, std)
    first, last = special.ndtr((low - mean) / side), special.ndtr((high - mean) / side)
    quantiles = first + (last - first) * _unit(key, shape, wide)
    return jnp.clip(mean + side * special.ndtri(quantiles), low, high).astype(dtype)


def gamma(key: jax.Array, alpha: jax.Array, scale: jax.Array, *, shape: Shape, dtype: np.dtype) -> jax.Array:
    wide = jnp.promote_types(dtype, np.float32)
    return (scale * jax.random.gamma(as_key(key), alpha, _spread(shape, alpha, scale), wide)).astype(dtype)


def poisson(key: jax.Array, rate: jax.Array, *, shape: Shape, dtype: np.dtype) -> jax.Array:
    with jax.enable_x64(False):  # or else it would draw in Float64
        drawn = jax.random.poisson(as_key(key), lax.stop_gradient(rate).astype(np.float32), _spread(shape, rate))
    return drawn.astype(dtype)


def bernoulli(key: jax.Array, p: jax.Array, *, shape: Shape, dtype: np.dtype) -> jax.Array:
    return (_unit(key, shape, p.dtype) < jnp.broadcast_to(p, shape)).astype(dtype)


@kernel(Promote.COMMON, keep=["key"])
def randint(key: jax.Array, low: jax.Array, high: jax.Array, *, shape: Shape, dtype: np.dtype) -> jax.Array:
    return jax.random.randint(as_key(key), shape, low, high, low.dtype).astype(dtype)


def bits(key: jax.Array, *, shape: Shape, dtype: np.dtype) -> jax.Array:
    return jax.random.bits(as_key(key), shape, np.dtype(f"u{dtype.itemsize}")).view(dtype)


def randperm(key: jax.Array, *, n: int, dtype: np.dtype, length: int = 0, pad: int = 0) -> jax.Array:
    order = jax.random.permutation(as_key(key), jnp.arange(n, dtype=np.int32))
    return jnp.pad(order, (0, max(length - n, 0)), constant_values=pad).astype(dtype)


def shuffle(key: jax.Array, x: jax.Array) -> jax.Array:
    return jax.random.permutation(as_key(key), x) if x.ndim else x


def multinomial(key: jax.Array, weights: jax.Array, *, count: int, replacement: bool, dtype: np.dtype) -> jax.Array:
    if weights.ndim not in (1, 2) or not weights.shape[-1]:
        raise ValueError(f"'input' must be one or more rows of weights, but has shape {weights.shape}")
    weights = lax.stop_gradient(weights).astype(accumulator_dtype(weights))
    if not replacement:
        if count > weights.shape[-1]:
            raise ValueError(f"without replacement 'num_samples' must be at most {weights.shape[-1]}, but got {count}")
        # A race of exponential clocks, each as fast as its weight.
        return lax.top_k(weights / -jnp.log(_unit(key, weights.shape, weights.dtype)), count)[1].astype(dtype)
    # A parallel sum rounds each prefix differently, which could give a zero weight an interval of its own.
    totals = lax.cummax(jnp.where(weights > 0, weights.cumsum(-1), 0), weights.ndim - 1)
    targets = totals[..., -1:] * (1 - jax.random.uniform(as_key(key), (*weights.shape[:-1], count), weights.dtype))
    return jnp.vectorize(jnp.searchsorted, signature="(n),(m)->(m)")(totals, targets).astype(dtype)


def categorical(key: jax.Array, logits: jax.Array, *, count: int, dtype: np.dtype) -> jax.Array:
    weights = jax.nn.softmax(precise(logits))
    return multinomial(key, weights, count=count, replacement=True, dtype=dtype)


def choice_with_mask(key: jax.Array, x: jax.Array, *, count: int) -> tuple[jax.Array, jax.Array]:
    if x.dtype != bool:
        raise TypeError(f"'input_x' must hold booleans, but has dtype {x.dtype}")
    if not x.ndim:
        raise ValueError("'input_x' must have at least 1 dimension")
    scores = jnp.where(x.ravel(), _unit(key, (x.size,), np.dtype(np.float32)), 0)
    best, flat = lax.top_k(jnp.pad(scores, (0, max(count - x.size, 0))), count)
    return jnp.stack(jnp.unravel_index(jnp.where(best > 0, flat, 0), x.shape), -1).astype(np.int32), best > 0


def sample_candidates(
    key: jax.Array,
    classes: jax.Array,
    *,
    count: int,
    unique: bool,
    range_max: int,
    zipf: bool,
    remove_hits: bool = False,
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """The candidates, and how often each true class and each candidate is expected among them."""

    def probability(ids: jax.Array) -> jax.Array:
        if zipf:
            return jnp.log1p(1 / (ids.astype(np.float32) + 1)) / math.log1p(range_max)
        return jnp.full(ids.shape, 1 / range_max, np.float32)

    chances = probability(jnp.arange(range_max, dtype=np.int32))
    weights = chances.at[classes].set(0, mode="drop", wrap_negative_indices=False) if remove_hits else chances
    drawn = multinomial(key, weights, count=count, replacement=not unique, dtype=classes.dtype)
    if not (zipf and unique):
        return drawn, count * probability(classes), count * probability(drawn)
    # MindSpore redraws duplicates, and counts the tries. Each new candidate takes a geometric number of them.
    taken = chances[drawn].cumsum()[:-1]
    repeats = jnp.floor(jnp.log(_unit(split(key)[0], taken.shape, taken.dtype)) / jnp.log(taken)).sum()

    def expected(p: jax.Array) -> jax.Array:
        return jnp.where(repeats > 0, -jnp.expm1((count + repeats) * jnp.log1p(-p)), count * p)

    return drawn, expected(probability(classes)), expected(probability(drawn))


def rrelu(key: jax.Array, x: jax.Array, lower: jax.Array, upper: jax.Array) -> jax.Array:
    return activation.rectify(x, uniform(key, lower, upper, shape=x.shape, dtype=np.dtype(np.float32)))


@kernel(Promote.FLOAT, keep=["key", "tau"])
def gumbel_softmax(key: jax.Array, logits: jax.Array, tau: jax.Array, *, hard: bool, axis: int) -> jax.Array:
    axis = normalize_axis(axis, logits.ndim, "dim")
    soft = scores.softmax((logits + _standard(jax.random.gumbel, key, logits.shape, logits.dtype)) / tau, axis)
    if hard:
        winners = jax.nn.one_hot(soft.argmax(axis), logits.shape[axis], dtype=soft.dtype, axis=axis)
        soft = winners + (soft - lax.stop_gradient(soft))
    return soft.astype(logits.dtype)


def _kept(key: jax.Array, x: jax.Array, p: jax.Array, shared: int) -> jax.Array:
    """Which elements survive. The last `shared` axes share one decision."""
    return jax.random.uniform(as_key(key), (*x.shape[: x.ndim - shared], *[1] * shared), np.float32) >= p


def rescaled(x: jax.Array, kept: jax.Array, p: jax.Array) -> jax.Array:
    return jnp.where(kept, x * jnp.where(p < 1, 1 / (1 - p), 0), 0).astype(x.dtype)


def dropout(x: jax.Array, key: jax.Array, p: jax.Array, *, shared: int = 0) -> jax.Array:
    return rescaled(x, _kept(key, x, p, shared), p)


def dropout_with_mask(x: jax.Array, key: jax.Array, p: jax.Array, *, shared: int) -> tuple[jax.Array, jax.Array]:
    kept = _kept(key, x, p, shared)
    return rescaled(x, kept, p), jnp.broadcast_to(kept, x.shape)


def packed_mask(key: jax.Array, keep_prob: jax.Array, *, size: int) -> jax.Array:
    """One bit for each element, in blocks of 128."""
    return jnp.packbits(_unit(key, (-(-size // 128) * 128,), keep_prob.dtype) < keep_prob, bitorder="little")


def unpacked_mask(mask: jax.Array, shape: Shape) -> jax.Array:
    size = math.prod(shape)
    if mask.ndim != 1 or mask.size * 8 < size:
        raise ValueError(f"'mask' must be 1-d with a bit for each of the {size} elements")
    return jnp.unpackbits(mask, count=size, bitorder="little").reshape(shape)


def apply_packed_mask(x: jax.Array, mask: jax.Array, keep_prob: jax.Array) -> jax.Array:
    kept = unpacked_mask(mask, x.shape)
    return rescaled(x, kept, 1 - lax.stop_gradient(keep_prob))
