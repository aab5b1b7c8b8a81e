"""Ranks and their groups. A rank is a process of `jax.distributed`."""

import socket
import zlib
from typing import Any

import jax
import numpy as np

from msjax._backend import cluster
from msjax._core import context
from msjax._core.arguments import check_choice, check_int, check_ints, check_type, reject
from msjax._distributed import exchange

HCCL_WORLD_COMM_GROUP = "hccl_world_group"
NCCL_WORLD_COMM_GROUP = "nccl_world_group"
MCCL_WORLD_COMM_GROUP = "mccl_world_group"
WORLD = HCCL_WORLD_COMM_GROUP
_WORLD_NAMES = (HCCL_WORLD_COMM_GROUP, NCCL_WORLD_COMM_GROUP, MCCL_WORLD_COMM_GROUP)

_created: dict[str, tuple[int, ...]] = {}
_neighbours: list[int] = []


class GlobalComm:
    """What `init` has set up. Each of MindSpore's three names for the world group means all ranks."""

    BACKEND = "hccl"
    WORLD_COMM_GROUP = WORLD
    INITED = False
    CHECK_ENVS = True


def init(backend_name: str | None = None) -> None:
    """Join the ranks that `msjax run --nproc`, `mpirun` or `srun` started. With no launcher, the world has one rank.

    `backend_name` is "hccl", "nccl" or "mccl". It is only stored: JAX picks the library for the device.

    Examples:
        >>> ms.communication.init()
        >>> ms.communication.get_group_size()
        1
    """
    if backend_name is not None:
        check_choice(
            "init", "backend_name", check_type("init", "backend_name", backend_name, str), ("hccl", "nccl", "mccl")
        )
    cluster.join()
    backend = backend_name or {"CPU": "mccl", "GPU": "nccl"}.get(context.get_context("device_target"), "hccl")
    GlobalComm.BACKEND, GlobalComm.WORLD_COMM_GROUP, GlobalComm.INITED = backend, f"{backend}_world_group", True
    if not _neighbours:
        host = np.array(zlib.crc32(socket.gethostname().encode()), np.uint32)
        hosts = exchange.from_each(members(), host)
        _neighbours.extend(np.flatnonzero(hosts == host).tolist())


def release() -> None:
    """Forget all groups. The connections themselves close when the process ends."""
    _created.clear()
    GlobalComm.INITED = False


def is_world(group: str | None) -> bool:
    """Whether `group` names that of all ranks."""
    return group is None or check_type("communication", "group", group, str) in _WORLD_NAMES


def members(group: str | None = WORLD) -> tuple[int, ...]:
    """The world ranks in `group`, in the order of their ranks in it."""
    if is_world(group):
        cluster.join()
        return tuple(range(jax.process_count()))
    if group not in _created:
        raise ValueError(f"There is no group named {group!r}. Make it with create_group.")
    return _created[group]


def get_process_group_ranks(group: str = WORLD) -> list[int]:
    """The world ranks in `group`."""
    return list(members(group))


def get_rank(group: str | None = WORLD) -> int:
    """This process's rank in `group`.

    Examples:
        >>> ms.communication.init()
        >>> ms.communication.get_rank()
        0
    """
    return _position(members(group), jax.process_index(), group)


def get_group_size(group: str | None = WORLD) -> int:
    """The number of processes in `group`."""
    return len(members(group))


def _members_on_this_host(group: str) -> tuple[int, ...]:
    ranks = members(group)
    if len(ranks) > 1 and not _neighbours:
        raise RuntimeError("Which ranks share a host is known only after communication.init().")
    return tuple(rank for rank in ranks if rank in _neighbours or len(ranks) == 1)


def get_local_rank(group: str = WORLD) -> int:
    """This process's rank among those of `group` on its host."""
    return _position(_members_on_this_host(group), jax.process_index(), group)


def get_local_rank_size(group: str = WORLD) -> int:
    """The number of ranks of `group` on this host."""
    return len(_members_on_this_host(group))


def get_world_rank_from_group_rank(group: str, group_rank_id: int) -> int:
    """The world rank of the process that has `group_rank_id` in `group`."""
    return members(group)[check_member("get_world_rank_from_group_rank", "group_rank_id", group_rank_id, group)]


def get_group_rank_from_world_rank(world_rank_id: int, group: str | None) -> int:
    """The rank in `group` of the process that has `world_rank_id` in the world."""
    return _position(members(group), check_int("communication", "world_rank_id", world_rank_id), group)


def _position(ranks: tuple[int, ...], world_rank: int, group: str | None) -> int:
    if world_rank not in ranks:
        raise ValueError(f"Rank {world_rank} is not in the group {group!r}, which has the ranks {list(ranks)}.")
    return ranks.index(world_rank)


def check_member(owner: str, name: str, rank: Any, group: str | None) -> int:
    """`rank`, which must be a rank in `group`."""
    if check_int(owner, name, rank, 0) >= (size := get_group_size(group)):
        reject(ValueError, owner, name, f"below the size of the group, {size}", rank)
    return int(rank)


def create_group(group: str, rank_ids: list[int], options: Any = None) -> None:
    """Name a set of world ranks. Only its members need to call this. `options` tunes HCCL, and is ignored."""
    check_type("create_group", "group", group, str)
    ranks = tuple(
        sorted(check_ints("create_group", "rank_ids", check_type("create_group", "rank_ids", rank_ids, list)))
    )
    if not ranks or len(set(ranks).intersection(members())) != len(ranks):
        reject(ValueError, "create_group", "rank_ids", f"different ranks below {get_group_size()}", rank_ids)
    if (members() if group in _WORLD_NAMES else _created.setdefault(group, ranks)) != ranks:
        raise ValueError(f"The group {group!r} already exists, with the ranks {list(members(group))}.")


def group_of(ranks: list[int]) -> str:
    """The name of a group with just these ranks."""
    name = "ranks_" + "_".join(map(str, sorted(ranks)))
    create_group(name, ranks)
    return name


def destroy_group(group: str) -> None:
    """Forget a group that `create_group` made."""
    members(group)
    if _created.pop(group, None) is None:
        raise ValueError("The world group cannot be destroyed.")
