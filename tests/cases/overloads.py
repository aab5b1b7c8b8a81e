"""Keywords and forms of arguments that MindSpore accepts beside the usual ones."""

from harness import Case, bools, floats, given, ints

X = floats(2, 3)

CASES = [
    Case(
        "x.reshape(shape=(3, 2)), x.view(shape=(6,)), x.broadcast_to(shape=(1, 2, 3)), x.permute(), "
        "x.unsqueeze(axis=1), x.narrow(axis=1, start=1, length=2), ops.stack(x, 1)",
        x=X,
    ),
    Case("x.matmul(other=x.T), x.where(m, other=-x), m.logical_and(y=m[0]), m.logical_or(y=m[0])", x=X, m=bools(2, 3)),
    Case("x.addcdiv(x, y, Tensor(2.0)), x[:, 0].addmv(x, y, 2, 3), (x * 1).sub_(y=y)", x=X, y=floats(3, low=1)),
    Case(
        "x.scatter(1, i, x[:, :1], 'add')",
        x=X,
        i=given([[0], [2]], "int64"),
        numeric_grad="MindSpore's are those of replacing",
    ),
    Case("x.sum(initial=1.5), x.sum(axis=0, initial=2)", x=ints(2, 3)),
    Case(
        "ops.StridedSlice(begin_mask=1, shrink_axis_mask=1)(x, (1, 0), (2, 2), (1, 1))",
        x=X,
        numeric_grad="MindSpore's ignores the begin_mask that its result honours",
    ),
    Case(
        "ops.Cast()(input_x=x, dtype=ms.int32), ops.LogSoftmax()(logits=x), ops.FloorDiv()(input=x, other=0.3), "
        "ops.Slice()(input=x, begin=(0, 1), size=(1, 2)), ops.LogicalOr()(x=x > 1, y=x < -1)",
        x=X,
    ),
    # Rounding decides whether the end is reached, and the spellings count in different precisions.
    Case("ops.arange(0.1, 0.4, 0.1), ops.range(1.0, 1.3, 0.1), mnp.arange(0.1, 0.4, 0.1), nn.Range(0.1, 0.4, 0.1)()"),
    Case("ops.matrix_power(x, -1)", x=given([[1, 2], [2, 4]]), raises=True),
    Case(
        "[getattr(ops, 'scalar_' + name)(a, b) for a, b in ((-3, 2), (2.0, 2.0)) "
        "for name in 'add sub mul div floordiv mod pow max min eq lt le gt ge'.split()], "
        "ops.scalar_uadd(-2), ops.scalar_usub(2), ops.scalar_log(2.0)"
    ),
]
