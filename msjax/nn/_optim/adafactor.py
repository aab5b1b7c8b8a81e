"""`AdaFactor`."""

import numbers

import jax.numpy as jnp
from jax import Array

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_float, reject
from msjax._core.parameter import Parameter, ParameterTuple
from msjax._core.tensor import Tensor
from msjax._kernels import adam, rules
from msjax.nn._optim.optimizer import Optimizer, Params, Rate, opt_init_args_register
from msjax.nn._optim.state import check_pair


class AdaFactor(Optimizer):
    """Adam in little memory: for a matrix, g² is averaged only by row and by column.

    Args:
        params: Parameters, or groups of them.
        learning_rate: `None` exactly if `relative_step` is set.
        eps: What is added to g², and the least size that `scale_parameter` takes a weight to have.
        clip_threshold: The greatest root mean square of a step, before the rate.
        decay_rate: g² is averaged with the factor 1 - t^-decay_rate.
        beta1: The factor for an average of the steps. With 0 or `None` there is none.
        weight_decay: Without groups it applies to every Parameter.
        scale_parameter: Multiply the rate by the weight's root mean square, unless the rate is a schedule.
        relative_step: Use the rate min(0.01, 1/√t).
        warmup_init: With `relative_step`, use min(1e-6 · t, 1/√t).
        compression: Keep the averages for vectors in Float16.
        loss_scale: What the gradients have been multiplied by.
    """

    _decoupled_ = True
    supports_memory_efficient_fp16 = True
    supports_flat_params = False

    @opt_init_args_register
    def __init__(
        self,
        params: Params,
        learning_rate: Rate | None = None,
        eps: tuple[float, float] = (1e-30, 1e-3),
        clip_threshold: float = 1.0,
        decay_rate: float = 0.8,
        beta1: float | None = 0.9,
        weight_decay: float = 0.0,
        scale_parameter: bool = True,
        relative_step: bool = True,
        warmup_init: bool = False,
        compression: bool = False,
        loss_scale: float = 1.0,
    ) -> None:
        rate = 0.0 if learning_rate is None else learning_rate
        super().__init__(rate, params, weight_decay, loss_scale)
        name = self.cls_name
        self.relative_step = check_bool(name, "relative_step", relative_step)
        self.warmup_init = check_bool(name, "warmup_init", warmup_init)
        if (learning_rate is None) != relative_step:
            reject(ValueError, name, "learning_rate", "None exactly if 'relative_step' is True", learning_rate)
        if warmup_init and not relative_step:
            reject(ValueError, name, "warmup_init", "False without 'relative_step'", warmup_init)
        check_float(name, "weight_decay", weight_decay, "[0, 1)")
        self.eps = check_pair(name, "eps", eps, "[0, inf)")
        self.clip_threshold = check_float(name, "clip_threshold", clip_threshold, "[0, inf)")
        self.decay_rate = check_float(name, "decay_rate", decay_rate, "(0, 1)")
        self.beta1 = check_float(name, "beta1", 0 if beta1 is None else beta1, "[0, inf)")
        self.scale_parameter = check_bool(name, "scale_parameter", scale_parameter) and isinstance(rate, numbers.Real)
        self.compression = check_bool(name, "compression", compression)
        if not self.is_group:
            self.decay_flags = self._each_(True)
        self.step = Parameter([0.0], "afactor_step")
        self.exp_avg_sq_row, self.exp_avg_sq_col = self._averages(0, "row_"), self._averages(1, "col_")
        self.exp_avg_sq = self._averages(2, "")
        self._slots_ = (self.step, self.exp_avg_sq_row, self.exp_avg_sq_col, self.exp_avg_sq)
        if self.beta1:
            self.exp_avg = self._parameters.clone("exp_avg", "zeros")
            self._slots_ += (self.exp_avg,)

    def _averages(self, number: int, infix: str) -> ParameterTuple:
        def average(weight: Parameter) -> Parameter:
            dtype = dtypes.float16 if self.compression and not infix and weight.ndim < 2 else weight.dtype
            zeros = Tensor(shape=adam.factor_shapes(weight.shape)[number], dtype=dtype)
            return Parameter(zeros, f"exp_avg_sq_{infix}{weight.name}")

        return ParameterTuple(map(average, self._parameters))

    def _rule_(self, lr: Array, weight_decay: Array | None) -> rules.Rule:
        def at(t: Array) -> rules.Rule:
            rate = jnp.minimum(1e-6 * t if self.warmup_init else 0.01, t**-0.5) if self.relative_step else lr
            betas, flags = (self.beta1, 1 - t**-self.decay_rate), (self.scale_parameter, self.beta1 > 0)
            return adam.adafactor_at(*self.eps, self.clip_threshold, *betas, weight_decay, rate, *flags)

        return rules.counted(at)
