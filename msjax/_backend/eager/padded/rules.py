"""What a primitive's rule for padded arrays gets.

Along an axis whose size is a formula, a buffer has the room for it, and its elements past the size may be anything, NaN
included. A rule only has to get the others right.
"""

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._backend.eager import graph as graphs
from msjax._backend.eager.graph import Graph, Size, Sizes, Step

Dimension = int | Size
Dimensions = tuple[Dimension, ...]
F = TypeVar("F", bound=Callable[..., Any])


class Call:
    """One step, with the room of each size, and with the value that each formula has at run time."""

    def __init__(self, graph: Graph, step: Step, rooms: Sizes, values: dict[Size, jax.Array]) -> None:
        self.step, self.rooms, self.values = step, rooms, values
        self.inputs: list[Dimensions] = [graph.types[value].shape for value in step.inputs]
        self.outputs: list[Dimensions] = [graph.types[value].shape for value in step.outputs]
        self.out, self.dtype = graph.types[step.outputs[0]]

    def size(self, dimension: Dimension) -> Any:
        """A number, or an Int32 array."""
        return self.values[dimension] if isinstance(dimension, Size) else dimension

    def room(self, dimension: Dimension) -> int:
        """The length of a buffer's axis."""
        return self.rooms[dimension] if isinstance(dimension, Size) else dimension

    def buffer(self, shape: Dimensions) -> tuple[int, ...]:
        """The shape of a buffer."""
        return tuple(map(self.room, shape))

    def is_inside(self, shape: Dimensions, axes: Iterable[int]) -> jax.Array | None:
        """Where a buffer is not padding along `axes`, if it can be anywhere."""
        padded = [axis for axis in axes if isinstance(shape[axis], Size)]
        masks = [positions(self.room(shape[axis]), axis, len(shape)) < self.size(shape[axis]) for axis in padded]
        return functools.reduce(operator.and_, masks) if masks else None

    def filled(self, x: jax.Array, shape: Dimensions, axes: Iterable[int], value: Any) -> jax.Array:
        """`x`, with `value` in its padding along `axes`."""
        mask = self.is_inside(shape, axes)
        return x if mask is None else jnp.where(mask, x, jnp.asarray(value, x.dtype))

    def bind(self, *arrays: Any, **changes: Any) -> Any:
        """The step itself, with rooms in place of sizes."""
        step = self.step._replace(params=self.step.params | changes)  # first, since not every formula has a room
        results = graphs.bind(step, arrays, self.room)
        return results if step.primitive.multiple_results else results[0]


RULES: dict[str, tuple[Callable[..., Any], Callable[..., bool]]] = {}


def rule(*names: str, applies: Callable[..., bool] = lambda *_, **__: True) -> Callable[[F], F]:
    """Declare the rule of primitives: a function of a `Call`, the buffers and the parameters.

    `applies` gets the operands' shapes in place of the first two, and says whether the rule covers the step.
    """

    def declare(function: F) -> F:
        RULES.update(dict.fromkeys(names, (function, applies)))
        return function

    return declare


def positions(room: int, axis: int, rank: int) -> jax.Array:
    """The numbers from 0 along one axis."""
    return lax.broadcasted_iota(np.int32, [room if each == axis else 1 for each in range(rank)], axis)


def are_fixed(dimensions: Sequence[Any]) -> bool:
    """Whether none of them, nor of those in tuples among them, is a formula."""
    return all(are_fixed(each) if isinstance(each, tuple) else not isinstance(each, Size) for each in dimensions)
