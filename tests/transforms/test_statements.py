"""`if`, `while` and `for` on Tensors, compiled as branches and loops, and the statements that stay with Python."""

import dataclasses
import importlib.util
import itertools
import json
import logging
import random

import jax
import numpy as np
import pytest
from support import assert_close, compilations, programs_of

import msjax as ms
from msjax import Parameter, Tensor, amp, nn, ops
from msjax._backend.extend import primitive_names
from msjax._core.scope import graph_code
from msjax._transforms.compile import loops
from msjax.dataset import NumpySlicesDataset


def control_flow_of(holder):
    (program,) = programs_of(holder)
    assert not program.conditions
    return [name for name in primitive_names(program.jaxpr) if name in ("cond", "while")]


def check(function, *inputs):
    """One program gives what Python gives, for each of the inputs."""
    compiled = ms.jit(function, fullgraph=True)
    for arguments in inputs:
        arguments = arguments if isinstance(arguments, tuple) else (arguments,)
        ours, pythons = [*map(Tensor, arguments)], [*map(Tensor, arguments)]
        with graph_code():
            expected = function(*pythons)
        assert repr((compiled(*ours), ours)) == repr((expected, pythons))
    return control_flow_of(function)


def doubling(x):
    while x < 100:
        x = x * 2
    return x


def test_a_while_is_one_program_for_every_length(mode):
    class Doubling(nn.Cell):
        def construct(self, x):
            return doubling(x)

    net, code = nn.SequentialCell(Doubling()), doubling.__code__
    compiled = net if mode == ms.GRAPH_MODE else ms.jit(net)
    inputs = [Tensor(x) for x in (3.0, 1e-20, 500.0)]
    compiled(inputs[0])
    with compilations() as seen:
        results = list(map(compiled, inputs))
    assert (seen, control_flow_of(net), doubling.__code__) == ([], ["while"], code)
    assert_close(results, list(map(doubling, inputs)))


def test_counters_promote_and_come_back_as_pythons_numbers():
    def function(x, n):
        i, rate, half = 0, 0.1, x.astype(ms.float16)
        while i < n:
            half, n, rate = half * i + 1, n - i // 2, rate * 1.1
            i += 1
        return half, n, i, rate, i / 2, i > 2, isinstance(i, int), Tensor(i), Tensor(rate), x * rate

    assert check(function, (2.0, np.int32(5)), (2.0, np.int32(0))) == ["while"]


def test_items_are_read_and_written_by_a_counter():
    def function(x, n):
        sums, alias = ops.zeros(4), x
        for i in range(1, n):
            sums[i] = sums[i - 1] + x[i]
            x[i - 1] = i
        return sums, x, alias

    assert check(function, ([1.0, 2, 3, 4], 4), ([1.0, 2, 3, 4], 0)) == ["while"]


def test_a_fault_ends_the_loop():
    @ms.jit(fullgraph=True)
    def search(x):
        i = 0
        while x[i] != 0:
            i += 1
        return x * i

    assert search(Tensor([1, 0])).tolist() == [1, 0]
    with pytest.raises(IndexError, match="but got 2"):
        search(Tensor([1, 1])).asnumpy()


def test_a_test_is_evaluated_only_as_far_as_python_would():
    def function(x, n):
        i = 0
        while i < n and (x[i] > 0 or not x[i + 1] < 0):
            i += 1
        return i

    check(function, ([1.0, 2.0], 2), ([-1.0, -1.0], 2), ([-1.0, 1.0], 2))


def test_jumps_and_else_clauses():
    def function(x):
        while True:
            x = x * 2
            for step in range(30):
                if step % 2 == 0 or x > 50:
                    continue
                if x == 9:
                    return -x
                x = x + 1
                if x > 20:
                    break
            else:
                x = x + 1000
            if x > 100:
                break
        return x

    assert "while" in check(function, 4.0, 1.5, 40.0, 200.0)


def test_a_flag_and_a_break_in_a_loop_over_cells():
    layers = nn.CellList([nn.ReLU(), nn.Softsign(), nn.ReLU6()])

    def function(x):
        done = False
        while not done:
            x = x / 2
            if x < 4:
                done = True
        for number, layer in enumerate(layers):
            x = layer(x * 4) + number
            if x < 2:
                break
        return x, number

    check(function, 1.0, 100.0, -3.0)


def test_a_write_reaches_the_callers_tensor_on_the_paths_that_keep_it():
    def function(x, y):
        if x > 0:
            x = x * 2
        x += 1
        best = y
        while y < 5:
            y += 1
            y, best = y * 2, y
        best *= 10
        return x, y, best

    check(function, (1.0, 0.0), (-1.0, 7.0), (-1.0, 4.0))


def test_state_random_draws_and_prints_happen_on_every_turn(capsys):
    class Walk(nn.Cell):
        def __init__(self):
            super().__init__()
            self.turns, self.last = Parameter(0), Tensor(0.0)

        def construct(self, x):
            i, before = 0, x
            print("from", x, end=" ")
            while x < 3:
                self.turns += 1
                before, self.last = self.last, x
                x, i = x + 1 + ops.rand(()) * 0.1, i + 1
                print("turn", i)
            return x, before

    eager, compiled = Walk(), Walk()
    expected = eager(Tensor(0.0)), eager.turns, eager.last
    ms.set_seed(0)
    assert_close((ms.jit(compiled, fullgraph=True)(Tensor(0.0)), compiled.turns, compiled.last), expected)
    assert capsys.readouterr().out == "from 0.0 turn 1\nturn 2\nturn 3\n" * 2


def test_super_private_names_closures_and_with():
    class Base(nn.Cell):
        def construct(self, x):
            return x + 1

    class Child(Base):
        __limit = 10

        def construct(self, x):
            def twice():
                return x * 2

            with ms.no_grad():
                while x < self.__limit:
                    x: Tensor = super().construct(twice())
                    x = sum([x * share for share in (0.5, 0.5)])
            return x

    assert check(Child(), 1.0, 20.0) == ["while"]


def test_a_chain_of_ifs_is_one_program():
    runs = itertools.count()

    def halved(x):
        if x > 4:
            return x / 2
        return x

    def function(x):
        next(runs)
        for _ in range(6):
            x = halved(x + 3) if x > 0 else x + 2
        return x

    assert check(function, -5.0, 1.0, 30.0) == ["cond"] * 12
    assert next(runs) == 3 + 1


def test_a_guarded_update_is_a_branch_and_the_sink_scans(graph_mode):
    class Step(nn.Cell):
        def __init__(self):
            super().__init__()
            self.net = nn.Dense(1, 1, weight_init="ones", has_bias=False)
            self.optimizer = nn.SGD(self.net.trainable_params(), 0.1)
            self.both = ms.value_and_grad(lambda x: self.net(x).sum(), None, self.optimizer.parameters)

        def construct(self, x):
            loss, grads = self.both(x)
            if amp.all_finite(grads):
                self.optimizer(grads)
            return loss

    step, rows = Step(), np.array([[1], [np.inf], [2]], np.float32)
    ms.Model(step).train(1, NumpySlicesDataset(rows, ["x"], shuffle=False).batch(1), dataset_sink_mode=True)
    assert_close(step.net.weight, [[0.7]])
    assert control_flow_of(step) == ["cond"]
    assert len(programs_of(programs_of(step)[0])) == 1


def root(a):
    """Its last step has the length 0, where the square root has no slope."""
    x, step = a, a
    while step > 1e-12:
        closer = (x + a / x) / 2
        x, step = closer, ops.sqrt((closer - x) ** 2)
    return x


DERIVATIVES = {
    "grad": (lambda f: ms.jit(ms.grad(f), fullgraph=True), 1 / 8),
    "grad of jit": (lambda f: ms.grad(ms.jit(f, fullgraph=True)), 1 / 8),
    "jvp": (lambda f: ms.jit(lambda a: ms.jvp(f, a, ops.ones_like(a))[1], fullgraph=True), 1 / 8),
    "jvp of grad": (lambda f: ms.jit(lambda a: ms.jvp(ms.grad(f), a, ops.ones_like(a))[1], fullgraph=True), -1 / 256),
    "grad of grad": (lambda f: ms.jit(ms.grad(ms.grad(f)), fullgraph=True), -1 / 256),
}


@pytest.mark.parametrize(("transform", "expected"), DERIVATIVES.values(), ids=DERIVATIVES)
def test_derivatives_of_a_while(transform, expected):
    assert_close(transform(root)(Tensor(16.0)), expected)


def test_the_gradient_is_right_for_more_turns_than_checkpoints(monkeypatch):
    monkeypatch.setattr(loops, "_MOST_CHECKPOINTS", 4)
    weight = Parameter(0.9)

    def function(x, n):
        for i in range(n):
            x = ops.sin(x * weight) + 0.1 * i
        return x

    gradient = ms.grad(function, 0, weight)
    compiled = ms.jit(gradient, fullgraph=True)
    for n in (0, 1, 2, 4, 5, 11, 40):
        assert_close(compiled(Tensor(0.3), Tensor(n)), gradient(Tensor(0.3), Tensor(n)))


def test_an_untaken_branch_keeps_nan_out_of_gradients_and_its_loop_from_running():
    def function(x):
        if x > 0:
            return doubling(ops.sqrt(x))
        return doubling(-x)

    x = Tensor([4.0, -30.0])
    for gradient in (ms.vmap(ms.grad(function)), ms.grad(ms.vmap(function))):
        assert_close(ms.jit(gradient, fullgraph=True)(x), [16, -4])
    assert_close(ms.vmap(function)(x), [128, 120])


def test_what_a_loop_only_passes_on_under_no_grad_keeps_its_gradient():
    def function(x):
        with ms.no_grad():
            x = doubling(x)
        return x * 3

    gradient = ms.jit(ms.grad(function), fullgraph=True)
    assert [gradient(Tensor(x)).item() for x in (1.0, 200.0)] == [0, 3]


def test_a_while_under_pure_and_jax():
    class Growth(nn.Cell):
        def __init__(self):
            super().__init__()
            self.rate, self.turns = Parameter(2.0), Parameter(0, requires_grad=False)

        def construct(self, x):
            i = 0
            while x < 10:
                x, i = x * self.rate, i + 1
            self.turns += i
            return x

    apply, params, state = ms.pure(Growth())
    found = jax.jit(jax.value_and_grad(apply, has_aux=True))(params, state, np.float32(3))
    assert_close(found, ((12, {"turns": 2}), {"rate": 12}))


@dataclasses.dataclass
class Tally:
    count: int = 0


calls = 0


def count_globally():
    global calls
    calls += 1
    return calls


def effects():
    """Functions that give 1, 2, 3 and so on."""
    seen, tally, array, numbers, nearby = [], Tally(), np.zeros(1), itertools.count(1), 0

    def appended():
        seen.append(0)
        return len(seen)

    def attribute():
        tally.count += 1
        return tally.count

    def element():
        array[0] += 1
        return float(array[0])

    def closure():
        nonlocal nearby
        nearby += 1
        return nearby

    return {"list": appended, "attribute": attribute, "array": element, "closure": closure} | {
        "iterator": lambda: next(numbers),
        "global": count_globally,
    }


@pytest.mark.parametrize("name", effects())
def test_a_loop_that_changes_pythons_objects_runs_once_as_python(name, monkeypatch):
    monkeypatch.setitem(globals(), "calls", 0)
    effect = effects()[name]

    @ms.jit
    def function(x):
        while x < 25:
            x = x + effect()
        return x

    with pytest.warns(ms.CompileWarning, match=r"`while`.*, and it (changes|may)"):
        assert (function(Tensor(0.0)).item(), effect()) == (28, 8)


def test_an_untaken_branch_neither_draws_nor_logs(caplog):
    def function(x):
        if x > 0:
            x = x * np.random.rand()
        if x > 0:
            x = x * random.random()
        if x > 0:
            logging.warning("positive")
        return x

    before = np.random.get_state()[1:3], random.getstate()
    assert ms.jit(function, fullgraph=True)(Tensor(-1.0)).item() == -1
    np.testing.assert_equal((np.random.get_state()[1:3], random.getstate()), before)
    assert not caplog.records


def growing(x):
    while x.sum() < 40:
        x = ops.cat([x, x])
    return x


def reading(x):
    while x.sum() < 40:
        x = x + x.max().item()
    return x


def slicing(x):
    i = 0
    while x.sum() < 40:
        x, i = x + ops.ones(8)[:i].sum(), i + 1
    return x


def sized_by_its_counter(x):
    i = 0
    while x.sum() < 40:
        x, i = x * 2, i + 1
    return ops.ones(i) * [*range(9)][i]


def asked_what_it_is(x):
    done = False
    while done is False:
        x = x * 2
        if x.sum() > 40:
            done = True
    return x


def named_by_its_counter(x):
    i = 0
    while x.sum() < 40:
        x, i = x * {"step 3": 1}.get(f"step {i}", 2) + 1, i + 1
    return x + i


def reported(x):
    i = 0
    while x.sum() < 40:
        x, i = x * 2, i + 1
    return x * len(json.dumps({"steps": i}))


def recursive(x):
    if x.sum() < 40:
        return recursive(x * 2)
    return x


@pytest.mark.parametrize(
    "function",
    [growing, reading, slicing, sized_by_its_counter, asked_what_it_is, named_by_its_counter, reported, recursive],
)
def test_what_cannot_be_a_loop_keeps_its_result(function):
    compiled = ms.jit(function)
    with pytest.warns(ms.CompileWarning):
        assert_close([compiled(Tensor([x])) for x in (0.3, 0.5)], [function(Tensor([x])) for x in (0.3, 0.5)])


def test_variables_that_get_their_types_in_the_first_turn():
    @ms.jit(fullgraph=True)
    def function(x):
        total = 0
        while x < 100:
            last = x
            x, total = x * 2, total + x
        return total, last

    assert_close(function(Tensor(1.0)), (127, 64))
    with pytest.raises(UnboundLocalError):
        function(Tensor(200.0))


@pytest.mark.parametrize("is_kept", [True, False])
def test_source_that_has_changed_or_gone_is_not_used(tmp_path, is_kept):
    path, text = tmp_path / "edited.py", "def function(x):\n    while x < 100:\n        x = x * 2\n    return x\n"
    path.write_text(text)
    module = importlib.util.module_from_spec(spec := importlib.util.spec_from_file_location("edited", path))
    spec.loader.exec_module(module)
    path.write_text(text.replace("* 2", "* 3")) if is_kept else path.unlink()
    with pytest.warns(ms.CompileWarning):
        assert ms.jit(module.function)(Tensor(1.0)).item() == 128
