"""`ops.communication`: the collectives of `mint.distributed`, some of which a switch makes return their results."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from msjax import ops
from msjax._core.arguments import check_bool, check_choice
from msjax._core.tensor import Tensor
from msjax._distributed.collectives import Group
from msjax._distributed.groups import get_group_size
from msjax.mint import distributed

_returning: set[str] = set()


def _with_rows(like: Tensor, rows: int) -> Tensor:
    return ops.zeros((rows, *like.shape[1:]), like.dtype)


def _like_each(given: Sequence[Any], like: Tensor) -> tuple[Tensor, ...]:
    return tuple(ops.zeros(each.shape if isinstance(each, Tensor) else each, like.dtype) for each in given)


def _rows_received(input: Tensor, output_split_sizes: Sequence[int] | None, **_: Any) -> Tensor:
    return _with_rows(input, sum(output_split_sizes) if output_split_sizes else len(input))


def _rows_gathered(input_tensor: Tensor, group: Group, **_: Any) -> Tensor:
    return _with_rows(input_tensor, len(input_tensor) * get_group_size(group))


_FRESH_OUTPUTS: dict[str, Callable[..., Any]] = {
    "all_gather_into_tensor": _rows_gathered,
    "all_reduce": lambda tensor, **_: tensor.clone(),
    "all_to_all": lambda output_tensor_list, input_tensor_list, **_: _like_each(
        output_tensor_list, input_tensor_list[0]
    ),
    "all_to_all_single": _rows_received,
    "reduce_scatter_tensor": lambda input, group, **_: _with_rows(input, len(input) // get_group_size(group)),
}
_ALWAYS_IN_PLACE = (
    *("all_gather", "all_gather_into_tensor_uneven", "broadcast", "gather", "gather_into_tensor", "reduce"),
    *("reduce_scatter", "reduce_scatter_tensor_uneven", "scatter", "scatter_tensor"),
    *("all_gather_object", "broadcast_object_list", "gather_object", "scatter_object_list"),
)


def set_comm_ops_inplace(is_enable: bool, func_list: list[str] | None = None) -> None:
    """Choose whether these collectives, or all, write into their first argument or return a result and a handle."""
    known = [name for name in dir(distributed) if name[0].islower()]
    names = {check_choice("set_comm_ops_inplace", "func_list", name, known) for name in func_list or known}
    if check_bool("set_comm_ops_inplace", "is_enable", is_enable):
        _returning.difference_update(names)
    else:
        _returning.update(names)


def _switchable(name: str) -> Callable[..., Any]:
    in_place = getattr(distributed, name)
    signature = inspect.signature(in_place)

    @functools.wraps(in_place)
    def collective(*args: Any, **kwargs: Any) -> Any:
        if name not in _returning:
            return in_place(*args, **kwargs)
        if name not in _FRESH_OUTPUTS:
            raise NotImplementedError(f"msjax has '{name}' only in place. Leave it out of set_comm_ops_inplace.")
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        output = _FRESH_OUTPUTS[name](**bound.arguments)
        return output, in_place(output, *bound.args[1:])

    return collective


globals().update({name: _switchable(name) for name in (*_FRESH_OUTPUTS, *_ALWAYS_IN_PLACE)})
