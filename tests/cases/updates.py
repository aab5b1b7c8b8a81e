"""The primitives that take an optimizer's step, and clipping by norms."""

import numpy as np
from harness import Case, floats, given

VARIABLES = "w, a, b, c = (Parameter(v, n) for v, n in zip((x * 1, s * 1, s + 4, s * 3), 'wabc'))"
INPUTS = {"x": floats(3, 2), "s": floats(3, 2, low=0.1, high=1), "g": floats(3, 2), "i": given([2, 0], "int32")}
IN_PLACE = "it changes Parameters"
T = "Tensor({}, ms.float32)".format
ADAM = "0.5, 0.7, 0.1, 0.8, 0.9, 0.01"
RECORDED = [
    "ApplyGradientDescent()(w, 0.1, g)",
    "ApplyProximalGradientDescent()(w, 0.1, 3.0, 0.5, g)",
    "ApplyMomentum()(w, a, 0.1, g, 0.9)",
    f"SGD(0.2, 0.1)(w, g, {T(0.1)}, a, {T(0.9)}, b)",
    "ApplyAddSign()(w, a, 0.1, 1.5, 0.7, 0.8, g)",
    "ApplyPowerSign()(w, a, 0.1, 1.5, 0.7, 0.8, g)",
    "ApplyAdagrad()(w, a, 0.1, g)",
    "ApplyAdagradV2(0.1)(w, a, 0.1, g)",
    f"ApplyAdagradDA()(w, a, b, g, {T(0.1)}, {T(0.0)}, {T(0.3)}, Tensor(2, ms.int32))",
    "ApplyProximalAdagrad()(w, a, 0.1, 3.0, 0.5, g)",
    "ApplyFtrl()(w, a, b, g, 0.1, 0.0, 0.5, -0.5)",
    "ApplyAdadelta()(w, a, b, 0.1, 0.8, 0.01, g)",
    f"AdamNoUpdateParam()(a, b, {ADAM}, g)",
    f"ApplyAdamWithAmsgrad(0.8, 0.9, 0.01)(w, a, b, c, {T(0.5)}, {T(0.7)}, {T(0.1)}, g)",
    "ApplyAdaMax()(w, a, b, 0.5, 0.1, 0.8, 0.9, 0.01, g)",
    "SparseApplyAdagradV2(0.1, 1e-6)(w, a, g[:2], i)",
    "SparseApplyFtrl(0.1, 0.3, 0.5, -0.5)(w, a, b, g[:2], i)",
    f"SparseApplyRMSProp(0.8, 0.5, 0.01)(w, a, b, {T(0.1)}, g, Tensor([2, 0, 1], ms.int32))",
]
# These return stale memory on MindSpore's CPU, so only the Parameters are compared.
SILENT = [
    "ApplyRMSProp()(w, a, b, 0.1, g, 0.8, 0.5, 0.01)",
    "ApplyCenteredRMSProp()(w, a, b, c, g, 0.1, 0.8, 0.5, 0.01)",
    f"Adam(use_nesterov=True)(w, a, b, {ADAM}, g)",
    f"ApplyAdamWithAmsgradV2()(w, a, c, b, {ADAM}, g)",
    "AdamWeightDecay()(w, a, b, 0.1, 0.8, 0.9, 0.01, 0.2, g)",
    f"FusedSparseAdam()(w, a, b, {ADAM}, g[:2], i * 0)",
    f"FusedSparseLazyAdam()(w, a, b, {ADAM}, g[:2], i * 0)",
    "FusedSparseFtrl(0.1, 0.3, 0.5, -0.5)(w, a, b, g[:2], i * 0)",
    "FusedSparseProximalAdagrad()(w, a, 0.1, 3.0, 0.5, g[:2], i * 0)",
]
# One primitive for each rule also runs under the transforms, where Tensors take the place of the Parameters.
TRANSFORMED = (
    "ApplyProximalGradientDescent", "ApplyMomentum", "SGD", "ApplyPowerSign", "ApplyAdagrad", "ApplyAdagradDA",
    "ApplyProximalAdagrad", "SparseApplyFtrl", "ApplyAdadelta", "ApplyAdaMax", "ApplyCenteredRMSProp",
    "ApplyAdamWithAmsgradV2", "AdamWeightDecay",
)  # fmt: skip
AFTER = "w + 0, a + 0, b + 0, c + 0"


def update(primitive, separator):
    code = f"ops.{primitive}{separator} {AFTER}"
    if primitive.partition("(")[0] not in TRANSFORMED:
        return Case(f"{VARIABLES}; {code}", **INPUTS, no_grad=IN_PLACE, eager=IN_PLACE)
    plain = "Parameter = (lambda v, n: v) if ms.__name__ == 'msjax' else Parameter"
    return Case(f"{plain}; {VARIABLES}; {code}", **INPUTS, numeric_grad="it has none")


def lars(x, g):
    size, slope = np.linalg.norm(x), np.linalg.norm(g)
    return (g + np.float32(0.2) * x) * np.float32(0.5 * size / (slope + 0.2 * size + 1e-5))


def clipped(x, c):
    x = x.astype(np.float32)
    return x * c / np.maximum(np.sqrt((x * x).sum((0, -1), keepdims=True)), c)


CASES = [
    *(update(primitive, ",") for primitive in RECORDED),
    *(update(primitive, ";") for primitive in SILENT),
    Case(f"{VARIABLES}; ops.ApplyAdagrad()(w, a, 0.1, g[:2])", **INPUTS, raises=True),
    Case(
        "ops.ApplyKerasMomentum(use_nesterov=True)(x * 1, s * 1, 0.1, g, 0.5), "
        "ops.FusedWeightScaleApplyMomentum()(0.2, 0.5, x * 1, s * 1, 0.1, g, 0.5), "
        "ops.SparseApplyAdagrad(0.1)(x * 1, s * 1, g[:2], i)[1]",
        **INPUTS,
        expect=lambda x, s, g, i: (
            (x + 0.5 * (0.5 * s - 0.1 * g) - 0.1 * g, 0.5 * s - 0.1 * g),
            x - 0.1 * (0.5 * s + (g + 0.2 * x) * 0.5),
            s + np.stack([g[1], 0 * g[0], g[0]]) ** 2,
        ),
    ),
    Case(
        "ops.LARSUpdate(hyperpara=0.5)(x, g, (x * x).sum(), (g * g).sum(), 0.2, 1.0)",
        x=floats(3, 2),
        g=floats(3, 2),
        expect=lars,
    ),
    Case("ops.clip_by_global_norm((x, y)), ops.clip_by_global_norm([x, y], 50)", x=floats(2, 3), y=floats(2)),
    Case("ops.clip_by_global_norm((x, y), 0.5)", x=floats(2, 3, dtype="float16"), y=floats(2)),
    Case(
        "ops.clip_by_norm([x, y], 1), ops.clip_by_norm(x, 50.0), ops.clip_by_norm((x, y), 0.5, float('inf'))",
        x=floats(2, 3),
        y=floats(2),
    ),
    Case("ops.clip_by_norm([x / 0], 1, error_if_nonfinite=True)", x=floats(2), raises=True),
    Case("ops.clip_by_global_norm((x,), 0)", x=floats(2), raises=True),
    Case("nn.ClipByNorm()(x, c), nn.ClipByNorm()(x / 9, c)", x=floats(3, 2), c=given([1.5])),
    Case("nn.ClipByNorm((0, -1))(x, c)", x=floats(3, 2, 2, dtype="float16"), c=given(1.5), expect=clipped),
    Case(
        "ops.SparseApplyAdadelta(0.01)(x * 1, s * 1, s * 2, 0.1, 0.8, g[:2], i)[1]",
        **INPUTS,
        expect=lambda x, s, g, i: np.stack([0.8 * s[0] + 0.2 * g[1] ** 2, s[1], 0.8 * s[2] + 0.2 * g[0] ** 2]),
    ),
]
