"""The lines that `tensor_sweep.py` runs. `tests/harness/expressions.py` says how they name their operands."""

import re
from collections.abc import Iterator
from itertools import product

DTYPES = ("bool", "uint8", "int32", "int64", "float16", "float32", "float64")
RARE_DTYPES = ("int8", "int16", "bfloat16", "complex64", "complex128")
ARITHMETIC = ("+", "-", "*", "/", "//", "%", "**")
OPERATORS = (*ARITHMETIC, "&", "|", "^", "==", "!=", "<", ">=")
NUMBERS = ("2", "-3", "0", "2.5", "0.1", "True")
SEQUENCES = ("[1, 2, 3]", "(1.5, 2.5, 3.5)")

UNARY = """
abs absolute acos acosh adjoint all amax amin aminmax angle any arccos arccosh arcsin arcsinh arctan arctanh argmax
argmax_with_value argmin argmin_with_value argsort argwhere asin asinh atan atanh bfloat16 bitwise_not bool byte ceil
conj contiguous copy cos cosh count_nonzero cov cumsum deg2rad det diag diagflat diagonal diff digamma dim double erf
erfc erfinv exp expm1 flatten fliplr flipud float floor frac half histc i0 imag int inv inverse invert is_complex
is_floating_point is_signed isfinite isinf isnan isneginf isposinf isreal item log log10 log1p log2 logdet logical_not
logit long max mean median min msort nan_to_num nanmean nanmedian nansum ndimension neg negative nelement nonzero norm
numel positive prod ptp rad2deg ravel real reciprocal round rsqrt sgn short sigmoid sign signbit sin sinc sinh slogdet
sort sqrt square squeeze std sum t tan tanh tolist trace transpose tril triu trunc unbind unique unique_consecutive var
hardshrink element_size
"""
BINARY = """
add sub subtract mul multiply div divide true_divide floor_divide remainder fmod pow float_power maximum minimum fmax
fmin atan2 hypot copysign xlogy xdivy logaddexp logaddexp2 ldexp heaviside gcd lcm eq equal ne not_equal gt ge lt le
greater greater_equal less less_equal isclose logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor
bitwise_left_shift bitwise_right_shift type_as expand_as
"""
REDUCTIONS = """
sum mean prod max min amax amin argmax argmin all any std var median nansum nanmean nanmedian count_nonzero logsumexp
ptp argmax_with_value argmin_with_value cumsum cumprod cummax cummin logcumsumexp sort argsort norm squeeze unbind
"""
REDUCTION_ARGUMENTS = (
    "1 | 0 | -1 | 1, True | 1, False | 1, 1 | (0, 1) | [0] | (0, 1), True | None | None, True | () | axis=1 | dim=1 | "
    "1, keepdim=True | 1, keepdims=True | 1, keep_dims=True | dim=1, keepdim=True | axis=1, keepdims=True | "
    "keepdim=True | dim=None | 1, ms.float32 | 1, dtype=ms.float32 | 1, True, ms.float32 | 1, 1, True"
)
# Y stands for an operand of the dtype and rank being tried, V for a vector, and S for a 0-d Tensor.
CALLS = """
T | mT | H | mH | shape | ndim | size | dtype | itemsize | nbytes | strides
add(Y, alpha=2) | sub(Y, alpha=2) | subtract(Y, alpha=2) | div(Y, rounding_mode='floor') | div(Y, rounding_mode='trunc')
div(2, rounding_mode='floor') | div(2.5, rounding_mode='trunc') | add([1, 2, 3]) | sub((1.5, 2.5, 3.5))
clamp(0, 2) | clamp(0.5, 2.5) | clamp(0) | clamp(None, 1.5)
clamp(min=S) | clamp(Y, Y + Y) | clip(0, 2) | clip(0.5, 2.5)
clamp(y_float32_0) | clamp(2, 1) | round(decimals=1) | round(1)
lerp(Y, 0.5) | lerp(Y, Y) | nan_to_num(1.0) | logit(0.1)
addcmul(Y, Y) | addcmul(Y, Y, 2) | addcdiv(Y, Y) | addcdiv(Y, Y, value=0.5) | isclose(Y, 0.5, 0.5) | allclose(Y)
where(y_bool_1, Y) | where(y_bool_1, 2) | where(y_bool_1, 2.5) | where(y_bool_1, y_float32_0) | select(y_bool_2, Y)
select(0, 1) | masked_fill(y_bool_1, 2)
masked_fill(y_bool_1, 2.5) | masked_fill(y_bool_1, S) | masked_select(y_bool_1)
masked_fill(y_bool_1, y_float32_0) | masked_scatter(y_bool_2, Y) | softmax(0) | softmax(-1, ms.float32) | log_softmax(0)
matmul(Y) | matmul(V) | mm(Y) | bmm(Y) | dot(Y) | dot(V) | inner(Y) | outer(V) | ger(V) | cross(Y) | cross(Y, -1)
addmm(Y, Y) | addmm(Y, Y, beta=2, alpha=3) | addmv(y_DTYPE_2, V) | addr(V, V) | baddbmm(Y, Y) | matrix_power(2)
addbmm(y_DTYPE_3, y_DTYPE_3) | trace(1) | norm(2) | norm(1, 0) | norm(2, 1, True) | norm('fro') | renorm(2, 0, 1.0)
reshape(-1) | reshape(1, -1) | reshape((-1, 1)) | reshape([-1]) | view(-1) | view(1, -1) | view((-1, 1)) | view_as(Y)
reshape_as(Y) | flatten(1) | flatten(0, 1) | flatten('F') | flatten(start_dim=1) | flatten(order='F') | flatten(0)
transpose(0, 1) | transpose(1, 0) | transpose(-1, -2) | transpose(0, 0) | transpose((1, 0)) | transpose([1, 0])
transpose(0) | transpose(2, 0, 1) | transpose(0, 2) | permute(1, 0) | permute((1, 0)) | permute(2, 0, 1) | permute(0, 1)
swapaxes(0, 1) | swapdims(0, -1) | movedim(0, -1) | moveaxis(0, 1) | unsqueeze(0) | unsqueeze(-1) | expand_dims(0)
unsqueeze(0).squeeze(0) | unsqueeze(0).squeeze((0,)) | broadcast_to((2, 3, 3)) | broadcast_to((2, -1, 3))
expand(2, 3, 3) | expand((2, 3, 3)) | tile((2,)) | tile((2, 1, 2)) | repeat(2, 1, 2) | repeat_interleave(2)
repeat_interleave(2, 0) | repeat_interleave(2, dim=-1) | repeat_interleave([1, 2, 1], -1) | split(2) | split(2, -1)
split([1, 2], -1) | split(1, axis=-1) | split(1, dim=-1) | chunk(2) | chunk(2, -1) | chunk(2, dim=-1) | tensor_split(2)
tensor_split([1], -1) | hsplit(3) | vsplit(3) | dsplit(3) | narrow(0, 1, 1) | narrow(-1, 1, 2) | flip((0,)) | flip([-1])
roll(1) | roll(1, 0) | rot90(1, (0, 1)) | tril(1) | triu(-1) | diagonal(1) | diagonal(0, 1, 0) | diag(1) | diff(1, 0)
unfold(2) | reverse((0,)) | sum_to_size(1, 3) | fill_diagonal(2.0) | resize(2, 2) | topk(2) | topk(2, 0) | top_k(2)
topk(2, -1, False) | topk(1, dim=0) | kthvalue(1) | sort(0, True) | sort(descending=True) | argsort(0, True)
sort(dim=0, stable=True) | argsort(descending=True) | unique(True, True, True) | unique(return_counts=True)
unique_consecutive(True, True) | bincount() | abs().bincount()
histc(3, 0, 5) | searchsorted(2) | nonzero(as_tuple=True)
gather(INDEX, 0) | gather(INDEX, -1) | gather(0, PLACES) | gather(1, PLACES) | gather_elements(1, PLACES)
gather_nd(PLACES) | index_select(0, INDEX) | index_select(-1, INDEX) | take(INDEX) | take(INDEX, 0) | take(INDEX + 20)
take(INDEX - 1) | take(INDEX - 1, 0, 'wrap') | scatter(1, PLACES, Y[:, :2]) | scatter(1, PLACES, 2)
scatter_add(1, PLACES, Y[:, :2]) | scatter_add(PLACES, V) | scatter_sub(PLACES, V) | scatter_mul(PLACES, V)
scatter_max(PLACES, V) | scatter_min(PLACES, V) | scatter_div(PLACES, V) | index_fill(0, INDEX.int(), 2)
index_put([INDEX], S) | index_put([INDEX], S, True) | select_scatter(V, 0, 1) | diagonal_scatter(V)
std(1, 1) | std(ddof=1) | std(1, correction=1) | std(correction=0) | std(dim=1, correction=2) | var(ddof=1)
var(1, correction=0) | max(0, return_indices=True) | min(axis=0, initial=1) | max(1)[0] | min(1)[0] | sum(initial=2)
sum(1, None, True) | sum(dtype=ms.int32) | mean(dtype=ms.float32) | prod(dtype=ms.float32) | aminmax(axis=0)
astype(ms.int32) | astype('float16') | astype(np.int8) | astype(ms.bool_) | to(ms.float16) | type(ms.int64) | type()
new_ones((2,)) | new_zeros((2,)) | new_zeros(2, dtype=ms.int32) | new_full((2,), 2.5) | clone() | fill(2) | item(0)
"""
# These, with every SAMPLE_STEP-th of the others, are recorded for the tests.
NOTABLE = """
x_float16_2 * y_float32_0 | x_float32_0 / y_float16_2 | x_float32_2 / y_float64_0 | x_int32_2 * y_int64_0
x_float16_2 + y_float32_0 | x_float16_0 * y_float32_0 | x_int32_2 * y_float64_0 | x_float16_2 * p_float32_0
x_float16_2 / 1000 * (y_float32_0 * 30000) | x_float16_2.div(y_float32_0, rounding_mode='trunc')
x_float16_2.fmod(y_float32_0) | ops.RealDiv()(x_float16_2, y_float32_0) | ops.Mod()(x_float16_2, y_float32_0)
x_float32_2.max(1) | x_float32_2.min(1, True) | x_float32_2.max(dim=1) | x_float32_2.min(1, keepdim=True)
x_float32_2.max(1)[0] | x_float32_2.transpose(0, 1) | x_float32_2.transpose(-2, -1) | x_float32_2.transpose(1, 0)
z = x_int32_2 * 1; z += 2.5; z | z = x_float16_2 * 1; z *= y_float32_1; z | z = x_int64_2 * 1; z /= 2; z
z = x_float32_2 * 2; w = z; z -= 1; w | z = x_float32_2 * 2; w = z; z **= 2; w
z = x_float32_2 * 2; w = z; z %= 2; w
x_int32_2 + (1.5, 2.5, 3.5) | [1, 2, 3] - y_float16_2 | x_float32_2 * [1, 2, 3] | x_uint8_2 < 300 | x_float32_2.byte()
x_int32_2 // 0 | x_int32_2 % 0 | x_uint8_2 // 0 | ops.remainder(x_int32_2, x_int32_2 * 0) | x_uint8_2.any()
"""
SAMPLE_STEP = 300
INDICES = {"INDEX": "Tensor([2, 0])", "PLACES": "Tensor([[2, 0], [1, 1], [0, 2]])"}


def _entries(text: str) -> list[str]:
    return [entry.strip() for row in text.strip().splitlines() for entry in row.split(" | ")]


def operator_lines() -> Iterator[str]:
    for operator, (a, b) in product(OPERATORS, product(DTYPES, repeat=2)):
        for left, right in ((2, 1), (2, 0), (0, 2), (0, 0)) if operator in ARITHMETIC else ((2, 1), (2, 0)):
            yield f"x_{a}_{left} {operator} y_{b}_{right}"
    for operator, rare, other in product("+*/", RARE_DTYPES, (*DTYPES, *RARE_DTYPES)):
        for rank in (1, 0):
            yield f"x_{rare}_2 {operator} y_{other}_{rank}"
            yield f"x_{other}_2 {operator} y_{rare}_{rank}"
    for operator, dtype in product(OPERATORS, DTYPES):
        for other in (*NUMBERS, *SEQUENCES):
            yield f"x_{dtype}_2 {operator} {other}"
            yield f"({other}) {operator} y_{dtype}_2"
        for other in ("2", "2.5"):
            yield f"x_{dtype}_0 {operator} {other}"
            yield f"{other} {operator} y_{dtype}_0"
    for operator, dtype in product(ARITHMETIC, DTYPES):
        for other in ("2", "2.5", "True", "y_float32_0", "y_float64_0", "y_int64_0", "y_float32_1", "[1, 2, 3]"):
            yield f"z = x_{dtype}_2.copy(); z {operator}= {other}; z"
        for other in ("2", "2.5", "x_float16_2", "x_float32_0", "x_int32_2"):
            yield f"p_{dtype}_0 {operator} {other}"
            yield f"{other} {operator} p_{dtype}_1"
        for other in ("np.float32(2.5)", "np.float64(2.5)", "np.int64(2)"):
            yield f"x_{dtype}_2 {operator} {other}"
    for dtype, rank in product((*DTYPES, *RARE_DTYPES), (0, 2)):
        for form in (
            "-X",
            "+X",
            "~X",
            "abs(X)",
            "round(X)",
            "X @ X",
            "len(X)",
            "2 in X",
            "int(X)",
            "float(X)",
            "not X",
        ):
            yield form.replace("X", f"x_{dtype}_{rank}")


def method_lines() -> Iterator[str]:
    shapes = [*((dtype, 2) for dtype in DTYPES), ("float32", 0), ("float32", 1), ("float32", 3)]
    for name, (dtype, rank) in product(UNARY.split(), shapes):
        yield f"x_{dtype}_{rank}.{name}()"
    for name, dtype in product(BINARY.split(), DTYPES):
        for other in (f"y_{dtype}_1", "y_float32_1", "y_float64_0", "y_int64_0", "2", "2.5"):
            yield f"x_{dtype}_2.{name}({other})"
    for name in REDUCTIONS.split():
        for arguments in _entries(REDUCTION_ARGUMENTS):
            yield f"x_float32_2.{name}({arguments})"
        for arguments, (dtype, rank) in product(("0", "dim=0"), shapes):
            yield f"x_{dtype}_{rank}.{name}({arguments})"
    for call, (dtype, rank) in product(_entries(CALLS), shapes):
        spelled = INDICES | {"Y": f"y_{dtype}_{rank}", "V": f"y_{dtype}_1", "S": f"y_{dtype}_0", "DTYPE": dtype}
        words = re.split(r"(DTYPE|\b[A-Z]+\b)", call)
        yield f"x_{dtype}_{rank}.{''.join(spelled.get(word, word) for word in words)}"


def all_lines() -> list[str]:
    return list(dict.fromkeys([*operator_lines(), *method_lines(), *_entries(NOTABLE)]))


def sample_lines() -> list[str]:
    return list(dict.fromkeys([*_entries(NOTABLE), *all_lines()[::SAMPLE_STEP]]))
