"""Loss scalers, for hand-written steps, and the managers that `Model` takes."""

import abc
from typing import Any

from msjax import nn
from msjax._core.arguments import check_bool, check_float, check_int
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor, as_tensor
from msjax._core.tracked import Tracked
from msjax.nn._loss_scale import scaled
from msjax.ops import _api as ops
from msjax.ops._functions.state import advance

_MOST_OVERFLOWS = 1000


class LossScaler(Tracked, abc.ABC):
    """The base of loss scalers. A step scales its loss, unscales the gradients, and then calls `adjust`."""

    @abc.abstractmethod
    def scale(self, inputs: Any) -> Any:
        """The Tensors in `inputs` times the scale."""

    @abc.abstractmethod
    def unscale(self, inputs: Any) -> Any:
        """The Tensors in `inputs` divided by the scale."""

    @abc.abstractmethod
    def adjust(self, grads_finite: Tensor) -> bool:
        """Adapt the scale to whether the gradients were finite, as `all_finite` tells."""


class StaticLossScaler(LossScaler):
    """Scales by `scale_value`, which is at least 1."""

    def __init__(self, scale_value: float) -> None:
        value = check_float(type(self).__name__, "scale_value", scale_value, "[1, inf)")
        self.scale_value = Parameter(value, "scale_value")

    def scale(self, inputs: Any) -> Any:
        return scaled(inputs, self.scale_value)

    def unscale(self, inputs: Any) -> Any:
        return scaled(inputs, 1 / self.scale_value)

    def adjust(self, grads_finite: Tensor) -> bool:
        return False


class DynamicLossScaler(StaticLossScaler):
    """An overflow divides the scale by `scale_factor`, down to 1, and `scale_window` steps without one multiply it.

    Args:
        scale_value: The first scale. The loss is multiplied by it, so that small Float16 gradients do not become zero.

    Examples:
        >>> scaler = ms.amp.DynamicLossScaler(1024, scale_factor=2, scale_window=100)
        >>> print(scaler.unscale(scaler.scale(Tensor(3.0))))
        3.0
    """

    def __init__(self, scale_value: float, scale_factor: int, scale_window: int) -> None:
        super().__init__(scale_value)
        self.scale_factor = check_int("DynamicLossScaler", "scale_factor", scale_factor, 1)
        self.scale_window = check_int("DynamicLossScaler", "scale_window", scale_window, 1)
        self.counter = Parameter(0, "counter")

    def adjust(self, grads_finite: Tensor) -> bool:
        finite, scale = as_tensor(grads_finite), self.scale_value
        grown = scale * self.scale_factor
        kept = ops.where((self.counter == self.scale_window - 1) & ops.isfinite(grown), grown, scale)
        advance(scale, ops.where(finite, kept, ops.maximum(scale / self.scale_factor, 1)))
        advance(self.counter, (self.counter + 1) % self.scale_window * finite)
        return True


class LossScaleManager:
    """The base of the managers that `Model` and `build_train_network` take."""

    def get_loss_scale(self) -> Any:
        """The current scale."""

    def update_loss_scale(self, overflow: bool) -> None:
        """Take note of one step of a hand-written loop."""

    def get_update_cell(self) -> nn.Cell | None:
        """The Cell that adapts the scale inside the step, or `None` to scale without checking for overflow."""


class FixedLossScaleManager(LossScaleManager):
    """A constant scale.

    With `drop_overflow_update` the step unscales the gradients, and skips the update if they overflow. Without, it
    does neither, so give the optimizer the same `loss_scale`.

    Examples:
        >>> ms.train.FixedLossScaleManager(128.0).get_loss_scale()
        128.0
    """

    def __init__(self, loss_scale: float = 128.0, drop_overflow_update: bool = True) -> None:
        check_float("FixedLossScaleManager", "loss_scale", loss_scale, "[1, inf)")
        self._loss_scale = loss_scale
        self._drop_overflow_update = check_bool("FixedLossScaleManager", "drop_overflow_update", drop_overflow_update)

    def get_loss_scale(self) -> float:
        return self._loss_scale

    def get_drop_overflow_update(self) -> bool:
        """Whether a step that overflows is skipped."""
        return self._drop_overflow_update

    def get_update_cell(self) -> nn.Cell | None:
        return nn.FixedLossScaleUpdateCell(self._loss_scale) if self._drop_overflow_update else None


class DynamicLossScaleManager(LossScaleManager):
    """An overflow skips the update and divides the scale by `scale_factor`. `scale_window` good steps multiply it.

    Args:
        init_loss_scale: The first scale. The loss is multiplied by it, so that small Float16 gradients do not become
            zero.

    Examples:
        >>> manager = ms.train.DynamicLossScaleManager(1024.0)
        >>> manager.update_loss_scale(True)  # after an overflow
        >>> manager.get_loss_scale()
        512.0
    """

    def __init__(self, init_loss_scale: float = 2**24, scale_factor: float = 2, scale_window: int = 2000) -> None:
        name = "DynamicLossScaleManager"
        check_float(name, "init_loss_scale", init_loss_scale, "[1, inf)")
        check_float(name, "scale_factor", scale_factor, "(0, inf)")
        self._scale: float | Parameter = init_loss_scale  # once a step is built from the manager, that step's own
        self.scale_factor, self.scale_window = scale_factor, check_int(name, "scale_window", scale_window, 1)
        self.cur_iter, self.last_overflow_iter, self.bad_step, self.bad_step_max = 1, 0, 0, _MOST_OVERFLOWS

    @property
    def loss_scale(self) -> float:
        """The current scale."""
        return self._scale.item() if isinstance(self._scale, Tensor) else self._scale

    @loss_scale.setter
    def loss_scale(self, value: float) -> None:
        self._scale = value

    def get_loss_scale(self) -> float:
        return self.loss_scale

    def update_loss_scale(self, overflow: bool) -> None:
        if overflow:
            self.loss_scale, self.last_overflow_iter = max(self.loss_scale / self.scale_factor, 1), self.cur_iter
        elif (self.cur_iter - self.last_overflow_iter) % self.scale_window == 0:
            self.loss_scale *= self.scale_factor
        self.bad_step = self.bad_step + 1 if overflow else 0
        if self.bad_step > self.bad_step_max:
            raise RuntimeError(f"The gradients have overflowed {self.bad_step} times in a row, whatever the scale.")
        self.cur_iter += 1

    def get_drop_overflow_update(self) -> bool:
        """True: a step that overflows is skipped."""
        return True

    def get_update_cell(self) -> nn.Cell:
        return nn.DynamicLossScaleUpdateCell(self.loss_scale, self.scale_factor, self.scale_window)
