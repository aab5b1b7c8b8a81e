"""The settings of `parallel._transformer`. Those that split an operation over devices are hints, and only stored."""

import dataclasses
from collections.abc import Callable
from typing import Any

from msjax._compat.absent import refused
from msjax._core.arguments import check_bool, check_float, check_int, check_type
from msjax.nn import Cell

MoE = refused("parallel._transformer.moe.MoE", "Keep `expert_num` at 1.")


class _Config:
    """Checks each count and each switch whenever it is set."""

    def __setattr__(self, name: str, value: Any) -> None:
        owner, default = type(self).__name__, getattr(type(self), name, None)
        if isinstance(default, bool):
            check_bool(owner, name, value)
        elif isinstance(default, int):
            check_int(owner, name, value, 1)
        elif isinstance(default, float):
            check_float(owner, name, value, "(0, inf)")
        super().__setattr__(name, value)


@dataclasses.dataclass(eq=False)
class OpParallelConfig(_Config):
    """Into how many parts a layer's batch and weights are split."""

    data_parallel: int = 1
    model_parallel: int = 1


@dataclasses.dataclass(eq=False)
class MoEParallelConfig(_Config):
    """`OpParallelConfig`, with the number of parts into which experts are split."""

    data_parallel: int = 1
    model_parallel: int = 1
    expert_parallel: int = 1

    @property
    def dpmp(self) -> OpParallelConfig:
        return OpParallelConfig(self.data_parallel, self.model_parallel)


@dataclasses.dataclass(eq=False)
class MoEConfig(_Config):
    """The settings of a mixture of experts. With one expert there is none."""

    expert_num: int = 1
    capacity_factor: float = 1.1
    aux_loss_factor: float = 0.05
    num_experts_chosen: int = 1
    expert_group_size: int | None = None
    group_wise_a2a: bool = False
    comp_comm_parallel: bool = False
    comp_comm_parallel_degree: int = 2


@dataclasses.dataclass(eq=False)
class TransformerRecomputeConfig(_Config):
    """Whether blocks are run again in the backward pass."""

    recompute: bool = False
    parallel_optimizer_comm_recompute: bool = False
    mp_comm_recompute: bool = True
    recompute_slice_activation: bool = False


@dataclasses.dataclass(eq=False)
class TransformerOpParallelConfig(_Config):
    """The settings of a stack of blocks."""

    data_parallel: int = 1
    model_parallel: int = 1
    expert_parallel: int = 1
    pipeline_stage: int = 1
    micro_batch_num: int = 1
    recompute: bool | TransformerRecomputeConfig = dataclasses.field(default_factory=TransformerRecomputeConfig)
    optimizer_shard: bool = False
    gradient_aggregation_group: int = 4
    vocab_emb_dp: bool = True

    @property
    def dp_mp_config(self) -> OpParallelConfig:
        return OpParallelConfig(self.data_parallel, self.model_parallel)

    @property
    def moe_parallel_config(self) -> MoEParallelConfig:
        return MoEParallelConfig(self.data_parallel, self.model_parallel, self.expert_parallel)


default_dpmp_config = OpParallelConfig()
default_moeparallel_config = MoEParallelConfig()
default_moe_config = MoEConfig()
default_transformer_config = TransformerOpParallelConfig()


def _check_config(config: _Config) -> None:
    """MindSpore compares the parts with the number of devices. Hints fit any number."""
    check_type("_check_config", "config", config, _Config)


def _check_moe_config(moe_config: MoEConfig | None = None, parallel_config: _Config | None = None) -> None:
    check_type("_check_moe_config", "moe_config", moe_config, MoEConfig)


def _get_lambda_func(total_layer: int | None = None) -> Callable[..., None]:
    """What a stack calls on each of its blocks. With one stage, only the choice to recompute is left."""

    def configure(
        network: Cell, layer_id: int, offset: int, parallel_config: TransformerOpParallelConfig, layers: int
    ) -> None:
        choice = parallel_config.recompute
        if choice if isinstance(choice, bool) else choice.recompute:
            network.recompute()

    return configure
