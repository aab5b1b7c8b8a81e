"""MindSpore requires NumPy 1 and JAX requires NumPy 2, so MindSpore's programs use names that are gone.

Only other spellings of things that NumPy still has are restored, and only where they would otherwise raise.
"""

import contextlib
import functools
import json
import math
from collections.abc import Iterator
from typing import Any

import numpy as np


def _asfarray(a: Any, dtype: Any = float) -> np.ndarray:
    return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else float)


def _in1d(ar1: Any, ar2: Any, *args: Any, **kwargs: Any) -> np.ndarray:
    return np.isin(ar1, ar2, *args, **kwargs).ravel()


_ELSEWHERE: dict[str, Any] = {
    **{kind.__name__: kind for kind in (complex, float, int, object, str)},
    **{name: getattr(np.exceptions, name) for name in ("AxisError", "ComplexWarning", "VisibleDeprecationWarning")},
    "NINF": -math.inf,
    "asfarray": _asfarray,
    "in1d": _in1d,
    "math": math,
    "unicode": str,
}
_RENAMED = {
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), "inf"),
    **dict.fromkeys(("NaN", "NAN"), "nan"),
    **dict.fromkeys(("complex_", "cfloat"), "complex128"),
    "alltrue": "all",
    "bool8": "bool_",
    "cumproduct": "cumprod",
    "float_": "float64",
    "int0": "intp",
    "longfloat": "longdouble",
    "mat": "asmatrix",
    "product": "prod",
    "round_": "round",
    "row_stack": "vstack",
    "sometrue": "any",
    "string_": "bytes_",
    "trapz": "trapezoid",
    "unicode_": "str_",
}
_ERRORS_AFTER_2_2 = (  # of things that cannot be restored from outside
    "'numpy.ndarray' object has no attribute 'tostring'",
    "The binary mode of fromstring is removed",
    "fromstring() requires a non-empty 'sep' argument",
    "only 0-dimensional arrays can be converted to Python scalars",
    "reshape() got an unexpected keyword argument 'newshape'",
)


@functools.cache
def let_json_write_floats() -> None:
    """Let `json` write NumPy's narrow floats, where it would raise.

    `total = 0.0; total += loss.asnumpy()` gives a float64 in NumPy 1, which `json` takes, but a float32 in NumPy 2.
    """
    refuse = json.JSONEncoder.default

    def default(encoder: json.JSONEncoder, o: Any) -> Any:
        return float(o) if isinstance(o, np.float16 | np.float32) else refuse(encoder, o)

    json.JSONEncoder.default = default  # type: ignore[method-assign, assignment]


@functools.cache
def restore_aliases() -> None:
    """Let `np.float_`, `np.int`, `np.Inf` and their like be looked up. `dir(np)` and `import *` stay as they are."""
    refuse = vars(np)["__getattr__"]

    def look_up(name: str) -> Any:
        if name in _RENAMED:
            return getattr(np, _RENAMED[name])
        return _ELSEWHERE[name] if name in _ELSEWHERE else refuse(name)

    def get(archive: Any, key: str, default: Any = None) -> Any:
        return archive[key] if key in archive else default  # noqa: SIM401

    vars(np)["__getattr__"] = look_up
    vars(np.lib).setdefault("pad", np.pad)
    np.lib.npyio.NpzFile.get = get  # type: ignore[method-assign]  # NumPy 2 takes no keywords here


@contextlib.contextmanager
def advising_on_removals() -> Iterator[None]:
    """Say which NumPy to install, if the program stops on something that NumPy 2.2 still allows."""
    try:
        yield
    except Exception as error:
        if np.lib.NumpyVersion(np.__version__) >= "2.3.0" and any(text in str(error) for text in _ERRORS_AFTER_2_2):
            error.add_note("Programs for MindSpore may need an older NumPy here. Try: pip install 'numpy>=2.1,<2.3'")
        raise
