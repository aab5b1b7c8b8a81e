"""Reduction primitives. They take the axes at the call, where `()` means all."""

from msjax._core.arguments import check_axes, check_bool
from msjax._core.tensor import Tensor
from msjax._kernels.spec import Axes
from msjax.ops._functions import reduction
from msjax.ops._primitives.primitive import Primitive


class ReduceSum(Primitive):
    """The sum, in the input's dtype. With `skip_mode`, `()` means no axis instead of all."""

    def __init__(self, keep_dims: bool = False, skip_mode: bool = False) -> None:
        self.keep_dims = check_bool("ReduceSum", "keep_dims", keep_dims)
        self.skip_mode = check_bool("ReduceSum", "skip_mode", skip_mode)

    def __call__(self, x: Tensor, axis: Axes = ()) -> Tensor:
        if self.skip_mode and not check_axes("ReduceSum", "axis", axis):
            return x
        return reduction.sum(x, axis, self.keep_dims, dtype=getattr(x, "dtype", None))


class ReduceMean(Primitive):
    """`ops.mean` as a primitive."""

    def __init__(self, keep_dims: bool = False) -> None:
        self.keep_dims = check_bool("ReduceMean", "keep_dims", keep_dims)

    def __call__(self, x: Tensor, axis: Axes = ()) -> Tensor:
        return reduction.mean(x, axis, self.keep_dims)
