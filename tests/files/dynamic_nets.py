"""Nets with branches, loops, scatters and unknown sizes. `bench/export_round_trip.py` runs their files in MindSpore."""

import numpy as np

import msjax as ms
from msjax import nn, ops


class Pyramid(nn.Cell):
    """It joins two scales, so it needs sides that are multiples of 4."""

    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Conv2d(2, 3, 3, 2, "pad", 1), nn.Conv2d(3, 3, 3, 2, "pad", 1)
        self.pool = nn.MaxPool2d(2, 2)

    def construct(self, x):
        fine = self.first(x)
        coarse = ops.interpolate(self.second(fine) + self.pool(fine), scale_factor=2.0, recompute_scale_factor=True)
        y = ops.cat([fine, coarse], 1)
        y[:, 0] = y[:, 0] + ms.numpy.arange(y.shape[3])
        return y.view(len(x), 6, -1)


class AnyImage(nn.Cell):
    def __init__(self):
        super().__init__()
        self.same, self.valid = nn.Conv2d(2, 2, 3, 2), nn.Conv2d(2, 2, 3, pad_mode="valid")
        self.dilated, self.up = nn.Conv2d(2, 2, 2, 2, dilation=2), nn.Conv2dTranspose(2, 2, 3, 2)
        self.pools = nn.CellList([nn.MaxPool2d(3, 2, "same"), nn.AvgPool2d(2, 2), nn.AvgPool2d(3, 2, "same")])
        self.pools.append(nn.MaxPool2d(2, 2, "pad", ceil_mode=True))
        self.norm = nn.GroupNorm(1, 2)

    def construct(self, x):
        small = self.same(x)
        resized = [ops.interpolate(small, x.shape[2:], mode=mode) for mode in ("bilinear", "nearest")]
        cut = x[..., ::2, 1::2], x[:, :, ::-1, :4], x[:, :, -2:, -1], x[..., x.shape[2] // 2 :, :]
        layers = self.valid(x), self.dilated(x), self.up(x), self.norm(x), [pool(x) for pool in self.pools]
        return small, resized, cut, layers, ops.adaptive_avg_pool2d(x, 1), x / x.shape[3] ** 0.5


class Decoder(nn.Cell):
    """Greedy decoding with attention to a prompt, until every row has given the token 0."""

    def __init__(self, longest=12):
        super().__init__()
        self.embedding, self.longest = nn.Embedding(7, 8, embedding_table="uniform"), longest
        self.cell, self.head = nn.GRUCell(8, 8), nn.Dense(8, 7)
        self.embedding.embedding_table.set_data(self.embedding.embedding_table * 20)
        self.head.weight.set_data(self.head.weight * 5)

    def construct(self, prompt):
        memory = self.embedding(prompt)
        state, token = memory.mean(1), prompt[:, -1]
        tokens = ops.zeros((prompt.shape[0], self.longest), ms.int32)
        step, ended = ms.Tensor(0, ms.int32), token < 0
        while step < self.longest and not ended.all():
            weights = ops.softmax((memory * state[:, None]).sum(-1))
            state = self.cell(self.embedding(token) + (weights[..., None] * memory).sum(1), state)
            token = self.head(state).argmax(-1).astype(ms.int32)
            tokens[:, step] = token
            ended = ended | (token == 0)
            step = step + 1
        return tokens, state, step


class Recurrent(nn.Cell):
    def __init__(self):
        super().__init__()
        self.lstm, self.gru = nn.LSTM(3, 4, batch_first=True, bidirectional=True), nn.GRU(3, 2, batch_first=True)
        self.cell = nn.RNNCell(3, 2)

    def construct(self, x):
        state = ops.zeros((x.shape[0], 2))
        for step in range(x.shape[1]):
            state = self.cell(x[:, step], state)
        turn, total = 0, x[:, 0]
        while turn < x.shape[1] - 1:
            turn += 1
            total = total * 0.5 + x[:, turn]
        return self.lstm(x), self.gru(x), state, total, ms.Tensor(x.shape) * isinstance(len(x), int)


class Attending(nn.Cell):
    def __init__(self):
        super().__init__()
        self.positions = ms.Parameter(ops.randn(16, 4))
        self.attention = nn.MultiheadAttention(4, 2, batch_first=True)

    def construct(self, queries, memory):
        length = queries.shape[1]
        mask = ops.triu(ops.ones((length, memory.shape[1])), 2) > 0
        return self.attention(queries + self.positions[:length], memory, memory, attn_mask=mask)


def branching(x):
    if x.sum() > 0:
        y = x * 2
        if x.max() > 1.5:
            y = ops.relu(y)
    else:
        y = x.cos()
    total = x[:, 0]
    for turn in range((x[0, 0].abs() * 3).astype(ms.int32)):
        if total.mean() > 3:
            break
        total = total + turn
    return y, total


def choosing(x):
    return x.exp() if x[0, 0] > 0 else -x


def scattering(x, ids):
    rows, y, z = ids[:, 0] % len(x), x * 1, x * 1
    y[rows[:1], 1:] = 5
    z[:, ::2] = x[:, 1:]
    return (
        (y, z, ops.tensor_scatter_add(x, rows[:, None], x), ops.tensor_scatter_max(x, rows[:, None], x * 2)),
        (ops.tensor_scatter_mul(x, rows[:, None], x), ops.unsorted_segment_sum(x, ids[:, 1] - 1, 6)),
        (ops.tensor_scatter_elements(x, ids % 3, x, 1, "add"), ops.argsort(x, 0), ops.one_hot(ids, 7)),
        ops.EmbeddingLookup()(x, ids, 1),
    )


def selecting(x):
    large = x[:, 0] > 1
    paired = ops.cat([x[large], x[x[:, 0] > 1] * 2], 1)
    return ops.nonzero(x > 0), paired, ops.masked_select(x, x < 0), x[large][:2], x[large][:, 0].sum()


def suppressing(x):
    boxes, scores = ops.cat([x[:, :2], x[:, :2] + 2], 1), x[:, 2]
    boxes, scores = boxes[scores > 0], scores[scores > 0]
    kept = ops.operations.image_ops.NonMaxSuppressionV3()(boxes, scores, 4, 0.3, 0.1)
    return boxes[kept], ops.NMSWithMask(0.3)(ops.cat([x[:, :2], x[:, :2] + 2, x[:, 2:]], 1))


def floats(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


def ids(*shape):
    return np.random.default_rng(shape).integers(0, 7, shape, np.int32)


_ROWS = [[floats(count, 3)] for count in (1, 2, 3, 6, 9, 20)] + [[-abs(floats(4, 3))]]

# Each has a maker and several lists of inputs. The sizes in which those differ are left unknown.
NETS = {
    "pyramid": (Pyramid, [[floats(1, 2, 4, 12)], [floats(3, 2, 8, 4)]]),
    "any_image": (AnyImage, [[floats(1, 2, 3, 8)], [floats(2, 2, 6, 3)], [floats(1, 2, 7, 5)]]),
    "decoder": (Decoder, [[ids(1, 1)], [ids(1, 4)], [ids(3, 2)], [ids(2, 9)]]),
    "recurrent": (Recurrent, [[floats(1, 1, 3)], [floats(2, 20, 3)]]),
    "attending": (Attending, [[floats(1, 16, 4), floats(1, 1, 4)], [floats(2, 3, 4), floats(2, 5, 4)]]),
    "branching": (lambda: branching, _ROWS),
    "choosing": (lambda: choosing, _ROWS),
    "scattering": (lambda: scattering, [[floats(count, 3), ids(count, 3)] for count in (1, 9)]),
    "selecting": (lambda: selecting, _ROWS),
    "suppressing": (lambda: suppressing, _ROWS),
}


def placeholders(name):
    def merged(arrays):
        sizes = zip(*(array.shape for array in arrays), strict=True)
        return ms.Tensor(
            shape=[each[0] if len(set(each)) == 1 else None for each in sizes], dtype=ms.Tensor(arrays[0]).dtype
        )

    return [merged(arrays) for arrays in zip(*NETS[name][1], strict=True)]
