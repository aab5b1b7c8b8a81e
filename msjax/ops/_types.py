"""The types that `typeof` gives for values other than numbers. No Tensor can have one as its dtype."""

import inspect
from dataclasses import dataclass
from typing import Any

from msjax._core import dtypes
from msjax._core.tensor import Tensor


@dataclass(frozen=True, repr=False)
class Category:
    """A kind of value, known only by its name."""

    name: str

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"mindspore.{str(self).lower()}"


class TensorType(Category):
    """The type of Tensors with one dtype, or of all Tensors."""

    def __init__(self, element: dtypes.Type | None = None) -> None:
        super().__init__("Tensor" if element is None else f"Tensor[{element}]")
        self._element = element

    def element_type(self) -> dtypes.Type | None:
        """The dtype."""
        return self._element


class Tuple(Category):
    """The type of tuples."""

    def __init__(self) -> None:
        super().__init__("Tuple")


class List(Category):
    """The type of lists."""

    def __init__(self) -> None:
        super().__init__("List")


class String(Category):
    """The type of strings."""

    def __init__(self) -> None:
        super().__init__("String")


tensor_type, tuple_, list_, string = TensorType(), Tuple(), List(), String()
number, int_, uint, float_ = Category("Number"), Category("Int"), Category("UInt"), Category("Float")
type_none, function, type_type = Category("None"), Category("Function"), Category("TypeType")


def get_py_obj_dtype(obj: Any) -> dtypes.Type | Category:
    """MindSpore's type for a value or a Python type. Python's numbers are 64 bits wide."""
    if isinstance(obj, Tensor):
        return TensorType(obj.dtype)
    if isinstance(obj, dtypes.Type | Category):
        return type_type
    if callable(obj) and not inspect.isclass(obj):
        return function
    kind = obj if inspect.isclass(obj) else type(obj)
    return {tuple: tuple_, list: list_, str: string, type(None): type_none}.get(kind) or dtypes.as_type(kind)
