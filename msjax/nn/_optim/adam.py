"""Adam and its variants."""

from typing import Any

from jax import Array

from msjax._core.arguments import check_bool, check_choice, check_float
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import adam as rules
from msjax._kernels.rules import Rule
from msjax.nn._cell import Cell
from msjax.nn._optim.optimizer import Optimizer, Params, Rate, keeps_arguments, opt_init_args_register
from msjax.nn._optim.rows import LazyOptimizer


class _Moments(Optimizer):
    """What the variants share: two betas and an epsilon, held in Tensors that may be assigned to."""

    def _set_betas(self, beta1: float, beta2: float, eps: float) -> None:
        self.beta1 = Tensor(check_float(self.cls_name, "beta1", beta1, "(0, 1)"))
        self.beta2 = Tensor(check_float(self.cls_name, "beta2", beta2, "(0, 1)"))
        self.eps = Tensor(check_float(self.cls_name, "eps", eps, "(0, inf)"))

    def _betas(self) -> tuple[Array, Array, Array]:
        beta1, beta2, eps = (as_tensor(value)._read().reshape(()) for value in (self.beta1, self.beta2, self.eps))
        return beta1, beta2, eps


class Adam(_Moments, LazyOptimizer):
    """w -= lr · √(1 - beta2^t) / (1 - beta1^t) · m / (√v + eps), where m and v average g and g².

    Unlike in Optax and PyTorch, eps is added before the bias correction. `use_lazy` makes it `LazyAdam`.
    `use_locking` and `use_offload` do not change results, and are ignored.

    Examples:
        >>> weight = ms.Parameter(ops.ones(2), "weight")
        >>> _ = nn.Adam([weight], learning_rate=0.1)((Tensor([3.0, -5.0]),))
        >>> print(weight.value())
        [0.9 1.1]
    """

    _first_power: float | tuple[float] = 1.0
    use_lazy = False

    @opt_init_args_register
    def __init__(
        self,
        params: Params,
        learning_rate: Rate = 1e-3,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
        use_locking: bool = False,
        use_nesterov: bool = False,
        weight_decay: float | Cell = 0.0,
        loss_scale: float = 1.0,
        use_amsgrad: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        for option in kwargs:
            check_choice(self.cls_name, "kwargs", option, ("use_lazy", "use_offload"))
        self.use_lazy = kwargs.get("use_lazy", self.use_lazy)
        self._set_betas(beta1, beta2, eps)
        self.use_locking = check_bool(self.cls_name, "use_locking", use_locking)
        self.use_nesterov = check_bool(self.cls_name, "use_nesterov", use_nesterov)
        self.use_amsgrad = check_bool(self.cls_name, "use_amsgrad", use_amsgrad)
        self.beta1_power = Parameter(self._first_power, "beta1_power")
        self.beta2_power = Parameter(self._first_power, "beta2_power")
        self.moment1 = self._parameters.clone("moment1", "zeros")
        self.moment2 = self._parameters.clone("moment2", "zeros")
        self._slots_ = (self.beta1_power, self.beta2_power, self.moment1, self.moment2)
        if use_amsgrad:
            self.vhat = self._parameters.clone("vhat", "zeros")
            self._slots_ += (self.vhat,)

    def _rule_(self, lr: Array, weight_decay: Array | None) -> Rule:
        return rules.adam(lr, *self._betas(), self.use_nesterov, self.use_amsgrad)


class LazyAdam(Adam):
    """`Adam`, except that in the table of a sparse `EmbeddingLookup` it skips the rows without a gradient."""

    _first_power = (1.0,)
    use_lazy = True


class AdamOffload(Adam):
    """`Adam`, which MindSpore would run on the host."""

    _first_power = (1.0,)


class AdamWeightDecay(_Moments):
    """w -= lr · (m / (√v + eps) + weight_decay · w). Unlike AdamW in Optax and PyTorch, it has no bias correction.

    Args:
        params: Parameters, or groups of them, as for `Optimizer`.
        learning_rate: A number, a rate for each step, or a Cell from the step to the rate.
        beta1: How much of the mean of the gradients, m, is kept in each step.
        beta2: The same for the mean of their squares, v.

    Examples:
        >>> net = nn.Dense(2, 2)
        >>> groups = [{"params": [net.weight], "weight_decay": 0.01}, {"params": [net.bias]}]
        >>> _ = nn.AdamWeightDecay(groups, learning_rate=1e-3)((ops.ones((2, 2)), ops.ones(2)))
    """

    _decoupled_ = True

    @keeps_arguments
    def __init__(
        self,
        params: Params,
        learning_rate: Rate = 1e-3,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-6,
        weight_decay: float | Cell = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self._set_betas(beta1, beta2, eps)
        self.moments1 = self._parameters.clone("adam_m", "zeros")
        self.moments2 = self._parameters.clone("adam_v", "zeros")
        self._slots_ = (self.moments1, self.moments2)

    def _rule_(self, lr: Array, weight_decay: Array | None) -> Rule:
        return rules.adam_weight_decay(lr, *self._betas(), weight_decay)


class Lamb(_Moments):
    """Adam's step plus weight_decay · w, scaled for each weight so that its norm is lr · ‖w‖."""

    _decoupled_ = True

    @opt_init_args_register
    def __init__(
        self,
        params: Params,
        learning_rate: Rate,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-6,
        weight_decay: float | Cell = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self._set_betas(beta1, beta2, eps)
        self.params = self._parameters
        self.moments1 = self._parameters.clone("lamb_m", "zeros")
        self.moments2 = self._parameters.clone("lamb_v", "zeros")
        self._slots_ = (self.global_step, self.moments1, self.moments2)

    def _rule_(self, lr: Array, weight_decay: Array | None) -> Rule:
        return rules.lamb(lr, *self._betas(), weight_decay)


class AdaMax(_Moments):
    """w -= lr / (1 - beta1^t) · m / (u + eps), where m averages g and u = max(beta2 · u, |g|)."""

    @opt_init_args_register
    def __init__(
        self,
        params: Params,
        learning_rate: Rate = 1e-3,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
        weight_decay: float | Cell = 0.0,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self._set_betas(beta1, beta2, eps)
        self.beta1_power = Parameter([1.0], "beta1_power")
        self.moment1 = self._parameters.clone("moment1", "zeros")
        self.moment2 = self._parameters.clone("moment2", "zeros")
        self._slots_ = (self.beta1_power, self.moment1, self.moment2)

    def _rule_(self, lr: Array, weight_decay: Array | None) -> Rule:
        return rules.adamax(lr, *self._betas())
