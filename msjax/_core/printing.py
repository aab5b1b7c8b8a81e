"""Tensors as text, laid out as MindSpore lays them out."""

from collections.abc import Callable
from typing import Any

import numpy as np

from msjax._core import dtypes

_EDGE = 3  # items shown at each end of a shortened dimension
_LONGEST_VECTOR = 999  # a 1-d Tensor is shown whole up to this length


def summary(array: Any) -> str:
    """An array's type in short, such as `Float32[2, 3]`."""
    return f"{dtypes.as_type(array.dtype)}{list(array.shape)}"


def formatted(values: np.ndarray, spec: str) -> str:
    """What `format` gives: NumPy's text, or with a spec that of the only element."""
    if not spec:
        return str(values)
    if values.size != 1:
        raise TypeError(f"The format {spec!r} needs a Tensor with one element, but the shape is {values.shape}.")
    return format(values.item(), spec)


def describe(shape: tuple[int, ...], dtype: dtypes.Type, values: np.ndarray | None) -> str:
    """What `repr` gives. Without `values` it says that they are unknown."""
    if values is None:
        text = "<unknown>"
    elif not shape:
        text = _plain(values.item())
    else:
        text = _nested(values, _cell_writer(values), 1) if values.size else ""
    separator = "\n" if len(shape) > 1 else " "
    return f"Tensor(shape={list(shape)}, dtype={dtype}, value={separator}{text})"


def _plain(number: complex) -> str:
    if isinstance(number, complex):
        return f"{number.real:g}{number.imag:+g}j"
    return f"{number:g}" if isinstance(number, float) else str(number)


def _cell_writer(values: np.ndarray) -> Callable[[Any], str]:
    """A function that writes one element, in the width that all shown elements share."""
    if values.dtype.kind == "f":
        return ("{:11.4e}" if values.dtype == np.float16 else "{:15.8e}").format
    if values.dtype.kind == "c":
        return _plain
    shown = values
    for axis, size in enumerate(values.shape):
        if _is_shortened(size, values.ndim):
            shown = shown.take([*range(_EDGE), *range(-_EDGE, 0)], axis)
    width = 5 if values.dtype.kind == "b" else max(len(_plain(item)) for item in shown.ravel().tolist())
    return lambda item: _plain(item).rjust(width)


def _is_shortened(size: int, ndim: int) -> bool:
    return size > (_LONGEST_VECTOR if ndim == 1 else 2 * _EDGE)


def _nested(values: np.ndarray, write: Callable[[Any], str], depth: int) -> str:
    ndim = values.ndim + depth - 1
    parts = [values[:_EDGE], values[-_EDGE:]] if _is_shortened(len(values), ndim) else [values]
    if values.ndim > 1:
        newline = "\n" + " " * depth
        blocks = [f",{newline}".join(_nested(row, write, depth + 1) for row in part) for part in parts]
        return "[" + f",{newline}...{newline}".join(blocks) + "]"
    per_line = 24 if values.dtype.kind in "iu" else 12
    runs = []
    for part in parts:
        cells = list(map(write, part.tolist()))
        runs.append(", \n ".join(", ".join(cells[i : i + per_line]) for i in range(0, len(cells), per_line)))
    return "[" + " ... ".join(runs) + "]"
