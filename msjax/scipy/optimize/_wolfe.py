"""A step that meets the strong Wolfe conditions, by the algorithms 3.5 and 3.6 of Nocedal and Wright.

SciPy's solvers take other steps than MindSpore's, which can lead to another local minimum.
"""

from typing import Any, NamedTuple

import numpy as np

from msjax.scipy.optimize._objective import Objective

FOUND, NARROWED_IN_VAIN, WIDENED_IN_VAIN = 0, 1, 3
_NARROWINGS = 10


class Trial(NamedTuple):
    """A step, and the function there."""

    step: Any
    value: Any
    gradient: np.ndarray
    slope: Any
    """Along the direction of the search."""


class Search:
    """From `x` along `direction`. `c1` bounds the decrease of the value, and `c2` the slope that is left."""

    def __init__(
        self, objective: Objective, x: np.ndarray, direction: np.ndarray, c1: float = 1e-4, c2: float = 0.9
    ) -> None:
        self._objective, self._x, self._direction, self._c1, self._c2 = objective, x, direction, c1, c2
        self.rounds = 0

    def run(self, value: Any, gradient: np.ndarray, earlier_value: Any, most_rounds: int) -> tuple[Trial, int]:
        """The step and a status. The first trial expects the value to fall as it has since `earlier_value`."""
        self._origin = last = Trial(self._x.dtype.type(0), value, gradient, gradient @ self._direction)
        with np.errstate(all="ignore"):
            guess = np.nan if earlier_value is None else 2.02 * (value - earlier_value) / last.slope
        step = self._x.dtype.type(min(guess, 1) if np.isfinite(guess) else 1)
        while self.rounds < most_rounds:
            self.rounds += 1
            trial = self._try(step)
            if self._is_too_high(trial) or (self.rounds > 1 and trial.value >= last.value):
                return self._narrow(last, trial)
            if self._is_flat(trial):
                return trial, FOUND
            if trial.slope >= 0:
                return self._narrow(trial, last)
            last, step = trial, 2 * step
        return self._origin, WIDENED_IN_VAIN

    def _try(self, step: Any) -> Trial:
        value, gradient = self._objective(self._x + step * self._direction)
        return Trial(step, value, gradient, gradient @ self._direction)

    def _is_too_high(self, trial: Trial) -> bool:
        return not trial.value <= self._origin.value + self._c1 * trial.step * self._origin.slope

    def _is_flat(self, trial: Trial) -> bool:
        return abs(trial.slope) <= -self._c2 * self._origin.slope

    def _narrow(self, low: Trial, high: Trial) -> tuple[Trial, int]:
        dropped = None
        for _ in range(_NARROWINGS):
            trial = self._try(_between(low, high, dropped))
            if self._is_too_high(trial) or trial.value >= low.value:
                high, dropped = trial, high
            elif self._is_flat(trial):
                return trial, FOUND
            else:
                high = low if trial.slope * (high.step - low.step) >= 0 else high
                low, dropped = trial, low
        return self._origin._replace(step=1.0), NARROWED_IN_VAIN  # the step that MindSpore documents for this


def _between(low: Trial, high: Trial, third: Trial | None) -> Any:
    """The minimum of a cubic or else a parabola through the trials, if it is well inside, or else the middle."""

    def curvature(other: Trial) -> Any:
        distance = other.step - low.step
        return (other.value - low.value - low.slope * distance) / distance**2

    width, (left, right) = high.step - low.step, sorted((low.step, high.step))
    with np.errstate(all="ignore"):
        guesses = [(low.step - low.slope / (2 * curvature(high)), 0.1 * width)]
        if third is not None:
            cubic = (curvature(high) - curvature(third)) / (high.step - third.step)
            square = curvature(high) - cubic * width
            guesses.insert(
                0, (low.step + (np.sqrt(square**2 - 3 * cubic * low.slope) - square) / (3 * cubic), 0.2 * width)
            )
    return next((guess for guess, margin in guesses if left + margin < guess < right - margin), (left + right) / 2)
