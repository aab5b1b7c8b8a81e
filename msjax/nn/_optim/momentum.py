"""Gradient descent with momentum."""

from typing import TYPE_CHECKING

import jax

from msjax._core.arguments import check_bool, check_float, reject
from msjax._core.parameter import Parameter
from msjax._kernels import optimizers as rules
from msjax.nn._cell import Cell
from msjax.nn._optim.optimizer import Optimizer, Params, Rate

if TYPE_CHECKING:
    from optax import GradientTransformation


class Momentum(Optimizer):
    """a = momentum · a + g, then w -= lr · a. With `use_nesterov` the step is g + momentum · a."""

    def __init__(
        self,
        params: Params,
        learning_rate: Rate,
        momentum: float,
        weight_decay: float | Cell = 0.0,
        loss_scale: float = 1.0,
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.momentum = Parameter(check_float(self.cls_name, "momentum", momentum, "[0, inf)"), "momentum")
        self.use_nesterov = check_bool(self.cls_name, "use_nesterov", use_nesterov)
        self.moments = self._parameters.clone("moments", "zeros")
        self._slots = (self.moments,)

    def _rule(self, learning_rate: jax.Array) -> "GradientTransformation":
        return rules.momentum(learning_rate, self.momentum._read(), self.use_nesterov)


class SGD(Optimizer):
    """w -= lr · g, or as `Momentum` if that is given. Gradients after the first then count 1 - dampening."""

    def __init__(
        self,
        params: Params,
        learning_rate: Rate = 0.1,
        momentum: float = 0.0,
        dampening: float = 0.0,
        weight_decay: float | Cell = 0.0,
        nesterov: bool = False,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.momentum = Parameter(check_float(self.cls_name, "momentum", momentum, "[0, inf)"), "momentum")
        self.dampening = check_float(self.cls_name, "dampening", dampening, "[0, inf)")
        self.nesterov = check_bool(self.cls_name, "nesterov", nesterov)
        if nesterov and (dampening or not momentum):
            reject(ValueError, self.cls_name, "nesterov", "False with dampening or without momentum", nesterov)
        self.accum = self._parameters.clone("accum", "zeros")
        self.stat = self._parameters.clone("stat", "ones")
        self._slots = (self.accum, self.stat)

    def _rule(self, learning_rate: jax.Array) -> "GradientTransformation":
        return rules.sgd(learning_rate, self.momentum._read(), self.dampening, self.nesterov)
