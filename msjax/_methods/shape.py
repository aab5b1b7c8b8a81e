"""Methods that rearrange elements."""

from collections.abc import Sequence
from typing import Any

from msjax._core.arguments import check_ints, reject
from msjax._core.dispatch import call
from msjax._core.dtypes import Type
from msjax._core.scope import thread
from msjax._core.tensor import Tensor
from msjax._core.views import call_view
from msjax._core.writes import overwrite
from msjax._kernels import shape as kernels
from msjax._methods.overloads import also_takes, either
from msjax.ops import _api as ops
from msjax.ops._shaping import axis_of, check_ndim, spread


class ShapeMethods:
    """Those that only regroup, reorder or cut axes return a view."""

    adjoint = ops.adjoint
    diagflat = ops.diagflat
    diagonal_scatter = ops.diagonal_scatter
    dsplit = ops.dsplit
    expand_dims = ops.expand_dims
    flip = ops.flip
    fliplr = ops.fliplr
    flipud = ops.flipud
    hsplit = ops.hsplit
    moveaxis = ops.moveaxis
    movedim = ops.movedim
    ravel = ops.ravel
    reverse = ops.reverse
    roll = ops.roll
    rot90 = ops.rot90
    select_scatter = ops.select_scatter
    slice_scatter = ops.slice_scatter
    swapaxes = ops.swapaxes
    swapdims = ops.swapdims
    t = ops.t
    tensor_split = ops.tensor_split
    tril = ops.tril
    triu = ops.triu
    unbind = ops.unbind
    view_as = ops.view_as
    vsplit = ops.vsplit
    reshape_as = ops.view_as

    @property
    def T(self: Tensor) -> Tensor:
        """The axes in reverse order."""
        return self.transpose()

    @property
    def H(self: Tensor) -> Tensor:
        """The conjugate transpose of a matrix."""
        return ops.adjoint(check_ndim("H", "self", self, 2, 2))

    @property
    def mT(self: Tensor) -> Tensor:
        """The last two axes exchanged."""
        return ops.swapaxes(self, -2, -1)

    @property
    def mH(self: Tensor) -> Tensor:
        """The conjugate of `mT`."""
        return ops.adjoint(self)

    @also_takes(shape="shape")
    def reshape(self: Tensor, *shape: Any) -> Tensor:
        """The same elements in `shape`, where one size may be -1."""
        return ops.reshape(self, spread(shape))

    def view(self: Tensor, *sizes: Any, shape: Any = None, dtype: Type | None = None) -> Tensor:
        """`reshape`. Given a dtype instead, the same bytes read as that dtype, along the last axis."""
        target = sizes[0] if len(sizes) == 1 and isinstance(sizes[0], Type) else dtype
        if target is None:
            return ops.reshape(self, either(shape, spread(sizes)))
        return call_view(kernels.reinterpret, self, dtype=target.dtype)

    def resize(self: Tensor, *new_shape: Any) -> Tensor:
        """A copy in `new_shape`, of the elements in flat order, cut short or followed by zeros."""
        sizes = check_ints("resize", "new_shape", spread(new_shape), minimum=0)
        return call(kernels.resize, self, shape=sizes) if new_shape else self

    def flatten(self: Tensor, start_dim: Any = 0, end_dim: int = -1, *, order: str = "C") -> Tensor:
        """Merge the axes from `start_dim` to `end_dim`, by default all. `order` may also come first."""
        if isinstance(start_dim, str):
            order, start_dim = start_dim, 0
        return ops.flatten(self, order, start_dim=start_dim, end_dim=end_dim)

    def transpose(self: Tensor, *axes: Any, dim0: int | None = None, dim1: int | None = None) -> Tensor:
        """Exchange two axes, put all in the given order, or with no argument reverse them.

        As in MindSpore, compiled code takes two axes of a matrix as the order, so `transpose(0, 1)` changes nothing.
        """
        is_order = len(axes) == 2 and thread.in_graph and self.ndim == 2 and axes[0] % 2 != axes[1] % 2
        axes += tuple(dim for dim in (dim0, dim1) if dim is not None)
        if len(axes) == 2 and not is_order:
            return ops.swapaxes(self, *axes)
        return ops.transpose(self, range(self.ndim)[::-1] if not axes or axes[0] is None else spread(axes))

    @also_takes(axis="axis", dim="axis")
    def squeeze(self: Tensor, *axis: Any) -> Tensor:
        """Remove the axes of size 1, or those of them that are named."""
        return ops.squeeze(self, spread(axis) if axis else None)

    @also_takes(axis="dim")
    def unsqueeze(self: Tensor, dim: int) -> Tensor:
        """Insert an axis of size 1."""
        return ops.unsqueeze(self, dim)

    def permute(self: Tensor, *axes: Any, dims: Sequence[int] | None = None) -> Tensor:
        """The axes in the given order, or with no argument reversed."""
        return ops.transpose(self, either(dims, spread(axes))) if axes or dims is not None else self.T

    @also_takes(shape="shape")
    def broadcast_to(self: Tensor, *shape: Any) -> Tensor:
        """The Tensor repeated to fill `shape`, where -1 keeps a size."""
        return ops.broadcast_to(self, spread(shape))

    expand = broadcast_to

    def expand_as(self: Tensor, other: Tensor | None = None, *, x: Tensor | None = None) -> Tensor:
        """The Tensor repeated to fill the shape of `other`."""
        return ops.expand_as(self, either(other, x))

    def tile(self: Tensor, *counts: Any, dims: Any = None, reps: Any = None) -> Tensor:
        """Copies side by side, as many along each axis as `dims` says, or the counts one by one."""
        return ops.tile(self, either(either(dims, reps), spread(counts)))

    def repeat(self: Tensor, *counts: Any, repeats: Any = None, axis: int | None = None) -> Tensor:
        """`tile` with a count for every axis. With `axis=` it is `repeat_interleave`, as in older MindSpore."""
        given = either(repeats, spread(counts))
        if axis is not None:
            return ops.repeat_interleave(self, given, axis)
        if len(sizes := check_ints("repeat", "repeats", given)) < self.ndim:
            reject(ValueError, "repeat", "repeats", f"at least {self.ndim} counts, or come with 'axis'", sizes)
        return ops.tile(self, sizes)

    def repeat_interleave(
        self: Tensor, repeats: int | Sequence[int] | Tensor, dim: int | None = None, *, output_size: int | None = None
    ) -> Tensor:
        """Each slice along `dim` as often as its count says. A Tensor of counts compiles only with `output_size`."""
        if output_size is not None and isinstance(repeats, Tensor) and repeats._known() is None:
            source, axis = (self.ravel(), 0) if dim is None else (self, axis_of("repeat_interleave", "dim", self, dim))
            return call(kernels.repeat_each, source, repeats, axis=axis, total=output_size)
        result = ops.repeat_interleave(self, repeats, dim)
        if output_size not in (None, size := result.shape[dim or 0]):
            reject(ValueError, "repeat_interleave", "output_size", str(size), output_size)
        return result

    def reverse_sequence(self: Tensor, seq_lengths: Tensor, seq_dim: int = 0, batch_dim: int = 0) -> Tensor:
        """Reverse the first `seq_lengths[i]` steps along `seq_dim`, for each index `i` of `batch_dim`."""
        return ops.reverse_sequence(self, seq_lengths, seq_dim, batch_dim)

    def split(
        self: Tensor,
        split_size: Any = None,
        dim: int = 0,
        *,
        split_size_or_sections: Any = None,
        axis: int | None = None,
    ) -> tuple[Tensor, ...]:
        """Views of one size, the last perhaps shorter, or of the listed sizes."""
        return ops.split(self, either(split_size, split_size_or_sections), either(axis, dim))

    def chunk(self: Tensor, chunks: int, dim: int = 0, *, axis: int | None = None) -> tuple[Tensor, ...]:
        """At most `chunks` views of one size, the last perhaps shorter."""
        return ops.chunk(self, chunks, either(axis, dim))

    @also_takes(axis="dim")
    def narrow(self: Tensor, dim: int, start: Any, length: int) -> Tensor:
        """A view of `length` slices along `dim`, from `start` on."""
        return ops.narrow(self, dim, start, length)

    def diag(self: Tensor, diagonal: int | None = None) -> Tensor:
        """`ops.diag`, or given `diagonal`, that diagonal of a matrix or a matrix with the vector there."""
        if diagonal is None:
            return ops.diag(self)
        is_vector = check_ndim("diag", "input", self, 1, 2).ndim == 1
        return ops.diag_embed(self, diagonal) if is_vector else ops.diagonal(self, diagonal).copy()

    def diagonal(self: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
        """A view of the diagonal in the plane of two axes, as the last axis."""
        return ops.diagonal(self, offset, axis1, axis2)

    def fill_diagonal(self: Tensor, fill_value: float, wrap: bool = False) -> Tensor:
        """A copy with `fill_value` on the diagonal. With `wrap` it starts again further down a tall matrix."""
        return ops.FillDiagonal(fill_value, wrap)(self)

    def fill_diagonal_(self: Tensor, fill_value: float, wrap: bool = False) -> Tensor:
        """`fill_diagonal`, in place."""
        return overwrite(self, self.fill_diagonal(fill_value, wrap))
