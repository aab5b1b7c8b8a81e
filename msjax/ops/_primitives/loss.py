"""Loss primitives."""

from msjax._core.arguments import check_bool, check_choice, check_float
from msjax._core.checks import check_indices
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import class_loss
from msjax.ops._functions import loss
from msjax.ops._functions.creation import one_hot
from msjax.ops._functions.state import stop_gradient
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive


class _Reducing(Primitive):
    _reductions: tuple[str, ...] = loss.REDUCTIONS

    def __init__(self, reduction: str = "mean") -> None:
        self.reduction = check_choice(self.name, "reduction", reduction, self._reductions)


class SigmoidCrossEntropyWithLogits(PlainPrimitive):
    """`ops.binary_cross_entropy_with_logits` of each element. As in MindSpore, `label` gets no gradient.

    Examples:
        >>> print(ops.SigmoidCrossEntropyWithLogits()(Tensor([0.0]), Tensor([1.0])))
        [0.6931472]
    """

    def __call__(self, logits: Tensor, label: Tensor) -> Tensor:
        return loss.binary_cross_entropy_with_logits(logits, stop_gradient(label), reduction="none")


class SoftmaxCrossEntropyWithLogits(PlainPrimitive):
    """Each row's cross-entropy of softmax(logits) with probabilities, and its gradient softmax(logits) - labels.

    Examples:
        >>> print(*ops.SoftmaxCrossEntropyWithLogits()(ops.zeros((1, 2)), Tensor([[1.0, 0.0]])))
        [0.6931472] [[-0.5  0.5]]
    """

    def __call__(self, logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        losses = loss.call_loss(class_loss.softmax_cross_entropy, "none", logits, labels, sparse=False)
        return losses, call(class_loss.softmax_cross_entropy_gradient, logits, labels, sparse=False, reduction="none")


class SparseSoftmaxCrossEntropyWithLogits(Primitive):
    """The mean cross-entropy of softmax(logits) with class indices, or if `is_grad` its gradient."""

    def __init__(self, is_grad: bool = False) -> None:
        self.is_grad = check_bool(self.name, "is_grad", is_grad)

    def __call__(self, logits: Tensor, labels: Tensor) -> Tensor:
        kernel = class_loss.softmax_cross_entropy_gradient if self.is_grad else class_loss.softmax_cross_entropy
        result = loss.call_loss(kernel, "mean", logits, labels, sparse=True)
        check_indices(self.name, "labels", labels, 0, logits.shape[-1], RuntimeError)
        return result


class SmoothL1Loss(Primitive):
    """`ops.smooth_l1_loss` as a primitive.

    Args:
        beta: Below this absolute error the loss is error² / (2 beta), and above it |error| - beta / 2.
        reduction: "mean" or "sum" of the elements' losses, or "none" to keep them all.

    Examples:
        >>> print(ops.SmoothL1Loss()(Tensor([0.5, 3.0]), ops.zeros(2)))
        [0.125 2.5  ]
    """

    def __init__(self, beta: float = 1.0, reduction: str = "none") -> None:
        self.beta = check_float(self.name, "beta", beta, "[0, inf)")
        self.reduction = check_choice(self.name, "reduction", reduction, loss.REDUCTIONS)

    def __call__(self, prediction: Tensor, target: Tensor) -> Tensor:
        return loss.smooth_l1_loss(prediction, target, self.beta, self.reduction)


class BinaryCrossEntropy(_Reducing):
    """`ops.binary_cross_entropy` as a primitive."""

    def __call__(self, input: Tensor, target: Tensor, weight: Tensor | None = None) -> Tensor:
        return loss.binary_cross_entropy(input, target, weight, self.reduction)


class BCEWithLogitsLoss(_Reducing):
    """`ops.binary_cross_entropy_with_logits` as a primitive."""

    def __call__(
        self, input: Tensor, target: Tensor, weight: Tensor | None = None, posWeight: Tensor | None = None
    ) -> Tensor:
        return loss.binary_cross_entropy_with_logits(input, target, weight, posWeight, self.reduction)


class SoftMarginLoss(_Reducing):
    """`ops.soft_margin_loss` as a primitive."""

    def __call__(self, input: Tensor, target: Tensor) -> Tensor:
        return loss.soft_margin_loss(input, target, self.reduction)


class KLDivLoss(_Reducing):
    """`ops.kl_div` as a primitive."""

    _reductions = (*loss.REDUCTIONS, "batchmean")

    def __call__(self, logits: Tensor, labels: Tensor) -> Tensor:
        return loss.kl_div(logits, labels, self.reduction)


class NLLLoss(Primitive):
    """`ops.nll_loss`, and the total weight of the labels that are not ignored."""

    def __init__(self, reduction: str = "mean", ignore_index: int = -100) -> None:
        self.reduction = check_choice(self.name, "reduction", reduction, loss.REDUCTIONS)
        self.ignore_index = ignore_index

    def __call__(self, logits: Tensor, labels: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
        return loss.call_class_loss(
            class_loss.nll_loss, logits, labels, weight, self.ignore_index, self.reduction, negative=False
        )


class MultiMarginLoss(Primitive):
    """`ops.multi_margin_loss` as a primitive."""

    def __init__(self, p: int = 1, margin: float = 1.0, reduction: str = "mean") -> None:
        self.p, self.margin = check_choice(self.name, "p", p, (1, 2)), margin
        self.reduction = check_choice(self.name, "reduction", reduction, loss.REDUCTIONS)

    def __call__(self, x: Tensor, target: Tensor, weight: Tensor | None = None) -> Tensor:
        return loss.multi_margin_loss(x, target, self.p, self.margin, weight, self.reduction)


class MultilabelMarginLoss(_Reducing):
    """`ops.multilabel_margin_loss`, and for each class whether it is a target."""

    def __call__(self, x: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        return loss.multilabel_margin_with_targets(x, target, self.reduction)


class TripletMarginLoss(Primitive):
    """`ops.triplet_margin_loss` as a primitive."""

    def __init__(self, p: int = 2, swap: bool = False, eps: float = 1e-6, reduction: str = "mean") -> None:
        self.p, self.swap, self.eps = p, swap, eps
        self.reduction = check_choice(self.name, "reduction", reduction, loss.REDUCTIONS)

    def __call__(self, x: Tensor, positive: Tensor, negative: Tensor, margin: Tensor) -> Tensor:
        return loss.triplet_margin_loss(x, positive, negative, margin, self.p, self.eps, self.swap, self.reduction)


class SparseSoftmaxCrossEntropyWithLogitsV2(PlainPrimitive):
    """`SoftmaxCrossEntropyWithLogits` for labels that are numbers of classes."""

    def __call__(self, features: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        check_indices(self.name, "labels", labels, 0, features.shape[-1], ValueError)
        return SoftmaxCrossEntropyWithLogits()(features, one_hot(labels, features.shape[-1]).astype(features.dtype))
