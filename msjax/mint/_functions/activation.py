"""Activation functions with PyTorch's arguments and gradients. `inplace` writes the result to the input."""

from msjax._core.arguments import check_float, reject
from msjax._core.dispatch import call
from msjax._core.dtypes import Type
from msjax._core.tensor import Tensor
from msjax._kernels import activation as kernels
from msjax.ops import _api as ops
from msjax.ops._functions.activation import delivered, implicit_axis
from msjax.ops._functions.state import in_place


def softmax(input: Tensor, dim: int | None = None, dtype: Type | None = None) -> Tensor:
    """exp(input), scaled to sum to 1 along `dim`: by default 0 for 0, 1 or 3 dimensions, and otherwise 1."""
    return ops.softmax(input, implicit_axis(input, dim), dtype=dtype)


def log_softmax(input: Tensor, dim: int | None = None, *, dtype: Type | None = None) -> Tensor:
    """The logarithm of `softmax`, computed stably."""
    return ops.log_softmax(input if dtype is None else input.astype(dtype), implicit_axis(input, dim))


def relu_(input: Tensor) -> Tensor:
    """`relu`, in place."""
    return ops.relu(input, True)


def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """`input` limited to [0, 6]."""
    return hardtanh(input, 0, 6, inplace)


def leaky_relu(input: Tensor, negative_slope: float = 0.01) -> Tensor:
    """`input` where it is positive, and negative_slope · input elsewhere."""
    return call(kernels.rectify, input, check_float("leaky_relu", "negative_slope", negative_slope))


def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """`input` where it is positive, and alpha · (exp(input) - 1) elsewhere."""
    return delivered(input, ops.elu(input, alpha), inplace)


def elu_(input: Tensor, alpha: float = 1.0) -> Tensor:
    """`elu`, in place."""
    return elu(input, alpha, True)


def selu(input: Tensor) -> Tensor:
    """The self-normalising `elu`."""
    return ops.selu(input)


def gelu(input: Tensor, *, approximate: str = "none") -> Tensor:
    """`input` times its normal distribution function, which is exact ("none") or approximated by "tanh"."""
    return ops.gelu(input, approximate)


def glu(input: Tensor, dim: int = -1) -> Tensor:
    """a · sigmoid(b), for the halves a and b of `input` along `dim`."""
    return ops.glu(input, dim)


def logsigmoid(input: Tensor) -> Tensor:
    """log(sigmoid(input)), computed stably."""
    return ops.logsigmoid(input)


def mish(input: Tensor) -> Tensor:
    """input · tanh(softplus(input))."""
    return ops.mish(input)


def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """input · sigmoid(input)."""
    return delivered(input, ops.silu(input), inplace)


def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Tensor:
    """`input` limited to [min_val, max_val]. The gradient on an edge is 0."""
    if check_float("hardtanh", "min_val", min_val) > check_float("hardtanh", "max_val", max_val):
        reject(ValueError, "hardtanh", "max_val", f"at least 'min_val', {min_val}", max_val)
    return delivered(input, call(kernels.strict_clamp, input, min_val, max_val), inplace)


def hardtanh_(input: Tensor, min_val: float = -1.0, max_val: float = 1.0) -> Tensor:
    """`hardtanh`, in place."""
    return hardtanh(input, min_val, max_val, True)


def threshold(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    """`input` where it exceeds `threshold`, and `value` elsewhere."""
    return delivered(input, ops.threshold(input, threshold, value), inplace)


def threshold_(input: Tensor, threshold: float, value: float) -> Tensor:
    """`threshold`, in place."""
    return in_place(input, ops.threshold(input, threshold, value))
