"""A graph of MindSpore's primitives, from which MindIR and ONNX are written, and short ways to build one."""

import collections
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from jax.core import max_dim, min_dim

from msjax._export._sizes import is_symbolic, variable_for, variables
from msjax._transforms.tree import Skeleton

Shape = tuple[Any, ...]
"""Ints, and symbolic sizes."""

_serials = itertools.count()


class Inexpressible(Exception):
    """A rule has no primitives for this case."""


class Kind(NamedTuple):
    """A shape and a dtype. Nodes and JAX's abstract values can stand in for one."""

    shape: Shape
    dtype: Any


@dataclass(eq=False)
class Node:
    """A primitive's result, or a "Constant", "Parameter" or "Input", or an "Obstacle" that could not be translated."""

    op: str
    inputs: Sequence[Any]  # Nodes, sizes, dtypes, and tuples of those
    shape: Shape
    dtype: Any
    settings: dict[str, Any] = field(default_factory=dict)
    value: Any = None  # the array of a Constant or a Parameter
    name: str = ""
    bodies: Sequence["Body"] = ()  # of an "If" or a "Loop"
    serial: int = field(default_factory=lambda: next(_serials))

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)


class Body(NamedTuple):
    """A branch or a turn of a loop. Its own Nodes are those from the serial number `first` on, but it can use all."""

    inputs: list[Node]
    outputs: list[Node]
    first: int

    @classmethod
    def of(cls, kinds: Sequence[Any], function: Callable[..., list[Node]]) -> "Body":
        """What `function` makes of one input for each of `kinds`."""
        first = next(_serials)
        inputs = [op("Input", (), kind) for kind in kinds]
        return cls(inputs, function(*inputs), first)


class Source(NamedTuple):
    """Where to read a variable in a size: the `axis` of `node` has the size `factor * variable + offset`."""

    node: Node
    axis: int
    factor: int = 1
    offset: int = 0

    def formula(self) -> str:
        """The variable, in terms of that "size"."""
        return variable_for("size", self.factor, self.offset)


class Graph(NamedTuple):
    """`result` gives the nesting of the `outputs`. Each of `updates` is a Parameter and its new value."""

    inputs: list[Node]
    outputs: list[Node]
    result: Skeleton
    updates: list[tuple[Node, Node]]
    sources: dict[str, Source]

    def nodes(self, body: Body | None = None) -> list[Node]:
        """The inputs and all that the outputs and updates need, each after its own inputs. Or those of a `body`."""
        if body is None:
            return self._reached([*self.inputs, *self.outputs, *itertools.chain(*self.updates)], 0)
        reached = self._reached([*body.inputs, *body.outputs], body.first)
        return [node for node in reached if node.serial > body.first or node.op == "Constant"]

    def all_nodes(self, body: Body | None = None) -> Iterator[Node]:
        """Those in bodies too."""
        for node in self.nodes(body):
            yield node
            yield from itertools.chain(*map(self.all_nodes, node.bodies))

    def uses(self) -> collections.Counter[Node]:
        """How often each Node is needed."""
        nodes = list(self.all_nodes())
        outputs = (self.outputs, *self.updates, *(body.outputs for node in nodes for body in node.bodies))
        return collections.Counter(itertools.chain(*outputs, *map(self._needs, nodes)))

    def captured(self, body: Body) -> list[Node]:
        """The Nodes from outside that `body` uses, other than constants."""
        reached = self._reached([*body.inputs, *body.outputs], body.first)
        return [node for node in reached if node.serial < body.first and node.op != "Constant"]

    def _reached(self, pending: list[Node], first: int) -> list[Node]:
        found = set()
        while pending:
            if (node := pending.pop()) not in found:
                found.add(node)
                pending += self._needs(node) if node.serial >= first else ()
        return sorted(found, key=lambda node: node.serial)

    def _needs(self, node: Node) -> Iterator[Node]:
        given = (*node.inputs, *node.settings.values(), node.shape)
        for item in (item for each in given for item in (each if isinstance(each, tuple) else (each,))):
            if isinstance(item, Node):
                yield item
            elif is_symbolic(item):
                yield from (self.sources[name].node for name in variables(item) if name in self.sources)
        yield from itertools.chain(*map(self.captured, node.bodies))


def require(condition: Any) -> None:
    """Give up on a rule unless `condition` holds."""
    if not condition:
        raise Inexpressible


def op(name: str, inputs: Sequence[Any], like: Any, /, **settings: Any) -> Node:
    """The result of a primitive, which has the shape and dtype of `like`."""
    return Node(name, inputs, tuple(like.shape), like.dtype, settings)


def item(several: Node, index: int = 0, like: Any = None) -> Node:
    """One result of a primitive that has several."""
    return op("TupleGetItem", [several, index], like or several)


def constant(value: Any, dtype: Any = None) -> Node:
    """A known array."""
    array = np.asarray(value, dtype)
    return Node("Constant", (), array.shape, array.dtype, value=array)


def pointwise(name: str, *operands: Any, dtype: Any = None) -> Node:
    """An operation that broadcasts. Numbers take the dtype of the Nodes."""
    common = next(each.dtype for each in operands if isinstance(each, Node))
    nodes = [each if isinstance(each, Node) else constant(each, common) for each in operands]
    shape = _joint_shape(nodes)
    # A broadcast that the operation does anyway need not be done first.
    for position in range(len(nodes)):
        while _only_broadcasts(node := nodes[position]):
            if _joint_shape([*nodes[:position], node.inputs[0], *nodes[position + 1 :]]) != shape:
                break
            nodes[position] = node.inputs[0]
    return op(name, nodes, Kind(shape, np.dtype(dtype or common)))


def _only_broadcasts(node: Node) -> bool:
    if node.op != "Reshape":
        return node.op == "BroadcastTo"
    return node.shape == (1,) * (node.ndim - node.inputs[0].ndim) + node.inputs[0].shape


def _joint_shape(nodes: Iterable[Node]) -> Shape:
    axes = itertools.zip_longest(*(reversed(node.shape) for node in nodes), fillvalue=1)
    return tuple(next((size for size in sizes if size != 1), 1) for sizes in axes)[::-1]


def select(condition: Node, chosen: Node, other: Node) -> Node:
    """`chosen` where `condition` holds."""
    if chosen.dtype == bool:  # ONNX Runtime cannot select bools
        rest = pointwise("LogicalAnd", pointwise("LogicalNot", condition), other)
        return pointwise("LogicalOr", pointwise("LogicalAnd", condition, chosen), rest)
    return op("Select", [broadcast(condition, chosen.shape), chosen, other], chosen)


def cast(x: Node, dtype: Any) -> Node:
    """`x` in another dtype."""
    if x.dtype == dtype:
        return x
    if x.op == "Constant":
        with np.errstate(all="ignore"):
            return constant(x.value.astype(dtype))
    return op("Cast", [x, np.dtype(dtype)], Kind(x.shape, np.dtype(dtype)))


def reshape(x: Node, shape: Sequence[Any]) -> Node:
    """`x` in another shape."""
    x, shape = x.inputs[0] if x.op == "Reshape" else x, tuple(shape)
    if x.shape == shape:
        return x
    if x.op == "Constant" and not any(map(is_symbolic, shape)):
        return constant(x.value.reshape(shape))
    inferred = sum(map(is_symbolic, shape)) == 1 and 0 not in shape
    sizes = tuple(-1 if inferred and is_symbolic(size) else size for size in shape)
    return op("Reshape", [x, sizes], Kind(shape, x.dtype))


def transpose(x: Node, order: Iterable[Any]) -> Node:
    """`x` with its axes in this order."""
    axes = tuple(map(int, order))
    if x.op == "Transpose":
        x, axes = x.inputs[0], tuple(x.inputs[1][axis] for axis in axes)
    shape = tuple(x.shape[axis] for axis in axes)
    if (moved := [axis for axis in axes if x.shape[axis] != 1]) == sorted(moved):
        return reshape(x, shape)
    return constant(x.value.transpose(axes)) if x.op == "Constant" else op("Transpose", [x, axes], Kind(shape, x.dtype))


def moveaxis(x: Node, source: int, destination: int) -> Node:
    """`x` with one axis in another place."""
    order = list(range(x.ndim))
    order.insert(destination % x.ndim, order.pop(source))
    return transpose(x, order)


def broadcast(x: Node, shape: Sequence[Any]) -> Node:
    """`x` repeated to `shape`."""
    if math.prod(x.shape) == math.prod(shape):
        return reshape(x, shape)
    x = x.inputs[0] if x.op == "BroadcastTo" else x
    return op("BroadcastTo", [x], Kind(tuple(shape), x.dtype), shape=tuple(shape))


def resized(x: Any, axis: int, size: Any) -> Kind:
    """The kind of `x` with another size along `axis`."""
    return Kind((*x.shape[:axis], size, *x.shape[axis + 1 :]), x.dtype)


def concatenate(parts: Sequence[Node], axis: int) -> Node:
    """The parts joined along `axis`."""
    parts = [part for part in parts if part.shape[axis] != 0] or parts[:1]
    whole = resized(parts[0], axis, sum(part.shape[axis] for part in parts))
    return parts[0] if len(parts) == 1 else op("Concat", [tuple(parts)], whole, axis=axis)


def stack(parts: Sequence[Node], axis: int) -> Node:
    """The parts joined along a new `axis`."""
    return concatenate([reshape(part, (*part.shape[:axis], 1, *part.shape[axis:])) for part in parts], axis)


def window(x: Node, starts: Sequence[Any], limits: Sequence[Any], steps: Sequence[int] | None = None) -> Node:
    """`x[start:limit:step]` along every axis, for bounds inside the shape."""
    steps = tuple(steps or (1,) * x.ndim)
    shape = tuple(-((start - limit) // step) for start, limit, step in zip(starts, limits, steps, strict=True))
    if shape == x.shape:
        return x
    open_ended = [is_symbolic(limit) and limit == size for limit, size in zip(limits, x.shape, strict=True)]
    ends = tuple(0 if is_open else limit for is_open, limit in zip(open_ended, limits, strict=True))
    masks = dict.fromkeys(["begin_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"], 0)
    masks["end_mask"] = sum(is_open << axis for axis, is_open in enumerate(open_ended))
    return op("StridedSlice", [x, tuple(starts), ends, steps], Kind(shape, x.dtype), **masks)


def section(x: Node, axis: int, start: Any, limit: Any) -> Node:
    """`x[start:limit]` along `axis`."""
    return window(x, [start if each == axis else 0 for each in range(x.ndim)], resized(x, axis, limit).shape)


def pad(x: Node, pairs: Sequence[tuple[int, int]], fill: Node) -> Node:
    """`x` with cells of `fill` around each axis. A negative count crops."""
    pairs = [(plain(low), plain(high)) for low, high in pairs]
    limits = [size + min_dim(high, 0) for size, (_, high) in zip(x.shape, pairs, strict=True)]
    x = window(x, [max_dim(-low, 0) for low, _ in pairs], limits)
    added = tuple((max_dim(low, 0), max_dim(high, 0)) for low, high in pairs)
    if not any(map(any, added)):
        return x
    is_known = not any(map(is_symbolic, itertools.chain(*added)))
    if is_known and fill.op == "Constant" and fill.value == 0 and fill.dtype == np.float32:
        shape = tuple(size + low + high for size, (low, high) in zip(x.shape, added, strict=True))
        return op("Pad", [x], Kind(shape, x.dtype), paddings=added)
    for axis, counts in enumerate(added):
        spare = int(any(map(is_symbolic, counts)))  # MindSpore cannot broadcast to a size that turns out to be 0
        before, after = (broadcast(fill, resized(x, axis, count + spare).shape) for count in counts)
        x = concatenate([before, x, after], axis)
        x = section(x, axis, spare, x.shape[axis] - spare)
    return x


def take(x: Node, indices: Node, axis: int) -> Node:
    """The slices of `x` at `indices` along `axis`."""
    shape = (*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :])
    indices = indices if indices.dtype in (np.int32, np.int64) else cast(indices, np.int32)
    return op("Gather", [x, indices, axis], Kind(shape, x.dtype), batch_dims=0)


def put(x: Node, indices: Node, rows: Node, how: str = "Update") -> Node:
    """`x` with `rows` at a vector of `indices`. `how` can also be "Add", "Max", "Min" or "Mul"."""
    if x.dtype == bool:
        return cast(put(cast(x, np.int32), indices, cast(rows, np.int32), how), bool)
    column = reshape(cast(indices, np.int64), (*indices.shape, 1))
    return op(f"TensorScatter{how}", [x, column, rows], x)


def plain(size: Any) -> Any:
    """A size that is not one of NumPy's integers."""
    return size if is_symbolic(size) else int(size)


def number(size: Any, dtype: Any) -> Node:
    """A size, known or not, as a 0-d Tensor."""
    if not is_symbolic(size):
        return constant(size, dtype)
    return cast(op("ScalarToTensor", [size, np.dtype(np.int64)], Kind((), np.dtype(np.int64))), dtype)


def positions(shape: Shape, axis: int, dtype: Any) -> Node:
    """Each element's index along `axis`, in a shape that broadcasts to `shape`."""
    size = shape[axis]
    if is_symbolic(size):
        line = op("Range", [0, size, 1], Kind((size,), np.dtype(np.int64)), maxlen=2**24)
    else:
        line = constant(np.arange(size))
    return reshape(cast(line, dtype), [size if each == axis else 1 for each in range(len(shape))])
