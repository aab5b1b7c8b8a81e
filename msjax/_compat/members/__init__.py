"""The members that MindSpore's classes have for their own use, and that subclasses and libraries rely on all the same.

msjax's own code reads none of them. Each module here is loaded with the public module whose classes it completes.
"""

import functools
from collections.abc import Callable, Collection
from typing import Any, NoReturn, TypeVar

from msjax._compat import catalogue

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


class _Lacking:
    """Raises as a missing attribute does, but says that MindSpore has it. An instance may still set its own."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __get__(self, instance: Any, owner: type | None = None) -> NoReturn:
        raise AttributeError(f"{catalogue.why_absent(self._path)}.")


def explain_lacking(target: type, path: str, assigned: Collection[str] = ()) -> None:
    """Give a message to each public member that MindSpore's class at `path` has and `target` lacks.

    Those that are `assigned` exist once an instance is given them.
    """
    present = {*assigned, *getattr(target, "_defaults_", ())}
    for name in catalogue.members_of(path):
        if not (name.startswith("_") or hasattr(target, name) or name in present):
            setattr(target, name, _Lacking(f"{path}.{name}"))


def fixed(value: Any) -> Callable[[Any], Any]:
    """A maker of an immutable value."""
    return lambda _: value


def fresh(make: Callable[..., Any], *args: Any) -> Callable[[Any], Any]:
    """A maker of `make(*args)`."""
    return lambda _: make(*args)


def second_name(name: str) -> property:
    """A property that reads and assigns the attribute `name`."""
    return property(lambda self: getattr(self, name), lambda self, value: setattr(self, name, value))
