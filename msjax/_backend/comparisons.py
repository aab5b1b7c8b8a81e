"""Hearing of the comparisons between symbolic sizes that JAX cannot decide.

JAX takes an equality that it cannot prove for false, and every symbolic size for true, and has no hook for either. A
branch on a size would go unseen, so the operators of its class of sizes are replaced for as long as somebody listens.
"""

import contextlib
import numbers
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import jax.numpy as jnp
from jax import export
from jax.errors import InconclusiveDimensionOperation

_Size: Any = type(export.symbolic_shape("size")[0])
_EQUAL, _AT_LEAST, _POWER, _HASH = _Size.__eq__, _Size.__ge__, _Size.__pow__, _Size.__hash__
_LIBRARIES = frozenset({"collections", "functools", "jax", "jaxlib", "msjax", "numpy", "weakref"})
_lock = threading.RLock()


class Listener(Protocol):
    """Its methods are told whether the comparison stands in the user's code."""

    def found_unequal(self, difference: Any, by_user: bool) -> None:
        """Two sizes have been taken for unequal, though their `difference` may be 0."""

    def is_not_negative(self, size: Any, by_user: bool) -> bool:
        """The answer to go on with, where it may be either."""


def _caller() -> str:
    """The name of the module in which the comparison stands."""
    frame: Any = sys._getframe(1)
    while frame.f_globals is globals():
        frame = frame.f_back
    return str(frame.f_globals.get("__name__"))


def _is_users_turn() -> bool:
    return _caller().partition(".")[0] not in _LIBRARIES


def _decided(size: Any) -> bool | None:
    """Whether `size` is at least 0, if JAX can tell."""
    try:
        return bool(_AT_LEAST(size, 0) if isinstance(size, _Size) else size >= 0)
    except InconclusiveDimensionOperation:
        return None


def _operators(scope: export.SymbolicScope, listener: Listener) -> dict[str, Callable[..., Any]]:
    def is_heard(size: Any, other: Any) -> bool:
        is_size = isinstance(other, numbers.Integral) or getattr(other, "scope", None) is scope
        return size.scope is scope and is_size and not _caller().startswith(_Size.__module__)  # not its own algebra

    def equal(size: Any, other: Any) -> bool:
        if (answer := _EQUAL(size, other)) or not is_heard(size, other):
            return answer
        difference = size - other
        if isinstance(difference, _Size) and not (_decided(difference - 1) or _decided(-difference - 1)):
            listener.found_unequal(difference, _is_users_turn())
        return False

    def ordering(original: Callable[..., bool], sign: int, margin: int) -> Callable[[Any, Any], bool]:
        def compare(size: Any, other: Any) -> bool:
            try:
                return original(size, other)
            except InconclusiveDimensionOperation:
                if not is_heard(size, other):
                    raise
            return listener.is_not_negative(sign * (size - other) - margin, _is_users_turn())

        return compare

    def hashed(size: Any) -> int:
        if size.scope is scope and _is_users_turn():  # looking it up in a set or a dict compares it with all keys
            listener.found_unequal(size, True)
        return _HASH(size)

    def power(size: Any, exponent: Any, modulo: Any = None) -> Any:
        return jnp.power(size, exponent) if isinstance(exponent, float) else _POWER(size, exponent, modulo)

    orders = {"__ge__": (1, 0), "__gt__": (1, 1), "__le__": (-1, 0), "__lt__": (-1, 1)}
    return {
        **{name: ordering(getattr(_Size, name), *how) for name, how in orders.items()},
        "__eq__": equal,
        "__ne__": lambda size, other: not equal(size, other),
        "__bool__": lambda size: not equal(size, 0),
        "__hash__": hashed,
        "__pow__": power,
    }


@contextlib.contextmanager
def listening(scope: export.SymbolicScope, listener: Listener) -> Iterator[None]:
    """Tell `listener` of the sizes of `scope`. Those of other scopes compare as ever."""
    with _lock:
        operators = _operators(scope, listener)
        before = {name: vars(_Size).get(name) for name in operators}
        try:
            for name, operator in operators.items():
                setattr(_Size, name, operator)
            yield
        finally:
            for name, operator in before.items():
                if operator is None:
                    delattr(_Size, name)
                else:
                    setattr(_Size, name, operator)
