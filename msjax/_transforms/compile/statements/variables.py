"""A function's variables as they enter and leave a branch or a loop: which stay as they are, and which vary."""

import itertools
import operator
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from types import CellType, FunctionType, NoneType
from typing import Any, NamedTuple

import jax
import numpy as np

from msjax._core import aliases
from msjax._core.dtypes import Type
from msjax._core.parameter import Parameter
from msjax._core.scope import MISSING, current
from msjax._core.tensor import Tensor
from msjax._core.tracked import same_setting
from msjax._core.views import base_of
from msjax._support.errors import Uncompilable
from msjax._transforms.compile.capture import Capture
from msjax._transforms.compile.statements.numbers import KINDS, TracedNumber, dtype_for, tensor_of

Path = tuple[Hashable, ...]
"""A variable, and the places in the tuples, lists and dicts that lead from it to a value."""
Values = dict[Hashable, Any]

_CONSTANTS = (*KINDS, str, NoneType, type, Type, np.generic, range)


class Variables:
    """The cells of a running function, and more of them for what the interpreter has to remember."""

    def __init__(self, cells: Mapping[str, CellType]) -> None:
        self.cells: dict[Hashable, CellType] = dict(cells.items())

    def __getitem__(self, name: Hashable) -> Any:
        try:
            return self.cells[name].cell_contents
        except (KeyError, ValueError):
            return MISSING

    def __setitem__(self, name: Hashable, value: Any) -> None:
        cell = self.cells.setdefault(name, CellType())
        cell.cell_contents = value
        if value is MISSING:
            del cell.cell_contents

    def of(self, names: Iterable[Hashable]) -> Values:
        """The values of some variables."""
        return {name: self[name] for name in names}

    def update(self, values: Values) -> None:
        """Assign to some variables."""
        for name, value in values.items():
            self[name] = value


class _Fixed:
    """A value from before the branch or loop, or a constant. It keeps its identity."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        compare = operator.is_ if type(self.value) is TracedNumber else same_setting
        return isinstance(other, _Fixed) and compare(self.value, other.value)

    def __hash__(self) -> int:
        return id(self.value) if isinstance(self.value, Tensor) else 0


class _Varying(NamedTuple):
    """A Tensor, or a Python number of some `kind`."""

    shape: tuple[int, ...]
    dtype: np.dtype
    kind: type | None = None


class _Group(NamedTuple):
    """A tuple, a list or a dict. If that is one from before, it is the `original`."""

    kind: type
    keys: tuple[Hashable, ...]
    original: _Fixed | None


_Form = _Fixed | _Varying | _Group
_Pair = tuple[Path, Path | _Fixed]


def _keys(value: Any) -> tuple[Hashable, ...] | None:
    if type(value) is dict:
        return tuple(value)
    is_sequence = type(value) in (tuple, list) or (isinstance(value, tuple) and hasattr(value, "_make"))
    return tuple(range(len(value))) if is_sequence else None


def _by_path(values: Values, above: Path = ()) -> Iterator[tuple[Path, Any]]:
    for key, value in values.items():
        yield (*above, key), value
        yield from _by_path({inner: value[inner] for inner in _keys(value) or ()}, (*above, key))


def _varying(value: Any) -> _Varying | None:
    if isinstance(value, Tensor):
        with current().wide():
            return _Varying(value.shape, np.dtype(jax.dtypes.canonicalize_dtype(value.dtype.dtype)))
    return _Varying((), dtype_for(value.__class__), value.__class__) if value.__class__ in KINDS else None


def _outside(tensor: Tensor) -> Tensor | None:
    """`tensor` as the code around the branch or loop that is being captured knows it, unless that has made it."""
    for capture in (scope for scope in current().chain() if isinstance(scope, Capture)):
        found = tensor if tensor._home.serial < capture.serial else capture.attribute_behind(tensor)
        if found is None or capture.route is None:  # one with a route is only one path through that code
            return found
        tensor = found
    raise AssertionError("no branch or loop is being captured")


def _twins(tensor: Tensor) -> dict[Tensor, Any]:
    return {tensor: True, **dict(aliases.possible_twins(tensor))}


def _name(path: Path) -> str:
    return f"`{path[0]}`" if isinstance(path[0], str) and path[0].isidentifier() else "the result"


class Layout:
    """The form of each value in some variables, and the pairs of Tensors that may be the same.

    Its leaves are a Tensor for each value that varies, and one for each pair, which says whether they are.
    """

    __slots__ = ("_forms", "_pairs")

    def __init__(self, forms: dict[Path, _Form], pairs: Iterable[_Pair]) -> None:
        self._forms, self._pairs = forms, dict.fromkeys(pairs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layout) and self._forms == other._forms and self._pairs.keys() == other._pairs.keys()

    def __hash__(self) -> int:
        return len(self._forms)

    @classmethod
    def of(cls, values: Values, is_old: Callable[[Any], bool], *, is_start: bool = False) -> "Layout":
        """That of `values` at the end of the code that is being captured, or at the start of a loop."""
        outside = (lambda tensor: tensor) if is_start else _outside
        found = dict(_by_path(values))
        forms = {path: _form(path, value, is_old, outside) for path, value in found.items()}
        tensors = {path: value for path, value in found.items() if isinstance(value, Tensor)}
        pairs: list[_Pair] = []
        for path, tensor in tensors.items():
            twins = _twins(tensor)
            if not is_start and tensor._view is not None and any(base_of(tensor) is t for t in tensors.values()):
                raise Uncompilable(f"{_name(path)} becomes a view")
            pairs += [(path, other) for other, twin in tensors.items() if other != path and twin in twins]
            pairs += [(path, _Fixed(older)) for twin in twins if (older := outside(twin)) is not None]
        return cls(forms, pairs)

    def merged(self, other: "Layout", *, in_loop: bool, widens: bool) -> "Layout":
        """The layout that holds the values of both. A variable that only one has is not needed on the other's path.

        Only in a loop may a Parameter or a list from before lose its identity. If it `widens`, a number may become a
        Tensor.
        """
        forms = self._forms | other._forms
        for path in self._forms.keys() & other._forms.keys():
            form = _merged(self._forms[path], other._forms[path], in_loop, widens)
            if form is None:
                raise Uncompilable(f"{_name(path)} takes different shapes, dtypes or Python values, or is not assigned")
            forms[path] = form
        return Layout(forms, [*self._pairs, *other._pairs])

    def with_varying_numbers(self, names: Container[Hashable]) -> "Layout":
        """This layout, in which the Python numbers in some variables vary."""
        fixed = {
            path: form.value for path, form in self._forms.items() if isinstance(form, _Fixed) and path[0] in names
        }
        numbers = {path: form for path, value in fixed.items() if (form := _varying(value)) and form.kind}
        return Layout({**self._forms, **numbers}, self._pairs)

    def numbers(self) -> list[Hashable]:
        """The variables that hold a Python number which varies."""
        return [path[0] for path, form in self._forms.items() if isinstance(form, _Varying) and form.kind]

    def _links(self) -> list[_Pair]:
        varying = {path for path, form in self._forms.items() if isinstance(form, _Varying) and not form.kind}
        order = dict(zip(self._forms, itertools.count()))
        return [
            (path, other)
            for path, other in self._pairs
            if path in varying and (isinstance(other, _Fixed) or (other in varying and order[path] < order[other]))
        ]

    def leaves(self, values: Values, *, is_captured: bool = False) -> list[Tensor]:
        """The leaves for `values`, with zeros for a variable that they lack."""
        found, leaves = dict(_by_path(values)), []
        for path, form in self._forms.items():
            if isinstance(form, _Varying):
                value = found[path] if path in found else np.zeros(form.shape, form.dtype)
                leaves.append(tensor_of(value, form.dtype))
        for path, other in self._links():
            twins = _twins(found[path]) if isinstance(found.get(path), Tensor) else {}
            if is_captured:
                twins |= {older: holds for twin, holds in twins.items() if (older := _outside(twin)) is not None}
            twin = other.value if isinstance(other, _Fixed) else found.get(other)
            holds = twins.get(twin, False) if isinstance(twin, Tensor) else False
            leaves.append(holds if isinstance(holds, Tensor) else Tensor(holds))
        return leaves

    def values(self, leaves: Sequence[Tensor]) -> Values:
        """The inverse of `leaves`."""
        rest = iter(leaves)
        made = {path: next(rest) for path, form in self._forms.items() if isinstance(form, _Varying)}
        for (path, other), holds in zip(self._links(), rest, strict=True):
            aliases.link(made[path], other.value if isinstance(other, _Fixed) else made[other], holds)
        return {path[0]: self._built(path, made) for path in self._forms if len(path) == 1}

    def _built(self, path: Path, made: dict[Path, Tensor]) -> Any:
        form = self._forms[path]
        if isinstance(form, _Varying):
            return TracedNumber(made[path]) if form.kind else made[path]
        if isinstance(form, _Fixed):
            return form.value
        if form.original is not None:
            return form.original.value
        items = [self._built((*path, key), made) for key in form.keys]
        if form.kind is dict:
            return dict(zip(form.keys, items, strict=True))
        return getattr(form.kind, "_make", form.kind)(items)


def _form(path: Path, value: Any, is_old: Callable[[Any], bool], outside: Callable[[Tensor], Tensor | None]) -> _Form:
    if (keys := _keys(value)) is not None:
        return _Group(type(value), keys, _Fixed(value) if isinstance(value, list | dict) and is_old(value) else None)
    if isinstance(value, Tensor) or type(value) is TracedNumber:
        tensor = value if isinstance(value, Tensor) else value._tensor
        if (older := outside(tensor)) is not None:
            return _Fixed(older if tensor is value else value)
        if type(tensor) is not Tensor or outside(base_of(tensor)) is not None:
            raise Uncompilable(f"{_name(path)} becomes a view, or a Tensor of another class")
        form = _varying(value)
        assert form is not None
        return form
    is_global = isinstance(value, FunctionType) and "<locals>" not in value.__qualname__
    if value is MISSING or isinstance(value, _CONSTANTS) or is_global or is_old(value):
        return _Fixed(value)
    raise Uncompilable(f"{_name(path)} becomes a new {type(value).__name__}")


def _merged(one: _Form, other: _Form, in_loop: bool, widens: bool) -> _Form | None:
    if type(one) is type(other) and one == other:
        return one
    if isinstance(one, _Group) or isinstance(other, _Group):
        is_alike = isinstance(one, _Group) and isinstance(other, _Group) and one[:2] == other[:2]
        return _Group(*one[:2], None) if is_alike and in_loop else None  # type: ignore[index, call-arg]
    if not in_loop and any(isinstance(form, _Fixed) and isinstance(form.value, Parameter) for form in (one, other)):
        return None
    first, second = (_varying(form.value) if isinstance(form, _Fixed) else form for form in (one, other))
    if first is None or second is None or first == second:
        return first and second
    for narrow, wide in ((first, second), (second, first)):
        if widens and narrow.kind and not wide.shape and np.can_cast(narrow.dtype, wide.dtype, "same_kind"):
            return wide
    return None
