"""Operators that users define."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from support import assert_close, is_on_cpu

import msjax as ms
from msjax import Tensor, ops
from msjax.ops import CustomRegOp, DataType, TBERegOp


def first(x, _):
    return x


def product(**options):
    return ops.Custom(np.multiply, first, first, **options)


def test_custom_runs_and_differentiates(mode):
    multiply = product(bprop=lambda x, y, out, dout: (dout * y * 10, dout * out))
    x, y = Tensor([1.0, 2.0]), Tensor([3.0, 4.0])
    value, gradients = ms.value_and_grad(lambda x, y: multiply(x * 2, y), (0, 1))(x, y)
    assert_close([value, *gradients], [np.array([6, 16]), np.array([60, 80]), np.array([6, 16])])
    assert_close(ms.vmap(multiply, (0, None))(ops.stack([x, y]), y), [[3, 8], [9, 16]])
    with pytest.raises(RuntimeError, match="bprop"):
        ms.grad(lambda x: product()(x, y))(x)


def test_compiled_custom_keeps_64_bits_and_gives_several_results():
    step = ops.Custom(lambda n, x: (n + 1, x * 2, n > 0), [(1,), (), (1,)], (ms.int64, ms.float64, ms.bool_))
    n, x, flag = ms.jit(lambda n, x: step(n, x))(Tensor([2**40]), Tensor(1 + 1e-12, ms.float64))
    assert (n.tolist(), x.item(), flag.tolist()) == ([2**40 + 1], 2 + 2e-12, [True])


def test_custom_without_results_runs_on_every_call():
    seen = []
    note = ops.Custom(lambda x: seen.append(x.item()))
    run = ms.jit(lambda x: (note(x), x)[1])
    run(Tensor(1)), run(Tensor(2)), note(Tensor(3))
    assert seen == [1, 2, 3]


def test_custom_names_faults():
    with pytest.raises(NotImplementedError, match=r"'func_type'.*'aot'"):
        ops.Custom(np.add, first, first, "akg")
    with pytest.raises(ValueError, match=r"fill \[\(3,\)\]"):
        ops.Custom(np.exp, (3,), ms.float32)(Tensor([1.0]))
    with pytest.raises(ValueError, match="each of the 1 inputs"):
        CustomRegOp().input(0, "x").dtype_format(DataType.F32_Default, DataType.F32_Default)
    with pytest.raises(AttributeError, match="F31_Default"):
        _ = DataType.F31_Default


@pytest.mark.parametrize("builder", [CustomRegOp, TBERegOp])
def test_descriptions_restrict_dtypes(builder):
    info = builder("Twice").input(0, "x").output(0, "y").dtype_format(DataType.F32_5HD, DataType.F32_None).get_op_info()
    assert info["dtype_format"] == [(("float32", "NC1HWC0"), ("float32", ""))]
    twice = ops.Custom(ops.op_info_register(json.dumps(info))(lambda x: x * 2), (1,), ms.float32)
    assert twice(Tensor([2.0])).tolist() == [4]
    with pytest.raises(TypeError, match=r"reg_info.*int64"):
        twice(Tensor([2]))


def test_a_primitive_that_infers_its_value():
    class Length(ops.PrimitiveWithCheck):
        @ops.prim_attr_register
        def __init__(self, axis=0):
            self.init_prim_io_names(["x"], ["y"])

        def check_shape(self, shape):
            if not shape:
                raise ValueError("no axis")

        def infer_value(self, x):
            return x.shape[self.axis] or None

    assert Length(1)(Tensor([[1, 2]])) == 2
    with pytest.raises(ValueError, match="no axis"):
        Length()(Tensor(1))
    with pytest.raises(NotImplementedError, match="'Length' has no kernel"):
        Length()(Tensor([]))


def test_a_primitive_without_a_kernel_runs_its_registered_implementation():
    class Scaled(ops.Primitive):
        def __init__(self, factor):
            self.factor = factor

    ops.vm_impl_registry.register(Scaled)(lambda primitive: lambda x: x * primitive.factor)
    assert Scaled(3)(Tensor(2)).item() == 6


def test_the_innermost_dispatch_mode_replaces_eager_operations():
    class Doubling(ms.MsDispatchMode):
        def __ms_dispatch__(self, func, args, kwargs=None):
            return func(*args) * 2 if func.name == "Add" else func(*args)

    x, compiled = Tensor(1.0), ms.jit(lambda x: x + x)
    with Doubling():
        with ms.MsDispatchMode():
            assert x + x == 2
        assert ((x + x).item(), (x * x).item(), compiled(x).item()) == (4, 1, 2)
    assert ms.grad(Doubling()(lambda x: x + x))(x) == 4
    assert x + x == 2


SCALED = """
#include <stdint.h>
#include <string.h>
int Scaled(int count, void **buffers, int *ranks, int64_t **shapes, const char **dtypes, void *stream, void *extra) {
    if (count != 3 || ranks[1] != 0 || strcmp(dtypes[0], "float32")) return 2;
    for (int i = 0; i < shapes[2][0] * shapes[2][1]; i++)
        ((float *)buffers[2])[i] = ((float *)buffers[0])[i] * *(int64_t *)buffers[1];
    return 0;
}
"""


@pytest.mark.skipif(not (is_on_cpu() and shutil.which("cc")), reason="it needs a C compiler, and no GPU in use")
def test_a_library_for_the_cpu_runs_eagerly_and_compiled(tmp_path):
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "k.so"], input=SCALED, text=True, check=True)
    scaled = ops.Custom(f"{tmp_path}/k.so:Scaled", first, first, "aot", lambda x, n, _, dy: (scaled(dy, n), n))
    x = Tensor([[1.0, 2.0], [3.0, 4.0]]).T
    assert scaled(x, Tensor(2)).tolist() == [[2, 6], [4, 8]]
    assert ms.jit(ms.grad(lambda x: (scaled(x, Tensor(3)) ** 2).sum()))(x).tolist() == [[18, 54], [36, 72]]
    with pytest.raises(RuntimeError, match="the error 2"):
        scaled(x.half(), Tensor(2))
    for_ascend = ops.Custom("aclnnAdd", first, first, "aot")
    with pytest.raises(NotImplementedError, match="aclnnAdd"):
        for_ascend(x, x)
