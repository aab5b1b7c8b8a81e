"""The loss of an RNN transducer."""

import functools

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.attention import require_shape
from msjax._kernels.spec import Promote, kernel, precise, require_integers, require_rank

_NEVER = -1e30  # stands for log(0), since -inf would turn gradients into NaN


def _cost(logits: jax.Array, labels: jax.Array, steps: jax.Array, length: jax.Array, blank: int) -> jax.Array:
    """Of one sequence. The cells whose step and place add up to the same number are computed together."""
    times, places = (jnp.arange(size, dtype=jnp.int32) for size in logits.shape[:2])
    scores = jax.nn.log_softmax(jnp.where(((times < steps)[:, None] & (places <= length))[..., None], logits, 0))
    waits, emits = scores[..., blank], scores.at[:, places, jnp.pad(labels, (0, 1))].get(mode="clip")
    diagonals = jnp.arange(len(times) + len(places) - 1, dtype=jnp.int32)[:, None] - places

    def skewed(x: jax.Array) -> jax.Array:
        return x.at[diagonals, places].get(mode="fill", fill_value=_NEVER, wrap_negative_indices=False)

    def advance(reached: jax.Array, moves: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        waited, emitted = reached + moves[0], jnp.pad(reached + moves[1], (1, 0), constant_values=_NEVER)[:-1]
        return jnp.logaddexp(waited, emitted), waited

    start = jnp.where(places == 0, 0, _NEVER).astype(logits.dtype)
    return -lax.scan(advance, start, (skewed(waits), skewed(emits)))[1][steps - 1 + length, length]


@kernel(Promote.SAME, keep=["labels", "steps", "lengths"])
def transducer_loss(
    logits: jax.Array, labels: jax.Array, steps: jax.Array, lengths: jax.Array, *, blank: int
) -> tuple[jax.Array, jax.Array]:
    """The cost of each sequence of logits (B, T, U, V), and its gradient."""
    require_rank(logits, 4, "acts")
    batch, _, places, classes = logits.shape
    given = {
        "labels": (labels, (batch, places - 1)),
        "input_lengths": (steps, (batch,)),
        "label_lengths": (lengths, (batch,)),
    }
    for name, (x, shape) in given.items():
        require_integers(x, name)
        require_shape(x, name, shape)
    if blank >= classes:
        raise ValueError(f"the blank {blank} must be one of the {classes} classes")
    each = jax.vmap(jax.value_and_grad(functools.partial(_cost, blank=blank)))
    costs, gradient = each(precise(logits), *(x.astype(jnp.int32) for x in (labels, steps, lengths)))
    return costs.astype(logits.dtype), gradient.astype(logits.dtype)
