"""The spellings in `numpy` and `mint` that no other family calls. They only pass arguments on, so they run eagerly."""

import re

from harness import Case, floats, given

INPUTS = {
    "x": floats(2, 3),
    "y": floats(3),
    "v": floats(1, 2, 5, 4),
    "n": given([7, -7, 7, -7, 0], "int32"),
    "m": given([2, 2, -2, -2, 3], "int32"),
}
COVERED = "the kernels have cases of their own"
TRANSFORMS = ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
SAME = """
    mnp.fft.fftshift(x, 1); mnp.fft.ifftshift(x, 1); mnp.deg2rad(x); mnp.negative(x); mnp.positive(x)
    mnp.logical_and(x > 0, y > 0); mnp.logical_or(x > 0, y > 0); mnp.logical_xor(x > 0, y > 0); mnp.logical_not(x > 0)
    mnp.bitwise_and(n, m); mnp.bitwise_or(n, m); mnp.bitwise_xor(n, m); mnp.invert(n); mnp.remainder(n, m)
    mnp.isnan(x); mnp.isinf(x); mnp.isfinite(x); mnp.signbit(x); mnp.isposinf(x); mnp.isclose(x, y, 0.5, 0.1)
    mnp.isscalar(1); mnp.size(x, -1); mnp.array_str(n); mnp.promote_types(ms.int8, ms.float16); mnp.empty_like(x).shape
    mnp.ravel(x); mnp.swapaxes(x, 0, 1); mnp.moveaxis(x, 0, -1); mnp.flipud(x); mnp.fliplr(x); mnp.atleast_1d(x, y)
    mnp.atleast_2d(y); mnp.atleast_3d(y); mnp.hstack([x, x]); mnp.dstack([y, y]); mnp.column_stack([y, y])
    mnp.vsplit(x, 2); mnp.dsplit(x[None], 3); mnp.triu_indices(2, 1, 3); mnp.tril_indices_from(x, 1)
    mnp.std(x, 1, 1, True); mnp.amin(x, 1); mnp.argmax(x, 1); mnp.ptp(x, 1); mnp.count_nonzero(n); mnp.nansum(x, 1)
    mnp.cumsum(x, 1); mnp.lcm(n, m); mnp.heaviside(x, y); mnp.inner(x, y); mnp.kron(x, y); mnp.trace(x, 1)
    mnp.matrix_power(x[:, :2], 2); mnp.randint(1, shape=2); mint.empty_like(x).shape; mint.chunk(x, 2, 1)
    mint.narrow(x, 1, 1, 2); mint.select(x, 1, 2); mint.cummax(x, 1); mint.special.round(x); mint.isnan(x)
    mint.cdist(x, x, 1.0)
"""
# MindSpore cannot run the first of each pair on CPU, and computes the second in its place. F is `mint.nn.functional`.
STAND_INS = """
    mint.clone(x) = x * 1; mint.item(y[0]) = y[0].item(); mint.diag(y, 1) = mnp.diag(y, 1); mint.frac(x) = ops.frac(x)
    mint.index_select(x, 1, m[:1]) = x[:, 2:]; mint.count_nonzero(x, 1) = (x != 0).sum(1); mint.sqrt(x * x) = x.abs()
    mint.addcmul(x, x, y, value=2) = x + 2 * x * y; mint.addcdiv(x, x, y, value=2) = x + 2 * x / y
    mint.bitwise_not(n) = -n - 1; mint.mv(x, y) = ops.mv(x, y); mint.trace(x) = x[0, 0] + x[1, 1]
    mint.var(x, 1, correction=0) = ops.var(x, 1); mint.std_mean(x, 1) = (ops.std(x, 1, 1), x.mean(1))
    mint.linalg.vector_norm(x, 1, 1) = x.abs().sum(1); mint.linalg.matrix_norm(x, 1) = ops.norm(x, 1)
    mint.allclose(x, x + 0.1, 0.0, 0.2) = True; mint.randint(2, 3, (2,)) = Tensor([2, 2])
    mint.randint_like(n, 1) = n * 0; F.gelu(x, approximate='tanh') = ops.gelu(x, 'tanh'); F.glu(x, 0) = ops.glu(x, 0)
    F.logsigmoid(x) = ops.logsigmoid(x); F.mish(x) = ops.mish(x); F.silu(x) = ops.silu(x); F.selu(x) = ops.selu(x)
    F.relu_(x * 1) = ops.relu(x); F.elu_(x * 1) = ops.elu(x); F.hardtanh_(x * 1, 0, 1) = x.clip(0, 1)
    F.pad(x, (1, 0), 'replicate', 0) = ops.cat((x[:, :1], x), 1); F.upsample(v, 2) = ops.interpolate(v, 2)
    F.avg_pool2d(v, 2) = ops.avg_pool2d(v, 2, 2); F.max_pool2d(v, 2, None, 0, 1, True) = nn.MaxPool2d(2, 2, 'same')(v)
"""


def calls(text):
    return re.split(r"; |\n +", text.strip())


def case(code):
    return Case(code, **INPUTS, eager=COVERED, no_grad=COVERED)


ours, theirs = (", ".join(side) for side in zip(*(pair.split(" = ") for pair in calls(STAND_INS)), strict=True))
CASES = [
    case(", ".join(calls(SAME))),
    case(f"F = mint.nn.functional; ({ours}) if ms.__name__ == 'msjax' else ({theirs})"),
    case(f"[getattr(mnp.fft, name)(x, 2, 0, 'ortho') for name in {TRANSFORMS}]"),
    case(  # MindSpore's `ihfftn` is its `hfftn`.
        f"[getattr(mnp.fft, name + end)(x, (2, 2), (1, 0), 'forward') for name in {TRANSFORMS} for end in '2n' "
        "if name + end != 'ihfftn']"
    ),
]
