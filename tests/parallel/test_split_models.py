import functools

import jax
import numpy as np
import pytest
from parallel import llama
from parallel.split_nets import SPLIT_ALL, TOKENS, Tied, losses_of, seeded, semi_auto, step_of
from support import assert_close, compilations, random_tensor, values_of

import msjax as ms
from msjax import nn, ops
from msjax._distributed import spread
from msjax._transforms.compile.jit import Call
from msjax.parallel.auto_parallel import AutoParallel

pytestmark = pytest.mark.skipif(jax.local_device_count() != 4, reason="needs four devices")


@pytest.fixture(autouse=True)
def in_graph_mode(graph_mode):
    pass


def shards_of(parameter):
    array = spread.behind(parameter._array)
    shards = (parameter._array if array is None else array).addressable_shards
    return sorted(shard.device.id for shard in shards), shards[0].data.shape


def compiled(step, *inputs):
    return Call(step._run_, tuple(map(ms.Tensor, inputs)), {}, step, "call").compile()


@functools.cache
def llamas_losses(split):
    size = llama.Size(layers=2)
    return losses_of(llama.training_step(size, split), llama.batch(size))


@pytest.mark.parametrize("split", [llama.Split(2, 2, optimizer=True), llama.Split(1, 2, 2)])
def test_a_llama_has_the_losses_of_one_device(split):
    expected = llamas_losses(llama.Split())
    with llama.split_as(split):
        assert_close(llamas_losses(split), expected)


def test_each_stage_holds_its_own_weights_and_their_optimizer_state():
    alone = step_of(seeded())
    expected = losses_of(alone)
    semi_auto(pipeline_stages=2, **SPLIT_ALL)
    step = step_of(net := seeded(stages=2))
    first, held = losses_of(step, count=1), net.down.weight.value()
    with compilations() as later:
        assert_close(np.concatenate([first, losses_of(step, count=2)]), expected)
    assert not later
    assert (shards_of(net.up.weight), shards_of(net.down.weight)) == (([0, 1], (8, 8)), ([2, 3], (4, 16)))
    assert shards_of(step.optimizer.moments[-1])[0] == [2, 3]
    assert shards_of(net.gain) == ([0, 1, 2, 3], (8,))
    assert_close(values_of(step), values_of(alone))
    assert np.abs(held.asnumpy() - net.down.weight.asnumpy()).max() > 1e-3


def test_micro_batches_share_executables_and_no_stage_waits_for_a_later_one():
    semi_auto(pipeline_stages=2)
    few, many = (compiled(step_of(seeded(stages=2), parts), TOKENS) for parts in (4, 8))
    assert len(few.executables) == len(many.executables)
    forward = [leg for leg in many._legs if leg.piece.stage == 0][1:9]
    assert not any(leg.fetched for leg in forward)


def test_a_loss_scale_skips_the_update_of_every_stage():
    def trained(stages):
        scale = nn.DynamicLossScaleUpdateCell(2.0**127, 2**110, 100)
        step = step_of(net := seeded(stages), 2, nn.TrainOneStepWithLossScaleCell, scale)
        net.gain.set_data(ops.ones(8) * 30)
        return [step(ms.Tensor(TOKENS))[1].item() for _ in range(2)], step

    expected, alone = trained(1)
    semi_auto(pipeline_stages=2)
    overflows, step = trained(2)
    assert overflows == expected == [True, False]
    assert_close(values_of(step), values_of(alone))
    results = [{n for leg in compiled(step, TOKENS)._legs if leg.piece.stage == s for n in leg.results} for s in (0, 1)]
    assert min(map(len, results)) >= 4


class ByAccumulators(nn.TrainOneStepCell):
    """Takes its gradients from where MindSpore's compiler adds them up."""

    def __init__(self, network, optimizer):
        super().__init__(network, optimizer)
        self.accu_grads = self.weights.clone("accu_grads", "zeros")

    def construct(self, tokens):
        loss = self.network(tokens)
        self.grad_no_sens(self.network, self.weights)(tokens)
        self.optimizer(self.accu_grads)
        for total in self.accu_grads:
            ops.assign(total, ops.zeros_like(total))
        return loss


def test_a_step_finds_the_gradients_of_micro_batches_in_its_accumulators():
    expected = losses_of(step_of(seeded()))
    semi_auto(pipeline_stages=2)
    assert_close(losses_of(step_of(seeded(stages=2), 2, ByAccumulators)), expected)


def test_a_bad_index_in_a_pipeline_raises_and_changes_no_stage():
    semi_auto(pipeline_stages=2)
    step = step_of(seeded(stages=2))
    losses_of(step, count=1)
    before = values_of(step)
    with pytest.raises((RuntimeError, ValueError), match="99"):
        losses_of(step, np.full_like(TOKENS, 99), 1)
    assert_close(values_of(step), before)


@pytest.mark.parametrize(
    ("stages", "make", "error", "message"),
    [
        (3, lambda: seeded(), ValueError, "multiple of 3 devices"),
        (2, lambda: seeded(stages=4), ValueError, "'pipeline_stage' 3, but there are 2"),
        (2, lambda: nn.PipelineCell(seeded(), 3), ValueError, "divide into 3"),
        (2, lambda: nn.PipelineCell(seeded(), 2, {"side": 0}), KeyError, "stage_config"),
        (2, lambda: ms.jit(lambda x: x * x.sum().item()), RuntimeError, "must compile as a whole"),
    ],
)
def test_what_a_pipeline_cannot_do_is_named(stages, make, error, message):
    semi_auto(pipeline_stages=stages)
    with pytest.raises(error, match=message):
        make()(ms.Tensor(TOKENS))


def test_accumulating_gradients_needs_the_memory_of_one_part():
    def scratch_and_weights(parts):
        ms.set_seed(0)
        net = nn.WithLossCell(nn.SequentialCell([nn.Dense(16, 16, activation="gelu") for _ in range(4)]), nn.MSELoss())
        optimizer = nn.SGD(net.trainable_params(), 0.1)
        step, x = (
            nn.TrainOneStepCell(nn.GradAccumulationCell(net, parts), optimizer, 1 / parts),
            random_tensor(4096, 16),
        )
        step(x, x)
        return compiled(step, x, x).memory_analysis().temp_size_in_bytes, values_of(net)

    (whole, expected), (in_parts, found) = scratch_and_weights(1), scratch_and_weights(8)
    assert in_parts < whole / 3
    assert_close(found, expected)


def test_parameters_are_made_and_loaded_in_their_shards(tmp_path):
    ms.save_checkpoint(source := seeded(width=512), tmp_path / "net.safetensors", format="safetensors")
    semi_auto(**SPLIT_ALL)
    step = step_of(net := seeded(width=512))
    step.compile(ms.Tensor(TOKENS))
    assert all(each.has_init for each in (net.up.weight, step.optimizer.moments[1]))
    ms.load_checkpoint(tmp_path / "net.safetensors", net)
    assert shards_of(net.up.weight) == ([0, 1, 2, 3], (4, 512))
    ms.load_checkpoint(tmp_path / "net.safetensors", fresh := Tied(width=512).to(ms.float64))
    assert shards_of(fresh.embedding.embedding_table) == ([0, 1, 2, 3], (8, 512))
    assert_close(values_of(net), values_of(source))


def test_a_seed_gives_the_same_weights_whenever_they_are_filled():
    class Lazy(Tied):
        @ms.lazy_inline
        def __init__(self):
            super().__init__()

    expected = values_of(seeded())
    ms.set_seed(0)
    net = Lazy()
    assert net.up.weight.has_init
    net.down.weight.init_data()
    assert_close(values_of(net), expected)


def test_one_process_writes_a_strategy_file_for_its_whole_checkpoint(tmp_path):
    semi_auto(strategy_ckpt_config={"save_file": str(plan := tmp_path / "plan.ckpt")}, **SPLIT_ALL)
    losses_of(step := step_of(seeded()), count=1)
    ms.save_checkpoint(step, tmp_path / "net.ckpt", integrated_save=False)
    ms.load_distributed_checkpoint(other := step_of(Tied()), [tmp_path / "net.ckpt"], train_strategy_filename=plan)
    assert_close(values_of(other), values_of(step))


def test_a_strategy_reaches_a_weight_through_its_cast():
    weight, matmul = ms.Parameter(ops.ones((8, 4)), "weight"), ops.MatMul(transpose_b=True).shard(((2, 1), (2, 1)))
    semi_auto()
    ms.jit(lambda x: matmul(x, weight.astype(ms.float16)))(ops.ones((4, 4), ms.float16))
    assert shards_of(weight)[1] == (4, 4)


def test_auto_parallel_has_its_settings_only_for_its_own_calls():
    expected = losses_of(step_of(seeded()))
    ms.set_context(mode=ms.PYNATIVE_MODE)
    step = AutoParallel(step_of(net := seeded(stages=2)))
    step.pipeline(2)
    step.hsdp(2, threshold=0)
    assert_close(losses_of(step), expected)
    assert shards_of(net.down.weight) == ([2, 3], (4, 16))
    assert ms.get_auto_parallel_context("parallel_mode") == "stand_alone"
    assert net.logits(ms.Tensor(TOKENS)).shape == (16, 4, 32)
    with pytest.raises(RuntimeError, match="outermost"):
        ms.jit(lambda tokens: step(tokens))(ms.Tensor(TOKENS))


@pytest.mark.parametrize(
    ("mode", "shape"), [("batch_slice", (8, 8)), ("table_row_slice", (2, 8)), ("table_column_slice", (8, 2))]
)
def test_a_table_is_split_as_its_slice_mode_says(mode, shape):
    semi_auto()
    lookup = nn.EmbeddingLookup(8, 8, slice_mode=mode)
    rows = lookup(ms.Tensor([1, 7]))
    assert shards_of(lookup.embedding_table)[1] == shape
    assert_close(rows, lookup.embedding_table.asnumpy()[[1, 7]])
