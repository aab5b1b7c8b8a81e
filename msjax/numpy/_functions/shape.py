"""Functions that rearrange, join, cut and index arrays. Those that join promote their inputs to one dtype."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_choice, check_ints, reject
from msjax._core.checks import check_indices
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import gather as kernels
from msjax.numpy._functions._arrays import as_array, promoted
from msjax.ops import _api as ops
from msjax.ops._shaping import Shape, axis_of

Ints = int | Sequence[int]


def size(a: Any, axis: int | None = None) -> int:
    """The number of elements, in all or along `axis`."""
    array = as_array(a)
    return array.size if axis is None else array.shape[axis_of("size", "axis", array, axis)]


def array_str(a: Any) -> str:
    """The values as `print` shows them."""
    return str(as_array(a))


def reshape(x: Any, new_shape: Shape) -> Tensor:
    """The same elements in `new_shape`, where one size may be -1.

    Examples:
        >>> ms.numpy.reshape(ops.ones(6), (2, -1)).shape
        (2, 3)
    """
    return as_array(x).reshape(new_shape)


def ravel(x: Any) -> Tensor:
    """All elements along one axis."""
    return ops.ravel(as_array(x))


def expand_dims(a: Any, axis: Ints) -> Tensor:
    """Insert axes of size 1, which have the places `axis` in the result.

    Examples:
        >>> ms.numpy.expand_dims(ops.ones(3), 0).shape
        (1, 3)
    """
    array = as_array(a)
    outline = np.broadcast_to(False, array.shape)
    return array.reshape(np.expand_dims(outline, check_ints("expand_dims", "axis", axis)).shape)


def squeeze(a: Any, axis: Ints | None = None) -> Tensor:
    """Remove the axes of size 1, or those of them that `axis` names."""
    return ops.squeeze(as_array(a), axis)


def transpose(a: Any, axes: Sequence[int] | None = None) -> Tensor:
    """The axes in the order `axes`, by default reversed."""
    return as_array(a).transpose(axes)


def swapaxes(x: Any, axis1: int, axis2: int) -> Tensor:
    """Exchange two axes."""
    return ops.swapaxes(as_array(x), axis1, axis2)


def moveaxis(a: Any, source: Ints, destination: Ints) -> Tensor:
    """Move axes to new places, while the others keep their order."""
    return ops.moveaxis(as_array(a), source, destination)


def rollaxis(x: Any, axis: int, start: int = 0) -> Tensor:
    """Move `axis` to just before the axis `start`."""
    array = as_array(x)
    source = axis_of("rollaxis", "axis", array, axis)
    before = array.ndim if start == array.ndim else axis_of("rollaxis", "start", array, start)
    return ops.moveaxis(array, source, before - (source < before))


def _one_or_list(arrays: Sequence[Tensor]) -> Any:
    return arrays[0] if len(arrays) == 1 else list(arrays)


def atleast_1d(*arys: Any) -> Any:
    """Each array with at least one axis."""
    return _one_or_list([ops.atleast_1d(as_array(array)) for array in arys])


def atleast_2d(*arys: Any) -> Any:
    """Each array with at least two axes. A vector becomes a row."""
    return _one_or_list([ops.atleast_2d(as_array(array)) for array in arys])


def atleast_3d(*arys: Any) -> Any:
    """Each array with at least three axes. (n,) becomes (1, n, 1), and (m, n) becomes (m, n, 1)."""
    return _one_or_list([ops.atleast_3d(as_array(array)) for array in arys])


def broadcast_to(array: Any, shape: Shape) -> Tensor:
    """`array` repeated to fill `shape`."""
    return as_array(array).broadcast_to(shape)


def broadcast_arrays(*args: Any) -> list[Tensor]:
    """Each array repeated to fill the shape that all broadcast to."""
    arrays = [as_array(array) for array in args]
    shape = np.broadcast_shapes(*(array.shape for array in arrays))
    return [array.broadcast_to(shape) for array in arrays]


def concatenate(arrays: Any, axis: int | None = 0) -> Tensor:
    """Join along an existing axis, or with `None` in flat order.

    Examples:
        >>> print(ms.numpy.concatenate([ops.ones(2), ops.zeros(1)]))
        [1. 1. 0.]
    """
    parts = promoted(arrays)
    return ops.cat([part.ravel() for part in parts]) if axis is None else ops.cat(parts, axis)


def append(arr: Any, values: Any, axis: int | None = None) -> Tensor:
    """`concatenate` of two arrays, by default in flat order."""
    return concatenate((arr, values), axis)


def stack(arrays: Any, axis: int = 0) -> Tensor:
    """Join along a new axis.

    Examples:
        >>> ms.numpy.stack([ops.ones(3), ops.ones(3)], axis=1).shape
        (3, 2)
    """
    return ops.stack(promoted(arrays), axis)


def hstack(tup: Any) -> Tensor:
    """Join along axis 1, or vectors along their only axis. As in MindSpore, a lone Tensor stays as it is."""
    return tup if isinstance(tup, Tensor) else ops.hstack(promoted(tup))


def vstack(tup: Any) -> Tensor:
    """Join along axis 0, with vectors as rows. As in MindSpore, a lone Tensor stays as it is."""
    return tup if isinstance(tup, Tensor) else ops.vstack(promoted(tup))


def dstack(tup: Any) -> Tensor:
    """Join along axis 2, after `atleast_3d`. As in MindSpore, a lone Tensor stays as it is."""
    return tup if isinstance(tup, Tensor) else ops.dstack(promoted(tup))


def column_stack(tup: Any) -> Tensor:
    """Join along axis 1, with vectors as columns. As in MindSpore, a lone Tensor stays as it is."""
    return tup if isinstance(tup, Tensor) else ops.column_stack(promoted(tup))


def array_split(x: Any, indices_or_sections: Ints, axis: int = 0) -> Sequence[Tensor]:
    """A tuple of that many pieces, whose sizes differ by at most one, or a list of those between the indices."""
    pieces = ops.tensor_split(as_array(x), indices_or_sections, axis)
    return list(pieces) if isinstance(indices_or_sections, Sequence) else pieces


def split(x: Any, indices_or_sections: Ints, axis: int = 0) -> Sequence[Tensor]:
    """`array_split`, where a number of pieces must divide the axis."""
    if isinstance(indices_or_sections, Sequence):
        return array_split(x, indices_or_sections, axis)
    return ops.Split(axis, indices_or_sections)(as_array(x))


def vsplit(x: Any, indices_or_sections: Ints) -> Sequence[Tensor]:
    """`split` along axis 0."""
    return split(x, indices_or_sections, 0)


def hsplit(x: Any, indices_or_sections: Ints) -> Sequence[Tensor]:
    """`split` along axis 1."""
    return split(x, indices_or_sections, 1)


def dsplit(x: Any, indices_or_sections: Ints) -> Sequence[Tensor]:
    """`split` along axis 2."""
    return split(x, indices_or_sections, 2)


def tile(a: Any, reps: Ints) -> Tensor:
    """Copies of `a` side by side: `reps` counts them along the last axes, or along new leading ones.

    Examples:
        >>> print(ms.numpy.tile(Tensor([1, 2]), 2))
        [1 2 1 2]
    """
    return ops.tile(as_array(a), check_ints("tile", "reps", reps))


def repeat(a: Any, repeats: Ints, axis: int | None = None) -> Tensor:
    """Each slice along `axis`, or each element in flat order, as often as its count says."""
    return ops.repeat_interleave(as_array(a), repeats, axis)


def flip(m: Any, axis: Ints | None = None) -> Tensor:
    """Reverse the order of the elements along `axis`, by default along all."""
    array = as_array(m)
    return ops.flip(array, range(array.ndim) if axis is None else check_ints("flip", "axis", axis))


def flipud(m: Any) -> Tensor:
    """Reverse the rows."""
    return ops.flipud(as_array(m))


def fliplr(m: Any) -> Tensor:
    """Reverse the columns."""
    return ops.fliplr(as_array(m))


def rot90(a: Any, k: int = 1, axes: Sequence[int] = (0, 1)) -> Tensor:
    """Turn by `k` right angles, from the first of `axes` towards the second."""
    return ops.rot90(as_array(a), k, axes)


def roll(a: Any, shift: Ints, axis: Ints | None = None) -> Tensor:
    """Shift elements along `axis`, or in flat order. `shift` and `axis` broadcast against each other."""
    shifts = check_ints("roll", "shift", shift)
    if axis is None:
        return ops.roll(as_array(a), sum(shifts))
    return ops.roll(
        as_array(a), *(each.tolist() for each in np.broadcast_arrays(shifts, check_ints("roll", "axis", axis)))
    )


def take(a: Any, indices: Any, axis: int | None = None, mode: str = "clip") -> Tensor:
    """The slices along `axis`, or the elements in flat order. `mode` treats indices out of range."""
    return as_array(a).take(as_array(indices), axis, mode)


def take_along_axis(arr: Any, indices: Any, axis: int | None) -> Tensor:
    """`ops.gather_elements`, after the other axes of the two arrays have been broadcast."""
    array, chosen = as_array(arr), as_array(indices)
    array, place = (array.ravel(), 0) if axis is None else (array, axis_of("take_along_axis", "axis", array, axis))
    if chosen.ndim != array.ndim:
        reject(ValueError, "take_along_axis", "indices", f"an array with {array.ndim} dimensions", chosen)
    sizes = list(np.broadcast_shapes(*((*x.shape[:place], 1, *x.shape[place + 1 :]) for x in (array, chosen))))
    sizes[place] = -1
    return ops.gather_elements(array.broadcast_to(sizes), place, chosen.broadcast_to(sizes))


def choose(a: Any, choices: Any, mode: str = "clip") -> Tensor:
    """At each place, the element of the choice that `a` names there. `mode` treats names out of range."""
    return as_array(a).choose(promoted(choices), mode)


def select(condlist: Any, choicelist: Any, default: Any = 0) -> Tensor:
    """At each place, the element of the first choice whose condition holds, or else `default`."""
    return call(kernels.first_true, promoted(condlist), promoted(choicelist), default)


def piecewise(x: Any, condlist: Any, funclist: Any, *args: Any, **kw: Any) -> Tensor:
    """`select` among constants and functions of `x`. One more of them than there are conditions is the default."""
    array, count = as_array(x), len(condlist)
    if len(funclist) not in (count, count + 1):
        reject(ValueError, "piecewise", "funclist", f"{count} or {count + 1} items", funclist)
    values = promoted([piece(array, *args, **kw) if callable(piece) else piece for piece in funclist])
    return select(condlist, values[:count], *values[count:])


def argwhere(a: Any) -> Tensor:
    """One row of coordinates for each nonzero element. Their number depends on values, so this runs eagerly."""
    return ops.argwhere(as_array(a))


def unravel_index(indices: Any, shape: Ints, order: str = "C") -> tuple[Tensor, ...]:
    """The coordinates of flat indices, which are first clipped into range."""
    sizes, order = (
        check_ints("unravel_index", "shape", shape, minimum=1),
        check_choice("unravel_index", "order", order, "CF"),
    )
    return ops.unstack(call(kernels.unravel_index, as_array(indices), shape=sizes, order=order))


def ravel_multi_index(multi_index: Any, dims: Ints, mode: str = "clip", order: str = "C") -> Tensor:
    """The flat indices of coordinates, which as in MindSpore are Float32. `mode` treats those out of range."""
    owner, coordinates = "ravel_multi_index", promoted(multi_index)
    sizes, order = check_ints(owner, "dims", dims, minimum=1), check_choice(owner, "order", order, "CF")
    if check_choice(owner, "mode", mode, ("raise", "wrap", "clip")) == "raise":
        for along, limit in zip(coordinates, sizes, strict=False):
            check_indices(owner, "multi_index", along, 0, limit, ValueError)
    return call(kernels.ravel_multi_index, coordinates, shape=sizes, mode=mode, order=order).astype(dtypes.float32)


def apply_along_axis(func1d: Callable[..., Any], axis: int, arr: Any, *args: Any, **kwargs: Any) -> Tensor:
    """Call `func1d` on each vector along `axis`, one after another. The axes of its result replace that axis."""
    array = as_array(arr)
    place = axis_of("apply_along_axis", "axis", array, axis)
    vectors = ops.moveaxis(array, place, -1)
    results = stack([func1d(row, *args, **kwargs) for row in vectors.reshape(-1, vectors.shape[-1])])
    results = results.reshape(vectors.shape[:-1] + results.shape[1:])
    added = results.ndim - array.ndim + 1
    return ops.moveaxis(results, range(array.ndim - 1, results.ndim), range(place, place + added))


def apply_over_axes(func: Callable[..., Tensor], a: Any, axes: Ints) -> Tensor:
    """Call `func(result, axis=axis)` for each of `axes` in turn, putting back the axis if it is removed."""
    result = as_array(a)
    rank = result.ndim
    for axis in check_ints("apply_over_axes", "axes", axes):
        result = func(result, axis=axis)
        if result.ndim not in (rank, rank - 1):
            reject(ValueError, "apply_over_axes", "func", "a function that removes at most one axis", result)
        result = result if result.ndim == rank else ops.expand_dims(result, axis)
    return result
