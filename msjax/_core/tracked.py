"""Objects whose attributes transforms can see. This is all that they know of Cells."""

from collections import OrderedDict
from typing import TYPE_CHECKING, Any, Self, TypeVar

from msjax._core.scope import MISSING, current, thread

V = TypeVar("V")

_plain_attribute = object.__getattribute__


def fields_of(owner: object) -> dict[str, Any]:
    """`vars`, which would go through `Tracked.__getattribute__`."""
    return _plain_attribute(owner, "__dict__")


class _Clock:
    """Moves whenever an attribute changes, so that compiled programs recheck their guards only then."""

    time = 0


clock = _Clock()

TRANSIENT = ("_home", "_programs", "_passes")
"""Attributes that belong to one object in one process, and stay out of copies and pickles."""


def same_setting(a: Any, b: Any) -> bool:
    """Whether a program that saw `a` would do the same with `b`."""
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if isinstance(a, tuple):
        return len(a) == len(b) and all(map(same_setting, a, b))
    return isinstance(a, int | float | complex | str) and a == b


def set_attribute(owner: object, name: str, value: Any) -> None:
    """Assign an instance attribute in the current scope."""
    if not same_setting(vars(owner).get(name, MISSING), value):
        clock.time += 1
    current().assign(owner, name, value)


class Tracked:
    """An object whose attribute reads guard a compiled program, and whose attribute writes are state."""

    def __new__(cls, /, *args: Any, **kwargs: Any) -> Self:
        self = super().__new__(cls)
        vars(self)["_home"] = current()
        return self

    if not TYPE_CHECKING:  # a type checker would accept any attribute name

        def __getattribute__(self, name: str) -> Any:
            if thread.scope.sees_attributes and name[:2] != "__":
                value = thread.scope.attribute(self, name)
                if value is not MISSING:
                    return value
            return _plain_attribute(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if hasattr(getattr(type(self), name, None), "__set__") or name.startswith("__"):
            object.__setattr__(self, name, value)
        else:
            set_attribute(self, name, value)

    def __delattr__(self, name: str) -> None:
        clock.time += 1
        object.__delattr__(self, name)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in TRANSIENT}


def is_tracked(value: object) -> bool:
    """Whether `value` is a `Tracked`, or its class has been given to `track`."""
    return type(value).__getattribute__ is Tracked.__getattribute__ or isinstance(value, Tracked)


def track(cls: type) -> None:
    """Make new instances of `cls` behave as `Tracked` ones, unless the class has its own ways with attributes.

    Python cannot add a base to a class that has none, so the methods are lent to it.
    """
    lent = ("__getattribute__", "__setattr__", "__delattr__", "__getstate__")
    if cls.__dictoffset__ and all(getattr(cls, name) is getattr(object, name) for name in ("__new__", *lent[:3])):
        for name in lent:
            if getattr(cls, name) is getattr(object, name):
                setattr(cls, name, vars(Tracked)[name])
        cls.__new__ = staticmethod(_new_tracked)  # type: ignore[assignment]


def _new_tracked(cls: type, /, *args: Any, **kwargs: Any) -> Any:
    self = object.__new__(cls)  # type: ignore[var-annotated]
    vars(self)["_home"] = current()
    return self


class Members(OrderedDict[str, V]):
    """A dict whose changes compiled programs notice, as they notice an assignment to an attribute."""

    def __setitem__(self, key: str, value: V) -> None:
        clock.time += 1
        super().__setitem__(key, value)

    def __delitem__(self, key: str) -> None:
        clock.time += 1
        super().__delitem__(key)

    def pop(self, *args: Any) -> Any:  # type: ignore[override]
        clock.time += 1
        return super().pop(*args)

    def clear(self) -> None:
        clock.time += 1
        super().clear()
