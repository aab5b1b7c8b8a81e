"""Turning a graph with symbolic sizes into JAX code on buffers, to which the sizes are operands."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._backend.eager import graph as graphs
from msjax._backend.eager.graph import Graph, Size, Sizes, Step
from msjax._backend.eager.padded import combining, moving
from msjax._backend.eager.padded.rules import RULES, Call, Dimension, rule

_MODULES_WITH_RULES = combining, moving
_INDIFFERENT = """
    abs acos acosh add add_any and asin asinh atan atan2 atanh bessel_i0e bessel_i1e bitcast_convert_type
    broadcast_in_dim cbrt ceil clamp complex conj convert_element_type cos cosh digamma div empty2 eq erf erf_inv erfc
    exp exp2 expm1 floor ge gt imag integer_pow iota is_finite le le_to lgamma log log1p logistic lt lt_to max min mul
    ne neg nextafter not or population_count pow real rem round rsqrt select_n shift_left shift_right_arithmetic
    shift_right_logical sign sin sinh sqrt square squeeze stack sub tan tanh transpose unstack xor
    log2 one_minus_square polynomial
"""
"""The primitives in which no element of a result depends on the sizes, or on the padding."""

rule(*_INDIFFERENT.split())(lambda call, *arrays, **_: call.bind(*arrays))


@rule("dim_as_value")
def _size(call: Call, *, dim: Dimension) -> jax.Array:
    return jnp.asarray(call.size(dim), call.dtype)


@rule("cond")
def _cond(call: Call, index: jax.Array, *operands: jax.Array, branches: tuple[Graph, ...]) -> list[jax.Array]:
    functions = [functools.partial(_run, branch, call.rooms, call.values) for branch in branches]
    return lax.switch(index, functions, operands)


@rule("scan")
def _scan(
    call: Call, *operands: jax.Array, body: Graph, length: Dimension, reverse: bool, constants: int, carried: int
) -> list[jax.Array]:
    shared, first, xs = graphs.scan_operands(operands, constants, carried)

    def advance(carry: list[Any], inputs: tuple[jax.Array, list[Any]]) -> tuple[list[Any], list[Any]]:
        results = _run(body, call.rooms, call.values, [*shared, *carry, *inputs[1]])
        is_step = inputs[0] < call.size(length)
        return [jnp.where(is_step, new, old) for new, old in zip(results, carry, strict=False)], results[carried:]

    last, ys = lax.scan(advance, first, (jnp.arange(call.room(length), dtype=np.int32), xs), reverse=reverse)
    return last + ys


def _has_rule(graph: Graph, step: Step) -> bool:
    if step.is_fixed:
        return True
    if (
        step.name == "scan"
        and isinstance(step.params["length"], Size)
        and step.params["length"] not in graph.dimensions
    ):
        return False
    shapes = [graph.types[value].shape for value in step.inputs]
    has_keys = any(not isinstance(graph.types[value].dtype, np.dtype) for value in step.outputs)
    return step.name in RULES and not has_keys and RULES[step.name][1](shapes, **step.params)


def supports(graph: Graph) -> bool:
    """Whether every step that a symbolic size reaches has a rule."""
    fields = vars(graph)
    if "can_be_padded" not in fields:
        fields["can_be_padded"] = all(_has_rule(*pair) for pair in graph.walk())
    return fields["can_be_padded"]


def _run(graph: Graph, rooms: Sizes, values: dict[Size, jax.Array], arrays: Sequence[Any]) -> list[jax.Array]:
    def apply(graph: Graph, step: Step, operands: list[Any]) -> Sequence[jax.Array]:
        if step.is_fixed and step.name not in ("cond", "scan"):
            return graphs.bind(step, operands, rooms.__getitem__)
        result = RULES[step.name][0](Call(graph, step, rooms, values), *map(jnp.asarray, operands), **step.params)
        return result if isinstance(result, list | tuple) else [result]

    return graph.interpret(apply, arrays)


def evaluate(graph: Graph, rooms: Sizes, buffers: Sequence[jax.Array], sizes: jax.Array) -> list[jax.Array]:
    """The buffers of the outputs. `sizes` has the value of each of the graph's formulas."""
    shapes = (graph.shape_of(value, rooms) for value in graph.inputs)
    return _run(graph, rooms, dict(zip(graph.formulas, sizes, strict=True)), list(map(moving.resized, buffers, shapes)))
