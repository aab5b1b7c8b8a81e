"""Elementwise methods that write their result to the Tensor, in its dtype, and return it."""

from msjax._core.dispatch import Operand
from msjax._core.tensor import Tensor
from msjax._methods.overloads import also_takes
from msjax.ops import _api as ops
from msjax.ops._functions.state import in_place


class InplaceMethods:
    """Each is the method of the same name without the underscore."""

    clamp_ = ops.clamp_
    erfinv_ = ops.erfinv_
    sigmoid_ = ops.inplace_sigmoid
    tanh_ = ops.tanh_

    def add_(self: Tensor, other: Operand, *, alpha: float = 1) -> Tensor:
        """`add`, in place."""
        return in_place(self, self.add(other, alpha=alpha))

    @also_takes(y="other")
    def sub_(self: Tensor, other: Operand, *, alpha: float = 1) -> Tensor:
        """`sub`, in place."""
        return in_place(self, self.sub(other, alpha=alpha))

    def mul_(self: Tensor, other: Operand) -> Tensor:
        """`mul`, in place."""
        return in_place(self, self.mul(other))

    def div_(self: Tensor, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
        """`div`, in place."""
        return in_place(self, self.div(other, rounding_mode=rounding_mode))

    def floor_divide_(self: Tensor, other: Operand) -> Tensor:
        """`floor_divide`, in place."""
        return in_place(self, self.floor_divide(other))

    def remainder_(self: Tensor, other: Operand) -> Tensor:
        """`remainder`, in place."""
        return in_place(self, self.remainder(other))

    def exp_(self: Tensor) -> Tensor:
        """`exp`, in place."""
        return in_place(self, self.exp())

    def floor_(self: Tensor) -> Tensor:
        """`floor`, in place."""
        return in_place(self, self.floor())

    def log_(self: Tensor) -> Tensor:
        """`log`, in place."""
        return in_place(self, self.log())

    def sign_(self: Tensor) -> Tensor:
        """`sign`, in place."""
        return in_place(self, self.sign())
