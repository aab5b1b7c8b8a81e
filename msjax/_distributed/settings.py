"""The settings of `set_auto_parallel_context`."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any, ClassVar, Literal, NamedTuple

from msjax._core import unfilled
from msjax._core.arguments import check_choice, check_int, check_ints, check_type, refuse_unless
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
    "optimizer_weight_shard_size": -1,
    "pipeline_stages": 1,
    "dataset_strategy": "data_parallel",
    "strategy_ckpt_config": {"load_file": "", "save_file": "", "only_trainable_params": True},
    **dict.fromkeys(["strategy_ckpt_load_file", "strategy_ckpt_save_file"], ""),
    **dict.fromkeys(["gradients_mean", "parameter_broadcast", "enable_parallel_optimizer", "full_batch"], False),
}
# They tune MindSpore's planner, its fusion of messages, or the order of a pipeline's steps.
_HINTS: dict[str, Any] = {
    **dict.fromkeys(["gradient_fp32_sync", "loss_repeated_mean", "init_param_in_compile"], True),
    **dict.fromkeys(["force_fp32_communication", "sharding_propagation", "enable_alltoall"], False),
    **dict.fromkeys(["optimizer_weight_shard_aggregated_save", "pipeline_result_broadcast"], False),
    **dict.fromkeys(["search_mode", "auto_parallel_search_mode"], "recursive_programming"),
    "group_ckpt_save_file": "",
    "all_reduce_fusion_config": [],
    "comm_fusion": {},
    "communi_parallel_mode": "all_group_parallel",
    "pipeline_config": {},
    "pipeline_segments": 1,
}
FIXED: dict[str, Any] = {
    "grad_accumulation_step": 1,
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
    smallest_split: int | None  # in bytes, with the parallel optimizer
    shard_size: int | None
    stages: int
    dataset: str | tuple[Any, ...]
    serves_tables: bool


plan: Plan | None = None
_serves_tables = False


def set_auto_parallel_context(**kwargs: Any) -> None:
    """Choose how work is spread over devices and ranks.

    Args:
        **kwargs: `parallel_mode` is a `ParallelMode`. `device_num` is the number of ranks, or in one process the
            number of its devices to use. `gradients_mean` averages over ranks instead of adding,
            and `parameter_broadcast` starts all from rank 0's weights. `enable_parallel_optimizer` shards optimizer
            state, and in the two automatic modes the weights too. There `pipeline_stages` makes a pipeline, and each
            rank passes its share of a batch, unless `full_batch` or `dataset_strategy` says otherwise.
            `strategy_ckpt_config={"save_file": ...}` writes a strategy file. MindSpore's hints are stored and ignored.

    Examples:
        >>> ms.set_auto_parallel_context(parallel_mode="data_parallel", gradients_mean=True)
        >>> ms.get_auto_parallel_context("gradients_mean")
        True
    """
    owner = "set_auto_parallel_context"
    for name, value in kwargs.items():
        default = _default(owner, name)
        check_type(owner, name, value, type(default), *[tuple] * (name == "dataset_strategy"))
        if name in FIXED:
            refuse_unless(owner, name, value, default)
    if isinstance(dataset := kwargs.get("dataset_strategy"), str) and "full_batch" not in kwargs:
        kwargs["full_batch"] = dataset == "full_batch"
    elif kwargs.get("full_batch") and not isinstance(dataset, tuple):
        kwargs["dataset_strategy"] = "full_batch"
    elif dataset is None and "full_batch" in kwargs and given.get("dataset_strategy") == "full_batch":
        kwargs["dataset_strategy"] = "data_parallel"
    _apply(given | copy.deepcopy(kwargs))


def _planned(chosen: dict[str, Any]) -> Plan | None:
    owner, after = "set_auto_parallel_context", DEFAULTS | chosen
    mode = check_choice(owner, "parallel_mode", after["parallel_mode"], ParallelMode.MODE_LIST)
    check_int(owner, "global_rank", after["global_rank"], 0)
    count = check_int(owner, "device_num", after["device_num"], 1)
    stages = check_int(owner, "pipeline_stages", after["pipeline_stages"], 1)
    optimizer = {"parallel_optimizer_threshold": _THRESHOLD_KIB} | after | after["parallel_optimizer_config"]
    smallest = 1024 * check_int(owner, "parallel_optimizer_threshold", optimizer["parallel_optimizer_threshold"], 0)
    shard_size = check_int(owner, "optimizer_weight_shard_size", optimizer["optimizer_weight_shard_size"], -1)
    dataset = after["dataset_strategy"]
    if isinstance(dataset, str):
        check_choice(owner, "dataset_strategy", dataset, ("data_parallel", "full_batch"))
    else:
        dataset = tuple(
            each if callable(each) else check_ints(owner, "dataset_strategy", each, None, 1) for each in dataset
        )
    if mode == ParallelMode.STAND_ALONE and not _serves_tables:
        return None
    return Plan(
        honours_strategies=mode in _SHARDING_MODES or _serves_tables,
        # Scripts pass `device_num=get_group_size()`, which in one process must not leave its other devices idle.
        device_num=count if count > 1 else None,
        smallest_split=smallest if after["enable_parallel_optimizer"] else None,
        shard_size=shard_size if shard_size > 0 else None,
        stages=stages if mode in _SHARDING_MODES else 1,
        dataset=dataset or "data_parallel",
        serves_tables=_serves_tables,
    )


def _apply(chosen: dict[str, Any]) -> None:
    global plan, given
    plan, given = _planned(chosen), chosen
    unfilled.by_default = splits_state()


@contextlib.contextmanager
def applied(chosen: dict[str, Any] | None) -> Iterator[None]:
    """Put further settings in force for a while, if there are any."""
    if chosen is None:
        yield
        return
    before = given
    _apply(before | chosen)
    try:
        yield
    finally:
        _apply(before)


def serve_tables(is_on: bool) -> None:
    """Turn on or off what stands in for parameter servers."""
    global _serves_tables
    _serves_tables = is_on
    _apply(given)


def splits_state() -> bool:
    """Whether a Parameter may be split over devices."""
    return plan is not None and (plan.honours_strategies or plan.smallest_split is not None)


def strategy_file(use: Literal["load", "save"]) -> str:
    """The strategy file that the settings name for this use, or else ""."""
    return given.get(f"strategy_ckpt_{use}_file") or given.get("strategy_ckpt_config", {}).get(f"{use}_file", "")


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
    _apply({})


def reduces_gradients() -> bool:
    """Whether the mode is one in which training steps combine the gradients of all ranks."""
    return given.get("parallel_mode") in _REDUCING_MODES


def _default(owner: str, name: str) -> Any:
    if name not in DEFAULTS:
        raise ValueError(f"For '{owner}', there is no setting named {name!r}.")
    return DEFAULTS[name]
