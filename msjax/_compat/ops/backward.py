"""The primitives that MindSpore's gradients are made of, which a `bprop` may call. Each is its operation's `vjp`."""

import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

from msjax import mint, ops
from msjax._core.dtypes import bool_
from msjax._core.tensor import Tensor
from msjax._transforms.autodiff.grad import vjp
from msjax.mint.nn import functional as F
from msjax.ops._primitives.primitive import PlainPrimitive, Primitive
from msjax.ops._sparse import coordinates

Operation = Callable[..., Any]


def _pulled(function: Operation, dy: Tensor, *inputs: Tensor) -> Any:
    """The gradient by each input, or by the only one, where `dy` is that of the function's first result."""

    def first(*given: Tensor) -> Tensor:
        return result if isinstance(result := function(*given), Tensor) else result[0]

    gradients = vjp(first, *map(Tensor.copy, inputs))[1](dy)
    return gradients[0] if len(inputs) == 1 else gradients


def _transposed(function: Operation, dy: Tensor, shape: Any) -> Tensor:
    """The same for a linear function, of whose input only the shape is given."""
    numbers = dy.int() if dy.dtype is bool_ else dy
    result, pull = vjp(function, ops.zeros(tuple(map(int, shape)), numbers.dtype))
    return pull(numbers.reshape(result.shape))[0].astype(dy.dtype)


def _by_input(function: Operation) -> Operation:
    """For the order (dy, x, other arguments)."""
    return lambda dy, x, *others: _pulled(lambda x: function(x, *others), dy, x)


def _input_first(function: Operation) -> Operation:
    return lambda x, dy: _pulled(function, dy, x)


def _of_loss(function: Operation) -> Operation:
    return lambda dy, x, target, reduction="mean": _pulled(lambda x: function(x, target, reduction=reduction), dy, x)


def _upsampling(mode: str) -> Operation:
    def backward(dy: Tensor, input_size: Any, size: Any = None, scales: Any = None, corners: Any = None) -> Tensor:
        return _transposed(lambda x: F.interpolate(x, size, scales, mode, corners), dy, input_size)

    return backward


def _to_argmax(dy: Tensor, x: Tensor, argmax: Tensor, rank: int) -> Tensor:
    """Each gradient goes to its index within the last `rank` axes."""
    lead = x.shape[: x.ndim - rank]
    empty = ops.zeros_like(x).reshape(*lead, -1)
    return mint.scatter_add(empty, -1, argmax.reshape(*lead, -1), dy.reshape(*lead, -1)).reshape(x.shape)


def _of_segments(kind: type[coordinates._CountedSegments]) -> Operation:
    def backward(dy: Tensor, indices: Tensor, segment_ids: Tensor, height: Tensor) -> Tensor:
        return _transposed(lambda x: kind()(x, indices, segment_ids, len(dy)), dy, (int(height), *dy.shape[1:]))

    return backward


def _through_softmax(dy: Tensor, y: Tensor, dim: int = -1) -> Tensor:
    return y * (dy - (dy * y).sum(dim, True))


def _through_elu(dy: Tensor, value: Tensor, alpha: float = 1.0, is_result: bool = False) -> Tensor:
    return ops.where(value > 0, dy, dy * (value + alpha if is_result else alpha * ops.exp(value)))


def _of_ties(x: Tensor, y: Tensor, dx: Tensor, dy: Tensor, chooses_x: Tensor) -> tuple[Tensor, ...]:
    return ops.zeros_like(x), ops.zeros_like(y), ops.where(chooses_x, dx, dy)


_PLAIN: dict[str, Operation] = {
    "ACosGrad": _input_first(ops.acos),
    "AbsGrad": _input_first(ops.abs),
    "AcoshGrad": lambda y, dy: dy / ops.sinh(y),
    "AdaptiveAvgPool2DGrad": lambda dy, shape: _transposed(ops.AdaptiveAvgPool2D(dy.shape[-2:]), dy, shape),
    "AdaptiveAvgPool2DGradExt": lambda dy, x: _pulled(ops.AdaptiveAvgPool2D(dy.shape[-2:]), dy, x),
    "AdaptiveAvgPool3DGrad": lambda dy, shape: _transposed(ops.AdaptiveAvgPool3D(dy.shape[-3:]), dy, shape),
    "AdaptiveAvgPool3DGradExt": lambda dy, x: _pulled(ops.AdaptiveAvgPool3D(dy.shape[-3:]), dy, x),
    "AdaptiveMaxPool2DGrad": functools.partial(_to_argmax, rank=2),
    "AdaptiveMaxPool3DGrad": functools.partial(_to_argmax, rank=3),
    "AsinGrad": _input_first(ops.asin),
    "AsinhGrad": lambda y, dy: dy / ops.cosh(y),
    "AtanGrad": _input_first(ops.atan),
    "AvgPool2DGrad": _by_input(F.avg_pool2d),
    "AvgPool3DGradExt": _by_input(F.avg_pool3d),
    "EluGrad": lambda dy, y: _through_elu(dy, y, is_result=True),
    "EluGradExt": _through_elu,
    "FastGeLUGrad": _by_input(ops.fast_gelu),
    "FlattenGrad": lambda dy, shape: dy.reshape(shape),
    "GatherDGradV2": lambda x, dim, index, dy: _pulled(lambda x: ops.gather_d(x, dim, index), dy, x),
    "GeLUGrad": lambda dy, x, y: _pulled(ops.GeLU(), dy, x),
    "GeluGradExt": lambda dy, x, approximate="none": _pulled(lambda x: ops.gelu(x, approximate), dy, x),
    "HSigmoidGrad": _by_input(ops.hardsigmoid),
    "HSwishGrad": _by_input(ops.hardswish),
    "HardtanhGrad": _by_input(F.hardtanh),
    "IgammaGradA": lambda a, x: _pulled(lambda a: ops.igamma(a, x), ops.ones_like(a + x), a + 0 * x),
    "InvGrad ReciprocalGrad": lambda y, dy: -dy * ops.conj(y * y),
    "L1LossBackwardExt": _of_loss(F.l1_loss),
    "LeakyReLUGradExt": lambda dy, x, negative_slope=0.01, is_result=False: ops.where(x > 0, dy, dy * negative_slope),
    "LogSigmoidGrad": lambda dy, x, buffer: _pulled(ops.logsigmoid, dy, x),
    "MSELossGradExt": _of_loss(F.mse_loss),
    "MaskedSelectGrad": lambda x, mask, dy: _pulled(lambda x: ops.masked_select(x, mask), dy, x),
    "MinimumGradGrad": lambda x, y, dx, dy: _of_ties(x, y, dx, dy, x < y),
    "MishGradExt": _by_input(ops.mish),
    "PReLUGrad": lambda dy, x, weight: _pulled(ops.prelu, dy, x, weight),
    "ReLU6Grad": lambda dy, x: dy * ((x > 0) & (x <= 6)),
    "ReflectionPad1DGrad ReflectionPad2DGrad ReflectionPad3DGrad": _by_input(lambda x, pad: F.pad(x, pad, "reflect")),
    "ReluGrad": lambda dy, x: ops.where(x > 0, dy, ops.zeros_like(dy)),
    "ReplicationPad1DGrad ReplicationPad2DGrad ReplicationPad3DGrad": _by_input(lambda x, p: F.pad(x, p, "replicate")),
    "RsqrtGrad": lambda y, dy: -0.5 * dy * ops.conj(y * y * y),
    "SiLUGrad": _by_input(ops.silu),
    "SigmoidCrossEntropyWithLogitsGrad": lambda x, label, dy: (ops.sigmoid(x) - label) * dy,
    "SigmoidGrad": lambda y, dy: dy * ops.conj(y * (1 - y)),
    "SliceGrad": lambda dy, x, begin, size: _pulled(lambda x: ops.slice(x, begin, size), dy, x),
    "SoftmaxBackward": _through_softmax,
    "SoftmaxGrad": lambda y, dy: _through_softmax(dy, y),
    "SoftplusGrad": _by_input(ops.Softplus()),
    "SoftplusGradExt": _by_input(F.softplus),
    "SparseSegmentMeanGrad": _of_segments(coordinates.SparseSegmentMeanWithNumSegments),
    "SparseSegmentSqrtNGrad": _of_segments(coordinates.SparseSegmentSqrtNWithNumSegments),
    "SparseSegmentSumGrad": _of_segments(coordinates.SparseSegmentSumWithNumSegments),
    "SqrtGrad": lambda y, dy: dy / ops.conj(2 * y),
    "SwigluGrad": _by_input(ops.swiglu),
    "TanhGrad": lambda y, dy: dy * ops.conj(1 - y * y),
    "ThresholdGrad": lambda dy, x, threshold: dy * (x > threshold),
    "TraceGrad": lambda dy, shape: _transposed(ops.trace, dy, shape),
    "TraceV2Grad": lambda dy, shape, offset=0, axis1=1, axis2=0: _transposed(
        lambda x: ops.diagonal(x, offset, axis1, axis2).sum(-1), dy, shape
    ),
    "UpsampleBicubic2DGrad": _upsampling("bicubic"),
    "UpsampleBilinear2DGrad": _upsampling("bilinear"),
    "UpsampleLinear1DGrad": _upsampling("linear"),
    "UpsampleNearest1DGrad UpsampleNearest2DGrad UpsampleNearest3DGrad": _upsampling("nearest"),
}


def _like(forward: Callable[..., Operation], backward: Operation) -> Callable[..., Operation]:
    """For a primitive with the settings of `forward`, whose instance `backward` is given first."""

    @functools.wraps(forward, updated=())
    def make(*settings: Any, **named: Any) -> Operation:
        return functools.partial(backward, forward(*settings, **named))

    return make


def _normalized_back(dy: Tensor, unit: Tensor, axes: Sequence[int]) -> Tensor:
    """The gradient before a normalisation over `axes` that gave `unit`, times the standard deviation."""
    return dy - dy.mean(axes, True) - unit * (dy * unit).mean(axes, True)


def _layer_norm(begin_norm_axis: int = 1, begin_params_axis: int = 1) -> Operation:
    def backward(x: Tensor, dy: Tensor, variance: Tensor, mean: Tensor, gamma: Tensor) -> tuple[Tensor, ...]:
        start, lead = begin_norm_axis % x.ndim, tuple(range(begin_params_axis % x.ndim))
        kept = x.shape[:start] + (1,) * (x.ndim - start)
        scale = ops.rsqrt(variance.reshape(kept) + 1e-12)
        unit = (x - mean.reshape(kept)) * scale
        dx = _normalized_back(dy * gamma, unit, tuple(range(start, x.ndim))) * scale
        return dx.astype(x.dtype), *((each.sum(lead) if lead else each).astype(gamma.dtype) for each in (dy * unit, dy))

    return backward


def _batch_norm(is_training: bool = False, epsilon: float = 1e-5, data_format: str = "NCHW") -> Operation:
    def backward(dy: Tensor, x: Tensor, gamma: Tensor, mean: Tensor, variance: Tensor, _: Any) -> tuple[Tensor, ...]:
        channel = x.ndim - 1 if data_format == "NHWC" else 1
        axes, shape = [axis for axis in range(x.ndim) if axis != channel], (-1, *(1,) * (x.ndim - channel - 1))
        scale = ops.rsqrt(variance + epsilon).reshape(shape)
        unit = (x - mean.reshape(shape)) * scale
        dx = (_normalized_back(dy, unit, axes) if is_training else dy) * scale * gamma.reshape(shape)
        return dx.astype(x.dtype), (dy * unit).sum(axes), dy.sum(axes).astype(gamma.dtype)

    return backward


def _bias_add(data_format: str = "NCHW") -> Operation:
    return lambda dy: dy.sum([axis for axis in range(dy.ndim) if axis != (dy.ndim - 1 if data_format == "NHWC" else 1)])


def _cdist(p: float = 2.0) -> Operation:
    def backward(dy: Tensor, x: Tensor, other: Tensor, y: Tensor) -> Tensor:
        """It trusts `y` to be the distances."""
        own = ops.cdist(x, other, p)
        scale = ops.where(y == 0, 0, own / y) ** (p - 1) if 0 < p < math.inf else 1
        return _pulled(lambda x: ops.cdist(x, other, p), dy * scale, x)

    return backward


def _grid_sampler(kind: Callable[..., Operation]) -> Callable[..., Operation]:
    def make(
        interpolation_mode: str = "bilinear",
        padding_mode: str = "zeros",
        align_corners: bool = False,
        output_mask: Any = 1,
    ) -> Operation:
        return functools.partial(_pulled, kind(interpolation_mode, padding_mode, align_corners))

    return make


def _mirror_pad(forward: Operation, dy: Tensor, paddings: Tensor) -> Tensor:
    shape = [size - sum(pair) for size, pair in zip(dy.shape, paddings.tolist(), strict=True)]
    return _transposed(lambda x: forward(x, paddings), dy, shape)


def _at_argmax(forward: Operation, x: Tensor, dx: Tensor) -> Tensor:
    """The elements of `dx` in the places where pooling `x` finds its maxima."""
    return _pulled(lambda dy: _pulled(forward, dy, x), dx, ops.zeros_like(forward(x)))


def _resized(forward: Operation, dy: Tensor, x: Tensor) -> Tensor:
    return _pulled(lambda x: forward(x, dy.shape[2:]), dy, x.astype(dy.dtype))


def _nearest(forward: Operation, dy: Tensor, size: Any) -> Tensor:
    return _transposed(lambda x: forward(x, dy.shape[2:]), dy, (*dy.shape[:2], *map(int, size)))


def _saved_output(forward: Operation, x: Tensor, y: Tensor, dy: Tensor) -> Tensor:
    return _pulled(forward, dy, x)


def _prediction_first(forward: Operation, x: Tensor, target: Tensor, dy: Tensor, *weight: Tensor | None) -> Tensor:
    return _pulled(lambda x: forward(x, target, *weight), dy, x)


def _gradient_first(forward: Operation, dy: Tensor, x: Tensor, *others: Any) -> Tensor:
    return _pulled(lambda x: forward(x, *others), dy, x)


def _without_rest(forward: Operation, dy: Tensor, x: Tensor, *_: Any) -> Tensor:
    return _pulled(forward, dy, x)


def _unpooled(forward: Operation, x: Tensor, dy: Tensor, argmax: Tensor) -> Tensor:
    return _gradient_first(forward, dy, x, argmax)


def _pooled_with_argmax(forward: Operation, x: Tensor, dy: Tensor, argmax: Tensor) -> Tensor:
    return _to_argmax(dy, x, argmax, x.ndim - 2)


_WITH_SETTINGS: dict[str, Callable[..., Operation]] = {
    "AffineGridGrad": _like(
        ops.AffineGrid, lambda f, dy, size: _transposed(lambda x: f(x, size), dy, (len(dy), dy.ndim - 2, dy.ndim - 1))
    ),
    "AvgPoolGrad": _like(ops.AvgPool, _saved_output),
    "BatchNormGrad": _batch_norm,
    "BiasAddGrad": _bias_add,
    "BinaryCrossEntropyGrad": _like(ops.BinaryCrossEntropy, _prediction_first),
    "CdistGrad": _cdist,
    "Dilation2DBackpropFilter": _like(ops.Dilation2D, lambda f, x, w, dy: _pulled(f, dy, x, w)[1]),
    "Dilation2DBackpropInput": _like(ops.Dilation2D, lambda f, x, w, dy: _pulled(f, dy, x, w)[0]),
    "DropoutGrad": lambda keep_prob=0.5: lambda dy, mask: dy * mask / keep_prob,
    "GluGrad": _like(ops.GLU, _gradient_first),
    "GridSampler2DGrad": _grid_sampler(ops.GridSampler2D),
    "GridSampler3DGrad": _grid_sampler(ops.GridSampler3D),
    "HShrinkGrad": _like(ops.HShrink, _gradient_first),
    "KLDivLossGrad": _like(ops.KLDivLoss, _gradient_first),
    "L2NormalizeGrad": _like(ops.L2Normalize, _saved_output),
    "LRNGrad": _like(ops.LRN, _without_rest),
    "LayerNormGrad": _layer_norm,
    "LogSoftmaxGrad": lambda axis=-1: lambda y, dy: dy - ops.exp(y) * dy.sum(axis, True),
    "LogitGrad": _like(ops.Logit, _gradient_first),
    "MaxPool3DGrad": _like(ops.MaxPool3D, _saved_output),
    "MaxPool3DGradGrad": _like(ops.MaxPool3D, lambda f, x, y, dx: _at_argmax(f, x, dx)),
    "MaxPool3DGradWithArgmax": _like(ops.MaxPool3DWithArgmax, _pooled_with_argmax),
    "MaxPoolGrad": _like(ops.MaxPool, _saved_output),
    "MaxPoolGradGrad": _like(ops.MaxPool, lambda f, x, y, dx: _at_argmax(f, x, dx)),
    "MaxPoolGradWithArgmaxV2": _like(ops.MaxPoolWithArgmaxV2, _pooled_with_argmax),
    "MaxUnpool2DGrad": _like(ops.MaxUnpool2D, _unpooled),
    "MaxUnpool3DGrad": _like(ops.MaxUnpool3D, _unpooled),
    "MaximumGrad": lambda grad_x=True, grad_y=True: lambda x, y, dy: _pulled(ops.maximum, dy, x, y),
    "MaximumGradGrad": lambda grad_x=True, grad_y=True: lambda x, y, dx, dy: _of_ties(x, y, dx, dy, x > y),
    "MedianGrad": _like(ops.Median, _without_rest),
    "MinimumGrad": lambda grad_x=True, grad_y=True: lambda x, y, dy: _pulled(ops.minimum, dy, x, y),
    "MirrorPadGrad": _like(ops.MirrorPad, _mirror_pad),
    "MultiMarginLossGrad": _like(ops.MultiMarginLoss, _gradient_first),
    "MultilabelMarginLossGrad": _like(ops.MultilabelMarginLoss, lambda f, dy, x, t, _: _gradient_first(f, dy, x, t)),
    "MvlgammaGrad": _like(ops.Mvlgamma, _gradient_first),
    "NLLLossGrad": _like(ops.NLLLoss, lambda f, x, dy, labels, weight, _: _gradient_first(f, dy, x, labels, weight)),
    "PdistGrad": _like(ops.Pdist, _without_rest),
    "ROIAlignGrad": _like(ops.ROIAlign, lambda f, dy, rois, shape: _transposed(lambda x: f(x, rois), dy, shape)),
    "ResizeBicubicGrad": _like(ops.ResizeBicubic, _resized),
    "ResizeBilinearGrad": _like(ops.ResizeBilinearV2, _resized),
    "ResizeLinear1DGrad": _like(ops.ResizeLinear1D, _resized),
    "ResizeNearestNeighborGrad ResizeNearestNeighborV2Grad": _like(ops.ResizeNearestNeighborV2, _nearest),
    "SmoothL1LossGrad": _like(ops.SmoothL1Loss, _prediction_first),
    "SoftMarginLossGrad": _like(ops.SoftMarginLoss, _prediction_first),
    "SoftShrinkGrad": _like(ops.SoftShrink, _gradient_first),
    "StridedSliceGrad": _like(ops.StridedSlice, lambda f, dy, shape, *at: _transposed(lambda x: f(x, *at), dy, shape)),
    "UpsampleTrilinear3DGrad": _like(
        ops.UpsampleTrilinear3D, lambda f, dy, shape, *sizes: _transposed(lambda x: f(x, *sizes), dy, shape)
    ),
}


class _WithSettings(Primitive):
    _make: Callable[..., Operation]

    def __init__(self, *settings: Any, **named: Any) -> None:
        vars(self).update(inspect.signature(self._make).bind(*settings, **named).arguments)
        self._backward = self._make(*settings, **named)

    def __call__(self, *inputs: Any) -> Any:
        return self._backward(*inputs)


for _table, _base, _member in ((_PLAIN, PlainPrimitive, "__call__"), (_WITH_SETTINGS, _WithSettings, "_make")):
    for _names, _function in _table.items():
        globals().update({name: type(name, (_base,), {_member: staticmethod(_function)}) for name in _names.split()})
