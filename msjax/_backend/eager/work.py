"""What can be deferred, and how the pieces of a stretch are wired to each other.

A value is a number: from 0 up for a result, in the order of their making, and from -1 down for an input.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from msjax._backend import extend
from msjax._backend.eager import history
from msjax._backend.eager.executables import Executable
from msjax._backend.eager.forms import Form, shared_form, weight_form


class Work:
    """A kernel or a program, for certain shapes.

    Args:
        jaxpr: What it computes, with the replacements for CPU.
        name: What stands for it in every process.
        alone: Its own executable, if it has one that donates nothing.
        successions: The places of a result that is a Parameter's new value, and of the operand that is its old one.
    """

    __slots__ = ("alone", "jaxpr", "number", "operand_count", "results", "successions")

    length = 1

    def __init__(
        self,
        jaxpr: extend.Jaxpr,
        name: Any,
        alone: Executable | None = None,
        successions: Sequence[tuple[int, int]] = (),
    ) -> None:
        self.jaxpr, self.alone, self.successions = jaxpr, alone, successions
        self.operand_count = len(jaxpr.in_avals)
        self.number = history.number_of((name, [(aval.shape, aval.dtype.char) for aval in jaxpr.in_avals]))
        self.results = [shared_form(aval.shape, aval.dtype, aval.shape) for aval in jaxpr.out_avals]
        for new, _ in successions:
            self.results[new] = weight_form(self.results[new])


class Bundle:
    """Works that are deferred as one. They then run just as if each had been deferred by itself.

    Args:
        works: In order.
        wiring: The values that they take, one work after another.
        operand_count: The number of its inputs.
        outputs: The values that it gives, each with its form.
        successions: As for a `Work`.
    """

    __slots__ = ("length", "operand_count", "outputs", "results", "successions", "wiring", "works")

    def __init__(
        self,
        works: Sequence[Work],
        wiring: Sequence[int],
        operand_count: int,
        outputs: Sequence[tuple[int, Form]],
        successions: Sequence[tuple[int, int]] = (),
    ) -> None:
        self.works, self.wiring, self.operand_count, self.successions = works, wiring, operand_count, successions
        self.outputs, self.results = [value for value, _ in outputs], [form for _, form in outputs]
        self.length = len(works)


Operation = tuple[Work, tuple[int, ...], int]
"""The work, its operands, and its first result."""


class Unfolded:
    """The operations of some works, with each bundle replaced by its own."""

    def __init__(self, works: Sequence[Work | Bundle], wiring: Sequence[int]) -> None:
        self.operations: list[Operation] = []
        self.successions: dict[int, int] = {}
        """For a result that is a Parameter's new value, the input that is its old one."""
        self._count = 0
        self.results = self._add(works, wiring, lambda value: value)
        """The values that the works give."""

    def _add(self, works: Sequence[Work | Bundle], wiring: Sequence[int], given: Callable[[int], int]) -> list[int]:
        assert len(wiring) == sum(work.operand_count for work in works)
        results, wires = list[int](), iter(wiring)
        for work in works:
            operands = tuple(given(v) if v < 0 else results[v] for v in itertools.islice(wires, work.operand_count))
            made = self._add_bundle(work, operands) if isinstance(work, Bundle) else self._add_work(work, operands)
            for new, old in work.successions:
                if (origin := self.successions.get(operands[old], operands[old])) < 0:
                    self.successions.setdefault(made[new], origin)
            results += made
        return results

    def _add_work(self, work: Work, operands: tuple[int, ...]) -> Sequence[int]:
        self.operations.append((work, operands, self._count))
        self._count += len(work.results)
        return results_of(self.operations[-1])

    def _add_bundle(self, bundle: Bundle, operands: tuple[int, ...]) -> Sequence[int]:
        inner = self._add(bundle.works, bundle.wiring, lambda value: operands[~value])
        return [operands[~value] if value < 0 else inner[value] for value in bundle.outputs]


def results_of(operation: Operation) -> range:
    """The values that it gives."""
    return range(operation[2], operation[2] + len(operation[0].results))
