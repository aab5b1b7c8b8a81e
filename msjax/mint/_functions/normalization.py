"""Normalisation with PyTorch's arguments."""

from msjax._core.tensor import Tensor
from msjax.ops import _api as ops


def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """`ops.batch_norm`, with `weight` and `bias` optional."""
    return ops.batch_norm(input, running_mean, running_var, weight, bias, training, momentum, eps)
