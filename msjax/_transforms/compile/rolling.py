"""Rolling the passes of a Python loop, which a recording has one after another, back into one `lax.scan`.

Values are known by their ids. A loop rolls if in every pass each operand comes from the same place: that pass, the pass
before, or outside. One that takes other weights in each pass is a stack of layers, and stays as it is.
"""

import itertools
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._backend import extend, repetition, tracing

LEAST_PASSES = 8
LEAST_REPEATED = 96
"""The operations after the first pass. Fewer compile in a second or two, and XLA can then fuse across passes."""
_IRREGULAR = (0, 0), (1, 0), (1, 1), (2, 2)  # how many passes at the start and at the end may differ from the others
_FEW_MAKERS = 6  # of an operand's values in all passes: an earlier loop, and its irregular passes
_SMALL = 2**18  # elements, up to which stacking those values costs little

Values = dict[int, Any]


class Step(NamedTuple):
    """One operation of a recording. Two of one `kind` do the same to their inputs, which have the same types."""

    function: Callable[..., Any]
    is_jitted: bool
    x64: bool
    inputs: Sequence[Any]
    outputs: Sequence[Any]
    kind: Hashable

    def run(self, trace: extend.Trace, arrays: list[Any]) -> list[Any]:
        """Its outputs for these inputs."""
        with jax.enable_x64(self.x64):
            if self.is_jitted:
                return jax.tree.leaves(tracing.execute(trace, self.function, arrays))
            with extend.in_trace(trace):
                return list(self.function(*map(tracing.for_jax, arrays)))


class _Row(NamedTuple):
    """What one pass gave. It is cut out only if it is needed by itself."""

    stack: jax.Array
    number: int


class _Variable:
    """An input of a loop's body."""


class _Loop(NamedTuple):
    body: Sequence["Step | _Loop"]
    length: int
    carried: list[tuple[_Variable, Any, Any]]
    """Each with its first value, and the body's value for the next pass."""
    scanned: list[tuple[_Variable, tuple[Any, ...]]]
    last: list[tuple[Any, Any]]
    """A value of the body, and what it is in the last pass, where alone it is needed."""
    stacked: list[tuple[Any, tuple[Any, ...]]]
    """A value of the body, and what it is in each pass."""


Rolled = Sequence[Step | _Loop]


def rolled(steps: Sequence[Step], outputs: Sequence[Any], weights: Collection[int]) -> Rolled:
    """`steps`, with loops in the place of those that repeat. `weights` has the ids of the program's inputs."""
    last_use = {id(value): place for place, step in enumerate(steps) for value in step.inputs}
    last_use |= dict.fromkeys(map(id, outputs), len(steps))
    makers = {  # a step that maps many arrays, unlike one that splits an array, makes each by itself
        id(value): place if len(step.inputs) <= _FEW_MAKERS else id(value)
        for place, step in enumerate(steps)
        for value in step.outputs
    }
    result: list[Step | _Loop] = []
    free = 0
    for found in repetition.loops_in([step.kind for step in steps], LEAST_REPEATED, LEAST_PASSES):
        for early, late in _IRREGULAR:
            start, end = found.start + early * found.period, found.end - late * found.period
            passes = [steps[first : first + found.period] for first in range(start, end, found.period)]
            loop = _roll(passes, lambda value, end=end: last_use.get(id(value), -1) >= end, weights)  # type: ignore[misc]
            if loop and _is_worth_stacking(loop, makers):
                makers |= {id(value): start for step in steps[start:end] for value in step.outputs}
                result += [*steps[free:start], loop]
                free = end
                break
    return [*result, *steps[free:]]


def _roll(passes: list[Sequence[Step]], is_needed: Callable[[Any], bool], weights: Collection[int]) -> _Loop | None:
    results = [[value for step in steps for value in step.outputs] for steps in passes]
    made = {id(value): (number, place) for number, values in enumerate(results) for place, value in enumerate(values)}
    carried, scanned, variables, body = [], [], dict[Hashable, _Variable](), []
    for alike in zip(*passes, strict=True):
        inputs = []
        for operands in zip(*(step.inputs for step in alike), strict=True):
            sources = [made.get(id(operand)) for operand in operands]
            place = sources[-1] and sources[-1][1]
            if sources == [(number, place) for number in range(len(passes))] or _is_invariant(operands, sources):
                inputs.append(operands[0])
                continue
            if (key := tuple(map(id, operands))) not in variables:
                variables[key] = _Variable()
                if place is not None and sources == [None, *((number, place) for number in range(len(passes) - 1))]:
                    carried.append((variables[key], operands[0], results[0][place]))
                elif not any(sources) and all(_can_be_stacked(each, weights, alike[0].x64) for each in operands):
                    scanned.append((variables[key], operands))
                else:
                    return None
            inputs.append(variables[key])
        body.append(alike[0]._replace(inputs=inputs))
    needed = [values for values in zip(*results, strict=True) if any(map(is_needed, values))]
    stacked = [(values[0], values) for values in needed if any(map(is_needed, values[:-1]))]
    last = [(values[0], values[-1]) for values in needed if not any(map(is_needed, values[:-1]))]
    given = [following for _, _, following in carried] + [values[0] for values in needed]
    return _Loop(rolled(body, given, weights), len(passes), carried, scanned, last, stacked)


def _is_worth_stacking(loop: _Loop, makers: dict[int, int]) -> bool:
    """Values that were computed one by one, as a model's gradients are, would be copied to save little compiling."""
    apart = [column for _, column in loop.scanned if len({makers.get(id(each)) for each in column}) > _FEW_MAKERS]
    return not apart or (bool(loop.carried) and sum(each.size for column in apart for each in column) <= _SMALL)


def _is_invariant(operands: Sequence[Any], sources: Sequence[Any]) -> bool:
    first = operands[0]
    if all(operand is first for operand in operands):
        return sources[0] is None
    is_number = all(isinstance(each, int | float | np.generic | np.ndarray) and not np.ndim(each) for each in operands)
    return is_number and len({np.asarray(each).tobytes() for each in operands}) == 1


def _can_be_stacked(value: Any, weights: Collection[int], x64: bool) -> bool:
    if isinstance(value, _Variable):
        return True
    with jax.enable_x64(x64):
        aval = jax.typeof(value)
    return id(value) not in weights and not aval.weak_type and aval.dtype == value.dtype


def size_of(items: Rolled) -> int:
    """The number of operations that XLA has to compile."""
    return sum(1 if isinstance(item, Step) else size_of(item.body) for item in items)


def replay(items: Rolled, values: Values, outputs: Sequence[Any]) -> list[Any]:
    """Run `items` in the current trace, from the `values` of their inputs."""
    trace = extend.current_trace()
    for item in items:
        if isinstance(item, Step):
            results = item.run(trace, [_value_of(each, values) for each in item.inputs])
            values.update(zip(map(id, item.outputs), results, strict=True))
        else:
            with jax.enable_x64(True):
                _scan(item, values)
    return [_value_of(each, values) for each in outputs]


def _value_of(value: Any, values: Values) -> Any:
    found = values.get(id(value), value)
    if isinstance(found, _Row):
        with jax.enable_x64(True):
            found = values[id(value)] = lax.index_in_dim(found.stack, found.number, keepdims=False)
    return found


def _scan(loop: _Loop, values: Values) -> None:
    def advance(carry: tuple[list[Any], list[Any]], rows: list[Any]) -> tuple[tuple[list[Any], list[Any]], list[Any]]:
        inner = values | {id(each[0]): array for each, array in zip(loop.carried, carry[0], strict=True)}
        inner |= {id(each[0]): array for each, array in zip(loop.scanned, rows, strict=True)}
        groups = [each[2] for each in loop.carried], [each[0] for each in loop.last], [each[0] for each in loop.stacked]
        results = iter(replay(loop.body, inner, list(itertools.chain(*groups))))
        following, last, stacked = ([next(results) for _ in group] for group in groups)
        return (following, last), stacked

    first = [jnp.asarray(_value_of(value, values), following.dtype) for _, value, following in loop.carried]
    nothing_yet = [jnp.zeros(value.shape, value.dtype) for value, _ in loop.last]
    columns = [_stack([values.get(id(each), each) for each in column]) for _, column in loop.scanned]
    (_, last), stacks = lax.scan(advance, (first, nothing_yet), columns, loop.length)
    values.update(zip((id(value) for _, value in loop.last), last, strict=True))
    for (_, column), stack in zip(loop.stacked, stacks, strict=True):
        values.update({id(value): _Row(stack, number) for number, value in enumerate(column)})


def _stack(column: Sequence[Any]) -> Any:
    if not any(isinstance(each, _Row | jax.core.Tracer) for each in column):
        return np.stack(column)
    return jnp.concatenate(list(_blocks(column)))


def _blocks(column: Sequence[Any]) -> Iterator[jax.Array]:
    """The rows of an earlier loop stay together, in their order or, as for its gradient, in the opposite one."""
    for stack, group in itertools.groupby(column, lambda each: id(each.stack) if isinstance(each, _Row) else None):
        rows = list(group)
        if stack is None:
            yield jnp.stack(rows)
            continue
        numbers = np.array([row.number for row in rows], np.int32)
        whole = rows[0].stack[numbers.min() : numbers.max() + 1]
        steps = set(np.diff(numbers))
        yield whole if steps <= {1} else whole[::-1] if steps == {-1} else rows[0].stack[numbers]
