"""A graph as an ONNX file."""

import collections
import functools
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from jax import lax
from onnx import external_data_helper, helper, numpy_helper

from msjax._export._graph import Body, Graph, Kind, Node
from msjax._export._sizes import computed, is_symbolic
from msjax._kernels.windows import extents
from msjax._support.replacing import replacing

OPSET, _IR_VERSION = 17, 8
EXTERNAL_ABOVE = 2**31 - 2**26
"""The bytes of weights above which they go into `NAME.onnx.data`, since protobuf's limit is 2 GiB."""

_SMALL_BYTES = 1024  # shapes and axes must stay in the model, where shape inference reads them
_MOST_REPEATED = 2**16
_END = np.iinfo(np.int64).max


class _Builder:
    """Calling it adds an ONNX node, and gives the name of its result, or the names of its `results`."""

    def __init__(self, graph: Graph) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.arrays: dict[str, np.ndarray] = {}
        self.uses = graph.uses()
        is_newer = any(node.op in ("TensorScatterMax", "TensorScatterMin") for node in graph.all_nodes())
        self.opset = OPSET + is_newer
        self._graph, self._serials = graph, itertools.count()
        self._names = collections.ChainMap[Any, Any]()  # a map for each graph that is being built, from the inside out
        self._add_all(graph.nodes())

    def _add_all(self, nodes: Sequence[Node]) -> None:
        for node in (node for node in nodes if node not in self._names):
            if node.op == "Parameter":
                self.arrays[node.name] = np.asarray(node.value)
            is_given = node.op in ("Input", "Parameter")
            self._names[node] = node.name if is_given else _RULES[node.op](self, node, *node.inputs, **node.settings)

    def __call__(self, op: str, *inputs: Any, results: int | None = None, label: str = "", **attributes: Any) -> Any:
        sources, name = list(map(self.name, inputs)), f"{label or op}:{next(self._serials)}"
        outputs = [f"{name}:{number}" for number in range(results or 1)]
        self.nodes.append(helper.make_node(op, sources, outputs, name, **attributes))
        return outputs if results else outputs[0]

    def subgraph(self, body: Body, *leading: Kind) -> onnx.GraphProto:
        """A body, whose inputs come after `leading` ones that it has no use for."""
        outer, self.nodes, self._names = self.nodes, [], self._names.new_child()
        kinds = [*leading, *(Kind(node.shape, node.dtype) for node in body.inputs)]
        names = [f"input:{next(self._serials)}" for _ in kinds]
        self._names.update(zip(body.inputs, names[len(leading) :], strict=True))
        self._add_all(self._graph.nodes(body))
        outputs = [_declared(self("Identity", node), node, {}) for node in body.outputs]
        inputs = [_declared(name, kind, {}) for name, kind in zip(names, kinds, strict=True)]
        made = helper.make_graph(self.nodes, f"body:{next(self._serials)}", inputs, outputs)
        self.nodes, self._names = outer, self._names.parents
        return made

    def name(self, value: Any) -> Any:
        """The name of a Node, an array, a size or a tuple of sizes."""
        if isinstance(value, Node | str):
            return self._names.get(value, value)
        if is_symbolic(value):
            return computed(value, self._leaf, self._once)
        if isinstance(value, tuple) and any(map(is_symbolic, value)):
            return self("Concat", *(self._once("Reshape", self.name(size), self.name((1,))) for size in value), axis=0)
        array = value if isinstance(value, np.ndarray) else np.array(value, np.int64)
        key = array.dtype, array.shape, array.tobytes()
        name = self._names.maps[-1].setdefault(key, f"constant:{len(self.arrays)}")
        self.arrays[name] = array
        return name

    def _leaf(self, leaf: str | int) -> str:
        if isinstance(leaf, int):
            return self.name(leaf)
        source = self._graph.sources[leaf]
        size = self._once("Gather", self._once("Shape", self.name(source.node)), self.name(source.axis))
        return computed(source.formula(), lambda each: size if each == "size" else self.name(each), self._once)

    def _once(self, op: str, *names: str) -> str:
        if op == "floordiv":  # ONNX's own division rounds towards 0
            return self._once("Div", self._once("Sub", names[0], self._once("Mod", *names)), names[1])
        if (key := (op.capitalize(), *names)) not in self._names:
            self._names[key] = self(*key)
        return self._names[key]

    def cast(self, x: Any, dtype: Any) -> str:
        """`x` in another dtype."""
        return self("Cast", x, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))


def _number(value: float, like: Node) -> np.ndarray:
    return np.array(value, like.dtype)


def _simple(op: str, **attributes: Any) -> Callable[..., Any]:
    return lambda add, node, *inputs: add(op, *inputs, **attributes)


def _convolution(add: _Builder, node: Node, x: Node, weight: Node, size: Any = None, **settings: Any) -> str:
    rank, sides = x.ndim - 2, settings["pad_list"]
    stride, dilation = settings["stride"][-rank:], settings["dilation"][-rank:]
    attributes = {"kernel_shape": weight.shape[2:], "strides": stride, "dilations": dilation}
    attributes |= {"group": settings["group"], **_padding(settings["pad_mode"] == "same", sides[::2] + sides[1::2])}
    if size is None:
        return add("Conv", x, weight, **attributes)
    axes = zip(size[2:], sides[::2], sides[1::2], x.shape[2:], stride, extents(weight.shape[2:], dilation), strict=True)
    rest = [int(size + low + high - (count - 1) * step - extent) for size, low, high, count, step, extent in axes]
    return add("ConvTranspose", x, weight, output_padding=rest, **attributes)


def _padding(is_same: bool, counts: Sequence[Any]) -> dict[str, Any]:
    return {"auto_pad": "SAME_UPPER"} if is_same or any(map(is_symbolic, counts)) else {"pads": list(map(int, counts))}


def _per_channel(add: _Builder, vector: Node, x: Node) -> Any:
    return add("Reshape", vector, (-1, *(1,) * (x.ndim - 2))) if x.ndim > 2 else vector


def _bias_add(add: _Builder, node: Node, x: Node, bias: Node, **_: Any) -> str:
    """As a part of the convolution before it, if nothing else needs that."""
    if x.op.startswith("Conv") and add.uses[x] == 1 and add.nodes and add.nodes[-1].output[0] == add.name(x):
        add.nodes[-1].input.append(add.name(bias))
        return add.name(x)
    return add("Add", x, _per_channel(add, bias, x))


def _broadcast(add: _Builder, node: Node, x: Node, *, shape: tuple[Any, ...]) -> str:
    """MindSpore Lite crashes on expanding a constant, so a small result is stored."""
    if x.op == "Constant" and not any(map(is_symbolic, shape)) and math.prod(shape) <= _MOST_REPEATED:
        return add.name(np.broadcast_to(x.value, shape))
    return add("Expand", x, shape)


def _pool(
    op: str, add: _Builder, node: Node, x: Node, *, kernel_size: Any, strides: Any, pad_mode: str, **_: Any
) -> str:
    window, stride = kernel_size[2 - x.ndim :], strides[2 - x.ndim :]
    lows, highs = zip(*lax.padtype_to_pads(x.shape[2:], window, stride, pad_mode), strict=True)
    return add(op, x, kernel_shape=window, strides=stride, **_padding(False, lows + highs))


def _batch_matmul(add: _Builder, node: Node, x: Node, y: Node, *, transpose_a: bool, transpose_b: bool) -> str:
    operands = (add("Transpose", z, perm=(0, 2, 1)) if flip else z for z, flip in ((x, transpose_a), (y, transpose_b)))
    return add("MatMul", *operands)


def _matmul(add: _Builder, node: Node, x: Node, y: Node, *, transpose_a: bool, transpose_b: bool) -> str:
    if node.dtype.kind not in "iu":
        return add("Gemm", x, y, transA=int(transpose_a), transB=int(transpose_b))
    return add("MatMul", add("Transpose", x) if transpose_a else x, add("Transpose", y) if transpose_b else y)


def _reduce(op: str, add: _Builder, node: Node, x: Node, axes: tuple[int, ...], *, keep_dims: bool, **_: Any) -> str:
    if x.dtype == bool:
        numbers: Any = add.cast(x, np.int32)
        return add("Greater", _reduced(op, add, numbers, axes, keep_dims), np.array(0, np.int32))
    return _reduced(op, add, x, axes, keep_dims)


def _reduced(op: str, add: _Builder, x: Node, axes: tuple[int, ...], keep_dims: bool) -> str:
    if op == "ReduceSum" or add.opset > OPSET:
        return add(op, x, axes, keepdims=int(keep_dims))
    return add(op, x, axes=axes, keepdims=int(keep_dims))


def _scatter(how: str, add: _Builder, node: Node, x: Node, column: Node, rows: Node) -> str:
    if how == "Update":
        return add("ScatterND", x, column, rows)
    # ONNX Runtime's ScatterND loses updates to one row when it runs in several threads.
    lined = add("Reshape", column, (-1, *(1,) * (x.ndim - 1)))
    return add("ScatterElements", x, add("Expand", lined, add("Shape", rows)), rows, reduction=how.lower())


def _branch(add: _Builder, node: Node, condition: Node) -> list[str]:
    chosen, other = map(add.subgraph, node.bodies)
    return add("If", condition, results=len(chosen.output), then_branch=chosen, else_branch=other)


def _loop(add: _Builder, node: Node, going: Node, state: tuple[Node, ...]) -> list[str]:
    body = add.subgraph(node.bodies[0], Kind((), np.dtype(np.int64)), Kind((), np.dtype(bool)))
    return add("Loop", "", going, *state, results=len(body.output) - 1, body=body)


def _reshape(add: _Builder, node: Node, x: Node, shape: tuple[Any, ...]) -> str:
    may_be_empty = 0 in shape or (-1 not in shape and any(map(is_symbolic, shape)))
    return add(
        "Reshape", x, shape, allowzero=int(may_be_empty), label=node.name and f"The model needs that {node.name}"
    )


def _extreme_index(op: str, add: _Builder, node: Node, x: Node, *, axis: int, output_type: np.dtype) -> str:
    return add.cast(add(op, x, axis=axis, keepdims=0), output_type)


def _top(add: _Builder, x: Node, count: Any, axis: int, largest: bool) -> list[str]:
    values, indices = add("TopK", x, (count,), results=2, axis=axis, largest=int(largest))
    return [values, add.cast(indices, np.int32)]


def _strided_slice(add: _Builder, node: Node, x: Node, starts: Any, ends: Any, steps: Any, **masks: int) -> str:
    ends = tuple(_END if masks["end_mask"] >> axis & 1 else end for axis, end in enumerate(ends))
    return add("Slice", x, starts, ends, tuple(range(x.ndim)), steps)


def _reverse(add: _Builder, node: Node, x: Node, *, axis: tuple[int, ...]) -> str:
    backwards = (-1,) * len(axis)
    return add("Slice", x, backwards, (-_END,) * len(axis), axis, backwards)


def _resize(mode: str, add: _Builder, node: Node, x: Node, size: Any, **flags: bool) -> str:
    grid = "align_corners" if flags["align_corners"] else "half_pixel" if flags["half_pixel_centers"] else "asymmetric"
    return add("Resize", x, "", "", node.shape, mode=mode, coordinate_transformation_mode=grid, nearest_mode="floor")


def _layer_norm(
    add: _Builder, node: Node, x: Node, gamma: Node, beta: Node, *, begin_norm_axis: int, epsilon: float, **_: Any
) -> list[str]:
    """MindSpore Lite gets the fused operation wrong. With the weights first it does not fuse, and ONNX Runtime does."""
    axes, is_wide = tuple(range(begin_norm_axis - x.ndim, 0)), x.dtype == np.float32
    wide: Any = x if is_wide else add.cast(x, np.float32)
    centered = add("Sub", wide, _reduced("ReduceMean", add, wide, axes, True))
    squares: Any = add("Pow", centered, np.array(2, np.float32))
    spread = add("Sqrt", add("Add", _reduced("ReduceMean", add, squares, axes, True), np.array(epsilon, np.float32)))
    normal = add("Div", centered, spread)
    return [add("Add", beta, add("Mul", gamma, normal if is_wide else add.cast(normal, x.dtype)))]


def _gelu(add: _Builder, node: Node, x: Node) -> str:
    cubic = add("Add", x, add("Mul", add("Mul", x, x), add("Mul", x, _number(0.044715, x))))
    return add("Mul", x, add("Sigmoid", add("Mul", cubic, _number(2 * math.sqrt(2 / math.pi), x))))


def _atan2(add: _Builder, node: Node, y: Node, x: Node) -> str:
    zero, half_turn = _number(0, x), _number(math.pi, x)
    angle = add("Atan", add("Where", add("Equal", y, zero), zero, add("Div", y, x)))
    turned = add("Add", angle, add("Where", add("Less", y, zero), np.asarray(-half_turn), half_turn))
    return add("Where", add("Less", x, zero), turned, angle)


_SAME_NAME = """
    Abs Acosh Add Asin Asinh Atan Atanh Ceil Cos Cosh Equal Erf Exp Floor Greater Less Log Mul Neg Pow Sigmoid Sign Sin
    Sinh Sqrt Sub Tan Tanh
"""
_RENAMED = {
    "ACos": "Acos",
    "GreaterEqual": "GreaterOrEqual",
    "LessEqual": "LessOrEqual",
    "Maximum": "Max",
    "Minimum": "Min",
    "LogicalAnd": "And",
    "LogicalNot": "Not",
    "LogicalOr": "Or",
    "LogicalXor": "Xor",
    "Select": "Where",
    "HSwish": "HardSwish",
    "ReLU": "Relu",
    "RealDiv": "Div",
    "Rint": "Round",
    "TruncateDiv": "Div",
}
_REDUCTIONS = {"Sum": "Sum", "Mean": "Mean", "Prod": "Prod", "Max": "Max", "Min": "Min", "Any": "Max", "All": "Min"}
_RULES: dict[str, Callable[..., Any]] = {
    **{name: _simple(name) for name in _SAME_NAME.split()},
    **{name: _simple(op) for name, op in _RENAMED.items()},
    **{f"Reduce{name}": functools.partial(_reduce, f"Reduce{op}") for name, op in _REDUCTIONS.items()},
    **dict.fromkeys(["Conv2D", "Conv3D", "Conv2DTranspose"], _convolution),
    **dict.fromkeys(["MaxPool", "MaxPool3D"], functools.partial(_pool, "MaxPool")),
    **dict.fromkeys(["AvgPool", "AvgPool3D"], functools.partial(_pool, "AveragePool")),
    **{f"TensorScatter{how}": functools.partial(_scatter, how) for how in ("Add", "Max", "Min", "Mul", "Update")},
    "Argmax": functools.partial(_extreme_index, "ArgMax"),
    "Argmin": functools.partial(_extreme_index, "ArgMin"),
    "Atan2": _atan2,
    "BatchMatMul": _batch_matmul,
    "BatchNorm": lambda add, node, *inputs, epsilon, **_: [add("BatchNormalization", *inputs, epsilon=epsilon)],
    "BiasAdd": _bias_add,
    "BroadcastTo": _broadcast,
    "Cast": lambda add, node, x, dtype: add.cast(x, dtype),
    "Concat": lambda add, node, parts, axis: add("Concat", *parts, axis=axis),
    "Constant": lambda add, node: add.name(node.value),
    "CumSum": lambda add, node, x, axis, exclusive, reverse: add("CumSum", x, axis, reverse=int(reverse)),
    "Erfc": lambda add, node, x: add("Sub", _number(1, x), add("Erf", x)),
    "Expm1": lambda add, node, x: add("Sub", add("Exp", x), _number(1, x)),
    "Gather": lambda add, node, x, indices, axis, batch_dims: add("Gather", x, indices, axis=axis),
    "GatherD": lambda add, node, x, axis, indices: add("GatherElements", x, indices, axis=axis),
    "GeLU": _gelu,
    "HSigmoid": _simple("HardSigmoid", alpha=1 / 6, beta=0.5),
    "If": _branch,
    "IsFinite": lambda add, node, x: add("Less", add("Abs", x), _number(np.inf, x)),
    "LayerNorm": _layer_norm,
    "Log1p": lambda add, node, x: add("Log", add("Add", x, _number(1, x))),
    "LogSoftmax": lambda add, node, x, axis: add("LogSoftmax", x, axis=axis),
    "Loop": _loop,
    "MatMul": _matmul,
    "Mod": _simple("Mod", fmod=1),
    "NonZero": lambda add, node, x: add("Transpose", add("NonZero", x), perm=(1, 0)),
    "NotEqual": lambda add, node, x, y: add("Not", add("Equal", x, y)),
    "PReLU": lambda add, node, x, weight: add("PRelu", x, _per_channel(add, weight, x)),
    "Pad": lambda add, node, x, paddings: add("Pad", x, np.array(paddings, np.int64).T.ravel()),
    "Range": lambda add, node, *bounds, maxlen: add("Range", *bounds),
    "ReLU6": lambda add, node, x: add("Clip", x, _number(0, x), _number(6, x)),
    "Require": _reshape,
    "Reshape": _reshape,
    "ResizeBilinearV2": functools.partial(_resize, "linear"),
    "ResizeNearestNeighborV2": functools.partial(_resize, "nearest"),
    "ReverseV2": _reverse,
    "Rsqrt": lambda add, node, x: add("Reciprocal", add("Sqrt", x)),
    "ScalarToTensor": lambda add, node, size, dtype: add.name(size),
    "Softmax": lambda add, node, x, axis: add("Softmax", x, axis=axis[0]),
    "Sort": lambda add, node, x, axis, descending: _top(add, x, x.shape[axis], axis, descending),
    "Square": lambda add, node, x: add("Mul", x, x),
    "StridedSlice": _strided_slice,
    "TopK": lambda add, node, x, count, sorted: _top(add, x, count, -1, True),
    "Transpose": lambda add, node, x, axes: add("Transpose", x, perm=axes),
    "TupleGetItem": lambda add, node, several, index: add.name(several)[index],
}


def obstacles(graph: Graph) -> Iterator[str]:
    """What MindIR can hold, but a model for inference cannot."""
    yield from (f"a change to the Parameter {parameter.name!r}" for parameter, _ in graph.updates)
    for node in graph.all_nodes():
        if node.op == "Dropout" or node.settings.get("is_training"):
            yield f"{node.op} that is always in training mode"


def _declared(name: str, node: Node | Kind, labels: Mapping[Any, str]) -> onnx.ValueInfoProto:
    shape = [labels.get(size) if is_symbolic(size) else size for size in node.shape]
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(node.dtype), shape)


def write(graph: Graph, path: Path, output_names: Sequence[str]) -> None:
    """Write `path`, and for large weights `NAME.onnx.data`."""
    built = _Builder(graph)
    names = [*(node.name for node in graph.inputs), *output_names, *built.arrays]
    if len(set(names)) < len(names):
        raise ValueError(f"For 'export', {max(names, key=names.count)!r} names two inputs, outputs or Parameters.")
    outputs = list(zip(output_names, graph.outputs, strict=True))
    built.nodes += [helper.make_node("Identity", [built.name(node)], [name], name) for name, node in outputs]
    labels = {size: f"{x.name}_{axis}" for x in graph.inputs[::-1] for axis, size in list(enumerate(x.shape))[::-1]}
    taken = [_declared(node.name, node, labels) for node in graph.inputs]
    body = helper.make_graph(built.nodes, "graph", taken, [_declared(*pair, labels) for pair in outputs])
    opsets = [helper.make_opsetid("", built.opset)]
    model = helper.make_model(body, producer_name="msjax", ir_version=_IR_VERSION, opset_imports=opsets)
    is_large, data = sum(array.nbytes for array in built.arrays.values()) > EXTERNAL_ABOVE, f"{path.name}.data"
    for name, array in built.arrays.items():
        model.graph.initializer.add().CopyFrom(numpy_helper.from_array(array, name))
        if is_large and array.nbytes >= _SMALL_BYTES:
            external_data_helper.set_external_data(model.graph.initializer[-1], data)
    with replacing(path) as new:
        onnx.save_model(model, new, "protobuf")
        if is_large:
            with replacing(path.with_name(data), like=path) as new_data:
                new.with_name(data).rename(new_data)
