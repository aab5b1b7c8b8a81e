"""Running a function under differentiation: on the eager tape where that will do, and otherwise under JAX."""

import contextlib
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax

from msjax._core.scope import ROOT, Scope, current
from msjax._core.taped import LeftTheTape, untaped
from msjax._core.tensor import Tensor, wrap
from msjax._transforms.lift import Changes
from msjax._transforms.paths import run_in
from msjax._transforms.tape import Cotangents, Tape
from msjax._transforms.tree import Packed

Body = Callable[[list[Tensor]], Any]
"""The function to differentiate. It takes a Tensor for each input, and closes over the weights."""
Select = Callable[[Packed], list[Any]]
"""Picks the arrays of a result that are differentiated."""

_untapeable: weakref.WeakSet[Any] = weakref.WeakSet()


class Linearized(NamedTuple):
    """A result, and the map from cotangents of its selected arrays to those of the inputs and weights."""

    result: Packed
    pull: Callable[[list[jax.Array]], Cotangents]


def untaped_scope() -> Scope:
    """The current scope, for a transform that works through JAX. The tape cannot follow into one."""
    scope = current()
    if isinstance(scope, Tape):
        raise LeftTheTape
    return scope


def _with_inputs(body: Body, inputs: Sequence[Tensor], arrays: Sequence[Any]) -> Any:
    """Call `body` on new Tensors of `arrays`. What it writes to them in place reaches `inputs`."""
    boxes = [wrap(array) for array in arrays]
    result = body(boxes)
    for tensor, box, array in zip(inputs, boxes, arrays, strict=True):
        if box._array is not array:
            tensor._write(box._read())
    return result


def _run(scope: Scope, body: Body, inputs: Sequence[Tensor], weights: Sequence[Tensor], arrays: Sequence[Any]) -> Any:
    bound = zip(weights, arrays[len(inputs) :], strict=True)
    return run_in(scope, lambda: _with_inputs(body, inputs, arrays[: len(inputs)]), bound)


def through_jax(
    body: Body, inputs: Sequence[Tensor], weights: Sequence[Tensor], select: Select, *, reverse: bool
) -> tuple[Callable[..., tuple[list[Any], tuple[Packed, Changes]]], list[Any]]:
    """`body` as a function of arrays for a JAX derivative with `has_aux`, and the arrays at which to take it."""
    outer = untaped_scope()
    scope = Scope(outer)
    scope.differentiating, scope.no_grad = reverse or outer.differentiating, False

    def forward(*arrays: jax.Array) -> tuple[list[Any], tuple[Packed, Changes]]:
        result, changes = _run(scope, body, inputs, weights, arrays)
        return select(result), (result, changes)

    return forward, [tensor._read(outer) for tensor in (*inputs, *weights)]


def _under_vjp(body: Body, inputs: Sequence[Tensor], weights: Sequence[Tensor], select: Select) -> Linearized:
    forward, primals = through_jax(body, inputs, weights, select, reverse=True)
    outer = current()
    detach = jax.lax.stop_gradient if outer.no_grad else lambda tree: tree
    with outer.wide():
        differentiate: Any = jax.vjp  # its annotations leave out the third result
        _, vjp, (result, changes) = differentiate(forward, *primals, has_aux=True)
        result = detach(result)
    changes.apply()

    def pull(cotangents: list[jax.Array]) -> Cotangents:
        with current().wide():
            return list(detach(vjp(cotangents)))

    return Linearized(result, pull)


def _on_tape(body: Body, inputs: Sequence[Tensor], weights: Sequence[Tensor], select: Select) -> Linearized:
    tape = Tape(ROOT)
    sources = [tape.follow(tensor._read(ROOT)) for tensor in (*inputs, *weights)]
    try:
        result, changes = _run(tape, body, inputs, weights, sources)
    finally:
        backward = tape.take_backward_pass()
    outputs = select(result)
    for arrays in (result.arrays, changes.values, *(attribute.arrays for attribute in changes.attributes)):
        arrays[:] = map(untaped, arrays)
    changes.apply()

    def pull(cotangents: list[jax.Array]) -> Cotangents:
        with current().wide():
            return backward(outputs, cotangents, sources)

    return Linearized(result, pull)


def linearize(
    body: Body, inputs: Sequence[Tensor], weights: Sequence[Tensor], select: Select, origin: Any
) -> Linearized:
    """Run `body` for reverse mode. `origin` is the user's function, by which one that left the tape is remembered."""
    origin = getattr(origin, "__code__", origin)
    if current() is ROOT and origin not in _untapeable:
        try:
            return _on_tape(body, inputs, weights, select)
        except LeftTheTape:
            with contextlib.suppress(TypeError):  # it cannot be weakly referenced
                _untapeable.add(origin)
    return _under_vjp(body, inputs, weights, select)


@contextlib.contextmanager
def no_grad() -> Iterator[None]:
    """A context, or a decorator when called, in which the results of operations are constants to differentiation."""
    scope = current()
    before, scope.no_grad = scope.no_grad, scope is not ROOT
    try:
        yield
    finally:
        scope.no_grad = before
