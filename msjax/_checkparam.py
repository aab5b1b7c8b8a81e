"""MindSpore's private checks of arguments, which many custom layers and optimizers call. Each returns its value."""

import functools
import inspect
import math
import operator
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from msjax._core import arguments
from msjax.ops._types import TensorType, tensor_type

EQ, NE, LT, LE, GT, GE, INC_NEITHER, INC_LEFT, INC_RIGHT, INC_BOTH, IN, NOT_IN = range(1, 13)

# MindSpore 1 had the checks in one class and the relations in another. MindSpore 2 moved both into the module.
Validator = Rel = sys.modules[__name__]

_RELATIONS: dict[int, tuple[str, Callable[[Any, Any], bool]]] = {
    EQ: ("equal to", operator.eq),
    NE: ("other than", operator.ne),
    LT: ("less than", operator.lt),
    LE: ("at most", operator.le),
    GT: ("greater than", operator.gt),
    GE: ("at least", operator.ge),
    IN: ("in", lambda value, choices: value in choices),
    NOT_IN: ("outside", lambda value, choices: value not in choices),
}
_BRACKETS = {INC_NEITHER: ("(", ")"), INC_LEFT: ("[", ")"), INC_RIGHT: ("(", "]"), INC_BOTH: ("[", "]")}

Name = str | None


def _require(holds: Any, kind: type[Exception], expected: str, value: Any, name: Name, owner: Name) -> Any:
    if not holds:
        arguments.reject(kind, owner or "this call", name or "the value", expected, value)
    return value


def _several(kinds: Any) -> tuple[Any, ...]:
    return tuple(kinds) if isinstance(kinds, Iterable) else (kinds,)


def check(
    arg_name: str,
    arg_value: Any,
    value_name: str,
    value: Any,
    rel: int = EQ,
    prim_name: Name = None,
    excp_cls: type[Exception] = ValueError,
) -> Any:
    """Require the relation `rel` to `value`, which is called `value_name`."""
    words, holds = _RELATIONS[rel]
    expected = " ".join(filter(None, (words, value_name, str(value))))
    return _require(holds(arg_value, value), excp_cls, expected, arg_value, arg_name, prim_name)


def check_number(arg_name: Name, arg_value: Any, value: Any, rel: int, prim_name: Name) -> Any:
    """Require the relation `rel` to `value`."""
    return check(arg_name or "", arg_value, "", value, rel, prim_name)


def check_value_type(arg_name: Name, arg_value: Any, valid_types: Any, prim_name: Name = None) -> Any:
    """Require one of some types. A bool does not count as an int."""
    kinds = _several(valid_types)
    holds = bool in kinds if isinstance(arg_value, bool) else isinstance(arg_value, kinds)
    expected = "of type " + " or ".join(getattr(kind, "__name__", str(kind)) for kind in kinds)
    return _require(holds, TypeError, expected, arg_value, arg_name, prim_name)


def check_isinstance(arg_name: str, arg_value: Any, classes: Any) -> Any:
    """Require an instance of `classes`, with a `ValueError`."""
    return _require(isinstance(arg_value, classes), ValueError, f"an instance of {classes}", arg_value, arg_name, None)


def check_bool(arg_value: Any, arg_name: Name = None, prim_name: Name = None) -> bool:
    """Require a bool."""
    return check_value_type(arg_name, arg_value, bool, prim_name)


def check_is_number(arg_value: Any, arg_type: type, arg_name: Name = None, prim_name: Name = None) -> Any:
    """Require a finite number of `arg_type`."""
    check_value_type(arg_name, arg_value, arg_type, prim_name)
    return _require(math.isfinite(arg_value), ValueError, "finite", arg_value, arg_name, prim_name)


def check_is_int(arg_value: Any, arg_name: Name = None, prim_name: Name = None) -> int:
    """Require an int."""
    return check_is_number(arg_value, int, arg_name, prim_name)


def check_is_float(arg_value: Any, arg_name: Name = None, prim_name: Name = None) -> float:
    """Require a finite float."""
    return check_is_number(arg_value, float, arg_name, prim_name)


def check_int(arg_value: Any, value: Any, rel: int, arg_name: Name = None, prim_name: Name = None) -> int:
    """Require an int with the relation `rel` to `value`."""
    return check_number(arg_name, check_is_int(arg_value, arg_name, prim_name), value, rel, prim_name)


def check_float(arg_value: Any, value: Any, rel: int, arg_name: Name = None, prim_name: Name = None) -> float:
    """Require a finite float with the relation `rel` to `value`."""
    return check_number(arg_name, check_is_float(arg_value, arg_name, prim_name), value, rel, prim_name)


def check_equal_int(arg_value: Any, value: int, arg_name: Name = None, prim_name: Name = None) -> int:
    """Require the int `value`."""
    return check_int(arg_value, value, EQ, arg_name, prim_name)


def check_positive_int(arg_value: Any, arg_name: Name = None, prim_name: Name = None) -> int:
    """Require an int above 0."""
    return check_int(arg_value, 0, GT, arg_name, prim_name)


def check_non_negative_int(arg_value: Any, arg_name: Name = None, prim_name: Name = None) -> int:
    """Require an int of at least 0."""
    return check_int(arg_value, 0, GE, arg_name, prim_name)


def check_positive_float(arg_value: Any, arg_name: Name = None, prim_name: Name = None) -> float:
    """Require a finite float above 0."""
    return check_float(arg_value, 0, GT, arg_name, prim_name)


def check_non_negative_float(arg_value: Any, arg_name: Name = None, prim_name: Name = None) -> float:
    """Require a finite float of at least 0."""
    return check_float(arg_value, 0, GE, arg_name, prim_name)


def check_positive_int_sequence(sequence: Any, arg_name: Name = None, prim_name: Name = None) -> Any:
    """Require ints above 0."""
    for item in sequence:
        check_positive_int(item, arg_name, prim_name)
    return sequence


def check_number_range(
    arg_value: Any,
    lower_limit: Any,
    upper_limit: Any,
    rel: int,
    value_type: type,
    arg_name: Name = None,
    prim_name: Name = None,
) -> Any:
    """Require a `value_type` or a NumPy number between two limits, of which `rel` says which are included."""
    if not isinstance(arg_value, np.ndarray | np.generic):
        check_value_type(arg_name, arg_value, value_type, prim_name)
    left, right = _BRACKETS[rel]
    above = arg_value >= lower_limit if left == "[" else arg_value > lower_limit
    below = arg_value <= upper_limit if right == "]" else arg_value < upper_limit
    expected = f"in {left}{lower_limit}, {upper_limit}{right}"
    return _require(above and below, ValueError, expected, arg_value, arg_name, prim_name)


def check_int_range(
    arg_value: Any, lower_limit: Any, upper_limit: Any, rel: int, arg_name: Name = None, prim_name: Name = None
) -> int:
    """`check_number_range` for an int."""
    return check_number_range(arg_value, lower_limit, upper_limit, rel, int, arg_name, prim_name)


def check_float_range(
    arg_value: Any, lower_limit: Any, upper_limit: Any, rel: int, arg_name: Name = None, prim_name: Name = None
) -> float:
    """`check_number_range` for a float."""
    return check_number_range(arg_value, lower_limit, upper_limit, rel, float, arg_name, prim_name)


def check_string(arg_value: Any, valid_values: Any, arg_name: Name = None, prim_name: Name = None) -> str:
    """Require one of some strings."""
    holds = isinstance(arg_value, str) and arg_value in valid_values
    return _require(holds, ValueError, f"one of {valid_values}", arg_value, arg_name, prim_name)


def check_str_by_regular(target: str, reg: Name = None, flag: int = re.ASCII, prim_name: Name = None) -> bool:
    """Require a match of `reg`, by default of a name with dots. Returns `True`."""
    pattern = r"\w[\w.]*$" if reg is None else reg
    _require(re.match(pattern, target, flag), ValueError, f"a match of '{pattern}'", target, None, prim_name)
    return True


def check_type_name(arg_name: str, arg_type: Any, valid_types: Any, prim_name: Name) -> Any:
    """Require one of some dtypes."""
    kinds = _several(valid_types)
    return _require(arg_type in kinds, TypeError, f"one of {list(kinds)}", arg_type, arg_name, prim_name)


def check_subclass(
    arg_name: str, type_: Any, template_types: Any, prim_name: Name, addition_error_info: Name = None
) -> None:
    """Require one of some dtypes or types. `tensor_type` stands for the types of all Tensors."""
    if not (isinstance(type_, TensorType) and tensor_type in _several(template_types)):
        check_type_name(arg_name, type_, template_types, prim_name)


def _repeated(value: Any, count: int) -> tuple[int, ...]:
    items = value if isinstance(value, tuple) else (value,) * count
    _require(len(items) == count, TypeError, f"an int or a tuple of {count}", value, None, None)
    return tuple(check_is_int(item) for item in items)


def twice(value: Any) -> tuple[int, ...]:
    """Two ints, from one or from a tuple of two."""
    return _repeated(value, 2)


def triple(value: Any) -> tuple[int, ...]:
    """Three ints, from one or from a tuple of three."""
    return _repeated(value, 3)


def args_type_check(*type_args: Any, **type_kwargs: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A decorator that requires these types of a function's arguments, unless they are `None`."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        names = inspect.signature(function).parameters
        kinds: Mapping[str, Any] = dict(zip(names, type_args, strict=False)) | type_kwargs

        @functools.wraps(function)
        def checked(*args: Any, **kwargs: Any) -> Any:
            for name, value in (dict(zip(names, args, strict=False)) | kwargs).items():
                holds = value is None or isinstance(value, kinds.get(name, object))
                _require(holds, TypeError, f"an instance of {kinds.get(name)}", value, name, function.__name__)
            return function(*args, **kwargs)

        return checked

    return decorate
