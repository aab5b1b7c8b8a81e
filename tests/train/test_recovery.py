"""Runs that are killed, and resumed. `MSJAX_KILLS=20` makes the first test the full one."""

import os
import runpy
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from support import ROOT, assert_close

import msjax as ms
from msjax import nn
from msjax.train import _sink

SCRIPT = ROOT / "tests" / "train" / "resumable_run.py"
train = runpy.run_path(str(SCRIPT))["train"]


def at_step(step, action):
    return ms.LambdaCallback(on_train_step_end=lambda run: run.original_args().cur_step_num == step and action())


def test_a_killed_run_ends_with_the_same_bits(tmp_path, graph_mode):
    kills, random, starts = int(os.environ.get("MSJAX_KILLS", "2")), np.random.default_rng(0), []
    for _ in range(kills):
        command = [sys.executable, SCRIPT, tmp_path, "1000000"]  # so that it cannot end before it is killed
        with subprocess.Popen(command, stdout=subprocess.PIPE, env={**os.environ, "PYTHONPATH": str(ROOT)}) as run:
            starts.append(int(run.stdout.readline()))
            for _ in range(random.integers(10, 18)):  # a backup is being written at nearly every moment
                last = run.stdout.readline()
            time.sleep(random.uniform(0, 0.1))
            run.kill()
            epochs = int([last, *run.stdout][-1]) // 5 + 2
        assert run.returncode == -signal.SIGKILL
    assert starts == sorted(set(starts))
    assert train(tmp_path, epochs) == train(tmp_path / "undisturbed", epochs)
    assert not list((tmp_path / "backup").iterdir())


@pytest.mark.parametrize("options", [{}, {"dataset_sink_mode": True, "sink_size": 3}])
def test_sigterm_saves_and_the_next_run_resumes_at_that_step(tmp_path, options):
    leaving, handler, steps = ms.OnRequestExit(directory=tmp_path), signal.getsignal(15), []
    stopped = train(tmp_path, 3, leaving, at_step(7, lambda: signal.raise_signal(signal.SIGTERM)), **options)
    saved = ms.load_checkpoint(tmp_path / "rank_0" / "Net_train.ckpt")
    assert ({name: p.asnumpy().tobytes() for name, p in saved.items()}, signal.getsignal(15)) == (stopped, handler)
    weights, x = {name: p.asnumpy() for name, p in saved.items()}, np.ones((4, 4), np.float32)
    expected = (x @ weights["0.weight"].T + weights["0.bias"]) @ weights["2.weight"].T + weights["2.bias"]
    assert_close(nn.GraphCell(ms.load(tmp_path / "rank_0" / "Net_train.mindir"))(ms.Tensor(x)), expected)
    noting = ms.LambdaCallback(on_train_step_end=lambda run: steps.append(run.original_args().cur_step_num))
    assert train(tmp_path, 3, leaving, noting, **options) == train(tmp_path / "undisturbed", 3, **options)
    assert steps[0] == 8


def test_a_sink_is_interrupted_between_chunks(tmp_path, graph_mode, accelerator, monkeypatch):
    monkeypatch.setattr(_sink, "CHUNK_BYTES", 160)
    whole, call = train(tmp_path / "undisturbed", 2, dataset_sink_mode=True), _sink.Sink.__call__
    with monkeypatch.context() as patch:
        patch.setattr(_sink.Sink, "__call__", lambda *arguments: signal.raise_signal(15) or call(*arguments))
        stopped = train(tmp_path, 2, ms.OnRequestExit(False, False), dataset_sink_mode=True)
    assert stopped["global_step"] == np.int32(2).tobytes()
    assert train(tmp_path, 2, dataset_sink_mode=True) == whole


def test_tensor_attributes_are_restored_and_another_network_is_refused(tmp_path):
    class Summing(nn.Cell):
        total = 0

        def construct(self, x):
            self.total = self.total + x
            return x

    batches, backup = [np.float32(1), np.float32(2)], ms.BackupAndRestore(tmp_path)
    with pytest.raises(ZeroDivisionError):
        ms.Model(Summing()).train(3, batches, [backup, at_step(3, lambda: 1 / 0)])
    with pytest.raises(RuntimeError, match=r"another network.*'weight'"):
        ms.Model(nn.Dense(1, 1)).train(3, batches, backup)
    ms.Model(net := Summing()).train(3, batches, backup)
    assert net.total.item() == 9


def test_a_backup_of_mindspores_is_loaded_and_all_epochs_run(tmp_path):
    ms.save_checkpoint(nn.Dense(1, 1, "ones", "ones"), tmp_path / "backup.ckpt")
    callbacks = [ms.BackupAndRestore(tmp_path), history := ms.History()]
    ms.Model(nn.Dense(1, 1)).train(2, [np.ones((1, 1), np.float32)], callbacks)
    assert (history.history["net_output"], list(tmp_path.iterdir())) == ([2, 2], [])
