"""Running a program as its independent parts, of which those that are alike share one executable.

An optimizer's step is the same few operations for every weight. Compiled whole, each weight adds 10 ms of waiting.
"""

import collections
import itertools
import math
import operator
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from msjax._backend import extend
from msjax._backend.eager import graph as graphs, host
from msjax._backend.eager.graph import Graph, Sizes, Step, Unsupported
from msjax._backend.eager.held import Held, as_weight, exported, on_host

_SMALL = 2**12  # elements in the largest weight, up to which every part runs on the host
_TINY = 2**16  # the same for the elements in all inputs
_MANY = 256  # parts, below which the whole compiles soon enough, and then runs faster
_SHARING = 8  # parts for each executable, which takes as long to compile as several parts of a whole do


class _Piece(NamedTuple):
    function: Callable[..., Sequence[Any]]
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]


def _components(graph: Graph) -> tuple[list[Step], list[list[Step]]]:
    """The steps on single numbers, such as a rate, and the groups of steps that have only those in common."""
    numbers = {value for value in graph.inputs if math.prod(graph.types[value].shape) == 1} | graph.constants.keys()
    shared, others, parents = [], [], list(range(len(graph.types)))

    def root(value: int) -> int:
        while parents[value] != value:
            parents[value] = value = parents[parents[value]]
        return value

    for step in graph.steps:
        if numbers.issuperset(step.inputs) and all(math.prod(graph.types[v].shape) == 1 for v in step.outputs):
            numbers.update(step.outputs)
            shared.append(step)
        else:
            others.append(step)
            for value in {*step.inputs, *step.outputs} - numbers:
                parents[root(value)] = root(step.outputs[0])
    groups = collections.defaultdict(list)
    for step in others:
        groups[root(step.outputs[0])].append(step)
    return shared, list(groups.values())


def _on_host(part: Graph) -> Callable[..., Sequence[Any]]:
    return host.Interpreter(part).bind(Sizes()).function


def _compiled(part: Graph, donated: tuple[int, ...]) -> Callable[..., Sequence[Any]]:
    def update(*arrays: jax.Array) -> list[jax.Array]:
        return graphs.evaluate(part, Sizes(), arrays)

    return jax.jit(update, donate_argnums=donated)


class Pieces:
    """A jaxpr whose first `donated` inputs turn into its first outputs. It may be `Unsupported`."""

    def __init__(self, jaxpr: extend.Jaxpr, order: Sequence[int], donated: int) -> None:
        graph = Graph(jaxpr)
        self._inputs, self._outputs = graph.inputs, [graph.outputs[place] for place in order]
        shared, groups = _components(graph)
        counts = [math.prod(graph.types[value].shape) for value in graph.inputs]
        is_on_host = sum(counts) <= _TINY or max(counts) <= _SMALL  # all or none, or each step would wait for XLA
        if not is_on_host and len(groups) < _MANY:
            raise Unsupported("it has few parts")
        computed = [value for step in graph.steps for value in step.outputs]
        if len(set(self._outputs).intersection(computed)) < len(self._outputs):
            raise Unsupported("it passes an array on, or gives one twice")
        used = {value for steps in groups for step in steps for value in step.inputs}.union(self._outputs)
        part, inputs, outputs = graph.part(shared, [v for step in shared for v in step.outputs if v in used])
        self._on_host = [_Piece(_on_host(part), inputs, outputs)]
        self._compiled: list[_Piece] = []
        self.donated: list[int] = []
        """The inputs that are in fact donated."""
        places = {value: place for place, value in enumerate(self._outputs)}
        made: dict[Hashable, Callable[..., Sequence[Any]]] = {}
        for steps in groups:
            results = sorted((v for step in steps for v in step.outputs if v in places), key=places.__getitem__)
            first = [graph.inputs[places[value]] for value in results if places[value] < donated]
            read = {value for step in steps for value in step.inputs}
            first = [value for value in first if value in read and math.prod(graph.types[value].shape) > 1]
            part, inputs, outputs = graph.part(steps, results, first)
            if (key := (part.fingerprint(), len(first))) not in made:
                made[key] = _on_host(part) if is_on_host else _compiled(part, tuple(range(len(first))))
            (self._on_host if is_on_host else self._compiled).append(_Piece(made[key], inputs, outputs))
            self.donated += [] if is_on_host else map(graph.inputs.index, first)
        if not is_on_host and _SHARING * len(made) > len(groups):
            raise Unsupported("its parts differ")
        self.compiled_count = len(self._compiled)

    def start(self, arrays: Sequence[Any]) -> tuple[Any, Callable[[Sequence[Any]], list[Any]]]:
        """Run the parts on the host. Gives an iterator that runs the others, and what makes the outputs of its items.

        No bytecode runs in that iterator, so an interrupt cannot fall between two parts that donate.
        """
        values = dict(zip(self._inputs, arrays, strict=True))
        host.quietly(_run_on_host, self._on_host, values)
        calls = [(piece.function, *[_operand(values[value]) for value in piece.inputs]) for piece in self._compiled]

        def outputs(results: Sequence[Any]) -> list[Any]:
            for piece, arrays in zip(self._compiled, results, strict=True):
                values.update(zip(piece.outputs, arrays, strict=True))
            found = map(values.__getitem__, self._outputs)
            return [as_weight(on_host(a)) if isinstance(a, np.ndarray | np.generic) else a for a in found]

        return itertools.starmap(operator.call, calls), outputs


def _run_on_host(pieces: Sequence[_Piece], values: dict[int, Any]) -> None:
    for function, inputs, outputs in pieces:
        operands = [np.asarray(a.data if type(a := values[value]) is Held else a) for value in inputs]
        values.update(zip(outputs, function(*operands), strict=True))


def _operand(array: Any) -> Any:
    return array.data if type(array) is Held and array.form.room in (None, array.shape) else exported(array)
