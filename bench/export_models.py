"""Five architectures in MindSpore's API, for `export_round_trip.py`. Both MindSpore and msjax run this file."""

import numpy as np
from mindspore import nn, ops


def conv_bn(inputs, outputs, size, stride=1, group=1, activation=nn.ReLU):
    conv = nn.Conv2d(inputs, outputs, size, stride, "pad", size // 2, group=group)
    return nn.SequentialCell([conv, nn.BatchNorm2d(outputs)] + ([activation()] if activation else []))


class Residual(nn.Cell):
    def __init__(self, body, shortcut=None, activation=None):
        super().__init__()
        self.body = nn.SequentialCell(body)
        self.shortcut = shortcut or nn.Identity()
        self.activation = activation or nn.Identity()

    def construct(self, x):
        return self.activation(self.body(x) + self.shortcut(x))


class Classifier(nn.Cell):
    def __init__(self, layers, width):
        super().__init__()
        self.features = nn.SequentialCell(layers)
        self.dropout = nn.Dropout(p=0.2)
        self.head = nn.Dense(width, 10)

    def construct(self, x):
        x = ops.mean(self.features(x), (2, 3), True)
        return self.head(self.dropout(x.view(x.shape[0], -1)))


def mlp():
    return nn.SequentialCell(
        nn.Flatten(), nn.Dense(784, 256), nn.ReLU(), nn.Dense(256, 64), nn.Tanh(), nn.Dense(64, 10)
    )


def resnet18():
    layers, width = [conv_bn(3, 64, 7, 2), nn.MaxPool2d(3, 2, "same")], 64
    for outputs in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = outputs // width
        shortcut = conv_bn(width, outputs, 1, stride, activation=None) if stride > 1 else None
        body = [conv_bn(width, outputs, 3, stride), conv_bn(outputs, outputs, 3, activation=None)]
        layers.append(Residual(body, shortcut, nn.ReLU()))
        width = outputs
    return Classifier(layers, width)


def mobilenet_v2():
    layers, width = [conv_bn(3, 32, 3, 2, activation=nn.ReLU6)], 32
    stages = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1)]
    for expansion, outputs, count, first_stride in stages:
        for stride in [first_stride] + [1] * (count - 1):
            hidden = width * expansion
            body = [conv_bn(width, hidden, 1, activation=nn.ReLU6)] if expansion > 1 else []
            body += [conv_bn(hidden, hidden, 3, stride, hidden, nn.ReLU6), conv_bn(hidden, outputs, 1, activation=None)]
            layers.append(Residual(body) if stride == 1 and width == outputs else nn.SequentialCell(body))
            width = outputs
    return Classifier([*layers, conv_bn(width, 1280, 1, activation=nn.ReLU6)], 1280)


class UNetLevel(nn.Cell):
    """Goes down, through `inner` and up again: by a transposed convolution, or else bilinearly."""

    def __init__(self, inputs, width, inner, transposed):
        super().__init__()
        self.encode = nn.SequentialCell(conv_bn(inputs, width, 3), conv_bn(width, width, 3))
        self.pool = nn.MaxPool2d(2, 2)
        self.inner = inner
        self.up = nn.Conv2dTranspose(2 * width, 2 * width, 2, 2, has_bias=True) if transposed else None
        self.decode = nn.SequentialCell(conv_bn(3 * width, width, 3), conv_bn(width, width, 3))

    def construct(self, x):
        skip = self.encode(x)
        x = self.inner(self.pool(skip))
        x = ops.interpolate(x, skip.shape[2:], mode="bilinear") if self.up is None else self.up(x)
        return self.decode(ops.cat([skip, x], 1))


def unet():
    net = conv_bn(64, 128, 3)
    for inputs, width, transposed in [(32, 64, True), (16, 32, False), (3, 16, True)]:
        net = UNetLevel(inputs, width, net, transposed)
    return nn.SequentialCell(net, nn.Conv2d(16, 2, 1, has_bias=True))


class Encoder(nn.Cell):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(100, 64)
        self.encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(64, 4, 128, 0.1, "gelu", batch_first=True), 2)
        self.head = nn.Dense(64, 10)

    def construct(self, ids):
        return self.head(self.encoder(self.embedding(ids), src_key_padding_mask=ids == 0)[:, 0])


def images(*shape):
    return lambda batch: np.random.default_rng(batch).normal(size=(batch, *shape)).astype(np.float32)


def tokens(batch):
    return np.random.default_rng(batch).integers(1, 100, (batch, 12), np.int32) * (np.arange(12) < 9)


MODELS = {
    "MLP": (mlp, images(1, 28, 28)),
    "ResNet-18": (resnet18, images(3, 32, 32)),
    "MobileNetV2": (mobilenet_v2, images(3, 32, 32)),
    "U-Net": (unet, images(3, 16, 16)),
    "Transformer": (Encoder, tokens),
}
