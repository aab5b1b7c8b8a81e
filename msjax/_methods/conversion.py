"""Methods that change the dtype."""

import builtins
from typing import Any

from msjax._core import dlpack, dtypes, unfilled
from msjax._core.arguments import check_bool, check_choice
from msjax._core.tensor import Tensor, wrap
from msjax.ops import _api as ops
from msjax.ops._shaping import check_device


class ConversionMethods:
    """A Tensor that has the dtype already is aliased. Devices are accepted and ignored, since JAX moves the data."""

    type_as = ops.type_as

    to_dlpack = dlpack.to_dlpack
    from_dlpack = staticmethod(dlpack.from_dlpack)

    def astype(self: Tensor, dtype: dtypes.DTypeLike, copy: builtins.bool = True) -> Tensor:
        """The values in another dtype. As in MindSpore, the Tensor's own dtype gives an alias whatever `copy` is."""
        return _converted(self, dtype)

    def to(self: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The Tensor in a dtype, as `to(dtype)`, `to(other)` or `to(device, dtype)`, then `non_blocking` and `copy`."""
        if "device" in kwargs or (args and isinstance(args[0], str | None)):
            return _to_device(self, *args, **kwargs)
        if "other" in kwargs:
            kwargs["dtype"] = kwargs.pop("other")
        return _to_device(self, None, *args, **kwargs)

    def move_to(self: Tensor, to: str, blocking: builtins.bool = True) -> Tensor:
        """What `Tensor(self)` is."""
        check_choice("move_to", "to", to, ("Ascend", "GPU", "CPU"))
        return Tensor(self)

    def type(self: Tensor, dtype: dtypes.DTypeLike | None = None) -> Any:
        """The Tensor in `dtype`, or with no argument the name of its own."""
        return str(self.dtype) if dtype is None else _converted(self, dtype)

    def set_dtype(self: Tensor, dtype: dtypes.Type) -> dtypes.Type:
        """Convert the Tensor in place, and return `dtype`."""
        kinds = self.dtype, dtypes.as_type(dtype)
        if unfilled.is_unfilled(array := self._stored()) and all(kind.is_floating_point for kind in kinds):
            self.assign_value(wrap(unfilled.converted(array, kinds[1].dtype)))
        else:
            self.assign_value(_converted(self, dtype))
        return dtype

    def bool(self: Tensor) -> Tensor:
        """The values as Bool."""
        return _converted(self, dtypes.bool_)

    def byte(self: Tensor) -> Tensor:
        """The values as UInt8."""
        return _converted(self, dtypes.uint8)

    def short(self: Tensor) -> Tensor:
        """The values as Int16."""
        return _converted(self, dtypes.int16)

    def int(self: Tensor) -> Tensor:
        """The values as Int32."""
        return _converted(self, dtypes.int32)

    def long(self: Tensor) -> Tensor:
        """The values as Int64."""
        return _converted(self, dtypes.int64)

    def half(self: Tensor) -> Tensor:
        """The values as Float16."""
        return _converted(self, dtypes.float16)

    def bfloat16(self: Tensor) -> Tensor:
        """The values as BFloat16."""
        return _converted(self, dtypes.bfloat16)

    def float(self: Tensor) -> Tensor:
        """The values as Float32."""
        return _converted(self, dtypes.float32)

    def double(self: Tensor) -> Tensor:
        """The values as Float64."""
        return _converted(self, dtypes.float64)


def _converted(tensor: Tensor, dtype: dtypes.DTypeLike) -> Tensor:
    """`ops.cast`, except that MindSpore's methods copy a view."""
    result = ops.cast(tensor, dtype)
    return result.copy() if result._view is not None and result._view.steps else result


def _to_device(
    tensor: Tensor, device: str | None = None, dtype: Any = None, non_blocking: bool = False, copy: bool = False
) -> Tensor:
    check_device("to", device)
    result = tensor if dtype is None else _converted(tensor, dtype.dtype if isinstance(dtype, Tensor) else dtype)
    return Tensor.copy(result) if check_bool("to", "copy", copy) else result
