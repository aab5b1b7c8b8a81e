"""`msjax install`: a library that was written for MindSpore, without MindSpore or the old packages that it asks for."""

import argparse
import importlib.metadata
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

_MINDSPORE = (
    "mindspore",
    "mindspore-ascend",
    "mindspore-cuda11-dev",
    "mindspore-dev",
    "mindspore-gpu",
    "mindspore-lite",
)
# These would overwrite the `cv2` folder of opencv-python-headless.
_OTHER_OPENCVS = ("opencv-contrib-python", "opencv-contrib-python-headless", "opencv-python")


def add_command(commands: Any) -> None:
    """Declare the command and its arguments."""
    summary = "install libraries that were written for MindSpore, without MindSpore or NumPy 1"
    parser = commands.add_parser("install", help=summary, description=f"{summary}, into msjax's own environment.")
    parser.add_argument("requirements", nargs="*", metavar="REQUIREMENT", help="as for pip, such as mindone==0.5.0")
    parser.add_argument("-r", "--requirement", action="append", default=[], metavar="FILE", help="a requirements file")
    parser.add_argument("--without", action="append", default=[], type=_name, metavar="NAME", help="skip a dependency")
    parser.add_argument(
        "--override",
        action="append",
        default=[],
        type=_requirement,
        metavar="REQUIREMENT",
        help="use this in place of what the libraries ask of a dependency",
    )
    parser.add_argument("--dry-run", action="store_true", help="only show what would be installed")
    parser.set_defaults(action=lambda options: _install(options, parser))


def _requirement(text: str) -> Requirement:
    try:
        return Requirement(text)
    except InvalidRequirement:
        raise argparse.ArgumentTypeError(f"'{text}' is not a requirement, such as 'shapely>=2'") from None


def _name(text: str) -> str:
    if _requirement(text).name != text:
        raise argparse.ArgumentTypeError(f"'{text}' is not the bare name of a package")
    return text


def _own_requirements() -> list[Requirement]:
    """What msjax needs in order to run, where it matters which version it is."""
    declared = map(Requirement, importlib.metadata.requires("msjax") or ())
    return [requirement for requirement in declared if requirement.specifier and not requirement.marker]


def _install(options: argparse.Namespace, parser: argparse.ArgumentParser) -> int:
    if not options.requirements and not options.requirement:
        parser.error("name a library, or give a requirements file with -r")
    own = _own_requirements()
    lists = {"--excludes": [*_MINDSPORE, *_OTHER_OPENCVS, *options.without], "--overrides": [*own, *options.override]}
    command = [sys.executable, "-m", "uv", "pip", "install", "--python", sys.executable]
    command += ["--dry-run"] * options.dry_run + [f"--requirements={file}" for file in options.requirement]
    with tempfile.TemporaryDirectory() as folder:
        for option, lines in lists.items():
            file = Path(folder, f"{option.lstrip('-')}.txt")
            file.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
            command.append(f"{option}={file}")
        # Naming msjax's own needs keeps the resolver from moving a package that they share with the library.
        return subprocess.run([*command, "--", *options.requirements, *map(str, own)], check=False).returncode
