"""Loops whose body may change state, which then travels in the loop's carry."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from msjax._core import errors
from msjax._core.scope import Scope, current
from msjax._core.tensor import Tensor, wrap
from msjax._transforms.capture import Capture
from msjax._transforms.lift import Changes, Targets, run_in
from msjax._transforms.program import Program
from msjax._transforms.tree import Packed, pack


def _zeros(types: Any) -> Any:
    return jax.tree.map(lambda aval: jnp.zeros(aval.shape, aval.dtype), types)


def _types(tree: Any) -> Any:
    leaves, structure = jax.tree.flatten(tree)
    return structure, [(leaf.shape, leaf.dtype) for leaf in leaves]


def _first_carry(scope: Scope, program: Program, found: Sequence[Tensor]) -> Changes:
    """The present values of all that `program` changes, for a loop that runs at least once."""
    _, after, edits = program.output_types
    edited = [found[index] for index in edits]
    tensors = (*after.targets.tensors, *(t if t._view is None else t._view.base for t in edited))
    attributes = []
    for (owner, name), assigned in zip(after.targets.attributes, after.attributes, strict=True):
        if not program.guards.covers(owner, name):
            with scope.wide():
                attributes.append(_zeros(assigned))
            continue
        attributes.append(pack(scope.attribute(owner, name), keep_parameters=True))
        if _types(attributes[-1]) != _types(assigned):
            raise errors.Uncompilable(f"{type(owner).__name__}.{name} changes in more than its Tensors' values")
    return Changes([tensor._read() for tensor in tensors], attributes, Targets(tensors, after.targets.attributes))


def run_steps(step: Callable[..., Any], *stacked: Tensor) -> Any:
    """Call `step` on each slice of the `stacked` Tensors in one `lax.scan`, and return the last result."""
    outer = current()
    columns = [tensor._read() for tensor in stacked]
    slices = [column.aval.update(shape=column.shape[1:]) for column in columns]
    program = Capture(outer).trace_program(lambda batch: step(*batch), slices)
    found = program.guards.check(outer)
    assert found is not None
    first, scope = _first_carry(outer, program, found), Scope(outer)

    def body(carry: tuple[Packed, Changes], batch: list[jax.Array]) -> tuple[tuple[Packed, Changes], None]:
        def once() -> Any:
            carry[1].apply()
            return program(scope, program.guards.check(scope) or [], [wrap(array) for array in batch])

        return run_in(scope, once), None

    with outer.wide():
        (result, changes), _ = lax.scan(body, (_zeros(program.output_types[0]), first), columns)
    changes.apply()
    return result.unpack()
