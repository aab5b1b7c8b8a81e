"""A loss scale for each stretch of a network."""

from collections.abc import Sequence
from typing import Self

from msjax import nn
from msjax._core import dtypes
from msjax._core.arguments import check_float, check_int, reject
from msjax._core.dispatch import call
from msjax._core.parameter import Parameter, ParameterTuple
from msjax._core.tensor import Tensor
from msjax._kernels import gradients as kernels
from msjax.nn._loss_scale import all_finite, scaled
from msjax.ops import _api as ops
from msjax.ops._functions.state import advance

_SHRINK, _GROW = 2**-0.5, 2**0.001


class GroupLossScaleManager(nn.Cell):
    """Keeps a dynamic loss scale for each group of Parameters, for boost's "loss_scale_group".

    The groups are numbered from 1. The network calls `manager(x, k, k + 1)` where group k ends and the next begins,
    with 0 for its input and one more than the last group for its output. That returns `x`, and rescales its gradient.
    A scale falls by √2 when its group's gradients overflow, and otherwise doubles over 1,000 steps.

    Args:
        init_loss_scale: The first scale, or a list with one for each group.
        loss_scale_groups: A list of Parameters for each group. It may be assigned until the training step is built.
    """

    def __init__(self, init_loss_scale: float | list[float], loss_scale_groups: Sequence[Sequence[Parameter]]) -> None:
        super().__init__()
        self._loss_scale, self.loss_scale_groups = init_loss_scale, loss_scale_groups
        self.loss_scale_number, self.dynamic_loss_scale = 0, ParameterTuple(())

    def get_loss_scale(self) -> float | list[float]:
        """The first scale or scales."""
        return self._loss_scale

    def get_update_cell(self) -> Self:
        """The manager itself."""
        return self

    def set_loss_scale_status(self, loss_scale_number: int, init_loss_scale: float | list[float]) -> None:
        """Make `dynamic_loss_scale`: the scale of each of `loss_scale_number` groups, between two scales of 1."""
        count = self.loss_scale_number = check_int(self.cls_name, "loss_scale_number", loss_scale_number, 1)
        given = init_loss_scale if isinstance(init_loss_scale, list) else [init_loss_scale] * count
        if len(given) != count:
            reject(ValueError, self.cls_name, "init_loss_scale", f"a number or {count} numbers", given)
        scales = [check_float(self.cls_name, "init_loss_scale", scale, "(0, inf)") for scale in (1, *given, 1)]
        self.dynamic_loss_scale = ParameterTuple(
            Parameter(scale, f"layer_loss_scale_{number}", requires_grad=False) for number, scale in enumerate(scales)
        )

    def update_loss_scale_status(self, layer: int, update_ratio: Tensor | float) -> Tensor:
        """Multiply the scale of `loss_scale_groups[layer]` by `update_ratio`, and return it."""
        scale = self.dynamic_loss_scale[layer + 1]
        updated = scale * update_ratio
        advance(scale, updated)
        return updated

    def construct(self, x: Tensor, layer1: int, layer2: int) -> Tensor:
        scales = self.dynamic_loss_scale
        return call(kernels.rescale_gradient, x, scales[layer1], scales[layer2]) if scales else x

    def _set_up(self, weights: Sequence[Parameter]) -> tuple[tuple[int, ...], ...]:
        """Make the scales, and return the positions in `weights` of each group's Parameters."""
        groups = [set(group) for group in self.loss_scale_groups]
        for weight in weights:
            if sum(weight in group for group in groups) != 1:
                raise ValueError(f"For '{self.cls_name}', '{weight.name}' must be in one of 'loss_scale_groups'.")
        self.set_loss_scale_status(len(groups), self._loss_scale)
        return tuple(tuple(index for index, weight in enumerate(weights) if weight in group) for group in groups)

    def _unscale_and_adapt(
        self, gradients: Sequence[Tensor], members: Sequence[Sequence[int]]
    ) -> tuple[tuple[Tensor, ...], Tensor]:
        """The true gradients, and the number of groups that overflowed."""
        unscaled, overflows = dict[int, Tensor](), Tensor(0, dtypes.int32)
        for layer, positions in enumerate(members):
            own = scaled([gradients[index] for index in positions], 1 / self.dynamic_loss_scale[layer + 1])
            unscaled.update(zip(positions, own, strict=True))
            finite = all_finite(own)
            self.update_loss_scale_status(layer, ops.where(finite, _GROW, _SHRINK))
            overflows = overflows + ~finite
        return tuple(unscaled[index] for index in range(len(gradients))), overflows
