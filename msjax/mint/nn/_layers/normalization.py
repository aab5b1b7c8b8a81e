"""Normalisation layers with PyTorch's arguments and Parameter names."""

from collections.abc import Sequence

from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_float, check_int
from msjax._core.dispatch import Operand
from msjax._core.tensor import Tensor
from msjax._distributed import groups
from msjax.nn._cell import Cell
from msjax.nn._layers._weights import new_parameter
from msjax.nn._layers.normalization import check_groups, check_rank
from msjax.ops import _api as ops
from msjax.ops._functions.normalization import normalize_batch
from msjax.ops._functions.state import advance

_STATISTICS = {"running_mean": 0, "running_var": 1, "num_batches_tracked": 0}


class _BatchNorm(Cell):
    _ranks: Sequence[int]
    _group: str | None = None

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        dtype: dtypes.Type | None = None,
    ) -> None:
        super().__init__()
        owner = self.cls_name
        self.num_features = check_int(owner, "num_features", num_features, 1)
        self.eps = check_float(owner, "eps", eps, "[0, inf)")
        self.momentum = None if momentum is None else check_float(owner, "momentum", momentum, "[0, 1]")
        self.affine, self.track_running_stats = affine, track_running_stats
        self.dtype, shape = dtype or dtypes.float32, (self.num_features,)
        self.weight = new_parameter("weight", 1, shape, self.dtype) if affine else None
        self.bias = new_parameter("bias", 0, shape, self.dtype) if affine else None
        for name, start in _STATISTICS.items():
            sizes, kind = ((), dtypes.int64) if name == "num_batches_tracked" else (shape, self.dtype)
            setattr(self, name, new_parameter(name, start, sizes, kind, False) if track_running_stats else None)

    def _reset(self, starts: dict[str, int]) -> None:
        for name, start in starts.items():
            if (parameter := getattr(self, name)) is not None:
                advance(parameter, start)

    def reset_running_stats(self) -> None:
        """Forget the batches seen so far."""
        self._reset(_STATISTICS)

    def reset_parameters(self) -> None:
        """Put all Parameters back to their first values."""
        self._reset({**_STATISTICS, "weight": 1, "bias": 0})

    def construct(self, input: Tensor) -> Tensor:
        check_rank(input, self._ranks)
        tracks = self.running_mean is not None and (self.track_running_stats or not self.training)
        moving = (self.running_mean, self.running_var) if tracks else ()
        share: Operand = self.momentum or 0.0
        if self.training and tracks:
            count = advance(self.num_batches_tracked, self.num_batches_tracked + 1)
            share = 1 / count if self.momentum is None else share
        training, group = self.training or not tracks, self._group if self.training else None
        return normalize_batch(input, self.weight, self.bias, moving, training, share, self.eps, group=group)

    def extend_repr(self) -> str:
        names = ("num_features", "eps", "momentum", "affine", "track_running_stats")
        return ", ".join(f"{name}={getattr(self, name)}" for name in names)


class BatchNorm1d(_BatchNorm):
    """`BatchNorm2d` for (N, C) or (N, C, L)."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """`ops.batch_norm` of (N, C, H, W) as a layer. With `momentum=None`, all batches count equally."""

    _ranks = (4,)


class BatchNorm3d(_BatchNorm):
    """`BatchNorm2d` for (N, C, D, H, W)."""

    _ranks = (5,)


class SyncBatchNorm(_BatchNorm):
    """`BatchNorm2d` with statistics over the batches of all ranks of `process_group`, by default the world."""

    _ranks = range(2, 9)

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        process_group: str | None = None,
        dtype: dtypes.Type | None = None,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, dtype)
        self.process_group, self.world_size = process_group, groups.get_group_size(process_group)
        self._group = process_group or groups.WORLD


class GroupNorm(Cell):
    """`nn.GroupNorm` with Parameters named `weight` and `bias`."""

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        dtype: dtypes.Type | None = None,
    ) -> None:
        super().__init__()
        self.num_groups, self.num_channels = check_groups(self.cls_name, num_groups, num_channels)
        self.eps = check_float(self.cls_name, "eps", eps, "[0, inf)")
        self.affine = check_bool(self.cls_name, "affine", affine)
        self.weight = new_parameter("weight", "ones", (self.num_channels,), dtype or dtypes.float32, affine)
        self.bias = new_parameter("bias", "zeros", (self.num_channels,), dtype or dtypes.float32, affine)

    def construct(self, input: Tensor) -> Tensor:
        return ops.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)

    _cal_output = construct  # subclasses in the wild call it

    def extend_repr(self) -> str:
        return ", ".join(f"{name}={getattr(self, name)}" for name in ("num_groups", "num_channels", "eps", "affine"))
