"""The first and a later call of a CRF's loss and gradient in graph mode, for a Python loop of 50 and of 500 steps."""

import statistics
import time

import numpy as np
from timing import print_header, print_row, ratio

import msjax as ms
from msjax import Tensor, nn, ops

LENGTHS, ROUNDS, BATCH, TAGS = (50, 500), 5, 16, 9


class Normalizer(nn.Cell):
    def __init__(self):
        super().__init__()
        self.transitions = ms.Parameter(ops.randn(TAGS, TAGS))

    def construct(self, emissions, mask):
        score = emissions[0]
        for step in range(1, emissions.shape[0]):
            paths = score.expand_dims(2) + self.transitions + emissions[step].expand_dims(1)
            score = ops.where(mask[step].expand_dims(1), ops.logsumexp(paths, 1), score)
        return ops.logsumexp(score, 1).mean()


def seconds_of_calls(length):
    net = Normalizer()
    gradient = ms.value_and_grad(net, 0, net.trainable_params())
    inputs = ops.randn(length, BATCH, TAGS), Tensor(np.ones((length, BATCH), bool))
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        gradient(*inputs)[1][0].asnumpy()
        seconds.append(time.perf_counter() - started)
    return seconds[0], seconds[-1]


def main():
    ms.set_context(mode=ms.GRAPH_MODE, enable_compile_cache=False)
    seconds_of_calls(LENGTHS[0] - 1)  # the imports, and the first use of the compiler
    rounds = [[seconds_of_calls(length + number) for length in LENGTHS] for number in range(ROUNDS)]
    print_header("Call", *(f"{length} steps, ms" for length in LENGTHS), "Ratio")
    for title, column in (("First", 0), ("Later", 1)):
        short, long = ([each[place][column] for each in rounds] for place in range(2))
        print_row(title, *(f"{statistics.median(each) * 1e3:.1f}" for each in (short, long)), ratio(long, short))


if __name__ == "__main__":
    main()
