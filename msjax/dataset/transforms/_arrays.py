"""Transforms of any array."""

import enum
import operator as operators
from collections.abc import Sequence
from typing import Any

import numpy as np

from msjax._core import dtypes
from msjax._core.arguments import check_float, check_int, check_type, reject
from msjax.dataset._rows import pad_to
from msjax.dataset.transforms._base import TensorOperation


class Relational(enum.IntEnum):
    """The comparisons of `Mask`."""

    EQ, NE, GT, GE, LT, LE = range(6)


class TypeCast(TensorOperation):
    """Converts to a MindSpore or NumPy dtype.

    Examples:
        >>> ms.dataset.transforms.TypeCast(ms.int32)(np.float32([1.5, 2.0]))
        array([1, 2], dtype=int32)
    """

    def __init__(self, data_type: Any) -> None:
        self.data_type = dtypes.as_type(data_type).dtype

    def _apply(self, array: np.ndarray) -> np.ndarray:
        return array.astype(self.data_type)


class OneHot(TensorOperation):
    """Turns a label, or a vector or column of them, into one-hot rows. With smoothing they are Float64."""

    def __init__(self, num_classes: int, smoothing_rate: float = 0.0) -> None:
        self.num_classes = check_int("OneHot", "num_classes", num_classes, 1)
        self.smoothing_rate = check_float("OneHot", "smoothing_rate", smoothing_rate, "[0, 1]")

    def _apply(self, labels: np.ndarray) -> np.ndarray:
        if labels.dtype.kind not in "iu" or ((labels >= self.num_classes) | (labels < -self.num_classes)).any():
            reject(RuntimeError, "OneHot", "input", f"integers below {self.num_classes}", labels)
        rows = labels.squeeze()[..., None].astype(np.int64) % self.num_classes == np.arange(self.num_classes)
        if self.smoothing_rate:
            return rows * (1 - self.smoothing_rate) + self.smoothing_rate / self.num_classes
        return rows.astype(labels.dtype)


class Duplicate(TensorOperation):
    """Makes two columns of one."""

    def _apply(self, array: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return array, array.copy()


class Fill(TensorOperation):
    """Replaces every element by `fill_value`."""

    def __init__(self, fill_value: Any) -> None:
        self.fill_value = check_type("Fill", "fill_value", fill_value, str, bytes, int, float)

    def _apply(self, array: np.ndarray) -> np.ndarray:
        return np.full(array.shape, self.fill_value, None if array.dtype.kind in "SU" else array.dtype)


class PadEnd(TensorOperation):
    """Cuts or pads the end of each axis to `pad_shape`, in which `None` keeps a size."""

    def __init__(self, pad_shape: Sequence[int | None], pad_value: Any = None) -> None:
        sizes = check_type("PadEnd", "pad_shape", pad_shape, list, tuple)
        self.pad_shape = [size if size is None else check_int("PadEnd", "pad_shape", size, 1) for size in sizes]
        self.pad_value = pad_value

    def _apply(self, array: np.ndarray) -> np.ndarray:
        if array.ndim != len(self.pad_shape):
            reject(RuntimeError, "PadEnd", "pad_shape", f"of the rank of the shape {array.shape}", self.pad_shape)
        return pad_to(array, [new or old for new, old in zip(self.pad_shape, array.shape, strict=True)], self.pad_value)


class Concatenate(TensorOperation):
    """Joins vectors, between `prepend` and `append`."""

    def __init__(self, axis: int = 0, prepend: np.ndarray | None = None, append: np.ndarray | None = None) -> None:
        if check_int("Concatenate", "axis", axis) not in (0, -1):
            reject(ValueError, "Concatenate", "axis", "0 or -1", axis)
        self.prepend, self.append = prepend, append

    def _apply(self, *vectors: np.ndarray) -> np.ndarray:
        if any(vector.ndim != 1 for vector in vectors):
            reject(RuntimeError, "Concatenate", "input", "vectors", [vector.shape for vector in vectors])
        return np.concatenate([part for part in (self.prepend, *vectors, self.append) if part is not None])


class Mask(TensorOperation):
    """Compares each element with `constant`."""

    def __init__(self, operator: Relational, constant: Any, dtype: Any = dtypes.bool_) -> None:
        self._compare = getattr(operators, check_type("Mask", "operator", operator, Relational).name.lower())
        self.constant, self.dtype = constant, dtypes.as_type(dtype).dtype

    def _apply(self, array: np.ndarray) -> np.ndarray:
        constant = self.constant if array.dtype.kind in "SU" else np.array(self.constant).astype(array.dtype)
        return np.asarray(self._compare(array, constant), self.dtype)


class Slice(TensorOperation):
    """Indexes each axis by an int, a list of ints or a slice. No axis is dropped."""

    def __init__(self, *slices: Any) -> None:
        whole = (None, Ellipsis, True)
        self.slices = [
            slice(None) if any(item is one for one in whole) else [item] if isinstance(item, int) else item
            for item in slices
        ]
        for item in self.slices:
            check_type("Slice", "slices", item, slice, list)

    def _apply(self, array: np.ndarray) -> np.ndarray:
        for axis, item in enumerate(self.slices):
            array = array[(slice(None),) * axis + (item,)]
        return array


class Unique(TensorOperation):
    """The distinct elements in order of appearance, each element's place among them, and their counts."""

    def _apply(self, array: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        values, firsts, places, counts = np.unique(array.ravel(), True, True, True)
        order = np.argsort(firsts)
        return values[order], np.argsort(order)[places].astype(np.int32), counts[order].astype(np.int32)
