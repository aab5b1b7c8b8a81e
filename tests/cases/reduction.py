"""Reductions."""

from harness import Case, bools, floats, given, ints

X = floats(2, 3, 2)
AXES = ["", ", 1", ", -1, True", ", (0, 2)", ", ()"]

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
]
