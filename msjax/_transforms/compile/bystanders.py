"""Plain Python objects that a function may change while it is traced.

Cells report writes to their attributes, but other objects cannot. So before a trace, those that the function's code can
reach by the names in it are noted, and afterwards they are compared.
"""

import collections
import dis
import functools
import operator
import sys
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import jax
import numpy as np

from msjax._backend import tracing
from msjax._core.scope import MISSING
from msjax._core.tensor import Tensor
from msjax._core.tracked import Members, is_tracked, same_setting
from msjax._transforms.tree import split

_LIBRARIES = sys.stdlib_module_names - {"argparse", "types"} | {"jax", "jaxlib", "numpy", "msjax"}
_ALWAYS_FOLLOWED = {"__call__", "construct", "bprop", "_cells", "_hooks_"}
_LONGEST_FOLLOWED = 256  # a longer list or dict is data, whose items are not looked into
_INERT = (Tensor, jax.Array, str, int, float, types.NoneType)


class Place(NamedTuple):
    """An attribute, with the value that it had."""

    owner: object
    name: str
    value: Any

    def is_unchanged(self) -> bool:
        """Whether the attribute still has that value."""
        return same_setting(_own_attribute(self.owner, self.name), self.value)


class Contents(NamedTuple):
    """What a container, a closure's cell or a global variable held, as `look` gives it."""

    owner: object
    name: str
    look: Callable[[], list[Any]]
    values: list[Any]

    def is_unchanged(self) -> bool:
        """Whether it still holds that."""
        now = self.look()
        return len(now) == len(self.values) and all(map(same_setting, now, self.values))


class Names(NamedTuple):
    """Those in a function's code."""

    used: frozenset[str]
    assigned: frozenset[str]
    """Of attributes."""
    globals: frozenset[str]
    assigned_globals: frozenset[str]
    imported: frozenset[str]


@functools.lru_cache(maxsize=4096)
def names_in(code: types.CodeType) -> Names:
    """Those in `code`, and in the functions that it defines."""
    steps = [each for each in dis.get_instructions(code) if each.opcode in dis.hasname]

    def operands(*operations: str) -> frozenset[str]:
        return frozenset(each.argval for each in steps if each.opname in operations)

    own = Names(
        frozenset(code.co_names),
        operands("STORE_ATTR", "DELETE_ATTR").union("*" if "setattr" in code.co_names else ()),
        operands("LOAD_GLOBAL"),
        operands("STORE_GLOBAL", "DELETE_GLOBAL"),
        operands("IMPORT_NAME"),
    )
    nested = [names_in(constant) for constant in code.co_consts if isinstance(constant, types.CodeType)]
    return Names(*(frozenset[str]().union(*column) for column in zip(own, *nested, strict=True)))


def is_users(module: Any) -> bool:
    """Whether the module of this name is neither Python's, NumPy's, JAX's nor msjax's."""
    return not isinstance(module, str) or module.partition(".")[0] not in _LIBRARIES


def _own_attribute(owner: object, name: str) -> Any:
    if isinstance(slot := getattr(type(owner), name, None), types.MemberDescriptorType):
        return getattr(owner, name, MISSING) if slot.__objclass__ is not type else MISSING
    return getattr(owner, "__dict__", {}).get(name, MISSING)


def attributes_of(owner: object) -> Mapping[str, Any]:
    """A copy of an object's own attributes."""
    slots = [name for cls in type(owner).__mro__ for name in vars(cls).get("__slots__", ()) if name[:2] != "__"]
    return {**getattr(owner, "__dict__", {}), **{name: _own_attribute(owner, name) for name in slots}}


def items_of(container: Any) -> list[Any]:
    """A copy of a container's items; for a dict, its keys and then its values."""
    return [*container, *container.values()] if isinstance(container, dict) else list(container)


def _variables(function: types.FunctionType, names: Iterable[str]) -> list[Any]:
    cells = [cell.cell_contents for cell in function.__closure__ or () if cell != types.CellType()]
    return [*cells, *map(function.__globals__.get, names)]


def _holds_tracers(value: Any) -> bool:
    return any(isinstance(tracing.bare(leaf._array), jax.core.Tracer) for leaf in split(value)[0])


class Bystanders:
    """What could be reached from `roots`, as it was."""

    def __init__(self, *roots: Any, names: Iterable[str] = ()) -> None:
        self._used, self._assigned = {*_ALWAYS_FOLLOWED, *names}, set[str]()
        self.functions: list[types.FunctionType] = []
        """The users' functions among it."""
        self._seen: dict[int, Any] = {}
        self._objects: list[tuple[object, Mapping[str, Any]]] = []
        self._containers: list[tuple[Any, list[Any], bool]] = []
        pending: list[tuple[Any, bool]] = [(root, False) for root in roots]
        while pending:  # code that is found late may name attributes of objects that were found early
            while pending:
                pending += self._visit(*pending.pop())
            pending = [
                (value, not isinstance(owner, types.ModuleType))
                for owner, attributes in self._objects
                for name in self._used.intersection(attributes)
                if not isinstance(value := attributes[name], _INERT) and id(value) not in self._seen
            ]

    def _visit(self, value: Any, is_attribute: bool) -> Iterable[tuple[Any, bool]]:
        if isinstance(value, _INERT) or id(value) in self._seen:
            return ()
        self._seen[id(value)] = value
        if isinstance(value, list | dict | tuple | set | collections.deque):
            items, is_builtin = items_of(value), type(value).__module__ in ("builtins", "collections")
            self._containers.append((value, items, is_attribute or not is_builtin))  # its items may be its attributes
            is_followed = len(items) <= 2 * _LONGEST_FOLLOWED or is_tracked(items[-1])
            found = [(item, is_attribute) for item in items] if is_followed else []
            return found if is_builtin else [*found, *self._object(value)]
        if isinstance(value, types.FunctionType):
            return [(each, False) for each in self._reached_by(value)]
        if isinstance(value, types.MethodType | functools.partial | property | staticmethod | classmethod):
            parts = ("__self__", "__func__", "func", "args", "keywords", "fget", "fset")
            return [(getattr(value, part, None), False) for part in parts]
        return self._object(value)

    def _object(self, value: Any) -> list[tuple[Any, bool]]:
        cls = value if isinstance(value, type) else type(value)
        module = value.__name__ if isinstance(value, types.ModuleType) else cls.__module__
        if is_users(module) or is_tracked(value):
            self._objects.append((value, attributes_of(value)))
        classes = () if isinstance(value, types.ModuleType) else cls.__mro__
        return [(base, False) for base in classes if is_users(base.__module__)]

    def _reached_by(self, function: types.FunctionType) -> Iterator[Any]:
        for cell in function.__closure__ or ():
            if cell != types.CellType():  # an empty one has no contents
                yield cell.cell_contents
        if is_users(function.__globals__.get("__name__")):
            self.functions.append(function)
            used, assigned, *_ = names_in(function.__code__)
            self._used |= used
            self._assigned |= assigned
            yield from (function.__globals__[name] for name in used if name in function.__globals__)
            yield from function.__defaults__ or ()

    def assignable(self) -> list[Place]:
        """The attributes of plain objects that the code may assign to. It might do so only when they have changed."""
        return [
            Place(owner, name, attributes[name])
            for owner, attributes in self._objects
            if not is_tracked(owner)
            for name in self._assigned.intersection(attributes)
        ]

    @property
    def reach_arrays(self) -> bool:
        """Whether the code may read one of NumPy's arrays, whose changes nothing shows."""
        return any(isinstance(value, np.ndarray) for value in self._seen.values())

    def read(self) -> list[Place | Contents]:
        """All that the code may read of plain objects, containers, closures and globals."""
        owners = [(owner, attributes) for owner, attributes in self._objects if not is_tracked(owner)]
        places = [
            Place(owner, name, _own_attribute(owner, name))
            for owner, found in owners
            for name in self._used & found.keys()
        ]
        containers = [each for each, _, _ in self._containers if not isinstance(each, tuple | Members)]
        looks = [(each, functools.partial(items_of, each)) for each in containers]
        looks += [(f, functools.partial(_variables, f, names_in(f.__code__).globals)) for f in self.functions]
        return [*places, *(Contents(owner, "contents", look, look()) for owner, look in looks)]

    def change(self) -> str | None:
        """Name a change that a compiled program would not repeat.

        As in MindSpore, one to a global list or dict does not count, unless that now holds a traced Tensor.
        """
        for owner, before in self._objects:
            now = attributes_of(owner)
            for name in now.keys() | before.keys():
                value = now.get(name, MISSING)
                if not same_setting(value, before.get(name, MISSING)):
                    is_assigned = not is_tracked(owner) and not self._assigned.isdisjoint((name, "*"))
                    if is_assigned or (name != "_programs" and _holds_tracers(value)):
                        return f"the attribute {getattr(owner, '__name__', type(owner).__name__)}.{name} is assigned"
        for container, before_items, is_attribute in self._containers:
            items = items_of(container)
            if len(items) != len(before_items) or not all(map(operator.is_, items, before_items)):
                old = set(map(id, before_items))
                if is_attribute or _holds_tracers([item for item in items if id(item) not in old]):
                    return f"a {type(container).__name__} from outside is changed in place"
        return None
