"""Arithmetic, comparisons, logic, rounding and selection, in every spelling."""

import numpy as np
from harness import SHARING, Case, bools, floats, given, ints

X, Y, POSITIVE = floats(2, 3), floats(3), floats(2, 3, low=0.1)
N, M = given([7, -7, 7, -7, 0], "int32"), given([2, 2, -2, -2, 3], "int32")
HALVES = given([-2.5, -1.5, -0.2, 0.5, 1.5, 2.7])
ODD = given([np.nan, np.inf, -np.inf, 0, 1])


def binary(*operations):
    """Each is "function Primitive numpy_function", with the last left out if it is the first."""
    return ", ".join(
        f"ops.{names[0]}(x, y), ops.{names[1]}()(x, y), x.{names[0]}(y), mnp.{[names[0], *names[2:]][-1]}(x, y)"
        for names in map(str.split, operations)
    )


CASES = [
    Case(
        "ms.grad(ops.maximum, (0, 1))(x, y), ms.grad(ops.minimum)(x, y)",
        x=given([np.nan, 1, 2]),
        y=given([1, np.nan, 2]),
        no_grad="they are the result",
    ),
    Case("ops.truncate_div(b, b)", b=given([True], "bool"), raises=True),
    Case("ops.truncate_mod(b, b)", b=given([True], "bool"), raises=True),
    Case(binary("add Add", "sub Sub subtract", "mul Mul multiply", "div Div divide"), x=X, y=Y),
    Case(binary("maximum Maximum", "minimum Minimum", "floor_divide FloorDiv"), x=X, y=Y),
    Case(binary("equal Equal", "not_equal NotEqual", "less Less", "greater Greater"), x=N, y=given(0, "int32")),
    Case(binary("less_equal LessEqual", "greater_equal GreaterEqual"), x=HALVES, y=given([[0.5], [2]])),
    Case("ops.add(1, 2), ops.add(1.0, 2), ops.tensor_add(x, x), ops.TensorAdd()(x, 1), ops.pows(x, 2)", x=floats()),
    Case("x + y, x * y, x / y, x > y", x=floats(0, 3), y=Y),
    Case("x + n, x * 2.5, n / 2, n * 1.5, ops.minimum(x, n)", x=floats(5, dtype="float16"), n=N),
    Case("x + x, x * x", x=floats(3, dtype="bfloat16"), no_grad="MindSpore has none for BFloat16"),
    Case("ops.add(x, y)", x=X, y=floats(2), raises=True),
    Case("x.add(y, alpha=2), x.sub(y, alpha=0.5), x.subtract(y, alpha=3), mint.add(x, y, alpha=-2)", x=X, y=Y),
    Case("mint.sub(n, m, alpha=2), n.multiply(m), n.true_divide(m), ops.true_divide(n, m)", n=N, m=M),
    Case("ops.div(n, m, rounding_mode='trunc'), n.div(m, rounding_mode='floor'), ops.truncate_div(n, m)", n=N, m=M),
    Case("ops.RealDiv()(n, m), ops.RealDiv()(n, 2.0), ops.tensor_div(n, 2), ops.inv(m), ops.reciprocal(m)", n=N, m=M),
    Case("ops.div(x, y, rounding_mode='nearest')", x=X, y=Y, raises=True),
    Case("x // y", x=given([7, -7, 0, 1]), y=given([0, 0, 0, 0.1]), no_grad="it divides by 0"),
    Case("n % m, ops.Mod()(n, m), ops.FloorMod()(n, m), ops.fmod(n, m), mnp.divmod(n, m), mnp.fmod(n, m)", n=N, m=M),
    Case("ops.remainder(x, y), ops.fmod(x, y), ops.floor_mod(x, y), ops.TruncateMod()(x, y), ops.frac(x)", x=X, y=Y),
    Case("ops.RealDiv()(x, y), ops.Reciprocal()(x), ops.Inv()(x), ops.SquaredDifference()(x, y)", x=X, y=Y),
    Case("ops.DivNoNan()(x, y), ops.xdivy(y, x)", x=given([1, 2, 3]), y=given([0, 4, -1])),
    Case("ops.MulNoNan()(x, y)", x=X, y=given([0, 4, -1])),
    Case("ops.MulNoNan()(x, 0.0 * y), ops.xdivy(0.0 * y, 0.0 * y)", x=ODD, y=floats(5), no_grad="NaN inputs"),
    Case("ops.pow(x, y), ops.Pow()(x, 2.0), x.pow(1.5), mint.pow(2, x), mnp.power(x, 3)", x=POSITIVE, y=Y),
    Case("ops.float_power(x, y), x.float_power(2), mnp.float_power(x, y)", x=POSITIVE, y=Y),
    Case("ops.neg(x), ops.Abs()(x), x.square(), ops.sign(x), mnp.absolute(x), ops.positive(x)", x=given([-2, 0, 1.5])),
    Case("ops.addn([x, x * x, x]), ops.AddN()((x,))", x=X),
    Case("ops.addn([x, y])", x=X, y=Y, raises=True),
    Case("ops.addn([x, n])", x=floats(5), n=N, raises=True),
    Case("ops.addcmul(x, y, z, 0.5), ops.addcdiv(x, y, z, 2.0), x.addcmul(y, z)", x=X, y=Y, z=POSITIVE),
    Case("ops.addcmul(n, n, m, 2), ops.addcdiv(n.long(), n.long(), m.long(), 2)", n=N, m=M),
    Case("ops.lerp(x, y, 0.3), x.lerp(y, w), ops.Lerp()(x, y, w)", x=X, y=Y, w=Y),
    Case(
        "ops.floor(x), x.ceil(), ops.Trunc()(x), ops.round(x), ops.Rint()(x), round(x), mnp.fix(x)",
        x=HALVES,
        no_grad="it jumps",
    ),
    Case(
        "mnp.around(x), mnp.around(x, 1), mnp.rint(x), mnp.ceil(x), mnp.floor(x, ms.int32)",
        x=HALVES,
        no_grad="it jumps",
    ),
    Case(
        "ops.round(x, decimals=2), n.round(-1), ops.floor(n)",
        x=X,
        n=given([25, 35, -25, 14, -16], "int32"),
        expect=lambda x, n: (x.round(2), n.round(-1), n),
    ),
    Case("ops.maximum(x, y), ops.minimum(x, y), ops.fmax(x, y)", x=given([1, 2]), y=given([1, 3])),
    Case(
        "ops.fmax(x, y), x.fmin(y)",
        x=given([np.nan, 2, 3]),
        y=given([1, np.nan, 4]),
        expect=lambda x, y: (np.fmax(x, y), np.fmin(x, y)),
    ),
    Case("ops.clamp(x, -1.5, 1.5), x.clip(None, 0.5), mint.clamp(x, min=0)", x=HALVES),
    Case("ops.clamp(x, y, z)", x=given([0, 1, 2, 3, 4]), y=given([1] * 5), z=given([3] * 5)),
    Case("ops.clamp(n, 1.5, 3.5), ops.clamp(n, 4, 2), ops.clip_by_value(n, 1.5, 3.5), mnp.clip(n, 1.5, 3)", n=N),
    Case(
        "ops.clip_by_value((x, x * 2), y, 1.5), ops.clip_by_value(x, None, y), mnp.clip(x, y, 1)",
        x=HALVES,
        y=given(0.5),
    ),
    Case(
        "ops.clip_by_value(x, -2**32, 2**32), ops.threshold(x, 0, -2**32)",
        x=X,
        no_grad="the constant swamps finite differences",
        expect=lambda x: (x, np.where(x > 0, x, -(2**32))),
    ),
    Case("ops.clamp(x)", x=X, raises=True),
    Case("ops.clip_by_value(x)", x=X, raises=True),
    Case("ops.where(c, x, y), ops.select(c, x, 0.0), ops.Select()(c, x, -x), x.where(c, y)", c=bools(2, 3), x=X, y=Y),
    Case("x.select(c, -x), mint.where(c, 1, x), mnp.where(c, x, 0), mnp.where([0, 2, 0], 1, 0.5)", c=bools(2, 3), x=X),
    Case("x.select(-1, 2), x.select(dim=0, index=-1)", x=X, expect=lambda x: (x[:, 2], x[-1])),
    Case("ops.where(x, x, x)", x=X, raises=True),
    Case("ops.copysign(x, y), x.copysign(-1), mnp.copysign(x, y)", x=X, y=Y),
    Case("ops.heaviside(x, y), ops.signbit(x)", x=given([-1, 0, 2]), y=Y, no_grad="it jumps"),
    Case("ops.nextafter(x, y) - x > 0", x=X, y=Y, expect=lambda x, y: y > x),
    Case("ops.gcd(n, m), ops.lcm(n, m), mnp.gcd(n, 14), ops.EqualCount()(n, n.abs()), ops.copysign(n, m)", n=N, m=M),
    Case("ops.isnan(x), x.isinf(), ops.IsFinite()(x), ops.isposinf(x), mnp.isneginf(x)", x=ODD),
    Case("ops.nan_to_num(x), x.nan_to_num(1.0, 2.0, -3.0)", x=ODD),
    Case("ops.isclose(x, x), ops.isclose(x, x + 0.1, 0.0, 0.2, True), mnp.array_equal(x, x, True)", x=ODD),
    Case("ops.approximate_equal(x, x * 1.1, 0.1), mnp.array_equiv(y, y[None]), mnp.array_equal(x, y)", x=X, y=Y),
    Case(
        "mint.equal(x, x), mint.equal(x, y), x.allclose(x + 1e-9)",
        x=X,
        y=Y,
        eager="bools",
        expect=lambda x, y: (True, False, True),
    ),
    Case(
        "ops.FloatStatus()(x), ops.FloatStatus()(y)",
        x=ODD,
        y=Y,
        no_grad="a flag",
        expect=lambda x, y: tuple(np.float32([[1], [0]])),
    ),
    Case("ops.CheckNumerics()(x)", x=ODD, raises=True),
    Case(
        "ops.logical_and(a, b), a.logical_or(b), ops.LogicalXor()(a, b), ops.logical_not(a), a & b",
        a=bools(2, 4),
        b=bools(4),
    ),
    Case("ops.bitwise_and(n, m), n | 3, ops.BitwiseXor()(n, m), ops.invert(n), ops.logical_and(n, m)", n=N, m=M),
    Case("ops.bitwise_left_shift(n, k), n.bitwise_right_shift(1)", n=N, k=ints(5, low=0, dtype="int32")),
    Case("ops.population_count(n)", n=ints(4, dtype="int16")),
    Case("ops.CompareAndBitpack()(x, t)", x=floats(2, 8), t=given(0.1)),
    Case(
        "mnp.add(1, 2), mnp.subtract(x, 2.0), mnp.power([1, 2, 3], x), mnp.add(x, x, ms.int32)",
        x=floats(3, dtype="float16"),
    ),
    Case("mnp.maximum(m, 1.5), mnp.sign(n), mnp.reciprocal(m), mnp.exp2(m.abs()), mnp.ceil(n), mnp.trunc(n)", n=N, m=M),
    Case(
        "z = x * 1; z.add_(y, alpha=2).mul_(y).sub_(1).div_(2).clamp_(-1, 1); z[0].exp_(); z",
        eager=SHARING["eager"],
        x=X,
        y=Y,
        expect=lambda x, y: (lambda z: np.stack([np.exp(z[0]), z[1]]))((((x + 2 * y) * y - 1) / 2).clip(-1, 1)),
    ),
]
