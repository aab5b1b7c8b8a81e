"""Connectionist temporal classification. Scores have the shape (T, N, C)."""

import jax
import jax.numpy as jnp
from jax import lax

from msjax._kernels.gather import as_int32
from msjax._kernels.loss import reduce
from msjax._kernels.spec import Promote, kernel, precise, require_integers, require_rank

# Stands for log(0) inside the recursion, where -inf would turn gradients into NaN.
_NEVER = -1e30


def _running(scores: jax.Array, lengths: jax.Array) -> jax.Array:
    """Whether each sequence has each step: (T, N)."""
    require_rank(scores, 3)
    require_integers(lengths, "lengths")
    if lengths.shape != scores.shape[1:2]:
        raise ValueError(f"scores of shape {scores.shape} need one length for each sequence, not {lengths.shape}")
    return jnp.arange(scores.shape[0], dtype=jnp.int32)[:, None] < lengths


def _shifted(states: jax.Array, by: int, fill: float) -> jax.Array:
    return jnp.pad(states, ((0, 0), (by, 0)), constant_values=fill)[:, :-by]


def _forward(
    log_p: jax.Array, labels: jax.Array, running: jax.Array, label_lengths: jax.Array, blank: int, merges: bool = True
) -> tuple[jax.Array, jax.Array]:
    """The negative log-likelihoods (N,) and the forward variables (T, N, 2S + 1), over the labels between blanks."""
    position = jnp.arange(2 * labels.shape[1] + 1, dtype=jnp.int32)
    is_label, end = position % 2 == 1, 2 * label_lengths[:, None]
    states = jnp.full((labels.shape[0], position.shape[0]), blank, jnp.int32).at[:, 1::2].set(labels.astype(jnp.int32))
    states = jnp.where(position < end, states, blank)
    may_skip = is_label & (states != _shifted(states, 2, -1)) if merges else is_label
    emissions = jnp.take_along_axis(log_p, jnp.where(states < 0, log_p.shape[2], states)[None], 2, mode="fill")
    emissions = jnp.where(position <= end, jnp.maximum(emissions, _NEVER), _NEVER)

    def step(alpha: jax.Array, inputs: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        emitted, active = inputs
        stayed = alpha if merges else jnp.where(is_label, _NEVER, alpha)
        ways = jnp.stack([stayed, _shifted(alpha, 1, _NEVER), jnp.where(may_skip, _shifted(alpha, 2, _NEVER), _NEVER)])
        reached = jnp.maximum(jax.nn.logsumexp(ways, 0) + emitted, _NEVER)
        return jnp.where(active, reached, alpha), jnp.where(active, reached, _NEVER)

    start = jnp.full(states.shape, _NEVER, log_p.dtype).at[:, 0].set(0)
    last, alphas = lax.scan(step, start, (emissions, running[..., None]))
    likelihood = jax.nn.logsumexp(jnp.where((position == end) | (position == end - 1), last, _NEVER), 1)
    return -_with_infinity(likelihood), _with_infinity(alphas)


def _with_infinity(log_p: jax.Array) -> jax.Array:
    return jnp.where(log_p < _NEVER / 2, -jnp.inf, log_p)


@kernel(Promote.FLOAT, keep=["targets", "input_lengths", "target_lengths"])
def ctc_loss(
    log_probs: jax.Array,
    targets: jax.Array,
    input_lengths: jax.Array,
    target_lengths: jax.Array,
    *,
    blank: int,
    zero_infinity: bool,
    reduction: str,
) -> tuple[jax.Array, jax.Array]:
    running = _running(log_probs, input_lengths)
    require_rank(targets, 2, "targets")
    require_integers(targets, "targets")
    if not targets.shape[:1] == target_lengths.shape == input_lengths.shape:
        raise ValueError(f"each of {input_lengths.shape[0]} sequences needs a target and a target length")
    if not 0 <= blank < log_probs.shape[2]:
        raise ValueError(f"'blank' must be in [0, {log_probs.shape[2]}), but got {blank}")
    log_p = precise(log_probs)
    losses, alphas = _forward(log_p, targets, running, target_lengths, blank)
    # MindSpore's gradient has an extra exp(log_p), which a preceding log_softmax cancels. This term is 0, and adds it.
    mass = jnp.where(running[..., None], jnp.exp(log_p), 0).sum((0, 2))
    losses += mass - lax.stop_gradient(mass)
    for lengths, longest in ((input_lengths, log_p.shape[0]), (target_lengths, targets.shape[1])):
        losses = jnp.where((lengths < 0) | (lengths > longest), jnp.nan, losses)
    if zero_infinity:
        losses = jnp.where(jnp.isinf(losses), 0, losses)
    if reduction == "mean":
        losses /= jnp.maximum(target_lengths, 1).astype(losses.dtype)
    return reduce(losses, reduction).astype(log_probs.dtype), alphas.swapaxes(0, 1).astype(log_probs.dtype)


def _packed(labels: jax.Array, kept: jax.Array) -> tuple[jax.Array, jax.Array]:
    """The `kept` labels of each row moved to its front, and how many there are."""
    return jnp.take_along_axis(labels, jnp.argsort(~kept, 1, stable=True), 1), kept.sum(1, dtype=jnp.int32)


@kernel(Promote.FLOAT, keep=["indices", "values", "lengths"])
def sparse_ctc_loss(
    logits: jax.Array,
    indices: jax.Array,
    values: jax.Array,
    lengths: jax.Array,
    *,
    collapses: bool,
    merges: bool,
    ignores_long: bool,
) -> tuple[jax.Array, jax.Array]:
    """The losses and their gradient. The last class is the blank, and a blank among the labels ends them."""
    running, (steps, batch, classes) = _running(logits, lengths), logits.shape
    if indices.shape != (*values.shape, 2):
        raise ValueError(f"labels of shape {values.shape} need indices of shape (K, 2), not {indices.shape}")
    # One label more than there are steps is enough to show that a sequence is too long, unless repeats collapse.
    width = values.shape[0] if collapses else min(values.shape[0], steps + 1)
    places, values = tuple(as_int32(indices, "labels_indices").T), as_int32(values, "labels_values")
    labels = (
        jnp.full((batch, width), classes - 1, jnp.int32)
        .at[places]
        .set(values, mode="drop", wrap_negative_indices=False)
    )
    kept = jnp.cumsum(labels >= classes - 1, 1) == 0
    labels, counts = _packed(labels, kept & (labels != _shifted(labels, 1, -1)) if collapses else kept)
    labels, counts = labels[:, : steps + 1], jnp.minimum(counts, steps + 1)

    def losses_of(scores: jax.Array) -> jax.Array:
        log_p = jax.nn.log_softmax(precise(scores))
        losses = _forward(log_p, labels, running, counts, classes - 1, merges)[0]
        return (jnp.where(counts > lengths, 0, losses) if ignores_long else losses).astype(scores.dtype)

    losses, pull = jax.vjp(losses_of, logits)
    return losses, pull(jnp.ones_like(losses))[0]


def ctc_best_path(scores: jax.Array, lengths: jax.Array, *, merges: bool) -> tuple[jax.Array, jax.Array, jax.Array]:
    """The decoded labels (N, T) with their counts, and minus the path's score (N, 1). The last class is the blank."""
    running = _running(scores, lengths)
    best = lax.argmax(scores, 2, jnp.int32).T
    kept = running.T & (best != scores.shape[2] - 1)
    labels, counts = _packed(best, kept & (best != _shifted(best, 1, -1)) if merges else kept)
    return labels, counts, -jnp.where(running, scores.max(2), 0).sum(0)[:, None]
