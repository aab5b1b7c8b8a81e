"""Where batches come from: a `Dataset`, or any other iterable of batches."""

import contextlib
import dataclasses
import itertools
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from msjax._backend.eager.held import on_host
from msjax._core import arrays
from msjax._core.arguments import check_int, reject
from msjax._core.tensor import Tensor, wrap
from msjax._distributed import mesh
from msjax.dataset import Dataset
from msjax.dataset._plan import Epoch
from msjax.dataset._processes import Workers
from msjax.train._sink import Batch


@dataclasses.dataclass
class Position:
    """How far a training run has come. With the state of the network, it is all that resuming needs."""

    first_epoch: int = 0
    first_pass: int = 0  # the dataset's own number for the run's first epoch, which fixes the shuffling
    epochs: int = 0  # finished ones
    steps: int = 0
    steps_in_epoch: int = 0


def _columns(batch: Any) -> Batch:
    columns = batch.values() if isinstance(batch, Mapping) else batch if isinstance(batch, tuple | list) else [batch]
    return tuple(map(arrays.host_array, columns))  # copies, since a loader may reuse its buffers


def _warn_unless_divisible(batch: Batch) -> None:
    devices = mesh.shared()
    if devices is not None and batch[0].ndim and len(batch[0]) % devices.size:
        warnings.warn(
            f"A batch of {len(batch[0])} does not divide among {devices.size} devices, so each computes all of it.",
            stacklevel=1,
        )


class Feed:
    """Passes over a source of batches. `size` is their number in one pass, or `None` if the source does not say."""

    def __init__(self, owner: str, name: str, source: Any) -> None:
        self.source, self.size = source, None
        if isinstance(source, Dataset):
            self.size = source.get_dataset_size()
        elif isinstance(source, str | Mapping) or not isinstance(source, Iterable) or hasattr(source, "__array__"):
            reject(TypeError, owner, name, "a Dataset or another iterable of batches", source)
        else:
            with contextlib.suppress(TypeError):  # PyTorch's loaders have a __len__ even when it cannot answer
                self.size = len(source)  # type: ignore[arg-type]
        if self.size == 0:
            raise ValueError(
                f"For '{owner}', '{name}' has no batches. Is it smaller than one, with drop_remainder=True?"
            )

    @property
    def next_pass(self) -> int:
        """The number of the pass that would come next."""
        return self.source._next_epoch_ if isinstance(self.source, Dataset) else 0

    def batches(
        self, number: int | None = None, skip: int = 0, workers: Workers | None = None, first_pass: int | None = None
    ) -> Iterator[Batch]:
        """One pass, by default the next, without its first `skip` batches."""
        if isinstance(self.source, Dataset):
            batches = self.source._rows_(None if number == self.next_pass else number, skip, workers, first_pass)
        else:
            batches = map(_columns, itertools.islice(self.source, skip, None))
        if (first := next(batches, None)) is not None:
            if not skip:
                _warn_unless_divisible(first)
            yield from itertools.chain([first], batches)
        elif not skip:
            raise ValueError("The dataset has run out of batches, and gives none when started again.")

    def preview(self) -> Iterator[Batch]:
        """The next pass, which a `Dataset` does not count as made."""
        if isinstance(self.source, Dataset):
            return self.source._run_(Epoch(self.next_pass, self.next_pass))
        return self.batches()

    def stream(self, first_pass: int, skip: int = 0) -> Iterator[Batch]:
        """Pass after pass without end, less the first `skip` batches."""
        passes, skip = divmod(skip, self.size) if self.size else (0, skip)
        with contextlib.closing(Workers()) as workers:
            for number in itertools.count(first_pass + passes):
                batches = self.batches(number, skip if self.size else 0, workers, first_pass)
                skip = 0 if self.size else skip - sum(1 for _ in itertools.islice(batches, skip))
                yield from batches

    def epochs(self, start: Position, last: int, sink_size: int) -> Iterator[Iterator[Batch]]:
        """The batches of each epoch up to `last`. With a `sink_size` an epoch is that many of the stream."""
        stream = self.stream(start.first_pass, start.steps)
        with contextlib.closing(Workers()) as workers:
            for epoch in range(start.epochs, last):
                skip = start.steps_in_epoch if epoch == start.epochs else 0
                if sink_size == -1:
                    yield self.batches(start.first_pass + epoch - start.first_epoch, skip, workers, start.first_pass)
                else:
                    yield itertools.islice(stream, sink_size - skip)


def as_tensors(batches: Iterable[Batch]) -> Iterator[list[Tensor]]:
    """The batches on the devices."""
    return ([wrap(_placed(arrays.host_array(column))) for column in batch] for batch in batches)


def _placed(column: np.ndarray) -> Any:
    if mesh.shared() is not None:
        return mesh.batch_on_devices(column)
    array = on_host(column)  # which, unlike a plain JAX array, an accelerator may pad
    array.export()
    return array


def check_sink_size(owner: str, sink_size: Any) -> int:
    """`sink_size`, which must be -1 or positive."""
    if check_int(owner, "sink_size", sink_size, -1) == 0:
        reject(ValueError, owner, "sink_size", "-1 or positive", sink_size)
    return int(sink_size)
