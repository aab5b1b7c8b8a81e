"""Normalisation layers."""

from collections.abc import Sequence
from typing import Any

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_float, check_int, check_ints, check_type, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._distributed import groups
from msjax._kernels import normalization as kernels
from msjax._support import errors
from msjax.nn._cell import Cell
from msjax.nn._layers._weights import new_parameter
from msjax.ops import _api as ops
from msjax.ops._functions.normalization import normalize_batch
from msjax.ops._functions.state import advance


def check_rank(x: Tensor, ranks: Sequence[int]) -> None:
    """Raise unless `x` has one of `ranks` dimensions. The Cell that is running adds its name."""
    if x.ndim not in ranks:
        allowed = " or ".join(map(str, ranks))
        raise errors.explained(ValueError, f"The input must have {allowed} dimensions, but has shape {x.shape}.")


def _describe_parameters(layer: Cell) -> str:
    return ", ".join(f"{name}={getattr(layer, name)}" for name in ("gamma", "beta", "moving_mean", "moving_variance"))


class _BatchNorm(Cell):
    _ranks: tuple[int, ...]
    group_name: str | None = None

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        moving_mean_init: Any = "zeros",
        moving_var_init: Any = "ones",
        use_batch_statistics: bool | None = None,
        data_format: str = "NCHW",
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__()
        name = self.cls_name
        self.num_features = check_int(name, "num_features", num_features, 1)
        self.eps = check_float(name, "eps", eps, "[0, inf)")
        self.momentum = 1 - check_float(name, "momentum", momentum, "[0, 1]")  # MindSpore's attribute has this sense
        self._momentum_and_eps = self.momentum, self.eps  # as in MindSpore, assigning to the two changes nothing
        self.format = check_choice(name, "data_format", data_format, ("NCHW", "NHWC"))
        self.use_batch_statistics = check_choice(
            name, "use_batch_statistics", use_batch_statistics, (None, True, False)
        )
        shape = (self.num_features,)
        self.moving_mean = new_parameter("mean", moving_mean_init, shape, dtype, trainable=False)
        self.moving_variance = new_parameter("variance", moving_var_init, shape, dtype, trainable=False)
        self.gamma = new_parameter("gamma", gamma_init, shape, dtype, check_bool(name, "affine", affine))
        self.beta = new_parameter("beta", beta_init, shape, dtype, affine)

    def construct(self, x: Tensor) -> Tensor:
        check_rank(x, self._ranks)
        training = self.training if self.use_batch_statistics is None else self.use_batch_statistics
        moving, axis = (self.moving_mean, self.moving_variance), 1 if self.format == "NCHW" else -1
        momentum, eps = self._momentum_and_eps
        return normalize_batch(x, self.gamma, self.beta, moving, training, momentum, eps, axis, self.group_name)

    def extend_repr(self) -> str:
        settings = f"num_features={self.num_features}, eps={self.eps}, momentum={1 - self.momentum}"
        return f"{settings}, {_describe_parameters(self)}"


class BatchNorm1d(_BatchNorm):
    """`BatchNorm2d` for (N, C) or (N, C, L).

    Each of the C channels is normalised over the batch and any length. A `momentum` of 0.9 here is PyTorch's 0.1.

    Examples:
        >>> print(nn.BatchNorm1d(1).set_train()(Tensor([[1.0], [3.0]])))
        [[-0.999995]
         [ 0.999995]]
    """

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Normalises each channel of (N, C, H, W): by the batch's statistics in training, and else by the moving ones.

    moving = momentum · moving + (1 - momentum) · batch, where the batch's variance is the unbiased one.
    `use_batch_statistics` overrides the mode. Without `affine`, gamma and beta exist but are not trained.

    So a `momentum` of 0.9 here is PyTorch's 0.1.

    Args:
        num_features: The number of channels, C.
        eps: What is added to the variance before its root is taken.
        gamma_init: The first values of the scale: an `Initializer`, its name, a number or a Tensor.
        beta_init: The same for the shift.
        data_format: "NCHW", or "NHWC" for channels last.

    Examples:
        >>> norm = nn.BatchNorm2d(1).set_train()
        >>> _ = norm(ops.ones((2, 1, 4, 4)))
        >>> print(norm.moving_mean.value())
        [0.1]
    """

    _ranks = (4,)


class BatchNorm3d(Cell):
    """`BatchNorm2d` for (N, C, D, H, W). The Parameters belong to the child `bn2d`.

    Examples:
        >>> nn.BatchNorm3d(3)(ops.ones((2, 3, 4, 4, 4))).shape
        (2, 3, 4, 4, 4)
    """

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        moving_mean_init: Any = "zeros",
        moving_var_init: Any = "ones",
        use_batch_statistics: bool | None = None,
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__()
        inits = (gamma_init, beta_init, moving_mean_init, moving_var_init)
        self.bn2d = BatchNorm2d(num_features, eps, momentum, affine, *inits, use_batch_statistics, dtype=dtype)

    def construct(self, x: Tensor) -> Tensor:
        check_rank(x, (5,))
        batch, channels, depth, height, width = x.shape
        return self.bn2d(x.reshape(batch, channels, depth * height, width)).reshape(x.shape)


class SyncBatchNorm(_BatchNorm):
    """`BatchNorm2d` with statistics over the batches of all ranks, which may differ in size.

    `process_groups` lists sets of ranks that share statistics. A rank that is in none keeps its own.
    """

    _ranks = (2, 4)

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        moving_mean_init: Any = "zeros",
        moving_var_init: Any = "ones",
        use_batch_statistics: bool | None = None,
        process_groups: list[list[int]] | None = None,
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        inits = (gamma_init, beta_init, moving_mean_init, moving_var_init)
        super().__init__(num_features, eps, momentum, affine, *inits, use_batch_statistics, dtype=dtype)
        self.process_groups = process_groups
        if process_groups is None:
            self.group_name = groups.WORLD
        elif process_groups != 0:  # MindSpore's own way to switch sharing off
            listed = check_type(self.cls_name, "process_groups", process_groups, list)
            ranks = [rank for group in listed for rank in check_type(self.cls_name, "process_groups", group, list)]
            if len(set(ranks).intersection(groups.members())) != len(ranks):
                expected = f"lists of different ranks below {groups.get_group_size()}"
                reject(ValueError, self.cls_name, "process_groups", expected, process_groups)
            self.group_name = next((groups.group_of(group) for group in listed if groups.get_rank() in group), None)


class _InstanceNorm(Cell):
    _rank: int

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.1,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__()
        name = self.cls_name
        self.num_features = check_int(name, "num_features", num_features, 1)
        self.eps = check_float(name, "eps", eps, "[0, inf)")
        self.momentum = check_float(name, "momentum", momentum, "[0, 1]")
        shape = (self.num_features,)
        self.moving_mean = new_parameter("mean", "zeros", shape, dtype, trainable=False)
        self.moving_variance = new_parameter("variance", "ones", shape, dtype, trainable=False)
        self.gamma = new_parameter("gamma", gamma_init, shape, dtype, check_bool(name, "affine", affine))
        self.beta = new_parameter("beta", beta_init, shape, dtype, affine)

    def construct(self, x: Tensor) -> Tensor:
        check_rank(x, (self._rank,))
        y = ops.group_norm(x, self.num_features, self.gamma, self.beta, self.eps)
        if self.training:
            moving = (self.moving_mean, self.moving_variance)
            moved = call(kernels.instance_statistics, x, *moving, share=1 - self.momentum)
            for statistic, value in zip(moving, moved, strict=True):
                advance(statistic, value)
        return y

    def extend_repr(self) -> str:
        settings = f"num_features={self.num_features}, eps={self.eps}, momentum={self.momentum}"
        return f"{settings}, {_describe_parameters(self)}"


class InstanceNorm1d(_InstanceNorm):
    """`InstanceNorm2d` for (N, C, L)."""

    _rank = 3


class InstanceNorm2d(_InstanceNorm):
    """Normalises each channel of each example of (N, C, H, W) by its own statistics, in either mode.

    Training also keeps moving = momentum · moving + (1 - momentum) · batch, which no output depends on.

    Args:
        num_features: The number of channels, C.
        affine: Whether the scale and the shift are trained.
        gamma_init: The first values of the scale: an `Initializer`, its name, a number or a Tensor.
        beta_init: The same for the shift.

    Examples:
        >>> nn.InstanceNorm2d(3)(ops.ones((2, 3, 4, 4))).shape
        (2, 3, 4, 4)
    """

    _rank = 4


class InstanceNorm3d(_InstanceNorm):
    """`InstanceNorm2d` for (N, C, D, H, W)."""

    _rank = 5


class LayerNorm(Cell):
    """Normalises over the axes from `begin_norm_axis` on. Gamma and beta span those from `begin_params_axis` on.

    `normalized_shape` is a tuple, even for one axis.

    Args:
        gamma_init: The first values of the scale: an `Initializer`, its name, a number or a Tensor.
        beta_init: The same for the shift.
        epsilon: What is added to the variance. Its default, 1e-7, is smaller than PyTorch's.

    Examples:
        >>> print(nn.LayerNorm((2,))(Tensor([[1.0, 3.0]])))
        [[-1.  1.]]
    """

    def __init__(
        self,
        normalized_shape: Sequence[int],
        begin_norm_axis: int = -1,
        begin_params_axis: int = -1,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        epsilon: float = 1e-7,
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__()
        name = self.cls_name
        self.normalized_shape = check_type(name, "normalized_shape", normalized_shape, tuple, list)
        self.begin_norm_axis = check_int(name, "begin_norm_axis", begin_norm_axis)
        self.begin_params_axis = check_int(name, "begin_params_axis", begin_params_axis)
        self.epsilon = check_float(name, "epsilon", epsilon, "[0, inf)")
        shape = _layer_shape(name, normalized_shape)
        self.gamma = new_parameter("gamma", gamma_init, shape, dtype)
        self.beta = new_parameter("beta", beta_init, shape, dtype)
        self.layer_norm = ops.LayerNorm(begin_norm_axis, begin_params_axis, epsilon)  # subclasses call it

    def construct(self, input_x: Tensor) -> Tensor:
        return self.layer_norm._output(input_x, self.gamma, self.beta)

    def extend_repr(self) -> str:
        axes = f"begin_norm_axis={self.begin_norm_axis}, begin_params_axis={self.begin_params_axis}"
        return f"normalized_shape={self.normalized_shape}, {axes}, gamma{self.gamma}, beta={self.beta}"


class LayerNormExt(Cell):
    """Normalises over the last axes, which have `normalized_shape`, with Parameters `weight` and `bias`."""

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        dtype: dtypes.Type | None = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = shape = _layer_shape(self.cls_name, normalized_shape)
        self.eps, self.elementwise_affine = eps, elementwise_affine
        dtype = dtype or dtypes.float32
        self.weight = new_parameter("weight", "ones", shape, dtype) if elementwise_affine else None
        self.bias = new_parameter("bias", "zeros", shape, dtype) if elementwise_affine and bias else None

    def construct(self, input: Tensor) -> Tensor:
        return ops.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)

    def extend_repr(self) -> str:
        return ", ".join(f"{name}={getattr(self, name)}" for name in ("normalized_shape", "eps", "elementwise_affine"))


def _layer_shape(owner: str, normalized_shape: int | Sequence[int]) -> tuple[int, ...]:
    shape = check_ints(owner, "normalized_shape", normalized_shape, minimum=1)
    if not shape:
        reject(ValueError, owner, "normalized_shape", "at least one size", normalized_shape)
    return shape


def check_groups(owner: str, num_groups: int, num_channels: int) -> tuple[int, int]:
    """Both counts, the first of which must divide the second."""
    groups, channels = check_int(owner, "num_groups", num_groups, 1), check_int(owner, "num_channels", num_channels, 1)
    if channels % groups:
        reject(ValueError, owner, "num_channels", f"a multiple of 'num_groups' ({groups})", channels)
    return groups, channels


class GroupNorm(Cell):
    """Normalises each group of channels of each example of (N, C, *). Without `affine`, gamma and beta stay fixed.

    Args:
        num_groups: The number of groups, which must divide `num_channels`.
        eps: What is added to the variance before its root is taken.
        gamma_init: The first values of the scale: an `Initializer`, its name, a number or a Tensor.
        beta_init: The same for the shift.

    Examples:
        >>> nn.GroupNorm(num_groups=2, num_channels=8)(ops.ones((1, 8, 4, 4))).shape
        (1, 8, 4, 4)
    """

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        dtype: dtypes.Type = dtypes.float32,
    ) -> None:
        super().__init__()
        self.num_groups, self.num_channels = check_groups(self.cls_name, num_groups, num_channels)
        self.eps = check_float(self.cls_name, "eps", eps, "[0, inf)")
        self.affine = check_bool(self.cls_name, "affine", affine)
        self.gamma = new_parameter("gamma", gamma_init, (self.num_channels,), dtype, affine)
        self.beta = new_parameter("beta", beta_init, (self.num_channels,), dtype, affine)

    def construct(self, x: Tensor) -> Tensor:
        return ops.group_norm(x, self.num_groups, self.gamma, self.beta, self.eps)

    _cal_output = construct  # subclasses in the wild call it

    def extend_repr(self) -> str:
        return f"num_groups={self.num_groups}, num_channels={self.num_channels}"


class LRN(Cell):
    """`ops.lrn` as a layer."""

    def __init__(
        self,
        depth_radius: int = 5,
        bias: float = 1.0,
        alpha: float = 1.0,
        beta: float = 0.5,
        norm_region: str = "ACROSS_CHANNELS",
    ) -> None:
        super().__init__()
        self.lrn_op = ops.LRN(depth_radius, bias, alpha, beta, norm_region)

    def construct(self, input_x: Tensor) -> Tensor:
        return self.lrn_op(input_x)
