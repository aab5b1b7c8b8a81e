"""An eager optimizer's step, run as a part for each weight."""

import sys

import jax
import numpy as np
import pytest
from support import assert_close, compilations, is_on_cpu, kernels_run, programs_of, random_tensor, values_of

import msjax as ms
from msjax import nn
from msjax.experimental import optim

pytestmark = pytest.mark.skipif(not is_on_cpu(), reason="an accelerator runs the step whole")
SHAPES = [(50, 100), (7,), (100, 50), ()] * 25


@pytest.fixture(autouse=True)
def few_are_many(monkeypatch):
    monkeypatch.setattr("msjax._backend.eager.pieces._MANY", 50)


def optimizer_of(kind, shapes=SHAPES, decay=0.0):
    weights = [ms.Parameter(random_tensor(*shape, seed=n), f"w{n}") for n, shape in enumerate(shapes)]
    return kind(weights, 0.1, weight_decay=decay), [random_tensor(*shape, seed=1) for shape in shapes]


@pytest.mark.parametrize("kind", [nn.Adam, nn.Lamb, optim.AdamW])
def test_like_weights_share_an_executable_and_end_as_in_one_program(kind):
    (split, gradients), (whole, _) = optimizer_of(kind, SHAPES, 0.01), optimizer_of(kind, SHAPES[:4], 0.01)
    with compilations() as seen:
        for _ in range(3):
            split(gradients)
    assert len(seen) == 3
    with kernels_run("compiled"):
        for _ in range(3):
            whole(gradients[:4])
    expected = values_of(whole)
    assert_close({name: values for name, values in values_of(split).items() if name in expected}, expected)


def test_many_small_weights_compile_nothing():
    optimizer, gradients = optimizer_of(nn.SGD, [(30, 30 + number) for number in range(60)])
    wanted = optimizer.parameters[-1].asnumpy() - 0.1 * gradients[-1].asnumpy()
    with compilations() as seen:
        optimizer(gradients)
    assert seen == []
    assert_close(optimizer.parameters[-1], wanted)


def test_values_that_are_held_survive_later_steps():
    optimizer, gradients = optimizer_of(nn.Adam)
    optimizer(gradients), optimizer(gradients)
    held = [moment.value() for moment in optimizer.moment1[:2]]
    wanted = [np.array(each) for each in held]
    optimizer(gradients), optimizer(gradients)
    assert_close(held, wanted, 0)


@pytest.mark.parametrize("shapes", [SHAPES, SHAPES[:4]], ids=["compiled", "on the host"])
def test_an_interrupt_leaves_the_step_whole_or_undone(shapes):
    optimizer, gradients = optimizer_of(nn.Adam, shapes)
    optimizer(gradients), optimizer(gradients)
    assert programs_of(optimizer)[0]._pieces is not None
    for number, lines in enumerate(np.geomspace(20, 100 * len(shapes) + 2000, 100).astype(int)):
        gradients = [random_tensor(*shape, seed=number) for shape in shapes[:4]] * (len(shapes) // 4)
        before = optimizer.global_step.item(), [np.array(each.value()) for each in optimizer.moment1[:2]]
        optimizer(gradients)  # so that the next step may donate
        remaining = [lines]

        def tracer(frame, event, argument, remaining=remaining):
            remaining[0] -= event == "line" and "msjax" in frame.f_code.co_filename
            if not remaining[0]:
                remaining[0] = -1
                raise KeyboardInterrupt
            return tracer

        with jax.enable_x64(False):
            sys.settrace(tracer)
            try:
                optimizer(gradients)
            except KeyboardInterrupt:
                pass
            finally:
                sys.settrace(None)
        kept = 0.9 ** (optimizer.global_step.item() - before[0])
        for moment, old, gradient in zip(optimizer.moment1, before[1], gradients, strict=False):
            assert_close(moment, kept * old + (1 - kept) * gradient.asnumpy())
