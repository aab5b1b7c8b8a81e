"""`Dataset`, and the operations that make one dataset from another."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np

from msjax._core.arguments import check_bool, check_choice, check_int, refuse_unless
from msjax._core.random import get_seed
from msjax._core.tensor import Tensor

Row = tuple[np.ndarray, ...]


class Dataset:
    """Rows of NumPy arrays in named columns. Each iteration is one epoch, and shuffles anew."""

    def __init__(self, column_names: Sequence[str]) -> None:
        self.column_names = list(column_names)
        self._next_epoch = 0
        self._entropy = np.random.SeedSequence().entropy

    def _rows(self, epoch: int | None = None, skip: int = 0) -> Iterator[Row]:
        """Epoch number `epoch` (by default the one after the last), without its first `skip` rows."""
        epoch = self._next_epoch if epoch is None else epoch
        self._next_epoch = epoch + 1
        return itertools.islice(self._epoch(epoch), skip, None)

    def _epoch(self, epoch: int) -> Iterator[Row]:
        raise NotImplementedError

    def _generator(self, epoch: int) -> np.random.Generator:
        seed: Any = get_seed()
        return np.random.default_rng([self._entropy if seed is None else seed, epoch])

    def _batches(self, size: int, epoch: int) -> Iterator[Row]:
        """One epoch in stacks of `size` rows, the last of which may be shorter."""
        rows = self._epoch(epoch)
        while group := list(itertools.islice(rows, size)):
            yield tuple(map(_stack, self.column_names, zip(*group, strict=True)))

    def get_dataset_size(self) -> int:
        """The rows in an epoch, which after `batch` are batches."""
        raise NotImplementedError

    def __len__(self) -> int:
        return self.get_dataset_size()

    def get_batch_size(self) -> int:
        """The rows in a batch."""
        return 1

    def get_col_names(self) -> list[str]:
        """The names of the columns."""
        return list(self.column_names)

    def reset(self) -> None:
        """Do nothing: every iteration starts afresh."""

    def batch(
        self, batch_size: int, drop_remainder: bool = False, num_parallel_workers: int | None = None, **kwargs: Any
    ) -> "BatchDataset":
        """Stack `batch_size` rows at a time. The last batch may be short, unless `drop_remainder`."""
        for name, value in kwargs.items():
            refuse_unless("batch", name, value, None)
        return BatchDataset(self, batch_size, drop_remainder)

    def shuffle(self, buffer_size: int) -> "ShuffleDataset":
        """Draw each row at random from a buffer of the next `buffer_size`."""
        return ShuffleDataset(self, buffer_size)

    def create_tuple_iterator(
        self,
        columns: Sequence[str] | None = None,
        num_epochs: int = -1,
        output_numpy: bool = False,
        do_copy: bool = False,
    ) -> "EpochIterator":
        """An iterator over lists of Tensors, or of arrays with `output_numpy`. Each loop over it is one epoch."""
        names = self.column_names if columns is None else [columns] if isinstance(columns, str) else columns
        places = [self.column_names.index(check_choice("iterator", "columns", n, self.column_names)) for n in names]
        convert = np.array if output_numpy else Tensor
        return EpochIterator(self, num_epochs, lambda row: [convert(row[place]) for place in places])

    def create_dict_iterator(
        self, num_epochs: int = -1, output_numpy: bool = False, do_copy: bool = False
    ) -> "EpochIterator":
        """Like `create_tuple_iterator`, with dicts by column name."""
        convert = np.array if output_numpy else Tensor
        return EpochIterator(self, num_epochs, lambda row: dict(zip(self.column_names, map(convert, row), strict=True)))

    def __iter__(self) -> Iterator[list[Tensor]]:
        return self.create_tuple_iterator(num_epochs=1)


def _stack(column: str, arrays: Sequence[np.ndarray]) -> np.ndarray:
    shapes = list(dict.fromkeys(array.shape for array in arrays))
    if len(shapes) > 1:
        raise RuntimeError(f"Cannot batch the column '{column}': its rows have the shapes {shapes[0]} and {shapes[1]}.")
    return np.stack(arrays)


class EpochIterator:
    """Stops at the end of each epoch, and can then be iterated again for the next, `num_epochs` times in all."""

    def __init__(self, dataset: Dataset, num_epochs: int, convert: Callable[[Row], Any]) -> None:
        self._dataset, self._convert = dataset, convert
        self._epochs_left = check_int("iterator", "num_epochs", num_epochs, -1)
        self._rows: Iterator[Row] | None = None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if self._rows is None:
            if not self._epochs_left:
                raise RuntimeError("This iterator has given all of its epochs. Create it with a larger 'num_epochs'.")
            self._epochs_left -= 1
            self._rows = self._dataset._rows()
        row = next(self._rows, None)
        if row is None:
            self._rows = None
            raise StopIteration
        return self._convert(row)


class BatchDataset(Dataset):
    """The result of `Dataset.batch`."""

    def __init__(self, source: Dataset, batch_size: int, drop_remainder: bool = False) -> None:
        super().__init__(source.column_names)
        self._source = source
        self.batch_size = check_int("batch", "batch_size", batch_size, 1)
        self.drop_remainder = check_bool("batch", "drop_remainder", drop_remainder)

    def _epoch(self, epoch: int) -> Iterator[Row]:
        batches = self._source._batches(self.batch_size, epoch)
        return (batch for batch in batches if not self.drop_remainder or len(batch[0]) == self.batch_size)

    def get_dataset_size(self) -> int:
        whole, rest = divmod(self._source.get_dataset_size(), self.batch_size)
        return whole + (rest > 0 and not self.drop_remainder)

    def get_batch_size(self) -> int:
        return self.batch_size


class ShuffleDataset(Dataset):
    """The result of `Dataset.shuffle`."""

    def __init__(self, source: Dataset, buffer_size: int) -> None:
        super().__init__(source.column_names)
        self._source = source
        self.buffer_size = check_int("shuffle", "buffer_size", buffer_size, 2)

    def _epoch(self, epoch: int) -> Iterator[Row]:
        rows, generator = self._source._epoch(epoch), self._generator(epoch)
        buffer = list(itertools.islice(rows, self.buffer_size))
        for row in rows:
            place = generator.integers(len(buffer))
            yield buffer[place]
            buffer[place] = row
        yield from (buffer[place] for place in generator.permutation(len(buffer)))

    def get_dataset_size(self) -> int:
        return self._source.get_dataset_size()

    def get_batch_size(self) -> int:
        return self._source.get_batch_size()
