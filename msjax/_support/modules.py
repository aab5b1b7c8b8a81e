"""Imports that wait for their first use, and what is said when a package is missing."""

import ast
import importlib
import importlib.util
import inspect
import sys
from typing import Any


def defer_imports(package: str) -> None:
    """Run each import of the package's `if TYPE_CHECKING:` block when its name is first used.

    So one line serves editors, type checkers and Python alike.
    """
    module = sys.modules[package]
    deferred = {
        alias.asname or alias.name: (statement.module, alias.name)
        for block in ast.parse(inspect.getsource(module)).body
        if isinstance(block, ast.If) and ast.unparse(block.test) == "TYPE_CHECKING"
        for statement in block.body
        if isinstance(statement, ast.ImportFrom) and statement.module
        for alias in statement.names
    }

    def load(name: str) -> Any:
        if name not in deferred:
            raise AttributeError(name)
        source, original = deferred[name]
        if source == package:
            return importlib.import_module(f"{package}.{original}")
        return vars(module).setdefault(name, getattr(importlib.import_module(source), original))

    vars(module).update(__getattr__=load, __dir__=lambda: list({*vars(module), *deferred}))


def import_optional(name: str, extra: str) -> Any:
    """The module `name`, whose package comes with one of msjax's extras."""
    package = name.partition(".")[0]
    if importlib.util.find_spec(package) is None:
        advice = f"It comes with msjax's '{extra}' extra, or alone with: pip install {package}"
        raise ModuleNotFoundError(f"This needs the package '{package}', which is not installed. {advice}", name=package)
    return importlib.import_module(name)
