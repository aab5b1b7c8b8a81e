"""Tracing a function once, and finding out on the way which state it reads and writes."""

import collections
import contextlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax

from msjax._core import errors, extend
from msjax._core.scope import Scope
from msjax._core.tensor import Tensor, wrap
from msjax._transforms.guards import Guards, holds_tensors
from msjax._transforms.lift import Changes
from msjax._transforms.paths import Route, explore
from msjax._transforms.printer import Printer
from msjax._transforms.program import Program
from msjax._transforms.tree import Packed, join, pack, split

OPERATION_BUDGET = 8000


class _StandIn(NamedTuple):
    """The Tensor that a trace sees in place of one found in an attribute, which later calls may find replaced."""

    tensor: Tensor
    original: Tensor
    marker: jax.Array
    position: int


class Capture(Scope):
    """A scope in which the first read of anything older becomes an input of the program."""

    def __init__(self, parent: Scope, route: Route | None = None) -> None:
        super().__init__(parent)
        self.abstract, self.no_grad, self.capture = True, False, parent.capture or self
        self.has_fallback, self.route = True, route
        self.printer = Printer()
        self.needs_python_backward = False
        """Whether differentiating the program from outside would not do: it has hooks, a bprop or a while loop."""
        self.never_donated: set[Tensor] = set()
        self._operations = 0
        self.guards = Guards()
        self._input_count = 0
        self._state: dict[Tensor, int] = {}
        self._stand_ins: list[_StandIn] = []

    def count_operation(self) -> None:
        """Give up on a trace that would take minutes to compile."""
        self._operations += 1
        if self._operations > OPERATION_BUDGET:
            reason = f"it unrolls into more than {OPERATION_BUDGET} operations; ops.Scan or ops.ForiLoop would compile"
            raise errors.Uncompilable(reason)

    def _new_input(self, aval: Any) -> tuple[jax.Array, int]:
        # The marker goes into this scope's own trace. The read may be happening in a raw cond, scan or remat, and
        # an input of that inner trace would be a constant of this one.
        position, self._input_count = self._input_count, self._input_count + 1
        return extend.bind_marker(self.trace, aval, position), position

    def _aval(self, tensor: Tensor) -> Any:
        with self.parent.resumed():
            return tensor._read(self.parent).aval

    def discover(self, tensor: Tensor) -> Any:
        self.values[tensor], self._state[tensor] = self._new_input(self._aval(tensor))
        return self.values[tensor]

    def discover_attribute(self, owner: object, name: str) -> Any:
        value = self.parent.attribute(owner, name)
        if holds_tensors(value):
            originals, skeleton = split(value, keep_parameters=True)
            self.guards.add_slot(owner, name, skeleton)
            value = join(skeleton, map(self._stand_in, originals))
        else:
            self.guards.add_setting(owner, name, value)
        self.attributes[id(owner), name] = value
        return value

    def _stand_in(self, original: Tensor) -> Tensor:
        marker, position = self._new_input(self._aval(original))
        self._stand_ins.append(_StandIn(wrap(marker, Tensor, self), original, marker, position))
        return self._stand_ins[-1].tensor

    def trace_program(self, body: Callable[[list[Tensor]], Any], avals: Sequence[Any]) -> Program:
        """Trace `body`, which is given a Tensor for each of `avals`."""
        structures = []

        def flat() -> list[jax.Array]:
            with self.entered():
                inputs = [self._new_input(aval)[0] for aval in avals]
                result = pack(explore(self, lambda: body(list(map(wrap, inputs))), self.route))
                changes = Changes.of(self)
            arrays, structure = jax.tree.flatten((result, changes, self._edits(changes)))
            structures.append(structure)
            return arrays

        try:
            with self.wide(), self.printer.listening() if self.capture is self else contextlib.nullcontext():
                jaxpr = jax.make_jaxpr(flat)()
        finally:
            mutated = self.guards.undo_mutations()
        if mutated:
            raise errors.Uncompilable(f"the list or dict {mutated} is changed in place")
        return self._program(jaxpr, structures[0], len(avals))

    def _edits(self, changes: Changes) -> dict[int, jax.Array]:
        """The new arrays of the stand-ins that were written in place, by their number."""
        edits = {i: s.tensor._array for i, s in enumerate(self._stand_ins) if s.tensor._array is not s.marker}
        changed = {*changes.targets.tensors, *(_base(self._stand_ins[i].original) for i in edits)}
        routes = collections.Counter([*{*self._state, *changes.targets.tensors}])
        routes.update(_base(stand_in.original) for stand_in in self._stand_ins)
        if any(routes[tensor] > 1 for tensor in changed):
            raise errors.Uncompilable("a Tensor that is known under two names is changed in place")
        return edits

    def _program(self, jaxpr: extend.Jaxpr, structure: Any, argument_count: int) -> Program:
        outputs: tuple[Packed, Changes, dict[int, Any]] = structure.unflatten(jaxpr.out_avals)
        written = set(outputs[1].targets.tensors) - self.never_donated
        updated = [tensor for tensor in self._state if tensor in written]
        constant = [tensor for tensor in self._state if tensor not in written]
        order = [self._state[tensor] for tensor in updated + constant]
        order += [stand_in.position for stand_in in self._stand_ins] + list(range(argument_count))
        self._state, self._stand_ins = {}, []
        jaxpr = extend.markers_to_inputs(jaxpr, order)
        return Program(jaxpr, structure, updated, constant, self.guards, self.needs_python_backward)


def _base(tensor: Tensor) -> Tensor:
    return tensor if tensor._view is None else tensor._view.base
