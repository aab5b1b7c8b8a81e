"""Branches and loops whose bodies change state. A body is captured first, to learn what it changes."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from msjax._core.scope import Scope, current
from msjax._core.tensor import Tensor, as_tensor, wrap
from msjax._core.views import base_of
from msjax._support import errors
from msjax._transforms.compile.capture import Capture
from msjax._transforms.compile.program import TWO_NAMES, Program
from msjax._transforms.lift import Changes, Targets
from msjax._transforms.paths import Route, run_in
from msjax._transforms.tree import Packed, join, pack


def _zeros(types: Any) -> Any:
    return jax.tree.map(lambda aval: jnp.zeros(aval.shape, aval.dtype), types)


def _types(tree: Any) -> Any:
    leaves, structure = jax.tree.flatten(tree)
    return structure, [(leaf.shape, leaf.dtype) for leaf in leaves]


def _present_values(scope: Scope, programs: Sequence[Program], runs_surely: bool) -> Changes:
    """The present values of all that `programs` change, which must keep their types.

    If the code `runs_surely`, an attribute that it only assigns needs no present value.
    """
    tensors: dict[Tensor, None] = {}
    attributes: dict[tuple[int, str], tuple[object, Packed]] = {}
    for program in programs:
        after, found = program.output_types.changes, program.guards.check(scope) or []
        count = program.input_count - len(found)  # of the arguments, which are the loop's own
        tensors.update(dict.fromkeys(after.targets.tensors))
        tensors.update(dict.fromkeys(base_of(found[i - count]) for i in program.output_types.edits if i >= count))
        if _types(after.values) != _types([tensor._read() for tensor in after.targets.tensors]):
            raise errors.Uncompilable("a Tensor changes its shape or dtype in a branch or a loop")
        for (owner, name), assigned in zip(after.targets.attributes, after.attributes, strict=True):
            if runs_surely and not program.guards.covers(owner, name):
                with scope.wide():
                    present = _zeros(assigned)
            else:
                present = pack(scope.attribute(owner, name), keep_parameters=True)
            if _types(present) != _types(assigned):
                raise errors.Uncompilable(f"{type(owner).__name__}.{name} changes in more than its Tensors' values")
            attributes[id(owner), name] = owner, present
    targets = Targets(tuple(tensors), tuple((owner, name) for (_, name), (owner, _) in attributes.items()))
    return Changes([tensor._read() for tensor in tensors], [present for _, present in attributes.values()], targets)


def _replay(program: Program, outer: Scope, state: Changes, arrays: Sequence[Any] = ()) -> tuple[Packed, Changes]:
    """Run `program` from `state`. The state that comes back has the same targets, whichever of them it wrote."""

    def body() -> Any:
        scope = current()
        state.apply()
        inputs = [*map(wrap, arrays), *(program.guards.check(scope) or [])]
        if program.writes_under_another_name(inputs):
            raise errors.Uncompilable(TWO_NAMES)
        return program(scope, inputs)

    return run_in(Scope(outer), body)


def branch(scope: Scope, condition: Any, body: Callable[[], Any], routes: Sequence[Route]) -> Any:
    """`body` along the first route if `condition` holds, and along the second if not."""
    try:
        programs = [Capture(scope, route).trace_program(lambda _: body(), ()) for route in routes]
    except Exception as error:  # that path may never be taken, so only an eager run can tell
        reason = f"a branch on a Tensor's value raises {type(error).__name__}: {error}"
        raise errors.Uncompilable(reason).with_traceback(error.__traceback__) from None
    if _types(programs[0].output_types.result) != _types(programs[1].output_types.result):
        raise errors.Uncompilable("the branches on a Tensor's value give different shapes, dtypes or Python values")
    state = _present_values(scope, programs, runs_surely=False)
    with scope.wide():
        branches = [lambda program=program: _replay(program, scope, state) for program in programs]
        result, changes = lax.cond(condition.reshape(()).astype(bool), *branches)
    changes.apply()
    return result.unpack()


def _slice_types(columns: Sequence[Any]) -> list[Any]:
    return [column.aval.update(shape=column.shape[1:]) for column in columns]


def run_steps(program: Program, *stacked: Tensor) -> Any:
    """Run `program` on each slice of the `stacked` Tensors in one `lax.scan`, and return the last result."""
    scope, columns = current(), [tensor._read() for tensor in stacked]
    scope.capture.undoes_faulty_calls = False  # each step undoes itself
    state = _present_values(scope, [program], runs_surely=True)

    def step(last: tuple[Packed, Changes], batch: list[Any]) -> tuple[tuple[Packed, Changes], None]:
        return _replay(program, scope, last[1], batch), None

    with scope.wide():
        first = _zeros(jax.eval_shape(lambda batch: _replay(program, scope, state, batch)[0], _slice_types(columns)))
        (result, state), _ = lax.scan(step, (first, state), columns)
    state.apply()
    return result.unpack()


def _trace_step(scope: Scope, step: Callable[[Any, Any], Any], carry: Packed, xs: Packed) -> tuple[Program, Packed]:
    """The program of `step(carry, x) -> (carry, y)`, and the first carry in the types that the step gives it."""
    count = len(carry.arrays)

    def body(leaves: list[Tensor]) -> tuple[Any, ...]:
        return tuple(step(join(carry.skeleton, leaves[:count]), join(xs.skeleton, leaves[count:])))

    for _ in range(2):  # a sum that starts from 0 has its real type only after one step
        program = Capture(scope).trace_program(body, [array.aval for array in carry.arrays] + _slice_types(xs.arrays))
        if program.communicates:
            raise errors.Uncompilable("a loop has a collective among ranks")
        after = _halves(program.output_types.result)[0]
        if _types(after) == _types(carry):
            return program, carry
        if after.skeleton != carry.skeleton or not all(map(_widens, carry.arrays, after.arrays)):
            break
        with scope.wide():
            carry = jax.tree.map(
                lambda value, aval: jnp.broadcast_to(value.astype(aval.dtype), aval.shape), carry, after
            )
    raise errors.Uncompilable("the value that a loop carries changes its structure, shape or dtype")


def _widens(value: Any, aval: Any) -> bool:
    with jax.enable_x64(True):
        return value.shape in ((), aval.shape) and jnp.promote_types(value.dtype, aval.dtype) == aval.dtype


def _halves(pair: Packed) -> tuple[Packed, Packed]:
    first, second = pair.unpack()
    return pack(first), pack(second)


def scan(step: Callable[[Any, Any], Any], init: Any, xs: Any, length: int) -> tuple[Any, Any]:
    """`lax.scan` on Tensors, for a `length` of at least 1."""
    scope, stacked = current(), pack(xs)
    program, first = _trace_step(scope, step, pack(init), stacked)
    state = _present_values(scope, [program], runs_surely=True)

    def body(last: tuple[Packed, Changes], x: list[Any]) -> tuple[tuple[Packed, Changes], Packed]:
        result, changes = _replay(program, scope, last[1], [*last[0].arrays, *x])
        carry, y = _halves(result)
        return (carry, changes), y

    with scope.wide():
        (carry, state), ys = lax.scan(body, (first, state), stacked.arrays, length)
    state.apply()
    return carry.unpack(), ys.unpack()


def while_loop(condition: Callable[[Any], Any], step: Callable[[Any], Any], init: Any, going: Tensor) -> Any:
    """`lax.while_loop` on Tensors, where `going` is the condition at `init`. The condition may change state."""
    scope = current()
    if scope.differentiating == "reverse":
        raise errors.Uncompilable("reverse-mode differentiation needs the length of a while loop")

    def advance(last: tuple[Any, Tensor], _: None) -> tuple[tuple[Any, Tensor], None]:
        value = step(last[0])
        return (value, _truth(condition(value))), None

    program, first = _trace_step(scope, advance, pack((init, _truth(going))), pack(None))
    state = _present_values(scope, [program], runs_surely=False)

    def body(last: tuple[Packed, Changes]) -> tuple[Packed, Changes]:
        result, changes = _replay(program, scope, last[1], last[0].arrays)
        return _halves(result)[0], changes

    with scope.wide():
        carry, state = lax.while_loop(lambda last: last[0].arrays[-1], body, (first, state))
    state.apply()
    return carry.unpack()[0]


def _truth(value: Any) -> Tensor:
    return as_tensor(value).astype(bool).reshape(()).copy()
