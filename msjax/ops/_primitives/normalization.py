"""Normalisation primitives."""

from msjax._core.arguments import check_bool, check_choice, check_float, check_int
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import normalization as kernels
from msjax.ops._functions import normalization
from msjax.ops._primitives.primitive import Primitive


class BatchNorm(Primitive):
    """`ops.batch_norm`, followed twice by the mean and the variance that it normalised with."""

    def __init__(
        self, is_training: bool = False, epsilon: float = 1e-5, momentum: float = 0.1, data_format: str = "NCHW"
    ) -> None:
        self.is_training = check_bool(self.name, "is_training", is_training)
        self.epsilon = check_float(self.name, "epsilon", epsilon, "(0, 1]")
        self.momentum = check_float(self.name, "momentum", momentum, "[0, 1]")
        self.data_format = check_choice(self.name, "data_format", data_format, ("NCHW", "NHWC"))

    def __call__(
        self, input_x: Tensor, scale: Tensor, bias: Tensor, mean: Tensor, variance: Tensor
    ) -> tuple[Tensor, ...]:
        axis, moving = 1 if self.data_format == "NCHW" else -1, (mean, variance)
        y = normalization.normalize_batch(
            input_x, scale, bias, moving, self.is_training, self.momentum, self.epsilon, axis
        )
        used = call(kernels.batch_moments, input_x, axis=axis) if self.is_training else map(Tensor, moving)
        return y, *tuple(used) * 2


class LayerNorm(Primitive):
    """The output of `nn.LayerNorm`, and the mean and variance, which keep their reduced axes."""

    def __init__(self, begin_norm_axis: int = 1, begin_params_axis: int = 1, epsilon: float = 1e-7) -> None:
        self.begin_norm_axis = check_int(self.name, "begin_norm_axis", begin_norm_axis)
        self.begin_params_axis = check_int(self.name, "begin_params_axis", begin_params_axis)
        self.epsilon = check_float(self.name, "epsilon", epsilon, "[0, inf)")

    def _output(self, x: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
        axes = {"begin_norm_axis": self.begin_norm_axis, "begin_params_axis": self.begin_params_axis}
        return call(kernels.layer_norm, x, gamma, beta, **axes, eps=self.epsilon)

    def __call__(self, input_x: Tensor, gamma: Tensor, beta: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        y = self._output(input_x, gamma, beta)
        mean, variance = call(kernels.layer_moments, input_x, begin_norm_axis=self.begin_norm_axis)
        return y, mean, variance


class RmsNorm(Primitive):
    """`ops.rms_norm` as a primitive."""

    def __init__(self, epsilon: float = 1e-6) -> None:
        self.epsilon = epsilon

    def __call__(self, x: Tensor, gamma: Tensor) -> tuple[Tensor, Tensor]:
        return normalization.rms_norm(x, gamma, self.epsilon)


class LRN(Primitive):
    """`ops.lrn` as a primitive."""

    def __init__(
        self,
        depth_radius: int = 5,
        bias: float = 1.0,
        alpha: float = 1.0,
        beta: float = 0.5,
        norm_region: str = "ACROSS_CHANNELS",
    ) -> None:
        self.depth_radius = check_int(self.name, "depth_radius", depth_radius, 0)
        self.bias, self.alpha, self.beta, self.norm_region = bias, alpha, beta, norm_region

    def __call__(self, x: Tensor) -> Tensor:
        return normalization.lrn(x, self.depth_radius, self.bias, self.alpha, self.beta, self.norm_region)
