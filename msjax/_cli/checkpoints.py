"""`msjax convert` and `msjax inspect`."""

import argparse
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msjax._cli import conversion
from msjax._cli.terminal import printable
from msjax._core import dtypes
from msjax._core.encryption import MAGICS, Key, as_key
from msjax.checkpoint._conversion import Renamed
from msjax.checkpoint._store import SUFFIXES, Store


def add_commands(commands: Any) -> None:
    """Declare the commands and their arguments."""
    convert = commands.add_parser("convert", help="translate a checkpoint, or a .mindir model to ONNX or StableHLO")
    inspect = commands.add_parser("inspect", help="list the entries of a checkpoint, or describe a .mindir model")
    for parser, action, count in ((convert, _convert, "?"), (inspect, _inspect, None)):
        parser.add_argument(
            "source", type=Path, nargs=count, help="a .ckpt, .safetensors or .mindir file, or an Orbax folder"
        )
        parser.add_argument("--key-file", type=Path, help="a file that holds just the key of an encrypted source")
        parser.add_argument(
            "--mode", "--decryptMode", choices=MAGICS, default="AES-GCM", help="how the source is encrypted"
        )
        parser.set_defaults(action=_reporting(action), refuse=parser.error)
    kinds = (
        "a .ckpt or .safetensors file, or without a suffix an Orbax folder; for a model, .onnx, .stablehlo or .mindir"
    )
    convert.add_argument("target", type=Path, nargs="?", help=kinds)
    convert.add_argument("--force", action="store_true", help="replace the target if it exists")
    conversion.add_options(convert)


def _reporting(action: Callable[[Key | None, argparse.Namespace], None]) -> Callable[[argparse.Namespace], int]:
    def run(options: argparse.Namespace) -> int:
        try:
            key = as_key("--key-file", "dec", options.key_file and options.key_file.read_bytes(), options.mode)
            action(key, options)
        except (ImportError, OSError, RuntimeError, TypeError, ValueError) as error:
            print(f"msjax: {error}", file=sys.stderr)
            return 1
        return 0

    return run


def _convert(key: Key | None, options: argparse.Namespace) -> None:
    if conversion.is_asked_for(options):
        conversion.run(key, options)
        return
    if options.target is None:
        options.refuse("a source and a target are needed")
    if options.target.suffix not in SUFFIXES.values():
        options.refuse(f"'{options.target}' must end in .ckpt or .safetensors, or have no suffix")
    source = Store.existing(options.source, key)
    if options.target.exists() and not options.force:
        raise FileExistsError(f"'{options.target}' exists. Pass --force to replace it.")
    format = next(name for name, suffix in SUFFIXES.items() if suffix == options.target.suffix)
    Store(options.target.absolute(), format, crc=source.crc).write(Renamed(source, {}))


def _inspect(key: Key | None, options: argparse.Namespace) -> None:
    if options.source.suffix == ".mindir":
        from msjax._cli.models import describe

        print(describe(options.source, key))
    else:
        _list_entries(Store.existing(options.source, key))


def _list_entries(source: Store) -> None:
    rows, elements, size = [], 0, 0
    for name, value in source.read(lambda _: False):
        shown = printable(name)
        if isinstance(value, str):
            rows.append((shown, "str", repr(value[:60]) + "..." * (len(value) > 60)))
        else:
            rows.append((shown, str(dtypes.as_type(value.dtype)), str(value.shape)))
            elements, size = elements + math.prod(value.shape), size + math.prod(value.shape) * value.dtype.itemsize
    width = max((len(name) for name, _, _ in rows), default=0)
    for name, kind, detail in rows:
        print(f"{name:{width}}  {kind:10}  {detail}")
    print(f"{len(rows)} entries, {elements:,} elements, {size:,} bytes ({source.format}{', with CRC' * source.crc})")
