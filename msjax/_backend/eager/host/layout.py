"""Rearranging elements, which is mostly a matter of strides."""

import itertools
import math
import operator
from typing import Any

import numpy as np

from msjax._backend.eager.host.rules import Array, Call, Function, Memory, rule

Ints = tuple[int, ...]


def view(name: str, **fields: Any) -> Any:
    """Declare the rule of a primitive that moves no elements."""
    return rule(name, memory=Memory.SHARED, cost=0, computes=False, **fields)


@view("broadcast_in_dim")
def _broadcast(call: Call, *, shape: Ints, broadcast_dimensions: Ints) -> Function:
    sizes = dict(zip(broadcast_dimensions, call.inputs[0].shape, strict=True))
    expanded = tuple([sizes.get(axis, 1) for axis in range(len(shape))])
    if expanded == shape:
        return operator.methodcaller("reshape", shape)
    if not sizes:  # a fifth of the time of `broadcast_to`
        return lambda x: np.ndarray(shape, x.dtype, x.tobytes(), 0, (0,) * len(shape))
    return lambda x: np.broadcast_to(x.reshape(expanded), shape)


@view("reshape")
def _reshape(call: Call, *, new_sizes: Ints, dimensions: Ints | None) -> Function:
    if dimensions is None:
        return operator.methodcaller("reshape", new_sizes)
    return lambda x: x.transpose(dimensions).reshape(new_sizes)


@view("squeeze", ignores_sizes=True)
def _squeeze(call: Call, *, dimensions: Ints) -> Function:
    return operator.methodcaller("squeeze", dimensions)


@view("transpose", ignores_sizes=True)
def _transpose(call: Call, *, permutation: Ints) -> Function:
    return operator.methodcaller("transpose", permutation)


@view("rev")
def _reverse(call: Call, *, dimensions: Ints) -> Function:
    steps = (-1 if axis in dimensions else 1 for axis in range(len(call.out.shape)))
    return operator.itemgetter(tuple(slice(None, None, step) for step in steps))


@view("slice")
def _slice(call: Call, *, start_indices: Ints, limit_indices: Ints, strides: Ints | None) -> Function:
    return operator.itemgetter(tuple(map(slice, start_indices, limit_indices, strides or itertools.repeat(1))))


@view("split", gives_list=True)
def _split(call: Call, *, sizes: Ints, axis: int) -> Function:
    edges = itertools.pairwise(itertools.accumulate(sizes, initial=0))
    pieces = [(*[slice(None)] * axis, slice(*pair)) for pair in edges]
    return lambda x: [x[piece] for piece in pieces]


@view("unstack", gives_list=True)
def _unstack(call: Call, *, axis: int) -> Function:
    return lambda x: list(np.moveaxis(x, axis, 0) if axis else x)


@rule("concatenate", computes=False, ignores_sizes=True)
def _concatenate(call: Call, *, dimension: int) -> Function:
    return lambda *arrays: np.concatenate(arrays, dimension)


@rule("stack", computes=False)
def _stack(call: Call, *, axis: int) -> Function:
    shape = call.inputs[0].shape
    expanded = (*shape[:axis], 1, *shape[axis:])
    return lambda *arrays: np.concatenate([array.reshape(expanded) for array in arrays], axis)


@rule("tile", computes=False)
def _tile(call: Call, *, reps: Ints) -> Function:
    return lambda x: np.tile(x, reps)


@rule("iota", memory=Memory.SHARED, cost=0.1, computes=False)
def _iota(call: Call, *, shape: Ints, dimension: int) -> Function:
    line, dtype = [size if axis == dimension else 1 for axis, size in enumerate(shape)], call.out.dtype
    if math.prod(line) == math.prod(shape):
        return lambda: np.arange(shape[dimension]).astype(dtype).reshape(line)
    return lambda: np.broadcast_to(np.arange(shape[dimension]).astype(dtype).reshape(line), shape)


@rule("empty2", computes=False)
def _empty(call: Call) -> Function:
    return lambda: np.zeros(*call.out)


def padder(shape: Ints, config: tuple[Ints, ...]) -> Function:
    """The function that pads an array of `shape` with a value: before, after and between the elements of each axis."""
    padded, source, target = [], [], []
    for size, (low, high, interior) in zip(shape, config, strict=True):
        step = interior + 1
        padded.append(max(low + high + max(size * step - interior, 0), 0))
        first = max(-(low // step), 0)  # a negative amount cuts elements off
        count = max(min(size, -((low - padded[-1]) // step)) - first, 0)
        source.append(slice(first, first + count))
        target.append(slice(low + first * step, low + (first + count) * step, step))

    def run(x: Array, value: Any) -> Array:
        out = np.full(padded, value, x.dtype)
        out[*target] = x[*source]
        return out

    return run


@rule("pad", cost=0.5, computes=False)
def _pad(call: Call, *, padding_config: tuple[Ints, ...]) -> Function:
    return padder(call.inputs[0].shape, padding_config)
