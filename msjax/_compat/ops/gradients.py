"""The registries in which libraries put the gradients of their own primitives."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from msjax._core.tensor import Tensor
from msjax._transforms.autodiff.custom import with_backward
from msjax._transforms.autodiff.linearize import no_grad
from msjax.ops._primitives.primitive import Primitive

F = TypeVar("F", bound=Callable[..., Any])


class BpropRegistry:
    """`register(cls)` is a decorator for `bprop(*inputs, out, dout)`, or for what makes one from a primitive."""

    def __init__(self, *, of_getters: bool) -> None:
        self._of_getters = of_getters

    def register(self, prim: type[Primitive]) -> Callable[[F], F]:
        """Let the decorated function give the gradient of every instance of `prim`."""
        if not (isinstance(prim, type) and issubclass(prim, Primitive)):
            raise NotImplementedError(f"msjax registers a gradient for a subclass of Primitive, but got {prim!r}.")

        def decorate(function: F) -> F:
            _give_gradient(prim, function if self._of_getters else lambda _: function)
            return function

        return decorate


def _give_gradient(cls: type[Primitive], bprop_of: Callable[[Primitive], Callable[..., Any]]) -> None:
    plain = inspect.getattr_static(cls, "__call__")

    def __call__(self: Primitive, *args: Any) -> Any:
        with no_grad():
            result = plain.__get__(self, cls)(*args)
        places = [place for place, arg in enumerate(args) if isinstance(arg, Tensor)]

        def like_result(tensors: Sequence[Tensor]) -> Any:
            return tensors[0] if isinstance(result, Tensor) else tuple(tensors)

        def backward(inputs: list[Tensor], outputs: list[Tensor], gradients: list[Tensor]) -> list[Tensor]:
            given = dict(enumerate(args)) | dict(zip(places, inputs, strict=True))
            found = bprop_of(self)(*given.values(), like_result(outputs), like_result(gradients))
            return [found] if isinstance(found, Tensor) else [found[place] for place in places]

        outputs = [result] if isinstance(result, Tensor) else result
        return like_result(with_backward(outputs, [args[place] for place in places], backward))

    cls.__call__ = functools.wraps(cls.__call__)(__call__)  # type: ignore[method-assign,assignment]


bprop_getters = BpropRegistry(of_getters=True)
bprops = BpropRegistry(of_getters=False)
