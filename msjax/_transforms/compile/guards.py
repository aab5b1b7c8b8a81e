"""What a traced program assumed about the attributes of Cells, and whether that still holds."""

import functools
import operator
from typing import Any, NamedTuple

from msjax._core.parameter import Parameter
from msjax._core.scope import MISSING, Scope
from msjax._core.tensor import Composite, Tensor
from msjax._core.tracked import clock, same_setting
from msjax._transforms.compile.bystanders import Contents, Place
from msjax._transforms.tree import Skeleton, split


class _Setting(NamedTuple):
    """An attribute whose value is baked into the program."""

    owner: object
    name: str
    value: Any
    items: list[Any] | None  # what a list or dict held, since it can change in place

    def is_intact(self) -> bool:
        if self.items is None:
            return True
        items = _items(self.value) or []
        return len(items) == len(self.items) and all(map(operator.is_, items, self.items))


class _Slot(NamedTuple):
    """An attribute that holds Tensors. They are inputs, so they may be replaced by others."""

    owner: object
    name: str
    skeleton: Skeleton


def _items(value: Any) -> list[Any] | None:
    if isinstance(value, dict):
        return [*value, *value.values()]
    return list(value) if isinstance(value, list) else None


def holds_tensors(value: Any) -> bool:
    """Whether an attribute's value is a plain or sparse Tensor, or a tuple with one."""
    if type(value) is tuple:
        return any(map(holds_tensors, value))
    return isinstance(value, Tensor | Composite) and not isinstance(value, Parameter)


class Guards:
    """The attributes that one trace read."""

    def __init__(self) -> None:
        self._settings: list[_Setting] = []
        self._slots: list[_Slot] = []
        self.places: list[Place | Contents] = []
        """Attributes of plain objects. No clock tells of changes to those, so each call looks."""
        self._checked_at = -1
        self._found: list[Tensor] | None = None
        self.failure = ""
        """The attribute that last failed its check."""

    def add_setting(self, owner: object, name: str, value: Any) -> None:
        """Require the attribute to keep this value."""
        self._settings.append(_Setting(owner, name, value, _items(value)))

    def add_slot(self, owner: object, name: str, skeleton: Skeleton) -> None:
        """Require the attribute to keep this structure."""
        self._slots.append(_Slot(owner, name, skeleton))

    def covers(self, owner: object, name: str) -> bool:
        """Whether the trace read this attribute."""
        return any(guard[0] is owner and guard[1] == name for guard in (*self._settings, *self._slots))

    def check(self, scope: Scope) -> list[Tensor] | None:
        """The Tensors now in the slots, or `None` if the program no longer applies."""
        for place in self.places:
            if not place.is_unchanged():
                self.failure = f"{type(place.owner).__name__}.{place.name}"
                return None
        if scope.sees_attributes:
            return self._check(scope)
        if self._checked_at != (now := clock.time):
            self._found, self._checked_at = self._check(scope), now
        return self._found

    def _check(self, scope: Scope) -> list[Tensor] | None:
        for setting in self._settings:
            if not (same_setting(scope.attribute(setting.owner, setting.name), setting.value) and setting.is_intact()):
                self.failure = f"{type(setting.owner).__name__}.{setting.name}"
                return None
        found: list[Tensor] = []
        for owner, name, expected in self._slots:
            leaves, skeleton = split(scope.attribute(owner, name), keep_parameters=True)
            if skeleton != expected:
                self.failure = f"{type(owner).__name__}.{name}"
                return None
            found += leaves
        return found

    def accept_cached_properties(self) -> None:
        """Expect the values that the trace itself has cached."""
        for index, (owner, name, value, _) in enumerate(self._settings):
            if value is MISSING and isinstance(getattr(type(owner), name, None), functools.cached_property):
                cached = vars(owner).get(name, MISSING)
                self._settings[index] = _Setting(owner, name, cached, _items(cached))

    def mutated(self) -> str | None:
        """Name a list or dict that the trace has changed in place."""
        changed = next((setting for setting in self._settings if not setting.is_intact()), None)
        return changed and f"{type(changed.owner).__name__}.{changed.name}"

    def ignore_items(self) -> None:
        """Let lists and dicts change, for code that runs eagerly because it changes them."""
        self._settings = [setting._replace(items=None) for setting in self._settings]

    def undo_mutations(self) -> None:
        """Restore the lists and dicts that an abandoned trace changed in place."""
        for _, _, container, items in [setting for setting in self._settings if not setting.is_intact()]:
            assert items is not None
            container.clear()
            if isinstance(container, dict):
                half = len(items) // 2
                container.update(dict(zip(items[:half], items[half:], strict=True)))
            else:
                container.extend(items)
        self.ignore_items()
