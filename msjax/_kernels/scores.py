"""Softmax and its relatives, for scores that a mask may have set to -inf.

A row that is all -inf has the probabilities 0, and finite gradients. JAX's own functions give NaN there, which reaches
the weights even if the loss leaves that row out.
"""

import functools

import jax
import jax.numpy as jnp
from jax import lax

Axis = int | tuple[int, ...]


def _below_peak(x: jax.Array, axes: Axis) -> jax.Array:
    return x - lax.stop_gradient(x.max(axes, keepdims=True, initial=jnp.finfo(x.dtype).min))


def _total(powers: jax.Array, axes: Axis) -> jax.Array:
    total = powers.sum(axes, keepdims=True)
    return jnp.where(total == 0, 1, total)


@functools.partial(jax.custom_jvp, nondiff_argnums=(1,))
def softmax(x: jax.Array, axes: Axis) -> jax.Array:
    powers = jnp.exp(_below_peak(x, axes))
    return powers / _total(powers, axes)


@softmax.defjvp
def _softmax_jvp(axes: Axis, primals: tuple[jax.Array], tangents: tuple[jax.Array]) -> tuple[jax.Array, jax.Array]:
    y, (tangent,) = softmax(*primals, axes), tangents
    return y, y * (tangent - (y * tangent).sum(axes, keepdims=True))


def log_softmax(x: jax.Array, axes: Axis) -> jax.Array:
    shifted = _below_peak(x, axes)
    return shifted - jnp.log(_total(jnp.exp(shifted), axes))


def all_hidden(x: jax.Array, axes: Axis) -> jax.Array:
    """Which rows are all -inf. The axes are kept."""
    return (x == -jnp.inf).all(axes, keepdims=True)


def logsumexp(x: jax.Array, axes: Axis, keepdims: bool = False) -> jax.Array:
    hidden = all_hidden(x, axes)
    total = jnp.where(hidden, -jnp.inf, jax.nn.logsumexp(jnp.where(hidden, 0, x), axes, keepdims=True))
    return total if keepdims else total.squeeze(axes)


def without_repeats(tokens: jax.Array, scores: jax.Array, *, order: int) -> jax.Array:
    """The lowest score for each token that would complete an n-gram which `tokens` already has."""
    if tokens.shape[:-1] != scores.shape[:-1]:
        raise ValueError(f"sequences of shape {tokens.shape} do not fit scores of shape {scores.shape}")
    count = max(int(tokens.shape[-1]) - order + 1, 0)
    repeats = jnp.ones((*tokens.shape[:-1], count), bool)
    for offset in range(order - 1 if count else 0):
        repeats &= tokens[..., offset : offset + count] == tokens[..., count + offset, None]
    banned = jnp.where(repeats & (tokens[..., order - 1 :] >= 0), tokens[..., order - 1 :], scores.shape[-1])
    return jnp.put_along_axis(scores, banned, jnp.finfo(scores.dtype).min, -1, inplace=False, mode="drop")
