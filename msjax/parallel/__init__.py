"""Splitting a model over the devices of this process, and checkpoints that are sliced among ranks."""

from typing import TYPE_CHECKING

from msjax._distributed.hints import (
    get_algo_parameters as get_algo_parameters,
    reset_algo_parameters as reset_algo_parameters,
    set_algo_parameters as set_algo_parameters,
)
from msjax._distributed.strategies import Layout as Layout
from msjax._support.modules import defer_imports
from msjax.parallel._sharding import reshard as reshard, shard as shard

if TYPE_CHECKING:
    from msjax.checkpoint._ranks import (
        convert_checkpoint_by_rank as convert_checkpoint_by_rank,
        convert_checkpoints as convert_checkpoints,
        load_distributed_checkpoint as load_distributed_checkpoint,
        load_segmented_checkpoints as load_segmented_checkpoints,
        merge_sliced_parameter as merge_sliced_parameter,
        rank_list_for_convert as rank_list_for_convert,
        rank_list_for_transform as rank_list_for_transform,
        transform_checkpoint_by_rank as transform_checkpoint_by_rank,
        transform_checkpoints as transform_checkpoints,
        unified_safetensors as unified_safetensors,
    )
    from msjax.checkpoint._strategies import (
        build_searched_strategy as build_searched_strategy,
        merge_pipeline_strategys as merge_pipeline_strategys,
    )

defer_imports(__name__)
