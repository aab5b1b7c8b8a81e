"""Flax and Optax as their users write them: channels last, and one donating `jax.jit` around the step."""

import functools

import jax
import optax
from flax import nnx
from workloads import LEARNING_RATE, MOMENTUM

FUNCTIONS = {
    "relu": nnx.relu,
    "pool": lambda x: nnx.max_pool(x, (2, 2), (2, 2)),
    "flatten": lambda x: x.reshape(len(x), -1),
    "mean": lambda x: x.mean((1, 2)),
}


def network(workload):
    layers, weights, rngs, channels = [], workload.weights(), nnx.Rngs(0), None
    for index, (kind, *sizes) in enumerate(workload.layers):
        if kind == "dense":
            layer, weight = nnx.Linear(*sizes, rngs=rngs), weights[index]
            if workload.layers[index - 1] == ("flatten",):  # the others flatten channels first
                weight = weight.reshape(len(weight), channels, -1).swapaxes(1, 2).reshape(weight.shape)
            layer.kernel[...] = weight.T
        elif kind == "conv":
            inputs, channels, size, stride, padding = sizes
            layer = nnx.Conv(inputs, channels, (size, size), stride, padding=padding, use_bias=False, rngs=rngs)
            layer.kernel[...] = weights[index].transpose(2, 3, 1, 0)
        else:
            layer = nnx.BatchNorm(*sizes, momentum=0.9, rngs=rngs) if kind == "norm" else FUNCTIONS[kind]
        layers.append(layer)
    return nnx.Sequential(*layers)


def trainer(workload, variant):
    graph, params, statistics = nnx.split(network(workload), nnx.Param, ...)
    optimizer = optax.sgd(LEARNING_RATE, MOMENTUM)
    x, y = workload.batch()
    batch = jax.device_put((x.transpose(0, 2, 3, 1).copy() if x.ndim == 4 else x, y))
    leaves, structure = jax.tree.flatten((params, statistics, optimizer.init(params)))

    def loss_of(params, statistics, x, y):
        model = nnx.merge(graph, params, statistics, copy=True)
        loss = optax.softmax_cross_entropy_with_integer_labels(model(x), y).mean()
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

    return train
