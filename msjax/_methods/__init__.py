"""Tensor's methods. They are built on `ops`, which is built on Tensor, so they are attached at import.

Type checkers and editors see `TensorMethods` as the base class of Tensor, so there is no stub to fall out of date.
"""

from typing import NoReturn

from msjax._core.tensor import Tensor
from msjax._methods.autograd import AutogradMethods
from msjax._methods.contents import ContentMethods
from msjax._methods.conversion import ConversionMethods
from msjax._methods.elementwise import ElementwiseMethods
from msjax._methods.gather import GatherMethods
from msjax._methods.indexing import IndexingMethods
from msjax._methods.inplace import InplaceMethods
from msjax._methods.linalg import LinalgMethods
from msjax._methods.operators import OperatorMethods
from msjax._methods.patches import PatchMethods
from msjax._methods.random import RandomMethods
from msjax._methods.reduction import ReductionMethods
from msjax._methods.shape import ShapeMethods
from msjax._methods.sorting import SortingMethods
from msjax._methods.sparse import SparseMethods

_BOOKKEEPING = {"__dict__", "__hash__", "__weakref__"}
LEFT_OUT = ("storage", "untyped_storage", "set_", "pin_memory", "to_", "delete_", "offload")


class TensorMethods(
    SparseMethods,
    AutogradMethods,
    ElementwiseMethods,
    ContentMethods,
    ConversionMethods,
    GatherMethods,
    IndexingMethods,
    InplaceMethods,
    OperatorMethods,
    RandomMethods,
    LinalgMethods,
    PatchMethods,
    ReductionMethods,
    SortingMethods,
    ShapeMethods,
):
    """All families of methods."""


def _left_out(name: str) -> property:
    def refuse(_: Tensor) -> NoReturn:
        raise AttributeError(f"MindSpore's Tensor has '{name}', but msjax lacks it: JAX owns the memory.")

    return property(refuse)


def attach() -> None:
    """Give Tensor the methods of every family."""
    for family in TensorMethods.__bases__:
        for name, member in vars(family).items():
            if hasattr(member, "__get__") and name not in _BOOKKEEPING:
                if name in vars(Tensor):
                    raise RuntimeError(f"Tensor.{name} is defined twice.")
                setattr(Tensor, name, member)
    for name in LEFT_OUT:
        setattr(Tensor, name, _left_out(name))
