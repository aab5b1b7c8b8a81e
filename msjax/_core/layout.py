"""Where a view's elements would lie in MindSpore's memory, which decides whether reshaping it copies."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from msjax._kernels import diagonal, indexing, shape


class Step(NamedTuple):
    """One call of a kernel that selects or rearranges the elements of its first operand."""

    kernel: Callable[..., Any]
    operands: tuple[Any, ...]
    settings: dict[str, Any]
    shape: tuple[int, ...]  # of the result
    piece: int | None = None  # which result, if there are several


_ORIGIN = np.empty(1, np.uint8)


def _window(cells: np.ndarray, step: Step) -> np.ndarray:
    starts, settings = iter(step.operands[0]), step.settings
    corner = [0 if span == size else next(starts) for span, size in zip(settings["spans"], cells.shape, strict=True)]
    window: list[Any] = [slice(start, start + span) for start, span in zip(corner, settings["spans"], strict=True)]
    strided: list[Any] = [slice(None, None, stride) for stride in settings["steps"]]
    return _regrouped(cells[*window, ...][*strided, ...], step)


def _piece(cells: np.ndarray, step: Step) -> np.ndarray:
    axis = step.settings["axis"]
    sizes = step.settings.get("sizes") or (1,) * cells.shape[axis]
    start = sum(sizes[: step.piece])
    return _regrouped(cells[*[slice(None)] * axis, start : start + sizes[step.piece]], step)


def _regrouped(cells: np.ndarray, step: Step) -> np.ndarray:
    return np.reshape(cells, step.shape, copy=False)


_RULES: dict[Callable[..., Any], Callable[[np.ndarray, Step], np.ndarray]] = {
    indexing.get_window: _window,
    shape.reinterpret: lambda cells, step: _cells(step.shape, ()),
    shape.split: _piece,
    shape.unstack: _piece,
    shape.transpose: lambda cells, step: cells.transpose(step.settings["axes"]),
    shape.swapaxes: lambda cells, step: cells.swapaxes(*step.settings.values()) if cells.ndim else cells,
    shape.moveaxis: lambda cells, step: np.moveaxis(cells, **step.settings),
    shape.broadcast_to: lambda cells, step: np.broadcast_to(cells, step.shape),
    diagonal.diagonal: lambda cells, step: cells.diagonal(step.settings["offset"], *step.settings["axes"]),
}


def _cells(base: tuple[int, ...], steps: Iterable[Step]) -> np.ndarray:
    """A NumPy array of bytes with the view's strides. It has no memory behind it, and must never be read."""
    strides = np.cumprod((1, *base[:0:-1]))[::-1][: len(base)]
    cells = np.lib.stride_tricks.as_strided(_ORIGIN, base, strides.tolist(), writeable=False)
    for step in steps:
        cells = _RULES.get(step.kernel, _regrouped)(cells, step)
    return cells


def is_strided(base: tuple[int, ...], steps: Iterable[Step]) -> bool:
    """Whether strides can describe the result of `steps`. If not, the last of them has to copy."""
    try:
        _cells(base, steps)
    except ValueError:
        return False
    return True


def offset_and_strides(base: tuple[int, ...], steps: Iterable[Step]) -> tuple[int, tuple[int, ...]]:
    """Where the first element lies in the base, and how far a step along each axis moves there."""
    cells = _cells(base, steps)
    return cells.ctypes.data - _ORIGIN.ctypes.data, cells.strides
