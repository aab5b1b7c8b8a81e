"""The `.ckpt` byte format, read and written one entry at a time.

Protobuf handles the description of each tensor. The frames around it are handled here, so that the content goes
straight between the array and the file; as a field of a message it would be copied three times.
"""

import io
import math
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from google.protobuf.message import DecodeError

from msjax._core import dtypes
from msjax._core.tensor import Placeholder
from msjax._proto.checkpoint_pb2 import TensorProto
from msjax._support.errors import FormatError
from msjax._support.memory import aligned_bytes
from msjax.checkpoint._entries import Entry, Found, Wanted, bytes_of
from msjax.checkpoint._transfers import read_into

SLICE_BYTES = 512 * 2**20  # protobuf cannot hold a message of 2 GB
_ENTRY, _TAG, _TENSOR, _MAP_TENSOR, _DIM, _CONTENT = b"\x0a", b"\x0a", b"\x12", b"\x1a", b"\x08", b"\x1a"  # field keys
_DESCRIPTION_BYTES = 4096  # ample for 64 dimensions and a type
_CRC_MARK, _CRC_BYTES = b"crc_num", 10
_DTYPES = {str(dtype): dtype.dtype for dtype in dtypes.ALL}


def encode(entries: Iterable[Entry], with_crc: bool) -> Iterator[bytes | memoryview]:
    """The pieces of a file, most of which are views of the arrays."""
    crc = 0
    for name, value in entries:
        if isinstance(value, str):
            kind, dims, content = "str", (0,), memoryview((value or "\0").encode("utf-32-le"))
        else:
            kind, dims, content = str(dtypes.as_type(value.dtype)), value.shape, bytes_of(value)  # type: ignore[assignment]
        description = TensorProto(dims=dims, tensor_type=kind).SerializePartialToString()
        step = len(content) if isinstance(value, str) else SLICE_BYTES
        for start in range(0, max(len(content), 1), step):
            part = content[start : start + step]
            tensor = _framed(_TENSOR, description + _framed(_CONTENT, b"", len(part)), len(part))
            head = _framed(_ENTRY, _framed(_TAG, name.encode(), 0) + tensor, len(part))
            crc = zlib.crc32(part, zlib.crc32(head, crc)) if with_crc else 0
            yield from (head, part)
    if with_crc:
        yield _CRC_MARK + crc.to_bytes(_CRC_BYTES, "big")


def _framed(key: bytes, start: bytes, more: int) -> bytes:
    """The beginning of a field that holds `start` and then `more` bytes."""
    length = len(start) + more
    digits = [(length >> shift) & 0x7F for shift in range(0, length.bit_length() or 1, 7)]
    return key + bytes([digit | 0x80 for digit in digits[:-1]] + digits[-1:]) + start


def has_crc(path: Path) -> bool:
    """Whether a file that is not encrypted ends with a checksum."""
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, io.SEEK_END) - len(_CRC_MARK) - _CRC_BYTES))
        return file.read().startswith(_CRC_MARK)


class _Cursor:
    """Reads forwards through at most `size` bytes, and checks each length before any memory is spent on it."""

    def __init__(self, file: io.BufferedReader, size: int, with_crc: bool) -> None:
        self.file, self._size, self._with_crc = file, size, with_crc
        self.place = self.crc = 0

    def require(self, count: int) -> None:
        if count > self._size - self.place:
            raise FormatError(f"it is cut short: {count} bytes should follow byte {self.place}")

    def fill(self, buffer: Any) -> None:
        if read_into(self.file, buffer) != len(buffer):
            raise FormatError(f"it is cut short: {len(buffer)} bytes should follow byte {self.place}")
        self.place += len(buffer)
        self.crc = zlib.crc32(buffer, self.crc) if self._with_crc else 0

    def take(self, count: int) -> bytes:
        self.require(count)
        self.fill(buffer := bytearray(count))
        return bytes(buffer)

    def skip(self, count: int) -> None:
        if self.file.seekable() and not self._with_crc:
            self.place = self.file.seek(count, io.SEEK_CUR)
        else:
            for start in range(0, count, 2**20):
                self.take(min(2**20, count - start))

    def varint(self) -> tuple[bytes, int]:
        raw = self.take(1)
        while raw[-1] & 0x80:
            self.expect(len(raw) < 10)
            raw += self.take(1)
        return raw, sum((digit & 0x7F) << (7 * index) for index, digit in enumerate(raw))

    def field_end(self, key: bytes) -> int:
        """Enter a field that has a length, and say where it ends."""
        self.expect(self.take(1) == key)
        _, length = self.varint()
        self.require(length)
        return self.place + length

    def expect(self, condition: bool) -> None:
        if not condition:
            raise FormatError(f"it is damaged near byte {self.place}, or in another format")


class _Slice(NamedTuple):
    name: str
    kind: str
    dims: tuple[int, ...]
    size: int


def decode(file: io.BufferedReader, size: int, wanted: Wanted, check_crc: bool) -> Iterator[Found]:
    """The entries of a file of at most `size` bytes. A CRC is compared, on request, after the last one."""
    cursor = _Cursor(file, size, check_crc)
    while file.peek(1)[:1] == _ENTRY:
        first = _next_slice(cursor)
        yield first.name, _text(cursor, first) if first.kind == "str" else _array(cursor, first, wanted(first.name))
    if trailer := file.read(len(_CRC_MARK) + _CRC_BYTES + 1):
        cursor.expect(trailer.startswith(_CRC_MARK) and len(trailer) == len(_CRC_MARK) + _CRC_BYTES)
        if check_crc and int.from_bytes(trailer[len(_CRC_MARK) :], "big") != cursor.crc:
            raise FormatError("its CRC does not match its content")


def _next_slice(cursor: _Cursor) -> _Slice:
    """Read up to the content of a slice."""
    end = cursor.field_end(_ENTRY)
    name = _decoded(cursor.take(cursor.field_end(_TAG) - cursor.place), "utf-8", f"a name before byte {cursor.place}")
    if cursor.file.peek(1)[:1] == _MAP_TENSOR:
        raise FormatError(f"the entry {name!r} is a MapParameter, which msjax does not support")
    cursor.expect(cursor.field_end(_TENSOR) == end)
    description = b""
    while cursor.file.peek(1)[:1] != _CONTENT:
        key, (raw, number) = cursor.take(1), cursor.varint()
        length = 0 if key == _DIM else number
        cursor.expect(len(description) + length < _DESCRIPTION_BYTES)
        description += key + raw + cursor.take(length)
    cursor.expect(cursor.field_end(_CONTENT) == end)
    try:
        tensor = TensorProto.FromString(description)
    except DecodeError:
        raise FormatError(f"the entry {name!r} is damaged") from None
    return _Slice(name, tensor.tensor_type, tuple(tensor.dims), end - cursor.place)


def _decoded(raw: bytes, encoding: str, what: str) -> str:
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError:
        raise FormatError(f"{what} is damaged") from None


def _text(cursor: _Cursor, only: _Slice) -> str:
    return _decoded(cursor.take(only.size), "utf-32-le", f"the text of {only.name!r}").rstrip("\0")


def _array(cursor: _Cursor, first: _Slice, wanted: bool) -> np.ndarray | Placeholder:
    if first.kind not in _DTYPES:
        raise FormatError(f"the entry {first.name!r} has the type {first.kind!r}, which msjax does not support")
    dtype, shape = _DTYPES[first.kind], () if first.dims == (0,) and first.size else first.dims
    misfit = FormatError(f"the content of {first.name!r} does not fit its shape {shape} and type {first.kind}")
    if min(shape, default=0) < 0 or len(shape) > 64 or math.prod(filter(None, shape)) >= 2**56:
        raise misfit
    size = math.prod(shape) * dtype.itemsize
    cursor.require(size)
    content, part, filled = aligned_bytes(size) if wanted else None, first, 0
    while True:
        if filled + part.size > size or part[:3] != first[:3]:
            raise misfit
        if content is None:
            cursor.skip(part.size)
        else:
            cursor.fill(content[filled : filled + part.size])
        if (filled := filled + part.size) == size:
            return Placeholder(shape, dtype) if content is None else content.view(dtype).reshape(shape)
        part = _next_slice(cursor)
