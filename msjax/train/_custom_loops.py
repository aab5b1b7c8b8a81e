"""Sinking in loops that users write themselves."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msjax import nn
from msjax._core.arguments import check_bool, check_int, check_type
from msjax._core.dtypes import Type, as_type
from msjax._core.tensor import Tensor
from msjax._transforms.compile.jit import compiles_calls, jit
from msjax.dataset._processes import Workers
from msjax.train._feed import Feed, as_tensors, check_sink_size
from msjax.train._sink import Sink, chunks, prefetched


def data_sink(
    fn: Callable[..., Any],
    dataset: Iterable[Any],
    sink_size: int = 1,
    jit_config: Any = None,
    input_signature: Any = None,
) -> Callable[..., Any]:
    """A function that runs `fn(*batch)` on the next `sink_size` batches, and returns the last result.

    The dataset repeats without end, and is prefetched. In graph mode, or with any `jit_config`, the batches of a call
    run as a compiled loop. `input_signature` is ignored, since each new shape is compiled when it comes.

    Examples:
        >>> rows = ms.dataset.NumpySlicesDataset({"x": np.float32([1, 2, 3])}, shuffle=False)
        >>> print(ms.data_sink(lambda x: x * 2, rows, sink_size=2)())
        4.0
    """
    check_int("data_sink", "sink_size", sink_size, 1)
    feed = Feed("data_sink", "dataset", dataset)
    sink = Sink(jit(fn)) if jit_config is not None or compiles_calls() else None
    stream, prepare = feed.stream(feed.next_pass), as_tensors if sink is None else chunks
    calls = (itertools.chain(prepare(itertools.islice(stream, sink_size)), [None]) for _ in itertools.count())
    items: Iterator[Any] = prefetched(itertools.chain.from_iterable(calls))

    @functools.wraps(fn, updated=())
    def run(*args: Any, **kwargs: Any) -> Any:
        result = None
        for item in items:
            if item is None:
                return result
            result = fn(*item) if sink is None else sink(item)
        raise RuntimeError("This sink has ended, because its dataset raised an error. Call data_sink again.")

    return run


class DatasetHelper:
    """Each loop over it gives the batches of one epoch, as lists of Tensors.

    Args:
        dataset: A Dataset, or another iterable of batches.
        dataset_sink_mode: Prefetch, and let an epoch be `sink_size` batches (-1: all) of a stream that wraps around.
        epoch_num: Ignored: any number of epochs can be taken.
    """

    def __init__(
        self, dataset: Iterable[Any], dataset_sink_mode: bool = True, sink_size: int = -1, epoch_num: int = 1
    ) -> None:
        self._feed = Feed("DatasetHelper", "dataset", dataset)
        self._sinking = check_bool("DatasetHelper", "dataset_sink_mode", dataset_sink_mode)
        self._sink_size = check_sink_size("DatasetHelper", sink_size) if self._sinking else -1
        self._stream = prefetched(as_tensors(self._feed.stream(self._feed.next_pass)))
        self._workers, self._first_pass = Workers(), self._feed.next_pass

    def __iter__(self) -> Iterator[list[Tensor]]:
        if self._sink_size != -1:
            return itertools.islice(self._stream, self._sink_size)
        batches = as_tensors(self._feed.batches(None, 0, self._workers, self._first_pass))
        return prefetched(batches) if self._sinking else batches

    def types_shapes(self) -> tuple[list[Type], list[list[int]]]:
        """The dtypes and the shapes of the columns of a `Dataset`."""
        return [as_type(dtype) for dtype in self._feed.source.output_types()], self._feed.source.output_shapes()

    def sink_size(self) -> int:
        """The steps that one item of a loop stands for, which in msjax is always 1."""
        return 1

    def stop_send(self) -> None:
        """Do nothing: batches are made only just ahead of their use."""

    continue_send = stop_send

    def release(self) -> None:
        """End the prefetching, and the dataset's workers."""
        self._stream.close()
        self._workers.close()


def connect_network_with_dataset(network: nn.Cell, dataset_helper: DatasetHelper) -> nn.Cell:
    """`network` itself. The helper gives the batches, so `network(*inputs)` works as it does in MindSpore."""
    check_type("connect_network_with_dataset", "dataset_helper", dataset_helper, DatasetHelper)
    return check_type("connect_network_with_dataset", "network", network, nn.Cell)
