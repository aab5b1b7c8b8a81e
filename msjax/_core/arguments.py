"""Checks of arguments, with MindSpore's exception types: `TypeError` for a type, `ValueError` for a value."""

import numbers
import operator
from collections.abc import Collection
from typing import Any, NoReturn, TypeVar, cast

import numpy as np
from jax.export import is_symbolic_dim

from msjax._core.tensor import Tensor
from msjax._support import errors

T = TypeVar("T")


def reject(kind: type[Exception], owner: str, name: str, expected: str, value: Any) -> NoReturn:
    """Raise `kind`, naming the operation or class, the argument, what it must be and what it is."""
    shown = f"a Tensor of shape {value.shape} and dtype {value.dtype}" if isinstance(value, Tensor) else repr(value)
    raise errors.explained(kind, f"For '{owner}', '{name}' must be {expected}, but got {shown[:200]}.")


def check_type(owner: str, name: str, value: T, *types: type) -> T:
    """`value`, which must be an instance of one of `types`. As in MindSpore's graphs, a range counts as a tuple."""
    if not isinstance(value, types):
        if isinstance(value, range) and tuple in types:
            return cast(T, tuple(value))
        reject(TypeError, owner, name, " or ".join(f"a {kind.__name__}" for kind in types), value)
    return value


def check_bool(owner: str, name: str, value: Any) -> bool:
    """`value`, which must be `True` or `False`."""
    if not isinstance(value, bool | np.bool_):
        reject(TypeError, owner, name, "a bool", value)
    return bool(value)


def check_int(owner: str, name: str, value: Any, minimum: int | None = None) -> int:
    """`value` as a Python int. NumPy integers and Tensors with one integer count; bools do not."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or getattr(value, "size", 1) != 1:
        if is_symbolic_dim(value):  # an unknown size, in an export
            return cast(int, value)
        reject(TypeError, owner, name, "an int", value)
    number = operator.index(value)
    if minimum is not None and number < minimum:
        reject(ValueError, owner, name, f"at least {minimum}", number)
    return number


def check_ints(
    owner: str, name: str, value: Any, length: int | None = None, minimum: int | None = None
) -> tuple[int, ...]:
    """An int or a sequence of ints as a tuple. With `length`, a single int is repeated that often."""
    if isinstance(value, Tensor | np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple | range):
        value = (value,) * (1 if length is None else length)
    if length is not None and len(value) != length:
        reject(ValueError, owner, name, f"an int or {length} ints", value)
    return tuple([check_int(owner, name, item, minimum) for item in value])


def check_axes(owner: str, name: str, value: Any) -> tuple[int, ...] | None:
    """`None`, or one or several axes as a tuple."""
    return None if value is None else check_ints(owner, name, value)


def check_float(owner: str, name: str, value: Any, interval: str = "[-inf, inf]") -> float:
    """`value` as a Python float, which must lie in `interval`, written like "[0, 1)"."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        reject(TypeError, owner, name, "a number", value)
    number = float(value)
    low, high = map(float, interval[1:-1].split(","))
    above = number >= low if interval[0] == "[" else number > low
    below = number <= high if interval[-1] == "]" else number < high
    if not (above and below):
        reject(ValueError, owner, name, f"in {interval}", value)
    return number


def check_choice(owner: str, name: str, value: T, choices: Collection[Any]) -> T:
    """`value`, which must be one of `choices`."""
    if value not in tuple(choices):
        reject(ValueError, owner, name, f"one of {list(choices)}", value)
    return value


def refuse_unless(owner: str, name: str, value: Any, supported: Any) -> None:
    """Refuse by name an argument of MindSpore's for which msjax supports only one value."""
    if value is not supported and not (type(value) is type(supported) and value == supported):
        reject(NotImplementedError, owner, name, f"{supported!r} in msjax", value)


def refuse_given(owner: str, **arguments: Any) -> None:
    """Refuse by name each of the arguments that is not `None`."""
    for name, value in arguments.items():
        refuse_unless(owner, name, value, None)
