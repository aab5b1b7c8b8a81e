"""Methods that rearrange, convert or copy elements."""

from typing import Any

from msjax import ops
from msjax._core.dtypes import DTypeLike
from msjax._core.tensor import Tensor, wrap


def spread(values: tuple[Any, ...]) -> Any:
    """The sizes or axes of a method that takes them either one by one or as one sequence."""
    return values[0] if len(values) == 1 else values


class ShapeMethods:
    """Those that only rearrange elements return a view."""

    broadcast_to = ops.broadcast_to
    expand_dims = ops.expand_dims
    swapaxes = ops.swapaxes

    @property
    def T(self: Tensor) -> Tensor:
        """The axes in reverse order."""
        return self.transpose()

    def astype(self: Tensor, dtype: DTypeLike, copy: bool = True) -> Tensor:
        """The values in another dtype. As in MindSpore, the Tensor's own dtype gives an alias whatever `copy` is."""
        return ops.cast(self, dtype)

    def copy(self: Tensor) -> Tensor:
        """A Tensor with the same values, which later writes to either do not connect."""
        return wrap(self._read())

    def clone(self: Tensor) -> Tensor:
        """The same as `copy`."""
        return self.copy()

    def reshape(self: Tensor, *shape: Any) -> Tensor:
        """The same elements in `shape`, where one size may be -1."""
        return ops.reshape(self, spread(shape))

    def view(self: Tensor, *shape: Any) -> Tensor:
        """The same as `reshape`."""
        return self.reshape(*shape)

    def flatten(self: Tensor, start_dim: Any = 0, end_dim: int = -1, *, order: str = "C") -> Tensor:
        """Merge the axes from `start_dim` to `end_dim`, by default all. `order` may also come first."""
        if isinstance(start_dim, str):
            order, start_dim = start_dim, 0
        return ops.flatten(self, order, start_dim=start_dim, end_dim=end_dim)

    def transpose(self: Tensor, *axes: Any, dim0: int | None = None, dim1: int | None = None) -> Tensor:
        """Exchange two axes, put all in the given order, or with no argument reverse them."""
        axes += tuple(dim for dim in (dim0, dim1) if dim is not None)
        if len(axes) == 2:
            return ops.swapaxes(self, *axes)
        return ops.transpose(self, range(self.ndim)[::-1] if not axes or axes[0] is None else spread(axes))

    def squeeze(self: Tensor, *axes: Any, axis: Any = None) -> Tensor:
        """Remove the axes of size 1, or those of them that are named."""
        return ops.squeeze(self, spread(axes) if axes else axis)
