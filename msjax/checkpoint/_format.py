"""The `.ckpt` byte format, read and written one entry at a time."""

import io
import itertools
import math
import zlib
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
from google.protobuf.message import DecodeError

from msjax._core import dtypes
from msjax._proto.checkpoint_pb2 import Checkpoint

Entry = tuple[str, np.ndarray | str]

SLICE_BYTES = 512 * 2**20  # protobuf cannot hold a message of 2 GB
_ENTRY_KEY = b"\x0a"  # field 1 of Checkpoint, length-delimited
_CRC_MARK, _CRC_BYTES = b"crc_num", 10
_DTYPES = {str(dtype): dtype.dtype for dtype in dtypes.ALL}


class FormatError(ValueError):
    """The bytes are not a whole checkpoint."""


def write_entries(file: BinaryIO, entries: Iterable[Entry], with_crc: bool) -> None:
    """Write a checkpoint."""
    crc = 0
    for name, value in entries:
        for record in _encode(name, value):
            file.write(record)
            crc = zlib.crc32(record, crc) if with_crc else 0
    if with_crc:
        file.write(_CRC_MARK + crc.to_bytes(_CRC_BYTES, "big"))


def _encode(name: str, value: np.ndarray | str) -> Iterator[bytes]:
    if isinstance(value, str):
        kind, dims, content = "str", (0,), np.frombuffer((value or "\0").encode("utf-32-le"), np.uint8)
    else:
        kind, dims, content = str(dtypes.as_type(value.dtype)), value.shape, value.ravel().view(np.uint8)
    for start in range(0, max(content.size, 1), SLICE_BYTES):
        record = Checkpoint()
        tensor = record.value.add(tag=name).tensor
        tensor.dims.extend(dims)
        tensor.tensor_type, tensor.tensor_content = kind, content[start : start + SLICE_BYTES].tobytes()
        yield record.SerializeToString()


def read_entries(file: BinaryIO, check_crc: bool) -> Iterator[Entry]:
    """Read a checkpoint. A CRC is compared, on request, once the last entry has been read."""
    for name, slices in itertools.groupby(_records(file, check_crc), lambda record: record.tag):
        yield name, _decode(name, list(slices))


def _records(file: BinaryIO, check_crc: bool) -> Iterator[Checkpoint.Value]:
    size, crc = file.seek(0, io.SEEK_END), 0
    file.seek(0)
    while (key := file.read(1)) == _ENTRY_KEY:
        prefix, length = _varint(file)
        if length > size - file.tell():
            raise FormatError(f"it is cut short: an entry of {length} bytes has only {size - file.tell()} left")
        data = file.read(length)
        crc = zlib.crc32(data, zlib.crc32(key + prefix, crc)) if check_crc else 0
        try:
            yield Checkpoint.Value.FromString(data)
        except DecodeError:
            raise FormatError(f"the entry that ends at byte {file.tell()} is damaged") from None
    place, trailer = file.tell() - len(key), key + file.read(len(_CRC_MARK) + _CRC_BYTES)
    if trailer and not (trailer.startswith(_CRC_MARK) and len(trailer) == len(_CRC_MARK) + _CRC_BYTES):
        raise FormatError(f"byte {place} starts no entry, so it is damaged, encrypted or in another format")
    if trailer and check_crc and int.from_bytes(trailer[len(_CRC_MARK) :], "big") != crc:
        raise FormatError("its CRC does not match its content")


def _varint(file: BinaryIO) -> tuple[bytes, int]:
    raw = b""
    while len(raw) < 10 and (byte := file.read(1)):
        raw += byte
        if byte[0] < 0x80:
            return raw, sum((part & 0x7F) << (7 * index) for index, part in enumerate(raw))
    raise FormatError("it is cut short or damaged in the length of an entry")


def _decode(name: str, slices: list[Checkpoint.Value]) -> np.ndarray | str:
    first = slices[0].tensor
    if not (slices[0].IsInitialized() and slices[0].HasField("tensor") and isinstance(name, str)):
        raise FormatError(f"the entry {name!r} is incomplete, or is a MapParameter, which msjax does not support")
    content = b"".join(part.tensor.tensor_content for part in slices)
    if first.tensor_type == "str":
        try:
            return content.decode("utf-32-le").rstrip("\0")
        except UnicodeDecodeError:
            raise FormatError(f"the text of {name!r} is damaged") from None
    if first.tensor_type not in _DTYPES:
        raise FormatError(f"the entry {name!r} has the type {first.tensor_type!r}, which msjax does not support")
    dtype = _DTYPES[first.tensor_type]
    shape = () if first.dims == [0] and content else tuple(first.dims)
    if min(shape, default=0) < 0 or math.prod(shape) * dtype.itemsize != len(content):
        raise FormatError(f"the entry {name!r} of shape {shape} and type {first.tensor_type} has {len(content)} bytes")
    return np.frombuffer(content, dtype).reshape(shape)
