"""Cells that hold other Cells by position or by key."""

import itertools
from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import Any, Self

from msjax._core.arguments import check_int, check_type, reject
from msjax._core.tensor import Tensor
from msjax._transforms.tree import split
from msjax._transforms.vmap import Ensemble
from msjax.nn._cell import Cell, join_path


class _Container(Cell):
    def __len__(self) -> int:
        return len(self._cells)

    def __bool__(self) -> bool:
        return bool(self._cells)

    def _prefix_(self) -> str:
        """What outer Cells have put before the names of the Parameters here. An empty container cannot tell.

        Checkpoint keys depend on MindSpore's guess: the first place where the names in the first two members with
        Parameters both have their keys, or else the last place where the first has.
        """
        firsts = ((key, next(cell.get_parameters(), None)) for key, cell in self._cells.items())
        named = [(key, parameter.name.split(".")) for key, parameter in firsts if parameter is not None][:2]
        if not named:
            return ""
        key, parts = named[0]
        places = [place for place, part in enumerate(parts) if part == key]
        agreed = [place for place in places for other, steps in named[1:] if steps[place : place + 1] == [other]]
        return "".join(f"{part}." for part in parts[: (agreed or places[-1:] or [0])[0]])

    def _put_(self, key: str, cell: Cell, prefix: str) -> None:
        self._cells[key] = check_type(self.cls_name, "cell", cell, Cell)
        if self._auto_prefix:
            cell.update_parameters_name(f"{prefix}{key}.")


class _Sequence(_Container):
    def __iter__(self) -> Iterator[Cell]:
        return iter(list(self._cells.values()))

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self._cells[self._key_(index)]
        return self._part_(list(self._cells.items())[index])

    def _part_(self, entries: list[tuple[str, Cell]]) -> Self:
        """A container of some of these Cells. Their Parameters keep their names, since this one still holds them."""
        part = type(self).__new__(type(self))
        Cell.__init__(part, self._auto_prefix)
        part._cells.update(entries)
        part._changed_()
        return part

    def __setitem__(self, index: int, cell: Cell) -> None:
        self._put_(self._key_(index), cell, self._prefix_())
        self._changed_()

    def __delitem__(self, index: int | slice) -> None:
        gone = list(self._cells)[index] if isinstance(index, slice) else [self._key_(index)]
        self._renumber_([(key, cell) for key, cell in self._cells.items() if key not in gone])

    def append(self, cell: Cell) -> Self:
        """Add a Cell at the end."""
        keys = map(str, itertools.count(len(self)))  # in a slice of a SequentialCell the first may be taken
        self._put_(next(key for key in keys if key not in self._cells), cell, self._prefix_())
        self._changed_()
        return self

    def _changed_(self) -> None:
        """After one of the methods of a sequence has changed the children."""

    def _key_(self, index: int) -> str:
        if not -len(self) <= check_int(self.cls_name, "index", index) < len(self):
            reject(IndexError, self.cls_name, "index", f"in [{-len(self)}, {len(self)})", index)
        return list(self._cells)[index]

    def _renumber_(self, entries: list[tuple[str, Cell]]) -> None:
        prefix = self._prefix_()
        self._cells.clear()
        for position, (key, cell) in enumerate(entries):
            self._put_(str(position) if key.isdigit() else key, cell, prefix)
        self._changed_()


class SequentialCell(_Sequence):
    """Calls its Cells in turn. Give them one by one, as a list, or as a dict that names them.

    What it calls is the list `cell_list`. As in MindSpore, `append`, assigning to an index and `del` bring that up to
    date with the children, but assigning an attribute and `insert_child_to_cell` do not.

    Examples:
        >>> net = nn.SequentialCell(nn.Dense(4, 8), nn.ReLU(), nn.Dense(8, 2))
        >>> net(ops.ones((5, 4))).shape, net[0].weight.name
        ((5, 2), '0.weight')
    """

    def __init__(self, *args: Any) -> None:
        super().__init__()
        cells = args[0] if len(args) == 1 and not isinstance(args[0], Cell) else args
        check_type(self.cls_name, "args", cells, list, tuple, dict)
        for key, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            self._put_(str(key), cell, "")
        self._changed_()

    def _changed_(self) -> None:
        self.cell_list = list(self._cells.values())

    def construct(self, input_data: Any) -> Any:
        for cell in self.cell_list:
            input_data = cell(input_data)
        return input_data


def _settings_and_tensors(net: Cell) -> tuple[dict[str, Any], list[Tensor]]:
    """What decides the computation of `net`, by path, and the Tensors that it is done on."""
    settings: dict[str, Any] = {}
    tensors = []
    for path, cell in net.cells_and_names():
        settings[join_path(path, "class")] = type(cell)
        public = {
            name: getattr(cell, name) for name in vars(cell) if name[0] != "_" and name not in ("phase", "param_prefix")
        }
        for name, value in (public | cell._params).items():
            if isinstance(value, Tensor):
                settings[join_path(path, name)] = value.shape, value.dtype
                tensors.append(value)
            elif isinstance(value, int | float | str) or (isinstance(value, tuple) and not split(value)[0]):
                settings[join_path(path, name)] = value
    return settings, tensors


class CellList(_Sequence, Ensemble):
    """A list whose Cells are registered. If they are alike, `vmap` runs them as an ensemble.

    Examples:
        >>> layers = nn.CellList([nn.Dense(2, 2) for _ in range(3)])
        >>> len(layers), len(layers.trainable_params())
        (3, 6)
    """

    def __init__(self, *args: Iterable[Cell], **kwargs: bool) -> None:
        super().__init__(**kwargs)  # type: ignore[arg-type]
        if len(args) > 1:
            reject(TypeError, self.cls_name, "args", "one list of Cells", args)
        self.extend(args[0] if args else ())

    def extend(self, cells: Iterable[Cell]) -> Self:
        """Add Cells at the end."""
        prefix = self._prefix_()
        for cell in list(check_type(self.cls_name, "cells", cells, Iterable)):
            self._put_(str(len(self)), cell, prefix)
        return self

    __iadd__ = extend

    def _part_(self, entries: list[tuple[str, Cell]]) -> Self:
        return super()._part_([(str(position), cell) for position, (_, cell) in enumerate(entries)])

    def _ensemble_(self) -> tuple[Cell, list[list[Tensor]]]:
        if not self:
            raise ValueError("For 'vmap', the CellList is empty.")
        settings, tensors = zip(*map(_settings_and_tensors, self), strict=True)
        for index, other in enumerate(settings):
            if differing := [key for key in settings[0] | other if settings[0].get(key) != other.get(key)]:
                raise ValueError(f"For 'vmap', the Cells must be alike, but 0 and {index} differ in '{differing[0]}'.")
        return self[0], list(tensors)

    def insert(self, index: int, cell: Cell) -> None:
        """Add a Cell before position `index`."""
        if not -len(self) <= check_int(self.cls_name, "index", index) <= len(self):
            reject(IndexError, self.cls_name, "index", f"in [{-len(self)}, {len(self)}]", index)
        entries = list(self._cells.items())
        entries.insert(index, ("0", check_type(self.cls_name, "cell", cell, Cell)))
        self._renumber_(entries)


class CellDict(_Container):
    """A dict whose Cells are registered. Give it a dict, or pairs of a key and a Cell."""

    def __init__(self, *args: Any, **kwargs: bool) -> None:
        super().__init__(**kwargs)  # type: ignore[arg-type]
        self.update(*args or [()])

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def __contains__(self, key: str) -> bool:
        return key in self._cells

    def __getitem__(self, key: str) -> Any:
        return self._cells[key]

    def __setitem__(self, key: str, cell: Cell) -> None:
        self._check_member_name_(key, self._cells, allow_dots=False)
        self._put_(key, cell, self._prefix_())

    def __delitem__(self, key: str) -> None:
        del self._cells[key]

    def update(self, cells: "Mapping[str, Cell] | CellDict | Iterable[tuple[str, Cell]]") -> None:
        """Add or replace Cells."""
        for key, cell in cells.items() if isinstance(cells, Mapping | CellDict) else cells:
            self[key] = cell

    def pop(self, key: str) -> Cell:
        """Remove a Cell and return it."""
        return self._cells.pop(key)

    def clear(self) -> None:
        """Remove all Cells."""
        self._cells.clear()

    def keys(self) -> KeysView[str]:
        """The keys."""
        return self._cells.keys()

    def values(self) -> ValuesView[Cell]:
        """The Cells."""
        return self._cells.values()

    def items(self) -> ItemsView[str, Cell]:
        """The keys with their Cells."""
        return self._cells.items()
