"""Gradient descent with momentum, averaging or signs."""

from jax import Array

from msjax._core.arguments import check_bool, check_float, reject
from msjax._core.parameter import Parameter
from msjax._kernels import optimizers as rules
from msjax._kernels.rules import Rule
from msjax.nn._cell import Cell
from msjax.nn._optim.optimizer import Optimizer, Params, Rate, opt_init_args_register
from msjax.nn._optim.state import check_pair, scalars


class Momentum(Optimizer):
    """a = momentum · a + g, then w -= lr · a. With `use_nesterov` the step is g + momentum · a.

    Examples:
        >>> weight = ms.Parameter(ops.zeros(1), "weight")
        >>> optimizer = nn.Momentum([weight], learning_rate=1.0, momentum=0.5)
        >>> _ = optimizer((ops.ones(1),)), optimizer((ops.ones(1),))
        >>> print(weight.value())
        [-2.5]
    """

    @opt_init_args_register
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
        self.params = self._parameters
        self.moments = self._parameters.clone("moments", "zeros")
        self._slots_ = (self.moments,)

    def _rule_(self, lr: Array, weight_decay: Array | None) -> Rule:
        return rules.momentum(lr, self.momentum._read(), self.use_nesterov)


class SGD(Optimizer):
    """w -= lr · g, or as `Momentum` if that is given. Gradients after the first then count 1 - dampening.

    Examples:
        >>> weight = ms.Parameter(ops.ones(2), "weight")
        >>> _ = nn.SGD([weight], learning_rate=0.25)((Tensor([1.0, 2.0]),))
        >>> print(weight.value())
        [0.75 0.5 ]
    """

    @opt_init_args_register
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
        self._slots_ = (self.accum, self.stat)

    def _rule_(self, lr: Array, weight_decay: Array | None) -> Rule:
        return rules.sgd(lr, self.momentum._read(), self.dampening, None, self.nesterov)


class ASGD(Optimizer):
    """Descent at the rate lr / (1 + lambd · lr · t)^alpha. `ax` averages the weights from step `t0` on."""

    @opt_init_args_register
    def __init__(
        self,
        params: Params,
        learning_rate: Rate = 0.1,
        lambd: float = 1e-4,
        alpha: float = 0.75,
        t0: float = 1e6,
        weight_decay: float | Cell = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self.lambd = check_float(self.cls_name, "lambd", lambd)
        self.alpha = check_float(self.cls_name, "alpha", alpha)
        self.t0 = check_float(self.cls_name, "t0", t0)
        self.mu, self.eta = scalars("mu_", 1, self._parameters), scalars("eta_", 0, self._parameters)
        self.ax = self._parameters.clone("ax_", "zeros")
        self._slots_ = (self.global_step, self.eta, self.mu, self.ax)

    def _rule_(self, lr: Array, weight_decay: Array | None) -> Rule:
        return rules.averaged_sgd(lr, self.lambd, self.alpha, self.t0)


class Rprop(Optimizer):
    """Steps by the sign of g. A step is multiplied by etas[1] while the sign stays, and by etas[0] when it flips."""

    @opt_init_args_register
    def __init__(
        self,
        params: Params,
        learning_rate: Rate = 0.1,
        etas: tuple[float, float] = (0.5, 1.2),
        step_sizes: tuple[float, float] = (1e-6, 50.0),
        weight_decay: float | Cell = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self.etas = check_pair(self.cls_name, "etas", etas, "(0, 1)", "(1, inf)")
        self.step_sizes = check_pair(self.cls_name, "step_sizes", step_sizes)
        if step_sizes[0] > step_sizes[1]:
            reject(ValueError, self.cls_name, "step_sizes", "the least and then the greatest", step_sizes)
        self.prev = self._parameters.clone("prev", "zeros")
        self.step_size = self._parameters.clone("step_size", "zeros")
        self._slots_ = (self.global_step, self.prev, self.step_size)

    def _rule_(self, lr: Array, weight_decay: Array | None) -> Rule:
        return rules.rprop(lr, self.etas, self.step_sizes)
