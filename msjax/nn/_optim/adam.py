"""Adam and its variants."""

from typing import TYPE_CHECKING, Any

import jax

from msjax._core.arguments import check_bool, check_choice, check_float
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax._kernels import optimizers as rules
from msjax.nn._cell import Cell
from msjax.nn._optim.optimizer import Optimizer, Params, Rate

if TYPE_CHECKING:
    from optax import GradientTransformation


class Adam(Optimizer):
    """w -= lr · √(1 - beta2^t) / (1 - beta1^t) · m / (√v + eps), where m and v average g and g².

    Unlike in Optax and PyTorch, eps is added before the bias correction. `use_locking`, `use_lazy` and `use_offload`
    do not change results on dense gradients, and are ignored.
    """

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
        name = self.cls_name
        for option in kwargs:
            check_choice(name, "kwargs", option, ("use_lazy", "use_offload"))
        self.beta1 = Tensor(check_float(name, "beta1", beta1, "(0, 1)"))
        self.beta2 = Tensor(check_float(name, "beta2", beta2, "(0, 1)"))
        self.eps = Tensor(check_float(name, "eps", eps, "(0, inf)"))
        self.use_nesterov = check_bool(name, "use_nesterov", use_nesterov)
        self.use_amsgrad = check_bool(name, "use_amsgrad", use_amsgrad)
        self.beta1_power = Parameter(1.0, "beta1_power")
        self.beta2_power = Parameter(1.0, "beta2_power")
        self.moment1 = self._parameters.clone("moment1", "zeros")
        self.moment2 = self._parameters.clone("moment2", "zeros")
        self._slots = (self.beta1_power, self.beta2_power, self.moment1, self.moment2)
        if use_amsgrad:
            self.vhat = self._parameters.clone("vhat", "zeros")
            self._slots += (self.vhat,)

    def _rule(self, learning_rate: jax.Array) -> "GradientTransformation":
        beta1, beta2, eps = (setting._read() for setting in (self.beta1, self.beta2, self.eps))
        return rules.adam(learning_rate, beta1, beta2, eps, self.use_nesterov, self.use_amsgrad)
