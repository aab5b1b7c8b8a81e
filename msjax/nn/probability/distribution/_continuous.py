"""Continuous distributions. Their samples have gradients with respect to the parameters."""

import math
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.tensor import Tensor
from msjax.nn.probability._distribution import Distribution
from msjax.ops import _api as ops
from msjax.ops._draws import check_values

LOG_SQRT_TAU = math.log(math.tau) / 2


class Normal(Distribution):
    """The normal distribution with standard deviation `sd`."""

    def __init__(
        self,
        mean: Any = None,
        sd: Any = None,
        seed: int | None = None,
        dtype: dtypes.Type = dtypes.float32,
        name: str = "Normal",
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"mean": mean, "sd": sd}})
        self._positive("sd")

    @staticmethod
    def _log_prob(value: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return -ops.square((value - mean) / sd) / 2 - ops.log(sd) - LOG_SQRT_TAU

    @staticmethod
    def _cdf(value: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return ops.erfc((mean - value) / (sd * math.sqrt(2))) / 2

    @staticmethod
    def _kl_loss(mean_b: Tensor, sd_b: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        log_ratio = ops.log(sd / sd_b)
        return (ops.square((mean - mean_b) / sd_b) + ops.expm1(2 * log_ratio)) / 2 - log_ratio

    def _mean(self, mean: Tensor, sd: Tensor) -> Tensor:
        return mean

    def _mode(self, mean: Tensor, sd: Tensor) -> Tensor:
        return mean

    def _var(self, mean: Tensor, sd: Tensor) -> Tensor:
        return ops.square(sd)

    def _entropy(self, mean: Tensor, sd: Tensor) -> Tensor:
        return ops.log(sd) + (LOG_SQRT_TAU + 0.5)

    def _sample(self, shape: tuple[int, ...], mean: Tensor, sd: Tensor) -> Tensor:
        return ops.normal(shape, mean, sd, self._stream)


class Uniform(Distribution):
    """The uniform distribution between `low` and `high`."""

    def __init__(
        self,
        low: Any = None,
        high: Any = None,
        seed: int | None = None,
        dtype: dtypes.Type = dtypes.float32,
        name: str = "Uniform",
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"low": low, "high": high}})
        if self.low is not None and self.high is not None:
            check_values(name, "high - low", self.high - self.low, "positive", lambda values: values > 0)

    @property
    def low(self) -> Tensor | None:
        """The lower bound."""
        return self._low_value

    @property
    def high(self) -> Tensor | None:
        """The upper bound."""
        return self._high_value

    def _log_prob(self, value: Tensor, low: Tensor, high: Tensor) -> Tensor:
        return ops.where((low <= value) & (value <= high), -ops.log(high - low), -math.inf)

    def _cdf(self, value: Tensor, low: Tensor, high: Tensor) -> Tensor:
        return ops.clamp((value - low) / (high - low), 0, 1)

    def _kl_loss(self, low_b: Tensor, high_b: Tensor, low: Tensor, high: Tensor) -> Tensor:
        return ops.where((low_b <= low) & (high <= high_b), ops.log((high_b - low_b) / (high - low)), math.inf)

    def _mean(self, low: Tensor, high: Tensor) -> Tensor:
        return (low + high) / 2

    def _var(self, low: Tensor, high: Tensor) -> Tensor:
        return ops.square(high - low) / 12

    def _entropy(self, low: Tensor, high: Tensor) -> Tensor:
        return ops.log(high - low)

    def _sample(self, shape: tuple[int, ...], low: Tensor, high: Tensor) -> Tensor:
        return ops.uniform(shape, low, high, self._stream)


class Gumbel(Distribution):
    """The distribution of maxima, with the mode `loc`."""

    def __init__(
        self, loc: Any, scale: Any, seed: int | None = 0, dtype: dtypes.Type = dtypes.float32, name: str = "Gumbel"
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"loc": loc, "scale": scale}})
        self._positive("scale")

    @property
    def loc(self) -> Tensor:
        """The mode."""
        return self._loc_value

    @property
    def scale(self) -> Tensor:
        """The width."""
        return self._scale_value

    def _log_prob(self, value: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        below = (loc - value) / scale
        return below - ops.exp(below) - ops.log(scale)

    def _cdf(self, value: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return ops.exp(-ops.exp((loc - value) / scale))

    def _kl_loss(self, loc_b: Tensor, scale_b: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        ratio, shift = scale / scale_b, (loc - loc_b) / scale_b
        return ops.expm1(ops.lgamma(ratio + 1) - shift) + shift + (ratio - 1) * np.euler_gamma - ops.log(ratio)

    def _mean(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc + scale * np.euler_gamma

    def _mode(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc

    def _var(self, loc: Tensor, scale: Tensor) -> Tensor:
        return ops.square(scale * math.pi) / 6

    def _entropy(self, loc: Tensor, scale: Tensor) -> Tensor:
        return ops.log(scale) + (np.euler_gamma + 1)

    def _sample(self, shape: tuple[int, ...], loc: Tensor, scale: Tensor) -> Tensor:
        return loc - scale * ops.log(-ops.log(self._open_uniform(shape)))
