"""The retired primitives for reinforcement learning.

A replay buffer is a ring: one Parameter for each column, with `count` rows in use, of which `head` is the oldest.
"""

from collections.abc import Sequence

from msjax import ops
from msjax._core import dtypes
from msjax._core.arguments import check_int, reject
from msjax._core.checks import check_elements
from msjax._core.tensor import Tensor
from msjax.ops._primitives.primitive import Primitive

Shapes = Sequence[Sequence[int]]


class _Buffer(Primitive):
    def __init__(self, capacity: int, buffer_shape: Shapes, buffer_dtype: Sequence[dtypes.Type]) -> None:
        self.capacity = check_int(self.name, "capacity", capacity, 1)
        self.buffer_shape, self.buffer_dtype = buffer_shape, buffer_dtype


class BufferAppend(_Buffer):
    """Add one row or a batch of them. In a full buffer they replace the oldest."""

    def __call__(self, data: Sequence[Tensor], exp: Sequence[Tensor], count: Tensor, head: Tensor) -> Tensor:
        if len(exp) != len(data):
            reject(ValueError, self.name, "exp", f"{len(data)} Tensors, one for each column", exp)
        rows = len(exp[0]) if exp[0].ndim == data[0].ndim else 1
        if rows > self.capacity:
            reject(ValueError, self.name, "exp", f"at most {self.capacity} rows", rows)
        for column, new in zip(data, exp, strict=True):
            if new.dtype != column.dtype:
                reject(TypeError, self.name, "exp", f"of its column's dtype, {column.dtype}", new)
            if new.size * len(column) != rows * column.size:
                reject(ValueError, self.name, "exp", f"{rows} rows of the shape {column.shape[1:]}", new.shape)
        oldest = ops.where(count < self.capacity, ops.zeros_like(head), head)  # a buffer is emptied by `count` alone
        places = (oldest + count + ops.arange(rows, dtype=count.dtype)) % self.capacity
        for column, new in zip(data, exp, strict=True):
            ops.scatter_update(column, places, new.reshape(rows, *column.shape[1:]))
        ops.assign(head, (oldest + ops.maximum(count + rows - self.capacity, 0)) % self.capacity)
        return ops.assign(count, ops.minimum(count + rows, self.capacity))


class BufferGetItem(_Buffer):
    """The row at `index`, counted from the oldest, or from the newest if negative."""

    def __call__(self, data: Sequence[Tensor], count: Tensor, head: Tensor, index: Tensor | int) -> tuple[Tensor, ...]:
        place = ops.where(Tensor(index) < 0, count + index, Tensor(index)).reshape(())
        room = ops.minimum(place, count.reshape(()) - 1 - place)
        check_elements(IndexError, self.name, "index", "that of a row in use", lambda margin: margin < 0, room)
        place = (place + ops.where(count < self.capacity, ops.zeros_like(head), head).reshape(())) % self.capacity
        return tuple(ops.gather(column, place, 0) for column in data)


class BufferSample(_Buffer):
    """`batch_size` random rows of those in use. With `unique`, none comes twice."""

    def __init__(
        self,
        capacity: int,
        batch_size: int,
        buffer_shape: Shapes,
        buffer_dtype: Sequence[dtypes.Type],
        seed: int = 0,
        unique: bool = False,
    ) -> None:
        super().__init__(capacity, buffer_shape, buffer_dtype)
        if check_int(self.name, "batch_size", batch_size, 1) > capacity:
            reject(ValueError, self.name, "batch_size", f"at most the capacity, {capacity}", batch_size)
        self.batch_size, self.seed, self.unique = batch_size, seed, unique
        self._uniform = ops.UniformReal(seed)

    def __call__(self, data: Sequence[Tensor], count: Tensor, head: Tensor) -> tuple[Tensor, ...]:
        least = self.batch_size if self.unique else 1
        check_elements(ValueError, self.name, "count", f"at least {least}", lambda rows: rows < least, count)
        if self.unique:
            scores = self._uniform((self.capacity,)).masked_fill(ops.arange(self.capacity) >= count, -1.0)
            places = ops.topk(scores, self.batch_size)[1]
        else:
            places = ops.minimum((self._uniform((self.batch_size,)) * count).astype(count.dtype), count - 1)
        return tuple(ops.gather(column, places, 0) for column in data)


class DiscountedReturn(Primitive):
    """For each step, its reward plus `gamma` times the next step's return, unless the episode is `done` there."""

    def __init__(self, gamma: float) -> None:
        if not 0 <= gamma <= 1:
            reject(ValueError, self.name, "gamma", "in [0, 1]", gamma)
        self.gamma = gamma

    def __call__(self, reward: Tensor, done: Tensor, last_state_value: Tensor) -> Tensor:
        factors = (1 - done.astype(reward.dtype)).reshape(done.shape + (1,) * (reward.ndim - done.ndim)) * self.gamma
        returns = [last_state_value]
        for step in reversed(range(len(reward))):
            returns.append(reward[step] + factors[step] * returns[-1])
        return ops.stack(returns[:0:-1])


class BatchAssign(Primitive):
    """Assign each Parameter of `source_model` to its counterpart in `dst_model`. `lock` is a hint."""

    def __init__(self, lock: bool = True) -> None:
        self.lock = lock

    def __call__(self, dst_model: Sequence[Tensor], source_model: Sequence[Tensor]) -> Tensor:
        if (shapes := [x.shape for x in source_model]) != [x.shape for x in dst_model]:
            reject(ValueError, self.name, "source_model", "of the shapes of 'dst_model'", shapes)
        for target, source in zip(dst_model, source_model, strict=True):
            ops.assign(target, source)
        return Tensor(0)
