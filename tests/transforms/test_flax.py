"""Cells in Flax, Flax in Cells, and JAX functions as operations."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from support import ConvNet, assert_close, image_batch, random_tensor, train_step, values_of

import msjax as ms
from msjax import Tensor, interop, nn

nnx = pytest.importorskip("msjax.interop._flax", exc_type=ImportError).nnx


def test_a_cell_trains_inside_a_flax_model():
    cell, (x, y) = ConvNet(), image_batch()
    model = nnx.Sequential(interop.to_nnx(cell), lambda logits: logits * 1)
    optimizer = nnx.Optimizer(model, optax.sgd(0.1), wrt=nnx.Param)

    @nnx.jit
    def step(model, optimizer, x, y):
        loss = lambda model: optax.softmax_cross_entropy_with_integer_labels(model(x), y).mean()  # noqa: E731
        optimizer.update(model, nnx.grad(loss)(model))

    model.train()
    twin = train_step(cell, nn.SGD(cell.trainable_params(), 0.1))
    for _ in range(3):
        step(model, optimizer, jnp.asarray(x), jnp.asarray(y))
        twin(x, y)
    module = model.layers[0]
    assert_close({name: v[...] for name, v in (*module.params.items(), *module.state.items())}, values_of(cell))
    assert isinstance(module.state["bn.moving_mean"], nnx.BatchStat)
    model.eval()
    assert_close(model(jnp.asarray(x)), cell.set_train(False)(x))


def test_dropout_in_a_wrapped_cell_draws_from_flax():
    def masks():
        module = interop.to_nnx(nn.Dropout(p=0.5).set_train(), nnx.Rngs(dropout=1))
        run = nnx.jit(lambda module: module(jnp.ones(64)))
        return run(module).tolist(), run(module).tolist()

    first, second = masks()
    assert first != second
    assert masks() == (first, second)


class FlaxNet(nnx.Module):
    def __init__(self, dropout=0.0):
        rngs = nnx.Rngs(0)
        self.first, self.norm = nnx.Linear(2, 4, rngs=rngs), nnx.BatchNorm(4, momentum=0.5, rngs=rngs)
        self.dropout, self.last = nnx.Dropout(dropout, rngs=rngs), nnx.Linear(4, 1, rngs=rngs)

    def __call__(self, x):
        return self.last(self.dropout(jnp.tanh(self.norm(self.first(x)))))


def test_a_flax_module_trains_inside_model_train(mode):
    module, x, y = FlaxNet(), random_tensor(3, 8, 2).asnumpy(), random_tensor(3, 8, 1, seed=1).asnumpy()
    net = nn.SequentialCell(interop.from_nnx(module))
    model = ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.1))
    model.train(1, ms.dataset.NumpySlicesDataset((x, y), shuffle=False), dataset_sink_mode=True)

    optimizer = nnx.Optimizer(module, optax.sgd(0.1), wrt=nnx.Param)
    for batch in zip(x, y, strict=True):
        optimizer.update(module, nnx.grad(lambda m, x, y: ((m(x) - y) ** 2).mean())(module, *batch))
    variables = nnx.to_flat_state(nnx.state(module, nnx.Not(nnx.RngState)))
    assert_close(values_of(net), {".".join(("0", *path)): variable[...] for path, variable in variables})
    assert [parameter.name for parameter in net.untrainable_params()] == ["0.norm.mean", "0.norm.var"]
    module.eval()
    assert_close(model.predict(Tensor(x[0])), module(x[0]))


def test_dropout_in_a_wrapped_module_follows_set_seed(mode):
    cell, x = interop.from_nnx(FlaxNet(0.5)).set_train(), random_tensor(8, 2)
    first, second = cell(x).tolist(), cell(x).tolist()
    ms.set_seed(0)
    assert first != second
    assert cell(x).tolist() == first


def test_a_jax_function_is_a_differentiable_operation(mode):
    calls = []

    @interop.from_jax
    def pick(x, index, scale):
        assert (index.dtype, jnp.ones(1).dtype) == (np.int32, np.float32)
        return {"value": jax.nn.softplus(x)[index] * scale, "best": x.argmax()}

    def function(x):
        calls.append(1)
        return pick(x, Tensor(1), scale=2.0)["value"]

    x = Tensor([[1.0, 0.0]])
    assert isinstance(pick(x[0], Tensor(0), 1)["best"], Tensor)
    assert_close(ms.grad(function)(x[0]), [0, 1])
    assert len(calls) == 1
    assert_close(ms.vmap(ms.grad(function))(x), [[0, 1]])
