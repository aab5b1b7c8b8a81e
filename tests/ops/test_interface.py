"""What recorded cases cannot show of `ops`: its paths, messages, containers and primitives' settings."""

import pytest

import msjax as ms
from msjax import Tensor, mint, ops


def test_deep_paths():
    from msjax.numpy.utils import _expand, _to_tensor
    from msjax.numpy.utils_const import _check_axis_valid
    from msjax.ops._primitive_cache import _get_cache_prim
    from msjax.ops.operations import _inner_ops as inner

    from msjax.ops.op_info_register import op_info_register

    x = _expand(_to_tensor([1.0, 2.0]), 2, -1)
    assert op_info_register is ops.op_info_register
    assert ops.P.identity()(x) is ops.identity(x) is inner.SameTypeShape()(x, x)
    assert ops.composite.matmul(x.T, x, ms.int32).tolist() == [[5]]
    assert _get_cache_prim(inner.SequenceMask)()(Tensor([1]), 2).tolist() == [[True, False]]
    assert _check_axis_valid((-1, 0), 3) == (2, 0)
    with pytest.raises(ValueError, match=r"'y' must be of the shape \(2, 1\)"):
        inner.SameTypeShape()(x, x.T)


def test_a_changed_setting_remakes_a_spatial_primitive():
    x = ops.ones((1, 1, 2, 4))
    convolve = ops.Conv2D(1, 1, pad_mode="pad", pad=(1, 0, 2, 0)).add_prim_attr("stride", 2)
    assert (convolve.pad, convolve(x, x[..., :1, :1]).shape) == ((1, 0, 2, 0), (1, 1, 2, 3))
    assert ops.MaxPool(1, 2).add_prim_attr("data_format", "NHWC")(x).shape == (1, 1, 1, 4)


def test_clipping_a_list_by_its_global_norm_gives_a_tuple():
    assert type(ops.clip_by_global_norm([ops.ones(2)])) is tuple


def test_an_assigned_number_keeps_its_precision():
    assert ops.assign(ms.Parameter(ops.zeros(2, ms.float64)), 0.1).tolist() == [0.1, 0.1]


def test_names_that_mindspore_runs_only_when_compiled():
    assert (ops.scalar_ne(1, 2), ops.scalar_ne(2, 2.0)) == (True, False)
    pairs = [(False, False), (False, True), (True, True)]
    found = [(ops.bool_and(a, b), ops.bool_or(a, b), ops.bool_eq(a, b), ops.bool_not(a)) for a, b in pairs]
    assert found == [(False, False, True, True), (False, True, False, True), (True, True, True, False)]


@pytest.mark.parametrize(
    ("bad", "kind", "message"),
    [
        (lambda x: ops.arange("3"), TypeError, "'arange', 'end' must be .* but got '3'"),
        (lambda x: ops.tril(x), ValueError, "'tril', 'input' must be at least a 2-d Tensor"),
        (lambda x: ops.masked_select(x, [True] * 3), ValueError, r"'masked_select', 'mask' .* with \(2,\)"),
        (lambda x: ops.unsorted_segment_sum(x, Tensor([0, 5]), 2), RuntimeError, "below 'num_segments', 2, but got 5"),
        (lambda x: x.sub(x, y=x), TypeError, "'sub', 'other' must be given exactly once"),
        (lambda x: x.unsqueeze(dim=0, axis=0), TypeError, "'unsqueeze', 'dim' must be given only once"),
        (lambda x: x.reshape(-1, shape=(-1,)), TypeError, "'reshape', 'shape' must be given only once"),
        (lambda x: x.sum(0, 1), TypeError, "'sum', 'keepdim' must be a bool, but got 1"),
        (lambda x: ops.csr_abs(x), TypeError, "'csr_abs', 'x' must be a CSRTensor"),
    ],
)
def test_errors_name_the_operation_and_the_argument(bad, kind, message):
    with pytest.raises(kind, match=message):
        bad(ops.ones(2))


def test_mints_losses_refuse_a_negative_label():
    with pytest.raises(ValueError, match=r"in \[0, 2\), but got -1"):
        mint.nn.CrossEntropyLoss()(ops.ones((1, 2)), Tensor([-1]))
