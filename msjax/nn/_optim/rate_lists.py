"""Schedules as lists with a rate for each step. The rate changes once an epoch."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_float, check_int, check_type, reject
from msjax._kernels import schedules
from msjax.nn._optim.schedules import check_range


def _listed(owner: str, curve: schedules.Curve, total_step: int, step_per_epoch: int, *settings: Any) -> list[float]:
    steps = np.arange(check_int(owner, "total_step", total_step, 1), dtype=np.float64)
    return curve(steps // check_int(owner, "step_per_epoch", step_per_epoch, 1), *settings).tolist()


def _decay(owner: str, learning_rate: float, decay_rate: float, decay_epoch: int, is_stair: bool) -> tuple[Any, ...]:
    return (
        check_float(owner, "learning_rate", learning_rate, "(0, inf)"),
        check_float(owner, "decay_rate", decay_rate, "(0, inf)"),
        check_int(owner, "decay_epoch", decay_epoch, 1),
        check_bool(owner, "is_stair", is_stair),
    )


def piecewise_constant_lr(milestone: Sequence[int], learning_rates: Sequence[float]) -> list[float]:
    """learning_rates[i] for the steps from milestone[i - 1] up to milestone[i].

    Examples:
        >>> nn.piecewise_constant_lr([2, 5], [0.1, 0.01])
        [0.1, 0.1, 0.01, 0.01, 0.01]
    """
    owner = "piecewise_constant_lr"
    ends = [check_int(owner, "milestone", end, 1) for end in check_type(owner, "milestone", milestone, list, tuple)]
    if len(check_type(owner, "learning_rates", learning_rates, list, tuple)) != len(ends):
        reject(ValueError, owner, "learning_rates", f"{len(ends)} rates, one for each milestone", learning_rates)
    if ends != sorted(ends):
        reject(ValueError, owner, "milestone", "in rising order", milestone)
    rates = [check_float(owner, "learning_rates", rate, "(-inf, inf)") for rate in learning_rates]
    return np.repeat(rates, np.diff([0, *ends])).tolist()


def exponential_decay_lr(
    learning_rate: float,
    decay_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    is_stair: bool = False,
) -> list[float]:
    """learning_rate · decay_rate^(epoch / decay_epoch). With `is_stair` the quotient is rounded down."""
    settings = _decay("exponential_decay_lr", learning_rate, decay_rate, decay_epoch, is_stair)
    return _listed("exponential_decay_lr", schedules.exponential, total_step, step_per_epoch, *settings)


def natural_exp_decay_lr(
    learning_rate: float,
    decay_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    is_stair: bool = False,
) -> list[float]:
    """learning_rate · exp(-decay_rate · epoch). With `is_stair` the epoch is rounded down to whole `decay_epoch`s."""
    settings = _decay("natural_exp_decay_lr", learning_rate, decay_rate, decay_epoch, is_stair)
    return _listed("natural_exp_decay_lr", schedules.natural_exp, total_step, step_per_epoch, *settings)


def inverse_decay_lr(
    learning_rate: float,
    decay_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    is_stair: bool = False,
) -> list[float]:
    """learning_rate / (1 + decay_rate · epoch / decay_epoch). With `is_stair` the quotient is rounded down."""
    settings = _decay("inverse_decay_lr", learning_rate, decay_rate, decay_epoch, is_stair)
    return _listed("inverse_decay_lr", schedules.inverse, total_step, step_per_epoch, *settings)


def cosine_decay_lr(
    min_lr: float, max_lr: float, total_step: int, step_per_epoch: int, decay_epoch: int
) -> list[float]:
    """Half a cosine from `max_lr` down to `min_lr` over `decay_epoch` epochs, and `min_lr` from then on."""
    owner = "cosine_decay_lr"
    settings = *check_range(owner, min_lr, max_lr), check_int(owner, "decay_epoch", decay_epoch, 1)
    return _listed(owner, schedules.cosine, total_step, step_per_epoch, *settings)


def polynomial_decay_lr(
    learning_rate: float,
    end_learning_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    power: float,
    update_decay_epoch: bool = False,
) -> list[float]:
    """The rates of `PolynomialDecayLR`, by epochs."""
    owner = "polynomial_decay_lr"
    settings = (
        check_float(owner, "learning_rate", learning_rate, "(0, inf)"),
        check_float(owner, "end_learning_rate", end_learning_rate, "[0, inf)"),
        check_int(owner, "decay_epoch", decay_epoch, 1),
        check_float(owner, "power", power, "(0, inf)"),
        check_bool(owner, "update_decay_epoch", update_decay_epoch),
    )
    return _listed(owner, schedules.polynomial, total_step, step_per_epoch, *settings)


def warmup_lr(learning_rate: float, total_step: int, step_per_epoch: int, warmup_epoch: int) -> list[float]:
    """A straight line from 0 up to `learning_rate` over `warmup_epoch` epochs, and that rate from then on."""
    rate = check_float("warmup_lr", "learning_rate", learning_rate, "[0, inf)")
    epochs = check_int("warmup_lr", "warmup_epoch", warmup_epoch, 1)
    return _listed("warmup_lr", schedules.warmup, total_step, step_per_epoch, rate, epochs)
