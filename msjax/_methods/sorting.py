"""Methods for sorting, searching and distinct elements."""

from typing import Any

from msjax._core.arguments import check_bool, check_int
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import sorting as kernels
from msjax._methods.overloads import either
from msjax.ops import _api as ops
from msjax.ops._functions.sorting import distinct
from msjax.ops._reducing import DIM, INT64, Pair, over_axis


class SortingMethods:
    """Every sort is stable, whatever `stable` says."""

    def sort(
        self: Tensor, dim: int = -1, descending: bool = False, stable: bool = False, *, axis: int | None = None
    ) -> Pair:
        """The sorted values, and their Int32 indices."""
        return ops.sort(self, either(axis, dim), descending)

    def argsort(
        self: Tensor, axis: int = -1, descending: bool = False, stable: bool = False, *, dim: int | None = None
    ) -> Tensor:
        """The Int32 indices that sort this Tensor."""
        return ops.argsort(self, either(dim, axis), descending)

    def kthvalue(self: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> Pair:
        """The `k`-th smallest element, counted from 1, and its Int64 index."""
        return call(
            kernels.kthvalue, self, k=check_int("kthvalue", "k", k, 1), **over_axis("kthvalue", DIM, dim, keepdim)
        )

    def searchsorted(self: Tensor, v: Any, side: str = "left", sorter: Any = None) -> Tensor:
        """The Int32 places in this sorted Tensor at which `v` would be inserted."""
        return ops.searchsorted(self, as_tensor(v), out_int32=True, side=side, sorter=sorter)

    def unique(
        self: Tensor,
        sorted: bool = True,
        return_inverse: bool = False,
        return_counts: bool = False,
        dim: int | None = None,
    ) -> Any:
        """The distinct elements or slices in order, and on request each one's index among them and their counts.

        The shape depends on the values, so it runs eagerly.
        """
        check_bool("unique", "sorted", sorted)  # False allows any order, so also this one
        return distinct("unique", self, dim, "sorted", INT64).asked_for("unique", return_inverse, return_counts)

    msort = ops.msort
    top_k = ops.top_k
    topk = ops.topk
    unique_consecutive = ops.unique_consecutive
    unique_with_pad = ops.unique_with_pad
