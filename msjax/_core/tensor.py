"""`Tensor`: a mutable box around an immutable array."""

import math
import operator
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import jax
import numpy as np

from msjax._backend import tracing
from msjax._backend.eager import ways
from msjax._backend.eager.held import Held, on_host
from msjax._core import arrays, dtypes, faults, printing, unfilled
from msjax._core.dtypes import DTypeLike, Type
from msjax._core.mirrors import Mirror
from msjax._core.scope import Scope, current, thread
from msjax._core.symbols import Symbol
from msjax._support import display

if TYPE_CHECKING:
    from msjax._core.layout import Step
    from msjax._core.views import Storage, View
    from msjax._methods import TensorMethods
else:
    TensorMethods = object  # they are built on ops, and so are attached once those are imported


_TIES = ("_storage", "_selection", "_mirror", "set_data", "_cast_from", "_sharding")
"""The attributes by which a Tensor shares its elements or its place, and which copies therefore lack."""


UNKNOWN_RANK = (-2,)
"""The shape of a placeholder that stands for Tensors with any number of dimensions."""


class Placeholder(NamedTuple):
    """The content of a Tensor that only describes an input, with -1 for each unknown dimension."""

    shape: tuple[int, ...]
    dtype: np.dtype
    symbols: tuple[Symbol | None, ...] = ()


class Tensor(TensorMethods):
    """An array with MindSpore's dtypes, operators and methods. It is a pytree, and `jax.numpy` accepts it.

    Args:
        input_data: A number, nested lists, or an array of NumPy's, JAX's or msjax's. Python ints give Int64 and
            floats Float32, while arrays keep their dtype. NumPy data is copied. A Tensor is aliased,
            and the alias is a constant to differentiation if that is a Parameter, or in graph code.
        dtype: The dtype to convert to.
        shape: With `dtype` and in place of `input_data`. `None` or a `Symbol` for a dimension makes a placeholder,
            and so does a `dtype` alone, for any rank.
        init: The `Initializer` that fills `shape`.
        const_arg: Accepted and ignored: compiled code gives the same results either way.
        device: `None` or "CPU"; accepted and ignored, since JAX moves data to where it is used.

    Examples:
        >>> x = Tensor([[1, 2], [3, 4]], ms.float32)
        >>> x.shape, x.dtype
        ((2, 2), mindspore.float32)
        >>> print(x @ x + 1)
        [[ 8. 11.]
         [16. 23.]]
    """

    __slots__ = ("__dict__", "__weakref__", "_array", "_exclusive", "_home", "_view")

    _array: Any
    _home: Scope  # the scope in which `_array` is valid
    _view: "View | None"
    _exclusive: bool  # a compiled call made `_array` and nothing has read it since, so it may be donated
    _storage: "weakref.ref[Storage] | None" = None  # what its views hold
    _selection: "tuple[Callable[[], Tensor | None], Step] | None" = None  # where indexing took it from
    _mirror: Mirror | None = None
    _cast_from: "Tensor | None" = None  # the Parameter that graph code has converted, which a strategy then splits

    def __init__(
        self,
        input_data: Any = None,
        dtype: DTypeLike | None = None,
        shape: int | Sequence[int | Symbol | None] | None = None,
        init: Any = None,
        const_arg: bool = False,
        device: str | None = None,
    ) -> None:
        self._home, self._view, self._exclusive = current(), None, False
        if device not in (None, "CPU"):
            raise ValueError(f"For 'Tensor', 'device' must be None or 'CPU', but got {device!r}.")
        if input_data is None and shape is None and init is None and dtype is not None:
            self._array = Placeholder(UNKNOWN_RANK, dtypes.as_numpy(dtype))
        elif shape is not None or init is not None:
            if input_data is not None or shape is None or dtype is None:
                raise ValueError("For 'Tensor', give either 'input_data', or 'shape' and 'dtype' with any 'init'.")
            self._array = _filled(shape, dtypes.as_numpy(dtype), init)
        elif isinstance(input_data, Tensor | jax.Array):
            source = input_data if isinstance(input_data, Tensor) else wrap(strongly_typed(input_data))
            converted = source if dtype is None or dtypes.as_type(dtype) is source.dtype else source.astype(dtype)
            if source is not input_data:
                self._array = converted._stored()
            elif thread.in_graph:
                self._array = tracing.constant(converted._stored())
            else:
                converted = converted._alias()
                self._array, self._view = converted._array, converted._view
        elif hasattr(input_data, "_stored_as_"):  # a Python number that is being traced
            self._array = input_data._stored_as_(dtypes.as_numpy(dtype))
        elif arrays.has_symbolic_size(input_data):
            self._array = arrays.of_size(input_data, dtypes.as_numpy(dtype))
        else:
            self._array = on_host(arrays.host_array(input_data, dtypes.as_numpy(dtype)))

    @staticmethod
    def from_numpy(array: np.ndarray) -> "Tensor":
        """A Tensor that shares its elements with a NumPy array, as with `asnumpy`, if that is contiguous."""
        if not isinstance(array, np.ndarray):
            raise TypeError(f"For 'from_numpy', 'array' must be a NumPy array, but got {type(array).__name__}.")
        tensor = Tensor(array)
        if array.size and array.flags.c_contiguous and array.flags.writeable and array.dtype == tensor._array.dtype:
            tensor._mirror = Mirror(tensor._array, np.asarray(array))
        return tensor

    def _alias(self) -> "Tensor":
        """What `Tensor(self)` is."""
        from msjax._core.views import alias  # views are built on the dispatcher, which is built on Tensor

        return alias(self)

    def _read(self, scope: Scope | None = None) -> Any:
        """The current array, as JAX can take it."""
        array = self._stored(scope)
        return array.export() if type(array) is Held else array

    def _stored(self, scope: Scope | None = None) -> Any:
        """The current array, in whichever form it has. Every use of a Tensor's value starts here."""
        scope = scope or current()
        if self._mirror is not None:
            self._mirror.take_edits(self)
        return scope.read(self) if self._view is None else self._view.read(self, scope)

    def _write(self, array: Any) -> None:
        """Replace the array, and through a view that part of its base."""
        if self._view is None:
            current().write(self, array)
        else:
            self._view.write(self, array)

    def _overwrite(self, array: Any) -> None:
        """Replace only the values: gradients go where they would have gone before."""
        scope = current()
        Tensor._write(self, tracing.revalued(self._stored(), array) if scope.differentiating or scope.narrow else array)

    def _adopt(self, array: Any) -> None:
        """Take the result of a kernel that has changed a part of the array, outside all scopes."""
        self._array = array

    def _peek(self) -> Any:
        """Something with the current shape and dtype, got without counting as a read."""
        scope = thread.scope
        while self._home.serial < scope.serial:
            if self in scope.values:
                return scope.values[self]
            scope = scope.parent
        return self._array

    def _known(self) -> np.ndarray | None:
        """The values as a read-only NumPy array, or `None` while they are being traced."""
        array = self._stored()
        if isinstance(array, Placeholder):
            raise ValueError(f"This Tensor of shape {array.shape} only describes an input, and has no values.")
        array = tracing.known(array)
        if array is None:
            return None
        buffer = array.data if type(array) is Held else array  # deferred work starts before any flag is waited for
        if faults.waiting and ways.is_accelerated() and isinstance(buffer, jax.Array):
            buffer.copy_to_host_async()
        faults.raise_pending()
        return np.asarray(array)

    def _host(self, use: str) -> np.ndarray:
        """The values as a read-only NumPy array. `use` says what needs them, in case they are not known."""
        values = self._known()
        return current().unknown(self, f"{use} needs a Tensor's value") if values is None else values

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of each dimension."""
        return self._peek().shape

    @property
    def dtype(self) -> Type:
        """The type of the elements."""
        return dtypes.as_type(self._peek().dtype)

    @property
    def ndim(self) -> int:
        """The number of dimensions."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return self._peek().size

    @property
    def itemsize(self) -> int:
        """The bytes in one element."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes in all elements."""
        return self.size * self.itemsize

    def asnumpy(self) -> np.ndarray:
        """The values as a NumPy array that shares the Tensor's elements: a write to either reaches the other.

        The two part when an optimizer, compiled code or `set_data` changes the Tensor. A view gives a copy.
        """
        values = self._host("asnumpy()")
        if not values.size or (self._view is not None and self._view.steps):
            return values.copy()
        base = self if self._view is None else self._view.storage.base
        source = tracing.known(base._peek())  # it has just been read, and a read compares any mirror
        if base._mirror is None or not base._mirror.reflects(source):
            base._mirror = Mirror(source)
        return base._mirror.hand_out(base)

    numpy = asnumpy

    def item(self) -> Any:
        """The only element, as a Python number."""
        if self.size != 1:
            raise ValueError(f"Only a Tensor with one element is a Python number, but the shape is {self.shape}.")
        return self._host("a Python number").item()

    def tolist(self) -> Any:
        """The values as nested lists of Python numbers."""
        return self._host("tolist()").tolist()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if copy or (dtype is not None and np.dtype(dtype) != self.dtype.dtype):
            return np.array(self._host("NumPy"), dtype)
        return self.asnumpy()

    def __jax_array__(self) -> jax.Array:
        return arrays.narrowed(self._read())

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"The truth of a Tensor of shape {self.shape} is ambiguous. Use any() or all().")
        values = self._known()
        return current().decide(self) if values is None else bool(values.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.size != 1 or self.dtype.dtype.kind not in "biu":
            raise TypeError(f"Only a Tensor with one integer is an index, but got {printing.summary(self._peek())}.")
        return int(self.item())

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("A 0-d Tensor has no length.")
        return self.shape[0]

    def __iter__(self) -> Iterator["Tensor"]:
        return (self[index] for index in range(len(self)))

    __hash__ = object.__hash__

    def _text(self, render: Callable[[np.ndarray], str]) -> str:
        """`render` of the values. In compiled code that happens on each call, if the text is printed."""
        if not isinstance(self._peek(), Placeholder):
            values = self._known()
            if text := current().as_text(self._read(), render) if values is None else render(values):
                return text
        return printing.describe(self.shape, self.dtype, None)

    def __repr__(self) -> str:
        dtype = self.dtype
        return self._text(lambda values: printing.describe(values.shape, dtype, values))

    def __str__(self) -> str:
        return format(self, "")

    def __format__(self, spec: str) -> str:
        return self._text(lambda values: printing.formatted(values, spec))

    def __treescope_repr__(self, path: str | None, render: display.Renderer) -> Any:
        values = None if isinstance(self._peek(), Placeholder) else self._known()
        if values is None:
            return display.node(self, {}, printing.summary(self._peek()), path, render)
        return display.node(self, {"values": values}, str(vars(self).get("name", "")), path, render)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        is_large = math.prod(self.shape) > 16  # a few numbers read best as text
        return display.bundle(self, draw_arrays=True) if is_large else {}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _TIES}

    def _twin(self, array: Any) -> Self:
        """Another object like this one around `array`, which shares nothing with it."""
        twin = wrap(array, type(self))
        vars(twin).update(self.__getstate__())
        return twin

    def __copy__(self) -> Self:
        return self._twin(tracing.constant(self._stored()))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.__copy__() if thread.in_graph else self._twin(self._stored())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (type(self), self._host("pickle").copy()), self.__getstate__()


class Composite:
    """The base of sparse Tensors: pytrees of Tensors that transforms treat as one value."""

    values: Any

    def _with_values(self, values: Tensor) -> Self:
        """The same structure, holding other values."""
        raise NotImplementedError


def wrap(array: Any, cls: Any = Tensor, scope: Scope | None = None) -> Any:
    """A Tensor around `array`, with no conversion and no check."""
    tensor = object.__new__(cls)
    tensor._array, tensor._home, tensor._view, tensor._exclusive = array, scope or current(), None, False
    return tensor


def as_tensor(value: Any) -> Tensor:
    """`value` itself if it is a Tensor, or else a Tensor of it."""
    return value if isinstance(value, Tensor) else Tensor(value)


def strongly_typed(array: jax.Array) -> jax.Array:
    """`array` without JAX's weak typing, which MindSpore has no notion of."""
    return jax.lax.convert_element_type(array, array.dtype) if array.weak_type else array


def tensor(
    input_data: Any = None,
    dtype: DTypeLike | None = None,
    shape: int | Sequence[int | Symbol | None] | None = None,
    init: Any = None,
    const_arg: bool = False,
    device: str | None = None,
) -> Tensor:
    """Make a `Tensor`, from the same arguments as the class.

    Examples:
        >>> ms.tensor([1, 2]).dtype, ms.tensor([1.0, 2.0]).dtype
        (mindspore.int64, mindspore.float32)
    """
    return Tensor(input_data, dtype, shape, init, const_arg, device)


def is_tensor(obj: Any) -> bool:
    """Whether `obj` is a Tensor."""
    return isinstance(obj, Tensor)


def _filled(shape: int | Sequence[int | Symbol | None], dtype: np.dtype, init: Any) -> Any:
    given = shape if isinstance(shape, Sequence) else (shape,)
    sizes = tuple(-1 if n is None or isinstance(n, Symbol) else operator.index(n) for n in given)
    if min(sizes, default=0) < 0:
        if init is not None:
            raise ValueError(f"An initializer needs a size for every dimension, but the shape is {shape}.")
        return Placeholder(sizes, dtype, tuple(n if isinstance(n, Symbol) else None for n in given))
    if init is None:
        return on_host(np.zeros(sizes, dtype))
    if unfilled.is_postponing():
        return unfilled.postponed(sizes, dtype, init)
    init(values := np.zeros(sizes, dtype))
    return on_host(values)


def _unpickle(cls: type, values: np.ndarray) -> Tensor:
    return wrap(arrays.to_device(values), cls)


jax.tree_util.register_pytree_node(Tensor, lambda t: ((t._read(),), None), lambda _, leaves: wrap(leaves[0]))
