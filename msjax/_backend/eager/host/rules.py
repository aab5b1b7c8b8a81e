"""What a primitive's rule on the host declares.

A rule gets a `Call` and those of the primitive's parameters that it names, and returns the function of NumPy arrays for
those shapes. That function may meet any strides, and NumPy's scalars in place of 0-d arrays. It gives what XLA gives,
beyond rounding.
"""

import enum
import functools
import inspect
import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from msjax._backend.eager.graph import Sizes, Type, Unsupported

Function = Callable[..., Any]
Array = np.ndarray
F = TypeVar("F", bound=Callable[..., Function])

LONG = 4096
"""The elements from which it pays to spend some microseconds of Python on a faster loop."""


class Call(NamedTuple):
    """The types that a step has in one call."""

    inputs: list[Type]
    outputs: list[Type]
    out: Type
    """The first of the outputs."""
    sizes: Sizes

    @property
    def largest(self) -> int:
        """The number of elements in the largest input or output."""
        return max([math.prod(shape) for shape, _ in self.inputs + self.outputs])


class Memory(enum.Enum):
    """Where a function's results lie."""

    SHARED = enum.auto()  # possibly in its operands
    NEW = enum.auto()
    ANY = enum.auto()  # in new memory, or in `out=`, which may be any operand of the result's type
    FIRST = enum.auto()  # the same, for the first operand only


class Rule(NamedTuple):
    """How the host runs a primitive."""

    prepare: Callable[..., Function]
    memory: Memory = Memory.NEW
    cost: float | Callable[..., float] = 0.3
    """Roughly the nanoseconds for each element of the result, or a function like `prepare` that gives all of them."""
    computes: bool = True
    """Whether it does arithmetic, which takes half precision as Float32, and mostly no complex numbers."""
    reduces: bool = False
    """Whether `cost` is for each element of the first operand instead."""
    ignores_sizes: bool = False
    """Whether one function serves all sizes."""
    is_blas: bool = False
    gives_list: bool = False


RULES: dict[str, Rule] = {}


def rule(*names: str, **fields: Any) -> Callable[[F], F]:
    """Declare the rule of primitives, with the other fields of `Rule`."""

    def declare(prepare: F) -> F:
        RULES.update(dict.fromkeys(names, Rule(prepare, **fields)))
        return prepare

    return declare


_IMMATERIAL = frozenset(
    {"precision", "unique_indices", "indices_are_sorted", "is_stable", "weak_type", "memory_space", "impl"}
    | {"dtype", "new_dtype", "index_dtype", "input_dtype", "preferred_element_type", "update_jaxpr", "update_consts"}
    | {"sharding", "out_sharding", "unroll", "accuracy"}
)
"""Parameters that are hints, or that say no more than a step's name and types do."""


@functools.cache
def _names_in(prepare: Callable[..., Function]) -> frozenset[str]:
    parameters = inspect.signature(prepare).parameters.values()
    return frozenset(each.name for each in parameters if each.kind is each.KEYWORD_ONLY)


def params_for(rule: Rule, params: dict[str, Any]) -> dict[str, Any]:
    """Those that `rule` names. A later JAX may have others, which only XLA can be trusted with."""
    named = _names_in(rule.prepare)
    if unknown := [name for name, value in params.items() if value is not None and name not in named | _IMMATERIAL]:
        raise Unsupported(f"the host's rule does not know {unknown}")
    return {name: value for name, value in params.items() if name in named}


def unsigned(dtype: np.dtype) -> np.dtype:
    """The unsigned integers of the same width."""
    return np.dtype(f"u{dtype.itemsize}")


def extreme(dtype: np.dtype, *, highest: bool) -> Any:
    """The highest or the lowest value of `dtype`."""
    if dtype.kind in "iu":
        return dtype.type(np.iinfo(dtype).max if highest else np.iinfo(dtype).min)
    return highest if dtype.kind == "b" else dtype.type(np.inf if highest else -np.inf)
