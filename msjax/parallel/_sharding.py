"""Strategies for functions and for single Tensors."""

import functools
from collections.abc import Callable
from typing import Any

from msjax._core.arguments import check_type, refuse_unless, reject
from msjax._core.tensor import Tensor
from msjax._distributed.strategies import Layout, Strategies, constrained
from msjax.nn import Cell


def shard(
    fn: Callable[..., Any],
    in_strategy: tuple[Any, ...],
    out_strategy: tuple[Any, ...] | None = None,
    parameter_plan: dict[str, Any] | None = None,
) -> Callable[..., Any]:
    """`fn` with its inputs and outputs split as `Cell.shard` describes. A Cell is changed, and returned."""
    if isinstance(fn, Cell):
        return fn.shard(in_strategy, out_strategy, parameter_plan)
    if not callable(fn):
        reject(TypeError, "shard", "fn", "a Cell or a function", fn)
    refuse_unless("shard of a function", "parameter_plan", parameter_plan, None)
    strategies = Strategies.of("shard", check_type("shard", "in_strategy", in_strategy, tuple), out_strategy)

    @functools.wraps(fn)
    def sharded(*args: Any, **kwargs: Any) -> Any:
        return strategies.split_outputs(fn(*strategies.split_inputs(args), **kwargs))

    return sharded


def reshard(tensor: Tensor, layout: Layout) -> Tensor:
    """The same values, split as `layout` says.

    Examples:
        >>> layout = ms.Layout((1,), ("model",))
        >>> ms.reshard(ops.ones((2, 4)), layout("None", "model")).shape
        (2, 4)
    """
    value = Tensor.copy(check_type("reshard", "tensor", tensor, Tensor))
    return constrained(value, check_type("reshard", "layout", layout, Layout))
