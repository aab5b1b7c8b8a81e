"""A network as a jaxpr, traced again until its unknown sizes fit together."""

import contextlib
import re
import sys
import traceback
import types
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from msjax._backend import comparisons, extend
from msjax._core import faults
from msjax._core.parameter import Parameter
from msjax._core.scope import graph_code
from msjax._core.tensor import Tensor, wrap
from msjax._export._scope import Call, Exporting, at
from msjax._export._sizes import in_scope, is_symbolic
from msjax._export._unknowns import Unknowns
from msjax._support import errors
from msjax._transforms.compile.bystanders import Bystanders
from msjax._transforms.compile.statements.swapping import compiling_statements
from msjax._transforms.paths import explore
from msjax._transforms.tree import Skeleton, join, pack, split
from msjax.nn import Cell

_BRANCH_ON_SIZE = "a comparison of an unknown size, which `Symbol` can make certain"
_MOST_ATTEMPTS, _MOST_SUSPECTS = 32, 8
_OPERATIONS = ("msjax.nn._", "msjax.ops._")
_LIBRARIES = (*errors.LIBRARIES, np.__path__[0])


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


def refuse(file_format: str, obstacles: Iterable[str], advice: str = "", cause: BaseException | None = None) -> None:
    """Raise one error that lists the obstacles, if there are any."""
    if listed := "".join(f"\n  - {obstacle}" for obstacle in dict.fromkeys(obstacles)):
        raise NotImplementedError(
            f"The network cannot be exported as {file_format}, because of:{listed}{advice}"
        ) from cause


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
        self.scope = Exporting(self._new_count, forking)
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

    def _new_count(self, name: str) -> Any:
        self.unknowns = self.unknowns.with_count(name)
        return self.size(name)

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


def _length(value: Any, /) -> Any:
    return value.shape[0] if isinstance(value, Tensor) and value.ndim else len(value)


def _is_instance(value: Any, kinds: Any, /) -> bool:
    return isinstance(0 if is_symbolic(value) else value, kinds)


@contextlib.contextmanager
def _sizes_as_ints(functions: Iterable[types.FunctionType]) -> Iterator[None]:
    """Python's `len` gives only numbers, and to its `isinstance` a symbol is no int, so modules get others."""
    own = [function.__globals__ for function in functions]
    operations = [vars(module) for name, module in list(sys.modules.items()) if name.startswith(_OPERATIONS)]
    changes = [
        *((each, "len", _length) for each in own + operations),
        *((each, "isinstance", _is_instance) for each in own),
    ]
    try:
        for namespace, name, function in changes:
            namespace.setdefault(name, function)
        yield
    finally:
        for namespace, name, function in changes:
            if namespace.get(name) is function:
                del namespace[name]


def trace(net: Callable[..., Any], inputs: Sequence[Any], names: Sequence[str], file_format: str) -> Traced:
    """Trace `net`, whose Tensors have these `names`. For all formats but MindIR it is in evaluation mode."""
    faults.raise_pending()
    job, functions = _Job(net, inputs, names, file_format != "MINDIR"), Bystanders(net).functions
    with compiling_statements(functions), _sizes_as_ints(functions) if job.axes else contextlib.nullcontext():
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
