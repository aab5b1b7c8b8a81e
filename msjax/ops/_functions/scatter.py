"""Functions that write to the elements that indices select.

An index out of range raises eagerly; compiled, its update is dropped. Where indices repeat, all their updates are
combined, and of those that replace, one wins. `use_locking` and `use_lock` cannot change results, and are ignored.
"""

from collections.abc import Sequence

from msjax._core.arguments import check_choice, check_ints, check_type
from msjax._core.dispatch import Operand
from msjax._core.tensor import Tensor
from msjax._core.views import edited
from msjax._core.writes import update
from msjax.ops._functions.gather import gather
from msjax.ops._scattering import into_coordinates, into_elements, into_slices, sorted_segments, unsorted_segments
from msjax.ops._shaping import Shape, check_ndim, filled

Rows = int | Sequence[int] | Tensor
_REDUCTIONS = {"none": "set", "add": "add"}


def scatter(input: Tensor, axis: int, index: Tensor, src: Operand) -> Tensor:
    """A copy of `input` with `src` at the places that `gather_elements` would read."""
    return into_elements("scatter", input, axis, index, src, "set")


def tensor_scatter_elements(
    input_x: Tensor, indices: Tensor, updates: Tensor, axis: int = 0, reduction: str = "none"
) -> Tensor:
    """Like `scatter`, but `reduction` may also be "add"."""
    how = _REDUCTIONS[check_choice("tensor_scatter_elements", "reduction", reduction, _REDUCTIONS)]
    return into_elements("tensor_scatter_elements", input_x, axis, indices, updates, how)


def scatter_nd(indices: Tensor, updates: Tensor, shape: Shape) -> Tensor:
    """Zeros of `shape`, with `updates` added at the coordinates that the last axis of `indices` holds."""
    zeros = filled("scatter_nd", 0, shape, check_type("scatter_nd", "updates", updates, Tensor).dtype)
    return into_coordinates("scatter_nd", zeros, indices, updates, "add")


def tensor_scatter_add(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Add `updates` to the elements at the coordinates `indices`, in a copy."""
    return into_coordinates("tensor_scatter_add", input_x, indices, updates, "add")


def tensor_scatter_sub(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Subtract `updates` from the elements at the coordinates `indices`, in a copy."""
    return into_coordinates("tensor_scatter_sub", input_x, indices, updates, "subtract")


def tensor_scatter_mul(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Multiply by `updates` the elements at the coordinates `indices`, in a copy."""
    return into_coordinates("tensor_scatter_mul", input_x, indices, updates, "multiply")


def tensor_scatter_div(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Divide by `updates` the elements at the coordinates `indices`, in a copy."""
    return into_coordinates("tensor_scatter_div", input_x, indices, updates, "divide")


def tensor_scatter_max(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Raise to at least `updates` the elements at the coordinates `indices`, in a copy."""
    return into_coordinates("tensor_scatter_max", input_x, indices, updates, "max")


def tensor_scatter_min(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Lower to at most `updates` the elements at the coordinates `indices`, in a copy."""
    return into_coordinates("tensor_scatter_min", input_x, indices, updates, "min")


def tensor_scatter_update(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Replace with `updates` the elements at the coordinates `indices`, in a copy."""
    return into_coordinates("tensor_scatter_update", input_x, indices, updates, "set")


def scatter_nd_add(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """Add `updates` to the elements at the coordinates `indices`, in place."""
    return update(input_x, edited(input_x, into_coordinates, "scatter_nd_add", input_x, indices, updates, "add"))


def scatter_nd_sub(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """Subtract `updates` from the elements at the coordinates `indices`, in place."""
    return update(input_x, edited(input_x, into_coordinates, "scatter_nd_sub", input_x, indices, updates, "subtract"))


def scatter_nd_mul(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """Multiply by `updates` the elements at the coordinates `indices`, in place."""
    return update(input_x, edited(input_x, into_coordinates, "scatter_nd_mul", input_x, indices, updates, "multiply"))


def scatter_nd_div(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """Divide by `updates` the elements at the coordinates `indices`, in place."""
    return update(input_x, edited(input_x, into_coordinates, "scatter_nd_div", input_x, indices, updates, "divide"))


def scatter_nd_max(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """Raise to at least `updates` the elements at the coordinates `indices`, in place."""
    return update(input_x, edited(input_x, into_coordinates, "scatter_nd_max", input_x, indices, updates, "max"))


def scatter_nd_min(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """Lower to at most `updates` the elements at the coordinates `indices`, in place."""
    return update(input_x, edited(input_x, into_coordinates, "scatter_nd_min", input_x, indices, updates, "min"))


def _update_rows(owner: str, x: Tensor, indices: Tensor, updates: Tensor, how: str) -> Tensor:
    return update(x, edited(x, into_slices, owner, x, indices, updates, how, 0, False))


def scatter_add(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Add `updates` to the rows at `indices`, in place."""
    return _update_rows("scatter_add", input_x, indices, updates, "add")


def scatter_sub(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Subtract `updates` from the rows at `indices`, in place."""
    return _update_rows("scatter_sub", input_x, indices, updates, "subtract")


def scatter_mul(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Multiply by `updates` the rows at `indices`, in place."""
    return _update_rows("scatter_mul", input_x, indices, updates, "multiply")


def scatter_div(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Divide by `updates` the rows at `indices`, in place."""
    return _update_rows("scatter_div", input_x, indices, updates, "divide")


def scatter_max(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Raise to at least `updates` the rows at `indices`, in place."""
    return _update_rows("scatter_max", input_x, indices, updates, "max")


def scatter_min(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Lower to at most `updates` the rows at `indices`, in place."""
    return _update_rows("scatter_min", input_x, indices, updates, "min")


def scatter_update(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Replace with `updates` the rows at `indices`, in place."""
    return _update_rows("scatter_update", input_x, indices, updates, "set")


def index_add(
    x: Tensor, indices: Tensor, y: Tensor, axis: int, use_lock: bool = True, check_index_bound: bool = True
) -> Tensor:
    """Add `y` to the slices at `indices` along `axis`, in place. As on MindSpore's CPU, bounds are always checked."""
    return update(
        x, edited(x, into_slices, "index_add", x, check_ndim("index_add", "indices", indices, 1, 1), y, "add", axis)
    )


def inplace_index_add(var: Tensor, indices: Tensor, updates: Tensor, axis: int) -> Tensor:
    """The same as `index_add`."""
    return index_add(var, indices, updates, axis)


def index_fill(x: Tensor, axis: int | Tensor, index: Tensor, value: Operand) -> Tensor:
    """A copy of `x` with `value` in the slices at `index` along `axis`."""
    return into_slices("index_fill", x, index, value, "set", axis)


def _with_rows(owner: str, x: Tensor, v: Tensor, indices: Rows, how: str) -> Tensor:
    rows = indices.reshape(-1) if isinstance(indices, Tensor) else check_ints(owner, "indices", indices)
    return into_slices(owner, x, rows, v, how)


def inplace_add(x: Tensor, v: Tensor, indices: Rows) -> Tensor:
    """Add `v` to the rows at `indices`. Despite the name, the result is a copy."""
    return _with_rows("inplace_add", x, v, indices, "add")


def inplace_sub(x: Tensor, v: Tensor, indices: Rows) -> Tensor:
    """Subtract `v` from the rows at `indices`. Despite the name, the result is a copy."""
    return _with_rows("inplace_sub", x, v, indices, "subtract")


def inplace_update(x: Tensor, v: Tensor, indices: Rows) -> Tensor:
    """Replace with `v` the rows at `indices`. Despite the name, the result is a copy."""
    return _with_rows("inplace_update", x, v, indices, "set")


def unsorted_segment_sum(input_x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """The sum of the slices with each id. Negative ids are left out."""
    return unsorted_segments("unsorted_segment_sum", input_x, segment_ids, num_segments, "add")


def unsorted_segment_prod(x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """The product of the slices with each id."""
    return unsorted_segments("unsorted_segment_prod", x, segment_ids, num_segments, "multiply")


def unsorted_segment_max(x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """The maximum of the slices with each id, or the dtype's lowest value where there is none."""
    return unsorted_segments("unsorted_segment_max", x, segment_ids, num_segments, "max")


def unsorted_segment_min(x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """The minimum of the slices with each id, or the dtype's highest value where there is none."""
    return unsorted_segments("unsorted_segment_min", x, segment_ids, num_segments, "min")


def sparse_segment_mean(x: Tensor, indices: Tensor, segment_ids: Tensor) -> Tensor:
    """The mean of the rows at `indices` for each of the ascending ids. The shape depends on values: eager only."""
    return sorted_segments("sparse_segment_mean", gather(x, indices, 0), segment_ids, "mean")
