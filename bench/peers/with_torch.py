"""PyTorch, eager or under `torch.compile`."""

import torch
from torch import nn
from workloads import MOMENTUM

from peers import Layers

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Residual(nn.Module):
    def __init__(self, body, shortcut):
        super().__init__()
        self.body, self.shortcut = body, shortcut

    def forward(self, x):
        return self.body(x) + self.shortcut(x)


class Positions(nn.Module):
    def __init__(self, table):
        super().__init__()
        self.table = nn.Parameter(torch.tensor(table))

    def forward(self, x):
        return x + self.table


class CausalAttention(nn.Module):
    def __init__(self, project_in, project_out, heads):
        super().__init__()
        self.project_in, self.project_out, self.heads = project_in, project_out, heads

    def forward(self, x):
        q, k, v = self.project_in(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        values = nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        return self.project_out(values.transpose(1, 2).flatten(2))


class LSTM(nn.LSTM):
    def forward(self, x):
        return super().forward(x)[0]


class TorchLayers(Layers):
    relu, relu6, flatten, batch_norm, layer_norm = nn.ReLU, nn.ReLU6, nn.Flatten, nn.BatchNorm2d, nn.LayerNorm
    pool = nn.MaxPool2d

    def filled(self, layer):
        for name, parameter in layer.named_parameters():
            parameter.data = torch.tensor(self.weight(*parameter.shape)) if "weight" in name else 0 * parameter.data
        return layer

    def sequence(self, layers):
        return nn.Sequential(*layers)

    def residual(self, body, shortcut):
        return Residual(self.build(body), self.build(shortcut))

    def dense(self, inputs, outputs):
        return self.filled(nn.Linear(inputs, outputs))

    def conv(self, inputs, outputs, size, stride, padding, groups):
        return self.filled(nn.Conv2d(inputs, outputs, size, stride, padding, groups=groups, bias=False))

    def embedding(self, words, width):
        return self.filled(nn.Embedding(words, width))

    def positions(self, length, width):
        return Positions(self.weight(length, width))

    def attention(self, length, width, heads):
        return CausalAttention(self.dense(width, 3 * width), self.dense(width, width), heads)

    def lstm(self, inputs, hidden):
        layer = self.filled(LSTM(inputs, hidden, batch_first=True))
        layer.bias_ih_l0.requires_grad = False  # Flax has one bias
        return layer

    def gelu(self):
        return nn.GELU("tanh")

    def mean(self):
        return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten())


def trainer(workload, variant, bfloat16=False):
    net = TorchLayers().build(workload.layers).to(DEVICE)
    optimizer = torch.optim.SGD(net.parameters(), workload.learning_rate, MOMENTUM)
    x, y = workload.batch()
    x, y = torch.tensor(x, device=DEVICE), torch.tensor(y, dtype=torch.int64, device=DEVICE)
    net = torch.compile(net) if variant == "compiled" else net

    def train(steps):
        for _ in range(steps):
            optimizer.zero_grad()
            with torch.autocast(DEVICE, torch.bfloat16, enabled=bfloat16):
                loss = nn.functional.cross_entropy(net(x).flatten(0, -2), y.flatten())
            loss.backward()
            optimizer.step()
        return loss.item()

    return train
