"""The checks of arguments and inputs that layers written against `parallel._transformer` import."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from msjax._checkparam import check_type_name
from msjax._core.arguments import reject

Check = Callable[[Any, str], Any]
Shape = Sequence[int]


def _args_type_validator_check(*by_position: Check, **by_name: Check) -> Callable[..., Callable[..., Any]]:
    """A decorator that calls `check(value, name)` on each argument that is given."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        names = inspect.signature(function).parameters
        checks = dict(zip(names, by_position, strict=False)) | by_name

        @functools.wraps(function)
        def checked(*args: Any, **kwargs: Any) -> Any:
            for name, value in (dict(zip(names, args, strict=False)) | kwargs).items():
                if name in checks:
                    checks[name](value, name)
            return function(*args, **kwargs)

        return checked

    return decorate


def _valid_type_checks(types: Sequence[type], class_name: str) -> Check:
    return lambda value, name: check_type_name(name, type(value), types, class_name)


def _valid_value_checks(types: Sequence[Any], class_name: str) -> Check:
    return lambda value, name: check_type_name(name, value, types, class_name)


def _check_input_dtype(input_dtype: Any, param_name: str, allow_dtypes: Sequence[Any], cls_name: str) -> None:
    check_type_name(param_name, input_dtype, allow_dtypes, cls_name)


def _check_past_none_input_none(
    use_past: bool, param_name: str, func_name: str, default_value: Any, is_tensor: bool, is_default: bool
) -> bool:
    if not (is_tensor if use_past else is_default and not is_tensor):
        expected = "a Tensor" if use_past else default_value
        raise TypeError(f"For '{func_name}', '{param_name}' must be {expected} when 'use_past' is {use_past}.")
    return True


def _require_shape(holds: bool, shape: Shape, name: str, owner: str, expected: str) -> bool:
    if not holds:
        reject(ValueError, owner, name, expected, tuple(shape))
    return True


class _LayerInputCheck:
    """Checks of shapes, each of which returns `True` or raises `ValueError`."""

    @staticmethod
    def check_shape_length(input_shape: Shape, param_name: str, func_name: str, target_len: int | list[int]) -> bool:
        ranks = target_len if isinstance(target_len, list) else [target_len]
        return _require_shape(len(input_shape) in ranks, input_shape, param_name, func_name, f"of a rank in {ranks}")

    @staticmethod
    def check_shape_equal(input_shape: Shape, param_name: str, func_name: str, target_shape: list[Any]) -> bool:
        shapes = target_shape if isinstance(target_shape[0], list) else [list(target_shape)]
        holds = list(input_shape) in shapes
        return _require_shape(holds, input_shape, param_name, func_name, f"of a shape in {shapes}")

    @staticmethod
    def check_shape_value_on_axis(
        input_shape: Shape, dim: int, param_name: str, cls_name: str, target_value: int
    ) -> bool:
        expected = f"of size {target_value} along axis {dim}"
        return _require_shape(input_shape[dim] == target_value, input_shape, param_name, cls_name, expected)
