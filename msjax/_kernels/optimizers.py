"""MindSpore's update rules as Optax transformations.

The leaves of a rule's state are the optimizer's checkpointed Parameters, in the order that its docstring gives.
Optax is imported on first use, since it is slow to import.
"""

from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp

if TYPE_CHECKING:
    from optax import GradientTransformation

Scalar = jax.Array | float
tree_map = jax.tree.map


def _descending(learning_rate: Scalar, init: Any, update: Any) -> "GradientTransformation":
    import optax

    return optax.chain(optax.GradientTransformation(init, update), optax.scale(-learning_rate))


def momentum(learning_rate: Scalar, decay: Scalar, nesterov: bool) -> "GradientTransformation":
    """a = μa + g, then w -= lr·a. State: a."""
    import optax

    return optax.sgd(learning_rate, decay, nesterov)


def sgd(learning_rate: Scalar, decay: Scalar, dampening: float, nesterov: bool) -> "GradientTransformation":
    """As `momentum`, but gradients after the first count 1 - dampening. State: a, and 1 until the first step."""

    def init(params: Any) -> tuple[Any, Any]:
        return tree_map(jnp.zeros_like, params), tree_map(jnp.ones_like, params)

    def update(grads: Any, state: tuple[Any, Any], params: Any = None) -> tuple[Any, tuple[Any, Any]]:
        active = decay > 0  # without momentum MindSpore neither dampens nor touches its state
        stepped = tree_map(lambda g, a, first: jnp.where(first > 0, g, decay * a + (1 - dampening) * g), grads, *state)
        direction = tree_map(lambda g, a: jnp.where(active, g + decay * a if nesterov else a, g), grads, stepped)
        after = stepped, tree_map(jnp.zeros_like, state[1])
        return direction, tree_map(lambda new, old: jnp.where(active, new, old), after, state)

    return _descending(learning_rate, init, update)


def adam(
    learning_rate: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, nesterov: bool, amsgrad: bool
) -> "GradientTransformation":
    """w -= lr·√(1 - β2^t)/(1 - β1^t) · m/(√v + eps). State: β1^t, β2^t, m, v, and with AMSGrad the peak of v.

    Unlike in `optax.adam`, eps is added to the uncorrected √v, which matters when gradients are tiny.
    """

    def init(params: Any) -> tuple[Any, ...]:
        moments = [tree_map(jnp.zeros_like, params) for _ in range(3 if amsgrad else 2)]
        return jnp.ones((), jnp.float32), jnp.ones((), jnp.float32), *moments

    def update(grads: Any, state: tuple[Any, ...], params: Any = None) -> tuple[Any, tuple[Any, ...]]:
        def first_moment(m: jax.Array, g: jax.Array) -> jax.Array:
            return m + (1 - beta1) * (g - m)

        power1, power2 = state[0] * beta1, state[1] * beta2
        m = tree_map(first_moment, state[2], grads)
        v = tree_map(lambda v, g: v + (1 - beta2) * (g * g - v), state[3], grads)
        peak = [tree_map(jnp.maximum, state[4], v)] if amsgrad else []
        numerator = tree_map(first_moment, m, grads) if nesterov else m
        correction = jnp.sqrt(1 - power2) / (1 - power1)
        direction = tree_map(lambda m, v: correction * m / (jnp.sqrt(v) + eps), numerator, peak[0] if amsgrad else v)
        return direction, (power1, power2, m, v, *peak)

    return _descending(learning_rate, init, update)
