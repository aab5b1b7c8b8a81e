"""`parallel._transformer`. The expected values are MindSpore 2.0.0's, since 2.10 lacks the module."""

import numpy as np
import pytest
from msjax.nn.layer.flash_attention import FlashAttention
from msjax.parallel._transformer import layers, moe, op_parallel_config, transformer

import msjax as ms
from msjax import Tensor, log, nn
from msjax._checkparam import check_positive_int


def waves(*shape, phase=0):
    return Tensor(np.sin(phase + 1.7 * np.arange(np.prod(shape))).reshape(shape), ms.float32)


def with_waves(net):
    for name, weight in net.parameters_and_names():
        weight.set_data(waves(*weight.shape, phase=sum(name.encode())))
    return net


def test_attention():
    net = with_waves(transformer.MultiHeadAttention(1, 2, 3, 4, 2, compute_dtype=ms.float32))
    memory, mask = waves(1, 3, 4, phase=1), Tensor([[[1.0, 1, 0], [0, 1, 1]]])
    output, (key, value) = net(waves(2, 4), memory, memory, mask)
    np.testing.assert_allclose(
        output.asnumpy(),
        [[-2.464848, 3.327577, 1.607368, -3.741779], [-0.371936, 3.495158, -0.528728, -3.358911]],
        atol=1e-5,
    )
    assert (key.shape, value.shape) == ((1, 2, 2, 3), (1, 2, 3, 2))


def test_feed_forward_and_layer_norm():
    output = with_waves(transformer.FeedForward(2, 3, 0.1, "relu"))(waves(1, 2, 2))
    assert output.dtype == ms.float16
    np.testing.assert_allclose(output.asnumpy(), [[[1.3936, 1.668], [0.7368, 0.9209]]], atol=2e-3)
    normalized = with_waves(layers._LayerNorm((3,)))(waves(1, 3))
    np.testing.assert_allclose(normalized.asnumpy(), [[-0.336115, 0.54532, 0.686303]], atol=1e-5)


def test_a_stack_recomputes_its_blocks_if_asked():
    asked = []

    class Block(nn.Cell):
        def recompute(self):
            asked.append(choice)

    wanted = transformer.TransformerRecomputeConfig(True)
    for choice in (False, True, transformer.TransformerRecomputeConfig(), wanted):
        transformer._get_lambda_func()(Block(), 0, 0, transformer.TransformerOpParallelConfig(recompute=choice), 1)
    assert asked == [True, wanted]


def test_checks():
    @layers._args_type_validator_check(size=check_positive_int, act=layers._valid_type_checks([str], "Block"))
    def build(size, act=None):
        return size

    assert build(2) == 2
    assert layers._LayerInputCheck.check_shape_equal((2, 3), "x", "Block", [[6], [2, 3]])
    for kind, name, fault in [
        (ValueError, "size", lambda: build(0)),
        (TypeError, "act", lambda: build(1, act=2)),
        (ValueError, "x", lambda: layers._LayerInputCheck.check_shape_equal((2, 3), "x", "Block", [3, 2])),
        (TypeError, "past", lambda: layers._check_past_none_input_none(False, "past", "Block", None, True, False)),
        (ValueError, "data_parallel", lambda: op_parallel_config.OpParallelConfig(0)),
        (ValueError, "pipeline_stage", lambda: transformer.TransformerOpParallelConfig(pipeline_stage=0)),
        (NotImplementedError, "use_past", lambda: transformer.MultiHeadAttention(1, 2, 2, 4, 2, use_past=True)),
        (NotImplementedError, "MoE", moe.MoE),
        (NotImplementedError, "FlashAttention", FlashAttention),
    ]:
        with pytest.raises(kind, match=name):
            fault()


@pytest.mark.parametrize("no_warning", [False, True])
def test_an_action_warns_only_once(no_warning, caplog):
    def act(number):
        log.warning(f"inside {number}")

    key = f"test {no_warning}"
    for number in range(2):
        log._LogActionOnce(log, key, no_warning)(act)(number)
    log.warning("after")
    assert caplog.messages == ["inside 0"] * (not no_warning) + ["after"]
