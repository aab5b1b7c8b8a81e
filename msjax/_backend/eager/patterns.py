"""Traces with symbolic sizes, each of which serves all calls that fit its pattern.

A call's sizes are those of its operands, and then its routine's. JAX takes two different formulas to be unequal, and a
formula to differ from every number. So a pattern serves only calls in which that is so, and never a size that is small
enough for a kernel to treat apart.
"""

import collections
import gc
import itertools
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import export

from msjax._backend.eager.graph import Graph, Size, Sizes, Type
from msjax._backend.eager.routines import Family, Trace

SMALLEST = 5
"""The least size that a symbol stands for."""
_KEPT = 32  # patterns, and calls to generalise from, for the operands of one dtype and rank each
_MOST_SYMBOLS = 4

Vector = tuple[int, ...]


class Pattern(NamedTuple):
    """A number or a formula for each of a call's sizes, and pairs of those of which the first is the smaller."""

    slots: tuple[int | Size, ...]
    order: tuple[tuple[int | Size, int | Size], ...] = ()

    def match(self, vector: Vector, constants: frozenset[int]) -> Sizes | None:
        """The values of the symbols in a call, if that fits."""
        formulas = Sizes()
        for slot, size in zip(self.slots, vector, strict=True):
            if slot != size and (type(slot) is int or size < SMALLEST or formulas.setdefault(slot, size) != size):  # type: ignore[arg-type]
                return None
        values = set(formulas.values())
        if len(values) < len(formulas) or not (values.isdisjoint(self.slots) and values.isdisjoint(constants)):
            return None
        sizes = Sizes({symbol: size for symbol, size in formulas.items() if symbol.isidentifier()})
        if any(sizes[formula] != size for formula, size in formulas.items()):
            return None
        return sizes if all(sizes.get(low, low) < sizes.get(high, high) for low, high in self.order) else None  # type: ignore

    def ordered_as(self, vector: Vector, constants: frozenset[int]) -> "Pattern":
        """The same, for the calls whose sizes are in the order that they have in this one."""
        slots: dict[int, int | Size] = {size: size for size in constants} | dict(zip(vector, self.slots, strict=True))
        pairs = itertools.pairwise(slots[size] for size in sorted(slots) if size >= SMALLEST)
        return self._replace(order=tuple(pair for pair in pairs if Size in map(type, pair)))


def vector_of(types: Sequence[Type], sizes: Sequence[int]) -> Vector:
    """All of a call's sizes."""
    return (*itertools.chain.from_iterable(kind[0] for kind in types), *sizes)


def formulas_for(samples: Iterable[Vector], *, related: bool = True) -> dict[Vector, Size]:
    """A formula for each size, given as its values in some calls. A sum, a multiple or a product gets no new symbol."""
    symbols: dict[Vector, str] = {}
    formulas = {}
    for sample in sorted(samples):
        formula = next(_relations(sample, symbols), None) if related else None
        if formula is None:
            formula = symbols[sample] = string.ascii_lowercase[len(symbols) % 26] * (1 + len(symbols) // 26)
        formulas[sample] = Size(formula)
    return formulas


def _relations(sample: Vector, symbols: dict[Vector, str]) -> Iterator[str]:
    for (first, a), (second, b) in itertools.combinations_with_replacement(symbols.items(), 2):
        if all(size == x * y for size, x, y in zip(sample, first, second, strict=True)):
            yield f"{a}*{b}"
        if a != b and all(size == x + y for size, x, y in zip(sample, first, second, strict=True)):
            yield f"{a} + {b}"
    for values, symbol in symbols.items():
        factor, offset = sample[0] // values[0], sample[0] - values[0]
        if all(size == factor * value for size, value in zip(sample, values, strict=True)):
            yield f"{factor}*{symbol}"
        if (
            len(sample) > 1
            and offset
            and all(size == value + offset for size, value in zip(sample, values, strict=True))
        ):
            yield f"{symbol} + {offset}"


def _computes_with_sizes(graph: Graph) -> bool:
    """Whether it does in an array's precision what Python would do in its own, such as `size ** -0.5`."""
    for owner in {graph, *(owner for owner, _ in graph.walk())}:
        derived: set[int] = set()
        for step in owner.steps:
            operands = set(step.inputs) - owner.constants.keys()
            if step.name == "dim_as_value" or (operands and operands <= derived):
                derived.update(step.outputs)
                is_inexact = jnp.issubdtype(owner.types[step.outputs[0]].dtype, jnp.inexact)
                if is_inexact and step.name not in ("convert_element_type", "broadcast_in_dim", "div", "reshape"):
                    return True
    return False


def _arithmetic(graph: Graph) -> list[str]:
    """The steps that round."""
    names = {"add", "add_any", "sub", "mul", "dot_general", "reduce_sum", "cumsum", "conv_general_dilated"}
    steps = (step for owner, step in graph.walk() if jnp.issubdtype(owner.types[step.outputs[0]].dtype, jnp.inexact))
    return [step.name for step in steps if step.name in names]


def attempt(function: Callable[..., Any], types: Sequence[Type]) -> Trace | None:
    """The trace of `function` for symbolic types, if it allows one."""
    try:
        trace = Trace(function, types)
    except Exception:  # if the call is at fault, the trace for its very shapes raises that again
        return None
    finally:
        gc.collect(1)  # for each symbolic size JAX leaves an exception in a cycle, which holds every caller's arrays
    return None if trace.graph is None or _computes_with_sizes(trace.graph) else trace


def fits(trace: Trace, sizes: Sizes) -> bool:
    """Whether every size that the function derives is still too large to be treated apart."""
    return trace.graph is not None and all(sizes[formula] > 1 for formula in trace.graph.dimensions)


class Traces:
    """Those of one family, for operands of certain dtypes and ranks."""

    def __init__(self, family: Family, types: Sequence[Type]) -> None:
        self._build, self._constants, self._types = family.build, family.constants, types
        self._symbolic: dict[Pattern, Trace | None] = {}
        self._general: collections.deque[tuple[Pattern, Trace]] = collections.deque(maxlen=_KEPT)
        self._exact: collections.deque[tuple[Vector, Trace]] = collections.deque(maxlen=_KEPT)

    def _call(self, slots: Sequence[Any]) -> tuple[Callable[..., Any], list[Type]]:
        given = iter(slots)
        types = [Type(tuple(itertools.islice(given, len(shape))), dtype) for shape, dtype in self._types]
        return self._build(tuple(given)), types

    def symbolic(self, pattern: Pattern) -> Trace | None:
        """The trace for a pattern, if the function allows one."""
        if pattern not in self._symbolic:
            if len(self._symbolic) >= 2 * _KEPT:
                self._symbolic.pop(next(iter(self._symbolic)), None)
            self._symbolic[pattern] = self._try(pattern)
        return self._symbolic.get(pattern)

    def _try(self, pattern: Pattern) -> Trace | None:
        symbols = dict.fromkeys(slot for slot in pattern.slots if type(slot) is Size and slot.isidentifier())
        bounds = [*(f"{a} >= {SMALLEST}" for a in symbols), *(f"{b} >= {a} + 1" for a, b in pattern.order)]
        try:
            return attempt(*self._call(export.symbolic_shape(", ".join(map(str, pattern.slots)), constraints=bounds)))
        except ValueError:  # JAX cannot reason about these bounds
            return None

    def first_fit(self, patterns: Iterable[Pattern], vector: Vector) -> Iterator[tuple[Pattern, Trace, Sizes]]:
        """Those of `patterns` that serve a call, each if need be only for sizes in the same order."""
        for general in patterns:
            for pattern in dict.fromkeys([general, general.ordered_as(vector, self._constants)]):
                sizes = pattern.match(vector, self._constants)
                if sizes is not None and (trace := self.symbolic(pattern)) is not None and fits(trace, sizes):
                    yield pattern, trace, sizes
                    break

    def for_host(self, vector: Vector, *, is_general: bool) -> tuple[Trace, Sizes]:
        """A trace that serves a call. Its symbols stand for the sizes in which that differs from an earlier one.

        It has the arithmetic of the trace for the very shapes, so results do not depend on what has run before.
        """
        exact = tuple(self._exact)
        for known, trace in exact:
            if known == vector:
                return trace, Sizes()
        for pattern, trace in tuple(self._general):
            if (sizes := pattern.match(vector, self._constants)) is not None and fits(trace, sizes):
                return trace, sizes
        changes = [(pairs, known, trace) for known, trace in exact if (pairs := _changes(known, vector))]
        if changes and is_general:
            pairs, known, model = min(changes, key=lambda change: len(change[0]))
            formulas = formulas_for(pairs)
            slots = tuple(formulas.get(pair, pair[0]) for pair in zip(vector, known, strict=True))
            for pattern, trace, sizes in self.first_fit([Pattern(slots)] if model.graph else [], vector):
                if trace.graph and model.graph and _arithmetic(trace.graph) == _arithmetic(model.graph):
                    self._general.appendleft((pattern, trace))
                    return trace, sizes
        self._exact.appendleft((vector, trace := Trace(*self._call(vector))))
        return trace, Sizes()


def _changes(old: Vector, new: Vector) -> set[Vector]:
    """The new and the old value of each size that differs, if symbols can stand for them all."""
    pairs: set[Vector] = {(now, before) for now, before in zip(new, old, strict=True) if now != before}
    return (
        pairs if len(pairs) <= _MOST_SYMBOLS and all(now >= SMALLEST and before > 1 for now, before in pairs) else set()
    )


def traces_of(family: Family, types: Sequence[Type], sizes: Sequence[int], modes: tuple[Any, ...]) -> Traces:
    """Where the traces for a call are kept."""
    key = modes, len(sizes), *[(len(kind[0]), kind[1]) for kind in types]
    return family.memory.get(key) or family.memory.setdefault(key, Traces(family, types))
