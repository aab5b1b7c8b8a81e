"""The operations of `ops.auto_generate` that have no settings and that msjax has under another name.

A key lists the primitive and then the functions that MindSpore has for it, without those that are public elsewhere.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from msjax import mint, ops
from msjax._compat.ops.generated import seeded
from msjax._core import dtypes
from msjax._core.tensor import Tensor
from msjax.mint import linalg
from msjax.mint.nn import functional as F
from msjax.scipy import fft

Operations = dict[str, Callable[..., Any]]


def _into(input: Tensor, result: Tensor) -> Tensor:
    return input.copy_(result)


def _scatter(input: Tensor, dim: int, index: Tensor, src: Any, reduce: str = "none") -> Tensor:
    return mint.clone(input).scatter_(dim, index, src, **({} if reduce == "none" else {"reduce": reduce}))


def _slice(input: Tensor, dim: int, start: int, end: int, step: int) -> Tensor:
    index = [slice(None)] * input.ndim
    index[dim] = slice(start, end, step)
    return input[tuple(index)]


def _padding(mode: str) -> Callable[..., Tensor]:
    return lambda input, padding: F.pad(input, padding, mode)


def _resizing(mode: str) -> Callable[..., Tensor]:
    if mode == "nearest":
        return lambda x, output_size=None, scales=None: F.interpolate(x, output_size, scales, mode)
    return lambda x, output_size=None, scales=None, align_corners=False: F.interpolate(
        x, output_size, scales, mode, align_corners
    )


def _of_numbers(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    return lambda x, y: function(x, y)


_ELEMENTWISE: Operations = {
    "AcosExt": mint.acos,
    "AcoshExt": mint.acosh,
    "AddExt add_ext AddScalar add_scalar": mint.add,
    "AddcdivExt": mint.addcdiv,
    "AddcmulExt": mint.addcmul,
    "AsinExt": mint.asin,
    "AsinhExt": mint.asinh,
    "Atan2Ext": mint.atan2,
    "AtanExt": mint.atan,
    "BitwiseAndScalar BitwiseAndTensor": mint.bitwise_and,
    "BitwiseNot": mint.bitwise_not,
    "BitwiseOrScalar BitwiseOrTensor": mint.bitwise_or,
    "BitwiseXorScalar BitwiseXorTensor": mint.bitwise_xor,
    "ClampScalar clamp_scalar ClampTensor clamp_tensor": mint.clamp,
    "DivMod DivMods Divs divs": mint.div,
    "EqScalar eq_scalar": mint.eq,
    "EqualExt": lambda input, other: Tensor(mint.equal(input, other)),
    "Exp2": mint.exp2,
    "FloorDivScalar floor_div_scalar": mint.floor_divide,
    "FmodScalar FmodTensor": mint.fmod,
    "Frac": mint.frac,
    "GreaterEqualScalar": mint.greater_equal,
    "IsNegInf": mint.isneginf,
    "LessScalar less_scalar less": mint.less,
    "Log10": mint.log10,
    "Log2": mint.log2,
    "LogAddExp": mint.logaddexp,
    "LogAddExp2": mint.logaddexp2,
    "MaskedFillScalar": lambda input, mask, value: ops.masked_fill(input, mask, value),
    "Muls mul_ext": mint.mul,
    "PowScalarTensor PowTensorScalar": mint.pow,
    "RemainderScalarTensor RemainderTensorScalar RemainderTensorTensor remainder_ext": mint.remainder,
    "SelectV2 select_v2": lambda condition, input, other: mint.where(condition, input, other),
    "SubExt sub_ext SubScalar sub_scalar": mint.sub,
    "XLogYScalarOther XLogYScalarSelf": mint.xlogy,
    "lerp lerp_scalar": mint.lerp,
}

_REDUCTIONS: Operations = {
    "Any AnyExt": mint.any,
    "ArgMaxExt": mint.argmax,
    "ArgMinExt": mint.argmin,
    "ArgSort": mint.argsort,
    "BincountExt": mint.bincount,
    "CountNonZero": mint.count_nonzero,
    "CumminExt": mint.cummin,
    "CumsumExt": mint.cumsum,
    "HistcExt": mint.histc,
    "Kthvalue kthvalue": mint.kthvalue,
    "LinalgVectorNorm": linalg.vector_norm,
    "LogSumExp": mint.logsumexp,
    "Max max_ max_ext": mint.max,
    "MaxDim": lambda input, dim, keepdim=False: mint.max(input, dim, keepdim),
    "MeanExt mean_ext": mint.mean,
    "MedianDim": lambda input, dim=-1, keepdim=False: mint.median(input, dim, keepdim),
    "MedianExt": mint.median,
    "Min min_ min_ext": mint.min,
    "MinDim": lambda input, dim, keepdim=False: mint.min(input, dim, keepdim),
    "Nansum": mint.nansum,
    "Norm": lambda input, p=2.0, dim=None, keepdim=False, dtype=None: mint.norm(input, p, dim, keepdim, dtype=dtype),
    "ProdExt prod_ext": mint.prod,
    "SortExt sort_ext": mint.sort,
    "Std": mint.std,
    "StdMean": mint.std_mean,
    "SumExt sum_ext": mint.sum,
    "TopkExt": mint.topk,
    "Var": mint.var,
    "VarMean": mint.var_mean,
}

_PRODUCTS: Operations = {
    "Addbmm": mint.addbmm,
    "Addmm": mint.addmm,
    "Addmv": mint.addmv,
    "Baddbmm baddbmm": mint.baddbmm,
    "BatchMatMulExt": mint.bmm,
    "Dot": mint.dot,
    "EinsumExt": lambda equation, operands: mint.einsum(equation, *operands),
    "LinalgQr": linalg.qr,
    "MatMulExt matmul_ext": mint.matmul,
    "MatrixInverseExt matrix_inverse_ext": mint.inverse,
    "Mm": mint.mm,
    "Mv": mint.mv,
    "Outer": mint.outer,
    "TraceExt": mint.trace,
    "TraceV2": lambda input, offset=0, axis1=1, axis2=0, dtype=None: input.trace(offset, axis1, axis2, dtype),
    "TriangularSolve": mint.triangular_solve,
}

_CREATION: Operations = {
    "Arange": lambda start, end, step, dtype=None: mint.arange(start, end, step, dtype=dtype),
    "Clone Copy copy": mint.clone,
    "Empty": lambda size, dtype=None, device=None, pin_memory=False: mint.empty(size, dtype=dtype),
    "EmptyLike": mint.empty_like,
    "FillScalar FillTensor": mint.full,
    "FullLike": mint.full_like,
    "LinSpaceExt": mint.linspace,
    "NewEmpty": Tensor.new_empty,
    "NewFull": Tensor.new_full,
    "NewOnes new_ones": Tensor.new_ones,
    "NewZeros new_zeros": Tensor.new_zeros,
    "OnesLikeExt": mint.ones_like,
    "TupleToTensor": lambda input_tuple, dtype=None: Tensor(input_tuple, dtype),
    "TypeAs type_as": Tensor.type_as,
    "ZerosLikeExt": mint.zeros_like,
}

_SHAPES: Operations = {
    "BroadcastToView": mint.broadcast_to,
    "Chunk ChunkView chunk_ext": mint.chunk,
    "ConstantPadND": lambda input, padding, value=0.0: F.pad(input, padding, "constant", value),
    "Contiguous contiguous": Tensor.contiguous,
    "DiagExt": mint.diag,
    "DiagonalView": ops.diagonal,
    "ExpandAs": lambda input, other: input.expand_as(other),
    "ExpandDimsView expand_dims_view": mint.unsqueeze,
    "FlattenExt flatten_ext": mint.flatten,
    "ImagView": mint.imag,
    "IndexAddExt": mint.index_add,
    "IndexFillScalar index_fill_scalar IndexFillTensor index_fill_tensor index_fill_ext": (
        lambda input, dim, index, value: mint.clone(input).index_fill_(dim, index, value)
    ),
    "IndexSelect": mint.index_select,
    "Narrow narrow NarrowView": mint.narrow,
    "NonZeroExt": lambda input: mint.nonzero(input, as_tuple=True),
    "RealView": mint.real,
    "ReflectionPad1D ReflectionPad2D ReflectionPad3D": _padding("reflect"),
    "Repeat": lambda input, repeats: mint.tile(input, tuple(repeats)),
    "RepeatInterleaveInt RepeatInterleaveTensor repeat_interleave_ext": mint.repeat_interleave,
    "ReplicationPad1D ReplicationPad2D ReplicationPad3D": _padding("replicate"),
    "Scatter ScatterValue": _scatter,
    "ScatterAddExt": mint.scatter_add,
    "SelectExtView": mint.select,
    "SliceExt SliceExtView": _slice,
    "SplitTensor SplitTensorView SplitWithSize SplitWithSizeView": (
        lambda input, split_size, dim=0: mint.split(input, split_size, dim)
    ),
    "TExt t_ext": mint.t,
    "Take": mint.take,
    "TransposeExtView": mint.transpose,
    "TransposeView transpose_view": lambda input, input_perm: mint.permute(input, input_perm),
    "TrilExt tril_ext": mint.tril,
    "UnstackExtView": mint.unbind,
    "View view": lambda input, shape: input.view(shape),
    "ViewAs": Tensor.view_as,
    "ViewDtype view_dtype": lambda input, dtype: input.view(dtype),
    "split_ext": lambda tensor, split_size, dim=0: mint.split(tensor, split_size, dim),
}

_LAYERS: Operations = {
    "AdaptiveAvgPool1D": F.adaptive_avg_pool1d,
    "AdaptiveAvgPool2DExt": F.adaptive_avg_pool2d,
    "AdaptiveAvgPool3DExt adaptive_avg_pool3d_ext": F.adaptive_avg_pool3d,
    "AddRmsNorm": ops.add_rms_norm,
    "AvgPool1D avg_pool1d_ext": F.avg_pool1d,
    "AvgPool2D avg_pool2d_ext": F.avg_pool2d,
    "AvgPool3DExt": F.avg_pool3d,
    "Col2ImExt fold_ext": F.fold,
    "Conv1DExt": F.conv1d,
    "Conv2DExt": F.conv2d,
    "Conv3DExt": F.conv3d,
    "ConvTranspose2D": F.conv_transpose2d,
    "Embedding": F.embedding,
    "GeluExt": F.gelu,
    "Hardtanh hardtanh": F.hardtanh,
    "Im2ColExt unfold_ext": F.unfold,
    "KLDiv": F.kl_div,
    "L1LossExt l1_loss_ext": F.l1_loss,
    "LeakyReLUExt leaky_relu_ext": F.leaky_relu,
    "MSELossExt": F.mse_loss,
    "MaxUnpool2DExt": F.max_unpool2d,
    "MishExt mish_ext": F.mish,
    "PixelShuffle": F.pixel_shuffle,
    "RingAttentionUpdate": ops.ring_attention_update,
    "RotaryPositionEmbedding": ops.rotary_position_embedding,
    "SeLUExt selu_ext": F.selu,
    "SiLU": F.silu,
    "SoftplusExt softplus_ext": F.softplus,
    "Swiglu": ops.swiglu,
    "Threshold threshold": F.threshold,
    "UpsampleBicubic2D": _resizing("bicubic"),
    "UpsampleBilinear2D": _resizing("bilinear"),
    "UpsampleLinear1D": _resizing("linear"),
    "UpsampleNearest1D UpsampleNearest2D": _resizing("nearest"),
    "elu_ext": F.elu,
    "log_softmax_ext": F.log_softmax,
    "one_hot_ext": F.one_hot,
    "relu": F.relu,
}

_IN_PLACE: Operations = {
    "InplaceAddExt inplace_add_ext InplaceAddsExt inplace_adds_ext": Tensor.add_,
    "InplaceAddmm": Tensor.addmm_,
    "InplaceClampScalar inplace_clamp_scalar InplaceClampTensor inplace_clamp_tensor": Tensor.clamp_,
    "InplaceCopy inplace_copy": Tensor.copy_,
    "InplaceDiv div_tensor_ InplaceDivs div_scalar_": Tensor.div_,
    "InplaceDivMod divmod_tensor_ InplaceDivMods divmod_scalar_": Tensor.div_,
    "InplaceElu inplace_elu": F.elu_,
    "InplaceErfinv": Tensor.erfinv_,
    "InplaceExp": Tensor.exp_,
    "InplaceFillDiagonal fill_diagonal_": Tensor.fill_diagonal_,
    "InplaceFillScalar inplace_fill_scalar InplaceFillTensor inplace_fill_tensor": Tensor.fill_,
    "InplaceFloor floor_": Tensor.floor_,
    "InplaceFloorDivide InplaceFloorDivides": Tensor.floor_divide_,
    "InplaceHardtanh": F.hardtanh_,
    "InplaceIndexAddExt": Tensor.index_add_,
    "InplaceIndexCopy": Tensor.index_copy_,
    "InplaceIndexFillScalar InplaceIndexFillTensor": Tensor.index_fill_,
    "InplaceIndexPut index_put_": Tensor.index_put_,
    "InplaceLog": Tensor.log_,
    "InplaceMaskedFillScalar masked_fill_scalar_ InplaceMaskedFillTensor masked_fill_tensor_": Tensor.masked_fill_,
    "InplaceMaskedScatter": Tensor.masked_scatter_,
    "InplaceMul inplace_mul InplaceMuls inplace_muls": Tensor.mul_,
    "InplacePut put_": Tensor.put_,
    "InplaceReLU": F.relu_,
    "InplaceRemainderTensorScalar InplaceRemainderTensorTensor": Tensor.remainder_,
    "InplaceScatterAdd inplace_scatter_add": Tensor.scatter_add_,
    "InplaceScatterSrc InplaceScatterSrcReduce": (
        lambda input, dim, index, src, reduce="none": _into(input, _scatter(input, dim, index, src, reduce))
    ),
    "InplaceScatterValue InplaceScatterValueReduce": (
        lambda input, dim, index, value, reduce="none": _into(input, _scatter(input, dim, index, value, reduce))
    ),
    "InplaceSiLU inplace_silu": lambda input: _into(input, F.silu(input)),
    "InplaceSigmoid": Tensor.sigmoid_,
    "InplaceSign inplace_sign": Tensor.sign_,
    "InplaceSubExt sub_tensor_ InplaceSubScalar sub_scalar_": Tensor.sub_,
    "InplaceTanh": Tensor.tanh_,
    "InplaceThreshold": F.threshold_,
    "InplaceZero zero_": Tensor.zero_,
}

_RANDOM: Operations = {
    "BernoulliExt": lambda input, seed, offset: mint.bernoulli(input, generator=seeded.at(seed, offset)),
    "DropoutExt": seeded.dropout,
    "InplaceNormal": lambda input, mean, std, seed, offset: input.normal_(mean, std, generator=seeded.at(seed, offset)),
    "InplaceUniform": lambda input, from_, to, seed, offset: input.uniform_(
        from_, to, generator=seeded.at(seed, offset)
    ),
    "MultinomialExt": lambda input, num_samples, replacement, seed, offset: mint.multinomial(
        input, num_samples, replacement, generator=seeded.at(seed, offset)
    ),
    "RandExt": lambda shape, seed, offset, dtype=None, device=None: mint.rand(
        shape, generator=seeded.at(seed, offset), dtype=dtype
    ),
    "RandInt": lambda low, high, shape, seed, offset, dtype=None, device=None: mint.randint(
        low, high, shape, generator=seeded.at(seed, offset), dtype=dtype
    ),
    "Randn": lambda shape, seed, offset, dtype=None, device=None: mint.randn(
        shape, generator=seeded.at(seed, offset), dtype=dtype
    ),
    "RandpermExt": lambda n, seed, offset, dtype=dtypes.int64: mint.randperm(
        n, generator=seeded.at(seed, offset), dtype=dtype
    ),
    "uniform_ext": lambda tensor, a, b, generator=None: mint.clone(tensor).uniform_(a, b, generator=generator),
}

_NUMBERS: Operations = {
    "BoolNot": lambda x: not x,
    "ScalarAdd": _of_numbers(operator.add),
    "ScalarBool": lambda x: bool(x),
    "ScalarDiv": _of_numbers(operator.truediv),
    "ScalarEq": _of_numbers(operator.eq),
    "ScalarFloorDiv": _of_numbers(operator.floordiv),
    "ScalarGe": _of_numbers(operator.ge),
    "ScalarGt": _of_numbers(operator.gt),
    "ScalarLe": _of_numbers(operator.le),
    "ScalarLog": lambda x: math.log(x),
    "ScalarLt": _of_numbers(operator.lt),
    "ScalarMax": _of_numbers(max),
    "ScalarMin": _of_numbers(min),
    "ScalarMod": _of_numbers(operator.mod),
    "ScalarMul": _of_numbers(operator.mul),
    "ScalarPow": _of_numbers(operator.pow),
    "ScalarSub": _of_numbers(operator.sub),
    "ScalarUadd": lambda x: +x,
    "ScalarUsub": lambda x: -x,
    "TensorToScalar": lambda x: x.item(),
}

_SPECTRA: Operations = {
    f"{kind}{axes}": getattr(ops, f"{kind}{axes}".lower())
    for kind in ("FFT", "IFFT", "RFFT", "IRFFT", "HFFT", "IHFFT")
    for axes in ("", "2", "N")
}
_SPECTRA |= {name: getattr(fft, name.lower()) for name in ("DCT", "DCTN", "IDCT", "IDCTN")}
_SPECTRA |= {name: getattr(ops, name.lower()) for name in ("FFTFreq", "FFTShift", "IFFTShift", "RFFTFreq")}

OPERATIONS = (
    _ELEMENTWISE | _REDUCTIONS | _PRODUCTS | _CREATION | _SHAPES | _LAYERS | _IN_PLACE | _RANDOM | _NUMBERS | _SPECTRA
)
