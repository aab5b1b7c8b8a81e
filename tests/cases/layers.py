"""The 2-d convolution and pooling layers in depth, and the layers that belong to no other family."""

from harness import Case, floats, given

IMAGES, LOGITS = floats(2, 2, 5, 4), floats(4, 3)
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

CASES = [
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
    Case("net(x)", net="nn.Tanh()", x=LOGITS),
    Case("net(x)", net="nn.Flatten()", x=floats(2, 2, 2)),
    Case("net(x)", net="nn.Dropout(p=0.5)", x=LOGITS),
    Case(
        "nn.Dropout1d()(x[0]), nn.Dropout2d()(x), nn.Dropout3d()(x[None]), nn.RReLU(0.25, 0.25)(x), "
        "mint.nn.Dropout(0.0)(x), mint.nn.Dropout2d()(x)",
        x=IMAGES,
    ),
    Case("nn.L1Regularizer(0.5)(x), nn.IGamma()(x.abs(), y.abs())", x=LOGITS, y=LOGITS),
    Case(
        "net(x, y)",
        net="nn.TransformerDecoder(nn.TransformerDecoderLayer(2, 1, 3, 0.0), 1, nn.LayerNorm((2,)))",
        x=floats(3, 1, 2),
        y=floats(2, 1, 2),
    ),
]
