"""Loss functions with PyTorch's arguments."""

from msjax._core.arguments import check_bool, check_choice, check_float
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import class_loss, loss as kernels, margin_loss
from msjax.ops import _api as ops
from msjax.ops._functions.loss import REDUCTIONS, call_class_loss, call_loss


def smooth_l1_loss(input: Tensor, target: Tensor, reduction: str = "mean", beta: float = 1.0) -> Tensor:
    """`ops.smooth_l1_loss`, averaged by default."""
    return ops.smooth_l1_loss(input, target, beta, reduction)


def binary_cross_entropy(
    input: Tensor, target: Tensor, weight: Tensor | None = None, reduction: str = "mean"
) -> Tensor:
    """`ops.binary_cross_entropy`."""
    return ops.binary_cross_entropy(input, target, weight, reduction)


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """`ops.binary_cross_entropy_with_logits`."""
    return ops.binary_cross_entropy_with_logits(input, target, weight, pos_weight, reduction)


def nll_loss(
    input: Tensor, target: Tensor, weight: Tensor | None = None, ignore_index: int = -100, reduction: str = "mean"
) -> Tensor:
    """`ops.nll_loss`, in which no index but `ignore_index` may be negative."""
    return call_class_loss(class_loss.nll_loss, input, target, weight, ignore_index, reduction, negative=False)[0]


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """`ops.cross_entropy`, in which no index but `ignore_index` may be negative."""
    settings = ignore_index, reduction, label_smoothing
    return call_class_loss(class_loss.cross_entropy, input, target, weight, *settings, negative=False)


def kl_div(input: Tensor, target: Tensor, reduction: str = "mean", log_target: bool = False) -> Tensor:
    """`ops.kl_div` for a target that broadcasts, gets a gradient, and with `log_target` holds log-probabilities."""
    reduction = check_choice("kl_div", "reduction", reduction, (*REDUCTIONS, "batchmean"))
    log_target = check_bool("kl_div", "log_target", log_target)
    return call(kernels.kl_div, input, target, log_target=log_target, reduction=reduction)


def cosine_embedding_loss(
    input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0.0, reduction: str = "mean"
) -> Tensor:
    """`ops.cosine_embedding_loss`, with 1e-12 added to the squared norms."""
    margin = check_float("cosine_embedding_loss", "margin", margin)
    return call_loss(margin_loss.cosine_embedding_loss, reduction, input1, input2, target, margin=margin, eps=1e-12)
