"""`jit`: choosing, caching and falling back from compiled programs."""

import collections
import contextlib
import functools
import inspect
import reprlib
import types
import warnings
from collections.abc import Callable, Hashable, Iterator, MappingView
from typing import Any, NamedTuple, TypeVar, cast, overload

import jax
import numpy as np

from msjax._backend.eager import deferring, repeats
from msjax._backend.precision import switches
from msjax._core import context, printing
from msjax._core.arguments import check_choice, reject
from msjax._core.scope import current, graph_code, thread
from msjax._core.tensor import Tensor
from msjax._core.tracked import is_tracked
from msjax._distributed import mesh, settings
from msjax._support import errors
from msjax._transforms.compile import parts
from msjax._transforms.compile.bystanders import Bystanders
from msjax._transforms.compile.capture import MOST_PATHS, Capture, Strictness
from msjax._transforms.compile.executable import StaleProgram
from msjax._transforms.compile.guards import Guards
from msjax._transforms.compile.program import TWO_NAMES, Outputs, Program
from msjax._transforms.compile.shapes import ShapesMet, may_train
from msjax._transforms.compile.statements.swapping import compiling_statements
from msjax._transforms.compile.wide import Arguments
from msjax._transforms.lift import boundary
from msjax._transforms.mutable import as_dynamic
from msjax._transforms.paths import explore
from msjax._transforms.tree import join, map_tensors, pack, split

F = TypeVar("F", bound=Callable[..., Any])

_SIGNATURES_KEPT = 256
_VARIANTS_KEPT = MOST_PATHS + 8  # programs for one signature, such as those for training and for evaluation
_MANY_COMPILATIONS = 10
_NEEDS_VALUES = (
    jax.errors.ConcretizationTypeError,
    jax.errors.NonConcreteBooleanIndexError,
    jax.errors.TracerArrayConversionError,
    jax.errors.TracerIntegerConversionError,
)


def compiles_calls(cell: Any = None) -> bool:
    """Whether calling a `cell` or a gradient function should compile it now."""
    if context.settings["mode"] == context.GRAPH_MODE:
        return not thread.in_graph
    if settings.plan is None or thread.in_graph or thread.scope.narrow or mesh.wide() is None:
        return False
    return cell is None or any(True for _ in cell.get_parameters())  # only compiled code can work on their shards


class _Fallback(NamedTuple):
    """Takes a program's place for code that has to run eagerly. With no reason, that is as it should be."""

    guards: Guards
    reason: str | None
    place: tuple[str, int]
    is_postponed: bool = False
    tolerated: Strictness = Strictness.LAX


_EAGERLY = _Fallback(Guards(), None, ("", 0))
_NO_VARIANTS: collections.deque[Program | _Fallback] = collections.deque(maxlen=0)


class _Cache:
    """The programs of one function."""

    def __init__(self, name: str) -> None:
        self.shapes = ShapesMet(name)
        self.variants: dict[Hashable, collections.deque[Program | _Fallback]] = {}
        self._warned: set[Any] = set()
        self.changed_bystanders: set[Hashable] = set()
        """The signatures whose last trace changed a plain object."""
        self.broken: set[type] = set()
        """The classes of the Cells within whose calls a trace has stopped."""
        self.traces = self._compilations = 0
        self._last_arguments: dict[str, str] = {}

    def variants_for(self, signature: Hashable) -> collections.deque[Program | _Fallback]:
        variants = self.variants.get(signature)
        if variants is None:
            if len(self.variants) == _SIGNATURES_KEPT:
                del self.variants[next(iter(self.variants))]
            variants = self.variants[signature] = collections.deque(maxlen=_VARIANTS_KEPT)
        return variants

    def report(self, fallback: _Fallback, strictness: Strictness) -> None:
        """Warn, once, that code runs eagerly. If that is forbidden, raise instead."""
        if fallback.reason is None:
            return
        cause = "because {} ({}, line {}).".format(fallback.reason, *fallback.place)
        if strictness > fallback.tolerated:
            raise errors.explained(RuntimeError, f"Compilation is strict, and this code cannot be compiled {cause}")
        if fallback.place not in self._warned:
            message = f"This code runs eagerly, and is compiled only in pieces, {cause}"
            warnings.warn_explicit(message, errors.CompileWarning, *fallback.place)
            self._warned.add(fallback.place)

    def count_compilation(self, arguments: dict[str, str], failed_guard: str) -> None:
        """Warn, once, if the function keeps being compiled, and say what keeps changing."""
        before, self._last_arguments = self._last_arguments, arguments
        self._compilations += 1
        if self._compilations == _MANY_COMPILATIONS:
            changed = [
                f"{n} went from {before.get(n)} to {now}" for n, now in arguments.items() if before.get(n) != now
            ]
            cause = (
                f"the attribute {failed_guard} changed" if failed_guard else "; ".join(changed) or "its state changed"
            )
            message = (
                f"This code has been compiled {_MANY_COMPILATIONS} times, most recently because {cause}. "
                "Pad inputs to a few shapes, and keep changing numbers in Tensors."
            )
            warnings.warn_explicit(message, errors.CompileWarning, *errors.caller_line())


def cache_on(holder: Any, key: Hashable, function: Callable[..., Any]) -> _Cache:
    """Programs live on the object that they belong to, so that they go when it goes."""
    caches = vars(holder).setdefault("_programs", {}) if isinstance(getattr(holder, "__dict__", None), dict) else {}
    identity = (id(holder), key)  # functools.wraps shares one function's attributes with another
    if identity not in caches:
        names = (getattr(each, "__qualname__", type(each).__qualname__) for each in (holder, function))
        caches.setdefault(identity, _Cache(" ".join(names)))
    return caches[identity]


def has_cache(holder: Any, key: Hashable) -> bool:
    """Whether `cache_on` has made this one."""
    return (id(holder), key) in getattr(holder, "__dict__", {}).get("_programs", ())


def program_of(holder: Any) -> Program | None:
    """The first program that a Cell or function has compiled, if it has any."""
    caches = vars(holder).get("_programs", {}).values()
    variants = (variant for cache in caches for variants in cache.variants.values() for variant in variants)
    return next((variant for variant in variants if isinstance(variant, Program)), None)


def _as_input(value: Any) -> Any:
    return Tensor(value) if isinstance(value, np.ndarray) else as_dynamic(value)


def _described(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, str]:
    """What a program depends on in each argument, by the argument's name."""
    code = getattr(function, "__code__", None)
    names = code.co_varnames[inspect.ismethod(function) : code.co_argcount] if code else ()
    labelled = {repr(names[i]) if i < len(names) else i: arg for i, arg in enumerate(args)}
    labelled |= {repr(name): value for name, value in kwargs.items()}

    def brief(value: Any) -> str:
        leaves, skeleton = split(value)
        return reprlib.repr(join(skeleton, map(printing.summary, leaves), raw=True))

    return {f"argument {label}": brief(value) for label, value in labelled.items() if not is_tracked(value)}


def _dicts_in(value: Any) -> Iterator[dict[Any, Any]]:
    if type(value) in (tuple, list, dict):
        if type(value) is dict:
            yield value
        for item in value.values() if type(value) is dict else value:
            yield from _dicts_in(item)


def _without_iterators(result: Any) -> Any:
    """An iterator would run after the trace has ended, and only once. MindSpore gives a sequence in its place."""
    if type(result) is dict:
        return {key: _without_iterators(value) for key, value in result.items()}
    if type(result) in (list, filter, types.GeneratorType):
        return list(map(_without_iterators, result))
    if type(result) in (tuple, map, zip, enumerate, reversed) or isinstance(result, MappingView):
        return tuple(map(_without_iterators, result))
    return result


class Call:
    """One call of a function that should be compiled. `holder` and `key` together must identify the function.

    Unless it is `for_any_shapes`, a function whose shapes keep changing runs eagerly. One that `is_part` of a function
    with breaks has to do just what a plain call would.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        holder: Any,
        key: Hashable,
        strictness: Strictness = Strictness.LAX,
        *,
        for_any_shapes: bool = False,
        is_dynamic: bool = False,
        is_part: bool = False,
    ) -> None:
        self._function, self._scope, self._cache = function, current(), cache_on(holder, key, function)
        is_strict = context.settings["jit_syntax_level"] == context.STRICT
        self._strictness = max(strictness, Strictness.SYNTAX) if is_strict else strictness
        self._args = tuple(map(_as_input, args)), {name: _as_input(value) for name, value in kwargs.items()}
        self._arguments, self._skeleton = split(self._args, keep_parameters=True)
        scope = self._scope
        avals = tuple([leaf._stored(scope).aval for leaf in self._arguments])
        compiling = jax.default_matmul_precision.value, switches.value, jax.default_device.value
        modes = jax.enable_x64.value, compiling, thread.precision, settings.plan
        self._wide = None
        if settings.plan is not None and not scope.narrow and (grid := mesh.wide()) is not None:
            are_batches = getattr(holder, "_takes_batches_", True)
            self._wide = Arguments.of(grid, scope, self._arguments, are_batches=are_batches)
        self._signature = self._skeleton, avals, modes, self._wide, scope.narrow, scope.abstract, scope.transforms
        self._inputs: list[Tensor] = []
        self._takes_new_path, self._is_part = False, is_part
        self._plain_result: Any = None
        self.way: Program | _Fallback | Outputs = _EAGERLY
        """The program for this call, or why there is none, or the outputs of a trace that went on eagerly."""
        self._shapes = shapes = tuple([aval.shape for aval in avals])
        self._updates_weights = getattr(function, "updates_weights", False)
        is_asked_for = for_any_shapes or self._updates_weights or self._strictness > Strictness.LAX
        self._is_needed = is_asked_for or scope.abstract or settings.plan is not None
        if self._is_needed:
            self._cache.shapes.settle(shapes)
        self._variants: collections.deque[Program | _Fallback] = _NO_VARIANTS
        if self._cache.shapes.is_worth_compiling(shapes, holder, is_dynamic=is_dynamic):
            self._variants = self._cache.variants_for(self._signature)
            self.way = self._cached() or self._traced()
        elif not (self._cache.traces or is_part) and may_train(holder):
            self.way = self._traced(stops_at_once=True)

    def _cached(self) -> Program | _Fallback | None:
        known: list[bool] = []  # the answers that this call has given to the first conditions
        for variant in tuple(self._variants):
            found = variant.guards.check(self._scope)
            if found is None:
                continue
            if isinstance(variant, _Fallback):
                if not variant.is_postponed or (
                    not self._is_needed and self._cache.shapes.count_unrolled(self._shapes)
                ):
                    return variant
                self._variants.remove(variant)
                continue
            self._inputs = self._arguments + found
            if not variant.conditions or self._is_on_path(variant, known):
                if variant.writes_under_another_name(self._inputs):
                    return _Fallback(variant.guards, TWO_NAMES, errors.caller_line())
                return variant
        return None

    def _is_on_path(self, program: Program, known: list[bool]) -> bool:
        answers = [condition.answer for condition in program.conditions]
        if answers[: len(known)] != known[: len(answers)]:
            return False
        try:
            turn = program.first_wrong_turn(self._scope, self._inputs)
        except StaleProgram:
            self._variants.remove(program)
            return False
        if turn is not None:
            known[:], self._takes_new_path = [*answers[:turn], not answers[turn]], True
        return turn is None

    def _traced(self, *, stops_at_once: bool = False) -> Program | _Fallback | Outputs:
        """One that `stops_at_once` only gives the call a scope, in which a first gradient can repeat a Cell's call."""
        self._cache.traces += 1
        if self._is_part and self._cache.traces > parts.MOST_TRACES:
            return _EAGERLY
        bystanders = (parts.surroundings_of if self._is_part else Bystanders)(self._function, self._args)
        if bystanders is None:
            self._cache.traces += parts.MOST_TRACES
            return _EAGERLY
        capture = Capture(self._scope, is_call=True, wide=self._wide)
        capture.strictness = self._strictness
        capture.may_postpone = not self._is_needed and self._cache.shapes.count_unrolled(self._shapes, 0)
        paths = sum(isinstance(variant, Program) and bool(variant.conditions) for variant in self._variants)
        capture.may_choose = paths < MOST_PATHS or not self._takes_new_path
        is_first_change = stops_at_once

        def body(leaves: list[Tensor]) -> tuple[Any, dict[int, dict[Any, Any]]]:
            if stops_at_once:
                capture.stop(None)
            args, kwargs = join(self._skeleton, leaves)
            dicts = [(each, dict(each)) for each in _dicts_in((args, *kwargs.values()))]
            result = self._function(*args, **kwargs)
            if self._is_part:
                self._plain_result = map_tensors(capture.original_of, result)
                if not parts.can_return(result, capture):
                    capture.stop(None)
            result = _without_iterators(result)
            capture.printer.emit()  # text that did not end its line
            return result, {number: now for number, (now, before) in enumerate(dicts) if _differ(now, before)}

        def look_at_bystanders() -> None:
            # A change that only the first call makes, such as filling a cache, is no reason to give up for good.
            nonlocal is_first_change
            changed = self._cache.changed_bystanders
            if capture.is_recording and (change := bystanders.change()):
                is_first_change = self._signature not in changed
                changed.add(self._signature)
                if not (is_first_change and self._wide):  # such a program serves for this call alone
                    capture.stop(None if is_first_change else change)
            elif capture.is_recording:
                changed.discard(self._signature)
                capture.guards.places += bystanders.read() if self._is_part else bystanders.assignable()

        way: Program | _Fallback | Outputs
        try:
            with graph_code(), repeats.passing(), compiling_statements(bystanders.functions):
                traced = self._arguments if self._wide is None else self._wide.as_traced(self._arguments)
                way = capture.trace_call(body, traced, look_at_bystanders)
        except (errors.Uncompilable, *_NEEDS_VALUES) as error:
            reason = str(error) if isinstance(error, errors.Uncompilable) else "JAX code needs the value of an array"
            way = _Fallback(capture.guards, reason, errors.user_line(error) or errors.caller_line())
        capture.guards.accept_cached_properties()
        self._inputs, capture.originals = [*self._arguments, *capture.originals[len(self._arguments) :]], []
        if isinstance(way, Program):
            way.may_be_split = self._updates_weights
        (self._cache.broken if thread.broken is None else thread.broken).update(capture.broken)
        if isinstance(way, Program) and not (self._takes_new_path or self._is_part):
            failed_guard = self._variants[0].guards.failure if self._variants else ""
            self._cache.count_compilation(_described(self._function, *self._args), failed_guard)
        if isinstance(way, Outputs):
            assert capture.stopped_by is not None
            if not is_first_change:
                self._variants.appendleft(
                    fallback := _Fallback(capture.guards, *capture.stopped_by, capture.is_postponed, self._strictness)
                )
                self._report(fallback)
        elif isinstance(way, _Fallback) or (way.is_reusable and not is_first_change):
            self._variants.appendleft(way)
        return way

    def _report(self, fallback: _Fallback) -> None:
        if self._wide is not None:
            cause = "{} ({}, line {})".format(fallback.reason, *fallback.place)
            message = (
                f"Code that spans ranks or pipeline stages must compile as a whole, and this cannot because {cause}."
            )
            raise errors.explained(RuntimeError, message)
        if not self._is_part:  # the function that it is a part of has been reported
            self._cache.report(fallback, self._strictness)

    def run(self) -> Any:
        """Make the call, or finish it, and give its result."""
        way = self.way
        if isinstance(way, _Fallback):
            self._report(way)
            args, kwargs = self._args
            if self._is_part:
                return self._function(*args, **kwargs)
            is_broken = way is not _EAGERLY and not self._scope.abstract
            with graph_code(), parts.in_parts(self._cache.broken) if is_broken else contextlib.nullcontext():
                # As in MindSpore, changes to a list do not reach the caller.
                result = self._function(*[list(arg) if type(arg) is list else arg for arg in args], **kwargs)
                result = _without_iterators(result)
            return pack(result, for_jax=False).unpack()  # and the result shares nothing with a Parameter
        if isinstance(way, Outputs):
            result, dicts = way.deliver(self._inputs)
            result = self._plain_result if self._is_part else result
        else:
            try:
                result, dicts = way(self._scope, self._inputs, len(self._arguments))
            except StaleProgram:
                self._variants.remove(way)
                self.way = self._cached() or self._traced()
                return self.run()
        if dicts:
            given = list(_dicts_in((self._args[0], *self._args[1].values())))
            for number, changed in dicts.items():
                given[number].clear()
                given[number].update(changed)
        return result

    def compile(self) -> Any:
        """Have the program ready, but change nothing. This gives what was compiled, if anything was."""
        if isinstance(self.way, _Fallback):
            self._report(self.way)
        return self.way.compile(self._inputs, len(self._arguments)) if isinstance(self.way, Program) else None


def _differ(now: dict[Any, Any], before: dict[Any, Any]) -> bool:
    return now.keys() != before.keys() or any(now[key] is not value for key, value in before.items())


def call_compiled(
    function: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    holder: Any,
    key: Hashable,
    strictness: Strictness = Strictness.LAX,
    is_dynamic: bool = False,
) -> Any:
    """Call `function` through its compiled program. If there can be none it runs eagerly, if that is allowed."""
    scope = current()
    if scope.compiling:
        return explore(scope, lambda: function(*args, **kwargs)) if scope is thread.scope else function(*args, **kwargs)
    result = Call(function, args, kwargs, holder, key, strictness, is_dynamic=is_dynamic).run()
    if not (thread.in_cell or thread.in_graph):
        deferring.end_call()
    return result


def rehearse(function: Callable[..., Any], args: tuple[Any, ...]) -> None:
    """Trace `function`, or run it if it needs values, and drop its result and every change that it makes."""
    leaves, skeleton = split(tuple(map(_as_input, args)), keep_parameters=True)
    Capture(current(), is_call=True).trace_call(lambda given: function(*join(skeleton, given)), leaves, lambda: None)


def identify(function: Callable[..., Any]) -> tuple[Any, Hashable]:
    """The `holder` and `key` for a callable. A bound method is a new object at each access, unlike its parts."""
    return (function.__self__, function.__func__) if inspect.ismethod(function) else (function, None)


@overload
def jit(function: F, **options: Any) -> F: ...
@overload
def jit(function: None = None, **options: Any) -> Callable[[F], F]: ...
def jit(  # type: ignore[misc]
    function: F | None = None,
    *,
    capture_mode: str = "ast",
    jit_level: str = "O0",
    dynamic: int = 0,
    fullgraph: bool = False,
    backend: str = "",
    **options: Any,
) -> F | Callable[[F], F]:
    """Compile a function, method or Cell with XLA. Use it as `@jit`, `@jit(...)` or `jit(f)`.

    The function may read and change any Parameter, with no need to list them. It is traced again for new shapes,
    dtypes or Python arguments, and when an attribute of a Cell that it read has changed. From the third on, a shape
    runs eagerly until it has come 100 times. What cannot be compiled runs eagerly, after one `CompileWarning`.

    Args:
        function: What to compile.
        capture_mode: Ignored, like `jit_level`, `backend` and `options`: they tune MindSpore's compiler.
        dynamic: 1 says that the shapes keep changing, so that not even the first ones are compiled at once.
        fullgraph: Raise an error instead of running eagerly.

    Examples:
        >>> @ms.jit
        ... def double_if_positive(x):
        ...     if x.sum() > 0:
        ...         x = x * 2
        ...     return x
        >>> print(double_if_positive(ops.ones(2)))
        [2. 2.]
    """
    check_choice("jit", "capture_mode", capture_mode, ("ast", "bytecode", "trace"))
    check_choice("jit", "jit_level", jit_level, ("O0", "O1", "O2"))
    if function is None:
        return functools.partial(jit, dynamic=dynamic, fullgraph=fullgraph)
    if not callable(function):
        reject(TypeError, "jit", "function", "callable", function)
    holder, key = identify(function)
    strictness = Strictness.FULL if fullgraph else Strictness.LAX

    @functools.wraps(function, updated=())
    @boundary
    def compiled(*args: Any, **kwargs: Any) -> Any:
        if inspect.isfunction(function) and args and is_tracked(args[0]):
            return call_compiled(function, args, kwargs, args[0], function, strictness, bool(dynamic))
        return call_compiled(function, args, kwargs, holder, key, strictness, bool(dynamic))

    return cast(F, compiled)


def optimizer_step(method: F) -> F:
    """`jit` for a method that updates each weight by itself, whose program may then run in pieces."""
    vars(method)["updates_weights"] = True
    return jit(method)
