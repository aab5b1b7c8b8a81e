"""A checkpoint on disk in any format: reading it, and replacing it without a moment in which it is partial."""

import contextlib
import dataclasses
import importlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self, cast

from msjax._core import encryption
from msjax._support.errors import FormatError
from msjax._support.replacing import replacing
from msjax.checkpoint import _ckpt, _transfers
from msjax.checkpoint._entries import Entry, Found, Wanted

SUFFIXES = {"ckpt": ".ckpt", "safetensors": ".safetensors", "orbax": ""}
_WRITE_BACK_BYTES = 16 * 2**20


def is_orbax(path: Path) -> bool:
    """Whether `path` is the folder of an Orbax checkpoint."""
    return (path / "_METADATA").is_file()


@dataclasses.dataclass(frozen=True)
class Store:
    """Where a checkpoint is, and how it is kept. With `crc`, checksums are written, and compared if present.

    Iterating reads the entries one at a time, so `target.write(source)` translates without holding them all.
    """

    path: Path
    format: str
    key: encryption.Key | None = None
    crc: bool = False

    def __post_init__(self) -> None:
        if self.key is not None and self.format != "ckpt":
            raise ValueError(f"Only the format 'ckpt' can be encrypted, but '{self.path}' has {self.format!r}.")

    @classmethod
    def existing(cls, path: Path, key: encryption.Key | None = None) -> Self:
        """The checkpoint at `path`, in the format that its suffix or being a folder shows, with `crc` if it has one."""
        store = cls(path, "orbax" if path.is_dir() else "safetensors" if path.suffix == ".safetensors" else "ckpt", key)
        return dataclasses.replace(store, crc=store.has_crc())

    def has_crc(self) -> bool:
        """Whether a checksum can be seen without a key."""
        with self._reading():
            return self._codec.has_crc(self.path)

    @property
    def _codec(self) -> Any:
        return importlib.import_module(f"msjax.checkpoint._{self.format}")  # Orbax takes seconds to import

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        if not self.path.exists():
            raise ValueError(f"The checkpoint '{self.path}' does not exist.")
        try:
            yield
        except FormatError as error:
            raise ValueError(f"Cannot load the checkpoint '{self.path}': {error}.") from error.__cause__

    def read(self, wanted: Wanted) -> Iterator[Found]:
        """The entries in order."""
        with self._reading():
            if self.format != "ckpt":
                yield from self._codec.read(self.path, wanted, self.crc)
                return
            with self.path.open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                yield from _ckpt.decode(encryption.decrypted(file, self.key), size, wanted, self.crc)

    def __iter__(self) -> Iterator[Entry]:
        return cast(Iterator[Entry], self.read(lambda _: True))

    def write(self, entries: Iterable[Entry], through_orbax: bool = False, flush: bool = True) -> None:
        """Replace the checkpoint. What was there stays whole until the new one is on the disk.

        With `through_orbax`, Orbax takes the arrays off their devices, and the file is translated from its folder.
        Without `flush`, a file under a new name, which puts no other at risk, is left to the system to write back.
        """
        if self.path.is_dir() and not (
            self.format == "orbax" and (is_orbax(self.path) or not any(self.path.iterdir()))
        ):
            raise IsADirectoryError(f"Cannot save a checkpoint as '{self.path}', which is a folder of other things.")
        flush = flush or self.path.exists()
        try:
            with replacing(self.path, flush) as new:
                if through_orbax:
                    middle = Store(new.with_name("orbax"), "orbax")
                    middle._write_new(entries, middle.path, flush=False)
                    entries = middle
                self._write_new(entries, new, flush)
        except OSError as error:
            error.add_note(f"The checkpoint '{self.path}' was not saved. Any earlier one of that name is unchanged.")
            raise

    def _write_new(self, entries: Iterable[Entry], path: Path, flush: bool) -> None:
        if self.format != "ckpt":
            self._codec.write(path, entries, self.crc)
            return
        pieces = _ckpt.encode(entries, self.crc)
        with path.open("w+b") as file:
            sent = 0
            for piece in pieces if self.key is None else encryption.encrypted(pieces, self.key):
                _transfers.append(file, piece)
                if flush and (waiting := file.tell() - sent) >= _WRITE_BACK_BYTES and hasattr(os, "posix_fadvise"):
                    # This makes Linux start on the disk now, beside the next writes, and not only at the flush.
                    os.posix_fadvise(file.fileno(), sent, waiting, os.POSIX_FADV_DONTNEED)
                    sent += waiting
