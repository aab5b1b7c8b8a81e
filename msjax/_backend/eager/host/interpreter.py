"""Turning a graph into a Python function that calls one NumPy function for each step."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from msjax._backend.eager.graph import Graph, Sizes, Step, Type, Unsupported
from msjax._backend.eager.host.rules import RULES, Call, Function, Memory, Rule, params_for

KEY = np.dtype(np.uint64)
"""The two words of a random key, as one element."""
_SINGLE = np.dtype(np.float32)
_HALVES = frozenset(map(np.dtype, (np.float16, jnp.bfloat16)))
_COMPLEX = frozenset(
    {"add", "add_any", "sub", "mul", "div", "neg", "abs", "square", "exp", "eq", "ne", "reduce_sum", "dot_general"}
    | {"complex", "conj", "real", "imag", "fft", "scatter-add"}
)
"""The arithmetic that has no branch cuts, on which NumPy and XLA might take different sides."""
_HALF_COST = 3.0  # nanoseconds to convert an element there or back
_SMALLEST_VIEW = 4  # a result may keep a buffer alive that is less than so many times its size


quietly = np.errstate(all="ignore")(operator.call)
"""Calls a function without NumPy's warnings of overflows and the like."""


class Bound(NamedTuple):
    """A graph for the sizes of one call."""

    function: Callable[..., list[Any]]
    cost: float
    """An estimate of its time in nanoseconds, which follows from the shapes alone."""
    loss: float
    """The same for how much less XLA would take: half of all but the matrix products."""


def _host_dtype(dtype: Any) -> np.dtype:
    if jnp.issubdtype(dtype, jax.dtypes.prng_key) and str(dtype) == "key<fry>":
        return KEY
    if not isinstance(dtype, np.dtype) or not (dtype.kind in "biufc" or dtype in _HALVES):
        raise Unsupported(f"it has a value of the dtype {dtype}")
    return dtype


def _for_rule(step: Step) -> Step:
    rule = RULES[step.name]
    if len(step.outputs) > 1 and not rule.gives_list:
        raise Unsupported(f"{step.name} has several results")
    params = params_for(rule, step.params)
    return step._replace(params=params, symbolic=tuple(name for name in step.symbolic if name in params))


def _in_single_precision(rule: Rule, call: Call, params: dict[str, Any]) -> Function:
    inputs, outputs = (
        [Type(s, _SINGLE if d in _HALVES else d) for s, d in types] for types in (call.inputs, call.outputs)
    )
    function = rule.prepare(Call(inputs, outputs, outputs[0], call.sizes), **params)

    def run(*arrays: Any) -> Any:
        result = function(*[array.astype(_SINGLE) if array.dtype in _HALVES else array for array in arrays])
        if isinstance(result, list):
            return [each.astype(kind.dtype) for each, kind in zip(result, call.outputs, strict=True)]
        return result.astype(call.out.dtype)

    return run


class Interpreter:
    """A graph in which every step has a rule. If one has none, making it raises `Unsupported`.

    It is bound anew for each shape, so all that does not depend on sizes is worked out once.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        used = {*graph.inputs, *graph.outputs, *(value for step in graph.steps for value in step.inputs + step.outputs)}
        types = [
            Type(t.shape, _host_dtype(t.dtype)) if v in used else Type((), _SINGLE) for v, t in enumerate(graph.types)
        ]
        places = {kind: place for place, kind in enumerate(dict.fromkeys(types))}
        self._types, self._type_of = list(places), [places[kind] for kind in types]
        self._rules = list(map(self._rule, graph.steps))
        self._steps = [_for_rule(step) for step in graph.steps]
        self._known = set(graph.constants)
        """The values that follow from the sizes alone, and take no memory to speak of."""
        self._buffers: dict[int, frozenset[int]] = {value: frozenset({value}) for value in graph.inputs}
        """The values in whose memory each one may lie."""
        self._rates = [0.0] * len(places)
        """The nanoseconds for each element of each type, of the steps whose cost is that simple."""
        for step, rule in zip(graph.steps, self._rules, strict=True):
            is_light = step.name == "broadcast_in_dim" or not any(types[value].shape for value in step.outputs)
            if is_light and self._known.issuperset(step.inputs):
                self._known.update(step.outputs)
                continue
            shared = frozenset().union(*(self._buffers.get(value, ()) for value in step.inputs))
            for value in step.outputs:
                self._buffers[value] = shared if rule.memory is Memory.SHARED else frozenset({value})
            if not callable(rule.cost):
                self._rates[self._type_of[step.inputs[0] if rule.reduces else step.outputs[0]]] += rule.cost
        self._views = [[self._type_of[b] for b in self._buffers.get(v, frozenset()) - {v}] for v in graph.outputs]
        self._ready: list[tuple[Function, float] | None] = [None] * len(graph.steps)
        self._makers: dict[tuple[bool, ...], Callable[..., Function]] = {}

    def _rule(self, step: Step) -> Rule:
        dtypes = [self._types[self._type_of[value]].dtype for value in step.inputs + step.outputs]
        rule = RULES.get(step.name)
        if rule is None or (rule.computes and step.name not in _COMPLEX and any(dtype.kind == "c" for dtype in dtypes)):
            raise Unsupported(f"the host has no rule for {step.name}")
        if _HALVES.isdisjoint(dtypes) or not rule.computes:
            is_slow = step.name == "convert_element_type" and not _HALVES.isdisjoint(dtypes)
            return rule._replace(cost=_HALF_COST) if is_slow else rule

        def cost(call: Call, **params: Any) -> float:
            converted = sum(math.prod(shape) for shape, dtype in call.inputs + call.outputs if dtype in _HALVES)
            own = rule.cost(call, **params) if callable(rule.cost) else rule.cost * call.largest
            return own + _HALF_COST * converted

        return Rule(
            lambda call, **params: _in_single_precision(rule, call, params),
            Memory.NEW,
            cost,
            gives_list=rule.gives_list,
        )

    def _prepare(self, number: int, types: list[Type], sizes: Sizes) -> tuple[Function, float]:
        step, rule, type_of = self._steps[number], self._rules[number], self._type_of
        inputs, outputs = [types[type_of[v]] for v in step.inputs], [types[type_of[v]] for v in step.outputs]
        call, params = Call(inputs, outputs, outputs[0], sizes), step.params_for(sizes.__getitem__)
        prepared = rule.prepare(call, **params), rule.cost(call, **params) if callable(rule.cost) else 0.0
        if step.is_fixed or rule.ignores_sizes:
            self._ready[number] = prepared
        return prepared

    def bind(self, sizes: Sizes, *, owns_first: bool = False) -> Bound:
        """The function for these sizes. With `owns_first` it may overwrite its first operand."""
        types = [Type(tuple([n if type(n) is int else sizes[n] for n in shape]), dtype) for shape, dtype in self._types]
        counts = [math.prod(kind[0]) for kind in types]
        known, functions, total = dict(self._graph.constants), [], sum(map(operator.mul, self._rates, counts))
        in_blas = 0.0
        for number, step in enumerate(self._graph.steps):
            function, cost = self._ready[number] or self._prepare(number, types, sizes)
            if step.outputs[0] in self._known:
                result = quietly(function, *map(known.__getitem__, step.inputs))
                known.update(zip(step.outputs, result if self._rules[number].gives_list else [result], strict=True))
            else:
                functions.append(function)
                total += cost
                in_blas += cost * self._rules[number].is_blas
        key = (
            owns_first,
            *[
                any(counts[buffer] >= _SMALLEST_VIEW * counts[self._type_of[output]] for buffer in buffers)
                for output, buffers in zip(self._graph.outputs, self._views, strict=True)
            ],
        )
        make = self._makers.get(key) or self._makers.setdefault(key, self._make_source(*key))
        return Bound(make(functions, known), total, (total - in_blas) / 2)

    def _make_source(self, owns_first: bool, *pinning: bool) -> Callable[..., Function]:
        """Straight-line code, in a fifth of the time of a loop. It copies the outputs that are `pinning` a buffer."""
        graph = self._graph
        rows = [row for row in zip(graph.steps, self._rules, strict=True) if row[0].outputs[0] not in self._known]
        last_use = {value: number for number, (step, _) in enumerate(rows) for value in step.inputs + step.outputs}
        last_use |= dict.fromkeys(graph.outputs, len(rows))
        released: dict[int, int] = {}  # the step after which nothing reads a buffer any more
        for value, number in last_use.items():
            released |= {buffer: max(number, released.get(buffer, 0)) for buffer in self._buffers.get(value, ())}
        borrowed = graph.inputs[owns_first:]
        lines = []
        for number, (step, rule) in enumerate(rows):
            offered = {Memory.ANY: step.inputs, Memory.FIRST: step.inputs[:1]}.get(rule.memory, ())
            result = self._type_of[step.outputs[0]]
            spare = [
                v for v in offered if released.get(v) == number and v not in borrowed and self._type_of[v] == result
            ]
            arguments = _names(step.inputs) + (f"out=v{spare[0]}" if spare and self._types[result].shape else "")
            targets = f"[{_names(step.outputs)}]" if rule.gives_list else f"v{step.outputs[0]}"
            lines.append(f"{targets} = f{number}({arguments})")
            if dead := [v for v in {*step.inputs, *step.outputs} - self._known if last_use[v] == number]:
                lines.append(f"del {_names(dead)}")
        results = (f"v{value}{'.copy()' * pins}" for value, pins in zip(graph.outputs, pinning, strict=True))
        bound = {f"f{number}": f"functions[{number}]" for number in range(len(rows))}
        bound |= {f"v{value}": f"known[{value}]" for value in self._known.intersection(last_use)}
        source = [
            "def make(functions, known):",
            f"    def run({_names(graph.inputs)}{''.join(f'{name}={value}, ' for name, value in bound.items())}):",
            *(f"        {line}" for line in [*lines, f"return [{', '.join(results)}]"]),
            "    return run",
        ]
        namespace: dict[str, Any] = {}
        exec(compile("\n".join(source), "<kernel on the host>", "exec"), namespace)
        return namespace.pop("make")


def _names(values: Sequence[int]) -> str:
    return "".join(f"v{value}, " for value in values)
