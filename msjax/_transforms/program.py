"""A traced function with its state made explicit, and the two ways to run it."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax

from msjax._core import arrays, extend, lowering, splitting
from msjax._core.scope import ROOT, Scope
from msjax._core.tensor import Tensor
from msjax._distributed import exchange, mesh
from msjax._transforms.guards import Guards
from msjax._transforms.lift import Changes
from msjax._transforms.tree import Packed


class StaleProgram(Exception):
    """Some state no longer has the shape or dtype that the program was traced for."""


class Program:
    """A jaxpr from state and arguments to a result, `Changes`, and edits of the Tensors in attributes.

    Its inputs are the `updated` state, the `constant` state, the Tensors that the guards find, and the arguments.
    Only the first are donated.
    """

    def __init__(
        self,
        jaxpr: extend.Jaxpr,
        structure: Any,
        updated: list[Tensor],
        constant: list[Tensor],
        guards: Guards,
        needs_python_backward: bool,
    ) -> None:
        self.jaxpr, self.guards, self.needs_python_backward = jaxpr, guards, needs_python_backward
        self._structure, self._updated, self._constant = structure, updated, constant
        self._has_run = False
        self._mesh = mesh.shared()

    @property
    def output_types(self) -> tuple[Packed, Changes, dict[int, Any]]:
        """The outputs, with an abstract value in place of each array."""
        return self._structure.unflatten(self.jaxpr.out_avals)

    @property
    def is_reusable(self) -> bool:
        """False if the function closed over a JAX tracer, which the next call will not have."""
        return not any(isinstance(constant, jax.core.Tracer) for constant in self.jaxpr.consts)

    @functools.cached_property
    def communicates(self) -> bool:
        """Whether it has collectives among ranks, which run between its compiled pieces."""
        return jax.process_count() > 1 and exchange.primitive.name in extend.primitive_names(self.jaxpr)

    def __call__(self, scope: Scope, found: Sequence[Tensor], arguments: Sequence[Tensor]) -> Any:
        """Run in `scope`, make the changes there, and return the result."""
        inputs = [tensor._read(scope) for tensor in (*found, *arguments)]
        if scope is ROOT:
            return self._run_in_place(found, self._placed(inputs, len(found)))
        state = [scope.read(tensor) for tensor in (*self._updated, *self._constant)]
        with scope.wide():
            flat = scope.execute(self._composable, state + inputs)
        result, changes, edits = self._structure.unflatten(flat)
        changes.apply()
        for index, array in edits.items():
            found[index]._write(array)
        return result.unpack()

    def compile(self, found: Sequence[Tensor], arguments: Sequence[Tensor]) -> None:
        """Compile for a later call outside any transform, with these found Tensors and arguments."""
        if self.communicates:  # its pieces compile as they are reached
            return
        inputs = self._placed([tensor._read() for tensor in (*found, *arguments)], len(found))
        others = [tensor._array for tensor in self._constant] + inputs
        with jax.enable_x64(True):
            self._executable.lower([tensor._array for tensor in self._updated], others).compile()

    def _placed(self, inputs: list[jax.Array], found_count: int) -> list[jax.Array]:
        return inputs if self._mesh is None else self._placement(inputs[:found_count], inputs[found_count:])

    def _run_in_place(self, found: Sequence[Tensor], inputs: list[jax.Array]) -> Any:
        updated = [tensor._array for tensor in self._updated if tensor._exclusive]
        if len(updated) < len(self._updated) or not self._has_run:
            updated = [tensor._array for tensor in self._updated]
            if self._donates:
                self._copy_shared(updated)
        others = [tensor._array for tensor in self._constant] + inputs
        outputs: list[Any] = []
        try:
            with jax.enable_x64(True):
                # No bytecode runs between the call and the append, so an interrupt cannot lose the new state.
                outputs.extend(map(self._executable, [updated], [others]))
            result = self._commit(outputs[0], found)
        except BaseException:
            if outputs:
                self._commit(outputs[0], found)
            raise
        self._has_run = True
        if self.jaxpr.effects:
            jax.effects_barrier()  # what the program prints comes before what the caller prints next
        return result.unpack()

    def _copy_shared(self, updated: list[jax.Array]) -> None:
        """Replace each array that someone may hold by a copy, which is safe to donate."""
        # A first call goes through JAX's Python code, where an interrupt could fall after the donation.
        shared = [i for i, tensor in enumerate(self._updated) if not (tensor._exclusive and self._has_run)]
        if shared:
            for index, copy in zip(shared, arrays.copies([updated[i] for i in shared]), strict=True):
                updated[index] = copy

    def _commit(self, flat: list[jax.Array], found: Sequence[Tensor]) -> Packed:
        result, changes, edits = self._structure.unflatten([flat[place] for place in self._output_places])
        are_fresh = not self.communicates  # pieces pass arrays on as they are
        for tensor, array in zip(changes.targets.tensors, changes.values, strict=True):
            tensor._array = array
            tensor._exclusive = are_fresh
        for index, array in edits.items():
            found[index]._write(array)
        changes.assign_attributes()
        return result

    @functools.cached_property
    def _donates(self) -> bool:
        """Whether the program cannot raise while it runs, which would lose what was donated."""
        calls_back = any("callback" in name for name in extend.primitive_names(self.jaxpr))
        return not (self.jaxpr.effects or calls_back or self.communicates)

    @functools.cached_property
    def _state_places(self) -> dict[Tensor, int]:
        """Where each changed Tensor's new array lies among the jaxpr's outputs."""
        changes = self._structure.unflatten(range(len(self.jaxpr.out_avals)))[1]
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
    def _placement(self) -> mesh.Placement:
        assert self._mesh is not None
        return mesh.Placement(self._mesh, self._updated + self._constant, self.output_types[1].targets.tensors)

    @functools.cached_property
    def _executable(self) -> Any:
        if self.communicates:
            pieces = splitting.compile_around(exchange.primitive, self.jaxpr, _compiled_piece)
            return lambda updated, others: pieces(*_checked(self.jaxpr, [*updated, *others]))
        options: dict[str, Any] = {"donate_argnums": (0,) if self._donates else ()}
        if self._mesh is not None:  # left to itself, XLA could move the state at each call
            shardings = dict(zip(self._state_places.values(), self._placement.new_state, strict=True))
            options["out_shardings"] = [shardings.get(index) for index in self._output_order]
        return _compiled(self.jaxpr, self._output_order, **options)

    @functools.cached_property
    def _composable(self) -> Callable[..., list[jax.Array]]:
        jaxpr = self.jaxpr

        def program(*inputs: jax.Array) -> list[jax.Array]:
            return extend.evaluate(jaxpr, _checked(jaxpr, inputs))

        return program if self.communicates else jax.jit(program, inline=True)


def _compiled(jaxpr: extend.Jaxpr, order: Sequence[int], **options: Any) -> Callable[..., list[jax.Array]]:
    jaxpr = lowering.rewritten(jaxpr)

    def program(updated: list[jax.Array], others: list[jax.Array]) -> list[jax.Array]:
        # JAX retraces when a type changes, so checking here costs a cached call nothing.
        outputs = extend.evaluate(jaxpr, _checked(jaxpr, [*updated, *others]))
        return [outputs[index] for index in order]

    return jax.jit(program, compiler_options=lowering.compiler_options(jaxpr), **options)


def _compiled_piece(jaxpr: extend.Jaxpr) -> Callable[..., list[jax.Array]]:
    program = _compiled(jaxpr, range(len(jaxpr.out_avals)))
    return lambda *inputs: program([], list(inputs))


def _checked(jaxpr: extend.Jaxpr, inputs: Sequence[jax.Array]) -> Sequence[jax.Array]:
    if any((a.shape, a.dtype) != (b.shape, b.dtype) for a, b in zip(inputs, jaxpr.in_avals, strict=True)):
        raise StaleProgram
    return inputs
