"""Gives each public module the names that MindSpore has there, on first use.

A name comes from the module's row in the table of paths, or from any module where MindSpore has the same object.
"""

import contextlib
import dis
import functools
import importlib
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from msjax._compat import absent, catalogue
from msjax._compat.earlier import accept_earlier_calls
from msjax._compat.paths import MEMBERS, PATHS
from msjax._core.scope import MISSING

_ROOT = Path(__file__).parents[1]
_MINDSPORES_PRIVATE = ("_checkparam", "parallel._auto_parallel_context", "parallel._utils")


class Namespace(ModuleType):
    """A module of msjax at one of MindSpore's paths."""

    __spec__: ModuleSpec  # it keeps the top module's own name, where the alias changes `__name__`

    def __getattr__(self, name: str) -> Any:
        path = _path_of(self)
        if name == "__all__":
            return _starred(self)
        if name.startswith("__") and name != "__version__":
            raise AttributeError(name)
        if (value := find(path, name)) is not MISSING:
            vars(self)[name] = value
            return value
        message, caller = catalogue.why_absent(catalogue.join(path, name)), sys._getframe(1)
        if caller.f_code.co_code[caller.f_lasti] != dis.opmap["IMPORT_FROM"]:
            raise AttributeError(f"{message}.")
        if catalogue.entry_of(path, name) and not _is_guarded(caller):
            return _placeholder(path, name)  # libraries import far more than a run uses
        raise ImportError(f"{message}.", name=self.__name__)

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(value, ModuleType) and value.__name__ == f"{self.__spec__.name}.{name}":  # it was just imported
            adopt(value)
            if _is_hidden(self, name):
                return
        super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        own = super().__dir__()
        return list(own) if _is_real(_path_of(self)) else list({*own, *_deep_names(_path_of(self))})

    def __reduce__(self) -> tuple[Any, ...]:  # cloudpickle knows only plain modules
        return importlib.import_module, (self.__spec__.name,)


def adopt(module: ModuleType) -> None:
    """Complete `module` and those below it that are loaded. Later ones follow as Python binds them to a parent."""
    path = _path_of(module)
    if path.rpartition(".")[2].startswith("_") and _is_real(path) and path not in _MINDSPORES_PRIVATE:
        return
    module.__class__ = Namespace
    vars(module).setdefault("__path__", [])  # MindSpore has a package in the place of some plain modules
    for name, child in list(vars(module).items()):
        if type(child) is ModuleType and child.__name__ == f"{module.__name__}.{name}":
            adopt(child)
    accept_earlier_calls(module, path)
    if path in MEMBERS:
        importlib.import_module(f"msjax.{MEMBERS[path]}")


def find(module: str, name: str) -> Any:
    """msjax's object for `name` in MindSpore's `module`, or `MISSING`."""
    return next((value for value in _candidates(module, name) if value is not MISSING), MISSING)


def _candidates(module: str, name: str) -> Iterator[Any]:
    yield _held(module, name)
    path = catalogue.join(module, name)
    if name.isidentifier() and _is_real(path):
        yield _imported(path)
    entry = catalogue.entry_of(module, name)
    if entry:
        yield from (_held(other, name) for other in entry.modules if other != module)
        if entry.target:
            target = entry.target.strip(".")
            is_module = not target or (is_module_path(target) and not catalogue.entry_of(*target.rpartition(".")[::2]))
            yield _imported(target) if is_module else find(*target.rpartition(".")[::2])
    elif name.isidentifier() and is_module_path(path):
        yield _imported(path)
    elif not _is_real(module) and not name.startswith("_"):
        yield _held(_package_above(module), name)  # releases that are not in the catalogue moved names about


def _held(module: str, name: str) -> Any:
    """What the module's own code or its row of the table gives."""
    for source in (*[module] * _is_real(module), *PATHS.get(module, ())):
        with contextlib.suppress(AttributeError):
            value = ModuleType.__getattribute__(_imported(source), name)
            if source == module or not isinstance(value, ModuleType):
                return value
    return MISSING


def _imported(path: str) -> ModuleType:
    return importlib.import_module(catalogue.join("msjax", path).rstrip("."))


def _path_of(module: ModuleType) -> str:
    assert module.__spec__ is not None
    return module.__spec__.name.removeprefix("msjax").lstrip(".")


@functools.cache
def _is_real(path: str) -> bool:
    """Whether msjax has a file for the module."""
    *folders, name = path.split(".")
    spec = PathFinder.find_spec(name, [str(_ROOT.joinpath(*folders))]) if name else None
    return not path or bool(spec and spec.loader)


def is_module_path(path: str) -> bool:
    """Whether `path` can be imported below `msjax`."""
    return _is_real(path) or path in PATHS or catalogue.has_module(path)


def _package_above(module: str) -> str:
    while "." in module and not _is_real(module):
        module = module.rpartition(".")[0]
    return module


def _is_hidden(parent: Namespace, name: str) -> bool:
    """Whether a function has the submodule's name, as `parallel.shard` does."""
    if name in vars(parent):
        return not isinstance(vars(parent)[name], ModuleType)
    path = _path_of(parent)
    return not _is_real(catalogue.join(path, name)) and catalogue.entry_of(path, name) is not None


def _is_guarded(frame: FrameType) -> bool:
    """Whether the running line is inside a `try`, and so may have a second plan for a missing name."""
    handled = dis.Bytecode(frame.f_code).exception_entries  # type: ignore[attr-defined]
    return any(entry.start <= frame.f_lasti < entry.end for entry in handled)


@functools.cache
def _placeholder(module: str, name: str) -> Any:
    return absent.unexamined(name, f"{catalogue.why_absent(catalogue.join(module, name))}.")


def _deep_names(module: str) -> list[str]:
    named = catalogue.names_in(module) or {name for source in PATHS.get(module, ()) for name in dir(_imported(source))}
    return [name for name in named if find(module, name) is not MISSING]


def _starred(module: Namespace) -> list[str]:
    path = _path_of(module)
    entries = {} if _is_real(path) else catalogue.names_in(path)
    return [name for name in dir(module) if (entries[name].modules[path] if name in entries else name[0] != "_")]
