"""Translating checkpoints between formats."""

import dataclasses
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from msjax._core.arguments import check_int, check_type, reject
from msjax.checkpoint._entries import Entry
from msjax.checkpoint._files import FileName
from msjax.checkpoint._store import SUFFIXES, Store


@dataclasses.dataclass
class Renamed:
    """The entries of `source`, some under new names. No two may share one."""

    source: Store
    names: Mapping[str, str]

    def __iter__(self) -> Iterator[Entry]:
        seen = set()
        for old, value in self.source:
            if (name := self.names.get(old, old)) in seen:
                raise ValueError(f"Two entries from '{self.source.path}' are named {name!r}, and one would be lost.")
            seen.add(name)
            yield name, value


def _convert_all(
    source: str,
    target: str,
    path: FileName,
    folder: FileName | None,
    names: Mapping[str, str] | None,
    regex: str | None,
) -> None:
    owner, root = f"{source}_to_{target}", Path(path)
    names = check_type(owner, "name_map", names or {}, Mapping)
    base, files = (root, sorted(root.glob("rank*/*"))) if root.is_dir() else (root.parent, [root])
    files = [file for file in files if file.suffix == SUFFIXES[source] and re.search(regex or "", file.name)]
    if not files:
        expected = f"a {SUFFIXES[source]} file, or a folder with some in rank* folders, that 'file_name_regex' matches"
        reject(ValueError, owner, "file_path", expected, str(path))
    for file in files:
        new = Path(folder or base) / file.relative_to(base).with_suffix(SUFFIXES[target])
        Store(new, target).write(Renamed(Store.existing(file), names))


def ckpt_to_safetensors(
    file_path: FileName,
    save_path: FileName | None = None,
    name_map: Mapping[str, str] | None = None,
    file_name_regex: str | None = None,
    processes_num: int = 1,
) -> None:
    """Convert a `.ckpt` file, or all those in the `rank*` folders of a folder.

    Args:
        file_path: The file or the folder.
        save_path: The folder for the results; by default they lie beside their sources.
        name_map: New names for entries.
        file_name_regex: Convert only files whose names contain a match.
        processes_num: Ignored: the disk sets the pace.
    """
    check_int("ckpt_to_safetensors", "processes_num", processes_num, 1)
    _convert_all("ckpt", "safetensors", file_path, save_path, name_map, file_name_regex)


def safetensors_to_ckpt(
    file_path: FileName,
    save_path: FileName | None = None,
    name_map: Mapping[str, str] | None = None,
    file_name_regex: str | None = None,
    processes_num: int = 1,
) -> None:
    """The reverse of `ckpt_to_safetensors`, with the same arguments."""
    check_int("safetensors_to_ckpt", "processes_num", processes_num, 1)
    _convert_all("safetensors", "ckpt", file_path, save_path, name_map, file_name_regex)
