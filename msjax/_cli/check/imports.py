"""The files that a script imports, found without running any of them."""

import ast
import collections
import functools
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msjax._cli.check import sources

_IMPORTS_MINDSPORE = re.compile(rb"^\s*(import|from)\s+(mindspore|msjax)\b", re.MULTILINE)
_NOT_FOLLOWED = sys.stdlib_module_names | {"mindspore", "mindspore_lite", "msjax"}


class Source(NamedTuple):
    """A parsed file, and how it comes to run."""

    units: list[sources.Unit]
    faults: list[str]
    is_library: bool = False  # it is installed, and not the project's own
    is_certain: bool = True  # no function, `if` or `try` stands between the script and its import


def reached_from(script: Path) -> dict[Path, Source]:
    """The script, its own modules that it imports, and those of installed libraries that are built on MindSpore."""
    folder = script.resolve().parent
    found: dict[Path, Source] = {}
    pending: collections.deque[Any] = collections.deque([(_shortened(script.resolve()), "", False, True)])
    while pending:
        file, package, is_library, is_certain = pending.popleft()
        if file not in found:
            found[file] = Source(*sources.read(file), is_library, is_certain)
            for unit in found[file].units:
                for name, is_unconditional in _imports(unit.tree, package):
                    is_sure = is_certain and is_unconditional
                    # The certain ones go first, so that a file which is imported both ways counts as certain.
                    add = pending.appendleft if is_sure else pending.append
                    for imported, *facts in _files(name, folder):
                        add((_shortened(imported), *facts, is_sure))
    return found


def _shortened(file: Path) -> Path:
    return file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file


def _imports(tree: ast.Module, package: str) -> Iterator[tuple[str, bool]]:
    """The absolute name of whatever may be a module in each import, and whether the import always runs."""
    always = set(map(id, tree.body))
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, id(node) in always) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            start = package.rsplit(".", node.level - 1)[:1] if node.level else []
            module = ".".join([*start, node.module or ""]).rstrip(".")
            yield from ((f"{module}.{alias.name}", id(node) in always) for alias in node.names)


class _Module(NamedTuple):
    """Where Python would find a module. A namespace package has folders but no file."""

    file: Path | None
    folders: tuple[Path, ...]


def _find(name: str, folders: Sequence[Path]) -> _Module | None:
    """importlib's own finder will not do, since it needs a namespace package's parent to be imported."""
    for folder in folders:
        if (file := folder / name / "__init__.py").is_file():
            return _Module(file, (file.parent,))
        if (file := folder / f"{name}.py").is_file():
            return _Module(file, ())
    parts = tuple(folder / name for folder in folders if (folder / name).is_dir())
    return _Module(None, parts) if parts else None


@functools.cache
def _top_module(name: str, folder: Path) -> _Module | None:
    """The module `name`, if it lies beside the script or is built on MindSpore."""
    module = None if name in _NOT_FOLLOWED else _find(name, [folder, *(Path(entry).resolve() for entry in sys.path)])
    if module is None or _lies_in(folder, name, module):
        return module
    files = (file for top in module.folders or [module.file] if top for file in sources.files_below(top))
    return module if any(_IMPORTS_MINDSPORE.search(file.read_bytes()) for file in files) else None


def _lies_in(folder: Path, name: str, module: _Module) -> bool:
    return module.file == folder / f"{name}.py" or folder / name in module.folders


def _files(name: str, folder: Path) -> Iterator[tuple[Path, str, bool]]:
    """The files that importing `name` runs, each with its package and whether it belongs to an installed library."""
    steps = name.split(".")
    module = _top_module(steps[0], folder)
    is_library = module is not None and not _lies_in(folder, steps[0], module)
    for depth in range(1, len(steps) + 1):
        if module is None:
            return
        if module.file:
            yield module.file, ".".join(steps[: depth if module.folders else depth - 1]), is_library
        module = _find(steps[depth], module.folders) if depth < len(steps) else None
