"""A jaxpr as a flat list of steps, whose sizes may be formulas. The host and the padded interpreter both read it."""

import copy
import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jax import export, lax

from msjax._backend import extend

_IDENTITIES = frozenset({"copy", "optimization_barrier", "stop_gradient"})
_FUNCTIONS = {"floordiv": int.__floordiv__, "mod": int.__mod__, "max": max, "min": min, "__builtins__": {}}


class Unsupported(Exception):
    """An interpreter has no rule for a step, so the kernel is compiled as it is."""


class Size(str):
    """A size that depends on the call, as JAX writes it: `2*a + floordiv(b, 3)`."""

    __slots__ = ()


@functools.lru_cache(maxsize=4096)
def _formula(text: str) -> Any:
    return compile(text.replace("^", "**"), "<size>", "eval")


class Sizes(dict[str, int]):
    """The value of each symbol in one call. It computes and keeps that of any formula of them."""

    def __missing__(self, formula: str) -> int:
        if formula.isidentifier():
            raise KeyError(formula)
        self[formula] = value = eval(_formula(str(formula)), _FUNCTIONS, self)
        return value


def substituted(value: Any, lookup: Callable[[Size], Any]) -> Any:
    """A size, a shape or a parameter with what `lookup` gives for each formula in it."""
    if type(value) is tuple:
        return tuple([item if type(item) is int else substituted(item, lookup) for item in value])
    return lookup(value) if type(value) is Size else value


def _formulas_in(value: Any) -> Iterator[Size]:
    if type(value) is Size:
        yield value
    elif type(value) is tuple:
        for item in value:
            yield from _formulas_in(item)
    elif isinstance(value, Graph):
        yield from value.formulas


class Type(NamedTuple):
    """The shape and the dtype of a value."""

    shape: tuple[Any, ...]
    dtype: Any


class Step(NamedTuple):
    """One equation. Its values are numbers, which index the graph's `types`."""

    primitive: Any
    params: dict[str, Any]
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    is_fixed: bool
    """Whether it has no formulas."""
    symbolic: tuple[str, ...]
    """The parameters that have some."""

    def params_for(self, lookup: Callable[[Size], Any]) -> dict[str, Any]:
        """The parameters, with what `lookup` gives for each formula."""
        return self.params | {name: substituted(self.params[name], lookup) for name in self.symbolic}

    @property
    def name(self) -> str:
        return self.primitive.name


class Graph:
    """Calls are inlined, and steps whose results nobody needs are gone. It can no longer be differentiated."""

    def __init__(self, closed: extend.Jaxpr) -> None:
        if closed.effects:
            raise Unsupported("it has effects")
        self.types: list[Type] = []
        self.constants: dict[int, Any] = {}
        self.steps: list[Step] = []
        self.inputs = tuple(self._value(aval) for aval in closed.in_avals)
        self.outputs = tuple(self._inline(closed, self.inputs))
        needed, steps = set(self.outputs), []
        for step in reversed(self.steps):
            if not needed.isdisjoint(step.outputs):
                needed.update(step.inputs)
                steps.append(step)
        self.steps = steps[::-1]
        shapes = tuple(
            kind.shape for graph in dict.fromkeys([self, *(g for g, _ in self.walk())]) for kind in graph.types
        )
        self.dimensions = tuple(dict.fromkeys(_formulas_in(shapes)))
        """The formulas that are sizes of arrays."""
        in_params = _formulas_in(tuple(value for step in self.steps for value in step.params.values()))
        self.formulas: tuple[Size, ...] = tuple(dict.fromkeys([*self.dimensions, *in_params]))

    def _value(self, aval: Any, constant: Any = None) -> int:
        if not isinstance(aval, jax.core.ShapedArray) or isinstance(constant, jax.core.Tracer):
            raise Unsupported(f"it has a value of the type {aval}")
        self.types.append(Type(_converted(aval.shape), aval.dtype))
        if constant is not None:
            self.constants[len(self.types) - 1] = np.asarray(constant, aval.dtype)
        return len(self.types) - 1

    def _inline(self, closed: Any, inputs: Sequence[int]) -> list[int]:
        jaxpr, constants = (closed.jaxpr, closed.consts) if isinstance(closed, extend.Jaxpr) else (closed, ())
        values = {var: self._value(var.aval, value) for var, value in zip(jaxpr.constvars, constants, strict=True)}
        values.update(zip(jaxpr.invars, inputs, strict=True))

        def read(atom: Any) -> int:
            return self._value(atom.aval, atom.val) if isinstance(atom, extend.Literal) else values[atom]

        for eqn in jaxpr.eqns:
            values.update(zip(eqn.outvars, self._add(eqn, tuple(map(read, eqn.invars))), strict=True))
        return list(map(read, jaxpr.outvars))

    def _add(self, eqn: Any, inputs: tuple[int, ...]) -> Sequence[int]:
        name, params = eqn.primitive.name, eqn.params
        if (body := extend.body_of(eqn)) is not None:
            return self._inline(body, inputs)
        if name == "call_hi_primitive" and (expansion := extend.expanded(eqn)) is not None:
            return self._inline(expansion, inputs)
        if name in _IDENTITIES or (name == "convert_element_type" and eqn.invars[0].aval.dtype == params["new_dtype"]):
            return inputs
        if name == "scan":
            counts = extend.scan_counts(eqn)
            params = {key: params[key] for key in ("length", "reverse")} | {"body": Graph(params["jaxpr"]), **counts}
        elif name == "cond":
            params = {"branches": tuple(map(Graph, params["branches"]))}
        params = {key: _converted(value) for key, value in params.items()}
        outputs = tuple(self._value(var.aval) for var in eqn.outvars)
        shapes = tuple(self.types[value].shape for value in inputs + outputs)
        symbolic = tuple(name for name, value in params.items() if any(_formulas_in(value)))
        is_fixed = not (symbolic or any(_formulas_in(shapes)))
        self.steps.append(Step(eqn.primitive, params, inputs, outputs, is_fixed, symbolic))
        return outputs

    def shape_of(self, value: int, sizes: Sizes) -> tuple[int, ...]:
        """The shape that a value has in one call."""
        return tuple([size if type(size) is int else sizes[size] for size in self.types[value].shape])

    def output_types(self, sizes: Sizes) -> list[Type]:
        """The types that the outputs have in one call."""
        return [Type(self.shape_of(value, sizes), self.types[value].dtype) for value in self.outputs]

    def walk(self) -> Iterator[tuple["Graph", Step]]:
        """Every step, those in loops and branches included, with the graph that has it."""
        for step in self.steps:
            yield self, step
            for inner in (step.params["body"],) if step.name == "scan" else step.params.get("branches", ()):
                yield from inner.walk()

    def part(
        self, steps: Sequence[Step], outputs: Sequence[int], first: Sequence[int] = ()
    ) -> tuple["Graph", tuple[int, ...], tuple[int, ...]]:
        """Some steps as a graph of their own, and the values here that are its inputs, from `first` on, and outputs."""
        values = dict.fromkeys([*first, *(value for step in steps for value in step.inputs + step.outputs)])
        computed = {value for step in steps for value in step.outputs}
        inputs = tuple(value for value in values if value not in computed and value not in self.constants)
        number = {value: place for place, value in enumerate(values)}.__getitem__
        part = copy.copy(self)
        part.types = [self.types[value] for value in values]
        part.constants = {number(value): self.constants[value] for value in values if value in self.constants}
        part.steps = [
            s._replace(inputs=tuple(map(number, s.inputs)), outputs=tuple(map(number, s.outputs))) for s in steps
        ]
        part.inputs, part.outputs = tuple(map(number, inputs)), tuple(map(number, outputs))
        return part, inputs, tuple(outputs)

    def fingerprint(self) -> Hashable:
        """Equal for two graphs only if they compute the same."""
        steps = tuple((s.primitive, tuple(s.params.items()), s.inputs, s.outputs) for s in self.steps)
        constants = tuple((value, constant.tobytes()) for value, constant in self.constants.items())
        return tuple(self.types), steps, constants, self.inputs, self.outputs

    def interpret(self, apply: Callable[["Graph", Step, list[Any]], Sequence[Any]], arrays: Sequence[Any]) -> list[Any]:
        """The outputs, where `apply` gives those of a step from its inputs."""
        values = self.constants | dict(zip(self.inputs, arrays, strict=True))
        for step in self.steps:
            values.update(zip(step.outputs, apply(self, step, [values[i] for i in step.inputs]), strict=True))
        return [values[output] for output in self.outputs]


def _converted(value: Any) -> Any:
    if type(value) in (tuple, list):
        return tuple(map(_converted, value))
    if isinstance(value, np.integer):
        return int(value)
    return Size(value) if export.is_symbolic_dim(value) else value


def bind(step: Step, arrays: Sequence[Any], lookup: Callable[[Size], int], **changes: Any) -> Sequence[Any]:
    """Do a step in JAX, with these values for its formulas."""
    result = step.primitive.bind(*arrays, **step.params_for(lookup) | changes)
    return result if step.primitive.multiple_results else [result]


def evaluate(graph: Graph, sizes: Sizes, arrays: Sequence[Any]) -> list[Any]:
    """Run `graph` in the current JAX trace, for one call's sizes."""

    def apply(graph: Graph, step: Step, operands: list[Any]) -> Sequence[Any]:
        params = step.params
        if step.name == "dim_as_value":
            return [np.asarray(sizes[params["dim"]], graph.types[step.outputs[0]].dtype)]
        if step.name == "cond":
            branches = [functools.partial(evaluate, branch, sizes) for branch in params["branches"]]
            return lax.switch(operands[0], branches, operands[1:])
        if step.name != "scan":
            return bind(step, operands, sizes.__getitem__)
        constants, carry, xs = scan_operands(operands, params["constants"], params["carried"])

        def advance(carry: list[Any], x: list[Any]) -> tuple[list[Any], list[Any]]:
            results = evaluate(params["body"], sizes, [*constants, *carry, *x])
            return results[: len(carry)], results[len(carry) :]

        last, ys = lax.scan(advance, carry, xs, substituted(params["length"], sizes.__getitem__), params["reverse"])
        return last + ys

    return graph.interpret(apply, arrays)


def scan_operands(operands: Sequence[Any], constants: int, carried: int) -> tuple[list[Any], list[Any], list[Any]]:
    """A scan's constants, its first carry, and what it runs over."""
    arrays = list(operands)
    return arrays[:constants], arrays[constants : constants + carried], arrays[constants + carried :]
