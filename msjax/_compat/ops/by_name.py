"""MindSpore runs a primitive that has no code of its own by the kernel that has its name."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from msjax import ops
from msjax._compat import absent
from msjax._core.arguments import check_int
from msjax._core.dispatch import Operand
from msjax._core.tensor import Tensor
from msjax.ops._primitives.primitive import Primitive

F = TypeVar("F", bound=Callable[..., Any])


class Shift(Primitive):
    """Moves the elements by `periods` along `axis`, and fills the gap. MindSpore has this kernel, but no class."""

    def __init__(self, periods: int = 1, axis: int = -1) -> None:
        self.periods, self.axis = check_int(self.name, "periods", periods), check_int(self.name, "axis", axis)

    def __call__(self, x: Tensor, fill_value: Operand) -> Tensor:
        last = x.swapaxes(self.axis, -1)
        sources = ops.arange(last.shape[-1]) - self.periods
        is_inside = (sources >= 0) & (sources < last.shape[-1])
        return ops.where(is_inside, ops.roll(last, self.periods, -1), Tensor(fill_value, x.dtype)).swapaxes(
            self.axis, -1
        )


class VmImplRegistry(dict[str, Callable[..., Any]]):
    """For the name of a primitive, a function from an instance to its implementation in Python."""

    def register(self, prim: str | type[Primitive]) -> Callable[[F], F]:
        """A decorator for that function."""

        def decorate(function: F) -> F:
            self[prim if isinstance(prim, str) else prim.__name__] = function
            return function

        return decorate


vm_impl_registry = VmImplRegistry()


def get_vm_impl_fn(prim: str | Primitive) -> Any:
    """The implementation that has been registered for a primitive, if there is one."""
    make = vm_impl_registry.get(prim if isinstance(prim, str) else prim.name)
    return None if make is None else make(prim)


def namesake(primitive: Primitive) -> Any:
    """msjax's primitive with the same name and settings, or else a registered implementation, if there is either."""
    kind = Shift if primitive.name == Shift.name else getattr(ops, primitive.name, None)
    if not isinstance(kind, type) or absent.is_placeholder(kind) or isinstance(primitive, kind):
        return get_vm_impl_fn(primitive)
    settings = inspect.signature(kind).parameters
    return kind(**{name: value for name, value in primitive.attrs.items() if name in settings})
