"""Python numbers whose values depend on a Tensor, such as the counter of a compiled loop."""

import math
import operator
import sys
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax.export import is_symbolic_dim

from msjax._backend import tracing
from msjax._core.checks import check_elements
from msjax._core.dispatch import call
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax._kernels import shape
from msjax._transforms.compile.statements.printing import is_printing

KINDS = (bool, int, float)

_DIVISIONS = (operator.truediv, operator.floordiv, operator.mod)
_BITWISE = (operator.and_, operator.or_, operator.xor)
_GUESSES = 4


def dtype_for(kind: type) -> np.dtype:
    """The dtype that holds Python's bools, ints or floats here."""
    with current().wide():
        return np.dtype(jax.dtypes.canonicalize_dtype(kind))


def _converted(tensor: Tensor, dtype: np.dtype) -> Tensor:
    return tensor if tensor.dtype.dtype == dtype else call(shape.cast, tensor, dtype=dtype)


def tensor_of(number: Any, dtype: np.dtype) -> Tensor:
    """A Python number, a traced one or a Tensor, as a Tensor of `dtype`."""
    if isinstance(number, Tensor):
        return _converted(number, dtype)
    if type(number) is TracedNumber:
        return _converted(number._tensor, dtype)
    return Tensor(np.asarray(number, dtype))


def arithmetic(*numbers: jax.Array, operation: Callable[..., jax.Array]) -> jax.Array:
    """The kernel for Python's operators."""
    return operation(*numbers)


def _kind_of(tensor: Tensor) -> type:
    return {"b": bool, "i": int, "f": float}[tensor.dtype.dtype.kind]


def _plain(value: Any) -> Any:
    return value._value() if type(value) is TracedNumber else value


def size_as_number(value: Any) -> Any:
    """An unknown size of an export as a traced number, with which a loop can be compiled. All else stays as it is."""
    return TracedNumber(Tensor(value)) if is_symbolic_dim(value) else value


def _computed(operation: Callable[..., Any], *operands: Any) -> Any:
    operands = tuple(map(size_as_number, operands))
    kinds = {operand.__class__ for operand in operands}
    is_power = operation is operator.pow and float not in kinds
    is_exact = kinds.issubset(KINDS) and not (is_power and (type(operands[1]) is TracedNumber or operands[1] < 0))
    is_exact &= all(abs(operand) < 2**31 for operand in operands if type(operand) is int)
    if not is_exact or all(operand._is_constant() for operand in operands if type(operand) is TracedNumber):
        return operation(*map(_plain, operands))
    kind = float if float in kinds or operation is operator.truediv else int
    dtype = dtype_for(bool if kinds == {bool} and operation in _BITWISE else kind)
    tensors = [tensor_of(operand, dtype) for operand in operands]
    if operation in _DIVISIONS:
        check_elements(ZeroDivisionError, operation.__name__, "divisor", "other than 0", lambda n: n == 0, tensors[1])
    return TracedNumber(call(arithmetic, *tensors, operation=operation))


def _unary(operation: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda self: _computed(operation, self)


def _binary(operation: Callable[[Any, Any], Any], *, reflected: bool = False) -> Callable[..., Any]:
    def method(self: Any, other: Any) -> Any:
        if isinstance(other, Tensor):
            return NotImplemented
        return _computed(operation, other, self) if reflected else _computed(operation, self, other)

    return method


def _both(operation: Callable[[Any, Any], Any]) -> tuple[Callable[..., Any], Callable[..., Any]]:
    return _binary(operation), _binary(operation, reflected=True)


def _by_value(function: Callable[..., Any], *, reflected: bool = False) -> Callable[..., Any]:
    if reflected:
        return lambda self, other: function(other, self._value())
    return lambda self, *others: function(self._value(), *others)


class TracedNumber:
    """Passes for a bool, an int or a float, and promotes like one. A use that needs its value asks for the Tensor's.

    It leaves a compiled call as the Python number.
    """

    __slots__ = ("_number", "_tensor")

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor
        self._number: Any = None  # once it has been asked for; a cache may keep it as a key after the trace

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return _kind_of(self._tensor) if self._number is None else type(self._number)

    def _is_known(self) -> bool:
        return self._number is not None or tracing.known(self._tensor._stored()) is not None

    def _is_constant(self) -> bool:
        """Whether it is known, and nothing differentiates by it."""
        return self._number is not None or (self._is_known() and not tracing.is_taped(self._tensor._stored()))

    def _value(self) -> Any:
        if self._number is None:
            self._number = self._asked()
        return self._number

    def _asked(self) -> Any:
        scope = current()
        if not self._is_known() and scope.compiling and not scope.abstract and not isinstance(self, float):
            for guess in range(_GUESSES):  # a small count becomes a path of the program
                if self == guess:
                    return self.__class__(guess)
        return self._tensor._host("this use of a number that is `mutable` or depends on a Tensor").item()

    def _stored_as_(self, dtype: np.dtype | None) -> Any:
        """Its array, for an operation or a new Tensor."""
        default = np.dtype(np.float32) if isinstance(self, float) else self._tensor.dtype.dtype
        return _converted(self._tensor, default if dtype is None else dtype)._stored()

    def __bool__(self) -> bool:
        return bool(self._tensor if self._number is None else self._number)

    def __format__(self, spec: str = "") -> str:
        if self._is_known() or not is_printing(sys._getframe(1)):  # other text may be a name or a key
            return format(self._value(), spec)
        return self._tensor._text(lambda values: format(values.item(), spec))

    __repr__ = __str__ = __format__

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(self.__class__, name):
            raise AttributeError(f"'{self.__class__.__name__}' object has no attribute '{name}'")
        return getattr(self._value(), name)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self._value(), dtype)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        if function in (np.shape, np.ndim):
            return function(0)
        args, kwargs = jax.tree.map(_plain, (args, kwargs), is_leaf=lambda x: isinstance(x, (Tensor, *KINDS)))
        return function(*args, **kwargs)

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*map(_plain, operands), **options)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return self.__class__, (self._value(),)

    __add__, __radd__ = _both(operator.add)
    __sub__, __rsub__ = _both(operator.sub)
    __mul__, __rmul__ = _both(operator.mul)
    __truediv__, __rtruediv__ = _both(operator.truediv)
    __floordiv__, __rfloordiv__ = _both(operator.floordiv)
    __mod__, __rmod__ = _both(operator.mod)
    __pow__, __rpow__ = _both(operator.pow)
    __and__, __rand__ = _both(operator.and_)
    __or__, __ror__ = _both(operator.or_)
    __xor__, __rxor__ = _both(operator.xor)
    __lt__, __le__, __gt__, __ge__ = map(_binary, (operator.lt, operator.le, operator.gt, operator.ge))
    __eq__, __ne__ = _binary(operator.eq), _binary(operator.ne)
    __neg__, __pos__ = _unary(operator.neg), _unary(operator.pos)
    __abs__, __invert__ = _unary(operator.abs), _unary(operator.invert)
    __index__, __int__, __hash__ = _by_value(operator.index), _by_value(int), _by_value(hash)
    __float__, __complex__, __round__ = _by_value(float), _by_value(complex), _by_value(round)
    __trunc__, __floor__, __ceil__ = _by_value(math.trunc), _by_value(math.floor), _by_value(math.ceil)
    __lshift__, __rshift__, __divmod__ = _by_value(operator.lshift), _by_value(operator.rshift), _by_value(divmod)
    __rlshift__, __rrshift__ = _by_value(operator.lshift, reflected=True), _by_value(operator.rshift, reflected=True)
    __rdivmod__ = _by_value(divmod, reflected=True)


def _number_from(leaf: Any) -> Any:
    if not isinstance(leaf, Tensor) or leaf.shape:  # it has gone to plain JAX, or `vmap` has stacked many
        return leaf
    is_unknown = isinstance(tracing.known(leaf._stored()), jax.core.ShapedArray | jax.ShapeDtypeStruct | None)
    return TracedNumber(leaf) if is_unknown else leaf.item()


jax.tree_util.register_pytree_node(
    TracedNumber, lambda n: ((n._tensor,), None), lambda _, leaves: _number_from(*leaves)
)


def is_traced(value: Any) -> bool:
    """Whether `value` is a number or a one-element Tensor that is not known yet."""
    if type(value) is TracedNumber:
        return not value._is_known()
    return isinstance(value, Tensor) and value.size == 1 and tracing.known(value._stored()) is None


def scalar(value: Any, kind: type) -> Any:
    """The truth of `value`, or `value` as an index: a Python number, or a traced one."""
    if not is_traced(value):
        return bool(value) if kind is bool else operator.index(value)
    tensor = value._tensor if type(value) is TracedNumber else value
    if kind is int and tensor.dtype.dtype.kind not in "biu":
        return operator.index(value)  # which raises
    return TracedNumber(call(shape.reshape, _converted(tensor, dtype_for(kind)), shape=()))
