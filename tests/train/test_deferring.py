"""A PyNative training step runs as one program, and means what it would mean kernel by kernel."""

import contextlib
import gc
import signal
import threading
import weakref

import jax
import numpy as np
import pytest
from support import assert_close, compilations, random_tensor, values_of

import msjax as ms
from msjax import Tensor, nn, ops
from msjax._backend.eager import fusing, running, stretches
from msjax._backend.eager.held import Held


class Tagger(nn.Cell):
    """Large enough for XLA, with statistics, random draws, and indices from the host and from the device."""

    def __init__(self):
        super().__init__()
        self.embed, self.hidden, self.norm = nn.Embedding(200, 128), nn.Dense(128, 128), nn.BatchNorm1d(128)
        self.drop, self.out = nn.Dropout(p=0.1), nn.Dense(128, 8)
        self.shift = ms.Parameter(Tensor(0, ms.int64), requires_grad=False)

    def construct(self, ids):
        x = self.hidden(self.embed(ids))
        order = x[:, 0].argsort()
        return self.out(self.drop(self.norm(x[order + self.shift].tanh())))


def batch(seed=0):
    random = np.random.default_rng(seed)
    return Tensor(random.integers(200, size=64, dtype=np.int32)), Tensor(random.integers(8, size=64, dtype=np.int32))


def trainer(style="cell"):
    ms.set_seed(0)
    net = Tagger().set_train()
    weights, loss_of = net.trainable_params(), nn.WithLossCell(net, nn.CrossEntropyLoss())
    optimizer = nn.Momentum(weights, [0.1, 0.09, 0.08, 0.07, 0.06, 0.05], 0.9)
    gradient = ms.value_and_grad(loss_of, None, weights)

    def step(*columns):
        loss, gradients = gradient(*columns)
        if style == "function":
            optimizer(ops.clip_by_global_norm(gradients, 1.0))
        else:
            for weight, each in zip(weights, gradients, strict=True):
                ops.assign(weight, weight - 0.1 * each)
        return loss

    return net, nn.TrainOneStepCell(loss_of, optimizer) if style == "cell" else step


@contextlib.contextmanager
def synchronous():
    ms.runtime.launch_blocking()
    try:
        yield
    finally:
        ms.set_context(pynative_synchronize=False)


@pytest.fixture
def launches(monkeypatch):
    """Gains an entry for each executable that deferred work calls."""
    seen, start = [], stretches.Stretch._start
    monkeypatch.setattr(stretches.Stretch, "_start", lambda self, part: (seen.append(part), start(self, part)))
    return seen


@pytest.mark.parametrize("style", ["cell", "function", "by hand"])
def test_it_gives_the_results_of_single_kernels(style):
    def train():
        net, step = trainer(style)
        return [step(*batch(seed)) for seed in range(3)], values_of(net)

    with synchronous():
        wanted = train()
    assert_close(train(), wanted)


@pytest.mark.parametrize("way", ["", "padded"], ids=["default", "as on an accelerator"])
@pytest.mark.parametrize("style", ["cell", "function"])
def test_a_steady_step_is_one_program_and_reads_nothing_from_the_device(style, way, launches, monkeypatch, request):
    monkeypatch.setenv("MSJAX_KERNELS", way)
    running.forget_choices()
    request.addfinalizer(running.forget_choices)
    _, step = trainer(style)
    step(*batch())
    reads, kind = [], type(jax.numpy.zeros(1))
    as_array, as_buffer = np.asarray, kind.__array__

    def counting(array, *args, **kwargs):
        if isinstance(array, jax.Array) or (type(array) is Held and array.form.room is not None):
            reads.append(array)
        return as_array(array, *args, **kwargs)

    launches.clear()
    with monkeypatch.context() as patch, compilations() as seen:
        for name in ("numpy.asarray", "msjax._backend.eager.runners.asarray"):
            patch.setattr(name, counting)
        patch.setattr(
            kind, "__array__", lambda self, *args, **kw: (reads.append(self), as_buffer(self, *args, **kw))[1]
        )
        losses = [step(*batch(seed)) for seed in range(3)]
        assert (len(launches), reads, seen) == (3, [], [])
        assert np.isfinite(losses[-1].item()) and reads


def test_a_plain_checkpoint_resumes_to_the_bit():
    ms.set_deterministic(True)

    def train(net, step, seeds):
        net.drop.set_train(False)
        for seed in seeds:
            step(*batch(seed))
        return values_of(step)

    net, step = trainer()
    halfway, wanted = train(net, step, range(3)), train(net, step, range(3, 5))
    net, step = trainer()
    ms.load_param_into_net(step, {name: ms.Parameter(Tensor(values)) for name, values in halfway.items()})
    assert_close(train(net, step, range(3, 5)), wanted, 0)


def test_weights_are_updated_in_their_buffers_unless_something_holds_the_old_values():
    net, step = trainer()
    for _ in range(2):
        step(*batch())
    weight, before = net.hidden.weight, net.hidden.weight._array.data.unsafe_buffer_pointer()
    step(*batch())
    assert weight._array.data.unsafe_buffer_pointer() == before
    for hold in (lambda: Tensor(weight).copy(), lambda: jax.device_put(jax.numpy.asarray(weight)), weight.asnumpy):
        held = hold()
        wanted = np.array(held)
        step(*batch())
        assert np.array_equal(held, wanted) and not np.array_equal(weight.asnumpy(), wanted)


@pytest.mark.parametrize("style", ["cell", "function", "by hand"])
def test_an_index_that_is_out_of_range_on_the_device_names_its_line_and_spoils_no_weight(style):
    net, step = trainer(style)
    step(*batch())
    net.shift.set_data(Tensor(1, ms.int64))
    before = values_of(net)
    line = Tagger.construct.__code__.co_firstlineno + 3
    with pytest.raises(RuntimeError, match=rf"but got 64\. .*test_deferring.py, line {line},"):
        step(*batch()).item()
    assert_close(values_of(net), before, 0)


def test_shapes_and_indices_from_the_host_are_refused_at_once():
    _, step = trainer()
    ids, labels = batch()
    step(ids, labels)
    with pytest.raises(RuntimeError, match="but got 200"):
        step(Tensor(np.full(64, 200, np.int32)), labels)
    with pytest.raises(ValueError, match="63"):
        step(ids, labels[:63])
    assert np.isfinite(step(ids, labels).item())


@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_a_step_that_cannot_run_leaves_the_old_weights_and_an_interrupted_one_is_finished_later(error, monkeypatch):
    net, step = trainer()
    step(*batch())
    before = {name: values.copy() for name, values in values_of(net).items()}
    with monkeypatch.context() as patch, pytest.raises(error):
        patch.setattr(stretches.Stretch, "_start", lambda *_: (_ for _ in ()).throw(error))
        step(*batch())
    changed = [not np.array_equal(values, before[name]) for name, values in values_of(net).items() if "weight" in name]
    assert changed == [error is KeyboardInterrupt] * 2
    assert np.isfinite(step(*batch()).item())


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timers")
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_real_signals_leave_a_whole_number_of_steps():
    up, down, x = nn.Dense(256, 256, "zeros", "zeros"), nn.Dense(256, 256, "zeros", "zeros"), ops.ones((512, 256))
    optimizer = nn.SGD(ms.ParameterTuple(nn.CellList([up, down]).trainable_params()), 1 / 512)
    gradient = ms.grad(lambda: (down(x) - up(x)).sum(), None, optimizer.parameters)
    for _ in range(3):
        optimizer(gradient())
    assert gradient()[0]._array.promise is not None
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for delay in np.random.default_rng(0).uniform(1e-4, 2e-3, 150):
            # An interrupt can land within a `with` of JAX's settings, and JAX's caches turn one into a ValueError.
            with jax.enable_x64(False), jax.core.eval_context(), pytest.raises((KeyboardInterrupt, ValueError)):
                signal.setitimer(signal.ITIMER_REAL, delay, 0.5)  # again, should a finalizer swallow it
                while True:
                    optimizer(gradient())
            signal.setitimer(signal.ITIMER_REAL, 0)
            steps = optimizer.global_step.item()
            assert (up.weight.asnumpy() == steps).all() and (down.bias.asnumpy() == -steps).all()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def test_another_thread_can_read_a_deferred_result():
    net, x, found = nn.Dense(256, 256), random_tensor(128, 256), []
    gradient = ms.grad(net, None, net.weight)(x)
    assert gradient._array.promise is not None
    reader = threading.Thread(target=lambda: found.append(gradient.asnumpy()))
    reader.start()
    reader.join()
    assert_close(found[0], np.tile(x.asnumpy().sum(0), (256, 1)), 1e-4)


def test_the_passes_of_a_long_loop_share_their_executables(launches):
    cell, x = nn.Dense(256, 256), random_tensor(128, 256)

    def loop(count):
        state = x
        for _ in range(count):
            state = cell(state).tanh() + x
        return state.mean()

    compiled = []
    for count in (60, 240):
        with compilations() as seen:
            found = ms.grad(loop, None, cell.bias)(count).asnumpy()
        compiled.append(len(seen))
    with synchronous():
        assert_close(found, ms.grad(loop, None, cell.bias)(240))
    assert compiled[1] <= compiled[0] <= 6 and len(launches) < 150


def test_a_stretch_of_known_kernels_is_fused_only_once_it_has_come_often(launches, monkeypatch):
    monkeypatch.setattr(fusing, "_RUNS_TO_FUSE", 2)
    net, x = nn.Dense(256, 256), random_tensor(128, 256)

    def is_fused(depth):
        launches.clear()
        ms.grad(lambda: nn.SequentialCell([net] * depth)(x).sum(), None, net.weight)().asnumpy()
        return len(launches) == 1

    assert [is_fused(depth) for depth in (2, 3, 4, 5, 5, 5, 2)] == [True, True, True, False, False, True, True]


def test_a_model_goes_when_its_last_step_is_over():
    net, step = trainer()
    step(*batch())
    weight = weakref.ref(net.hidden.weight._array)
    del net, step
    gc.collect()
    assert weight() is None
