"""Functions that change Tensors in place, or steer ordering and differentiation."""

from typing import Any, TypeVar

from msjax._core.arguments import check_type
from msjax._core.dispatch import Operand, call
from msjax._core.tensor import Tensor, as_tensor
from msjax._kernels import creation, shape
from msjax._transforms.tree import map_tensors
from msjax.ops._functions.elementwise import add

T = TypeVar("T")


def assign(variable: Tensor, value: Operand) -> Tensor:
    """Write `value` to `variable`, whose shape and dtype stay, and return `variable`."""
    check_type("assign", "variable", variable, Tensor)
    source = as_tensor(value)
    if source.shape != variable.shape or source.dtype is not variable.dtype:
        source = source.reshape(()) if source.size == 1 else source
        source = call(creation.full, source, shape=variable.shape, dtype=variable.dtype.dtype)
    variable._write(source._read())
    return variable


def assign_add(variable: Tensor, value: Operand) -> Tensor:
    """Add `value` to `variable` in place, and return `variable`."""
    return assign(variable, add(variable, value))


def depend(value: T, expr: Any) -> T:
    """`value`. Effects happen in program order in msjax, so `expr` needs no marking."""
    return value


def stop_gradient(value: T) -> T:
    """`value`, a Tensor or a container of them, as a constant to differentiation."""
    return map_tensors(lambda tensor: call(shape.stop_gradient, tensor), value)
