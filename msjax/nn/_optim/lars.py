"""`LARS`, which rescales the gradients of another optimizer."""

from collections.abc import Callable, Sequence
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_float, check_type
from msjax._core.dispatch import call
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor
from msjax._kernels import optimizers
from msjax._transforms.compile.jit import jit
from msjax.nn._optim.optimizer import Optimizer, opt_init_args_register
from msjax.nn._optim.state import check_gradients


def _is_plain_weight(parameter: Parameter) -> bool:
    return "LayerNorm" not in parameter.name and "bias" not in parameter.name


class LARS(Optimizer):
    """Gives `optimizer` the gradients g + wd · w, times coefficient · ‖w‖ / (‖g‖ + wd · ‖w‖ + epsilon).

    It takes over that optimizer's weight decay and loss scale. With `use_clip` the factor is divided by the rate and
    capped at 1. Parameters that `lars_filter` rejects, by default biases and LayerNorm's, get plain gradients.
    """

    @opt_init_args_register
    def __init__(
        self,
        optimizer: Optimizer,
        epsilon: float = 1e-5,
        coefficient: float = 1e-3,
        use_clip: bool = False,
        lars_filter: Callable[[Parameter], bool] = _is_plain_weight,
    ) -> None:
        super().__init__(0.0, [Parameter(0.0, "fake_param")])  # MindSpore's checkpoints hold the two fakes
        self.learning_rate.name = "fake_lr"
        self.opt = check_type(self.cls_name, "optimizer", optimizer, Optimizer)
        self.epsilon = check_float(self.cls_name, "epsilon", epsilon)
        self.coefficient = check_float(self.cls_name, "coefficient", coefficient)
        self.use_clip = check_bool(self.cls_name, "use_clip", use_clip)
        self.global_step = optimizer.global_step
        self.parameters = self._parameters = optimizer.parameters
        self.lars_flag = tuple(bool(lars_filter(weight)) for weight in self.parameters)
        for name in ("is_group", "weight_decay", "decay_flags", "loss_scale", "reciprocal_scale"):
            setattr(self, name, getattr(optimizer, name))
        self.exec_weight_decay, optimizer.exec_weight_decay = optimizer.exec_weight_decay, False
        self.need_scale, optimizer.need_scale = optimizer.need_scale, False

    def construct(self, gradients: Sequence[Tensor]) -> Any:
        return self.opt(self._rescaled(gradients))

    @jit
    def _rescaled(self, gradients: Sequence[Tensor]) -> tuple[Tensor, ...]:
        check_gradients(self.cls_name, gradients, self.parameters)
        settings = {"epsilon": self.epsilon, "coefficient": self.coefficient, "clip": self.use_clip}

        def rescaled(weight: Tensor, gradient: Tensor, decay: Tensor | None, rate: Tensor, chosen: bool) -> Tensor:
            if not chosen:
                return gradient
            squares = [(x.astype(dtypes.float32) ** 2).sum() for x in (weight, gradient)]
            unscaled = 0.0 if decay is None else decay / self.loss_scale
            return call(optimizers.lars, weight, gradient, *squares, unscaled, rate, **settings)

        rates = self._each_(self.opt.get_lr() if self.use_clip else 1.0)
        return tuple(map(rescaled, self.parameters, self.scale_grad(gradients), self._decays_(), rates, self.lars_flag))
