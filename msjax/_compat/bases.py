"""MindSpore's private base classes under its names for them, for `isinstance` and for subclasses."""

import abc
from typing import Any

from msjax.dataset._samplers import _BuiltinSampler
from msjax.dataset.transforms._base import Compound, TensorOperation, is_pil
from msjax.nn._layers.pooling import _Pool
from msjax.nn._layers.recurrent import _RNNBase as _RNNBase

BuiltinSampler = _BuiltinSampler
CompoundOperation = Compound
_PoolNd = _Pool


class _OfOneKind(TensorOperation, abc.ABC):
    """A base of its own, so that a subclass can list `PyTensorOperation` after it."""

    _pillow = False

    def __call__(self, *inputs: Any) -> Any:
        in_python = getattr(self, "_execute_py", None)
        if in_python is None or not (self._pillow or any(map(is_pil, inputs))):
            raise NotImplementedError(f"{self._name} asks for an operation in MindSpore's C++, which msjax lacks.")
        return in_python(*inputs)


class TextTensorOperation(_OfOneKind):
    """The base of transforms of text."""

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        return (cls is TextTensorOperation and _comes_from(other, "text")) or NotImplemented


class ImageTensorOperation(_OfOneKind):
    """The base of transforms of images."""

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        return (cls is ImageTensorOperation and _comes_from(other, "vision")) or NotImplemented


def _comes_from(cls: type, package: str) -> bool:
    is_there = any(base.__module__.startswith(f"msjax.dataset.{package}.") for base in cls.__mro__)
    return is_there and issubclass(cls, TensorOperation)
