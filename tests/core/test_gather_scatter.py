"""What gathering and scattering do where MindSpore is no guide: in compiled code, and in BFloat16."""

import jax
import numpy as np
import pytest

import msjax as ms
from msjax import Tensor, ops


@pytest.mark.parametrize(
    "read",
    [
        lambda x, i: ops.gather(x, i, 0),
        lambda x, i: ops.gather_elements(x, 0, i),
        lambda x, i: ops.gather_nd(x, i[:, None]),
        lambda x, i: x.take(i, mode="raise"),
    ],
)
def test_a_read_out_of_range_raises_or_under_jax_gives_nan(read):
    x, indices = Tensor([1.0, 2.0, 3.0]), Tensor([1, 3, -4])
    for variant in (read, ms.jit(read)):
        with pytest.raises(RuntimeError, match=r"must be .*3"):
            variant(x, indices).asnumpy()
    np.testing.assert_array_equal(jax.jit(read)(x, indices).asnumpy(), [2, np.nan, np.nan])


@pytest.mark.parametrize(
    "write",
    [
        lambda x, i, u: ops.scatter(x, 0, i, u),
        lambda x, i, u: ops.tensor_scatter_mul(x, i[:, None], u),
        lambda x, i, u: ops.scatter_update(x.copy(), i, u),
        lambda x, i, u: x.index_put([i], u),
    ],
)
def test_a_write_out_of_range_raises_or_under_jax_is_dropped(write):
    inputs = ops.ones(3), Tensor([1, 3, -4]), Tensor([7.0, 8.0, 9.0])
    for variant in (write, ms.jit(write)):
        with pytest.raises(RuntimeError, match=r"must be .*3"):
            variant(*inputs).asnumpy()
    assert jax.jit(write)(*inputs).tolist() == [1, 7, 1]


def test_a_compiled_scatter_writes_to_its_parameter_on_every_call():
    counts = ms.Parameter(ops.zeros(3, ms.int32))
    count = ms.jit(lambda indices: ops.ScatterAdd()(counts, indices, ops.ones_like(indices)))
    count(Tensor([0, 2, 2]))
    count(Tensor([2, 1, 1]))
    assert counts.tolist() == [1, 2, 3]


def test_a_failed_scatter_leaves_its_target_alone():
    target = Tensor([1, 2])
    with pytest.raises(TypeError, match="do not fit"):
        ops.scatter_add(target, Tensor([0]), Tensor([0.5]))
    assert target.tolist() == [1, 2]


def test_counts_that_are_tensors_compile_given_the_output_size():
    repeat = ms.jit(lambda x, counts: x.repeat_interleave(counts, output_size=3))
    assert repeat(Tensor([4, 5]), Tensor([1, 2])).tolist() == [4, 5, 5]


def test_bfloat16_segments_add_up_in_float32():
    total = ops.unsorted_segment_sum(ops.ones(512, ms.bfloat16), ops.zeros(512, ms.uint8), 1)
    assert (total.dtype, total.item()) == (ms.bfloat16, 512)


def test_narrow_indices_reach_a_long_axis():
    x, indices = ops.arange(300), Tensor([-1, 100], ms.int8)
    assert ops.gather(x, indices, 0).tolist() == ops.gather_elements(x, 0, indices).tolist() == [299, 100]
    assert x[indices].tolist() == [299, 100]
    assert ops.gather_nd(x, indices[1:]).item() == 100
    assert ops.index_fill(x, 0, indices, 0).sum().item() == sum(range(300)) - 399
    assert ops.tensor_scatter_update(x, indices[1:], Tensor(7))[100].item() == 7
