"""Primitives that MindSpore has deprecated, or has only in the modules that define them."""

import numpy as np
from harness.case import Case, floats, given, ints

P, N = "ops.operations", "ops.operations.nn_ops"
SQUARE = {"a": floats(2, 3, 3), "b": floats(2, 3, 2)}
HOST = "it runs on the host"
STATE = "it changes its inputs"
NONE = "MindSpore has none, or wrong ones"
WEIGHTS = "v = [Parameter(x[i] * 1, name=str(i)) for i in range(4)]; rows = Tensor([2, 0], ms.int32); T = Tensor; "
SPARSE = {"x": floats(4, 3, 2, low=0.5), "g": floats(2, 2), "eager": STATE, "no_grad": STATE}
FACTORED = "v = [Parameter(x[0] * 1, 'w'), Parameter(x[1] * 1, 'm'), Parameter(x[2, :, 0] * 1, 'r'), Parameter(x[2, 0] * 1, 'c'), Parameter(x[3] * 1, 's')]; "  # noqa: E501
OWN = "p = type('Concat', (ops.Primitive,), {})('Concat').add_prim_attr('axis', 1); "


def shifted(x):
    return np.concatenate([x[:, 2:], np.full((2, 2), 7, x.dtype)], 1)


CASES = [
    *(
        Case(f"ops.MatrixTriangularSolve({flags})(a + 4 * ops.eye(3), b)", **SQUARE, numeric_grad=NONE)
        for flags in ("", "False, True")
    ),
    Case("ops.Lstsq()(a, b)", a=floats(4, 2), b=floats(4, 3), numeric_grad=NONE),
    Case("ops.MatrixSolveLs()(a, b, Tensor(0.5, ms.float64))", a=floats(4, 2), b=floats(4, 3), numeric_grad=NONE),
    Case("ops.MatrixLogarithm()(a + 4 * ops.eye(3))", a=floats(2, 3, 3, dtype="complex64"), eager=HOST, no_grad=HOST),
    Case(f"{P}.math_ops.SelfAdjointEig()(a + a.T)[0]", a=floats(3, 3), numeric_grad=NONE),
    Case("ops.NuclearNorm([0, 2], True)(a)", a=floats(2, 3, 3), numeric_grad=NONE),
    Case("ops.TridiagonalMatMul()(a[:, :1], a[:, 1:2], a[:, 2:], b)", **SQUARE),
    Case(f"{P}.math_ops.TridiagonalSolve()(a + Tensor([[0.0], [6], [0]]), b)", **SQUARE, numeric_grad=NONE),
    *(
        Case(f"ops.CumulativeLogsumexp({flags})(a, Tensor(1))[:, 1]", a=floats(2, 3), numeric_grad=NONE, eager=HOST)
        for flags in ("", "True", "True, True")
    ),
    Case(
        "ops.EuclideanNorm(True)(a, Tensor([0, 2]))",
        a=floats(2, 3, 3),
        eager=HOST,
        expect=lambda a: np.sqrt((a * a).sum((0, 2), keepdims=True)),
    ),
    Case("ops.Quantile(1)(a, Tensor([0.3]))", a=floats(2, 5), expect=lambda a: np.quantile(a, [0.3], 1).astype("f")),
    Case(
        "ops.ConfusionMatrix(3)(a, b)",
        a=given([0, 1, 1], "int32"),
        b=given([2, 1, 1], "int32"),
        expect=lambda a, b: np.array([[0, 0, 1], [0, 2, 0], [0, 0, 0]], np.int32) + 0 * a[0],
        eager=HOST,
    ),
    *(Case(f"ops.NthElement({flag})(a, 1)", a=floats(2, 5)) for flag in (False, True)),
    Case(f"{P}.image_ops.AdjustContrastv2()(a, Tensor(1.5))", a=floats(2, 2, 3), numeric_grad=NONE),
    Case(f"{N}.SparseSoftmaxCrossEntropyWithLogitsV2()(a, i)[0]", a=floats(2, 3), i=ints(2, low=0, high=3)),
    Case(
        f"{N}.PSROIPooling(0.5, 2, 1)(x, Tensor([[0.0, 1, 2, 9, 7], [1, 0, 3, 7, 30]])[..., None])",
        x=floats(2, 4, 5, 6),
        numeric_grad=NONE,
    ),
    *(
        Case(
            f"ops.NoRepeatNGram({n})(s, p).clamp(-9)",
            s=ints(2, 2, 7, low=0, high=3, dtype="int32"),
            p=floats(2, 2, 4),
            numeric_grad=NONE,
        )
        for n in (2, 3)
    ),
    Case(f"{P}.MapUniform()(a, 4, 2)", a=ints(6, low=0, high=8, dtype="int32")),
    Case("ops.DataFormatVecPermute()(a)", a=ints(4, 2, dtype="int32")),
    Case(
        "ops.LSTM(2, 3, 1, True, False, 0.0, 2)(x, h, c, w)[:3]",
        x=floats(3, 2, 2),
        h=floats(1, 2, 2),
        c=floats(1, 2, 3),
        w=floats(66, 1, 1, low=-1, high=1),
        numeric_grad=NONE,
    ),
    Case(f"{WEIGHTS}{N}.SparseApplyMomentum()(v[0], v[1], Tensor(0.1), g, rows, Tensor(0.9)); v[:2]", **SPARSE),
    Case(
        f"{WEIGHTS}{N}.SparseApplyProximalGradientDescent()(v[0], T(0.1), T(0.2), T(0.3), g, rows); v[0]",
        **SPARSE,
    ),
    Case(
        f"{WEIGHTS}{N}.SparseApplyAdagradDA()(*v[:3], g, rows, T(0.1), T(0.0), T(0.3), T(2)); v[:3]",
        **SPARSE,
    ),
    Case(
        f"{WEIGHTS}v[2].set_data(v[2] + 9); numbers = map(T, (0.1, 0.9, 0.5, 1e-3)); "
        f"{N}.SparseApplyCenteredRMSProp()(*v, *numbers, g, rows); v",
        **SPARSE,
    ),
    Case(f"{WEIGHTS}{P}.UpdateCache()(v[0], Tensor([5, 1], ms.int32), g, 3); v[0]", **SPARSE),
    Case(
        f"{WEIGHTS}ops.FusedCastAdamWeightDecay()(*v[:3], 0.1, 0.9, 0.99, 1e-8, 0.2, x[3].half(), 2.0); v[:3]",
        **SPARSE,
    ),
    *(
        Case(
            f"{FACTORED}ops.FusedAdaFactor({flags})((1e-30, 1e-3), 1.0, 0.9, 0.8, 0.1, 0.03, x[3] - 1, *v); v[0]",
            **SPARSE,
        )
        for flags in ("", "True, True, True")
    ),
    Case(f"{OWN}p((a, a))", a=floats(2, 2), expect=lambda a: np.concatenate([a, a], 1)),
    Case("p = ops.Primitive('Shift').add_prim_attr('periods', -2); p(x, 7)", x=floats(2, 3), expect=shifted),
    Case("ops.sign(x / 0)", x=given([-1, 0, 2]), no_grad="infinite"),
    Case("ops.topk(x, 3, sorted=False)", x=floats(2, 3)),
    Case("ops.Median(True)(x)[0]", x=floats(2, 0), no_grad="empty"),
    Case("x.max(0, True, initial=None)", x=floats(2, 3)),
    Case("x.__sub__(y, alpha=2), x.__add__(y, alpha=3)", x=floats(2), y=floats(2)),
    Case("(x, y * 2) + x", x=floats(2), y=floats(2)),
    Case("mint.nn.UpsamplingNearest2d((4, 6))(x)", x=floats(1, 1, 2, 3)),
    Case("x.cholesky_inverse()", x=given([[2, 0], [1, 3]]), numeric_grad=NONE),
    Case("ms.grad(ops.nextafter, (0, 1))(x, y)", x=floats(2), y=floats(2), no_grad="it is a gradient"),
    Case(
        f"s = {P}._sequence_ops; s.SequenceAddN()((x, y, x)), s.SequenceSlice()((x, y, x), 1, 3, 1)",
        expect=lambda x, y: (x + y + x, (y, x)),
        x=floats(2),
        y=floats(2),
    ),
]
