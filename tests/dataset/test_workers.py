"""Workers change neither results nor errors, and none is left behind."""

import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
import time
import types

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from dataset_cases import files
from support import ROOT

import msjax as ms
import msjax.dataset as ds
from msjax.dataset import _plan, _processes, vision


@pytest.fixture(autouse=True)
def eager_workers(monkeypatch):
    monkeypatch.setattr(_plan, "THREAD_ROW_SECONDS", 0)


def listed(rows):
    return [[cell.tolist() for cell in row] for row in rows]


def augmented(workers):
    images = np.stack([files.picture(seed) for seed in range(23)])
    steps = [vision.RandomResizedCrop(4), vision.RandomHorizontalFlip(), vision.RandomColorAdjust(0.4, 0.4)]
    dataset = ds.NumpySlicesDataset(images).map(steps, num_parallel_workers=workers)
    return dataset.map(lambda x: x + np.random.rand() + random.random(), num_parallel_workers=workers)


@pytest.mark.parametrize(
    "finish",
    [
        lambda d: d.batch(4),
        lambda d: d.shuffle(5).repeat(2).batch(3),
        lambda d: d.skip(2).take(15).filter(lambda x: x.max() > 150),
        lambda d: d.batch(2, per_batch_map=lambda x, info: (np.random.permutation(x),)),
        lambda d: d.split([0.5, 0.5])[1].zip(ds.NumpySlicesDataset(np.arange(30), "n").batch(2)),
        lambda d: d + d,
    ],
)
def test_rows_depend_only_on_seed_epoch_and_position(finish):
    alone, parallel = finish(augmented(1)), finish(augmented(3))
    first, second = listed(alone._rows_()), listed(alone._rows_())
    assert first != second
    assert len(first) == len(alone)
    assert listed(parallel._rows_(1)) == second
    assert listed(parallel._rows_(0, skip=3)) == first[3:]
    ds.config.set_seed(1)
    assert listed(parallel._rows_(0)) != first
    ms.set_seed(0)
    assert listed(parallel._rows_(0)) == first


def test_set_init_step_resumes_without_loading_the_rows_before():
    loaded = []
    dataset = ds.NumpySlicesDataset(np.arange(8)).map(lambda x: loaded.append(x) or x).batch(2)
    steps = listed(dataset._rows_()) + listed(dataset._rows_())
    loaded.clear()
    dataset.set_init_step(7)
    assert listed(dataset._rows_()) == steps[7:]
    assert (len(loaded), dataset.get_init_step()) == (2, 7)


def test_a_pipeline_leaves_the_programs_random_streams_alone():
    expected = np.random.rand()
    ms.set_seed(0)
    listed(augmented(2)._rows_())
    assert np.random.rand() == expected


def test_a_generator_that_seeds_itself_gets_its_own_numbers():
    def source():
        np.random.seed(5)
        return (np.random.rand() for _ in range(3))

    assert np.ravel(listed(ds.GeneratorDataset(source, "x")._rows_())).tolist() == list(source())


def test_threads_run_functions_that_do_not_draw_and_end_with_the_loop():
    dataset = ds.NumpySlicesDataset(np.arange(200)).map(lambda x: threading.current_thread().name, None, None, 2)
    earlier = set(threading.enumerate())
    for step, (name,) in enumerate(dataset):
        if step == 10:
            assert str(name).startswith("msjax-dataset")
            break
    for thread in set(threading.enumerate()) - earlier:
        if thread.name == "msjax-dataset":
            thread.join(60)
            assert not thread.is_alive()


def test_an_error_in_a_thread_names_the_sample_and_keeps_its_traceback():
    def picky(x):
        return 1 // int(x - 17)

    with pytest.raises(RuntimeError, match=r"sample 17\. ZeroDivisionError") as caught:
        list(ds.NumpySlicesDataset(np.arange(30), shuffle=False).shuffle(3).map(picky, num_parallel_workers=2))
    assert "picky" in str(caught.getrepr())


def test_processes_give_the_same_rows_and_report_errors():
    class Source:  # local, like a class in a notebook
        def __len__(self):
            return 200

        def __getitem__(self, index):
            return np.random.rand() + 1 // int(index - 199), os.getpid()

    def values(workers):
        found = []
        with pytest.raises(RuntimeError, match=r"sample 199\. ZeroDivisionError") as caught:
            found.extend(ds.GeneratorDataset(Source(), ["x", "pid"], None, None, None, workers, False)._rows_())
        return listed(found), str(caught.value)

    (alone, _), (parallel, message) = values(1), values(2)
    assert len(parallel) > 150
    assert [x for x, _ in parallel] == [x for x, _ in alone][: len(parallel)]
    assert len({pid for _, pid in parallel} - {os.getpid()}) == 2
    assert "in __getitem__" in message
    assert not multiprocessing.active_children()


def in_processes(function, count=40, workers=2):
    rows = ds.NumpySlicesDataset(np.arange(count), "x", shuffle=False)
    return rows.map(function, num_parallel_workers=workers, python_multiprocessing=True)


def column(rows):
    return [row[0].tolist() for row in rows]


def test_break_ends_the_processes():
    for step, _ in enumerate(in_processes(lambda x: x, 500).batch(4)):
        if step == 3:
            assert len(multiprocessing.active_children()) == 2
            break
    assert not multiprocessing.active_children()


class Reading:
    def __init__(self, read):
        self.read = read

    def __len__(self):
        return 6

    def __getitem__(self, index):
        return self.read(index)


@pytest.mark.parametrize(
    "make",
    [
        lambda read: in_processes(read, 6),
        lambda read: in_processes(read, 6, workers=1),
        lambda read: in_processes(read, 3) + in_processes(read, 3).repeat(2),
        lambda read: ds.GeneratorDataset(Reading(read), "x", num_parallel_workers=2),
        lambda read: ds.NumpySlicesDataset(np.arange(6)).batch(
            1, per_batch_map=lambda x, info: (read(x),), python_multiprocessing=True
        ),
    ],
)
def test_workers_see_the_state_at_their_iterators_first_row(make, monkeypatch, tmp_path):
    module, lock = types.ModuleType("settings"), threading.Lock()
    monkeypatch.setitem(sys.modules, "settings", module)

    def change(number):
        module.value = number
        monkeypatch.setattr(Reading, "value", number, raising=False)
        monkeypatch.setenv("MSJAX_TEST_VALUE", str(number))
        files.put(tmp_path / str(number) / "value", str(number).encode())
        monkeypatch.chdir(tmp_path / str(number))

    def read(_):
        with lock, open("value") as file:  # noqa: PTH123
            found = [sys.modules["settings"].value, Reading.value, os.environ["MSJAX_TEST_VALUE"], file.read()]
        return np.array(found, int)

    change(1)
    dataset = make(read)
    rows = dataset.create_tuple_iterator(num_epochs=2, output_numpy=True)
    change(2)
    first = next(rows)
    change(3)
    assert np.unique(column([first, *rows, *rows])).tolist() == [2]
    assert not multiprocessing.active_children()
    assert np.unique(column(dataset)).tolist() == [3]


@pytest.mark.parametrize("sink", [False, True])
def test_the_workers_of_a_run_serve_all_its_epochs(sink):
    seen = set()
    note = ms.LambdaCallback(on_train_step_end=lambda run: seen.add(run.original_args().net_outputs.item()))
    ms.Model(ms.nn.Identity()).train(3, in_processes(lambda x: os.getpid(), 2, workers=1), note, sink)
    assert len(seen - {os.getpid()}) == 1
    deadline = time.monotonic() + 60  # a sink's thread ends them
    while multiprocessing.active_children():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_workers_do_not_share_the_position_in_an_open_file(tmp_path):
    files.put(tmp_path / "bytes", bytes(range(40)))
    with (tmp_path / "bytes").open("rb", buffering=0) as file:
        read = lambda x: (file.seek(int(x)), time.sleep(0.002), file.read(1)[0])[2]  # noqa: E731
        assert column(in_processes(read)) == list(range(40))
        assert file.tell() == 0


@pytest.mark.parametrize("use", ["new Tensor", "old Tensor", "operation", "jit", "jnp", "old array"])
def test_a_function_that_needs_jax_runs_here_even_if_it_catches_errors(use):
    tensor, array, jitted = ms.Tensor(1), jnp.ones((), int), jax.jit(lambda: 1)
    one = {
        "new Tensor": lambda: ms.Tensor(1),
        "old Tensor": lambda: tensor,
        "operation": lambda: ms.ops.ones((), ms.int32),
        "jit": jitted,
        "jnp": lambda: jnp.asarray(np.int32(1)),
        "old array": lambda: array,
    }[use]
    one()

    def function(x):
        try:
            return x + (int(one()) if x >= 30 else 1)
        except BaseException:
            return -1

    with pytest.warns(RuntimeWarning, match="without workers, since it uses Tensors or JAX"):
        assert column(in_processes(function, 200)._rows_()) == list(range(1, 201))


def test_rows_that_cannot_be_pickled_are_made_here():
    with pytest.warns(RuntimeWarning, match="cannot be pickled"):
        rows = list(in_processes(lambda x: {"get": lambda: int(x)})._rows_())
    assert [row[0]["get"]() for row in rows] == list(range(40))


def test_a_worker_that_is_stuck_at_an_inherited_lock_is_given_up(monkeypatch):
    monkeypatch.setattr(_processes, "POLL_SECONDS", 0.01)
    lock, start = threading.Lock(), _processes.ProcessPool.start

    def start_while_locked(pool):
        with lock:
            start(pool)

    def function(x):
        with lock:
            return x

    monkeypatch.setattr(_processes.ProcessPool, "start", start_while_locked)
    with pytest.warns(RuntimeWarning, match="stuck"):
        assert column(in_processes(function)._rows_()) == list(range(40))


def test_a_worker_that_dies_is_an_error():
    with pytest.raises(RuntimeError, match="exit code 3"):
        list(in_processes(lambda x: os._exit(3)))


def test_the_main_thread_uses_no_condition_since_an_interrupt_can_break_one(tmp_path, monkeypatch):
    users, enter = set(), threading.Condition.__enter__
    monkeypatch.setattr(threading.Condition, "__enter__", lambda lock: users.add(threading.get_ident()) or enter(lock))
    listed(augmented(2)._rows_())
    listed(augmented(1).sync_wait("gate", 30)._rows_())
    assert len(list(ms.DatasetHelper([np.zeros(1)] * 3))) == 3
    ms.save_checkpoint({"text": "only"}, tmp_path / "x", async_save=True)
    assert ms.load_checkpoint(tmp_path / "x") == {"text": "only"}
    assert threading.get_ident() not in users


SCRIPT = """
import gc, os, signal, time, msjax.dataset as ds
gc.disable()  # JAX has a callback for collections, and Python drops an interrupt that lands in one
signal.signal(signal.SIGINT, signal.default_int_handler)
slow = lambda x: time.sleep(0.02) or os.getpid()
rows = ds.NumpySlicesDataset(list(range(10**5))).map(slow, num_parallel_workers=2, python_multiprocessing=True)
for (pid,) in rows.create_tuple_iterator(output_numpy=True):
    if pid != os.getpid():
        print(pid, flush=True)
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_workers_end_with_the_program(number):
    # The workers share the program's stderr, which therefore closes only when all of them have ended.
    program = subprocess.Popen(
        [sys.executable, "-c", SCRIPT], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, cwd=ROOT
    )
    try:
        assert int(program.stdout.readline()) != program.pid
        program.send_signal(number)
        errors = program.communicate(timeout=120)[1]
    finally:
        program.kill()
    assert errors.count("Traceback") == (number == signal.SIGINT)
