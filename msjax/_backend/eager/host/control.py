"""Loops of a known length, and branches."""

from typing import Any

import numpy as np

from msjax._backend.eager.graph import Graph, Sizes, scan_operands
from msjax._backend.eager.host.interpreter import Bound, Interpreter
from msjax._backend.eager.host.rules import Array, Call, Function, Memory, rule

_STEP_COST = 1000.0  # nanoseconds of Python for each call of NumPy, which add up in a loop


def _bound(graph: Graph, sizes: Sizes) -> Bound:
    fields = vars(graph)
    return (fields.get("on_host") or fields.setdefault("on_host", Interpreter(graph))).bind(sizes)


def _scan_cost(call: Call, *, body: Graph, length: int, **_: Any) -> float:
    return length * (_bound(body, call.sizes).cost + _STEP_COST * len(body.steps))


@rule("scan", memory=Memory.SHARED, cost=_scan_cost, computes=False, gives_list=True)
def _scan(call: Call, *, body: Graph, length: int, reverse: bool, constants: int, carried: int) -> Function:
    advance = _bound(body, call.sizes).function

    def run(*operands: Array) -> list[Array]:
        shared, carry, xs = scan_operands(operands, constants, carried)
        ys = [np.empty(*kind) for kind in call.outputs[carried:]]
        for index in range(length)[:: -1 if reverse else 1]:
            results = advance(*shared, *carry, *[x[index] for x in xs])
            carry = results[:carried]
            for y, result in zip(ys, results[carried:], strict=True):
                y[index] = result
        return carry + ys

    return run


def _cond_cost(call: Call, *, branches: tuple[Graph, ...]) -> float:
    return max(_bound(branch, call.sizes).cost for branch in branches)


@rule("cond", memory=Memory.SHARED, cost=_cond_cost, computes=False, gives_list=True)
def _cond(call: Call, *, branches: tuple[Graph, ...]) -> Function:
    functions = [_bound(branch, call.sizes).function for branch in branches]
    return lambda index, *operands: functions[index](*operands)


@rule("platform_index", computes=False)
def _platform_index(call: Call, *, platforms: tuple[tuple[str, ...] | None, ...]) -> Function:
    index = next(index for index, names in enumerate(platforms) if names is None or "cpu" in names)
    return lambda: call.out.dtype.type(index)


@rule("dim_as_value", computes=False)
def _size(call: Call, *, dim: int) -> Function:
    return lambda: call.out.dtype.type(dim)
