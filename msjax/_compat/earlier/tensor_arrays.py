"""The retired primitives for growing lists of Tensors. The lists are Python's, so code with them runs eagerly."""

import dataclasses
import itertools
from collections.abc import Iterable, Sequence

from msjax import ops
from msjax._core import dtypes
from msjax._core.arguments import check_int, reject
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive


@dataclasses.dataclass
class _List:
    zeros: Tensor
    limit: int | None
    items: list[Tensor] = dataclasses.field(default_factory=list)

    def at(self, owner: str, index: int) -> Tensor:
        if not 0 <= index < len(self.items):
            reject(IndexError, owner, "index", f"in [0, {len(self.items)})", index)
        return self.items[index].copy()

    def stacked(self, items: Iterable[Tensor]) -> Tensor:
        return ops.stack(rows) if (rows := list(items)) else self.zeros[None][:0]


_open: dict[int, _List] = {}
_handles = itertools.count()


def _opened(owner: str, handle: Tensor) -> _List:
    if current().abstract or current().compiling:
        current().need_values("a TensorArray changes its length")
    if int(handle) not in _open:
        reject(RuntimeError, owner, "handle", "that of an open TensorArray", handle)
    return _open[int(handle)]


class _Typed(Primitive):
    def __init__(self, dtype: dtypes.Type, element_shape: Sequence[int]) -> None:
        self.dtype, self.element_shape = dtype, element_shape


class TensorArray(_Typed):
    """The handle of a new list. Without `dynamic_size`, it holds at most `size` Tensors."""

    def __init__(
        self,
        dtype: dtypes.Type,
        element_shape: Sequence[int],
        dynamic_size: bool = True,
        size: int = 0,
        name: str = "TA",
    ) -> None:
        super().__init__(dtype, element_shape)
        self.dynamic_size, self.size = dynamic_size, check_int(self.name, "size", size, 0)

    def __call__(self) -> Tensor:
        handle = next(_handles)
        _open[handle] = _List(ops.zeros(self.element_shape, self.dtype), None if self.dynamic_size else self.size)
        return Tensor(handle)


class TensorArrayWrite(PlainPrimitive):
    """Put `value` at `index`, without its gradient. Places that this skips hold zeros."""

    def __call__(self, handle: Tensor, index: Tensor | int, value: Tensor) -> Tensor:
        array, place = _opened(self.name, handle), int(index)
        if place < 0 or (array.limit is not None and place >= array.limit):
            reject(IndexError, self.name, "index", f"in [0, {'inf' if array.limit is None else array.limit})", place)
        item = ops.stop_gradient(Tensor(value)).astype(array.zeros.dtype).reshape(array.zeros.shape).copy()
        array.items += [array.zeros] * (place + 1 - len(array.items))
        array.items[place] = item
        return handle


class TensorArrayRead(_Typed):
    """The Tensor at `index`."""

    def __call__(self, handle: Tensor, index: Tensor | int) -> Tensor:
        return _opened(self.name, handle).at(self.name, int(index))


class TensorArrayGather(_Typed):
    """The Tensors at `indices`, stacked."""

    def __call__(self, handle: Tensor, indices: Tensor) -> Tensor:
        array = _opened(self.name, handle)
        return array.stacked(array.at(self.name, int(index)) for index in indices.asnumpy())


class TensorArrayStack(_Typed):
    """All the Tensors, stacked. Without `dynamic_size`, zeros fill the result up to `size`."""

    def __init__(self, dtype: dtypes.Type, element_shape: Sequence[int], dynamic_size: bool, size: int) -> None:
        super().__init__(dtype, element_shape)
        self.dynamic_size, self.size = dynamic_size, size

    def __call__(self, handle: Tensor) -> Tensor:
        array = _opened(self.name, handle)
        return array.stacked(array.items + [array.zeros] * (0 if self.dynamic_size else self.size - len(array.items)))


class TensorArraySize(PlainPrimitive):
    """The number of Tensors."""

    def __call__(self, handle: Tensor) -> Tensor:
        return Tensor(len(_opened(self.name, handle).items))


class TensorArrayClear(PlainPrimitive):
    """Empty the list."""

    def __call__(self, handle: Tensor) -> Tensor:
        _opened(self.name, handle).items.clear()
        return handle


class TensorArrayClose(PlainPrimitive):
    """Free the list. Its handle is of no further use."""

    def __call__(self, handle: Tensor) -> Tensor:
        _opened(self.name, handle)
        del _open[int(handle)]
        return handle
