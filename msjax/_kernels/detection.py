"""Boxes: overlaps, offsets from anchors, and non-maximum suppression. A box is its two corners."""

import math
from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.spec import Promote, kernel, precise, require_floats

Four = tuple[float, ...]


def _rows(x: jax.Array, name: str, width: int = 4) -> jax.Array:
    """`x` in at least Float32, since areas overflow Float16."""
    if x.ndim != 2 or x.shape[1] != width:
        raise ValueError(f"'{name}' must have shape (n, {width}), but has shape {x.shape}")
    return precise(x)


def _area(low: jax.Array, high: jax.Array) -> jax.Array:
    return (high[..., 0] - low[..., 0]) * (high[..., 1] - low[..., 1])


def _overlap(first: jax.Array, second: jax.Array, over_first: bool = False) -> jax.Array:
    """The intersection of boxes that broadcast, over their union or over the first."""
    low = jnp.maximum(first[..., :2], second[..., :2])
    shared = _area(low, jnp.maximum(low, jnp.minimum(first[..., 2:], second[..., 2:])))
    whole = _area(first[..., :2], first[..., 2:])
    if not over_first:
        whole = whole + _area(second[..., :2], second[..., 2:]) - shared
    return jnp.where(shared > 0, shared / whole, 0)


@kernel(Promote.SAME)
def iou(anchors: jax.Array, truths: jax.Array, *, over_truth: bool) -> jax.Array:
    require_floats(anchors, "anchor_boxes")
    last_pixel = np.array([[0, 0, 1, 1]], np.float32)
    first, second = _rows(truths, "gt_boxes") + last_pixel, _rows(anchors, "anchor_boxes") + last_pixel
    return _overlap(*lax.stop_gradient((first[:, None], second[None])), over_truth).astype(anchors.dtype)


def _centers_and_sizes(boxes: jax.Array) -> tuple[jax.Array, jax.Array]:
    return (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2] + 1


def _require_pairs(anchors: jax.Array, other: jax.Array) -> None:
    require_floats(anchors, "anchor_box")
    if anchors.shape != other.shape:
        raise ValueError("both inputs must have the same shape")


@kernel(Promote.SAME)
def bounding_box_encode(anchors: jax.Array, truths: jax.Array, *, means: Four, stds: Four) -> jax.Array:
    _require_pairs(anchors, truths)
    center, size = _centers_and_sizes(_rows(anchors, "anchor_box"))
    true_center, true_size = _centers_and_sizes(_rows(truths, "groundtruth_box"))
    deltas = jnp.hstack([(true_center - center) / size, jnp.log(true_size / size)])
    return ((deltas - np.array([means], size.dtype)) / np.array([stds], size.dtype)).astype(anchors.dtype)


@kernel(Promote.SAME)
def bounding_box_decode(
    anchors: jax.Array, deltas: jax.Array, *, limits: tuple[int, ...], means: Four, stds: Four, ratio_clip: float
) -> jax.Array:
    _require_pairs(anchors, deltas)
    center, size = _centers_and_sizes(_rows(anchors, "anchor_box"))
    moves = _rows(deltas, "deltas") * np.array([stds], size.dtype) + np.array([means], size.dtype)
    most = abs(math.log(ratio_clip))
    center, reach = center + size * moves[:, :2], (size * jnp.exp(jnp.clip(moves[:, 2:], -most, most)) - 1) / 2
    last = np.array([limits[::-1] * 2], size.dtype)
    return jnp.clip(jnp.hstack([center - reach, center + reach]), 0, last).astype(anchors.dtype)


def check_valid(boxes: jax.Array, metas: jax.Array) -> jax.Array:
    if metas.ndim != 1 or metas.shape[0] < 3:
        raise ValueError(f"'img_metas' must be (height, width, ratio), but has shape {metas.shape}")
    left, top, right, bottom = _rows(boxes, "bboxes").T
    return (left >= 0) & (top >= 0) & (right <= metas[1] * metas[2] - 1) & (bottom <= metas[0] * metas[2] - 1)


def _survivors(candidates: jax.Array, clashes: Callable[[jax.Array], jax.Array]) -> jax.Array:
    """Go through the candidates in order; each that is left removes the later ones that it `clashes` with."""
    positions = jnp.arange(candidates.shape[0], dtype=np.int32)

    def visit(left: jax.Array, index: jax.Array) -> tuple[jax.Array, None]:
        return left & ~(left[index] & clashes(index) & (positions > index)), None

    return lax.scan(visit, candidates, positions)[0] if candidates.shape[0] else candidates


def _best_first(scores: jax.Array) -> jax.Array:
    return jnp.argsort(scores, descending=True, stable=True).astype(np.int32)


def nms_with_mask(boxes: jax.Array, threshold: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
    wide = _rows(boxes, "bboxes", 5)
    ranked = wide[_best_first(wide[:, 4])]
    corners = lax.stop_gradient(ranked[:, :4])
    kept = _survivors(jnp.ones(boxes.shape[0], bool), lambda i: _overlap(corners[i][None], corners) > threshold)
    return ranked.astype(boxes.dtype), jnp.arange(boxes.shape[0], dtype=np.int32), kept


def nms(
    boxes: jax.Array, scores: jax.Array, threshold: jax.Array, least_score: jax.Array
) -> tuple[jax.Array, jax.Array]:
    """The boxes' indices by falling score, and which of them survive. Either pair of opposite corners will do."""
    wide = lax.stop_gradient(_rows(boxes, "boxes"))
    if scores.shape != (boxes.shape[0],):
        raise ValueError("there must be one score for each box")
    order = _best_first(scores)
    ranked = jnp.hstack([jnp.minimum(wide[:, :2], wide[:, 2:]), jnp.maximum(wide[:, :2], wide[:, 2:])])[order]
    return order, _survivors(scores[order] > least_score, lambda i: _overlap(ranked[i][None], ranked) > threshold)


def nms_with_overlaps(
    overlaps: jax.Array, scores: jax.Array, threshold: jax.Array, least_score: jax.Array
) -> tuple[jax.Array, jax.Array]:
    if scores.ndim != 1 or overlaps.shape != scores.shape * 2:
        raise ValueError("the overlaps must have shape (n, n), and the scores shape (n,)")
    order = _best_first(scores)
    return order, _survivors(scores[order] > least_score, lambda i: overlaps[order, order[i]] > threshold)


def combined_nms(
    boxes: jax.Array,
    scores: jax.Array,
    threshold: jax.Array,
    least_score: jax.Array,
    *,
    per_class: int,
    total: int,
    clip: bool,
) -> tuple[jax.Array, ...]:
    if scores.ndim != 3 or boxes.shape not in ((*scores.shape, 4), (*scores.shape[:2], 1, 4)):
        raise ValueError("the scores must have shape (batch, n, classes), and the boxes (batch, n, classes or 1, 4)")

    def of_class(boxes: jax.Array, scores: jax.Array) -> jax.Array:
        order, kept = nms(boxes, scores, threshold, least_score)
        return jnp.zeros_like(kept).at[order].set(kept & (jnp.cumsum(kept, dtype=np.int32) <= per_class))

    def of_image(boxes: jax.Array, scores: jax.Array) -> tuple[jax.Array, ...]:
        kept = jax.vmap(of_class, 1, 1)(boxes, scores).ravel()
        spare = max(total - kept.shape[0], 0)
        best = jnp.pad(_best_first(jnp.where(kept, scores.ravel(), -np.inf)), (0, spare))[:total]
        count = jnp.minimum(kept.sum(dtype=np.int32), total)
        valid = jnp.arange(total, dtype=np.int32) < count
        corners = boxes.reshape(-1, 4)[best]
        return (
            jnp.where(valid[:, None], jnp.clip(corners, 0, 1) if clip else corners, 0),
            jnp.where(valid, scores.ravel()[best], 0),
            jnp.where(valid, best % scores.shape[1], 0).astype(scores.dtype),
            count,
        )

    return jax.vmap(of_image)(jnp.broadcast_to(boxes, (*scores.shape, 4)), scores)
