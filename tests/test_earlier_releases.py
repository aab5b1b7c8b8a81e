"""Calls and names of MindSpore 1.10 to 2.7."""

import functools
import inspect
import pickle

import numpy as np
import pytest

import msjax as ms
from msjax import nn, ops
from msjax._compat import old_numpy
from msjax._compat.earlier.keywords import RENAMED

M = np.array([[1, -2, 3], [0.5, 4, -1]], np.float32)
CUBE = np.arange(12, dtype=np.float32).reshape(2, 2, 3)
SQUARE = M[:, :2]
RAMP = np.array([[[[0, 4]]]], np.float32)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ops.transpose(cube, input_perm=(2, 0, 1))", CUBE.transpose(2, 0, 1)),
        ("ops.functional.tile(input_x=m, multiples=(2, 1))", np.tile(M, (2, 1))),
        ("ops.select(cond=m > 0, x=m, y=-m)", np.abs(M)),
        ("ops.cdist(x=m, y=m[:1])", np.linalg.norm(M - M[0], axis=1, keepdims=True)),
        ("ops.Roll(shift=1, axis=1)(m)", np.roll(M, 1, 1)),
        ("nn.HShrink(2)(input_x=m)", np.where(np.abs(M) > 2, M, 0)),
        ("m.narrow(axis=1, start=1, length=2)", M[:, 1:]),
        ("ms.jit(fn=lambda x: x + 1)(m)", M + 1),
        ("cube.repeat(2, 0)", CUBE.repeat(2, 0)),
        ("m.repeat(2, -1)", M.repeat(2, -1)),
        ("m.repeat([1, 2], 0)", M.repeat([1, 2], 0)),
        ("m.repeat(2)", M.repeat(2)),
        ("m.repeat(2, 1)", np.tile(M, (2, 1))),  # these two have a meaning today, which wins
        ("m.repeat(2, 0)", np.tile(M, (2, 0))),
        ("ms.Tensor([m.item(4), m.item((1, 2))])", [4, -1]),
        ("m[:1].expand(size=ms.Tensor([2, 3]))", M[[0, 0]]),
        ("square[None].baddbmm(square[None], square[None], 2, 3)[0]", 2 * SQUARE + 3 * SQUARE @ SQUARE),
        ("m.bernoulli(1.0)", np.ones_like(M)),
        ("ops.split(m, 1, output_num=3)[2]", M[:, 2:]),
        ("m.norm(axis=1, p=1, keep_dims=True)", np.abs(M).sum(1, keepdims=True)),
        ("ops.pad(m, ((1, 0), (0, 2)))", np.pad(M, ((1, 0), (0, 2)))),
        ("ops.interpolate(ramp, None, None, (1, 3), 'align_corners', 'bilinear')", [[[[0, 2, 4]]]]),
        ("ops.interpolate(ramp[0], scales=(1, 1, 2), coordinate_transformation_mode='half_pixel')", [[[0, 1, 3, 4]]]),
        ("ops.conv2d(ramp, ramp, 'same')", [[[[16, 0]]]]),
        ("ops.avg_pool2d(ramp, (1, 2), strides=1, pad_mode='same')", [[[[2, 4]]]]),
        ("nn.MaxPool2d((1, 2), 1, 'valid', 'NCHW')(ramp)", [[[[4]]]]),
        ("ops.matrix_diag_part(m)", np.diag(M)),
        ("m.fills(2)", np.full_like(M, 2)),
        ("ops.matrix_determinant(square)", 5),
        ("ops.functional.reduce_prod(m, 1)", M.prod(1)),
        ("ops.operations.MatrixPower(2)(square[None])[0]", SQUARE @ SQUARE),
        ("ops.IFFT3D()(ops.FFT3D()(cube[..., :2])) / 8", CUBE[..., :2]),
        ("nn.Jvp(ops.square)(m, m)[1]", 2 * M * M),
        ("nn.Vjp(ops.mul)(m, 2 * m, m)[1][0]", 2 * M * M),
    ],
)
def test_old_calls(line, expected):
    tensors = {"m": M, "cube": CUBE, "square": SQUARE, "ramp": RAMP}
    result = eval(line, {"ms": ms, "ops": ops, "nn": nn, **{name: ms.Tensor(x) for name, x in tensors.items()}})
    assert result.shape == np.shape(expected)
    np.testing.assert_allclose(result.asnumpy(), expected, rtol=1e-6, atol=1e-6)


def test_each_old_keyword_is_free_and_leads_to_a_current_one():
    for row, renamed in RENAMED.items():
        parameters = inspect.signature(functools.reduce(getattr, row.split("."), ms)).parameters
        assert parameters.keys() >= set(renamed.values()) and parameters.keys().isdisjoint(renamed), row


def test_both_names_of_one_argument_are_refused():
    with pytest.raises(TypeError, match="'input_perm' is the former name of 'dims'"):
        ops.transpose(ms.Tensor(M), input_perm=(1, 0), dims=(0, 1))


def test_a_function_stays_one_object():
    assert pickle.loads(pickle.dumps(ops.transpose)) is ops.transpose is ops.function.array_func.transpose


def test_aliases_of_numpy_1(monkeypatch):
    monkeypatch.setitem(vars(np), "__getattr__", vars(np)["__getattr__"])
    old_numpy.restore_aliases.__wrapped__()
    assert np.zeros(1, np.int).dtype == np.int64 and np.float_ is np.float64 and np.Inf == np.inf
    assert not hasattr(np, "no_such_name")
