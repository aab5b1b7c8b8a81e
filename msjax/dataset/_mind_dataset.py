"""MindRecord files in a pipeline."""

import itertools
import os
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_int, reject
from msjax.dataset._files import existing_file
from msjax.dataset._mappable import MappableDataset
from msjax.dataset._rows import Row, as_names
from msjax.dataset._samplers import Shuffle
from msjax.mindrecord._reader import FilePath, Shards
from msjax.mindrecord._writer import FileWriter


def _as_cell(field: dict[str, Any], value: Any) -> np.ndarray:
    if field["type"] == "bytes":
        return np.array([value], np.bytes_)
    return np.array(value, None if field["type"] == "string" else field["type"])


class MindDataset(MappableDataset):
    """The records of MindRecord files. A field of bytes becomes an array that holds one byte string.

    Args:
        dataset_files: One name, which stands for all the files written together with it, or a list of just those meant.
        columns_list: The fields to read, by default all.
        num_shards: Into how many parts the rows are divided among ranks. This rank reads the part `shard_id`.
        padded_sample: A record of which `num_padded` copies are added, so that the shards come out even.
        num_samples: At most this many rows.

    Examples:
        >>> writer = ms.mindrecord.FileWriter("rows.mindrecord")
        >>> _ = writer.add_schema({"label": {"type": "int32"}})
        >>> _ = writer.write_raw_data([{"label": 4}, {"label": 7}]), writer.commit()
        >>> [label.item() for (label,) in ms.dataset.MindDataset("rows.mindrecord", shuffle=False)]
        [4, 7]
    """

    _draws_beyond_its_size_ = True

    def __init__(
        self,
        dataset_files: FilePath | Sequence[FilePath],
        columns_list: Sequence[str] | None = None,
        num_parallel_workers: int | None = None,
        shuffle: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        sampler: Any = None,
        padded_sample: dict[str, Any] | None = None,
        num_padded: int | None = None,
        num_samples: int | None = None,
        cache: Any = None,
    ) -> None:
        for name in dataset_files if isinstance(dataset_files, list | tuple) else [dataset_files]:
            if isinstance(name, str | os.PathLike):
                existing_file("MindDataset", "dataset_files", name)
        self._files = Shards("MindDataset", dataset_files, as_names("MindDataset", "columns_list", columns_list))
        super().__init__(self._files.columns, num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        if (padded_sample is None) != (num_padded is None):
            raise RuntimeError("For 'MindDataset', 'padded_sample' and 'num_padded' go together.")
        self.padded_sample, self.num_padded = (
            padded_sample or {},
            check_int("MindDataset", "num_padded", num_padded or 0, 0),
        )
        if padded_sample is not None and not set(self.column_names) <= padded_sample.keys():
            reject(ValueError, "MindDataset", "padded_sample", f"a dict with {self.column_names}", padded_sample)
        if self.num_padded and self._length_() % (num_shards or 1):
            reject(
                RuntimeError, "MindDataset", "num_padded", f"such that {num_shards} shards come out even", num_padded
            )

    def _length_(self) -> int:
        return len(self._files) + self.num_padded

    def _permutation_(self, rows: np.ndarray, mode: Any, generator: np.random.Generator) -> np.ndarray:
        files = np.searchsorted(np.cumsum([len(shard) for shard in self._files.shards]), rows, side="right")
        if mode == Shuffle.FILES:
            return np.argsort(generator.permutation(len(self._files.shards) + 1)[files], stable=True)
        order = generator.permutation(len(rows))
        return order[np.argsort(files[order], stable=True)] if mode == Shuffle.INFILE else order

    def _origin_(self, index: int) -> str:
        if index >= len(self._files):
            return "the padded sample"
        shard, row = self._files.locate(index)
        return f"record {row} of '{shard.path}'"

    def _load_(self, index: int) -> Row:
        record = self.padded_sample
        if index < len(self._files):
            shard, row = self._files.locate(index)
            record = shard.read(row, self.column_names)
        return tuple([_as_cell(self._files.fields[name], record[name]) for name in self.column_names])


def _field_for(name: str, cell: np.ndarray) -> dict[str, Any]:
    if cell.dtype.kind == "S":
        return {"type": "bytes"}
    if cell.dtype.kind == "U" and not cell.ndim:
        return {"type": "string"}
    for kind in ("int32", "int64") if cell.dtype.kind in "biu" else ("float32", "float64"):
        if np.can_cast(cell.dtype, kind):
            return {"type": kind, "shape": [-1, *cell.shape[1:]]} if cell.ndim else {"type": kind}
    raise RuntimeError(f"MindRecord cannot hold the column '{name}', of dtype {cell.dtype} and shape {cell.shape}.")


def save_rows(rows: Iterator[Row], names: Sequence[str], file_name: FilePath, count: int) -> None:
    """Write rows to `count` files, with a schema that fits the first."""
    writer = FileWriter(file_name, count)
    fields: dict[str, dict[str, Any]] = {}
    for row in rows:
        found = {name: _field_for(name, np.asarray(cell)) for name, cell in zip(names, row, strict=True)}
        if not fields:
            writer.add_schema(fields := found)
        if found != fields:
            raise RuntimeError(f"Cannot save rows that differ in type or inner shape: {fields} and {found}.")
        kinds = [field["type"] for field in fields.values()]
        writer.write_raw_data(
            [dict(zip(names, itertools.starmap(_as_value, zip(kinds, row, strict=True)), strict=True))]
        )
    writer.commit()


def _as_value(kind: str, cell: np.ndarray) -> Any:
    return cell.tobytes() if kind == "bytes" else cell.item() if kind == "string" else cell.astype(kind)
