"""What is wrong with one use of a name. msjax's own objects say what it has, and the catalogue what MindSpore has."""

import ast
import contextlib
import functools
import importlib
import inspect
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

import msjax
from msjax._compat import absent, catalogue
from msjax._core import context
from msjax._distributed import settings as parallel
from msjax._methods import LEFT_OUT

UNKNOWN: Any = object()
"""The value of an expression that is not a literal."""

# Functions whose keywords are keys of a table, and those of the settings that have one supported value.
_SETTERS = [
    (context.set_context, context.settings, {}),
    (parallel.set_auto_parallel_context, parallel.DEFAULTS, parallel.FIXED),
]


class Use(NamedTuple):
    """A dotted name at one place in the code."""

    place: str
    name: str
    known: str  # the start of `name` that an earlier line has imported or spelled out
    imports: str  # the start of `name` that must be a module
    call: ast.Call | None
    guarded: bool  # by a `try`, or by an `if` on a version or on `hasattr`
    in_function: bool

    @property
    def is_resolved(self) -> bool:
        """Whether the name is MindSpore's for certain, and not a method of an unknown object."""
        return not self.name.startswith(".")


class Fault(NamedTuple):
    """A reason why a line fails, or may fail."""

    text: str
    certain: bool = True


class Found(NamedTuple):
    """The object with some name, or else the shortest start of that name which msjax lacks."""

    value: Any
    missing: str = ""


@functools.cache
def look_up(name: str, imports: str = "") -> Found:
    """Follow `name` through msjax. Its start `imports` has to be importable."""
    value, steps = msjax, name.split(".")
    for depth in range(1, len(steps)):
        if not (inspect.ismodule(value) or inspect.isclass(value)):
            return Found(UNKNOWN)
        lacking = Found(UNKNOWN, ".".join(steps[: depth + 1]))
        if value is msjax.Tensor and steps[depth] in LEFT_OUT:  # these exist only to explain their absence
            return lacking
        try:
            if depth <= imports.count("."):
                value = importlib.import_module(".".join(["msjax", *steps[1 : depth + 1]]))
            else:
                value = getattr(value, steps[depth])
        except (ImportError, AttributeError):
            return lacking
        if absent.is_placeholder(value):
            return lacking
    return Found(value)


@functools.cache
def method_meanings(method: str) -> list[str]:
    """What ".method" may be in MindSpore, unless NumPy or Python has that name too."""
    if any(method[1:] in dir(kind) for kind in (np.ndarray, np, str, list, dict)):
        return []
    return [f"mindspore.{kind}{method}" for kind in ("Tensor", "nn.Cell") if catalogue.entry_of(kind, method[1:])]


def literal(node: ast.expr) -> Any:
    """The value that `node` spells, or `UNKNOWN`."""
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        return UNKNOWN


def fault_of(use: Use) -> Fault | None:
    """The first thing that is wrong with `use`."""
    if not use.is_resolved:
        meanings = method_meanings(use.name)
        is_lacking = meanings and all(look_up(meaning).missing for meaning in meanings)
        return Fault(_why_absent(meanings[0]), certain=False) if is_lacking else None
    value, missing = look_up(use.name, use.imports)
    path = missing.partition(".")[2]
    if len(use.known) < len(missing) <= len(use.imports) and not catalogue.has_module(path):
        return Fault(catalogue.why_no_module(path))
    if missing in (use.known, use.imports and use.name) and _has_placeholder(missing):
        return Fault(_why_absent(missing), certain=use.call is not None)  # it can be imported, but not used
    if len(missing) > len(use.known):  # otherwise an earlier line has the blame
        return Fault(_why_absent(missing))
    if missing or use.call is None or not callable(value):
        return None
    return next(_argument_faults(use.name, value, use.call), None)


def _why_absent(name: str) -> str:
    return catalogue.why_absent(name.partition(".")[2])


def _has_placeholder(name: str) -> bool:
    module, _, last = name.partition(".")[2].rpartition(".")
    return catalogue.entry_of(module, last) is not None


def arguments_of(function: Any, call: ast.Call) -> dict[str, ast.expr]:
    """The expressions that `call` passes, by the names of the parameters. Raises `TypeError` if they do not fit."""
    function = function.__call__ if isinstance(function, msjax.ops.Primitive) else function
    called = function.__init__ if inspect.isclass(function) else function
    renamed = getattr(called, "renamed", {})
    keywords = {renamed.get(keyword.arg, keyword.arg): keyword.value for keyword in call.keywords if keyword.arg}
    args = [] if any(isinstance(argument, ast.Starred) for argument in call.args) else call.args
    try:
        declared = getattr(called, "declared", None)  # an optimizer hides its signature
        signature = inspect.signature(functools.partial(declared, None) if declared else function)
    except (TypeError, ValueError):
        return keywords
    try:
        bound = signature.bind_partial(*args, **keywords).arguments
    except TypeError:
        if not (former := getattr(called, "former", None)):
            raise
        bound = (
            inspect.signature(former)
            .bind_partial(*[None] * (1 + (called is not function)), *args, **keywords)
            .arguments
        )
    return {name: node for name, node in bound.items() if isinstance(node, ast.expr)} | keywords


def _argument_faults(name: str, function: Any, call: ast.Call) -> Iterator[Fault]:
    try:
        given = arguments_of(function, call)
    except TypeError as error:
        yield Fault(f"{name}: {error}")
        return
    refusals = _refusals(function)
    for setter, known, fixed in _SETTERS:
        if function is setter:
            refusals = fixed
            yield from (Fault(f"{name}: there is no setting '{key}'") for key in given if key not in known)
    for parameter, supported in refusals.items():
        if parameter in given and (value := literal(given[parameter])) != supported:
            yield Fault(f"{name}: '{parameter}' must be {supported!r} in msjax", value is not UNKNOWN)


def _refusals(function: Any) -> dict[str, Any]:
    """The only supported value of each parameter that the function always gives to `refuse_unless`."""
    with contextlib.suppress(TypeError, OSError):  # it has no Python source
        function = function.__init__ if inspect.isclass(function) else function
        return _refusals_in(getattr(function, "declared", function))
    return {}


@functools.cache
def _refusals_in(function: Any) -> dict[str, Any]:
    source, found = inspect.getsource(function), {}
    if "refuse_unless" in source:
        for statement in getattr(ast.parse(textwrap.dedent(source)).body[0], "body", ()):
            match statement:
                case ast.Expr(ast.Call(ast.Name("refuse_unless"), [_, _, ast.Name(parameter), supported])):
                    found[parameter] = literal(supported)
    return {parameter: supported for parameter, supported in found.items() if supported is not UNKNOWN}
