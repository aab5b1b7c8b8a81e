"""A stretch of work that has been asked for but not started, and running it when a result is needed."""

import contextlib
import sys
import threading
import weakref
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from msjax._backend import extend
from msjax._backend.eager import fusing, held, ways
from msjax._backend.eager.executables import first_call
from msjax._backend.eager.fusing import Operation, Part, Work
from msjax._backend.eager.held import Held

lock = threading.RLock()
"""Any thread may ask for a result."""

_NUMBERS = np.generic, np.ndarray
_probe = {0: object()}
_ONLY_IN_DICT = sys.getrefcount(_probe[0])


class Stretch:
    """`place` has the settings of JAX that count only when the work is compiled and run."""

    def __init__(self, place: tuple[Any, bool]) -> None:
        self.place = place
        self.operations: list[Operation] = []
        self.is_open = True
        """Whether it takes more work."""
        self._values: dict[int, Any] = {}
        self._inputs: dict[int, int] = {}  # by their ids
        self._numbers: list[int] = []
        self._results: list[weakref.ref[Held]] = []
        self._successions: dict[int, int] = {}
        self._parts: Sequence[Part] | None = None
        self._done, self._arrived = 0, list[list[jax.Array]]()
        self.failure: str | None = None

    def _value_of(self, array: Any) -> int:
        if type(array) is Held and array.promise is not None:
            if array.promise is self:
                return array.slot
            array.promise.run()
        value = self._inputs.get(id(array))
        if value is None:
            value = ~len(self._values)
            self._values[value] = array
            if isinstance(array, _NUMBERS):
                self._numbers.append(value)
            else:
                self._inputs[id(array)] = value
        return value

    def add(self, work: Work, arrays: Sequence[Any]) -> list[Held]:
        """The results of `work` on `arrays`, as promises."""
        operands = [a.slot if type(a) is Held and a.promise is self else self._value_of(a) for a in arrays]
        first = len(self._results)
        self.operations.append((work, tuple(operands), first))
        results = held.promised(self, first, work.results)
        self._results.extend(map(weakref.ref, results))
        for new, old in work.successions:
            self._note_succession(first + new, operands[old])
        return results

    def succeeding(self, new: Held, old: Any) -> Held:
        """`new` in the form of a weight, to take the place of `old`."""
        form = held.weight_form(new.form)
        if form[0] == old.shape and form[1] == old.dtype and not (type(old) is Held and old.form.is_padded):
            self._note_succession(new.slot, self._value_of(old))
        (result,) = held.promised(self, new.slot, [form])
        self._results.append(weakref.ref(result))
        return result

    def _note_succession(self, new: int, old: int) -> None:
        """The result `new` may take over the buffer of the input behind `old`, and on a failure gets its values."""
        if (origin := self._successions.get(old, old)) < 0:
            self._successions.setdefault(new, origin)

    def run(self) -> None:
        """Give each result that somebody holds its array. After an interrupt, the next call goes on."""
        with lock:
            if self.failure is not None:
                raise RuntimeError(f"This Tensor has no values, since the step that computes it failed: {self.failure}")
            self.is_open = False
            waiting = [result for reference in self._results if (result := reference()) is not None and result.promise]
            try:
                if waiting:
                    self._compute(waiting)
            except Exception as error:
                self._fail(error, waiting)
                raise
            for result in waiting:
                result.receive(self._values[result.slot])
            self._release()

    def _release(self) -> None:
        self._results, self._values, self._inputs, self._arrived, self.operations = [], {}, {}, [], []

    def _compute(self, waiting: list[Held]) -> None:
        if self._parts is None:
            wanted = tuple(sorted({result.slot for result in waiting}))
            key = tuple(self.operations), wanted, tuple(self._successions.items()), tuple(self._numbers)
            self._parts = fusing.plan_for(*key).parts()
        origins = set(self._successions.values())
        with contextlib.ExitStack() as stack:
            stack.enter_context(extend.in_trace(extend.EAGER_TRACE))
            stack.enter_context(jax.enable_x64(True))
            if self.place != current_place():
                stack.enter_context(jax.default_device(self.place[0]))
                stack.enter_context(jax.threefry_partitionable(self.place[1]))
            for part in self._parts[self._done :]:
                if not self._arrived:
                    self._start(part)
                self._values.update(zip(part.outputs, self._arrived[0], strict=True))
                for value in part.spent:
                    if value not in origins:
                        self._values.pop(value, None)
                self._done, self._arrived = self._done + 1, []

    def _start(self, part: Part) -> None:
        values = self._values
        operand = held.resident if ways.is_accelerated() else held.operand
        others = [operand(values[value]) for value in part.others]
        function, runs = part.executable.made()
        if not part.is_fused:
            self._arrived.append(function(*others))
            return
        numbers = [operand(np.array([values[value] for value in each], dtype)) for dtype, each in part.numbers]
        shared = [value for value in part.donated if not self._owns(value)]
        copies = held.copies(held.exported(values[value]) for value in shared)
        values.update(zip(shared, copies, strict=True))
        donated = [array.data if type(array := values[value]) is Held else array for value in part.donated]
        with (
            contextlib.nullcontext() if runs.has_run or not donated else first_call(function, donated, others, numbers)
        ):
            # No bytecode runs between the call and the append, so an interrupt cannot lose the new state.
            self._arrived.extend(map(function, [donated], [others], [numbers]))
        runs.has_run = True

    def _owns(self, value: int) -> bool:
        is_only_holder = sys.getrefcount(self._values[value]) == _ONLY_IN_DICT
        return is_only_holder and type(array := self._values[value]) is Held and array.may_be_donated()

    def _fail(self, error: Exception, waiting: list[Held]) -> None:
        """Parameters keep their old values, unless those are gone. Any other result is lost."""
        self.failure = f"{type(error).__name__}: {error}"
        for result in waiting:
            if result.slot in self._successions:
                old = held.exported(self._values[self._successions[result.slot]])
                if (kept := self._values.get(result.slot) if old.is_deleted() else old) is not None:
                    result.receive(kept)
        self._release()


def current_place() -> tuple[Any, bool]:
    """See `Stretch`."""
    return jax.default_device.value, jax.threefry_partitionable.value
