"""A stretch of an eager tape that keeps only what enters it, and runs its kernels again for their residuals."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax

from msjax._backend import extend, tracing
from msjax._backend.eager import deferring


class _Step(NamedTuple):
    forward: Callable[..., Any]
    is_wide: bool
    operands: list[Any]
    """Arrays from outside the stretch, and for the others their places among its results."""


class _Place(NamedTuple):
    step: int
    output: int


class Replay:
    """Kernels are pure, and random ones take their key as an operand, so no Python or change of state is repeated."""

    def __init__(self) -> None:
        self._steps: list[_Step] = []
        self._places: dict[int, tuple[_Place, Any]] = {}  # it holds each array, so that no other gets the same id
        self._residuals: dict[int, list[Any]] = {}

    def add(self, forward: Callable[..., Any], operands: Sequence[Any], outputs: Sequence[Any]) -> int:
        """Note that the tape's `forward` turned `operands` into `outputs`, and return the number of that step."""
        step = len(self._steps)
        noted = [self._places[id(array)][0] if id(array) in self._places else array for array in operands]
        self._steps.append(_Step(forward, jax.enable_x64.value, noted))
        self._places |= {id(array): (_Place(step, output), array) for output, array in enumerate(outputs)}
        return step

    def end(self) -> None:
        """Let go of the results."""
        self._places.clear()

    def backward(self, saved: tuple[int, Callable[..., list[Any]]], cotangents: list[Any]) -> list[Any]:
        """The backward program of one step. The first to be reached computes the residuals of all before it."""
        step, backward = saved
        if step not in self._residuals:
            self._run_up_to(step)
        return backward(self._residuals.pop(step), cotangents)

    def _run_up_to(self, last: int) -> None:
        deferring.finish()  # within one program, XLA would keep the first results and drop the second
        results: list[list[Any]] = []
        for step, (forward, is_wide, operands) in enumerate(self._steps[: last + 1]):
            arrays = [results[each.step][each.output] if type(each) is _Place else each for each in operands]
            with jax.enable_x64(is_wide):
                outputs, fresh, derivative = tracing.execute(extend.EAGER_TRACE, forward, arrays)
            results.append(outputs)
            self._residuals[step] = derivative.residuals(arrays + outputs + fresh)
