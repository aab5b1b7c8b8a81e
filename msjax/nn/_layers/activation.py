"""Activation layers. A setting with a private copy is fixed when the layer is built, as it is in MindSpore."""

from collections.abc import Callable

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_float, check_int, check_type, reject
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax.nn._cell import Cell
from msjax.ops import _api as ops
from msjax.ops._functions.activation import implicit_axis

Activation = str | Callable[[Tensor], Tensor] | None


class ReLU(Cell):
    """max(x, 0).

    Examples:
        >>> print(nn.ReLU()(Tensor([-1.0, 2.0])))
        [0. 2.]
    """

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input: Tensor) -> Tensor:
        return ops.relu(input)


class Sigmoid(Cell):
    """1 / (1 + exp(-x)).

    Examples:
        >>> print(nn.Sigmoid()(Tensor([0.0, 2.0])))
        [0.5      0.880797]
    """

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input: Tensor) -> Tensor:
        return ops.sigmoid(input)


class Tanh(Cell):
    """The hyperbolic tangent.

    Examples:
        >>> print(nn.Tanh()(Tensor([0.0, 1.0])))
        [0.        0.7615942]
    """

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input: Tensor) -> Tensor:
        return ops.tanh(input)


class Softmax(Cell):
    """exp(x), scaled to sum to 1 along `axis`.

    Examples:
        >>> print(nn.Softmax(axis=-1)(Tensor([[1.0, 1.0]])))
        [[0.5 0.5]]
    """

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = self._axis = axis

    def construct(self, input: Tensor) -> Tensor:
        return ops.softmax(input, self._axis)


class LogSoftmax(Cell):
    """The logarithm of `Softmax`, computed stably.

    Args:
        axis: The one along which the exponentials of the result add up to 1.

    Examples:
        >>> print(nn.LogSoftmax()(Tensor([[1.0, 1.0]])))
        [[-0.6931472 -0.6931472]]
    """

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = self._axis = axis

    def construct(self, x: Tensor) -> Tensor:
        return ops.log_softmax(x, self._axis)


class Softmin(Cell):
    """softmax(-x)."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = axis

    def construct(self, x: Tensor) -> Tensor:
        return ops.softmin(x, self.axis)


class Softmax2d(Cell):
    """`Softmax` over the channels of (N, C, H, W) or (C, H, W)."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, x: Tensor) -> Tensor:
        if x.ndim not in (3, 4):
            reject(ValueError, self.cls_name, "x", "3-d or 4-d", x)
        return ops.softmax(x, -3)


class ReLU6(Cell):
    """x limited to [0, 6].

    Examples:
        >>> print(nn.ReLU6()(Tensor([-1.0, 2.0, 9.0])))
        [0. 2. 6.]
    """

    def __init__(self) -> None:
        super().__init__()

    def construct(self, x: Tensor) -> Tensor:
        return ops.relu6(x)


class SeLU(Cell):
    """The self-normalising `ELU`."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.selu(input_x)


class FastGelu(Cell):
    """x · sigmoid(1.702 x)."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, x: Tensor) -> Tensor:
        return ops.fast_gelu(x)


class LogSigmoid(Cell):
    """log(sigmoid(x))."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.logsigmoid(input_x)


class SiLU(Cell):
    """x · sigmoid(x)."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, x: Tensor) -> Tensor:
        return ops.silu(x)


class Mish(Cell):
    """x · tanh(softplus(x))."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.mish(input_x)


class Softsign(Cell):
    """x / (1 + |x|)."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, x: Tensor) -> Tensor:
        return ops.softsign(x)


class Tanhshrink(Cell):
    """x - tanh(x)."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, x: Tensor) -> Tensor:
        return ops.tanhshrink(x)


class HSigmoid(Cell):
    """x / 6 + ½, limited to [0, 1]."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input: Tensor) -> Tensor:
        return ops.hardsigmoid(input)


class HSwish(Cell):
    """x · hardsigmoid(x)."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, input: Tensor) -> Tensor:
        return ops.hardswish(input)


class LeakyReLU(Cell):
    """x where it is positive, and alpha · x elsewhere.

    The default slope is 0.2, where PyTorch's is 0.01.

    Examples:
        >>> print(nn.LeakyReLU()(Tensor([-1.0, 2.0])))
        [-0.2  2. ]
    """

    def __init__(self, alpha: float = 0.2) -> None:
        super().__init__()
        self.alpha = check_float(self.cls_name, "alpha", alpha)

    def construct(self, x: Tensor) -> Tensor:
        return ops.leaky_relu(x, self.alpha)


class ELU(Cell):
    """x where it is positive, and alpha · (exp(x) - 1) elsewhere.

    Examples:
        >>> print(nn.ELU()(Tensor([-1.0, 2.0])))
        [-0.63212055  2.        ]
    """

    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self.alpha = self._alpha = check_float(self.cls_name, "alpha", alpha)

    def construct(self, x: Tensor) -> Tensor:
        return ops.elu(x, self._alpha)


class CELU(Cell):
    """x where it is positive, and alpha · (exp(x / alpha) - 1) elsewhere."""

    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self.alpha = self._alpha = check_float(self.cls_name, "alpha", alpha)

    def construct(self, x: Tensor) -> Tensor:
        return ops.celu(x, self._alpha)


class HShrink(Cell):
    """0 within `lambd` of 0, and x elsewhere."""

    def __init__(self, lambd: float = 0.5) -> None:
        super().__init__()
        self.lambd = self._lambd = check_float(self.cls_name, "lambd", lambd)

    def construct(self, input: Tensor) -> Tensor:
        return ops.hardshrink(input, self._lambd)


class SoftShrink(Cell):
    """x moved towards 0 by up to `lambd`."""

    def __init__(self, lambd: float = 0.5) -> None:
        super().__init__()
        self.lambd = self._lambd = check_float(self.cls_name, "lambd", lambd)

    def construct(self, input: Tensor) -> Tensor:
        return ops.softshrink(input, self._lambd)


class GELU(Cell):
    """x times its normal distribution function. Unlike `ops.gelu`, it uses the tanh approximation by default.

    Args:
        approximate: Use the formula with tanh. `False` gives PyTorch's default.

    Examples:
        >>> print(nn.GELU(approximate=False)(Tensor([-1.0, 2.0])))
        [-0.15865527  1.9544997 ]
    """

    def __init__(self, approximate: bool = True) -> None:
        super().__init__()
        self.approximate = "tanh" if check_bool(self.cls_name, "approximate", approximate) else "none"

    def construct(self, x: Tensor) -> Tensor:
        return ops.gelu(x, self.approximate)


class GLU(Cell):
    """a · sigmoid(b), for the halves a and b of x along `axis`."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.dim = self._dim = check_int(self.cls_name, "axis", axis)

    def construct(self, x: Tensor) -> Tensor:
        return ops.glu(x, self._dim)


class Hardtanh(Cell):
    """x limited to [min_val, max_val]."""

    def __init__(self, min_val: float = -1.0, max_val: float = 1.0) -> None:
        super().__init__()
        self.min_val = check_float(self.cls_name, "min_val", min_val)
        self.max_val = check_float(self.cls_name, "max_val", max_val, f"({min_val}, inf]")

    def construct(self, x: Tensor) -> Tensor:
        return ops.hardtanh(x, self.min_val, self.max_val)


class Threshold(Cell):
    """x where it exceeds `threshold`, and `value` elsewhere."""

    def __init__(self, threshold: float, value: float) -> None:
        super().__init__()
        self.threshold = check_float(self.cls_name, "threshold", threshold)
        self.value = check_float(self.cls_name, "value", value)

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.threshold(input_x, self.threshold, self.value)


class RReLU(Cell):
    """`LeakyReLU` with slopes drawn uniformly from [lower, upper]. As in MindSpore, it draws in evaluation too."""

    def __init__(self, lower: float = 1 / 8, upper: float = 1 / 3) -> None:
        super().__init__()
        self.lower = check_float(self.cls_name, "lower", lower)
        self.upper = check_float(self.cls_name, "upper", upper, f"[{lower}, inf]")

    def construct(self, x: Tensor) -> Tensor:
        return ops.rrelu(x, self.lower, self.upper)


class PReLU(Cell):
    """`LeakyReLU` with a learned slope for each channel along axis 1. `w` gives the initial slope or slopes.

    Examples:
        >>> print(nn.PReLU(channel=2, w=[0.5, 0.25])(Tensor([[-1.0, -1.0]])))
        [[-0.5  -0.25]]
    """

    def __init__(self, channel: int = 1, w: float | list[float] | Tensor = 0.25) -> None:
        super().__init__()
        check_int(self.cls_name, "channel", channel, 1)
        if isinstance(w, float | np.floating):
            w = [float(w)] * channel
        slopes = Tensor(w, dtypes.float32) if isinstance(w, list) else check_type(self.cls_name, "w", w, Tensor)
        if slopes.shape != (channel,) or not slopes.dtype.is_floating_point:
            reject(ValueError, self.cls_name, "w", f"a float or {channel} floats", w)
        self.w = Parameter(slopes, name="a")

    def construct(self, x: Tensor) -> Tensor:
        return ops.prelu(x, self.w)


class PReLUExt(Cell):
    """`PReLU` with PyTorch's arguments and parameter name."""

    def __init__(self, num_parameters: int = 1, init: float = 0.25, dtype: dtypes.Type | None = None) -> None:
        super().__init__()
        slopes = [float(init)] * check_int(self.cls_name, "num_parameters", num_parameters, 1)
        self.weight = Parameter(Tensor(slopes, dtype), name="weight")

    def construct(self, input: Tensor) -> Tensor:
        return ops.prelu(input, self.weight)


class LogSoftmaxExt(Cell):
    """`LogSoftmax` with PyTorch's argument and default axis."""

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def construct(self, x: Tensor) -> Tensor:
        return ops.log_softmax(x, implicit_axis(x, self.dim))


_BY_NAME: dict[str, Callable[..., Cell]] = {
    "elu": ELU,
    "fast_gelu": FastGelu,
    "gelu": GELU,
    "hardtanh": Hardtanh,
    "hshrink": HShrink,
    "hsigmoid": HSigmoid,
    "hswish": HSwish,
    "leakyrelu": LeakyReLU,
    "logsigmoid": LogSigmoid,
    "logsoftmax": LogSoftmax,
    "logsoftmaxExt": LogSoftmaxExt,
    "mish": Mish,
    "prelu": PReLU,
    "preluExt": PReLUExt,
    "relu": ReLU,
    "relu6": ReLU6,
    "rrelu": RReLU,
    "sigmoid": Sigmoid,
    "silu": SiLU,
    "softmax": Softmax,
    "softmax2d": Softmax2d,
    "softmin": Softmin,
    "softshrink": SoftShrink,
    "softsign": Softsign,
    "tanh": Tanh,
    "tanhshrink": Tanhshrink,
    "threshold": Threshold,
}


def get_activation(name: str | None, prim_name: str | None = None) -> Cell | None:
    """The activation layer with this lower-case name, or `None` for `None`. Errors name `prim_name`.

    Examples:
        >>> type(nn.get_activation("relu")).__name__
        'ReLU'
    """
    if name is not None and name not in _BY_NAME:
        reject(KeyError, prim_name or "get_activation", "name", f"one of {list(_BY_NAME)}", name)
    return None if name is None else _BY_NAME[name]()


def as_activation(owner: str, activation: Activation, alpha: float = 0.2) -> Callable[[Tensor], Tensor] | None:
    """A layer's `activation` argument as something to call. `alpha` is the slope of "leakyrelu"."""
    if activation is None or isinstance(activation, str):
        return LeakyReLU(alpha) if activation == "leakyrelu" else get_activation(activation, owner)
    return check_type(owner, "activation", activation, Cell, ops.Primitive)
