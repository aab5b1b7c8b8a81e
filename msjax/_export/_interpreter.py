"""A MindIR model as calls of the ordinary operations, so that every transform works on it."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from msjax._core import arrays, dtypes
from msjax._core.arguments import reject
from msjax._core.parameter import Parameter, like_parameter
from msjax._core.tensor import Tensor, wrap
from msjax._export import _mindir_reader as reader, _values
from msjax._export._primitives import ATTRIBUTE_NAMES, CODES, PRIMITIVES
from msjax._export._values import MONAD
from msjax._proto import mind_ir_pb2 as ir
from msjax._support import errors
from msjax.checkpoint._entries import FormatError
from msjax.nn._graph_cell import FuncGraph

_REFERENCE = "REF::"
_CHANGED_INPUTS = {"BatchNorm": (3, 4), "Assign": (0,), "AssignAdd": (0,), "AssignSub": (0,)}
_ORDERING = ("Depend", "UpdateState")


class _Closure(NamedTuple):
    """One of the model's functions, by name, with its first arguments."""

    function: str
    arguments: tuple[Any, ...] = ()


_CONTROL: dict[str, Callable[..., Any]] = {
    "Partial": lambda closure, *more: _Closure(closure.function, closure.arguments + more),
    "UpdateState": lambda *_: MONAD,
}


class _Step(NamedTuple):
    """A node. Without an `operation` it calls its first input."""

    op: str
    operation: Callable[..., Any] | None
    inputs: tuple[str, ...]
    output: str


class _Function(NamedTuple):
    inputs: list[str]
    steps: list[_Step]
    output: str
    last_uses: list[list[str]]  # for each step, the values that no later one needs
    tail: int  # the step that calls a function for the result, or -1


def _op_types(model: ir.ModelProto) -> Iterator[str]:
    """The primitive of every node that has one."""
    primitives = {_REFERENCE + reader.text(primitive.name): primitive.op_type for primitive in model.primitives}
    for graph in (model.graph, *model.functions):
        for op in (reader.text(node.op_type) for node in graph.node):
            if op in primitives or not (op.startswith(_REFERENCE) or op == "Constant"):
                yield reader.text(primitives.get(op, op))


def primitive_names(model: ir.ModelProto) -> tuple[list[str], list[str]]:
    """The primitives that the model uses: those that msjax can run, and the others."""
    names = sorted(set(_op_types(model)))
    known = [name for name in names if name in PRIMITIVES or name in _CONTROL]
    return known, [name for name in names if name not in known]


def _operation(primitive: ir.PrimitiveProto) -> Callable[..., Any]:
    if primitive.op_type in _CONTROL:
        return _CONTROL[primitive.op_type]
    make, names, _ = PRIMITIVES[primitive.op_type]
    trailing = names if primitive.prim_type == ir.PrimitiveProto.PRIMITIVE_FUNCTION else ()
    attributes = {attribute.name: attribute for attribute in primitive.attribute}
    found = {name: attributes.get(ATTRIBUTE_NAMES.get(name, name), attributes.get(name)) for name in names}
    fixed = {name: _values.decode(each) for name, each in found.items() if each is not None and not trailing}
    if "argmax_type" in fixed:
        fixed["argmax_type"] = dtypes.int32 if fixed["argmax_type"] in ("int32", dtypes.int32) else dtypes.int64
    return functools.partial(_apply, primitive.op_type, make, fixed, trailing)


def _apply(op: str, make: Any, fixed: dict[str, Any], trailing: Sequence[str], *inputs: Any) -> Any:
    while inputs and inputs[-1] is MONAD and op not in ("MakeTuple", "Depend"):
        inputs = inputs[:-1]
    count = len(inputs) - len(trailing)
    given = zip(trailing, inputs[count:], strict=True)
    return make(**fixed, **{name: CODES[name][v] if name in CODES else v for name, v in given})(*inputs[:count])


def _as_tensors(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_as_tensors, value))
    return Tensor(value) if isinstance(value, np.ndarray) else value


class Model(FuncGraph):
    """The content of a MindIR file, checked and ready to run."""

    def __init__(self, path: Path, key: Any) -> None:
        with reader.reporting(path):
            model = reader.read_model(path, key)
            if unknown := primitive_names(model)[1]:
                raise NotImplementedError(f"The model '{path}' has primitives that msjax cannot run: {unknown}.")
            graphs = [model.graph, *model.functions]
            self._constants: dict[str, Any] = {graph.name: _Closure(graph.name) for graph in graphs}
            for node in (node for graph in graphs for node in graph.node if node.op_type == "Constant"):
                if len(node.output) != 1 or not node.attribute:
                    raise FormatError(f"the constant {node.name!r} has no value")
                self._constants[node.output[0]] = _as_tensors(_values.decode(node.attribute[0]))
            self._arrays = {name: x._read() for name, x in self._constants.items() if isinstance(x, Tensor)}
            self._names = {tensor.name: reader.parameter_name(tensor) for tensor in model.graph.parameter}
            primitives = {_REFERENCE + primitive.name: primitive for primitive in model.primitives}
            self._functions = {graph.name: self._function(graph, primitives) for graph in graphs}
            self._main = model.graph.name
            self._shapes = [tuple(each.tensor[0].dims) if each.tensor else None for each in model.graph.input]
            self._changed = self._changed_parameters(graphs)
            weights = reader.read_weights(model, path, key)
            self._weights = {tensor.name: Tensor(array) for tensor, array in weights}

    def _function(self, graph: ir.GraphProto, primitives: Mapping[str, ir.PrimitiveProto]) -> _Function:
        inputs = [each.name for each in graph.input]
        steps: list[_Step] = []
        last: dict[str, int] = dict.fromkeys(inputs, -1)

        def use(name: str) -> None:
            if name in last:
                last[name] = len(steps)
            elif name not in self._constants and name not in self._names:
                raise FormatError(f"it uses {name!r}, which it does not define")

        for node in (node for node in graph.node if node.op_type != "Constant"):
            if len(node.output) != 1:
                raise FormatError(f"the node {node.name!r} does not have one output")
            if primitive := primitives.get(node.op_type):
                step = _Step(primitive.op_type, _operation(primitive), tuple(node.input), node.output[0])
            else:
                step = _Step("call", None, (node.op_type.removeprefix(_REFERENCE), *node.input), node.output[0])
            for name in step.inputs:
                use(name)
            last[step.output] = len(steps)
            steps.append(step)
        if len(graph.output) != 1:
            raise FormatError(f"the function {graph.name!r} does not have one output")
        use(output := graph.output[0].name)
        last_uses: list[list[str]] = [[] for _ in range(len(steps) + 1)]
        for name, index in last.items():
            last_uses[index].append(name)
        return _Function(inputs, steps, output, last_uses, _tail_call(steps, output))

    def _changed_parameters(self, graphs: Sequence[ir.GraphProto]) -> set[str]:
        """The statistics of BatchNorm and what the model assigns to. MindIR does not say what is trainable."""
        steps = [step for function in self._functions.values() for step in function.steps]
        names = {each.name: tensor.ref_key for graph in graphs for each in graph.input for tensor in each.tensor}
        names |= self._names
        names |= {step.output: names.get(step.inputs[0], "") for step in steps if step.op == "Load" and step.inputs}
        changed = (x for s in steps for place, x in enumerate(s.inputs) if place in _CHANGED_INPUTS.get(s.op, ()))
        return {names.get(name, "") for name in changed}

    def new_parameters(self) -> dict[str, Parameter]:
        values = dict(zip(self._weights, arrays.copies([each._read() for each in self._weights.values()]), strict=True))
        return {
            name: like_parameter(values[key], name, name not in self._changed and dtypes.is_inexact(values[key].dtype))
            for key, name in self._names.items()
        }

    def run(self, parameters: Mapping[str, Any], inputs: Sequence[Any]) -> Any:
        if len(inputs) != len(self._shapes):
            raise errors.explained(RuntimeError, f"The graph takes {len(self._shapes)} inputs, but got {len(inputs)}.")
        for number, (x, shape) in enumerate(zip(inputs, self._shapes, strict=True)):
            if shape is not None and not (isinstance(x, Tensor) and (x.ndim == len(shape) or shape == (-2,))):
                reject(RuntimeError, "GraphCell", f"input {number}", f"a Tensor of a shape like {shape}", x)
        known = self._constants | {key: parameters[name] for key, name in self._names.items()}
        # Compiled code knows the values of Tensors that are made inside it, which paddings and sizes need.
        known |= {name: wrap(array) for name, array in self._arrays.items()}
        return self._call(_Closure(self._main, tuple(inputs)), known)

    def _call(self, closure: _Closure, known: Mapping[str, Any]) -> Any:
        while True:  # a loop is a function that ends in a call, which must not deepen Python's stack
            function = self._functions[closure.function]
            values = dict(zip(function.inputs, closure.arguments, strict=True))
            for index, step in enumerate(function.steps):
                inputs = [values[name] if name in values else known[name] for name in step.inputs]
                if index == function.tail:
                    closure = _CONTROL["Partial"](*inputs)
                    break
                if step.operation is None:
                    values[step.output] = self._call(_CONTROL["Partial"](*inputs), known)
                else:
                    values[step.output] = _run(step.op, step.operation, inputs)
                for name in function.last_uses[index]:
                    del values[name]
            else:
                return values[function.output] if function.output in values else known[function.output]


def _run(op: str, operation: Callable[..., Any], inputs: Sequence[Any]) -> Any:
    try:
        return operation(*inputs)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        if errors.is_explained(error) or type(error).__module__ != "builtins":
            raise
        raise errors.explained(RuntimeError, f"The graph's primitive '{op}' failed: {error!r}.") from None


def _tail_call(steps: Sequence[_Step], output: str) -> int:
    for index, step in reversed(list(enumerate(steps))):
        if step.output == output and step.op == "call":
            return index
        if step.op not in _ORDERING:
            break
        if step.output == output and step.inputs:
            output = step.inputs[0]
    return -1
