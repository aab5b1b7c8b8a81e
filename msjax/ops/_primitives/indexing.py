"""Primitives that gather and scatter."""

import math
from collections.abc import Sequence

from msjax._core.arguments import check_bool, check_choice, check_int, check_ints, check_type, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._core.views import edited
from msjax._core.writes import update
from msjax._kernels import gather as kernels, scores
from msjax.ops import _scattering
from msjax.ops._functions import gather, scatter
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._shaping import Shape, indices_into


class Gather(Primitive):
    """`ops.gather` with `batch_dims`.

    Examples:
        >>> print(ops.Gather()(Tensor([[1, 2, 3]]), Tensor([2, 0]), 1))
        [[3 1]]
    """

    def __init__(self, batch_dims: int = 0) -> None:
        self.batch_dims = check_int("Gather", "batch_dims", batch_dims)

    def __call__(self, input_params: Tensor, input_indices: Tensor, axis: int) -> Tensor:
        return gather.gather(input_params, input_indices, axis, self.batch_dims)


class GatherV2(PlainPrimitive):
    """The former name of `Gather`."""

    __call__ = staticmethod(gather.gather)


class SparseGatherV2(PlainPrimitive):
    """`Gather`. Its gradient is dense in msjax."""

    __call__ = staticmethod(gather.gather)


class GatherD(PlainPrimitive):
    """`ops.gather_d` as a primitive.

    Examples:
        >>> print(ops.GatherD()(Tensor([[1, 2], [3, 4]]), 1, Tensor([[1], [0]])))
        [[2]
         [3]]
    """

    __call__ = staticmethod(gather.gather_d)


class GatherNd(PlainPrimitive):
    """`ops.gather_nd` as a primitive.

    Examples:
        >>> print(ops.GatherNd()(Tensor([[1, 2], [3, 4]]), Tensor([[0, 1], [1, 0]])))
        [2 3]
    """

    __call__ = staticmethod(gather.gather_nd)


class MaskedFill(PlainPrimitive):
    """`ops.masked_fill` as a primitive."""

    __call__ = staticmethod(gather.masked_fill)


class MaskedSelect(PlainPrimitive):
    """`ops.masked_select` as a primitive. The shape depends on the values, so it runs eagerly."""

    __call__ = staticmethod(gather.masked_select)


class NonZero(PlainPrimitive):
    """`ops.argwhere` as a primitive. The shape depends on the values, so it runs eagerly."""

    __call__ = staticmethod(gather.argwhere)


class MaskedScatter(PlainPrimitive):
    """A copy of `input` with the elements of `source`, in flat order, where `mask` is true."""

    def __call__(self, input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
        return _scattering.masked_scatter(input, mask, source)


class UnravelIndex(PlainPrimitive):
    """The coordinates of flat indices into the shape `dims`, one row for each axis."""

    def __call__(self, indices: Tensor, dims: Shape) -> Tensor:
        sizes = check_ints("UnravelIndex", "dims", dims, minimum=1)
        checked = indices_into("UnravelIndex", "indices", indices, math.prod(sizes), negative=False)
        return call(kernels.unravel_index, checked, shape=sizes, order="C")


class ScatterNd(PlainPrimitive):
    """`ops.scatter_nd` as a primitive.

    Examples:
        >>> print(ops.ScatterNd()(Tensor([[1], [1], [3]]), Tensor([5, 2, 9]), (4,)))
        [0 7 0 9]
    """

    __call__ = staticmethod(scatter.scatter_nd)


class TensorScatterAdd(PlainPrimitive):
    """`ops.tensor_scatter_add` as a primitive."""

    __call__ = staticmethod(scatter.tensor_scatter_add)


class TensorScatterSub(PlainPrimitive):
    """`ops.tensor_scatter_sub` as a primitive."""

    __call__ = staticmethod(scatter.tensor_scatter_sub)


class TensorScatterMul(PlainPrimitive):
    """`ops.tensor_scatter_mul` as a primitive."""

    __call__ = staticmethod(scatter.tensor_scatter_mul)


class TensorScatterDiv(PlainPrimitive):
    """`ops.tensor_scatter_div` as a primitive."""

    __call__ = staticmethod(scatter.tensor_scatter_div)


class TensorScatterMax(PlainPrimitive):
    """`ops.tensor_scatter_max` as a primitive."""

    __call__ = staticmethod(scatter.tensor_scatter_max)


class TensorScatterMin(PlainPrimitive):
    """`ops.tensor_scatter_min` as a primitive."""

    __call__ = staticmethod(scatter.tensor_scatter_min)


class TensorScatterUpdate(PlainPrimitive):
    """`ops.tensor_scatter_update` as a primitive."""

    __call__ = staticmethod(scatter.tensor_scatter_update)


class TensorScatterElements(Primitive):
    """`ops.tensor_scatter_elements` with these settings."""

    def __init__(self, axis: int = 0, reduction: str = "none") -> None:
        self.axis = check_int("TensorScatterElements", "axis", axis)
        self.reduction = check_choice("TensorScatterElements", "reduction", reduction, ("none", "add"))

    def __call__(self, data: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
        return scatter.tensor_scatter_elements(data, indices, updates, self.axis, self.reduction)


class ScatterAddWithAxis(TensorScatterElements):
    """`TensorScatterElements` that adds."""

    def __init__(self, axis: int = 0) -> None:
        super().__init__(axis, "add")


class _InPlace(Primitive):
    """The base of scatters that write to their first input."""

    def __init__(self, use_locking: bool = False) -> None:
        self.use_locking = check_bool(self.name, "use_locking", use_locking)


class ScatterAdd(_InPlace):
    """`ops.scatter_add` as a primitive."""

    __call__ = staticmethod(scatter.scatter_add)


class ScatterSub(_InPlace):
    """Subtracts `updates` from the rows at `indices`, in place."""

    __call__ = staticmethod(scatter.scatter_sub)


class ScatterMul(_InPlace):
    """`ops.scatter_mul` as a primitive."""

    __call__ = staticmethod(scatter.scatter_mul)


class ScatterDiv(_InPlace):
    """`ops.scatter_div` as a primitive."""

    __call__ = staticmethod(scatter.scatter_div)


class ScatterMax(_InPlace):
    """`ops.scatter_max` as a primitive."""

    __call__ = staticmethod(scatter.scatter_max)


class ScatterMin(_InPlace):
    """`ops.scatter_min` as a primitive."""

    __call__ = staticmethod(scatter.scatter_min)


class ScatterUpdate(_InPlace):
    """`ops.scatter_update` as a primitive."""

    def __init__(self, use_locking: bool = True) -> None:
        super().__init__(use_locking)

    __call__ = staticmethod(scatter.scatter_update)


class ScatterNdAdd(_InPlace):
    """`ops.scatter_nd_add` as a primitive."""

    __call__ = staticmethod(scatter.scatter_nd_add)


class ScatterNdSub(_InPlace):
    """`ops.scatter_nd_sub` as a primitive."""

    __call__ = staticmethod(scatter.scatter_nd_sub)


class ScatterNdMul(_InPlace):
    """`ops.scatter_nd_mul` as a primitive."""

    __call__ = staticmethod(scatter.scatter_nd_mul)


class ScatterNdDiv(_InPlace):
    """`ops.scatter_nd_div` as a primitive."""

    __call__ = staticmethod(scatter.scatter_nd_div)


class ScatterNdMax(_InPlace):
    """`ops.scatter_nd_max` as a primitive."""

    __call__ = staticmethod(scatter.scatter_nd_max)


class ScatterNdMin(_InPlace):
    """`ops.scatter_nd_min` as a primitive."""

    __call__ = staticmethod(scatter.scatter_nd_min)


class ScatterNdUpdate(_InPlace):
    """`ops.tensor_scatter_update`, but in place."""

    def __init__(self, use_locking: bool = True) -> None:
        super().__init__(use_locking)

    def __call__(self, input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
        return update(
            input_x, edited(input_x, _scattering.into_coordinates, self.name, input_x, indices, updates, "set")
        )


class IndexAdd(Primitive):
    """`ops.index_add` along `axis`."""

    def __init__(self, axis: int, use_lock: bool = True, check_index_bound: bool = True) -> None:
        self.axis = check_int("IndexAdd", "axis", axis)
        self.use_lock = check_bool("IndexAdd", "use_lock", use_lock)
        self.check_index_bound = check_bool("IndexAdd", "check_index_bound", check_index_bound)

    def __call__(self, x: Tensor, indices: Tensor, y: Tensor) -> Tensor:
        return scatter.index_add(x, indices, y, self.axis)


class InplaceIndexAdd(IndexAdd):
    """The same as `IndexAdd`."""

    def __init__(self, axis: int) -> None:
        super().__init__(axis)


class IndexFill(PlainPrimitive):
    """`ops.index_fill` as a primitive."""

    __call__ = staticmethod(scatter.index_fill)


class IndexPut(Primitive):
    """A copy of `x1` with `x2` at `indices`, or added there if `accumulate` is 1. With a mask it runs eagerly."""

    def __init__(self, accumulate: int = 0) -> None:
        self.accumulate = check_choice("IndexPut", "accumulate", accumulate, (0, 1))

    def __call__(self, x1: Tensor, x2: Tensor, indices: Sequence[Tensor]) -> Tensor:
        return _scattering.index_put(x1, indices, x2, bool(self.accumulate))


class InplaceAdd(Primitive):
    """`ops.inplace_add` at `indices`."""

    def __init__(self, indices: int | Sequence[int]) -> None:
        self.indices = check_ints("InplaceAdd", "indices", indices)

    def __call__(self, x: Tensor, v: Tensor) -> Tensor:
        return scatter.inplace_add(x, v, self.indices)


class InplaceSub(Primitive):
    """`ops.inplace_sub` at `indices`."""

    def __init__(self, indices: int | Sequence[int]) -> None:
        self.indices = check_ints("InplaceSub", "indices", indices)

    def __call__(self, x: Tensor, v: Tensor) -> Tensor:
        return scatter.inplace_sub(x, v, self.indices)


class InplaceUpdate(Primitive):
    """`ops.inplace_update` at `indices`."""

    def __init__(self, indices: int | Sequence[int]) -> None:
        self.indices = check_ints("InplaceUpdate", "indices", indices)

    def __call__(self, x: Tensor, v: Tensor) -> Tensor:
        return scatter.inplace_update(x, v, self.indices)


class InplaceUpdateV2(PlainPrimitive):
    """`ops.inplace_update`, with the indices before the values."""

    def __call__(self, x: Tensor, indices: scatter.Rows, v: Tensor) -> Tensor:
        return scatter.inplace_update(x, v, indices)


class UnsortedSegmentSum(PlainPrimitive):
    """`ops.unsorted_segment_sum` as a primitive."""

    __call__ = staticmethod(scatter.unsorted_segment_sum)


class UnsortedSegmentProd(PlainPrimitive):
    """`ops.unsorted_segment_prod` as a primitive."""

    __call__ = staticmethod(scatter.unsorted_segment_prod)


class UnsortedSegmentMax(PlainPrimitive):
    """`ops.unsorted_segment_max` as a primitive."""

    __call__ = staticmethod(scatter.unsorted_segment_max)


class UnsortedSegmentMin(PlainPrimitive):
    """`ops.unsorted_segment_min` as a primitive."""

    __call__ = staticmethod(scatter.unsorted_segment_min)


class _Segments(PlainPrimitive):
    """The base of reductions over ascending ids. The last id decides the shape, so they run eagerly."""

    _how: str

    def __call__(self, input_x: Tensor, segment_ids: Tensor) -> Tensor:
        return _scattering.sorted_segments(self.name, input_x, segment_ids, self._how)


class SegmentSum(_Segments):
    """The sum of the rows with each id, or 0 where there is none. This runs eagerly."""

    _how = "add"


class SegmentMean(_Segments):
    """The mean of the rows with each id, or 0 where there is none. This runs eagerly."""

    _how = "mean"


class SegmentProd(_Segments):
    """The product of the rows with each id, or 1 where there is none. This runs eagerly."""

    _how = "multiply"


class SegmentMax(_Segments):
    """The maximum of the rows with each id, or 0 where there is none. This runs eagerly."""

    _how = "max"


class SegmentMin(_Segments):
    """The minimum of the rows with each id, or 0 where there is none. This runs eagerly."""

    _how = "min"


class NoRepeatNGram(Primitive):
    """`log_probs` with the lowest number for each token that would repeat an n-gram of `state_seq`."""

    def __init__(self, ngram_size: int = 1) -> None:
        self.ngram_size = check_int(self.name, "ngram_size", ngram_size, 1)

    def __call__(self, state_seq: Tensor, log_probs: Tensor) -> Tensor:
        return call(scores.without_repeats, state_seq, log_probs, order=self.ngram_size)


class MapUniform(PlainPrimitive):
    """Deals keys out to `group_num` groups in turn, and gives each one's new number."""

    def __call__(self, input: Tensor, per_group_size: int, group_num: int) -> Tensor:
        return input % group_num * per_group_size + input // group_num


class DataFormatVecPermute(Primitive):
    """The sizes of the four axes, or a pair for each, in another order of axes."""

    def __init__(self, src_format: str = "NHWC", dst_format: str = "NCHW") -> None:
        self.src_format = check_choice(self.name, "src_format", src_format, ("NHWC", "NCHW"))
        self.dst_format = check_choice(self.name, "dst_format", dst_format, ("NHWC", "NCHW"))

    def __call__(self, input_x: Tensor) -> Tensor:
        if check_type(self.name, "input_x", input_x, Tensor).shape not in ((4,), (4, 2)):
            reject(ValueError, self.name, "input_x", "of the shape (4,) or (4, 2)", input_x)
        return input_x[list(map(self.src_format.index, self.dst_format))]
