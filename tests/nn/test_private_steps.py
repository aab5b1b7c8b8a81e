"""The private steps of MindSpore's layers and loaders, from which libraries build variants of their own."""

import importlib

import numpy as np
import pytest
from support import assert_close, random_tensor, run_python

import msjax as ms
from msjax import mint, nn

steps, precision, loading = (
    importlib.import_module(f"msjax.{path}") for path in ("ops.function.nn_func", "train.amp", "train.serialization")
)


@pytest.mark.parametrize(
    ("k_is_v", "q_is_k", "used"), [(False, False, (0, 1, 2)), (True, False, (0, 1, 1)), (True, True, (0, 0, 0))]
)
def test_packed_and_separate_projections_agree_with_numpy(k_is_v, q_is_k, used):
    inputs, weight, bias = random_tensor(3, 2, 4), random_tensor(12, 4, seed=1), random_tensor(12, seed=2)
    parts = zip(inputs.asnumpy()[list(used)], np.split(weight.asnumpy(), 3), np.split(bias.asnumpy(), 3), strict=True)
    wanted = [x @ w.T + b for x, w, b in parts]
    assert_close(steps._in_projection_packed(*inputs, weight, bias, k_is_v, q_is_k), wanted)
    assert_close(steps._in_projection(*(inputs[i] for i in used), *weight.chunk(3), *bias.chunk(3)), wanted)


def test_the_checks_of_attention_name_what_is_wrong():
    assert (steps._check_qkv_shape(3, 3, 3), steps._check_qkv_shape(2, 2, 2)) == (True, False)
    steps._check_attn_mask_shape(2, (5, 8), (6, 8), 3, (4, 5, 6), 4)
    with pytest.raises(ValueError, match=r"attn_mask\.shape"):
        steps._check_attn_mask_shape(2, (5, 8), (6, 8), 3, (1, 5, 6), 4)
    with pytest.raises(ValueError, match="key_padding_mask"):
        steps._check_kpm_shape(3, 1)
    with pytest.raises(ValueError, match=r"value\.ndim"):
        steps._check_qkv_shape(3, 3, 2)


def test_masks_are_padded_and_scales_become_sizes():
    assert steps._inner_pad(ms.Tensor([[True]]), (0, 1)).tolist() == [[True, False]]
    x = random_tensor(1, 1, 3, 5)
    assert steps._interpolate_ext_scale_factor_convert_size(x, steps._interploate_ext_make_tuple(x, 1.5)) == (4, 7)


def test_a_subclass_can_rebuild_a_convolution_from_its_attributes():
    x, conv = random_tensor(1, 2, 5, 5), mint.nn.Conv2d(2, 3, 3, padding=(1, 2), padding_mode="reflect")
    padded = steps.pad_ext(x, conv._reversed_padding, mode=conv.padding_mode)
    assert_close(conv.conv2d(padded, conv.weight, conv.bias, conv.stride, (0, 0), conv.dilation, conv.groups), conv(x))
    up = mint.nn.ConvTranspose2d(2, 3, 3, stride=2, padding=1, output_padding=(0, 1))
    settings = (up.stride, up.padding, up.kernel_size, 2, up.dilation)
    assert (up._output_padding(x, None, *settings), up._output_padding(x, (10, 9), *settings)) == ((0, 1), (1, 0))
    with pytest.raises(ValueError, match="output_size"):
        up._output_padding(x, (11, 9), *settings)


def test_a_black_list_is_applied_in_place():
    net, seen = nn.SequentialCell(nn.Dense(4, 4), nn.GroupNorm(2, 4)), []
    net[1].register_forward_hook(lambda cell, inputs, output: seen.append(output.dtype))
    precision._auto_black_list(net, [*precision.AMP_BLACK_LIST, nn.GroupNorm], ms.float16)
    assert (net(random_tensor(2, 4)).dtype, seen) == (ms.float16, [ms.float32])


def test_the_steps_of_loading_find_a_prefix_and_refuse_a_shape():
    net, missing = nn.Dense(2, 1), ["weight", "bias"]
    loading._load_dismatch_prefix_params(net, {"outer.weight": ms.Tensor([[1.0, 2.0]], ms.float16)}, missing, False)
    assert (missing, net.weight.tolist(), net.weight.dtype) == (["bias"], [[1, 2]], ms.float32)
    with pytest.raises(RuntimeError, match="'bias' has shape"):
        loading._update_param(net.bias, ms.Tensor([1.0, 2.0]), False)


def test_a_child_process_computes_after_its_parent_has(tmp_path):
    (tmp_path / "main.py").write_text(
        "import msjax as ms\n"
        "import msjax.multiprocessing as multiprocessing\n"
        "def double(x): print(float(ms.Tensor(x) * 2), flush=True)\n"
        "if __name__ == '__main__':\n"
        "    double(1.0)\n"
        "    child = multiprocessing.Process(target=double, args=(2.0,))\n"
        "    child.start(); child.join()\n"
    )
    assert run_python(tmp_path / "main.py").stdout.split() == ["2.0", "4.0"]


def test_a_tensor_becomes_an_instance_of_a_subclass_without_its_constructor():
    class Mask(ms.Tensor):
        def __init__(self):
            raise AssertionError

    mask = ms.Tensor._make_subclass(Mask, ms.Tensor([1, 2]), require_grad=False)
    assert (type(mask), (mask + 1).tolist()) == (Mask, [2, 3])


@pytest.mark.parametrize(("kind", "name"), [(nn.RNNCell, "rnn_tanh"), (nn.GRUCell, "gru"), (nn.LSTMCell, "lstm")])
def test_a_recurrent_step_is_a_function_too(kind, name):
    cell, x, h = kind(2, 3), ms.ops.randn(4, 2), ms.ops.randn(4, 3)
    state = (h, -h) if name == "lstm" else h
    found = getattr(nn.layer.rnn_cells, f"_{name}_cell")(x, state, *cell.get_parameters())
    np.testing.assert_array_equal(np.array(found), np.array(cell(x, state)))
