"""Bridges to Flax and to plain JAX functions. Flax is imported on first use, since it is slow to import."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from msjax._core.arguments import check_type
from msjax._transforms.foreign import call_jax
from msjax.nn import Cell

if TYPE_CHECKING:
    from flax import nnx

    from msjax.interop._flax import CellModule


def from_jax(fn: Callable[..., Any]) -> Callable[..., Any]:
    """A JAX function as a differentiable operation: Tensors go in as arrays, and arrays come out as Tensors.

    It runs under your x64 setting, so by default it sees 64-bit Tensors narrowed. Wrap `fn` in `jax.jit` for speed.

    Examples:
        >>> print(ms.grad(ms.interop.from_jax(jax.numpy.sin))(Tensor(0.0)))
        1.0
    """

    @functools.wraps(fn, updated=())
    def operation(*args: Any, **kwargs: Any) -> Any:
        return call_jax(fn, *args, **kwargs)

    return operation


def to_nnx(cell: Cell, rngs: "nnx.Rngs | None" = None) -> "CellModule":
    """An `nnx.Module` that computes what `cell` does, on JAX arrays and on its own copies of the Cell's arrays.

    Trainable Parameters become `nnx.Param`s and the rest `nnx.BatchStat`s. It starts in the Cell's mode, and follows
    `train()` and `eval()`. Random draws come from the "dropout" stream of `rngs`, or else from `set_seed`.

    Examples:
        >>> from flax import nnx
        >>> isinstance(ms.interop.to_nnx(nn.Dense(2, 3)), nnx.Module)
        True
    """
    from msjax.interop._flax import CellModule

    return CellModule(check_type("to_nnx", "cell", cell, Cell), rngs)


def from_nnx(module: "nnx.Module") -> Cell:
    """A Cell that computes what a Flax module does, with its variables as Parameters. The module is not changed.

    `nnx.Param`s are trainable. The Cell follows `set_train`, and its random draws follow `set_seed`.

    Examples:
        >>> from flax import nnx
        >>> ms.interop.from_nnx(nnx.Linear(2, 3, rngs=nnx.Rngs(0)))(ops.ones((5, 2))).shape
        (5, 3)
    """
    from msjax.interop._flax import ModuleCell, nnx

    return ModuleCell(check_type("from_nnx", "module", module, nnx.Module))
