"""NumPy arrays that seem to share a Tensor's memory.

Handing out a JAX array's own buffer would let a write change every copy of the Tensor, and what the tape has saved.
So the user gets a copy, and for as long as they hold it, each read of the Tensor first looks for changes to it.
"""

import functools
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from msjax._backend import tracing
from msjax._backend.eager.held import Held, on_host, to_device
from msjax._core.scope import current

if TYPE_CHECKING:
    from msjax._core.tensor import Tensor


def _words(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8 if array.nbytes % 8 else np.uint64)


class Mirror:
    """A buffer that last agreed with the Tensor when that held the JAX array `source`. The user may have `lent` it."""

    __slots__ = ("_buffer", "_handed_out", "_is_lent", "_source")

    def __init__(self, source: Any, lent: np.ndarray | None = None) -> None:
        self._source, self._is_lent = source, lent is not None
        self._buffer = np.array(source, order="C") if lent is None else lent
        self._handed_out: weakref.ref[np.ndarray] | None = None

    def _is_edited(self) -> bool:
        return not np.array_equal(_words(self._buffer), _words(np.asarray(self._source)))

    def reflects(self, source: Any) -> bool:
        """Whether it is a mirror of this JAX array."""
        return source is self._source

    def hand_out(self, tensor: "Tensor") -> np.ndarray:
        """An array over the buffer. When the last of them goes unedited, so does the mirror."""
        if self._is_lent:
            return self._buffer.view()
        root = self._handed_out() if self._handed_out else None
        if root is None:
            # Views of an array hold the first array in their chain that owns its data, or has another kind of base.
            root = np.frombuffer(_words(self._buffer).data, self._buffer.dtype)
            self._handed_out = weakref.ref(root, functools.partial(_dropped, weakref.ref(tensor)))
        return root.reshape(self._buffer.shape)

    def take_edits(self, tensor: "Tensor") -> None:
        """Give `tensor` what the user has written. If it has moved on to other values, the two part."""
        scopes = [scope for scope in current().chain() if tracing.bare(scope.values.get(tensor)) is self._source]
        is_at_home = tracing.bare(tensor._array) is self._source
        if (scopes or is_at_home) and self._is_edited():
            old, values = self._source, self._buffer.copy()
            is_held = type(old) is Held
            self._source = on_host(values) if is_held else to_device(values, old.sharding if old.committed else None)
            if is_at_home:
                tensor._array = _holding(tensor._array, self._source)
            for scope in scopes:
                scope.values[tensor] = _holding(scope.values[tensor], self._source)
        if not (scopes or is_at_home) or (self._handed_out is not None and self._handed_out() is None):
            tensor._mirror = None

    def show(self, tensor: "Tensor") -> None:
        """Put the new values of `tensor`, which the program has just written in place, into the buffer."""
        source = tracing.known(tensor._peek())
        if source is not None and (source.shape, source.dtype) == (self._buffer.shape, self._buffer.dtype):
            self._buffer[...], self._source = np.asarray(source), source


def _holding(old: Any, array: Any) -> Any:
    old = tracing.settled(old)
    return tracing.revalued(old, array, old._trace) if isinstance(old, tracing.Carrier) else array


def _dropped(owner: "weakref.ref[Tensor]", root: weakref.ref[np.ndarray]) -> None:
    tensor = owner()
    mirror = tensor._mirror if tensor is not None else None
    if tensor is not None and mirror is not None and mirror._handed_out is root and not mirror._is_edited():
        tensor._mirror = None
