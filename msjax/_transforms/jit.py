"""`jit`: choosing, caching and falling back from compiled programs."""

import collections
import contextlib
import functools
import inspect
import reprlib
import threading
import warnings
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple, TypeVar, cast, overload

import jax
import numpy as np

from msjax._core import context, errors, printing
from msjax._core.arguments import check_choice, reject
from msjax._core.scope import Scope, current, thread
from msjax._core.tensor import Tensor, wrap
from msjax._core.tracked import Tracked
from msjax._distributed import settings
from msjax._transforms.capture import Capture
from msjax._transforms.guards import Guards
from msjax._transforms.lift import boundary
from msjax._transforms.mutable import as_dynamic
from msjax._transforms.paths import explore
from msjax._transforms.program import Program, StaleProgram
from msjax._transforms.tree import Skeleton, join, map_tensors, split

F = TypeVar("F", bound=Callable[..., Any])

_SIGNATURES_KEPT = 256
_VARIANTS_KEPT = 8  # programs for one signature, such as those for training and for evaluation
_MANY_COMPILATIONS = 10
_NEEDS_VALUES = (
    jax.errors.ConcretizationTypeError,
    jax.errors.NonConcreteBooleanIndexError,
    jax.errors.TracerArrayConversionError,
    jax.errors.TracerIntegerConversionError,
)


class _Thread(threading.local):
    falling_back = False


_thread = _Thread()


def compiles_calls() -> bool:
    """Whether calling a Cell or a gradient function should compile it now."""
    return context.settings["mode"] == context.GRAPH_MODE and not (current().compiling or _thread.falling_back)


class _Fallback(NamedTuple):
    """Takes a program's place for code that has to run eagerly."""

    guards: Guards
    reason: str
    place: tuple[str, int]


class _Cache:
    """The programs of one function."""

    def __init__(self) -> None:
        self.variants: dict[Hashable, collections.deque[Program | _Fallback]] = {}
        self._warned: set[Any] = set()
        self._compilations = 0
        self._last_arguments: dict[str, str] = {}

    def variants_for(self, signature: Hashable) -> collections.deque[Program | _Fallback]:
        variants = self.variants.get(signature)
        if variants is None:
            if len(self.variants) == _SIGNATURES_KEPT:
                del self.variants[next(iter(self.variants))]
            variants = self.variants[signature] = collections.deque(maxlen=_VARIANTS_KEPT)
        return variants

    def report(self, fallback: _Fallback, strict: bool) -> None:
        """Warn, once, that code runs eagerly. If that is forbidden, raise instead."""
        cause = "because {} ({}, line {}).".format(fallback.reason, *fallback.place)
        if strict or context.settings["jit_syntax_level"] == context.STRICT:
            raise errors.explained(RuntimeError, f"Compilation is strict, and this code cannot be compiled {cause}")
        if fallback.place not in self._warned:
            message = f"This code runs eagerly, without compilation, {cause}"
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


def _cache_on(holder: Any, key: Hashable) -> _Cache:
    """Programs live on the object that they belong to, so that they go when it goes."""
    caches = vars(holder).setdefault("_programs", {}) if isinstance(getattr(holder, "__dict__", None), dict) else {}
    identity = (id(holder), key)  # functools.wraps shares one function's attributes with another
    return caches.get(identity) or caches.setdefault(identity, _Cache())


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

    return {f"argument {label}": brief(value) for label, value in labelled.items() if not isinstance(value, Tracked)}


def call_compiled(
    function: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    holder: Any,
    key: Hashable,
    fallback: Callable[..., Any] | None = None,
    strict: bool = False,
    only_compile: bool = False,
) -> Any:
    """Call `function` through its compiled program.

    `holder` and `key` together must identify the function. If it cannot be compiled it runs eagerly, or `fallback`
    runs in its place, or if `strict` that is an error. With `only_compile`, the program is kept but not run.
    """
    scope = current()
    if scope.compiling:
        return explore(scope, lambda: function(*args, **kwargs)) if scope is thread.scope else function(*args, **kwargs)
    inputs = tuple(map(_as_input, args)), {name: _as_input(value) for name, value in kwargs.items()}
    leaves, skeleton = split(inputs, keep_parameters=True)
    avals = tuple([leaf._read(scope).aval for leaf in leaves])
    cache = _cache_on(holder, key)
    modes = scope.narrow, jax.enable_x64.value, jax.default_matmul_precision.value, thread.precision, settings.plan
    variants = cache.variants_for((skeleton, avals, modes))

    def run(variant: Program | _Fallback, found: list[Tensor]) -> Any:
        if only_compile:
            return cache.report(variant, strict) if isinstance(variant, _Fallback) else variant.compile(found, leaves)
        if isinstance(variant, _Fallback):
            cache.report(variant, strict)
            return fallback(*args, **kwargs) if fallback else _run_eagerly(function, args, kwargs)
        if variant.needs_python_backward and scope.differentiating:
            return _run_eagerly(function, args, kwargs)
        return variant(scope, found, leaves)

    for variant in tuple(variants):
        found = variant.guards.check(scope)
        if found is not None:
            try:
                return run(variant, found)
            except StaleProgram:
                variants.remove(variant)
    variant = _trace(function, skeleton, avals, scope)
    if isinstance(variant, Program) and variant.guards.check(scope) is None:  # the trace filled a cached_property
        variant = _trace(function, skeleton, avals, scope)
    if isinstance(variant, Program):
        cache.count_compilation(_described(function, *inputs), variants[0].guards.failure if variants else "")
    if isinstance(variant, _Fallback) or variant.is_reusable:
        variants.appendleft(variant)
    return run(variant, variant.guards.check(scope) or [])


def _trace(
    function: Callable[..., Any], skeleton: Skeleton, avals: tuple[Any, ...], scope: Scope
) -> Program | _Fallback:
    capture = Capture(scope)

    def body(leaves: list[Tensor]) -> Any:
        args, kwargs = join(skeleton, leaves)
        result = function(*args, **kwargs)
        capture.printer.emit()  # text that did not end its line
        return result

    try:
        return capture.trace_program(body, avals)
    except errors.Uncompilable as error:
        reason, place = str(error), errors.user_line(error)
    except _NEEDS_VALUES as error:
        reason, place = "Python or NumPy code needs the value of an array", errors.user_line(error)
    return _Fallback(capture.guards, reason, place or errors.caller_line())


@contextlib.contextmanager
def _falling_back() -> Iterator[None]:
    before, _thread.falling_back = _thread.falling_back, True
    try:
        yield
    finally:
        _thread.falling_back = before


def _run_eagerly(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    # As in a compiled call, writes to an argument do not reach the caller.
    args, kwargs = map_tensors(lambda tensor: wrap(tensor._read()), (args, kwargs), keep_parameters=True)
    with _falling_back():
        return function(*args, **kwargs)


def rehearse(function: Callable[..., Any], args: tuple[Any, ...]) -> None:
    """Trace `function`, or run it if it needs values, and drop its result and every change that it makes."""
    scope = current()
    leaves, skeleton = split((tuple(map(_as_input, args)), {}), keep_parameters=True)
    if isinstance(_trace(function, skeleton, tuple(leaf._read(scope).aval for leaf in leaves), scope), _Fallback):
        with Scope(scope).entered():
            _run_eagerly(function, *join(skeleton, leaves))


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
    dtypes or Python arguments, and when an attribute of a Cell that it read has changed. What cannot be compiled
    runs eagerly, after one `CompileWarning`.

    Args:
        function: What to compile.
        capture_mode: Ignored, like `jit_level`, `dynamic`, `backend` and `options`: they tune MindSpore's compiler.
        fullgraph: Raise an error instead of running eagerly. `set_context(jit_syntax_level=STRICT)` does so everywhere.
    """
    check_choice("jit", "capture_mode", capture_mode, ("ast", "bytecode", "trace"))
    check_choice("jit", "jit_level", jit_level, ("O0", "O1", "O2"))
    if function is None:
        return functools.partial(jit, fullgraph=fullgraph)
    if not callable(function):
        reject(TypeError, "jit", "function", "callable", function)
    holder, key = identify(function)

    @functools.wraps(function, updated=())
    @boundary
    def compiled(*args: Any, **kwargs: Any) -> Any:
        if inspect.isfunction(function) and args and isinstance(args[0], Tracked):
            return call_compiled(function, args, kwargs, args[0], function, strict=fullgraph)
        return call_compiled(function, args, kwargs, holder, key, strict=fullgraph)

    return cast(F, compiled)
