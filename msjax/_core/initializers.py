"""Initializers: they fill NumPy arrays on the host, as users' own subclasses do."""

import math
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_choice, check_float, check_int, check_ints, reject
from msjax._core.random import host_generator
from msjax._core.tensor import Tensor


class Initializer:
    """The base of initializers. A subclass defines `_initialize(arr)`, which fills a NumPy array in place.

    Examples:
        >>> class Counting(ms.common.initializer.Initializer):
        ...     def _initialize(self, arr):
        ...         arr.flat = np.arange(arr.size)
        >>> print(nn.Dense(3, 1, weight_init=Counting()).weight.value())
        [[0. 1. 2.]]
    """

    def __init__(self, **kwargs: Any) -> None:
        self._kwargs = kwargs

    def _initialize(self, arr: np.ndarray) -> None:
        raise NotImplementedError(f"{type(self).__name__} must define _initialize(self, arr).")

    def __call__(self, arr: np.ndarray) -> None:
        self._initialize(arr)


def _calculate_fan_in_and_fan_out(shape: Sequence[int]) -> tuple[int, int]:
    if len(shape) < 2:
        raise ValueError(f"Fan-in and fan-out need at least 2 dimensions, but the shape is {tuple(shape)}.")
    window = math.prod(shape[2:])
    return shape[1] * window, shape[0] * window


def _calculate_correct_fan(shape: Sequence[int], mode: str) -> float:
    fan_in, fan_out = _calculate_fan_in_and_fan_out(shape)
    fans = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}
    return fans[check_choice("initializer", "mode", mode.lower(), fans)]


def _calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    linear = ("linear", "sigmoid", *(f"conv{kind}{rank}d" for kind in ("", "_transpose") for rank in (1, 2, 3)))
    slope = 0.01 if param is None else check_float("initializer", "negative_slope", param)
    gains = {"tanh": 5 / 3, "relu": math.sqrt(2), "leaky_relu": math.sqrt(2 / (1 + slope**2))}
    return gains.get(check_choice("initializer", "nonlinearity", nonlinearity, (*linear, *gains)), 1.0)


def _scaled_into(arr: np.ndarray, draw: Callable[..., np.ndarray], *steps: tuple[np.ufunc, float]) -> None:
    """Fill `arr` a piece at a time, which stays in the processor's cache and needs no second array."""
    for piece in np.array_split(arr, max(min(arr.size // 2**16, len(arr)), 1)) if arr.ndim else [arr]:
        values = draw(piece.shape, _drawn_dtype(arr))
        for function, operand in steps:
            values = function(values, operand)
        piece[...] = values


def _normal(arr: np.ndarray, sigma: float, mean: float = 0.0) -> None:
    _scaled_into(arr, host_generator().standard_normal, (np.multiply, sigma), (np.add, mean))


def _uniform(arr: np.ndarray, bound: float) -> None:
    _scaled_into(arr, host_generator().random, (np.multiply, 2), (np.subtract, 1), (np.multiply, bound))


def _truncated_normal(arr: np.ndarray, sigma: float, mean: float, low: float, high: float) -> None:
    from scipy.special import ndtr, ndtri  # slow to import

    quantiles = host_generator().uniform(ndtr((low - mean) / sigma), ndtr((high - mean) / sigma), arr.shape)
    arr[...] = np.clip(ndtri(quantiles) * sigma + mean, low, high)


def _drawn_dtype(arr: np.ndarray) -> Any:
    return np.float64 if arr.dtype == np.float64 else np.float32


def _require_rank(owner: Initializer, arr: np.ndarray, ranks: range) -> None:
    if arr.ndim not in ranks:
        reject(ValueError, type(owner).__name__, "shape", f"of {ranks[0]} to {ranks[-1]} dimensions", arr.shape)


class Constant(Initializer):
    """Fills with `value`.

    Examples:
        >>> print(Tensor(shape=(2,), dtype=ms.float32, init=ms.common.initializer.Constant(7)))
        [7. 7.]
    """

    _is_random_ = False

    def __init__(self, value: Any) -> None:
        super().__init__(value=value)
        self.value = value

    def _initialize(self, arr: np.ndarray) -> None:
        arr[...] = np.asarray(self.value)


class Zero(Initializer):
    """Fills with zeros.

    Examples:
        >>> print(Tensor(shape=(2,), dtype=ms.float32, init=ms.common.initializer.Zero()))
        [0. 0.]
    """

    _is_random_ = False

    def _initialize(self, arr: np.ndarray) -> None:
        arr[...] = 0


class One(Initializer):
    """Fills with ones.

    Examples:
        >>> print(Tensor(shape=(2,), dtype=ms.float32, init=ms.common.initializer.One()))
        [1. 1.]
    """

    _is_random_ = False

    def _initialize(self, arr: np.ndarray) -> None:
        arr[...] = 1


class Uniform(Initializer):
    """Uniform on [-scale, scale].

    Examples:
        >>> weight = nn.Dense(200, 200, ms.common.initializer.Uniform(scale=3)).weight
        >>> round(weight.min().item()), round(weight.max().item())
        (-3, 3)
    """

    def __init__(self, scale: float = 0.07) -> None:
        super().__init__(scale=scale)
        self.scale = scale

    def _initialize(self, arr: np.ndarray) -> None:
        _uniform(arr, float(self.scale))


class Normal(Initializer):
    """Normal, with standard deviation `sigma`.

    Its first argument is the standard deviation, not the mean.

    Examples:
        >>> weight = nn.Dense(200, 200, ms.common.initializer.Normal(sigma=0.5)).weight
        >>> round(weight.std().item(), 1)
        0.5
    """

    def __init__(self, sigma: float = 0.01, mean: float = 0.0) -> None:
        super().__init__(sigma=sigma, mean=mean)
        self.sigma, self.mean = sigma, mean

    def _initialize(self, arr: np.ndarray) -> None:
        _normal(arr, check_float("Normal", "sigma", float(self.sigma), "[0, inf)"), float(self.mean))


class TruncatedNormal(Initializer):
    """Normal, cut to [a, b]. The bounds are absolute values, not multiples of `sigma`.

    Examples:
        >>> weight = nn.Dense(200, 200, ms.common.initializer.TruncatedNormal(1.0)).weight
        >>> round(weight.abs().max().item())
        2
    """

    def __init__(self, sigma: float = 0.01, mean: float = 0.0, a: float = -2.0, b: float = 2.0) -> None:
        super().__init__(sigma=sigma, mean=mean, a=a, b=b)
        if a >= b:
            reject(ValueError, "TruncatedNormal", "a", f"below b = {b}", a)
        self.sigma, self.mean, self.a, self.b = sigma, mean, a, b

    def _initialize(self, arr: np.ndarray) -> None:
        sigma = check_float("TruncatedNormal", "sigma", float(self.sigma), "(0, inf)")
        _truncated_normal(arr, sigma, self.mean, self.a, self.b)


class _Xavier(Initializer):
    def __init__(self, gain: float = 1) -> None:
        super().__init__(gain=gain)
        self.gain = gain

    def _sigma(self, arr: np.ndarray) -> float:
        return self.gain / math.sqrt(_calculate_correct_fan(arr.shape, "fan_avg"))


class XavierUniform(_Xavier):
    """Uniform, with variance 2 gain² / (fan_in + fan_out).

    Args:
        gain: A factor for the values, such as 5/3 before a tanh.

    Examples:
        >>> weight = nn.Dense(300, 300, ms.common.initializer.XavierUniform()).weight
        >>> round(weight.max().item(), 2)  # the root of 6 / (fan_in + fan_out)
        0.1
    """

    def _initialize(self, arr: np.ndarray) -> None:
        _uniform(arr, math.sqrt(3) * self._sigma(arr))


class XavierNormal(_Xavier):
    """Normal, with variance 2 gain² / (fan_in + fan_out)."""

    def _initialize(self, arr: np.ndarray) -> None:
        _normal(arr, self._sigma(arr))


class _He(Initializer):
    def __init__(self, negative_slope: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu") -> None:
        super().__init__(negative_slope=negative_slope, mode=mode, nonlinearity=nonlinearity)
        self.negative_slope, self.mode, self.nonlinearity = negative_slope, mode, nonlinearity

    def _sigma(self, arr: np.ndarray) -> float:
        gain = _calculate_gain(self.nonlinearity, self.negative_slope)
        return gain / math.sqrt(_calculate_correct_fan(arr.shape, self.mode))


class HeUniform(_He):
    """Uniform, with variance gain² / fan, where the gain suits `nonlinearity`.

    Args:
        negative_slope: That of the leaky ReLU which follows the layer. 0 suits a plain ReLU.
        mode: "fan_in" keeps the variance of the forward pass, and "fan_out" that of the backward pass.

    Examples:
        >>> weight = nn.Dense(600, 100, ms.common.initializer.HeUniform()).weight
        >>> round(weight.max().item(), 2)  # the root of 6 / fan_in
        0.1
    """

    def _initialize(self, arr: np.ndarray) -> None:
        _uniform(arr, math.sqrt(3) * self._sigma(arr))


class HeNormal(_He):
    """Normal, with variance gain² / fan, where the gain suits `nonlinearity`.

    Args:
        negative_slope: That of the leaky ReLU which follows the layer. 0 suits a plain ReLU.
        mode: "fan_in" keeps the variance of the forward pass, and "fan_out" that of the backward pass.

    Examples:
        >>> weight = nn.Dense(200, 200, ms.common.initializer.HeNormal()).weight
        >>> round(weight.std().item(), 2)  # the root of 2 / fan_in
        0.1
    """

    def _initialize(self, arr: np.ndarray) -> None:
        _normal(arr, self._sigma(arr))


class VarianceScaling(Initializer):
    """Draws from `distribution` with variance scale / fan."""

    _TRUNCATED_SIGMA = 0.87962566103423978  # of a standard normal cut at ±2

    def __init__(self, scale: float = 1.0, mode: str = "fan_in", distribution: str = "truncated_normal") -> None:
        super().__init__(scale=scale, mode=mode, distribution=distribution)
        owner, distributions = "VarianceScaling", ("uniform", "truncated_normal", "untruncated_normal")
        self.scale = check_float(owner, "scale", scale, "(0, inf)")
        self.mode = check_choice(owner, "mode", mode, ("fan_in", "fan_out", "fan_avg"))
        self.distribution = check_choice(owner, "distribution", distribution, distributions)

    def _initialize(self, arr: np.ndarray) -> None:
        sigma = math.sqrt(self.scale / max(1, _calculate_correct_fan(arr.shape, self.mode)))
        if self.distribution == "uniform":
            _uniform(arr, math.sqrt(3) * sigma)
        elif self.distribution == "untruncated_normal":
            _normal(arr, sigma)
        else:
            uncut = sigma / self._TRUNCATED_SIGMA
            _truncated_normal(arr, uncut, 0, -2 * uncut, 2 * uncut)


class Identity(Initializer):
    """The identity matrix."""

    _is_random_ = False

    def _initialize(self, arr: np.ndarray) -> None:
        _require_rank(self, arr, range(2, 3))
        arr[...] = np.eye(*arr.shape)


class Sparse(Initializer):
    """A normal matrix in which the share `sparsity` of each column is zero."""

    def __init__(self, sparsity: float, sigma: float = 0.01) -> None:
        super().__init__(sparsity=sparsity, sigma=sigma)
        self.sparsity, self.sigma = check_float("Sparse", "sparsity", sparsity, "[0, 1]"), sigma

    def _initialize(self, arr: np.ndarray) -> None:
        _require_rank(self, arr, range(2, 3))
        generator = host_generator()
        arr[...] = generator.normal(0, self.sigma, arr.shape)
        ranks = generator.random(arr.shape).argsort(axis=0)
        arr[ranks < math.ceil(self.sparsity * len(arr))] = 0


class Dirac(Initializer):
    """A convolution weight that passes on as many input channels as it can, in each of `groups`."""

    _is_random_ = False

    def __init__(self, groups: int = 1) -> None:
        super().__init__(groups=groups)
        self.groups = check_int("Dirac", "groups", groups, 1)

    def _initialize(self, arr: np.ndarray) -> None:
        _require_rank(self, arr, range(3, 6))
        if len(arr) % self.groups:
            reject(ValueError, "Dirac", "groups", f"a divisor of {len(arr)}", self.groups)
        arr[...] = 0
        centre = tuple(size // 2 for size in arr.shape[2:])
        arr[(..., *centre)] = np.tile(np.eye(len(arr) // self.groups, arr.shape[1]), (self.groups, 1))


class Orthogonal(Initializer):
    """A random matrix with orthogonal rows or columns of length `gain`. Trailing dimensions count as one."""

    def __init__(self, gain: float = 1.0) -> None:
        super().__init__(gain=gain)
        self.gain = gain

    def _initialize(self, arr: np.ndarray) -> None:
        _require_rank(self, arr, range(2, 33))
        rows, columns = len(arr), arr[0].size
        q, r = np.linalg.qr(host_generator().standard_normal((max(rows, columns), min(rows, columns))))
        q *= np.sign(np.diag(r)) * self.gain
        arr[...] = (q.T if rows < columns else q).reshape(arr.shape)


_NAMED = (Uniform, Normal, TruncatedNormal, XavierUniform, XavierNormal, HeUniform, HeNormal, VarianceScaling)
_BY_NAME: dict[str, type[Initializer]] = {
    **{kind.__name__.lower(): kind for kind in (*_NAMED, Zero, One, Identity, Dirac, Orthogonal)},
    "zeros": Zero,
    "ones": One,
    "he_normal": HeNormal,
    "he_uniform": HeUniform,
    "xavier_normal": XavierNormal,
    "xavier_uniform": XavierUniform,
}


def initializer(
    init: Tensor | Initializer | str | float,
    shape: int | Sequence[int] | None = None,
    dtype: dtypes.Type = dtypes.float32,
) -> Tensor:
    """A Tensor filled by `init`: an `Initializer`, its name such as "he_uniform", a number, or a Tensor of `shape`.

    Examples:
        >>> from msjax.common.initializer import initializer
        >>> print(initializer("ones", (2,)), initializer(0.5, (2,)))
        [1. 1.] [0.5 0.5]
    """
    if isinstance(init, Tensor):
        if shape is not None and init.shape != check_ints("initializer", "shape", shape):
            reject(ValueError, "initializer", "init", f"of shape {shape}", init)
        return init
    if isinstance(init, str):
        name = init.lower() if init.lower() in _BY_NAME else init.lower().replace("_", "")
        init = _BY_NAME[check_choice("initializer", "init", name, _BY_NAME)]()
    elif isinstance(init, numbers.Number):
        init = Constant(init)
    elif not isinstance(init, Initializer):
        reject(TypeError, "initializer", "init", "an Initializer, its name, a number or a Tensor", init)
    return Tensor(shape=check_ints("initializer", "shape", shape, minimum=0), dtype=dtype, init=init)
