"""Normalisation."""

from collections.abc import Sequence

from msjax._core.arguments import check_bool, check_choice, check_float, check_int, check_ints, check_type, reject
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor
from msjax._distributed import collectives, groups
from msjax._kernels import normalization as kernels


def normalize_batch(
    x: Tensor,
    gamma: Tensor | None,
    beta: Tensor | None,
    moving: Sequence[Tensor],
    training: bool,
    momentum: Operand,
    eps: float,
    axis: int = 1,
    group: str | None = None,
) -> Tensor:
    """What all spellings of batch normalisation do. Training updates the `moving` mean and variance, if any.

    With a `group`, the batch is that of all its ranks together.
    """
    if not training:
        return call(kernels.batch_norm, x, gamma, beta, *moving, eps=eps, axis=axis)
    if group is None or groups.get_group_size(group) == 1 or collectives.is_joint():
        y, *moved = call(kernels.batch_norm_training, x, gamma, beta, moving, momentum, eps=eps, axis=axis)
    else:
        summaries = collectives.stacked(call(kernels.batch_summary, x, axis=axis), group)
        mean, variance, *moved = call(kernels.pooled_moments, summaries, moving, momentum)
        y = call(kernels.batch_norm, x, gamma, beta, mean, variance, eps=eps, axis=axis)
    for statistic, value in zip(moving, moved, strict=True):
        statistic._write(value._stored())
    return y


def batch_norm(
    input_x: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None,
    bias: Tensor | None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Normalise each channel of (N, C, *): by the running statistics, or in `training` by the batch's.

    Training also sets running = (1 - momentum) · running + momentum · batch in place, unless they are `None`.
    """
    moving = []
    if not check_bool("batch_norm", "training", training) or running_mean is not None or running_var is not None:
        for name, statistic in (("running_mean", running_mean), ("running_var", running_var)):
            if not isinstance(statistic, Tensor):
                reject(TypeError, "batch_norm", name, "a Tensor", statistic)
            moving.append(statistic)
    momentum = check_float("batch_norm", "momentum", momentum, "[0, 1]")
    return normalize_batch(input_x, weight, bias, moving, training, momentum, _eps("batch_norm", eps))


def _eps(owner: str, eps: float, name: str = "eps") -> float:
    return check_float(owner, name, eps, "[0, inf)")


def layer_norm(
    input: Tensor,
    normalized_shape: int | Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Normalise over the last axes, which must have `normalized_shape`, as `weight` and `bias` do."""
    shape = check_ints("layer_norm", "normalized_shape", normalized_shape)
    begin = -len(shape)
    if not shape or check_type("layer_norm", "input", input, Tensor).shape[begin:] != shape:
        reject(ValueError, "layer_norm", "normalized_shape", f"the end of the input's shape {input.shape}", shape)
    eps = _eps("layer_norm", eps)
    return call(kernels.layer_norm, input, weight, bias, begin_norm_axis=begin, begin_params_axis=begin, eps=eps)


def add_layer_norm(
    x1: Tensor, x2: Tensor, gamma: Tensor, beta: Tensor, epsilon: float = 1e-5, additional_output: bool = False
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """`layer_norm` of x1 + x2, then its mean, its reciprocal deviation and the sum, whatever `additional_output` is."""
    x = check_type("add_layer_norm", "x1", x1, Tensor) + check_type("add_layer_norm", "x2", x2, Tensor)
    check_type("add_layer_norm", "gamma", gamma, Tensor)
    mean, variance = call(kernels.layer_moments, x, begin_norm_axis=-gamma.ndim)
    return layer_norm(x, gamma.shape, gamma, beta, epsilon), mean, (variance + epsilon) ** -0.5, x


def group_norm(
    input: Tensor, num_groups: int, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    """Normalise each group of channels of each example of (N, C, *). `weight` and `bias` are per channel."""
    groups = check_int("group_norm", "num_groups", num_groups, 1)
    return call(kernels.group_norm, input, weight, bias, groups=groups, eps=_eps("group_norm", eps))


def rms_norm(x: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor]:
    """x · r · gamma and r, where r = 1 / √(mean(x²) + epsilon) over the last axes, which `gamma` spans."""
    return call(kernels.rms_norm, x, gamma, eps=_eps("rms_norm", epsilon, "epsilon"))


def add_rms_norm(x1: Tensor, x2: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor, Tensor]:
    """Both results of `rms_norm` for x1 + x2, and that sum."""
    x = check_type("add_rms_norm", "x1", x1, Tensor) + check_type("add_rms_norm", "x2", x2, Tensor)
    return *rms_norm(x, gamma, epsilon), x


def lrn(
    x: Tensor,
    depth_radius: int = 5,
    bias: float = 1.0,
    alpha: float = 1.0,
    beta: float = 0.5,
    norm_region: str = "ACROSS_CHANNELS",
) -> Tensor:
    """x / (bias + alpha · s) ** beta for (N, C, H, W), where s sums x² over the channels within `depth_radius`."""
    check_choice("lrn", "norm_region", norm_region, ("ACROSS_CHANNELS",))
    return call(
        kernels.lrn,
        x,
        radius=check_int("lrn", "depth_radius", depth_radius, 0),
        bias=check_float("lrn", "bias", bias),
        alpha=check_float("lrn", "alpha", alpha),
        beta=check_float("lrn", "beta", beta),
    )
