"""Clipping a set of gradients by their joint norm, which is summed in at least Float32."""

from collections.abc import Iterable
from typing import Any

from msjax._core.arguments import check_bool, check_float, check_type, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import gradients


def _listed(owner: str, x: Any) -> list[Tensor]:
    items = [x] if isinstance(x, Tensor) else check_type(owner, "x", x, Iterable)
    return [check_type(owner, "x", item, Tensor) for item in items]


def clip_by_global_norm(x: Any, clip_norm: float | Tensor = 1.0, use_norm: None = None) -> Any:
    """A tuple of the Tensors `x`, all scaled down by one factor if their joint 2-norm exceeds `clip_norm`.

    As in MindSpore, a 0-d Tensor comes back with shape (1,).

    Examples:
        >>> print(*ops.clip_by_global_norm((Tensor([3.0]), Tensor([4.0])), clip_norm=1.0))
        [0.6] [0.8]
    """
    if use_norm is not None:
        reject(ValueError, "clip_by_global_norm", "use_norm", "None", use_norm)
    if not isinstance(clip_norm, Tensor):
        clip_norm = check_float("clip_by_global_norm", "clip_norm", clip_norm, "(0, inf)")
    clipped = call(gradients.clip_by_global_norm, _listed("clip_by_global_norm", x), clip_norm)
    return clipped[0] if isinstance(x, Tensor) else clipped


def clip_by_norm(x: Any, max_norm: float | Tensor, norm_type: float = 2.0, error_if_nonfinite: bool = False) -> Any:
    """The Tensors `x` times max_norm / (their joint norm + 1e-6), if that is below 1.

    `error_if_nonfinite` needs the norm's value, so with it the function runs eagerly.
    """
    tensors, order = _listed("clip_by_norm", x), check_float("clip_by_norm", "norm_type", norm_type, "(0, inf]")
    norm = call(gradients.total_norm, tensors, order=order)
    if check_bool("clip_by_norm", "error_if_nonfinite", error_if_nonfinite) and not norm.item() < float("inf"):
        raise RuntimeError(f"For 'clip_by_norm', the norm of order {order} is {norm.item()}, so 'x' cannot be clipped.")
    clipped = call(gradients.clip_by_total, tensors, norm, max_norm)
    return clipped[0] if isinstance(x, Tensor) else list(clipped) if isinstance(x, list) else clipped
