"""Sliding windows: pooling and its gradient."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from msjax._backend.eager.graph import Unsupported
from msjax._backend.eager.host.layout import padder
from msjax._backend.eager.host.rules import Array, Call, Function, extreme, rule

Ints = tuple[int, ...]
_TAP_COST = 2000.0  # nanoseconds of Python for each cell of the window


def _strided(x: Array, window: Ints, strides: Ints, dilation: Ints) -> Array:
    axes = list(zip(x.shape, x.strides, window, strides, dilation, strict=True))
    counts = [max((size - (span - 1) * gap - 1) // stride + 1, 0) for size, _, span, stride, gap in axes]
    steps = [*(step * stride for _, step, _, stride, _ in axes), *(step * gap for _, step, _, _, gap in axes)]
    return as_strided(x, (*counts, *window), steps)


def cells_of(
    shape: Ints, window: Ints, strides: Ints, padding: tuple[Ints, ...], base_dilation: Ints, dilation: Ints
) -> Function:
    """From an array and the value to pad it with to a view with axes for the windows, and then for their cells."""
    config = tuple((*pair, gap - 1) for pair, gap in zip(padding, base_dilation, strict=True))
    pad = padder(shape, config) if any(map(any, config)) else lambda x, _: x
    return lambda x, value: _strided(pad(x, value), window, strides, dilation)


def _taps(cells: Array, window: Ints) -> Iterator[Array]:
    return (cells[..., *tap] for tap in np.ndindex(window))


def _cost(call: Call, *, window_dimensions: Ints, **_: Any) -> float:
    windows = min(math.prod(call.out.shape), math.prod(call.inputs[0].shape))
    return math.prod(window_dimensions) * (_TAP_COST + windows * len(call.inputs) ** 2)


def _reduce_window(
    function: np.ufunc,
    call: Call,
    *,
    window_dimensions: Ints,
    window_strides: Ints,
    padding: tuple[Ints, ...],
    base_dilation: Ints,
    window_dilation: Ints,
) -> Function:
    identity = 0 if function is np.add else extreme(call.out.dtype, highest=function is np.minimum)
    cells = cells_of(call.inputs[0].shape, window_dimensions, window_strides, padding, base_dilation, window_dilation)

    def run(x: Array) -> Array:
        total = np.full(call.out.shape, identity, call.out.dtype)
        for tap in _taps(cells(x, identity), window_dimensions):
            function(total, tap, out=total)
        return total

    return run


for _name, _function in {"sum": np.add, "max": np.maximum, "min": np.minimum}.items():
    rule(f"reduce_window_{_name}", cost=_cost)(functools.partial(_reduce_window, _function))


@rule("select_and_scatter_add", cost=_cost)
def _max_pool_gradient(
    call: Call, *, select_prim: Any, window_dimensions: Ints, window_strides: Ints, padding: tuple[Ints, ...]
) -> Function:
    if select_prim.name != "ge" or any(amount < 0 for pair in padding for amount in pair):
        raise Unsupported("it is no gradient of max pooling")
    shape, ones = call.out.shape, (1,) * len(window_dimensions)
    pad = padder(shape, tuple((*pair, 0) for pair in padding))
    inside = tuple(slice(low, low + size) for (low, _), size in zip(padding, shape, strict=True))

    def run(source: Array, x: Array) -> Array:
        padded = pad(x, extreme(x.dtype, highest=False))
        gradient = np.zeros_like(padded)
        taps, targets = (
            list(_taps(_strided(each, window_dimensions, window_strides, ones), window_dimensions))
            for each in (padded, gradient)
        )
        largest, is_open = functools.reduce(np.maximum, taps), np.ones(source.shape, bool)
        for tap, target in zip(taps, targets, strict=True):  # the first of equal cells gets it all
            wins = is_open & ((tap == largest) | (tap != tap))
            target += np.where(wins, source, 0)
            is_open ^= wins
        return gradient[inside].copy()

    return run
