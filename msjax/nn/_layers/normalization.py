"""Normalisation layers."""

from typing import Any

from msjax._core import dtypes, errors
from msjax._core.arguments import check_bool, check_choice, check_float, check_int, check_type
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import normalization as kernels
from msjax.nn._cell import Cell
from msjax.nn._layers._weights import new_parameter


class _BatchNorm(Cell):
    _ranks: tuple[int, ...]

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
        self.format = check_choice(name, "data_format", data_format, ("NCHW", "NHWC"))
        self.use_batch_statistics = check_type(name, "use_batch_statistics", use_batch_statistics, bool, type(None))
        shape = (self.num_features,)
        self.moving_mean = new_parameter("mean", moving_mean_init, shape, dtype, trainable=False)
        self.moving_variance = new_parameter("variance", moving_var_init, shape, dtype, trainable=False)
        self.gamma = new_parameter("gamma", gamma_init, shape, dtype, check_bool(name, "affine", affine))
        self.beta = new_parameter("beta", beta_init, shape, dtype, affine)

    def construct(self, x: Tensor) -> Tensor:
        if x.ndim not in self._ranks:
            ranks = " or ".join(map(str, self._ranks))
            raise errors.explained(ValueError, f"The input must have {ranks} dimensions, but has shape {x.shape}.")
        mean, variance = self.moving_mean, self.moving_variance
        operands = (x, self.gamma, self.beta, mean, variance)
        axis = 1 if self.format == "NCHW" else -1
        if not (self.training if self.use_batch_statistics is None else self.use_batch_statistics):
            return call(kernels.batch_norm, *operands, eps=self.eps, axis=axis)
        y, *moved = call(kernels.batch_norm_training, *operands, eps=self.eps, momentum=self.momentum, axis=axis)
        for statistic, value in zip((mean, variance), moved, strict=True):
            statistic._write(value._read())
        return y

    def extend_repr(self) -> str:
        parameters = ", ".join(f"{n}={getattr(self, n)}" for n in ("gamma", "beta", "moving_mean", "moving_variance"))
        return f"num_features={self.num_features}, eps={self.eps}, momentum={1 - self.momentum}, {parameters}"


class BatchNorm1d(_BatchNorm):
    """`BatchNorm2d` for (N, C) or (N, C, L)."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Normalises each channel of (N, C, H, W): by the batch's statistics in training, and else by the moving ones.

    moving = momentum · moving + (1 - momentum) · batch, where the batch's variance is the unbiased one.
    `use_batch_statistics` overrides the mode. Without `affine`, gamma and beta exist but are not trained.
    """

    _ranks = (4,)
