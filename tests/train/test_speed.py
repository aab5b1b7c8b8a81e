"""What speed rests on, by counting: compilations, waits for the device, and the dtypes and precision of products."""

import gc
import re

import jax
import numpy as np
import pytest
from support import ConvNet, assert_close, compilations, kernels_run, programs_of, random_tensor, run_python, train_step

import msjax as ms
from msjax import amp, nn, ops


def test_building_the_layers_of_resnet50_and_their_optimizer_compiles_nothing():
    shapes = [(3, 64, 7), (64, 64, 1)]
    for width in (64, 128, 256, 512):
        shapes += [(2 * width, width, 1), (width, width, 3), (width, 4 * width, 1), (4 * width, width, 1)]
    with compilations() as compiled:
        blocks = [nn.SequentialCell(nn.Conv2d(*shape), nn.BatchNorm2d(shape[1]), nn.ReLU()) for shape in shapes]
        net = nn.SequentialCell(*blocks, nn.Dense(2048, 1000, weight_init="normal"))
        for weight in net.trainable_params():
            weight.set_data(ms.common.initializer.initializer("ones", weight.shape, weight.dtype))
        train_step(net, nn.Momentum(net.trainable_params(), 0.1, 0.9, weight_decay=1e-4))
    assert compiled == []


@pytest.mark.parametrize("sink", [False, True], ids=["steps", "sunk"])
def test_training_does_not_wait_for_the_device_at_each_step(graph_mode, monkeypatch, sink):
    waits = []

    def counted(function):
        return lambda *args: waits.append(function.__name__) or function(*args)

    net = nn.Dense(4, 1)
    model = ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), nn.cosine_decay_lr(0.0, 0.1, 64, 8, 8)))
    rows = np.ones((24, 4), np.float32), np.ones((24, 1), np.float32)
    short, long = (ms.dataset.NumpySlicesDataset(rows, num_samples=count).batch(2) for count in (4, 24))
    for data in (short, long):
        model.train(1, data, dataset_sink_mode=sink)
    monkeypatch.setattr(ms.Tensor, "_known", counted(ms.Tensor._known))  # how every value reaches the host
    for name in ("block_until_ready", "device_get", "effects_barrier"):
        monkeypatch.setattr(jax, name, counted(getattr(jax, name)))
    counts = []
    for data in (short, long):
        waits.clear()
        with compilations() as compiled:
            model.train(1, data, ms.TimeMonitor(), dataset_sink_mode=sink)
        counts.append((len(waits), len(compiled)))
    assert counts[0] == counts[1] and counts[1][1] == 0


def test_a_compiled_step_updates_each_parameter_in_its_own_buffer():
    first, second = ms.Parameter([1.0, 2.0]), ms.Parameter([3.0, 4.0])

    @ms.jit
    def step():
        total = first + second
        second.set_data(second + 1)
        first.set_data(first * 2)
        return total

    step()
    buffers = [parameter._peek().unsafe_buffer_pointer() for parameter in (first, second)]
    assert step().tolist() == [6.0, 9.0]
    assert [parameter._peek().unsafe_buffer_pointer() for parameter in (first, second)] == buffers
    assert (first.tolist(), second.tolist()) == ([4.0, 8.0], [5.0, 6.0])


def test_an_eager_step_copies_no_weights(monkeypatch):
    net, copied = nn.Dense(2, 2), []
    optimizer = nn.Momentum(net.trainable_params(), 0.1, 0.9)
    gradient = ms.grad(net, None, optimizer.parameters)
    optimizer(gradient(random_tensor(1, 2)))
    monkeypatch.setattr("msjax._core.arrays.copies", copied.extend)
    held = net.weight.copy()
    optimizer(gradient(random_tensor(1, 2)))
    assert copied == [] and not np.allclose(held.asnumpy(), net.weight.asnumpy())


class Sequences(nn.Cell):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(4, 8, batch_first=True)
        self.encoder = nn.TransformerEncoderLayer(8, 2, 16, dropout=0.0, batch_first=True)

    def construct(self, x):
        return self.encoder(self.lstm(x)[0])


def traced_gradient(net, x):
    apply, params, state = ms.pure(net.set_train())
    return jax.jit(jax.grad(lambda params: apply(params, state, x, key=jax.random.key(0))[0].sum())).trace(params)


@pytest.mark.parametrize(("make", "shape", "wide"), [(ConvNet, (2, 1, 8, 8), 0), (Sequences, (2, 3, 4), 2)])
def test_under_amp_products_take_bfloat16(make, shape, wide):
    """JAX's attention keeps the gradient of its scores in Float32, for two products."""
    net = amp.auto_mixed_precision(make(), "O2", ms.bfloat16)
    text = traced_gradient(net, np.ones(shape, np.float32)).lower(lowering_platforms=("cuda",)).as_text()
    products = re.findall(r"stablehlo.(?:dot_general|convolution).* : \(tensor<(.*)>, tensor<(.*)>\) ->", text)
    assert len(products) >= 4
    assert sum(not side.endswith("bf16") for pair in products for side in pair) == wide


def test_attention_goes_through_jax(monkeypatch):
    calls, attend = [], jax.nn.dot_product_attention
    monkeypatch.setattr(jax.nn, "dot_product_attention", lambda *a, **k: calls.append(a[0].shape) or attend(*a, **k))
    traced_gradient(Sequences(), np.ones((1, 5, 4), np.float32))
    assert calls == [(1, 5, 2, 4)]


def test_compiled_code_follows_jaxs_matmul_precision(graph_mode):
    net = nn.Dense(2, 2)
    for precision in ("highest", "high"):
        with jax.default_matmul_precision(precision):
            net(random_tensor(1, 2))
    assert ["Precision.HIGHEST" in str(program.jaxpr) for program in programs_of(net)] == [True, False]


CACHED = """
import jax, msjax as ms
x, events = ms.Tensor([1.0]), []
x.sin()
jax.monitoring.register_event_listener(lambda event, **details: events.append(event))
for enable in (True, True, False):
    ms.set_context(enable_compile_cache=enable, compile_cache_path="kept")
    ms.jit(lambda x: x + x)(x)
    print(events.count("/jax/compilation_cache/cache_hits"))
"""


def test_the_compile_cache_keeps_programs_on_disk(tmp_path):
    assert run_python("-c", CACHED, cwd=tmp_path).stdout.split() == ["0", "1", "1"]
    assert any((tmp_path / "kept" / "msjax_compile_cache").iterdir())
    with pytest.raises(TypeError, match="enable_compile_cache"):
        ms.set_context(enable_compile_cache="yes")


def test_the_tape_keeps_no_elementwise_intermediates_of_large_arrays():
    x, norm = random_tensor(64, 512), nn.LayerNorm((512,))

    def forward(x):
        return ops.gelu(norm(x))

    def large_arrays():
        gc.collect()
        return sum(array.shape == x.shape for array in jax.live_arrays())

    before = large_arrays()
    with kernels_run("compiled"):
        y, pull = ms.vjp(forward, x)
    ms.runtime.synchronize()
    assert large_arrays() - before == 2  # the two results
    assert_close(pull(y), ms.jit(lambda x, y: ms.vjp(forward, x)[1](y))(x, y))
