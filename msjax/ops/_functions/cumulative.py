"""Running totals and differences along an axis."""

from msjax._core import dtypes
from msjax._core.arguments import check_float, check_int
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import cumulative as kernels
from msjax.ops._reducing import INT32, INT64, Pair, widened


def cumsum(x: Tensor, axis: int, dtype: dtypes.Type | None = None) -> Tensor:
    """The running sum, in the input's dtype unless `dtype` says otherwise. Booleans give Int32."""
    own = as_tensor(x).dtype
    chosen = dtypes.as_numpy(dtype, dtypes.int32 if own is dtypes.bool_ else own)
    return call(kernels.cumsum, x, axis=check_int("cumsum", "axis", axis), dtype=chosen)


def cumprod(input: Tensor, dim: int, dtype: dtypes.Type | None = None) -> Tensor:
    """The running product. Integers and booleans give Int64, unless `dtype` says otherwise."""
    return call(kernels.cumprod, input, axis=check_int("cumprod", "dim", dim), dtype=widened(input, dtype))


def logcumsumexp(input: Tensor, axis: int) -> Tensor:
    """log(cumsum(exp(input))), without overflow."""
    return call(kernels.logcumsumexp, input, axis=check_int("logcumsumexp", "axis", axis))


def cummax(input: Tensor, axis: int) -> Pair:
    """The running maximum, and the last Int64 index at which it was seen."""
    return call(kernels.running_extreme, input, axis=check_int("cummax", "axis", axis), largest=True, dtype=INT64)


def cummin(input: Tensor, axis: int) -> Pair:
    """The running minimum, and the last Int32 index at which it was seen."""
    return call(kernels.running_extreme, input, axis=check_int("cummin", "axis", axis), largest=False, dtype=INT32)


def diff(x: Tensor, n: int = 1, axis: int = -1, prepend: Tensor | None = None, append: Tensor | None = None) -> Tensor:
    """The `n`-th differences of neighbours, after `prepend` and `append` are joined on."""
    return call(kernels.diff, x, prepend, append, n=check_int("diff", "n", n, 0), axis=check_int("diff", "axis", axis))


def trapz(y: Tensor, x: Tensor | None = None, *, dx: float = 1.0, dim: int = -1) -> Tensor:
    """The integral by the trapezoidal rule, of samples at `x` or `dx` apart."""
    return call(kernels.trapz, y, x, check_float("trapz", "dx", dx), axis=check_int("trapz", "dim", dim))
