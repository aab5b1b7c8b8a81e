"""Train on 10,000 different shapes in one process, and print its memory and its memory maps along the way."""

import argparse
import resource
import time
from pathlib import Path

import numpy as np
from timing import print_header, print_row

import msjax as ms
from msjax import nn


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graph", action="store_true", help="in graph mode")
    parser.add_argument("--count", type=int, default=10_000)
    options = parser.parse_args()
    ms.set_context(mode=ms.GRAPH_MODE if options.graph else ms.PYNATIVE_MODE)
    net = nn.SequentialCell(nn.Dense(8, 16), nn.LayerNorm((16,)), nn.ReLU(), nn.Dense(16, 1))
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Adam(net.trainable_params()))
    shapes = np.random.default_rng(0).permutation(list(np.ndindex(100, 100)))[: options.count] + 1
    print_header("Shapes", "CPU seconds", "Resident MiB", "Maps")
    for count, (rows, length) in enumerate(shapes.tolist(), 1):
        step(ms.Tensor(np.ones((rows, length, 8), np.float32)), ms.Tensor(np.ones((rows, length, 1), np.float32)))
        if count in (10, 100, 1000, 2000, 5000, len(shapes)):
            resident = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20
            maps = Path("/proc/self/maps").read_text().count("\n")
            print_row(str(count), f"{time.process_time():.0f}", f"{resident:.0f}", str(maps))


if __name__ == "__main__":
    main()
