"""Update primitives that also scale the gradient, or factor their state."""

from collections.abc import Sequence
from typing import Any

from msjax._core.arguments import check_bool, check_type, reject
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import adam, rules
from msjax.ops._functions.elementwise import where
from msjax.ops._primitives.primitive import Primitive
from msjax.ops._primitives.updates import AdamWeightDecay
from msjax.ops._primitives.updating import Tensors, Update


def _divided(gradient: Tensor, norm: Operand) -> Tensor:
    """As in MindSpore, a norm of next to nothing leaves the gradient as it is."""
    divisor = as_tensor(norm).reshape(())
    return gradient.float() / where(divisor < 1e-10, 1, divisor)


class FusedCastAdamWeightDecay(Update):
    """`AdamWeightDecay` for a weight or gradient in half precision, with the gradient divided by `global_norm`."""

    def __call__(
        self,
        var: Tensor,
        m: Tensor,
        v: Tensor,
        lr: Operand,
        beta1: Operand,
        beta2: Operand,
        epsilon: Operand,
        decay: Operand,
        gradient: Tensor,
        global_norm: Operand,
    ) -> Tensors:
        return AdamWeightDecay()(var, m, v, lr, beta1, beta2, epsilon, decay, _divided(gradient, global_norm))


class FusedAdaFactor(Primitive):
    """One step of `nn.AdaFactor`, in place. It gives a tuple of the new weight."""

    def __init__(
        self, enable_scale_parameter: bool = False, enable_first_moment: bool = False, enable_weight_decay: bool = False
    ) -> None:
        self.enable_scale_parameter = check_bool(self.name, "enable_scale_parameter", enable_scale_parameter)
        self.enable_first_moment = check_bool(self.name, "enable_first_moment", enable_first_moment)
        self.enable_weight_decay = check_bool(self.name, "enable_weight_decay", enable_weight_decay)

    def __call__(
        self,
        epsilon: Sequence[float] | Tensor,
        clip_threshold: Operand,
        beta1: Operand,
        beta2: Operand,
        weight_decay: Operand,
        learning_rate: Operand,
        gradient: Tensor,
        param: Tensor,
        exp_avg: Tensor,
        exp_avg_sq_row: Tensor,
        exp_avg_sq_col: Tensor,
        exp_avg_sq: Tensor,
    ) -> Tensors:
        if check_type(self.name, "gradient", gradient, Tensor).shape != param.shape:
            reject(ValueError, self.name, "gradient", f"of shape {param.shape}", gradient)
        unused = Tensor([0.0])  # the rule has one element in the place of the averages that it does not keep
        averages = (exp_avg_sq_row, exp_avg_sq_col, unused) if param.ndim > 1 else (unused, unused, exp_avg_sq)
        variables = param, *averages, *[exp_avg] * self.enable_first_moment
        numbers = *epsilon, clip_threshold, beta1, beta2, weight_decay * self.enable_weight_decay, learning_rate
        flags = self.enable_scale_parameter, self.enable_first_moment
        results = call(rules.update, variables, gradient, numbers, rule=adam.adafactor_at, flags=flags)
        for variable, result in zip(variables, results, strict=True):
            variable._write(result._stored())
        return results[:1]


class FusedAdaFactorWithGlobalNorm(FusedAdaFactor):
    """`FusedAdaFactor` with one more input, by which the gradient is divided."""

    def __call__(self, *inputs: Any) -> Tensors:  # type: ignore[override]
        *before, gradient, param, average, rows, columns, squares, global_norm = inputs
        scaled = _divided(gradient, global_norm)
        return super().__call__(*before, scaled, param, average, rows, columns, squares)  # type: ignore[call-arg]
