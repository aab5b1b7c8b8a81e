"""One record as bytes.

Its scalars and strings are a MessagePack map, the "raw" part. Its bytes and arrays are the "blob" part: one after
another in the order of their names, each after its length (big-endian, 8 bytes) if there are several.
"""

import re
from collections.abc import Collection, Mapping
from typing import Any

import msgpack
import numpy as np

from msjax._core.arguments import check_type, reject

Fields = dict[str, dict[str, Any]]
NUMBERS = ("int32", "int64", "float32", "float64")
_BITS = np.array([6, 4, 2, 0], np.uint8)


def check_fields(content: Any) -> Fields:
    """A schema, with its fields in the order of their names."""
    if not isinstance(content, dict) or not content:
        reject(ValueError, "add_schema", "content", "a dict of fields", content)
    for name, field in content.items():
        if not re.fullmatch(r"\w+", check_type("add_schema", "content", name, str), re.ASCII):
            reject(ValueError, "add_schema", "content", "named with letters, digits and '_'", name)
        scalar = isinstance(field, dict) and field.keys() == {"type"} and field["type"] in (*NUMBERS, "string", "bytes")
        array = isinstance(field, dict) and field.keys() == {"type", "shape"} and field["type"] in NUMBERS
        if not (scalar or (array and isinstance(field["shape"], list))):
            reject(
                ValueError,
                "add_schema",
                name,
                f"a 'type' of {NUMBERS} with or without a 'shape', or of 'string' or 'bytes'",
                field,
            )
    return {name: dict(sorted(content[name].items())) for name in sorted(content)}


def blob_names(fields: Fields) -> list[str]:
    """The fields that go into the blob."""
    return [name for name, field in fields.items() if "shape" in field or field["type"] == "bytes"]


def pack_integers(values: np.ndarray) -> bytes:
    """The count, then two bits for each number that give its width (1, 2, 4 or 8 bytes), then the numbers."""
    wide = values.astype("<i8").ravel()
    magnitudes = wide ^ (wide >> 63)
    codes = np.searchsorted([2**7, 2**15, 2**31], magnitudes, side="right").astype(np.uint8)
    bitmap = (np.pad(codes, (0, -len(codes) % 4)).reshape(-1, 4) << _BITS).sum(1, dtype=np.uint8)
    used = np.arange(8) < (1 << codes)[:, None]
    return len(wide).to_bytes(4) + bitmap.tobytes() + wide.view(np.uint8).reshape(-1, 8)[used].tobytes()


def unpack_integers(content: bytes) -> np.ndarray:
    """Undo `pack_integers`."""
    count = int.from_bytes(content[:4])
    bitmap = np.frombuffer(content, np.uint8, (count + 3) // 4, 4)
    widths = 1 << (bitmap[:, None] >> _BITS & 3).ravel()[:count].astype(np.int64)
    wide = np.zeros((count, 8), np.uint8)
    wide[np.arange(8) < widths[:, None]] = np.frombuffer(content, np.uint8, offset=4 + len(bitmap))
    spare = 64 - 8 * widths
    return wide.view("<i8").ravel() << spare >> spare  # which extends the sign


def _checked(field: dict[str, Any], value: Any) -> Any:
    kind = field["type"]
    if kind not in NUMBERS:
        if not isinstance(value, str if kind == "string" else bytes | bytearray):
            raise ValueError(f"a {type(value).__name__} is not of the type {kind}")
        return value
    given = np.asarray(value)
    if given.dtype.kind not in ("iu" if kind.startswith("int") else "iuf") and given.size:
        raise ValueError(f"{given.dtype} is not of the type {kind}")
    if kind.startswith("int") and (given.astype(kind) != given).any():
        raise ValueError(f"the value does not fit the type {kind}")
    if "shape" in field:
        return given.astype(kind).reshape(field["shape"])
    return given.reshape(()).item() if kind.startswith("int") else float(given.reshape(()))


def encode(fields: Fields, record: Mapping[str, Any]) -> tuple[dict[str, Any], bytes]:
    """The scalars and the blob of a record. One that does not fit the schema raises `ValueError`."""
    scalars, parts, blobs = {}, [], blob_names(fields)
    for name, field in fields.items():
        try:
            value = _checked(field, record[name])
        except (KeyError, ValueError) as error:
            raise ValueError(f"field '{name}': {'it is missing' if name not in record else error}") from None
        if name not in blobs:
            scalars[name] = value
            continue
        if "shape" in field:
            part = pack_integers(value) if field["type"].startswith("int") else value.tobytes()
        else:
            part = bytes(value)
        parts += [len(part).to_bytes(8), part] if len(blobs) > 1 else [part]
    return scalars, b"".join(parts) if blobs else bytes(4)


def pack_scalars(scalars: dict[str, Any]) -> bytes:
    """The raw part, which is never empty."""
    return msgpack.packb(scalars or {"id": 0})


def decode(fields: Fields, wanted: Collection[str], raw: bytes, blob: bytes) -> dict[str, Any]:
    """The `wanted` fields of a record."""
    blobs, scalars, start = blob_names(fields), msgpack.unpackb(raw), 0
    record = {name: scalars[name] for name in fields if name in wanted and name not in blobs}
    for name in blobs if any(name in wanted for name in blobs) else ():
        part, field = blob, fields[name]
        if len(blobs) > 1:
            end = start + 8 + int.from_bytes(blob[start : start + 8])
            if end > len(blob):
                raise ValueError(f"the field '{name}' reaches beyond its record")
            part, start = blob[start + 8 : end], end
        if name in wanted and "shape" in field:
            values = unpack_integers(part) if field["type"].startswith("int") else np.frombuffer(part, field["type"])
            record[name] = values.astype(field["type"]).reshape(field["shape"])
        elif name in wanted:
            record[name] = part
    return record
