"""From a traced network to a graph of MindSpore's primitives."""

import contextlib
import functools
from collections.abc import Sequence
from typing import Any

import jax

from msjax._backend import extend
from msjax._core.parameter import Parameter
from msjax._export import _control_rules, _graph as g, _lax_rules, _layer_rules
from msjax._export._graph import Graph, Inexpressible, Node, Source, require
from msjax._export._scope import Call, at
from msjax._export._sizes import Formula, is_symbolic, substituted, variable_for
from msjax._export._tracing import Traced
from msjax._export._unknowns import actual

_NOT_FOLDED = ("broadcast_in_dim", "iota", "convert_element_type", "reshape")  # kept small, or done by NumPy
_GIVING_UP = (Inexpressible, jax.errors.InconclusiveDimensionOperation)


def translate(traced: Traced, input_names: Sequence[str], *, collects: bool) -> tuple[Graph, list[str]]:
    """The graph, and all obstacles on the way to its outputs. See `_control_rules.scan` for `collects`."""
    parameters = _parameter_nodes([*traced.parameters, *traced.written])
    avals = traced.jaxpr.in_avals[len(traced.parameters) :]
    inputs = [
        Node("Input", (), aval.shape, aval.dtype, name=name) for aval, name in zip(avals, input_names, strict=True)
    ]
    translator = _Translator(traced, collects)
    with jax.enable_x64(True):
        operands = [*map(parameters.get, traced.parameters), *translator.checked_inputs(inputs)]
        results = translator.body(traced.jaxpr, operands, None)
    count = len(results) - len(traced.written)
    pairs = zip((parameters[each] for each in traced.written), results[count:], strict=True)
    graph = Graph(inputs, results[:count], traced.result, [(a, b) for a, b in pairs if a is not b], translator.sources)
    return graph, [*traced.obstacles, *(node.name for node in graph.all_nodes() if node.op == "Obstacle")]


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
    def __init__(self, traced: Traced, collects: bool) -> None:
        self._traced, self._collects, self._depth = traced, collects, 0
        self._requirements = list(traced.unknowns.requirements())
        self._counts = [name for name in traced.unknowns.formulas if name not in traced.axes]
        self.sources: dict[str, Source] = {}

    def checked_inputs(self, inputs: Sequence[Node]) -> list[Node]:
        """The inputs, behind the checks of their sizes."""
        axes: list[dict[int, str]] = [{} for _ in inputs]
        for name, (number, axis) in self._traced.axes.items():
            axes[number][axis] = name
            self.sources[actual(name)] = Source(inputs[number], axis)
        return list(map(self._checked, inputs, axes))

    def _checked(self, x: Node, names: dict[int, str], count: str | None = None) -> Node:
        """`x`, whose axes have unknown sizes of these `names`, reshaped in a way that fails for unfit sizes."""
        unknowns = self._traced.unknowns
        sizes = [Formula(actual(names[axis])) if axis in names else size for axis, size in enumerate(x.shape)]
        for shortfall, involved, text in self._requirements if names else ():
            if next((each for each in self._counts[::-1] if each in involved), None) == count:
                lines = {name: line for name in involved if (line := unknowns.factor_and_offset(name))}
                given = {name: variable_for(actual(name), *line) for name, line in lines.items()}
                first = Formula(f"{sizes[0]} + {substituted(shortfall, given)}")
                x = Node("Require", [x, (first, *sizes[1:])], x.shape, x.dtype, name=text)
        for axis, name in names.items():
            if line := unknowns.factor_and_offset(name):
                self.sources[name] = Source(x, axis, *line)
        return x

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
            except _GIVING_UP:
                name = _describe(equation, call)
                results = [Node("Obstacle", operands, v.aval.shape, v.aval.dtype, name=name) for v in equation.outvars]
            nodes.update(zip(equation.outvars, results, strict=True))
        return list(map(read, jaxpr.outvars))

    def _equation(self, equation: Any, operands: list[Node], call: Call | None) -> Sequence[Node]:
        primitive, params = equation.primitive, equation.params
        kinds = [variable.aval for variable in equation.outvars]
        if (inner := extend.body_of(equation)) is not None:
            if found := self._traced.calls.get(params.get("name")):
                with contextlib.suppress(*_GIVING_UP):
                    return self._layer(found, kinds, operands)
                require(not found.new_size)
            return self.body(inner, operands, found or call)
        if primitive.name in ("cond", "while", "scan"):
            return self._control(equation, operands, call)
        require(not _is_random(equation) and not equation.effects)
        is_static = not any(is_symbolic(size) for kind in kinds for size in kind.shape)
        is_static &= not any(map(is_symbolic, jax.tree.leaves(params)))
        if is_static and {node.op for node in operands} == {"Constant"} and primitive.name not in _NOT_FOLDED:
            values = primitive.bind(*(node.value for node in operands), **params)
            return list(map(g.constant, values if primitive.multiple_results else [values]))
        if primitive.name == "call_hi_primitive" and (inner := extend.expanded(equation)) is not None:
            return self.body(inner, operands, call)
        require(primitive.name in _lax_rules.RULES)
        results = _lax_rules.RULES[primitive.name](
            kinds if primitive.multiple_results else kinds[0], *operands, **params
        )
        return results if primitive.multiple_results else [results]

    def _control(self, equation: Any, operands: list[Node], call: Call | None) -> list[Node]:
        scan = functools.partial(_control_rules.scan, collects=self._collects, may_unroll=not self._counts)
        rule: Any = {"cond": _control_rules.branch, "while": _control_rules.while_loop, "scan": scan}
        self._depth += 1
        try:
            return rule[equation.primitive.name](functools.partial(self.body, call=call), equation, *operands)
        finally:
            self._depth -= 1

    def _layer(self, call: Call, kinds: Sequence[Any], operands: list[Node]) -> Sequence[Node]:
        origin = call.origin
        require(origin.kernel in _layer_rules.RULES and len(operands) == len(origin.dtypes) and kinds)
        require(not (self._depth and origin.kernel in _layer_rules.WITH_EFFECTS))
        result = _layer_rules.RULES[origin.kernel](kinds[0], *origin.operands(operands, g.cast), **origin.settings)
        if call.new_size:
            require(actual(call.new_size) not in self.sources)
            self.sources[actual(call.new_size)] = Source(result, 0)
            return [self._checked(result, {0: call.new_size}, call.new_size)]
        results = [result] if isinstance(result, Node) else result
        require(len(results) == len(kinds))
        return results


def _describe(equation: Any, call: Call | None) -> str:
    if _is_random(equation):
        return at("random numbers", call.place) if call else "random numbers"
    return at(f"the operation '{call.name}'", call.place) if call else f"JAX's operation '{equation.primitive.name}'"
