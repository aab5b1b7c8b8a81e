"""Rearranging images, their colours, and measures of them."""

import numpy as np
from harness import Case, floats, given
from numpy.lib.stride_tricks import sliding_window_view

IMAGES, DEEP = floats(1, 2, 4, 4), floats(1, 8, 1, 2)
PAIR = {"x": floats(2, 2, 4, 5, low=0, high=1), "y": floats(2, 2, 4, 5, low=0, high=1)}
COLORS = floats(1, 2, 4, 3, low=0, high=1)
BAD = [
    "ops.pixel_shuffle(x, 2)", "ops.pixel_unshuffle(x, 3)", "ops.DepthToSpace(1)", "nn.ChannelShuffle(3)(x)",
    "ops.unfold(x, 5)", "ops.fold(x[0], Tensor([4, 4]), 2)", "nn.SSIM()(x, x)", "nn.PSNR(0)",
    "nn.Unfold([2, 2, 2, 1], [1] * 4, [1] * 4)",
]  # fmt: skip


def dilated(x, w):
    padded = np.pad(x, ((0, 0), (0, 0), (0, 0), (0, 1)), constant_values=-np.inf)
    return (sliding_window_view(padded, (2, 3), (2, 3))[:, :, ::2, ::2, :, ::2] + w[:, None, None]).max((-2, -1))


def similarity(x, y, offsets, c1, c2):
    """SSIM and its contrast-structure factor for each image and channel, with a Gaussian of deviation 1."""
    bell = np.exp(-np.add.outer(np.square(offsets), np.square(offsets)) / 2)
    x, y = (sliding_window_view(image, bell.shape, (2, 3)) for image in (x, y))

    def mean(windows):
        return (windows * bell / bell.sum()).sum((-2, -1), keepdims=True)

    dx, dy = x - mean(x), y - mean(y)
    structure = (2 * mean(dx * dy) + c2) / (mean(dx**2) + mean(dy**2) + c2)
    luminance = (2 * mean(x) * mean(y) + c1) / (mean(x) ** 2 + mean(y) ** 2 + c1)
    return [part.mean((2, 3, 4, 5)).astype(np.float32) for part in (luminance * structure, structure)]


def over_two_scales(x, y):
    halves = (image[..., :4].reshape(2, 2, 2, 2, 2, 2).mean((3, 5)) for image in (x, y))
    return (similarity(x, y, [0, 1], 0.01, 0.25)[1] ** 0.4 * similarity(*halves, [0, 1], 0.01, 0.25)[0] ** 0.6).mean(1)


CASES = [
    Case("ops.unfold(x, (2, 3), 1, (1, 0), 2), x.unfold(2, 2), ops.Im2Col(3, 2, 1, 1)(x)", x=IMAGES),
    Case(
        "ops.fold(x, s, 2, 1, (1, 0), (2, 1)), x.fold(s, 2, 1, (1, 0), (2, 1))",
        x=floats(1, 8, 6),
        s=given([4, 3], "int32"),
        eager="the size is a Tensor",
    ),
    Case(
        "ops.col2im(x, s, 2, 2, 0, 1), ops.Col2Im(2, 2)(x, s), x.col2im(s, 2, 2, 0, 1)",
        x=floats(1, 2, 4, 2),
        s=given([4, 3], "int32"),
        eager="the size is a Tensor",
    ),
    Case("ops.pixel_shuffle(x, 2), nn.PixelShuffle(2)(x[0]), ops.DepthToSpace(2)(x)", x=DEEP),
    Case("ops.pixel_unshuffle(x, 2), nn.PixelUnshuffle(2)(x[0]), ops.SpaceToDepth(2)(x)", x=floats(1, 2, 2, 4)),
    Case("nn.ChannelShuffle(2)(x), ops.channel_shuffle(x, 4), ops.ChannelShuffle(2)(x)", x=DEEP),
    Case("ops.RGBToHSV()(x), ops.HSVToRGB()(x)", x=COLORS, numeric_grad="it has none"),
    Case("ops.AdjustHue()(x, d), ops.AdjustSaturation()(x, s)", x=COLORS, d=given(-0.3), s=given(1.4)),
    Case("nn.ImageGradients()(x)", x=IMAGES),
    Case("ops.Dilation2D(2, (1, 2))(x, w)", x=IMAGES, w=floats(2, 2, 2), expect=dilated),
    Case("nn.PSNR()(x, y)", **PAIR, expect=lambda x, y: -10 * np.log10(np.square(x - y).mean((1, 2, 3)))),
    Case(
        "nn.PSNR(255)(x, y)",
        x=given([[[[0, 9]]]], "uint8"),
        y=given([[[[3, 6]]]], "uint8"),
        expect=lambda x, y: np.float32([20 * np.log10(85)]),
    ),
    Case(
        "nn.SSIM(2.0, 3, 1.0, 0.1, 0.2)(x, y)",
        **PAIR,
        expect=lambda x, y: similarity(x, y, [-1, 0, 1], 0.04, 0.16)[0].mean(1),
    ),
    Case("nn.MSSSIM(1.0, (0.4, 0.6), 2, 1.0, 0.1, 0.5)(x, y)", **PAIR, expect=over_two_scales),
    *(Case(code, x=IMAGES, raises=True) for code in BAD),
]
