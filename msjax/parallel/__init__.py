"""Splitting a model over the devices of this process."""

from msjax._distributed.hints import (
    get_algo_parameters as get_algo_parameters,
    reset_algo_parameters as reset_algo_parameters,
    set_algo_parameters as set_algo_parameters,
)
from msjax._distributed.strategies import Layout as Layout
from msjax.parallel._sharding import reshard as reshard, shard as shard
