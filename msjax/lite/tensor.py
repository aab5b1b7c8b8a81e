"""Lite's `Tensor`: a named buffer for a model's input or output."""

import enum
import math
from collections.abc import Sequence

import numpy as np

from msjax._core.arguments import check_ints, check_type, reject


class DataType(enum.Enum):
    """The type of a Tensor's elements."""

    UNKNOWN = 0
    BOOL = 30
    INT8 = 32
    INT16 = 33
    INT32 = 34
    INT64 = 35
    UINT8 = 37
    UINT16 = 38
    UINT32 = 39
    UINT64 = 40
    FLOAT16 = 42
    FLOAT32 = 43
    FLOAT64 = 44
    BFLOAT16 = 45
    INVALID = 2**31 - 1


class Format(enum.Enum):
    """The order of a Tensor's axes."""

    DEFAULT = -1
    NCHW = 0
    NHWC = 1
    NHWC4 = 2
    HWKC = 3
    HWCK = 4
    KCHW = 5
    CKHW = 6
    KHWC = 7
    CHWK = 8
    HW = 9
    HW4 = 10
    NC = 11
    NC4 = 12
    NC4HW4 = 13
    NCDHW = 15
    NWC = 16
    NCW = 17
    NDHWC = 18
    NC8HW8 = 19


def data_type(dtype: np.dtype) -> DataType:
    """Lite's name for a dtype of NumPy's."""
    if dtype.name.upper() not in DataType.__members__:
        reject(TypeError, "Tensor", "dtype", "one of DataType's", dtype)
    return DataType[dtype.name.upper()]


class Tensor:
    """A name, a dtype, a shape, and data once that has been set.

    Args:
        tensor: A NumPy array or another Tensor to copy.
        shape: A list of sizes.
        dtype: By default that of `tensor`, or Float32.
        device: Accepted and ignored: the data is on the host, and moves when a model runs.
    """

    def __init__(
        self,
        tensor: "np.ndarray | Tensor | None" = None,
        shape: Sequence[int] | None = None,
        dtype: DataType | None = None,
        device: str | None = None,
    ) -> None:
        self.name, self.format, self.device = "", Format.NCHW, device
        self.dtype = DataType.FLOAT32 if dtype is None else check_type("Tensor", "dtype", dtype, DataType)
        self.shape = [] if shape is None else list(check_ints("Tensor", "shape", shape))
        self._data: np.ndarray | None = None
        if isinstance(tensor, Tensor):
            self.name, self.format, tensor = tensor.name, tensor.format, tensor.get_data_to_numpy()
        if tensor is not None:
            check_type("Tensor", "tensor", tensor, np.ndarray, Tensor)
            self.dtype = data_type(tensor.dtype) if dtype is None else self.dtype
            self.shape = list(tensor.shape) if shape is None else self.shape
            self.set_data_from_numpy(tensor)

    @property
    def _numpy_dtype(self) -> np.dtype:
        return np.dtype(self.dtype.name.lower())

    @property
    def element_num(self) -> int:
        """The number of elements, which is -1 while a size is unknown."""
        return math.prod(self.shape) if min(self.shape, default=0) >= 0 else -1

    @property
    def data_size(self) -> int:
        """The bytes in all elements."""
        return max(self.element_num, 0) * self._numpy_dtype.itemsize

    def set_data_from_numpy(self, numpy_obj: np.ndarray) -> None:
        """Copy an array of this dtype and shape, or a flat one. Unknown sizes become those of the array."""
        array = check_type("set_data_from_numpy", "numpy_obj", numpy_obj, np.ndarray)
        if array.dtype != self._numpy_dtype:
            reject(RuntimeError, "set_data_from_numpy", "numpy_obj", f"of dtype {self._numpy_dtype}", array.dtype)
        fits = array.ndim == len(self.shape) and all(a in (-1, b) for a, b in zip(self.shape, array.shape, strict=True))
        # Lite looks only at the bytes, and so would read an NHWC image as NCHW. Axes of size 1 move nothing.
        is_same_order = array.ndim <= 1 or [n for n in array.shape if n != 1] == [n for n in self.shape if n != 1]
        if not (fits or self.shape == [-2] or (array.size == self.element_num and is_same_order)):
            reject(RuntimeError, "set_data_from_numpy", "numpy_obj", f"of shape {self.shape}", list(array.shape))
        self.shape = list(array.shape) if self.element_num < 0 else self.shape
        self._data = np.array(array, order="C").reshape(self.shape)

    def get_data_to_numpy(self) -> np.ndarray:
        """The data, which is not copied."""
        if self._data is None or (self._data.size, self._data.dtype) != (self.element_num, self._numpy_dtype):
            raise RuntimeError(f"The Tensor {self.name!r} has no data for its shape {self.shape} and its dtype.")
        return self._data.reshape(self.shape)

    def __str__(self) -> str:
        names = ("name", "dtype", "shape", "format", "element_num", "data_size")
        return ",\n".join(f"{name}: {getattr(self, name)}" for name in names) + "."
