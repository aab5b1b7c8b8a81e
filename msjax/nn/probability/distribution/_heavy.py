"""Symmetric distributions with heavier tails than the normal one."""

import math
from typing import Any

from msjax._core import dtypes
from msjax._core.tensor import Tensor
from msjax.nn.probability._distribution import Distribution
from msjax.ops import _api as ops


class Cauchy(Distribution):
    """The Cauchy distribution around `loc`. It has no mean and no variance."""

    def __init__(
        self,
        loc: Any = None,
        scale: Any = None,
        seed: int | None = None,
        dtype: dtypes.Type = dtypes.float32,
        name: str = "Cauchy",
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"loc": loc, "scale": scale}})
        self.loc, self.scale = self._loc_value, self._positive("scale")

    def _log_prob(self, value: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return -ops.log1p(ops.square((value - loc) / scale)) - ops.log(math.pi * scale)

    def _cdf(self, value: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return ops.atan((value - loc) / scale) / math.pi + 0.5

    def _kl_loss(self, loc_b: Tensor, scale_b: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return ops.log((ops.square(scale + scale_b) + ops.square(loc - loc_b)) / (4 * scale * scale_b))

    def _mode(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc

    def _entropy(self, loc: Tensor, scale: Tensor) -> Tensor:
        return ops.log(4 * math.pi * scale)

    def _sample(self, shape: tuple[int, ...], loc: Tensor, scale: Tensor) -> Tensor:
        return loc + scale * ops.tan(math.pi * (self._open_uniform(shape) - 0.5))


class Logistic(Distribution):
    """The distribution whose cdf is the sigmoid of (x - loc) / scale."""

    def __init__(
        self,
        loc: Any = None,
        scale: Any = None,
        seed: int | None = None,
        dtype: dtypes.Type = dtypes.float32,
        name: str = "Logistic",
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"loc": loc, "scale": scale}})
        self.loc, self.scale = self._loc_value, self._positive("scale")

    def _log_prob(self, value: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        standard = (value - loc) / scale
        return ops.logsigmoid(standard) + ops.logsigmoid(-standard) - ops.log(scale)

    def _cdf(self, value: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return ops.sigmoid((value - loc) / scale)

    def _log_survival(self, value: Tensor, loc: Tensor, scale: Tensor) -> Tensor:
        return ops.logsigmoid((loc - value) / scale)

    def _mean(self, loc: Tensor, scale: Tensor) -> Tensor:
        return loc

    _mode = _mean

    def _var(self, loc: Tensor, scale: Tensor) -> Tensor:
        return ops.square(scale * math.pi) / 3

    def _entropy(self, loc: Tensor, scale: Tensor) -> Tensor:
        return ops.log(scale) + 2

    def _sample(self, shape: tuple[int, ...], loc: Tensor, scale: Tensor) -> Tensor:
        return loc + scale * ops.logit(self._open_uniform(shape))


class Laplace(Distribution):
    """The Laplace distribution, of which MindSpore has only the density. `sd` is its scale."""

    def __init__(
        self,
        mean: Any = None,
        sd: Any = None,
        seed: int | None = None,
        dtype: dtypes.Type = dtypes.float32,
        name: str = "Laplace",
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"mean": mean, "sd": sd}})
        self._positive("sd")

    def _log_prob(self, value: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        return -ops.abs(value - mean) / sd - ops.log(2 * sd)


class StudentT(Distribution):
    """Student's t with `df` degrees of freedom, of which MindSpore has only the density. `sd` is its scale."""

    def __init__(
        self,
        df: Any = None,
        mean: Any = None,
        sd: Any = None,
        seed: int | None = None,
        dtype: dtypes.Type = dtypes.float32,
        name: str = "StudentT",
    ) -> None:
        super().__init__(seed, dtype, name, {"param_dict": {"df": df, "mean": mean, "sd": sd}})
        self._positive("df")
        self._positive("sd")

    def _log_prob(self, value: Tensor, df: Tensor, mean: Tensor, sd: Tensor) -> Tensor:
        norm = ops.log(sd) + ops.log(df * math.pi) / 2 + ops.lgamma(df / 2) - ops.lgamma((df + 1) / 2)
        return -(df + 1) / 2 * ops.log1p(ops.square((value - mean) / sd) / df) - norm
