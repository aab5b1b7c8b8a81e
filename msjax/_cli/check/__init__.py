"""`msjax check`: whether a project will run, told from its source alone."""

import argparse
import ast
import collections
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msjax._cli.check import differences, sources, uses, verdicts
from msjax._cli.check.imports import Source, reached_from
from msjax._cli.terminal import printable

Places = dict[str, dict[str, None]]
"""For each finding, where it was made."""


def add_command(commands: Any) -> None:
    """Declare the command and its arguments."""
    summary = "list what a project uses that msjax lacks or treats differently, without running it"
    parser = commands.add_parser(
        "check", help=summary, description=f"{summary}. The status is 1 if there are problems."
    )
    parser.add_argument(
        "paths",
        nargs="+",
        type=_existing,
        metavar="PATH",
        help="a folder, or a script or notebook with all that it imports",
    )
    parser.add_argument("--all", action="store_true", help="show every place of a finding, not only the first")
    parser.set_defaults(action=_check)


def _existing(name: str) -> Path:
    if not (Path(name).is_dir() or Path(name).is_file()):
        raise argparse.ArgumentTypeError(f"there is no file or folder '{name}'")
    return Path(name)


def _sources(paths: list[Path]) -> dict[Path, Source]:
    found: dict[Path, Source] = {}
    for path in paths:
        if path.is_file():
            found |= {file: source for file, source in reached_from(path).items() if file not in found}
        else:
            found |= {file: Source(*sources.read(file)) for file in sources.files_below(path)}
    return found


def _check(options: argparse.Namespace) -> int:
    files = _sources(options.paths)
    report = _Report(_defined_methods(files.values()))
    for source in files.values():
        report.add(source)
    sections = {
        "Documented differences": _grouped(report.differences, options.all),
        "In libraries, where a run may not go": _grouped(report.in_libraries, options.all),
        "Possible problems": list(report.doubts),
        "Problems": list(report.problems),
    }
    for title, lines in sections.items():
        if lines:
            print(f"{title}:", *(f"  {printable(line)}" for line in lines), "", sep="\n")
    counts = {"Files": files, "MindSpore names": report.names, "problems": report.problems}
    counts |= {"possible problems": report.doubts, "in libraries": report.in_libraries}
    print(
        ", ".join(f"{label}: {len(items)}" for label, items in (counts | {"differences": report.differences}).items())
    )
    return int(bool(report.problems) or not files)


def _defined_methods(files: Iterable[Source]) -> set[str]:
    nodes = (node for source in files for unit in source.units for node in ast.walk(unit.tree))
    return {f".{node.name}" for node in nodes if isinstance(node, ast.FunctionDef)}


class _Report:
    """The findings, each once and in the order in which they came."""

    def __init__(self, own_methods: set[str]) -> None:
        self._own_methods = own_methods
        self.names: set[str] = set()
        self.problems: dict[str, None] = {}
        self.doubts: dict[str, None] = {}
        self.in_libraries: Places = collections.defaultdict(dict)
        self.differences: Places = collections.defaultdict(dict)

    def add(self, source: Source) -> None:
        (self.problems if source.is_certain else self.doubts).update(dict.fromkeys(source.faults))
        for use in uses.find(source.units):
            if use.is_resolved:
                self.names.add(use.name)
            if use.name not in self._own_methods and (fault := verdicts.fault_of(use)):
                self._add_fault(source, use, fault)
            elif not source.is_library:
                for text in differences.about(use):
                    self.differences[text][f"{use.place}: {use.name}"] = None

    def _add_fault(self, source: Source, use: verdicts.Use, fault: verdicts.Fault) -> None:
        is_certain = fault.certain and source.is_certain and not use.guarded
        if source.is_library and (use.in_function or not is_certain):
            self.in_libraries[fault.text][use.place] = None
        else:
            (self.problems if is_certain else self.doubts)[f"{use.place}: {fault.text}"] = None


def _grouped(findings: Places, show_all: bool) -> list[str]:
    lines = []
    for text, (first, *others) in findings.items():
        lines += [first, *others] if show_all or not others else [f"{first} (and {len(others)} more)"]
        lines.append(f"    {text}")
    return lines
