"""The scope of an export, in which each kernel call gets a name by which it can be recognised."""

import contextlib
import inspect
import itertools
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np

from msjax._backend import extend, tracing
from msjax._core.dispatch import Origin, call
from msjax._core.parameter import Parameter
from msjax._core.scope import Scope, current
from msjax._core.tensor import Tensor, wrap
from msjax._export._stand_ins import STAND_INS
from msjax._kernels import gather
from msjax._support import errors
from msjax._transforms.compile.printer import Printer
from msjax._transforms.compile.recording import Pending, Recording
from msjax._transforms.tree import split


class Call(NamedTuple):
    """One call of a kernel, with the name and the line by which the user's code made it."""

    origin: Origin
    name: str
    place: tuple[str, int]
    new_size: str = ""  # the name of the unknown size that it brings about


def at(what: str, place: tuple[str, int]) -> str:
    """An obstacle with its place in the user's code."""
    return "{} ({}, line {})".format(what, *place)


def _call_of(origin: Origin) -> Call:
    place, frames = errors.caller_line(), traceback.walk_stack(inspect.currentframe())
    *_, (called, _) = itertools.takewhile(lambda pair: (pair[0].f_code.co_filename, pair[1]) != place, frames)
    name = called.f_code.co_name
    return Call(origin, (origin.kernel.__name__ if name.startswith(("_", "<")) else name).rstrip("_"), place)


class Exporting(Scope):
    """The outermost scope of an export. It notes what cannot be traced and carries on, so that all of it is found."""

    def __init__(self, new_size: Callable[[str], Any], forking: bool) -> None:
        super().__init__(current())
        # An abstract scope forks at a condition that is in no statement, but it stops at the first obstacle.
        self.abstract, self.has_fallback, self.capture, self.printer = forking, True, self, Printer()
        self.is_forking, self.has_decided, self.operations = forking, False, 0
        self.carries_faults, self.is_recording, self.recording = False, True, Recording(extend.current_trace())
        self.parameters: dict[Parameter, Pending] = {}  # those that were read
        self.calls: dict[str, Call] = {}
        self.found: list[str] = []
        self.branches: list[str] = []  # those on sizes
        self.obstacles: dict[tuple[str, int], str] = {}  # by line, why a statement could not be compiled
        self.consulted: set[tuple[int, str]] = set()
        self._answers: dict[tuple[str, int], bool] = {}
        self._new_size, self._count = new_size, ""
        self._selections: dict[int, tuple[Any, Any]] = {}

    def noted(self, function: Callable[..., Any], scope: Scope) -> Callable[..., Any]:
        """A kernel under a name of its own, unless a transform will turn it into something else."""
        if (origin := getattr(function, "origin", None)) is None or scope.transforms or scope.narrow:
            return function

        def named(*values: jax.Array) -> Any:
            if origin.kernel not in STAND_INS:
                return function(*values)
            return STAND_INS[origin.kernel](*origin.operands(values, lambda x, to: x.astype(to)), **origin.settings)

        named.__name__ = f"kernel {len(self.calls)}"
        self.calls[named.__name__], self._count = _call_of(origin)._replace(new_size=self._count), ""
        return jax.jit(named)

    def nonzero_rows(self, tensor: Tensor, scope: Scope) -> Tensor | None:
        """Their number is one more unknown size."""
        if scope.transforms or scope.narrow or tracing.known(array := tensor._stored()) is not None:
            return None
        if id(array) not in self._selections:
            self._count = f"count_{len(self._selections)}"
            rows = call(gather.argwhere, tensor, count=self._new_size(self._count))
            self._selections[id(array)] = array, rows._stored()
        return wrap(self._selections[id(array)][1])

    def looking_ahead(self) -> contextlib.AbstractContextManager[None]:
        """Code that may never run is traced like any other."""
        return contextlib.nullcontext()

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

    def decide(self, tensor: Tensor) -> bool:
        place = errors.caller_line()
        reason = f", where {self.obstacles[place]}" if place in self.obstacles else ""
        self.found.append(at(f"an `if` or `while` on a Tensor's value{reason}", place))
        self.has_decided = True
        self._answers[place] = not self._answers.get(place, True)  # any loop ends on one of the two answers
        return self._answers[place]

    def unknown(self, tensor: Tensor, reason: str) -> np.ndarray:
        self.found.append(at(reason, errors.caller_line()))
        return np.ones(tensor.shape, tensor.dtype.dtype)

    def note_lost_changes(self) -> None:
        """Add the changes to state that no file can hold. Random keys are left to the operations that use them."""
        for tensor in self.written:
            if not isinstance(tensor, Parameter) and (tensor.dtype.dtype, tensor.shape) != (np.uint32, (2,)):
                self.found.append("a change to a Tensor that outlives the call and is not a Parameter")
        for key, owner in self.assigned.items():
            if key in self.consulted and split(self.attributes[key], keep_parameters=True)[0]:
                self.found.append(f"a change to {type(owner).__name__}.{key[1]}, which is not a Parameter")
