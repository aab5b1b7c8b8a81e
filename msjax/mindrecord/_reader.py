"""Reading MindRecord files.

A file is a JSON header and then pages of one size, which hold either raw parts or blobs, each after its length
(little-endian, 8 bytes). The SQLite file beside it, `NAME.db`, says where each record's two parts lie.
"""

import bisect
import contextlib
import itertools
import json
import os
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from msjax._core.arguments import refuse_unless, reject
from msjax.mindrecord import _records, config

FilePath = str | os.PathLike[str]
MAX_HEADER_SIZE = 1 << 27
_PLACES = """SELECT PAGE_ID_RAW, PAGE_OFFSET_RAW, PAGE_OFFSET_RAW_END, PAGE_ID_BLOB, PAGE_OFFSET_BLOB,
    PAGE_OFFSET_BLOB_END FROM INDEXES ORDER BY ROW_ID"""


def index_path(path: Path) -> Path:
    """The index beside a MindRecord file. For a link without one, that is beside the file that it points to."""
    beside = path.with_name(f"{path.name}.db")
    return beside if os.path.lexists(beside) or not path.is_symlink() else Path(f"{os.path.realpath(path)}.db")


def _fills_pages(places: np.ndarray, pages: list[dict[str, Any]]) -> bool:
    """Whether the raw parts and blobs of an index cover just the pages that a header lists, without gap or overlap."""
    if len(places) != sum(page["end_row_id"] - page["start_row_id"] for page in pages):
        return False
    for parts, kind in ((places[:, 0], "RAW_DATA"), (places[:, 1], "BLOB_DATA")):
        ids, starts, ends = parts[np.argsort(parts[:, 0], stable=True)].T
        is_first = np.diff(ids, prepend=-1) != 0
        is_last = np.roll(is_first, -1)
        sizes = {
            page["page_id"]: page["page_size"] for page in pages if page["page_type"] == kind and page["page_size"]
        }
        if (starts != np.where(is_first, 0, np.roll(ends, 1))).any():
            return False
        if dict(zip(ids[is_last].tolist(), ends[is_last].tolist(), strict=True)) != sizes:
            return False
    return True


class Shard:
    """One file."""

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path).absolute()
        try:
            self._open()
        except (OSError, ValueError, LookupError, TypeError, sqlite3.Error) as error:
            raise RuntimeError(f"Cannot read the MindRecord file '{path}': {error}") from error

    def _open(self) -> None:
        self._plain = config.unsealed(self.path)
        if not 0 < (size := int.from_bytes(self._bytes(0, 8), "little")) <= MAX_HEADER_SIZE:
            raise ValueError("it has no MindRecord header. If it is encrypted, call mindrecord.set_enc_key first.")
        self.header = json.loads(self._bytes(8, 8 + size))
        if self.header["version"] != "3.0":
            raise ValueError(f"it has the format version {self.header['version']}, and msjax reads 3.0.")
        self.fields: _records.Fields = self.header["schema"][0]["schema"]
        if not (index := index_path(self.path)).is_file():
            raise ValueError(f"its index '{index.name}' is missing. The two files must stay together.")
        plain_index = config.unsealed(index)
        address = f"{index.as_uri()}?immutable=1" if plain_index is None else ":memory:"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            if plain_index is not None:
                database.deserialize(plain_index)
            places = np.fromiter(database.execute(_PLACES), np.dtype((np.int64, 6))).reshape(-1, 2, 3)
        if not _fills_pages(places, self.header["page"] or []):
            raise ValueError(f"'{index.name}' is the index of another file, or is damaged.")
        self._spans = self.header["header_size"] + places[..., :1] * self.header["page_size"] + places[..., 1:]
        if self._spans.max(initial=0) > (self.path.stat().st_size if self._plain is None else len(self._plain)):
            raise ValueError("it is shorter than its index says.")

    def __len__(self) -> int:
        return len(self._spans)

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # it never changes, and what it has decrypted cannot be copied

    def _bytes(self, start: int, end: int) -> bytes:
        if self._plain is not None:
            return self._plain[start:end]
        with self.path.open("rb") as file:
            file.seek(start)
            return file.read(end - start)

    def read(self, row: int, wanted: Collection[str]) -> dict[str, Any]:
        """The `wanted` fields of one record. Any thread may call this."""
        parts = [b"", b""]
        count = 2 if any(name in wanted for name in _records.blob_names(self.fields)) else 1
        try:
            for place, (start, end) in enumerate(self._spans[row, :count].tolist()):
                part = self._bytes(start, end)
                if int.from_bytes(part[:8], "little") != end - start - 8:
                    raise ValueError("its length is not the one in the index, which may be that of another file")
                parts[place] = part[8:]
            return _records.decode(self.fields, wanted, *parts)
        except (ValueError, LookupError, TypeError) as error:
            raise RuntimeError(f"Record {row} of the MindRecord file '{self.path}' is damaged: {error}") from error


class Shards:
    """The records of several files. One name stands for all the files that were written together with it."""

    def __init__(self, owner: str, files: FilePath | Sequence[FilePath], columns: Sequence[str] | None) -> None:
        if isinstance(files, str | os.PathLike):
            first = Shard(files)
            names = [Path(address).name for address in first.header["shard_addresses"]]
            self.shards = [first] if len(names) == 1 else [Shard(first.path.with_name(name)) for name in names]
        elif isinstance(files, list | tuple) and files:
            self.shards = [Shard(file) for file in files]
        else:
            reject(ValueError, owner, "files", "a file name or a list of them", files)
        self.fields = self.shards[0].fields
        for shard in self.shards:
            if shard.fields != self.fields:
                raise RuntimeError(f"The MindRecord files '{self.shards[0].path}' and '{shard.path}' differ in schema.")
        self.columns = list(columns or self.fields)
        if not set(self.columns) <= self.fields.keys():
            reject(RuntimeError, owner, "columns", f"among {list(self.fields)}", columns)
        self._starts = list(itertools.accumulate(map(len, self.shards), initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def locate(self, index: int) -> tuple[Shard, int]:
        """The file of a record, and its row there."""
        number = bisect.bisect(self._starts, index) - 1
        return self.shards[number], index - self._starts[number]


class FileReader:
    """Reads records as dicts. One `file_name` stands for all files written with it, and a list for just those."""

    def __init__(
        self,
        file_name: FilePath | Sequence[FilePath],
        num_consumer: int = 4,
        columns: Sequence[str] | None = None,
        operator: Any = None,
    ) -> None:
        refuse_unless("FileReader", "operator", operator, None)
        self._files = Shards("FileReader", file_name, columns)

    def get_next(self) -> Iterator[dict[str, Any]]:
        """The records, file by file."""
        return (shard.read(row, self._files.columns) for shard in self._files.shards for row in range(len(shard)))

    def schema(self) -> _records.Fields:
        """The type and shape of each field."""
        return self._files.fields

    def len(self) -> int:
        """The number of records."""
        return len(self._files)

    def close(self) -> None:
        """Do nothing: no file stays open."""
