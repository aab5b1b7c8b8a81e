"""Losses of scores for classes."""

from collections.abc import Sequence

from msjax._core.arguments import check_bool, check_float, check_int, check_type, reject
from msjax._core.checks import check_indices
from msjax._core.dispatch import call
from msjax._core.random import next_key
from msjax._core.tensor import Tensor
from msjax._kernels import class_loss as kernels
from msjax.nn._layers.loss import LossBase
from msjax.ops import _api as ops
from msjax.ops._functions.ctc import Lengths
from msjax.ops._functions.loss import call_loss


class SoftmaxCrossEntropyWithLogits(LossBase):
    """The cross-entropy of softmax(logits) with class probabilities, or if `sparse` with class indices.

    As in MindSpore, an index out of range raises if `reduction` is "mean". Otherwise its loss is 0, and its gradient
    softmax(logits) unless the caller masks that loss.

    The logits are (N, C). By default the labels are one-hot, and there is a loss for each row.

    Examples:
        >>> loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
        >>> print(loss(ops.zeros((2, 4)), Tensor([0, 3])))
        1.3862944
    """

    def __init__(self, sparse: bool = False, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.sparse = check_bool(self.cls_name, "sparse", sparse)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        reduction = "mean" if self.sparse and self.reduction == "mean" else self._reduction_
        loss = call_loss(kernels.softmax_cross_entropy, reduction, logits, labels, sparse=self.sparse)
        if self.sparse and reduction == "mean":
            check_indices(self.cls_name, "labels", labels, 0, logits.shape[-1], RuntimeError)
        return loss


class CrossEntropyLoss(LossBase):
    """`ops.cross_entropy` as a layer.

    The logits are (N, C, ...), and the labels either classes (N, ...) or probabilities of the logits' shape.

    Args:
        weight: A factor for each class, of shape (C,).
        ignore_index: A label whose examples count for nothing, also in the mean.
        reduction: "mean" or "sum" of the elements' losses, or "none" to keep them all.
        label_smoothing: The share of each label's probability that is spread evenly over all classes.

    Examples:
        >>> print(nn.CrossEntropyLoss()(ops.zeros((2, 4)), Tensor([0, 3], ms.int32)))
        1.3862944
    """

    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(reduction)
        self.weight, self.ignore_index, self.label_smoothing = weight, ignore_index, label_smoothing

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.cross_entropy(logits, labels, self.weight, self.ignore_index, self.reduction, self.label_smoothing)


class NLLLoss(LossBase):
    """`ops.nll_loss` as a layer."""

    def __init__(self, weight: Tensor | None = None, ignore_index: int = -100, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight, self.ignore_index = weight, ignore_index

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.nll_loss(logits, labels, self.weight, self.ignore_index, self.reduction)


class FocalLoss(LossBase):
    """-(1 - p) ** gamma · log(p), for logits (N, C, *) and class indices (N, 1, *) or probabilities (N, C, *).

    The losses are averaged over * before `reduction`.
    """

    def __init__(self, weight: Tensor | None = None, gamma: float = 2.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = weight
        self.gamma = check_float(self.cls_name, "gamma", gamma)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        loss = call_loss(kernels.focal_loss, self._reduction_, logits, labels, self.weight, gamma=self.gamma)
        if labels.shape[1] == 1:
            check_indices(self.cls_name, "labels", labels, -logits.shape[1], logits.shape[1], RuntimeError)
        return loss


class SampledSoftmaxLoss(LossBase):
    """Each example's cross-entropy of logits @ weightsᵀ + biases, over its labels and `num_sampled` drawn classes.

    `sampled_values` gives the classes, the labels' expected counts and the classes', instead of a uniform draw.
    A `seed` other than 0 fixes the draw.
    """

    def __init__(
        self,
        num_sampled: int,
        num_classes: int,
        num_true: int = 1,
        sampled_values: Sequence[Tensor] | None = None,
        remove_accidental_hits: bool = True,
        seed: int = 0,
        reduction: str = "none",
    ) -> None:
        super().__init__(reduction)
        self.num_sampled, self.num_classes, self.num_true = num_sampled, num_classes, num_true
        self.sampled_values, self.remove_accidental_hits = sampled_values, remove_accidental_hits
        for name, count in (("num_sampled", num_sampled), ("num_true", num_true)):
            if check_int(self.cls_name, name, count, 1) > num_classes:
                reject(ValueError, self.cls_name, name, f"at most 'num_classes' ({num_classes})", count)
        if sampled_values is not None and len(sampled_values) != 3:
            reject(ValueError, self.cls_name, "sampled_values", "three Tensors", sampled_values)
        self.seed = check_int(self.cls_name, "seed", seed, 0)

    def construct(self, weights: Tensor, biases: Tensor, labels: Tensor, logits: Tensor) -> Tensor:
        labels = check_type(self.cls_name, "labels", labels, Tensor).reshape(-1, self.num_true)
        check_indices(self.cls_name, "labels", labels, 0, self.num_classes, RuntimeError)
        draw = {"count": self.num_sampled, "classes": self.num_classes, "avoid_labels": self.remove_accidental_hits}
        sampled = self.sampled_values or call(kernels.sample_classes, next_key(self.seed or None), labels, **draw)
        return self.get_loss(call(kernels.sampled_softmax_loss, weights, biases, labels, logits, *sampled))


class CTCLoss(LossBase):
    """The loss of `ops.ctc_loss` as a layer. It also takes a single sequence, (T, C)."""

    def __init__(self, blank: int = 0, reduction: str = "mean", zero_infinity: bool = False) -> None:
        super().__init__(reduction)
        self.blank, self.zero_infinity = blank, zero_infinity

    def construct(self, log_probs: Tensor, targets: Tensor, input_lengths: Lengths, target_lengths: Lengths) -> Tensor:
        single = check_type(self.cls_name, "log_probs", log_probs, Tensor).ndim == 2
        if single:
            log_probs, targets = log_probs[:, None], targets[None] if targets.ndim == 1 else targets
        options = (self.blank, self.reduction, self.zero_infinity)
        loss, _ = ops.ctc_loss(log_probs, targets, input_lengths, target_lengths, *options)
        return loss.reshape(()) if single else loss
