"""Reduction methods. MindSpore overloads them with both NumPy's and PyTorch's argument names."""

from typing import Any

from msjax import ops
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor
from msjax._kernels.spec import Axes


def either(first: Any, second: Any) -> Any:
    """The value of an argument that has two names."""
    return second if first is None else first


class ReductionMethods:
    """With no axis they reduce all of them."""

    def sum(
        self: Tensor,
        dim: Axes = None,
        keepdim: Any = False,
        keepdims: bool = False,
        initial: float | None = None,
        *,
        axis: Axes = None,
        dtype: Type | None = None,
    ) -> Tensor:
        """The sum, as `sum(dim, keepdim, dtype=...)` or `sum(axis, dtype, keepdims, initial)`."""
        if not isinstance(keepdim, bool):
            keepdim, dtype = False, either(keepdim, dtype)
        total = ops.sum(self, either(dim, axis), keepdim or keepdims, dtype=dtype)
        return total if initial is None else (total + initial).astype(total.dtype)

    def mean(
        self: Tensor,
        axis: Axes = None,
        keep_dims: bool = False,
        *,
        dim: Axes = None,
        keepdim: bool = False,
        dtype: Type | None = None,
    ) -> Tensor:
        """The mean. `dtype` converts the input first."""
        return ops.mean(self if dtype is None else self.astype(dtype), either(axis, dim), keep_dims or keepdim)

    def all(
        self: Tensor, axis: Axes = None, keep_dims: bool = False, *, dim: Axes = None, keepdim: bool = False
    ) -> Tensor:
        """Whether every element is true."""
        return ops.all(self, either(axis, dim), keep_dims or keepdim)

    def any(
        self: Tensor, axis: Axes = None, keep_dims: bool = False, *, dim: Axes = None, keepdim: bool = False
    ) -> Tensor:
        """Whether some element is true."""
        return ops.any(self, either(axis, dim), keep_dims or keepdim)

    def argmax(
        self: Tensor, axis: int | None = None, keepdims: bool = False, *, dim: int | None = None, keepdim: bool = False
    ) -> Tensor:
        """The Int64 index of the first maximum."""
        return ops.argmax(self, either(axis, dim), keepdims or keepdim)
