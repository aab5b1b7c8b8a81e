"""The rules for JAX's primitives that read, write or sort by indices."""

import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from jax import lax
from jax.core import max_dim, min_dim

from msjax._export import _graph as g
from msjax._export._graph import Kind, Node, op, pointwise, require


def _known_start(start: Node, room: Any) -> Any:
    """A start as JAX clamps it, if it is a size. Otherwise `None`."""
    while start.op == "Cast":
        start = start.inputs[0]
    size = int(start.value) if start.op == "Constant" else start.inputs[0] if start.op == "ScalarToTensor" else None
    return size and min_dim(max_dim(size, 0), room)


def _clamped(indices: Node, highest: Any) -> Node:
    return pointwise("Minimum", pointwise("Maximum", indices, 0), g.number(highest, indices.dtype))


def _cells_from(start: Node, count: Any, size: Any) -> Node:
    return pointwise("Add", g.positions((count,), 0, start.dtype), _clamped(start, size - count))


def _dynamic_slice(out: Any, x: Node, *starts: Node, slice_sizes: Sequence[Any]) -> Node:
    for axis, (start, size) in enumerate(zip(starts, slice_sizes, strict=True)):
        if (first := _known_start(start, x.shape[axis] - size)) is not None:
            x = g.section(x, axis, first, first + size)
        elif size != x.shape[axis]:
            x = g.take(x, _cells_from(start, size, x.shape[axis]), axis)
    return x


def _dynamic_update_slice(out: Any, x: Node, update: Node, *starts: Node) -> Node:
    def replaced(part: Node, axis: int) -> Node:
        if axis == x.ndim:
            return update
        count, size = update.shape[axis], x.shape[axis]
        if (first := 0 if count == size else _known_start(starts[axis], size - count)) is None:
            cells = _cells_from(starts[axis], count, size)
            rows = g.moveaxis(replaced(g.take(part, cells, axis), axis + 1), axis, 0)
            return g.moveaxis(g.put(g.moveaxis(part, axis, 0), cells, rows), 0, axis)
        edges = itertools.pairwise([0, first, first + count, size])
        before, middle, after = (g.section(part, axis, *bounds) for bounds in edges)
        return g.concatenate([before, replaced(middle, axis + 1), after], axis)

    return replaced(x, 0)


def _column(indices: Node, place: int) -> Node:
    return g.cast(g.reshape(g.section(indices, indices.ndim - 1, place, place + 1), indices.shape[:-1]), np.int32)


def _flat(cells: Mapping[int, Node], shape: Sequence[Any]) -> Node:
    """One index for all the axes that `cells` has, in their order."""
    (_, flat), *rest = cells.items()
    for axis, cell in rest:
        flat = pointwise("Add", pointwise("Mul", flat, g.number(shape[axis], np.int32)), cell)
    return flat


def _as_rows(x: Node, indexed: Sequence[int]) -> tuple[Node, list[int]]:
    """`x` with the `indexed` axes flattened into its first one, and the other axes."""
    kept = [axis for axis in range(x.ndim) if axis not in indexed]
    count = math.prod(x.shape[axis] for axis in indexed)
    return g.reshape(g.transpose(x, [*indexed, *kept]), (count, *(x.shape[axis] for axis in kept))), kept


def _spread(cells: dict[int, Node], lead: Sequence[Any], windows: Mapping[int, Any]) -> tuple[Any, ...]:
    """Give each of `cells` one more axis for each window, along which that window's own cell counts up."""
    shape = (*lead, *windows.values())
    for axis, cell in cells.items():
        cells[axis] = g.reshape(cell, (*cell.shape, *(1,) * len(windows)))
    for place, axis in enumerate(windows, len(lead)):
        steps = g.positions(shape, place, np.int32)
        cells[axis] = pointwise("Add", cells[axis], steps) if axis in cells else steps
    return shape


def _any_of(masks: Sequence[Node], rank: int) -> Node:
    union = functools.reduce(functools.partial(pointwise, "LogicalOr"), masks)
    return g.reshape(union, (*union.shape, *(1,) * (rank - union.ndim)))


def _gather(
    out: Any,
    x: Node,
    indices: Node,
    *,
    dimension_numbers: Any,
    slice_sizes: Sequence[Any],
    mode: Any,
    fill_value: Any,
    **hints: Any,
) -> Node:
    """The indexed axes are flattened into one, along which MindSpore's Gather picks."""
    numbers, lead, is_inside = dimension_numbers, indices.shape[:-1], mode == lax.GatherScatterMode.PROMISE_IN_BOUNDS
    cells, moves = {}, []
    for place, axis in enumerate(numbers.start_index_map):
        cell = _column(indices, place)
        cells[axis] = cell if is_inside else _clamped(cell, x.shape[axis] - slice_sizes[axis])
        moves.append(pointwise("NotEqual", cells[axis], cell, dtype=bool))
    for axis, partner in zip(numbers.operand_batching_dims, numbers.start_indices_batching_dims, strict=True):
        cells[axis] = g.positions(lead, partner, np.int32)
    require(cells)
    dropped = (*numbers.collapsed_slice_dims, *numbers.operand_batching_dims)
    windows = {axis: slice_sizes[axis] for axis in cells if axis not in dropped}
    shape = _spread(cells, lead, windows)
    x = g.window(x, [0] * x.ndim, [x.shape[axis] if axis in cells else slice_sizes[axis] for axis in range(x.ndim)])
    rows, kept = _as_rows(x, list(cells))
    places = dict(zip((axis for axis in range(x.ndim) if axis not in dropped), numbers.offset_dims, strict=True))
    order = [axis for axis in range(out.ndim) if axis not in numbers.offset_dims]
    order += [places[axis] for axis in (*windows, *kept) if axis in places]
    taken = g.take(rows, g.broadcast(_flat(cells, x.shape), shape), 0)
    if moves and mode == lax.GatherScatterMode.FILL_OR_DROP and fill_value == 0:  # other fills stand for errors
        zeros = g.broadcast(g.constant(0, x.dtype), taken.shape)
        taken = g.select(_any_of(moves, taken.ndim), zeros, taken)
    return g.transpose(g.reshape(taken, [out.shape[axis] for axis in order]), np.argsort(order))


def _scatter(
    how: str, out: Any, x: Node, indices: Node, updates: Node, *, dimension_numbers: Any, **params: Any
) -> Node:
    """As `_gather`. What JAX drops goes into one more row, which is cut off."""
    numbers, lead = dimension_numbers, indices.shape[:-1]
    require(how != "Update" or params["update_jaxpr"] is None)
    dropped = (*numbers.inserted_window_dims, *numbers.operand_batching_dims)
    places = dict(zip((axis for axis in range(x.ndim) if axis not in dropped), numbers.update_window_dims, strict=True))
    sizes = {axis: updates.shape[places[axis]] if axis in places else 1 for axis in range(x.ndim)}
    cells, moves = {}, []
    for place, axis in enumerate(numbers.scatter_dims_to_operand_dims):
        cells[axis] = _clamped(given := _column(indices, place), x.shape[axis] - sizes[axis])
        moves.append(pointwise("NotEqual", cells[axis], given, dtype=bool))
    for axis, partner in zip(numbers.operand_batching_dims, numbers.scatter_indices_batching_dims, strict=True):
        cells[axis] = g.positions(lead, partner, np.int32)
    cells |= {axis: g.constant(np.zeros((1,) * len(lead), np.int32)) for axis in dropped if axis not in cells}
    windows = {axis: sizes[axis] for axis in places if axis in cells or sizes[axis] != x.shape[axis]}
    if not (cells or windows):
        x, updates = (g.reshape(each, (1, *x.shape)) for each in (x, updates))
        return g.reshape(g.put(x, g.constant([0], np.int32), updates, how), out.shape)
    shape = _spread(cells, lead, windows)
    flat, (rows, kept) = g.broadcast(_flat(cells, x.shape), shape), _as_rows(x, list(cells))
    count = rows.shape[0]
    if moves and params["mode"] == lax.GatherScatterMode.FILL_OR_DROP:
        flat = g.select(_any_of(moves, len(shape)), g.broadcast(g.number(count, np.int32), shape), flat)
        rows = g.concatenate([rows, g.broadcast(g.constant(0, x.dtype), (1, *rows.shape[1:]))], 0)
    order = [axis for axis in range(updates.ndim) if axis not in numbers.update_window_dims]
    updates = g.transpose(updates, [*order, *(places[axis] for axis in (*windows, *kept))])
    total = math.prod(shape)
    rows = g.section(
        g.put(rows, g.reshape(flat, (total,)), g.reshape(updates, (total, *rows.shape[1:])), how), 0, 0, count
    )
    return g.transpose(g.reshape(rows, [x.shape[axis] for axis in (*cells, *kept)]), np.argsort([*cells, *kept]))


def _sort(out: Any, *operands: Node, dimension: int, num_keys: int, **_: Any) -> list[Node]:
    """A stable sort by each key, from the last to the first."""
    for place in reversed(range(num_keys)):
        key = operands[place]
        key = g.cast(key, np.int32) if key.dtype == bool else key
        both = op("Sort", [key], key, axis=dimension, descending=False)
        order = g.item(both, 1, Kind(key.shape, np.dtype(np.int32)))
        operands = tuple(op("GatherD", [each, dimension, order], each) for each in operands)
    return list(operands)


RULES: dict[str, Callable[..., Any]] = {
    **{f"scatter-{how.lower()}": functools.partial(_scatter, how) for how in ("Add", "Max", "Min", "Mul")},
    "dynamic_slice": _dynamic_slice,
    "dynamic_update_slice": _dynamic_update_slice,
    "gather": _gather,
    "scatter": functools.partial(_scatter, "Update"),
    "scatter-sub": lambda out, x, at, by, **params: _scatter("Add", out, x, at, pointwise("Neg", by), **params),
    "sort": _sort,
}
