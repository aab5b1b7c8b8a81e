"""Layers that MindSpore cannot run on CPU, against the same mathematics from the operations that it can run.

Both sides build the real layer, so the names, shapes and gradients of its Parameters are MindSpore's too.
"""

from harness import Case, floats, given

ROWS, LINES, IMAGES, VOLUMES = floats(4, 3), floats(2, 2, 5), floats(2, 2, 5, 4), floats(2, 2, 3, 4, 3)
HOMES = "mint.nn", "nn"
LABELS, SIGNS = given([2, 0, 1, 2], "int32"), given([[1, -1, 1]] * 4)


def stand_in(code, formula, **options):
    return Case(f"({code}) if ms.__name__ == 'msjax' else ({formula})", **options)


def twins(pairs, inputs="x", **options):
    """Layers of `mint.nn`, each with the layer of `nn` that computes the same."""
    code, formula = (", ".join(f"{home}.{pair[side]}({inputs})" for pair in pairs) for side, home in enumerate(HOMES))
    return stand_in(code, formula, **options)


def batch_norm(layer, x, train):
    """`ops.batch_norm` takes images, and updates the statistics that it is given."""
    arguments = f"net.running_mean, net.running_var, net.weight, net.bias, {train}, 0.3, 0.01"
    counted = f"net.num_batches_tracked.set_data(net.num_batches_tracked + {int(train)})"
    formula = f"({counted}, ops.batch_norm(x.reshape(2, 2, -1, 1), {arguments}).reshape(x.shape))[1]"
    return stand_in("net(x)", formula, net=f"mint.nn.{layer}(2, 0.01, 0.3)", train=train, x=x)


def instance_norm(rank, x):
    formula = "ops.group_norm(x.reshape(2, 2, -1, 1), 2, net.gamma, net.beta, 0.01).reshape(x.shape)"
    return stand_in("net(x)", formula, net=f"nn.InstanceNorm{rank}d(2, 0.01)", x=x)


CASES = [
    twins(
        [
            ("GELU()", "GELU(False)"),
            ("GELU('tanh')", "GELU()"),
            ("GLU(0)", "GLU(0)"),
            ("Mish()", "Mish()"),
            ("SiLU()", "SiLU()"),
            ("ReLU6()", "ReLU6()"),
            ("Hardtanh(-0.5, 1.0)", "Hardtanh(-0.5, 1.0)"),
            ("Threshold(0.5, 3.0)", "Threshold(0.5, 3.0)"),
            ("Softmax(0)", "Softmax(0)"),
            ("LogSoftmax(0)", "LogSoftmax(0)"),
        ],
        x=ROWS,
    ),
    stand_in(
        "mint.nn.ELU(2.0)(x), mint.nn.SELU()(x)",
        "ops.where(x > 0, x, 2 * ops.expm1(x)), 1.050701 * ops.where(x > 0, x, 1.6732632 * ops.expm1(x))",
        x=ROWS,
    ),
    twins(
        [
            ("AvgPool2d(3, 2, 1, False, False)", "AvgPool2d(3, 2, 'pad', 1, False, False)"),
            ("MaxPool2d(2, None, 1, ceil_mode=False)", "MaxPool2d(2, 2, 'pad', 1)"),
            ("Upsample((3, 6), mode='bilinear')", "Upsample((3, 6), mode='bilinear')"),
        ],
        x=IMAGES,
    ),
    twins(
        [("AvgPool1d(2, None, 1)", "AvgPool1d(2, 2, 'pad', 1)"), ("ZeroPad1d((1, 2))", "ConstantPad1d((1, 2), 0.0)")],
        x=LINES,
    ),
    twins([("AvgPool3d(2)", "AvgPool3d(2, 2)"), ("ZeroPad3d(1)", "ConstantPad3d(1, 0.0)")], x=VOLUMES),
    stand_in(
        "mint.nn.Unfold(2, 1, 1, 2)(x), mint.nn.Fold((3, 3), 2)(y)",
        "ops.unfold(x, 2, 1, 1, 2), ops.fold(y, Tensor([3, 3]), 2)",
        x=IMAGES,
        y=floats(1, 4, 4),
    ),
    stand_in(
        "net(x)",
        "ops.conv1d(x, net.weight, net.bias, 2, 'pad', 1, 1, 2)",
        net="mint.nn.Conv1d(2, 4, 3, 2, 1, groups=2)",
        x=LINES,
    ),
    stand_in(
        "net(x)",
        "ops.conv2d(x, net.weight, net.bias, (2, 1), 'pad', (1, 2), 2)",
        net="mint.nn.Conv2d(2, 3, 2, (2, 1), (1, 2), 2)",
        x=IMAGES,
    ),
    stand_in(
        "net(x)", "ops.conv3d(x, net.weight, net.bias, 2, 'pad', 1)", net="mint.nn.Conv3d(2, 2, 2, 2, 1)", x=VOLUMES
    ),
    stand_in(
        "net(x)",
        "ops.Conv2DTranspose(2, 3, 'pad', 1, stride=2)(x, net.weight, (2, 3, 9, 7)) + net.bias[:, None, None]",
        net="mint.nn.ConvTranspose2d(2, 3, 3, 2, 1)",
        x=IMAGES,
    ),
    batch_norm("BatchNorm1d", LINES, True),
    batch_norm("BatchNorm2d", IMAGES, True),
    batch_norm("BatchNorm3d", VOLUMES, False),
    *(instance_norm(rank, x) for rank, x in enumerate((LINES, IMAGES, VOLUMES), 1)),
    stand_in(
        "net(x)", "ops.LayerNorm(1, 1, 0.1)(x, net.weight, net.bias)[0]", net="mint.nn.LayerNorm((2, 5), 0.1)", x=LINES
    ),
    stand_in("net(i)", "net.weight[i]", net="mint.nn.Embedding(3, 2)", i=LABELS),
    stand_in(
        "mint.nn.L1Loss('sum')(x, y), mint.nn.MSELoss()(x, y), mint.nn.KLDivLoss('sum', True)(x, y), "
        "mint.nn.CrossEntropyLoss(None, 0, 'mean', 0.1)(x, i), "
        "mint.nn.SoftMarginLoss()(x, s), nn.SoftMarginLoss()(x, s)",
        "nn.L1Loss('sum')(x, y), nn.MSELoss()(x, y), (ops.exp(y) * (y - x)).sum(), "
        "nn.CrossEntropyLoss(None, 0, 'mean', 0.1)(x, i), *[ops.softplus(-x * s).mean()] * 2",
        x=ROWS,
        y=ROWS,
        i=LABELS,
        s=SIGNS,
    ),
    stand_in(
        "nn.MatrixDiag()(x[0]), nn.MatrixSetDiag()(x[:3], x[3]), nn.MatrixDiagPart()(x), nn.Roll(1, 0)(x)",
        "ops.eye(3) * x[0], x[:3] * (1 - ops.eye(3)) + ops.eye(3) * x[3], (x[:3] * ops.eye(3)).sum(0), "
        "ops.cat([x[3:], x[:3]])",
        x=ROWS,
    ),
    stand_in("nn.MatDet()(a := x.T @ x), nn.MatInverse()(a)", "ops.det(a := x.T @ x), ops.inverse(a)", x=ROWS),
]
