"""A stretch of work that has been asked for but not started, and running it when a result is needed."""

import contextlib
import functools
import itertools
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import jax
import numpy as np

from msjax._backend import extend
from msjax._backend.eager import fusing, held
from msjax._backend.eager.executables import first_call
from msjax._backend.eager.forms import Form, weight_form
from msjax._backend.eager.fusing import Part, Plan
from msjax._backend.eager.held import Held
from msjax._backend.eager.work import Bundle, Work

lock = threading.RLock()
"""Any thread may ask for a result."""

_probe = [object()]
_ONLY_HERE = next(map(sys.getrefcount, _probe))
"""What `sys.getrefcount` gives, under `map`, for an item that only its container refers to."""
_PROMISE, _NONE = itertools.repeat("promise"), itertools.repeat(None)
_SAME_CONTEXT = contextlib.nullcontext()


class Stretch:
    """It only lists its work. Most of the bookkeeping waits until it runs, and is then done by loops in C.

    `place` has the settings of JAX that count only when the work is compiled and run.
    """

    def __init__(self, place: tuple[Any, bool]) -> None:
        self.place, self.length = place, 0
        self.is_open = True
        """Whether it takes more work."""
        self._works: list[Work | Bundle] = []
        self._operands: list[Any] = []
        self._results: list[Held] = []
        self._values: dict[int, Any] = {}
        self._wiring: tuple[int, ...] | None = None
        self._plan: Plan | None = None
        self._parts: Sequence[Part] | None = None
        self._done, self._arrived = 0, list[list[jax.Array]]()
        self.failure: str | None = None

    def add(self, work: Work | Bundle, arrays: Sequence[Any]) -> list[Held]:
        """The results of `work` on `arrays`, as promises."""
        for promise in dict.fromkeys(map(getattr, arrays, _PROMISE, _NONE)):
            if promise is not self and promise is not None:
                promise.run()
        results = held.promised(self, work.results)
        # There is no call among these, so no interrupt comes between them.
        self._operands += arrays
        self._results += results
        self._works += (work,)
        self.length += work.length
        return results

    def succeeding(self, new: Held, old: Any) -> Held:
        """`new` in the form of a weight, to take the place of `old`."""
        form = weight_form(new.form)
        is_alike = form.shape == old.shape and form.dtype == old.dtype
        operands = [new, old] if is_alike and not (type(old) is Held and old.form.is_padded) else [new]
        return self.add(_succession(form, len(operands)), operands)[0]

    def run(self) -> None:
        """Give each result that somebody holds its array. After an interrupt, the next call goes on."""
        with lock:
            if self.failure is not None:
                raise RuntimeError(f"This Tensor has no values, since the step that computes it failed: {self.failure}")
            self.is_open = False
            if not self._results:
                return
            plan = self._plan or self._planned()
            try:
                if self._results:
                    self._compute(plan)
            except Exception as error:
                self._fail(error, plan)
                raise
            for result, array in zip(self._results, map(self._values.__getitem__, plan.delivered), strict=True):
                result.receive(array)
            self._release()

    def _release(self) -> None:
        self._results, self._operands, self._works, self._values, self._arrived = [], [], [], {}, []

    def _wire(self) -> tuple[int, ...]:
        """Number the values, and keep the inputs by their numbers."""
        ids = list(map(id, self._operands))
        arrays = dict(zip(ids, self._operands, strict=True))
        values = dict(zip(map(id, self._results), itertools.count()))
        inputs = list(itertools.filterfalse(values.__contains__, arrays))
        values.update(zip(inputs, itertools.count(-1, -1)))
        self._values = dict(zip(itertools.count(-1, -1), map(arrays.__getitem__, inputs)))
        return tuple(map(values.__getitem__, ids))

    def _planned(self) -> Plan:
        """Find the plan, and keep only the results that somebody else holds."""
        if self._wiring is None:
            self._wiring = self._wire()
        self._operands = []
        are_held = bytes(map(_ONLY_HERE.__lt__, map(sys.getrefcount, self._results)))
        plan = fusing.plan_for(tuple(self._works), self._wiring, are_held, tuple(map(type, self._values.values())))
        self._plan, self._results = plan, list(itertools.compress(self._results, are_held))
        return plan

    def _compute(self, plan: Plan) -> None:
        if self._parts is None:
            self._parts = plan.parts()
        is_in_place = extend.current_trace() is extend.EAGER_TRACE and self.place == current_place()
        with _SAME_CONTEXT if is_in_place else self._back_in_place(), jax.enable_x64(True):
            for part in self._parts[self._done :]:
                if not self._arrived:
                    self._start(part)
                self._values.update(zip(part.outputs, self._arrived[0], strict=True))
                for value in part.spent:
                    self._values.pop(value, None)
                self._done, self._arrived = self._done + 1, []

    @contextlib.contextmanager
    def _back_in_place(self) -> Iterator[None]:
        device, is_split = self.place
        with extend.in_trace(extend.EAGER_TRACE), jax.default_device(device), jax.threefry_partitionable(is_split):
            yield

    def _start(self, part: Part) -> None:
        value_of, operand = self._values.__getitem__, held.operand_maker()
        others = list(map(operand, map(value_of, part.others)))
        function, runs = part.executable.made()
        if not part.is_fused:
            self._arrived.append(function(*others))
            return
        numbers = [operand(np.array(list(map(value_of, each)), dtype)) for dtype, each in part.numbers]
        donated = self._donations(part.donated) if part.donated else []
        with _SAME_CONTEXT if runs.has_run or not donated else first_call(function, donated, others, numbers):
            # No bytecode runs between the call and the append, so an interrupt cannot lose the new state.
            self._arrived.extend(map(function, [donated], [others], [numbers]))
        runs.has_run = True

    def _donations(self, inputs: Sequence[int]) -> list[jax.Array]:
        """Their buffers. Those that anything else may hold are first replaced by copies."""
        values = self._values
        counts = list(map(sys.getrefcount, map(values.__getitem__, inputs)))
        shared = [
            value
            for value, count in zip(inputs, counts, strict=True)
            if count > _ONLY_HERE or type(values[value]) is not Held or not values[value].may_be_donated()
        ]
        if shared:
            values.update(zip(shared, held.copies(held.exported(values[value]) for value in shared), strict=True))
        return [array.data if type(array) is Held else array for array in map(values.__getitem__, inputs)]

    def _fail(self, error: Exception, plan: Plan) -> None:
        """Parameters keep their old values, unless those are gone. Any other result is lost."""
        self.failure = f"{type(error).__name__}: {error}"
        for result, value in zip(self._results, plan.delivered, strict=True):
            if value in plan.successions:
                old = held.exported(self._values[plan.successions[value]])
                if (kept := self._values.get(value) if old.is_deleted() else old) is not None:
                    result.receive(kept)
        self._release()


@functools.lru_cache(maxsize=1024)
def _succession(form: Form, operand_count: int) -> Bundle:
    """It gives its first operand in another form, to take the place of any second."""
    return Bundle((), (), operand_count, [(-1, form)], [(0, 1)][: operand_count - 1])


def current_place() -> tuple[Any, bool]:
    """See `Stretch`."""
    return jax.default_device.value, jax.threefry_partitionable.value
