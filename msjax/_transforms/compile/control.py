"""Branches and loops whose bodies change state. A body is captured first, to learn what it changes."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

from msjax._backend import extend
from msjax._core import faults
from msjax._core.scope import Scope, current
from msjax._core.tensor import Tensor, as_tensor, wrap
from msjax._core.views import base_of
from msjax._support import errors
from msjax._transforms.compile import loops
from msjax._transforms.compile.capture import Capture
from msjax._transforms.compile.program import TWO_NAMES, Program
from msjax._transforms.lift import Changes, Targets
from msjax._transforms.paths import Route, run_in
from msjax._transforms.tree import Packed, join, pack, split

Finish = Callable[[Any], Any]

_SLIGHT_OPERATIONS, _SLIGHT_SIZE = 32, 1024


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


def _as_it_is(result: Any) -> Any:
    return result


def _inputs_for(program: Program, scope: Scope, arrays: Sequence[Any] = ()) -> list[Tensor]:
    inputs = [*map(wrap, arrays), *(program.guards.check(scope) or [])]
    if program.writes_under_another_name(inputs):
        raise errors.Uncompilable(TWO_NAMES)
    return inputs


def _replay(
    program: Program, outer: Scope, state: Changes, arrays: Sequence[Any] = (), finish: Finish = _as_it_is
) -> tuple[Packed, Changes]:
    """Run `program` from `state`. The state that comes back has the same targets, whichever of them it wrote."""

    def body() -> Any:
        scope = current()
        scope.no_grad = False  # the program knows, and what it only passes on keeps its gradient
        state.apply()
        return finish(program(scope, _inputs_for(program, scope, arrays)))

    return run_in(Scope(outer), body)


def inlined(program: Program) -> Callable[[], Any]:
    """What runs `program` in the current scope. If that is not possible, this raises, and the call does not."""
    scope = current()
    _inputs_for(program, scope)

    def run() -> Any:
        result, changes = _replay(program, scope, Changes.of_tensors({}))
        changes.apply()
        return result.unpack()

    return run


def _is_slight(program: Program) -> bool:
    """Whether computing it needlessly costs less than a jump, and cannot harm a gradient."""
    names = list(extend.primitive_names(program.jaxpr))
    is_exact = not any(jnp.issubdtype(aval.dtype, jnp.inexact) for aval in program.jaxpr.out_avals)
    variables = (var for eqn in extend.equations([program.jaxpr.jaxpr]) for var in (*eqn.invars, *eqn.outvars))
    sizes = (getattr(var.aval, "size", 0) for var in variables)  # a token has none
    is_small = len(names) <= _SLIGHT_OPERATIONS and all(
        isinstance(size, int) and size <= _SLIGHT_SIZE for size in sizes
    )
    is_plain = not any(name in ("while", "scan") or "callback" in name for name in names) and not program.communicates
    return not names or (is_exact and is_small and is_plain)


def either(scope: Scope, condition: Any, programs: Sequence[Program], finish: Finish = _as_it_is) -> Any:
    """Run the first program if `condition` holds, and the second if not. `finish` gives their results one form."""
    state = _present_values(scope, programs, runs_surely=False)
    with scope.wide():
        holds = condition.reshape(()).astype(bool)
        branches = [functools.partial(_replay, program, scope, state, (), finish) for program in programs]
        if jax.tree.leaves(state) or not all(map(_is_slight, programs)):
            result, changes = lax.cond(holds, *branches)
        else:
            result, changes = jax.tree.map(functools.partial(lax.select, holds), *(run() for run in branches))
    changes.apply()
    return result.unpack()


def branch(scope: Scope, condition: Any, body: Callable[[], Any], routes: Sequence[Route]) -> Any:
    """`body` along the first route if `condition` holds, and along the second if not."""
    truth = wrap(condition)
    try:
        captures = (Capture(scope, route, reached=(truth, route.answers[-1])) for route in routes)
        programs = [capture.trace_program(lambda _: body(), ()) for capture in captures]
    except Exception as error:  # that path may never be taken, so only an eager run can tell
        reason = f"a branch on a Tensor's value raises {type(error).__name__}: {error}"
        raise errors.Uncompilable(reason).with_traceback(error.__traceback__) from None
    if _types(programs[0].output_types.result) != _types(programs[1].output_types.result):
        raise errors.Uncompilable("the branches on a Tensor's value give different shapes, dtypes or Python values")
    return either(scope, condition, programs)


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


def trace_turn(turn: Callable[[list[Tensor]], Any], carry: Sequence[Tensor]) -> Program:
    """The program of one turn of a loop. The last Tensor that it carries says whether it goes on."""
    capture = Capture(current())

    def body(given: list[Tensor]) -> Any:
        capture.reached = given[-1], True
        return turn(given)

    return capture.trace_program(body, [tensor._read().aval for tensor in carry])


def _may_start(scope: Scope, going: Tensor) -> Any:
    """Under `vmap` a branch runs for all examples, and a loop in it might never end for those that do not take it."""
    reached = [outer.reached for outer in scope.chain() if isinstance(outer, Capture) and outer.reached]
    terms = [going._read(), *(_truth(condition)._read() == answer for condition, answer in reached)]
    if any(faults.FLAG in outer.written for outer in scope.chain()):
        terms.append(faults.FLAG._read()[0] == 0)
    return functools.reduce(jnp.logical_and, terms)


def repeat(program: Program, first: Sequence[Tensor], finish: Callable[[Any], list[Tensor]]) -> list[Tensor]:
    """Run the program of a turn until it says to stop, or finds a fault. `finish` makes its result the next carry."""
    scope = current()
    if program.communicates:
        raise errors.Uncompilable("a loop has a collective among ranks")
    if program.jaxpr.effects and scope.differentiating == "reverse":
        raise errors.Uncompilable("its gradient would repeat what the loop prints")
    state = _present_values(scope, [program], runs_surely=False)

    def turn(last: tuple[list[Any], Changes]) -> tuple[tuple[list[Any], Changes], Any]:
        result, changes = _replay(program, scope, last[1], last[0], finish)
        flag = dict(zip(changes.targets.tensors, changes.values, strict=True)).get(faults.FLAG)
        going = result.arrays[-1] if flag is None else result.arrays[-1] & (flag[0] == 0)
        return ([*result.arrays[:-1], going], changes), going

    with scope.wide():
        going = _may_start(scope, first[-1])
        start = [*(tensor._read() for tensor in first[:-1]), going], state
        is_pulled = not program.jaxpr.effects and (scope.differentiating == "reverse" or scope.narrow)
        carry, state = loops.while_loop(turn, start, going, differentiable=is_pulled)
    state.apply()
    return list(map(wrap, carry))


def while_loop(condition: Callable[[Any], Any], step: Callable[[Any], Any], init: Any, going: Tensor) -> Any:
    """`lax.while_loop` on Tensors, where `going` is the condition at `init`. The condition may change state."""

    def advance(last: tuple[Any, Tensor], _: None) -> tuple[tuple[Any, Tensor], None]:
        next(scope for scope in current().chain() if isinstance(scope, Capture)).reached = last[1], True
        value = step(last[0])
        return (value, _truth(condition(value))), None

    capture = current().capture
    with contextlib.nullcontext() if capture is None else capture.looking_ahead():
        program, first = _trace_step(current(), advance, pack((init, _truth(going))), pack(None))
    return join(first.skeleton, repeat(program, list(map(wrap, first.arrays)), lambda result: split(result[0])[0]))[0]


def _truth(value: Any) -> Tensor:
    return as_tensor(value).astype(bool).reshape(()).copy()
