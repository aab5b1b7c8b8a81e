"""Activation functions."""

import jax

from msjax._kernels.spec import Promote, kernel, normalize_axes


def relu(x: jax.Array) -> jax.Array:
    return jax.nn.relu(x)


@kernel(Promote.FLOAT)
def sigmoid(x: jax.Array) -> jax.Array:
    return jax.nn.sigmoid(x)


@kernel(Promote.FLOAT)
def softmax(x: jax.Array, *, axis: tuple[int, ...]) -> jax.Array:
    return jax.nn.softmax(x, normalize_axes(axis, x.ndim))


@kernel(Promote.FLOAT)
def log_softmax(x: jax.Array, *, axis: tuple[int, ...]) -> jax.Array:
    return jax.nn.log_softmax(x, normalize_axes(axis, x.ndim))
