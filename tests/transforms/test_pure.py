"""A Cell as a pure function, under plain JAX and Optax."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from support import ConvNet, assert_close, image_batch, values_of

import msjax as ms
from msjax import Tensor, nn, ops


def test_it_trains_under_jit_grad_scan_and_optax():
    net = ConvNet(dropout=0.1).set_train()
    before = values_of(net)
    x, y = map(jnp.asarray, image_batch(12))
    apply, params, state = ms.pure(net)
    optimizer = optax.adam(0.05)

    def loss_of(params, state, key):
        logits, state = apply(params, state, x, key=key)
        return optax.softmax_cross_entropy_with_integer_labels(logits, y).mean(), state

    def step(carry, key):
        params, state, slots = carry
        (loss, state), grads = jax.value_and_grad(loss_of, has_aux=True)(params, state, key)
        updates, slots = optimizer.update(grads, slots)
        return (optax.apply_updates(params, updates), state, slots), loss

    train = jax.jit(lambda carry, keys: jax.lax.scan(step, carry, keys), donate_argnums=0)
    (params, state, _), losses = train((params, state, optimizer.init(params)), jax.random.split(jax.random.key(0), 80))
    assert losses[-10:].mean() < 0.2 * losses[0]
    assert_close(values_of(net), before, 0)

    ms.write_back(net, params, state)
    assert set(state) == {"bn.moving_mean", "bn.moving_variance"}
    assert not np.allclose(state["bn.moving_variance"], 1)
    assert_close(values_of(net), {**params, **state}, 0)
    assert net.set_train(False)(Tensor(x)).argmax(1).tolist() == y.tolist()


def test_it_agrees_with_the_cell(mode):
    net, (x, _) = ConvNet().set_train(), image_batch()
    apply, params, state = ms.pure(net)
    out, state = apply(params, state, x.asnumpy())
    assert isinstance(out, jax.Array)
    assert_close((out, {**params, **state}), (net(x), values_of(net)))


def test_the_key_alone_decides_the_draws():
    apply, params, state = ms.pure(nn.Dropout(p=0.5).set_train())
    masks = jax.vmap(lambda seed: apply(params, state, jnp.ones(64), key=jax.random.key(seed))[0])(jnp.array([1, 1, 2]))
    assert np.array_equal(masks[0], masks[1])
    assert not np.array_equal(masks[0], masks[2])
    assert_close(apply(params, state, jnp.ones(64), key=jax.random.PRNGKey(1))[0], masks[0])
    with pytest.raises(ValueError, match="pass a key"):
        apply(params, state, jnp.ones(64))


def test_it_keeps_the_mode_that_the_cell_had():
    net = nn.Dropout(p=0.5)
    apply, params, state = ms.pure(net)
    net.set_train()
    assert apply(params, state, jnp.ones(64))[0].min() == 1


def test_tensor_attributes_are_state():
    class Recurrent(nn.Cell):
        def __init__(self):
            super().__init__()
            self.steps, self.memory = Tensor(0), (ops.zeros(1), ops.ones(1))

        def construct(self, x):
            self.steps += 1
            self.memory = self.memory[1], self.memory[0] + x
            return self.memory[0]

    net = nn.SequentialCell(Recurrent())
    apply, params, state = ms.pure(net)
    state, outputs = jax.lax.scan(lambda state, x: apply(params, state, x)[::-1], state, jnp.full((3, 1), 5.0))
    assert (outputs.ravel().tolist(), net[0].steps.item()) == ([1, 5, 6], 0)
    ms.write_back(net, params, state)
    assert (net[0].steps.item(), net[0].steps.dtype, net[0].memory[1].item()) == (3, ms.int64, 10)


def test_a_change_that_cannot_be_returned_is_refused():
    net = nn.Dense(1, 1)
    apply, params, state = ms.pure(nn.TrainOneStepCell(net, nn.SGD(net.trainable_params())))
    with pytest.raises(RuntimeError, match="changes weight"):
        apply(params, state, jnp.ones(1))
    _, after = apply({}, {**params, **state}, jnp.ones(1))
    assert_close(after["bias"], params["bias"] - 0.1)


def test_wrong_dicts_are_named_and_write_nothing():
    net = nn.Dense(2, 1)
    before = values_of(net)
    apply, params, state = ms.pure(net)
    with pytest.raises(ValueError, match="'bias' is missing"):
        apply({"weight": params["weight"]}, state, jnp.ones(2))
    with pytest.raises(ValueError, match=r"'weight' has shape \(2, 1\).*'other' is unknown"):
        ms.write_back(net, {"bias": jnp.ones(1), "weight": jnp.ones((2, 1)), "other": 0})
    assert_close(values_of(net), before, 0)
