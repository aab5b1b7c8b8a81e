"""One peer in a process of its own. For each number of steps that it reads, it answers with seconds and the loss."""

import importlib
import os
import sys
import time

from workloads import WORKLOADS


def main(framework, variant, model):
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # what a framework prints must not pass for an answer
    if framework == "msjax":
        importlib.import_module("msjax").alias_mindspore()
        framework = "mindspore"
    train = importlib.import_module(f"peers.with_{framework}").trainer(WORKLOADS[model], variant)
    for line in sys.stdin:
        started = time.perf_counter()
        loss = train(int(line))
        print(time.perf_counter() - started, loss, file=answers)


if __name__ == "__main__":
    main(*sys.argv[1:])
