"""Small nets that use many primitives, each with a maker of inputs for a batch size.

Run with MindSpore, this writes `tests/data/mindir/NAME.mindir` for each, with its results in `NAME.npz`.
"""

import sys
from pathlib import Path

import numpy as np

if __name__ == "__main__":
    import mindspore as ms
else:
    import msjax as ms

nn, ops, mint = ms.nn, ms.ops, ms.mint


class Layers(nn.Cell):
    """Applies each layer to the input."""

    def __init__(self, *layers):
        super().__init__()
        self.layers = nn.CellList(list(layers))

    def construct(self, x):
        return [layer(x) for layer in self.layers]


def images():
    return Layers(
        nn.Conv2d(4, 2, (2, 3), 2, has_bias=True),
        nn.Conv2d(4, 4, 3, 1, "pad", (0, 1, 2, 1), dilation=2, group=2),
        nn.Conv2dTranspose(4, 2, 3, 2, has_bias=True),
        nn.Conv2dTranspose(4, 2, 3, 2, "pad", 1),
        nn.BatchNorm2d(4, 0.01, moving_mean_init="ones"),
        nn.GroupNorm(2, 4),
        nn.MaxPool2d(3, 2, "same"),
        nn.MaxPool2d(3, 2, "pad", 1),
        nn.AvgPool2d((2, 3), 2),
        nn.AvgPool2d(3, 2, "same"),
        nn.AvgPool2d(3, 2, "pad", 1),
        nn.AdaptiveAvgPool2d(1),
        nn.AdaptiveAvgPool2d((4, 3)),
        nn.Pad(((0, 0), (0, 0), (1, 2), (0, 1))),
        nn.ReflectionPad2d(1),
        nn.PixelShuffle(2),
        nn.Upsample((9, 12), mode="nearest"),
        nn.Upsample((9, 4), mode="bilinear"),
        nn.Upsample((9, 4), mode="bilinear", align_corners=True),
        nn.PReLU(4, [0.1, 0.2, 0.3, 0.4]),
        nn.Flatten(),
    )


def sequences():
    return Layers(
        *(nn.ReLU6(), nn.LeakyReLU(0.1), nn.ELU(), nn.GELU(), nn.GELU(False), nn.SiLU(), nn.Mish(), nn.Sigmoid()),
        *(nn.HSwish(), nn.HSigmoid(), nn.Hardtanh(), nn.Softsign(), nn.LogSigmoid(), nn.Softmax(1), nn.LogSoftmax()),
        *(nn.Dense(4, 2), nn.LayerNorm((4,)), nn.Conv1d(3, 2, 2), nn.Conv1dTranspose(3, 2, 2, 2), nn.BatchNorm1d(3)),
        *(nn.MaxPool1d(2, 2), nn.AvgPool1d(2, 2), nn.Dropout(p=0.5)),
    )


def volumes():
    return Layers(nn.Conv3d(2, 2, 2, (1, 2, 1), has_bias=True), nn.BatchNorm3d(2), nn.MaxPool3d(2, 2))


class Arithmetic(nn.Cell):
    def construct(self, x, ids):
        positive, y = x.abs() + 1, x[:, ::-1]
        return (
            (x * 2 - y / 3, -x + 1.5, positive**y, x**3, 1 / positive, x // 0.7, x % 0.7, ids // 2, ids % 2),
            (positive.sqrt(), ops.rsqrt(positive), positive.log(), x.exp(), x.sin(), x.cos(), x.floor(), x.round()),
            (ops.maximum(x, y), x.clamp(-0.5, 0.5), ops.where((x > 0) & ~(y >= 1), x, y), x.masked_fill(x < y, 2.0)),
            (x.sum(), x.sum(1), x.mean((1, 2), True), x.max(axis=2), x.argmax(1), x.prod(1), (x > 0).any(1)),
            (x.var(1), x.cumsum(1), ops.topk(x, 2)[0], ops.sort(x, 1)[0], ops.L2Normalize(2)(x)),
            (x @ x.swapaxes(1, 2), ops.bmm(x.permute(0, 2, 1), y), mint.add(x, y, alpha=2), x.astype(ms.int32)),
            (x[:, 1], x[..., 1::2], x[:, None, :2], x.reshape(x.shape[0], 2, -1), x.unsqueeze(1).squeeze(1)),
            (ops.cat([x, y], 0), ops.stack([x, y], 2), ops.split(x, [1, 3], 2)[1], ops.unbind(x, 1)[2]),
            (ops.tile(x, (1, 2, 1)), ops.broadcast_to(x[:, :1], x.shape), ops.ones_like(x), ops.tril(x)),
            (ops.gather(x[0], ids, 1), ops.gather_elements(x[:, 0], 1, ids), ops.one_hot(ids, 4), x * x.shape[0]),
        )


class Text(nn.Cell):
    def __init__(self):
        super().__init__()
        self.embedding = nn.Embedding(4, 4, embedding_table="uniform")
        self.encoder = nn.TransformerEncoderLayer(4, 2, 3, batch_first=True)
        self.gru = nn.GRU(4, 2, batch_first=True)
        self.lstm = nn.LSTM(4, 2, batch_first=True, bidirectional=True)

    def construct(self, ids):
        x = self.encoder(self.embedding(ids))
        return x, self.gru(x)[0], self.lstm(x)[0]


class Looping(nn.Cell):
    def __init__(self):
        super().__init__()
        self.rate = ms.Parameter(ms.Tensor([1.5]), "rate")
        self.calls = ms.Parameter(ms.Tensor([0.0]), "calls", requires_grad=False)

    def construct(self, x):
        while x.abs().sum() < 100:
            x = x * self.rate
        if x.max() > 3:
            x = x + 1
        ops.assign(self.calls, self.calls + 1)
        return x + self.calls


class Searching(nn.Cell):
    """One loop in another, which can end in two ways."""

    def construct(self, x):
        turns = ops.zeros((), ms.int32)
        while turns < 5:
            y = x
            while y.abs().sum() < 30:
                y = y * 2
            x = x + y.sin()
            turns = turns + 1
            if x.max() > 2.5:
                break
            x = x * 1.1
        return x, turns


class Resizing(nn.Cell):
    """MindSpore exports this one with an unknown batch size."""

    def __init__(self):
        super().__init__()
        self.up = nn.Conv2dTranspose(2, 1, 2, 2)

    def construct(self, x):
        y = ops.interpolate(self.up(x), x.shape[2:], mode="bilinear")
        return y.view(x.shape[0], -1), ops.broadcast_to(x[:1, 0, 0], (2 * x.shape[0] + 1, 3)), ops.arange(x.shape[0])


def floats(*shape):
    return lambda batch: np.random.default_rng(batch).normal(size=(batch, *shape)).astype(np.float32)


def indices(batch):
    return np.random.default_rng(batch).integers(0, 4, (batch, 3), np.int32)


NETS = {
    "images": (images, [floats(4, 6, 6)]),
    "sequences": (sequences, [floats(3, 4)]),
    "volumes": (volumes, [floats(2, 2, 4, 4)]),
    "arithmetic": (Arithmetic, [floats(3, 4), indices]),
    "text": (Text, [indices]),
    "resizing": (Resizing, [floats(2, 3, 3)]),
    "searching": (Searching, [floats(3)]),
    "looping": (Looping, [floats(3)]),
}


def inputs_of(name, batch):
    return [ms.Tensor(make(batch)) for make in NETS[name][1]]


def with_unknown_batch(inputs):
    return [ms.Tensor(shape=[None, *x.shape[1:]], dtype=x.dtype) for x in inputs]


def leaves(result):
    return (
        [leaf for item in result for leaf in leaves(item)] if isinstance(result, tuple | list) else [result.asnumpy()]
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or NETS:
        stem, inputs = Path(__file__).parents[1] / "data/mindir" / name, inputs_of(name, 2)
        net = NETS[name][0]()
        examples = with_unknown_batch(inputs) if name == "resizing" else inputs
        ms.export(net, *examples, file_name=str(stem), file_format="MINDIR")
        if name != "resizing":  # which MindSpore exports, but fails to run
            net = nn.GraphCell(ms.load(f"{stem}.mindir"))
        np.savez_compressed(stem, *leaves(net(*inputs)))
