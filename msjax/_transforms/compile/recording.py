"""A trace that notes operations without running them. It can turn them into a jaxpr, or run them and step aside."""

import collections
import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import jax

from msjax._backend import extend, tracing
from msjax._backend.tracing import Carrier, Flat, Interceptor, for_jax, settled
from msjax._distributed import mesh
from msjax._transforms.compile import rolling
from msjax._transforms.compile.rolling import Step


class Pending(Carrier):
    """The result of an operation that has not run."""

    __slots__ = ()

    def __init__(self, trace: "Recording", aval: Any) -> None:
        self._trace, self.aval, self.array = trace, aval, None


def _kind(operation: Hashable, arrays: Sequence[Any]) -> Hashable:
    avals = [array.aval if type(array) is Pending else jax.typeof(array) for array in arrays]
    return operation, jax.enable_x64.value, *avals


def _is_hashable(params: dict[str, Any]) -> bool:
    try:
        hash(tuple(params.values()))
    except TypeError:
        return False
    return True


def _distinct(array: Any) -> list[Any]:
    return [tracing.distinct(array)]


def _staged(value: Any) -> list[Any]:
    return [jax.numpy.asarray(value)]


class Recording(Interceptor):
    """Unlike with `jax.make_jaxpr`, inputs can be added at any time, even from inside a raw `cond`, `scan` or `jit`."""

    def __init__(self, parent: extend.Trace) -> None:
        super().__init__(parent)
        self._steps: collections.deque[Step] = collections.deque()
        self._traced: dict[Hashable, tuple[Any, Sequence[Any]]] = {}
        self.inputs: list[Pending] = []
        self.given: list[Any] = []
        """The array of each input in the call that is being recorded, where there is such a call."""

    def new_input(self, aval: Any, array: Any = None) -> Pending:
        """A tracer for one more input."""
        value = Pending(self, aval)
        value.array = array if self.passive else None
        self.inputs.append(value)
        self.given.append(array)
        return value

    def _note(
        self, function: Any, is_jitted: bool, arrays: Sequence[Any], avals: Iterable[Any], kind: Hashable = None
    ) -> list[Pending]:
        outputs, inputs = [Pending(self, aval) for aval in avals], list(map(for_jax, arrays))
        self._steps.append(Step(function, is_jitted, jax.enable_x64.value, inputs, outputs, kind or function))
        return outputs

    def execute(self, function: Any, arrays: Sequence[Any]) -> Any:
        if self.passive:
            return tracing.execute(self.parent, function, list(map(settled, arrays)))
        arrays = list(map(for_jax, arrays))
        if (found := self._traced.get(kind := _kind(function, arrays))) is None:
            traced = function.trace(*arrays)
            found = self._traced[kind] = traced.out_tree, traced.jaxpr.out_avals
        return found[0].unflatten(self._note(function, True, arrays, found[1], id(found)))

    def intercept(self, function: Flat, arrays: Sequence[Any]) -> Sequence[Any]:
        if not self.passive:
            with extend.in_trace(self):
                closed = jax.make_jaxpr(function)(*arrays)
            # What the function closed over may be pending too.
            function, arrays = functools.partial(extend.evaluate_open, closed), [*closed.consts, *arrays]
        if not self.passive:  # tracing it may have asked for a value
            return self._note(function, False, arrays, closed.out_avals)
        with extend.in_trace(self.parent):
            return function(*map(for_jax, arrays))

    def process_primitive(self, primitive: Any, tracers: Sequence[Any], params: dict[str, Any], /) -> Any:
        if self.passive:
            return super().process_primitive(primitive, tracers, params)
        with extend.in_trace(self):
            avals, _ = primitive.abstract_eval(*map(jax.typeof, tracers), **params)
        function = tracing.flat_bind(primitive, params)
        kind = _kind((primitive, *params.items()), tracers) if _is_hashable(params) else None
        if primitive.multiple_results:
            return self._note(function, False, tracers, avals, kind)
        return self._note(function, False, tracers, [avals], kind)[0]

    def distinct(self, value: Any) -> Pending:
        return self._note(_distinct, False, [value], [value.aval], _kind(_distinct, [value]))[0]

    def stage_value(self, value: Any) -> Any:
        if self.passive:
            return self.parent.stage_value(for_jax(value))
        return self._note(_staged, False, [value], [jax.typeof(value)], _kind(_staged, [value]))[0]

    def amend(self, function: Callable[..., Any], operands: Sequence[Sequence[Any]]) -> list[Any]:
        """The result of a jitted `function` for each list of operands.

        It is computed as soon as they are, and from there on takes the place of the first operand.
        """
        count = len(self._steps)
        results = [self.execute(function, each) for each in operands]
        earlier, amendments = list(self._steps)[:count], list(self._steps)[count:]
        places = {id(value): place for place, step in enumerate(earlier) for value in step.outputs}
        following = collections.defaultdict(list)
        for step in amendments:
            following[max(places.get(id(value), 0) for value in step.inputs)].append(step)
        replaced: dict[int, Pending] = {}
        self._steps.clear()
        for place, step in enumerate(earlier):
            self._steps.append(step._replace(inputs=[replaced.get(id(value), value) for value in step.inputs]))
            self._steps.extend(following[place])
            replaced.update({id(each.inputs[0]): each.outputs[0] for each in following[place]})
        return results

    def rolled(self, outputs: Sequence[Any], *, with_effects: bool = True) -> rolling.Rolled:
        """The steps so far, with their loops rolled. Without effects, only those that `outputs` depend on."""
        steps = list(self._steps) if with_effects else self._leading_to(outputs)
        # Neither a collective nor the stages of a pipeline can be part of a compiled loop.
        if len(grid.stages) > 1 if (grid := mesh.wide()) else jax.process_count() > 1:
            return steps
        return rolling.rolled(steps, list(map(for_jax, outputs)), set(map(id, self.inputs)))

    def jaxpr(
        self,
        inputs: Sequence[Pending],
        outputs: Sequence[Any],
        *,
        with_effects: bool = True,
        steps: rolling.Rolled | None = None,
    ) -> extend.Jaxpr:
        """What `rolled` gives, or has given as `steps`."""
        items = self.rolled(outputs, with_effects=with_effects) if steps is None else steps

        def replay(*arrays: jax.Array) -> list[jax.Array]:
            return rolling.replay(items, dict(zip(map(id, inputs), arrays, strict=True)), list(map(for_jax, outputs)))

        return jax.make_jaxpr(replay)(*inputs)

    def _leading_to(self, outputs: Sequence[Any]) -> Sequence[Step]:
        needed, steps = set(map(id, outputs)), []
        for step in reversed(self._steps):
            if not needed.isdisjoint(map(id, step.outputs)):
                needed.update(map(id, step.inputs))
                steps.append(step)
        return steps[::-1]

    def stop(self) -> None:
        """Run the steps so far, which gives every tracer its array, and run later operations at once."""
        self.passive = True
        for value, array in zip(self.inputs, self.given, strict=True):
            value.array = array
        while self._steps:  # dropping each step frees the arrays that only it needed
            step = self._steps.popleft()
            results = step.run(self.parent, list(map(settled, step.inputs)))
            for value, array in zip(step.outputs, results, strict=True):
                value.array = array

    def close(self) -> None:
        """Let go of everything, since a tracer that leaks keeps its trace alive."""
        self._steps.clear()
        self.inputs, self.given, self._traced = [], [], {}
        if not self.passive:
            self.invalidate()
