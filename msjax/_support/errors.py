"""Errors that say where a model went wrong, without the frames of the machinery in between."""

import inspect
import itertools
import os
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType, TracebackType
from typing import Any, TypeVar

import jax

E = TypeVar("E", bound=BaseException)

LIBRARIES = tuple(f"{folder}{os.sep}" for folder in (Path(__file__).parents[1], Path(jax.__file__).parent))

_OPERATIONS = tuple(LIBRARIES[0] + folder for folder in ("ops", "mint", "nn", "numpy", "scipy", "_methods"))

LEAK_MESSAGE = (
    "This Tensor was computed inside jit, vmap or a JAX transform and was kept after it ended, for example in a "
    "list or a global. Return it from the function, or assign it to a Parameter or to an attribute of a Cell."
)


class CompileWarning(RuntimeWarning):
    """Code that should compile runs eagerly instead, or compiles again and again.

    Examples:
        >>> import warnings
        >>> with warnings.catch_warnings(record=True, action="always") as caught:
        ...     _ = ms.jit(lambda x: x.item())(ops.ones(1))
        >>> caught[0].category.__name__
        'CompileWarning'
    """


class Uncompilable(BaseException):
    """Abandons a trace so that the code can run eagerly. Users' `except Exception` must not swallow it."""


def raised_in_jax(error: BaseException) -> bool:
    """Whether JAX's own code raised `error`."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return bool(frames) and frames[-1].f_code.co_filename.startswith(LIBRARIES[1])


def user_line(error: BaseException) -> tuple[str, int] | None:
    """The file and line of the innermost frame of `error` that is neither msjax's nor JAX's."""
    return _first_outside(reversed(list(traceback.walk_tb(error.__traceback__))))


def caller_line() -> tuple[str, int]:
    """The file and line from which the user's code called msjax."""
    return _first_outside(traceback.walk_stack(inspect.currentframe())) or ("<unknown>", 0)


def is_within_operation() -> bool:
    """Whether the user's code has called an operation or a layer, and not just asked a Tensor for its values."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(inspect.currentframe()))
    within = itertools.takewhile(lambda file: file.startswith(LIBRARIES), files)
    return any(file.startswith(_OPERATIONS) for file in within)


def _first_outside(frames: Iterable[tuple[FrameType, int]]) -> tuple[str, int] | None:
    places = ((frame.f_code.co_filename, line) for frame, line in frames)
    return next((place for place in places if not place[0].startswith(LIBRARIES)), None)


def explained(kind: type[E], message: str) -> E:
    """An error whose message says it all: Cells add their path to it, and `shorten` hides library frames."""
    error = kind(message)
    vars(error)["_msjax_reason"] = message
    return error


def is_explained(error: BaseException) -> bool:
    """Whether `explained` made `error`."""
    return "_msjax_reason" in vars(error)


def add_cell(error: BaseException, cell: Any) -> None:
    """Tell an `explained` error that it is passing through `cell`, innermost Cell first."""
    if not is_explained(error):
        return
    fields = vars(error)
    culprit = fields.setdefault("_msjax_cell", cell)
    path = next((name for name, member in cell.cells_and_names() if member is culprit), None)
    if path is not None:
        where = f"{type(cell).__name__}.{path} ({type(culprit).__name__})" if path else type(cell).__name__
        error.args = (f"In {where}: {fields['_msjax_reason']}",)


def shorten(error: BaseException) -> None:
    """Leave only the user's frames in the traceback of an `explained` error."""
    if not is_explained(error):
        return
    entries, entry, kept = [], error.__traceback__, None
    while entry is not None:
        entries.append(entry)
        entry = entry.tb_next
    for entry in reversed(entries):
        if not entry.tb_frame.f_code.co_filename.startswith(LIBRARIES):
            kept = TracebackType(kept, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    error.__traceback__ = kept
    vars(error).pop("__notes__", None)  # JAX's remark on its own filtering


class FormatError(ValueError):
    """The bytes are not a whole file of their format. The message completes "Cannot load the file: "."""
