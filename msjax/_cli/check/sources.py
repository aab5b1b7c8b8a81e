"""Finding a project's scripts and notebooks, and parsing them."""

import ast
import json
import os
import re
import textwrap
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_PYTHON_CELL_MAGIC = re.compile(r"%%(time|timeit|capture|prun|writefile .*\.py)\b")
_TIMED = re.compile(r"(\s*)%(?:time|timeit|prun)\s+(?:-\w+\s+(?:\d+\s+)?)*(.+)")
_MAGIC = re.compile(r"(\s*)(?:(?:[\w, ]+=\s*)?[%!].*|\?.*|[\w.*]+\?\??\s*|(?:pip|conda|cd|ls|cat|mkdir) .*)")


class Unit(NamedTuple):
    """A script, or one cell of a notebook. With a line number, `label` names a place."""

    label: str
    tree: ast.Module


def files_below(path: Path) -> Iterator[Path]:
    """`path` if it is a file, or else its scripts and notebooks, apart from hidden ones and virtual environments."""
    if path.is_file():
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if _is_own_folder(Path(folder, name)))
        found = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in found if file.suffix.lower() in (".py", ".ipynb") and file.is_file())


def _is_own_folder(folder: Path) -> bool:
    is_environment = os.path.exists(folder / "pyvenv.cfg")  # noqa: PTH110 (Path.exists raises if it may not look)
    return not (folder.name.startswith(".") or folder.name == "site-packages" or is_environment)


def read(file: Path) -> tuple[list[Unit], list[str]]:
    """The parts of a file that parse, and a message for each that does not."""
    is_notebook = file.suffix.lower() == ".ipynb"
    try:
        parts = dict(_code_cells(file)) if is_notebook else {str(file): file.read_bytes()}
    except OSError as error:
        return [], [f"{file}: cannot be read: {error.strerror}"]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        return [], [f"{file}: is not a Jupyter notebook of format 4 ({type(error).__name__}: {error})"]
    units, faults = [], []
    for label, source in parts.items():
        try:
            with warnings.catch_warnings(action="ignore"):  # such as for the escapes in a regular expression
                units.append(Unit(label, _parse_cell(source) if isinstance(source, str) else ast.parse(source)))
        except SyntaxError as error:
            faults.append(f"{label}:{error.lineno or 1}: is not valid Python: {error.msg}")
        except (ValueError, RecursionError, MemoryError) as error:
            faults.append(f"{label}: is not valid Python: {error}")
    return units, faults


def _code_cells(file: Path) -> Iterator[tuple[str, str | bytes]]:
    for number, cell in enumerate(json.loads(file.read_bytes())["cells"], 1):
        if cell["cell_type"] == "code":
            source = "".join(cell["source"])
            start = source.lstrip()
            if not start.startswith("%%") or _PYTHON_CELL_MAGIC.match(start):
                yield f"{file}:cell {number}", source


def _parse_cell(source: str) -> ast.Module:
    """Only a line that Python rejects is taken for one of IPython's, since `% 2` can also continue an expression."""
    lines = textwrap.dedent(re.sub(r"\r\n?", "\n", source)).split("\n")
    while True:
        try:
            return ast.parse("\n".join(lines))
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            at = next((earlier for earlier in range(at, -1, -1) if _MAGIC.fullmatch(lines[earlier])), -1)
            if at < 0:
                raise
            _replace_magic(lines, at)


def _replace_magic(lines: list[str], at: int) -> None:
    line = lines[at]
    timed = _TIMED.fullmatch(line)
    lines[at] = timed[1] + timed[2] if timed else line.removesuffix(line.lstrip()) + "pass"
    while not timed and line.endswith("\\") and (at := at + 1) < len(lines):
        line, lines[at] = lines[at], ""
