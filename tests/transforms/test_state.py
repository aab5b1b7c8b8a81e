"""What compiled code promises about state: it finds all of it, and never loses or tears any."""

import functools
import gc
import signal
import sys
import weakref

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from support import ConvNet, assert_close, compilations, image_batch, programs_of, train_step, values_of

import msjax as ms
from msjax import Parameter, Tensor, nn, ops
from msjax._core.scope import thread


class Counter(nn.Cell):
    def __init__(self):
        super().__init__()
        self.total = Parameter(ops.zeros(4), "total")
        self.mirror = Parameter(ops.zeros(4), "mirror")
        self.calls = Tensor(0)

    def construct(self, x):
        self.total += x
        self.mirror -= x
        self.calls = self.calls + 1
        return self.total * 1


def test_a_cached_property_may_be_filled_by_the_trace(graph_mode):
    class Lazy(nn.Cell):
        def __init__(self):
            super().__init__()
            self.offset = ms.Tensor(1.0)

        @functools.cached_property
        def square(self):
            return ops.Square()

        def construct(self, x):
            return self.square(x) + self.offset

    assert Lazy()(ms.Tensor([2.0, 3.0])).tolist() == [5, 10]


def test_parameters_and_tensor_attributes_are_state(mode):
    counter, x = Counter(), ops.ones(4)
    for _ in range(4):  # an accelerator compiles what has come three times
        counter(x)
    with compilations() as seen:
        counter(x)
        counter.calls = Tensor(10)
        assert counter(x).tolist() == [6] * 4
    assert (counter.calls.item(), counter.mirror.tolist(), seen) == (11, [-6] * 4, [])


HOLDERS = {
    "copy": lambda p: p.copy(),
    "clone": lambda p: p.clone(),
    "value": lambda p: p.value(),
    "asnumpy": lambda p: p.asnumpy(),
    "array": jnp.asarray,
    "leaves": jax.tree.leaves,
    "numpy view": lambda p: np.asarray(p, copy=False),
    "reshaped copy": lambda p: p.reshape(4).copy(),
    "same dtype": lambda p: Parameter(p.astype(ms.float32)),
    "assigned": lambda p: ops.assign(ops.zeros(4), p),
    "compiled identity": lambda p: ms.jit(lambda: p)(),
    "compiled assignment": lambda p: (other := ops.zeros(4), ms.jit(lambda: ops.assign(other, p))())[0],
}


@pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)
def test_held_values_stay_valid(graph_mode, hold):
    counter, x = Counter(), ops.ones(4)
    for _ in range(3):
        result = counter(x)
    held = hold(counter.total)
    for _ in range(3):
        counter(x)
    assert_close((held, result, counter.total), ([3] * 4, [3] * 4, [6] * 4))


def test_a_value_given_to_set_data_stays_valid(graph_mode):
    counter, x = Counter(), ops.ones(4)
    counter(x), counter(x)
    counter.total.set_data(x)
    counter.mirror.set_data(x)
    counter(x), counter(x)
    assert_close((x, counter.total, counter.mirror), ([1] * 4, [3] * 4, [-1] * 4))


def test_equal_outputs_do_not_share_a_donated_buffer():
    a, b = Parameter(ops.zeros(4)), Parameter(ops.zeros(4))
    step = ms.jit(lambda: ops.assign(b, ops.assign(a, a + b + 1)))
    results = [step() for _ in range(4)]
    assert [result[0].item() for result in results] == [1, 3, 7, 15]


def test_unread_state_is_donated_unless_the_program_can_raise():
    def donated(extra):
        p = Parameter(ops.zeros(4))
        step = ms.jit(lambda: (ops.assign_add(p, extra(p)), None)[1])
        step(), step()
        before = p._array
        step()
        return before.is_deleted()

    assert donated(lambda p: 1)
    assert donated(lambda p: 1 if p.sum() >= 0 else 2)
    assert not donated(
        lambda p: Tensor(jax.pure_callback(np.cos, jax.ShapeDtypeStruct((4,), "float32"), jnp.asarray(p)))
    )


@pytest.mark.parametrize("transform", [ms.jit, ms.grad, ms.vmap])
def test_a_failed_trace_changes_nothing(transform):
    counter = Counter()

    def failing(x):
        counter(ops.ones(4))
        counter.extra = x * ops.rand(1)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        transform(failing)(ops.ones(1))
    assert (counter.total.tolist(), counter.calls.item(), hasattr(counter, "extra")) == ([0] * 4, 0, False)
    first = ops.rand(1)
    ms.set_seed(0)
    assert first.item() == ops.rand(1).item()


def is_whole(counter):
    total = counter.total._array[0].item()  # a real read would stop the donation that is being tested
    return total == -counter.mirror._array[0].item() == counter.calls.item()


def test_an_interrupt_at_any_line_tears_nothing(graph_mode, monkeypatch):
    monkeypatch.setattr(thread, "in_cell", False)  # a trace function, unlike a signal, can stop a `finally`
    counter, x = Counter(), ops.ones(4)
    counter(x), counter(x)

    def interrupted_after(lines):
        def tracer(frame, event, arg):
            nonlocal lines
            if event == "line" and "msjax" in frame.f_code.co_filename and (lines := lines - 1) < 0:
                raise KeyboardInterrupt
            return tracer

        previous = sys.gettrace()
        sys.settrace(tracer)
        try:
            counter(x)
        except KeyboardInterrupt:
            return True
        finally:
            sys.settrace(previous)
        return False

    lines = 0
    # A trace function, unlike a signal, can raise as a `with` ends, which would leave x64 on.
    with jax.enable_x64(True):
        counter(x), counter(x)
        while interrupted_after(lines):
            assert is_whole(counter), lines
            lines += 1
    assert lines > 100


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs timers")
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_real_signals_tear_nothing(graph_mode):
    counter, x = Counter(), ops.ones(4)
    counter(x), counter(x)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for delay in np.random.default_rng(0).uniform(1e-4, 2e-3, 200):
            with jax.enable_x64(False), pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, delay, 0.5)  # again, should a finalizer swallow it
                while True:
                    counter(x)
            signal.setitimer(signal.ITIMER_REAL, 0)
            assert is_whole(counter)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def test_set_train_is_noticed_without_recompiling(graph_mode):
    net, x = nn.SequentialCell(nn.SequentialCell(nn.Dropout(p=0.5))), ops.ones(200)
    assert net(x).asnumpy().min() == 1
    assert net.set_train()(x).asnumpy().min() == 0
    with compilations() as seen:
        assert net.set_train(False)(x).asnumpy().min() == 1
        net[0][0].set_train()
        assert net(x).asnumpy().min() == 0
    assert not seen


def test_changed_attributes_and_members_are_noticed():
    net, x = nn.Dense(1, 1, "ones", "zeros"), ops.ones(1)
    net.scale = 2
    run = ms.jit(lambda x: net(x) * net.scale)
    assert run(x).item() == 2
    net.scale = 3
    assert run(x).item() == 3
    net.weight = Parameter([[-2.0]])
    assert run(x).item() == -6
    net.activation, net.activation_flag = nn.ReLU(), True
    assert run(x).item() == 0
    net._cells["activation"] = nn.Sigmoid()
    assert_close(run(x), [3 / (1 + np.exp(2))])


def test_a_frozen_parameter_has_a_gradient_only_in_graph_code(mode):
    net = nn.Dense(1, 1)
    gradient = ms.grad(net, None, net.weight)
    assert gradient(ops.ones(1)).item() == 1
    net.weight.requires_grad = False
    assert gradient(ops.ones(1)).item() == (mode == ms.GRAPH_MODE)


def test_a_python_counter_advances_on_every_call():
    cell = nn.Cell()
    cell.n = 0

    @ms.jit
    def count(x):
        cell.n += 1
        return x * cell.n

    assert [count(ops.ones(1)).item() for _ in range(3)] == [1, 2, 3]


def test_state_that_changes_shape_is_traced_again():
    cell = nn.Cell()
    cell.mask = ops.ones(2)
    total = ms.jit(lambda: cell.mask.sum() + len(cell.mask))
    assert total().item() == 4
    cell.mask = ops.ones(3)
    assert total().item() == 6


RAW = {
    "nothing": lambda f, x: f(x),
    "cond": lambda f, x: lax.cond(jnp.asarray(x).sum() > 0, f, f, x),
    "scan": lambda f, x: lax.scan(lambda c, _: (f(c), None), x, length=1)[0],
    "remat": lambda f, x: jax.checkpoint(f)(x),
    "jit": lambda f, x: jax.jit(f)(x),
    "msjax jit": lambda f, x: ms.jit(f)(x),
}


@pytest.mark.parametrize("raw", RAW.values(), ids=RAW)
def test_no_weight_is_baked_in(raw):
    weight, plain, x = Parameter([2.0]), Tensor([1.0]), ops.ones(1)
    view = weight[0]

    def function(x):
        return raw(lambda v: v * weight * view + plain, x)

    compiled, gradient = ms.jit(function), ms.jit(ms.grad(function, None, weight))
    assert (compiled(x).item(), gradient(x).item()) == (5, 2)
    ops.assign(weight, Tensor([3.0]))
    plain[0] = 10
    with compilations() as seen:
        results = compiled(x), gradient(x)
    assert ([result.item() for result in results], seen) == ([19, 3], [])
    assert not programs_of(function)[0].jaxpr.consts


def test_a_parameter_made_during_the_trace_is_not_baked_in():
    store = {}
    scaled = ms.jit(lambda x: x * store.setdefault("w", Parameter([2.0])))
    scaled(ops.ones(1))
    store["w"].set_data(Tensor([5.0]))
    assert scaled(ops.ones(1)).item() == 5


def test_an_item_assignment_reaches_the_caller_only_for_a_parameter():
    @ms.jit
    def write(target):
        target[0] = 5
        return target

    parameter, tensor = Parameter([0.0]), Tensor([0.0])
    assert [write(parameter).item(), parameter.item(), write(tensor).item(), tensor.item()] == [5, 5, 5, 0]


@pytest.mark.parametrize("raw", [jax.jit, jax.vmap, lambda f: ms.jit(jax.checkpoint(f))])
def test_writing_state_under_a_raw_transform_raises(raw):
    counter = Counter()
    with pytest.raises(RuntimeError, match=r"Cannot change total.*msjax\.pure"):
        raw(counter)(ops.ones(4))
    assert counter.total.tolist() == [0] * 4


def test_local_tensors_can_be_written_under_a_raw_transform():
    def function(x):
        y = Tensor(np.zeros(2, np.float32))
        y[1] = x
        return y

    assert_close(jax.jit(function)(Tensor(3.0)), [0, 3])


def test_a_cached_step_walks_no_cells(graph_mode, monkeypatch):
    step, batch = train_step(ConvNet()), image_batch()
    step(*batch), step(*batch)
    before = values_of(step)
    monkeypatch.setattr(type(programs_of(step)[0].guards), "_check", None)
    monkeypatch.setattr(nn.Cell, "cells_and_names", None)
    step(*batch)
    monkeypatch.undo()
    assert values_of(step)["global_step"] == before["global_step"] + 1


def test_programs_go_with_their_cell(graph_mode):
    net = nn.Dense(2, 2)
    net(ops.ones(2))
    references = weakref.ref(net), weakref.ref(net.weight)
    del net
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_a_call_frees_its_arguments_without_a_collection(mode):
    step, (x, y) = train_step(ConvNet()), image_batch()
    step(x, y)
    gc.disable()
    try:
        x = x + 1
        reference = weakref.ref(x._array)
        step(x, y)
        del x
        assert reference() is None
    finally:
        gc.enable()
