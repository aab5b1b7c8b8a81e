"""What `msjax inspect` says about a MindIR file."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from msjax._cli.terminal import printable
from msjax._core import dtypes
from msjax._core.encryption import Key
from msjax._export import _mindir_reader as reader, _values
from msjax._export._interpreter import primitive_names


def _table(title: str, ports: Sequence[reader.Port]) -> Iterator[str]:
    width = max((len(printable(port.name)) for port in ports), default=0)
    yield f"{title}:"
    for name, shape, dtype in ports:
        sizes = tuple(None if size < 0 else size for size in shape)
        yield f"  {printable(name):{width}}  {dtypes.as_type(dtype)!s:10}  {sizes}"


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
        inputs, outputs = reader.ports(graph)
        weights = [reader.Port(reader.parameter_name(x), tuple(x.dims), _values.dtype_of(x)) for x in graph.parameter]
        elements = sum(math.prod(tensor.dims) for tensor in graph.parameter)
        lines = [
            *_table("Inputs", inputs),
            *_table("Outputs", outputs),
            *_table("Parameters", weights),
            f"{len(graph.parameter)} parameters, {elements:,} elements",
            f"Primitives: {', '.join(known)}",
            f"Primitives that msjax cannot run: {', '.join(map(printable, unknown)) or 'none'}",
        ]
    return "\n".join(lines)
