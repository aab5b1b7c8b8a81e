"""A MindIR model as calls of the ordinary operations, so that every transform works on it."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from msjax._core import arrays, dtypes
from msjax._core.arguments import reject
from msjax._core.parameter import Parameter, like_parameter
from msjax._core.scope import current
from msjax._core.tensor import Tensor, wrap
from msjax._export import _mindir_reader as reader, _values
from msjax._export._jumps import Jumps
from msjax._export._primitives import ATTRIBUTE_NAMES, CODES, PRIMITIVES
from msjax._export._values import MONAD, REQUIREMENT
from msjax._proto import mind_ir_pb2 as ir
from msjax._support import errors
from msjax._support.errors import FormatError
from msjax._transforms.compile import control
from msjax._transforms.tree import join, split
from msjax.nn._graph_cell import FuncGraph

_REFERENCE = "REF::"
_CHANGED_INPUTS = {"BatchNorm": (3, 4), "Assign": (0,), "AssignAdd": (0,), "AssignSub": (0,)}
_SHAPED_BY_VALUES = frozenset({"MaskedSelect", "NonZero", "TensorToScalar", "TensorToTuple", "Unique"})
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


def _require(text: str, x: Tensor, shape: tuple[int, ...]) -> Tensor:
    if shape[0] != x.shape[0]:
        raise errors.explained(ValueError, f"The model needs that {text[:200]!r}, but got the shape {x.shape}.")
    return x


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
            self._jumps = Jumps({name: self._tail_callees(function) for name, function in self._functions.items()})
            self._shapes = [tuple(each.tensor[0].dims) if each.tensor else None for each in model.graph.input]
            self.inputs, self.outputs = reader.ports(model.graph)
            self.is_from_msjax = model.producer_name == "msjax"
            self.is_straight = not model.functions and _SHAPED_BY_VALUES.isdisjoint(_op_types(model))
            """Whether it has neither a branch, nor a loop, nor a shape that depends on values."""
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
                operation = _operation(primitive)
                if (domain := reader.text(node.domain)).startswith(REQUIREMENT):
                    operation = functools.partial(_require, domain.removeprefix(REQUIREMENT))
                step = _Step(primitive.op_type, operation, tuple(node.input), node.output[0])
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

    def _tail_callees(self, function: _Function) -> list[str]:
        """The functions that this one can end in a call of."""
        names = set(function.steps[function.tail].inputs[:1]) if function.tail >= 0 else set()
        for step in reversed(function.steps):
            if step.output in names and step.op in ("Partial", "Switch"):
                names.update(step.inputs[:1] if step.op == "Partial" else step.inputs[1:])
        return sorted(names & self._functions.keys())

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

    def _call(self, closure: _Closure, known: Mapping[str, Any], heads: tuple[str, ...] = ()) -> Any:
        """The result of a function. Within compiled loops, which have these `heads`, the call that ends a turn."""
        inside = self._jumps.cycle(heads) if heads else None
        active = heads  # and then those of the compiled loops whose last turns are running
        while True:  # a loop is a function that ends in a call, which must not deepen Python's stack
            name = closure.function
            while active != heads and name not in self._jumps.cycle(active):
                active = active[:-1]
            if (
                name in self._jumps.heads
                and name not in active
                and current().compiling
                and self._jumps.cycle((*active, name))
            ):
                with contextlib.suppress(errors.Uncompilable):  # Python then runs the loop, or says why it cannot
                    closure, active = self._last_turn(closure, known, (*active, name)), (*active, name)
            ending = (self._jumps.dead_ends(active[: place + 1]) for place in range(len(heads), len(active)))
            closure, is_result = self._body(closure, known, frozenset().union(*ending))
            if is_result or (inside is not None and (closure.function == heads[-1] or closure.function not in inside)):
                return closure

    def _body(self, closure: _Closure, known: Mapping[str, Any], avoided: frozenset[str]) -> tuple[Any, bool]:
        """The result and `True`, or the call in which the function ends, which is of none of the `avoided` ones."""
        function = self._functions[closure.function]
        values = dict(zip(function.inputs, closure.arguments, strict=True))
        for index, step in enumerate(function.steps):
            inputs = [values[name] if name in values else known[name] for name in step.inputs]
            if index == function.tail:
                return _CONTROL["Partial"](*inputs), False
            if step.operation is None:
                values[step.output] = self._call(_CONTROL["Partial"](*inputs), known)
            elif step.op == "Switch" and len(left := [x for x in inputs[1:] if _name_of(x) not in avoided]) == 1:
                values[step.output] = left[0]
            else:
                values[step.output] = _run(step.op, step.operation, inputs)
            for name in function.last_uses[index]:
                del values[name]
        return values[function.output] if function.output in values else known[function.output], True

    def _last_turn(self, closure: _Closure, known: Mapping[str, Any], heads: tuple[str, ...]) -> _Closure:
        """Compile a loop up to the turn in which it ends. The caller runs that again, so it must have no effect."""
        cycle = self._jumps.cycle(heads)
        repeated = (self._functions[name] for name in cycle - self._jumps.dead_ends(heads) | {heads[-1]})
        if any(step.op in _CHANGED_INPUTS for function in repeated for step in function.steps):
            raise errors.Uncompilable("a loop changes a Parameter")
        first, skeleton = split(closure.arguments, keep_parameters=True)

        def turn(state: tuple[Tensor, list[Tensor]]) -> tuple[Tensor, list[Tensor]]:
            call = self._call(_Closure(closure.function, join(skeleton, state[1])), known, heads)
            if call.function != closure.function:
                return Tensor(False), state[1]
            tensors, others = split(call.arguments, keep_parameters=True)
            if others != skeleton:
                raise errors.Uncompilable("a loop carries more than Tensors")
            return Tensor(True), tensors

        last = control.while_loop(lambda state: state[0], turn, (Tensor(True), first), Tensor(True))[1]
        return _Closure(closure.function, join(skeleton, last))


def _name_of(value: Any) -> str | None:
    return value.function if isinstance(value, _Closure) else None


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
