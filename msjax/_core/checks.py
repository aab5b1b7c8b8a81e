"""Checks of the values in Tensors. They raise at once where those are known, and otherwise through the fault flag."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from msjax._backend import tracing
from msjax._core import faults
from msjax._core.arguments import reject
from msjax._core.scope import current
from msjax._core.tensor import Tensor
from msjax._support import errors


def check_elements(
    kind: type[Exception], owner: str, name: str, expected: str, is_wrong: Callable[..., Any], *tensors: Tensor
) -> None:
    """Raise `kind` if `is_wrong`, of NumPy's or of JAX's arrays, is true anywhere.

    If it has the shape of the first Tensor, the error shows an offending element. JAX's own transforms can carry no
    flag, so under them nothing is checked.
    """
    known = [tensor._known() for tensor in tensors]
    scope = current()
    if not any(values is None for values in known):
        wrong, first = np.asarray(is_wrong(*known)), np.asarray(known[0])
        if wrong.any():
            reject(
                kind, owner, name, expected, first[wrong].flat[0].item() if wrong.shape == first.shape else tensors[0]
            )
    elif scope.carries_faults:
        with scope.wide():
            arrays = [tracing.constant(tensor._read()) for tensor in tensors]
            found = jnp.asarray(is_wrong(*arrays))
            culprit = _culprit_type(found, arrays[0])
            fault = faults.Fault(kind, f"For '{owner}', '{name}' must be {expected}", culprit, errors.caller_line())
            flag = _flagged(faults.FLAG._read(), faults.number_of(fault), found, arrays[0], culprit)
        scope.write(faults.FLAG, flag)


def _culprit_type(wrong: Any, values: jax.Array) -> type[np.generic] | None:
    if wrong.shape != values.shape or jnp.iscomplexobj(values):
        return None
    return np.float32 if jnp.issubdtype(values.dtype, jnp.floating) else np.int32


def _flagged(flag: jax.Array, number: int, wrong: Any, values: jax.Array, culprit: Any) -> jax.Array:
    shown = jnp.int32(0)
    if culprit is np.float32:
        shown = jnp.max(values.astype(culprit), where=wrong, initial=-np.inf).view(np.int32)
    elif culprit is np.int32:
        limits = np.iinfo(np.int32)
        fitted = values.clip(limits.min, limits.max) if values.dtype == np.int64 else values
        shown = jnp.max(fitted.astype(culprit), where=wrong, initial=limits.min)
    return jnp.where((flag[0] == 0) & wrong.any(), jnp.stack([jnp.int32(number), shown]), flag)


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

    def is_wrong(values: Any) -> Any:
        outside = is_outside(values, low, high)
        return outside if ignored is None else outside & (values.astype(np.int64) != ignored)

    check_elements(kind, owner, name, f"in [{low}, {high})", is_wrong, indices)
