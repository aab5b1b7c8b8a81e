"""The values of eager differentiation: concrete arrays that know their place on the tape."""

from typing import Any, NoReturn

import jax


class LeftTheTape(BaseException):
    """A taped value is going where the tape cannot follow, so the function must run again under `jax.vjp`."""


class Taped:
    """What a Tensor holds in place of an array while the tape follows it."""

    __slots__ = ("array", "dtype", "index", "shape")

    def __init__(self, array: jax.Array, index: int) -> None:
        self.array, self.index, self.shape, self.dtype = array, index, array.shape, array.dtype

    @property
    def size(self) -> int:
        """The number of elements."""
        return self.array.size

    @property
    def aval(self) -> Any:
        """The array's type."""
        return self.array.aval

    def leave(self, *_: Any, **__: Any) -> NoReturn:
        """Any use by JAX itself would lose the gradient."""
        raise LeftTheTape

    __jax_array__ = __array__ = astype = leave


def untaped(value: Any) -> Any:
    """The plain array behind `value`."""
    return value.array if type(value) is Taped else value


jax.tree_util.register_pytree_node(Taped, Taped.leave, Taped.leave)
