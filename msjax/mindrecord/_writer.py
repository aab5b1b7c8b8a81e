"""Writing MindRecord files, whose layout `_reader` describes."""

import contextlib
import json
import shutil
import sqlite3
import tempfile
import warnings
from pathlib import Path
from typing import Any, Self

from msjax._core.arguments import check_bool, check_int, check_type, reject
from msjax._support.replacing import replacing
from msjax.mindrecord import _records, config
from msjax.mindrecord._reader import MAX_HEADER_SIZE, FilePath, Shards, index_path

_INDEX_COLUMNS = (
    *("ROW_ID", "PAGE_ID_RAW", "PAGE_OFFSET_RAW", "PAGE_OFFSET_RAW_END"),
    *("ROW_GROUP_ID", "PAGE_ID_BLOB", "PAGE_OFFSET_BLOB", "PAGE_OFFSET_BLOB_END"),
)
_SQL_TYPES = {"int32": "INTEGER", "int64": "INTEGER", "float32": "REAL", "float64": "REAL", "string": "TEXT"}
Encoded = tuple[bytes, bytes, list[Any]]  # the raw part, the blob, and the values to index


class _ShardWriter:
    """One file. A group of rows fills one blob page, and its raw parts lie together in one raw page."""

    def __init__(self, path: Path, shard_id: int, header_size: int, page_size: int) -> None:
        self.path, self._shard_id, self._header_size, self._page_size = path, shard_id, header_size, page_size
        self._pages: list[dict[str, Any]] = []
        self._latest: dict[str, dict[str, Any]] = {}  # by the type of page
        self._index: list[list[Any]] = []
        path.touch()

    def _new_page(self, kind: str) -> dict[str, Any]:
        number = self._latest[kind]["page_type_id"] + 1 if kind in self._latest else 0
        first = len(self._index) if kind == "BLOB_DATA" else 0
        page = {"page_id": len(self._pages), "page_type": kind, "page_type_id": number, "page_size": 0}
        page |= {"shard_id": self._shard_id, "start_row_id": first, "end_row_id": first, "row_group_ids": []}
        self._pages.append(page)
        self._latest[kind] = page
        return page

    def _fits(self, kind: str, part: bytes) -> bool:
        return kind in self._latest and self._latest[kind]["page_size"] + 8 + len(part) <= self._page_size

    def write(self, records: list[Encoded]) -> None:
        with self.path.open("r+b") as file:
            for raw, blob, indexed in records:
                if not (self._fits("BLOB_DATA", blob) and self._fits("RAW_DATA", raw)):
                    blobs = self._new_page("BLOB_DATA")
                    blobs["row_group_ids"].append({"id": 0, "offset": 0})
                    raws = self._latest["RAW_DATA"] if self._fits("RAW_DATA", raw) else self._new_page("RAW_DATA")
                    raws["row_group_ids"].append({"id": blobs["page_type_id"], "offset": raws["page_size"]})
                raws, blobs, places = self._latest["RAW_DATA"], self._latest["BLOB_DATA"], []
                for page, part in ((raws, raw), (blobs, blob)):
                    start = page["page_size"]
                    file.seek(self._header_size + page["page_id"] * self._page_size + start)
                    file.writelines([len(part).to_bytes(8, "little"), part])
                    page["page_size"] += 8 + len(part)
                    places.append([page["page_id"], start, page["page_size"]])
                blobs["end_row_id"] += 1
                self._index.append([len(self._index), *places[0], blobs["page_type_id"], *places[1], *indexed])

    def finish(self, header: dict[str, Any], indexed: dict[str, str]) -> None:
        text = json.dumps({**header, "page": self._pages, "shard_id": self._shard_id}, separators=(",", ":")).encode()
        if 8 + len(text) > self._header_size:
            raise RuntimeError(f"The header of '{self.path.name}' needs {8 + len(text)} bytes. Call set_header_size.")
        with self.path.open("r+b") as file:
            file.write(len(text).to_bytes(8, "little") + text)
            file.truncate(max(self._header_size, self.path.stat().st_size))
        columns = [f"{name} INT NOT NULL" for name in _INDEX_COLUMNS]
        for number, (name, kind) in enumerate(indexed.items()):
            columns += [f"INC_{number} INT", f'"{name}_0" {_SQL_TYPES[kind]}']
        key = ",".join(["ROW_ID", *(f"INC_{number}" for number in range(len(indexed)))])
        with contextlib.closing(sqlite3.connect(index_path(self.path))) as database, database:
            database.execute(f"CREATE TABLE INDEXES({','.join(columns)}, PRIMARY KEY({key}))")
            database.execute("CREATE TABLE SHARD_NAME(NAME TEXT NOT NULL)")
            database.execute("INSERT INTO SHARD_NAME VALUES(?)", [self.path.name])
            database.executemany(f"INSERT INTO INDEXES VALUES({','.join('?' * len(columns))})", self._index)


class FileWriter:
    """Writes records to `shard_num` files, named `file_name` and a number if there are several.

    The files appear, or replace the old ones, at `commit`.

    Args:
        overwrite: Replace files of that name, which are otherwise an error.

    Examples:
        >>> writer = ms.mindrecord.FileWriter("rows.mindrecord")
        >>> _ = writer.add_schema({"name": {"type": "string"}, "x": {"type": "float32", "shape": [-1]}})
        >>> _ = writer.write_raw_data([{"name": "first", "x": np.ones(3, np.float32)}]), writer.commit()
        >>> len(ms.dataset.MindDataset("rows.mindrecord"))
        1
    """

    def __init__(self, file_name: FilePath, shard_num: int = 1, overwrite: bool = False) -> None:
        if check_int("FileWriter", "shard_num", shard_num, 1) > 1000:
            reject(ValueError, "FileWriter", "shard_num", "at most 1000", shard_num)
        numbers = [str(number).zfill(len(str(shard_num - 1))) for number in range(shard_num)] if shard_num > 1 else [""]
        self._paths = [Path(f"{Path(file_name).absolute()}{number}") for number in numbers]
        self._overwrite = check_bool("FileWriter", "overwrite", overwrite)
        self._fields: _records.Fields = {}
        self._description, self._header_size, self._page_size = "", 1 << 24, 1 << 25
        self._indexed: list[str] | None = None
        self._shards: list[_ShardWriter] = []
        self._turn, self._committed = 0, False

    @classmethod
    def open_for_append(cls, file_name: FilePath) -> Self:
        """A writer that adds to the files written together with `file_name`. It starts by copying them."""
        old = Shards("open_for_append", file_name, None).shards
        writer, header = cls(file_name, overwrite=True), old[0].header
        writer._paths = [shard.path for shard in old]
        writer._header_size, writer._page_size = header["header_size"], header["page_size"]
        writer.add_schema(old[0].fields, header["schema"][0]["desc"])
        writer._indexed = [entry["index_field"] for entry in header["index_fields"] or ()]
        for source, target in zip(old, writer._started(), strict=True):
            for row in range(len(source)):
                target.write([writer._encode(source.read(row, source.fields))])
        return writer

    def _check_unstarted(self, owner: str) -> None:
        if self._shards:
            raise RuntimeError(f"'{owner}' must be called before any record is written.")

    def add_schema(self, content: _records.Fields, desc: str | None = None) -> int:
        """Declare the fields, as `{name: {"type": ...}}`. An array also has a "shape", in which one size may be -1."""
        if self._fields:
            raise RuntimeError("A MindRecord file has only one schema.")
        self._fields, self._description = _records.check_fields(content), desc or ""
        return 0

    def add_index(self, index_fields: list[str]) -> None:
        """Copy only these scalar fields into the index, rather than all."""
        self._check_unstarted("add_index")
        scalars = self._scalar_names()
        if not check_type("add_index", "index_fields", index_fields, list) or not set(index_fields) <= set(scalars):
            reject(ValueError, "add_index", "index_fields", f"among the scalar fields {scalars}", index_fields)
        self._indexed = list(dict.fromkeys([*(self._indexed or ()), *index_fields]))

    def set_header_size(self, header_size: int) -> None:
        """Set the bytes kept for the header, which lists the pages."""
        self._header_size = self._size("set_header_size", "header_size", header_size, 1 << 14, MAX_HEADER_SIZE)

    def set_page_size(self, page_size: int) -> None:
        """Set the bytes in a page, which limits the size of a record."""
        self._page_size = self._size("set_page_size", "page_size", page_size, 1 << 15, 1 << 28)

    def _size(self, owner: str, name: str, size: int, low: int, high: int) -> int:
        self._check_unstarted(owner)
        if not low <= check_int(owner, name, size) <= high or size % 4:
            reject(ValueError, owner, name, f"a multiple of 4 from {low} to {high}", size)
        return int(size)

    def _scalar_names(self) -> list[str]:
        return [name for name in self._fields if name not in _records.blob_names(self._fields)]

    def _started(self) -> list[_ShardWriter]:
        if self._committed:
            raise RuntimeError("This writer has committed. Use FileWriter.open_for_append to add records.")
        if not self._fields:
            raise RuntimeError("Call add_schema before writing records.")
        if not self._shards:
            for path in self._paths:
                if not self._overwrite and (path.exists() or index_path(path).exists()):
                    raise RuntimeError(f"The MindRecord file '{path}' exists. Pass overwrite=True to replace it.")
            self._indexed = self._scalar_names() if self._indexed is None else self._indexed
            self._folder = tempfile.TemporaryDirectory(prefix=".unfinished-", dir=self._paths[0].resolve().parent)
            self._shards = [
                _ShardWriter(Path(self._folder.name, path.name), number, self._header_size, self._page_size)
                for number, path in enumerate(self._paths)
            ]
        return self._shards

    def _encode(self, record: dict[str, Any]) -> Encoded:
        scalars, blob = _records.encode(self._fields, record)
        raw = _records.pack_scalars(scalars)
        if (size := 8 + max(len(raw), len(blob))) > self._page_size:
            raise RuntimeError(
                f"A record of {size} bytes does not fit a page of {self._page_size}. Call set_page_size."
            )
        return raw, blob, [value for name in self._indexed or () for value in (0, scalars[name])]

    def write_raw_data(self, raw_data: list[dict[str, Any]], parallel_writer: bool = False) -> None:
        """Share out a list of records among the files. One that does not fit the schema is left out with a warning."""
        shards, records = self._started(), []
        for number, record in enumerate(check_type("write_raw_data", "raw_data", raw_data, list)):
            try:
                records.append(self._encode(check_type("write_raw_data", "raw_data", record, dict)))
            except ValueError as error:
                warnings.warn(f"Record {number} is left out, because of its {error}.", RuntimeWarning, stacklevel=2)
        if raw_data and not records:
            raise RuntimeError("None of these records fits the schema.")
        each, rest = divmod(len(records), len(shards))
        start = 0
        for number, shard in enumerate(shards):
            # The records that are left over go to the files in turn, so that the files stay equally long.
            end = start + each + ((number - self._turn) % len(shards) < rest)
            if end > start:
                shard.write(records[start:end])
            start = end
        self._turn = (self._turn + rest) % len(shards)

    def commit(self) -> None:
        """Finish the files and their indexes, and move them into place."""
        if self._committed:
            return
        shards, indexed = self._started(), self._indexed or []
        schema = {"blob_fields": _records.blob_names(self._fields), "desc": self._description, "schema": self._fields}
        header = {
            "header_size": self._header_size,
            "page_size": self._page_size,
            "index_fields": [{"index_field": name, "schema_id": 0} for name in indexed] or None,
            "compression_size": 0,
            "schema": [schema],
            "shard_addresses": [path.name for path in self._paths],
            "statistics": None,
            "version": "3.0",
        }
        for shard in shards:
            shard.finish(header, {name: self._fields[name]["type"] for name in indexed})
        for shard, path in zip(shards, self._paths, strict=True):
            with replacing(path) as data, replacing(index_path(path), like=path) as index:
                shutil.move(config.sealed(shard.path), data)  # a link may lead to another disk
                shutil.move(config.sealed(index_path(shard.path)), index)
        self._folder.cleanup()
        self._committed = True
