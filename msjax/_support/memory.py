"""Memory on the host that XLA on CPU uses where it is, without a copy."""

import collections
import weakref

import numpy as np

ALIGNMENT = 64


def aligned_bytes(size: int) -> np.ndarray:
    """New memory, which is not cleared."""
    memory = np.empty(size + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    return memory[start : start + size]


class Blocks:
    """Blocks of `size` bytes, of which up to `spares` are kept for another use, since new pages are slow."""

    def __init__(self, size: int, spares: int) -> None:
        self.size = size
        self._free: collections.deque[np.ndarray] = collections.deque(maxlen=spares)

    def take(self) -> np.ndarray:
        """A block, which comes back when the last array that uses its memory is gone."""
        try:
            memory = self._free.pop()
        except IndexError:
            memory = aligned_bytes(self.size)
        block = np.frombuffer(memory.data, np.uint8)  # so that its views refer to it, and not to `memory`
        weakref.finalize(block, self._free.append, memory)
        return block
