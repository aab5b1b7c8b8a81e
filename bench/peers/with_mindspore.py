"""One MindSpore script, which runs on the real thing and, under the alias, on msjax."""

import math
import warnings

import mindspore as ms
import numpy as np
from mindspore import amp, nn
from workloads import MOMENTUM

from peers import Layers

DATASET_BYTES = 4 * 2**20  # a longer run repeats the data, which would otherwise count as the peer's memory


class Mean(nn.Cell):
    def construct(self, x):
        return x.mean((2, 3))


class Residual(nn.Cell):
    def __init__(self, body, shortcut):
        super().__init__()
        self.body, self.shortcut = body, shortcut

    def construct(self, x):
        return self.body(x) + self.shortcut(x)


class Positions(nn.Cell):
    def __init__(self, table):
        super().__init__()
        self.table = ms.Parameter(table)

    def construct(self, x):
        return x + self.table


class CausalAttention(nn.Cell):
    def __init__(self, length, width, heads):
        super().__init__()
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.mask = ms.Tensor(~np.tri(length, dtype=bool))

    def construct(self, x):
        return self.attention(x, x, x, attn_mask=self.mask, need_weights=False)[0]


class LSTM(nn.Cell):
    def __init__(self, inputs, hidden):
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden, batch_first=True)

    def construct(self, x):
        return self.lstm(x)[0]


class Watch(nn.Cell):
    """A graph break."""

    def construct(self, x):
        if not math.isfinite(x.max().item()):
            raise FloatingPointError("The activations have overflowed.")
        return x


class CrossEntropy(nn.Cell):
    def __init__(self):
        super().__init__()
        self.loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")

    def construct(self, logits, labels):
        if logits.ndim > 2:
            logits, labels = logits.reshape(-1, logits.shape[-1]), labels.reshape(-1)
        return self.loss(logits, labels)


class MindSporeLayers(Layers):
    relu, relu6, gelu, flatten, batch_norm, mean = nn.ReLU, nn.ReLU6, nn.GELU, nn.Flatten, nn.BatchNorm2d, Mean

    def filled(self, layer):
        for parameter in layer.trainable_params():
            shape = parameter.shape
            parameter.set_data(ms.Tensor(self.weight(*shape) if len(shape) > 1 else np.zeros(shape, np.float32)))
        return layer

    def sequence(self, layers):
        return nn.SequentialCell(layers) if layers else nn.Identity()

    def residual(self, body, shortcut):
        return Residual(self.build(body), self.build(shortcut))

    def dense(self, inputs, outputs):
        return self.filled(nn.Dense(inputs, outputs))

    def conv(self, inputs, outputs, size, stride, padding, groups):
        return self.filled(nn.Conv2d(inputs, outputs, size, stride, "pad", padding, group=groups))

    def pool(self, size, stride, padding):
        return nn.MaxPool2d(size, stride, "pad", padding) if padding else nn.MaxPool2d(size, stride)

    def layer_norm(self, width):
        return nn.LayerNorm((width,), epsilon=1e-5)

    def embedding(self, words, width):
        return self.filled(nn.Embedding(words, width))

    def positions(self, length, width):
        return Positions(ms.Tensor(self.weight(length, width)))

    def attention(self, length, width, heads):
        return self.filled(CausalAttention(length, width, heads))

    def lstm(self, inputs, hidden):
        layer = self.filled(LSTM(inputs, hidden))
        next(p for p in layer.get_parameters() if "bias_ih" in p.name).requires_grad = False  # Flax has one bias
        return layer


class LastLoss(ms.Callback):
    def on_train_end(self, run_context):
        self.value = float(run_context.original_args().net_outputs)


def trainer(workload, variant, bfloat16=False):
    """The variants "graph" and "eager" call the step on one batch; "sunk" and "loop" run `Model.train` on a dataset.

    "broken" is "graph" with a read on the host halfway through the layers.
    """
    ms.set_context(mode=ms.PYNATIVE_MODE if variant == "eager" else ms.GRAPH_MODE)
    net = MindSporeLayers().build(workload.layers)
    if variant == "broken":
        warnings.filterwarnings("ignore", "This code runs eagerly")
        layers = list(net)
        net = nn.SequentialCell([*layers[: len(layers) // 2], Watch(), *layers[len(layers) // 2 :]])
    optimizer = nn.Momentum(net.trainable_params(), workload.learning_rate, MOMENTUM)
    model = ms.Model(amp.auto_mixed_precision(net, "O2", ms.bfloat16) if bfloat16 else net, CrossEntropy(), optimizer)
    step, columns = model.train_network.set_train(), workload.batch()
    batch = [ms.Tensor(column) for column in columns]

    def train(steps):
        for _ in range(steps):
            value = step(*batch)
        return float(value.asnumpy())

    train.first_call = step, tuple(batch)
    if variant in ("graph", "eager", "broken"):
        return train
    rows = tuple(np.concatenate([column] * max(1, DATASET_BYTES // columns[0].nbytes)) for column in columns)
    data = ms.dataset.NumpySlicesDataset(rows, shuffle=False).batch(len(columns[0])).repeat()

    def train_on_dataset(steps):
        last = LastLoss()
        model.train(1, data.take(steps), last, dataset_sink_mode=variant == "sunk")
        return last.value

    return train_on_dataset
