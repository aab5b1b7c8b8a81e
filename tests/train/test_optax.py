"""The bridges between optimizers and Optax."""

import functools

import jax
import numpy as np
import optax
import pytest
from support import assert_close, random_tensor, values_of

import msjax as ms
from msjax import nn, ops
from msjax.interop import from_optax, to_optax

X, Y = random_tensor(8, 3), random_tensor(8, 2, seed=1)


def dense():
    ms.set_seed(0)
    return nn.Dense(3, 2)


def train(net, optimizer, steps):
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), optimizer)
    for _ in range(steps):
        step(X, Y)
    return step


def train_in_jax(net, tx, steps):
    apply, params, state = ms.pure(net)

    def step(carry, _):
        params, opt_state = carry
        grads = jax.grad(lambda p: ((apply(p, state, X)[0] - Y.asnumpy()) ** 2).mean())(params)
        updates, opt_state = tx.update(grads, opt_state, params)
        return (optax.apply_updates(params, updates), opt_state), None

    return jax.lax.scan(step, (params, tx.init(params)), length=steps)[0]


class SignDescent(nn.Optimizer):
    def construct(self, gradients):
        for weight, gradient in zip(self.parameters, self.decay_weight(gradients), strict=True):
            ops.assign(weight, weight - self.get_lr() * gradient / gradient.abs())


OPTIMIZERS = {
    "groups": lambda net: nn.Adam(
        [{"params": [net.bias], "lr": 0.3}, {"params": [net.weight], "weight_decay": 0.1}],
        nn.CosineDecayLR(0.0, 0.1, 5),
    ),
    "one weight": lambda net: nn.Momentum([net.weight], [0.1, 0.2, 0.3, 0.4], 0.9),
    "subclass": lambda net: SignDescent(0.01, net.trainable_params(), 0.1),
}


@pytest.mark.parametrize("make", OPTIMIZERS.values(), ids=OPTIMIZERS)
def test_to_optax_takes_the_optimizers_steps_and_hands_its_state_back(make):
    net, twin = dense(), dense()
    optimizer, other = make(net), make(twin)
    train(net, optimizer, 4)
    params, opt_state = train_in_jax(twin, to_optax(other), 4)
    assert_close(params, values_of(net))
    ms.write_back(twin, params)
    ms.write_back(other, opt_state)
    assert_close(values_of(other), values_of(optimizer))


def test_to_optax_names_what_is_missing():
    net = dense()
    tx = to_optax(nn.SGD(net.trainable_params()))
    with pytest.raises(ValueError, match=r"lacks \['bias'\]"):
        tx.init({"weight": np.zeros((2, 3))})
    params = ms.pure(net)[1]
    with pytest.raises(TypeError, match="'params' must be a Mapping"):
        tx.update(params, tx.init(params))


def chained():
    adamw = optax.adamw(optax.linear_schedule(0.1, 0.01, 4), weight_decay=0.1, mask={"weight": True, "bias": False})
    return optax.chain(optax.clip_by_global_norm(0.5), optax.add_noise(0.01, 0.5, key=jax.random.key(1)), adamw)


@functools.cache
def after_four_chained_steps():
    return train_in_jax(dense(), chained(), 4)[0]


def test_from_optax_takes_optaxs_steps_and_resumes_from_a_checkpoint(mode, tmp_path):
    net = dense()
    optimizer = from_optax(net.trainable_params(), chained())
    step = train(net, optimizer, 2)
    assert "optax.2.0.mu.weight" in optimizer.parameters_dict()
    ms.save_checkpoint(optimizer, str(tmp_path / "state.ckpt"))
    step(X, -Y)  # moves all that the checkpoint must bring back
    assert ms.load_param_into_net(optimizer, ms.load_checkpoint(str(tmp_path / "state.ckpt"))) == ([], [])
    step(X, Y), step(X, Y)
    assert_close(values_of(net), after_four_chained_steps())
    assert optimizer.global_step.item() == 4


def test_from_optax_in_the_sink(graph_mode):
    net, tx = dense(), optax.inject_hyperparams(optax.lion)(learning_rate=0.05)
    optimizer = from_optax(net.trainable_params(), tx)
    columns = tuple(np.tile(column.asnumpy(), (4, 1)) for column in (X, Y))
    data = ms.dataset.NumpySlicesDataset(columns, ["x", "y"], shuffle=False).batch(8)
    ms.Model(net, nn.MSELoss(), optimizer).train(1, data, dataset_sink_mode=True)
    assert_close(values_of(net), train_in_jax(dense(), tx, 4)[0])
    assert optimizer.get_lr().item() == pytest.approx(0.05)
