"""The members that MindSpore's classes have for their own use, and that subclasses and libraries rely on all the same.

msjax's own code reads none of them. Each module here is loaded with the public module whose classes it completes.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

C = TypeVar("C", bound=type)


def lent_to(target: type) -> Callable[[C], C]:
    """Decorates a class whose methods, properties and constants `target` is to have too."""

    def lend(lender: C) -> C:
        for name, member in vars(lender).items():
            if not name.startswith("__"):
                setattr(target, name, member)
        return lender

    return lend


def give_attributes(target: type, **makers: Callable[[Any], Any]) -> None:
    """Give each instance attributes that are made from it on first use, and that a subclass may assign instead."""
    if hasattr(target, "_defaults_"):  # on a Cell, a class attribute would bar a child of that name
        target._defaults_ = vars(target).get("_defaults_", {}) | makers
        return
    for name, make in makers.items():
        setattr(target, name, attribute := functools.cached_property(make))
        attribute.__set_name__(target, name)


def fixed(value: Any) -> Callable[[Any], Any]:
    """A maker of an immutable value."""
    return lambda _: value


def fresh(make: Callable[..., Any], *args: Any) -> Callable[[Any], Any]:
    """A maker of `make(*args)`."""
    return lambda _: make(*args)


def second_name(name: str) -> property:
    """A property that reads and assigns the attribute `name`."""
    return property(lambda self: getattr(self, name), lambda self, value: setattr(self, name, value))
