"""The primitives that MindSpore's layers and training steps keep, which subclasses call in their own `construct`."""

import math
from typing import Any

from msjax import nn, ops
from msjax._compat.members import fixed, fresh, give_attributes
from msjax._core import dtypes
from msjax._core.tensor import Tensor
from msjax._distributed.settings import get_auto_parallel_context
from msjax.nn._layers.convolution import _Conv
from msjax.nn._layers.linear import Linear
from msjax.nn._layers.normalization import _BatchNorm

_PLAIN: dict[type, str] = {
    nn.Dense: "reshape=Reshape shape_op=Shape",
    Linear: "dense=Dense",
    _Conv: "expand_dims=ExpandDims shape=Shape",
    _BatchNorm: "assign_sub_mean=AssignSub assign_sub_var=AssignSub cast=Cast dtype=DType mul_mean=Mul mul_var=Mul "
    "reshape=Reshape shape=Shape sqrt=Sqrt square=Square sub_mean=Sub sub_var=Sub",
    nn.Embedding: "array_mul=MatMul concat=Concat expand=ExpandDims gather=Gather get_shp=Shape one_hot=OneHot "
    "reshape=Reshape reshape_flat=Reshape",
    nn.PReLU: "prelu=PReLU",
    nn.ReLU: "relu=ReLU",
    nn.SoftmaxCrossEntropyWithLogits: "one_hot=OneHot softmax_cross_entropy=SoftmaxCrossEntropyWithLogits "
    "sparse_softmax_cross_entropy=SparseSoftmaxCrossEntropyWithLogits",
    nn.CosineDecayLR: "cast=Cast cos=Cos min=Minimum sin=Sin",
    nn.WarmUpLR: "cast=Cast min=Minimum",
    nn.DynamicLossScaleUpdateCell: "less_equal=LessEqual logic_and=LogicalAnd logic_not=LogicalNot logic_or=LogicalOr "
    "max=Maximum reciprocal=Reciprocal select=Select",
    nn.TrainOneStepWithLossScaleCell: "allreduce=AllReduce equal=Equal logic_not=LogicalNot reduce_all=ReduceAll",
}
for _layer, _pairs in _PLAIN.items():
    give_attributes(_layer, **{pair.split("=")[0]: fresh(getattr(ops, pair.split("=")[1])) for pair in _pairs.split()})


def _window(layer: Any, **others: Any) -> dict[str, Any]:
    names = {"kernel_size": "kernel_size", "pad_mode": "pad_mode", "pad": "padding", "stride": "stride"}
    names |= {"dilation": "dilation", "group": "group"}
    return {name: getattr(layer, own) for name, own in names.items()} | others


def _pool(kind: type) -> Any:
    return lambda layer: kind(layer.kernel_size, layer.stride, layer.pad_mode, layer.format)


give_attributes(_Conv, bias_add=fresh(ops.BiasAdd), squeeze=fresh(ops.Squeeze, 2))
give_attributes(nn.Conv1d, conv2d=lambda layer: ops.Conv2D(layer.out_channels, **_window(layer)))
give_attributes(
    nn.Conv3d,
    conv3d=lambda layer: ops.Conv3D(layer.out_channels // layer.group, **_window(layer, group=1)),  # for one group
    concat=fresh(ops.Concat, 1),
    split_0=lambda layer: ops.Split(0, layer.group),
    split_1=lambda layer: ops.Split(1, layer.group),
)
give_attributes(
    nn.Conv2dTranspose, conv2d_transpose=lambda layer: ops.Conv2DTranspose(layer.in_channels, **_window(layer))
)
for _layer in (nn.Conv1dTranspose, nn.Conv2dTranspose):
    give_attributes(
        _layer,
        is_pad=lambda layer: layer.pad_mode == "pad",
        is_same=lambda layer: layer.pad_mode == "same",
        is_valid=lambda layer: layer.pad_mode == "valid",
    )
give_attributes(
    _BatchNorm,
    bn_infer=lambda layer: ops.BatchNorm(False, layer.eps, data_format=layer.format),
    bn_train=lambda layer: ops.BatchNorm(True, layer.eps, layer.momentum, layer.format),
    parallel_mode=lambda _: get_auto_parallel_context("parallel_mode"),
    reduce_mean=fresh(ops.ReduceMean, True),
)
give_attributes(nn.MaxPool2d, max_pool=_pool(ops.MaxPool))
give_attributes(nn.AvgPool2d, avg_pool=_pool(ops.AvgPool))
give_attributes(nn.Dropout, dropout=lambda layer: ops.Dropout(1 - layer._p))
give_attributes(nn.Pad, pad=lambda layer: ops.Pad(layer.paddings))
give_attributes(nn.Softmax, softmax=lambda layer: ops.Softmax(layer.axis))
give_attributes(
    nn.Embedding,
    off_value=lambda layer: Tensor(0.0, layer.dtype),
    on_value=lambda layer: Tensor(1.0, layer.dtype),
    shp_flat=fixed((-1,)),
)
give_attributes(nn.SoftmaxCrossEntropyWithLogits, off_value=fresh(Tensor, 0.0), on_value=fresh(Tensor, 1.0))
give_attributes(nn.CosineDecayLR, delta=lambda rate: (rate.max_lr - rate.min_lr) / 2, math_pi=fixed(math.pi))
give_attributes(nn.DynamicLossScaleUpdateCell, const_true=fresh(Tensor, True), minimum_loss_scale=fresh(Tensor, 1.0))
give_attributes(nn.TrainOneStepCell, enable_tuple_broaden=fixed(True), use_graceful_exit=fixed(False))
give_attributes(
    nn.TrainOneStepWithLossScaleCell,
    **dict.fromkeys(["ascend_910a_target", "ascend_910b_target", "gpu_target"], fixed(False)),
    base0=fresh(Tensor, 0, dtypes.int32),
    enable_allfinite=fixed(True),
)
