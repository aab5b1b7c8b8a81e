"""The settings of `set_auto_parallel_context`."""

import copy
from typing import Any, ClassVar, NamedTuple

from msjax._core.arguments import check_choice, check_int, check_type, refuse_unless
from msjax._distributed import groups


class ParallelMode:
    """The values of `parallel_mode`. All but `STAND_ALONE` split batches over this process's devices.

    Examples:
        >>> ms.set_auto_parallel_context(parallel_mode=ms.ParallelMode.DATA_PARALLEL)
        >>> ms.get_auto_parallel_context("parallel_mode")
        'data_parallel'
    """

    STAND_ALONE = "stand_alone"
    DATA_PARALLEL = "data_parallel"
    HYBRID_PARALLEL = "hybrid_parallel"
    SEMI_AUTO_PARALLEL = "semi_auto_parallel"
    AUTO_PARALLEL = "auto_parallel"
    MODE_LIST: ClassVar = [STAND_ALONE, DATA_PARALLEL, HYBRID_PARALLEL, SEMI_AUTO_PARALLEL, AUTO_PARALLEL]


_REDUCING_MODES = (ParallelMode.DATA_PARALLEL, ParallelMode.HYBRID_PARALLEL)
_SHARDING_MODES = (ParallelMode.SEMI_AUTO_PARALLEL, ParallelMode.AUTO_PARALLEL)
_THRESHOLD_KIB = 64

_HONOURED: dict[str, Any] = {
    "parallel_mode": ParallelMode.STAND_ALONE,
    "device_num": 1,
    "global_rank": 0,
    "parallel_optimizer_config": {},
    **dict.fromkeys(["gradients_mean", "parameter_broadcast", "enable_parallel_optimizer"], False),
}
# They tune MindSpore's planner, its fusion of messages, or files about slices that whole checkpoints do not need.
_HINTS: dict[str, Any] = {
    **dict.fromkeys(["gradient_fp32_sync", "loss_repeated_mean", "init_param_in_compile"], True),
    **dict.fromkeys(["full_batch", "force_fp32_communication", "sharding_propagation", "enable_alltoall"], False),
    **dict.fromkeys(["optimizer_weight_shard_aggregated_save", "pipeline_result_broadcast"], False),
    **dict.fromkeys(["search_mode", "auto_parallel_search_mode"], "recursive_programming"),
    **dict.fromkeys(["strategy_ckpt_load_file", "strategy_ckpt_save_file", "group_ckpt_save_file"], ""),
    "all_reduce_fusion_config": [],
    "comm_fusion": {},
    "communi_parallel_mode": "all_group_parallel",
    "dataset_strategy": "data_parallel",
    "optimizer_weight_shard_size": -1,
    "pipeline_config": {},
    "strategy_ckpt_config": {"load_file": "", "save_file": "", "only_trainable_params": True},
}
FIXED: dict[str, Any] = {
    **dict.fromkeys(["pipeline_stages", "pipeline_segments", "grad_accumulation_step"], 1),
    **dict.fromkeys(["auto_pipeline", "dump_local_norm", "dump_device_local_norm"], False),
    "dump_local_norm_path": "",
}
DEFAULTS = _HONOURED | _HINTS | FIXED
_OF_PIPELINES = {"pipeline_interleave": False, "pipeline_scheduler": "1f1b"}  # set within "pipeline_config"

given: dict[str, Any] = {}
"""The settings that have been set."""


class Plan(NamedTuple):
    """All that the placement of arrays depends on."""

    honours_strategies: bool
    device_num: int | None
    smallest_split_slot: int | None  # in bytes


plan: Plan | None = None


def set_auto_parallel_context(**kwargs: Any) -> None:
    """Choose how work is spread over devices and ranks.

    Args:
        **kwargs: `parallel_mode` is a `ParallelMode`. `device_num` is the number of ranks, or in one process the
            number of its devices to use. `gradients_mean` averages over ranks instead of adding,
            `parameter_broadcast` starts all from rank 0's weights, and `enable_parallel_optimizer` shards optimizer
            state. Pipelines are refused. MindSpore's hints are stored and ignored.

    Examples:
        >>> ms.set_auto_parallel_context(parallel_mode="data_parallel", gradients_mean=True)
        >>> ms.get_auto_parallel_context("gradients_mean")
        True
    """
    global plan
    owner = "set_auto_parallel_context"
    for name, value in kwargs.items():
        default = _default(owner, name)
        check_type(owner, name, value, type(default), *[tuple, dict] * (name == "dataset_strategy"))
        if name in FIXED:
            refuse_unless(owner, name, value, default)
    after = DEFAULTS | given | kwargs
    mode = check_choice(owner, "parallel_mode", after["parallel_mode"], ParallelMode.MODE_LIST)
    check_int(owner, "global_rank", after["global_rank"], 0)
    count = check_int(owner, "device_num", after["device_num"], 1)
    threshold = after["parallel_optimizer_config"].get("parallel_optimizer_threshold", _THRESHOLD_KIB)
    smallest = 1024 * check_int(owner, "parallel_optimizer_threshold", threshold, 0)
    given.update(copy.deepcopy(kwargs))
    # Scripts pass `device_num=get_group_size()`, which in one process must not leave its other devices idle.
    new = Plan(
        mode in _SHARDING_MODES, count if count > 1 else None, smallest if after["enable_parallel_optimizer"] else None
    )
    plan = None if mode == ParallelMode.STAND_ALONE else new


def get_auto_parallel_context(attr_key: str) -> Any:
    """The value of a setting of `set_auto_parallel_context`.

    Examples:
        >>> ms.get_auto_parallel_context("parallel_mode")
        'stand_alone'
    """
    if attr_key in _OF_PIPELINES:
        return given.get("pipeline_config", {}).get(attr_key, _OF_PIPELINES[attr_key])
    if attr_key in ("full_batch_is_set", "auto_parallel_new_interface"):
        return attr_key.removesuffix("_is_set") in given
    default = _default("get_auto_parallel_context", attr_key)
    if attr_key in ("device_num", "global_rank") and attr_key not in given and groups.GlobalComm.INITED:
        return groups.get_group_size() if attr_key == "device_num" else groups.get_rank()
    return copy.deepcopy(given.get(attr_key, default))


def reset_auto_parallel_context() -> None:
    """Put all settings of `set_auto_parallel_context` back to their defaults. Arrays stay where they are.

    Examples:
        >>> ms.set_auto_parallel_context(gradients_mean=True)
        >>> ms.reset_auto_parallel_context()
        >>> ms.get_auto_parallel_context("gradients_mean")
        False
    """
    global plan
    given.clear()
    plan = None


def reduces_gradients() -> bool:
    """Whether the mode is one in which training steps combine the gradients of all ranks."""
    return given.get("parallel_mode") in _REDUCING_MODES


def _default(owner: str, name: str) -> Any:
    if name not in DEFAULTS:
        raise ValueError(f"For '{owner}', there is no setting named {name!r}.")
    return DEFAULTS[name]
