"""Arrays in the form in which an eager kernel left them, which only becomes a `jax.Array` when JAX needs one."""

import functools
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import jax
import numpy as np

from msjax._backend import extend
from msjax._backend.eager import ways
from msjax._backend.eager.forms import Form, Shape, form_of, shared_form, weight_form

_new = object.__new__
_COPIED_AT_ONCE = 2**25  # bytes
_FEW = 64  # elements
_SMALL = 2**20  # bytes, up to which copying an array takes less time than `jax.device_put` does


class Held:
    """An immutable array: NumPy's, or the leading corner of one on the device, whose other elements mean nothing.

    One that has a `promise` is a result of deferred work. Asking for its `data` runs that.
    """

    __slots__ = ("__weakref__", "_data", "_exported", "_was_sent", "form", "promise")

    def __init__(self, data: Any, form: Form) -> None:
        self._data, self.form = data, form
        self._exported: jax.Array | None = None
        self._was_sent = False
        self.promise: Any = None

    @property
    def data(self) -> Any:
        """The NumPy array, or the buffer."""
        if (promise := self.promise) is not None:
            promise.run()
        return self._data

    def receive(self, data: jax.Array) -> None:
        """Take the array that was promised."""
        self._data, self.promise = data, None

    @property
    def shape(self) -> Shape:
        return self.form.shape

    @property
    def dtype(self) -> np.dtype:
        return self.form.dtype

    @property
    def ndim(self) -> int:
        return len(self.form.shape)

    @property
    def size(self) -> int:
        return math.prod(self.form.shape)

    @property
    def aval(self) -> jax.core.ShapedArray:
        return self.form.aval

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        values = corner(np.asarray(self.data), self.shape)
        values.setflags(write=False)
        return values if dtype is None and not copy else np.array(values, dtype)

    def export(self) -> jax.Array:
        """The same values as a `jax.Array`, and the same one each time."""
        if self._exported is None:
            if self.form.fills_buffer:
                self._was_sent = True
                return self.data
            # A padded array goes by the host, since cutting it on the device would compile for its shape.
            self._exported = to_device(np.asarray(self))
            is_large = self.form.room is None and self.data.nbytes > _SMALL and self.data.flags.c_contiguous
            if is_large and ways.default_device().platform == "cpu":
                self._data = np.asarray(self._exported)  # so that it is stored once
        return self._exported

    def for_executable(self) -> Any:
        """An argument for a compiled function. For a single use, a small NumPy array is quicker than `export`."""
        if self.form.room is None and self._exported is None and not self._was_sent and self.data.nbytes <= _SMALL:
            self._was_sent = True
            return self.data
        return self.export()

    def may_be_donated(self) -> bool:
        """Whether it is a whole buffer on the device, which no other code has ever seen."""
        return self.form.fills_buffer and not self._was_sent and sys.getrefcount(self._data) == ONE_REFERENCE

    def is_only_user_of_buffer(self) -> bool:
        """Whether no view, copy or export would see a change to `data`."""
        if self._exported is not None or sys.getrefcount(self.data) > ONE_REFERENCE:
            return False
        if self.form.room is not None:
            return True
        flags = self.data.flags  # a kernel's result may be its own array in another shape
        is_only_view = isinstance(self.data.base, np.ndarray) and sys.getrefcount(self.data.base) == ONE_REFERENCE
        is_own = flags.owndata or (is_only_view and self.data.base.flags.owndata)
        return is_own and isinstance(self.data, np.ndarray) and flags.writeable and flags.c_contiguous


_probe = Held(object(), shared_form((), np.dtype(bool)))
ONE_REFERENCE = sys.getrefcount(_probe.data)
"""What `sys.getrefcount` gives for an attribute that nothing else refers to."""


def corner(buffer: np.ndarray, shape: Shape) -> np.ndarray:
    """A view of the leading elements along each axis."""
    index: Any = (*map(slice, shape), ...)
    return buffer[index]


def on_host(values: np.ndarray | np.generic) -> Held:
    """`values`, which the caller gives up."""
    return Held(values, shared_form(values.shape, values.dtype))


def is_on_host(array: Any) -> bool:
    """Whether NumPy holds the elements of `array`."""
    return type(array) is Held and array.form.room is None


def promised(promise: Any, forms: Sequence[Form]) -> list[Held]:
    """Results that `promise.run()` will give their arrays."""
    results = []
    for form in forms:
        array = _new(Held)
        array.form = form
        array.promise = promise
        array._exported = None
        array._was_sent = False
        results.append(array)
    return results


def forms_of(arrays: Iterable[Any]) -> list[Form]:
    """Those of concrete arrays."""
    return [array.form if type(array) is Held else form_of(array) for array in arrays]


def is_lost(array: Any) -> bool:
    """Whether `array` was promised by work that has failed."""
    return type(array) is Held and array.promise is not None and array.promise.failure is not None


def as_weight(array: Held) -> Any:
    """`array` in its `weight_form`."""
    form, is_on_cpu = array.form, ways.default_device().platform == "cpu"
    is_alike = form.fills_buffer if form.room is not None else is_on_cpu and array.data.flags.c_contiguous
    return Held(array.data, weight_form(form)) if is_alike else array.export()


def operand(array: Any) -> Any:
    """`array` as an argument of an executable for its buffer."""
    if type(array) is not Held:
        return array
    return array.for_executable() if array.form.room is None else array.data


@functools.lru_cache(maxsize=1024)
def _copy_on_device(*_: Any) -> list[jax.Array | None]:
    return []


def resident(array: Any) -> Any:
    """An `operand` for an accelerator. A few numbers that come again stay there: sending them costs several calls."""
    if not isinstance(array := operand(array), np.ndarray | np.generic) or array.size > _FEW:
        return array
    kept = _copy_on_device(array.dtype, array.shape, array.tobytes(), jax.default_device.value)
    if len(kept) < 2:
        kept.append(to_device(np.array(array)) if kept else None)
    return array if kept[-1] is None else kept[-1]


def operand_maker() -> Callable[[Any], Any]:
    """`operand` or `resident`, whichever suits the default device."""
    return resident if ways.is_accelerated() else operand


def copies(arrays: Iterable[jax.Array]) -> Iterator[jax.Array]:
    """The same values in buffers of their own, made without compiling anything.

    They are made a few at a time. So a caller that lets go of each original never holds all of them twice.
    """
    remaining = iter(arrays)
    while True:
        group, size = [], 0
        while size < _COPIED_AT_ONCE and (array := next(remaining, None)) is not None:
            group.append(array)
            size += array.nbytes
        if not group:
            return
        with jax.enable_x64(True):
            group, array = jax.device_put(group, may_alias=False), None
        yield from jax.block_until_ready(group) if size >= _COPIED_AT_ONCE else group


def exported(array: Any) -> Any:
    """`array` as JAX can take it."""
    return array.export() if type(array) is Held else array


def sent(array: Any) -> Any:
    """`exported`, but an array on the host does not keep its copy on an accelerator alive."""
    is_only_on_host = is_on_host(array) and array._exported is None
    return to_device(np.asarray(array)) if is_only_on_host and ways.is_accelerated() else exported(array)


def to_device(array: np.ndarray, sharding: jax.sharding.Sharding | None = None) -> jax.Array:
    """`array` as a concrete JAX array, even during a trace. On CPU they may share memory, so give it up."""
    with extend.in_trace(extend.EAGER_TRACE), jax.enable_x64(True):
        return jax.device_put(array, sharding)
