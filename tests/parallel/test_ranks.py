import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from support import assert_close, random_tensor, run_python

import msjax as ms
from msjax import communication, nn, ops
from msjax._cli.launch import _free_port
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


def test_four_ranks_train_save_and_load_split_models(tmp_path):
    assert launch(4, HERE / "ranked_models.py", tmp_path).stdout.count("passed") == 4


DYING_IN_A_SAVE = """
import os, sys
import msjax as ms
from msjax._distributed import spread
sys.path.append(sys.argv[2])
from split_nets import SPLIT_ALL, losses_of, seeded, semi_auto, step_of

semi_auto(full_batch=True, **SPLIT_ALL)
step = step_of(seeded())
for number in range(2):
    losses_of(step, count=1)
    if number and ms.communication.get_rank() == 1:
        spread.united = lambda *_: os.kill(os.getpid(), 9)
    ms.save_checkpoint(step, sys.argv[1])
"""


def test_a_rank_that_dies_in_a_save_is_named_and_leaves_the_last_checkpoint(tmp_path):
    (script := tmp_path / "train.py").write_text(DYING_IN_A_SAVE)
    done = launch(2, script, tmp_path / "net.ckpt", HERE, check=False)
    assert "rank 1 was killed by SIGKILL" in done.stderr
    saved = ms.load_checkpoint(tmp_path / "net.ckpt")
    assert (saved["global_step"].item(), saved["moments.down.weight"].shape) == (1, (8, 16))


ADDING_RANKS = """
import mindspore as ms
ms.set_ps_context(enable_ps=True)
ms.communication.init()
print("sum", ms.ops.AllReduce()(ms.Tensor([ms.communication.get_rank() + 1])).item())
"""


def start(*arguments, **variables):
    environment = os.environ | {"JAX_PLATFORMS": "cpu"} | variables
    command = [sys.executable, "-m", "msjax", *map(str, arguments)]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def test_msrun_joins_the_ranks_of_two_launches(tmp_path):
    (script := tmp_path / "add.py").write_text(ADDING_RANKS)
    options = ["--worker_num=2", "--local_worker_num=1", f"--master_port={_free_port()}", "--join=True"]
    nodes = [start("msrun", *options, f"--node_rank={n}", f"--log_dir={tmp_path}", "python", script) for n in range(2)]
    assert [(node.communicate()[0], node.returncode) for node in nodes] == [("", 0)] * 2
    assert all("sum 3" in (tmp_path / f"worker_{rank}.log").read_text() for rank in range(2))


def test_of_a_cluster_with_servers_only_the_workers_run(tmp_path):
    (script := tmp_path / "add.py").write_text(ADDING_RANKS)
    shared = {"MS_WORKER_NUM": "2", "MS_SCHED_HOST": "127.0.0.1", "MS_SCHED_PORT": str(_free_port())}
    roles = ["MS_PSERVER", "MS_WORKER", "MS_WORKER"]
    started = [start("run", script, MS_ROLE=role, TMPDIR=str(tmp_path), **shared) for role in roles]
    assert [("sum 3" in each.communicate()[0], each.returncode) for each in started] == [
        (False, 0),
        (True, 0),
        (True, 0),
    ]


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
