"""PyTorch, eager."""

import torch
from torch import nn
from workloads import LEARNING_RATE, MOMENTUM

LAYERS = {
    "dense": nn.Linear,
    "conv": lambda *sizes: nn.Conv2d(*sizes, bias=False),
    "norm": nn.BatchNorm2d,
    "relu": nn.ReLU,
    "pool": lambda: nn.MaxPool2d(2),
    "flatten": nn.Flatten,
    "mean": lambda: nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten()),
}


def trainer(workload, variant):
    net = nn.Sequential(*(LAYERS[kind](*sizes) for kind, *sizes in workload.layers))
    for index, weight in workload.weights().items():
        net[index].weight.data = torch.tensor(weight)
        if net[index].bias is not None:
            nn.init.zeros_(net[index].bias)
    optimizer = torch.optim.SGD(net.parameters(), LEARNING_RATE, MOMENTUM)
    x, y = workload.batch()
    x, y = torch.tensor(x), torch.tensor(y, dtype=torch.int64)

    def train(steps):
        for _ in range(steps):
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(net(x), y)
            loss.backward()
            optimizer.step()
        return loss.item()

    return train
