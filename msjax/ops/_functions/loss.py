"""Loss functions. `reduction` is "mean", "sum" or "none"."""

from msjax._core.arguments import check_choice, check_float, check_indices, check_int, check_type
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import loss as kernels


def _reduction(owner: str, reduction: str) -> str:
    return check_choice(owner, "reduction", reduction, ("mean", "sum", "none"))


def mse_loss(input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """The squared error."""
    return call(kernels.mse_loss, input, target, reduction=_reduction("mse_loss", reduction))


def l1_loss(input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """The absolute error."""
    return call(kernels.l1_loss, input, target, reduction=_reduction("l1_loss", reduction))


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """The cross-entropy of logits (N, C, ...) with class indices (N, ...), or with probabilities of their shape.

    With indices, "mean" divides by the total `weight` of the targets that are not ignored. An index out of range
    raises, or gives NaN in compiled code.
    """
    check_type("cross_entropy", "target", target, Tensor)
    loss = call(
        kernels.cross_entropy,
        input,
        target,
        weight,
        ignore_index=check_int("cross_entropy", "ignore_index", ignore_index),
        reduction=_reduction("cross_entropy", reduction),
        smoothing=check_float("cross_entropy", "label_smoothing", label_smoothing, "[0, 1]"),
    )
    if not target.dtype.is_floating_point:
        check_indices(
            "cross_entropy", "target", target, 0, input.shape[min(1, input.ndim - 1)], ValueError, ignore_index
        )
    return loss
