"""JAX's primitives in terms of MindSpore's. A rule takes the kind of the result, the operands and the parameters."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._export import _graph as g, _index_rules
from msjax._export._graph import Kind, Node, op, pointwise, require
from msjax._export._layer_rules import convolve, is_plain, pool
from msjax._export._sizes import is_symbolic

Rule = Callable[..., Any]

_SAME_NAME = """
    abs acosh add asin asinh atan atan2 atanh ceil cos cosh erf erfc exp expm1 floor log log1p mul neg rsqrt sign sin
    sinh sqrt square sub tan tanh
"""
_POINTWISE = {name: name.capitalize() for name in _SAME_NAME.split()}
_POINTWISE |= {"acos": "ACos", "add_any": "Add", "is_finite": "IsFinite", "logistic": "Sigmoid"}
_POINTWISE |= {"max": "Maximum", "min": "Minimum", "rem": "Mod", "eq": "Equal", "ne": "NotEqual"}
_POINTWISE |= {"lt": "Less", "le": "LessEqual", "gt": "Greater", "ge": "GreaterEqual"}
_IDENTITIES = ["copy", "device_put", "name", "optimization_barrier", "sharding_constraint", "stop_gradient"]


def _is_float(x: Node) -> bool:
    return bool(jnp.issubdtype(x.dtype, jnp.floating))


def _pointwise(name: str, out: Any, *operands: Node, **_: Any) -> Node:
    require(not jnp.issubdtype(operands[0].dtype, jnp.complexfloating))
    if operands[0].dtype == bool:  # few of MindSpore's kernels take bools
        result = bool if name.startswith(("Equal", "NotEqual", "Less", "Greater")) else np.int32
        return g.cast(pointwise(name, *(g.cast(x, np.int32) for x in operands), dtype=result), out.dtype)
    return pointwise(name, *operands, dtype=out.dtype)


def _logical(name: str, out: Any, *operands: Node) -> Node:
    require(out.dtype == bool)
    return pointwise(name, *operands)


def _integer_pow(out: Any, x: Node, *, y: int) -> Node:
    if not 0 < abs(y) <= 4:
        return pointwise("Pow", x, y)
    power = functools.reduce(functools.partial(pointwise, "Mul"), [x] * abs(y))
    return power if y > 0 else pointwise("RealDiv", 1, power)


def _round(out: Any, x: Node, *, rounding_method: lax.RoundingMethod) -> Node:
    nearest = pointwise("Rint", x)
    if rounding_method == lax.RoundingMethod.TO_NEAREST_EVEN:
        return nearest
    is_tie = pointwise("Equal", pointwise("Abs", pointwise("Sub", x, nearest)), 0.5, dtype=bool)
    return g.select(is_tie, pointwise("Add", x, pointwise("Mul", pointwise("Sign", x), 0.5)), nearest)


def _select_n(out: Any, which: Node, *cases: Node) -> Node:
    require(which.dtype == bool and len(cases) == 2)
    return g.select(which, cases[1], cases[0])


def _broadcast_in_dim(out: Any, x: Node, *, broadcast_dimensions: Sequence[int], **_: Any) -> Node:
    sizes = dict(zip(broadcast_dimensions, x.shape, strict=True))
    return g.broadcast(g.reshape(x, [sizes.get(axis, 1) for axis in range(out.ndim)]), out.shape)


def _reshape(out: Any, x: Node, *, dimensions: Sequence[int] | None, **_: Any) -> Node:
    return g.reshape(x if dimensions is None else g.transpose(x, dimensions), out.shape)


def _split(out: Any, x: Node, *, sizes: Sequence[Any], axis: int) -> list[Node]:
    edges = [0, *itertools.accumulate(size if is_symbolic(size) else int(size) for size in sizes)]
    return [g.section(x, axis, start, limit) for start, limit in itertools.pairwise(edges)]


def _unstack(out: Any, x: Node, *, axis: int) -> list[Node]:
    return [g.reshape(g.section(x, axis, index, index + 1), each.shape) for index, each in enumerate(out)]


def _tile(out: Any, x: Node, *, reps: Sequence[Any]) -> Node:
    spread = g.reshape(x, [*itertools.chain(*((1, size) for size in x.shape))])
    return g.reshape(g.broadcast(spread, [*itertools.chain(*zip(reps, x.shape, strict=True))]), out.shape)


def _pad(out: Any, x: Node, fill: Node, *, padding_config: Sequence[tuple[int, int, int]]) -> Node:
    for axis, (_, _, between) in enumerate(padding_config):
        if between:
            length, column = x.shape[axis], g.reshape(x, (*x.shape[: axis + 1], 1, *x.shape[axis + 1 :]))
            gaps = g.broadcast(fill, g.resized(column, axis + 1, between).shape)
            x = g.reshape(g.concatenate([column, gaps], axis + 1), g.resized(x, axis, length * (between + 1)).shape)
            x = g.section(x, axis, 0, x.shape[axis] - between)
    return g.pad(x, [(low, high) for low, high, _ in padding_config], fill)


def _reduce(name: str, out: Any, x: Node, *, axes: Sequence[int], **_: Any) -> Node:
    require((x.dtype == bool) == (name in ("ReduceAny", "ReduceAll")))
    more = {"skip_mode": False} if name == "ReduceSum" else {}
    return op(name, [x, tuple(map(int, axes))], out, keep_dims=False, **more) if axes else x


def _extreme_index(name: str, out: Any, x: Node, *, axes: Sequence[int], **_: Any) -> Node:
    x, int32 = g.cast(x, np.float32) if x.dtype == bool else x, np.dtype(np.int32)
    return g.cast(op(name, [x], Kind(out.shape, int32), axis=int(axes[0]), output_type=int32), out.dtype)


def _top_k(out: Any, x: Node, *, k: int, axis: int = -1, **_: Any) -> list[Node]:
    last = g.moveaxis(x, axis, -1)
    both = op("TopK", [last, k], g.resized(last, x.ndim - 1, k), sorted=True)
    return [g.moveaxis(g.item(both, i, Kind(both.shape, kind.dtype)), -1, axis) for i, kind in enumerate(out)]


def _dot_general(out: Any, x: Node, y: Node, *, dimension_numbers: Any, **_: Any) -> Node:
    def as_matrices(z: Node, summed: Sequence[int], batch: Sequence[int], summed_first: bool) -> tuple[Node, bool]:
        """`z` as a stack of matrices, and whether they have to be transposed."""
        free = [axis for axis in range(z.ndim) if axis not in (*summed, *batch)]
        groups = [summed, free] if summed_first else [free, summed]
        flipped = [*batch, *groups[1], *groups[0]] == list(range(z.ndim)) and all(groups)
        groups = [batch] * bool(batch) + (groups[::-1] if flipped else groups)
        shape = [math.prod(z.shape[axis] for axis in group) for group in groups]
        return g.reshape(g.transpose(g.cast(z, out.dtype), itertools.chain(*groups)), shape), flipped

    (x_summed, y_summed), (x_batch, y_batch) = dimension_numbers
    (a, flip_a), (b, flip_b) = as_matrices(x, x_summed, x_batch, False), as_matrices(y, y_summed, y_batch, True)
    kind = Kind((*a.shape[:-2], a.shape[-1 if flip_a else -2], b.shape[-2 if flip_b else -1]), out.dtype)
    product = op("BatchMatMul" if x_batch else "MatMul", [a, b], kind, transpose_a=flip_a, transpose_b=flip_b)
    return g.reshape(product, out.shape)


def _convolution(out: Any, x: Node, weight: Node, *, dimension_numbers: Any, padding: Any, **params: Any) -> Node:
    require(params["batch_group_count"] == 1)
    x_order, weight_order, out_order = dimension_numbers
    x, weight = g.transpose(g.cast(x, out.dtype), x_order), g.transpose(g.cast(weight, out.dtype), weight_order)
    if max(params["lhs_dilation"]) > 1 or not is_plain(padding):
        config = [(low, high, rate - 1) for (low, high), rate in zip(padding, params["lhs_dilation"], strict=True)]
        x = _pad(None, x, g.constant(0, x.dtype), padding_config=[(0, 0, 0)] * 2 + config)
        padding = ((0, 0),) * len(padding)
    geometry = params["window_strides"], padding, params["rhs_dilation"], params["feature_group_count"]
    return g.transpose(convolve([out.shape[axis] for axis in out_order], x, weight, *geometry), np.argsort(out_order))


def _reduce_window(
    name: str, out: Any, x: Node, *, window_dimensions: Any, window_strides: Any, padding: Any, **params: Any
) -> Node:
    require(_is_float(x) and {*params["base_dilation"], *params["window_dilation"]} == {1})
    geometry = window_dimensions, window_strides
    if name == "MaxPool" and list(padding) == lax.padtype_to_pads(x.shape, *geometry, "SAME") and np.any(padding):
        return pool(name, out, x, *geometry, "SAME")
    padded = g.pad(x, padding, g.constant(-np.inf if name == "MaxPool" else 0, x.dtype))
    pooled = pool(name, out, padded, *geometry, "VALID")
    return pooled if name == "MaxPool" else pointwise("Mul", pooled, math.prod(window_dimensions))


RULES: dict[str, Rule] = {
    **_index_rules.RULES,
    **{name: functools.partial(_pointwise, primitive) for name, primitive in _POINTWISE.items()},
    **{name: functools.partial(_logical, f"Logical{name.capitalize()}") for name in ("and", "or", "xor", "not")},
    **{f"reduce_{name}": functools.partial(_reduce, f"Reduce{name.capitalize()}") for name in ("sum", "prod")},
    **{f"reduce_{name}": functools.partial(_reduce, f"Reduce{name.capitalize()}") for name in ("max", "min")},
    **dict.fromkeys(_IDENTITIES, lambda out, *xs, **_: xs if isinstance(out, list) else xs[0]),
    "argmax": functools.partial(_extreme_index, "Argmax"),
    "argmin": functools.partial(_extreme_index, "Argmin"),
    "broadcast_in_dim": _broadcast_in_dim,
    "clamp": lambda out, low, x, high: pointwise("Minimum", pointwise("Maximum", x, low), high),
    "concatenate": lambda out, *parts, dimension: g.concatenate(parts, dimension),
    "conv_general_dilated": _convolution,
    "convert_element_type": lambda out, x, **_: g.cast(x, out.dtype),
    "cumsum": lambda out, x, axis, reverse: op("CumSum", [x, axis], out, exclusive=False, reverse=reverse),
    "dim_as_value": lambda out, dim: g.number(dim, out.dtype),
    "div": lambda out, x, y: _pointwise("RealDiv" if _is_float(x) else "TruncateDiv", out, x, y),
    "dot_general": _dot_general,
    "exp2": lambda out, x, **_: pointwise("Pow", 2, x),
    "integer_pow": _integer_pow,
    "iota": lambda out, dimension, **_: g.broadcast(g.positions(out.shape, dimension, out.dtype), out.shape),
    "log2": lambda out, x, **_: pointwise("RealDiv", pointwise("Log", x), math.log(2)),
    "one_minus_square": lambda out, x, **_: pointwise("Sub", 1, pointwise("Square", x)),
    "pad": _pad,
    "pow": lambda out, x, y: _pointwise("Pow", out, x, g.cast(y, x.dtype)),
    "reduce_and": functools.partial(_reduce, "ReduceAll"),
    "reduce_or": functools.partial(_reduce, "ReduceAny"),
    "reduce_window_max": functools.partial(_reduce_window, "MaxPool"),
    "reduce_window_sum": functools.partial(_reduce_window, "AvgPool"),
    "reshape": _reshape,
    "rev": lambda out, x, dimensions: op("ReverseV2", [x], out, axis=tuple(map(int, dimensions))) if dimensions else x,
    "round": _round,
    "select_n": _select_n,
    "slice": lambda out, x, start_indices, limit_indices, strides: g.window(x, start_indices, limit_indices, strides),
    "split": _split,
    "squeeze": lambda out, x, dimensions: g.reshape(x, out.shape),
    "stack": lambda out, *parts, axis: g.stack(parts, axis),
    "tile": _tile,
    "top_k": _top_k,
    "transpose": lambda out, x, permutation: g.transpose(x, permutation),
    "unstack": _unstack,
}
