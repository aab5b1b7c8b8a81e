"""MindSpore's rules for the dtype of a result."""

import functools
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

from msjax._core import dtypes
from msjax._kernels.spec import Promote

Kind = np.dtype | type
"""What promotion knows of an operand: an array's dtype, or the type of a Python number."""

DEFAULTS: dict[type, np.dtype] = {
    bool: dtypes.bool_.dtype,
    int: dtypes.int64.dtype,
    float: dtypes.float32.dtype,
    complex: dtypes.complex128.dtype,
}


def result_type(kinds: Sequence[Kind], rule: Promote = Promote.COMMON) -> np.dtype:
    """The dtype that operands of these kinds are brought to."""
    arrays = list(dict.fromkeys(kind for kind in kinds if isinstance(kind, np.dtype)))
    numbers = [kind for kind in kinds if isinstance(kind, type)]
    if rule is Promote.SAME and len(arrays) > 1:
        names = " and ".join(str(dtypes.as_type(dtype)) for dtype in arrays)
        raise TypeError(f"the inputs must have one dtype, but got {names}. Convert them with astype()")
    result = functools.reduce(_with_array, arrays or [DEFAULTS[number] for number in numbers])
    result = functools.reduce(_with_number, numbers, result)
    return dtypes.float32.dtype if rule is Promote.FLOAT and not dtypes.is_inexact(result) else result


def decided_by_axes(x: jax.Array, y: jax.Array, common: np.dtype) -> tuple[np.dtype, np.dtype]:
    """The dtype that a product or quotient is computed in, and that of its result.

    A 0-d operand does not widen one that has axes, if both hold integers or both real floats. Its value is still not
    rounded to half precision, where a loss scale would be infinite.
    """
    if bool(x.ndim) != bool(y.ndim):
        leading = np.dtype((x if x.ndim else y).dtype)
        if all(jnp.issubdtype(dtype, jnp.integer) for dtype in (leading, common)):
            return common, leading
        if leading != common and all(jnp.issubdtype(dtype, jnp.floating) for dtype in (leading, common)):
            return dtypes.float32.dtype, leading
    return common, common


def _with_array(a: np.dtype, b: np.dtype) -> np.dtype:
    with jax.enable_x64(True), jax.numpy_dtype_promotion("standard"):
        result = np.dtype(jnp.promote_types(a, b))
    if dtypes.is_inexact(result) and not (dtypes.is_inexact(a) or dtypes.is_inexact(b)):
        raise TypeError(f"no integer dtype holds both {dtypes.as_type(a)} and {dtypes.as_type(b)}")
    return result


def _with_number(dtype: np.dtype, number: type) -> np.dtype:
    if number is complex:
        return _with_array(dtype, dtypes.complex64.dtype)
    if (number is float and not dtypes.is_inexact(dtype)) or dtype.kind == "b":
        return DEFAULTS[number]
    return dtype
