"""Dense, convolution, pooling, normalisation, activation and loss layers, with the functions behind them."""

from harness import Case, floats, given, ints

IMAGES, LOGITS, LABELS = floats(2, 2, 5, 4), floats(4, 3), ints(4, low=0, high=3, dtype="int32")
CONVOLUTIONS = [
    "2, 2, 3", "2, 2, 2, stride=2, has_bias=True", "2, 2, (3, 2), pad_mode='valid'", "2, 4, 3, 2, dilation=2, group=2",
    "2, 1, 3, (2, 1), pad_mode='pad', padding=(1, 0, 2, 1)",
]  # fmt: skip
MAX_POOLS = [
    "2", "2, 2", "3, 2, 'same'", "(3, 2), (2, 1)", "3, 2, 'pad', 1", "2, 2, 'pad', ceil_mode=True",
    "2, 1, 'pad', 1, dilation=2", "2, 2, 'pad', 1, return_indices=True",
]  # fmt: skip
AVERAGE_POOLS = [
    "2", "3, 2, 'same'", "3, 2, 'pad', 1", "3, 2, 'pad', 1, count_include_pad=False", "2, 2, 'pad', ceil_mode=True",
    "2, 2, 'pad', divisor_override=3",
]  # fmt: skip
REDUCTIONS = ["'mean'", "'sum'", "'none'"]

CASES = [
    Case("net(x)", net="nn.Dense(3, 2)", x=floats(4, 3)),
    Case("net(x)", net="nn.Dense(3, 2, has_bias=False, activation='tanh')", x=floats(2, 2, 3)),
    Case("net(x)", net="nn.Dense(3, 2)", x=floats(3)),
    Case("net(x)", net="nn.Dense(3, 2)", x=floats(4, 5), raises=True),
    Case("net(x)", net="nn.Dense(3, 2)", x=floats(4, 3, dtype="float64"), raises=True),
    *(Case(f"nn.Dense({bad})", raises=True) for bad in ["0, 3", "1.0, 3", "2, 3, weight_init=ops.ones((3, 3))"]),
    Case(
        "ops.dense(x, w, b), ops.matmul(x, w.T), ops.MatMul(False, True)(x, w)", x=LOGITS, w=floats(2, 3), b=floats(2)
    ),
    Case("ops.matmul(x, y), ops.matmul(v, y), ops.matmul(x, v)", x=floats(2, 1, 3), y=floats(3, 2), v=floats(3)),
    *(Case("net(x)", net=f"nn.Conv2d({arguments})", x=IMAGES) for arguments in CONVOLUTIONS),
    Case("ops.conv2d(x, w, b), ops.conv2d(x, w, None, 2, 'pad', (1, 2))", x=IMAGES, w=floats(1, 2, 3, 3), b=floats(1)),
    *(
        Case("net(x)", net=f"nn.Conv2d({bad})", x=IMAGES, raises=True)
        for bad in ["3, 2, 1", "2, 2, 5, pad_mode='valid'"]
    ),
    *(Case(f"nn.Conv2d({bad})", raises=True) for bad in ["1, 1, 3, padding=1", "3, 4, 3, group=2", "1, 1, 0"]),
    *(Case("net(x)", net=f"nn.MaxPool2d({arguments})", x=IMAGES) for arguments in MAX_POOLS),
    Case("net(x)", net="nn.MaxPool2d(2, 2)", x=given([[[[1, 1, 0, 2], [1, 0, 2, 2]]]])),
    Case("net(x)", net="nn.MaxPool2d(2, 2)", x=floats(2, 4, 4)),
    Case("nn.MaxPool2d(2, 2, ceil_mode=True)", raises=True),
    *(Case("net(x)", net=f"nn.AvgPool2d({arguments})", x=IMAGES) for arguments in AVERAGE_POOLS),
    *(Case("net(x)", net="nn.BatchNorm2d(2)", train=train, x=IMAGES) for train in (False, True)),
    Case("net(x)", net="nn.BatchNorm2d(2, 0.1, 0.5, affine=False, use_batch_statistics=True)", x=IMAGES),
    Case("net(x)", net="nn.BatchNorm2d(2, use_batch_statistics=False)", train=True, x=IMAGES),
    *(Case("net(x)", net="nn.BatchNorm1d(3)", train=True, x=x) for x in (LOGITS, floats(2, 3, 2))),
    *(Case("net(x)", net="nn.BatchNorm2d(3)", x=x, raises=True) for x in (IMAGES, LOGITS)),
    *(
        Case("net(x)", net=f"nn.{layer}", x=LOGITS)
        for layer in ["ReLU()", "Sigmoid()", "Tanh()", "Softmax(0)", "LogSoftmax()"]
    ),
    Case("ops.relu(x)", x=given([-1.0, 0.0, 1.0])),
    Case("net(x)", net="nn.Flatten()", x=floats(2, 2, 2)),
    Case("net(x)", net="nn.Dropout(p=0.5)", x=LOGITS),
    *(Case(f"nn.{loss}({r})(x, y)", x=LOGITS, y=floats(4, 1)) for loss in ("MSELoss", "L1Loss") for r in REDUCTIONS),
    Case("nn.MSELoss('x')", raises=True),
    *(Case(f"nn.LossBase({r}).get_loss(x, 0.5)", x=LOGITS) for r in REDUCTIONS),
    *(Case(f"nn.SoftmaxCrossEntropyWithLogits(True, {r})(x, y)", x=LOGITS, y=LABELS) for r in REDUCTIONS),
    Case("nn.SoftmaxCrossEntropyWithLogits()(x, ops.softmax(ops.stop_gradient(y)))", x=LOGITS, y=LOGITS),
    Case("nn.SoftmaxCrossEntropyWithLogits(True, 'mean')(x, y + 3)", x=LOGITS, y=LABELS, raises=True),
    *(Case(f"nn.CrossEntropyLoss(Tensor([1, 2, 0.5]), 1, {r}, 0.1)(x, y)", x=LOGITS, y=LABELS) for r in REDUCTIONS),
    Case("ops.cross_entropy(x, y)", x=floats(2, 3, 2, 2), y=ints(2, 2, 2, low=0, high=3, dtype="int32")),
    Case("ops.cross_entropy(x, ops.softmax(y), Tensor([1, 2, 0.5]), label_smoothing=0.2)", x=LOGITS, y=LOGITS),
]
