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
from msjax.mint.nn._layers.loss import (
    BCELoss as BCELoss,
    BCEWithLogitsLoss as BCEWithLogitsLoss,
    CosineEmbeddingLoss as CosineEmbeddingLoss,
    CrossEntropyLoss as CrossEntropyLoss,
    KLDivLoss as KLDivLoss,
    MSELoss as MSELoss,
    NLLLoss as NLLLoss,
    SmoothL1Loss as SmoothL1Loss,
)
from msjax.mint.nn._layers.normalization import (
    BatchNorm1d as BatchNorm1d,
    BatchNorm2d as BatchNorm2d,
    BatchNorm3d as BatchNorm3d,
    GroupNorm as GroupNorm,
    SyncBatchNorm as SyncBatchNorm,
)
from msjax.mint.nn._layers.renamed import Embedding as Embedding, L1Loss as L1Loss, LayerNorm as LayerNorm
from msjax.nn import (
    Linear as Linear,
    LogSigmoid as LogSigmoid,
    ReLU as ReLU,
    Sigmoid as Sigmoid,
    SoftMarginLoss as SoftMarginLoss,
    Tanh as Tanh,
)
from msjax.nn._layers.shape import Flatten as Flatten, Identity as Identity

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
