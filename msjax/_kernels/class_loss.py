"""Losses of scores for classes. A label out of range gives NaN, unless the loss ignores it."""

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.embedding import take_rows
from msjax._kernels.loss import reduce, require_same_shape
from msjax._kernels.random import as_key
from msjax._kernels.scores import log_softmax, logsumexp
from msjax._kernels.spec import Promote, kernel, precise, require_integers, require_rank


def at_labels(values: jax.Array, labels: jax.Array, axis: int) -> jax.Array:
    """The entry of each label's class, and NaN for a label out of range."""
    require_integers(labels, "labels")
    expected = values.shape[:axis] + values.shape[axis + 1 :]
    if labels.shape != expected:
        raise ValueError(f"logits of shape {values.shape} need labels of shape {expected}, not {labels.shape}")
    chosen = jax.nn.one_hot(labels, values.shape[axis], dtype=bool, axis=axis)
    return jnp.where(chosen.any(axis), jnp.where(chosen, values, 0).sum(axis), jnp.nan)


def _from_front(labels: jax.Array, classes: int) -> jax.Array:
    """Negative labels count from the last class, as in MindSpore's losses that gather."""
    labels = labels.astype(jnp.promote_types(labels.dtype, jnp.int32))
    return jnp.where(labels < 0, labels + classes, labels)


def class_weights(scores: jax.Array, weight: jax.Array | None, axis: int) -> jax.Array:
    """The weight of each score's class, or ones."""
    if weight is None:
        return jnp.ones_like(scores)
    if weight.shape != (expected := (scores.shape[axis],)):
        raise ValueError(f"logits of shape {scores.shape} need a weight of shape {expected}, not {weight.shape}")
    return lax.broadcast_in_dim(weight.astype(scores.dtype), scores.shape, (axis,))


@kernel(Promote.FLOAT, keep=["labels"])
def softmax_cross_entropy(logits: jax.Array, labels: jax.Array, *, sparse: bool, reduction: str) -> jax.Array:
    """Unless the losses are averaged, a class index out of range stands for probabilities that are all 0."""
    if sparse and reduction == "mean":  # every row counts, so guarding hidden ones would only cost a copy of the logits
        return reduce(-at_labels(jax.nn.log_softmax(logits), labels, logits.ndim - 1), reduction)
    log_p = log_softmax(logits, -1)
    if sparse:
        losses = -at_labels(log_p, labels, logits.ndim - 1)
        is_class = jax.nn.one_hot(labels, logits.shape[-1], dtype=bool).any(-1)
        return reduce(jnp.where(is_class, losses, _zero_with_softmax_gradient(logits)), reduction)
    require_same_shape(logits, labels)
    labels = lax.stop_gradient(labels).astype(log_p.dtype)
    rest = (1 - labels.sum(-1)) * _zero_with_softmax_gradient(logits)
    return reduce(rest - jnp.where((labels == 0) & (log_p == -jnp.inf), 0, log_p * labels).sum(-1), reduction)


def _zero_with_softmax_gradient(logits: jax.Array) -> jax.Array:
    """MindSpore's gradient is softmax - labels even if the labels do not sum to 1. This term adds what is missing."""
    total = logsumexp(logits, -1)
    return jnp.where(total == -jnp.inf, 0, total - lax.stop_gradient(total))


def softmax_cross_entropy_gradient(logits: jax.Array, labels: jax.Array, *, sparse: bool, reduction: str) -> jax.Array:
    return jax.grad(lambda x: softmax_cross_entropy(x, labels, sparse=sparse, reduction=reduction).sum())(logits)


def _class_axis(scores: jax.Array) -> int:
    if not scores.ndim:
        raise ValueError("the input must have an axis of classes, but has shape ()")
    return min(1, scores.ndim - 1)


@kernel(Promote.FLOAT, keep=["target", "weight"])
def nll_loss(
    log_p: jax.Array,
    target: jax.Array,
    weight: jax.Array | None,
    *,
    ignore_index: int,
    reduction: str,
    smoothing: float,
) -> tuple[jax.Array, jax.Array]:
    """The loss, and the total weight of the targets that are not ignored."""
    axis, wide = _class_axis(log_p), precise(log_p)
    weights = class_weights(wide, weight, axis)
    require_integers(target, "labels")
    costs, classes = -wide * weights, _from_front(target, log_p.shape[axis])
    losses = at_labels(costs, classes, axis)
    if smoothing:
        losses = losses * (1 - smoothing) + costs.mean(axis) * smoothing
    counted = target.astype(jnp.promote_types(target.dtype, jnp.int32)) != ignore_index
    losses, total = jnp.where(counted, losses, 0), jnp.where(counted, at_labels(weights, classes, axis), 0).sum()
    loss = losses.sum() / total if reduction == "mean" else reduce(losses, reduction)
    return loss.astype(log_p.dtype), total.astype(log_p.dtype)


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
    axis = _class_axis(logits)
    log_p = log_softmax(logits, axis)
    if not jnp.issubdtype(target.dtype, jnp.floating):
        return nll_loss(log_p, target, weight, ignore_index=ignore_index, reduction=reduction, smoothing=smoothing)[0]
    require_same_shape(logits, target)
    smoothed = target.astype(log_p.dtype) * (1 - smoothing) + smoothing / logits.shape[axis]
    return reduce(-(log_p * class_weights(log_p, weight, axis) * smoothed).sum(axis), reduction)


@kernel(Promote.FLOAT, keep=["labels", "weight"])
def focal_loss(
    logits: jax.Array, labels: jax.Array, weight: jax.Array | None, *, gamma: float, reduction: str
) -> jax.Array:
    """Logits (N, C, *) with class indices (N, 1, *) or probabilities (N, C, *), averaged over * before `reduction`."""
    fitting = (logits.shape, (*logits.shape[:1], 1, *logits.shape[2:]))
    if logits.ndim < 2 or logits.shape[1] == 1 or labels.shape not in fitting:
        raise ValueError(f"logits of shape {logits.shape} need 2 or more classes, and labels of a shape in {fitting}")
    log_p = log_softmax(logits.reshape(*logits.shape[:2], -1), 1)
    weights, labels = class_weights(log_p, weight, 1), labels.reshape(*labels.shape[:2], -1)
    if labels.shape[1] == 1:
        classes = _from_front(labels[:, 0].astype(jnp.int32), logits.shape[1])
        log_p, weights = (at_labels(values, classes, 1) for values in (log_p, weights))
    else:
        weights *= labels.astype(log_p.dtype)
    return reduce((-((1 - jnp.exp(log_p)) ** gamma) * weights * log_p).mean(-1), reduction)


def sample_classes(
    key: jax.Array, labels: jax.Array, *, count: int, classes: int, avoid_labels: bool
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """`count` different classes drawn uniformly, and how often a label and a drawn class are expected among them."""
    rank = jax.random.uniform(as_key(key), (classes,), jnp.float32)
    if avoid_labels:
        rank = rank.at[labels].set(-1)
    share = jnp.float32(count / classes)
    return lax.top_k(rank, count)[1], share, share


@kernel(Promote.FLOAT, keep=["labels", "drawn"])
def sampled_softmax_loss(
    weights: jax.Array,
    biases: jax.Array,
    labels: jax.Array,
    x: jax.Array,
    drawn: jax.Array,
    labels_expected: jax.Array,
    drawn_expected: jax.Array,
) -> jax.Array:
    require_rank(x, 2, "logits")
    true = jnp.einsum("nd,ntd->nt", x, take_rows(weights, labels)) + take_rows(biases, labels)
    others = jnp.einsum("nd,sd->ns", x, take_rows(weights, drawn)) + take_rows(biases, drawn)
    scores = jnp.concatenate([true - jnp.log(labels_expected), others - jnp.log(drawn_expected)], 1)
    log_p = jax.nn.log_softmax(scores)[:, : labels.shape[1]]
    return -jnp.logaddexp(log_p, jnp.log(jnp.float32(1e-20))).mean(1).astype(x.dtype)
