"""Splitting a model over devices and ranks, and checkpoints that are sliced among ranks."""

from msjax._distributed.hints import (
    get_algo_parameters as get_algo_parameters,
    reset_algo_parameters as reset_algo_parameters,
    set_algo_parameters as set_algo_parameters,
)
from msjax._distributed.strategies import Layout as Layout
from msjax.checkpoint._ranks import (
    convert_checkpoint_by_rank as convert_checkpoint_by_rank,
    convert_checkpoints as convert_checkpoints,
    load_distributed_checkpoint as load_distributed_checkpoint,
    load_segmented_checkpoints as load_segmented_checkpoints,
    merge_sliced_parameter as merge_sliced_parameter,
    parameter_broadcast as parameter_broadcast,
    rank_list_for_convert as rank_list_for_convert,
    rank_list_for_transform as rank_list_for_transform,
    sync_pipeline_shared_parameters as sync_pipeline_shared_parameters,
    transform_checkpoint_by_rank as transform_checkpoint_by_rank,
    transform_checkpoints as transform_checkpoints,
    unified_safetensors as unified_safetensors,
)
from msjax.checkpoint._strategies import (
    build_searched_strategy as build_searched_strategy,
    merge_pipeline_strategys as merge_pipeline_strategys,
)
from msjax.parallel import auto_parallel as auto_parallel, nn as nn
from msjax.parallel._sharding import reshard as reshard, shard as shard
