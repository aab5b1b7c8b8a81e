"""The form of an array: its type, and where it lies."""

import functools
import weakref
from collections.abc import Iterable
from typing import Any

import jax
import numpy as np

from msjax._backend import extend
from msjax._backend.eager import ways

Shape = tuple[int, ...]

NUMPY_TYPES = np.generic, np.ndarray


class Form:
    """All that the choice of how to run a kernel may know of an operand.

    `shared_form` gives one object for all that are equal, so that keys made of forms are quick to hash and to compare.

    Args:
        room: The shape of the buffer on the device, which may be larger. An array on the host has none.
        sharding: Only a plain `jax.Array` or a weight has one.
    """

    def __init__(self, shape: Shape, dtype: np.dtype, room: Shape | None, sharding: Any) -> None:
        self.shape, self.dtype, self.room, self.sharding = shape, dtype, room, sharding
        self.fills_buffer = room == shape
        self.is_padded = room not in (None, shape)

    @functools.cached_property
    def aval(self) -> jax.core.ShapedArray:
        """JAX's type for it."""
        return _aval(self.shape, self.dtype)


_living: weakref.WeakValueDictionary[tuple[Any, ...], Form] = weakref.WeakValueDictionary()
_aval = functools.lru_cache(maxsize=1024)(jax.core.ShapedArray)


@functools.lru_cache(maxsize=4096)
def shared_form(shape: Shape, dtype: np.dtype, room: Shape | None = None, sharding: Any = None) -> Form:
    """The `Form` with these fields."""
    fields = shape, dtype, room, sharding
    return _living.get(fields) or _living.setdefault(fields, Form(*fields))


def form_of(array: Any) -> Form:
    """That of an array of NumPy's or of JAX's."""
    if isinstance(array, NUMPY_TYPES):
        return shared_form(array.shape, array.dtype)
    try:
        aval = array.aval
        return shared_form(aval.shape, aval.dtype, aval.shape, array.sharding)
    except AttributeError:
        if isinstance(array, jax.core.Tracer):
            raise jax.errors.UnexpectedTracerError("a tracer has outlived its trace") from None
        raise TypeError("an input only describes a Tensor, and has no values") from None


def weight_form(form: Form) -> Form:
    """The form for which kernels run as they do for a weight that was loaded from a file."""
    return _weight_form(form, ways.default_device())


@functools.lru_cache(maxsize=1024)
def _weight_form(form: Form, device: Any) -> Form:
    return shared_form(form.shape, form.dtype, form.room, _sharding(device))


@functools.cache
def _sharding(device: Any) -> jax.sharding.Sharding:
    with extend.in_trace(extend.EAGER_TRACE):
        return jax.device_put(np.zeros(0, np.float32), device).sharding


def is_local(forms: Iterable[Form]) -> bool:
    """Whether all of these arrays lie on the host or on the default device."""
    shardings, devices = {form.sharding for form in forms} - {None}, {ways.default_device()}
    return all(sharding.device_set == devices for sharding in shardings)
