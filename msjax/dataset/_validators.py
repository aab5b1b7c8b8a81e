"""The checks that users' own transforms borrow from MindSpore's `validator_helpers` and `transforms.validators`."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from msjax._core.arguments import check_float
from msjax.dataset.transforms._base import check_operations

UINT8_MAX, UINT32_MAX, UINT64_MAX = 2**8 - 1, 2**32 - 1, 2**64 - 1
INT32_MIN, INT32_MAX, INT64_MIN, INT64_MAX = -(2**31), 2**31 - 1, -(2**63), 2**63 - 1
FLOAT_MIN_INTEGER, FLOAT_MAX_INTEGER = -(2**24), 2**24


def _fail(kind: type[Exception], arg_name: str, expected: str, value: Any) -> NoReturn:
    raise kind(f"'{arg_name or 'The input'}' must be {expected}, but got {value!r}.")


def is_iterable(obj: Any) -> bool:
    """Whether a loop can go over `obj`."""
    try:
        return iter(obj) is not None
    except TypeError:
        return False


def replace_none(value: Any, default: Any) -> Any:
    """`value`, or `default` in place of `None`."""
    return default if value is None else value


def parse_user_args(method: Callable[..., Any], *args: Any, **kwargs: Any) -> tuple[list[Any], dict[str, Any]]:
    """The arguments of a call but `self`, with their defaults: in order, and by name."""
    signature = inspect.signature(method)
    takes_self = next(iter(signature.parameters), "") in ("self", "cls")
    bound = signature.bind(*[method] * takes_self, *args, **kwargs)
    bound.apply_defaults()
    return list(bound.arguments.values())[takes_self:], bound.arguments


def type_check(arg: Any, types: tuple[type, ...], arg_name: str) -> None:
    """Raise unless `arg` has one of the types. A bool does not pass for an int."""
    if not isinstance(arg, types) or (isinstance(arg, bool) and int in types and bool not in types):
        _fail(TypeError, arg_name, " or ".join(f"a {kind.__name__}" for kind in types), arg)


def check_value(
    value: Any,
    valid_range: Sequence[Any],
    arg_name: str = "",
    left_open_interval: bool = False,
    right_open_interval: bool = False,
) -> None:
    """Raise unless `value` lies in the range."""
    low, high = valid_range
    if not low <= value <= high or (left_open_interval and value == low) or (right_open_interval and value == high):
        _fail(ValueError, arg_name, f"in {'[('[left_open_interval]}{low}, {high}{'])'[right_open_interval]}", value)


def check_range(values: Sequence[Any], valid_range: Sequence[Any], arg_name: str = "") -> None:
    """Raise unless the pair `values` is in order, and lies in the range."""
    check_value(values[1], valid_range, arg_name)
    check_value(values[0], (valid_range[0], values[1]), arg_name)


def check_positive(value: Any, arg_name: str = "") -> None:
    """Raise unless `value` is above 0."""
    check_value(value, (0, float("inf")), arg_name, left_open_interval=True)


def check_uint8(value: Any, arg_name: str = "") -> None:
    """Raise unless `value` is an int from 0 to 255."""
    type_check(value, (int,), arg_name)
    check_value(value, (0, UINT8_MAX), arg_name)


def check_pos_int32(value: Any, arg_name: str = "") -> None:
    """Raise unless `value` is a positive int that fits Int32."""
    type_check(value, (int,), arg_name)
    check_value(value, (1, INT32_MAX), arg_name)


def check_random_transform_ops(method: Callable[..., Any]) -> Callable[..., Any]:
    """Make a method check its first argument as a list of transforms, and a second one as a probability."""

    @functools.wraps(method)
    def checked(self: Any, *args: Any, **kwargs: Any) -> Any:
        transforms, *others = parse_user_args(method, *args, **kwargs)[0]
        check_operations(type(self).__name__, transforms)
        if len(others) == 1:
            check_float(type(self).__name__, "prob", others[0], "[0, 1]")
        return method(self, *args, **kwargs)

    return checked
