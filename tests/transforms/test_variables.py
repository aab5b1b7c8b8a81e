"""Arguments that are not plain floating-point Tensors: integers, `mutable` numbers and unknown shapes."""

import enum

import pytest

import msjax as ms
from msjax import Parameter, Tensor, nn, ops

OFFSET = Tensor([1.0, 2.0])


def branching(x, n):
    while x < 50:
        x = x * n
    return x * 2 if n > 2 else ops.stop_gradient(x) + n


@pytest.mark.parametrize("wrap", [ms.jit, lambda f: f], ids=["compiled", "plain"])
def test_integer_gradients_pass_through_branches_and_loops(mode, wrap):
    gradient = ms.grad(wrap(branching), (0, 1))
    assert [each.item() for each in gradient(Tensor(2), Tensor(3))] == [2 * 27, 2 * 2 * 3 * 9]
    assert [each.item() for each in gradient(Tensor(20), Tensor(2))] == [0, 1]


def test_integer_gradients_are_exact_beyond_float32_and_pass_through_scans():
    assert ms.grad(ops.square)(Tensor(2**29 + 1, ms.int32)).item() == 2**30 + 2
    product = ms.jit(lambda xs: ops.Scan()(lambda total, x: (total * x, total), Tensor(1), xs, unroll=False)[0])
    assert ms.grad(product)(Tensor([2, 3, 5])).tolist() == [15, 10, 6]


def test_integer_weights_and_bprops_have_gradients(mode):
    class Net(nn.Cell):
        def construct(self, x):
            return x + 1

        def bprop(self, x, out, dout):
            return (ops.stack([dout * 7, dout]),)  # as if `x` had been broadcast

    weight, net = Parameter(Tensor([1, 2])), Net()
    assert ms.grad(lambda x: net(x * weight), None, weight)(Tensor([3, 4])).tolist() == [24, 32]


def test_a_compiled_function_prints_once_under_an_integer_gradient(capsys):
    @ms.jit
    def loud(x):
        print(x)
        return x * x

    assert ms.grad(loud)(Tensor(3)).item() == 6
    assert capsys.readouterr().out == "3\n"


def test_mutable_numbers_stay_numbers(mode):
    def scaled(x, factor, count):
        assert isinstance(factor, float)
        return x * (factor * 2) + count

    x, arguments = Tensor([1.0, 2.0], ms.float16), (ms.mutable(1.5), ms.mutable(4))
    result = ms.jit(scaled)(x, *arguments)
    assert (result.dtype, result.tolist()) == (ms.float16, [7, 10])
    _, by_factor, by_count = ms.grad(scaled, (0, 1, 2))(x, *arguments)
    assert (type(by_factor), by_factor, by_count) == (float, 6, 2)


def test_subclasses_of_numbers_are_operands():
    assert (Tensor([6]) & enum.IntEnum("Bit", "ONE TWO").TWO).tolist() == [2]


def test_the_strict_level_allows_shapes_that_depend_on_values():
    ms.set_context(jit_syntax_level=ms.STRICT)
    x = Tensor([[0.0, 3.0]])
    for _ in range(2):
        with pytest.warns(ms.CompileWarning):
            assert ms.jit(lambda x, size: ops.zeros(size) + ops.nonzero(x))(x, Tensor([1, 2])).tolist() == [[0, 1]]
    with pytest.raises(RuntimeError, match="strict"):
        ms.jit(lambda x: x.sum().item())(x)
    with pytest.raises(RuntimeError, match="strict"):
        ms.jit(lambda x: ops.nonzero(x), fullgraph=True)(x)


def test_inputs_of_unknown_rank_and_symbols_are_checked():
    ms.set_context(mode=ms.GRAPH_MODE)
    net, even = nn.ReLU(), ms.Symbol(divisor=2, unique=True)
    net.set_inputs(Tensor(shape=None, dtype=ms.float32))
    assert [net(ops.ones(shape)).shape for shape in ((2,), (1, 3, 2))] == [(2,), (1, 3, 2)]
    net.set_inputs(Tensor(shape=(even, even), dtype=ms.float32))
    assert net(ops.ones((4, 4))).shape == (4, 4)
    for shape in ((3, 3), (2, 4)):
        with pytest.raises(ValueError, match="divisor=2"):
            net(ops.ones(shape))


def test_a_graph_may_update_a_global_as_if_it_were_local():
    @ms.jit
    def shifted(x):
        OFFSET += x  # noqa: F823
        return OFFSET

    assert [shifted(Tensor(1.0)).tolist() for _ in range(2)] == [[2, 3]] * 2


def test_an_unchecked_constexpr_tells_graph_code():
    is_compiled = ms.constexpr(lambda value: value is None, check=False)
    assert (is_compiled(Tensor(1)), ms.jit(lambda x: is_compiled(x))(Tensor(1))) == (False, True)


def test_saved_tensors_pass_through_their_hooks(mode):
    def square(x):
        with ms.saved_tensors_hooks(lambda saved: ("half", saved.half()), lambda packed: packed[1]):
            return x * x

    assert ms.grad(square)(Tensor([1.0001, 3.0])).tolist() == [2, 6]


def test_assert_prints_and_raises(capsys):
    x = Tensor([1, 2, 3])
    assert ops.Assert(2)(x.sum() > 0, [x]).tolist() == [0]
    with pytest.raises(RuntimeError, match="assert failed"):
        ops.Assert(2)(x.sum() < 0, [x])
    assert capsys.readouterr().out.endswith("input data: [1 2]\n")
