"""Arguments that have several names, since MindSpore overloads methods with its own spelling and with PyTorch's."""

from typing import Any

from msjax._core.arguments import reject


def either(first: Any, second: Any) -> Any:
    """`first`, or `second` if that is `None`."""
    return second if first is None else first


def one_of(owner: str, **names: Any) -> Any:
    """The value of a required argument, which must come under exactly one of its two names."""
    (name, first), (other_name, second) = names.items()
    if (first is None) == (second is None):
        reject(TypeError, owner, name, f"given exactly once, under that name or as '{other_name}'", first)
    return either(first, second)
