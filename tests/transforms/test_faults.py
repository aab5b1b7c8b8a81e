"""Errors that only the values show, in code that runs without the host."""

import numpy as np
import pytest
from support import assert_close, run_python, values_of

import msjax as ms
from msjax import Tensor, nn, ops
from msjax._backend.eager import ways
from msjax._core import faults
from msjax.train import Model

GOOD, BAD, LABELS = Tensor([1, 3]), Tensor([1, 7]), ops.zeros((2, 2))
OUTSIDE = r"must be in \[-4, 4\), but got 7"


def lookup(ids):
    return ops.gather(ops.ones(4), ids, 0)


def under_if(ids):
    return lookup(ids) if ids < 5 else ops.zeros(())


@pytest.mark.parametrize(
    "function",
    [
        ms.jit(lookup),
        ms.vmap(lookup),
        ms.jit(ms.vmap(lookup)),
        ms.jit(lambda ids: ops.Scan()(lambda total, i: (total + lookup(i), None), ops.zeros(()), ids)[0]),
        lambda ids: ms.grad(ms.jit(lambda x: x * lookup(ids)))(ops.ones(2)),
    ],
)
def test_an_index_out_of_range_raises_at_the_next_read_and_only_once(function):
    function(GOOD).asnumpy()
    function(BAD)
    with pytest.raises(RuntimeError, match=rf"{OUTSIDE}.*test_faults.py, line \d+"):
        Tensor(1.0).item()
    function(GOOD).asnumpy()


def test_a_read_under_grad_raises_before_the_gradient_is_done():
    with pytest.raises(RuntimeError, match=OUTSIDE):
        ms.grad(lambda x: x * ms.jit(lookup)(BAD).sum().item() / 0)(ops.ones(1))


def test_a_branch_that_is_not_taken_finds_no_fault():
    assert ms.jit(ms.vmap(under_if))(BAD).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("function", "values", "error"),
    [
        (ops.cholesky, [[1.0, 2.0], [2.0, 1.0]], RuntimeError),
        (ops.inverse, [[1.0, 1.0], [1.0, 1.0]], ValueError),
        (ops.CheckNumerics(), [np.inf], RuntimeError),
        (lambda q: ops.quantile(ops.ones(3), q), [1.5], ValueError),
        (lambda ids: ops.unsorted_segment_sum(ops.ones(1), ids, 2), [2], RuntimeError),
        (lambda mask: ops.ones(2).masked_scatter(mask, ops.ones(1)), [True, True], ValueError),
    ],
)
def test_compiled_code_raises_what_eager_code_raises(function, values, error):
    for variant in (function, ms.jit(function, fullgraph=True)):
        with pytest.raises(error, match="must be"):
            variant(Tensor(values)).asnumpy()


def embedding_step():
    net = nn.Embedding(4, 2)
    return nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Adam(net.trainable_params(), 0.1))


def test_a_faulty_step_changes_no_weight_and_no_checkpoint_is_written(graph_mode, tmp_path):
    step = embedding_step()
    step(GOOD, LABELS)
    before = values_of(step)
    step(BAD, LABELS)
    with pytest.raises(RuntimeError, match=OUTSIDE):
        ms.save_checkpoint(step, tmp_path / "step.ckpt")
    assert not list(tmp_path.iterdir())
    assert_close(values_of(step), before, 0)


def test_an_optimizer_does_not_apply_the_gradients_of_a_faulty_call(graph_mode):
    step = embedding_step()
    before = values_of(step)
    gradients = ms.grad(step.network, None, step.weights)(BAD, LABELS)
    with pytest.raises(RuntimeError, match=OUTSIDE):
        step.optimizer(gradients)
    assert_close(values_of(step), before, 0)


@pytest.mark.parametrize("sink", [False, True])
def test_training_stops_with_the_weights_of_the_last_good_step(graph_mode, sink):
    steps = []
    for ids in ([GOOD], [GOOD, BAD]):
        ms.set_seed(0)
        steps.append(embedding_step())
        model, batches = Model(steps[-1]), [(each.asnumpy(), LABELS.asnumpy()) for each in ids]
        if len(ids) == 1:
            model.train(1, batches)
            continue
        with pytest.raises(RuntimeError, match=OUTSIDE):
            model.train(1, batches, dataset_sink_mode=sink)
    assert_close(*map(values_of, steps))


def test_a_loop_that_reads_nothing_raises_before_long():
    compiled = ms.jit(lookup)
    compiled(BAD)
    with pytest.raises(RuntimeError, match=OUTSIDE):
        for _ in range(100):
            compiled(GOOD)


def test_a_fault_that_nothing_read_fails_the_program():
    code = "import msjax as ms; ms.jit(lambda x, i: x[i])(ms.ops.ones(2), ms.Tensor(5))"
    done = run_python("-c", code, check=False)
    assert (done.returncode, "but got 5" in done.stderr) == (1, True)


@pytest.mark.parametrize(("before", "after"), [(0, 9), (9, 0), (70, 30), (3, 200)])
def test_an_accelerator_reads_the_flags_of_many_calls_at_once_and_raises_the_first(before, after, monkeypatch):
    monkeypatch.setattr(ways, "is_accelerated", lambda: True)
    function, reads = ms.jit(lambda ids: lookup(ids)), []
    monkeypatch.setattr(faults, "_raise_from", counted(faults._raise_from, reads))
    with pytest.raises(RuntimeError, match=OUTSIDE):
        for ids in [GOOD] * before + [BAD] + [GOOD, Tensor([9, 9])] * (after // 2):
            result = function(ids)
        result.asnumpy()
    assert sum(reads) <= 3
    function(GOOD).asnumpy()


def counted(function, counts):
    return lambda count: counts.append(count) or function(count)
