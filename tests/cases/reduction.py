"""Reductions and running totals."""

import numpy as np
from harness import Case, bools, floats, given, ints

X = floats(2, 3, 2)
AXES = ["", ", 1", ", -1, True", ", (0, 2)", ", ()"]

TIES = given([[3, 1, 3], [0, 0, 3]])
GAPS = given([[1, np.nan, 3], [4, -2, np.nan]])
NAN = "NaN has no gradient"

CASES = [
    *(Case(f"ops.{name}(x{axes})", x=X) for name in ("sum", "mean") for axes in AXES),
    *(Case(f"ops.{name}(x{axes})", x=bools(2, 3, 2)) for name in ("all", "any") for axes in AXES[:4]),
    *(Case(f"ops.argmax(x{axes}), x.argmax({axes[2:]})", x=X) for axes in AXES[:3]),
    Case("ops.ReduceSum()(x), ops.ReduceSum(True)(x, 1), ops.ReduceMean()(x, (0, -1))", x=X),
    Case("ops.ReduceSum(skip_mode=True)(x, ())", x=X, expect=lambda x: x),
    Case("x.sum(), x.sum(axis=0), ops.ReduceSum()(x)", x=ints(2, 3, dtype="int32")),
    Case("x.sum()", x=bools(5)),
    Case("x.sum(0, True), x.sum(axis=1, keepdims=True), x.sum(dim=-1), x.sum(0, ms.float16)", x=X),
    Case("x.mean(0, True), x.mean(axis=1, keep_dims=True), x.mean()", x=X),
    Case("x.mean()", x=given([-1, -2], "int64")),
    Case("x.sum(), x.mean()", x=floats()),
    Case("x.sum()", x=floats(0, 2), no_grad="the input is empty"),
    Case("x.sum(), x.mean(0)", x=floats(4, 2, dtype="float16")),
    Case("ops.sum(x, 3)", x=X, raises=True),
    Case("ops.sum(x, 1.5)", x=X, raises=True),
    Case("ops.reduce_sum(x, 1), ops.reduce_mean(x), ops.reduce_max(x, (0, 2)), ops.reduce_min(x, -1)", x=X),
    Case("mint.mean(x, 1, True), mint.sum(x, [0, 1]), mnp.sum(x, 1, None, True, 2), mnp.mean(x, -1, True)", x=X),
    Case("ops.prod(x, -1, True), ops.ReduceProd()(x, 1), x.prod(0), mint.prod(x, 1)", x=given([[2, 0, 3], [1, 4, -1]])),
    Case(
        "ops.prod(x), ops.prod(x, (0,)), ops.ReduceProd()(x, 1), ops.nansum(x), mnp.mean(x)",
        x=ints(2, 3, dtype="int32"),
    ),
    Case(
        "ops.ReduceAll(True)(x, 1), ops.ReduceAny()(x), mint.all(x, 0), mint.any(x), mnp.sometrue(x, 1)", x=bools(3, 2)
    ),
    *(
        case
        for m, M in (("max", "Max"), ("min", "Min"))
        for case in (
            Case(f"ops.{m}(x), ops.{m}(x, -1, True), ops.Arg{M}WithValue(1)(x), x.arg{m}_with_value()", x=TIES),
            Case(f"x.{m}(), x.{m}(dim=1), x.{m}(dim=0, keepdim=True), x.{m}(axis=1), x.{m}(0, keepdims=True)", x=TIES),
            Case(f"x.{m}((0, 1)), x.{m}(axis=1, return_indices=True), x.{m}(keepdims=True), mint.{m}(x, 1)", x=TIES),
            Case(f"ops.a{m}(x, 1), ops.Reduce{M}(True)(x), mnp.{m}(x, 0), mint.a{m}(x), mint.{m}(x, -x)", x=TIES),
            Case(
                f"ops.a{m}(x, 1, initial=0.5, where=w), ops.{m}(x, 1, initial=0.5, where=w)",
                x=floats(3, 4),
                w=bools(3, 4),
            ),
            Case(f"ops.Arg{m}()(x), ops.Arg{m}(0, ms.int64)(x), x.arg{m}(1, True), ops.arg{m}(x, None, True)", x=TIES),
        )
    ),
    Case("ops.amax(x, where=w)", x=floats(3), w=bools(3), raises=True),
    Case("ops.max(x, 0), ops.amin(x), ops.argmax(x), x.ptp(), ops.aminmax(x, axis=None)", x=floats()),
    Case("ops.max(x, 0), ops.aminmax(x, axis=1, keepdims=True), x.ptp(1), mnp.argmin(x)", x=ints(2, 3, dtype="int32")),
    Case("x.max(dim=0), x.min(), ops.logsumexp(x, 1), x.cumsum(1)", x=floats(2, 3, dtype="float16")),
    Case(
        "ops.aminmax(x), ops.aminmax(x, axis=1), x.aminmax(axis=None)",
        x=given([[1, np.nan, 3], [4, np.nan, -2], [0, np.nan, np.nan]]),
        no_grad=NAN,
    ),
    Case("mint.argmin(x, 1), ops.amax(x, 1)", x=GAPS, no_grad=NAN, expect=lambda x: (x.argmin(1), x.max(1))),
    Case("ops.nansum(x, 1), ops.nanmean(x, 0, True), mnp.nanmax(x, 1), mnp.nanmin(x), mnp.nancumsum(x, 1)", x=GAPS),
    Case(
        "mint.nansum(x, 1, True), x.nansum(dim=0)",
        x=GAPS,
        expect=lambda x: (np.nansum(x, 1, keepdims=True), np.nansum(x, 0)),
    ),
    Case("ops.logsumexp(x * 100, (0, 2), True), nn.ReduceLogSumExp(-1)(x), ops.logcumsumexp(x, 1)", x=X),
    Case("ops.count_nonzero(x), ops.count_nonzero(x, 1, True, ms.int64), x.count_nonzero(0)", x=TIES),
    Case("x.sum_to_size((3, 1)), x.sum_to_size(2, 3, 2)", x=X),
    Case("x.sum_to_size((2, 2))", x=X, raises=True),
    Case("ops.cumsum(x, -1), x.cumsum(), ops.CumSum(True)(x, 1), ops.CumSum(True, True)(x, 0)", x=X),
    Case(
        "ops.cumprod(x, 1), mnp.cumprod(x), ops.CumProd(True, True)(x, 1), ops.CumProd(False, True)(x, -1)",
        x=floats(2, 3),
    ),
    Case(
        "ops.cumsum(x, 0), x.cumsum(axis=0), ops.cumprod(x, 0), mnp.cumprod(x)", x=ints(4, low=1, high=4, dtype="int8")
    ),
    Case(
        "mint.cumsum(x, 0), mint.cummin(x, 0)",
        x=given([2, 1, 1], "int32"),
        expect=lambda x: (x.cumsum(dtype="int64"), (np.minimum.accumulate(x), np.arange(3))),
    ),
    Case("ops.cummax(x, 1), ops.cummin(x, -1), ops.Cummax(0)(x)", x=TIES, no_grad="ties have no slope"),
    Case("ops.cummax(x, 1), ops.cummin(x, 0)", x=floats(2, 3)),
    Case("ops.cummax(x, 1)", x=GAPS, no_grad=NAN),
    Case("ops.diff(x, 1, 0, x), mint.diff(x, 2), mnp.diff(x, append=1), mnp.ediff1d(x, 1, [2, 3])", x=floats(2, 3)),
    Case("ops.trapz(x, t), ops.trapz(x, dx=0.5, dim=0), mnp.trapz(x, t)", x=floats(2, 3), t=floats(3)),
    Case("mnp.gradient(x, 2.0, 0.5), mnp.gradient(x, axis=1), mnp.unwrap(x * 4)", x=floats(2, 4)),
]
