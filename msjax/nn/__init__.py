"""Cells: layers, losses, optimizers and training steps."""

from typing import TYPE_CHECKING

from msjax._core.modules import submodule_getter
from msjax._metrics.classification import Accuracy as Accuracy
from msjax._metrics.metric import Loss as Loss, Metric as Metric
from msjax._metrics.names import get_metric_fn as get_metric_fn
from msjax.nn._cell import Cell as Cell
from msjax.nn._containers import CellDict as CellDict, CellList as CellList, SequentialCell as SequentialCell
from msjax.nn._layers.activation import (
    CELU as CELU,
    ELU as ELU,
    GELU as GELU,
    GLU as GLU,
    FastGelu as FastGelu,
    Hardtanh as Hardtanh,
    HShrink as HShrink,
    HSigmoid as HSigmoid,
    HSwish as HSwish,
    LeakyReLU as LeakyReLU,
    LogSigmoid as LogSigmoid,
    LogSoftmax as LogSoftmax,
    LogSoftmaxExt as LogSoftmaxExt,
    Mish as Mish,
    PReLU as PReLU,
    PReLUExt as PReLUExt,
    ReLU as ReLU,
    ReLU6 as ReLU6,
    RReLU as RReLU,
    SeLU as SeLU,
    Sigmoid as Sigmoid,
    SiLU as SiLU,
    Softmax as Softmax,
    Softmax2d as Softmax2d,
    Softmin as Softmin,
    SoftShrink as SoftShrink,
    Softsign as Softsign,
    Tanh as Tanh,
    Tanhshrink as Tanhshrink,
    Threshold as Threshold,
    get_activation as get_activation,
)
from msjax.nn._layers.convolution import Conv2d as Conv2d
from msjax.nn._layers.dropout import (
    Dropout as Dropout,
    Dropout1d as Dropout1d,
    Dropout2d as Dropout2d,
    Dropout2dExt as Dropout2dExt,
    Dropout3d as Dropout3d,
    DropoutExt as DropoutExt,
)
from msjax.nn._layers.linear import Dense as Dense
from msjax.nn._layers.loss import (
    CrossEntropyLoss as CrossEntropyLoss,
    L1Loss as L1Loss,
    LossBase as LossBase,
    MSELoss as MSELoss,
    SoftmaxCrossEntropyWithLogits as SoftmaxCrossEntropyWithLogits,
)
from msjax.nn._layers.math import (
    CosineSimilarity as CosineSimilarity,
    MatMul as MatMul,
    Moments as Moments,
    Norm as Norm,
    ReduceLogSumExp as ReduceLogSumExp,
)
from msjax.nn._layers.normalization import BatchNorm1d as BatchNorm1d, BatchNorm2d as BatchNorm2d
from msjax.nn._layers.pooling import AvgPool2d as AvgPool2d, MaxPool2d as MaxPool2d
from msjax.nn._layers.shape import (
    Flatten as Flatten,
    Identity as Identity,
    MatrixDiag as MatrixDiag,
    MatrixDiagPart as MatrixDiagPart,
    MatrixSetDiag as MatrixSetDiag,
    OneHot as OneHot,
    Range as Range,
    Roll as Roll,
    Tril as Tril,
    Triu as Triu,
    Unflatten as Unflatten,
)
from msjax.nn._layers.special import DiGamma as DiGamma, IGamma as IGamma, LBeta as LBeta, LGamma as LGamma
from msjax.nn._optim.adam import Adam as Adam
from msjax.nn._optim.momentum import SGD as SGD, Momentum as Momentum
from msjax.nn._optim.optimizer import Optimizer as Optimizer
from msjax.nn._training import (
    TrainOneStepCell as TrainOneStepCell,
    WithEvalCell as WithEvalCell,
    WithLossCell as WithLossCell,
)

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
