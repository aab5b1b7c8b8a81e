"""Kernels that are one of MindSpore's own primitives, which its deployment tools recognise and fuse.

A rule takes the kind of the kernel's first result, then its operands and settings. If it gives up, the kernel is
composed from JAX's primitives like any other.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from msjax._export import _graph as g
from msjax._export._graph import Kind, Node, op, pointwise, require
from msjax._export._sizes import is_symbolic
from msjax._kernels import (
    activation,
    adaptive_pooling,
    convolution,
    embedding,
    gather,
    linalg,
    normalization,
    pooling,
    random,
    reduction,
    resizing,
    sorting,
)
from msjax._kernels.spec import normalize_axes
from msjax._kernels.windows import Padding, Pairs, Sizes, as_pairs, extents, window_counts


def _require_floats(*nodes: Any) -> None:
    require(all(isinstance(node, Node) and node.dtype == nodes[0].dtype for node in nodes))
    require(nodes[0].dtype in (np.float16, np.float32))


def _as_image(x: Node) -> Node:
    """An array with one spatial axis, as one with two."""
    return g.reshape(x, (*x.shape[:2], 1, x.shape[2])) if x.ndim == 3 else x


def is_plain(pairs: Pairs) -> bool:
    """Whether a convolution can hold this padding as numbers."""
    return all(not is_symbolic(count) and count >= 0 for count in itertools.chain(*pairs))


def _convolution_settings(weight: Node, stride: Sizes, pairs: Any, dilation: Sizes, groups: int) -> dict[str, Any]:
    if pairs == "SAME":
        return _convolution_settings(weight, stride, [(0, 0)] * len(stride), dilation, groups) | {"pad_mode": "same"}
    lifted, sides = (1,) * (len(stride) == 1), tuple(map(int, itertools.chain(*pairs)))
    sides = (0, 0) * len(lifted) + sides
    steps, rates = (1, 1, *lifted, *stride), (1, 1, *lifted, *dilation)
    settings = {"out_channel": weight.shape[0], "kernel_size": weight.shape[2:], "mode": 1, "group": groups}
    settings |= {"pad_mode": "pad" if any(sides) else "valid", "pad": sides, "pad_list": sides, "groups": groups}
    if weight.ndim == 4:
        return settings | {"stride": steps, "dilation": rates, "data_format": "NCHW"}
    settings |= {"stride": steps[2:], "dilation": rates[2:], "strides": steps, "dilations": rates}
    return settings | {"offset_x": 0, "data_format": "NCDHW"}


def convolve(shape: Sequence[Any], x: Node, weight: Node, *geometry: Any) -> Node:
    """A convolution with channels first, given its strides, pairs of padding, dilations and groups."""
    require(3 <= x.ndim <= 5)
    x, weight = _as_image(x), _as_image(weight)
    kind = Kind((*shape[:2], *(1,) * (len(shape) == 3), *shape[2:]), x.dtype)
    return g.reshape(op(f"Conv{x.ndim - 2}D", [x, weight], kind, **_convolution_settings(weight, *geometry)), shape)


def _bias_add(out: Any, x: Node, bias: Node | None, *, channels_last: bool = False) -> Node:
    require(not channels_last and x.ndim <= 5)
    return x if bias is None else op("BiasAdd", [x, bias], x, data_format="NCDHW" if x.ndim == 5 else "NCHW")


def _conv(
    out: Any,
    x: Node,
    weight: Node,
    bias: Node | None,
    *,
    stride: Sizes,
    padding: Padding,
    dilation: Sizes,
    groups: int,
    channels_last: bool = False,
) -> Node:
    require(not channels_last)
    pairs: Any = as_pairs(x.shape[2:], extents(weight.shape[-len(stride) :], dilation), stride, padding)
    if not is_plain(pairs):
        require(padding == "SAME" and max(dilation) == 1)  # ONNX Runtime cannot work it out for a dilated one
        pairs = padding
    return _bias_add(out, convolve(out.shape, x, weight, stride, pairs, dilation, groups), bias)


def _conv_transpose(
    out: Any,
    x: Node,
    weight: Node,
    bias: Node | None,
    *,
    stride: Sizes,
    padding: Padding,
    dilation: Sizes,
    groups: int,
    channels_last: bool = False,
    **_: Any,
) -> Node:
    require(not channels_last and x.ndim <= 4)
    size, extent = out.shape[2:], extents(weight.shape[-len(stride) :], dilation)
    pairs = as_pairs(size, extent, stride, padding)
    require(is_plain(pairs) and window_counts(size, extent, stride, pairs) == x.shape[2:])
    shape, weight = (*out.shape[:2], *(1,) * (x.ndim == 3), *size), _as_image(weight)
    settings = _convolution_settings(weight, stride, pairs, dilation, groups) | {"pad_mode": "pad"}
    y = op("Conv2DTranspose", [_as_image(x), weight, shape], Kind(shape, x.dtype), **settings)
    return _bias_add(out, g.reshape(y, out.shape), bias)


def _dense(out: Any, x: Node, weight: Node, bias: Node | None) -> Node:
    require(weight.ndim == 2 and (bias is None or bias.shape == weight.shape[:1]))
    rows = g.reshape(x, (math.prod(x.shape[:-1]), x.shape[-1]))
    y = op("MatMul", [rows, weight], g.resized(rows, 1, weight.shape[0]), transpose_a=False, transpose_b=True)
    return g.reshape(_bias_add(out, y, bias), out.shape)


def pool(name: str, out: Any, x: Node, window: Sizes, stride: Sizes, pad_mode: str) -> Node:
    """The primitive MaxPool or AvgPool, with a window and a stride for every axis."""
    first = next((axis for axis, sizes in enumerate(zip(window, stride, strict=True)) if sizes != (1, 1)), x.ndim - 1)
    rank = max(x.ndim - first, 2)
    require(rank <= 3 and rank <= x.ndim)
    lead = x.shape[:2] if x.ndim == rank + 2 else (math.prod(x.shape[:-rank]), 1)
    images, kind = g.reshape(x, (*lead, *x.shape[-rank:])), Kind((*lead, *out.shape[-rank:]), x.dtype)
    ones = () if (name, rank) == ("AvgPool", 2) else (1, 1)
    settings: dict[str, Any] = {"kernel_size": (*ones, *window[-rank:]), "strides": (*ones, *stride[-rank:])}
    settings |= {"pad_mode": pad_mode, "data_format": "NCHW"}
    if rank == 3:
        name, settings = f"{name}3D", settings | {"data_format": "NCDHW", "pad_list": (0,) * 6, "ceil_mode": 0}
    if name == "AvgPool3D":
        settings |= {"pad": (0,) * 6, "ceil_mode": False, "count_include_pad": False, "divisor_override": 0}
    return g.reshape(op(name, [images], kind, **settings), out.shape)


def _avg_pool(out: Any, x: Node, *, window: Sizes, stride: Sizes, padding: Padding, **options: Any) -> Node:
    require(not (options["ceil_mode"] or options["divisor"] or options.get("channels_last")))
    is_same = padding == "SAME" and not options["count_padding"]
    require(is_same or padding == "VALID" or (not isinstance(padding, str) and not np.any(padding)))
    _require_floats(x)
    ones = (1,) * (x.ndim - len(window))
    return pool("AvgPool", out, x, ones + window, ones + stride, "SAME" if is_same else "VALID")


def _mean(out: Any, x: Node, *, axis: Any, keepdims: bool) -> Node:
    _require_floats(x)
    require(x.ndim)
    return op("ReduceMean", [x, normalize_axes(axis, x.ndim)], out, keep_dims=keepdims)


def _adaptive_avg_pool(out: Any, x: Node, *, size: tuple[int | None, ...]) -> Node:
    require(set(size) == {1})
    return _mean(out, x, axis=tuple(range(-len(size), 0)), keepdims=True)


def _normalize_batch(x: Node, vectors: Sequence[Any], axis: int, **settings: Any) -> Node:
    _require_floats(x, *vectors)
    first = g.moveaxis(x, axis, 1)
    images = first if x.ndim in (2, 4) else g.reshape(first, (*first.shape[:2], math.prod(first.shape[2:]), 1))
    y = g.item(op("BatchNorm", [images, *vectors], images, data_format="NCHW", **settings))
    return g.moveaxis(g.reshape(y, first.shape), 1, axis)


def _batch_norm(out: Any, x: Node, *vectors: Node | None, eps: float, axis: int) -> Node:
    return _normalize_batch(x, vectors, axis, is_training=False, epsilon=float(eps), momentum=0.1)


def _batch_norm_training(
    out: Any, x: Node, gamma: Any, beta: Any, moving: list[Node], momentum: Node, *, eps: float, axis: int
) -> list[Node]:
    """The primitive moves the statistics in place, so their new values are the Parameters themselves."""
    require([each.op for each in (*moving, momentum)] == ["Parameter", "Parameter", "Constant"])
    settings = {"is_training": True, "epsilon": float(eps), "momentum": float(momentum.value)}
    return [_normalize_batch(x, [gamma, beta, *moving], axis, **settings), *moving]


def _layer_norm(
    out: Any, x: Node, gamma: Any, beta: Any, *, begin_norm_axis: int, begin_params_axis: int, eps: float
) -> Node:
    _require_floats(x, gamma, beta)
    require((axis := begin_norm_axis % x.ndim) == begin_params_axis % x.ndim)
    settings = {"begin_norm_axis": axis, "begin_params_axis": axis, "epsilon": float(eps)}
    return g.item(op("LayerNorm", [x, gamma, beta], out, **settings))


def _dropout(out: Any, x: Node, key: Node, p: Node, *, shared: int = 0) -> Node:
    require(p.op == "Constant" and p.value < 1 and not shared)
    return g.item(op("Dropout", [x], out, keep_prob=1 - float(p.value), Seed0=0, Seed1=0))


def _activation(name: str) -> Callable[..., Node]:
    def rule(out: Any, x: Node) -> Node:
        _require_floats(x)
        return op(name, [x], out)

    return rule


def _gelu(out: Any, x: Node, *, approximate: bool) -> Node:
    if approximate:
        return _activation("GeLU")(out, x)
    gate = pointwise("Add", pointwise("Erf", pointwise("Mul", x, math.sqrt(0.5))), 1)
    return pointwise("Mul", pointwise("Mul", x, gate), 0.5)


def _leaky_relu(out: Any, x: Node, alpha: Node) -> Node:
    _require_floats(x)
    require(alpha.op == "Constant" and 0 < alpha.value <= 1)
    return pointwise("Maximum", x, pointwise("Mul", x, g.cast(alpha, x.dtype)))


def _prelu(out: Any, x: Node, weight: Node) -> Node:
    _require_floats(x, weight)
    require(x.ndim > 1 and weight.ndim == 1)
    return op("PReLU", [x, weight], out)


def _softmax(name: str) -> Callable[..., Node]:
    def rule(out: Any, x: Node, *, axis: tuple[int, ...]) -> Node:
        _require_floats(x)
        require(len(axis) == 1 and x.ndim)
        return op(name, [x], out, axis=axis if name == "Softmax" else axis[0])

    return rule


def _resize(out: Any, x: Node, *, size: Sizes, method: str, alignment: str, scales: Any = None) -> Node:
    _require_floats(x)
    require(x.ndim == 4)
    is_whole = all(count % length == 0 for count, length in zip(size, x.shape[2:], strict=True))
    for count, length, scale in zip(size, x.shape[2:], scales or (), strict=False):
        numerator, denominator = float(scale).as_integer_ratio()
        require(length * numerator == count * denominator)
    settings = {"align_corners": alignment == "corners", "half_pixel_centers": alignment == "centers"}
    if method == "linear":
        return op("ResizeBilinearV2", [x, size], out, **settings)
    # At other ratios, runtimes disagree about which cell is nearest.
    require(method == "nearest" and alignment == "origin" and is_whole)
    return op("ResizeNearestNeighborV2", [x, size], out, **settings)


def _gather(out: Any, x: Node, indices: Node, *, axis: int, batch_dims: int = 0) -> Node:
    require(not batch_dims)
    return g.take(x, indices, axis)


def _sort(out: Any, x: Node, *, axis: int, descending: bool, dtype: np.dtype) -> list[Node]:
    require(x.ndim)
    both = op("Sort", [x], x, axis=axis % x.ndim, descending=descending)
    return [g.item(both), g.cast(g.item(both, 1, Kind(x.shape, np.dtype(np.int32))), dtype)]


def _argwhere(out: Any, x: Node, *, count: Any) -> Node:
    require(x.ndim)
    return op("NonZero", [g.cast(x, bool)], out)


WITH_EFFECTS = (normalization.batch_norm_training, random.dropout)
"""Their primitives can stand only in the main graph, where effects are put in order."""

RULES: dict[Callable[..., Any], Callable[..., Any]] = {
    activation.gelu: _gelu,
    activation.hardsigmoid: _activation("HSigmoid"),
    activation.hardswish: _activation("HSwish"),
    activation.leaky_relu: _leaky_relu,
    activation.log_softmax: _softmax("LogSoftmax"),
    activation.prelu: _prelu,
    activation.relu: _activation("ReLU"),
    activation.relu6: _activation("ReLU6"),
    activation.softmax: _softmax("Softmax"),
    adaptive_pooling.adaptive_avg_pool: _adaptive_avg_pool,
    convolution.bias_add: _bias_add,
    convolution.conv: _conv,
    convolution.conv_transpose: _conv_transpose,
    embedding.embedding: lambda out, table, ids, **_: g.take(table, ids, 0),
    gather.argwhere: _argwhere,
    gather.gather: _gather,
    linalg.dense: _dense,
    normalization.batch_norm: _batch_norm,
    normalization.batch_norm_training: _batch_norm_training,
    normalization.layer_norm: _layer_norm,
    pooling.avg_pool: _avg_pool,
    random.dropout: _dropout,
    reduction.mean: _mean,
    resizing.resize: _resize,
    sorting.sort: _sort,
}
