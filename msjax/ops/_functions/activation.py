"""Activation functions."""

from msjax._core.arguments import check_choice, check_float, check_int, check_ints, reject
from msjax._core.dispatch import call
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor
from msjax._kernels import activation as kernels
from msjax.ops._functions.elementwise import clip_by_value, neg
from msjax.ops._functions.state import in_place
from msjax.ops._reducing import converted


def delivered(input: Tensor, result: Tensor, inplace: bool) -> Tensor:
    """`result`, or with `inplace` the `input` that it has been written to."""
    return in_place(input, result) if inplace else result


def implicit_axis(input: Tensor, dim: int | None) -> int:
    """`dim`, or else the axis that PyTorch's softmax would take."""
    return int(input.ndim not in (0, 1, 3)) if dim is None else dim


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """max(input, 0). With `inplace` the result is also written to `input`.

    Examples:
        >>> print(ops.relu(Tensor([-1.0, 2.0])))
        [0. 2.]
    """
    return delivered(input, call(kernels.relu, input), inplace)


def sigmoid(input: Tensor) -> Tensor:
    """1 / (1 + exp(-input)).

    Examples:
        >>> print(ops.sigmoid(Tensor([0.0, 2.0])))
        [0.5      0.880797]
    """
    return call(kernels.sigmoid, input)


def softmax(input: Tensor, axis: int = -1, *, dtype: Type | None = None) -> Tensor:
    """exp(input), scaled to sum to 1 along `axis`. `dtype` converts the input first.

    Examples:
        >>> print(ops.softmax(Tensor([[1.0, 1.0]]), axis=-1))
        [[0.5 0.5]]
    """
    return call(kernels.softmax, converted(input, dtype), axis=check_ints("softmax", "axis", axis))


def log_softmax(logits: Tensor, axis: int = -1) -> Tensor:
    """The logarithm of `softmax`, computed stably."""
    return call(kernels.log_softmax, logits, axis=check_ints("log_softmax", "axis", axis))


def softmin(x: Tensor, axis: int = -1, *, dtype: Type | None = None) -> Tensor:
    """softmax(-x)."""
    return softmax(neg(converted(x, dtype)), axis)


def relu6(x: Tensor) -> Tensor:
    """x limited to [0, 6]."""
    return call(kernels.relu6, x)


def selu(input_x: Tensor) -> Tensor:
    """The self-normalising `elu`: alpha is 1.673, and the result is scaled by 1.051."""
    return call(kernels.selu, input_x)


def fast_gelu(x: Tensor) -> Tensor:
    """x · sigmoid(1.702 x), which is close to `gelu`."""
    return call(kernels.fast_gelu, x)


def logsigmoid(x: Tensor) -> Tensor:
    """log(sigmoid(x)), computed stably."""
    return call(kernels.logsigmoid, x)


def silu(input: Tensor) -> Tensor:
    """input · sigmoid(input)."""
    return call(kernels.silu, input)


def mish(x: Tensor) -> Tensor:
    """x · tanh(softplus(x))."""
    return call(kernels.mish, x)


def softsign(x: Tensor) -> Tensor:
    """x / (1 + |x|)."""
    return call(kernels.softsign, x)


def tanhshrink(input: Tensor) -> Tensor:
    """input - tanh(input)."""
    return call(kernels.tanhshrink, input)


def hardsigmoid(input: Tensor) -> Tensor:
    """input / 6 + ½, limited to [0, 1]."""
    return call(kernels.hardsigmoid, input)


def hardswish(input: Tensor) -> Tensor:
    """input · hardsigmoid(input)."""
    return call(kernels.hardswish, input)


def leaky_relu(input: Tensor, alpha: float = 0.2) -> Tensor:
    """`input` where it is positive, and alpha · input elsewhere."""
    return call(kernels.leaky_relu, input, check_float("leaky_relu", "alpha", alpha))


def prelu(input: Tensor, weight: Tensor) -> Tensor:
    """`leaky_relu` whose slope is `weight`: one number, or one for each channel along axis 1."""
    return call(kernels.prelu, input, weight)


def elu(input_x: Tensor, alpha: float = 1.0) -> Tensor:
    """`input_x` where it is positive, and alpha · (exp(input_x) - 1) elsewhere."""
    return call(kernels.elu, input_x, check_float("elu", "alpha", alpha))


def celu(x: Tensor, alpha: float = 1.0) -> Tensor:
    """`x` where it is positive, and alpha · (exp(x / alpha) - 1) elsewhere."""
    if check_float("celu", "alpha", alpha) == 0:
        reject(ValueError, "celu", "alpha", "nonzero", alpha)
    return call(kernels.celu, x, alpha)


def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """`input` times its normal distribution function, which is exact ("none") or approximated by "tanh"."""
    check_choice("gelu", "approximate", approximate, ("none", "tanh"))
    return call(kernels.gelu, input, approximate=approximate == "tanh")


def softplus(input: Tensor, beta: float = 1, threshold: float = 20) -> Tensor:
    """log(1 + exp(beta · input)) / beta, or `input` itself where beta · input exceeds `threshold`."""
    if check_float("softplus", "beta", beta) == 0:
        reject(ValueError, "softplus", "beta", "nonzero", beta)
    return call(kernels.softplus, input, beta, threshold)


def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0) -> Tensor:
    """`input` limited to [min_val, max_val]."""
    bounds = check_float("hardtanh", "min_val", min_val), check_float("hardtanh", "max_val", max_val)
    return clip_by_value(input, *bounds)


def hardshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """0 within `lambd` of 0, and `input` elsewhere."""
    return call(kernels.hardshrink, input, check_float("hardshrink", "lambd", lambd))


def softshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """`input` moved towards 0 by up to `lambd`."""
    return call(
        kernels.softshrink,
        input,
        check_float("softshrink", "lambd", lambd + 0 if isinstance(lambd, bool) else lambd, "[0, inf]"),
    )


def threshold(input: Tensor, thr: float, value: float) -> Tensor:
    """`input` where it exceeds `thr`, and `value` elsewhere."""
    return call(kernels.threshold, input, check_float("threshold", "thr", thr), value)


def glu(x: Tensor, axis: int = -1) -> Tensor:
    """a · sigmoid(b), for the halves a and b of `x` along `axis`."""
    return call(kernels.glu, x, axis=check_int("glu", "axis", axis))


def swiglu(input: Tensor, dim: int = -1) -> Tensor:
    """silu(a) · b, for the halves a and b of `input` along `dim`."""
    return call(kernels.swiglu, input, axis=check_int("swiglu", "dim", dim))


soft_shrink = softshrink
