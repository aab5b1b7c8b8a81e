"""The `msjax` command."""

import argparse
from collections.abc import Sequence

from msjax._cli import check, checkpoints, install, msrun, run, stubs
from msjax.version import __version__, msjax_version


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    parser = argparse.ArgumentParser(prog="msjax", description="MindSpore's Python API on JAX.")
    parser.add_argument("--version", action="version", version=f"msjax {msjax_version} (MindSpore {__version__})")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run.add_command(commands)
    msrun.add_command(commands)
    install.add_command(commands)
    stubs.add_command(commands)
    check.add_command(commands)
    checkpoints.add_commands(commands)
    options = parser.parse_args(argv)
    return options.action(options)
