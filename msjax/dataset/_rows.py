"""Rows: making them from what users' code returns, and stacking and padding them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core.arguments import check_type, reject

Row = tuple[Any, ...]  # an array, or a dict, for each column


def as_cell(value: Any) -> Any:
    """One column's value, as an array of its own: users' code may reuse its buffers, or write to ours."""
    if isinstance(value, dict):
        return dict(value)
    array = np.array(value)
    if array.dtype == object:
        raise TypeError(f"A column holds numbers, strings or a dict, but got {value!r:.200}.")
    return array


def check_width(row: Row, columns: Sequence[str]) -> Row:
    """`row`, which must have a value for each column."""
    if len(row) != len(columns):
        raise ValueError(f"It gave {len(row)} values, but the columns are {list(columns)}.")
    return row


def as_names(owner: str, name: str, value: Any) -> list[str]:
    """`None`, a column's name or several distinct ones, as a list."""
    if value is None:
        return []
    names = [value] if isinstance(value, str) else list(check_type(owner, name, value, str, list, tuple))
    if len({check_type(owner, name, item, str) for item in names}) != len(names):
        reject(ValueError, owner, name, "distinct names", value)
    return names


def places_of(owner: str, name: str, names: Sequence[str], columns: Sequence[str]) -> list[int]:
    """The position of each of `names` among `columns`."""
    if any(item not in columns for item in names):
        reject(RuntimeError, owner, name, f"among the columns {list(columns)}", names)
    return [columns.index(item) for item in names]


def stack(column: str, cells: Sequence[Any]) -> Any:
    """The cells of one column along a new first axis."""
    if isinstance(cells[0], dict):
        return {key: stack(f"{column}.{key}", [cell[key] for cell in cells]) for key in cells[0]}
    shapes = list(dict.fromkeys(map(np.shape, cells)))
    if len(shapes) > 1:
        raise ValueError(f"Cannot batch the column '{column}': its rows have the shapes {shapes[0]} and {shapes[1]}.")
    return np.array(cells)


def pad_to(array: np.ndarray, shape: Sequence[int], value: Any) -> np.ndarray:
    """`array`, cut or padded at the end of each axis. The default `value` is 0, or the empty string."""
    if len(shape) != array.ndim:
        raise ValueError(f"Cannot pad an array of shape {array.shape} to the shape {tuple(shape)}.")
    dtype = np.result_type(array, np.array(value)) if isinstance(value, str | bytes) else array.dtype
    padded = np.zeros(shape, dtype) if value is None else np.full(shape, value, dtype)
    common = tuple(slice(min(pair)) for pair in zip(shape, array.shape, strict=True))
    padded[common] = array[common]
    return padded


def pad_alike(cells: Sequence[np.ndarray], shape: Sequence[int | None] | None, value: Any) -> list[np.ndarray]:
    """The cells padded to `shape`, where `None` or -1 stands for the largest size among them."""
    largest = np.max([cell.shape for cell in cells], axis=0).tolist()
    if shape is not None and len(shape) != len(largest):
        raise ValueError(f"'pad_info' has the shape {shape} for a column of rank {len(largest)}.")
    sizes = [size if size and size > 0 else most for size, most in zip(shape or largest, largest, strict=True)]
    return [pad_to(cell, sizes, value) for cell in cells]
