"""Finding and reading the files of datasets."""

import contextlib
import glob
import gzip
import importlib.util
import os
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
from google.protobuf.message import DecodeError

from msjax._core.arguments import check_type, reject

FilePath = str | os.PathLike[str]


def _own_csv() -> Any:
    """A second instance of Python's CSV parser, whose limit on a field we can lift without lifting the program's."""
    spec: Any = importlib.util.find_spec("_csv")
    module: Any = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module


csv = _own_csv()
_DAMAGE = (OSError, ValueError, LookupError, TypeError, EOFError, zlib.error, csv.Error, ParseError, DecodeError)


@contextlib.contextmanager
def reading(path: FilePath) -> Iterator[None]:
    """Name `path` in the error if it turns out to be missing or damaged."""
    try:
        yield
    except _DAMAGE as error:
        raise RuntimeError(f"Cannot read '{path}'. {type(error).__name__}: {error}") from error


def existing_folder(owner: str, folder: FilePath) -> Path:
    """`folder`, made absolute so that a change of the working directory does no harm."""
    if not (path := Path(check_type(owner, "dataset_dir", folder, str, os.PathLike))).is_dir():
        reject(ValueError, owner, "dataset_dir", "a folder that exists", folder)
    return path.absolute()


def existing_file(owner: str, name: str, file: FilePath) -> Path:
    """`file`, which the argument `name` gave."""
    if not (path := Path(check_type(owner, name, file, str, os.PathLike))).is_file():
        reject(ValueError, owner, name, "a file that exists", os.fspath(file))
    return path


def visible_entries(folder: FilePath) -> list[os.DirEntry[str]]:
    """What is in a folder, by name, without the hidden files and folders that tools leave there."""
    with os.scandir(folder) as entries:
        kept = [entry for entry in entries if not entry.name.startswith(".") and entry.name != "__MACOSX"]
    return sorted(kept, key=lambda entry: entry.name)


def matching_files(owner: str, patterns: FilePath | Sequence[FilePath]) -> list[Path]:
    """The files that names or glob patterns stand for, sorted."""
    paths = []
    for pattern in [patterns] if isinstance(patterns, str | os.PathLike) else patterns:
        names = [pattern] if Path(pattern).is_file() else glob.glob(os.fspath(pattern), recursive=True)  # noqa: PTH207
        if not (found := [Path(name).absolute() for name in names if Path(name).is_file()]):
            reject(ValueError, owner, "dataset_files", "files that exist", pattern)
        paths += found
    if not paths:
        reject(ValueError, owner, "dataset_files", "at least one file", patterns)
    return sorted(paths, key=str)


def file_bytes(path: Path) -> np.ndarray:
    """A file's content, after gunzip if its name ends in `.gz`."""
    return (
        np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8)
        if path.suffix == ".gz"
        else np.fromfile(path, np.uint8)
    )


def all_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, without their ends. As in MindSpore, a stray carriage return ends no line."""
    with reading(path), path.open(encoding="utf-8-sig", newline="\n") as file:
        for number, line in enumerate(file):
            has_only_returns = not number and not line.endswith("\n")  # as old Macs saved text
            yield from line.rstrip("\r\n").split("\r" if has_only_returns else "\n")


def text_lines(path: Path) -> Iterator[str]:
    """Those of `all_lines` that are not empty."""
    return filter(None, all_lines(path))
