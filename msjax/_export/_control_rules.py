"""JAX's branches and loops as Nodes with bodies."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from msjax._backend import extend
from msjax._export import _graph as g
from msjax._export._graph import Body, Kind, Node, op, pointwise, require
from msjax._export._sizes import is_symbolic

Translate = Callable[[Any, Sequence[Node]], list[Node]]
"""From a jaxpr and its operands to its results."""

LONGEST_UNROLLED = 16
"""Of a loop whose length is known. Tools for small devices take no loops, and others run short ones faster without."""


def _with_bodies(name: str, inputs: Sequence[Any], bodies: Sequence[Body], kinds: Sequence[Any]) -> list[Node]:
    whole = op(name, inputs, Kind((), np.dtype(bool)))
    whole.bodies = bodies
    return [g.item(whole, index, kind) for index, kind in enumerate(kinds)]


def branch(translate: Translate, equation: Any, index: Node, *operands: Node) -> list[Node]:
    """`lax.cond` and `lax.switch`."""

    def chosen(branches: Sequence[Any]) -> list[Node]:
        if len(branches) == 1:
            return translate(branches[0], operands)
        is_truth = index.op == "Cast" and index.inputs[0].dtype == bool
        is_last = index.inputs[0] if is_truth else pointwise("Equal", index, len(branches) - 1, dtype=bool)
        bodies = [Body.of([], lambda part=part: chosen(part)) for part in (branches[-1:], branches[:-1])]
        return _with_bodies("If", [is_last], bodies, [variable.aval for variable in equation.outvars])

    return chosen(equation.params["branches"])


def while_loop(translate: Translate, equation: Any, *operands: Node) -> list[Node]:
    """`lax.while_loop`. A body gives whether to go on, and then the new state."""
    params = equation.params
    middle, end = params["cond_nconsts"], params["cond_nconsts"] + params["body_nconsts"]

    def with_condition(state: Sequence[Node]) -> list[Node]:
        (going,) = translate(params["cond_jaxpr"], [*operands[:middle], *state])
        require(not going.shape)
        return [going, *state]

    going, *first = with_condition(operands[end:])
    body = Body.of(
        first, lambda *state: with_condition(translate(params["body_jaxpr"], [*operands[middle:end], *state]))
    )
    return _with_bodies("Loop", [going, tuple(first)], [body], first)


def scan(translate: Translate, equation: Any, *operands: Node, collects: bool, may_unroll: bool) -> list[Node]:
    """`lax.scan`. If the format's loop `collects` what a body gives after its state, that needs no buffer."""
    step, length, is_reversed = (equation.params[name] for name in ("jaxpr", "length", "reverse"))
    counts = extend.scan_counts(equation)
    carried, end = counts["carried"], counts["constants"] + counts["carried"]
    fixed, first, lines = operands[: end - carried], operands[end - carried : end], operands[end:]
    if may_unroll and not is_symbolic(length) and 0 < length <= LONGEST_UNROLLED:
        made, order = [], -1 if is_reversed else 1
        for index in range(length)[::order]:
            items = [g.reshape(g.section(line, 0, index, index + 1), line.shape[1:]) for line in lines]
            results = translate(step, [*fixed, *first, *items])
            first = tuple(results[:carried])
            made.append(results[carried:])
        return [*first, *(g.stack(parts, 0) for parts in zip(*made[::order], strict=True))]

    kinds, count = [variable.aval for variable in equation.outvars], g.number(length, np.int64)

    def turn(done: Node, *state: Node) -> list[Node]:
        following = pointwise("Add", done, 1)
        index = pointwise("Sub", count, following) if is_reversed else done
        results = translate(step, [*fixed, *state[:carried], *(g.take(line, index, 0) for line in lines)])
        for place, buffer in enumerate(state[carried:], carried):
            row = g.reshape(results[place], (1, *results[place].shape))
            results[place] = g.put(buffer, g.reshape(index, (1,)), row)
        return [pointwise("Less", following, count, dtype=bool), following, *results]

    buffers = [] if collects else [g.broadcast(g.constant(0, kind.dtype), kind.shape) for kind in kinds[carried:]]
    start = (g.constant(0, np.int64), *first, *buffers)
    going = pointwise("Less", start[0], count, dtype=bool)
    results = _with_bodies("Loop", [going, start], [Body.of(start, turn)], [start[0], *kinds])[1:]
    if collects:  # after no turn at all, what has been collected has no shape
        stacks = [op("Reshape", [each, each.shape], each) for each in results[carried:]]
        results[carried:] = [op("ReverseV2", [each], each, axis=(0,)) if is_reversed else each for each in stacks]
    return results
