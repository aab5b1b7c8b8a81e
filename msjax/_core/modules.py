"""What a public package does with a name that it does not define."""

import importlib
import importlib.util
from collections.abc import Callable
from typing import Any


def submodule_getter(package: str) -> Callable[[str], Any]:
    """A module `__getattr__` that imports submodules on first use, and otherwise says that msjax lacks the name."""

    def get(name: str) -> Any:
        if name.isidentifier() and not name.startswith("__") and importlib.util.find_spec(f"{package}.{name}"):
            return importlib.import_module(f"{package}.{name}")
        raise AttributeError(f"'{package}' has no attribute '{name}'. If MindSpore has that name, msjax lacks it.")

    return get
