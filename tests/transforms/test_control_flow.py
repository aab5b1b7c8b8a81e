"""Python control flow on Tensors in compiled code, compiled loops, and what happens when code cannot compile."""

import contextlib
import inspect

import jax
import numpy as np
import pytest
from support import assert_close, compilations, programs_of, random_tensor

import msjax as ms
from msjax import Parameter, Tensor, nn, ops
from msjax._backend.extend import primitive_names
from msjax._transforms.compile import capture


def primitives(function):
    (program,) = programs_of(function)
    return list(primitive_names(program.jaxpr))


class Gate(nn.Cell):
    def __init__(self):
        super().__init__()
        self.weight, self.opened = Parameter(3.0), Parameter(0.0, requires_grad=False)
        self.last = Tensor(0.0)

    def construct(self, x):
        if x > 0:
            self.opened += 1
            if x > 10:
                return x
            self.last = x
            return x * x * self.weight
        return -x * self.weight


def test_a_tensor_if_compiles_once_with_writes_and_gradients(graph_mode):
    gate = Gate()
    both = ms.value_and_grad(gate, 0, gate.weight)
    inputs = [Tensor(x) for x in (2.0, -1.0, 20.0)]
    results = list(map(both, inputs))
    with compilations() as seen:
        results += map(both, inputs[::-1])
    expected = [(12, (12, 4)), (3, (-3, 1)), (20, (1, 0))]
    assert_close(results, expected + expected[::-1])
    assert (gate.opened.item(), gate.last.item(), seen, len(programs_of(gate))) == (4, 2, [], 1)


def test_a_tensor_if_with_writes_under_vmap_and_grad(mode):
    def step(total, x):
        if x > 0:
            ops.assign_add(total, x)
            return x * total
        return x

    totals, x = Parameter([1.0, 1.0, 1.0]), Tensor([2.0, -3.0, 4.0])
    values, slopes = ms.value_and_grad(ms.vmap(step), 1)(totals, x)
    assert_close((values, slopes, totals), ([6, -3, 20], [3, 1, 5], [3, 1, 5]))


def test_a_tensor_if_under_pure_and_jax_jit():
    apply, params, state = ms.pure(Gate())
    out, state = jax.jit(apply)(params, state, np.float32(2))
    assert_close((out, state), (12, {"opened": 1, "last": 2}))


def test_boolean_operators_and_a_repeated_condition():
    def function(x, y):
        big = x > 1
        for _ in range(8):
            y = y + 1 if big else y - 1
        return y if big and not y < 0 else y * 0

    compiled = ms.jit(function)
    for pair in [(2.0, 1.0), (2.0, -20.0), (0.0, 5.0)]:
        assert_close(compiled(*map(Tensor, pair)), function(*map(Tensor, pair)))


def test_under_vmap_a_nested_jit_keeps_its_branches_to_itself():
    clipped = ms.jit(lambda x: x if x < 5 else x * 0)

    def function(x):
        for _ in range(6):  # 64 paths, were they all one function's
            x = clipped(x + 2)
        return x

    assert ms.jit(ms.vmap(function))(Tensor([0.0, 1.0])).tolist() == [0, 2]


def test_too_many_paths_run_eagerly():
    @ms.jit
    def signs(a, b, c, d, e):
        total = 1 if a else 0
        total += 2 if b else 0
        total += 4 if c else 0
        total += 8 if d else 0
        return a * 0 + total + (16 if e else 0)

    with pytest.warns(ms.CompileWarning, match="more than 16 paths"):
        found = [signs(*(Tensor(number >> bit & 1) for bit in range(5))).item() for number in range(20)]
    assert found == list(range(20))


def doubling(x):
    seen = [x]
    while seen[-1] < 100:  # marked
        seen.append(seen[-1] * 2)
    return seen[-1]


def masked(x):
    return x[None][x[None] > 0].sum()  # marked


def through_numpy(x):
    return x * float(np.sign(x.asnumpy()))  # marked


def test_paths_may_differ_in_shape_or_raise():
    @ms.jit(fullgraph=True)
    def uneven(x):
        if x < -5:
            raise ValueError(f"{x:.1f} is too low")
        return x if x > 0 else ops.stack([x, x])

    assert [uneven(Tensor(x)).tolist() for x in (1.0, -1.0, 2.0)] == [1, [-1, -1], 2]
    with pytest.raises(ValueError, match=r"-7\.0 is too low"):
        uneven(Tensor(-7.0))


@pytest.mark.parametrize("function", [doubling, masked, through_numpy])
def test_what_cannot_compile_runs_eagerly_after_one_warning(function):
    source, start = inspect.getsourcelines(function)
    line = start + next(index for index, text in enumerate(source) if "# marked" in text)
    calls = Parameter(0.0)

    def counted(x):
        ops.assign_add(calls, 1)
        return ms.value_and_grad(function)(x)

    compiled = ms.jit(counted)
    with pytest.warns(ms.CompileWarning, match=f"line {line}") as warned:
        results = [compiled(Tensor(x)) for x in (3.0, 0.7)]
    assert [(warning.filename, warning.lineno) for warning in warned] == [(__file__, line)]
    assert_close(results, [ms.value_and_grad(function)(Tensor(x)) for x in (3.0, 0.7)])
    assert calls.item() == 2


def test_a_while_that_cannot_compile_under_grad(mode, recwarn):
    assert_close(ms.value_and_grad(doubling)(Tensor(3.0)), (192, 64))
    assert len(recwarn) == (mode == ms.GRAPH_MODE)


def test_vmap_loops_over_what_it_cannot_map():
    with pytest.warns(ms.CompileWarning, match="one example at a time"):
        assert_close(ms.vmap(ms.value_and_grad(doubling))(Tensor([3.0, 6.0])), ([192, 192], [64, 32]))


def test_strictness_turns_the_warning_into_an_error(graph_mode):
    class Doubling(nn.Cell):
        construct = staticmethod(doubling)

    strict_cell = Doubling()
    strict_cell.set_jit_config(ms.JitConfig(jit_syntax_level="STRICT"))
    for strict in (ms.jit(fullgraph=True)(doubling), strict_cell):
        with pytest.raises(RuntimeError, match=r"strict.*`while`.*line \d+"):
            strict(Tensor(1.0))
    ms.set_context(jit_syntax_level=ms.STRICT)
    with pytest.raises(RuntimeError, match="strict"):
        Doubling()(Tensor(1.0))


def test_a_long_unrolled_loop_runs_eagerly(monkeypatch):
    monkeypatch.setattr(capture, "OPERATION_BUDGET", 20)
    with pytest.warns(ms.CompileWarning, match="more than 20 operations"):
        assert ms.jit(lambda x: sum([x] * 30))(Tensor(1.0)).item() == 30


def test_appending_to_a_list_of_a_cell_is_not_lost():
    cell = nn.Cell()
    cell.seen = []
    remember = ms.jit(lambda x: cell.seen.append(x * 2))
    with pytest.warns(ms.CompileWarning, match="Cell.seen"):
        remember(Tensor(1.0)), remember(Tensor(2.0))
    assert [tensor.item() for tensor in cell.seen] == [2, 4]


def test_print_happens_on_every_call_and_on_the_path_taken(capsys):
    @ms.jit
    def function(x):
        print("x is", x, f"or {x.sum():.2f}")
        if x.sum() > 0:
            ops.Print()(x.sum())
        return x

    function(Tensor([1.0, 2.0])), function(Tensor([-1.0, 0.5]))
    lines = ["x is [1. 2.] or 3.00", "Tensor(shape=[], dtype=Float32, value= 3)", "x is [-1.   0.5] or -0.50"]
    assert capsys.readouterr().out.splitlines() == lines


def test_frequent_recompiling_warns_once_and_names_the_argument():
    function = ms.jit(lambda weight, batch: weight * batch.sum(), fullgraph=True)
    with pytest.warns(
        ms.CompileWarning, match=r"argument 'batch' went from 'Float32\[8\]' to 'Float32\[9\]'"
    ) as warned:
        for size in range(13):
            function(Tensor(1.0), Tensor(np.ones(size, np.float32)))
    assert len(warned) == 1
    with compilations() as seen:
        function(Tensor(2.0), Tensor(np.ones(3, np.float32)))
    assert not seen


def test_mutable_numbers_compile_once_and_containers_have_gradients():
    scale, x = ms.jit(lambda x, n: x * n), Tensor(2.0)
    scale(x, ms.mutable(1))
    with compilations() as seen:
        assert scale(x, ms.mutable(5)).item() == 10
    assert not seen
    assert_close(ms.grad(lambda pair: pair[0] * pair[1] ** 2)(ms.mutable((x, Tensor(3.0)))), (9, 12))


def test_jit_on_methods_cells_and_jit_classes():
    @ms.jit_class
    class Tally:
        def __init__(self):
            self.total, self.step = Tensor(0.0), 1

        @ms.jit
        def add(self, x):
            self.total = self.total + x * self.step
            return self.total

    first, second, x = Tally(), Tally(), Tensor(1.0)
    first.add(x)
    first.step = 5
    assert [first.add(x).item(), second.add(x).item(), ms.jit(nn.ReLU())(-x).item()] == [6, 1, 0]


def test_set_inputs_with_unknown_sizes(mode):
    net = nn.Dense(2, 1)
    net.set_inputs(Tensor(shape=(None, 2), dtype=ms.float32))
    assert [net(ops.ones((size, 2))).shape for size in (1, 3)] == [(1, 1), (3, 1)]
    with pytest.raises(ValueError, match=r"\(-1, 2\).*\(2,\)") if mode == ms.GRAPH_MODE else contextlib.nullcontext():
        assert net(ops.ones(2)).shape == (1,)  # MindSpore checks only what it compiles


def test_while_loop_compiles_with_state():
    steps = Parameter(0)

    def halve(value):
        ops.assign_add(steps, 1)
        return value[0] / 2, value[1] + 1

    def function(x):
        return ops.WhileLoop()(lambda value: value[0] > 1, halve, (x, 0))

    compiled = ms.jit(function)
    assert_close([compiled(Tensor(8.0)), compiled(Tensor(0.5)), function(Tensor(4.0))], [(1, 3), (0.5, 0), (1, 2)])
    assert (steps.item(), "while" in primitives(function)) == (5, True)
    assert ms.grad(lambda x: compiled(x)[0])(Tensor(8.0)).item() == 1 / 8


def test_fori_loop_and_scan_compile_as_loops_and_differentiate():
    weight, xs = Parameter(0.5), random_tensor(40, 2)

    def function(xs):
        total = ops.ForiLoop()(0, 40, lambda i, total: total * weight + xs[i] * ops.rand(1), Tensor(0))
        state, ys = ops.Scan()(lambda h, x: (ops.tanh(h * weight + x), h), total, list(xs[:30]))
        return state + ys[7]

    expected = ms.value_and_grad(function, 0, weight)(xs)
    ms.set_seed(0)
    assert_close(ms.value_and_grad(ms.jit(function), 0, weight)(xs), expected)
    assert (primitives(function).count("scan"), primitives(function).count("tanh")) == (2, 1)


def test_fori_loop_with_a_traced_bound_or_a_python_index():
    layers = [ops.sin, ops.cos, ops.exp]
    x = Tensor(0.5)
    assert_close(ms.jit(lambda x: ops.ForiLoop()(0, 3, lambda i, v: layers[i](v), x))(x), np.exp(np.cos(np.sin(0.5))))
    assert ms.jit(lambda x, n: ops.ForiLoop()(1, n, lambda i, v: v + i, x))(x, Tensor(4)).item() == 6.5
