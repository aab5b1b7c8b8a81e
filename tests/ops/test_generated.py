"""`ops.auto_generate`, `Morph` and `MoveTo`."""

import numpy as np
import pytest
from slopes import assert_gradient, draw
from support import assert_close

import msjax as ms
from msjax import mint, ops
from msjax._compat import catalogue
from msjax._compat.ops import generated
from msjax.ops import auto_generate

X = draw(2, 4)


def test_every_row_has_a_name_of_mindspores():
    modules = ("ops.auto_generate", *(f"ops.function.{family}_func" for family in ("array", "math", "nn", "random")))
    for name in generated._ROWS:
        assert any(catalogue.entry_of(module, name) for module in modules), name
        assert callable(getattr(generated, name))


def test_primitives_instances_and_functions_take_arguments_by_position_and_by_name():
    x = ms.tensor(X)
    assert isinstance(auto_generate.add_ext_op, auto_generate.AddExt)
    assert isinstance(auto_generate.gen_ops_prim.mul_op, ops.Mul)
    sums = (
        auto_generate.AddExt()(x, x, 2),
        auto_generate.add_ext_op(x, other=x, alpha=2),
        auto_generate.add_ext(x, x, 2),
    )
    assert_close(sums, [3 * X] * 3)
    assert auto_generate.SumExt().add_prim_attr("hint", True)(x, 1, True, ms.float16).dtype == ms.float16
    assert_close(ops.function.array_func.split_ext(x, [1, 3], 1), np.split(X, [1], 1))
    assert_close(auto_generate.SliceExt()(x, -1, 1, 9, 2), X[:, 1::2])
    assert auto_generate.OneHotExt(0)(ms.tensor([1, 0, 1]), -1, ms.tensor(5), ms.tensor(0)).tolist() == [
        [0, 5, 0],
        [5, 0, 5],
    ]
    assert_gradient(auto_generate.Swiglu(), lambda x: x[:, :2] / (1 + np.exp(-x[:, :2])) * x[:, 2:], X)
    auto_generate.InplaceSubExt()(input=x, other=ms.tensor(X), alpha=3)
    assert_close(x, -2 * X)


def test_a_seed_and_an_offset_decide_a_draw():
    generator, ones = ms.Generator(), mint.ones(256)
    first, second = generator._step(ms.tensor(1)), generator._step(ms.tensor(1))
    once, again, other = (
        auto_generate.DropoutExt()(ones, 0.75, *seeds)[0].tolist() for seeds in (first, first, second)
    )
    assert once == again != other
    assert set(once) == {0, 4}
    assert 40 < once.count(4) < 90


def test_adamw_counts_the_step_itself():
    w, m, v = (ms.Parameter(x) for x in (X, 0.5 * X, X**2))
    auto_generate.AdamW()(w, m, v, v, ms.tensor(2 * X), ms.tensor([2]), 0.1, 0.9, 0.99, 0.2, 0.01)
    mean, square = 0.65 * X, 1.03 * X**2
    assert_close(
        [w, m, v], [0.98 * X - 0.1 * mean / (1 - 0.9**3) / (np.sqrt(square / (1 - 0.99**3)) + 0.01), mean, square]
    )


def test_morph_runs_its_function_and_its_bprop():
    assert_gradient(ops.Morph(lambda x, y: x * y, None, None), np.multiply, X, X + 1)
    morph = ops.Morph(lambda x, n: x * n, None, None, lambda x, n, out, dout: (dout * out, None))
    assert_close(ms.grad(lambda x: morph(x, 3).sum())(ms.tensor(X)), 3 * X)


def test_move_to_copies_and_passes_gradients():
    assert_gradient(lambda x: ops.MoveTo()(x, "CPU", True), np.copy, X)
    x = ms.tensor(X)
    ops.move_to(x).zero_()
    assert_close(x, X)
    with pytest.raises(ValueError, match="'to'"):
        ops.move_to(x, "disk")


def test_the_private_checks_and_hints_that_mindformers_calls():
    from msjax._c_expression.typing import BFloat, Float
    from msjax.ops.primitive import _primexpr

    from msjax._checkparam import check_subclass

    assert isinstance(ms.bfloat16, BFloat)
    assert not isinstance(ms.bfloat16, Float)
    assert _primexpr(lambda size: size + 1)(2) == 3
    check_subclass("x", ms.dtype.get_py_obj_dtype(mint.ones(1)), ms.dtype.tensor_type, "Net")
    with pytest.raises(TypeError, match="dtype"):
        check_subclass("dtype", ms.bool_, ms.dtype.number_type, "Net")
    with ms.DeviceCtx("meta"):
        assert mint.ones(1).tolist() == [1]
    with pytest.raises(ValueError, match="name"):
        ms.DeviceCtx("disk")
