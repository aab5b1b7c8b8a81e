"""Primitives for moments, histograms, norms and distances."""

from collections.abc import Sequence

from msjax._core import dtypes
from msjax._core.arguments import (
    check_axes,
    check_bool,
    check_choice,
    check_float,
    check_int,
    check_ints,
    check_type,
    reject,
)
from msjax._core.checks import check_indices
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import norms as norm_kernels, sparse, statistics as kernels
from msjax._kernels.spec import Axes
from msjax.ops._functions import norms, statistics
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._reducing import Pair


class ReduceStd(Primitive):
    """The standard deviation and the mean."""

    def __init__(self, axis: Axes = (), unbiased: bool = True, keep_dims: bool = False) -> None:
        self.axis = check_axes(self.name, "axis", axis)
        self.unbiased = check_bool(self.name, "unbiased", unbiased)
        self.keep_dims = check_bool(self.name, "keep_dims", keep_dims)

    def __call__(self, x: Tensor) -> Pair:
        return statistics.std_mean(x, self.axis, self.unbiased, self.keep_dims)


class Median(Primitive):
    """`ops.median` as a primitive. With `global_median`, of the flattened input."""

    def __init__(
        self, global_median: bool = False, axis: int = 0, keep_dims: bool = False, ignore_nan: bool = False
    ) -> None:
        self.global_median = check_bool(self.name, "global_median", global_median)
        self.axis = check_int(self.name, "axis", axis)
        self.keep_dims = check_bool(self.name, "keep_dims", keep_dims)
        self.ignore_nan = check_bool(self.name, "ignore_nan", ignore_nan)

    def __call__(self, x: Tensor) -> Pair:
        median = statistics.nanmedian if self.ignore_nan else statistics.median
        return median(x, None if self.global_median else self.axis, self.keep_dims)


class Bincount(PlainPrimitive):
    """The sum of the weights of each integer below `size`."""

    def __call__(self, array: Tensor, size: Tensor | int, weights: Tensor) -> Tensor:
        check_indices(self.name, "array", array, 0, 2**31, ValueError)
        length = check_int(self.name, "size", size, 0)
        return call(
            kernels.bincount, array, weights if weights.size else None, length=length, dtype=weights.dtype.dtype
        )


class Histogram(Primitive):
    """`ops.histc` as a primitive."""

    def __init__(self, bins: int = 100, min: float = 0.0, max: float = 0.0) -> None:
        self.bins, self.min, self.max = check_int(self.name, "bins", bins, 1), min, max

    def __call__(self, x: Tensor) -> Tensor:
        return statistics.histc(x, self.bins, self.min, self.max)


class HistogramFixedWidth(Primitive):
    """The Int32 counts in `nbins` equal bins across `range`. The outermost bins take what lies beyond it."""

    def __init__(self, nbins: int, dtype: str = "int32") -> None:
        self.nbins = check_int(self.name, "nbins", nbins, 1)
        self.dtype = check_choice(self.name, "dtype", dtype, ("int32",))

    def __call__(self, x: Tensor, range: Tensor) -> Tensor:
        return call(kernels.histogram_fixed_width, x, as_tensor(range), bins=self.nbins)


class LpNorm(Primitive):
    """The `p`-norm, but at least `epsilon`."""

    def __init__(self, axis: Axes, p: int = 2, keep_dims: bool = False, epsilon: float = 1e-12) -> None:
        self.axis = check_axes(self.name, "axis", axis)
        self.p = check_float(self.name, "p", p)
        self.keep_dims = check_bool(self.name, "keep_dims", keep_dims)
        self.epsilon = check_float(self.name, "epsilon", epsilon, "[0, inf]")

    def __call__(self, input: Tensor) -> Tensor:
        return call(norm_kernels.lp_norm, input, self.epsilon, axis=self.axis, keepdims=self.keep_dims, p=self.p)


class L2Normalize(Primitive):
    """x / √max(Σx², epsilon) along `axis`.

    Examples:
        >>> print(ops.L2Normalize()(Tensor([3.0, 4.0])))
        [0.6 0.8]
    """

    def __init__(self, axis: Axes = 0, epsilon: float = 1e-4) -> None:
        self.axis = check_axes(self.name, "axis", axis)
        self.epsilon = check_float(self.name, "epsilon", epsilon, "[0, inf]")

    def __call__(self, x: Tensor) -> Tensor:
        return call(norm_kernels.normalize, x, self.epsilon**0.5, axis=self.axis, p=2)


class L2Loss(PlainPrimitive):
    """Half the sum of squares."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return call(norm_kernels.sum_of_squares, input_x, scale=0.5)


class SquareSumAll(PlainPrimitive):
    """The sum of squares of each of two Tensors."""

    def __call__(self, x: Tensor, y: Tensor) -> Pair:
        if check_type(self.name, "x", x, Tensor).dtype is not check_type(self.name, "y", y, Tensor).dtype:
            reject(TypeError, self.name, "y", f"of the dtype of 'x', {x.dtype}", y)
        if x.shape != y.shape:
            reject(ValueError, self.name, "y", f"of the shape of 'x', {x.shape}", y)
        return call(norm_kernels.sum_of_squares, x), call(norm_kernels.sum_of_squares, y)


class Renorm(Primitive):
    """`ops.renorm` as a primitive."""

    def __init__(self, p: float, dim: int, maxnorm: float) -> None:
        self.p, self.dim, self.maxnorm = p, check_int(self.name, "dim", dim), maxnorm

    def __call__(self, x: Tensor) -> Tensor:
        return norms.renorm(x, self.p, self.dim, self.maxnorm)


class _Distance(Primitive):
    def __init__(self, p: float = 2.0) -> None:
        self.p = check_float(self.name, "p", p, "[0, inf]")


class Cdist(_Distance):
    """`ops.cdist` as a primitive."""

    def __call__(self, x1: Tensor, x2: Tensor) -> Tensor:
        return norms.cdist(x1, x2, self.p)


class Pdist(_Distance):
    """`ops.pdist` as a primitive."""

    def __call__(self, x: Tensor) -> Tensor:
        return norms.pdist(x, self.p)


class EuclideanNorm(Primitive):
    """The root of the sum of squared magnitudes over `axes`, in the input's dtype."""

    def __init__(self, keep_dims: bool = False) -> None:
        self.keep_dims = check_bool(self.name, "keep_dims", keep_dims)

    def __call__(self, x: Tensor, axes: Tensor | Sequence[int]) -> Tensor:
        magnitudes = abs(x) if dtypes.is_inexact(x.dtype.dtype) else x.astype(dtypes.float64)
        return norms.vector_norm(magnitudes, 2, check_ints(self.name, "axes", axes), self.keep_dims).astype(x.dtype)


class Quantile(Primitive):
    """`ops.quantile`, or with `ignore_nan` `ops.nanquantile`, as a primitive."""

    def __init__(self, dim: int | None = None, keep_dims: bool = False, ignore_nan: bool = False) -> None:
        self.dim = None if dim is None else check_int(self.name, "dim", dim)
        self.keep_dims = check_bool(self.name, "keep_dims", keep_dims)
        self.ignore_nan = check_bool(self.name, "ignore_nan", ignore_nan)

    def __call__(self, input: Tensor, q: Tensor | float) -> Tensor:
        return (statistics.nanquantile if self.ignore_nan else statistics.quantile)(input, q, self.dim, self.keep_dims)


class ConfusionMatrix(Primitive):
    """The sum of the `weights` of the samples with each label, by row, and each prediction, by column."""

    def __init__(self, num_classes: int, dtype: str = "int32") -> None:
        self.num_classes, self.dtype = check_int(self.name, "num_classes", num_classes, 1), dtype

    def __call__(self, labels: Tensor, predictions: Tensor, weights: Tensor | None = None) -> Tensor:
        for name, classes in (("labels", labels), ("predictions", predictions)):
            check_indices(self.name, name, classes, 0, self.num_classes, ValueError)
        counts = (labels * 0 + 1 if weights is None else weights).astype(self.dtype)
        cells = labels.astype(dtypes.int32) * self.num_classes + predictions.astype(dtypes.int32)
        return call(sparse.sum_by, counts, cells, count=self.num_classes**2).reshape(self.num_classes, -1)
