"""The PyTorch-like layers."""

from msjax.mint.nn._layers.activation import (
    ELU as ELU,
    GELU as GELU,
    GLU as GLU,
    SELU as SELU,
    Hardtanh as Hardtanh,
    Mish as Mish,
    ReLU6 as ReLU6,
    SiLU as SiLU,
    Softmax as Softmax,
    Threshold as Threshold,
)
from msjax.mint.nn._layers.convolution import (
    Conv1d as Conv1d,
    Conv2d as Conv2d,
    Conv3d as Conv3d,
    ConvTranspose2d as ConvTranspose2d,
)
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
from msjax.mint.nn._layers.renamed import (
    Dropout as Dropout,
    Dropout2d as Dropout2d,
    Embedding as Embedding,
    Hardshrink as Hardshrink,
    Hardsigmoid as Hardsigmoid,
    Hardswish as Hardswish,
    L1Loss as L1Loss,
    LayerNorm as LayerNorm,
    LogSoftmax as LogSoftmax,
    PReLU as PReLU,
    Softshrink as Softshrink,
)
from msjax.mint.nn._layers.spatial import (
    AdaptiveAvgPool2d as AdaptiveAvgPool2d,
    AdaptiveAvgPool3d as AdaptiveAvgPool3d,
    AvgPool1d as AvgPool1d,
    AvgPool2d as AvgPool2d,
    AvgPool3d as AvgPool3d,
    Fold as Fold,
    MaxPool2d as MaxPool2d,
    Unfold as Unfold,
    Upsample as Upsample,
    UpsamplingBilinear2d as UpsamplingBilinear2d,
    UpsamplingNearest2d as UpsamplingNearest2d,
)
from msjax.nn import (
    Linear as Linear,
    LogSigmoid as LogSigmoid,
    ReLU as ReLU,
    Sigmoid as Sigmoid,
    SoftMarginLoss as SoftMarginLoss,
    Tanh as Tanh,
)
from msjax.nn._layers.adaptive_pooling import (
    AdaptiveAvgPool1d as AdaptiveAvgPool1d,
    AdaptiveMaxPool1d as AdaptiveMaxPool1d,
    AdaptiveMaxPool2d as AdaptiveMaxPool2d,
)
from msjax.nn._layers.padding import (
    ConstantPad1d as ConstantPad1d,
    ConstantPad2d as ConstantPad2d,
    ConstantPad3d as ConstantPad3d,
    ReflectionPad1d as ReflectionPad1d,
    ReflectionPad2d as ReflectionPad2d,
    ReflectionPad3d as ReflectionPad3d,
    ReplicationPad1d as ReplicationPad1d,
    ReplicationPad2d as ReplicationPad2d,
    ReplicationPad3d as ReplicationPad3d,
    ZeroPad1d as ZeroPad1d,
    ZeroPad2d as ZeroPad2d,
    ZeroPad3d as ZeroPad3d,
)
from msjax.nn._layers.pooling import MaxUnpool2d as MaxUnpool2d
from msjax.nn._layers.resizing import PixelShuffle as PixelShuffle
from msjax.nn._layers.shape import Flatten as Flatten, Identity as Identity
