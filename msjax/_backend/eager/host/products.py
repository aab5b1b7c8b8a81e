"""Matrix products and convolutions, by BLAS, and Fourier transforms."""

import math
from typing import Any

import numpy as np

from msjax._backend.eager.graph import Unsupported
from msjax._backend.eager.host.rules import Array, Call, Function, rule
from msjax._backend.eager.host.windows import cells_of

Ints = tuple[int, ...]
_PRODUCT_COST = 0.02  # nanoseconds for one multiplication and addition


def _for_blas(x: Array) -> Array:
    """NumPy falls back to a plain loop for matrices with other strides."""
    *_, row, column = x.strides
    return x if x.itemsize in (row, column) and row > 0 and column > 0 else np.ascontiguousarray(x)


def _dot_cost(call: Call, *, dimension_numbers: Any, **_: Any) -> float:
    depth = math.prod(call.inputs[0].shape[axis] for axis in dimension_numbers[0][0])
    each = _PRODUCT_COST if call.out.dtype.kind not in "biu" else 1.0
    return each * depth * math.prod(call.out.shape) + 0.1 * call.largest


@rule("dot_general", cost=_dot_cost, is_blas=True)
def _dot(call: Call, *, dimension_numbers: Any) -> Function:
    (left_summed, right_summed), (left_batch, right_batch) = dimension_numbers
    (left, left_dtype), (right, right_dtype), (shape, dtype) = *call.inputs, call.out
    if left_dtype != dtype or right_dtype != dtype:
        raise Unsupported("a product has a dtype of its own")
    rows = [axis for axis in range(len(left)) if axis not in left_summed + left_batch]
    columns = [axis for axis in range(len(right)) if axis not in right_summed + right_batch]
    batch, depth = shape[: len(left_batch)], math.prod(left[axis] for axis in left_summed)
    left_order, right_order = (*left_batch, *rows, *left_summed), (*right_batch, *right_summed, *columns)
    left_shape = (*batch, math.prod(left[axis] for axis in rows), depth)
    right_shape = (*batch, depth, math.prod(right[axis] for axis in columns))
    multiply = np.multiply if depth == 1 else np.matmul

    def run(x: Array, y: Array) -> Array:
        x, y = x.transpose(left_order).reshape(left_shape), y.transpose(right_order).reshape(right_shape)
        return multiply(_for_blas(x), _for_blas(y)).reshape(shape)

    return run


def _convolution_cost(call: Call, *, dimension_numbers: Any, feature_group_count: int, **_: Any) -> float:
    weight, outputs = call.inputs[1].shape, math.prod(call.out.shape)
    channels = weight[dimension_numbers.rhs_spec[0]]
    products = outputs * math.prod(weight) / max(channels, 1)
    return products * (_PRODUCT_COST + 0.5 * feature_group_count / max(channels, 1))


@rule("conv_general_dilated", cost=_convolution_cost)
def _convolution(
    call: Call,
    *,
    window_strides: Ints,
    padding: tuple[Ints, ...],
    lhs_dilation: Ints,
    rhs_dilation: Ints,
    dimension_numbers: Any,
    feature_group_count: int,
    batch_group_count: int,
) -> Function:
    types = (*call.inputs, call.out)
    image, weight, out = ([shape[a] for a in spec] for (shape, _), spec in zip(types, dimension_numbers, strict=True))
    if 0 in (*image, *weight, *out) or {dtype for _, dtype in types} != {call.out.dtype}:
        raise Unsupported("a convolution is empty, or has a dtype of its own")
    image_order, weight_order, out_order = dimension_numbers
    rank, groups, batch = len(window_strides), feature_group_count * batch_group_count, out[0]
    settings = (1, 1, *weight[2:]), (1, 1, *window_strides), ((0, 0), (0, 0), *padding)
    cells = cells_of(tuple(image), *settings, (1, 1, *lhs_dilation), (1, 1, *rhs_dilation))
    places, taps = range(3, 3 + rank), range(3 + rank, 3 + 2 * rank)
    depth, pixels, back = math.prod(weight[1:]), math.prod(out[2:]), [out_order.index(a) for a in range(rank + 2)]

    def run(x: Array, w: Array) -> Array:
        windows = cells(x.transpose(image_order), 0)[:, :, *[slice(None)] * rank, 0, 0]
        if batch_group_count > 1:
            windows = windows.reshape(groups, batch, *windows.shape[1:]).swapaxes(0, 1)
        else:
            windows = windows.reshape(batch, groups, -1, *windows.shape[2:])
        matrices = _for_blas(w.transpose(weight_order).reshape(groups, -1, depth))
        y = np.empty((batch, groups, weight[0] // groups, pixels), x.dtype)
        if out[-1] >= weight[-1]:  # the copy is quickest with the longer rows innermost
            for example, result in zip(windows.transpose(0, 1, 2, *taps, *places), y, strict=True):
                np.matmul(matrices, _for_blas(example.reshape(groups, depth, pixels)), result)
        else:  # as in a weight's gradient
            rows = windows.transpose(1, 0, *places, 2, *taps).reshape(groups, batch * pixels, depth)
            y[...] = (matrices @ _for_blas(rows).mT).reshape(groups, -1, batch, pixels).transpose(2, 0, 1, 3)
        return y.reshape(out).transpose(back)

    return run


@rule("fft", cost=10.0)
def _fft(call: Call, *, fft_type: Any, fft_lengths: Ints) -> Function:
    if 0 in call.inputs[0].shape + call.out.shape:
        raise Unsupported("a Fourier transform is empty")
    transform, axes = getattr(np.fft, f"{fft_type.name.lower()}n"), range(-len(fft_lengths), 0)
    return lambda x: transform(x, fft_lengths, axes).astype(call.out.dtype, copy=False)
