"""Schedules as Cells from the step to the rate, which an optimizer evaluates inside its compiled step."""

from msjax._core.arguments import check_bool, check_float, check_int, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import schedules
from msjax.nn._cell import Cell


class LearningRateSchedule(Cell):
    """The base of schedules. A subclass defines `construct(global_step)`, for an integer Tensor that counts from 0.

    Examples:
        >>> class Inverse(nn.learning_rate_schedule.LearningRateSchedule):
        ...     def construct(self, global_step):
        ...         return 1 / (global_step.astype(ms.float32) + 1)
        >>> print(Inverse()(Tensor(3)))
        0.25
    """

    def __init__(self) -> None:
        super().__init__()

    def construct(self, global_step: Tensor) -> Tensor:
        raise NotImplementedError(f"{self.cls_name} must define construct(self, global_step).")


class _Decay(LearningRateSchedule):
    def __init__(self, learning_rate: float, decay_rate: float, decay_steps: int, is_stair: bool = False) -> None:
        super().__init__()
        self.learning_rate = check_float(self.cls_name, "learning_rate", learning_rate, "(0, inf)")
        self.decay_rate = check_float(self.cls_name, "decay_rate", decay_rate, "(0, inf)")
        self.decay_steps = check_int(self.cls_name, "decay_steps", decay_steps, 1)
        self.is_stair = check_bool(self.cls_name, "is_stair", is_stair)

    def _along(self, curve: schedules.Curve, step: Tensor) -> Tensor:
        settings = self.learning_rate, self.decay_rate, self.decay_steps, self.is_stair
        return call(schedules.rate, step, curve=curve, settings=settings)


class ExponentialDecayLR(_Decay):
    """learning_rate · decay_rate^(step / decay_steps). With `is_stair` the quotient is rounded down.

    Examples:
        >>> print(nn.ExponentialDecayLR(1.0, 0.5, 10)(Tensor(20)))
        0.25
    """

    def construct(self, global_step: Tensor) -> Tensor:
        return self._along(schedules.exponential, global_step)


class NaturalExpDecayLR(_Decay):
    """learning_rate · exp(-decay_rate · step). With `is_stair` the step is rounded down to whole `decay_steps`."""

    def construct(self, global_step: Tensor) -> Tensor:
        return self._along(schedules.natural_exp, global_step)


class InverseDecayLR(_Decay):
    """learning_rate / (1 + decay_rate · step / decay_steps). With `is_stair` the quotient is rounded down."""

    def construct(self, global_step: Tensor) -> Tensor:
        return self._along(schedules.inverse, global_step)


def check_range(owner: str, min_lr: float, max_lr: float) -> tuple[float, float]:
    """The two ends of a cosine."""
    if check_float(owner, "min_lr", min_lr, "[0, inf)") >= check_float(owner, "max_lr", max_lr, "(0, inf)"):
        reject(ValueError, owner, "max_lr", f"greater than 'min_lr', {min_lr}", max_lr)
    return float(min_lr), float(max_lr)


class CosineDecayLR(LearningRateSchedule):
    """Half a cosine from `max_lr` down to `min_lr` over `decay_steps`, and `min_lr` from then on.

    Examples:
        >>> print(nn.CosineDecayLR(0.0, 1.0, 10)(Tensor(0)))
        1.0
    """

    def __init__(self, min_lr: float, max_lr: float, decay_steps: int) -> None:
        super().__init__()
        self.min_lr, self.max_lr = check_range(self.cls_name, min_lr, max_lr)
        self.decay_steps = check_int(self.cls_name, "decay_steps", decay_steps, 1)

    def construct(self, global_step: Tensor) -> Tensor:
        settings = self.min_lr, self.max_lr, self.decay_steps
        return call(schedules.rate, global_step, curve=schedules.cosine, settings=settings)


class PolynomialDecayLR(LearningRateSchedule):
    """From `learning_rate` to `end_learning_rate` as (1 - step / decay_steps)^power.

    After that the rate stays, or with `update_decay_steps` the period grows to the next multiple of `decay_steps`.

    Examples:
        >>> print(nn.PolynomialDecayLR(1.0, 0.0, decay_steps=4, power=1.0)(Tensor(1)))
        0.75
    """

    def __init__(
        self,
        learning_rate: float,
        end_learning_rate: float,
        decay_steps: int,
        power: float,
        update_decay_steps: bool = False,
    ) -> None:
        super().__init__()
        self.start_learning_rate = check_float(self.cls_name, "learning_rate", learning_rate, "(0, inf)")
        self.end_learning_rate = check_float(self.cls_name, "end_learning_rate", end_learning_rate, "[0, inf)")
        self.decay_steps = check_int(self.cls_name, "decay_steps", decay_steps, 1)
        self.power = check_float(self.cls_name, "power", power, "(0, inf)")
        self.update_decay_steps = check_bool(self.cls_name, "update_decay_steps", update_decay_steps)

    def construct(self, global_step: Tensor) -> Tensor:
        ends = self.start_learning_rate, self.end_learning_rate
        settings = *ends, self.decay_steps, self.power, self.update_decay_steps
        return call(schedules.rate, global_step, curve=schedules.polynomial, settings=settings)


class WarmUpLR(LearningRateSchedule):
    """A straight line from 0 up to `learning_rate` over `warmup_steps`, and that rate from then on.

    Examples:
        >>> print(nn.WarmUpLR(1.0, warmup_steps=4)(Tensor(1)))
        0.25
    """

    def __init__(self, learning_rate: float, warmup_steps: int) -> None:
        super().__init__()
        self.learning_rate = check_float(self.cls_name, "learning_rate", learning_rate, "[0, inf)")
        self.warmup_steps = check_int(self.cls_name, "warmup_steps", warmup_steps, 1)

    def construct(self, global_step: Tensor) -> Tensor:
        settings = self.learning_rate, self.warmup_steps
        return call(schedules.rate, global_step, curve=schedules.warmup, settings=settings)
