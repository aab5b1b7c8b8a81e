"""Safetensors files, with MindSpore's metadata and checksum."""

import contextlib
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.tensor import Placeholder
from msjax._support.errors import FormatError
from msjax.checkpoint._entries import Entry, Found, Wanted, bytes_of

_DTYPES = {
    "BOOL": dtypes.bool_.dtype,
    "BF16": dtypes.bfloat16.dtype,
    **{f"{t.dtype.kind.upper()}{8 * t.itemsize}": t.dtype for t in dtypes.ALL if t.dtype.kind in "iufc"},
}
_CRC_POLYNOMIAL, _ONES = 0xEDB88320, 0xFFFFFFFF


def write(path: Path, entries: Iterable[Entry], with_crc: bool) -> None:
    """Write a file. The library needs all arrays on the host at once."""
    import safetensors.numpy

    arrays, crc = {}, 0
    for name, value in entries:
        if isinstance(value, str) or np.dtype(value.dtype) == np.complex128:
            raise TypeError(f"A safetensors file holds neither text nor Complex128, so {name!r} cannot be saved.")
        arrays[name] = np.asarray(value, order="C")
    for name in sorted(arrays) if with_crc else ():
        crc = _extend_crc(crc, name, arrays[name])
    try:
        safetensors.numpy.save_file(arrays, path, {"format": "ms"} | ({"crc_num": str(crc)} if with_crc else {}))
    except safetensors.SafetensorError as error:
        raise OSError(str(error)) from None


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import safetensors

    try:
        with safetensors.safe_open(path, "numpy", backend="pread") as file:  # a mapped file would stay in memory
            yield file
    except safetensors.SafetensorError as error:
        raise FormatError(f"it is damaged, cut short or in another format ({error})") from None


def has_crc(path: Path) -> bool:
    """Whether the file has a checksum."""
    with _opened(path) as file:
        return "crc_num" in (file.metadata() or {})


def read(path: Path, wanted: Wanted, check_crc: bool) -> Iterator[Found]:
    """The entries, sorted by name. A CRC is compared, on request, after the last one."""
    with _opened(path) as file:
        stored, crc = (file.metadata() or {}).get("crc_num") if check_crc else None, 0
        for name in sorted(file.keys()):
            part = file.get_slice(name)
            if (kind := part.get_dtype()) not in _DTYPES:
                raise FormatError(f"the entry {name!r} has the type {kind!r}, which msjax does not support")
            array: Any = file.get_tensor(name) if (keep := wanted(name)) or stored else None
            crc = _extend_crc(crc, name, array) if stored else 0
            yield name, array if keep else Placeholder(tuple(part.get_shape()), _DTYPES[kind])
    if stored and stored != str(crc):
        raise FormatError("its CRC does not match its content")


def _extend_crc(crc: int, name: str, array: np.ndarray) -> int:
    crc = zlib.crc32(name.encode(), crc)
    if array.ndim == 0 and array.dtype.kind in "iu" and array >= 0:  # MindSpore takes bytes(n), which is n zeros
        return _after_zeros(crc, int(array))
    return zlib.crc32(bytes_of(array), crc)


def _after_zeros(crc: int, count: int) -> int:
    """`zlib.crc32(bytes(count), crc)` in logarithmic time: each zero byte multiplies the register by x⁸."""
    register, power = crc ^ _ONES, 1 << (31 - 8)
    for bit in range(count.bit_length()):
        register = _product(register, power) if count >> bit & 1 else register
        power = _product(power, power)
    return register ^ _ONES


def _product(a: int, b: int) -> int:
    """The product of two polynomials modulo CRC-32's. The highest bit is x⁰."""
    product = 0
    for bit in reversed(range(32)):
        product ^= b * (a >> bit & 1)
        b = (b >> 1) ^ _CRC_POLYNOMIAL * (b & 1)
    return product
