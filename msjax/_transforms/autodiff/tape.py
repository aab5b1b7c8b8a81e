"""The tape: reverse-mode differentiation from one cached forward and one cached backward program for each kernel.

`jax.vjp` would trace every operation anew on each call, and has no way to hook a value after it has been used.
A tape runs its programs in the trace outside it, so it works alike eagerly, on another tape, and in compiled code.
"""

import contextlib
import functools
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import jax
import jax.numpy as jnp

from msjax._backend import extend, tracing
from msjax._backend.eager import deferring
from msjax._backend.eager.held import Held
from msjax._backend.tracing import Carrier, Flat, Interceptor, settled
from msjax._transforms.autodiff import integers, saving, sweeping
from msjax._transforms.autodiff.derivatives import Cotangents as Cotangents, forward_of, linearized, transposed
from msjax._transforms.autodiff.replay import Replay


class Taped(Carrier):
    """An array with its place on a tape."""

    __slots__ = ("index",)

    _trace: "Tape"

    def __init__(self, tape: "Tape", array: Any, index: int) -> None:
        self._trace, self.aval, self.array, self.index = tape, array.aval, array, index


_index_of = operator.attrgetter("index")


@functools.lru_cache(maxsize=1024)
def _jitted(primitive: Any, params: tuple[tuple[str, Any], ...]) -> Callable[..., Any]:
    return jax.jit(tracing.flat_bind(primitive, dict(params)), inline=True)


class Tape(Interceptor):
    """Records the operations on the values that it follows."""

    differentiates = True

    def __init__(self, parent: extend.Trace, is_nested: bool) -> None:
        super().__init__(parent)
        self.is_nested = is_nested
        """Whether another differentiation may be under way outside."""
        self.follows_integers = False
        self._nodes: list[sweeping.Node] = []
        self._hooks: dict[int, list[Callable[[Any], Any]]] = {}
        self._count = 0
        self._routines = 0
        """The number of nodes that only call a routine."""
        self._replay: Replay | None = None

    def follow(self, array: Any) -> Taped:
        """A new value on the tape."""
        self._count += 1
        self.follows_integers |= array.dtype.kind in "iu"
        return Taped(self, array, self._count - 1)

    def follows(self, array: Any) -> bool:
        """Whether `array` is on this tape."""
        return type(array) is Taped and array._trace is self

    def outside(self, array: Any) -> Any:
        """`array` as the trace outside knows it."""
        array = settled(array)
        return array.array if self.follows(array) else array

    def record(self, outputs: Sequence[Any], sources: Sequence[Taped], backward: Any, saved: Any = None) -> list[Taped]:
        """Put `outputs` on the tape. `backward(saved, cotangents)` gives the cotangents of `sources`."""
        followed = list(outputs)
        self._extend(followed, range(len(followed)), sources, backward, saved)
        return followed

    def hook(self, value: Taped, replace: Callable[[Any], Any]) -> None:
        """Pass the whole cotangent of `value` through `replace`."""
        self._hooks.setdefault(value.index, []).append(replace)

    @contextlib.contextmanager
    def replaying(self) -> Iterator[None]:
        """While this lasts, an eager tape computes the residuals of kernels again rather than storing them."""
        if self._replay is not None or self.parent is not extend.EAGER_TRACE:
            yield
            return
        self._replay = replay = Replay()
        try:
            yield
        finally:
            self._replay = None
            replay.end()

    def revalued(self, old: Any, new: Any) -> Any:
        array = tracing.revalued(self.outside(old), new, self.parent)
        return Taped(self, array, old.index) if self.follows(old) else array

    def distinct(self, value: Any) -> Taped:
        return self.record([value.array], [value], lambda _, cotangents: cotangents)[0]

    def _part(self, arrays: Sequence[Any]) -> tuple[list[Any], tuple[int, ...], list[Taped]]:
        """The arrays as the trace outside knows them, the places of those on the tape, and those themselves."""
        plain, places, sources = list(arrays), [], []
        for place, array in enumerate(arrays):
            if type(array) is not Taped or array._trace is not self or self.passive:
                plain[place] = array = array if type(array) is Held else settled(array)
                if type(array) is not Taped or array._trace is not self:
                    continue
            plain[place] = array.array
            places.append(place)
            sources.append(array)
        return plain, tuple(places), sources

    def _extend(
        self, outputs: list[Any], varying: Iterable[int], sources: Sequence[Taped], backward: Any, saved: Any
    ) -> None:
        """Put the `varying` ones of `outputs` on the tape, in their places."""
        first = self._count
        for place in varying:
            outputs[place] = Taped(self, outputs[place], self._count)
            self._count += 1
        self._nodes.append((tuple(map(_index_of, sources)), range(first, self._count), backward, saved))

    def execute(self, function: Callable[..., Any], arrays: Sequence[Any]) -> Any:
        plain, taped, sources = self._part(arrays)
        if not taped:
            return tracing.execute(self.parent, function, plain)
        if self.follows_integers and any(map(integers.is_integer, sources)):
            return self._with_integers(self.execute, function, arrays)
        forward = forward_of(function, taped, self.parent is extend.EAGER_TRACE)
        outputs, fresh, derivative = tracing.execute(self.parent, forward, plain)
        if self._replay is not None and derivative.varying and hasattr(function, "origin"):  # only kernels are pure
            step = self._replay.add(forward, plain, outputs)
            self._extend(outputs, derivative.varying, sources, self._replay.backward, (step, derivative))
        elif derivative.varying:
            residuals = derivative.residuals(plain + outputs + fresh)
            if saving.hooks.pair:
                self._extend(outputs, derivative.varying, sources, *saving.packed(derivative, residuals))
            else:
                self._extend(outputs, derivative.varying, sources, derivative, residuals)
                self._routines += derivative.kernel is not None
        return derivative.result.unflatten(outputs)

    def intercept(self, function: Flat, arrays: Sequence[Any]) -> Sequence[Any]:
        parts, taped, sources = self._part(arrays)
        plain = list(map(tracing.for_jax, parts))
        if self.follows_integers and any(map(integers.is_integer, sources)):
            with extend.in_trace(self.parent):  # JAX may call the function of a custom derivative only once
                closed = jax.make_jaxpr(function)(*plain)
            return self._with_integers(self.intercept, lambda *given: extend.evaluate(closed, given), arrays)
        with extend.in_trace(self.parent):
            if not taped:
                return function(*plain)
            result, linear, varying = linearized(function, plain, taped)
        outputs, inputs = list(result), [source.aval for source in sources]

        def backward(_: None, cotangents: Cotangents) -> Cotangents:
            return list(
                transposed(linear, inputs, cotangents)([tracing.for_jax(c) for c in cotangents if c is not None])
            )

        self._extend(outputs, varying, sources, backward, None)
        return outputs

    def _with_integers(self, run: Callable[..., Any], function: Callable[..., Any], arrays: Sequence[Any]) -> Any:
        """`run` it for the floats on the tape, and then add what the integers there contribute."""
        plain, taped, sources = self._part(arrays)
        whole = {place: source for place, source in zip(taped, sources, strict=True) if integers.is_integer(source)}
        outputs, layout = jax.tree.flatten(run(function, [plain[i] if i in whole else x for i, x in enumerate(arrays)]))
        slopes = integers.slopes_of(function, plain, tuple(whole))
        varying = [outputs[index] for index in slopes.varying]
        passing = [place for place, output in enumerate(varying) if self.follows(output)]

        def backward(_: None, cotangents: Cotangents) -> Cotangents:
            return slopes.backward(plain, instantiated(cotangents, varying)) + [cotangents[place] for place in passing]

        if varying:
            for index in slopes.varying:
                outputs[index] = self.outside(outputs[index])
            self._extend(outputs, slopes.varying, [*whole.values(), *(varying[p] for p in passing)], backward, None)
        return jax.tree.unflatten(layout, outputs)

    def process_primitive(self, primitive: Any, tracers: Sequence[Any], params: dict[str, Any], /) -> Any:
        if primitive is extend.JIT and self.parent is extend.EAGER_TRACE:  # all of `jax.numpy`, and kernels under vmap
            return self.execute(_jitted(primitive, tuple(params.items())), tracers)
        return super().process_primitive(primitive, tracers, params)

    def stage_value(self, value: Any) -> Any:
        return value if isinstance(value, jax.core.Tracer) else self.parent.stage_value(value)

    def finish(self) -> Callable[[Sequence[Any], Cotangents, Sequence[Taped]], Cotangents]:
        """End the tape, and give the function from outputs, their cotangents and some sources to the sources' own.

        That takes the records with it: a Tensor that outlives the tape must not keep all residuals alive.
        """
        nodes, hooks, self._nodes, self._hooks, self.passive = self._nodes, self._hooks, [], {}, True
        is_plain = not hooks and self.parent is extend.EAGER_TRACE and 0 < len(nodes) == self._routines

        def backward(outputs: Sequence[Any], cotangents: Cotangents, sources: Sequence[Taped]) -> Cotangents:
            pairs = zip(outputs, cotangents, strict=True)
            seeds = [(output.index, seed) for output, seed in pairs if seed is not None and self.follows(output)]
            wanted = tuple(map(_index_of, sources))
            if is_plain and extend.current_trace() is extend.EAGER_TRACE and deferring.is_on():
                return sweeping.as_one(nodes, seeds, wanted)
            return sweeping.node_by_node(nodes, seeds, wanted, hooks)

        return backward


def instantiated(cotangents: Cotangents, values: Sequence[Any]) -> list[jax.Array]:
    """`cotangents` with zeros like the `values` in place of `None`."""
    return [
        jnp.zeros(v.shape, v.dtype) if c is None else tracing.for_jax(c)
        for c, v in zip(cotangents, values, strict=True)
    ]
