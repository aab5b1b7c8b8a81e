"""Training and loading hold the state once."""

import itertools
import os
import signal

import jax
import numpy as np
import pytest
from support import assert_close, compilations, kernels_run, random_tensor, train_step, values_of

import msjax as ms
from msjax import nn
from msjax._support import interrupts

LAYERS = 6
WIDTHS = itertools.count(201, 2)


@pytest.fixture
def width():
    """One that no other test has, whose garbage could be counted."""
    return next(WIDTHS)


def stack(width):
    return nn.SequentialCell([nn.Dense(width, width, has_bias=False) for _ in range(LAYERS)])


def live_weights(width):
    return len({array.unsafe_buffer_pointer() for array in jax.live_arrays() if array.shape == (width, width)})


def test_state_that_has_been_read_is_copied_an_array_at_a_time(mode, width, monkeypatch, tmp_path):
    monkeypatch.setattr("msjax._backend.eager.held._COPIED_AT_ONCE", 1)
    net, x, counts, put = stack(width), random_tensor(256, width), [], jax.device_put
    step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Adam(net.trainable_params()))
    monkeypatch.setattr(jax, "device_put", lambda *a, **k: counts.append(live_weights(width)) or put(*a, **k))
    for _ in range(3):
        step(x, x)
        ms.save_checkpoint(step, tmp_path / "step.ckpt")
    assert 3 * LAYERS <= max(counts) <= 3 * LAYERS + 1


def test_a_first_step_compiles_once(mode, width):
    step, x = train_step(net := stack(width), nn.Adam(net.trainable_params())), random_tensor(256, width)
    with compilations() as compiled:
        step(x, ms.ops.zeros(256, ms.int32))
    assert len(compiled) == 1


def test_an_interrupt_waits_for_the_end_of_a_first_call(request):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    done, before = [], signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt), interrupts.postponed():
        os.kill(os.getpid(), signal.SIGINT)
        done.extend(range(3))
        done.append(sum(done))
    assert done == [0, 1, 2, 3] and signal.getsignal(signal.SIGINT) is before


def test_a_loaded_checkpoint_takes_no_room_on_an_accelerator(width, tmp_path):
    net = stack(width)
    saved = {name: np.full((width, width), number, np.float32) for number, name in enumerate(net.parameters_dict())}
    ms.save_checkpoint({name: ms.Tensor(value) for name, value in saved.items()}, tmp_path / "net.ckpt")
    with kernels_run("padded"):
        loaded = ms.load_checkpoint(tmp_path / "net.ckpt")
        assert live_weights(width) == LAYERS
        ms.load_param_into_net(net, loaded)
        assert_close(values_of(net), saved, 0)
        for weight in net.get_parameters():
            weight.set_data(weight * 2)
        assert live_weights(width) == LAYERS
        assert_close(dict(loaded), saved, 0)
