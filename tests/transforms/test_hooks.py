"""Hooks, `bprop` and recomputation, eagerly and compiled."""

import jax
import numpy as np
import pytest
from support import assert_close, is_on_cpu, programs_of, random_tensor, values_of

import msjax as ms
from msjax import Parameter, Tensor, nn, ops


class Pair(nn.Cell):
    def __init__(self):
        super().__init__()
        self.weight = Parameter(2.0)

    def construct(self, x, y):
        return x * self.weight, x * y


X, Y = np.float32(3), np.float32(5)


def gradients(net):
    return ms.grad(net, (0, 1), net.weight)(Tensor(X), Tensor(Y))


def test_forward_hooks_replace_values_until_removed(mode):
    net, inputs = Pair(), (Tensor(X), Tensor(Y))
    assert_close(net(*inputs), (6, 15))
    first = net.register_forward_pre_hook(lambda cell, args: (args[0] + 1, args[1]))
    with net.register_forward_hook(lambda cell, args, output: output[0] + output[1] + args[0]):
        assert_close(net(*inputs), 8 + 20 + 4)
    first.remove()
    assert_close(net(*inputs), (6, 15))


def test_backward_hooks_get_tuples_and_replace_gradients(mode):
    net = Pair()
    assert_close(gradients(net), ((7, 3), 3))
    pre = net.register_backward_pre_hook(lambda cell, grad_output: (grad_output[0] * 10, grad_output[1]))
    assert_close(gradients(net), ((25, 3), 30))
    net.register_backward_hook(lambda cell, grad_input, grad_output: (grad_input[0] + grad_output[0], -grad_input[1]))
    assert_close(gradients(net), ((35, -3), 30))
    pre.remove()
    assert_close(gradients(net), ((8, -3), 3))


@pytest.mark.parametrize("wrap", [lambda net: net, ms.jit])
def test_in_pynative_mode_hooks_see_values_on_every_call(wrap):
    net, seen = Pair(), []
    net.register_backward_hook(lambda cell, grad_input, grad_output: seen.append(grad_input[0].item()))
    for y in (1.0, 2.0):
        ms.grad(wrap(net), None, net.weight)(Tensor(X), Tensor(y))
    assert seen == [3, 4]


def test_tensor_hooks(mode):
    weight, x = Parameter(2.0), Tensor(3.0)

    def function(x):
        hidden = x * weight
        hidden.register_hook(lambda gradient: gradient * 10)
        return hidden * hidden

    gradient = ms.grad(function, 0, weight)
    assert_close(gradient(x), (240, 360))
    handle = weight.register_hook(lambda gradient: -gradient)
    assert_close(gradient(x), (240, -360))
    handle.remove(), x.register_hook(lambda gradient: gradient + 1)
    assert_close((gradient(x), x), ((241, 360), 3))


@pytest.mark.parametrize("everywhere", [False, True])
def test_parameter_and_gradient_hooks(mode, everywhere):
    net, names = nn.SequentialCell(nn.Dense(1, 1, "ones", "zeros")), []
    net._register_parameters_hook(
        lambda parameters: names.extend(name for name, _ in parameters),
        lambda gradients: [(name, gradient * 10) for name, gradient in gradients],
        all=everywhere,
    )
    assert_close(ms.grad(net, 0, net.trainable_params())(Tensor([3.0])), ([1], ([[30]], [10])))
    assert names == ["0.weight", "0.bias"]


def test_insert_gradient_of_and_hook_backward(mode):
    tenfold, swap = ops.InsertGradientOf(lambda g: g * 10), ops.HookBackward(lambda grads: grads[::-1])
    function = lambda x, y: ops.mul(*swap(tenfold(x), y))  # noqa: E731
    assert_close(ms.grad(function, (0, 1))(Tensor(X), Tensor(Y)), (30, 5))


class Scaled(nn.Cell):
    def __init__(self, listed):
        super().__init__()
        self.weight = Parameter(2.0)
        self.internal_params = [self.weight] if listed else []

    def construct(self, x, power):
        return x**power * self.weight

    def bprop(self, x, power, out, dout):
        of_inputs = (dout * out * self.weight, None)
        return (of_inputs, {self.weight: dout * 7}) if self.internal_params else of_inputs


@pytest.mark.parametrize("listed", [False, True])
def test_bprop(mode, listed):
    net = Scaled(listed)
    gradient = ms.grad(lambda x: net(x, 2) * 10, 0, net.weight)
    assert_close(gradient(Tensor(X)), (360, 70 * listed))
    net.weight.set_data(Tensor(1.0))
    assert_close(gradient(Tensor(X)), (90, 70 * listed))


def test_bprop_under_vmap_and_to_second_order(mode):
    first = ms.grad(lambda x, net=Scaled(False): net(x, 2))  # noqa: B008
    assert_close(ms.vmap(first)(Tensor([1.0, 3.0])), [4, 36])
    assert_close(ms.grad(first)(Tensor(X)), 72)


def test_bprop_lets_construct_use_numpy():
    class Host(nn.Cell):
        def construct(self, x):
            return Tensor(np.exp(x.asnumpy()))

        def bprop(self, x, out, dout):
            return (dout * out,)

    assert_close(ms.grad(Host())(Tensor([1.0])), [np.e])


def deep_net(recompute):
    ms.set_seed(0)
    blocks = [
        nn.SequentialCell(nn.Dense(16, 256), nn.BatchNorm1d(256), nn.Tanh(), nn.Dropout(p=0.2), nn.Dense(256, 16))
        for _ in range(8)
    ]
    return nn.SequentialCell([block.recompute() if recompute else block for block in blocks]).set_train()


def test_recompute_saves_memory_and_changes_nothing_else(graph_mode):
    rows = 512 if is_on_cpu() else 2**15  # cuBLAS's workspace alone may take 32 MiB
    x, results, memory = random_tensor(rows, 16), [], []
    for recompute in (False, True):
        net = deep_net(recompute)
        results.append((ms.value_and_grad(net, 0, net[0][0].weight)(x), values_of(net)))
        (program,) = programs_of(net)
        inputs = [jax.ShapeDtypeStruct(aval.shape, aval.dtype) for aval in program.jaxpr.in_avals]
        count = len(program._updated)
        compiled = program._executable.lower(inputs[:count], inputs[count:]).compile()
        memory.append(compiled.memory_analysis().temp_size_in_bytes)
    assert_close(*results, 1e-4)
    assert memory[1] < 0.5 * memory[0], memory


def test_recompute_as_a_function(mode):
    net, x = nn.Dense(2, 2), random_tensor(3, 2)
    weights = net.trainable_params()
    assert_close(
        ms.grad(lambda x: ms.recompute(net, x) ** 2, 0, weights)(x), ms.grad(lambda x: net(x) ** 2, 0, weights)(x)
    )
