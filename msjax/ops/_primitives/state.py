"""Primitives that change Tensors in place, or steer ordering and differentiation."""

from collections.abc import Callable
from typing import Any

from msjax._core.arguments import check_type
from msjax._transforms.autodiff.custom import with_backward
from msjax._transforms.tree import join, split
from msjax.ops._functions import composite, state
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive


class Assign(PlainPrimitive):
    """`ops.assign` as a primitive.

    Examples:
        >>> weight = ms.Parameter(ops.zeros(2))
        >>> _ = ops.Assign()(weight, ops.ones(2))
        >>> print(weight.value())
        [1. 1.]
    """

    __call__ = staticmethod(state.assign)


class AssignAdd(PlainPrimitive):
    """`ops.assign_add` as a primitive."""

    __call__ = staticmethod(state.assign_add)


class AssignSub(PlainPrimitive):
    """`ops.assign_sub` as a primitive."""

    __call__ = staticmethod(state.assign_sub)


class Depend(PlainPrimitive):
    """`ops.depend` as a primitive."""

    __call__ = staticmethod(state.depend)


class StopGradient(PlainPrimitive):
    """`ops.stop_gradient` as a primitive."""

    __call__ = staticmethod(state.stop_gradient)


class Print(PlainPrimitive):
    """`ops.print_` as a primitive.

    Examples:
        >>> ops.Print()("step", 3)
        step
        3
    """

    __call__ = staticmethod(state.print_)


class Partial(PlainPrimitive):
    """`ops.partial` as a primitive."""

    __call__ = staticmethod(composite.partial)


class InsertGradientOf(Primitive):
    """The identity, whose gradient goes through `f`. If `f` returns `None` the gradient stays as it is."""

    def __init__(self, f: Callable[[Any], Any]) -> None:
        self.f = check_type(self.name, "f", f, Callable)  # type: ignore[arg-type]

    def __call__(self, x: Any) -> Any:
        leaves, skeleton = split(x)

        def backward(_: Any, __: Any, gradients: list[Any]) -> list[Any]:
            replacement = self.f(join(skeleton, gradients))
            return gradients if replacement is None else split(replacement)[0]

        return join(skeleton, with_backward(leaves, leaves, backward))


class HookBackward(Primitive):
    """The identity, which gives `hook_fn` the tuple of its inputs' gradients. The hook may return others."""

    def __init__(self, hook_fn: Callable[[Any], Any], cell_id: str = "") -> None:
        self._insert = InsertGradientOf(hook_fn)

    def __call__(self, *inputs: Any) -> Any:
        outputs = self._insert(inputs)
        return outputs[0] if len(inputs) == 1 else outputs
