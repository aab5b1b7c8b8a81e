"""What the sparse formats share."""

import re
from typing import Any, ClassVar, Self

import jax

from msjax._backend import tracing
from msjax._core import dtypes
from msjax._core.arguments import check_type, reject
from msjax._core.scope import current
from msjax._core.tensor import Composite, Tensor, as_tensor, wrap
from msjax.ops._functions import elementwise

_INDEX_TYPES = (dtypes.int16, dtypes.int32, dtypes.int64)


def check_index_tensor(owner: str, name: str, indices: Any, rank: int) -> Tensor:
    """`indices`, which must be a Tensor of signed integers with `rank` dimensions, and has no gradient."""
    if check_type(owner, name, indices, Tensor).dtype not in _INDEX_TYPES:
        reject(TypeError, owner, name, "of dtype Int16, Int32 or Int64", indices)
    if indices.ndim != rank:
        reject(ValueError, owner, name, f"{rank}-dimensional", indices)
    return wrap(tracing.constant(indices._stored())) if current().differentiating else indices


class Sparse(Composite):
    """Index Tensors, a Tensor of values and a dense shape. It is immutable, and a pytree of its Tensors."""

    _names: ClassVar[tuple[str, ...]]
    _parts: tuple[Any, ...]  # in the order of `_names`, with the values last
    _shape: tuple[int, ...]

    def __init_subclass__(cls) -> None:
        jax.tree_util.register_pytree_node(
            cls, lambda x: (x._parts, x._shape), lambda shape, parts: cls._of(shape, *parts)
        )

    @classmethod
    def _of(cls, shape: tuple[int, ...], *parts: Any) -> Self:
        """An instance from parts that need no check."""
        made = object.__new__(cls)
        made._shape, made._parts = shape, parts
        return made

    def _with_values(self, values: Tensor) -> Self:
        return self._of(self._shape, *self._parts[:-1], values)

    def _check_values(self, values: Any, shape: tuple[int, ...]) -> Tensor:
        if check_type(type(self).__name__, "values", values, Tensor).shape != shape:
            reject(ValueError, type(self).__name__, "values", f"of shape {shape}, to go with 'indices'", values)
        return values

    def _check_same_shape(self, other: Any, *types: type) -> None:
        if check_type(type(self).__name__, "other", other, *types).shape != self.shape:
            reject(ValueError, type(self).__name__, "other", f"of shape {self.shape}", other.shape)

    @property
    def indices(self) -> Tensor:
        """Where the entries are."""
        return as_tensor(self._parts[-2])

    @property
    def values(self) -> Tensor:
        """The stored values."""
        return as_tensor(self._parts[-1])

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the dense equivalent."""
        return self._shape

    @property
    def ndim(self) -> int:
        """The number of dense dimensions."""
        return len(self._shape)

    @property
    def dtype(self) -> dtypes.Type:
        """The type of the values."""
        return self.values.dtype

    @property
    def size(self) -> int:
        """The number of stored values."""
        return self.values.size

    @property
    def itemsize(self) -> int:
        """The bytes in one value."""
        return self.values.itemsize

    def astype(self, dtype: dtypes.DTypeLike) -> Self:
        """The same entries in another dtype."""
        return self._with_values(self.values.astype(dtype))

    def abs(self) -> Self:
        """The absolute value of each entry."""
        return self._with_values(elementwise.abs(self.values))

    __abs__ = abs

    def __neg__(self) -> Self:
        return self._with_values(-self.values)

    def to_tuple(self) -> tuple[Any, ...]:
        """The arguments of the constructor."""
        return *map(as_tensor, self._parts), self._shape

    def __repr__(self) -> str:
        parts = ", ".join(
            f"{name}={_without_commas(part)}" for name, part in zip(self._names, self._parts, strict=True)
        )
        return f"{type(self).__name__}(shape={list(self.shape)}, dtype={self.dtype}, {parts})"


def _without_commas(part: Any) -> str:
    head, separator, values = repr(as_tensor(part)).partition("value=")
    return head + separator + re.sub("^ |,", "", values)
