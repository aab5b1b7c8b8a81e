"""From a traced network to a graph of MindSpore's primitives."""

import contextlib
from collections.abc import Sequence
from typing import Any

import jax

from msjax._backend import extend
from msjax._core.parameter import Parameter
from msjax._export import _graph as g, _lax_rules, _layer_rules
from msjax._export._batch import is_symbolic
from msjax._export._graph import Graph, Inexpressible, Node, require
from msjax._export._tracing import Call, Traced, at

MAX_UNROLLED_STEPS = 1024

_BODIES = {"jit": "jaxpr", "remat2": "jaxpr", "custom_jvp_call": "call_jaxpr", "custom_vjp_call": "call_jaxpr"}
_BODIES |= {"closed_call": "call_jaxpr", "eval_jaxpr": "call_jaxpr"}
_NOT_FOLDED = ("broadcast_in_dim", "iota", "convert_element_type", "reshape")  # kept small, or done by NumPy
_DESCRIPTIONS = {
    "cond": "a branch on a Tensor's value",
    "while": "a loop whose length depends on a Tensor's value",
    "scan": f"a loop whose length is unknown or over {MAX_UNROLLED_STEPS}",
}


def translate(traced: Traced, input_names: Sequence[str]) -> tuple[Graph, list[str]]:
    """The graph, and all obstacles on the way to its outputs."""
    parameters = _parameter_nodes([*traced.parameters, *traced.written])
    avals = traced.jaxpr.in_avals[len(traced.parameters) :]
    inputs = [
        Node("Input", (), aval.shape, aval.dtype, name=name) for aval, name in zip(avals, input_names, strict=True)
    ]
    with jax.enable_x64(True):
        results = _Translator(traced.calls).body(traced.jaxpr, [*map(parameters.get, traced.parameters), *inputs], None)
    count = len(results) - len(traced.written)
    updates = zip((parameters[each] for each in traced.written), results[count:], strict=True)
    graph = Graph(inputs, results[:count], traced.result, [pair for pair in updates if pair[0] is not pair[1]])
    return graph, [*traced.obstacles, *(node.name for node in graph.nodes() if node.op == "Obstacle")]


def _parameter_nodes(parameters: Sequence[Parameter]) -> dict[Parameter, Node]:
    nodes, names = {}, set()
    for parameter in dict.fromkeys(parameters):
        name = parameter.name
        while name in names:  # a function can use the Parameters of several Cells
            name += "_"
        names.add(name)
        nodes[parameter] = Node("Parameter", (), parameter.shape, parameter.dtype.dtype, {}, parameter._read(), name)
    return nodes


def _is_random(equation: Any) -> bool:
    return equation.primitive.name.startswith(("random_", "threefry", "rng_"))


class _Translator:
    def __init__(self, calls: dict[str, Call]) -> None:
        self._calls = calls

    def body(self, closed: Any, inputs: Sequence[Any], call: Call | None) -> list[Node]:
        """The results of a jaxpr, which is a part of `call` if that is known."""
        jaxpr = getattr(closed, "jaxpr", closed)
        constants = map(g.constant, getattr(closed, "consts", ()))
        nodes = dict(zip([*jaxpr.constvars, *jaxpr.invars], [*constants, *inputs], strict=True))

        def read(atom: Any) -> Node:
            kind = atom.aval
            return g.constant(atom.val, kind.dtype) if isinstance(atom, extend.Literal) else nodes[atom]

        for equation in jaxpr.eqns:
            operands = list(map(read, equation.invars))
            try:
                results = self._equation(equation, operands, call)
            except (Inexpressible, jax.errors.InconclusiveDimensionOperation):
                name = _describe(equation, call)
                results = [Node("Obstacle", operands, v.aval.shape, v.aval.dtype, name=name) for v in equation.outvars]
            nodes.update(zip(equation.outvars, results, strict=True))
        return list(map(read, jaxpr.outvars))

    def _equation(self, equation: Any, operands: list[Node], call: Call | None) -> Sequence[Node]:
        primitive, params = equation.primitive, equation.params
        kinds = [variable.aval for variable in equation.outvars]
        if primitive.name in _BODIES:
            if found := self._calls.get(params.get("name")):
                with contextlib.suppress(Inexpressible):
                    return _layer(found, kinds[0], operands)
            return self.body(params[_BODIES[primitive.name]], operands, found or call)
        if primitive.name == "scan":
            return self._unrolled(equation, operands, call)
        require(not _is_random(equation) and not equation.effects)
        is_static = not any(is_symbolic(size) for kind in kinds for size in kind.shape)
        if is_static and {node.op for node in operands} == {"Constant"} and primitive.name not in _NOT_FOLDED:
            values = primitive.bind(*(node.value for node in operands), **params)
            return list(map(g.constant, values if primitive.multiple_results else [values]))
        require(primitive.name in _lax_rules.RULES)
        results = _lax_rules.RULES[primitive.name](
            kinds if primitive.multiple_results else kinds[0], *operands, **params
        )
        return results if primitive.multiple_results else [results]

    def _unrolled(self, equation: Any, operands: list[Node], call: Call | None) -> list[Node]:
        step, length = equation.params["jaxpr"], equation.params["length"]
        require(not is_symbolic(length) and 0 < length <= MAX_UNROLLED_STEPS)
        # What is scanned over, and what is stacked, has one more axis outside of the step than inside.
        whole = sum(x.ndim == inner.ndim for x, inner in zip(operands, step.in_avals, strict=True))
        carried = sum(v.aval.ndim == inner.ndim for v, inner in zip(equation.outvars, step.out_avals, strict=True))
        fixed, carry, lines = operands[: whole - carried], operands[whole - carried : whole], operands[whole:]
        made, order = [], -1 if equation.params["reverse"] else 1
        for index in range(length)[::order]:
            items = [g.reshape(g.section(line, 0, index, index + 1), line.shape[1:]) for line in lines]
            results = self.body(step, [*fixed, *carry, *items], call)
            carry = results[:carried]
            made.append(results[carried:])
        return [*carry, *(g.stack(parts, 0) for parts in zip(*made[::order], strict=True))]


def _layer(call: Call, kind: Any, operands: list[Node]) -> Sequence[Node]:
    origin = call.origin
    require(origin.kernel in _layer_rules.RULES)
    result = _layer_rules.RULES[origin.kernel](kind, *origin.operands(operands, g.cast), **origin.settings)
    return [result] if isinstance(result, Node) else result


def _describe(equation: Any, call: Call | None) -> str:
    name = equation.primitive.name
    if _is_random(equation):
        return at("random numbers", call.place) if call else "random numbers"
    if call is None:
        return _DESCRIPTIONS.get(name, f"JAX's operation '{name}'")
    what = f"the operation '{call.name}'"
    return at(f"{what}, with {_DESCRIPTIONS[name]}" if name in _DESCRIPTIONS else what, call.place)
