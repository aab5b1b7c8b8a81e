"""A traced function with its state made explicit, and the two ways to run it."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax

from msjax._core import arrays, extend
from msjax._core.scope import ROOT, Scope
from msjax._core.tensor import Tensor
from msjax._kernels import convolution
from msjax._transforms.guards import Guards
from msjax._transforms.lift import Changes
from msjax._transforms.tree import Packed

_rewrite_convolutions = extend.convolution_rewriter(convolution.in_native_cpu_layout)


class StaleProgram(Exception):
    """Some state no longer has the shape or dtype that the program was traced for."""


class Program:
    """A jaxpr from state and arguments to a result, `Changes`, and edits of the Tensors in attributes.

    Its inputs are the `updated` state, the `constant` state, the Tensors that the guards find, and the arguments.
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

    @property
    def output_types(self) -> tuple[Packed, Changes, dict[int, Any]]:
        """The outputs, with an abstract value in place of each array."""
        return self._structure.unflatten(self.jaxpr.out_avals)

    @property
    def is_reusable(self) -> bool:
        """False if the function closed over a JAX tracer, which the next call will not have."""
        return not any(isinstance(constant, jax.core.Tracer) for constant in self.jaxpr.consts)

    def __call__(self, scope: Scope, found: Sequence[Tensor], arguments: Sequence[Tensor]) -> Any:
        """Run in `scope`, make the changes there, and return the result."""
        inputs = [tensor._read(scope) for tensor in (*found, *arguments)]
        if scope is ROOT:
            return self._run_in_place(found, inputs)
        state = [scope.read(tensor) for tensor in (*self._updated, *self._constant)]
        with scope.wide():
            flat = scope.execute(self._composable, state + inputs)
        result, changes, edits = self._structure.unflatten(flat)
        changes.apply()
        for index, array in edits.items():
            found[index]._write(array)
        return result.unpack()

    def compile(self, inputs: Sequence[Tensor]) -> None:
        """Compile for a later call outside any transform, with these found Tensors and arguments."""
        others = [tensor._array for tensor in self._constant] + [tensor._read() for tensor in inputs]
        with jax.enable_x64(True):
            self._executable.lower([tensor._array for tensor in self._updated], others).compile()

    def _run_in_place(self, found: Sequence[Tensor], inputs: list[jax.Array]) -> Any:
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
        result, changes, edits = self._structure.unflatten(flat)
        for tensor, array in zip(changes.targets.tensors, changes.values, strict=True):
            tensor._array = array
            tensor._exclusive = True
        for index, array in edits.items():
            found[index]._write(array)
        changes.assign_attributes()
        return result

    @functools.cached_property
    def _donates(self) -> bool:
        """Whether the program cannot raise while it runs, which would lose what was donated."""
        return not self.jaxpr.effects and not any("callback" in name for name in extend.primitive_names(self.jaxpr))

    @functools.cached_property
    def _executable(self) -> jax.stages.Wrapped:
        jaxpr = _rewrite_convolutions(self.jaxpr)

        def program(updated: list[jax.Array], others: list[jax.Array]) -> list[jax.Array]:
            return _evaluate(jaxpr, [*updated, *others])

        # Before JAX 0.12, XLA on CPU drops the barriers around recomputed values and then merges them with the first.
        recomputes = jax.default_backend() == "cpu" and extend.has_recomputation(jaxpr)
        options = {"xla_disable_hlo_passes": "cse_barrier_expander"} if recomputes else None
        return jax.jit(program, donate_argnums=(0,) if self._donates else (), compiler_options=options)

    @functools.cached_property
    def _composable(self) -> Callable[..., list[jax.Array]]:
        jaxpr = self.jaxpr

        def program(*inputs: jax.Array) -> list[jax.Array]:
            return _evaluate(jaxpr, inputs)

        return jax.jit(program, inline=True)


def _evaluate(jaxpr: extend.Jaxpr, inputs: Sequence[jax.Array]) -> list[jax.Array]:
    # JAX retraces when a type changes, so checking here costs a cached call nothing.
    if any((a.shape, a.dtype) != (b.shape, b.dtype) for a, b in zip(inputs, jaxpr.in_avals, strict=True)):
        raise StaleProgram
    return extend.evaluate(jaxpr, inputs)
