"""Convolutions. `mint`, NHWC and patch extraction have no CPU reference, and are in `ops/test_spatial.py`."""

from harness import Case, floats

LINES, IMAGES, VOLUMES = floats(2, 2, 5), floats(1, 2, 4, 3), floats(1, 2, 2, 3, 3)
LAYERS = [
    ("Conv1d(2, 2, 2, has_bias=True)", LINES),
    ("Conv1d(2, 4, 3, 2, 'pad', 2, dilation=2, group=2)", LINES),
    ("Conv3d(2, 1, 2, (1, 2, 1), has_bias=True)", VOLUMES),
    ("Conv3d(2, 2, (1, 2, 2), 1, 'pad', (0, 1, 1, 0, 0, 0), (1, 2, 1), 2, True)", VOLUMES),
    ("Conv1dTranspose(2, 1, 4, 3, has_bias=True)", LINES),
    ("Conv1dTranspose(2, 1, 2, 3, 'valid')", LINES),
    ("Conv1dTranspose(2, 2, 3, 2, 'pad', 1, 2, 2)", LINES),
    ("Conv2dTranspose(2, 1, (4, 3), 2, has_bias=True)", IMAGES),
    ("Conv2dTranspose(2, 1, (1, 3), (2, 1), 'valid', dilation=(1, 2))", IMAGES),
    ("Conv2dTranspose(2, 1, 3, 2, 'pad', (1, 2, 0, 1), (1, 0), has_bias=True)", IMAGES),
    ("Conv2dTranspose(2, 4, 2, group=2)", IMAGES),
    ("Conv3dTranspose(2, 1, (1, 3, 2), (1, 2, 1), has_bias=True)", VOLUMES),
    ("Conv3dTranspose(2, 1, 3, (1, 1, 2), 'pad', 1, output_padding=(0, 0, 1))", VOLUMES),
    ("Conv2dBnAct(2, 2, 3, activation='relu')", IMAGES),
]
BAD = [
    "nn.Conv1d(2, 2, 3, padding=1)", "nn.Conv1d(2, 2, 3.0)", "nn.Conv3d(2, 2, (3, 3))",
    "nn.Conv2dTranspose(2, 3, 3, group=2)", "nn.Conv2dTranspose(2, 1, 3, 2, 'pad', output_padding=2)(x)",
    "nn.Conv2dTranspose(2, 1, 3, 2, output_padding=1)(x)", "nn.Conv2dBnAct(2, 2, 3, activation=1)",
    "ops.Conv2D(1, 3)(x, ops.ones((1, 2, 2, 2)))", "ops.bias_add(x, ops.ones(3))",
]  # fmt: skip

CASES = [
    *(Case("net(x)", net=f"nn.{layer}", x=x) for layer, x in LAYERS),
    Case("net(x)", net="nn.Conv2dBnAct(2, 2, 2, has_bn=True, activation='leakyrelu', alpha=0.1)", train=True, x=IMAGES),
    Case("net.bias_add(net.conv2d(x, net.weight * 2), net.bias)", net="nn.Conv2d(2, 1, 3, has_bias=True)", x=IMAGES),
    Case(
        "c = nn.Conv1d(1, 1, 3, 2, 'pad', 1, weight_init=w); c.weight * 1, c.kernel_size, c.stride, c.padding",
        w=floats(1, 1, 3),
        eager="builds a layer",
        no_grad="builds a layer",
    ),
    Case(
        "ops.conv1d(x, w, b, 2, 'pad', 1), ops.conv1d(x, w, pad_mode='same', dilation=2)",
        x=LINES,
        w=floats(1, 2, 2),
        b=floats(1),
    ),
    Case(
        "ops.conv3d(x, w, b, 1, 'pad', (0, 1, 0)), ops.Conv3D(1, 2, pad_mode='same', stride=2)(x, w)",
        x=VOLUMES,
        w=floats(1, 2, 2, 2, 2),
        b=floats(1),
    ),
    Case("ops.Conv2D(2, (3, 2), 1, 'pad', (1, 0, 0, 1), (2, 1), group=2)(x, w)", x=IMAGES, w=floats(2, 1, 3, 2)),
    Case(
        "ops.Conv2D(1, 2, pad_mode='same')(x, w)",
        x=floats(1, 2, 3, 3, dtype="float16"),
        w=floats(1, 2, 2, 2, dtype="float16"),
    ),
    Case(
        "ops.Conv2DTranspose(2, 3, 'same', stride=2)(x, w, (1, 1, 7, 6)), "
        "ops.Conv2DBackpropInput(2, 3, 'pad', 1, stride=2)(x, w, (1, 1, 8, 5))",
        x=IMAGES,
        w=floats(2, 1, 3, 3),
    ),
    Case(
        "ops.conv3d_transpose(x, w, stride=(1, 1, 3)), ops.Conv3DTranspose(2, 1, (1, 2, 2), dilation=(1, 2, 1))(x, w)",
        x=VOLUMES,
        w=floats(2, 1, 1, 2, 2),
    ),
    Case(
        "ops.bias_add(x, b), ops.BiasAdd()(m, b), ops.BiasAdd('NCDHW')(v, b)",
        x=IMAGES,
        m=floats(3, 2),
        v=VOLUMES,
        b=floats(2),
    ),
    Case(
        "ops.deformable_conv2d(x, w, o, (2, 2), (1, 1, 2, 1), (1, 0, 0, 0), b)",
        x=IMAGES,
        w=floats(1, 2, 2, 2),
        o=floats(1, 12, 2, 2),
        b=floats(1),
    ),
    Case(
        "ops.deformable_conv2d(x, w, o, (2, 1), (1, 1, 1, 1), (0, 0, 0, 0), None, (1, 1, 2, 1), 2, 2)",
        x=floats(2, 2, 4, 2),
        w=floats(2, 1, 2, 1),
        o=floats(2, 12, 2, 2),
    ),
    Case(
        "ops.DeformableOffsets((1, 1, 2, 1), (1, 0, 0, 0), (2, 2))(x, o)",
        x=IMAGES,
        o=floats(1, 12, 2, 2),
    ),
    *(Case(code, x=IMAGES, raises=True) for code in BAD),
]
