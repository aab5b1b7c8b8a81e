"""Flax and Optax as their users write them: channels last, and one donating `jax.jit` around the step."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from workloads import MOMENTUM

from peers import Layers


class Residual(nnx.Module):
    def __init__(self, body, shortcut):
        self.body, self.shortcut = body, shortcut

    def __call__(self, x):
        return self.body(x) + self.shortcut(x)


class Positions(nnx.Module):
    def __init__(self, table):
        self.table = nnx.Param(jnp.asarray(table))

    def __call__(self, x):
        return x + self.table[...].astype(x.dtype)


class CausalAttention(nnx.MultiHeadAttention):
    def __call__(self, x):
        return super().__call__(x, mask=nnx.make_causal_mask(x[..., 0]))


def given(weight):
    """An initializer that gives `weight`."""
    return lambda key, shape, dtype: jnp.asarray(weight.reshape(shape))


class FlaxLayers(Layers):
    def __init__(self, dtype):
        super().__init__()
        self.common = {"dtype": dtype, "rngs": nnx.Rngs(0)}
        self.conv_precision = "high" if dtype is None and jax.default_backend() == "gpu" else None

    def sequence(self, layers):
        return nnx.Sequential(*layers) if layers else lambda x: x

    def residual(self, body, shortcut):
        return Residual(self.build(body), self.build(shortcut))

    def dense(self, inputs, outputs):
        return nnx.Linear(inputs, outputs, kernel_init=given(self.weight(outputs, inputs).T), **self.common)

    def conv(self, inputs, outputs, size, stride, padding, groups):
        weight = given(self.weight(outputs, inputs // groups, size, size).transpose(2, 3, 1, 0))
        options = {"padding": padding, "feature_group_count": groups, "use_bias": False, "kernel_init": weight}
        return nnx.Conv(inputs, outputs, (size, size), stride, precision=self.conv_precision, **options, **self.common)

    def pool(self, size, stride, padding):
        return lambda x: nnx.max_pool(x, (size, size), (stride, stride), [(padding, padding)] * 2)

    def batch_norm(self, channels):
        return nnx.BatchNorm(channels, momentum=0.9, **self.common)

    def layer_norm(self, width):
        return nnx.LayerNorm(width, epsilon=1e-5, **self.common)

    def embedding(self, words, width):
        return nnx.Embed(words, width, embedding_init=given(self.weight(words, width)), **self.common)

    def positions(self, length, width):
        return Positions(self.weight(length, width))

    def attention(self, length, width, heads):
        layer = CausalAttention(heads, width, decode=False, **self.common)
        weights = [*np.split(self.weight(3 * width, width), 3), self.weight(width, width)]
        for part, weight in zip((layer.query, layer.key, layer.value, layer.out), weights, strict=True):
            part.kernel[...] = weight.T.reshape(part.kernel.shape)
        return layer

    def lstm(self, inputs, hidden):
        first, second = (given(self.weight(4 * hidden, size).T) for size in (inputs, hidden))
        cell = nnx.OptimizedLSTMCell(inputs, hidden, kernel_init=first, recurrent_kernel_init=second, **self.common)
        return nnx.RNN(cell)

    def relu(self):
        return nnx.relu

    def relu6(self):
        return nnx.relu6

    def gelu(self):
        return nnx.gelu

    def flatten(self):
        return lambda x: x.transpose(0, 3, 1, 2).reshape(len(x), -1)

    def mean(self):
        return lambda x: x.mean((1, 2))


def trainer(workload, variant, bfloat16=False):
    network = FlaxLayers(jnp.bfloat16 if bfloat16 else None).build(workload.layers)
    graph, params, statistics = nnx.split(network, nnx.Param, ...)
    optimizer = optax.sgd(workload.learning_rate, MOMENTUM)
    x, y = workload.batch()
    batch = jax.device_put((x.transpose(0, 2, 3, 1).copy() if x.ndim == 4 else x, y))
    leaves, structure = jax.tree.flatten((params, statistics, optimizer.init(params)))

    def loss_of(params, statistics, x, y):
        model = nnx.merge(graph, params, statistics, copy=True)
        with jax.default_matmul_precision(None if bfloat16 else "highest"):  # as msjax: TF32 only in convolutions
            logits = model(x)
        loss = optax.softmax_cross_entropy_with_integer_labels(logits.astype(jnp.float32), y).mean()
        return loss, nnx.state(model, nnx.Not(nnx.Param))

    # A flat list of leaves spares Flax the cost of walking its state on every call.
    @functools.partial(jax.jit, donate_argnums=0)
    def step(leaves, x, y):
        params, statistics, slots = structure.unflatten(leaves)
        (loss, statistics), grads = jax.value_and_grad(loss_of, has_aux=True)(params, statistics, x, y)
        updates, slots = optimizer.update(grads, slots)
        return jax.tree.leaves((optax.apply_updates(params, updates), statistics, slots)), loss

    def train(steps):
        nonlocal leaves
        for _ in range(steps):
            leaves, loss = step(leaves, *batch)
        return float(loss)

    train.first_call = step, jax.eval_shape(lambda: (leaves, *batch))
    return train
