"""Functions that change Tensors in place, or steer ordering and differentiation."""

from collections.abc import Sequence
from typing import Any, TypeVar

from msjax._backend import tracing
from msjax._core import overflow, writes
from msjax._core.arguments import check_choice, check_type
from msjax._core.dispatch import Operand
from msjax._core.dtypes import Type
from msjax._core.parameter import Parameter
from msjax._core.scope import thread
from msjax._core.tensor import Tensor, as_tensor, wrap
from msjax._core.views import alias
from msjax._transforms.tree import map_tensors, split
from msjax.ops._functions.elementwise import add, sub
from msjax.ops._shaping import filled

T = TypeVar("T")


def fitted_to(variable: Tensor, value: Operand) -> Tensor:
    """`value` in the shape and dtype of `variable`."""
    check_type("assign", "variable", variable, Tensor)
    is_number = isinstance(value, int | float | complex)  # as a Tensor of its own, a float would lose digits
    source = filled("assign", value, variable.shape, variable.dtype) if is_number else as_tensor(value)
    if source.shape != variable.shape or source.dtype is not variable.dtype:
        source = filled("assign", source.reshape(()) if source.size == 1 else source, variable.shape, variable.dtype)
    return source


def in_place(tensor: Tensor, result: Tensor) -> Tensor:
    """Make `result` the content of `tensor`, in that one's dtype, as the methods ending in an underscore do."""
    return writes.overwrite(tensor, fitted_to(tensor, result))


def assign(variable: Tensor, value: Operand) -> Tensor:
    """Write `value` to `variable`, whose shape and dtype stay, and return `variable`. No gradient goes to `value`.

    Examples:
        >>> weight = ms.Parameter(ops.zeros(2))
        >>> _ = ops.assign(weight, ops.ones(2))
        >>> print(weight.value())
        [1. 1.]
    """
    return writes.assign(variable, fitted_to(variable, value))


def advance(state: Tensor, value: Operand) -> Tensor:
    """`assign` for the state that msjax moves on by itself, which leaves NumPy arrays that the user holds alone."""
    state._overwrite(fitted_to(state, value)._stored())
    return state


def _accumulated(variable: Tensor, total: Tensor) -> Tensor:
    total = fitted_to(variable, total)
    if thread.in_graph and not isinstance(variable, Parameter):  # MindSpore's compiler takes it for `+=`
        return writes.overwrite(variable, total)
    return writes.update(variable, total)


def assign_add(variable: Tensor, value: Operand) -> Tensor:
    """Add `value` to `variable` in place, and return `variable`."""
    return _accumulated(variable, add(variable, value))


def assign_sub(variable: Tensor, value: Operand) -> Tensor:
    """Subtract `value` from `variable` in place, and return `variable`."""
    return _accumulated(variable, sub(variable, value))


def print_(*input_x: Any) -> None:
    """Print each value on its own lines, and Tensors with shape and dtype. Compiled code does so on each call."""
    for value in input_x:
        print(repr(value.value() if isinstance(value, Parameter) else value) if isinstance(value, Tensor) else value)


def mixed_precision_cast(dst_type: Type, inputs: T) -> T:
    """`inputs`, a Tensor or a container of them, with the floating-point ones converted."""
    return map_tensors(lambda tensor: tensor.astype(dst_type) if tensor.dtype.is_floating_point else tensor, inputs)


def depend(value: T, expr: Any) -> T:
    """`value`. Effects happen in program order in msjax, so `expr` needs no marking.

    Examples:
        >>> counter = ms.Parameter(Tensor(0))
        >>> print(ops.depend(Tensor(5), ops.assign(counter, Tensor(1))), counter.item())
        5 1
    """
    if watch := overflow.open_watch():
        watch.results += split(expr)[0]
    return value


def move_to(input: Tensor | Sequence[int], to: str = "CPU", blocking: bool = True) -> Tensor:
    """The values in a new Tensor. JAX decides where they lie."""
    check_choice("move_to", "to", to, ("Ascend", "GPU", "CPU"))
    return wrap(as_tensor(input)._stored())


def stop_gradient(value: T) -> T:
    """`value`, a Tensor or a container of them, as a constant to differentiation. Eagerly that is an alias.

    Examples:
        >>> print(ms.grad(lambda x: x * ops.stop_gradient(x))(Tensor(3.0)))
        3.0
    """
    if thread.in_graph:
        return map_tensors(lambda tensor: wrap(tracing.constant(tensor._stored())), value)
    return map_tensors(lambda tensor: alias(tensor, is_constant=True), value)


def stop_gradient_(input: Tensor) -> Tensor:
    """Make `input` a constant to differentiation from here on."""
    Tensor._write(input, tracing.constant(check_type("stop_gradient_", "input", input, Tensor)._stored()))
    return input
