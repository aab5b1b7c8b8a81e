"""The PyTorch-like layers."""

from typing import TYPE_CHECKING

from msjax._core.modules import submodule_getter
from msjax.mint.nn._layers.activation import (
    ELU as ELU,
    GELU as GELU,
    GLU as GLU,
    SELU as SELU,
    Hardshrink as Hardshrink,
    Hardsigmoid as Hardsigmoid,
    Hardswish as Hardswish,
    Hardtanh as Hardtanh,
    LogSoftmax as LogSoftmax,
    Mish as Mish,
    PReLU as PReLU,
    ReLU6 as ReLU6,
    SiLU as SiLU,
    Softmax as Softmax,
    Softshrink as Softshrink,
    Threshold as Threshold,
)
from msjax.mint.nn._layers.dropout import Dropout as Dropout, Dropout2d as Dropout2d
from msjax.nn import LogSigmoid as LogSigmoid, ReLU as ReLU, Sigmoid as Sigmoid, Tanh as Tanh
from msjax.nn._layers.shape import Flatten as Flatten, Identity as Identity

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
