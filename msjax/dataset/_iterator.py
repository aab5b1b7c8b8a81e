"""The iterator that `create_tuple_iterator` and `create_dict_iterator` return."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from msjax._core.arguments import check_bool, check_int, reject
from msjax._core.tensor import Tensor
from msjax.dataset._processes import Workers
from msjax.dataset._rows import Row, places_of

if TYPE_CHECKING:
    from msjax.dataset._dataset import Dataset


def _converted(value: Any, as_numpy: bool) -> Any:
    """A cell with its numbers as Tensors or arrays, and its text as arrays, however deep in a dict they are."""
    if isinstance(value, np.ndarray | np.number | np.bool_ | np.bytes_ | int | float | str):
        array = np.asarray(value)
        return array if as_numpy or array.dtype.kind in "SUO" else Tensor(array)
    if isinstance(value, dict):
        return {key: _converted(item, as_numpy) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_converted(item, as_numpy) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value


class EpochIterator:
    """Stops at the end of each epoch, and can then be iterated again for the next, `num_epochs` times in all."""

    def __init__(self, dataset: "Dataset", columns: Sequence[str], epochs: int, as_numpy: bool, as_dict: bool) -> None:
        self.dataset, self._as_dict = dataset, as_dict
        self._as_numpy = check_bool("iterator", "output_numpy", as_numpy)
        self._columns = list(columns) or [name for name in dataset.column_names if not name.startswith("_meta-")]
        self._places = places_of("iterator", "columns", self._columns, dataset.column_names)
        self._epochs_left = check_int("iterator", "num_epochs", epochs, -1)
        if not epochs:
            reject(ValueError, "iterator", "num_epochs", "positive, or -1 for no limit", epochs)
        self._rows: Iterator[Row] | None = None
        self._workers = Workers()
        self._first: int | None = None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if self._rows is None:
            if not self._epochs_left:
                raise RuntimeError("This iterator has given all of its epochs. Create it with a larger 'num_epochs'.")
            self._epochs_left -= 1
            self._first = self.dataset._next_epoch_ if self._first is None else self._first
            self._rows = self.dataset._rows_(workers=self._workers, first=self._first)
        try:
            row = next(self._rows, None)
        except BaseException:
            self._workers.close()
            raise
        if row is None:
            self._rows = None
            if not self._epochs_left:
                self._workers.close()
            raise StopIteration
        cells = [_converted(row[place], self._as_numpy) for place in self._places]
        return dict(zip(self._columns, cells, strict=True)) if self._as_dict else cells

    def get_col_names(self) -> list[str]:
        """The names of the columns that it gives."""
        return list(self._columns)

    def stop(self) -> None:
        """Abandon the current epoch, and end its workers."""
        self._rows = None
        self._workers.close()

    release = stop
