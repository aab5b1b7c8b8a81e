"""Loss functions. `reduction` is "mean", "sum" or "none"."""

from collections.abc import Callable
from typing import Any

from msjax._core.arguments import check_bool, check_choice, check_float, check_int, check_type, reject
from msjax._core.checks import check_elements, check_indices
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import class_loss, loss as kernels, margin_loss
from msjax.ops._functions.state import stop_gradient

REDUCTIONS = ("mean", "sum", "none")


def call_loss(kernel: Callable[..., Any], reduction: str, *operands: Any, **settings: Any) -> Any:
    """Run a loss's kernel, whose first two operands must be Tensors."""
    owner = kernel.__name__
    for name, operand in zip(("input", "target"), operands, strict=False):
        check_type(owner, name, operand, Tensor)
    return call(kernel, *operands, **settings, reduction=check_choice(owner, "reduction", reduction, REDUCTIONS))


def call_class_loss(
    kernel: Callable[..., Any],
    scores: Tensor,
    target: Tensor,
    weight: Tensor | None,
    ignore_index: int,
    reduction: str,
    label_smoothing: float = 0.0,
    *,
    negative: bool = True,
) -> Any:
    """Run the kernel of `nll_loss` or `cross_entropy`, and check the class indices.

    MindSpore's functions gather, so they take `negative` ones and raise another error than its primitives do.
    """
    target = _without_class_axis(scores, target)
    owner = kernel.__name__
    ignored = check_int(owner, "ignore_index", ignore_index)
    smoothing = check_float(owner, "label_smoothing", label_smoothing, "[0, 1]")
    result = call_loss(kernel, reduction, scores, target, weight, ignore_index=ignored, smoothing=smoothing)
    if not target.dtype.is_floating_point:
        classes = scores.shape[min(1, scores.ndim - 1)]
        low, error = (-classes, RuntimeError) if negative else (0, ValueError)
        check_indices(owner, "target", target, low, classes, error, ignored)
    return result


def mse_loss(input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """The squared error."""
    return call_loss(kernels.mse_loss, reduction, input, target)


def l1_loss(input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """The absolute error. Integers give integers."""
    return call_loss(kernels.l1_loss, reduction, input, target)


def huber_loss(input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0) -> Tensor:
    """e² / 2 for an error e below `delta`, and delta · (|e| - delta / 2) beyond."""
    delta = check_float("huber_loss", "delta", delta, "(0, inf)")
    return call_loss(kernels.huber_loss, reduction, input, target, delta=delta)


def smooth_l1_loss(input: Tensor, target: Tensor, beta: float = 1.0, reduction: str = "none") -> Tensor:
    """e² / (2 · beta) for an error e below `beta`, and |e| - beta / 2 beyond. The shapes must agree."""
    beta = check_float("smooth_l1_loss", "beta", beta, "[0, inf)")
    return call_loss(kernels.smooth_l1_loss, reduction, input, target, beta=beta)


def binary_cross_entropy(
    logits: Tensor, labels: Tensor, weight: Tensor | None = None, reduction: str = "mean"
) -> Tensor:
    """The cross-entropy of probabilities, which 1e-12 keeps from 0. Other values raise."""
    loss = call_loss(kernels.binary_cross_entropy, reduction, logits, labels, weight)
    check_elements(RuntimeError, "binary_cross_entropy", "logits", "in [0, 1]", lambda p: (p < 0) | (p > 1), logits)
    return loss


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    pos_weight: Tensor | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The cross-entropy of sigmoid(input), computed stably. `pos_weight` scales the term of positive targets."""
    return call_loss(kernels.binary_cross_entropy_with_logits, reduction, input, target, weight, pos_weight)


def multilabel_soft_margin_loss(
    input: Tensor, target: Tensor, weight: Tensor | None = None, reduction: str = "mean"
) -> Tensor:
    """`binary_cross_entropy_with_logits`, averaged over the last axis before `reduction`."""
    return call_loss(kernels.multilabel_soft_margin_loss, reduction, input, target, weight)


def soft_margin_loss(input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """log(1 + exp(-target · input)), for targets of ±1."""
    return call_loss(kernels.soft_margin_loss, reduction, input, target)


def kl_div(logits: Tensor, labels: Tensor, reduction: str = "mean") -> Tensor:
    """labels · (log(labels) - logits), for log-probabilities `logits`. As in MindSpore, `labels` get no gradient.

    "batchmean" divides the sum by the size of the first axis.
    """
    reduction = check_choice("kl_div", "reduction", reduction, (*REDUCTIONS, "batchmean"))
    check_type("kl_div", "logits", logits, Tensor)
    if check_type("kl_div", "labels", labels, Tensor).shape != logits.shape:
        reject(ValueError, "kl_div", "labels", f"of shape {logits.shape}", labels)
    return call(kernels.kl_div, logits, stop_gradient(labels), log_target=False, reduction=reduction)


def gaussian_nll_loss(
    x: Tensor, target: Tensor, var: Tensor, full: bool = False, eps: float = 1e-6, reduction: str = "mean"
) -> Tensor:
    """(log(v) + (x - target)² / v) / 2 with v = max(var, eps), and if `full` the constant log(2π) / 2."""
    full, eps = check_bool("gaussian_nll_loss", "full", full), check_float("gaussian_nll_loss", "eps", eps, "(0, inf)")
    return call_loss(kernels.gaussian_nll_loss, reduction, x, target, var, full=full, eps=eps)


def nll_loss(
    inputs: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """`cross_entropy` with class indices, for inputs that are log-probabilities already."""
    return call_class_loss(class_loss.nll_loss, inputs, target, weight, ignore_index, reduction, label_smoothing)[0]


def _without_class_axis(scores: Any, target: Any) -> Any:
    """Class indices may keep a class axis of size 1."""
    if isinstance(scores, Tensor) and isinstance(target, Tensor) and not target.dtype.is_floating_point:
        axis = min(1, scores.ndim - 1)
        if target.ndim == scores.ndim > 0 and target.shape[axis] == 1:
            return target.reshape(target.shape[:axis] + target.shape[axis + 1 :])
    return target


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """The cross-entropy of logits (N, C, ...) with class indices (N, ...), or with probabilities of their shape.

    With indices, "mean" divides by the total `weight` of the targets that are not ignored. Any other negative index
    counts from the last class, as in MindSpore, and one out of range raises.
    """
    return call_class_loss(class_loss.cross_entropy, input, target, weight, ignore_index, reduction, label_smoothing)


def margin_ranking_loss(
    input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0.0, reduction: str = "mean"
) -> Tensor:
    """max(0, margin - target · (input1 - input2))."""
    margin = check_float("margin_ranking_loss", "margin", margin)
    return call_loss(margin_loss.margin_ranking_loss, reduction, input1, input2, target, margin=margin)


def hinge_embedding_loss(inputs: Tensor, targets: Tensor, margin: float = 1.0, reduction: str = "mean") -> Tensor:
    """The input where the target is positive, and max(0, margin - input) where it is negative."""
    margin = check_float("hinge_embedding_loss", "margin", margin)
    return call_loss(margin_loss.hinge_embedding_loss, reduction, inputs, targets, margin=margin)


def cosine_embedding_loss(
    input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0.0, reduction: str = "mean"
) -> Tensor:
    """1 - c where the target is 1, and max(0, c - margin) where it is -1, for the cosine c along axis 1."""
    margin = check_float("cosine_embedding_loss", "margin", margin, "[-1, 1]")
    return call_loss(margin_loss.cosine_embedding_loss, reduction, input1, input2, target, margin=margin, eps=0.0)


def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float | Tensor = 1.0,
    p: int = 2,
    eps: float = 1e-6,
    swap: bool = False,
    reduction: str = "mean",
) -> Tensor:
    """max(0, d(anchor, positive) - d(anchor, negative) + margin), where d(x, y) is the p-norm of x - y + eps.

    The norm runs along axis 1. With `swap`, d(positive, negative) replaces the second distance if it is smaller.
    """
    owner = "triplet_margin_loss"
    settings = {"p": check_int(owner, "p", p, 1), "eps": check_float(owner, "eps", eps)}
    near, far = (call(margin_loss.triplet_distance, anchor, other, **settings) for other in (positive, negative))
    swapped = call(margin_loss.triplet_distance, positive, negative, **settings) if swap else None
    return call_loss(margin_loss.triplet_margin_loss, reduction, near, far, swapped, margin)


def multi_margin_loss(
    input: Tensor, target: Tensor, p: int = 1, margin: float = 1, weight: Tensor | None = None, reduction: str = "mean"
) -> Tensor:
    """The sum over the other classes i of max(0, margin - input[target] + input[i]) ** p, divided by C."""
    owner = "multi_margin_loss"
    p, margin = check_choice(owner, "p", p, (1, 2)), check_float(owner, "margin", margin)
    loss = call_loss(margin_loss.multi_margin_loss, reduction, input, target, weight, p=p, margin=margin)
    check_indices(owner, "target", target, 0, input.shape[1], ValueError)
    return loss


def multilabel_margin_with_targets(input: Tensor, target: Tensor, reduction: str) -> tuple[Tensor, Tensor]:
    """`multilabel_margin_loss`, and which classes are targets."""
    result = call_loss(margin_loss.multilabel_margin_loss, reduction, input, target)
    check_indices("multilabel_margin_loss", "target", target, -1, input.shape[-1], ValueError)
    return result


def multilabel_margin_loss(input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """The sum of max(0, 1 - input[j] + input[i]) over target classes j and other classes i, divided by C.

    Each row of `target` lists its classes, and is padded with -1.
    """
    return multilabel_margin_with_targets(input, target, reduction)[0]
