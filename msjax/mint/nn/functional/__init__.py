"""The PyTorch-like spellings of neural-network operations."""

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
from msjax.mint._functions.linalg import linear as linear
from msjax.mint._functions.loss import (
    binary_cross_entropy as binary_cross_entropy,
    binary_cross_entropy_with_logits as binary_cross_entropy_with_logits,
    cosine_embedding_loss as cosine_embedding_loss,
    cross_entropy as cross_entropy,
    kl_div as kl_div,
    nll_loss as nll_loss,
    smooth_l1_loss as smooth_l1_loss,
)
from msjax.mint._functions.normalization import batch_norm as batch_norm
from msjax.mint._functions.norms import normalize as normalize
from msjax.mint._functions.random import dropout as dropout, dropout2d as dropout2d
from msjax.mint._functions.shape import flatten as flatten, one_hot as one_hot
from msjax.mint._functions.spatial import (
    adaptive_max_pool1d as adaptive_max_pool1d,
    avg_pool1d as avg_pool1d,
    avg_pool2d as avg_pool2d,
    avg_pool3d as avg_pool3d,
    conv1d as conv1d,
    conv2d as conv2d,
    conv3d as conv3d,
    interpolate as interpolate,
    max_pool2d as max_pool2d,
    max_unpool2d as max_unpool2d,
    pad as pad,
    upsample as upsample,
)
from msjax.ops import (
    broadcast_to as broadcast_to,
    clamp as clamp,
    embedding as embedding,
    group_norm as group_norm,
    hardshrink as hardshrink,
    hardsigmoid as hardsigmoid,
    hardswish as hardswish,
    l1_loss as l1_loss,
    layer_norm as layer_norm,
    mse_loss as mse_loss,
    prelu as prelu,
    relu as relu,
    sigmoid as sigmoid,
    soft_margin_loss as soft_margin_loss,
    softplus as softplus,
    softshrink as softshrink,
    tanh as tanh,
)
from msjax.ops._functions.convolution import conv_transpose2d as conv_transpose2d
from msjax.ops._functions.patches import fold as fold, pixel_shuffle as pixel_shuffle, unfold as unfold
from msjax.ops._functions.pooling import (
    adaptive_avg_pool1d as adaptive_avg_pool1d,
    adaptive_avg_pool2d as adaptive_avg_pool2d,
    adaptive_avg_pool3d as adaptive_avg_pool3d,
    adaptive_max_pool2d as adaptive_max_pool2d,
)
from msjax.ops._functions.resizing import grid_sample as grid_sample
