"""Gathering, scattering, masks and segments."""

import numpy as np
from harness import SHARING, Case, bools, floats, given, ints

X = floats(3, 2)
U = floats(3, 2, low=0.5)
ROWS = given([2, 0, 2], "int32")
CELLS = given([[2, 1], [0, 0], [2, 1]], "int64")
VALUES = "values decide the shape"
REPEATS = "MindSpore's is wrong where indices repeat or are negative"
STATE = "it writes to a Parameter"
HOWS = ("add", "sub", "mul", "div", "max", "min")


def changed(x, index, value, how=None):
    x = x.copy()
    if how:
        how.at(x, index, value)
    else:
        x[index] = value
    return x


CASES = [
    Case(
        "ops.gather(x, i, 0), ops.Gather()(x, i, -1), x.gather(i[0, 0], 1), mnp.take(x, i, 0)",
        x=X,
        i=ints(2, 2, low=0, high=2),
    ),
    Case("ops.gather(x, i, 0), ops.gather_elements(x, 0, i)", x=X, i=ints(2, 2, low=-3, high=0), numeric_grad=REPEATS),
    Case(
        "ops.gather(x, i, 2, 1), ops.Gather(1)(x, i, 1)", x=floats(2, 3, 3), i=ints(2, 2, low=0, high=3, dtype="int32")
    ),
    Case(
        "ops.gather(x, i, 0), ops.index_select(x, 1, i)",
        x=floats(3, 2, dtype="float16"),
        i=ints(0),
        no_grad="the results are empty",
    ),
    Case("ops.gather(x, Tensor([3]), 0)", x=X, raises=True),
    Case("ops.gather(x, Tensor([1.0]), 0)", x=X, raises=True),
    Case("ops.gather(x, Tensor([1]), 2)", x=X, raises=True),
    Case("ops.index_select(x, -2, i), x.index_select(0, i)", x=X, i=ROWS),
    Case(
        "ops.GatherD()(x, 0, i), ops.gather_d(x, -1, i), x.gather(1, i[:1]), mint.gather(x, 0, i[:, :1])",
        x=X,
        i=ints(3, 2, low=0, high=2),
    ),
    Case("ops.gather_elements(x, 1, Tensor([[2]]))", x=X, raises=True),
    Case("ops.gather_nd(x, i), ops.GatherNd()(x, i[:, :1]), x.gather_nd(i[0])", x=X, i=CELLS),
    Case("ops.gather_nd(x, Tensor([[-1, 0]]))", x=X, raises=True),
    Case("x.take(i), x.take(i, 0, 'wrap'), mnp.take(x, i, 1)", x=X, i=given([7, -1, -9], "int32")),
    Case("ops.take(x, i), x.index([i % 3])", x=X, i=given([5, -2], "int64"), expect=lambda x, i: (x.take(i), x[i % 3])),
    Case("mnp.take_along_axis(x, i, 1), mnp.take_along_axis(x, i[0], None)", x=X, i=ints(1, 3, low=0, high=2)),
    Case("i.choose([x, -x]), mnp.choose(i, x, 'wrap')", x=ints(3, 2), i=ints(2, low=-2, high=5)),
    Case(
        "mnp.select([x > 1, x > 0], [x, -x], 7), mnp.piecewise(x, [x < 0], [lambda v: v * v, lambda v: -v])",
        x=X,
        numeric_grad="MindSpore goes through NumPy",
    ),
    Case(
        "mnp.unravel_index(i, (2, 3)), mnp.unravel_index(i, (2, 3), 'F'), ops.UnravelIndex()(i % 6, Tensor([2, 3]))",
        i=ints(4, high=9),
    ),
    Case("mnp.ravel_multi_index(i, (2, 3)), mnp.ravel_multi_index(i, (2, 3), 'wrap', 'F')", i=ints(2, 3, low=0)),
    Case(
        "ops.masked_fill(x, m, -1.5), x.masked_fill(m, s), ops.MaskedFill()(x, m[0], s)", x=X, m=bools(3, 1), s=floats()
    ),
    Case("ops.masked_fill(x, x, 0.0)", x=X, raises=True),
    Case(
        "ops.masked_select(x, m), x.masked_select(x > 0), ops.MaskedSelect()(x[0], m)",
        x=X,
        m=given([[1], [0], [1]], "bool"),
        eager=VALUES,
    ),
    Case("x.masked_scatter(m, u)", x=X, m=bools(3, 2), u=U),
    Case("x.masked_scatter(x < 9, x[0])", x=X, raises=True),
    Case("ops.argwhere(x), ops.NonZero()(x), mnp.argwhere(x * 0)", x=ints(2, 3, low=0, high=2), eager=VALUES),
    Case(
        "x.nonzero(), ops.nonzero(x, as_tuple=True)",
        x=bools(2, 3),
        eager=VALUES,
        expect=lambda x: (np.argwhere(x), x.nonzero()),
    ),
    Case("ops.scatter_nd(i, u[:, 0], (3, 2)), ops.ScatterNd()(i[:, :1], u, (4, 2))", i=CELLS, u=U),
    Case("ops.scatter_nd(Tensor([[3]]), Tensor([1.0]), (3,))", raises=True),
    Case(
        ", ".join(f"ops.tensor_scatter_{how}(x, i, u)" for how in HOWS),
        x=X,
        i=CELLS,
        u=floats(3, low=0.5),
        numeric_grad=REPEATS,
    ),
    Case(
        "ops.tensor_scatter_update(x, i, u), x.scatter_add(i, u), ops.TensorScatterSub()(x, i, u)",
        x=X,
        i=given([[2], [0]], "int32"),
        u=floats(2, 2),
    ),
    Case(
        "ops.tensor_scatter_div(x, i, u), ops.TensorScatterMax()(x, i, u)",
        x=given([7, -7], "int32"),
        i=given([[0], [1]], "int32"),
        u=given([2, 2], "int32"),
    ),
    Case(
        "ops.TensorScatterMul()(x, i, u)",
        x=floats(3),
        i=given([[0], [0], [1], [1], [2]], "int32"),
        u=given([0, 2, 0, 0, 3]),
        numeric_grad=REPEATS,
    ),
    Case("ops.tensor_scatter_add(x, Tensor([[-1]]), x[:1])", x=X, raises=True),
    Case("ops.tensor_scatter_add(x, Tensor([[0]]), x)", x=X, raises=True),
    Case(
        "ops.scatter(x, 0, i, u), x.scatter(-2, i, u), ops.tensor_scatter_elements(x, i, u, 0, 'add')",
        x=X,
        i=given([[2, 0], [1, 2]], "int64"),
        u=floats(2, 2),
    ),
    Case(
        "ops.TensorScatterElements(1, 'add')(x, i, u)",
        x=X,
        i=ints(2, 3, low=-2, high=2),
        u=floats(2, 3),
        numeric_grad=REPEATS,
    ),
    Case(
        "[(x * 1).scatter_(0, i, u, reduce=how) for how in (None, 'add', 'multiply')], mint.scatter(x, 0, i, 5), "
        "mint.scatter_add(x, 0, i, u)",
        x=X,
        i=given([[2, 0]], "int64"),
        u=U,
        expect=lambda x, i, u: (
            [changed(x, (i[0], [0, 1]), u[0], how) for how in (None, np.add, np.multiply)],
            changed(x, (i[0], [0, 1]), 5),
            changed(x, (i[0], [0, 1]), u[0], np.add),
        ),
    ),
    *(
        Case(
            f"p = Parameter(x); q = Parameter(x); ops.Scatter{how.title()}()(p, i, u); "
            f"ops.ScatterNd{how.title()}()(q, i[:, None], u); p * 1, q * 1",
            x=X,
            i=ROWS,
            u=U,
            no_grad=STATE,
        )
        for how in HOWS
    ),
    Case(
        "y = x * 1; z = x * 1; ops.ScatterUpdate()(y, i, u); ops.ScatterNdUpdate()(z, i[:, None], u); y, z",
        x=X,
        i=given([2, 0], "int32"),
        u=floats(2, 2),
    ),
    Case("ops.scatter_add(Parameter(x), Tensor([-1]), x[:1])", x=X, raises=True),
    Case(
        "y = x * 1; ops.index_add(y, i, u, 0); ops.IndexAdd(-1)(y, i[1:2], u[:, :1]); y.index_add(i, u, 0); y",
        x=X,
        i=ROWS,
        u=U,
    ),
    Case(
        "ops.index_fill(x, 0, i, 5.0), x.index_fill(-1, i[1:2], s)",
        x=X,
        i=ROWS,
        s=floats(),
        numeric_grad="MindSpore gives the value zeros",
    ),
    Case(
        "ops.inplace_add(x, u, (2, 0)), ops.InplaceSub((0, 1))(x, u), ops.inplace_update(x, u[:1], 1), x",
        x=X,
        u=floats(2, 2),
        numeric_grad="MindSpore has none",
    ),
    Case("x.index_put([i, i % 2], u, True), ops.IndexPut()(x, u[:1], [i[:2], i[1:] % 2])", x=X, i=ROWS, u=floats(3)),
    Case(
        "y = x * 1; y.index_add_(0, i, u, alpha=2); y.T.index_fill_(0, i[1:2], 7); y, mint.index_add(x, 0, i, u), "
        "x.index_add(0, i, u), x",
        eager=SHARING["eager"],
        x=X,
        i=ROWS,
        u=U,
        expect=lambda x, i, u: (changed(changed(x, i, 2 * u, np.add), (..., 0), 7), *[changed(x, i, u, np.add)] * 2, x),
    ),
    Case(
        "a, b, c, d = x * 1, x * 1, x * 1, x * 1; a.index_copy_(0, i, u); b.put_(i, u[0]); "
        "c.index_put_([i], u[0], True); d.masked_fill_(d > 0, 0); a, b, c, d",
        x=floats(3, 2),
        i=given([2, 0], "int64"),
        u=floats(2, 2),
        expect=lambda x, i, u: (
            changed(x, i, u),
            changed(x.ravel(), i, u[0]).reshape(3, 2),
            changed(x, i, u[0], np.add),
            x.clip(None, 0),
        ),
    ),
    Case("y = x * 1; y.index_put_([y > 0], Tensor(9.0)); y", x=X, eager=VALUES, expect=lambda x: changed(x, x > 0, 9)),
    Case(
        "ops.unsorted_segment_sum(x, i, 4), ops.UnsortedSegmentSum()(x, ops.stack([i, i - 1], 1), 3), "
        "ops.unsorted_segment_prod(x, i, 3)",
        x=X,
        i=ROWS,
    ),
    Case("ops.unsorted_segment_max(x, i, 2), x.unsorted_segment_min(i, 2)", x=X, i=given([1, 0, 1], "int32")),
    Case("ops.UnsortedSegmentMax()(x, i, 3), ops.UnsortedSegmentMin()(x, i, 3)", x=ints(3, dtype="int32"), i=ROWS),
    Case("ops.unsorted_segment_sum(x, Tensor([0, 2, 0]), 2)", x=X, raises=True),
    Case(
        "[op()(x, i) for op in (ops.SegmentSum, ops.SegmentMean, ops.SegmentProd, ops.SegmentMax, "
        "ops.SegmentMin)], ops.sparse_segment_mean(x, i, i)",
        x=X,
        i=given([0, 0, 2], "int32"),
        eager=VALUES,
    ),
]
