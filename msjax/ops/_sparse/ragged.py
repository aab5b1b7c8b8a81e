"""Primitives on rows of unlike lengths: sets, sequences and ranges. They run eagerly, on the host."""

import collections
import itertools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_ints, reject
from msjax._core.tensor import Tensor
from msjax.ops._functions import scatter
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._sparse.coordinates import Parts, Shape, assembled

Rows = dict[tuple[int, ...], list[Any]]

_SET_OPERATIONS = {"a-b": operator.sub, "b-a": lambda a, b: b - a, "intersection": operator.and_, "union": operator.or_}


def _dense_rows(owner: str, x: Tensor) -> tuple[Rows, tuple[int, ...]]:
    values = x._host(owner)
    return {place: values[place].tolist() for place in np.ndindex(x.shape[:-1])}, x.shape[:-1]


def _sparse_rows(owner: str, indices: Tensor, values: Tensor, shape: Shape) -> tuple[Rows, tuple[int, ...]]:
    """The values along the last axis for each place on the others, and the sizes of those."""
    sparse, rows = assembled(owner, indices, values, shape)._sorted(), collections.defaultdict(list)
    for index, value in zip(sparse.indices._host(owner).tolist(), sparse.values._host(owner).tolist(), strict=True):
        rows[tuple(index[:-1])].append(value)
    return rows, sparse.shape[:-1]


class SetSize(Primitive):
    """The number of distinct values along the last axis of a sparse Tensor."""

    def __init__(self, validate_indices: bool = True) -> None:
        self.validate_indices = check_bool(self.name, "validate_indices", validate_indices)

    def __call__(self, set_indices: Tensor, set_values: Tensor, set_shape: Shape) -> Tensor:
        rows, shape = _sparse_rows(self.name, set_indices, set_values, set_shape)
        return Tensor(np.reshape([len(set(rows[place])) for place in np.ndindex(shape)], shape), dtypes.int32)


class _SetOperation(Primitive):
    def __init__(self, set_operation: str = "a-b", validate_indices: bool = True) -> None:
        self.set_operation = check_choice(self.name, "set_operation", set_operation, _SET_OPERATIONS)
        self.validate_indices = check_bool(self.name, "validate_indices", validate_indices)

    def _apply(self, x1: Tensor, second: Rows, shape: tuple[int, ...]) -> Parts:
        first, own = _dense_rows(self.name, x1)
        if own != shape:
            reject(ValueError, self.name, "x1", f"of a shape that starts with {shape}, as that of 'x2' does", x1)
        combine = _SET_OPERATIONS[self.set_operation]
        rows = {place: sorted(combine(set(row), set(second[place]))) for place, row in first.items()}
        indices = [(*place, column) for place, row in rows.items() for column in range(len(row))]
        values = np.array([*itertools.chain(*rows.values())], x1.dtype.dtype)
        width = max(map(len, rows.values()), default=0)
        return Tensor(np.array(indices, np.int64).reshape(-1, x1.ndim)), Tensor(values), Tensor((*shape, width))


class DenseToDenseSetOperation(_SetOperation):
    """A set operation along the last axis. The result is the parts of a sparse Tensor, with each row sorted."""

    def __call__(self, x1: Tensor, x2: Tensor) -> Parts:
        return self._apply(x1, *_dense_rows(self.name, x2))


class DenseToSparseSetOperation(_SetOperation):
    """`DenseToDenseSetOperation` with a sparse second operand."""

    def __call__(self, x1: Tensor, x2_indices: Tensor, x2_values: Tensor, x2_shape: Shape) -> Parts:
        return self._apply(x1, *_sparse_rows(self.name, x2_indices, x2_values, x2_shape))


def _levenshtein(first: list[Any], second: list[Any]) -> int:
    row = list(range(len(second) + 1))
    for number, item in enumerate(first, 1):
        above, row = row, [number]
        for column, other in enumerate(second):
            row.append(min(above[column] + (item != other), above[column + 1] + 1, row[-1] + 1))
    return row[-1]


class EditDistance(Primitive):
    """The Levenshtein distance between the rows of two sparse Tensors. `normalize` divides by the truth's length."""

    def __init__(self, normalize: bool = True) -> None:
        self.normalize = check_bool(self.name, "normalize", normalize)

    def __call__(
        self,
        hypothesis_indices: Tensor,
        hypothesis_values: Tensor,
        hypothesis_shape: Shape,
        truth_indices: Tensor,
        truth_values: Tensor,
        truth_shape: Shape,
    ) -> Tensor:
        shapes = [check_ints(self.name, "shape", each, minimum=0) for each in (hypothesis_shape, truth_shape)]
        both = tuple(itertools.starmap(max, zip(*shapes, strict=True)))
        guesses, shape = _sparse_rows(self.name, hypothesis_indices, hypothesis_values, both)
        truths, _ = _sparse_rows(self.name, truth_indices, truth_values, both)
        distances = np.zeros(shape, np.float32)
        for place in guesses.keys() | truths.keys():
            length = len(truths[place]) if self.normalize else 1
            distances[place] = _levenshtein(guesses[place], truths[place]) / length if length else np.inf
        return Tensor(distances)


class RaggedRange(Primitive):
    """A range for each start, limit and step: where each begins in the result, and all of them joined."""

    def __init__(self, Tsplits: dtypes.Type) -> None:
        self.Tsplits = check_choice(self.name, "Tsplits", Tsplits, (dtypes.int32, dtypes.int64))

    def __call__(self, starts: Tensor, limits: Tensor, deltas: Tensor) -> tuple[Tensor, Tensor]:
        bounds = np.broadcast_arrays(*(np.atleast_1d(each._host(self.name)) for each in (starts, limits, deltas)))
        if not bounds[2].all():
            reject(ValueError, self.name, "deltas", "free of zeros", deltas)
        ranges = list(map(np.arange, *bounds))
        splits = np.cumsum([0, *map(len, ranges)])
        return Tensor(splits, self.Tsplits), Tensor(np.concatenate([[], *ranges]), starts.dtype)


def _coordinates(levels: Sequence[tuple[np.ndarray, int]]) -> tuple[np.ndarray, list[int]]:
    """Those of the values, and the least shape. A level is the sorted row of each item, and the number of rows."""
    places, shape = np.arange(levels[0][1])[:, None], [levels[0][1]]
    for rows, _ in levels:
        columns = np.arange(len(rows)) - np.searchsorted(rows, rows)
        places = np.column_stack([places[rows], columns])
        shape.append(int(columns.max(initial=-1)) + 1)
    return places, shape


def _level_of_splits(owner: str, splits: Tensor) -> tuple[np.ndarray, int]:
    known = splits._host(owner)
    if known.ndim != 1 or not known.size or known[0] or (np.diff(known) < 0).any():
        reject(ValueError, owner, "row splits", "a vector that rises from 0", splits)
    return np.repeat(np.arange(len(known) - 1), np.diff(known)), len(known) - 1


class RaggedTensorToSparse(Primitive):
    """The parts of a sparse Tensor, from the values of a ragged one and where its rows start on each level."""

    def __init__(self, Tsplits: dtypes.Type) -> None:
        self.Tsplits = check_choice(self.name, "Tsplits", Tsplits, (dtypes.int32, dtypes.int64))

    def __call__(self, rt_nested_splits: Sequence[Tensor], rt_dense_values: Tensor) -> Parts:
        levels = [_level_of_splits(self.name, splits) for splits in rt_nested_splits]
        count = len(levels[-1][0])
        if len(rt_dense_values) != count:
            reject(
                ValueError, self.name, "rt_dense_values", f"of length {count}, where the splits end", rt_dense_values
            )
        for size in rt_dense_values.shape[1:]:
            levels.append((np.repeat(np.arange(count), size), count))
            count *= size
        places, shape = _coordinates(levels)
        return Tensor(places), rt_dense_values.reshape(-1), Tensor(shape)


class RaggedTensorToTensor(Primitive):
    """A ragged Tensor, cut or padded with `default_value` to `shape`, in which -1 means the least size."""

    def __init__(self, row_partition_types: Sequence[str]) -> None:
        kinds = ("ROW_SPLITS", "VALUE_ROWIDS", "FIRST_DIM_SIZE")
        self.row_partition_types = [
            check_choice(self.name, "row_partition_types", t, kinds) for t in row_partition_types
        ]

    def __call__(
        self, shape: Shape, values: Tensor, default_value: Tensor, row_partition_tensors: Sequence[Tensor]
    ) -> Tensor:
        levels, count = [], 0
        for kind, part in zip(self.row_partition_types, row_partition_tensors, strict=True):
            if kind == "FIRST_DIM_SIZE":
                count = int(part)
                continue
            levels.append(_level_of_splits(self.name, part) if kind == "ROW_SPLITS" else (part._host(self.name), count))
            count = len(levels[-1][0])
        places, least = _coordinates(levels)
        wanted = check_ints(self.name, "shape", shape, len(least) + values.ndim - 1, -1)
        sizes = [size if size >= 0 else own for size, own in zip(wanted, (*least, *values.shape[1:]), strict=True)]
        kept = np.flatnonzero((places < sizes[: len(least)]).all(1))
        result = default_value.astype(values.dtype).broadcast_to(tuple(sizes))
        return scatter.tensor_scatter_update(result, Tensor(places[kept]), values[Tensor(kept)])


class ListDiff(Primitive):
    """The elements of the vector `x` that `y` lacks, and their indices."""

    def __init__(self, out_idx: dtypes.Type = dtypes.int32) -> None:
        self.out_idx = check_choice(self.name, "out_idx", out_idx, (dtypes.int32, dtypes.int64))

    def __call__(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        if (x.ndim, y.ndim) != (1, 1):
            reject(ValueError, self.name, "x and y", "vectors", (x.shape, y.shape))
        kept = Tensor(np.flatnonzero(~np.isin(x._host(self.name), y._host(self.name))), self.out_idx)
        return x[kept], kept


class SubAndFilter(PlainPrimitive):
    """The elements of `input_x - offset` that lie in [0, max_num), and their indices."""

    def __call__(self, input_x: Tensor, max_num: int, offset: int) -> tuple[Tensor, Tensor]:
        shifted = input_x.reshape(-1) - offset
        kept = Tensor(np.flatnonzero(((shifted >= 0) & (shifted < max_num))._host(self.name)), input_x.dtype)
        return shifted[kept], kept
