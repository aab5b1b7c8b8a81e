"""Datasets whose files are read from start to end: text, CSV and TFRecord."""

import collections
import contextlib
import functools
import gzip
import io
import itertools
import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from msjax._core.arguments import check_bool, check_choice, check_type, reject
from msjax._support.checksums import masked_crc
from msjax.dataset._dataset import Dataset
from msjax.dataset._files import FilePath, csv, matching_files, reading, text_lines
from msjax.dataset._operations import buffer_shuffled
from msjax.dataset._plan import Epoch, Plan, Sample, Step
from msjax.dataset._rows import Row, as_names, check_width, places_of
from msjax.dataset._samplers import Shuffle, check_num_samples, check_shard, shuffles
from msjax.dataset._schema import as_schema

Files = FilePath | Sequence[FilePath]
MAX_RECORD_BYTES = 2**31  # the most that protobuf parses


def _in_turn(streams: list[Iterator[Sample]]) -> Iterator[Sample]:
    waiting = collections.deque(streams)
    while waiting:
        if (sample := next(stream := waiting.popleft(), None)) is not None:
            waiting.append(stream)
            yield sample


class _RecordFiles(Dataset):
    """The records of files. As in MindSpore, the files are dealt out to the workers, which give a record in turn.

    `Shuffle.FILES` shuffles the files, and `Shuffle.GLOBAL` the records as well, in a buffer of four average files.
    A shard is a run of records. Shards are equally long, so the last may start over with the first records.
    """

    def __init__(
        self,
        files: Files,
        num_samples: int | None,
        shuffle: Any,
        num_shards: int | None,
        shard_id: int | None,
        workers: int | None,
    ) -> None:
        super().__init__(None, workers)
        owner = type(self).__name__
        self._paths = matching_files(owner, files)
        self.num_samples = check_num_samples(owner, num_samples)
        self.num_shards, self.shard_id = check_shard(owner, num_shards, shard_id)
        self._shuffles_files = shuffles(owner, shuffle) and shuffle != Shuffle.INFILE
        self._shuffles_records = shuffles(owner, shuffle) and shuffle != Shuffle.FILES

    def _records(self, path: Path) -> Iterator[Any]:
        raise NotImplementedError

    def _parse(self, record: Any) -> Row:
        raise NotImplementedError

    @functools.cached_property
    def _counts(self) -> dict[Path, int]:
        return {path: sum(1 for _ in self._records(path)) for path in self._paths}

    def _shard_size(self) -> int:
        return -(-sum(self._counts[path] for path in self._paths) // self.num_shards)

    def _samples(self, path: Path) -> Iterator[Sample]:
        for number, record in enumerate(self._records(path), 1):
            yield f"record {number} of '{path}'", record

    def _shard(self, paths: list[Path]) -> Iterator[Iterator[Sample]]:
        left = self._shard_size()
        start = left * self.shard_id
        for path in itertools.cycle(paths):
            if not left:
                return
            if taken := max(0, min(left, self._counts[path] - start)):
                yield itertools.islice(self._samples(path), start, start + taken)
            start, left = max(0, start - self._counts[path]), left - taken

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        paths: list[Any] = list(self._paths)
        if self._shuffles_files:
            self._shuffler_(epoch, shared=self.num_shards > 1).shuffle(paths)
        parts = list(self._shard(paths) if self.num_shards > 1 else map(self._samples, paths))
        count = 1 if self.is_shuffled() else self.num_parallel_workers  # a seed's order does not depend on the workers
        items = _in_turn([itertools.chain.from_iterable(parts[worker::count]) for worker in range(count)])
        items = itertools.islice(items, self.num_samples)
        if self._shuffles_records:
            items = buffer_shuffled(items, self._buffer_size, self._shuffler_(epoch, 1))
        return Plan(epoch, items, 0, (Step(type(self).__name__, self._parse),)).skipping(skip)

    @functools.cached_property
    def _buffer_size(self) -> int:
        return max(10_000, 4 * sum(self._counts.values()) // len(self._counts))

    def get_dataset_size(self) -> int:
        return min(self._shard_size(), self.num_samples or self._shard_size())

    def is_shuffled(self) -> bool:
        return self._shuffles_files or self._shuffles_records

    def is_sharded(self) -> bool:
        return self.num_shards > 1


class TextFileDataset(_RecordFiles):
    """The lines of UTF-8 files that are not empty, as the column `text`."""

    def __init__(
        self,
        dataset_files: Files,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(dataset_files, num_samples, shuffle, num_shards, shard_id, num_parallel_workers)
        self.column_names = ["text"]

    def _records(self, path: Path) -> Iterator[str]:
        return text_lines(path)

    def _parse(self, record: str) -> Row:
        return (np.array(record),)


def _cell(column: str, text: str, default: int | float | str) -> np.ndarray:
    if isinstance(default, str):
        return np.array(text)
    with contextlib.suppress(ValueError, OverflowError):
        number = float(text.strip() or default)
        if isinstance(default, float):
            return np.array(number, np.float32)
        if number.is_integer():
            return np.array(int(number), np.int32)
    raise ValueError(
        f"The column {column!r} has {text!r}, which is no {'Float32' if type(default) is float else 'Int32'}."
    )


class CSVDataset(_RecordFiles):
    """The rows of UTF-8 CSV files.

    Args:
        column_defaults: An int, float or str for each column, whose type the column gets (Int32, Float32), and which
            stands in for an empty number. By default all are strings.
        column_names: The names, for files that do not have them in the first row.
    """

    def __init__(
        self,
        dataset_files: Files,
        field_delim: str = ",",
        column_defaults: Sequence[int | float | str] | None = None,
        column_names: Sequence[str] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(dataset_files, num_samples, shuffle, num_shards, shard_id, num_parallel_workers)
        if len(check_type("CSVDataset", "field_delim", field_delim, str)) != 1 or field_delim in '"\r\n':
            reject(ValueError, "CSVDataset", "field_delim", "one character, and no quote or line end", field_delim)
        self.field_delim, self._has_header = field_delim, not column_names
        names = column_names or next(self._table(self._paths[0]), None)
        if not names:
            raise RuntimeError(f"'{self._paths[0]}' is empty, so it has no names for the columns.")
        self.column_names = as_names("CSVDataset", "column_names", names)
        defaults = column_defaults or [""] * len(self.column_names)
        self.column_defaults = [check_type("CSVDataset", "column_defaults", x, int, float, str) for x in defaults]
        if len(defaults) != len(self.column_names):
            expected = f"one for each of {self.column_names}, the columns of '{self._paths[0]}' by {field_delim=}"
            reject(RuntimeError, "CSVDataset", "column_defaults", expected, defaults)

    def _table(self, path: Path) -> Iterator[list[str]]:
        with reading(path), path.open(encoding="utf-8-sig", newline="") as file:
            yield from filter(None, csv.reader(file, delimiter=self.field_delim, strict=True))

    def _records(self, path: Path) -> Iterator[list[str]]:
        rows = self._table(path)
        if self._has_header and (header := next(rows, self.column_names)) != self.column_names:
            raise RuntimeError(f"'{path}' has the columns {header}, but '{self._paths[0]}' has {self.column_names}.")
        # Spreadsheets save empty rows as separators, which must not become rows of defaults.
        all_text = all(isinstance(default, str) for default in self.column_defaults)
        return (row for row in rows if any(map(str.strip, row)) or (all_text and len(row) == len(self.column_names)))

    def _parse(self, record: list[str]) -> Row:
        return tuple(map(_cell, self.column_names, check_width(tuple(record), self.column_names), self.column_defaults))


def _features(record: bytes) -> dict[str, tuple[str, Any]]:
    from msjax._proto.example_pb2 import Example

    features = Example.FromString(record).features.feature
    kinds = {name: feature.WhichOneof("kind") or "float_list" for name, feature in features.items()}
    return {name: (kind, getattr(features[name], kind).value) for name, kind in kinds.items()}


def _feature_array(column: dict[str, Any], kind: str, values: Sequence[Any]) -> np.ndarray:
    if column["type"] == "string":
        array = np.array([value.decode() for value in values])
    elif kind == "bytes_list":  # several byte strings are padded with spaces to one length
        width = max(map(len, values), default=0)
        array = np.frombuffer(bytearray().join(value.ljust(width) for value in values), column["type"])
    else:
        array = np.array(values, column["type"])
    return array.reshape(column.get("shape", -1))


class TFRecordDataset(_RecordFiles):
    """The `tf.train.Example` records of TFRecord files.

    Args:
        schema: A `Schema` or its file. By default the first record decides: vectors of Int64, Float32 or bytes.
        shard_equal_rows: Whether shards have equally many records, rather than every `num_shards`-th file.
        compression_type: "GZIP" or "ZLIB".
    """

    def __init__(
        self,
        dataset_files: Files,
        schema: Any = None,
        columns_list: Sequence[str] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        shard_equal_rows: bool = False,
        cache: Any = None,
        compression_type: str | None = None,
    ) -> None:
        owner = "TFRecordDataset"
        schema = None if schema is None else as_schema(schema)
        limit = num_samples or (schema and schema._settings.get("numRows"))
        super().__init__(dataset_files, limit, shuffle, num_shards, shard_id, num_parallel_workers)
        self.compression_type = check_choice(owner, "compression_type", compression_type or "", ["", "GZIP", "ZLIB"])
        self._columns = schema._columns if schema else self._first_columns()
        self.column_names = as_names(owner, "columns_list", columns_list) or list(self._columns)
        places_of(owner, "columns_list", self.column_names, list(self._columns))
        self._by_file = not check_bool(owner, "shard_equal_rows", shard_equal_rows) and self.num_shards > 1
        if self._by_file:
            if len(self._paths) < self.num_shards:
                reject(RuntimeError, owner, "shard_equal_rows", "True with fewer files than shards", shard_equal_rows)
            self._paths, self.num_shards, self.shard_id = self._paths[self.shard_id :: self.num_shards], 1, 0

    def _first_columns(self) -> dict[str, dict[str, Any]]:
        types = {"bytes_list": "uint8", "float_list": "float32", "int64_list": "int64"}
        for path in self._paths:
            for record in self._records(path):
                with reading(path):
                    return {name: {"type": types[kind]} for name, (kind, _) in sorted(_features(record).items())}
        raise RuntimeError(f"There is no record in {list(map(str, self._paths))}.")

    def _open(self, path: Path) -> IO[bytes] | gzip.GzipFile:
        if self.compression_type == "ZLIB":
            return io.BytesIO(zlib.decompress(path.read_bytes()))
        return gzip.open(path) if self.compression_type else path.open("rb")

    def _records(self, path: Path) -> Iterator[bytes]:
        with reading(path), self._open(path) as file:
            while head := file.read(12):
                size, checksum = struct.unpack("<QI", head.ljust(12))
                if checksum != masked_crc(head[:8]) or size >= MAX_RECORD_BYTES:
                    raise ValueError("It is damaged, has another 'compression_type', or is no TFRecord file.")
                record = file.read(size)
                if file.read(4) != struct.pack("<I", masked_crc(record)):
                    raise ValueError("A record is damaged or cut short.")
                yield record

    def _parse(self, record: bytes) -> Row:
        features = _features(record)
        return tuple(_feature_array(self._columns[name], *features[name]) for name in self.column_names)

    def is_sharded(self) -> bool:
        return self._by_file or super().is_sharded()
