"""Ranks and groups. A group is its name, and `None` means all ranks."""

from datetime import timedelta
from typing import Any

from msjax._core.arguments import check_choice, check_type, refuse_unless, reject
from msjax._distributed import groups
from msjax._distributed.collectives import Group
from msjax._distributed.groups import GlobalComm


def is_available() -> bool:
    """Always true."""
    return True


def is_initialized() -> bool:
    """Whether `init_process_group` or `communication.init` has run."""
    return GlobalComm.INITED


def init_process_group(
    backend: str = "hccl",
    init_method: str | None = None,
    timeout: timedelta | None = None,
    world_size: int = -1,
    rank: int = -1,
    store: None = None,
    group_name: str = "",
    pg_options: Any = None,
    device_id: Any = None,
) -> None:
    """`communication.init`. The launcher decides the world, so `world_size` and `rank` must agree with it."""
    owner = "init_process_group"
    refuse_unless(owner, "store", store, None)
    if init_method is not None and world_size not in (-1, get_world_size()):
        reject(NotImplementedError, owner, "init_method", "None in msjax: use `msjax run --nproc`", init_method)
    for name, given, actual in (("world_size", world_size, get_world_size()), ("rank", rank, get_rank())):
        if given not in (-1, actual):
            reject(ValueError, owner, name, f"-1 or the launcher's, {actual}", given)
    groups.init(check_choice(owner, "backend", backend, ("hccl", "nccl", "mccl")))
    if group_name:
        groups.create_group(group_name, get_process_group_ranks())


def destroy_process_group(group: Group = None) -> None:
    """Forget one group, or for the world all of them."""
    if group is None or group in (groups.WORLD, GlobalComm.WORLD_COMM_GROUP):
        groups.release()
    else:
        groups.destroy_group(group)


def get_rank(group: Group = None) -> int:
    """This process's rank in `group`, or -1 if it is not a member."""
    return groups.get_rank(group) if groups.get_rank() in groups.members(group) else -1


def get_world_size(group: Group = None) -> int:
    """The number of ranks in `group`."""
    return groups.get_group_size(group)


def new_group(
    ranks: list[int] | None = None,
    timeout: timedelta | None = None,
    backend: str | None = None,
    pg_options: Any = None,
    use_local_synchronization: bool = False,
    group_desc: str | None = None,
) -> str:
    """The name of a group of these world ranks. The other arguments tune HCCL, and are ignored."""
    if ranks is None:
        return GlobalComm.WORLD_COMM_GROUP
    return groups.group_of(list(check_type("new_group", "ranks", ranks, list, tuple, range)))


def get_backend(group: Group = None) -> str:
    """The name that `init_process_group` was given."""
    groups.members(group)
    return GlobalComm.BACKEND


def get_global_rank(group: Group, group_rank: int) -> int:
    """The world rank of the process that has `group_rank` in `group`."""
    return groups.members(group)[groups.check_member("get_global_rank", "group_rank", group_rank, group)]


def get_group_rank(group: Group, global_rank: int) -> int:
    """The rank in `group` of the process that has `global_rank` in the world."""
    return groups.get_group_rank_from_world_rank(global_rank, group)


def get_process_group_ranks(group: Group = None) -> list[int]:
    """The world ranks in `group`."""
    return list(groups.members(group))
