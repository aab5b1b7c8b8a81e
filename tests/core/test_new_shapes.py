"""What programs whose shapes keep changing compile, and that their results repeat to the bit."""

import functools
import gc
import os
import weakref
from unittest import mock

import jax
import numpy as np
import pytest
from support import assert_close, compilations, is_on_cpu, kernels_run, programs_of, random_tensor, values_of

import msjax as ms
from msjax import Tensor, nn, ops
from msjax._backend.eager import executables, held, history, repeats, running
from msjax._transforms.compile import program, shapes

on_cpu = pytest.mark.skipif(not is_on_cpu(), reason="an accelerator pads instead")


@pytest.fixture
def as_on_an_accelerator():
    with mock.patch.dict(os.environ, MSJAX_KERNELS="padded"):
        running.forget_choices()
        held._copy_on_device.cache_clear()
        yield
    running.forget_choices()


def is_on_host(tensor):
    return held.is_on_host(tensor._stored())


def decoded(count):
    """The last output of attention over a cache that grows."""
    ms.set_seed(0)
    project, x = nn.Dense(8, 8), random_tensor(1, 8)
    cache = project(x)
    for _ in range(count):
        cache = ops.cat([cache, project(x)])
        x = ops.softmax(x @ cache.T) @ cache + x
    return x


def model(width=8):
    ms.set_seed(0)
    net = nn.SequentialCell(
        nn.Dense(8, width), nn.LayerNorm((width,)), nn.Tanh(), nn.Dropout(p=0.1), nn.Dense(width, 1)
    )
    return nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Adam(net.trainable_params())).set_train()


def batch(rows):
    return random_tensor(rows, 8, seed=rows), random_tensor(rows, 1, seed=rows + 1)


def bits(cell):
    return {name: values.tobytes() for name, values in values_of(cell).items()}


@on_cpu
def test_new_shapes_neither_compile_nor_trace():
    step, events = model(), []
    with compilations() as seen:
        decoded(40)
        for rows in range(5, 30):
            step(*batch(rows))
    assert seen == []
    with mock.patch("msjax._backend.eager.routines.jax.make_jaxpr", side_effect=lambda *_, **__: events.append(1)):
        for rows in range(30, 60):
            step(*batch(rows))
    assert events == []


@pytest.fixture
def never_on_the_host(as_on_an_accelerator, monkeypatch):
    """As for arrays that are too large for it."""
    monkeypatch.setattr(running, "_MOST_MOVED", 0)


def test_an_accelerator_compiles_for_each_room(never_on_the_host):
    decoded(20)
    with compilations() as seen:
        found = decoded(150)
    assert 0 < len(seen) <= 5 * 6  # five more rooms
    with kernels_run("host"):
        assert_close(found, decoded(150), 1e-4)


def test_an_accelerator_pads_neither_fixed_shapes_nor_weights(never_on_the_host):
    dense = nn.Dense(8, 13)
    assert not any(dense(random_tensor(rows, 8))._stored().form.is_padded for rows in (50, 50, 19, 50, 19))
    assert dense(random_tensor(23, 8))._stored().form.room == (32, 13)
    weight = ms.Parameter(dense(random_tensor(23, 8)))
    assert weight._stored().shape == (23, 13)


def test_an_accelerator_leaves_new_shapes_to_the_host_until_their_room_has_paid(as_on_an_accelerator):
    net = nn.Dense(8, 64)
    with compilations() as seen:
        places = [is_on_host(net(random_tensor(rows, 8))) for rows in range(1031, 1500, 2)]
    assert places == sorted(places, reverse=True) and 50 < sum(places) < 200 and len(seen) <= 1
    assert is_on_host(net(random_tensor(2001, 8)))


def test_an_accelerator_takes_the_shapes_that_repeat_and_those_of_a_first_step(as_on_an_accelerator):
    net, total, places = ms.jit(nn.Dense(8, 1)), ops.zeros((2, 1)), []
    for _ in range(5):
        total = total + net(random_tensor(2, 8))
        repeats.end_pass()
        places.append(is_on_host(total))
    assert places == [True, True, False, False, False]
    step = model()
    assert [is_on_host(step(*batch(rows))) for rows in (60, 61, 60)] == [False, True, False]


def test_an_accelerator_is_sent_a_number_that_repeats_only_twice(as_on_an_accelerator):
    sent = [held.resident(np.float32(number)) for number in (0.125, 0.125, 0.125, -0.0, 0.0, -0.0)]
    assert [isinstance(each, jax.Array) for each in sent] == [False, True, True, False, False, True]
    assert sent[1] is sent[2] and np.signbit(sent[-1])


@on_cpu
def test_a_large_call_is_compiled_once_it_repeats():
    net = nn.SequentialCell(nn.LayerNorm((256,)), nn.ReLU())
    assert [is_on_host(net(random_tensor(rows, 256))) for rows in (600, 601, 600, 602, 600, 600, 603)] == [
        *[True] * 4, False, False, True
    ]  # fmt: skip


@on_cpu
def test_training_compiles_its_first_shapes_and_no_others():
    step = model(256)
    assert [is_on_host(step(*batch(rows))) for rows in (600, 601, 602, 600)] == [False, True, True, False]


@on_cpu
def test_a_run_with_fixed_shapes_resumes_to_the_bit_from_a_plain_checkpoint(tmp_path):
    step = model(256)
    for number in range(6):
        if number == 3:
            ms.save_checkpoint(step, str(tmp_path / "half.ckpt"))
            state = ms.get_rng_state()
        step(*batch(601))
    resumed = model(256)
    ms.load_checkpoint(str(tmp_path / "half.ckpt"), resumed)
    ms.set_rng_state(state)
    for _ in range(3):
        resumed(*batch(601))
    assert bits(resumed) == bits(step)


def trained(folder, epochs, stop=None):
    """Its shapes come in such an order that some are compiled in the second epoch, and some never."""

    def interrupt(run):
        if run.original_args().cur_step_num == stop:
            raise KeyboardInterrupt

    step = model(256)
    batches = [[each.asnumpy() for each in batch(rows)] for rows in (601, 603, 605, 607, 605)]
    callbacks = [ms.BackupAndRestore(folder), ms.LambdaCallback(on_train_step_end=interrupt)]
    ms.Model(step).train(epochs, batches, callbacks=callbacks)
    return bits(step)


@pytest.mark.parametrize("way", ["default", "graph", "padded"])
def test_changing_shapes_repeat_and_resume_to_the_bit(tmp_path, way, request, monkeypatch):
    if way != "default":
        request.getfixturevalue("graph_mode" if way == "graph" else "as_on_an_accelerator")
    monkeypatch.setattr(shapes, "CALLS_TO_COMPILE", 3)
    whole = trained(tmp_path / "whole", 2)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "parted", 2, stop=7)
    assert trained(tmp_path / "parted", 2) == whole


class TestCompiledFunctions:
    def test_optimizers_of_one_kind_step_whatever_a_backup_says_of_the_others(self):
        optimizers = []
        for size in (1, 2, 3, 4):
            optimizers.append(nn.SGD([ms.Parameter(ops.zeros(size))], 1.0))
            optimizers[-1]([ops.ones(size)])
            history.restore(history.snapshot())
        assert optimizers[-1].parameters[0].tolist() == [-1] * 4

    def test_further_shapes_run_eagerly_until_they_have_come_often(self, monkeypatch):
        monkeypatch.setattr(shapes, "CALLS_TO_COMPILE", 3)

        def double(x):
            return x * 2

        counts = []
        for size in (1, 2, 3, 4, 3, 3, 3, 3):
            assert ms.jit(double)(ops.ones(size)).tolist() == [2] * size
            counts.append(len(programs_of(double)))
        assert counts == [1, 2, 2, 2, 2, 2, 3, 3]

    def test_declared_shapes_run_eagerly_from_the_start(self, graph_mode):
        step, double = model(), lambda x: x * 2
        step.network.set_inputs(*(Tensor(shape=(None, size), dtype=ms.float32) for size in (8, 1)))
        assert step(*batch(6)) > 0
        ms.jit(double, dynamic=1)(ops.ones(2))
        assert programs_of(step) == programs_of(double) == []

    def test_eager_calls_keep_the_meaning_of_graph_code(self):
        @ms.jit
        def edited(x):
            other, part = x, x[:1]
            x[0] = 5
            return x[0] + other[0] + part[0]

        assert [edited(ops.ones(size)).item() for size in (2, 3, 4, 5)] == [7] * 4

    def test_strict_and_ahead_of_time_compilation_take_any_shape(self, graph_mode):
        net, double = nn.Dense(8, 1), lambda x: x * 2
        for rows in (1, 2, 3):
            ms.jit(double, fullgraph=True)(ops.ones(rows))
            net.compile(random_tensor(rows, 8))
        with compilations() as seen:
            net(random_tensor(3, 8))
        assert (len(programs_of(double)), len(programs_of(net)), seen) == (3, 3, [])


def live_executables():
    gc.collect()
    return len(jax.devices()[0].client.live_executables())


def test_an_evicted_kernel_frees_its_executable(monkeypatch):
    for kind in (executables.Executable, executables.LargeExecutable):
        monkeypatch.setattr(kind, "made", functools.lru_cache(4)(kind.made.__wrapped__))
    with kernels_run("compiled"):
        counts = []
        for sizes in (range(101, 105), range(105, 113)):
            assert all(ms.grad(ops.sin)(Tensor(np.zeros(size, np.float32))).asnumpy().all() for size in sizes)
            counts.append(live_executables())
    running.forget_choices()
    assert counts[1] <= counts[0]


def test_the_programs_that_ran_longest_ago_give_up_their_executables(monkeypatch):
    monkeypatch.setattr(program, "_COMPILED_KEPT", 3)
    monkeypatch.setattr(program, "_compiled_programs", weakref.WeakValueDictionary())
    total = ms.Parameter(0.0)
    add, before = ms.jit(lambda amount: ops.assign_add(total, amount)), live_executables()
    for amount in (1, 2, 3, 4, 5, 6, 1):
        add(amount)
    assert (total.item(), live_executables() - before) == (22, 3)
