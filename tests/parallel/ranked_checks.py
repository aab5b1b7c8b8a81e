"""Run as three ranks with two devices each. Every rank compares what it gets with what NumPy says."""

import signal
import sys
from pathlib import Path

import jax
import numpy as np
import pytest
from mint_checks import check_mint_distributed

import msjax as ms
from msjax import communication, nn, ops
from msjax.communication import comm_func

communication.init()
rank, size = communication.get_rank(), communication.get_group_size()
assert (size, communication.get_local_rank(), communication.get_local_rank_size()) == (3, rank, 3)
everyone = np.random.default_rng(0).standard_normal((size, 3, 6), np.float32)
x = ms.Tensor(everyone[rank])


def check(found, expected):
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(np.asarray(found, np.float64), expected, rtol=1e-5, atol=1e-5)


def check_collectives():
    """Each with its results on all ranks, whose sum, weighted, gives the gradient by JAX."""
    only = lambda chosen, value: [value * (r == chosen) for r in range(size)]  # noqa: E731
    table = [
        (ops.AllReduce(), lambda a: [a.sum(0)] * size),
        (ops.AllReduce("max"), lambda a: [a.max(0)] * size),
        (ops.AllReduce("prod"), lambda a: [a.prod(0)] * size),
        (ops.AllGather(), lambda a: [a.reshape(9, 6)] * size),
        (ops.ReduceScatter(), lambda a: list(a.sum(0)[:, None])),
        (ops.ReduceScatter("min"), lambda a: list(a.min(0)[:, None])),
        (ops.AlltoAll(3, 1, 0), lambda a: [a[:, :, 2 * r : 2 * r + 2].reshape(9, 2) for r in range(size)]),
        (ops.Reduce(1), lambda a: only(1, a.sum(0))),
        (ops.CollectiveGather(2), lambda a: only(2, a.reshape(9, 6))),
        (ops.CollectiveScatter(1), lambda a: list(a[1][:, None])),
    ]

    def total(x):
        results = [primitive(x) for primitive, _ in table]
        return sum((number + rank + 1) * ops.sin(y).sum() for number, y in enumerate(results)), *results

    def joint(a):
        return sum((n + r + 1) * jax.numpy.sin(y).sum() for n, (_, f) in enumerate(table) for r, y in enumerate(f(a)))

    slope = jax.jit(jax.grad(joint))(everyone)[rank]
    for run in (lambda f: f, ms.jit):
        (_, *results), gradient = run(ms.value_and_grad(total, has_aux=True))(x)
        for found, (_, expected) in zip(results, table, strict=True):
            check(found, expected(everyone)[rank])
        np.testing.assert_allclose(gradient.asnumpy(), slope, atol=1e-4)


def check_types_and_transforms():
    big, flags, half = ms.Tensor(2**40 + rank), ms.Tensor([rank == 1, False]), x.bfloat16()
    received = ops.Broadcast(1)((big, flags, half))
    assert [tensor.dtype for tensor in received] == [ms.int64, ms.bool_, ms.bfloat16]
    assert (received[0].item(), received[1].tolist()) == (2**40 + 1, [True, False])
    check(received[2].float(), ms.Tensor(everyone[1]).bfloat16().float().asnumpy())
    check(ms.grad(lambda x: comm_func.broadcast(x, 2) * rank)(x), np.full((3, 6), rank))
    check(ms.vmap(ops.AllGather(), 1)(x), everyone.reshape(9, 6).T)
    with pytest.raises(NotImplementedError, match=r"msjax\.jit"):
        jax.jit(ops.AllReduce())(x)


def check_programs_that_differ():
    """A baked rank, batches of different sizes and a branch would each hang one shared program."""

    @ms.jit
    def step(x):
        total = ops.AllReduce()(x.sum(0) + rank)
        return ops.AllReduce()(total) if total.sum() > -1e9 else total

    check(step(x[: rank + 1]), size * sum(everyone[r, : r + 1].sum(0) + r for r in range(size)))
    if rank == 0:  # noqa: SIM108
        from_other_lines = ops.AllGather()(x[0, :5])
    else:
        from_other_lines = ms.jit(lambda x: ops.AllGather()(x))(x[0, :5])
    check(from_other_lines, everyone[:, 0, :5].ravel())


def check_uneven_collectives():
    rows = everyone.reshape(size, -1)
    flat, sizes, counts = x.reshape(-1), [2, 0, 5], np.array([[1, 0, 2], [3, 1, 1], [0, 2, 2]])
    gathered = np.concatenate([row[:count] for row, count in zip(rows, sizes, strict=True)])
    check(ops.AllGatherV()(flat[: sizes[rank]], sizes), gathered)
    check(ms.jit(ops.ReduceScatterV())(flat[:7], sizes), np.split(rows[:, :7].sum(0), [2, 2])[rank])
    check(ms.grad(lambda part: ops.AllGatherV()(part, [1, 2, 3]).sum())(flat[: rank + 1]), [size] * (rank + 1))
    received = np.concatenate([np.split(rows[each], 2 * counts[each].cumsum())[rank] for each in range(size)])
    own, sent, expected = flat[: 2 * int(counts[rank].sum())], counts[rank].tolist(), counts[:, rank].tolist()
    check(ops.AlltoAllV(block_size=2)(own, sent, ms.Tensor(expected)), received)
    check(ms.jit(lambda own: ops.AlltoAllVC(block_size=2, transpose=True)(own, counts.T.tolist()))(own), received)
    pairs = comm_func.all_to_all_single_with_output_shape((sum(expected), 2), own.reshape(-1, 2), expected, sent)[0]
    check(pairs, received.reshape(-1, 2))


def check_a_collective_in_a_cell_with_its_own_gradient():
    class Gathered(nn.Cell):
        def construct(self, part):
            return ops.AllGather()(part)

        def bprop(self, part, out, dout):
            return (ops.ReduceScatter()(dout),)

    check(ms.grad(lambda own: (Gathered()(own * 2) ** 2).sum())(x), 8 * size * everyone[rank])


def check_messages_and_their_gradients():
    def stage(own):
        return ops.Send(0, 0)(own * 2).sum() if rank == 2 else (ops.Receive(0, 2, (3, 6), ms.float32)(own) ** 2).sum()

    for run in (ms.value_and_grad(stage), ms.jit(ms.value_and_grad(stage))) if rank != 1 else ():
        value, gradient = run(x)
        check(value, 0 if rank == 2 else (4 * everyone[2] ** 2).sum())
        check(gradient, 8 * everyone[2] * (rank == 2))
    if rank == 0:
        comm_func.send(x, 1)
    elif rank == 1:
        check(comm_func.recv(x, 0), everyone[0])


def check_groups():
    communication.create_group("ends", [2, 0])
    if rank == 1:
        with pytest.raises(ValueError, match="Rank 1 is not in the group 'ends'"):
            ops.AllReduce(group="ends")(x)
    else:
        assert communication.get_rank("ends") == rank // 2
        check(comm_func.all_reduce(x, group="ends")[0], everyone[0] + everyone[2])
    rows = [everyone[r, : 2 + (r > 0)] for r in range(size)]
    joined = rows[1] if rank == 1 else np.concatenate([rows[0], rows[2]])
    layer = nn.SyncBatchNorm(6, process_groups=[[0, 2]]).set_train()
    check(layer(ms.Tensor(rows[rank])), (rows[rank] - joined.mean(0)) / np.sqrt(joined.var(0) + 1e-5))
    check(layer.moving_variance, 0.9 + 0.1 * joined.var(0, ddof=1))


def check_ranks_with_several_devices():
    ms.set_auto_parallel_context(parallel_mode="data_parallel")
    weight, own = ms.Parameter(np.ones(6, np.float32)), ms.Parameter(np.ones(6, np.float32), layerwise_parallel=True)
    reducer = nn.DistributedGradReducer([weight, own])
    step = ms.jit(lambda x: reducer(ms.grad(lambda: x * weight * own, None, [weight, own])()))
    shared, kept = step(x[:2])
    check(shared, everyone[:, :2].sum((0, 1)))
    check(kept, everyone[rank, :2].sum(0))
    assert len(weight._read().sharding.device_set) == 2
    ms.set_auto_parallel_context(enable_parallel_optimizer=True)
    optimizer = nn.Momentum(nn.Dense(256, 256).trainable_params(), 0.1, 0.9)
    optimizer.moments[0].set_data(ops.ones((256, 256)))
    ms.save_checkpoint(optimizer, path := Path(sys.argv[1], f"state{rank}.ckpt"), remove_redundancy=True)
    ms.load_checkpoint(path, optimizer, remove_redundancy=True)
    assert (path.stat().st_size > 0) == (rank == 0)
    check(optimizer.moments[0].value(), np.ones((256, 256)))
    ms.set_auto_parallel_context(parallel_mode="semi_auto_parallel")
    weight, product = ms.Parameter(np.ones((6, 6), np.float32), "weight"), ops.MatMul().shard(((1, 1), (2, 3)))
    for rows in (x[:2], x):  # which the six devices can share, and which only the ranks can
        check(ms.jit(lambda rows: product(rows, weight))(rows), everyone[rank, : len(rows)] @ np.ones((6, 6)))
    ms.save_checkpoint([weight], path := Path(sys.argv[1], f"slice{rank}.ckpt"), integrated_save=False)
    assert ms.load_checkpoint(path)["weight"].shape == (6, 2)
    check(weight.value(), np.ones((6, 6)))
    ms.reset_auto_parallel_context()


def check_stopping_and_resuming(folder):
    """A signal to one rank stops all at the same step, and each then resumes from a backup of its own."""

    def train(*callbacks):
        net = nn.Dense(6, 1, weight_init="ones", bias_init="zeros")
        model = ms.Model(net, nn.MSELoss(), nn.SGD(net.trainable_params(), 0.01))
        model.train(2, [(everyone[rank, :2], everyone[rank, :2, :1])] * 2, list(callbacks))
        return net.weight.asnumpy()

    def signal_at_step_3(context):
        if (rank, context.original_args().cur_step_num) == (1, 3):
            signal.raise_signal(signal.SIGTERM)

    ms.set_auto_parallel_context(parallel_mode="data_parallel")
    stopper = ms.OnRequestExit(save_ckpt=False, save_mindir=False)
    stopped = train(ms.LambdaCallback(on_train_step_begin=signal_at_step_3), stopper, ms.BackupAndRestore(folder))
    steps = []
    counter = ms.LambdaCallback(on_train_step_end=lambda context: steps.append(context.original_args().cur_step_num))
    resumed = train(counter, ms.BackupAndRestore(folder))
    assert steps == [4]
    assert not np.array_equal(stopped, resumed)
    np.testing.assert_array_equal(resumed, train())


def listening_addresses():
    """Those of this process's TCP sockets, as Linux writes them."""
    own = {path.readlink().name for path in Path("/proc/self/fd").iterdir() if path.is_symlink()}
    rows = [
        line.split() for table in Path("/proc/self/net").glob("tcp*") for line in table.read_text().splitlines()[1:]
    ]
    return [row[1].partition(":")[0] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own]


check_collectives()
check_types_and_transforms()
check_programs_that_differ()
check_uneven_collectives()
check_a_collective_in_a_cell_with_its_own_gradient()
check_messages_and_their_gradients()
check_groups()
check_mint_distributed()
check_stopping_and_resuming(sys.argv[1])
check_ranks_with_several_devices()
if sys.platform == "linux":
    addresses = listening_addresses()
    assert len(addresses) >= 1 + (rank == 0)
    assert all(address.endswith("0100007F") for address in addresses), addresses
comm_func.barrier()
sys.stdout.write(f"rank {rank} passed\n")
