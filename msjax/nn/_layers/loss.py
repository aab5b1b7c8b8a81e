"""`LossBase`, and the losses that compare a prediction with a target element by element."""

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_float, check_int, check_type, reject
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._kernels import loss as kernels
from msjax.nn._cell import Cell
from msjax.nn._layers.activation import get_activation
from msjax.ops import _api as ops
from msjax.ops._functions.loss import REDUCTIONS, call_loss


class LossBase(Cell):
    """The base of losses. A subclass computes the loss of each element, and returns `get_loss` of that.

    Args:
        reduction: "mean" or "sum" of the elements' losses, or "none" to keep them all.

    Examples:
        >>> class CubedError(nn.LossBase):
        ...     def construct(self, logits, labels):
        ...         return self.get_loss((logits - labels).abs() ** 3)
        >>> print(CubedError(reduction="sum")(Tensor([2.0, 1.0]), ops.zeros(2)))
        9.0
    """

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = check_choice(self.cls_name, "reduction", reduction, REDUCTIONS)
        self._reduction_ = reduction  # for the losses on which, as in MindSpore, assigning another has no effect
        self.average, self.reduce = reduction != "sum", reduction != "none"
        self.reduce_mean, self.reduce_sum = ops.ReduceMean(), ops.ReduceSum()
        self.mul, self.cast = ops.Mul(), ops.Cast()

    def get_axis(self, x: Tensor) -> tuple[int, ...]:
        """All axes of `x`."""
        return tuple(range(x.ndim))

    def get_loss(self, x: Tensor, weights: Operand = 1.0) -> Tensor:
        """x · weights, reduced as `reduction` says, in at least Float32 but with the dtype of `x`."""
        weighted = (x if x.dtype is dtypes.float64 else x.astype(dtypes.float32)) * weights
        if self.reduce:
            weighted = weighted.mean() if self.average else weighted.sum()
        return weighted.astype(x.dtype)


_Loss = LossBase  # older code imports this name


class MSELoss(LossBase):
    """The squared error. Integers give integers.

    The two inputs broadcast together.

    Args:
        reduction: "mean" or "sum" of the elements' losses, or "none" to keep them all.

    Examples:
        >>> print(nn.MSELoss()(Tensor([1.0, 3.0]), ops.zeros(2)))
        5.0
    """

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        loss = ops.mse_loss(logits, labels, self._reduction_)
        if logits.dtype.is_floating_point or labels.dtype.is_floating_point:
            return loss
        return loss.astype((logits - labels).dtype)


class RMSELoss(LossBase):
    """The root of the mean squared error."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        return ops.mse_loss(logits, label) ** 0.5


class L1Loss(LossBase):
    """The absolute error.

    The two inputs broadcast together.

    Args:
        reduction: "mean" or "sum" of the elements' losses, or "none" to keep them all.

    Examples:
        >>> print(nn.L1Loss()(Tensor([1.0, -3.0]), ops.zeros(2)))
        2.0
    """

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.l1_loss(logits, labels, self.reduction)


class L1LossExt(L1Loss):
    """The absolute error, as `mint.nn.L1Loss`."""


class MAELoss(LossBase):
    """The absolute error."""

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        return ops.l1_loss(logits, label, self._reduction_)


class SmoothL1Loss(LossBase):
    """`ops.smooth_l1_loss` as a layer.

    By default it gives a loss for each element.

    Args:
        beta: Below this absolute error the loss is error² / (2 beta), and above it |error| - beta / 2.
        reduction: "mean" or "sum" of the elements' losses, or "none" to keep them all.

    Examples:
        >>> print(nn.SmoothL1Loss()(Tensor([0.5, 3.0]), ops.zeros(2)))
        [0.125 2.5  ]
    """

    def __init__(self, beta: float = 1.0, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.beta = self._beta = check_float(self.cls_name, "beta", beta, "[0, inf)")

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.smooth_l1_loss(logits, labels, self._beta, self._reduction_)


class HuberLoss(LossBase):
    """`ops.huber_loss` as a layer."""

    def __init__(self, reduction: str = "mean", delta: float = 1.0) -> None:
        super().__init__(reduction)
        self.delta = delta

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.huber_loss(logits, labels, self.reduction, self.delta)


class BCELoss(LossBase):
    """`ops.binary_cross_entropy` as a layer.

    It takes probabilities, and labels of the same shape.

    Args:
        weight: A factor for each element's loss, which broadcasts.
        reduction: "mean" or "sum" of the elements' losses, or "none" to keep them all.

    Examples:
        >>> print(nn.BCELoss()(Tensor([0.5, 0.9]), Tensor([1.0, 1.0])))
        0.39925388
    """

    def __init__(self, weight: Tensor | None = None, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = weight

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.binary_cross_entropy(logits, labels, self.weight, self.reduction)


class BCEWithLogitsLoss(LossBase):
    """`ops.binary_cross_entropy_with_logits` as a layer.

    It takes logits, and labels of the same shape. That is more accurate than a sigmoid followed by `BCELoss`.

    Args:
        reduction: "mean" or "sum" of the elements' losses, or "none" to keep them all.
        weight: A factor for each element's loss, which broadcasts.
        pos_weight: A further factor for the positive labels, such as one for each class.

    Examples:
        >>> print(nn.BCEWithLogitsLoss()(Tensor([0.0]), Tensor([1.0])))
        0.6931472
    """

    def __init__(self, reduction: str = "mean", weight: Tensor | None = None, pos_weight: Tensor | None = None) -> None:
        super().__init__(reduction)
        self.weight, self.pos_weight = weight, pos_weight

    def construct(self, input: Tensor, target: Tensor) -> Tensor:
        return ops.binary_cross_entropy_with_logits(input, target, self.weight, self.pos_weight, self.reduction)


class MultiLabelSoftMarginLoss(LossBase):
    """`ops.multilabel_soft_margin_loss` as a layer."""

    def __init__(self, weight: Tensor | None = None, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = weight

    def construct(self, x: Tensor, target: Tensor) -> Tensor:
        return ops.multilabel_soft_margin_loss(x, target, self.weight, self.reduction)


class SoftMarginLoss(LossBase):
    """`ops.soft_margin_loss` as a layer."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.soft_margin_loss(logits, labels, self.reduction)


class KLDivLoss(LossBase):
    """`ops.kl_div` as a layer."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = check_choice(self.cls_name, "reduction", reduction, (*REDUCTIONS, "batchmean"))

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.kl_div(logits, labels, self.reduction)


class PoissonNLLLoss(LossBase):
    """rate - target · log(rate), for an input that is log(rate), or without `log_input` the rate.

    `full` adds Stirling's approximation of log(target!) for targets above 1.
    """

    def __init__(self, log_input: bool = True, full: bool = False, eps: float = 1e-8, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.log_input, self.full, self.eps = log_input, full, eps

    def construct(self, input: Tensor, target: Tensor) -> Tensor:
        settings = {"log_input": self.log_input, "full": self.full, "eps": self.eps}
        return call_loss(kernels.poisson_nll_loss, self._reduction_, input, target, **settings)


class GaussianNLLLoss(LossBase):
    """`ops.gaussian_nll_loss` as a layer."""

    def __init__(self, *, full: bool = False, eps: float = 1e-6, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.full = check_bool(self.cls_name, "full", full)
        self.eps = check_float(self.cls_name, "eps", eps, "(0, inf)")

    def construct(self, logits: Tensor, labels: Tensor, var: Tensor) -> Tensor:
        return ops.gaussian_nll_loss(logits, labels, var, self.full, self.eps, self.reduction)


class DiceLoss(LossBase):
    """1 - 2 · Σxy / (Σx² + Σy² + smooth), over all elements."""

    def __init__(self, smooth: float = 1e-5) -> None:
        super().__init__()
        self.smooth = check_float(self.cls_name, "smooth", smooth, "(0, inf)")

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        return call(kernels.dice_loss, logits, label, smooth=self.smooth)


class MultiClassDiceLoss(LossBase):
    """The mean over axis 1 of each class's `DiceLoss` after `activation`. The class `ignore_indiex` counts as 0.

    `weights` has a row for each class, and the result has the shape of a row.
    """

    def __init__(
        self, weights: Tensor | None = None, ignore_indiex: int | None = None, activation: str | Cell | None = "softmax"
    ) -> None:
        super().__init__()
        self.weights = weights
        if weights is not None and check_type(self.cls_name, "weights", weights, Tensor).ndim != 2:
            reject(ValueError, self.cls_name, "weights", "a matrix", weights)
        self.ignore_indiex = None if ignore_indiex is None else check_int(self.cls_name, "ignore_indiex", ignore_indiex)
        self.activation = activation if isinstance(activation, Cell) else get_activation(activation, self.cls_name)

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        scores = logits if self.activation is None else self.activation(logits)
        ignored = -1 if self.ignore_indiex is None else self.ignore_indiex
        return call(kernels.multi_class_dice_loss, scores, label, self.weights, ignored=ignored)
