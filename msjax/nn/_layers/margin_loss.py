"""Losses that ask for a margin between scores or distances."""

from collections.abc import Callable

from msjax._core.arguments import check_bool, check_float
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import margin_loss as kernels
from msjax.nn._layers.loss import LossBase
from msjax.ops import _api as ops
from msjax.ops._functions.loss import call_loss


class MarginRankingLoss(LossBase):
    """`ops.margin_ranking_loss` as a layer."""

    def __init__(self, margin: float = 0.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.margin = margin

    def construct(self, input1: Tensor, input2: Tensor, target: Tensor) -> Tensor:
        return ops.margin_ranking_loss(input1, input2, target, self.margin, self.reduction)


class HingeEmbeddingLoss(LossBase):
    """`ops.hinge_embedding_loss` as a layer."""

    def __init__(self, margin: float = 1.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.margin = margin

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.hinge_embedding_loss(logits, labels, self.margin, self.reduction)


class CosineEmbeddingLoss(LossBase):
    """`ops.cosine_embedding_loss` as a layer."""

    def __init__(self, margin: float = 0.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.margin = check_float(self.cls_name, "margin", margin, "[-1, 1]")

    def construct(self, logits_x1: Tensor, logits_x2: Tensor, labels: Tensor) -> Tensor:
        return ops.cosine_embedding_loss(logits_x1, logits_x2, labels, self.margin, self._reduction_)


class MultiMarginLoss(LossBase):
    """`ops.multi_margin_loss` as a layer. The layer's own `weight` wins over that of a call."""

    def __init__(self, p: int = 1, margin: float = 1.0, reduction: str = "mean", weight: Tensor | None = None) -> None:
        super().__init__(reduction)
        self.p = self._p = p
        self.margin = self._margin = margin
        self.weight = weight

    def construct(self, x: Tensor, target: Tensor, weight: Tensor | None = None) -> Tensor:
        weight = weight if self.weight is None else self.weight
        return ops.multi_margin_loss(x, target, self._p, self._margin, weight, self._reduction_)


class MultilabelMarginLoss(LossBase):
    """`ops.multilabel_margin_loss` as a layer."""

    def construct(self, x: Tensor, target: Tensor) -> Tensor:
        return ops.multilabel_margin_loss(x, target, self._reduction_)


class TripletMarginLoss(LossBase):
    """`ops.triplet_margin_loss` as a layer. The layer's own `margin` wins over that of a call, unless it is 1."""

    def __init__(
        self, p: int = 2, swap: bool = False, eps: float = 1e-6, reduction: str = "mean", margin: float | Tensor = 1.0
    ) -> None:
        super().__init__(reduction)
        self.p, self.swap, self.eps, self.margin = p, swap, eps, margin

    def construct(self, x: Tensor, positive: Tensor, negative: Tensor, margin: float | Tensor = 1.0) -> Tensor:
        if isinstance(self.margin, Tensor) or self.margin != 1:
            margin = self.margin
        return ops.triplet_margin_loss(x, positive, negative, margin, self.p, self.eps, self.swap, self.reduction)


def _euclidean(x: Tensor, y: Tensor) -> Tensor:
    return call(kernels.triplet_distance, x, y, p=2, eps=0.0)


class TripletMarginWithDistanceLoss(LossBase):
    """`TripletMarginLoss` with any `distance_function`. The default is the Euclidean distance along axis 1."""

    def __init__(
        self,
        distance_function: Callable[[Tensor, Tensor], Tensor] | None = None,
        swap: bool = False,
        reduction: str = "mean",
        margin: float = 1.0,
    ) -> None:
        super().__init__(reduction)
        self.distance_function = _euclidean if distance_function is None else distance_function
        self.swap = check_bool(self.cls_name, "swap", swap)
        self.margin = check_float(self.cls_name, "margin", margin)

    def construct(self, x: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
        near, far = self.distance_function(x, positive), self.distance_function(x, negative)
        swapped = self.distance_function(positive, negative) if self.swap else None
        return call_loss(kernels.triplet_margin_loss, self.reduction, near, far, swapped, self.margin)
