"""How a stretch of deferred work is run: as one program, as a few that a loop's passes share, or kernel by kernel."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import jax
import numpy as np

from msjax._backend import compiler, extend, lowering, ordering, repetition
from msjax._backend.eager import history
from msjax._backend.eager.executables import PROGRAMS_KEPT, Executable, LargeExecutable
from msjax._backend.eager.forms import NUMPY_TYPES
from msjax._backend.eager.work import Bundle, Operation, Unfolded, Work, results_of

_LONGEST_PART = 512  # operations; XLA's time grows faster than their number
_SHORTEST_BODY = 16  # fewer are not worth a call, so a part takes several passes of the loop
_LEAST_SHARED = 64  # repeated operations, below which compiling them all takes a second or two
_FREE_STEPS = 3  # in which a kernel is new, as the first step often has to fill caches
_RUNS_TO_FUSE = 50  # any other stretch, which by then has lost about as much time as compiling takes
_STEP = 0
_clock = history.Table("steps")
_new = history.Table("deferred kernels", 4096)  # the last step that had it in an unknown stretch, above their count
_fused = history.Table("fused stretches")
_unfused = history.Table("unfused stretches")


class _Program(NamedTuple):
    """What a part computes. Its inputs count down from -1: the donated ones, the others, and then Python's numbers."""

    operations: tuple[Operation, ...]
    outputs: tuple[int, ...]


@functools.lru_cache(maxsize=2 * PROGRAMS_KEPT)
def _shared(program: _Program) -> _Program:
    """One object for all that are equal, so that finding its executable compares no operations."""
    return program


class Runs:
    """Whether an executable has run."""

    has_run = False


def _compiled(program: _Program) -> tuple[Callable[..., list[jax.Array]], Runs]:
    def plain(donated: list[jax.Array], others: list[jax.Array], numbers: list[jax.Array]) -> list[jax.Array]:
        inputs = [*donated, *others, *itertools.chain.from_iterable(map(jax.numpy.unstack, numbers))]
        values = {~place: array for place, array in enumerate(inputs)}
        for operation in program.operations:
            results = extend.evaluate(operation[0].jaxpr, [values[operand] for operand in operation[1]])
            values.update(zip(results_of(operation), results, strict=True))
        return [values[output] for output in program.outputs]

    def step(*given: list[jax.Array]) -> list[jax.Array]:
        successions = [(place, place) for place in range(len(given[0]))]
        if not successions:
            return plain(*given)
        ordered = ordering.overwriting_last(jax.make_jaxpr(plain)(*given), successions)
        return extend.evaluate(ordered, jax.tree.leaves(given))

    lowering.keep_scratch_memory()
    jaxprs = dict.fromkeys(work.jaxpr for work, _, _ in program.operations)
    updates = any(work.successions for work, _, _ in program.operations)
    options = compiler.options() if updates else compiler.options(*jaxprs)
    return jax.jit(step, donate_argnums=0, compiler_options=options), Runs()


class Part(NamedTuple):
    """One call: of a kernel's own executable on `others`, or of a fused one, which takes three lists."""

    executable: Executable
    is_fused: bool
    donated: tuple[int, ...]
    others: tuple[int, ...]
    numbers: tuple[tuple[np.dtype, tuple[int, ...]], ...]
    outputs: tuple[int, ...]
    spent: tuple[int, ...]
    """The values that nothing needs afterwards, not even a Parameter after a failure."""


class Plan:
    """For one stretch.

    Args:
        works: In order.
        wiring: The values that they take, one work after another.
        are_held: For each of their results, whether somebody still holds it.
        input_types: The classes of the inputs.
    """

    def __init__(
        self, works: tuple[Work | Bundle, ...], wiring: tuple[int, ...], are_held: bytes, input_types: tuple[type, ...]
    ) -> None:
        unfolded = Unfolded(works, wiring)
        operations, self.successions = unfolded.operations, unfolded.successions
        self._origins = frozenset(self.successions.values())
        self.delivered = list(itertools.compress(unfolded.results, are_held))
        """The value of each result that is held."""
        self._wanted, wanted = frozenset(self.delivered), tuple(sorted(set(self.delivered)))
        self._numbers = frozenset(~place for place, kind in enumerate(input_types) if issubclass(kind, NUMPY_TYPES))
        self._heirs = {old: new for new, old in self.successions.items() if new in self._wanted}
        needed, kept = set(wanted), []
        for operation in reversed(operations):
            if not needed.isdisjoint(results := results_of(operation)):
                needed.difference_update(results)
                needed.update(operation[1])
                kept.append(operation)
        self._operations = kept[::-1]
        self._last_use = {value: place for place, (_, used, _) in enumerate(self._operations) for value in used}
        self._kernels = list(dict.fromkeys(work.number for work, _, _ in self._operations))
        self._number = history.number_of(([(work.number, *rest) for work, *rest in self._operations], wanted))

    def parts(self) -> Sequence[Part]:
        """Count a run, and say how it goes. That follows from the history alone."""
        if self._number in _fused or self._is_worth_fusing():
            _fused.put(self._number, 1)
            return self._fused_parts
        return self._single_parts

    def _is_worth_fusing(self) -> bool:
        # Where no loop explains why a few kernels come so often, compiling each use would take far longer.
        if sum(len(spans[0]) for spans in self._groups) > 8 * len(self._kernels) + _LEAST_SHARED:
            return False
        runs = _unfused.put(self._number, _unfused[self._number] + 1)
        return self._is_mostly_new() if runs == 1 else runs > _RUNS_TO_FUSE

    def _is_mostly_new(self) -> bool:
        """Whether its kernels would be compiled anyway. If the shapes stay, no step then differs from another."""
        now, new = _clock[_STEP], 0
        for kernel in self._kernels:
            last, count = divmod(_new[kernel], 1 << 8)
            count = min(count + (last != now or not count), _FREE_STEPS + 1)
            _new.put(kernel, now << 8 | count)
            new += count <= _FREE_STEPS
        return 2 * new >= len(self._kernels)

    @functools.cached_property
    def _groups(self) -> list[list[range]]:
        """The places of each part's operations. The parts of one group are passes of a loop."""
        groups, free = list[list[range]](), 0

        def cut_up_to(end: int) -> Iterator[list[range]]:
            return ([range(start, min(start + _LONGEST_PART, end))] for start in range(free, end, _LONGEST_PART))

        for loop in repetition.loops_in([work for work, _, _ in self._operations], _LEAST_SHARED):
            length = loop.period * -(-_SHORTEST_BODY // loop.period)
            groups += cut_up_to(loop.start)
            groups.append([range(start, start + length) for start in range(loop.start, loop.end - length + 1, length)])
            free = groups[-1][-1].stop
        return [*groups, *cut_up_to(len(self._operations))]

    @functools.cached_property
    def _fused_parts(self) -> list[Part]:
        return [part for spans in self._groups for part in self._parts_for(spans)]

    @functools.cached_property
    def _single_parts(self) -> list[Part]:
        return [part for place in range(len(self._operations)) for part in self._parts_for([range(place, place + 1)])]

    def _outlives(self, value: int, span: range) -> bool:
        return value in self._wanted or self._last_use.get(value, -1) >= span.stop

    def _parts_for(self, spans: Sequence[range]) -> Iterator[Part]:
        """Each gives what any of them has to, so that the first and the last pass share the others' executable."""
        results = [[value for place in span for value in results_of(self._operations[place])] for span in spans]
        given = {
            number
            for span, values in zip(spans, results, strict=True)
            for number, value in enumerate(values)
            if self._outlives(value, span)
        }
        for span, values in zip(spans, results, strict=True):
            yield self._part(span, values, [values[number] for number in sorted(given)])

    def _part(self, span: range, results: list[int], outputs: list[int]) -> Part:
        operations, inside = self._operations[span.start : span.stop], {value: n for n, value in enumerate(results)}
        types = {
            value: aval
            for work, operands, _ in operations
            for value, aval in zip(operands, work.jaxpr.in_avals, strict=True)
            if value not in inside
        }
        ended = [value for value in (*types, *results) if not self._outlives(value, span)]
        if len(operations) == 1 and (alone := operations[0][0].alone) is not None:
            return Part(alone, False, (), operations[0][1], (), tuple(results), self._spent(ended, [*types, *results]))
        donors = {self._heirs[old]: old for old in ended if self._heirs.get(old) in inside}
        by_dtype: dict[np.dtype, list[int]] = {}
        for value in filter(self._numbers.__contains__, types):
            by_dtype.setdefault(types[value].dtype, []).append(value)
        donated = tuple(donors.values())
        others = tuple(value for value in types if value not in self._numbers and value not in donated)
        outputs = list(dict.fromkeys([*donors, *outputs]))  # JAX gives a buffer to the first output of its shape
        inputs = (*donated, *others, *itertools.chain.from_iterable(by_dtype.values()))
        local = (inside | {value: ~place for place, value in enumerate(inputs)}).__getitem__
        renumbered = tuple((work, tuple(map(local, operands)), local(first)) for work, operands, first in operations)
        numbers = tuple((dtype, tuple(values)) for dtype, values in by_dtype.items())
        executable = LargeExecutable(_compiled, _shared(_Program(renumbered, tuple(map(local, outputs)))))
        return Part(executable, True, donated, others, numbers, tuple(outputs), self._spent(ended, [*types, *outputs]))

    def _spent(self, ended: list[int], known: list[int]) -> tuple[int, ...]:
        return tuple(set(ended).intersection(known) - self._origins)


plan_for = functools.lru_cache(maxsize=256)(Plan)


def count_step() -> None:
    """Note that a training step begins."""
    _clock[_STEP] += 1
