"""One MindSpore script, which runs on the real thing and, under the alias, on msjax."""

import mindspore as ms
import numpy as np
from mindspore import nn
from workloads import LEARNING_RATE, MOMENTUM


class Mean(nn.Cell):
    def construct(self, x):
        return x.mean((2, 3))


def layer(kind, sizes, weight):
    if kind == "dense":
        return nn.Dense(*sizes, weight_init=ms.Tensor(weight), bias_init="zeros")
    if kind == "conv":
        return nn.Conv2d(*sizes[:4], pad_mode="pad", padding=sizes[4], weight_init=ms.Tensor(weight))
    if kind == "pool":
        return nn.MaxPool2d(2, 2)
    return {"norm": nn.BatchNorm2d, "relu": nn.ReLU, "flatten": nn.Flatten, "mean": Mean}[kind](*sizes)


class LastLoss(ms.Callback):
    def on_train_end(self, run_context):
        self.value = float(run_context.original_args().net_outputs)


def trainer(workload, variant):
    ms.set_context(mode=ms.PYNATIVE_MODE if variant == "eager" else ms.GRAPH_MODE)
    weights = workload.weights()
    net = nn.SequentialCell([layer(kind, sizes, weights.get(i)) for i, (kind, *sizes) in enumerate(workload.layers)])
    loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    model = ms.Model(net, loss, nn.Momentum(net.trainable_params(), LEARNING_RATE, MOMENTUM))
    step, batch = model.train_network.set_train(), [ms.Tensor(column) for column in workload.batch()]
    columns = tuple(np.concatenate([column] * workload.steps) for column in workload.batch())

    def train(steps):
        for _ in range(steps):
            value = step(*batch)
        return float(value.asnumpy())

    def train_sunk(steps):
        size, last = len(batch[0]), LastLoss()
        data = ms.dataset.NumpySlicesDataset(columns, num_samples=steps * size, shuffle=False).batch(size)
        model.train(1, data, last, dataset_sink_mode=True)
        return last.value

    return train_sunk if variant == "sunk" else train
