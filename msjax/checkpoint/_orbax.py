"""Orbax checkpoints, written and read a few arrays at a time.

The tree is a flat dict of arrays by name, which plain Orbax restores. The custom metadata has, under "msjax", the
layout's `version` and the `entries` in order. They hold what Orbax cannot: text, empty arrays and checksums.
"""

import asyncio
import contextlib
import dataclasses
import itertools
import math
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import jax
import numpy as np
import orbax.checkpoint as ocp
import tensorstore

from msjax._core import dtypes
from msjax._core.tensor import Placeholder
from msjax._support.errors import FormatError
from msjax.checkpoint._entries import Entry, Found, Wanted, bytes_of

T = TypeVar("T")

VERSION = 1
GROUP_BYTES = 32 * 2**20  # small arrays travel together, since each call to Orbax costs some 10 ms


def _grouped(sized: Iterable[tuple[T, int]]) -> Iterator[list[T]]:
    """The items in order, in groups that end once they reach `GROUP_BYTES`."""
    group, total = [], 0
    for item, size in sized:
        group.append(item)
        if (total := total + size) >= GROUP_BYTES:
            yield group
            group, total = [], 0
    if group:
        yield group


@dataclasses.dataclass
class _Later:
    """Stands in the tree for an array that is fetched only when its turn comes."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype


class _StreamingHandler(ocp.type_handlers.NumpyHandler):
    """Saves `_Later`s as NumPy arrays, which restore on any devices and keep 64 bits without JAX's x64."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        super().__init__()
        self._entries = entries

    async def serialize(self, values: Any, infos: Any, args: Any = None) -> list[Any]:
        places = {later.name: info for later, info in zip(values, infos, strict=True)}
        arrays = ((np.asarray(value), places[name]) for name, value in self._entries if name in places)
        for group in _grouped((pair, pair[0].nbytes) for pair in arrays):
            await asyncio.gather(*itertools.starmap(self._write, group))
            group.clear()
        return []

    async def _write(self, array: np.ndarray, info: Any) -> None:
        # The base class writes only on rank 0, and would leave another rank's checkpoint empty.
        await info.await_path_creation()
        spec = ocp.type_handlers.get_json_tspec_write(
            info, info.is_ocdbt_checkpoint, array.shape, array.shape, array.dtype, jax.process_index()
        )
        store = await tensorstore.open(spec, create=True, open=True, dtype=array.dtype, context=info.ts_context)
        await store.write(array, can_reference_source_data_indefinitely=True)

    def memory_size(self, values: Any) -> list[tuple[int, int]]:
        return [(math.prod(value.shape) * value.dtype.itemsize,) * 2 for value in values]


def _checkpointer(**options: Any) -> Any:
    """One for this rank alone. By default Orbax waits for all ranks, which scripts do not let take part."""
    rank = jax.process_index()
    alone = ocp.options.MultiprocessingOptions(primary_host=rank, active_processes={rank})
    handler = ocp.PyTreeCheckpointHandler(multiprocessing_options=alone, **options)
    return ocp.Checkpointer(handler, multiprocessing_options=alone)


def write(path: Path, entries: Iterable[Entry], with_crc: bool) -> None:
    """Write a new folder. `entries` is gone through twice. In a world of one, shards are written one by one."""
    tree: dict[str, Any] = {}
    layout: list[dict[str, Any]] = []
    for name, value in entries:
        if isinstance(value, str):
            layout.append({"name": name, "text": value})
            continue
        checksum = {"crc": zlib.crc32(bytes_of(value))} if with_crc else {}
        layout.append({"name": name, "dtype": value.dtype.name, "shape": list(value.shape), **checksum})
        if value.size:
            sharded = isinstance(value, jax.Array) and not value.is_fully_replicated and jax.process_count() == 1
            tree[name] = value if sharded else _Later(name, value.shape, value.dtype)
    if not tree:
        raise ValueError("An Orbax checkpoint needs at least one array that is not empty.")
    handlers = (_Later, _StreamingHandler(entries)), (jax.Array, ocp.type_handlers.ArrayHandler())
    registry = ocp.type_handlers.create_type_handler_registry(*handlers)
    with _checkpointer(type_handler_registry=registry, use_compression=False) as checkpointer, jax.enable_x64(True):
        checkpointer.save(path.absolute(), tree, custom_metadata={"msjax": {"version": VERSION, "entries": layout}})


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any, list[dict[str, Any]]]]:
    """A checkpointer, the tree of metadata, and the entries. Those of other programs are named by their paths."""
    try:
        with _checkpointer() as checkpointer:
            metadata = checkpointer.metadata(path.absolute())
            tree, own = metadata.item_metadata.tree, (metadata.custom_metadata or {}).get("msjax")
            if own is not None and own["version"] != VERSION:
                raise FormatError(f"its layout has version {own['version']}, and this msjax reads version {VERSION}")
            leaves = [] if own else jax.tree.leaves_with_path(tree)
            foreign = [{"name": _dotted(at), "dtype": leaf.dtype, "shape": leaf.shape} for at, leaf in leaves]
            yield checkpointer, tree, own["entries"] if own else foreign
    except (FormatError, MemoryError, PermissionError):
        raise
    except Exception as error:  # Orbax and TensorStore report damage with many types, even plain Exception
        cause = f"{type(error).__name__}: {str(error)[:300]}"
        raise FormatError(f"it is damaged, or is not an Orbax checkpoint of arrays ({cause})") from error


def _dotted(path: Any) -> str:
    return jax.tree_util.keystr(path, simple=True, separator=".")


def has_crc(path: Path) -> bool:
    """Whether the arrays have checksums."""
    with _opened(path) as (_, _, layout):
        return any("crc" in entry for entry in layout)


def read(path: Path, wanted: Wanted, check_crc: bool) -> Iterator[Found]:
    """The entries in order."""
    with _opened(path) as (checkpointer, tree, layout):
        crcs = {entry["name"]: entry["crc"] for entry in layout if check_crc and "crc" in entry}
        described = {entry["name"]: _described(entry) for entry in layout}
        sizes = {
            name: math.prod(value.shape) * value.dtype.itemsize
            for name, value in described.items()
            if isinstance(value, Placeholder) and wanted(name)
        }
        for group in _grouped((name, sizes.get(name, 0)) for name in described):
            arrays = _restore(checkpointer, path, tree, {name for name in group if sizes.get(name)})
            for name in group:
                value = described[name]
                if name in sizes:
                    value = np.asarray(arrays.pop(name)) if sizes[name] else np.empty(value.shape, value.dtype)
                    if name in crcs and crcs[name] != zlib.crc32(bytes_of(value)):
                        raise FormatError(f"the CRC of {name!r} does not match its content")
                yield name, value


def _described(entry: dict[str, Any]) -> Any:
    return entry["text"] if "text" in entry else Placeholder(tuple(entry["shape"]), dtypes.as_numpy(entry["dtype"]))


def _restore(checkpointer: Any, path: Path, tree: Any, names: set[str]) -> dict[str, np.ndarray]:
    if not names:
        return {}
    item = jax.tree.map_with_path(lambda at, leaf: leaf if _dotted(at) in names else ocp.PLACEHOLDER, tree)
    on_host = jax.tree.map(lambda _: ocp.RestoreArgs(restore_type=np.ndarray), tree)
    restored = checkpointer.restore(path.absolute(), args=ocp.args.PyTreeRestore(item, on_host))
    return {_dotted(at): leaf for at, leaf in jax.tree.leaves_with_path(restored) if _dotted(at) in names}
