"""A network as a jaxpr in which each kernel call can still be recognised."""

import inspect
import itertools
import traceback
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from msjax._backend import extend
from msjax._core import faults
from msjax._core.dispatch import Origin
from msjax._core.parameter import Parameter
from msjax._core.scope import Scope, current, graph_code
from msjax._core.tensor import Tensor, wrap
from msjax._export import _batch
from msjax._support import errors
from msjax._transforms.compile.printer import Printer
from msjax._transforms.compile.recording import Pending, Recording
from msjax._transforms.paths import explore
from msjax._transforms.tree import Skeleton, join, pack, split
from msjax.nn import Cell


class Call(NamedTuple):
    """One call of a kernel, with the name and the line by which the user's code made it."""

    origin: Origin
    name: str
    place: tuple[str, int]


class Traced(NamedTuple):
    """`jaxpr` maps `parameters` and the inputs to the Tensors of the result and the new values of `written`."""

    jaxpr: extend.Jaxpr
    parameters: list[Parameter]
    written: list[Parameter]
    result: Skeleton
    calls: dict[str, Call]  # by the name of their `jit` equation
    obstacles: list[str]  # what the jaxpr could not take in


def at(what: str, place: tuple[str, int]) -> str:
    """An obstacle with its place in the user's code."""
    return "{} ({}, line {})".format(what, *place)


def refuse(file_format: str, obstacles: Iterable[str], advice: str = "") -> None:
    """Raise one error that lists the obstacles, if there are any."""
    if listed := "".join(f"\n  - {obstacle}" for obstacle in dict.fromkeys(obstacles)):
        raise NotImplementedError(f"The network cannot be exported as {file_format}, because of:{listed}{advice}")


def _call_of(origin: Origin) -> Call:
    place, frames = errors.caller_line(), traceback.walk_stack(inspect.currentframe())
    *_, (called, _) = itertools.takewhile(lambda pair: (pair[0].f_code.co_filename, pair[1]) != place, frames)
    name = called.f_code.co_name
    return Call(origin, (origin.kernel.__name__ if name.startswith(("_", "<")) else name).rstrip("_"), place)


class _Exporting(Scope):
    """The outermost scope of an export. It notes what cannot be traced and carries on, so that all of it is found."""

    def __init__(self, branching: bool) -> None:
        super().__init__(current())
        # Only an abstract scope forks on conditions. Otherwise all code stays in this one, and reaches `execute`.
        self.abstract, self.has_fallback, self.capture, self.printer = branching, True, self, Printer()
        self.carries_faults, self.is_recording, self.recording = False, True, Recording(extend.current_trace())
        self.parameters: dict[Parameter, Pending] = {}  # those that were read
        self.calls: dict[str, Call] = {}
        self.obstacles: list[str] = []
        self.consulted: set[tuple[int, str]] = set()
        self._answers: dict[tuple[str, int], bool] = {}

    def count_operation(self) -> None:
        """Nothing is compiled, so there is no budget."""

    def allow_python_backward(self) -> None:
        """Nothing outside differentiates an export."""

    def watch(self, owner: object, name: str) -> None:
        """An export is not used again."""

    def stop(self, reason: str, place: tuple[str, int] | None = None, *, is_for_shape: bool = False) -> None:
        """There are no values to go on with."""
        raise errors.Uncompilable(reason)

    def choose(self, tensor: Tensor) -> bool:
        """A scope inside this one asks as this one does."""
        return self.decide(tensor)

    def discover(self, tensor: Tensor) -> Any:
        if not isinstance(tensor, Parameter):
            return super().discover(tensor)
        if tensor not in self.parameters:
            self.parameters[tensor] = self.recording.new_input(super().discover(tensor).aval)
        return self.parameters[tensor]

    def discover_attribute(self, owner: object, name: str) -> Any:
        self.consulted.add((id(owner), name))
        return super().discover_attribute(owner, name)

    def execute(self, function: Callable[..., Any], arrays: Sequence[Any]) -> Any:
        if not hasattr(function, "origin"):
            return super().execute(function, arrays)

        def named(*values: jax.Array) -> Any:
            return function(*values)

        named.__name__ = f"kernel {len(self.calls)}"
        self.calls[named.__name__] = _call_of(function.origin)
        return super().execute(jax.jit(named), arrays)

    def decide(self, tensor: Tensor) -> bool:
        place = errors.caller_line()
        self.obstacles.append(at("an `if` or `while` on a Tensor's value", place))
        self._answers[place] = not self._answers.get(place, True)  # any loop ends on one of the two answers
        return self._answers[place]

    def unknown(self, tensor: Tensor, reason: str) -> np.ndarray:
        self.obstacles.append(at(reason, errors.caller_line()))
        return np.ones(tensor.shape, tensor.dtype.dtype)

    def note_lost_changes(self) -> None:
        """Add the changes to state that no file can hold. Random keys are left to the operations that use them."""
        for tensor in self.written:
            if not isinstance(tensor, Parameter) and (tensor.dtype.dtype, tensor.shape) != (np.uint32, (2,)):
                self.obstacles.append("a change to a Tensor that outlives the call and is not a Parameter")
        for key, owner in self.assigned.items():
            if key in self.consulted and split(self.attributes[key], keep_parameters=True)[0]:
                self.obstacles.append(f"a change to {type(owner).__name__}.{key[1]}, which is not a Parameter")


def trace(
    net: Callable[..., Any], inputs: Sequence[Any], file_format: str, *, evaluating: bool, branching: bool
) -> Traced:
    """Trace `net`. With `evaluating` it is in evaluation mode, and with `branching` an `if` becomes a `lax.cond`."""
    faults.raise_pending()
    leaves, skeleton = split(tuple(inputs))
    cells = [cell for _, cell in net.cells_and_names()] if evaluating and isinstance(net, Cell) else []

    def at_size(batch: int) -> Traced:
        scope = _Exporting(branching)
        shapes = [tuple(batch if size == -1 else size for size in leaf.shape) for leaf in leaves]
        avals = [jax.core.ShapedArray(shape, leaf.dtype.dtype) for shape, leaf in zip(shapes, leaves, strict=True)]
        arguments = list(map(scope.recording.new_input, avals))
        try:
            with extend.in_trace(scope.recording), scope.entered(), graph_code():
                scope.attributes.update({(id(cell), "training"): False for cell in cells})
                result = pack(explore(scope, lambda: net(*join(skeleton, map(wrap, arguments)))))
                scope.note_lost_changes()
                written = [tensor for tensor in scope.written if isinstance(tensor, Parameter)]
                outputs = result.arrays + [scope.values[parameter] for parameter in written]
        except errors.Uncompilable as error:
            refuse(file_format, [*scope.obstacles, at(str(error), errors.user_line(error) or errors.caller_line())])
        except Exception:  # after an obstacle the code runs on made-up values
            refuse(file_format, scope.obstacles, "\nThe code after the last of these could not be examined.")
            raise
        with scope.wide():
            jaxpr = scope.recording.jaxpr([*scope.parameters.values(), *arguments], outputs)
        return Traced(jaxpr, list(scope.parameters), written, result.skeleton, scope.calls, scope.obstacles)

    traced = at_size(_batch.SIZES[0])
    if traced.obstacles or not any(-1 in leaf.shape for leaf in leaves):
        return traced
    others = [at_size(size) for size in _batch.SIZES[1:]]
    try:
        if any(other.result != traced.result for other in others):
            raise _batch.Irregular
        return traced._replace(jaxpr=_batch.generalize([traced.jaxpr, *(other.jaxpr for other in others)]))
    except _batch.Irregular as error:
        call = traced.calls.get(error.equation)
        what = "code that depends on the unknown size in another way than k * size + c"
        return traced._replace(obstacles=[at(what, call.place) if call else what])
