"""Where MindSpore's result is not the obvious one: 0-d operands, labels outside the classes, settings assigned late."""

from harness import Case, floats, given

X, Y = floats(3, 3), floats(3, 3)
HALF, SCALAR = floats(3, dtype="float16"), floats(low=1, high=2)
OUTSIDE, NEGATIVE = given([0, -1, 255], "int32"), given([0, -1, -100], "int32")
BUILT = "it builds layers"


def assigned(*layers, arguments="x", **inputs):
    """Each layer is given as its constructor's call and an assignment."""
    built = [
        f"n{index} = nn.{call}; n{index}.{assignment}"
        for index, (call, assignment) in enumerate(map(str.split, layers))
    ]
    results = ", ".join(f"n{index}({arguments})" for index in range(len(layers)))
    return Case("; ".join([*built, results]), **inputs, eager=BUILT, no_grad=BUILT)


CASES = [
    Case("x * s, s / x, ops.kron(x, s), ops.ldexp(x, s), x.lerp(-x, s)", x=HALF, s=SCALAR),
    Case("mnp.multiply(x, s), mnp.divide(x, s), ops.xlogy(x, 2), mnp.norm(x)", x=HALF, s=SCALAR),
    Case("ops.clip_by_global_norm((s, x), 0.5), ops.hamming_window(1)", x=floats(2), s=SCALAR),
    Case(
        "x // y, x % y, ops.RealDiv()(x, y), ops.fmod(x, y), ops.div(x, y, rounding_mode='trunc'), y ** (y - 1)",
        x=given([5, 0, -3], "int32"),
        y=given([0, 0, 0], "int32"),
    ),
    Case("ops.tensor_scatter_update(x, i, u)", x=floats(3), i=given([[1], [1], [0], [1]], "int32"), u=floats(4),
         numeric_grad="MindSpore's also go to the updates that lost"),
    Case("nn.SoftmaxCrossEntropyWithLogits(True)(x, i)", x=X, i=OUTSIDE),
    Case("nn.SoftmaxCrossEntropyWithLogits(True, 'sum')(x, i)", x=X, i=OUTSIDE),
    Case("nn.SoftmaxCrossEntropyWithLogits(True, 'mean')(x, i)", x=X, i=OUTSIDE, raises=True),
    Case("ops.cross_entropy(x, i), ops.nll_loss(x, i, reduction='none')", x=X, i=NEGATIVE),
    Case("nn.FocalLoss()(x, i)", x=X, i=given([[0], [-1], [-3]], "int32")),
    Case("ops.cross_entropy(x, i)", x=X, i=OUTSIDE, raises=True),
    Case("ops.NLLLoss()(x, i, x[0])", x=X, i=NEGATIVE, raises=True),
    assigned(
        "Softmax(0) axis=1", "Softmin(0) axis=1", "ELU() alpha=0.5", "LeakyReLU() alpha=0.5", "HShrink() lambd=2.0",
        "Dropout(p=0.0).set_train() p=0.9", "Dropout(p=0.9).set_train() p=0.0",
        "Dropout(0.1).set_train() keep_prob=1.0",
        "Dense(3,2,'ones','ones') activation=nn.Tanh()", "Pad(((1,1),(0,0))) paddings=((0,0),(1,1))",
        x=X,
    ),
    assigned(
        "MSELoss() reduction='none'", "L1Loss() reduction='none'", "SmoothL1Loss() beta=3.0",
        arguments="x, y", x=X, y=Y,
    ),
    assigned("AdaptiveAvgPool2d(1) output_size=2", "Dropout2d(0.9).set_train() keep_prob=1.0", x=floats(1, 2, 2, 2)),
    Case(
        "class Silent(nn.TransformerEncoderLayer):\n"
        "    def construct(self, *args, **kwargs): raise AssertionError\n"
        "given = Silent(4, 2, 3); given.norm1.gamma.set_data(ops.zeros(4))\n"
        "(layer,) = nn.TransformerEncoder(given, 1).layers\n"
        "type(layer).__name__, layer.norm1.gamma * 1",
        eager=BUILT,
    ),
]  # fmt: skip
