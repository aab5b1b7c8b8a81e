"""Elementwise methods that write their result to the Tensor, in its dtype, and return it."""

from collections.abc import Callable
from typing import Any

from msjax import ops
from msjax._core.dispatch import Operand
from msjax._core.scope import thread
from msjax._core.tensor import Tensor
from msjax._methods.overloads import also_takes
from msjax.ops._functions.state import in_place


def _augmented(operator: str) -> Callable[[Tensor, Any], Any]:
    """`x += y` or one of its kin. Eagerly it only rebinds the name, but MindSpore's compiler writes in place."""

    def augmented(self: Tensor, other: Any) -> Any:
        result = getattr(self, operator)(other)
        writes = thread.in_graph and isinstance(result, Tensor) and result.shape == self.shape
        return in_place(self, result) if writes else result

    return augmented


class InplaceMethods:
    """Each is the method of the same name without the underscore."""

    __iadd__, __isub__, __imul__ = map(_augmented, ("__add__", "__sub__", "__mul__"))
    __itruediv__, __ifloordiv__, __imod__ = map(_augmented, ("__truediv__", "__floordiv__", "__mod__"))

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
