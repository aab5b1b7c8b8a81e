"""The models that are timed, as tables from which each framework builds its own, with their weights and data."""

import itertools
from typing import NamedTuple

import numpy as np

MOMENTUM = 0.9


class Workload(NamedTuple):
    title: str
    input_shape: tuple
    layers: list  # each a kind and its sizes, which `peers.Layers` lists
    steps: int  # at most, in one timed round
    learning_rate: float = 0.01

    def batch(self):
        """Images or features with a label each, or else tokens with the next token for each."""
        random, classes = np.random.RandomState(0), self.layers[-1][2]
        if self.layers[0][0] == "embedding":
            return tuple(random.randint(classes, size=(2, *self.input_shape)).astype(np.int32))
        labels = random.randint(classes, size=self.input_shape[0]).astype(np.int32)
        return random.standard_normal(self.input_shape).astype(np.float32), labels


RELU, RELU6, GELU, FLATTEN, MEAN = ("relu",), ("relu6",), ("gelu",), ("flatten",), ("mean",)


def _mlp(*widths):
    return [layer for sizes in itertools.pairwise(widths) for layer in (("dense", *sizes), RELU)][:-1]


def _conv_norm(inputs, outputs, size, stride=1, groups=1):
    return [("conv", inputs, outputs, size, stride, size // 2, groups), ("batch_norm", outputs)]


def _lenet():
    for channels in ((1, 6), (6, 16)):
        yield from [("conv", *channels, 5, 1, 0, 1), RELU, ("pool", 2, 2, 0)]
    yield from [FLATTEN, *_mlp(400, 120, 84, 10)]


def _conv_stack():
    for inputs, outputs in itertools.pairwise([3, 16, 16, 16, 32, 32, 64, 64]):
        yield from [*_conv_norm(inputs, outputs, 3, 2 if outputs == 2 * inputs else 1), RELU]
    yield from [MEAN, ("dense", 64, 10)]


def _resnet18():
    yield from [*_conv_norm(3, 64, 7, 2), RELU, ("pool", 3, 2, 1)]
    for inputs, outputs in itertools.pairwise([64, 64, 64, 128, 128, 256, 256, 512, 512]):
        stride = outputs // inputs
        body = [*_conv_norm(inputs, outputs, 3, stride), RELU, *_conv_norm(outputs, outputs, 3)]
        yield from [("residual", body, _conv_norm(inputs, outputs, 1, stride) if stride > 1 else []), RELU]
    yield from [MEAN, ("dense", 512, 10)]


def _mobilenet_v2():
    yield from [*_conv_norm(3, 32, 3, 2), RELU6, *_conv_norm(32, 32, 3, 1, 32), RELU6, *_conv_norm(32, 16, 1)]
    inputs = 16
    for outputs, count, first_stride in [(24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]:
        for stride in [first_stride] + [1] * (count - 1):
            wide = 6 * inputs
            body = [*_conv_norm(inputs, wide, 1), RELU6, *_conv_norm(wide, wide, 3, stride, wide), RELU6]
            body += _conv_norm(wide, outputs, 1)
            yield from [("residual", body, [])] if inputs == outputs else body
            inputs = outputs
    yield from [*_conv_norm(320, 1280, 1), RELU6, MEAN, ("dense", 1280, 10)]


def _gpt(words=512, length=64, width=128, heads=4, depth=4):
    norm = ("layer_norm", width)
    yield from [("embedding", words, width), ("positions", length, width)]
    for _ in range(depth):
        yield "residual", [norm, ("attention", length, width, heads)], []
        yield "residual", [norm, ("dense", width, 4 * width), GELU, ("dense", 4 * width, width)], []
    yield from [norm, ("dense", width, words)]


_LSTM = [("embedding", 512, 128), ("lstm", 128, 256), ("lstm", 256, 256), ("dense", 256, 512)]

WORKLOADS = {
    "mlp": Workload("MLP", (64, 784), _mlp(784, 512, 512, 10), 300),
    "lenet": Workload("LeNet", (32, 1, 32, 32), list(_lenet()), 150),
    "convbn": Workload("Conv-BN", (32, 3, 32, 32), list(_conv_stack()), 15),
    "resnet18": Workload("ResNet-18", (8, 3, 64, 64), list(_resnet18()), 4, 1e-4),
    "mobilenet": Workload("MobileNetV2", (8, 3, 64, 64), list(_mobilenet_v2()), 4, 1e-5),
    "gpt": Workload("GPT", (8, 64), list(_gpt()), 10),
    "lstm": Workload("LSTM", (16, 35), _LSTM, 10),
}
TINY = Workload("Tiny MLP", (16, 16), _mlp(16, 32, 10), 2000)
