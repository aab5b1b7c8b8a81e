"""A Llama with strategies for data, tensor and pipeline parallelism, for tests and benchmarks."""

import contextlib
from typing import NamedTuple

import numpy as np

import msjax as ms
from msjax import nn, ops

NORMAL = ms.common.initializer.Normal(0.02)


class Size(NamedTuple):
    vocabulary: int = 64
    width: int = 32
    hidden: int = 64
    heads: int = 4
    layers: int = 4
    length: int = 8


class Split(NamedTuple):
    """Into how many parts the batch, the weights and the layers are split."""

    data: int = 1
    tensor: int = 1
    stages: int = 1
    optimizer: bool = False

    def apply(self, **settings):
        sharded = {"enable_parallel_optimizer": True, "parallel_optimizer_config": {"parallel_optimizer_threshold": 1}}
        settings |= sharded if self.optimizer else {}
        ms.set_auto_parallel_context(parallel_mode="semi_auto_parallel", pipeline_stages=self.stages, **settings)


class Linear(nn.Cell):
    def __init__(self, inputs, outputs, split, dtype, by_rows=False):
        super().__init__()
        self.weight = ms.Parameter(ms.common.initializer.initializer(NORMAL, (outputs, inputs)))
        strategy = ((split.data, split.tensor), (1, split.tensor)) if by_rows else ((split.data, 1), (split.tensor, 1))
        self.matmul, self.dtype = ops.MatMul(transpose_b=True).shard(strategy), dtype

    def construct(self, x):
        return self.matmul(x.reshape(-1, x.shape[-1]), self.weight.astype(self.dtype)).reshape(*x.shape[:-1], -1)


class Norm(nn.Cell):
    def __init__(self, width):
        super().__init__()
        self.weight = ms.Parameter(ms.common.initializer.initializer("ones", width))

    def construct(self, x):
        return ops.rms_norm(x.float(), self.weight)[0].astype(x.dtype)


def rotated(x):
    half = x.shape[-1] // 2
    angles = ops.arange(x.shape[2]).float()[:, None] * 1e4 ** (-ops.arange(half).float() / half)
    cos, sin, left, right = angles.cos().astype(x.dtype), angles.sin().astype(x.dtype), x[..., :half], x[..., half:]
    return ops.cat([left * cos - right * sin, right * cos + left * sin], -1)


class Block(nn.Cell):
    def __init__(self, size, split, dtype):
        super().__init__()
        self.heads, self.before_attention, self.before_gate = size.heads, Norm(size.width), Norm(size.width)
        self.query, self.key, self.value = (Linear(size.width, size.width, split, dtype) for _ in range(3))
        self.out = Linear(size.width, size.width, split, dtype, by_rows=True)
        self.gate, self.up = (Linear(size.width, size.hidden, split, dtype) for _ in range(2))
        self.down = Linear(size.hidden, size.width, split, dtype, by_rows=True)

    def construct(self, x):
        normed, length = self.before_attention(x), x.shape[1]
        query, key, value = (
            part(normed).reshape(len(x), length, self.heads, -1).swapaxes(1, 2)
            for part in (self.query, self.key, self.value)
        )
        future, scale = ops.ones((length, length), ms.bool_).triu(1), query.shape[-1] ** -0.5
        mixed = ops.flash_attention_score(
            rotated(query), rotated(key), value, self.heads, attn_mask=future, scalar_value=scale, input_layout="BNSD"
        )
        x = x + self.out(mixed.swapaxes(1, 2).reshape(x.shape))
        normed = self.before_gate(x)
        return x + self.down(ops.silu(self.gate(normed)) * self.up(normed))


class Llama(nn.Cell):
    """From tokens to the mean loss of predicting each next one."""

    def __init__(self, size, split, dtype=ms.float32):
        super().__init__()
        self.dtype, self.embedding = dtype, nn.Embedding(size.vocabulary, size.width, embedding_table=NORMAL)
        self.blocks = nn.CellList([Block(size, split, dtype) for _ in range(size.layers)])
        self.norm, self.head = Norm(size.width), Linear(size.width, size.vocabulary, split, dtype)
        self.embedding.pipeline_stage = 0
        self.norm.pipeline_stage = self.head.pipeline_stage = split.stages - 1
        for number, block in enumerate(self.blocks):
            block.pipeline_stage = number * split.stages // size.layers

    def construct(self, tokens):
        x = self.embedding(tokens[:, :-1]).astype(self.dtype)
        for block in self.blocks:
            x = block(x)
        logits = self.head(self.norm(x)).float()
        return ops.cross_entropy(logits.reshape(-1, logits.shape[-1]), tokens[:, 1:].reshape(-1))


def training_step(size, split, parts=2, dtype=ms.float32, is_seeded=True):
    """Its result is the sum of the losses of the batch's `parts`."""
    if is_seeded:
        ms.set_seed(0)
    net = Llama(size, split, dtype)
    optimizer = nn.AdamWeightDecay(net.trainable_params(), 1e-3)
    return nn.TrainOneStepCell(nn.PipelineCell(net, parts), optimizer, 1 / parts).set_train()


def batch(size, rows=16):
    return np.random.default_rng(0).integers(0, size.vocabulary, (rows, size.length + 1), np.int32)


@contextlib.contextmanager
def split_as(split, **settings):
    split.apply(**settings)
    try:
        yield
    finally:
        ms.reset_auto_parallel_context()
