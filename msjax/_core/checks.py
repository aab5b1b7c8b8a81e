"""Checks of the values in Tensors. They raise at once where those are known, and otherwise through the fault flag."""

from collections.abc import Callable
from types import CodeType
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.export import is_symbolic_dim

from msjax._backend import tracing
from msjax._backend.eager import deferring
from msjax._core import faults
from msjax._core.arguments import reject
from msjax._core.dispatch import call
from msjax._core.scope import current
from msjax._core.tensor import Tensor, wrap
from msjax._support import errors

Test = Callable[..., Any]

_tests: dict[CodeType, Test] = {}  # a lambda is a new function each time, and a kernel's settings have to repeat
_INT32 = range(-(2**31), 2**31)


def check_elements(
    kind: type[Exception], owner: str, name: str, expected: str, is_wrong: Test, first: Tensor, *others: Tensor | int
) -> None:
    """Raise `kind` if `is_wrong`, of NumPy's or of JAX's arrays, is true anywhere.

    If it has the shape of the `first` Tensor, the error shows an offending element. JAX's own transforms can carry no
    flag, so under them nothing is checked. An eager step waits for the values only if `is_wrong` is a closure.
    """
    scope, operands = current(), (first, *others)
    stored = [each._stored(scope) if isinstance(each, Tensor) else each for each in operands]
    known = [each if type(each) is int else tracing.known(each) for each in stored]
    is_kernel = getattr(is_wrong, "__closure__", ()) is None
    is_known = all(each is not None for each in known)
    if is_known and not (is_kernel and scope.carries_faults and any(map(_would_wait_for, known))):
        if not deferring.is_on() or any(map(_would_wait_for, known)):
            first._known()  # it raises what has been found before, and for a Tensor without values
        values = [each if type(each) is int else np.asarray(each) for each in known]
        if (wrong := np.asarray(is_wrong(*values))).any():
            faults.raise_pending()
            culprit = np.asarray(values[0])[wrong].flat[0].item() if wrong.shape == first.shape else first
            reject(kind, owner, name, expected, culprit)
    elif scope.carries_faults:
        fault = faults.Fault(kind, f"For '{owner}', '{name}' must be {expected}", errors.caller_line())
        flag, number = scope.read(faults.FLAG), faults.number_of(fault)
        constants = [each if type(each) is int else wrap(tracing.constant(each)) for each in stored]
        if is_kernel:
            test = _tests.setdefault(is_wrong.__code__, is_wrong)
            flag = call(flagged, wrap(flag), number, *constants, is_wrong=test)._array
        else:
            with scope.wide():
                arrays = [each._read() if isinstance(each, Tensor) else each for each in constants]
                flag = flagged(tracing.for_jax(flag), number, *arrays, is_wrong=is_wrong)
        scope.write(faults.FLAG, flag)


def _would_wait_for(known: Any) -> bool:
    return type(known) is not int and deferring.would_wait_for(known)


def flagged(flag: jax.Array, number: Any, *arrays: Any, is_wrong: Test) -> jax.Array:
    """`flag`, or if that is clear and some element is wrong, the flag of the fault with this `number`."""
    wrong, values = jnp.asarray(is_wrong(*arrays)), arrays[0]
    how, shown = faults.NO_VALUE, jnp.int32(0)
    if wrong.shape == values.shape and jnp.issubdtype(values.dtype, jnp.floating):
        how, shown = faults.FLOAT, jnp.max(values.astype(np.float32), where=wrong, initial=-np.inf).view(np.int32)
    elif wrong.shape == values.shape and not jnp.iscomplexobj(values):
        fitted = values.clip(_INT32[0], _INT32[-1]) if values.dtype == np.int64 else values
        how, shown = faults.INTEGER, jnp.max(fitted.astype(np.int32), where=wrong, initial=_INT32[0])
    return jnp.where((flag[0] == 0) & wrong.any(), jnp.stack([jnp.int32(number + how), shown]), flag)


def is_outside(indices: Any, low: int, high: int) -> Any:
    """Where `indices` lie outside [low, high), which may be wider than their dtype."""
    if indices.dtype.kind not in "iu":
        return (indices < low) | (indices >= high)
    limits = np.iinfo(indices.dtype)
    return (indices < max(low, limits.min)) | (indices > max(min(high - 1, limits.max), limits.min)) | (high <= low)


def check_indices(
    owner: str, name: str, indices: Tensor, low: int, high: int, kind: type[Exception], ignored: int | None = None
) -> None:
    """Raise `kind` if an index other than `ignored` lies outside [low, high)."""
    if is_symbolic_dim(high):  # in an export, which checks no values
        return
    expected, bounds = f"in [{low}, {high})", (int(low), int(high), *(() if ignored is None else (int(ignored),)))
    if indices.dtype.dtype.kind == "i" and all(bound in _INT32 for bound in bounds):
        check_elements(kind, owner, name, expected, _is_stray, indices, *bounds)
        return

    def is_wrong(values: Any) -> Any:
        outside = is_outside(values, low, high)
        return outside if ignored is None else outside & (values.astype(np.int64) != ignored)

    check_elements(kind, owner, name, expected, is_wrong, indices)


def _is_stray(indices: Any, low: Any, high: Any, ignored: Any = None) -> Any:
    outside = (indices < low) | (indices >= high)
    return outside if ignored is None else outside & (indices != ignored)
