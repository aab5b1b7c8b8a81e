"""Reading a MindIR file, which may be damaged or hostile."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from google.protobuf.message import DecodeError

from msjax._core.encryption import Key, decrypted
from msjax._core.tensor import UNKNOWN_RANK
from msjax._export import _values
from msjax._proto import mind_ir_pb2 as ir
from msjax._support.errors import FormatError

_MAX_BYTES = 2**31  # protobuf's limit
_SKIPPED_AT_ONCE = 2**24


@contextlib.contextmanager
def reporting(path: Path) -> Iterator[None]:
    """Name the file in what is wrong with it."""
    try:
        yield
    except FormatError as error:
        raise RuntimeError(f"Cannot load the model '{path}': {error}.") from None


def read_model(path: Path, key: Key | Callable[[str], bytes] | None) -> ir.ModelProto:
    """The model in a file."""
    if path.stat().st_size > _MAX_BYTES:
        raise FormatError("it is larger than the 2 GiB that MindIR allows")
    with path.open("rb") as file:
        content = key(str(path)) if callable(key) else decrypted(file, key).read()
    try:
        model = ir.ModelProto.FromString(content)
    except DecodeError:
        raise FormatError("it is cut short or damaged, or is not MindIR") from None
    if len(model.graph.output) != 1:
        raise FormatError("it has no graph with one output, so it is damaged or is not MindIR")
    if not model.HasField("mind_ir_version"):
        raise FormatError("it has no MindIR version, so it is cut short or in an early form of the format")
    if model.HasField("little_endian") and not model.little_endian:
        raise FormatError("it was written on a big-endian machine")
    return model


def text(name: str | bytes) -> str:
    """A name from a file. Protobuf gives bytes for one that is not UTF-8."""
    if isinstance(name, bytes):
        raise FormatError(f"the name {name[:100]!r} is damaged")
    return name


def parameter_name(tensor: ir.TensorProto) -> str:
    """A Parameter's name, without that of its graph."""
    return text(tensor.name).split(":", 1)[-1]


class Port(NamedTuple):
    """A Tensor that a model takes or gives, with -1 for each unknown size."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype

    def takes(self, shape: Sequence[int]) -> bool:
        """Whether `shape` differs only in unknown sizes."""
        sizes = zip(self.shape, shape, strict=False)
        return self.shape == UNKNOWN_RANK or (len(shape) == len(self.shape) and all(a in (-1, b) for a, b in sizes))


def _tensors(value: ir.ValueInfoProto) -> Iterator[ir.TensorProto]:
    pending = [value.attr_info]
    yield from value.tensor
    while pending:
        member = pending.pop()
        yield from member.tensors if member.type == ir.AttributeProto.TENSORS else ()
        pending += reversed(member.values)


def ports(graph: ir.GraphProto) -> tuple[list[Port], list[Port]]:
    """The Tensors among the inputs, and those in the result."""
    inputs = [(text(each.name).split(":", 1)[-1], tensor) for each in graph.input for tensor in _tensors(each)]
    outputs = [(f"output_{number}", tensor) for number, tensor in enumerate(_tensors(graph.output[0]))]
    taken, given = ([Port(name, tuple(x.dims), _values.dtype_of(x)) for name, x in each] for each in (inputs, outputs))
    return taken, given


def data_file(path: Path, tensor: ir.TensorProto) -> Path:
    """The file that has the external data of `tensor`, which must lie in the model's folder or below."""
    location, folder = text(tensor.external_data.location), path.resolve().parent
    if "\0" in location or not (found := (folder / location).resolve()).is_relative_to(folder):
        raise FormatError(f"the data of {tensor.name!r} is at {location!r}, outside the model's folder")
    if not found.is_file():
        raise FormatError(f"the data of {tensor.name!r} is in the file {location!r}, which is missing")
    _values.check_size(tensor, tensor.external_data.length)
    if tensor.external_data.offset + tensor.external_data.length > found.stat().st_size:
        raise FormatError(f"the file {location!r} is cut short before the end of {tensor.name!r}")
    return found


def read_weights(model: ir.ModelProto, path: Path, key: Any) -> Iterator[tuple[ir.TensorProto, np.ndarray]]:
    """Each Parameter with its array. Data files are read once, from front to back."""
    external = []
    for tensor in model.graph.parameter:
        if tensor.HasField("external_data"):
            external.append((data_file(path, tensor), tensor))
        else:
            yield tensor, _values.array_of(tensor, tensor.raw_data)
    if external and callable(key):
        raise FormatError("it has external data, which a function as 'dec_mode' cannot decrypt")
    external.sort(key=lambda pair: (pair[0], pair[1].external_data.offset, pair[1].external_data.length))
    for source, pairs in itertools.groupby(external, lambda pair: pair[0]):
        with source.open("rb") as file:
            stream, position = decrypted(file, key), 0
            for _, tensor in pairs:
                place = tensor.external_data
                if place.offset < position:
                    raise FormatError(f"the data of {tensor.name!r} overlaps other data")
                for start in range(position, place.offset, _SKIPPED_AT_ONCE):
                    stream.read(min(_SKIPPED_AT_ONCE, place.offset - start))
                yield tensor, _values.array_of(tensor, stream.read(place.length))
                position = place.offset + place.length
