"""Cells: layers, losses, optimizers and training steps."""

from msjax._metrics.classification import (
    F1 as F1,
    Accuracy as Accuracy,
    Fbeta as Fbeta,
    Precision as Precision,
    Recall as Recall,
    Top1CategoricalAccuracy as Top1CategoricalAccuracy,
    Top5CategoricalAccuracy as Top5CategoricalAccuracy,
    TopKCategoricalAccuracy as TopKCategoricalAccuracy,
)
from msjax._metrics.confusion import ConfusionMatrix as ConfusionMatrix, ConfusionMatrixMetric as ConfusionMatrixMetric
from msjax._metrics.curves import ROC as ROC, auc as auc
from msjax._metrics.metric import Loss as Loss, Metric as Metric, rearrange_inputs as rearrange_inputs
from msjax._metrics.names import get_metric_fn as get_metric_fn, get_metrics as get_metrics, names as names
from msjax._metrics.occlusion import OcclusionSensitivity as OcclusionSensitivity
from msjax._metrics.regression import MAE as MAE, MSE as MSE, CosineSimilarity as CosineSimilarity
from msjax._metrics.segmentation import (
    Dice as Dice,
    HausdorffDistance as HausdorffDistance,
    MeanSurfaceDistance as MeanSurfaceDistance,
    RootMeanSquareDistance as RootMeanSquareDistance,
)
from msjax._metrics.text import BleuScore as BleuScore, Perplexity as Perplexity
from msjax.nn._adasum import (
    AdaSumByDeltaWeightWrapCell as AdaSumByDeltaWeightWrapCell,
    AdaSumByGradWrapCell as AdaSumByGradWrapCell,
)
from msjax.nn._cell import Cell as Cell
from msjax.nn._containers import CellDict as CellDict, CellList as CellList, SequentialCell as SequentialCell
from msjax.nn._graph_cell import GraphCell as GraphCell
from msjax.nn._layers._weights import no_init_parameters as no_init_parameters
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
from msjax.nn._layers.adaptive_pooling import (
    AdaptiveAvgPool1d as AdaptiveAvgPool1d,
    AdaptiveAvgPool2d as AdaptiveAvgPool2d,
    AdaptiveAvgPool3d as AdaptiveAvgPool3d,
    AdaptiveMaxPool1d as AdaptiveMaxPool1d,
    AdaptiveMaxPool2d as AdaptiveMaxPool2d,
    AdaptiveMaxPool3d as AdaptiveMaxPool3d,
    FractionalMaxPool2d as FractionalMaxPool2d,
    FractionalMaxPool3d as FractionalMaxPool3d,
)
from msjax.nn._layers.class_loss import (
    CrossEntropyLoss as CrossEntropyLoss,
    CTCLoss as CTCLoss,
    FocalLoss as FocalLoss,
    NLLLoss as NLLLoss,
    SampledSoftmaxLoss as SampledSoftmaxLoss,
    SoftmaxCrossEntropyWithLogits as SoftmaxCrossEntropyWithLogits,
)
from msjax.nn._layers.convolution import (
    Conv1d as Conv1d,
    Conv1dTranspose as Conv1dTranspose,
    Conv2d as Conv2d,
    Conv2dBnAct as Conv2dBnAct,
    Conv2dTranspose as Conv2dTranspose,
    Conv3d as Conv3d,
    Conv3dTranspose as Conv3dTranspose,
)
from msjax.nn._layers.curvature import Conv2dThor as Conv2dThor, DenseThor as DenseThor, EmbeddingThor as EmbeddingThor
from msjax.nn._layers.dropout import (
    Dropout as Dropout,
    Dropout1d as Dropout1d,
    Dropout2d as Dropout2d,
    Dropout2dExt as Dropout2dExt,
    Dropout3d as Dropout3d,
    DropoutExt as DropoutExt,
)
from msjax.nn._layers.embedding import (
    Embedding as Embedding,
    EmbeddingExt as EmbeddingExt,
    EmbeddingLookup as EmbeddingLookup,
    MultiFieldEmbeddingLookup as MultiFieldEmbeddingLookup,
)
from msjax.nn._layers.image import MSSSIM as MSSSIM, PSNR as PSNR, SSIM as SSIM, ImageGradients as ImageGradients
from msjax.nn._layers.linear import (
    BiDense as BiDense,
    Dense as Dense,
    DenseBnAct as DenseBnAct,
    Linear as Linear,
    TimeDistributed as TimeDistributed,
)
from msjax.nn._layers.loss import (
    BCELoss as BCELoss,
    BCEWithLogitsLoss as BCEWithLogitsLoss,
    DiceLoss as DiceLoss,
    GaussianNLLLoss as GaussianNLLLoss,
    HuberLoss as HuberLoss,
    KLDivLoss as KLDivLoss,
    L1Loss as L1Loss,
    L1LossExt as L1LossExt,
    LossBase as LossBase,
    MAELoss as MAELoss,
    MSELoss as MSELoss,
    MultiClassDiceLoss as MultiClassDiceLoss,
    MultiLabelSoftMarginLoss as MultiLabelSoftMarginLoss,
    PoissonNLLLoss as PoissonNLLLoss,
    RMSELoss as RMSELoss,
    SmoothL1Loss as SmoothL1Loss,
    SoftMarginLoss as SoftMarginLoss,
)
from msjax.nn._layers.margin_loss import (
    CosineEmbeddingLoss as CosineEmbeddingLoss,
    HingeEmbeddingLoss as HingeEmbeddingLoss,
    MarginRankingLoss as MarginRankingLoss,
    MultilabelMarginLoss as MultilabelMarginLoss,
    MultiMarginLoss as MultiMarginLoss,
    TripletMarginLoss as TripletMarginLoss,
    TripletMarginWithDistanceLoss as TripletMarginWithDistanceLoss,
)
from msjax.nn._layers.math import (
    L1Regularizer as L1Regularizer,
    MatDet as MatDet,
    MatInverse as MatInverse,
    MatMul as MatMul,
    Moments as Moments,
    Norm as Norm,
    ReduceLogSumExp as ReduceLogSumExp,
)
from msjax.nn._layers.normalization import (
    LRN as LRN,
    BatchNorm1d as BatchNorm1d,
    BatchNorm2d as BatchNorm2d,
    BatchNorm3d as BatchNorm3d,
    GroupNorm as GroupNorm,
    InstanceNorm1d as InstanceNorm1d,
    InstanceNorm2d as InstanceNorm2d,
    InstanceNorm3d as InstanceNorm3d,
    LayerNorm as LayerNorm,
    LayerNormExt as LayerNormExt,
    SyncBatchNorm as SyncBatchNorm,
)
from msjax.nn._layers.padding import (
    ConstantPad1d as ConstantPad1d,
    ConstantPad2d as ConstantPad2d,
    ConstantPad3d as ConstantPad3d,
    Pad as Pad,
    ReflectionPad1d as ReflectionPad1d,
    ReflectionPad2d as ReflectionPad2d,
    ReflectionPad3d as ReflectionPad3d,
    ReplicationPad1d as ReplicationPad1d,
    ReplicationPad2d as ReplicationPad2d,
    ReplicationPad3d as ReplicationPad3d,
    ZeroPad2d as ZeroPad2d,
)
from msjax.nn._layers.pooling import (
    AvgPool1d as AvgPool1d,
    AvgPool2d as AvgPool2d,
    AvgPool3d as AvgPool3d,
    LPPool1d as LPPool1d,
    LPPool2d as LPPool2d,
    MaxPool1d as MaxPool1d,
    MaxPool2d as MaxPool2d,
    MaxPool3d as MaxPool3d,
    MaxUnpool1d as MaxUnpool1d,
    MaxUnpool2d as MaxUnpool2d,
    MaxUnpool3d as MaxUnpool3d,
)
from msjax.nn._layers.recurrent import (
    GRU as GRU,
    LSTM as LSTM,
    RNN as RNN,
    GRUCell as GRUCell,
    LSTMCell as LSTMCell,
    RNNCell as RNNCell,
)
from msjax.nn._layers.resizing import (
    CentralCrop as CentralCrop,
    ChannelShuffle as ChannelShuffle,
    PixelShuffle as PixelShuffle,
    PixelUnshuffle as PixelUnshuffle,
    ResizeBilinear as ResizeBilinear,
    Unfold as Unfold,
    Upsample as Upsample,
)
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
from msjax.nn._layers.sparse import SparseTensorDenseMatmul as SparseTensorDenseMatmul, SparseToDense as SparseToDense
from msjax.nn._layers.special import DiGamma as DiGamma, IGamma as IGamma, LBeta as LBeta, LGamma as LGamma
from msjax.nn._layers.transformer import (
    MultiheadAttention as MultiheadAttention,
    Transformer as Transformer,
    TransformerDecoder as TransformerDecoder,
    TransformerDecoderLayer as TransformerDecoderLayer,
    TransformerEncoder as TransformerEncoder,
    TransformerEncoderLayer as TransformerEncoderLayer,
)
from msjax.nn._loss_scale import (
    DynamicLossScaleUpdateCell as DynamicLossScaleUpdateCell,
    FixedLossScaleUpdateCell as FixedLossScaleUpdateCell,
    TrainOneStepWithLossScaleCell as TrainOneStepWithLossScaleCell,
)
from msjax.nn._micro_batches import (
    GradAccumulationCell as GradAccumulationCell,
    MicroBatchInterleaved as MicroBatchInterleaved,
    PipelineCell as PipelineCell,
    PipelineGradReducer as PipelineGradReducer,
)
from msjax.nn._optim.adafactor import AdaFactor as AdaFactor
from msjax.nn._optim.adagrad import (
    FTRL as FTRL,
    Adadelta as Adadelta,
    Adagrad as Adagrad,
    ProximalAdagrad as ProximalAdagrad,
    RMSProp as RMSProp,
)
from msjax.nn._optim.adam import (
    Adam as Adam,
    AdaMax as AdaMax,
    AdamOffload as AdamOffload,
    AdamWeightDecay as AdamWeightDecay,
    Lamb as Lamb,
    LazyAdam as LazyAdam,
)
from msjax.nn._optim.clipping import ClipByNorm as ClipByNorm
from msjax.nn._optim.lars import LARS as LARS
from msjax.nn._optim.momentum import ASGD as ASGD, SGD as SGD, Momentum as Momentum, Rprop as Rprop
from msjax.nn._optim.optimizer import Optimizer as Optimizer
from msjax.nn._optim.rate_lists import (
    cosine_decay_lr as cosine_decay_lr,
    exponential_decay_lr as exponential_decay_lr,
    inverse_decay_lr as inverse_decay_lr,
    natural_exp_decay_lr as natural_exp_decay_lr,
    piecewise_constant_lr as piecewise_constant_lr,
    polynomial_decay_lr as polynomial_decay_lr,
    warmup_lr as warmup_lr,
)
from msjax.nn._optim.schedules import (
    CosineDecayLR as CosineDecayLR,
    ExponentialDecayLR as ExponentialDecayLR,
    InverseDecayLR as InverseDecayLR,
    NaturalExpDecayLR as NaturalExpDecayLR,
    PolynomialDecayLR as PolynomialDecayLR,
    WarmUpLR as WarmUpLR,
)
from msjax.nn._optim.second_order import thor as thor
from msjax.nn._reducers import DistributedGradReducer as DistributedGradReducer
from msjax.nn._training import (
    TrainOneStepCell as TrainOneStepCell,
    WithEvalCell as WithEvalCell,
    WithLossCell as WithLossCell,
)
from msjax.nn._wrappers import (
    ForwardValueAndGrad as ForwardValueAndGrad,
    ParameterUpdate as ParameterUpdate,
    VirtualDatasetCellTriple as VirtualDatasetCellTriple,
    WithGradCell as WithGradCell,
)
