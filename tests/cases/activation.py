"""Activations in every spelling. The inputs include the kinks."""

import numpy as np
from harness import Case, floats, given, ints

KINKS, X = given([-7, -3, -1, -0.5, 0, 0.25, 0.5, 1, 3, 6, 25]), floats(2, 4, 2)
SMOOTH = given([-7, -2.2, -0.7, 0.2, 0.9, 4, 7])


def spellings(*operations):
    """Each is "function Primitive Layer", with the last left out if it is the second."""
    return ", ".join(f"ops.{n[0]}(x), ops.{n[1]}()(x), nn.{n[-1]}()(x)" for n in map(str.split, operations))


def softmax(x, axis):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


CASES = [
    Case(spellings("relu ReLU", "relu6 ReLU6", "sigmoid Sigmoid", "elu Elu ELU", "mish Mish"), x=KINKS),
    Case(spellings("hardsigmoid HSigmoid", "hardswish HSwish", "softsign Softsign"), x=KINKS),
    Case(spellings("hardshrink HShrink", "softshrink SoftShrink"), x=KINKS),
    Case(spellings("selu SeLU", "fast_gelu FastGeLU FastGelu"), x=SMOOTH, numeric_grad="wrong for SeLU below 0"),
    Case("ops.leaky_relu(x), nn.LeakyReLU(0.1)(x), ops.leaky_relu(x, 2)", x=KINKS),
    Case("ops.gelu(x), ops.gelu(x, 'tanh'), ops.GeLU()(x), nn.GELU()(x), nn.GELU(False)(x)", x=KINKS),
    Case("ops.gelu(x, 'erf')", x=X, raises=True),
    Case("ops.celu(x, 2.0), ops.CeLU(0.5)(x), nn.CELU()(x)", x=KINKS),
    Case(
        "ops.silu(x), nn.SiLU()(x), ops.logsigmoid(x), nn.LogSigmoid()(x), ops.tanhshrink(x), nn.Tanhshrink()(x)",
        x=KINKS,
    ),
    Case("ops.softplus(x), ops.softplus(x, 2, 1), ops.Softplus()(x)", x=KINKS),
    Case("ops.hardtanh(x), nn.Hardtanh(-3, 0.5)(x), ops.threshold(x, 0.5, 9), nn.Threshold(0, -1.5)(x)", x=KINKS),
    Case("nn.Hardtanh(1, 1)", raises=True),
    Case("ops.hardshrink(x, 1.0), ops.softshrink(x, 3.0), x.hardshrink(0.25)", x=KINKS),
    Case("ops.relu(n), ops.hardswish(n), ops.hardsigmoid(n), ops.hardtanh(n, -1.5, 2)", n=ints(6, dtype="int32")),
    Case(
        "ops.relu6(x), ops.gelu(x), ops.leaky_relu(x), ops.softmax(x), ops.hardswish(x)", x=floats(4, dtype="float16")
    ),
    Case("ops.relu(x), ops.gelu(x), ops.leaky_relu(x), ops.sigmoid(y), ops.relu(y)", x=floats(0, 3), y=floats()),
    Case("ops.prelu(x, w), ops.PReLU()(x, w[:1]), ops.prelu(x[..., 0] * 0, w)", x=X, w=floats(4)),
    Case("ops.prelu(x, w)", x=X, w=floats(3), raises=True),
    Case("net(x)", net="nn.PReLU(4, [0.1, 0.2, 0.3, 0.4])", x=X),
    Case("net(x)", net="nn.SequentialCell(nn.PReLU(), mint.nn.PReLU(4, 0.1))", x=X),
    Case("nn.PReLU(2, [0.1])", raises=True),
    Case("ops.glu(x), ops.glu(x, 1), nn.GLU(0)(x), ops.GLU(-2)(x)", x=X),
    Case("ops.glu(x)", x=floats(2, 3), raises=True),
    Case("ops.swiglu(x, 1)", x=X, expect=lambda x: x[:, :2] / (1 + np.exp(-x[:, :2])) * x[:, 2:]),
    Case("x.softmax(dim=1)", x=X, expect=lambda x: np.exp(x) / np.exp(x).sum(1, keepdims=True)),
    Case("ops.softmax(x), ops.Softmax(1)(x), nn.Softmax(0)(x), x.softmax(-2), nn.Softmax2d()(x)", x=X),
    Case("ops.log_softmax(x), ops.LogSoftmax(1)(x), nn.LogSoftmax(0)(x), ops.softmin(x, 1), nn.Softmin()(x)", x=X),
    Case(
        "ops.softmax(x)",
        x=given([[-np.inf, -np.inf], [0, -np.inf], [1e4, -1e4]]),
        expect=lambda x: np.float32([[0, 0], [1, 0], [1, 0]]),
    ),
    Case("ops.softmax(x, 3)", x=X, raises=True),
    Case("[nn.get_activation(name)(x) for name in ('leakyrelu', 'hswish', 'gelu', 'logsoftmax')]", x=SMOOTH),
    Case("nn.get_activation('swish')", raises=True),
    Case(
        "F = mint.nn.functional; F.softmax(x), mint.nn.Softmax()(x[0]), F.log_softmax(x, 1), mint.softmax(x, -1)",
        x=X,
        expect=lambda x: (softmax(x, 0), softmax(x[0], 1), np.log(softmax(x, 1)), softmax(x, -1)),
    ),
    Case(
        "F = mint.nn.functional; F.leaky_relu(x), F.elu(x, 2.0), F.relu6(x), F.hardtanh(x), F.threshold(x, 1, 5)",
        x=SMOOTH,
        expect=lambda x: (
            np.where(x > 0, x, 0.01 * x),
            np.where(x > 0, x, 2 * np.expm1(x)),
            x.clip(0, 6),
            x.clip(-1, 1),
            np.where(x > 1, x, 5),
        ),
    ),
    Case(
        "y, z = x * 1, x * 1; mint.nn.ReLU6(inplace=True)(y); mint.nn.functional.threshold_(z, 0, 2); y, z",
        x=SMOOTH,
        expect=lambda x: (x.clip(0, 6), np.where(x > 0, x, 2)),
    ),
    Case(
        "ops.gelu(x).float(), ops.softmax(x).float()",
        x=given([-1, 0.5, 2], "bfloat16"),
        expect=lambda x: (np.float32([-0.1587, 0.3457, 1.9545]), softmax(x, 0)),
        no_grad="finite differences need more precision",
    ),
]
