"""`msjax run`: a MindSpore script, unchanged."""

import argparse
import runpy
import sys
from pathlib import Path
from typing import Any

from msjax._compat.finders import alias_mindspore


def add_command(commands: Any) -> None:
    """Declare the command and its arguments."""
    parser = commands.add_parser("run", help="run a MindSpore script on msjax")
    parser.add_argument("script", type=_script, help="the Python file")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to the script")
    parser.set_defaults(action=_run)


def _script(name: str) -> str:
    if not Path(name).is_file():
        raise argparse.ArgumentTypeError(f"there is no file '{name}'")
    return name


def _run(options: argparse.Namespace) -> int:
    alias_mindspore()
    sys.argv = [options.script, *options.arguments]
    sys.path.insert(0, str(Path(options.script).resolve().parent))  # as `python script.py` does
    runpy.run_path(options.script, run_name="__main__")
    return 0
