"""Arguments that have several names, since MindSpore overloads methods with its own spelling and with PyTorch's."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from msjax._core.arguments import reject

_Method = TypeVar("_Method", bound=Callable[..., Any])


def either(first: Any, second: Any) -> Any:
    """`first`, or `second` if that is `None`."""
    return second if first is None else first


def one_of(owner: str, **names: Any) -> Any:
    """The value of a required argument, which must come under exactly one of its two names."""
    (name, first), (other_name, second) = names.items()
    if (first is None) == (second is None):
        reject(TypeError, owner, name, f"given exactly once, under that name or as '{other_name}'", first)
    return either(first, second)


def also_takes(**aliases: str) -> Callable[[_Method], _Method]:
    """Accept keywords that MindSpore takes and does not document, as `alias="parameter"`, which may be variadic."""

    def decorate(method: _Method) -> _Method:
        variadic = inspect.getfullargspec(method).varargs

        @functools.wraps(method)
        def renaming(self: Any, *args: Any, **keywords: Any) -> Any:
            for alias in keywords.keys() & aliases if keywords else ():
                name, value = aliases[alias], keywords.pop(alias)
                if name in keywords or (name == variadic and args):
                    reject(TypeError, method.__name__, name, "given only once", value)
                if name == variadic:
                    args = (value,)
                else:
                    keywords[name] = value
            return method(self, *args, **keywords)

        return cast(_Method, renaming)

    return decorate
