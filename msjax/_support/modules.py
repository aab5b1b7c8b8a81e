"""Imports that wait for their first use, and what is said when a name or a package is missing."""

import ast
import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any


def submodule_getter(package: str) -> Callable[[str], Any]:
    """A module `__getattr__` that imports submodules on first use, and otherwise says that msjax lacks the name."""

    def get(name: str) -> Any:
        possible = "__path__" in vars(sys.modules[package]) and name.isidentifier() and not name.startswith("__")
        if possible and importlib.util.find_spec(f"{package}.{name}"):
            return importlib.import_module(f"{package}.{name}")
        raise AttributeError(f"'{package}' has no attribute '{name}'. If MindSpore has that name, msjax lacks it.")

    return get


def defer_imports(package: str) -> None:
    """Run each import of the package's `if TYPE_CHECKING:` block when its name is first used.

    So one line serves editors, type checkers and Python alike. Other names go to `submodule_getter`.
    """
    module, submodule = sys.modules[package], submodule_getter(package)
    deferred = {
        alias.asname or alias.name: (statement.module, alias.name)
        for block in ast.parse(inspect.getsource(module)).body
        if isinstance(block, ast.If) and ast.unparse(block.test) == "TYPE_CHECKING"
        for statement in block.body
        if isinstance(statement, ast.ImportFrom) and statement.module
        for alias in statement.names
    }

    class Package(ModuleType):
        def __getattr__(self, name: str) -> Any:
            if name == "__all__":  # what `import *` takes
                return [public for public in dir(self) if not public.startswith("_")]
            source, original = deferred.get(name, (package, name))
            value = submodule(original) if source == package else getattr(importlib.import_module(source), original)
            vars(self)[name] = value
            return value

        def __setattr__(self, name: str, value: Any) -> None:
            # Importing a submodule binds its name here, which must not hide a function of the same name.
            if not (isinstance(value, ModuleType) and deferred.get(name, (package,))[0] != package):
                super().__setattr__(name, value)

        def __dir__(self) -> list[str]:
            return list({*vars(self), *deferred})

        def __reduce__(self) -> tuple[Any, ...]:  # cloudpickle knows only plain modules
            return importlib.import_module, (package,)

    module.__class__ = Package


def import_optional(name: str, extra: str) -> Any:
    """The module `name`, whose package comes with one of msjax's extras."""
    package = name.partition(".")[0]
    if importlib.util.find_spec(package) is None:
        advice = f"It comes with msjax's '{extra}' extra, or alone with: pip install {package}"
        raise ModuleNotFoundError(f"This needs the package '{package}', which is not installed. {advice}", name=package)
    return importlib.import_module(name)
