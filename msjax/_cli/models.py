"""What `msjax inspect` says about a MindIR file."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from msjax._cli.terminal import printable
from msjax._core import dtypes
from msjax._export import _mindir_reader as reader, _values
from msjax._export._interpreter import primitive_names
from msjax._proto import mind_ir_pb2 as ir
from msjax.checkpoint._encryption import Key


def _tensors(value: ir.ValueInfoProto) -> Iterator[ir.TensorProto]:
    pending = [value.attr_info]
    yield from value.tensor
    while pending:
        member = pending.pop()
        yield from member.tensors if member.type == ir.AttributeProto.TENSORS else ()
        pending += reversed(member.values)


def _table(title: str, named: Iterable[tuple[str, ir.TensorProto]]) -> Iterator[str]:
    rows = [(printable(name), tensor) for name, tensor in named]
    width = max((len(name) for name, _ in rows), default=0)
    yield f"{title}:"
    for name, tensor in rows:
        shape = tuple(None if size < 0 else size for size in tensor.dims)
        yield f"  {name:{width}}  {dtypes.as_type(_values.dtype_of(tensor))!s:10}  {shape}"


def describe(path: Path, key: Key | None) -> str:
    """The inputs, outputs, Parameters and primitives of a model. External weights are looked for, but not read."""
    with reader.reporting(path):
        model = reader.read_model(path, key)
        graph, (known, unknown) = model.graph, primitive_names(model)
        for tensor in graph.parameter:
            if tensor.HasField("external_data"):
                reader.data_file(path, tensor)
            else:
                _values.check_size(tensor, len(tensor.raw_data))
        names = [reader.text(each.name).split(":", 1)[-1] for each in graph.input]
        inputs = [(name, tensor) for name, each in zip(names, graph.input, strict=True) for tensor in _tensors(each)]
        elements = sum(math.prod(tensor.dims) for tensor in graph.parameter)
        lines = [
            *_table("Inputs", inputs),
            *_table("Outputs", ((str(number), tensor) for number, tensor in enumerate(_tensors(graph.output[0])))),
            *_table("Parameters", ((reader.parameter_name(tensor), tensor) for tensor in graph.parameter)),
            f"{len(graph.parameter)} parameters, {elements:,} elements",
            f"Primitives: {', '.join(known)}",
            f"Primitives that msjax cannot run: {', '.join(map(printable, unknown)) or 'none'}",
        ]
    return "\n".join(lines)
