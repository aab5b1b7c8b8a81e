"""A graph as a MindIR file."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from msjax._export import _batch, _values
from msjax._export._graph import Graph, Node
from msjax._export._primitives import ATTRIBUTE_NAMES, CODES, PRIMITIVES, TYPE_IDS
from msjax._export._values import MONAD
from msjax._proto import mind_ir_pb2 as ir
from msjax._support.replacing import replacing
from msjax._transforms.tree import join
from msjax.checkpoint._encryption import Key, encrypted

EXTERNAL_ABOVE = 2**30
"""The bytes of weights above which they get a file of their own, as in MindSpore. Protobuf's limit is twice that."""

_ALIGNMENT = 64
_GRAPH = "graph"
_TYPE_NUMBERS = {kind.dtype: number for number, kind in TYPE_IDS.items()}


class _Builder:
    def __init__(self, graph: Graph) -> None:
        self.model = ir.ModelProto(ir_version="1.1", producer_name="msjax", model_version="2.10.0", mind_ir_version=3)
        self.model.little_endian, self.model.graph.name = True, _GRAPH
        self.weights: list[Any] = []
        self._graph, self._assigned = graph, dict(graph.updates)
        self._names: dict[Any, str] = {}  # of Nodes, symbolic sizes and constants
        self._state = self._name(MONAD)
        for node in graph.nodes():
            self._names[node] = self._add_node(node)
        self._add_output()

    def _add_node(self, node: Node) -> str:
        if node.op == "Constant":
            return self._name(node.value)
        name = f"{_GRAPH}:{node.name}"
        if node.op == "Input":
            self.model.graph.input.add(name=name, tensor=[_values.describe(node.shape, node.dtype)])
        elif node.op == "Parameter":
            self.model.graph.parameter.append(_values.describe(node.shape, node.dtype, name=name, ref_key=node.name))
            self.weights.append(node.value)
            if node in self._assigned:  # MindSpore assigns in place, so all reads are of a copy that is made first
                name = self._add("TensorMove", [self._add("Load", [name, self._state])])
                self._state = self._add("UpdateState", [self._state, name])
        elif node.settings.get("is_training"):
            name = self._add_effect(node.op, list(map(self._name, node.inputs)), node.settings)
        else:
            name = self._add(node.op, list(map(self._name, node.inputs)), node.settings)
        return name

    def _add(self, op: str, inputs: list[str], settings: dict[str, Any] | None = None, ordered: bool = False) -> str:
        entry, settings = PRIMITIVES.get(op), settings or {}
        trailing = entry is not None and entry.trailing
        if entry is not None and trailing:
            inputs = inputs + [self._name(_coded(name, settings[name])) for name in entry.settings]
        attributes = {} if trailing else {ATTRIBUTE_NAMES.get(name, name): value for name, value in settings.items()}
        if ordered:
            inputs, attributes = [*inputs, self._state], attributes | {"side_effect_mem": True}
        if op == "Dropout":
            attributes["side_effect_hidden"] = True  # or MindSpore would merge equal ones
        primitive = self.model.primitives.add(name=f"{op}:{len(self.model.primitives)}", op_type=op)
        primitive.prim_type = ir.PrimitiveProto.PRIMITIVE_FUNCTION if trailing else ir.PrimitiveProto.PRIMITIVE
        primitive.attribute.extend(_values.encode(value, name) for name, value in attributes.items())
        name = f"{_GRAPH}:{primitive.name}"
        self.model.graph.node.add(name=name, input=inputs, output=[name], op_type=f"REF::{primitive.name}")
        self.model.graph.node[-1].domain = f"Default/{op}-op{len(self.model.primitives)}"
        return name

    def _add_effect(self, op: str, inputs: list[str], settings: dict[str, Any] | None = None) -> str:
        """A node that changes Parameters, after all earlier ones that do."""
        name = self._add(op, inputs, settings, ordered=True)
        self._state = self._add("UpdateState", [self._state, name])
        return name

    def _name(self, value: Any) -> str:
        """The name of a Node, or of the nodes that give any other value."""
        if isinstance(value, Node):
            return self._names[value]
        if isinstance(value, dict):  # as in MindSpore, its keys are lost
            return self._name(tuple(value.values()))
        if isinstance(value, list | tuple) and not _is_plain(value):
            return self._add("make_list" if isinstance(value, list) else "MakeTuple", list(map(self._name, value)))
        if _batch.is_symbolic(value):
            return self._size(*_batch.coefficients(value))
        attribute = _values.encode(_TYPE_NUMBERS[value] if isinstance(value, np.dtype) else value, "value")
        if (key := attribute.SerializeToString()) not in self._names:
            self._names[key] = name = f"constant:{len(self._names)}"
            self.model.graph.node.add(name=name, output=[name], op_type="Constant", attribute=[attribute])
        return self._names[key]

    def _size(self, factor: int, offset: int) -> str:
        if (factor, offset) not in self._names:
            if offset:
                name = self._add("ScalarAdd", [self._size(factor, 0), self._name(offset)])
            elif factor != 1:
                name = self._add("ScalarMul", [self._size(1, 0), self._name(factor)])
            else:
                source, axis = self._graph.unknown_axis()
                name = self._add("TupleGetItem", [self._add("Shape", [self._name(source)]), self._name(axis)])
            self._names[factor, offset] = name
        return self._names[factor, offset]

    def _add_output(self) -> None:
        graph, untouched = self._graph, self._name(MONAD)
        for node in graph.outputs:
            if node.op in ("Parameter", "Constant", "Input"):  # a result is a Tensor of its own
                self._names[node] = self._add("TensorMove", [self._names[node]])
        result = join(graph.result, graph.outputs, raw=True)
        output = self._name(result)
        for parameter, value in graph.updates:
            self._add_effect("Assign", [f"{_GRAPH}:{parameter.name}", self._name(value)])
        if self._state != untouched:
            output = self._add("Depend", [output, self._state], {"side_effect_propagate": 1})
        self.model.graph.output.add(name=output, **_type_fields(result))


def _is_plain(value: Any) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, tuple) else isinstance(value, int | np.integer)


def _coded(name: str, value: Any) -> Any:
    return next(code for code, each in CODES[name].items() if each == value) if isinstance(value, str) else value


def _type_of(value: Any) -> ir.AttributeProto:
    if isinstance(value, Node):
        return ir.AttributeProto(type=ir.AttributeProto.TENSORS, tensors=[_values.describe(value.shape, value.dtype)])
    if not isinstance(value, list | tuple | dict):
        return ir.AttributeProto(type=ir.AttributeProto.NONE if value is None else ir.AttributeProto.SCALAR)
    members = list(map(_type_of, value.values() if isinstance(value, dict) else value))
    return ir.AttributeProto(type="LIST" if isinstance(value, list) else "TUPLE", values=members)


def _type_fields(value: Any) -> dict[str, Any]:
    return {"tensor": _type_of(value).tensors} if isinstance(value, Node) else {"attr_info": _type_of(value)}


def obstacles(graph: Graph) -> Iterator[str]:
    """The parts of the result that MindIR cannot return."""
    pending = [join(graph.result, graph.outputs, raw=True)]
    while pending:
        if isinstance(value := pending.pop(), list | tuple | dict):
            pending += value.values() if isinstance(value, dict) else value
        elif not isinstance(value, Node | int | float | str | None):
            yield f"a result of the type {type(value).__name__}"


def _data(weights: list[Any]) -> Iterator[bytes]:
    yield b"\x01".ljust(_ALIGNMENT, b"\0")  # little-endian
    for weight in weights:
        yield np.asarray(weight).tobytes()
        yield bytes(-weight.nbytes % _ALIGNMENT)


def _write(path: Path, pieces: Any, key: Key | Callable[[bytes], bytes] | None) -> None:
    with path.open("wb") as file:
        if isinstance(key, Key):
            pieces = encrypted(pieces, key)
        file.writelines(map(key, pieces) if callable(key) else pieces)


def write(
    graph: Graph, path: Path, key: Key | Callable[[bytes], bytes] | None, edit: Callable[[Any], Any] | None
) -> None:
    """Write `path`, or for large weights `NAME_graph.mindir` and `NAME_variables/data_0`."""
    built = _Builder(graph)
    model, weights = built.model, built.weights
    tensors = list(zip(model.graph.parameter, weights, strict=True))
    if edit is not None:
        edit(model)
    with contextlib.ExitStack() as stack:
        if sum(weight.nbytes for weight in weights) <= EXTERNAL_ABOVE:
            target = stack.enter_context(replacing(path))
            for tensor, weight in tensors:
                tensor.raw_data = np.asarray(weight).tobytes()
        elif callable(key):
            raise NotImplementedError("For 'export', a function as 'enc_mode' cannot encrypt more than 1 GiB.")
        else:
            graph_path = path.with_stem(f"{path.stem}_graph")
            like = graph_path if graph_path.exists() else path
            target = stack.enter_context(replacing(graph_path, like=like))
            location, offset = f"{path.stem}_variables/data_0", _ALIGNMENT
            folder = stack.enter_context(replacing((path.parent / location).parent, like=like))
            folder.mkdir()
            _write(folder / "data_0", _data(weights), key)
            for tensor, weight in tensors:
                place = ir.TensorProto.ExternalDataProto(location=location, offset=offset, length=weight.nbytes)
                tensor.external_data.CopyFrom(place)
                offset += weight.nbytes + -weight.nbytes % _ALIGNMENT
        _write(target, [model.SerializeToString()], key)
