"""Four ranks train, save and load split models, and compare them with what each computes alone."""

import sys
from pathlib import Path

import numpy as np
import pytest
from split_nets import SPLIT_ALL, TOKENS, Tied, losses_of, seeded, semi_auto, step_of

import msjax as ms
from msjax import nn, ops
from msjax._distributed import spread
from msjax.parallel.auto_parallel import AutoParallel

ms.communication.init()
ms.set_context(mode=ms.GRAPH_MODE)
rank, folder = ms.communication.get_rank(), Path(sys.argv[1])


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-6)


def values_of(cell):
    return {parameter.name: parameter.value().asnumpy() for parameter in cell.get_parameters()}


def assert_same(found, expected):
    for name, values in expected.items():
        close(np.asarray(found[name]), values)


def held_here(parameter):
    return sum(shard.data.size for shard in spread.behind(parameter._array).addressable_shards) / parameter.size


def wait():
    ops.Barrier()()


alone = step_of(seeded())
LOSSES, TRAINED = losses_of(alone), values_of(alone)
LATER = losses_of(alone)


def check_a_pipeline_and_its_checkpoints():
    semi_auto(pipeline_stages=2, strategy_ckpt_config={"save_file": str(folder / f"plans/{rank}.ckpt")}, **SPLIT_ALL)
    step, own = step_of(seeded(stages=2, tensor=2)), np.split(TOKENS, 2)[rank % 2]
    close(losses_of(step, own), LOSSES)
    net = step.network.network
    assert (held_here(net.up.weight), held_here(net.down.weight)) == ((0.5, 0) if rank < 2 else (0, 0.5))
    ms.save_checkpoint(step, folder / "whole.ckpt", async_save=True)
    ms.save_checkpoint(step, folder / "whole", format="orbax", crc_check=True)
    ms.save_checkpoint(step, folder / f"slices/rank_{rank}/net.ckpt", integrated_save=False)
    ms.save_checkpoint(step, folder / f"unique/rank_{rank}/net.ckpt", remove_redundancy=True)
    assert ("gain" in ms.load_checkpoint(folder / f"unique/rank_{rank}/net.ckpt")) == (rank == 0)
    wait()
    ms.merge_pipeline_strategys(folder / "plans", plan := folder / f"plan{rank}.ckpt")
    for kind in ("slices", "unique"):
        ms.transform_checkpoints(folder / kind, folder / f"merged{rank}", kind, plan)
        assert_same(ms.load_checkpoint(folder / f"merged{rank}/rank_0/{kind}0.ckpt"), TRAINED)
        losses_of(step, own)
        ms.load_checkpoint(folder / f"{kind}/rank_{rank}/net.ckpt", step, remove_redundancy=kind == "unique")
        close(losses_of(step, own), LATER)
    ms.load_checkpoint(folder / f"unique/rank_{rank}/net.ckpt", step, strict_load=True)
    ms.parameter_broadcast(step, step.parameter_layout_dict)
    close(losses_of(step, own), LATER)
    before = values_of(step)
    with pytest.raises(RuntimeError, match=r"ranks \[1\] has its slice of .*nothing was loaded"):
        given = {} if rank == 1 else ms.load_checkpoint(folder / f"unique/rank_{rank}/net.ckpt")
        ms.load_param_into_net(step, given, remove_redundancy=True)
    assert_same(values_of(step), before)


def check_resuming_under_another_layout():
    semi_auto(**SPLIT_ALL)
    step, own = step_of(Tied()), np.split(TOKENS, 4)[rank]
    files = [folder / f"slices/rank_{each}/net.ckpt" for each in range(4)]
    for load in (
        lambda: ms.load_checkpoint(folder / "whole.ckpt", step),
        lambda: ms.load_checkpoint(folder / "whole", step),
        lambda: ms.load_distributed_checkpoint(step, files, train_strategy_filename=folder / f"plan{rank}.ckpt"),
    ):
        load()
        close(losses_of(step, own), LATER)
    ms.load_checkpoint(folder / "whole.ckpt", step)
    assert held_here(step.network.network.down.weight) == 0.25
    if rank == 0:  # what every rank has whole, one may read alone
        assert step.optimizer.global_step.item() == 3
    close(losses_of(step, own), LATER)
    if rank == 0:
        ms.save_checkpoint(step, folder / "taken.ckpt", integrated_save=False)
    wait()
    if rank == 1:
        with pytest.raises(ValueError, match="Rank 0 saves its slices"):
            ms.save_checkpoint(step, folder / "taken.ckpt", integrated_save=False)


def check_slices_of_slices():
    semi_auto(strategy_ckpt_save_file=str(plan := folder / f"mixed{rank}.json"), **SPLIT_ALL)
    step = step_of(seeded(tensor=2))
    close(losses_of(step, np.split(TOKENS, 4)[rank]), LOSSES)
    ms.save_checkpoint(step, folder / f"mixed/rank_{rank}/net.ckpt", integrated_save=False)
    wait()
    ms.transform_checkpoints(folder / "mixed", folder / f"merged{rank}", "mixed", plan)
    assert_same(ms.load_checkpoint(folder / f"merged{rank}/rank_0/mixed0.ckpt"), TRAINED)


def check_shares_of_a_batch():
    ms.reset_auto_parallel_context()
    weight, whole = ms.Parameter(ops.ones(4) * (1 + rank), "weight"), TOKENS.astype(np.float32)
    centred = ms.jit(lambda x: ((x - x.mean(0)) * weight, x.sum()))
    halves, layout = np.split(whole, 2), ms.Layout((2, 2), ("rows", "columns"))
    expected = whole - whole.mean(0)  # by rank 0's weight
    for strategy, own, rows in [
        ("data_parallel", np.split(whole, 4)[rank], np.split(expected, 4)[rank]),
        ("full_batch", whole, expected),
        (((2, 1),), halves[rank % 2], np.split(expected, 2)[rank % 2]),
        (((2, 1),), halves[rank // 2], np.split(expected, 2)[rank // 2]),
        ((layout("rows", "columns"),), np.split(halves[rank // 2], 2, 1)[rank % 2], np.split(expected, 2)[rank // 2]),
    ]:
        semi_auto(dataset_strategy=strategy)
        found, total = centred(ms.Tensor(own))
        close(found.asnumpy(), rows)
        assert total.item() == whole.sum()
    semi_auto(dataset_strategy=((2, 1),))
    with pytest.raises(ValueError, match="their data differs"):
        centred(ms.Tensor(halves[0] + rank))
    semi_auto()
    with pytest.raises(RuntimeError, match="must compile as a whole"):
        ms.jit(lambda x: x * x.sum().item())(ops.ones(2))
    with pytest.raises(NotImplementedError, match="only AllReduce"):
        ms.jit(lambda x: ops.AllGather()(x))(ops.ones(2))


def check_gradients_outside_the_step():
    """In PyNative mode, with an update of its own, and with weights that each rank has drawn differently."""
    semi_auto(**SPLIT_ALL)
    ms.set_context(mode=ms.PYNATIVE_MODE)
    ms.set_seed(rank)
    net = Tied()
    optimizer = nn.Momentum(net.trainable_params(), 0.1, 0.9)
    gradient, losses = ms.value_and_grad(nn.GradAccumulationCell(net, 2), None, optimizer.parameters), []
    for _ in range(3):
        loss, gradients = gradient(ms.Tensor(np.split(TOKENS, 4)[rank]))
        gradients = nn.DistributedGradReducer(optimizer.parameters)(gradients)  # which has nothing to add
        optimizer([each * 1 for each in gradients])  # which makes them whole on each rank
        losses.append(loss.item())
    close(losses, LOSSES)
    ms.set_context(mode=ms.GRAPH_MODE)


def check_a_model_around_auto_parallel():
    ms.reset_auto_parallel_context()
    net = AutoParallel(seeded())
    net.hsdp(threshold=0)
    optimizer = nn.Momentum(net.trainable_params(), 0.2, 0.9)  # on the mean of what the others add up
    saving = ms.ModelCheckpoint("net", folder / "run", ms.CheckpointConfig(keep_checkpoint_max=1))
    ms.Model(net, optimizer=optimizer).train(1, [np.split(TOKENS, 4)[rank]] * 3, saving, dataset_sink_mode=True)
    assert held_here(net.network.up.weight) == 0.25
    close(ms.load_checkpoint(folder / "run/net-1_3.ckpt")["up.weight"].asnumpy(), TRAINED["up.weight"])


def check_parameter_servers():
    def trained(tokens):
        ms.set_seed(0)
        net = nn.SequentialCell(nn.EmbeddingLookup(4096, 8), nn.Dense(8, 1))
        net.set_param_ps()
        model = ms.Model(net, nn.MSELoss(), nn.LazyAdam(net.trainable_params(), 0.01))
        model.train(3, [(tokens * 100, tokens[..., None].astype(np.float32))])
        return net

    ms.reset_auto_parallel_context()
    expected = values_of(trained(TOKENS))
    ms.set_ps_context(enable_ps=True)
    net = trained(np.split(TOKENS, 4)[rank])
    assert (held_here(net[0].embedding_table), held_here(net[1].weight)) == (0.25, 1)
    assert_same(values_of(net), expected)
    ms.reset_ps_context()


for name, check in list(globals().items()):
    if name.startswith("check_"):
        check()
print("passed")
