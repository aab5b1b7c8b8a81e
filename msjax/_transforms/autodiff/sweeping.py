"""The backward pass over the nodes of a tape."""

import functools
import itertools
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msjax._backend.eager import bundling
from msjax._backend.eager.routines import Family, Routine
from msjax._transforms.autodiff.derivatives import Cotangents, Run, execute_here

Node = tuple[tuple[int, ...], range, Callable[..., Cotangents], Any]
"""The sources, the outputs, the function from the outputs' cotangents to the sources', and what it has saved."""
Seeds = Sequence[tuple[int, Any]]
"""Values of the tape, each with a cotangent."""

_add = Routine(Family("add", lambda _: operator.add))


def node_by_node(
    nodes: Sequence[Node],
    seeds: Seeds,
    wanted: Sequence[int],
    hooks: Mapping[int, Sequence[Callable[[Any], Any]]],
    run: Run = execute_here,
) -> Cotangents:
    """The cotangents of the `wanted` values. The whole cotangent of a value passes through its `hooks`."""
    totals: dict[int, Any] = {}

    def accumulate(index: int, cotangent: Any) -> None:
        if cotangent is not None:
            earlier = totals.get(index)
            totals[index] = cotangent if earlier is None else run(_add, [earlier, cotangent])

    def take(index: int) -> Any:
        total = totals.pop(index, None)
        for replace in hooks.get(index, ()) if total is not None else ():
            total = replace(total)
        return total

    for index, seed in seeds:
        accumulate(index, seed)
    for inputs, results, pull, saved in reversed(nodes):
        if not totals.keys().isdisjoint(results):
            for index, cotangent in zip(inputs, pull(saved, list(map(take, results))), strict=True):
                accumulate(index, cotangent)
    found = {index: take(index) for index in dict.fromkeys(wanted)}
    return [found[index] for index in wanted]


def as_one(nodes: Sequence[Node], seeds: Seeds, wanted: tuple[int, ...]) -> Cotangents:
    """The same for an eager step, if each node is the derivative of a routine. A tape that repeats is not walked."""
    inputs, results, derivatives, residuals = zip(*nodes, strict=True)
    seeded = tuple([index for index, _ in seeds])

    def series(arrays: list[Any], run: Run) -> Cotangents:
        given = iter(arrays[len(seeds) :])
        alike = [
            (sources, outputs, functools.partial(derivative, run=run), list(itertools.islice(given, len(saved))))
            for sources, outputs, derivative, saved in nodes
        ]
        return node_by_node(alike, list(zip(seeded, arrays, strict=False)), wanted, {}, run)

    arrays = [*[seed for _, seed in seeds], *itertools.chain.from_iterable(residuals)]
    return bundling.run(series, (inputs, results, derivatives, seeded, wanted), arrays)
