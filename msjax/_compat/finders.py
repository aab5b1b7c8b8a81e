"""Import hooks: one serves MindSpore's deep paths, and one lets `mindspore` mean msjax."""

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
from msjax._compat import catalogue, namespaces, old_numpy

_ALIASES = {"mindspore": "msjax", "mindspore_lite": "msjax.lite"}


class _DeepPaths(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Makes an empty namespace for each module of MindSpore's for which msjax has no file."""

    def find_spec(self, fullname: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        package, _, rest = fullname.partition(".")
        is_deep = package == "msjax" and namespaces.is_module_path(rest)
        return ModuleSpec(fullname, self, is_package=True) if is_deep else None

    def exec_module(self, module: ModuleType) -> None:
        pass


class _Alias(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Answers `mindspore.x` with the very module `msjax.x`, and `mindspore_lite` with `msjax.lite`."""

    def find_spec(self, fullname: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if fullname.partition(".")[0] not in _ALIASES:
            return None
        if importlib.util.find_spec(_own_name(fullname)) is None:
            reason = catalogue.why_no_module(fullname.partition(".")[2])
            raise ModuleNotFoundError(f"No module named '{fullname}': {reason}.", name=fullname)
        return ModuleSpec(fullname, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(_own_name(module.__name__))
        # A later import of one of these would otherwise rebind its name in the parent, where a function may have it.
        for name, loaded in list(sys.modules.items()):
            if name.startswith("msjax."):
                sys.modules.setdefault("mindspore" + name.removeprefix("msjax"), loaded)


def _own_name(name: str) -> str:
    package, dot, rest = name.partition(".")
    return _ALIASES[package] + dot + rest


def serve_deep_paths() -> None:
    """Make MindSpore's modules, and their names, importable below `msjax`."""
    sys.meta_path.append(_DeepPaths())
    namespaces.adopt(sys.modules["msjax"])


def alias_mindspore() -> None:
    """Make `import mindspore`, and every import below it, give msjax's modules. Call it before any such import.

    `__name__` and `__version__` become those of the MindSpore which msjax follows, since code picks its branches by
    them, and `importlib.metadata` reports that release as installed.

    Since MindSpore requires NumPy 1, the aliases that NumPy has removed since, such as `np.float_`, work again,
    and `json` writes the Float32 scalars that NumPy 1 would have widened.

    Examples:
        >>> ms.alias_mindspore()  # doctest: +SKIP
        >>> import mindspore.nn  # doctest: +SKIP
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
    vars(importlib.import_module("mindspore")).update(__name__="mindspore", __version__=version.__version__)
    old_numpy.restore_aliases()
    old_numpy.let_json_write_floats()
    importlib.import_module("PIL.Image")  # MindSpore loads it, and so code that only says `import PIL` works
