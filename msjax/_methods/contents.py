"""Methods that describe a Tensor's elements and their layout, copy or replace them all, or make Tensors like it."""

import math
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from msjax._backend import tracing
from msjax._core import context, dtypes, layout
from msjax._core.arguments import check_bool, check_type, refuse_unless, reject
from msjax._core.dispatch import Operand
from msjax._core.dtypes import Type
from msjax._core.parameter import Parameter
from msjax._core.tensor import Tensor, wrap
from msjax._core.unfilled import is_unfilled
from msjax._core.views import alias, base_of
from msjax._core.writes import overwrite, replace
from msjax._methods.indexing import with_items
from msjax.ops import _api as ops
from msjax.ops._shaping import Shape, axis_of, check_device, filled


def _dense_steps(shape: tuple[int, ...]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def _layout(tensor: Tensor) -> tuple[int, list[int]]:
    """Where the first element lies in the base, and how far a step along each axis moves there."""
    steps = _dense_steps(tensor.shape)
    if tensor._view is None or not tensor._view.steps or not tensor.size:
        return 0, steps
    first, strides = layout.offset_and_strides(base_of(tensor).shape, tensor._view.steps)
    return first, [stride if n > 1 else step for n, stride, step in zip(tensor.shape, strides, steps, strict=True)]


def _data(self: Tensor) -> Tensor:
    """An alias that is a constant to differentiation. Assigning to it is `assign_value`."""
    return alias(self, is_constant=True)


def _init_data(self: Tensor, slice_index: Any = None, shape: Any = None, opt_shard_group: Any = None) -> Tensor:
    """The Tensor itself: msjax fills Tensors when they are made."""
    refuse_unless("init_data", "slice_index", slice_index, None)
    refuse_unless("init_data", "shape", None if shape is None or tuple(shape) == self.shape else shape, None)
    refuse_unless("init_data", "opt_shard_group", opt_shard_group, None)
    return self


class ContentMethods:
    """JAX owns the memory, so a layout is what MindSpore's would be for the same view."""

    dim = ndimension = ops.rank
    numel = nelement = ops.numel
    is_complex = ops.is_complex
    is_floating_point = ops.is_floating_point

    # Parameter has its own of these two, with other signatures.
    data: Any = property(_data, lambda self, value: self.assign_value(value))
    init_data: Any = _init_data

    @property
    def device(self: Tensor) -> str:
        """The kind of device in use, such as "CPU"."""
        return context.current_device().platform.upper()

    @property
    def has_init(self: Tensor) -> bool:
        """Whether it was made under `no_init_parameters`, and has not been filled or given values since."""
        return is_unfilled(self._peek())

    @property
    def strides(self: Tensor) -> tuple[int, ...]:
        """The bytes between neighbours along each axis. As in MindSpore, a view reports those of a copy."""
        return tuple([step * self.itemsize for step in _dense_steps(self.shape)])

    def stride(self: Tensor, dim: int | None = None) -> Any:
        """The elements between neighbours along each axis, or along `dim`."""
        _, steps = _layout(self)
        return steps if dim is None else steps[axis_of("stride", "dim", self, dim)]

    def storage_offset(self: Tensor) -> int:
        """How many elements of the base come before the first of this view."""
        return _layout(self)[0]

    def is_contiguous(self: Tensor) -> bool:
        """Whether the elements follow each other in the base."""
        return self.stride() == _dense_steps(self.shape)

    def contiguous(self: Tensor) -> Tensor:
        """The Tensor itself if its elements follow each other in its base, or else a copy."""
        return self if self.is_contiguous() else self.copy()

    def is_signed(self: Tensor) -> bool:
        """Whether the dtype has negative values."""
        return self.dtype.dtype.kind not in "bu"

    def is_pinned(self: Tensor) -> bool:
        """False: msjax pins no memory."""
        return False

    def is_shared(self: Tensor) -> bool:
        """False: no Tensor is shared between processes."""
        return False

    def data_ptr(self: Tensor) -> int:
        """The address of the current values. Every write moves them."""
        self._host("data_ptr()")
        return self._read().unsafe_buffer_pointer()

    def data_sync(self: Tensor, need_wait: bool = True) -> None:
        """Wait until the values have been computed."""
        jax.block_until_ready(self._read())

    def flush_from_cache(self: Tensor) -> None:
        """Nothing: msjax keeps no second copy to flush."""

    def get_bytes(self: Tensor) -> bytes:
        """The elements in flat order, as bytes."""
        return self._host("get_bytes()").tobytes()

    @staticmethod
    def convert_bytes_to_tensor(data: bytes, shape: Sequence[int], dtype: Type) -> Tensor:
        """The inverse of `get_bytes`."""
        return Tensor(np.frombuffer(data, dtypes.as_numpy(dtype)).reshape(shape))

    def set_const_arg(self: Tensor, const_arg: bool = True) -> Tensor:
        """The Tensor itself: compiled code gives the same results either way."""
        check_bool("set_const_arg", "const_arg", const_arg)
        return self

    def requires_grad_(self: Tensor, requires_grad: bool = True) -> Tensor:
        """Set whether a Parameter is trained. For another Tensor, `grad_position` alone decides what gets gradients."""
        wanted = check_bool("requires_grad_", "requires_grad", requires_grad)
        if isinstance(self, Parameter):
            self.requires_grad = wanted
        return self

    def value(self: Tensor) -> Tensor:
        """The Tensor itself."""
        return self

    def copy(self: Tensor) -> Tensor:
        """A Tensor with the same values, which later writes to either do not connect."""
        return wrap(tracing.distinct(self._stored()))

    def clone(self: Tensor) -> Tensor:
        """The same as `copy`."""
        return self.copy()

    def assign_value(self: Tensor, value: Tensor) -> Tensor:
        """Take the values of `value`, and its shape and dtype too. Views and aliases keep the old ones."""
        return replace(self, check_type("assign_value", "value", value, Tensor))

    def copy_(self: Tensor, src: Operand, non_blocking: bool = False) -> Tensor:
        """Take the values of `src`, which is broadcast and converted."""
        return overwrite(self, filled("copy_", src, self.shape, self.dtype))

    def fill(self: Tensor, value: Operand | None) -> Tensor:
        """A Tensor like this one with `value` everywhere. `None` means NaN."""
        if value is None and not self.dtype.is_floating_point:
            reject(TypeError, "fill", "value", f"a number for a Tensor of dtype {self.dtype}", value)
        return filled("fill", math.nan if value is None else value, self.shape, self.dtype)

    def fill_(self: Tensor, value: Operand) -> Tensor:
        """Put `value` everywhere, in place."""
        return overwrite(self, self.fill(value))

    def zero_(self: Tensor) -> Tensor:
        """Put zeros everywhere, in place."""
        return self.fill_(0)

    def itemset(self: Tensor, *args: Any) -> Tensor:
        """A copy with one element replaced. The value comes last, after any flat index or tuple of indices."""
        if len(args) != 2 and (len(args), self.size) != (1, 1):
            reject(ValueError, "itemset", "args", "an index and a value", args)
        index = args[0] if len(args) == 2 else 0
        return (
            with_items(self if isinstance(index, tuple) else self.ravel(), index, args[-1]).reshape(self.shape).copy()
        )

    def new_zeros(self: Tensor, size: Shape, dtype: Type | None = None) -> Tensor:
        """Zeros, by default in this Tensor's dtype."""
        return filled("new_zeros", 0, size, dtype or self.dtype)

    def new_ones(self: Tensor, size: Shape, dtype: Type | None = None) -> Tensor:
        """Ones, by default in this Tensor's dtype."""
        return filled("new_ones", 1, size, dtype or self.dtype)

    def new_full(self: Tensor, size: Shape, fill_value: Operand, *, dtype: Type | None = None) -> Tensor:
        """`fill_value` everywhere, by default in this Tensor's dtype."""
        return filled("new_full", fill_value, size, dtype or self.dtype)

    def new_empty(self: Tensor, size: Shape, *, dtype: Type | None = None, device: str | None = None) -> Tensor:
        """The same as `new_zeros`."""
        check_device("new_empty", device)
        return self.new_zeros(size, dtype)
