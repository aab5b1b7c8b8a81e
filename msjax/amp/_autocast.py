"""The level "auto", at which each operation chooses its own precision."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

from msjax._core import dtypes
from msjax._core.scope import thread
from msjax._kernels import (
    activation,
    class_loss,
    convolution,
    cumulative,
    elementwise,
    linalg,
    loss,
    margin_loss,
    normalization,
    norms,
    reduction,
    special,
    transcendental,
)
from msjax._kernels.spec import Promote, Spec
from msjax._transforms.tree import split
from msjax.ops import _api as ops

_IN_HALF = frozenset({
    convolution.conv, convolution.conv_transpose, activation.prelu,
    linalg.matmul, linalg.dense, linalg.addmm, linalg.tensordot, linalg.einsum, linalg.multi_dot,
})  # fmt: skip
_IN_SINGLE = frozenset({
    elementwise.pow_, elementwise.integer_pow, elementwise.reciprocal, special.erfinv,
    transcendental.acos, transcendental.asin, transcendental.cosh, transcendental.sinh, transcendental.tan,
    transcendental.exp, transcendental.expm1, transcendental.rsqrt,
    transcendental.log, transcendental.log2, transcendental.log10, transcendental.log1p,
    activation.softplus, activation.softmax, activation.log_softmax,
    normalization.batch_norm, normalization.batch_norm_training, normalization.layer_norm, normalization.group_norm,
    reduction.sum_, reduction.prod, reduction.logsumexp, cumulative.cumsum, cumulative.cumprod,
    norms.vector_norm, norms.matrix_norm, norms.renorm, norms.cdist, norms.pdist,
    loss.kl_div, loss.smooth_l1_loss, loss.soft_margin_loss, loss.binary_cross_entropy_with_logits,
    margin_loss.multi_margin_loss, margin_loss.multilabel_margin_loss, margin_loss.triplet_margin_loss,
    class_loss.nll_loss, class_loss.cross_entropy,
})  # fmt: skip


@dataclasses.dataclass(frozen=True)
class _Autocast:
    """Converts the operands of each kernel. It is part of the key of compiled programs."""

    half: dtypes.Type

    def __call__(self, kernel: Callable[..., Any], operands: Sequence[Any]) -> tuple[Any, ...]:
        spec = getattr(kernel, "spec", Spec())
        if kernel in _IN_HALF:
            dtype = self.half
        elif kernel in _IN_SINGLE:
            dtype = dtypes.float32
        else:
            found = {leaf.dtype for leaf in split(operands)[0] if leaf.dtype.is_floating_point}
            if spec.promote is not Promote.SAME or len(found) < 2:
                return tuple(operands)
            dtype = dtypes.float64 if dtypes.float64 in found else dtypes.float32
        return tuple(
            x if index in spec.keep else ops.mixed_precision_cast(dtype, x) for index, x in enumerate(operands)
        )


def _run(half: dtypes.Type, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    before = thread.precision
    if before is None or callable(before):  # what `to_float` has set comes first
        thread.precision = _Autocast(half)
    try:
        return function(*args, **kwargs)
    finally:
        thread.precision = before


def autocast(function: Callable[..., Any], half: dtypes.Type) -> Callable[..., Any]:
    """`function` with products and convolutions in `half`, and what needs range or precision in Float32."""
    return functools.update_wrapper(functools.partial(_run, half, function), function, updated=())
