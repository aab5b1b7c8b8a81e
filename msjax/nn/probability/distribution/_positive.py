"""Continuous distributions of positive numbers."""

import math
from typing import Any

from msjax._core import dtypes
from msjax._core.tensor import Tensor
from msjax._kernels import random as kernels
from msjax.nn.probability._distribution import Distribution
from msjax.nn.probability.distribution._continuous import LOG_SQRT_TAU, Normal
from msjax.ops import _api as ops
from msjax.ops._draws import draw


def _gamma_draws(distribution: Distribution, shape: tuple[int, ...], concentration: Tensor) -> Tensor:
    """Samples of the gamma distribution with rate 1."""
    return draw(distribution.name, kernels.gamma, distribution._stream, shape, concentration.dtype, concentration, 1.0)


class Exponential(Distribution):
    """The time until an event that happens at this `rate`."""

    def __init__(
        self, rate: Any = None, seed: int | None = None, dtype: dtypes.Type = dtypes.float32, name: str = "Exponential"
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"rate": rate}})
        self.rate = self._positive("rate")

    def _log_prob(self, value: Tensor, rate: Tensor) -> Tensor:
        return ops.where(value < 0, -math.inf, ops.log(rate) - rate * value)

    def _cdf(self, value: Tensor, rate: Tensor) -> Tensor:
        return -ops.expm1(-rate * ops.relu(value))

    def _log_survival(self, value: Tensor, rate: Tensor) -> Tensor:
        return -rate * ops.relu(value)

    def _kl_loss(self, rate_b: Tensor, rate: Tensor) -> Tensor:
        return ops.log(rate / rate_b) + rate_b / rate - 1

    def _mean(self, rate: Tensor) -> Tensor:
        return 1 / rate

    def _mode(self, rate: Tensor) -> Tensor:
        return ops.zeros_like(rate)

    def _var(self, rate: Tensor) -> Tensor:
        return 1 / ops.square(rate)

    def _entropy(self, rate: Tensor) -> Tensor:
        return 1 - ops.log(rate)

    def _sample(self, shape: tuple[int, ...], rate: Tensor) -> Tensor:
        return -ops.log(self._open_uniform(shape)) / rate


class Gamma(Distribution):
    """The gamma distribution, whose mean is concentration / rate."""

    def __init__(
        self,
        concentration: Any = None,
        rate: Any = None,
        seed: int | None = None,
        dtype: dtypes.Type = dtypes.float32,
        name: str = "Gamma",
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"concentration": concentration, "rate": rate}})
        self.concentration, self.rate = self._positive("concentration"), self._positive("rate")

    def _log_prob(self, value: Tensor, k: Tensor, rate: Tensor) -> Tensor:
        return ops.xlogy(k - 1, value) - rate * value - ops.lgamma(k) + k * ops.log(rate)

    def _cdf(self, value: Tensor, k: Tensor, rate: Tensor) -> Tensor:
        return ops.igamma(k, rate * ops.relu(value))

    def _kl_loss(self, k_b: Tensor, rate_b: Tensor, k: Tensor, rate: Tensor) -> Tensor:
        of_shapes = (k - k_b) * ops.digamma(k) + ops.lgamma(k_b) - ops.lgamma(k)
        return of_shapes + k_b * ops.log(rate / rate_b) + k * (rate_b / rate - 1)

    def _mean(self, k: Tensor, rate: Tensor) -> Tensor:
        return k / rate

    def _mode(self, k: Tensor, rate: Tensor) -> Tensor:
        return ops.where(k > 1, (k - 1) / rate, math.nan)

    def _var(self, k: Tensor, rate: Tensor) -> Tensor:
        return k / ops.square(rate)

    def _entropy(self, k: Tensor, rate: Tensor) -> Tensor:
        return k - ops.log(rate) + ops.lgamma(k) + (1 - k) * ops.digamma(k)

    def _sample(self, shape: tuple[int, ...], k: Tensor, rate: Tensor) -> Tensor:
        return _gamma_draws(self, shape, k) / rate


def _log_beta(a: Tensor, b: Tensor) -> Tensor:
    return ops.lgamma(a) + ops.lgamma(b) - ops.lgamma(a + b)


class Beta(Distribution):
    """The beta distribution, whose mean is concentration1 / (concentration1 + concentration0)."""

    def __init__(
        self,
        concentration1: Any = None,
        concentration0: Any = None,
        seed: int | None = None,
        dtype: dtypes.Type = dtypes.float32,
        name: str = "Beta",
    ) -> None:
        given = {"concentration1": concentration1, "concentration0": concentration0}
        super().__init__(seed, dtype, name, {"param_dict": given})
        self.concentration1, self.concentration0 = map(self._positive, given)

    def _log_prob(self, value: Tensor, a: Tensor, b: Tensor) -> Tensor:
        return ops.xlogy(a - 1, value) + ops.xlogy(b - 1, 1 - value) - _log_beta(a, b)

    def _kl_loss(self, a_b: Tensor, b_b: Tensor, a: Tensor, b: Tensor) -> Tensor:
        slopes = (a - a_b) * ops.digamma(a) + (b - b_b) * ops.digamma(b) - (a + b - a_b - b_b) * ops.digamma(a + b)
        return _log_beta(a_b, b_b) - _log_beta(a, b) + slopes

    def _mean(self, a: Tensor, b: Tensor) -> Tensor:
        return a / (a + b)

    def _mode(self, a: Tensor, b: Tensor) -> Tensor:
        return ops.where((a > 1) & (b > 1), (a - 1) / (a + b - 2), math.nan)

    def _var(self, a: Tensor, b: Tensor) -> Tensor:
        return a * b / (ops.square(a + b) * (a + b + 1))

    def _entropy(self, a: Tensor, b: Tensor) -> Tensor:
        return -self._kl_loss(ops.ones_like(a), ops.ones_like(b), a, b)  # from the uniform distribution

    def _sample(self, shape: tuple[int, ...], a: Tensor, b: Tensor) -> Tensor:
        first = _gamma_draws(self, shape, a)
        return first / (first + _gamma_draws(self, shape, b))


class LogNormal(Distribution):
    """The distribution whose logarithm is normal, with the mean `loc` and the standard deviation `scale`."""

    def __init__(
        self,
        loc: Any = None,
        scale: Any = None,
        seed: int | None = 0,
        dtype: dtypes.Type = dtypes.float32,
        name: str = "LogNormal",
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"loc": loc, "scale": scale}})
        self.loc, self.scale = self._loc_value, self._positive("scale")

    def _log_prob(self, value: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return Normal._log_prob(ops.log(value), loc, scale) - ops.log(value)

    def _cdf(self, value: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return Normal._cdf(ops.log(ops.relu(value)), loc, scale)

    _kl_loss = staticmethod(Normal._kl_loss)

    def _mean(self, loc: Tensor, scale: Tensor) -> Tensor:
        return ops.exp(loc + ops.square(scale) / 2)

    def _mode(self, loc: Tensor, scale: Tensor) -> Tensor:
        return ops.exp(loc - ops.square(scale))

    def _var(self, loc: Tensor, scale: Tensor) -> Tensor:
        return ops.expm1(ops.square(scale)) * ops.exp(2 * loc + ops.square(scale))

    def _entropy(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc + ops.log(scale) + (LOG_SQRT_TAU + 0.5)

    def _sample(self, shape: tuple[int, ...], loc: Tensor, scale: Tensor) -> Tensor:
        return ops.exp(ops.normal(shape, loc, scale, self._stream))


class HalfNormal(Distribution):
    """Twice the normal density, for values that are not negative. As in MindSpore, that is so whatever the `mean`."""

    def __init__(
        self,
        mean: Any = None,
        sd: Any = None,
        seed: int | None = None,
        dtype: dtypes.Type = dtypes.float32,
        name: str = "HalfNormal",
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"mean": mean, "sd": sd}})
        self._positive("sd")

    def _log_prob(self, value: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return ops.where(value < 0, -math.inf, Normal._log_prob(value, mean, sd) + math.log(2))
