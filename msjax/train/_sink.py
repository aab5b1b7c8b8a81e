"""The data sink: many training steps in one compiled `lax.scan`, fed while the previous ones run."""

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeVar

import jax
import numpy as np

from msjax._core.tensor import Tensor, wrap
from msjax._distributed.mesh import batch_on_devices
from msjax._support.memory import ALIGNMENT, Blocks, aligned_bytes
from msjax._support.threads import Threads
from msjax._transforms.compile.control import run_steps
from msjax._transforms.compile.jit import Call, identify
from msjax._transforms.compile.program import Program

T = TypeVar("T")
Batch = tuple[np.ndarray, ...]
Chunk = tuple[Tensor, ...]
"""Batches of one shape, stacked along a new first axis."""

CHUNK_BYTES = 8 * 2**20  # larger ones delay the first step
_blocks = Blocks(CHUNK_BYTES + 2**16, spares=4)  # with room to align each column
_SCAN_LENGTHS = 3  # each compiles anew, so chunks of further lengths run step by step


def prefetched(items: Iterator[T]) -> Generator[T, None, None]:
    """`items`, each made on a background thread while the one before is in use. Close it to end the thread."""
    end: Any = object()
    with contextlib.closing(Threads("msjax-prefetch")) as thread:
        ahead = thread.submit(next, items, end)
        while (item := ahead.result()) is not end:
            ahead = thread.submit(next, items, end)
            yield item


def _empty_stacks(batch: Batch, length: int) -> list[np.ndarray]:
    """Room for `length` times each array of `batch`."""
    sizes = [length * array.nbytes for array in batch]
    *starts, end = itertools.accumulate((size + -size % ALIGNMENT for size in sizes), initial=0)
    memory = _blocks.take() if end <= _blocks.size else aligned_bytes(end)
    return [
        memory[start : start + size].view(array.dtype).reshape(length, *array.shape)
        for array, start, size in zip(batch, starts, sizes, strict=True)
    ]


def _stacked(first: Batch, others: Iterable[Batch], length: int) -> Chunk:
    """Up to `length` batches. Each is copied as it comes, while it is still in the processor's cache."""
    stacks, count = _empty_stacks(first, length), 0
    for batch in itertools.chain([first], itertools.islice(others, length - 1)):
        for stack, array in zip(stacks, batch, strict=True):
            stack[count] = array
        count += 1
    return tuple(wrap(batch_on_devices(stack[:count], axis=1)) for stack in stacks)


def chunks(batches: Iterable[Batch]) -> Iterator[Chunk]:
    """`batches` in stacks of at most `CHUNK_BYTES`, or of one batch if that is larger. A new shape starts a new one."""
    for types, alike in itertools.groupby(batches, lambda batch: [(a.shape, a.dtype, a.nbytes) for a in batch]):
        length = max(1, CHUNK_BYTES // max(1, sum(nbytes for _, _, nbytes in types)))
        remaining = iter(alike)
        for first in remaining:
            yield _stacked(first, remaining, length)


class Sink:
    """Runs `step` on every batch of a chunk, and gives the last result."""

    def __init__(self, step: Callable[..., Any]) -> None:
        self._step = step
        self._holder, self._key = identify(step)
        self._scanned: set[Any] = set()

    def __call__(self, chunk: Chunk) -> Any:
        first = self._call(chunk, 0)
        loop = self._loop(first, chunk)
        if loop is not None:
            result = loop.run()
        else:
            result = first.run()
            for number in range(1, len(chunk[0])):
                result = self._call(chunk, number).run()
        # The next chunk is being made meanwhile. Without this wait the host would run ahead, and queue them all.
        return jax.block_until_ready(result)

    def compile(self, chunk: Chunk) -> None:
        """Compile what runs chunks like this one, and change nothing."""
        first = self._call(chunk, 0, for_any_shapes=True)
        (self._loop(first, chunk) or first).compile()

    def _call(self, chunk: Chunk, number: int, *, for_any_shapes: bool = False) -> Call:
        batch = tuple([column[number].copy() for column in chunk])
        return Call(self._step, batch, {}, self._holder, self._key, for_any_shapes=for_any_shapes)

    def _loop(self, first: Call, chunk: Chunk) -> Call | None:
        """The scan of the first step's program over the chunk, if one program serves every step."""
        program, shapes = first.way, tuple(column.shape for column in chunk)
        # Neither a collective among ranks nor a pipeline can be part of a compiled loop.
        if type(program) is not Program or program.conditions or jax.process_count() > 1:
            return None
        if len(chunk[0]) > 1 and len(self._scanned) < _SCAN_LENGTHS:
            self._scanned.add(shapes)
        if shapes not in self._scanned:
            return None
        loop = Call(lambda *columns: run_steps(program, *columns)[0], chunk, {}, program, "sink", for_any_shapes=True)
        if isinstance(loop.way, Program):
            return loop
        loop.compile()  # which says why not
        return None
