"""The one table of MindIR's primitives: how a node holds each one's settings, and what runs it.

A file can name nothing else, so it cannot reach anything that prints, writes or runs code.
"""

import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from jax.core import max_dim, min_dim

from msjax import mint
from msjax._core import dtypes
from msjax._core.tensor import Tensor, as_tensor, wrap
from msjax._export._sizes import is_symbolic
from msjax.mint.nn import functional
from msjax.ops import _api as ops


class Entry(NamedTuple):
    """`make(**settings)` gives the operation. With `trailing`, MindSpore 2.10 passes the settings as last inputs."""

    make: Callable[..., Callable[..., Any]]
    settings: tuple[str, ...]
    trailing: bool


_TYPE_NAMES = {30: "bool", 32: "int8", 33: "int16", 34: "int32", 35: "int64", 37: "uint8", 38: "uint16", 39: "uint32"}
_TYPE_NAMES |= {40: "uint64", 42: "float16", 43: "float32", 44: "float64", 45: "bfloat16"}
_TYPE_NAMES |= {51: "complex64", 52: "complex128"}
TYPE_IDS = {number: dtypes.as_type(name) for number, name in _TYPE_NAMES.items()}

CODES: dict[str, dict[int, Any]] = {
    "coordinate_transformation_mode": dict(enumerate(["asymmetric", "align_corners", "half_pixel"])),
    "data_format": {0: "NCHW", 1: "NHWC", 14: "NCDHW"},
    "indexing": dict(enumerate(["ij", "xy"])),
    "interpolation_mode": dict(enumerate(["bilinear", "nearest"])),
    "output_type": TYPE_IDS,
    "pad_mode": dict(enumerate(["PAD", "SAME", "VALID"])),
    "padding_mode": dict(enumerate(["zeros", "border", "reflection"])),
    "reduction": dict(enumerate(["sum", "mean", "none"])),
}
"""The numbers that stand for a trailing setting's values."""

ATTRIBUTE_NAMES = {"data_format": "format"}
"""The settings whose attributes have other names."""

# Classes of `ops`, whose constructors name the settings.
_WITH_TRAILING_SETTINGS = """
    ACos Abs Acosh AdaptiveMaxPool2D Add AddN Addcdiv Addcmul Angle ArgMaxWithValue ArgMinWithValue Argmax Argmin Asin
    Asinh Assign AssignAdd AssignSub Atan Atan2 Atanh AvgPool BCEWithLogitsLoss BatchMatMul BatchNorm Betainc BiasAdd
    BinaryCrossEntropy BroadcastTo Cdist CeLU Ceil Cholesky CholeskyInverse Complex Concat Conj Cos Cosh Cross CumProd
    CumSum Cummax Cummin Dense Diag Div Dropout Elu Equal Erf Erfc Erfinv Exp ExpandDims Expm1 FastGeLU Flatten Floor
    FloorDiv FloorMod GLU Gather GatherD GatherNd Gcd GeLU Greater GreaterEqual GridSampler2D GridSampler3D HShrink
    HSigmoid HSwish Identity IsClose IsFinite IsInf LayerNorm LeftShift Lerp LerpScalar Less LessEqual LinSpace Log
    Log1p LogMatrixDeterminant LogSoftmax LogicalAnd LogicalNot LogicalOr LogicalXor Logit MaskedFill MaskedScatter
    MaskedSelect MatMul MatrixDeterminant Maximum Meshgrid Minimum Mul NLLLoss NanToNum Neg NextAfter NonZero NotEqual
    OneHot OnesLike PReLU Polar Pow Qr Range ReLU ReLU6 Real RealDiv Reciprocal ReduceAll ReduceAny ReduceMax
    ReduceMean ReduceMin ReduceProd ReduceStd ReduceSum Reshape ResizeBicubic ResizeBilinearV2 ResizeLinear1D
    ResizeNearestNeighbor ResizeNearestNeighborV2 ReverseV2 RightShift RmsNorm Roll Round Rsqrt ScatterNd Select Shape
    Sigmoid Sign Sin Sinc Sinh Slice SmoothL1Loss SoftMarginLoss SoftShrink Softmax Split Sqrt Square Squeeze
    StridedSlice Sub Svd Tan Tanh TensorScatterAdd TensorShape Tile Trace Transpose Triu Trunc UnsortedSegmentSum
    UpsampleNearest3D UpsampleTrilinear3D Xlogy ZerosLike
"""
_WITH_ATTRIBUTES = """
    AdaptiveAvgPool2D AdaptiveAvgPool3D AffineGrid AvgPool3D BatchToSpace BatchToSpaceND BitwiseAnd BitwiseOr
    BitwiseXor ChannelShuffle ComplexAbs Conv2D Conv2DBackpropInput Conv2DTranspose Conv3D Conv3DTranspose
    CropAndResize DepthToSpace Digamma DivNoNan Dropout2D Dropout3D Einsum EmbeddingLookup FillV2 Fmax Fmin Hypot IOU
    Im2Col Imag Inv Invert IsNan KLDivLoss L2Loss L2Normalize LRN LSTM Lgamma LpNorm MatrixBandPart MatrixInverse
    MaxPool MaxPool3DWithArgmax MaxPoolWithArgmax MaxPoolWithArgmaxV2 MaxUnpool2D MirrorPad Mish Mod
    NMSWithMask Pad PadV3 ROIAlign Rank ReverseSequence Rint SeLU SigmoidCrossEntropyWithLogits Size
    SoftmaxCrossEntropyWithLogits Softplus Softsign Sort SpaceToBatch SpaceToBatchND SpaceToDepth
    SparseSoftmaxCrossEntropyWithLogits SplitV SquaredDifference StandardNormal StopGradient TensorScatterMax
    TensorScatterMin TensorScatterMul TensorScatterSub TensorScatterUpdate TopK Tril
    TruncateDiv TruncateMod UniformReal Unique UnsortedSegmentMax UnsortedSegmentMin Unstack Xdivy
"""


def _dtype(value: Any) -> Any:
    return TYPE_IDS[value] if isinstance(value, int) else value


def _typed(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` for a node whose last input is the number of a dtype."""
    return lambda *inputs: function(*inputs[:-1], dtype=_dtype(inputs[-1]))


def _convert(x: Any, dtype: Any) -> Tensor:
    if isinstance(x, Tensor):
        return x.astype(dtype)
    tensor = Tensor(x, dtype)
    if any(map(is_symbolic, x if isinstance(x, tuple) else [x])):
        vars(tensor)["sizes"] = x  # a model that is exported again may turn it back
    return tensor


def _numbers(read: Callable[[Tensor], Any]) -> Callable[[Tensor], Any]:
    return lambda x: vars(x)["sizes"] if "sizes" in vars(x) else read(x)


def _sliced(x: Tensor, axis: int, *bounds: Any) -> Tensor:
    return x[(*[slice(None)] * (axis % x.ndim), slice(*bounds))]


def _divide(x: Any, y: Any, mode: int | None) -> Tensor:
    return ops.div(x, y, rounding_mode={None: None, 1: "trunc", 2: "floor"}[mode])


def _arithmetic(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` for numbers alone: a file must not multiply a tuple or format a string."""

    def run(*numbers: Any) -> Any:
        known = [number for number in numbers if not is_symbolic(number)]
        if not all(isinstance(number, int | float) and not abs(number) > 2**64 for number in known):
            raise TypeError("its inputs must be numbers of at most 64 bits")
        return function(*numbers)

    return run


def _raise(*inputs: Any) -> None:
    raise ValueError(f"the model raises {inputs[0]!r}: {inputs[1:2]!r}")


def _max_pool_3d(kernel_size: Any, strides: Any, pad_mode: str, pad_list: Any, ceil_mode: int) -> ops.MaxPool3D:
    if pad_mode in ("SAME", "VALID"):  # `pad_list` then holds what MindSpore worked out
        return ops.MaxPool3D(kernel_size, strides, pad_mode)
    return ops.MaxPool3D(kernel_size, strides, "pad", pad_list, bool(ceil_mode))


def _stack(axis: int = 0) -> Callable[..., Tensor]:
    return lambda *parts: ops.stack(parts if isinstance(parts[0], Tensor) else parts[0], axis)


# Primitives that take all as inputs, by the function that runs them.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "AcosExt": ops.acos,
    "AdaptiveAvgPool1D": functional.adaptive_avg_pool1d,
    "AdaptiveAvgPool2DExt": functional.adaptive_avg_pool2d,
    "AddExt AddScalar": lambda x, y, alpha: mint.add(x, y, alpha=alpha),
    "Addmm": lambda x, a, b, beta, alpha: ops.addmm(x, a, b, beta=beta, alpha=alpha),
    "Arange": _typed(mint.arange),
    "ArgMaxExt": mint.argmax,
    "ArgMinExt": mint.argmin,
    "AsinExt": ops.asin,
    "AtanExt": ops.atan,
    "AvgPool2D": functional.avg_pool2d,
    "Baddbmm": ops.baddbmm,
    "BatchMatMulExt MatMulExt Mm": ops.matmul,
    "BitwiseAndScalar BitwiseAndTensor": operator.and_,
    "BitwiseNot": operator.invert,
    "BitwiseOrScalar BitwiseOrTensor": operator.or_,
    "BoolNot": operator.not_,
    "BroadcastToView": ops.broadcast_to,
    "Cast ScalarToTensor TupleToTensor": _typed(_convert),
    "Chunk ChunkView": mint.chunk,
    "ClampScalar ClampTensor": ops.clamp,
    "Clone Contiguous Copy TensorMove": lambda x: wrap(as_tensor(x)._read()),
    "ConstantPadND": lambda x, padding, value: functional.pad(x, padding, value=value),
    "Conv1DExt": functional.conv1d,
    "Conv2DExt": functional.conv2d,
    "Conv3DExt": functional.conv3d,
    "ConvTranspose2D": functional.conv_transpose2d,
    "CumsumExt": _typed(mint.cumsum),
    "DivMod DivMods": _divide,
    "Divs": ops.div,
    "EluExt": functional.elu,
    "Embedding": functional.embedding,
    "EqScalar": ops.equal,
    "Exp2": ops.exp2,
    "ExpandAs": lambda x, other: ops.broadcast_to(x, other.shape),
    "ExpandDimsView": ops.expand_dims,
    "Eye": _typed(ops.eye),
    "FillScalar FillTensor": _typed(mint.full),
    "FlattenExt": mint.flatten,
    "FloorDivScalar": ops.floor_divide,
    "FullLike": _typed(mint.full_like),
    "GeluExt": lambda x, tanh: ops.gelu(x, "tanh" if tanh else "none"),
    "GreaterEqualScalar": ops.greater_equal,
    "GroupNorm": lambda x, *others: (ops.group_norm(x, *others),),
    "Hardtanh": ops.hardtanh,
    "IndexSelect": ops.index_select,
    "LayerNormExt": lambda x, *others: (functional.layer_norm(x, *others),),
    "LeakyReLUExt": functional.leaky_relu,
    "LessScalar": ops.less,
    "Log10": ops.log10,
    "Log2": ops.log2,
    "LogSigmoid": lambda x: (ops.logsigmoid(x),),
    "LogSoftmaxExt": _typed(functional.log_softmax),
    "LogSumExp": mint.logsumexp,
    "MaskedFillScalar": ops.masked_fill,
    "Max MaxDim": mint.max,
    "MeanExt": _typed(mint.mean),
    "Min MinDim": mint.min,
    "MishExt": ops.mish,
    "Muls": ops.mul,
    "Narrow NarrowView": ops.narrow,
    "Ones": _typed(ops.ones),
    "OnesLikeExt": _typed(mint.ones_like),
    "Outer": ops.outer,
    "PowScalarTensor PowTensorScalar": operator.pow,
    "ProdExt": _typed(mint.prod),
    "RemainderScalarTensor RemainderTensorScalar RemainderTensorTensor": ops.remainder,
    "Repeat": ops.tile,
    "RepeatInterleaveInt RepeatInterleaveTensor": lambda x, counts, axis, _: mint.repeat_interleave(x, counts, axis),
    "SeLUExt": ops.selu,
    "SelectExtView": mint.select,
    "SelectV2": ops.where,
    "SiLU": ops.silu,
    "SliceExt SliceExtView": _sliced,
    "SoftplusExt": functional.softplus,
    "SortExt": lambda x, axis, descending, _: mint.sort(x, dim=axis, descending=descending),
    "SplitTensor SplitTensorView SplitWithSize SplitWithSizeView": mint.split,
    "StackExt": ops.stack,
    "Std": lambda x, axis, correction, keep: mint.std(x, axis, correction=correction, keepdim=keep),
    "SubExt SubScalar": lambda x, y, alpha: mint.sub(x, y, alpha=alpha),
    "SumExt": _typed(mint.sum),
    "TExt": ops.t,
    "TopkExt": mint.topk,
    "TransposeExtView": ops.swapaxes,
    "TransposeView": ops.transpose,
    "TrilExt": ops.tril,
    "UnstackExtView": ops.unbind,
    "Var": lambda x, axis, correction, keep: mint.var(x, axis, correction=correction, keepdim=keep),
    "View": ops.reshape,
    "Zeros": _typed(ops.zeros),
    "ZerosLikeExt": _typed(mint.zeros_like),
    "ScalarAdd": _arithmetic(operator.add),
    "ScalarDiv": _arithmetic(operator.truediv),
    "ScalarEq": _arithmetic(operator.eq),
    "ScalarFloorDiv": _arithmetic(operator.floordiv),
    "ScalarGe": _arithmetic(operator.ge),
    "ScalarGt": _arithmetic(operator.gt),
    "ScalarLe": _arithmetic(operator.le),
    "ScalarLt": _arithmetic(operator.lt),
    "ScalarMax": _arithmetic(max_dim),
    "ScalarMin": _arithmetic(min_dim),
    "ScalarMod": _arithmetic(operator.mod),
    "ScalarMul": _arithmetic(operator.mul),
    "ScalarPow": _arithmetic(lambda x, y: type(x * y)(float(x) ** y)),
    "ScalarSub": _arithmetic(operator.sub),
    "ScalarUsub": _arithmetic(operator.neg),
}
# Those that MindSpore writes with attributes, of which none is needed.
_STRUCTURE: dict[str, Callable[..., Any]] = {
    "Depend Load": lambda x, *_: x,
    "InSequence": lambda item, sequence: item in sequence,
    "JoinedStr": lambda *parts: "".join(map(str, parts))[:1000],
    "ListGetItem RealTupleGetItem TupleGetItem list_getitem": lambda items, index: tuple(items)[index],
    "ListToTuple": tuple,
    "MakeTuple RealMakeTuple": lambda *items: items,
    "SequenceAdd": lambda first, second: (*first, *second),
    "SequenceSlice": lambda items, *bounds: tuple(items)[slice(*bounds)],
    "Switch": lambda condition, chosen, other: chosen if condition else other,
    "TensorToScalar": _numbers(Tensor.item),
    "TensorToTuple": _numbers(lambda x: tuple(x.tolist())),
    "is_": operator.is_,
    "is_not": operator.is_not,
    "list_equal tuple_equal": operator.eq,
    "make_list": lambda *items: list(items),
    "raise": _raise,
    "sequence_len": len,
}


def _of_class(make: Any, trailing: bool) -> Entry:
    return Entry(make, tuple(inspect.signature(make).parameters), trailing)


def _of_functions(functions: dict[str, Callable[..., Any]], trailing: bool) -> dict[str, Entry]:
    return {
        name: Entry(functools.partial(lambda run: run, function), (), trailing)
        for names, function in functions.items()
        for name in names.split()
    }


PRIMITIVES: dict[str, Entry] = {
    **{name: _of_class(getattr(ops, name), True) for name in _WITH_TRAILING_SETTINGS.split()},
    **{name: _of_class(getattr(ops, name), False) for name in _WITH_ATTRIBUTES.split()},
    **_of_functions(_FUNCTIONS, True),
    **_of_functions(_STRUCTURE, False),
    "MaxPool3D": _of_class(_max_pool_3d, False),
    "Stack": _of_class(_stack, False),
}
