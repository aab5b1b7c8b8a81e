"""The models that are timed, as tables from which each framework builds its own, with their weights and data."""

import math
from typing import NamedTuple

import numpy as np

LEARNING_RATE, MOMENTUM = 0.01, 0.9


class Workload(NamedTuple):
    input_shape: tuple
    layers: list  # ("dense", in, out), ("conv", in, out, size, stride, padding), ("norm", channels), or a name
    steps: int  # in one timed round

    def batch(self):
        random = np.random.RandomState(0)
        labels = random.randint(10, size=self.input_shape[0]).astype(np.int32)
        return random.standard_normal(self.input_shape).astype(np.float32), labels

    def weights(self):
        """The weight of each dense and convolution layer, by position, with the output axis first."""
        random = np.random.RandomState(1)
        shapes = {
            index: (sizes[1], sizes[0], *(sizes[2:3] * 2))
            for index, (kind, *sizes) in enumerate(self.layers)
            if kind in ("dense", "conv")
        }
        return {
            i: (random.standard_normal(s) / math.sqrt(math.prod(s[1:]))).astype(np.float32) for i, s in shapes.items()
        }


RELU, POOL, FLATTEN, MEAN = ("relu",), ("pool",), ("flatten",), ("mean",)


def _conv_blocks(channels, strides):
    for inputs, outputs, stride in zip(channels, channels[1:], strides, strict=False):
        yield from [("conv", inputs, outputs, 3, stride, 1), ("norm", outputs), RELU]


WORKLOADS = {
    "mlp": Workload((64, 784), [("dense", 784, 512), RELU, ("dense", 512, 512), RELU, ("dense", 512, 10)], 300),
    "lenet": Workload(
        (32, 1, 32, 32),
        [
            *[("conv", 1, 6, 5, 1, 0), RELU, POOL, ("conv", 6, 16, 5, 1, 0), RELU, POOL, FLATTEN],
            *[("dense", 400, 120), RELU, ("dense", 120, 84), RELU, ("dense", 84, 10)],
        ],
        150,
    ),
    "convbn": Workload(
        (32, 3, 32, 32),
        [*_conv_blocks([3, 16, 16, 16, 32, 32, 64, 64], [1, 1, 1, 2, 1, 2, 1]), MEAN, ("dense", 64, 10)],
        15,
    ),
}
