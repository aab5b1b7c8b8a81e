"""Pure functions of arrays that the dispatcher and the tape run, and their traces."""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import jax

from msjax._backend import extend
from msjax._backend.eager import host
from msjax._backend.eager.graph import Graph, Sizes, Type, Unsupported

Build = Callable[[Sequence[Any]], Callable[..., Any]]


class Trace:
    """A function's jaxpr, whose sizes may be formulas, and the structure of its result."""

    def __init__(self, function: Callable[..., Any], types: Sequence[Type]) -> None:
        with extend.in_trace(extend.EAGER_TRACE):
            operands = (jax.ShapeDtypeStruct(*kind) for kind in types)
            self.jaxpr, result = jax.make_jaxpr(function, return_shape=True)(*operands)
        self.tree: Any = jax.tree.structure(result)

    @functools.cached_property
    def graph(self) -> Graph | None:
        """Its steps, unless it has effects or unusual types."""
        try:
            return Graph(self.jaxpr)
        except Unsupported:
            return None

    @functools.cached_property
    def on_host(self) -> host.Interpreter | None:
        """Its interpreter, if the host has a rule for every step."""
        try:
            return None if self.graph is None else host.Interpreter(self.graph)
        except Unsupported:
            return None


class Family:
    """Functions that differ only in some sizes, such as a reshape to any shape of three axes.

    Args:
        name: What programs and profiles call them.
        build: Gives the function for a sequence of sizes, which may be symbolic.
        constants: The other numbers that the functions could compare a size with.
        joins: Whether they join their operands, as a growing cache does.
    """

    is_general = True
    """Whether one trace may serve several shapes."""
    is_program = False
    """Whether it is a function that the user had compiled, or its derivative, and so is always compiled."""
    build_fused: Build | None = None
    """What takes the place of `build` where XLA compiles the function for its very shapes."""

    def __init__(self, name: str, build: Build, constants: frozenset[int] = frozenset(), joins: bool = False) -> None:
        self.name, self.build, self.constants, self.joins = name, build, constants, joins
        self.memory: dict[Hashable, Any] = {}
        """What others keep for as long as the family lives: its traces, and the families derived from it."""

    def given_trace(self, sizes: Sequence[int], *, padded: bool) -> tuple[Trace, Sizes] | None:
        """The trace for these sizes and the values of its symbols, if the family comes with one."""
        return None

    def assembler(self, tree: Any, sizes: Sizes, *, padded: bool) -> Callable[[list[Any]], Any]:
        """The function from a call's flat outputs to its result, which has the structure `tree`."""
        return tree.unflatten


class Routine:
    """One function of a family. It can be called and traced like a jitted one."""

    origin: Any
    """The call that it makes, if it is a kernel's."""

    def __init__(self, family: Family, sizes: tuple[int, ...] = ()) -> None:
        self.family, self.sizes = family, sizes

    @functools.cached_property
    def _jitted(self) -> Any:
        return jax.jit(self.family.build(self.sizes), inline=True)

    def __call__(self, *arrays: Any) -> Any:
        return self._jitted(*arrays)

    def trace(self, *arrays: Any) -> Any:
        """See `jax.jit`."""
        return self._jitted.trace(*arrays)
