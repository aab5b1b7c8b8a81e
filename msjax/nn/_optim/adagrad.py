"""Optimizers that divide by a sum or an average of squared gradients."""

from jax import Array

from msjax._core.arguments import check_bool, check_float
from msjax._kernels import optimizers as rules
from msjax._kernels.rules import Rule
from msjax.nn._cell import Cell
from msjax.nn._optim.optimizer import Optimizer, Params, Rate, opt_init_args_register
from msjax.nn._optim.rows import LazyOptimizer


class Adagrad(Optimizer):
    """s += g², from `accum`, then w -= lr · g / √(s + 1e-8). Without `update_slots`, s stays as it is."""

    @opt_init_args_register
    def __init__(
        self,
        params: Params,
        accum: float = 0.1,
        learning_rate: Rate = 1e-3,
        update_slots: bool = True,
        loss_scale: float = 1.0,
        weight_decay: float | Cell = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.update_slots = check_bool(self.cls_name, "update_slots", update_slots)
        self.accum = self._parameters.clone("accum", check_float(self.cls_name, "accum", accum, "[0, inf)"))
        self._slots_ = (self.accum,)

    def _rule_(self, lr: Array, weight_decay: Array | None) -> Rule:
        return rules.adagrad(lr, None, self.update_slots)


class ProximalAdagrad(LazyOptimizer):
    """Adagrad followed by the proximal map of an `l1` and an `l2` penalty, which sets small weights to 0."""

    @opt_init_args_register
    def __init__(
        self,
        params: Params,
        accum: float = 0.1,
        learning_rate: Rate = 1e-3,
        l1: float = 0.0,
        l2: float = 0.0,
        use_locking: bool = False,
        loss_scale: float = 1.0,
        weight_decay: float | Cell = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.l1 = check_float(self.cls_name, "l1", l1, "[0, inf)")
        self.l2 = check_float(self.cls_name, "l2", l2, "[0, inf)")
        self.use_locking = check_bool(self.cls_name, "use_locking", use_locking)
        self.accum = self._parameters.clone("accum", check_float(self.cls_name, "accum", accum, "[0, inf)"))
        self._slots_ = (self.accum,)

    def _rule_(self, lr: Array, weight_decay: Array | None) -> Rule:
        return rules.proximal_adagrad(lr, self.l1, self.l2)


class FTRL(LazyOptimizer):
    """Follow the regularised leader, with an `l1` and an `l2` penalty. The rate is one positive number."""

    @opt_init_args_register
    def __init__(
        self,
        params: Params,
        initial_accum: float = 0.1,
        learning_rate: float = 1e-3,
        lr_power: float = -0.5,
        l1: float = 0.0,
        l2: float = 0.0,
        use_locking: bool = False,
        loss_scale: float = 1.0,
        weight_decay: float | Cell = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        name = self.cls_name
        if self.dynamic_lr or self.is_group_lr:
            raise ValueError(f"For '{name}', 'learning_rate' must be one number for all steps and all groups.")
        self.lr = check_float(name, "learning_rate", learning_rate, "(0, inf)")
        self.lr_power = check_float(name, "lr_power", lr_power, "(-inf, 0]")
        self.l1, self.l2 = check_float(name, "l1", l1, "[0, inf)"), check_float(name, "l2", l2, "[0, inf)")
        self.use_locking = check_bool(name, "use_locking", use_locking)
        if not self.is_group:
            self.decay_flags = self._each_(True)
        self.moments = self._parameters.clone("moments", check_float(name, "initial_accum", initial_accum, "[0, inf)"))
        self.linear = self._parameters.clone("linear", "zeros")
        self._slots_ = (self.moments, self.linear)

    def _rule_(self, lr: Array, weight_decay: Array | None) -> Rule:
        return rules.ftrl(lr, self.l1, self.l2, self.lr_power)


class Adadelta(Optimizer):
    """w -= lr · g · √(u + epsilon) / √(s + epsilon), where s averages g² and u the squared steps."""

    @opt_init_args_register
    def __init__(
        self,
        params: Params,
        learning_rate: Rate = 1.0,
        rho: float = 0.9,
        epsilon: float = 1e-6,
        loss_scale: float = 1.0,
        weight_decay: float | Cell = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.rho = check_float(self.cls_name, "rho", rho, "[0, 1]")
        self.epsilon = check_float(self.cls_name, "epsilon", epsilon, "[0, inf)")
        self.accum = self._parameters.clone("accum", "zeros")
        self.accum_update = self._parameters.clone("accum_update", "zeros")
        self._slots_ = (self.accum, self.accum_update)

    def _rule_(self, lr: Array, weight_decay: Array | None) -> Rule:
        return rules.adadelta(lr, self.rho, self.epsilon)


class RMSProp(Optimizer):
    """a = momentum · a + lr · g / √(s + epsilon), then w -= a.

    s averages g² and, unlike in Optax and PyTorch, starts at 1. `centered` subtracts the squared average of g from it.

    Examples:
        >>> weight = ms.Parameter(ops.zeros(1), "weight")
        >>> _ = nn.RMSProp([weight], learning_rate=0.1)((ops.ones(1),))
        >>> print(weight.value())
        [-0.1]
    """

    @opt_init_args_register
    def __init__(
        self,
        params: Params,
        learning_rate: Rate = 0.1,
        decay: float = 0.9,
        momentum: float = 0.0,
        epsilon: float = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        loss_scale: float = 1.0,
        weight_decay: float | Cell = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.decay = check_float(self.cls_name, "decay", decay, "[0, inf)")
        self.momentum = check_float(self.cls_name, "momentum", momentum, "[0, inf)")
        self.epsilon = check_float(self.cls_name, "epsilon", epsilon, "(0, inf)")
        self.use_locking = check_bool(self.cls_name, "use_locking", use_locking)
        self.centered = check_bool(self.cls_name, "centered", centered)
        if centered:
            self.mg = self._parameters.clone("mean_grad", "zeros")
            self._slots_ = (self.mg,)
        self.ms = self._parameters.clone("mean_square", "ones")
        self.moment = self._parameters.clone("moment", "zeros")
        self._slots_ += (self.ms, self.moment)

    def _rule_(self, lr: Array, weight_decay: Array | None) -> Rule:
        return rules.rmsprop(lr, self.decay, self.momentum, self.epsilon, self.centered)
