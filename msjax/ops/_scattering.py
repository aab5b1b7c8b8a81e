"""The checked forms of the scatter kernels, which many spellings share. All return a new Tensor."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_int, check_type, reject
from msjax._core.checks import check_elements
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import gather, scatter as kernels
from msjax.ops._shaping import axis_of, check_ndim, coordinates_into, element_axis, exact, indices_into


def into_slices(
    owner: str, x: Tensor, indices: Any, updates: Operand, how: str, axis: Any = 0, negative: bool = True
) -> Tensor:
    """Combine `updates` with the slices of `x` at `indices` along `axis`."""
    place = axis_of(owner, "axis", x, axis)
    checked = indices_into(owner, "indices", indices, x.shape[place], negative=negative)
    return call(kernels.scatter_slices, x, checked, exact(updates, x.dtype), how=how, axis=place)


def into_coordinates(owner: str, x: Tensor, indices: Tensor, updates: Operand, how: str) -> Tensor:
    """Combine `updates` with what `gather_nd` would pick."""
    return call(kernels.scatter_nd, x, coordinates_into(owner, indices, x), exact(updates, x.dtype), how=how)


def into_elements(owner: str, x: Tensor, axis: int, indices: Tensor, updates: Operand, how: str) -> Tensor:
    """Combine `updates` with what `gather_elements` would pick."""
    place, size = element_axis(owner, "axis", x, axis)
    checked = indices_into(owner, "index", indices, size)
    return call(kernels.scatter_elements, x, checked, exact(updates, x.dtype), how=how, axis=place)


def index_put(x: Tensor, indices: Sequence[Tensor], values: Operand, accumulate: bool) -> Tensor:
    """Set or add to `x[tuple(indices)]`. A mask among the indices makes this eager."""
    vectors: list[Tensor] = []
    for index in map(as_tensor, check_type("index_put", "indices", indices, tuple, list)):
        if index.dtype is dtypes.bool_:
            if index.shape != (shape := x.shape[len(vectors) :][: index.ndim]):
                reject(ValueError, "index_put", "indices", f"integers or a mask of shape {shape}", index)
            vectors += map(Tensor, index._host("index_put with a mask").nonzero())
        else:
            vectors.append(index)
    if not 0 < len(vectors) <= x.ndim:
        reject(ValueError, "index_put", "indices", f"1 to {x.ndim} Tensors", len(vectors))
    checked = [indices_into("index_put", "indices", index, size) for index, size in zip(vectors, x.shape, strict=False)]
    return call(kernels.index_put, x, checked, exact(values, x.dtype), how="add" if accumulate else "set")


def masked_scatter(x: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """The elements of `source`, in flat order, where `mask` is true."""
    result = call(gather.masked_scatter, x, mask, source)

    def runs_out(_: Any, chosen: Any) -> Any:
        return chosen.sum() * (x.size // max(chosen.size, 1)) > source.size

    expected = "at least as many elements as the mask selects"
    check_elements(ValueError, "masked_scatter", "source", expected, runs_out, source, as_tensor(mask))
    return result


def unsorted_segments(owner: str, x: Tensor, segment_ids: Tensor, num_segments: Any, how: str) -> Tensor:
    """Combine the slices of `x` that have the same id. Negative ids are left out."""
    count, ids = check_int(owner, "num_segments", num_segments, 0), as_tensor(segment_ids)
    expected = f"below 'num_segments', {count}"
    check_elements(RuntimeError, owner, "segment_ids", expected, lambda at, count: at >= count, ids, count)
    return call(kernels.segment, x, ids, how=how, count=count)


def sorted_segments(owner: str, x: Tensor, segment_ids: Tensor, how: str) -> Tensor:
    """The same for ascending ids, the last of which decides the shape, so this runs eagerly."""
    ids = check_ndim(owner, "segment_ids", segment_ids, 1, 1)._host(owner)
    if (np.diff(ids, prepend=0) < 0).any():
        reject(ValueError, owner, "segment_ids", "ascending from 0 or more", ids.tolist())
    return call(kernels.segment, x, segment_ids, how=how, count=int(ids[-1]) + 1 if ids.size else 0, zero_if_empty=True)
