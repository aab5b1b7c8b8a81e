"""Ascend's register of overflows, for training steps that scale their loss.

The register is set by any operation between clearing and reading it. Here an overflow gives infinity or NaN, which
spreads to the results. So all gradients of that time are tested, and all that `depend` has made something wait for.
"""

from msjax._core import dtypes, overflow, writes
from msjax._core.arguments import check_type
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import elementwise as kernels
from msjax.ops._functions.creation import zeros
from msjax.ops._functions.state import stop_gradient
from msjax.ops._primitives.primitive import PlainPrimitive

_FLAGS, _WATCH = 8, "_watch_"


def _flags(owner: str, status: Tensor) -> Tensor:
    check_type(owner, "x", status, Tensor)
    if not (results := [x for x in overflow.end_watch() if x.dtype.is_floating_point and _WATCH not in vars(x)]):
        raise NotImplementedError(
            f"{owner} reads a register of Ascend's. Without one, msjax has to know what may have overflowed: after "
            "clearing the status, say `status = ops.depend(status, results)`. Or use `amp.all_finite(gradients)`."
        )
    count = sum((call(kernels.float_status, stop_gradient(x)) for x in results), zeros(_FLAGS, dtypes.float32))
    return (count > 0).astype(status.dtype)


class NPUAllocFloatStatus(PlainPrimitive):
    """Eight zeros, as a status for `NPUClearFloatStatus` and `NPUGetFloatStatus`."""

    def __call__(self) -> Tensor:
        return zeros(_FLAGS, dtypes.float32)


class NPUClearFloatStatusV2(PlainPrimitive):
    """Starts to watch for overflows, for as long as the status `x` or the eight zeros that this gives are held."""

    def __call__(self, x: Tensor) -> Tensor:
        cleared = zeros(_FLAGS, check_type(self.name, "x", x, Tensor).dtype)
        vars(x)[_WATCH] = vars(cleared)[_WATCH] = overflow.Watch()
        return cleared


class NPUClearFloatStatus(NPUClearFloatStatusV2):
    """The same as `NPUClearFloatStatusV2`."""


class NPUGetFloatStatusV2(PlainPrimitive):
    """Eight ones if a result since the status was cleared is not finite, or else zeros."""

    def __call__(self, x: Tensor) -> Tensor:
        return _flags(self.name, x)


class NPUGetFloatStatus(PlainPrimitive):
    """Writes the result of `NPUGetFloatStatusV2` into `x`, and gives zeros."""

    def __call__(self, x: Tensor) -> Tensor:
        writes.assign(x, _flags(self.name, x))
        return zeros(_FLAGS, x.dtype)
