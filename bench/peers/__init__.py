"""What the peers share. Each module has a `trainer`, whose result takes a number of steps and gives the last loss."""

import math

import numpy as np


class Layers:
    """Builds a workload's layers. A subclass has `sequence(layers)`, and a method for each kind:

    dense(inputs, outputs), conv(inputs, outputs, size, stride, padding, groups), pool(size, stride, padding),
    batch_norm(channels), layer_norm(width), embedding(words, width), positions(length, width),
    attention(length, width, heads), lstm(inputs, hidden), residual(body, shortcut), relu, relu6, gelu, flatten, mean.
    """

    def __init__(self):
        self._random = np.random.RandomState(1)

    def weight(self, *shape):
        """The next weight, with its output axis first. Peers that ask in the same order get the same ones."""
        return (self._random.standard_normal(shape) / math.sqrt(math.prod(shape[1:]))).astype(np.float32)

    def build(self, table):
        return self.sequence([getattr(self, kind)(*sizes) for kind, *sizes in table])
