"""A `while` loop that can be differentiated in either direction, any number of times, and for any number of turns.

The forward pass only counts the turns. The backward pass computes them again from a stack of checkpoints, which it
places by Griewank's binomial rule.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.custom_derivatives import SymbolicZero

from msjax._backend import extend, linear_maps

Arrays = list[Any]

_CHECKPOINT_BYTES = 2**21  # in all, unless that is fewer than the least
_LEAST_CHECKPOINTS, _MOST_CHECKPOINTS = 24, 256
_MOST_REPEATS = 16  # with the least checkpoints, that is enough for 2**31 turns


def while_loop(turn: Callable[[Any], Any], state: Any, going: Any, *, differentiable: bool = True) -> Any:
    """`while going: state, going = turn(state)`, on a pytree of arrays."""
    first, structure = jax.tree.flatten((state, going))
    closed = jax.make_jaxpr(lambda *flat: jax.tree.leaves(turn(jax.tree.unflatten(structure, flat)[0])))(*first)
    loop = _Loop(closed)
    last = (loop.differentiable() if differentiable else loop.run)(list(closed.consts), first)[0]
    return jax.tree.unflatten(structure, last)[0]


def _count_up(count: Any, turn: Callable[[Any, Any], Any], state: Any) -> Any:
    def counted(last: tuple[Any, Any]) -> tuple[Any, Any]:
        return (last[0] + 1, turn(*last)), last[0] + 1 < count

    return while_loop(counted, (jnp.int32(0), state), count > 0)[1]


def _is_inexact(value: Any) -> bool:
    return jnp.issubdtype(value.dtype, jnp.inexact)


def _with(arrays: Sequence[Any], places: Sequence[int], others: Sequence[Any]) -> Arrays:
    replaced = dict(zip(places, others, strict=True))
    return [replaced.get(place, array) for place, array in enumerate(arrays)]


class _Loop:
    """A turn as a jaxpr. Its operands are its constants and then the state, whose last array says whether to go on."""

    def __init__(self, closed: extend.Jaxpr) -> None:
        # Derivatives are traced later, and the constants may be tracers of a trace that has ended by then.
        self._jaxpr, self._count, self._x64 = closed.jaxpr, len(closed.consts), jax.enable_x64.value
        self._types = [var.aval for var in (*closed.jaxpr.constvars, *closed.jaxpr.invars)]

    def _turn(self, constants: Arrays, state: Arrays) -> Arrays:
        return jax.core.eval_jaxpr(self._jaxpr, constants, *state)

    def run(self, constants: Arrays, first: Arrays) -> tuple[Arrays, Any]:
        """The last state, and the number of turns."""
        with jax.enable_x64(self._x64):
            start = first, jnp.int32(0)
            return lax.while_loop(lambda at: at[0][-1], lambda at: (self._turn(constants, at[0]), at[1] + 1), start)

    def differentiable(self) -> Callable[[Arrays, Arrays], tuple[Arrays, Any]]:
        """`run`, with a derivative that can be transposed."""
        function = jax.custom_jvp(self.run)

        def rule(primals: tuple[Arrays, Arrays], tangents: tuple[Arrays, Arrays]) -> Any:
            with jax.enable_x64(self._x64):
                last, turns = function(*primals)
                flat = [*tangents[0], *tangents[1]]
                given = [i for i, t in enumerate(flat) if type(t) is not SymbolicZero and _is_inexact(self._types[i])]
                derivative = _Derivative(self, given)
                known = [*primals[0], *primals[1], turns]
                types = [jax.typeof(last[place]).to_tangent_aval() for place in derivative.moving]
                moved = linear_maps.apply(derivative.push, derivative.pull, known, [flat[i] for i in given], types)
                zeros = [SymbolicZero(jax.typeof(array).to_tangent_aval()) for array in (*last, turns)]
                return (last, turns), (_with(zeros[:-1], derivative.moving, moved), zeros[-1])

        function.defjvp(rule, symbolic_zeros=True)
        return function


class _Derivative:
    """Of a loop, by the operands at the `given` places."""

    def __init__(self, loop: _Loop, given: list[int]) -> None:
        self._loop, self._given, self._count = loop, given, loop._count
        self._constants = [place for place in given if place < self._count]
        self.moving = [place - self._count for place in given if place >= self._count]
        """The places in the state that may get a tangent."""
        while more := self._moved_by(self.moving) - set(self.moving):
            self.moving = sorted({*self.moving, *more})

    def _partial(self, constants: Arrays, state: Arrays, places: Sequence[int]) -> tuple[Callable[..., Any], Any]:
        """A turn as a function of the constants that vary and the state at `places`, and the values of those."""

        def turn(varying: Arrays, moving: Arrays) -> Arrays:
            return self._loop._turn(_with(constants, self._constants, varying), _with(state, places, moving))

        return turn, ([constants[place] for place in self._constants], [state[place] for place in places])

    def _moved_by(self, places: list[int]) -> set[int]:
        jaxpr = self._loop._jaxpr
        sources = [*(jaxpr.constvars[i] for i in self._constants), *(jaxpr.invars[i] for i in places)]
        return set(linear_maps.outputs_reached(jaxpr, sources))

    def push(self, known: Arrays, tangents: Arrays) -> Arrays:
        """The tangents of the moving state at the end."""
        with jax.enable_x64(self._loop._x64):
            constants, first, turns = known[: self._count], known[self._count : -1], known[-1]
            given = dict(zip(self._given, tangents, strict=True))
            of_constants = [given[place] for place in self._constants]
            of_state = [given.get(self._count + place, jnp.zeros_like(first[place])) for place in self.moving]

            def turn(_: Any, last: tuple[Arrays, Arrays]) -> tuple[Arrays, Arrays]:
                function, primals = self._partial(constants, last[0], self.moving)
                state, moved = jax.jvp(function, primals, (of_constants, last[1]))
                return state, [moved[place] for place in self.moving]

            return _count_up(turns, turn, (first, of_state))[1]

    def pull(self, known: Arrays, cotangents: Arrays) -> Arrays:
        """The cotangents of the given operands. A `None` stays out, since 0 times an infinite slope is NaN."""
        with jax.enable_x64(self._loop._x64):
            constants, first, turns = known[: self._count], known[self._count : -1], known[-1]
            given = {place: each for place, each in zip(self.moving, cotangents, strict=True) if each is not None}
            places = sorted(given)
            while more := {p for p in self.moving if p not in places and not self._moved(p).isdisjoint(places)}:
                places = sorted({*places, *more})

            def back(state: Arrays, totals: tuple[Arrays, Arrays]) -> tuple[Arrays, Arrays]:
                function, primals = self._partial(constants, state, places)
                pullback = jax.vjp(lambda *operands: _at(function(*operands), places), *primals)[1]
                of_constants, of_state = pullback(totals[1])
                return list(map(jnp.add, totals[0], of_constants)), of_state

            totals = (
                [jnp.zeros_like(constants[place]) for place in self._constants],
                [given.get(place, jnp.zeros_like(first[place])) for place in places],
            )
            totals = _backwards(functools.partial(self._loop._turn, constants), back, first, turns, totals)
            found = dict(
                zip([*self._constants, *(self._count + p for p in places)], [*totals[0], *totals[1]], strict=True)
            )
            return [found.get(place) for place in self._given]

    def _moved(self, place: int) -> set[int]:
        jaxpr = self._loop._jaxpr
        return set(linear_maps.outputs_reached(jaxpr, [jaxpr.invars[place]]))


def _at(arrays: Arrays, places: Sequence[int]) -> Arrays:
    return [arrays[place] for place in places]


def _stride(length: Any, slots: Any, reach: jax.Array) -> Any:
    """How far ahead the next checkpoint goes, if `length` turns have to be reversed with so many free `slots`."""
    repeats = jnp.minimum((reach[slots] < length).sum(dtype=jnp.int32), _MOST_REPEATS)
    least = jnp.where(repeats >= 2, reach[slots, jnp.maximum(repeats - 2, 0)], 1)
    return jnp.maximum(length - reach[slots - 1, repeats], least)


def _backwards(
    turn: Callable[[Arrays], Arrays], back: Callable[..., Any], first: Arrays, turns: Any, totals: Any
) -> Any:
    """Apply `back` to `totals` with the state before each turn, from the last to the first."""
    size = sum(array.size * array.dtype.itemsize for array in first)
    slots = min(max(_CHECKPOINT_BYTES // size, _LEAST_CHECKPOINTS), _MOST_CHECKPOINTS)
    # With s free slots, and no turn computed more than r times, C(s + r, r) turns can be reversed.
    reach = np.array([[min(math.comb(s + r, r), 2**31 - 1) for r in range(_MOST_REPEATS + 1)] for s in range(slots)])

    def top_of(stacks: Arrays, top: Any) -> Arrays:
        return [lax.dynamic_index_in_dim(stack, top, keepdims=False, allow_negative_indices=False) for stack in stacks]

    def reverse_one(done: Any, last: tuple[Arrays, Any, Any]) -> tuple[Arrays, Any, Any]:
        stacks, top, sums = last
        wanted = turns - 1 - done

        def push(pile: tuple[Arrays, Any]) -> tuple[tuple[Arrays, Any], Any]:
            *state, place = top_of(*pile)
            stride = _stride(wanted - place + 1, slots - 1 - pile[1], jnp.asarray(reach, jnp.int32))
            later = [*_count_up(stride, lambda _, before: turn(before), state), place + stride]
            put = functools.partial(
                lax.dynamic_update_index_in_dim, index=pile[1] + 1, axis=0, allow_negative_indices=False
            )
            return (list(map(put, pile[0], later)), pile[1] + 1), later[-1] < wanted

        stacks, top = while_loop(push, (stacks, top), top_of(stacks[-1:], top)[0] < wanted)
        return stacks, top - 1, back(top_of(stacks[:-1], top), sums)

    stacks = [jnp.broadcast_to(array, (slots, *array.shape)) for array in (*first, jnp.int32(0))]
    return _count_up(turns, reverse_one, (stacks, jnp.int32(0), totals))[2]
