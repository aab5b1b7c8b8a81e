"""Helpers that several test files share."""

import contextlib
import gc
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import jax
import numpy as np

import msjax as ms
from msjax import nn
from msjax._backend import extend
from msjax._backend.eager import padded, patterns, running
from msjax._backend.eager.held import Held
from msjax._backend.eager.padded import buckets

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT / "tests" / "data"
SLOW_CODE_GENERATOR = jax.__version_info__ >= (0, 11)  # XLA has dropped the one that is four times as quick
FULL_PRECISION = jax.lax.Precision.HIGHEST, (jax.lax.Precision.HIGHEST,) * 2


def is_on_cpu():
    return jax.default_backend() == "cpu"


def assert_close(actual, expected, tolerance=1e-5):
    actual, expected = jax.tree.leaves(actual), jax.tree.leaves(expected, is_leaf=_is_numbers)
    assert len(actual) == len(expected)
    for found, wanted in zip(actual, expected, strict=True):
        assert np.shape(found) == np.shape(wanted)
        np.testing.assert_allclose(np.asarray(found), np.asarray(wanted), rtol=tolerance, atol=tolerance)


def _is_numbers(node):
    return isinstance(node, list) and all(isinstance(item, int | float) or _is_numbers(item) for item in node)


def programs_of(holder):
    """The compiled programs of a function or a Cell."""
    caches = vars(holder).get("_programs", {}).values()
    return [program for cache in caches for variants in cache.variants.values() for program in variants]


def rounding_products(jaxpr):
    """The primitive of each product whose Float32 factors an accelerator may round."""
    return [
        eqn.primitive.name
        for eqn in extend.equations([jaxpr.jaxpr])
        if eqn.params.get("precision", jax.lax.Precision.HIGHEST) not in FULL_PRECISION
        and eqn.invars[0].aval.dtype in (np.float32, np.complex64)
    ]


@contextlib.contextmanager
def compilations():
    """A list that gains an entry for each program that XLA compiles."""
    seen = []

    def listen(event, duration, **details):
        if event == "/jax/core/compile/backend_compile_duration":
            seen.append(details.get("fun_name"))

    jax.monitoring.register_event_duration_secs_listener(listen)
    try:
        yield seen
    finally:
        jax.monitoring.unregister_event_duration_listener(listen)


def bytes_kept_by(function):
    """The result of `function()`, and the bytes in the arrays that it leaves alive, on the device or on the host."""
    gc.freeze()  # so that only new objects are looked at
    before = sum(array.nbytes for array in jax.live_arrays())
    result = function()
    ms.runtime.synchronize()
    gc.collect()
    held = (each.data for each in gc.get_objects() if type(each) is Held and isinstance(each.data, np.ndarray))
    owners = {id(owner): owner for array in held for owner in [array if array.base is None else array.base]}
    on_host = (owner for owner in owners.values() if isinstance(owner, np.ndarray))
    return result, sum(array.nbytes for array in (*jax.live_arrays(), *on_host)) - before


@contextlib.contextmanager
def kernels_run(way, with_junk=True):
    """Eager kernels run in one way wherever they can, even where arrays are too small for it to pay."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, MSJAX_KERNELS=way))
        stack.callback(running.forget_choices)
        if way == "host":
            stack.enter_context(mock.patch.multiple(running, _BRIEF=np.inf, COMPILING=np.inf))
        elif way == "padded":
            always = {"_is_irregular": lambda size: size > 1, "_keeps_changing": lambda *_: True}
            stack.enter_context(mock.patch.multiple(buckets, **always))
            stack.enter_context(mock.patch.object(padded, "buffer_of", _with_junk if with_junk else buckets.buffer_of))
            stack.enter_context(mock.patch.object(patterns, "SMALLEST", 2))
            stack.enter_context(mock.patch.multiple(running, _BRIEF=0, COMPILING=0))
        running.forget_choices()
        yield


def _with_junk(array, room):
    """The worst that the padding may hold."""
    if type(array) is not Held or array.shape == room:
        return buckets.buffer_of(array, room)
    buffer = np.full(room, 1 if array.dtype == bool else 99 if array.dtype.kind in "iu" else np.nan, array.dtype)
    buffer[*map(slice, array.shape)] = np.asarray(array)
    return buffer


def run_python(*arguments, cwd=None, check=True):
    env = {**os.environ, "PYTHONPATH": str(ROOT)}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0 or not check, done.stderr
    return done


def random_tensor(*shape, seed=0):
    return ms.Tensor(np.random.default_rng(seed).standard_normal(shape, np.float32))


def values_of(cell):
    return {parameter.name: parameter.asnumpy() for parameter in cell.get_parameters()}


def assign_values(cell, values):
    """Put back what `values_of` gave, so that one Cell and its compiled programs serve several runs."""
    for parameter in cell.get_parameters():
        parameter.set_data(ms.Tensor(values[parameter.name]))
    return cell


class ConvNet(nn.Cell):
    """Takes (N, 1, 8, 8) to three logits. The files in `data/` come from this net."""

    def __init__(self, dropout=0.0):
        super().__init__()
        self.conv = nn.Conv2d(1, 4, 3, stride=2)
        self.bn = nn.BatchNorm2d(4)
        self.head = nn.SequentialCell(nn.ReLU(), nn.MaxPool2d(2, 2), nn.Flatten(), nn.Dropout(p=dropout))
        self.fc = nn.Dense(16, 3)

    def construct(self, x):
        return self.fc(self.head(self.bn(self.conv(x))))


def train_step(net, optimizer=None):
    loss = nn.SoftmaxCrossEntropyWithLogits(sparse=True, reduction="mean")
    optimizer = optimizer or nn.Adam(net.trainable_params(), 0.01)
    return nn.TrainOneStepCell(nn.WithLossCell(net, loss), optimizer).set_train()


def image_batch(count=6, seed=0):
    return random_tensor(count, 1, 8, 8, seed=seed), ms.Tensor(np.arange(count) % 3)
