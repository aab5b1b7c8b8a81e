"""Losses that ask for a margin between scores or distances."""

import jax
import jax.numpy as jnp

from msjax._kernels.class_loss import at_labels, class_weights
from msjax._kernels.elementwise import abs_
from msjax._kernels.loss import reduce, require_same_shape
from msjax._kernels.spec import Promote, kernel, require_integers, require_rank


@kernel(Promote.FLOAT)
def margin_ranking_loss(x: jax.Array, y: jax.Array, target: jax.Array, *, margin: float, reduction: str) -> jax.Array:
    shortfall = margin - target * (x - y)
    return reduce(jnp.where(shortfall < 0, 0, shortfall), reduction)  # the slope at 0 is 1, as in `clamp`


@kernel(Promote.FLOAT)
def hinge_embedding_loss(x: jax.Array, target: jax.Array, *, margin: float, reduction: str) -> jax.Array:
    return reduce(jnp.where(target > 0, x, jnp.where((target < 0) & ~(x > margin), margin - x, 0)), reduction)


@kernel(Promote.FLOAT, keep=["target"])
def cosine_embedding_loss(
    x: jax.Array, y: jax.Array, target: jax.Array, *, margin: float, eps: float, reduction: str
) -> jax.Array:
    axis = min(1, x.ndim - 1)
    cosine = (x * y).sum(axis) / (jnp.sqrt(jnp.square(x).sum(axis) + eps) * jnp.sqrt(jnp.square(y).sum(axis) + eps))
    if target.shape != cosine.shape and target.size != 1:
        raise ValueError(f"inputs of shape {x.shape} need a target of shape {cosine.shape}, not {target.shape}")
    apart = jnp.where(target == -1, jnp.maximum(cosine - margin, 0), 0)
    return reduce(jnp.where(target == 1, 1 - cosine, apart), reduction)


@kernel(Promote.FLOAT)
def triplet_distance(x: jax.Array, y: jax.Array, *, p: float, eps: float) -> jax.Array:
    if not x.ndim:
        raise ValueError("the inputs must have at least one dimension")
    powers = (abs_(x - y + eps) ** p).sum(min(1, x.ndim - 1))
    return jnp.where(powers == 0, 0, jnp.where(powers == 0, 1, powers) ** (1 / p))


@kernel(Promote.FLOAT, keep=["margin"])
def triplet_margin_loss(
    near: jax.Array, far: jax.Array, swapped: jax.Array | None, margin: jax.Array, *, reduction: str
) -> jax.Array:
    far = far if swapped is None else jnp.minimum(far, swapped)
    return reduce(jnp.maximum(near - far + margin.astype(near.dtype), 0), reduction)


@kernel(Promote.FLOAT, keep=["target", "weight"])
def multi_margin_loss(
    x: jax.Array, target: jax.Array, weight: jax.Array | None, *, p: int, margin: float, reduction: str
) -> jax.Array:
    require_rank(x, 2)
    shortfalls = jax.nn.relu(margin - at_labels(x, target, 1)[:, None] + x) ** p
    others = jnp.where(jax.nn.one_hot(target, x.shape[1], dtype=bool), 0, shortfalls)
    return reduce(others.mean(1) * at_labels(class_weights(x, weight, 1), target, 1), reduction)


@kernel(Promote.FLOAT, keep=["target"])
def multilabel_margin_loss(x: jax.Array, target: jax.Array, *, reduction: str) -> tuple[jax.Array, jax.Array]:
    """The loss, and which classes are targets. A row of `target` lists them up to its first negative entry."""
    require_same_shape(x, target)
    require_integers(target, "target")
    classes = x.shape[-1]
    listed = jnp.cumsum(target < 0, -1) == 0
    counts = (jax.nn.one_hot(target, classes, dtype=x.dtype) * listed[..., None]).sum(-2)
    shortfalls = jax.nn.relu(1 - x[..., :, None] + x[..., None, :])
    losses = (counts[..., :, None] * shortfalls * (counts == 0)[..., None, :]).sum((-2, -1)) / classes
    losses = jnp.where((listed & (target >= classes)).any(-1), jnp.nan, losses)
    return reduce(losses, reduction), (counts > 0).astype(jnp.int32)
