"""Collectives of Python objects, which travel pickled: as in MindSpore, the ranks of a launch trust each other."""

import pickle
from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_type, reject
from msjax._core.tensor import Tensor
from msjax._distributed import collectives, groups
from msjax._distributed.collectives import Group
from msjax.mint.distributed._tensors import is_root


def _of_all_ranks(obj: Any, group: Group) -> list[Any]:
    data = np.frombuffer(pickle.dumps(obj), np.uint8)
    longest = int(collectives.all_reduce(Tensor(data.size), "max", group))
    rows = collectives.stacked(Tensor(np.pad(data, (0, longest - data.size))), group)
    return [pickle.loads(row.tobytes()) for row in rows.asnumpy()]  # a pickle marks its own end


def _of_rank(src: int, obj: Any, group: Group) -> Any:
    return _of_all_ranks(obj if is_root(src, group) else None, group)[groups.members(group).index(src)]


def _check_room(owner: str, name: str, items: Any, count: int) -> list[Any]:
    if len(check_type(owner, name, items, list)) < count:
        reject(ValueError, owner, name, f"a list of at least {count} items", items)
    return items


def all_gather_object(object_list: list[Any], obj: Any, group: Group = None) -> None:
    """Fill `object_list` with the `obj` of each rank."""
    count = groups.get_group_size(group)
    _check_room("all_gather_object", "object_list", object_list, count)
    object_list[:count] = _of_all_ranks(obj, group)


def gather_object(obj: Any, object_gather_list: list[Any] | None = None, dst: int = 0, group: Group = None) -> None:
    """Fill the list of the rank `dst` with the `obj` of each rank."""
    count = groups.get_group_size(group)
    filled = (
        _check_room("gather_object", "object_gather_list", object_gather_list, count) if is_root(dst, group) else []
    )
    filled[:count] = _of_all_ranks(obj, group)


def broadcast_object_list(object_list: list[Any], src: int = 0, group: Group = None, device: Any = None) -> None:
    """Replace the items of `object_list` by those of the rank `src`."""
    received = _of_rank(src, _check_room("broadcast_object_list", "object_list", object_list, 1), group)
    if not is_root(src, group):
        object_list[:] = received


def scatter_object_list(
    scatter_object_output_list: list[Any], scatter_object_input_list: Sequence[Any], src: int = 0, group: Group = None
) -> None:
    """Make the first item of the output this rank's item of the list that the rank `src` has."""
    owner = "scatter_object_list"
    _check_room(owner, "scatter_object_output_list", scatter_object_output_list, 1)
    if is_root(src, group):
        _check_room(owner, "scatter_object_input_list", scatter_object_input_list, groups.get_group_size(group))
    scatter_object_output_list[0] = _of_rank(src, scatter_object_input_list, group)[groups.get_rank(group)]
