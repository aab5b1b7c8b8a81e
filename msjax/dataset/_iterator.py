"""The iterator that `create_tuple_iterator` and `create_dict_iterator` return."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from msjax._core.arguments import check_bool, check_int, reject
from msjax._core.tensor import Tensor
from msjax.dataset._rows import Row, places_of

if TYPE_CHECKING:
    from msjax.dataset._dataset import Dataset


def _as_tensor(cell: Any) -> Any:
    if isinstance(cell, dict):
        return {key: _as_tensor(value) for key, value in cell.items()}
    numeric = isinstance(cell, np.ndarray | np.generic | int | float) and np.asarray(cell).dtype.kind not in "SUO"
    return Tensor(cell) if numeric else cell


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

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if self._rows is None:
            if not self._epochs_left:
                raise RuntimeError("This iterator has given all of its epochs. Create it with a larger 'num_epochs'.")
            self._epochs_left -= 1
            self._rows = self.dataset._rows()
        row = next(self._rows, None)
        if row is None:
            self._rows = None
            raise StopIteration
        cells = [row[place] if self._as_numpy else _as_tensor(row[place]) for place in self._places]
        return dict(zip(self._columns, cells, strict=True)) if self._as_dict else cells

    def get_col_names(self) -> list[str]:
        """The names of the columns that it gives."""
        return list(self._columns)

    def stop(self) -> None:
        """Abandon the current epoch, and end its workers."""
        self._rows = None

    release = stop
