"""Reduction primitives. The `Reduce` ones take the axes at the call, where `()` means all."""

from collections.abc import Callable
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_axes, check_bool, check_choice, check_int
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import cumulative as scans, reduction as kernels
from msjax._kernels.spec import Axes
from msjax.ops._functions import cumulative as running, reduction
from msjax.ops._primitives.primitive import Primitive
from msjax.ops._reducing import Pair


class _Reduce(Primitive):
    def __init__(self, keep_dims: bool = False) -> None:
        self.keep_dims = check_bool(self.name, "keep_dims", keep_dims)


class ReduceSum(_Reduce):
    """The sum, in the input's dtype. With `skip_mode`, `()` means no axis instead of all.

    A call takes the Tensor, and an axis or a tuple of them. By default it sums over all.

    Args:
        keep_dims: Whether the reduced axes stay, with size 1.

    Examples:
        >>> print(ops.ReduceSum(keep_dims=True)(ops.ones((2, 3)), 1))
        [[3.]
         [3.]]
    """

    def __init__(self, keep_dims: bool = False, skip_mode: bool = False) -> None:
        super().__init__(keep_dims)
        self.skip_mode = check_bool(self.name, "skip_mode", skip_mode)

    def __call__(self, x: Tensor, axis: Axes = ()) -> Tensor:
        if self.skip_mode and not check_axes(self.name, "axis", axis):
            return x
        return reduction.sum(x, axis, self.keep_dims, dtype=getattr(x, "dtype", None))


class ReduceProd(_Reduce):
    """The product, in the input's dtype."""

    def __call__(self, x: Tensor, axis: Axes = ()) -> Tensor:
        return reduction.prod(x, axis, self.keep_dims, as_tensor(x).dtype)


class ReduceMean(_Reduce):
    """`ops.mean` as a primitive.

    A call takes the Tensor, and an axis or a tuple of them. By default it averages over all.

    Args:
        keep_dims: Whether the reduced axes stay, with size 1.

    Examples:
        >>> print(ops.ReduceMean()(Tensor([[1.0, 3.0], [5.0, 9.0]]), 1))
        [2. 7.]
    """

    def __call__(self, x: Tensor, axis: Axes = ()) -> Tensor:
        return reduction.mean(x, axis, self.keep_dims)


class ReduceMax(_Reduce):
    """`ops.amax` as a primitive.

    A call takes the Tensor, and an axis or a tuple of them. By default it reduces all.

    Args:
        keep_dims: Whether the reduced axes stay, with size 1.

    Examples:
        >>> print(ops.ReduceMax()(Tensor([[1.0, 3.0], [5.0, 9.0]]), 0))
        [5. 9.]
    """

    def __call__(self, x: Tensor, axis: Axes = ()) -> Tensor:
        return reduction.amax(x, axis, self.keep_dims)


class ReduceMin(_Reduce):
    """`ops.amin` as a primitive."""

    def __call__(self, x: Tensor, axis: Axes = ()) -> Tensor:
        return reduction.amin(x, axis, self.keep_dims)


class ReduceAll(_Reduce):
    """`ops.all` as a primitive."""

    def __call__(self, input: Tensor, axis: Axes = None) -> Tensor:
        return reduction.all(input, axis, self.keep_dims)


class ReduceAny(_Reduce):
    """`ops.any` as a primitive."""

    def __call__(self, x: Tensor, axis: Axes = ()) -> Tensor:
        return reduction.any(x, axis, self.keep_dims)


class CountNonZero(Primitive):
    """The Int64 number of elements that are not zero."""

    def __init__(self, dims: Axes = None) -> None:
        self.dims = check_axes(self.name, "dims", dims)

    def __call__(self, x: Tensor) -> Tensor:
        return reduction.count_nonzero(x, self.dims, dtype=dtypes.int64)


class _Arg(Primitive):
    def __init__(self, axis: int = -1, output_type: dtypes.Type = dtypes.int32) -> None:
        self.axis = check_int(self.name, "axis", axis)
        self.output_type = check_choice(self.name, "output_type", output_type, (dtypes.int32, dtypes.int64))


class Argmax(_Arg):
    """The index of the first maximum.

    Args:
        axis: The one to search along, by default the last.
        output_type: The dtype of the indices.

    Examples:
        >>> print(ops.Argmax(axis=1)(Tensor([[1.0, 9.0], [7.0, 2.0]])))
        [1 0]
    """

    def __call__(self, input_x: Tensor) -> Tensor:
        return call(kernels.argmax, input_x, axis=self.axis, keepdims=False, dtype=self.output_type.dtype)


class Argmin(_Arg):
    """The index of the first minimum."""

    def __call__(self, x: Tensor) -> Tensor:
        return call(kernels.argmin, x, axis=self.axis, keepdims=False, dtype=self.output_type.dtype)


class _ArgWithValue(_Reduce):
    def __init__(self, axis: int = 0, keep_dims: bool = False) -> None:
        self.axis = check_int(self.name, "axis", axis)
        super().__init__(keep_dims)


class ArgMaxWithValue(_ArgWithValue):
    """`ops.max`, with the index first.

    Args:
        axis: The one to search along.
        keep_dims: Whether the reduced axes stay, with size 1.

    Examples:
        >>> print(*ops.ArgMaxWithValue(axis=1)(Tensor([[1.0, 9.0], [7.0, 2.0]])))
        [1 0] [9. 7.]
    """

    def __call__(self, input: Tensor) -> Pair:
        return reduction.max(input, self.axis, self.keep_dims)[::-1]


class ArgMinWithValue(_ArgWithValue):
    """`ops.min`, with the index first."""

    def __call__(self, input: Tensor) -> Pair:
        return reduction.min(input, self.axis, self.keep_dims)[::-1]


class _Scan(Primitive):
    def __init__(self, exclusive: bool = False, reverse: bool = False) -> None:
        self.exclusive = check_bool(self.name, "exclusive", exclusive)
        self.reverse = check_bool(self.name, "reverse", reverse)

    def _run(self, kernel: Callable[..., Any], x: Tensor, axis: int) -> Tensor:
        axis, dtype = check_int(self.name, "axis", axis), as_tensor(x).dtype.dtype
        return call(kernel, x, axis=axis, dtype=dtype, exclusive=self.exclusive, reverse=self.reverse)


class CumSum(_Scan):
    """The running sum. With `exclusive`, each element is left out of its own."""

    def __call__(self, input: Tensor, axis: int) -> Tensor:
        return self._run(scans.cumsum, input, axis)


class CumProd(_Scan):
    """The running product. With `exclusive`, each element is left out of its own."""

    def __call__(self, x: Tensor, axis: int) -> Tensor:
        return self._run(scans.cumprod, x, axis)


class _RunningExtreme(Primitive):
    def __init__(self, axis: int) -> None:
        self.axis = check_int(self.name, "axis", axis)


class Cummax(_RunningExtreme):
    """`ops.cummax` as a primitive."""

    def __call__(self, input: Tensor) -> Pair:
        return running.cummax(input, self.axis)


class Cummin(_RunningExtreme):
    """`ops.cummin` as a primitive."""

    def __call__(self, input: Tensor) -> Pair:
        return running.cummin(input, self.axis)


class CumulativeLogsumexp(Primitive):
    """The running log-sum-exp along `axis`. With `exclusive`, the empty sum at the start gives the lowest number."""

    def __init__(self, exclusive: bool = False, reverse: bool = False) -> None:
        self.exclusive = check_bool(self.name, "exclusive", exclusive)
        self.reverse = check_bool(self.name, "reverse", reverse)

    def __call__(self, x: Tensor, axis: Tensor | int) -> Tensor:
        axis = check_int(self.name, "axis", axis)
        return call(scans.logcumsumexp, x, axis=axis, exclusive=self.exclusive, reverse=self.reverse)
