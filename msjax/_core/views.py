"""Views: Tensors that share their elements with a base, although JAX arrays never do."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from msjax._core.dispatch import call
from msjax._core.scope import Scope
from msjax._core.tensor import Tensor, wrap
from msjax._kernels import indexing

Step = Callable[[Tensor], Tensor]


class View(NamedTuple):
    """How a Tensor derives from its base. Views of views share one base, so no chain of them stays alive."""

    base: Tensor
    steps: tuple[Step, ...]
    source: Any  # the base's array when the view's own was computed

    def read(self, tensor: Tensor, scope: Scope) -> Any:
        """The array of `tensor`, whose view this is, computed anew if the base has changed."""
        source = self.base._read(scope)
        if source is self.source and (tensor._home is scope or not tensor._home.closed):
            return tensor._array
        array = self._derive(wrap(source))._read(scope)
        if tensor._home.serial >= scope.serial:
            tensor._array, tensor._home, tensor._view = array, scope, self._replace(source=source)
        return array

    def write(self, array: Any) -> None:
        """Put the elements of `array` where the view's are in the base."""
        if self.steps:
            # Where each element comes from is the same view of the base's positions, so no step needs an inverse.
            positions = self._derive(call(indexing.positions, shape=self.base.shape))
            array = call(indexing.put_flat, self.base, positions, wrap(array))._read()
        self.base._write(array)

    def _derive(self, tensor: Tensor) -> Tensor:
        return functools.reduce(lambda value, step: step(value), self.steps, tensor)


def alias(tensor: Tensor) -> Tensor:
    """Another Tensor for the same elements."""
    return _linked(wrap(tensor._read()), tensor, ())


def call_view(kernel: Callable[..., Any], tensor: Tensor, /, *operands: Any, **settings: Any) -> Tensor:
    """Like `call`, for a kernel that only selects or rearranges elements. The result is a view of `tensor`."""

    def step(value: Tensor) -> Tensor:
        return call(kernel, value, *operands, **settings)

    return _linked(step(tensor), tensor, (step,)) if isinstance(tensor, Tensor) else step(tensor)


def call_views(kernel: Callable[..., Any], tensor: Tensor, /, **settings: Any) -> tuple[Tensor, ...]:
    """Like `call_view`, for a kernel that cuts `tensor` into pieces."""

    def step_to(place: int) -> Step:
        return lambda value: call(kernel, value, **settings)[place]

    pieces = call(kernel, tensor, **settings)
    return tuple([_linked(piece, tensor, (step_to(place),)) for place, piece in enumerate(pieces)])


def _linked(result: Tensor, parent: Tensor, steps: tuple[Step, ...]) -> Tensor:
    base, earlier = (parent, ()) if parent._view is None else parent._view[:2]
    result._view = View(base, earlier + steps, base._read())
    return result
