"""One process per rank: joining them, and their groups."""

from msjax._distributed.collectives import get_group_size as get_group_size
from msjax._distributed.groups import (
    HCCL_WORLD_COMM_GROUP as HCCL_WORLD_COMM_GROUP,
    MCCL_WORLD_COMM_GROUP as MCCL_WORLD_COMM_GROUP,
    NCCL_WORLD_COMM_GROUP as NCCL_WORLD_COMM_GROUP,
    GlobalComm as GlobalComm,
    create_group as create_group,
    destroy_group as destroy_group,
    get_group_rank_from_world_rank as get_group_rank_from_world_rank,
    get_local_rank as get_local_rank,
    get_local_rank_size as get_local_rank_size,
    get_process_group_ranks as get_process_group_ranks,
    get_rank as get_rank,
    get_world_rank_from_group_rank as get_world_rank_from_group_rank,
    init as init,
    release as release,
)
