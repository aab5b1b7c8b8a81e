"""Methods without `self`, which work in MindSpore's graphs: its compiler passes the Cell only under that name."""

import functools
import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any

from msjax import nn
from msjax._core.scope import thread


def _lacks_self(member: Any) -> bool:
    if not isinstance(member, FunctionType):
        return False
    code = member.__code__
    is_plain = not (code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS) or code.co_kwonlyargcount)
    return is_plain and "self" not in code.co_varnames[: code.co_argcount]


def _lenient(function: FunctionType) -> Callable[..., Any]:
    @functools.wraps(function)
    def method(*args: Any, **kwargs: Any) -> Any:
        has_one_too_many = len(args) + len(kwargs) == function.__code__.co_argcount + 1
        return function(*args[thread.in_graph and has_one_too_many :], **kwargs)

    return method


def _init_subclass(cls: type[nn.Cell], **kwargs: Any) -> None:
    super(nn.Cell, cls).__init_subclass__(**kwargs)
    for name, member in list(vars(cls).items()):
        if _lacks_self(member) and not name.startswith("__"):
            setattr(cls, name, _lenient(member))


nn.Cell.__init_subclass__ = classmethod(_init_subclass)  # type: ignore[method-assign,assignment]
