"""The training step that `Model` runs."""

from collections.abc import Callable
from typing import Any

from msjax import boost, nn
from msjax._core import dtypes
from msjax._core.arguments import check_bool, check_choice, check_type
from msjax.amp._casting import LEVELS, auto_mixed_precision, get_black_list, lower_all_but
from msjax.amp._scalers import DynamicLossScaleManager, LossScaleManager
from msjax.ops import _api as ops


class _WithFullLoss(nn.WithLossCell):
    """Computes the loss of a half-precision network in Float32."""

    def construct(self, data: Any, label: Any) -> Any:
        return self._loss_fn(*ops.mixed_precision_cast(dtypes.float32, (self._backbone(data), label)))


def build_train_network(
    network: nn.Cell,
    optimizer: nn.Cell,
    loss_fn: Callable[..., Any] | None = None,
    level: str = "O0",
    boost_level: str = "O0",
    **kwargs: Any,
) -> nn.Cell:
    """A Cell in training mode that takes one step, in mixed precision and with loss scaling if asked.

    Args:
        network: The network. Without `loss_fn` it must give the loss itself.
        optimizer: What updates the weights.
        loss_fn: From the network's output and the label to the loss.
        level: As in `auto_mixed_precision`, with Float16. "O2" also turns on dynamic loss scaling.
        boost_level: With "O1" or "O2" the step is one of `boost`'s.
        **kwargs: Replace what the level implies: `cast_model_type`, `keep_batchnorm_fp32` and `loss_scale_manager`.
    """
    owner = "build_train_network"
    check_type(owner, "network", network, nn.Cell)
    check_type(owner, "optimizer", optimizer, nn.Cell)
    check_choice(owner, "level", check_type(owner, "level", level, str), LEVELS)
    boosted = check_choice(owner, "boost_level", boost_level, ("O0", "O1", "O2")) != "O0"
    for name in kwargs:
        check_choice(owner, "kwargs", name, ("cast_model_type", "keep_batchnorm_fp32", "loss_scale_manager"))
    dtype = kwargs.get("cast_model_type", dtypes.float16 if level in ("O2", "O3") else dtypes.float32)
    half = check_choice(owner, "cast_model_type", dtype, (dtypes.float16, dtypes.bfloat16, dtypes.float32)).itemsize < 4
    keep = check_bool(owner, "keep_batchnorm_fp32", kwargs.get("keep_batchnorm_fp32", level == "O2"))
    manager = kwargs.get("loss_scale_manager", DynamicLossScaleManager() if level == "O2" else None)
    manager = LossScaleManager() if manager is None else manager
    check_type(owner, "loss_scale_manager", manager, LossScaleManager, boost.GroupLossScaleManager)
    if half:
        lower_all_but(network, get_black_list() if keep else [], dtype)
    elif level not in ("O2", "O3"):
        network = auto_mixed_precision(network, level)
    if loss_fn is not None:
        network = (_WithFullLoss if half or level == "auto" else nn.WithLossCell)(network, loss_fn)
    update = manager.get_update_cell()
    if update is None:
        sens = manager.get_loss_scale()
        parts = [
            cell.micro_size
            for _, cell in network.cells_and_names()
            if isinstance(cell, nn.GradAccumulationCell | nn.PipelineCell)
        ]
        sens = 1 / parts[0] if parts and sens is None else sens
        return (boost.BoostTrainOneStepCell if boosted else nn.TrainOneStepCell)(network, optimizer, sens).set_train()
    kind = boost.BoostTrainOneStepWithLossScaleCell if boosted else nn.TrainOneStepWithLossScaleCell
    step = kind(network, optimizer, update)
    if isinstance(manager, DynamicLossScaleManager):
        manager._scale = step.scale_sense
    return step.set_train()
