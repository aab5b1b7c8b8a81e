"""Making Tensors, diagonals and triangles."""

import numpy as np
from harness import Case, floats, given, ints

M = floats(3, 4)
V = floats(3)
BAND = "k = Tensor([-1, 2], ms.int32); n = Tensor(-1, ms.int32); p = Tensor(9.0); "

CASES = [
    Case("ops.zeros(2), ops.ones((1, 2), ms.int64)"),
    Case("ops.zeros_like(x), ops.ones_like(x, dtype=ms.float16)", x=ints(2)),
    Case("ops.arange(3), ops.arange(0, 1, 0.25), ops.arange(5, 1, -2, dtype=ms.int32)"),
    Case("ops.one_hot(i, 3), ops.one_hot(i, 3, Tensor(2.0), Tensor(-1.0), 0)", i=given([0, 2, 5, -1], "int32")),
    Case("ops.Zeros()((1, 2), ms.int32), ops.Ones()(2, ms.float16), ops.ZerosLike()(x), ops.OnesLike()(x)", x=ints(2)),
    Case("ops.zeros((-1, 2))", raises=True),
    Case("ops.Fill()(ms.float32, (2,), 1.5), ops.fill(ms.int32, (), 2.5), ops.full((2,), 1.5), ops.full((0, 2), 1)"),
    Case("ops.full((1,), 2**40 + 1), ops.scalar_to_tensor(2**40 + 1, ms.int64), mnp.full(1, 2**40 + 1, ms.int64)"),
    Case(
        "ops.FillV2()((2,), s), ops.full_like(x, 3), ops.fill(ms.float32, (2,), s), ops.eps(x.half())", s=floats(), x=V
    ),
    Case(
        "x.new_zeros((1, 2)), x.new_ones(2, ms.int8), mint.zeros(2, dtype=ms.int32), mint.ones((1, 1))",
        x=floats(1, dtype="float16"),
    ),
    Case(
        "mint.full((1,), 1.5), mint.full((1,), True), x.new_full((1,), 2.5), mint.empty(1, 2), "
        "mint.linspace(0, 1, 4, dtype=ms.float64)",
        x=ints(1),
        expect=lambda x: (
            np.float32([1.5]),
            np.array([True]),
            np.array([2]),
            np.float32([[0, 0]]),
            np.linspace(0, 1, 4),
        ),
    ),
    Case(
        "ops.scalar_to_tensor(2), ops.ScalarToTensor()(2.5, ms.int32), ops.tuple_to_array((1, 2)), "
        "ops.TupleToArray()((0.5,))"
    ),
    Case("ops.range(1, 6, 2), ops.Range()(0.0, 1.0, 0.5), nn.Range(1, 4)(), nn.Range(0, 1, 0.5)()"),
    Case(
        "ops.eye(2), ops.eye(2, 3, ms.int32), ops.Eye()(3, 1, ms.bool_), mnp.eye(2, 3, 1), mnp.identity(2, int), "
        "mnp.tri(2, 3, -1)"
    ),
    Case(
        "ops.linspace(0, 1, 4), ops.linspace(2, 5, 1), ops.LinSpace()(a, b, 3)",
        a=floats(),
        b=floats(),
        no_grad="MindSpore gives zeros",
    ),
    Case("ops.linspace(0, 1, 0)", raises=True),
    Case("ops.logspace(0.0, 2.0, 3, 2), ops.LogSpace(2, 3, ms.float16)(Tensor(1.0), Tensor(-1.0))"),
    Case(
        "ops.OneHot(1)(i, 2, on, off), nn.OneHot(0, 3, 5, 1, ms.int32)(i)",
        i=ints(2, 1, low=0, high=3),
        on=floats(),
        off=floats(),
        no_grad="MindSpore gives zeros",
    ),
    Case(
        "mint.nn.functional.one_hot(i)",
        i=given([2, 0], "int32"),
        eager="the indices decide the shape",
        expect=lambda i: np.eye(3, dtype="int32")[i],
    ),
    Case(
        "ops.meshgrid(a, b), ops.Meshgrid('ij')((a, b)), mint.meshgrid(a, b), ops.cartesian_prod(a, b)",
        a=V,
        b=floats(2),
    ),
    Case("ops.combinations(v), ops.combinations(v, 2, True), ops.vander(v), mnp.vander(v, 2, True)", v=V),
    Case("ops.sequence_mask(n, 3), ops.vander(n, 2)", n=ints(3, low=0, high=5, dtype="int32")),
    Case("ops.sequence_mask(n)", n=ints(2, 2, low=0, high=4), eager="the lengths decide the shape"),
    Case(
        "mnp.array([1, 2]), mnp.array([[0.5]], ndmin=3), mnp.asarray(True), mnp.asarray([1], 'float'), "
        "mnp.asfarray([1]), mnp.array([])"
    ),
    Case(
        "mnp.array([x, x * 2]), mnp.array(x, int), mnp.copy(x), mnp.full((2, 3), x)",
        x=V,
        no_grad="MindSpore goes through NumPy, and a list narrows Float64",
    ),
    Case(
        "mnp.zeros(2), mnp.ones((1, 2), 'int'), mnp.full(2, 1), mnp.full((2,), 0.5), mnp.zeros_like([1]), "
        "mnp.full_like(x, 2.5, shape=(1,))",
        x=ints(2),
    ),
    Case(
        "mnp.arange(3), mnp.arange(1, 2, 0.5), mnp.arange(4, step=2), mnp.arange(3, 0, -1, ms.int64), mnp.pi, mnp.NINF"
    ),
    Case(
        "mnp.linspace(0, 1, 4, False, True), mnp.linspace(v, 3, 2, axis=1), mnp.logspace(0, v, 2, base=2), "
        "mnp.geomspace(1, 8, 3, False)",
        v=V,
    ),
    Case(
        "mnp.meshgrid(v, v[:2], sparse=True), mnp.indices((1, 2)), mnp.mgrid[0:2, 0:1:3j], mnp.ogrid[0:2, 1:5:2], "
        "mnp.ix_(v, v)",
        v=V,
    ),
    Case("mnp.tril_indices(3, -1, 2), mnp.triu_indices_from(m, 2), mnp.diag_indices(2, 3)", m=M),
    Case(
        "ops.tril_indices(3, 2, -1), ops.triu_indices(2, 3, 1, dtype=ms.int32), ops.TriuIndices(2, 2)(), "
        "ops.TrilIndices(2, 1)()"
    ),
    Case(
        "ops.tril(x), x.triu(1), ops.Tril(-1)(x), ops.Triu(5)(x), nn.Tril()(x, 1), ops.matrix_band_part(x, 1, 0)",
        x=floats(2, 2, 3),
    ),
    Case(
        "mnp.triu(v, 1), mnp.tril(v > 0), ops.MatrixBandPart()(ops.diag(v) + 1, 0, -1), nn.Triu()(ops.diag(v) + 1)", v=V
    ),
    Case("ops.triu(v)", v=V, raises=True),
    Case("ops.diagonal(x), x.diagonal(-1, 2, 0), ops.diagonal(x, 1, -2, -1)", x=floats(2, 2, 3)),
    Case(
        "ops.diag(x), x.diag(), ops.DiagPart()(ops.Diag()(x)), ops.diagflat(x, -1), ops.diag_embed(x, 1, 0, 2)",
        x=floats(2, 1),
    ),
    Case(
        "mnp.diag(m, 1), mnp.diag(v, -1), mnp.diagflat(v), mnp.diagonal(m, -1), ops.block_diag(m[:2, :1], v, v[0])",
        m=M,
        v=V,
    ),
    Case("ops.diagonal_scatter(x, v, 1), x.diagonal_scatter(v, 0, 1, 0), x.T.fill_diagonal(5.0)", x=M, v=V),
    Case(
        "ops.FillDiagonal(5.0, True)(x), x.fill_diagonal(5.0), x[:4].reshape(2, 2, 2).fill_diagonal(5.0)",
        x=floats(5, 2),
    ),
    Case("y = x * 1; y.fill_diagonal_(0); y", x=ints(2, 2), expect=lambda x: x - np.diag(np.diag(x))),
    Case(
        "[ops.matrix_diag_part(x, (-1, 2), 9, align) for align in ('RIGHT_LEFT', 'LEFT_RIGHT')], "
        "nn.MatrixDiagPart()(x)",
        x=given([[1, 2, 3], [4, 5, 6]]),
        expect=lambda x: (
            [np.float32([[9, 3], [2, 6], [1, 5], [4, 9]]), np.float32([[3, 9], [2, 6], [1, 5], [9, 4]])],
            np.float32([1, 5]),
        ),
    ),
    Case(
        BAND + "ops.MatrixDiagV3('LEFT_LEFT')(d, k, n, n, p), ops.MatrixSetDiagV3('RIGHT_RIGHT')(x, d, k), "
        "ops.MatrixDiagPartV3()(x, k, p)",
        x=M,
        d=floats(4, 3),
    ),
    Case("ops.matrix_diag(x), ops.matrix_diag(x, Tensor(1, ms.int32), Tensor(2, ms.int32))", x=floats(2, 2)),
]
