"""The ways in which MindSpore changes a Tensor. They differ in who sees the change, and in what becomes of gradients.

| Function | Who sees it | The gradient of later uses goes to |
| --- | --- | --- |
| `overwrite` | All that shares the storage | The value, or for a Parameter to itself |
| `assign`, `update` | The same | What the Tensor was before |
| `replace` | This Tensor alone | As for `overwrite` |
| `store_items` | It depends on the mode | As for `overwrite` |
"""

from types import FrameType

from msjax._core import aliases
from msjax._core.layout import Step
from msjax._core.scope import ROOT, current, thread
from msjax._core.tensor import Tensor
from msjax._core.views import base_of, part_from_storage, put_back
from msjax._support import rebinding


def _shown(target: Tensor) -> Tensor:
    base = base_of(target)
    if thread.scope is not ROOT:
        aliases.pass_on(base)
    if base._mirror is not None:
        base._mirror.show(base)
    return target


def overwrite(target: Tensor, value: Tensor) -> Tensor:
    """Give `target` the elements of `value`, which has its shape and dtype, and return it."""
    target._write(value._stored())
    return _shown(target)


def assign(target: Tensor, value: Tensor) -> Tensor:
    """Like `overwrite`, as the operation `Assign` and its kin do it."""
    target._overwrite(value._stored())
    return _shown(target)


def update(target: Tensor, result: Tensor) -> Tensor:
    """`assign` for an operation such as `ScatterAdd`, whose own gradient goes only through what it returns."""
    assign(target, result)
    return result if current().differentiating else target


def replace(target: Tensor, value: Tensor) -> Tensor:
    """Give `target` new storage with the elements, shape and dtype of `value`, and return it."""
    array, scope = value._stored(), current()
    is_reshaped = (value.shape, value.dtype) != (target.shape, target.dtype)
    if not (thread.in_graph or scope.abstract) or (is_reshaped and target._view is not None):
        part_from_storage(target)
    target._write(array)
    if scope is not ROOT and not is_reshaped:
        aliases.pass_on(target)
    return target


def _selected_from(tensor: Tensor) -> tuple[Tensor, Step] | None:
    """The Tensor that `tensor` was selected from, if that still exists, and how."""
    if tensor._selection is None:
        return None
    parent, step = tensor._selection[0](), tensor._selection[1]
    return (parent, step) if parent is not None and step.shape == tensor.shape else None


def store_items(target: Tensor, value: Tensor, statement: FrameType) -> None:
    """Carry out `target[index] = ...`, which turns `target` into `value`. `statement` is the frame that says so.

    The change passes on to what `target` was selected from, so that `x[i][j] = v` reaches `x` in every mode.
    """
    scope = current()
    while True:
        is_plain = not hasattr(type(target), "set_data")  # a Parameter is always written in place
        if thread.in_graph:  # there it is `name = updated(name)`, which no other name sees
            if is_plain and target._view is None and rebinding.rebind(statement, target, value):
                return
            target._write(value._stored())
            aliases.pass_on(target)
        elif scope.differentiating and not (scope.abstract or scope.no_grad) and is_plain:
            replace(target, value)
        else:
            target._write(value._stored())
            while _shown(target)._view is not None:  # its base has seen the write, but what that came from has not
                if (origin := _selected_from(target)) is None:
                    return
                target = value = origin[0]
        if (origin := _selected_from(target)) is None:
            return
        target, step = origin
        value = put_back(target, (step,), value)
