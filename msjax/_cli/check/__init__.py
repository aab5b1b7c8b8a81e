"""`msjax check`: whether a project will run, told from its source alone."""

import argparse
import collections
from pathlib import Path
from typing import Any

from msjax._cli.check import differences, sources, uses, verdicts
from msjax._cli.terminal import printable


def add_command(commands: Any) -> None:
    """Declare the command and its arguments."""
    summary = "list what a project uses that msjax lacks or treats differently, without running it"
    parser = commands.add_parser(
        "check", help=summary, description=f"{summary}. The status is 1 if there are problems."
    )
    parser.add_argument("paths", nargs="+", type=_existing, metavar="PATH", help="a folder, a script or a notebook")
    parser.add_argument("--all", action="store_true", help="show every place of a difference, not only the first")
    parser.set_defaults(action=_check)


def _existing(name: str) -> Path:
    if not (Path(name).is_dir() or Path(name).is_file()):
        raise argparse.ArgumentTypeError(f"there is no file or folder '{name}'")
    return Path(name)


def _check(options: argparse.Namespace) -> int:
    files = list(dict.fromkeys(file for path in options.paths for file in sources.files_below(path)))
    problems: list[str] = []
    doubts: list[str] = []
    places: dict[differences.Row, dict[str, None]] = collections.defaultdict(dict)
    names: set[str] = set()
    for file in files:
        units, faults = sources.read(file)
        problems += faults
        for use in uses.find(units):
            if fault := verdicts.fault_of(use):
                (problems if fault.certain and not use.guarded else doubts).append(f"{use.place}: {fault.text}")
            else:
                for row in differences.rows_about(use):
                    places[row][f"{use.place}: {use.name}"] = None
            if use.is_resolved:
                names.add(use.name)
    notes = [line for row, found in places.items() for line in _described(row, list(found), options.all)]
    problems, doubts = list(dict.fromkeys(problems)), list(dict.fromkeys(doubts))
    for title, lines in (("Documented differences", notes), ("Possible problems", doubts), ("Problems", problems)):
        if lines:
            print(f"{title}:", *(f"  {printable(line)}" for line in lines), "", sep="\n")
    counts = {"Files": files, "MindSpore names": names, "problems": problems, "possible problems": doubts}
    print(", ".join(f"{label}: {len(items)}" for label, items in (counts | {"differences": places}).items()))
    return int(bool(problems) or not files)


def _described(row: differences.Row, places: list[str], show_all: bool) -> list[str]:
    if len(places) > 1 and not show_all:
        places = [f"{places[0]} (and {len(places) - 1} more)"]
    return [*places, f"    {row.topic}", *(f"      {side}: {text}" for side, text in row.sides if text)]
