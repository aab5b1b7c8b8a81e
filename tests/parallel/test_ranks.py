import os
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from support import assert_close, random_tensor, run_python

import msjax as ms
from msjax import communication, nn, ops
from msjax.communication import comm_func

HERE = Path(__file__).parent


def launch(count, *command, check=True):
    with mock.patch.dict(os.environ, JAX_PLATFORMS="cpu"):  # each rank would need an accelerator of its own
        return run_python("-m", "msjax", "run", "--nproc", count, *command, check=check)


def test_two_ranks_match_one_process_on_the_joined_batch(tmp_path):
    for count in (1, 2):
        launch(count, HERE / "ranked_training.py", tmp_path / str(count))
    for mode in ("pynative", "graph", "sink"):
        alone, together = (ms.load_checkpoint(tmp_path / count / f"{mode}.ckpt") for count in "12")
        assert np.abs(alone["1.gamma"].asnumpy() - 1).min() > 1e-3
        assert_close(together, alone)


def test_collectives_groups_and_listening_addresses(monkeypatch, tmp_path):
    monkeypatch.setenv("JAX_NUM_CPU_DEVICES", "2")
    assert launch(3, HERE / "ranked_checks.py", tmp_path).stdout.count("passed") == 3


def test_adaptive_summation_follows_its_formula():
    assert launch(2, HERE / "ranked_adasum.py").stdout.count("passed") == 2


@pytest.mark.parametrize(
    ("fault", "report", "status"),
    [("1 / 0", "exited with status 1", 1), ("os.kill(os.getpid(), 9)", "was killed by SIGKILL", 137)],
)
def test_a_dying_rank_ends_the_launch(tmp_path, fault, report, status):
    # The launcher's pipes close only once the sleeping rank has gone too.
    script = tmp_path / "dying.py"
    script.write_text(f"import os, time\n{fault} if os.environ['RANK_ID'] == '1' else time.sleep(10**6)")
    done = launch(2, script, check=False)
    assert f"rank 1 {report}" in done.stderr
    assert done.returncode == status


@pytest.fixture
def world_of_one():
    communication.init()
    yield
    communication.release()


def test_without_a_launcher_the_world_has_one_rank(world_of_one):
    assert (communication.get_rank(), communication.get_group_size(), communication.get_local_rank()) == (0, 1, 0)
    assert communication.GlobalComm.INITED
    x = random_tensor(2, 3)
    results = ms.jit(lambda x: (ops.AllReduce("max")(x), ops.AllGather()(x), *ops.Broadcast(0)((x,))))(x)
    assert_close(results, [x] * 3)


def test_the_functions_of_comm_func_in_a_world_of_one(world_of_one):
    x = random_tensor(2, 3)
    gathered, handle = comm_func.all_gather_into_tensor(x, async_op=True)
    handle.wait()
    started = comm_func.reduce_scatter_tensor(x), comm_func.all_to_all_single_with_output_shape((2, 3), x)
    assert [handle for _, handle in started] == [None, None]
    rooted = comm_func.reduce(x, 0), comm_func.gather_into_tensor(x), comm_func.scatter_tensor(x)
    assert_close([gathered, *(result for result, _ in started), *rooted], [x] * 6)


def test_a_script_that_counts_on_more_ranks_is_refused(world_of_one):
    ms.set_auto_parallel_context(parallel_mode=ms.ParallelMode.DATA_PARALLEL, device_num=4)
    with pytest.raises(ValueError, match=r"'device_num' is 4, but the number of ranks is 1.*--nproc 4"):
        nn.DistributedGradReducer(nn.Dense(1, 1).trainable_params())


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (lambda: communication.create_group("pair", [0, 1]), "different ranks below 1"),
        (lambda: communication.get_rank("unknown"), "no group named 'unknown'"),
        (lambda: ops.Broadcast(1)((ms.Tensor(1.0),)), "'root_rank' must be below the size of the group"),
        (lambda: ops.AllReduce("mean"), "'op'"),
        (lambda: nn.SyncBatchNorm(2, process_groups=[[0], [0]]), "'process_groups'"),
    ],
)
def test_bad_ranks_and_groups_are_named(code, message):
    with pytest.raises(ValueError, match=message):
        code()
