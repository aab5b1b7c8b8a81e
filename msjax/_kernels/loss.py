"""Loss functions. `reduction` is "none", "mean" or "sum"."""

import jax
import jax.numpy as jnp

from msjax._kernels.elementwise import abs_
from msjax._kernels.spec import Promote, kernel, require_integers


def reduce(losses: jax.Array, reduction: str) -> jax.Array:
    return losses if reduction == "none" else losses.mean() if reduction == "mean" else losses.sum()


@kernel(Promote.FLOAT)
def mse_loss(x: jax.Array, target: jax.Array, *, reduction: str) -> jax.Array:
    return reduce(jnp.square(x - target), reduction)


@kernel(Promote.FLOAT)
def l1_loss(x: jax.Array, target: jax.Array, *, reduction: str) -> jax.Array:
    return reduce(abs_(x - target), reduction)


def _at_labels(values: jax.Array, labels: jax.Array, axis: int) -> jax.Array:
    """The entry of each label's class, and NaN for a label out of range."""
    require_integers(labels, "labels")
    expected = values.shape[:axis] + values.shape[axis + 1 :]
    if labels.shape != expected:
        raise ValueError(f"logits of shape {values.shape} need labels of shape {expected}, not {labels.shape}")
    chosen = jax.nn.one_hot(labels, values.shape[axis], dtype=bool, axis=axis)
    return jnp.where(chosen.any(axis), jnp.where(chosen, values, 0).sum(axis), jnp.nan)


def _require_same_shape(logits: jax.Array, labels: jax.Array) -> None:
    if labels.shape != logits.shape:
        raise ValueError(f"logits of shape {logits.shape} need probabilities of that shape, not {labels.shape}")


@kernel(Promote.FLOAT, keep=["labels"])
def softmax_cross_entropy(logits: jax.Array, labels: jax.Array, *, sparse: bool, reduction: str) -> jax.Array:
    log_p = jax.nn.log_softmax(logits)
    if sparse:
        return reduce(-_at_labels(log_p, labels, logits.ndim - 1), reduction)
    _require_same_shape(logits, labels)
    return reduce(-(log_p * labels.astype(log_p.dtype)).sum(-1), reduction)


@kernel(Promote.FLOAT, keep=["target", "weight"])
def cross_entropy(
    logits: jax.Array,
    target: jax.Array,
    weight: jax.Array | None,
    *,
    ignore_index: int,
    reduction: str,
    smoothing: float,
) -> jax.Array:
    axis = min(1, logits.ndim - 1)
    classes = logits.shape[axis]
    if weight is not None and weight.shape != (classes,):
        raise ValueError(f"logits of shape {logits.shape} need a weight of shape {(classes,)}, not {weight.shape}")
    weight = jnp.ones(classes, logits.dtype) if weight is None else weight.astype(logits.dtype)
    weights = jnp.broadcast_to(jnp.expand_dims(weight, [i for i in range(logits.ndim) if i != axis]), logits.shape)
    costs = -jax.nn.log_softmax(logits, axis) * weights
    if jnp.issubdtype(target.dtype, jnp.floating):
        _require_same_shape(logits, target)
        return reduce(
            (costs * (target.astype(costs.dtype) * (1 - smoothing) + smoothing / classes)).sum(axis), reduction
        )
    counted = target.astype(jnp.promote_types(target.dtype, jnp.int32)) != ignore_index
    losses = _at_labels(costs, target, axis)
    if smoothing:
        losses = losses * (1 - smoothing) + costs.mean(axis) * smoothing
    losses = jnp.where(counted, losses, 0)
    if reduction != "mean":
        return reduce(losses, reduction)
    return losses.sum() / jnp.where(counted, _at_labels(weights, target, axis), 0).sum()
