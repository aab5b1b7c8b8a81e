"""A network as a jaxpr in which each kernel call can still be recognised."""

import contextlib
import inspect
import itertools
import re
import sys
import traceback
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from msjax._backend import comparisons, extend, tracing
from msjax._core import faults
from msjax._core.dispatch import Origin, call
from msjax._core.parameter import Parameter
from msjax._core.scope import Scope, current, graph_code
from msjax._core.tensor import Tensor, wrap
from msjax._export._sizes import in_scope, is_symbolic
from msjax._export._stand_ins import STAND_INS
from msjax._export._unknowns import Unknowns
from msjax._kernels import gather
from msjax._support import errors
from msjax._transforms.compile.bystanders import Bystanders
from msjax._transforms.compile.printer import Printer
from msjax._transforms.compile.recording import Pending, Recording
from msjax._transforms.compile.statements.swapping import compiling_statements
from msjax._transforms.paths import explore
from msjax._transforms.tree import Skeleton, join, pack, split
from msjax.nn import Cell

_BRANCH_ON_SIZE = "a comparison of an unknown size, which `Symbol` can make certain"
_MOST_ATTEMPTS, _MOST_SUSPECTS = 32, 8
_OPERATIONS = ("msjax.nn._", "msjax.ops._")
_LIBRARIES = (*errors.LIBRARIES, np.__path__[0])


class Call(NamedTuple):
    """One call of a kernel, with the name and the line by which the user's code made it."""

    origin: Origin
    name: str
    place: tuple[str, int]
    new_size: str = ""  # the name of the unknown size that it brings about


class Traced(NamedTuple):
    """`jaxpr` maps `parameters` and the inputs to the Tensors of the result and the new values of `written`."""

    jaxpr: extend.Jaxpr
    parameters: list[Parameter]
    written: list[Parameter]
    result: Skeleton
    calls: dict[str, Call]  # by the name of their `jit` equation
    obstacles: list[str]  # what the jaxpr could not take in
    unknowns: Unknowns
    axes: dict[str, tuple[int, int]]  # for the name of an unknown size, the number of its input and its axis


def at(what: str, place: tuple[str, int]) -> str:
    """An obstacle with its place in the user's code."""
    return "{} ({}, line {})".format(what, *place)


def refuse(file_format: str, obstacles: Iterable[str], advice: str = "", cause: BaseException | None = None) -> None:
    """Raise one error that lists the obstacles, if there are any."""
    if listed := "".join(f"\n  - {obstacle}" for obstacle in dict.fromkeys(obstacles)):
        raise NotImplementedError(
            f"The network cannot be exported as {file_format}, because of:{listed}{advice}"
        ) from cause


def _call_of(origin: Origin) -> Call:
    place, frames = errors.caller_line(), traceback.walk_stack(inspect.currentframe())
    *_, (called, _) = itertools.takewhile(lambda pair: (pair[0].f_code.co_filename, pair[1]) != place, frames)
    name = called.f_code.co_name
    return Call(origin, (origin.kernel.__name__ if name.startswith(("_", "<")) else name).rstrip("_"), place)


class _Exporting(Scope):
    """The outermost scope of an export. It notes what cannot be traced and carries on, so that all of it is found."""

    def __init__(self, attempt: "_Attempt", forking: bool) -> None:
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
        self._attempt, self._count = attempt, ""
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
            attempt, self._count = self._attempt, f"count_{len(self._selections)}"
            attempt.unknowns = attempt.unknowns.with_count(self._count)
            self._selections[id(array)] = (
                array,
                call(gather.argwhere, tensor, count=attempt.size(self._count))._stored(),
            )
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


class _Attempt:
    """One trace, for what is known of the sizes. It has either a `traced` network or an `error`."""

    def __init__(self, job: "_Job", unknowns: Unknowns, *, forking: bool = False) -> None:
        self.unknowns, self.sizes = unknowns, unknowns.new_scope()
        self.unequal: list[Any] = []
        self.last_bound = ""
        """If nothing has been found unequal since."""
        self.assumed: dict[str, None] = {}
        self.asked: dict[str, None] = {}
        """The bounds that the user's own comparisons were answered with."""
        self.scope = _Exporting(self, forking)
        self.traced: Traced | None = None
        self.error: BaseException | None = None
        try:
            with comparisons.listening(self.sizes, self):
                self.traced = self._trace(job)
        except (Exception, errors.Uncompilable) as error:
            self.error = error

    def size(self, name: str) -> Any:
        """An unknown size as JAX's."""
        return in_scope(self.unknowns.formulas[name], self.sizes)

    def found_unequal(self, difference: Any, by_user: bool) -> None:
        """Note it, in case the trace fails for that."""
        self.unequal.append(difference)
        self.last_bound = ""
        if by_user:
            self.scope.branches.append(at(_BRANCH_ON_SIZE, errors.caller_line()))

    def is_not_negative(self, size: Any, by_user: bool) -> bool:
        """Answer as for usual sizes. The file then refuses the sizes that have the other answer."""
        answer = self.unknowns.assuming(*self.assumed).usual_value(size) >= 0
        self.last_bound = str(size if answer else -size - 1)
        (self.asked if by_user else self.assumed)[self.last_bound] = None
        if by_user:
            self.scope.branches.append(at(_BRANCH_ON_SIZE, errors.caller_line()))
        return answer

    def _trace(self, job: "_Job") -> Traced:
        scope = self.scope
        shapes = [list(leaf.shape) for leaf in job.leaves]
        for name, (number, axis) in job.axes.items():
            shapes[number][axis] = self.size(name)
        avals = (jax.core.ShapedArray(s, leaf.dtype.dtype) for s, leaf in zip(shapes, job.leaves, strict=True))
        arguments = list(map(scope.recording.new_input, avals))
        with extend.in_trace(scope.recording), scope.entered(), graph_code():
            scope.attributes.update({(id(cell), "training"): False for cell in job.evaluated})
            result = explore(scope, lambda: job.net(*join(job.skeleton, map(wrap, arguments))))
            result = pack(jax.tree.map(_size_as_tensor, result, is_leaf=lambda node: isinstance(node, Tensor)))
            scope.note_lost_changes()
            written = [tensor for tensor in scope.written if isinstance(tensor, Parameter)]
            outputs = result.arrays + [scope.values[parameter] for parameter in written]
        with scope.wide():
            jaxpr = scope.recording.jaxpr([*scope.parameters.values(), *arguments], outputs)
        state = list(scope.parameters), written
        unknowns, obstacles = self.unknowns.assuming(*self.assumed), scope.found + scope.branches
        return Traced(jaxpr, *state, result.skeleton, scope.calls, obstacles, unknowns, job.axes)

    def narrowed(self) -> Unknowns | None:
        """What may let the next trace get further than this one, which has failed."""
        if self.last_bound and self.error is not None:
            return self.unknowns.assuming(f"-1 - ({self.last_bound})")
        options = map(self.unknowns.equating, self.unequal[: -_MOST_SUSPECTS - 1 : -1])
        return next(filter(None, options), None)


def _size_as_tensor(value: Any) -> Any:
    return Tensor(value) if is_symbolic(value) else value


class _Job:
    """A network and its inputs, traced until nothing more is to be learnt."""

    def __init__(self, net: Callable[..., Any], inputs: Sequence[Any], names: Sequence[str], evaluating: bool) -> None:
        self.net, (self.leaves, self.skeleton) = net, split(tuple(inputs))
        self.evaluated = [cell for _, cell in net.cells_and_names()] if evaluating and isinstance(net, Cell) else []
        self.axes: dict[str, tuple[int, int]] = {}
        symbols = {}
        for number, (leaf, name) in enumerate(zip(self.leaves, names, strict=True)):
            is_usable = re.fullmatch(r"(?!count|actual)[a-z]\w*", name, re.ASCII) and names.count(name) == 1
            for axis in (axis for axis, size in enumerate(leaf.shape) if size == -1):
                label = f"{name if is_usable else f'input{number}'}_{axis}"
                self.axes[label], symbols[label] = (number, axis), (leaf._peek().symbols or {axis: None})[axis]
        self.unknowns = Unknowns.of(symbols)

    def attempt(self, unknowns: Unknowns, *, forking: bool = False) -> _Attempt:
        """The first trace that succeeds, or the last that has taught something."""
        attempts = [_Attempt(self, unknowns, forking=forking)]
        while attempts[-1].error is not None or attempts[-1].scope.has_decided:
            if len(attempts) == _MOST_ATTEMPTS or (narrower := attempts[-1].narrowed()) is None:
                return next((attempt for attempt in attempts if attempt.traced), attempts[-1])
            attempts.append(_Attempt(self, narrower, forking=forking))
        return attempts[-1]

    def best(self) -> _Attempt:
        """A trace without branches on sizes or on values, if they can be done away with."""
        attempt = self.attempt(self.unknowns)
        while attempt.asked and attempt.traced:  # a comparison whose other side raises only checks the input
            bound = next(iter(attempt.asked))
            if _Attempt(self, attempt.unknowns.assuming(f"-1 - ({bound})")).error is None:
                break
            if bound in (attempt := self.attempt(attempt.unknowns.assuming(bound))).asked:
                break
        if attempt.scope.has_decided and (forked := self.attempt(attempt.unknowns, forking=True)).traced:
            return forked
        return attempt


@contextlib.contextmanager
def _symbolic_lengths(functions: Iterable[types.FunctionType]) -> Iterator[None]:
    """Python's own `len` takes nothing but a number from `__len__`, so modules get another for a while."""

    def length(value: Any, /) -> Any:
        return value.shape[0] if isinstance(value, Tensor) and value.ndim else len(value)

    namespaces = [function.__globals__ for function in functions]
    namespaces += [vars(module) for name, module in list(sys.modules.items()) if name.startswith(_OPERATIONS)]
    try:
        for namespace in namespaces:
            namespace.setdefault("len", length)
        yield
    finally:
        for namespace in namespaces:
            if namespace.get("len") is length:
                del namespace["len"]


def trace(net: Callable[..., Any], inputs: Sequence[Any], names: Sequence[str], file_format: str) -> Traced:
    """Trace `net`, whose Tensors have these `names`. For all formats but MindIR it is in evaluation mode."""
    faults.raise_pending()
    job, functions = _Job(net, inputs, names, file_format != "MINDIR"), Bystanders(net).functions
    with compiling_statements(functions), _symbolic_lengths(functions) if job.axes else contextlib.nullcontext():
        attempt = job.best()
        if attempt.traced and attempt.assumed and file_format == "STABLEHLO":  # it checks what its scope holds
            attempt = job.attempt(attempt.traced.unknowns, forking=attempt.scope.is_forking)
    if attempt.traced:
        return attempt.traced
    error, found = attempt.error, attempt.scope.found
    assert error is not None
    place = _own_line(error)
    if isinstance(error, errors.Uncompilable):
        refuse(file_format, [*found, at(str(error), place)])
    refuse(file_format, found, "\nThe code after the last of these could not be examined.")  # it ran on made-up values
    if job.axes and _is_for_want_of_a_number(error):
        refuse(file_format, [at("code that needs an unknown size as a number", place)], cause=error)
    raise error


def _own_line(error: BaseException) -> tuple[str, int]:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)]
    return (own[-1].filename, own[-1].lineno or 0) if own else errors.caller_line()


def _is_for_want_of_a_number(error: BaseException) -> bool:
    kinds = jax.errors.InconclusiveDimensionOperation | jax.errors.ConcretizationTypeError
    return isinstance(error, kinds) or any(word in str(error) for word in ("_DimExpr", "ymbolic dimension"))
