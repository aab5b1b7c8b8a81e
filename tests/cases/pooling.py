"""Pooling: even, adaptive and fractional, and unpooling."""

from harness import Case, floats, given, ints

LINES, IMAGES, VOLUMES = floats(1, 2, 6), floats(1, 2, 5, 4), floats(1, 1, 3, 4, 3)
SAMPLES = {rank: floats(1, 2, rank, low=0, high=1) for rank in (2, 3)}
BAD = [
    "nn.MaxPool1d(2, dilation=2)", "nn.MaxPool3d(2, return_indices=True)", "nn.AvgPool3d(2, divisor_override=0)",
    "ops.MaxPool(0)", "ops.lp_pool2d(x, 0, 2)", "ops.adaptive_avg_pool2d(x, (1, 2, 3))",
    "ops.fractional_max_pool2d(x, 2)", "ops.fractional_max_pool2d(x, 3, 4)",
    "ops.max_unpool2d(x, ops.ones(x.shape, ms.int64) * 80, 2)",
    "ops.max_unpool2d(x, ops.ones(x.shape, ms.int64), 2, output_size=(1, 2, 20, 8))",
]  # fmt: skip

CASES = [
    Case(
        "nn.MaxPool1d(3, 2, 'same')(x), nn.MaxPool1d(2)(x[0]), nn.MaxPool1d(3, 2, 'pad', 1, 1, True, True)(x)", x=LINES
    ),
    Case(
        "nn.MaxPool3d(2)(x), nn.MaxPool3d(2, 2, 'pad', 1, return_indices=True)(x), nn.MaxPool3d(2, 2, 'same')(x)",
        x=VOLUMES,
    ),
    Case(
        "ops.MaxPool(3, 2, 'same')(x), ops.MaxPool((2, 3), (1, 2))(x), ops.max_pool2d(x, 2, ceil_mode=True)", x=IMAGES
    ),
    Case("ops.max_pool2d(x, 2, 1, 1, 2, True), ops.MaxPoolWithArgmaxV2(2, argmax_type=ms.int64)(x)", x=IMAGES),
    Case("ops.MaxPoolWithArgmax(3, 2, 'same')(x)", x=floats(2, 2, 4, 4)),
    Case(
        "ops.max_pool3d(x, 2, 1, 0, (2, 1, 1), False, True), ops.MaxPool3D(2, 2, 'pad', (0, 1, 0), True)(x), "
        "ops.MaxPool3DWithArgmax(2, 2, 1)(x)",
        x=VOLUMES,
    ),
    Case(
        "ops.MaxPool(2, 2)(x), ops.AvgPool(2, 2)(x), ops.adaptive_avg_pool2d(x, 3)",
        x=floats(1, 1, 4, 4, dtype="float16"),
    ),
    Case(
        "nn.AvgPool1d(3, 2, 'same')(x), nn.AvgPool1d(3, 2, 'pad', 1, True)(x), ops.avg_pool1d(x, 3, 2, 1, True, False)",
        x=LINES,
        numeric_grad="they ignore what ceil_mode cuts off",
    ),
    Case(
        "ops.AvgPool(3, 2, 'same')(x), ops.avg_pool2d(x, 2), ops.avg_pool2d(x, 3, 2, (1, 0, 1, 1), divisor_override=2)",
        x=IMAGES,
    ),
    Case(
        "nn.AvgPool3d(2, 2, 'same')(x), ops.avg_pool3d(x, 2, 2, 1, False, False), ops.AvgPool3D((1, 2, 3))(x)",
        x=VOLUMES,
    ),
    Case(
        "nn.LPPool1d(2, 3)(v), ops.lp_pool1d(v, 1, 2, 1), nn.LPPool2d(3, 2)(x), ops.lp_pool2d(x, 1.5, (2, 3), 1)",
        v=LINES,
        x=floats(1, 1, 4, 4, low=0.1),
    ),
    Case("ops.lp_pool1d(x, 2, 4, 4, True)", x=LINES, numeric_grad="they ignore what ceil_mode cuts off"),
    Case(
        "y, i = ops.max_pool2d(x, 2, return_indices=True); nn.MaxUnpool2d(2)(y, i, (1, 2, 5, 4)), "
        "ops.MaxUnpool2D(2)(y, i % 16)",
        x=IMAGES,
    ),
    Case("y, i = ops.max_pool2d(x, 3, 1, return_indices=True); ops.max_unpool2d(y, i, 3, 1)", x=IMAGES),
    Case(
        "ops.max_unpool1d(x, i, 3, 2, 1), nn.MaxUnpool1d(2)(x[0], i[0])",
        x=floats(1, 1, 3),
        i=given([[[0, 3, 4]]], "int64"),
    ),
    Case(
        "ops.max_unpool3d(x, i, 2), nn.MaxUnpool3d((1, 2, 2))(x, i), ops.MaxUnpool3D(2, 1)(x, i)",
        x=floats(1, 1, 1, 1, 2),
        i=given([[[[[5, 2]]]]], "int64"),
    ),
    Case(
        "nn.AdaptiveAvgPool2d(1)(x), ops.AdaptiveAvgPool2D((3, None))(x), ops.adaptive_avg_pool2d(x[0], (2, 6))",
        x=IMAGES,
    ),
    Case(
        "nn.AdaptiveAvgPool1d(2)(x), ops.adaptive_avg_pool1d(x, 3), nn.AdaptiveMaxPool1d(2)(x), "
        "ops.adaptive_max_pool1d(x, 3)",
        x=LINES,
    ),
    Case(
        "nn.AdaptiveAvgPool3d(2)(x), ops.adaptive_avg_pool3d(x, (1, None, 2)), ops.AdaptiveAvgPool3D((1, 2, 1))(x)",
        x=VOLUMES,
    ),
    Case(
        "nn.AdaptiveMaxPool2d(1)(x), ops.adaptive_max_pool2d(x, (3, None), True), ops.AdaptiveMaxPool2D((2, 3))(x)",
        x=IMAGES,
    ),
    Case("ops.adaptive_max_pool2d(x, (1, 2), True)", x=given([[[[0, 1, 1], [1, 1, 0]]]])),
    Case("nn.AdaptiveMaxPool3d(2, True)(x), ops.adaptive_max_pool3d(x, (1, 3, 2))", x=VOLUMES),
    Case("ops.AdaptiveMaxPool3D()(x, s)", x=VOLUMES, s=given([2, 1, 2], "int32"), eager="the size is a Tensor"),
    Case(
        "ops.fractional_max_pool2d(x, 2, (4, 3), None, True, u), nn.FractionalMaxPool2d(2, None, 0.5, False, u)(x)",
        x=floats(1, 2, 8, 7),
        u=SAMPLES[2],
    ),
    Case(
        "ops.fractional_max_pool3d(x, 1, 3, None, True, u)[1], nn.FractionalMaxPool3d(2, 2, _random_samples=u)(x)",
        x=floats(1, 2, 6, 6, 6),
        u=SAMPLES[3],
        no_grad="the input is large",
    ),
    Case(
        "ops.FractionalMaxPoolWithFixedKsize(2, 2)(x, u), ops.FractionalMaxPool3DWithFixedKsize(1, 2)(v, w)",
        x=IMAGES,
        u=SAMPLES[2],
        v=floats(1, 2, 3, 3, 3),
        w=SAMPLES[3],
    ),
    Case(
        "ops.FractionalMaxPool([1.0, 2.0, 2.0, 1.0])(x), ops.FractionalAvgPool([1.0, 2.0, 1.0, 1.0], False, True)(x)",
        x=floats(1, 4, 4, 2),
    ),
    Case("ops.FractionalAvgPool([1.0, 3.0, 2.0, 1.0])(x)", x=ints(1, 3, 4, 2)),
    *(Case(code, x=IMAGES, raises=True) for code in BAD),
]
