"""A series of calls that comes again and again, such as a backward pass, is deferred as one bundle.

The stretch then has the very operations that the calls would have given it, so knowing a series changes no bit.
"""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import jax

from msjax._backend.eager import deferring, held, running, stretches
from msjax._backend.eager.routines import Routine
from msjax._backend.eager.runners import Deferrable, Runner
from msjax._backend.eager.work import Bundle, Work

Run = Callable[[Routine, Sequence[Any]], Any]
Series = Callable[[list[Any], Run], list[Any]]
"""From arrays to arrays or `None`s. It does nothing with an array but pass it on, to a call that `Run` makes."""

_SERIES_KEPT = 32


class _Shortcut(NamedTuple):
    """Its places count through the series' arrays, the results of the `ahead` calls, and then the bundle's."""

    ahead: list[tuple[Runner, list[int]]]
    """The calls that need only what is on the host, such as the first steps back from a sum of losses."""
    bundle: Bundle
    operands: list[int]
    outputs: list[int | None]

    def take(self, arrays: list[Any]) -> list[Any]:
        for runner, places in self.ahead:
            arrays += jax.tree.leaves(runner([arrays[place] for place in places]))
        arrays += deferring.defer(self.bundle, list(map(arrays.__getitem__, self.operands)), stretches.current_place())
        return [None if place is None else arrays[place] for place in self.outputs]


class _Numbered(NamedTuple):
    """An array, and its value in the sense of `work.py`."""

    array: Any
    value: int


class _Observer:
    """Makes the calls of a series, and notes how they could be bundled."""

    def __init__(self, arrays: Sequence[Any]) -> None:
        self.given = [_Numbered(array, ~place) for place, array in enumerate(arrays)]
        self._input_count, self._result_count, self._is_possible = len(arrays), 0, True
        self._ahead: list[tuple[Runner, list[int]]] = []
        self._works: list[Work] = []
        self._wiring: list[int] = []

    def run(self, routine: Routine, operands: Sequence[_Numbered]) -> Any:
        arrays, values = [each.array for each in operands], [each.value for each in operands]
        runner = running.runner_for(routine, arrays)
        results, tree = jax.tree.flatten(runner(arrays))
        lasting = running.lasting(runner)
        if isinstance(lasting, Deferrable):
            self._works.append(lasting.work)
            self._wiring += values
            numbers = [self._result_count + place for place in range(len(results))]
            self._result_count += len(results)
        else:
            if lasting is not None and all(form.room is None for form in held.forms_of(arrays)):
                self._ahead.append((lasting, [~value for value in values]))
            else:
                self._is_possible = False
            numbers = [~(self._input_count + place) for place in range(len(results))]
            self._input_count += len(results)
        return jax.tree.unflatten(tree, list(map(_Numbered, results, numbers)))

    def shortcut(self, outputs: Sequence[_Numbered | None]) -> _Shortcut | None:
        if not (self._is_possible and self._works):
            return None
        inputs = {value: ~place for place, value in enumerate(dict.fromkeys(v for v in self._wiring if v < 0))}
        made = {each.value: each.array.form for each in outputs if each is not None and each.value >= 0}
        bundle = Bundle(self._works, [inputs.get(v, v) for v in self._wiring], len(inputs), list(made.items()))
        places = {value: self._input_count + place for place, value in enumerate(made)}
        found = [None if each is None else places.get(each.value, ~each.value) for each in outputs]
        return _Shortcut(self._ahead, bundle, [~value for value in inputs], found)


class _Record:
    count = 0
    shortcut: _Shortcut | None = None


@functools.lru_cache(maxsize=_SERIES_KEPT)
def _record_of(*_: Hashable) -> _Record:
    return _Record()


def run(series: Series, key: Hashable, arrays: list[Any]) -> list[Any]:
    """The results of `series`, within a step. The `key` and the forms of `arrays` decide which calls it makes."""
    record = _record_of(key, running.circumstances(), *held.forms_of(arrays))
    record.count += 1
    if record.shortcut is not None and deferring.has_room_for(record.shortcut.bundle):
        return record.shortcut.take(list(arrays))
    # Calls that are not compiled yet may be later, so it is looked at again, but ever more rarely.
    if record.shortcut is not None or record.count == 1 or record.count.bit_count() > 1:
        return series(arrays, running.run)
    observer = _Observer(arrays)
    outputs = series(observer.given, observer.run)
    record.shortcut = observer.shortcut(outputs)
    return [None if each is None else each.array for each in outputs]
