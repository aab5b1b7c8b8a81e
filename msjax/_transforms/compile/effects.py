"""Making sure that Python has no effect beyond its Tensors, so that it does not matter how often it runs."""

import contextlib
import sys
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from msjax._core.scope import MISSING
from msjax._core.tracked import is_tracked, same_setting
from msjax._support.errors import Uncompilable
from msjax._transforms.compile.bystanders import Bystanders, attributes_of, is_users, items_of, names_in

_WITHOUT_EFFECTS = frozenset(
    {"abc", "builtins", "cmath", "collections", "contextlib", "copy", "dataclasses", "enum", "functools", "inspect"}
    | {"itertools", "math", "numbers", "operator", "re", "string", "typing", "weakref", "jax", "jaxlib", "msjax"}
    | {"numpy", "_abc", "_functools", "_operator"}
)
_BUILTINS_WITH_EFFECTS = frozenset({"open", "input", "exec", "eval", "breakpoint", "globals", "__import__"})
_NUMPYS_WITH_EFFECTS = frozenset({"random", "save", "savez", "savetxt", "savez_compressed", "tofile"})
_OWN_WITH_EFFECTS = frozenset({"register_hook", "set_seed", "manual_seed", "set_context"})
_LARGEST_COPIED = 2**20  # bytes


def _module_of(value: Any) -> str:
    if isinstance(value, types.ModuleType):
        return value.__name__
    if isinstance(value, types.BuiltinFunctionType) and _is_bound(value):
        return type(value.__self__).__module__
    is_named = isinstance(value, type | types.FunctionType | types.BuiltinFunctionType)
    return str((value if is_named else type(value)).__module__)


def is_foreign(value: Any) -> bool:
    """Whether `value` belongs to a part of Python's library that may have effects, such as `time` or `logging`."""
    module = _module_of(value)
    return not is_users(module) and module.partition(".")[0] not in _WITHOUT_EFFECTS


class Surroundings(Bystanders):
    """All that some code can reach, as it was. Raises `Uncompilable` if that may have effects which do not show."""

    def __init__(
        self, roots: Iterable[Any], own_cells: Iterable[types.CellType] = (), outer: "Surroundings | None" = None
    ) -> None:
        self._outer, self._own_cells = outer, set(map(id, own_cells))
        self._cells: list[tuple[types.CellType, Any]] = []
        self._globals: list[tuple[dict[str, Any], str, Any]] = []
        self._arrays: list[tuple[np.ndarray, bytes]] = []
        self._own_objects: list[tuple[object, dict[str, Any]]] = []
        super().__init__(*roots, names=outer._used if outer else ())
        self._refuse_what_cannot_be_undone()

    def has(self, value: Any) -> bool:
        """Whether `value` was there before the statement."""
        return id(value) in self._seen or (self._outer is not None and self._outer.has(value))

    def _visit(self, value: Any, is_attribute: bool) -> Iterable[tuple[Any, bool]]:
        if self.has(value):
            return ()
        if isinstance(value, np.ndarray) and value.flags.writeable and value.nbytes <= _LARGEST_COPIED:
            self._arrays.append((value, value.tobytes()))
        if _is_public_object(value):
            self._own_objects.append((value, dict(vars(value))))
        found = super()._visit(value, is_attribute)
        return [(value.__self__, False)] if isinstance(value, types.BuiltinFunctionType) and _is_bound(value) else found

    def _reached_by(self, function: types.FunctionType) -> Iterator[Any]:
        cells = [cell for cell in function.__closure__ or () if id(cell) not in self._own_cells]
        self._cells += [(cell, _contents(cell)) for cell in cells]
        if is_users(function.__globals__.get("__name__")):
            names, namespace = names_in(function.__code__), function.__globals__
            self._globals += [(namespace, name, namespace.get(name, MISSING)) for name in names.assigned_globals]
            if called := _BUILTINS_WITH_EFFECTS & names.globals - namespace.keys():
                raise Uncompilable(f"it may call {min(called)}()")
            yield from map(sys.modules.get, names.imported)
        yield from super()._reached_by(function)

    def _refuse_what_cannot_be_undone(self) -> None:
        if used := self._used & _OWN_WITH_EFFECTS:
            raise Uncompilable(f"it may call {min(used)}()")
        for value in self._seen.values():
            module = _module_of(value)
            if (
                is_foreign(value)
                or module.startswith("numpy.random")
                or (value is np and self._used & _NUMPYS_WITH_EFFECTS)
            ):
                raise Uncompilable(f"it may use {'numpy.random' if value is np else module}")
            if isinstance(value, Iterator):
                raise Uncompilable(f"it may advance a {type(value).__name__}")

    def _repairs(self) -> Iterator[tuple[str, Callable[..., None], tuple[Any, ...]]]:
        for owner, before in self._objects:
            now = {} if is_tracked(owner) else attributes_of(owner)
            for name in () if is_tracked(owner) else (now.keys() | before.keys()) - {"_programs"}:
                if not same_setting(now.get(name, MISSING), old := before.get(name, MISSING)):
                    yield f"{type(owner).__name__}.{name}", _set_attribute, (owner, name, old)
        for owner, before in self._own_objects:  # a new attribute of these is only a cache
            for name, old in before.items():
                if not same_setting(vars(owner).get(name, MISSING), old):
                    yield f"{type(owner).__name__}.{name}", _set_attribute, (owner, name, old)
        for container, items, _ in self._containers:
            is_stable = _are_same(now_items := items_of(container), items_of(container))  # some make their items anew
            if len(now_items) != len(items) or (is_stable and not _are_same(now_items, items)):
                yield f"a {type(container).__name__}", _refill, (container, items)
        for cell, old in self._cells:
            if _contents(cell) is not old:
                yield "a variable of another function", _set_attribute, (cell, "cell_contents", old)
        for namespace, name, old in self._globals:
            if namespace.get(name, MISSING) is not old:
                yield f"the global {name}", _set_item, (namespace, name, old)
        for array, data in self._arrays:
            if not array.dtype.hasobject and array.tobytes() != data:
                yield "a NumPy array", np.copyto, (array, np.frombuffer(data, array.dtype).reshape(array.shape))

    def change(self) -> str | None:
        """Name any change."""
        return super().change() or next((f"it changes {name}" for name, _, _ in self._repairs()), None)

    @contextlib.contextmanager
    def untouched(self) -> Iterator[None]:
        """Undo what the code inside changes, and if there is any such thing, refuse to compile it."""
        try:
            yield
        finally:
            repairs = list(self._repairs())
            for _, repair, operands in repairs:
                repair(*operands)
        if repairs:
            raise Uncompilable(f"it changes {repairs[0][0]}")


def _are_same(items: list[Any], others: list[Any]) -> bool:
    return list(map(id, items)) == list(map(id, others))


def _is_public_object(value: Any) -> bool:
    """Whether it is one of msjax's that cannot report a change, such as a schedule of rates."""
    module = str(type(value).__module__)
    is_own = module.startswith("msjax.") and not module.startswith(("msjax._core", "msjax._transforms"))
    return is_own and hasattr(value, "__dict__") and not (is_tracked(value) or isinstance(value, type))


def _is_bound(method: types.BuiltinFunctionType) -> bool:
    return not isinstance(method.__self__, types.ModuleType | None)


def _contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


def _set_attribute(owner: object, name: str, value: Any) -> None:
    base: Any = type if isinstance(owner, type) else object  # past a frozen dataclass's guard
    base.__delattr__(owner, name) if value is MISSING else base.__setattr__(owner, name, value)


def _set_item(namespace: dict[str, Any], name: str, value: Any) -> None:
    namespace[name] = value
    if value is MISSING:
        del namespace[name]


def _refill(container: Any, items: list[Any]) -> None:
    container.clear()
    if isinstance(container, dict):
        half = len(items) // 2
        for key, value in zip(items[:half], items[half:], strict=True):
            container[key] = value
    else:
        (container.update if isinstance(container, set) else container.extend)(items)
