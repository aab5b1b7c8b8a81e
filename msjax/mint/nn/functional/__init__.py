"""The PyTorch-like spellings of neural-network operations."""

from typing import TYPE_CHECKING

from msjax._core.modules import submodule_getter
from msjax.mint._functions.activation import (
    elu as elu,
    elu_ as elu_,
    gelu as gelu,
    glu as glu,
    hardtanh as hardtanh,
    hardtanh_ as hardtanh_,
    leaky_relu as leaky_relu,
    log_softmax as log_softmax,
    logsigmoid as logsigmoid,
    mish as mish,
    relu6 as relu6,
    relu_ as relu_,
    selu as selu,
    silu as silu,
    softmax as softmax,
    threshold as threshold,
    threshold_ as threshold_,
)
from msjax.mint._functions.random import dropout as dropout, dropout2d as dropout2d
from msjax.mint._functions.shape import flatten as flatten, one_hot as one_hot
from msjax.ops import (
    broadcast_to as broadcast_to,
    clamp as clamp,
    hardshrink as hardshrink,
    hardsigmoid as hardsigmoid,
    hardswish as hardswish,
    prelu as prelu,
    relu as relu,
    sigmoid as sigmoid,
    softplus as softplus,
    softshrink as softshrink,
    tanh as tanh,
)

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
