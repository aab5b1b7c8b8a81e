"""MindSpore requires NumPy 1 and JAX requires NumPy 2, so MindSpore's programs use names that are gone.

Only second names of things that NumPy still has are restored, and only where the lookup would otherwise raise.
"""

import functools
from typing import Any

import numpy as np

_BUILTINS = {"complex": complex, "float": float, "int": int, "object": object, "str": str, "unicode": str}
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


@functools.cache
def restore_aliases() -> None:
    """Let `np.float_`, `np.int`, `np.Inf` and their like be looked up. `dir(np)` and `import *` stay as they are."""
    refuse = vars(np)["__getattr__"]

    def look_up(name: str) -> Any:
        if name in _RENAMED:
            return getattr(np, _RENAMED[name])
        return _BUILTINS[name] if name in _BUILTINS else refuse(name)

    vars(np)["__getattr__"] = look_up
