"""`SummaryRecord`, and the files that it writes."""

import os
import platform
import struct
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import numpy as np

from msjax import log
from msjax._core import context
from msjax._core.arguments import check_bool, check_choice, check_int, check_type, reject
from msjax._proto.anf_ir_pb2 import ModelProto
from msjax._proto.lineage_pb2 import LineageEvent
from msjax._proto.summary_pb2 import Event, Summary
from msjax._support.checksums import masked_crc
from msjax.nn import Cell
from msjax.ops._primitives.summary import check_summary, take_summaries
from msjax.summary._graph import model_of
from msjax.summary._values import summary_value

_OWNER = "SummaryRecord"
_ARRAYS = ("scalar", "image", "tensor", "histogram")
_EXPORTS: tuple[dict[str, Any], ...] = ({}, {"tensor_format": None}, {"tensor_format": "npy"})
_LINEAGE_FIELDS = {
    "train_lineage": "train_lineage",
    "eval_lineage": "evaluation_lineage",
    "dataset_graph": "dataset_graph",
    "custom_lineage_data": "user_defined_info",
}


def _with_crc(data: bytes) -> bytes:
    return data + struct.pack("<I", masked_crc(data))


def _check_affix(name: str, value: str) -> str:
    if "/" in check_type(_OWNER, name, value, str):
        reject(ValueError, _OWNER, name, "a string without '/'", value)
    return value


class SummaryRecord:
    """Writes a summary file. Each `record` writes what `add_value` and the summary operations have been given.

    Args:
        log_dir: The folder.
        file_prefix: The start of the file's name, which ends with `file_suffix`.
        num_process: Ignored: records are written at once.
        network: A Cell whose graph is recorded, once it has been compiled.
        max_file_size: Records that would make a file larger are dropped, with a warning.
        raise_exception: Raise a `RuntimeError` in place of that warning.
        export_options: `{"tensor_format": "npy"}` also saves each "tensor" as a `.npy` file.

    Examples:
        >>> with ms.SummaryRecord("logs") as summary:
        ...     summary.add_value("scalar", "loss", Tensor(0.5))
        ...     _ = summary.record(step=1)
    """

    def __init__(
        self,
        log_dir: str | os.PathLike[str],
        file_prefix: str = "events",
        file_suffix: str = "_MS",
        num_process: int = 32,
        network: Cell | None = None,
        max_file_size: int | None = None,
        raise_exception: bool = False,
        export_options: Mapping[str, str | None] | None = None,
    ) -> None:
        folder, now = Path(check_type(_OWNER, "log_dir", log_dir, str, os.PathLike)).resolve(), int(time.time())
        prefix, suffix = _check_affix("file_prefix", file_prefix), _check_affix("file_suffix", file_suffix)
        self.network = check_type(_OWNER, "network", network, Cell, type(None))
        self.max_file_size = -1 if max_file_size is None else check_int(_OWNER, "max_file_size", max_file_size)
        self.raise_exception = check_bool(_OWNER, "raise_exception", raise_exception)
        options = check_choice(_OWNER, "export_options", export_options or {}, _EXPORTS)
        stem = f"{prefix}.out.events.summary.{now}.{context.settings['device_id']}.{platform.node()}"
        self._path, self._lineage_path = folder / f"{stem}{suffix}", folder / f"{stem}_lineage"
        self._exports = folder / f"export_{now}" / "tensor" if options.get("tensor_format") else None
        self._pending: dict[tuple[str, str], Any] = {}
        self._mode, self._closed, self._has_graph, self._is_full = "train", False, False, False
        folder.mkdir(parents=True, exist_ok=True)
        take_summaries()  # those of earlier code are not this record's
        if not self._path.exists():
            self._append(self._path, Event(wall_time=time.time(), version="MindSpore.Event:1"))

    def __enter__(self) -> Self:
        if self._closed:
            raise ValueError("This SummaryRecord has been closed.")
        return self

    def __exit__(self, *err: Any) -> None:
        self.close()

    @property
    def log_dir(self) -> str:
        """The path of the summary file."""
        return str(self._path)

    def set_mode(self, mode: str) -> None:
        """In "train" mode the values of summary operations are recorded, and in "eval" mode not."""
        self._mode = check_choice("set_mode", "mode", mode, ("train", "eval"))

    def add_value(self, plugin: str, name: str, value: Any) -> None:
        """Add a value to the next record.

        Args:
            plugin: "scalar", "image", "tensor" or "histogram" for a Tensor; "graph" for a serialized `ModelProto`;
                "landscape", "train_lineage", "eval_lineage", "dataset_graph" or "custom_lineage_data" for a message.
            name: Its tag. Within one record, a later value replaces an earlier one.
        """
        if check_choice("add_value", "plugin", plugin, (*_ARRAYS, *_LINEAGE_FIELDS, "graph", "landscape")) in _ARRAYS:
            check_summary("add_value", plugin, name, value)
            value = value._host("a summary")
        self._pending[plugin, name] = value

    def record(
        self, step: int, train_network: Cell | None = None, plugin_filter: Callable[[str], bool] | None = None
    ) -> bool:
        """Write the pending values under `step`, or those of the plugins that the filter accepts. False if closed."""
        step, now = check_int("record", "step", step), time.time()
        if self._closed:
            return False
        if self.network is not None and not self._has_graph:
            model = model_of(self.network) or (None if train_network is None else model_of(train_network))
            if model is not None:
                self._append(self._path, Event(wall_time=now, graph_def=model.graph))
                self._has_graph = True
        pending: dict[tuple[str, str], Any] = {**self._pending, **(take_summaries() if self._mode == "train" else {})}
        self._pending = {}
        summary = Summary()
        for (plugin, name), value in pending.items():
            if plugin_filter is not None and not plugin_filter(plugin):
                continue
            if plugin in _LINEAGE_FIELDS:
                self._append(self._lineage_path, LineageEvent(wall_time=now, **{_LINEAGE_FIELDS[plugin]: value}))
            elif plugin == "graph":
                self._append(self._path, Event(wall_time=now, graph_def=ModelProto.FromString(value).graph))
            else:
                summary.value.append(summary_value(plugin, name, value))
            if plugin == "tensor" and self._exports is not None:
                self._exports.mkdir(parents=True, exist_ok=True)
                np.save(self._exports / f"{quote(name, safe='')}_{step}.npy", value)
        if summary.value:
            self._append(self._path, Event(wall_time=now, step=step, summary=summary))
        return True

    def _append(self, path: Path, event: Event | LineageEvent) -> None:
        data = event.SerializeToString()
        framed = _with_crc(struct.pack("<Q", len(data))) + _with_crc(data)
        with path.open("ab") as file:
            if not 0 <= self.max_file_size < file.tell() + len(framed):
                file.write(framed)
                return
        message = f"'{path}' has reached max_file_size = {self.max_file_size}, so records are dropped."
        if self.raise_exception:
            raise RuntimeError(message)
        if not self._is_full:
            log.warning(message)
        self._is_full = True

    def flush(self) -> None:
        """Do nothing: every record is in the file already."""

    def close(self) -> None:
        """Take no more records."""
        self._closed = True
