"""A graph as a MindIR file."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from msjax._core.encryption import Key, encrypted
from msjax._export import _values
from msjax._export._graph import Body, Graph, Node
from msjax._export._primitives import ATTRIBUTE_NAMES, CODES, PRIMITIVES, TYPE_IDS
from msjax._export._sizes import computed, is_symbolic
from msjax._export._values import MONAD, REQUIREMENT
from msjax._proto import mind_ir_pb2 as ir
from msjax._support.replacing import replacing
from msjax._transforms.tree import join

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
        self._target, self._serials = self.model.graph, itertools.count()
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
        elif node.op == "Require":
            name = self._add("Reshape", list(map(self._name, node.inputs)))
            self._target.node[-1].domain = REQUIREMENT + node.name
        elif node.op == "If":
            name = self._add_branch(node)
        elif node.op == "Loop":
            name = self._add_loop(node)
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
        return self._add_call(primitive.name, inputs, op)

    def _add_call(self, called: str, inputs: Sequence[str], label: str = "call") -> str:
        serial = next(self._serials)
        name, domain = f"{self._target.name}:{label}:{serial}", f"Default/{label}-op{serial}"
        self._target.node.add(name=name, input=inputs, output=[name], op_type=f"REF::{called}", domain=domain)
        return name

    @contextlib.contextmanager
    def _function(self, name: str, inputs: Sequence[Node]) -> Iterator[None]:
        """Add nodes to a new function, which knows only its `inputs`. The last of them is its result."""
        outer = self._target, self._names
        self._target = self.model.functions.add(name=name)
        self._names = {node: f"{name}:input_{number}" for number, node in enumerate(inputs)}
        for node in inputs:
            self._target.input.add(name=self._names[node], tensor=[_values.describe(node.shape, node.dtype)])
        yield
        self._target.output.add(name=self._target.node[-1].name)
        self._target, self._names = outer

    def _add_body(self, body: Body) -> list[str]:
        for node in self._graph.nodes(body):
            self._names[node] = self._names.get(node) or self._add_node(node)
        return list(map(self._name, body.outputs))

    def _add_choice(self, condition: Node, *calls: tuple[str, Sequence[Node]]) -> str:
        """Call the first function, with these arguments, if `condition` holds, and otherwise the second."""
        bound = [[function, *map(self._name, arguments)] for function, arguments in calls]
        closures = [self._add("Partial", each, {"side_effect_propagate": 1}) for each in bound]
        return self._add_call(self._add("Switch", [self._name(condition), *closures]), [])

    def _add_branch(self, node: Node) -> str:
        condition = node.inputs[0]
        calls = [(f"branch_{body.first}", self._graph.captured(body) or [condition]) for body in node.bodies]
        for call, body in zip(calls, node.bodies, strict=True):
            with self._function(*call):
                self._add("MakeTuple", self._add_body(body))
        return self._add_choice(condition, *calls)

    def _add_loop(self, node: Node) -> str:
        """As in MindSpore, a loop is a function that chooses between its end and a turn, which calls it again."""
        (body,), (going, first) = node.bodies, node.inputs
        loop, turn, end = (f"{part}_{body.first}" for part in ("loop", "turn", "end"))
        captured, flag = self._graph.captured(body), Node("Input", (), (), going.dtype)
        with self._function(loop, [flag, *body.inputs, *captured]):
            self._add_choice(flag, (turn, [*body.inputs, *captured]), (end, body.inputs))
        with self._function(turn, [*body.inputs, *captured]):
            self._add_call(loop, [*self._add_body(body), *map(self._name, captured)])
        with self._function(end, body.inputs):
            self._add("MakeTuple", list(map(self._name, body.inputs)))
        return self._add_call(loop, list(map(self._name, (going, *first, *captured))))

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
        if is_symbolic(value):
            return computed(value, self._leaf, self._arithmetic)
        attribute = _values.encode(_TYPE_NUMBERS[value] if isinstance(value, np.dtype) else value, "value")
        if (key := attribute.SerializeToString()) not in self._names:
            self._names[key] = name = f"constant:{next(self._serials)}"
            self._target.node.add(name=name, output=[name], op_type="Constant", attribute=[attribute])
        return self._names[key]

    def _leaf(self, leaf: str | int) -> str:
        if isinstance(leaf, int):
            return self._name(leaf)
        source = self._graph.sources[leaf]
        size = self._once("TupleGetItem", self._once("Shape", self._name(source.node)), self._name(source.axis))
        return computed(source.formula(), lambda each: size if each == "size" else self._name(each), self._arithmetic)

    def _arithmetic(self, op: str, a: str, b: str) -> str:
        return self._once("ScalarFloorDiv" if op == "floordiv" else f"Scalar{op.capitalize()}", a, b)

    def _once(self, op: str, *names: str) -> str:
        if (op, *names) not in self._names:
            self._names[op, *names] = self._add(op, list(names))
        return self._names[op, *names]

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
