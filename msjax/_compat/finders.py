"""Import hooks: one serves the table of deep paths, and one lets `mindspore` mean msjax."""

import importlib
import importlib.abc
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from msjax import version
from msjax._compat.paths import PATHS
from msjax._support.modules import submodule_getter


class _DeepPaths(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Makes a module for each row of the table, with the names of the row's sources."""

    def find_spec(self, fullname: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        package, _, rest = fullname.partition(".")
        return ModuleSpec(fullname, self, is_package=True) if package == "msjax" and rest in PATHS else None

    def exec_module(self, module: ModuleType) -> None:
        for source in reversed(PATHS[module.__name__.removeprefix("msjax.")]):
            for name, value in vars(importlib.import_module(f"msjax.{source}")).items():
                if not name.startswith("__") and not isinstance(value, ModuleType):
                    setattr(module, name, value)
        vars(module)["__getattr__"] = submodule_getter(module.__name__)


class _Alias(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Answers `mindspore.x` with the very module `msjax.x`."""

    def find_spec(self, fullname: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if fullname.partition(".")[0] != "mindspore":
            return None
        if importlib.util.find_spec(_own_name(fullname)) is None:
            raise ModuleNotFoundError(f"No module named '{fullname}': msjax does not provide it.", name=fullname)
        return ModuleSpec(fullname, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(_own_name(module.__name__))
        # A later import of one of these would otherwise rebind its name in the parent, where a function may have it.
        for name, loaded in list(sys.modules.items()):
            if name.startswith("msjax."):
                sys.modules.setdefault("mindspore" + name.removeprefix("msjax"), loaded)


def _own_name(name: str) -> str:
    return "msjax" + name.removeprefix("mindspore")


def serve_deep_paths() -> None:
    """Make the paths of the table importable below `msjax`."""
    sys.meta_path.append(_DeepPaths())


def alias_mindspore() -> None:
    """Make `import mindspore`, and every import below it, give msjax's modules. Call it before any such import.

    `__version__` becomes that of the MindSpore which msjax follows, since code picks its branches by it.
    """
    imported = sys.modules.get("mindspore")
    if imported is not None and imported is not sys.modules["msjax"]:
        raise RuntimeError(
            "The real MindSpore is already imported, and its objects cannot mix with msjax's. Call "
            "msjax.alias_mindspore() before anything imports mindspore; in a notebook, restart the kernel first."
        )
    if not any(isinstance(finder, _Alias) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Alias())
        sys.path.insert(0, str(Path(__file__).with_name("redirect")))
    vars(importlib.import_module("mindspore"))["__version__"] = version.__version__
