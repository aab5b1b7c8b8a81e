"""Discrete distributions."""

import math
from typing import Any

import jax.numpy as jnp

from msjax._core import dtypes
from msjax._core.arguments import check_type, reject
from msjax._core.tensor import Tensor
from msjax.nn.probability._distribution import Distribution
from msjax.ops import _api as ops
from msjax.ops._draws import check_values


def _weighted_log(weight: Tensor, x: Tensor) -> Tensor:
    """weight · log(x). A weight of 0 gives 0, with finite gradients."""
    return weight * ops.log(ops.where(weight == 0, 1, x))


class Bernoulli(Distribution):
    """1 with probability `probs`, and otherwise 0. Its methods call that parameter `probs1`."""

    def __init__(
        self, probs: Any = None, seed: int | None = None, dtype: dtypes.Type = dtypes.int32, name: str = "Bernoulli"
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"probs1": probs}})
        if probs is not None:
            check_values(name, "probs", self.probs, "in [0, 1]", lambda values: (values >= 0) & (values <= 1))

    @property
    def probs(self) -> Tensor | None:
        """The probability of a 1."""
        return self._probs1_value

    def _log_prob(self, value: Tensor, probs: Tensor) -> Tensor:
        eps = float(jnp.finfo(probs.dtype.dtype).eps)
        probs = ops.clip_by_value(probs, eps, 1 - eps)
        return value * ops.log(probs) + (1 - value) * ops.log1p(-probs)

    def _cdf(self, value: Tensor, probs: Tensor) -> Tensor:
        return ops.where(value < 0, 0, ops.where(value < 1, 1 - probs, 1))

    def _kl_loss(self, probs_b: Tensor, probs: Tensor) -> Tensor:
        return _weighted_log(probs, probs / probs_b) + _weighted_log(1 - probs, (1 - probs) / (1 - probs_b))

    def _mean(self, probs: Tensor) -> Tensor:
        return probs

    def _mode(self, probs: Tensor) -> Tensor:
        return (probs > 0.5).astype(self.dtype)

    def _var(self, probs: Tensor) -> Tensor:
        return probs * (1 - probs)

    def _entropy(self, probs: Tensor) -> Tensor:
        return -_weighted_log(probs, probs) - _weighted_log(1 - probs, 1 - probs)

    def _sample(self, shape: tuple[int, ...], probs: Tensor) -> Tensor:
        return ops.rand(shape, seed=self._stream) < probs


def _classes(probs: Tensor) -> Tensor:
    return ops.arange(probs.shape[-1], dtype=dtypes.int32)


class Categorical(Distribution):
    """The class k with probability probs[..., k]."""

    _event_ndim = 1

    def __init__(
        self, probs: Any = None, seed: int | None = None, dtype: dtypes.Type = dtypes.int32, name: str = "Categorical"
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"probs": probs}})
        if self.probs is not None:
            expected = "rows of probabilities that sum to 1"
            if not self.probs.ndim:
                reject(ValueError, name, "probs", expected, probs)
            slack = float(jnp.finfo(self.parameter_type.dtype).eps) * 4 + 1e-5
            check_values(name, "probs", self.probs, expected, lambda p: (p >= 0).all() & (abs(p.sum(-1) - 1) < slack))

    @property
    def probs(self) -> Tensor | None:
        """The probabilities, along the last axis."""
        return self._probs_value

    def _log_prob(self, value: Tensor, probs: Tensor) -> Tensor:
        chosen = _classes(probs) == ops.trunc(value).astype(dtypes.int32)[..., None]
        return ops.where(chosen.any(-1), ops.log(ops.where(chosen, probs, 0).sum(-1)), math.nan)

    def _cdf(self, value: Tensor, probs: Tensor) -> Tensor:
        return ops.where(_classes(probs) <= ops.trunc(value).astype(dtypes.int32)[..., None], probs, 0).sum(-1)

    def _kl_loss(self, probs_b: Tensor, probs: Tensor) -> Tensor:
        probs, probs_b = (p / p.sum(-1, True) for p in (probs, probs_b))
        return (_weighted_log(probs, probs) - _weighted_log(probs, probs_b)).sum(-1).squeeze()

    def _mean(self, probs: Tensor) -> Tensor:
        return (_classes(probs) * probs).sum(-1, True)

    def _mode(self, probs: Tensor) -> Tensor:
        return probs.argmax(-1).astype(self.dtype)

    def _var(self, probs: Tensor) -> Tensor:
        return (ops.square(_classes(probs) - self._mean(probs)) * probs).sum(-1, True)

    def _entropy(self, probs: Tensor) -> Tensor:
        return -_weighted_log(probs, probs).sum(-1).squeeze()

    def _sample(self, shape: tuple[int, ...], probs: Tensor) -> Tensor:
        rows = probs.reshape(-1, probs.shape[-1])
        count = math.prod(shape) // len(rows)
        return ops.multinomial(rows, count, seed=self._stream).T.reshape(shape)

    def _value(self, value: Tensor, name: str = "value") -> Tensor:
        # Half precision cannot tell large classes apart.
        return check_type(self.name, name, value, Tensor) if name == "value" else super()._value(value, name)


class Geometric(Distribution):
    """The number of failures before the first success, which has the probability `probs`, or in methods `probs1`."""

    def __init__(
        self, probs: Any = None, seed: int | None = None, dtype: dtypes.Type = dtypes.int32, name: str = "Geometric"
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"probs1": probs}})
        self.probs = self._probs1_value
        if probs is not None:
            check_values(name, "probs", self.probs, "in (0, 1)", lambda values: (values > 0) & (values < 1))

    def _log_prob(self, value: Tensor, probs: Tensor) -> Tensor:
        return ops.where(value < 0, -math.inf, ops.floor(value) * ops.log1p(-probs) + ops.log(probs))

    def _cdf(self, value: Tensor, probs: Tensor) -> Tensor:
        return -ops.expm1(ops.relu(ops.floor(value) + 1) * ops.log1p(-probs))

    def _kl_loss(self, probs_b: Tensor, probs: Tensor) -> Tensor:
        return ops.log(probs / probs_b) + (1 - probs) / probs * (ops.log1p(-probs) - ops.log1p(-probs_b))

    def _mean(self, probs: Tensor) -> Tensor:
        return (1 - probs) / probs

    def _mode(self, probs: Tensor) -> Tensor:
        return ops.zeros(probs.shape, self.dtype)

    def _var(self, probs: Tensor) -> Tensor:
        return (1 - probs) / ops.square(probs)

    def _entropy(self, probs: Tensor) -> Tensor:
        return -(1 - probs) / probs * ops.log1p(-probs) - ops.log(probs)

    def _sample(self, shape: tuple[int, ...], probs: Tensor) -> Tensor:
        return ops.floor(ops.log(self._open_uniform(shape)) / ops.log1p(-probs))


class Poisson(Distribution):
    """The number of events, of which `rate` are expected."""

    def __init__(
        self, rate: Any = None, seed: int | None = None, dtype: dtypes.Type = dtypes.float32, name: str = "Poisson"
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"rate": rate}})
        self.rate = self._positive("rate")

    def _log_prob(self, value: Tensor, rate: Tensor) -> Tensor:
        count = ops.relu(value)
        return ops.where(value < 0, -math.inf, count * ops.log(rate) - ops.lgamma(count + 1) - rate)

    def _cdf(self, value: Tensor, rate: Tensor) -> Tensor:
        return ops.where(value < 0, 0, ops.igammac(ops.floor(ops.relu(value)) + 1, rate))

    def _mean(self, rate: Tensor) -> Tensor:
        return rate

    _var = _mean

    def _mode(self, rate: Tensor) -> Tensor:
        return ops.floor(rate)

    def _sample(self, shape: tuple[int, ...], rate: Tensor) -> Tensor:
        return ops.random_poisson(Tensor(shape[: len(shape) - rate.ndim], dtypes.int64), rate, self._stream)
