"""Primitives for sorting, searching and distinct elements."""

from collections.abc import Sequence

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_int
from msjax._core.tensor import Tensor
from msjax.ops._functions import sorting
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._reducing import INT64, Pair, optional_int

_INDEX_TYPES = (dtypes.int32, dtypes.int64)


class Sort(Primitive):
    """`ops.sort` as a primitive.

    A call gives the sorted values, and the indices that they had.

    Args:
        axis: The one to sort along.
        descending: Put the largest first.

    Examples:
        >>> print(*ops.Sort(descending=True)(Tensor([1.0, 9.0, 5.0])))
        [9. 5. 1.] [1 2 0]
    """

    def __init__(self, axis: int = -1, descending: bool = False) -> None:
        self.axis = check_int(self.name, "axis", axis)
        self.descending = check_bool(self.name, "descending", descending)

    def __call__(self, x: Tensor) -> Pair:
        return sorting.sort(x, self.axis, self.descending)


class TopK(Primitive):
    """`ops.topk` along the last axis, as a primitive.

    A call takes the Tensor and k, and gives the values and their Int32 indices, both of shape (..., k).

    Examples:
        >>> print(*ops.TopK()(Tensor([1.0, 9.0, 5.0]), 2))
        [9. 5.] [1 2]
    """

    def __init__(self, sorted: bool = True) -> None:
        self.sorted = check_bool(self.name, "sorted", sorted)

    def __call__(self, input_x: Tensor, k: int) -> Pair:
        return sorting.top_k(input_x, k, self.sorted)


class InTopK(Primitive):
    """`ops.intopk` as a primitive."""

    def __init__(self, k: int) -> None:
        self.k = check_int(self.name, "k", k)

    def __call__(self, x1: Tensor, x2: Tensor) -> Tensor:
        return sorting.intopk(x1, x2, self.k)


class SearchSorted(Primitive):
    """`ops.searchsorted` as a primitive."""

    def __init__(self, dtype: dtypes.Type = dtypes.int64, right: bool = False) -> None:
        self.dtype = check_choice(self.name, "dtype", dtype, _INDEX_TYPES)
        self.right = check_bool(self.name, "right", right)

    def __call__(self, sorted_sequence: Tensor, values: Tensor, sorter: Tensor | None = None) -> Tensor:
        narrow = self.dtype is dtypes.int32
        return sorting.searchsorted(sorted_sequence, values, out_int32=narrow, right=self.right, sorter=sorter)


class _Bound(Primitive):
    def __init__(self, out_type: dtypes.Type = dtypes.int32) -> None:
        self.out_type = check_choice(self.name, "out_type", out_type, _INDEX_TYPES)


class LowerBound(_Bound):
    """How many elements of each sorted row are less than each value."""

    def __call__(self, sorted_x: Tensor, values: Tensor) -> Tensor:
        return sorting.searchsorted(sorted_x, values, out_int32=self.out_type is dtypes.int32)


class UpperBound(_Bound):
    """How many elements of each sorted row are at most each value."""

    def __call__(self, sorted_x: Tensor, values: Tensor) -> Tensor:
        return sorting.searchsorted(sorted_x, values, out_int32=self.out_type is dtypes.int32, right=True)


class Bucketize(Primitive):
    """How many of the sorted boundaries are at most each element."""

    def __init__(self, boundaries: Sequence[float]) -> None:
        self.boundaries = boundaries

    def __call__(self, input: Tensor) -> Tensor:
        return sorting.bucketize(input, self.boundaries, right=True)


class Unique(PlainPrimitive):
    """`ops.unique` as a primitive. The shape depends on the values, so it runs eagerly."""

    def __call__(self, input_x: Tensor) -> Pair:
        return sorting.unique(input_x)


class UniqueConsecutive(Primitive):
    """`ops.unique_consecutive`, with 0 in place of what is not asked for. It runs eagerly."""

    def __init__(self, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None) -> None:
        self.return_inverse = check_bool(self.name, "return_inverse", return_inverse)
        self.return_counts = check_bool(self.name, "return_counts", return_counts)
        self.dim = optional_int(self.name, "dim", dim)

    def __call__(self, input: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        found, nothing = sorting.distinct(self.name, input, self.dim, "consecutive", INT64), Tensor(0)
        return (
            found.values,
            found.inverse if self.return_inverse else nothing,
            found.counts if self.return_counts else nothing,
        )


class NthElement(Primitive):
    """The element of rank `n` along the last axis, counted from the smallest, or with `reverse` from the largest."""

    def __init__(self, reverse: bool = False) -> None:
        self.reverse = check_bool(self.name, "reverse", reverse)

    def __call__(self, input: Tensor, n: Tensor | int) -> Tensor:
        return sorting.topk(input, check_int(self.name, "n", n, 0) + 1, largest=self.reverse)[0][..., -1]
