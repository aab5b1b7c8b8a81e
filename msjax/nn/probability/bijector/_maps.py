"""The bijectors. Their parameters are converted to the dtype of each input, and broadcast with it."""

from typing import Any

from msjax._core.arguments import check_type
from msjax._core.tensor import Tensor
from msjax.nn.probability._bijector import Bijector
from msjax.ops import _api as ops
from msjax.ops._draws import check_values


class PowerTransform(Bijector):
    """(1 + power · x)^(1 / power), and exp(x) where `power` is 0."""

    def __init__(self, power: Any = 0.0, name: str = "PowerTransform") -> None:
        super().__init__(name=name, param={"param_dict": {"power": power}})
        self.power = self._add_parameter(power, "power")
        check_values(name, "power", self.power, "at least 0", lambda values: values >= 0)

    def _over_power(self, function: Any, x: Tensor) -> Tensor:
        """function(power · x) / power, whose limit at 0 is x."""
        power = self.power.astype(x.dtype)
        return ops.where(power == 0, x, function(power * x) / ops.where(power == 0, 1, power))

    def _forward(self, x: Tensor) -> Tensor:
        return ops.exp(self._over_power(ops.log1p, x))

    def _inverse(self, y: Tensor) -> Tensor:
        return self._over_power(ops.expm1, ops.log(y))

    def _forward_log_jacobian(self, x: Tensor) -> Tensor:
        return (1 - self.power.astype(x.dtype)) * self._over_power(ops.log1p, x)


class Exp(PowerTransform):
    """exp(x)."""

    def __init__(self, name: str = "Exp") -> None:
        super().__init__(name=name)


class ScalarAffine(Bijector):
    """scale · x + shift. Its log-Jacobians have the shape of `scale`."""

    def __init__(self, scale: Any = 1.0, shift: Any = 0.0, name: str = "ScalarAffine") -> None:
        super().__init__(is_constant_jacobian=True, name=name, param={"param_dict": {"scale": scale, "shift": shift}})
        self.scale, self.shift = self._add_parameter(scale, "scale"), self._add_parameter(shift, "shift")

    def _forward(self, x: Tensor) -> Tensor:
        return self.scale.astype(x.dtype) * x + self.shift.astype(x.dtype)

    def _inverse(self, y: Tensor) -> Tensor:
        return (y - self.shift.astype(y.dtype)) / self.scale.astype(y.dtype)

    def _forward_log_jacobian(self, x: Tensor) -> Tensor:
        return ops.log(ops.abs(self.scale.astype(x.dtype)))


class Softplus(Bijector):
    """log(1 + exp(sharpness · x)) / sharpness."""

    def __init__(self, sharpness: Any = 1.0, name: str = "Softplus") -> None:
        super().__init__(name=name, param={"param_dict": {"sharpness": sharpness}})
        self.sharpness = self._add_parameter(sharpness, "sharpness")

    def _forward(self, x: Tensor) -> Tensor:
        sharpness = self.sharpness.astype(x.dtype)
        return ops.softplus(sharpness * x) / sharpness

    def _inverse(self, y: Tensor) -> Tensor:
        sharpness = self.sharpness.astype(y.dtype)
        return y + ops.log(-ops.expm1(-sharpness * y)) / sharpness

    def _forward_log_jacobian(self, x: Tensor) -> Tensor:
        return ops.logsigmoid(self.sharpness.astype(x.dtype) * x)


class GumbelCDF(Bijector):
    """exp(-exp(-(x - loc) / scale))."""

    def __init__(self, loc: Any = 0.0, scale: Any = 1.0, name: str = "GumbelCDF") -> None:
        super().__init__(name=name, param={"param_dict": {"loc": loc, "scale": scale}})
        self.loc, self.scale = self._add_parameter(loc, "loc"), self._add_parameter(scale, "scale")
        check_values(name, "scale", self.scale, "positive", lambda values: values > 0)

    def _exponent(self, x: Tensor) -> Tensor:
        return (self.loc.astype(x.dtype) - x) / self.scale.astype(x.dtype)

    def _forward(self, x: Tensor) -> Tensor:
        return ops.exp(-ops.exp(self._exponent(x)))

    def _inverse(self, y: Tensor) -> Tensor:
        return self.loc.astype(y.dtype) - self.scale.astype(y.dtype) * ops.log(-ops.log(y))

    def _forward_log_jacobian(self, x: Tensor) -> Tensor:
        exponent = self._exponent(x)
        return exponent - ops.exp(exponent) - ops.log(self.scale.astype(x.dtype))

    def _inverse_log_jacobian(self, y: Tensor) -> Tensor:
        return ops.log(self.scale.astype(y.dtype) / (-y * ops.log(y)))


class Invert(Bijector):
    """The inverse of `bijector`."""

    def __init__(self, bijector: Bijector, name: str = "") -> None:
        name = name or f"Invert{check_type('Invert', 'bijector', bijector, Bijector).name}"
        super().__init__(
            bijector.is_constant_jacobian, bijector.is_injective, name, bijector.dtype, bijector.parameters
        )
        self.bijector = bijector

    def _forward(self, x: Tensor) -> Tensor:
        return self.bijector.inverse(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return self.bijector.forward(y)

    def _forward_log_jacobian(self, x: Tensor) -> Tensor:
        return self.bijector.inverse_log_jacobian(x)

    def _inverse_log_jacobian(self, y: Tensor) -> Tensor:
        return self.bijector.forward_log_jacobian(y)
