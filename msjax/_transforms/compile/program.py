"""A traced function with its state made explicit, and the two ways to run it."""

import collections
import contextlib
import functools
import itertools
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import jax

from msjax._backend import extend, lowering, rewriting, splitting, tracing
from msjax._backend.eager import deferring, stretches, ways
from msjax._backend.eager.executables import first_call
from msjax._backend.eager.forms import Form, is_local
from msjax._backend.eager.graph import Unsupported
from msjax._backend.eager.held import Held, exported, forms_of, is_lost
from msjax._backend.eager.pieces import Pieces
from msjax._backend.eager.routines import Family, Routine
from msjax._backend.eager.work import Work
from msjax._core import arrays, faults
from msjax._core.parameter import Parameter
from msjax._core.scope import ROOT, Scope
from msjax._core.tensor import Tensor
from msjax._core.views import base_of
from msjax._distributed import exchange, mesh, placement
from msjax._support import interrupts
from msjax._transforms.compile.executable import (
    Condition,
    checked,
    compiled,
    compiled_piece,
    holds_tracers,
    reaches_outside,
)
from msjax._transforms.compile.guards import Guards
from msjax._transforms.lift import Changes
from msjax._transforms.tree import Packed

TWO_NAMES = "a Tensor that is known under two names is changed in place"

_COMPILED_KEPT = 256  # each may map a hundred regions of memory, of which Linux allows a process 65,530
_MOST_JOINED = 256  # gradients, from which an optimizer's step on CPU compiles far sooner in pieces
_MOST_FLAGS = 4
_PLAIN_CALL = contextlib.nullcontext()

_compiled_programs: "weakref.WeakValueDictionary[int, Program]" = weakref.WeakValueDictionary()
_uses = itertools.count()


@jax.tree_util.register_dataclass
@dataclass
class Outputs:
    """All that a call gives and does. `edits` has the new arrays of the inputs that it wrote to, by their number."""

    result: Packed
    changes: Changes
    edits: dict[int, Any]

    def write_edits(self, inputs: Sequence[Tensor]) -> None:
        """Make the changes to the Tensors that were arguments, or were found in attributes."""
        for index, array in self.edits.items():
            inputs[index]._write(array)

    def commit(self, inputs: Sequence[Tensor], are_exclusive: Iterable[bool]) -> None:
        """Make all changes outside any scope. `are_exclusive` says which new arrays a later call may donate."""
        changes = self.changes
        for tensor, array, is_exclusive in zip(changes.targets.tensors, changes.values, are_exclusive, strict=False):
            tensor._array = array
            tensor._exclusive = is_exclusive
        if self.edits:
            self.write_edits(inputs)
        if changes.attributes:
            changes.assign_attributes()

    def deliver(self, inputs: Sequence[Tensor]) -> Any:
        """Make all changes in the current scope, and give the result."""
        self.changes.apply()
        self.write_edits(inputs)
        return self.result.unpack()


class Program:
    """A jaxpr from state and other inputs to `Outputs`.

    It takes the `updated` state, the `constant` state, and then the inputs: the arguments and the Tensors that the
    guards find. Only the first are donated.
    """

    def __init__(
        self,
        jaxpr: extend.Jaxpr,
        structure: Any,
        updated: list[Tensor],
        constant: list[Tensor],
        guards: Guards,
        conditions: list[Condition],
    ) -> None:
        self.jaxpr, self.guards, self.conditions = jaxpr, guards, conditions
        self._structure, self._updated, self._constant = structure, updated, constant
        self._state = updated + constant
        self.input_count = len(jaxpr.in_avals) - len(self._state)
        self._has_run, self._last_use = False, 0
        self._works: dict[int, Work] = {}
        self._local_forms: list[Form] | None = None
        self.may_be_split = False
        """Whether its parts are likely to be independent and alike, as those of an optimizer's step are."""
        self._grid, self._mesh = mesh.grid(), mesh.shared()
        self.output_types: Outputs = structure.unflatten(jaxpr.out_avals)
        """The outputs, with an abstract value in place of each array."""
        self._written = set(self.output_types.changes.targets.tensors)
        self._plain_written = {tensor for tensor in self._written if not isinstance(tensor, Parameter)}

    @property
    def is_reusable(self) -> bool:
        """False if the function closed over a JAX tracer, which the next call will not have."""
        return not holds_tracers(self.jaxpr)

    @functools.cached_property
    def communicates(self) -> bool:
        """Whether it has collectives among ranks, which run between its compiled pieces."""
        return jax.process_count() > 1 and exchange.primitive.name in extend.primitive_names(self.jaxpr)

    def first_wrong_turn(self, scope: Scope, inputs: Sequence[Tensor]) -> int | None:
        """The number of the first condition to which this call gives another answer."""
        self._take_edits()
        # A read would cost the state its donation.
        state = _arrays_of(self._state) if scope is ROOT else [tensor._read(scope) for tensor in self._state]
        values = state + [tensor._read(scope) for tensor in inputs]
        for number, condition in enumerate(self.conditions):
            if condition.holds_for([values[place] for place in condition.places]) != condition.answer:
                return number
        return None

    def writes_under_another_name(self, inputs: Sequence[Tensor]) -> bool:
        """Whether it changes a Tensor that it also knows by another route, and would then read stale values."""
        edits = self.output_types.edits
        if not edits:
            return not self._plain_written.isdisjoint(map(base_of, inputs))
        return is_changed_under_another_name(self.output_types, self._state, inputs)

    def __call__(self, scope: Scope, inputs: Sequence[Tensor], argument_count: int = 0) -> Any:
        """Run in `scope`, make the changes there, and return the result."""
        self._last_use = next(_uses)
        if scope is ROOT:
            if deferring.is_on() and (local := self._joining(inputs)) is not None:
                return self._run_deferred(inputs, local)
            if faults.waiting:  # an optimizer must not apply the gradients of a faulty call
                faults.raise_pending() if self._takes_results_on_trust else faults.raise_overdue()
            if self._pieces is not None and (local := self._local_arrays(inputs)) is not None:
                return self._run_in_pieces(self._pieces, inputs, local)
            return self._run_in_place(inputs, self._placed(inputs, argument_count))
        given = [tensor._stored(scope) for tensor in (*self._state, *inputs)]
        with scope.wide():
            if self.communicates:  # it cannot be compiled whole
                flat = self._evaluate(*map(exported, map(tracing.constant, given) if scope.no_grad else given))
            else:
                flat = scope.execute(self._composable, given)
        return self._structure.unflatten(flat).deliver(inputs)

    def compile(self, inputs: Sequence[Tensor], argument_count: int) -> Any:
        """Compile for a later call outside any transform, and give JAX's compiled object, if there is one."""
        if self.communicates:  # its pieces compile as they are reached
            return None
        if self._mesh is None:
            given = [*_arrays_of(self._state), *self._placed(inputs, argument_count)]
        else:  # no Parameter is filled, so a checkpoint can go straight to the shards
            given = self._placement.types(self._state, [tensor._read(ROOT) for tensor in inputs], argument_count)
        with jax.enable_x64(True):
            return self._executable.lower(given[: len(self._updated)], given[len(self._updated) :]).compile()

    def _take_edits(self) -> None:
        for tensor in self._state:
            if tensor._mirror is not None:
                tensor._mirror.take_edits(tensor)

    def _placed(self, inputs: Sequence[Tensor], argument_count: int) -> list[Any]:
        self._take_edits()
        found = [tensor._read(ROOT) for tensor in inputs[argument_count:]]
        if self._mesh is not None or self.communicates:
            arguments = [tensor._read(ROOT) for tensor in inputs[:argument_count]]
            return arguments + found if self._mesh is None else self._placement(arguments + found, argument_count)
        stored = [tensor._stored(ROOT) for tensor in inputs[:argument_count]]
        return [array.for_executable() if type(array) is Held else array for array in stored] + found

    def _run_in_place(self, inputs: Sequence[Tensor], given: list[jax.Array]) -> Any:
        updated = [tensor._array for tensor in self._updated if tensor._exclusive]
        if len(updated) < len(self._updated):
            if self._donates:
                _make_exclusive(self._updated)
            updated = _arrays_of(self._updated)
        others = _arrays_of(self._constant) + given
        is_safe = self._has_run or not (self._donates and updated)
        flat: list[Any] = []
        try:
            with jax.enable_x64(True), _PLAIN_CALL if is_safe else first_call(self._executable, updated, others):
                # No bytecode runs between the call and the append, so an interrupt cannot lose the new state.
                flat.extend(map(self._executable, [updated], [others]))
            outputs = self._commit(flat[0], inputs)
        except BaseException:
            if flat:
                self._commit(flat[0], inputs)
            raise
        self._has_run = True
        if self.jaxpr.effects:
            jax.effects_barrier()  # what the program prints comes before what the caller prints next
        return outputs.result.unpack()

    def _joining(self, inputs: Sequence[Tensor]) -> list[Any] | None:
        """Its operands, if it is an update by gradients that have been deferred, and can run together with those."""
        is_update = self._takes_results_on_trust and self._donates and self._mesh is None
        if not is_update or self.output_types.edits or len(faults.unheeded) > _MOST_FLAGS:
            return None
        if len(inputs) >= _MOST_JOINED and self._pieces is not None:
            return None
        if not any(deferring.is_deferred(tensor._stored(ROOT)) for tensor in inputs):
            return None
        return self._local_arrays(inputs)

    def _run_deferred(self, inputs: Sequence[Tensor], given: list[Any]) -> Any:
        flags = list(itertools.filterfalse(is_lost, faults.unheeded))
        work = self._works.get(len(flags)) or self._works.setdefault(len(flags), self._work(len(flags)))
        flat = deferring.defer(work, given + flags, stretches.current_place())
        outputs: Outputs = self._structure.unflatten(flat)
        try:
            outputs.commit(inputs, itertools.repeat(False))
        except BaseException:
            outputs.commit(inputs, itertools.repeat(False))
            raise
        faults.unheeded.clear()
        deferring.note_update()
        return outputs.result.unpack()

    def _work(self, flag_count: int) -> Work:
        """The program as deferred work. With flags for further operands, it keeps its state if one shows a fault."""
        jaxpr, avals = self.jaxpr, self.jaxpr.in_avals
        places = [self._state_places.get(tensor) for tensor in self._state]
        pairs = {new: old for old, new in enumerate(places) if new is not None and jaxpr.out_avals[new] == avals[old]}

        with jax.enable_x64(True):
            flags = [faults.FLAG._read(ROOT)] * flag_count
            whole = rewriting.guarded(jaxpr, pairs, faults.are_clear, flags) if flags else jaxpr
        return Work(lowering.rewritten(whole), "update", successions=list(pairs.items()))

    @functools.cached_property
    def _pieces(self) -> Pieces | None:
        is_plain = self._mesh is None and self._donates and faults.FLAG not in self._written
        if self.may_be_split and is_plain and ways.preferred() == "host":
            self._make_room()
            with contextlib.suppress(Unsupported):
                return Pieces(self.jaxpr, self._output_order, len(self._updated))
        return None

    def _local_arrays(self, inputs: Sequence[Tensor]) -> list[Any] | None:
        """The state and the inputs, unless some lie on other devices than the default one."""
        self._take_edits()
        given = [tensor._array for tensor in self._state] + [tensor._stored(ROOT) for tensor in inputs]
        forms = forms_of(given)
        if forms != self._local_forms:  # those of the last call need no second look
            checked(self.jaxpr, given)
            if not is_local(forms):
                return None
            if any(form.is_padded for form in forms):
                return list(map(exported, given))
            self._local_forms = forms
        return given

    def _run_in_pieces(self, pieces: Pieces, inputs: Sequence[Tensor], given: list[Any]) -> Any:
        del given[: len(self._updated)]
        _make_exclusive([self._updated[place] for place in pieces.donated])
        given[:0] = [tensor._array for tensor in self._updated]
        calls, outputs_from = pieces.start(given)
        results: list[Any] = []
        try:
            with jax.enable_x64(True), _PLAIN_CALL if self._has_run else interrupts.postponed():
                results.extend(calls)
            outputs = self._commit(outputs_from(results), inputs)
        except BaseException:
            if len(results) == pieces.compiled_count:
                self._commit(outputs_from(results), inputs)
            raise
        self._has_run = True
        return outputs.result.unpack()

    def _commit(self, flat: Sequence[jax.Array | Held], inputs: Sequence[Tensor]) -> Outputs:
        outputs: Outputs = self._structure.unflatten([flat[place] for place in self._output_places])
        are_fresh = not self.communicates  # pieces pass arrays on as they are
        outputs.commit(inputs, [are_fresh and type(array) is not Held for array in outputs.changes.values])
        return outputs

    @functools.cached_property
    def _takes_results_on_trust(self) -> bool:
        """Whether it changes Parameters, but is not the kind of step that finds faults and undoes itself."""
        return faults.FLAG not in self._written and any(isinstance(tensor, Parameter) for tensor in self._written)

    @functools.cached_property
    def _donates(self) -> bool:
        """Whether the program cannot raise while it runs, which would lose what was donated."""
        return not reaches_outside(self.jaxpr)

    @functools.cached_property
    def _state_places(self) -> dict[Tensor, int]:
        """Where each changed Tensor's new array lies among the jaxpr's outputs."""
        changes = self._structure.unflatten(range(len(self.jaxpr.out_avals))).changes
        return dict(zip(changes.targets.tensors, changes.values, strict=True))

    @functools.cached_property
    def _output_order(self) -> list[int]:
        """The jaxpr's outputs as the executable gives them: first the donated state, in the order of the inputs.

        JAX gives a donated buffer to the first output of its shape. In any other order, XLA would have to copy state.
        """
        donated = [self._state_places[tensor] for tensor in self._updated] if self._donates else []
        return list(dict.fromkeys([*donated, *range(len(self.jaxpr.out_avals))]))

    @functools.cached_property
    def _output_places(self) -> list[int]:
        return sorted(range(len(self._output_order)), key=self._output_order.__getitem__)

    @functools.cached_property
    def _placement(self) -> placement.Placement:
        assert self._grid is not None
        state = [tensor for tensor in self._state if tensor is not faults.FLAG]
        changes = self.output_types.changes
        return placement.Placement(self._grid, state, list(zip(changes.targets.tensors, changes.values, strict=True)))

    @functools.cached_property
    def _executable(self) -> Any:
        self._make_room()
        if self.communicates:
            pieces = splitting.compile_around(exchange.primitive, self.jaxpr, compiled_piece)
            return lambda updated, others: pieces(*checked(self.jaxpr, [*updated, *others]))
        options: dict[str, Any] = {}
        if self._mesh is not None:  # left to itself, XLA could move the state at each call
            shardings = dict(zip(self._state_places.values(), self._placement.new_state, strict=True))
            options["out_shardings"] = [shardings.get(index) for index in self._output_order]
            options["weights"] = self._placement.shardings_of(self._state)
        return compiled(self.jaxpr, self._output_order, len(self._updated) * self._donates, **options)

    def _make_room(self) -> None:
        """Free the executables of the programs that have not run for longest. They compile again if they have to."""
        _compiled_programs[id(self)] = self
        living = (reference() for reference in _compiled_programs.valuerefs())  # a list, unlike `values()`
        others = sorted((each for each in living if each and each is not self), key=lambda each: -each._last_use)
        for program in others[_COMPILED_KEPT - 1 :]:
            _compiled_programs.pop(id(program), None)
            program._has_run = False
            for name in ("_executable", "_pieces"):
                vars(program).pop(name, None)

    def _evaluate(self, *given: jax.Array) -> list[jax.Array]:
        return extend.evaluate(self.jaxpr, checked(self.jaxpr, given))

    @functools.cached_property
    def _composable(self) -> Routine:
        jaxpr = self.jaxpr  # the function must not hold the program, since JAX's caches hold the function

        def program(*given: jax.Array) -> list[jax.Array]:
            return extend.evaluate(jaxpr, checked(jaxpr, given))

        family = Family("program", lambda _: program)
        family.is_general, family.is_program = False, True
        return Routine(family)


def is_changed_under_another_name(outputs: Outputs, state: Sequence[Tensor], inputs: Sequence[Tensor]) -> bool:
    """Whether `outputs` change a Tensor that stands twice among `state` and `inputs`."""
    written, bases = outputs.changes.targets.tensors, list(map(base_of, inputs))
    routes = collections.Counter([*{*state, *written}, *bases])
    return any(routes[tensor] > 1 for tensor in (*written, *map(bases.__getitem__, outputs.edits)))


def _make_exclusive(state: Sequence[Tensor]) -> None:
    """Give each Tensor whose array someone else may hold a copy, which is safe to donate."""
    if shared := [tensor for tensor in state if not tensor._exclusive]:
        for tensor, copy in zip(shared, arrays.copies(exported(each._array) for each in shared), strict=True):
            tensor._array, tensor._exclusive = copy, True


def _arrays_of(state: Sequence[Tensor]) -> list[jax.Array]:
    """Those outside all scopes, got without counting as reads."""
    return [array.export() if type(array := tensor._array) is Held else array for tensor in state]
