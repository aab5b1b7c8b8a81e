"""Methods that gather and scatter. MindSpore overloads many of them, with its own arguments and with PyTorch's."""

from collections.abc import Sequence
from typing import Any

from msjax._core.arguments import check_bool, check_choice
from msjax._core.checks import check_indices
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor, as_tensor
from msjax._core.views import edited
from msjax._core.writes import overwrite
from msjax._kernels import gather as kernels
from msjax._methods.overloads import either
from msjax.ops import _api as ops, _scattering
from msjax.ops._shaping import axis_of, check_ndim, indices_into

_MODES = ("raise", "wrap", "clip")
_REDUCTIONS = {None: "set", "none": "set", "add": "add", "multiply": "multiply"}


class GatherMethods:
    """Those whose name ends in an underscore write in place, and return the Tensor."""

    argwhere = ops.argwhere
    gather_elements = ops.gather_elements
    gather_nd = ops.gather_nd
    index_fill = ops.index_fill
    inplace_update = ops.inplace_update
    masked_fill = ops.masked_fill
    masked_scatter = _scattering.masked_scatter
    masked_select = ops.masked_select
    nonzero = ops.nonzero
    scatter_div = ops.tensor_scatter_div
    scatter_max = ops.tensor_scatter_max
    scatter_min = ops.tensor_scatter_min
    scatter_mul = ops.tensor_scatter_mul
    scatter_sub = ops.tensor_scatter_sub
    unsorted_segment_max = ops.unsorted_segment_max
    unsorted_segment_min = ops.unsorted_segment_min
    unsorted_segment_prod = ops.unsorted_segment_prod

    def gather(
        self: Tensor,
        dim: Any = None,
        index: Any = None,
        batch_dims: int = 0,
        *,
        input_indices: Tensor | None = None,
        axis: int | None = None,
    ) -> Tensor:
        """`gather(dim, index)` is `ops.gather_elements`, and `gather(input_indices, axis)` is `ops.gather`."""
        if input_indices is None and not isinstance(dim, Tensor):
            return ops.gather_elements(self, dim, index)
        return ops.gather(self, either(input_indices, dim), either(axis, index), batch_dims)

    def index_select(self: Tensor, axis: Any = None, index: Any = None, *, dim: int | None = None) -> Tensor:
        """The slices along an axis at a vector of indices."""
        return ops.index_select(self, either(axis, dim), index)

    def index(self: Tensor, indices: Sequence[Tensor]) -> Tensor:
        """`self[tuple(indices)]`."""
        return self[tuple(indices)]

    def take(
        self: Tensor, indices: Any = None, axis: int | None = None, mode: str = "clip", *, index: Tensor | None = None
    ) -> Tensor:
        """The slices along `axis`, or the elements in flat order. `mode` treats indices out of range."""
        source, place = (self.ravel(), 0) if axis is None else (self, axis_of("take", "axis", self, axis))
        chosen = as_tensor(either(indices, index))
        if check_choice("take", "mode", mode, _MODES) == "raise":
            indices_into("take", "indices", chosen, source.shape[place])
        return call(kernels.take, source, chosen, axis=place, mode=mode)

    def choose(self: Tensor, choices: Any, mode: str = "clip") -> Tensor:
        """At each place, the element of the choice that this Tensor names there. `mode` treats names out of range."""
        if check_choice("choose", "mode", mode, _MODES) == "raise":
            check_indices("choose", "self", self, 0, len(choices), ValueError)
        return call(kernels.choose, self, [as_tensor(choice) for choice in choices], mode=mode)

    def masked_fill_(self: Tensor, mask: Tensor, value: Operand) -> Tensor:
        """Put `value` where `mask` is true."""
        return self.copy_(ops.masked_fill(self, mask, value))

    def masked_scatter_(self: Tensor, mask: Tensor, source: Tensor) -> Tensor:
        """Put the elements of `source`, in flat order, where `mask` is true."""
        return overwrite(self, _scattering.masked_scatter(self, mask, source))

    def scatter(
        self: Tensor,
        dim: Any = None,
        index: Any = None,
        src: Any = None,
        reduce: str | None = None,
        *,
        axis: int | None = None,
    ) -> Tensor:
        """A copy with `src` at the places that `gather(dim, index)` would read. `reduce` may be "add" or "multiply"."""
        how = _REDUCTIONS[check_choice("scatter", "reduce", reduce, _REDUCTIONS)]
        return _scattering.into_elements("scatter", self, either(dim, axis), index, src, how)

    def scatter_(
        self: Tensor, dim: int, index: Tensor, src: Any = None, *, value: Any = None, reduce: str | None = None
    ) -> Tensor:
        """`scatter`, in place. `value` is another name for `src`."""
        return overwrite(self, edited(self, self.scatter, dim, index, either(src, value), reduce))

    def scatter_add(
        self: Tensor, dim: Any = None, index: Any = None, src: Any = None, *, indices: Any = None, updates: Any = None
    ) -> Tensor:
        """A copy with additions: `(dim, index, src)` as in `scatter`, or `(indices, updates)` at coordinates."""
        if src is None:
            return ops.tensor_scatter_add(self, either(indices, dim), either(updates, index))
        return _scattering.into_elements("scatter_add", self, dim, index, src, "add")

    def scatter_add_(self: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
        """Add `src` at the places that `gather(dim, index)` would read."""
        return overwrite(self, edited(self, self.scatter_add, dim, index, src))

    def index_add(self: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """`(dim, index, source, alpha=1)` adds to a copy; `(indices, y, axis)` is `ops.index_add`, in place."""
        if "indices" in kwargs or (args and isinstance(args[0], Tensor)):
            return ops.index_add(self, *args, **kwargs)
        return Tensor.copy(self).index_add_(*args, **kwargs)

    def index_add_(self: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: float = 1) -> Tensor:
        """Add alpha · source to the slices at `index` along `dim`."""
        rows, added = check_ndim("index_add", "indices", index, 1, 1), source if alpha == 1 else source * alpha
        return overwrite(self, edited(self, _scattering.into_slices, "index_add", self, rows, added, "add", dim))

    def index_copy_(self: Tensor, dim: int, index: Tensor, tensor: Tensor) -> Tensor:
        """Replace the slices at `index` along `dim`."""
        return overwrite(self, edited(self, _scattering.into_slices, "index_copy_", self, index, tensor, "set", dim))

    def index_fill_(self: Tensor, dim: int, index: Tensor, value: Operand) -> Tensor:
        """Put `value` in the slices at `index` along `dim`."""
        return overwrite(self, edited(self, ops.index_fill, self, dim, index, value))

    def index_put(self: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False) -> Tensor:
        """A copy with `values` at `tuple(indices)`, or added there. With a mask among the indices it runs eagerly."""
        return _scattering.index_put(self, indices, values, check_bool("index_put", "accumulate", accumulate))

    def index_put_(self: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False) -> Tensor:
        """Put `values` at `tuple(indices)`, or add them there."""
        return overwrite(self, edited(self, self.index_put, indices, values, accumulate))

    def put_(self: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
        """Put `source` at `index` in flat order, or add it there."""
        flat = self.ravel().index_put([index.ravel()], source.ravel(), accumulate)
        return overwrite(self, flat.reshape(self.shape))
