"""`msjax stubs`: type stubs by which editors and type checkers take `mindspore` for msjax."""

import argparse
import shutil
import sysconfig
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parents[1]
_MARK = "# Written by `msjax stubs`.\n"


def add_command(commands: Any) -> None:
    """Declare the command and its arguments."""
    parser = commands.add_parser("stubs", help="let editors complete `mindspore` with msjax's names")
    parser.add_argument("--remove", action="store_true", help="delete the stubs")
    parser.add_argument(
        "--folder", type=Path, default=sysconfig.get_path("purelib"), help="by default this environment's packages"
    )
    parser.set_defaults(action=lambda options: _run(options, parser))


def _public_modules() -> dict[Path, str]:
    """The name of each, by the path of its stub."""
    files = (file.relative_to(_PACKAGE) for file in _PACKAGE.rglob("*.py"))
    names = {file: [part for part in file.with_suffix("").parts if part != "__init__"] for file in files}
    public = {file: parts for file, parts in names.items() if not any(part.startswith("_") for part in parts)}
    return {file.with_suffix(".pyi"): ".".join(["msjax", *parts]) for file, parts in public.items()}


def _run(options: argparse.Namespace, parser: argparse.ArgumentParser) -> int:
    target = options.folder / "mindspore-stubs"
    if not options.remove and getattr(PathFinder.find_spec("mindspore"), "loader", None):
        parser.error("the real MindSpore is installed here, and the stubs would hide its own types")
    if target.exists():
        if not (top := target / "__init__.pyi").is_file() or not top.read_text("utf-8").startswith(_MARK):
            parser.error(f"'{target}' was not written by this command, and is left alone")
        shutil.rmtree(target)
    for path, module in () if options.remove else _public_modules().items():
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        (target / path).write_text(f"{_MARK}from {module} import *\n", "utf-8")
    print(f"{'Removed' if options.remove else 'Wrote'} {target}")
    return 0
