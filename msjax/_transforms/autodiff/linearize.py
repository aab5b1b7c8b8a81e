"""Running a function under differentiation: on a tape, or for forward mode and Jacobians under JAX."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import jax

from msjax._backend import extend, tracing
from msjax._backend.eager import deferring, repeats, running
from msjax._backend.eager.held import Held
from msjax._backend.eager.routines import Family, Routine
from msjax._core import dtypes, faults
from msjax._core.parameter import Parameter
from msjax._core.scope import MISSING, ROOT, Scope, current, thread
from msjax._core.tensor import Tensor, wrap
from msjax._core.tracked import clock, set_attribute
from msjax._transforms.autodiff.tape import Cotangents, Tape, Taped
from msjax._transforms.lift import Changes
from msjax._transforms.paths import explore, run_in
from msjax._transforms.tree import Packed, split

Body = Callable[[list[Tensor]], Any]
"""The function to differentiate. It takes a Tensor for each input, and closes over the weights."""
Select = Callable[[Packed], list[Any]]
"""Picks the arrays of a result that are differentiated."""


def is_differentiable(value: Any) -> bool:
    """Whether a Tensor or array has a floating-point or complex dtype."""
    return dtypes.is_inexact((value._peek() if isinstance(value, Tensor) else value).dtype)


def can_be_followed(value: Any) -> bool:
    """Whether a Tensor or array holds numbers. The tape differentiates by integers too."""
    return (value._peek() if isinstance(value, Tensor) else value).dtype.kind != "b"


class _Derivative(Scope):
    starts_derivative = True

    def __init__(self, parent: Scope, *, reverse: bool) -> None:
        super().__init__(parent)
        self.no_grad = False
        self.transforms += ("reverse" if reverse else "forward",)


class _Taping(_Derivative):
    """With `follows_weights`, it puts each trainable Parameter on the tape when that is first read."""

    def __init__(self, parent: Scope, follows_weights: bool) -> None:
        super().__init__(parent, reverse=True)
        self.tape = Tape(tracing.active(extend.current_trace()), bool(parent.differentiating) or parent.narrow)
        self.is_eager = self.tape.parent is extend.EAGER_TRACE or parent.is_eager
        self.sees_attributes = parent.sees_attributes or not self.is_eager
        self.sources: dict[Tensor, Taped] = {}
        self._follows_weights = follows_weights
        self._replaced: list[tuple[object, str, Any]] = []

    def assign(self, owner: object, name: str, value: Any) -> None:
        if self.sees_attributes:
            super().assign(owner, name, value)
        else:
            self._replaced.append((owner, name, vars(owner).get(name, MISSING)))
            self.parent.assign(owner, name, value)

    def end(self, *, has_failed: bool) -> None:
        """Forget the sources. After an error, the attributes that were assigned at once get their old values."""
        for owner, name, value in reversed(self._replaced) if has_failed else ():
            clock.time += 1
            vars(owner).pop(name, None) if value is MISSING else vars(owner).update({name: value})
        self.sources, self._replaced = {}, []

    def discover(self, tensor: Tensor) -> Any:
        array = super().discover(tensor)
        if self._follows_weights and isinstance(tensor, Parameter) and tensor.requires_grad and can_be_followed(array):
            return self.follow(tensor, array)
        return array

    def follow(self, tensor: Tensor, array: Any) -> Taped:
        self.values[tensor] = self.sources[tensor] = self.tape.follow(array)
        if isinstance(tensor, Parameter):
            deferring.note_weight(array.size)
        return self.values[tensor]


def _with_inputs(body: Body, inputs: Sequence[Tensor], boxes: list[Tensor]) -> Any:
    """Call `body` on Tensors that stand for `inputs`. What it writes to them in place reaches those."""
    arrays = [box._array for box in boxes]
    result = body(boxes)
    for tensor, box, array in zip(inputs, boxes, arrays, strict=True):
        if box._array is not array:
            tensor._write(box._stored())
    return result


def _unless_faulty(flag: jax.Array, *arrays: jax.Array) -> list[jax.Array]:
    return [faults.unless_faulty(new, old, flag) for new, old in zip(arrays[::2], arrays[1::2], strict=True)]


_guarded = Routine(Family("unless_faulty", lambda _: _unless_faulty))


def _as_state(written: dict[Tensor, Any]) -> dict[Tensor, Any]:
    """What an outermost pass has written, as it is kept. If a check may yet fail, statistics depend on that."""
    new: dict[Tensor, Any] = {tensor: array for tensor, array in written.items() if isinstance(tensor, Parameter)}
    pairs = {tensor: (array, tensor._array) for tensor, array in new.items() if array.aval == tensor._array.aval}
    if pairs and type(flag := written.get(faults.FLAG)) is Held:
        with ROOT.wide():
            guarded = running.run(_guarded, [flag, *itertools.chain.from_iterable(pairs.values())])
        new.update(zip(pairs, guarded, strict=True))
    new |= {t: a for t, a in written.items() if t not in new and t is not faults.FLAG and deferring.is_deferred(a)}
    return written | {tensor: deferring.as_state(array, tensor._array) for tensor, array in new.items()}


class Pass:
    """A call of `body`, recorded for its gradients.

    Every use of one of the `sources` counts, however the code came by the Tensor. Of the `inputs` only the uses count
    that go through what `body` is given for them.
    """

    def __init__(
        self, body: Body, inputs: Sequence[Tensor], sources: Iterable[Tensor], *, with_all_weights: bool = False
    ) -> None:
        repeats.begin_training()
        scope = _Taping(current(), with_all_weights)
        self.is_eager = scope.is_eager
        with self._step(begins=True):
            self._record(scope, body, inputs, sources)

    def _step(self, *, begins: bool) -> contextlib.AbstractContextManager[None]:
        return deferring.step(begins=begins) if self.is_eager else contextlib.nullcontext()

    def _record(self, scope: _Taping, body: Body, inputs: Sequence[Tensor], sources: Iterable[Tensor]) -> None:
        outer, tape = scope.parent, scope.tape
        read = tracing.constant if outer.no_grad else tracing.settled
        self.inputs = [tape.follow(read(tensor._stored(outer))) for tensor in inputs]
        for tensor in dict.fromkeys(sources):
            scope.follow(tensor, read(tensor._stored(outer)))
        self.sources = scope.sources
        written = None
        try:
            with extend.in_trace(tape), scope.entered():
                self.result = explore(scope, lambda: _with_inputs(body, inputs, list(map(wrap, self.inputs))))
                leaves = split(self.result)[0]
                self.outputs = [tracing.settled(leaf._stored()) for leaf in leaves]
                """The arrays of the result, as they were when the call ended."""
                self.counted = [is_differentiable(output) or tape.follows(output) for output in self.outputs]
                """Which of them take a sensitivity."""
                written = {tensor: scope.values[tensor] for tensor in scope.written}
                assigned = [(owner, key[1], scope.attributes[key]) for key, owner in scope.assigned.items()]
        finally:
            self._backward = tape.finish()
            scope.end(has_failed=written is None)
        written = {tensor: tracing.settled(array) for tensor, array in written.items()}
        Changes.of_tensors(_as_state(written) if outer is ROOT else written).apply()
        for owner, name, value in assigned:
            set_attribute(owner, name, value)
        for leaf in leaves:
            if leaf._home.serial >= scope.serial:
                leaf._array = read(tracing.settled(leaf._array))

    def pull(self, outputs: Sequence[Any], cotangents: Cotangents, sources: Sequence[Taped]) -> Cotangents:
        """The cotangents of `sources`, from those of some of the `outputs`."""
        scope = current()
        with scope.wide(), self._step(begins=False):
            found = self._backward(outputs, cotangents, sources)
        if scope is ROOT:
            repeats.end_pass()
            faults.raise_overdue()
        return [each if each is None or not scope.no_grad else tracing.constant(each) for each in found]


def through_jax(
    body: Body, inputs: Sequence[Tensor], select: Select, *, reverse: bool
) -> tuple[Callable[..., tuple[list[Any], tuple[Packed, Changes]]], list[Any]]:
    """`body` as a function of arrays for a JAX derivative with `has_aux`, and the arrays at which to take it."""
    outer = current()
    scope = _Derivative(outer, reverse=reverse)

    def forward(*arrays: jax.Array) -> tuple[list[Any], tuple[Packed, Changes]]:
        result, changes = run_in(scope, lambda: _with_inputs(body, inputs, list(map(wrap, arrays))))
        return select(result), (result, changes)

    return forward, [tensor._read(outer) for tensor in inputs]


def set_recording(records: bool) -> None:
    """Say whether differentiation follows the operations from here on."""
    scope = current()
    scope.no_grad, thread.records_calls = not records and scope is not ROOT, records


@contextlib.contextmanager
def no_grad() -> Iterator[None]:
    """A context, or a decorator when called, in which the results of operations are constants to differentiation.

    Examples:
        >>> def scaled(x):
        ...     with ms.no_grad():
        ...         factor = x * 1
        ...     return x * factor
        >>> print(ms.grad(scaled)(Tensor(3.0)))
        3.0
    """
    scope = current()
    before = scope.no_grad, thread.records_calls
    set_recording(False)
    try:
        yield
    finally:
        scope.no_grad, thread.records_calls = before
