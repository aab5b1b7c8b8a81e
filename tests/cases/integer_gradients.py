"""Gradients by integers."""

import functools

from harness.case import Case, floats, given, ints

XY = {"x": ints(2, 3, dtype="int32"), "y": ints(3, low=1, dtype="int32")}
OF_BOTH = (
    "a * a * b - 3 * a",
    "a**3 + b",
    "a % b + a // b",
    "ops.maximum(a, b) * 4",
    "ops.abs(a).sum(0) * b",
    "a.prod(1)[:, None] + b.max()",
    "ops.cat([a, b[None]])[1:, ::2] * 2",
    "a[Tensor([1, 1, 0])] * b",
    "ops.where(a > 0, a * 2, b)",
    "a.T.reshape(-1).cumsum(0)[:3] * b",
    "a * 1.5 + b.astype(ms.float32) * 2.5",
    "ops.stop_gradient(a) * b",
    "ops.pad(a, (1, 0))[:, :3] * b",
    "ops.tensor_scatter_add(a, Tensor([[1]]), b[None]) * a",
)

exact = functools.partial(Case, double="Float32 would round integers from 2**24 on")

CASES = [
    *(exact(f"ms.grad(lambda a, b: {code}, (0, 1))(x, y)", **XY) for code in OF_BOTH),
    exact("ms.grad(lambda a: a / 2 * 5)(x)", x=ints(2, dtype="int32"), no_grad="its input is an integer"),
    exact("ms.grad(ms.grad(lambda a: a * a * a))(x)", x=ints(3)),
    exact("ms.grad(lambda a: -a)(x)", x=ints(3, low=0, dtype="uint8")),
    exact("ms.grad(lambda w, i: w[i] ** 2, (0, 1))(x, i)", x=floats(3), i=given([2, 2], "int32"), numeric_grad="slow"),
    exact("ms.grad(lambda a, n: a * n, (0, 1))(x, n)", x=floats(3, low=1, high=9), n=ints(3), numeric_grad="slow"),
    exact("ops.GradOperation(sens_param=True)(ops.square)(x, y)", x=ints(3), y=ints(3)),
    exact("ms.vjp(ops.mul, x, y)[1](x)", **XY),
    exact("ops.GradOperation(get_by_list=True)(net)(x)", net="nn.Dense(2, 1)", x=floats(3, 2), numeric_grad="slow"),
]
