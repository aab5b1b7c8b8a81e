"""Python runs once for each call, and compiled code keeps what it does to its surroundings."""

import dataclasses
import itertools
import types
import warnings

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import PartitionSpec
from support import assert_close, programs_of

import msjax as ms
from msjax import Parameter, Tensor, nn, ops
from msjax.train import Model


@jax.custom_vjp
def square_by_rule(x):
    return x * x


square_by_rule.defvjp(lambda x: (x * x, x), lambda x, cotangent: (2 * x * cotangent,))


def square_in_shards(x):
    mesh = jax.sharding.Mesh(jax.devices()[:1], "rows")
    return jax.shard_map(jnp.square, mesh=mesh, in_specs=PartitionSpec("rows"), out_specs=PartitionSpec("rows"))(x)


SQUARES = {
    "grad": lambda x: ms.grad(lambda z: z**3 / 3)(x),
    "vmap": ms.vmap(ops.square),
    "jvp": lambda x: ms.jvp(lambda z: z**3 / 3, x, ops.ones(1))[1],
    "jacrev": lambda x: ms.jacrev(lambda z: z**3 / 3)(x)[0],
    "jax.numpy": lambda x: Tensor(jnp.square(x)),
    "jax.grad": lambda x: Tensor(jax.grad(lambda z: (z**3).sum() / 3)(jnp.asarray(x))),
    "scan": lambda x: Tensor(jax.lax.scan(lambda c, _: (c * jnp.asarray(x), None), jnp.ones(1), length=2)[0]),
    "custom_jvp": lambda x: Tensor(jax.nn.relu(jnp.asarray(x))) * x,
    "custom_vjp": lambda x: Tensor(square_by_rule(jnp.asarray(x))),
    "shard_map": lambda x: Tensor(square_in_shards(jnp.asarray(x))),
}


@pytest.mark.parametrize("square", SQUARES.values(), ids=SQUARES)
def test_python_runs_once_whatever_happens_under_grad(mode, square):
    scales = iter([2.0, 5.0])
    assert_close(ms.value_and_grad(lambda x: next(scales) * square(x * 1))(Tensor([3.0])), ([18], [12]))


def doubled_to_forty(x):
    seen = [x]
    while seen[-1] < 40:
        seen.append(seen[-1] * 2)
    return seen[-1] / 32


def looped(x):
    return ops.WhileLoop()(lambda value: value.item() < 2, lambda value: value * 2, x) / 2


OBSTACLES = {
    "item": lambda x: x * (x * 0 + 1).item(),
    "mask": lambda x: x[x > 0],
    "while": doubled_to_forty,
    "if, then a value": lambda x: x + x.asnumpy() * 0 if x > 0 else -x,
    "vmap": ms.vmap(lambda x: x * (x * 0 + 1).item()),
    "WhileLoop": looped,
    "recompute": lambda x: ms.recompute(lambda: x + x.asnumpy() * 0),
    "hook": lambda x: ops.InsertGradientOf(lambda gradient: Tensor(gradient.asnumpy()))(x),
}


@pytest.mark.filterwarnings("ignore::msjax.CompileWarning")
@pytest.mark.parametrize("order", [lambda f: ms.jit(ms.value_and_grad(f)), lambda f: ms.value_and_grad(ms.jit(f))])
@pytest.mark.parametrize("obstacle", OBSTACLES.values(), ids=OBSTACLES)
def test_python_runs_once_when_compiling_falls_back(order, obstacle, capsys):
    scales, calls = itertools.count(2), Parameter(0.0)

    def function(x):
        scale = next(scales)
        print("scale", scale, x)
        ops.assign_add(calls, 1)
        return obstacle(x * 1) * scale

    both = order(function)
    assert_close([both(Tensor([1.5])) for _ in range(2)], [([3], [2]), ([4.5], [3])])
    assert (calls.item(), capsys.readouterr().out) == (2, "scale 2 [1.5]\nscale 3 [1.5]\n")


def test_text_that_leaves_compiled_code_has_its_values():
    describe = ms.jit(lambda x: (x, f"twice is {x * 2}"))
    with pytest.warns(ms.CompileWarning, match="returns text"):
        assert [describe(Tensor(x))[1] for x in (1, 2)] == ["twice is 2", "twice is 4"]

    def refuse(x):
        raise ValueError(f"twice is {x * 2}")

    with pytest.raises(ValueError, match="twice is 6"):
        ms.jit(refuse)(Tensor(3))


def test_the_code_before_a_tensor_if_runs_once_for_each_path():
    draws = itertools.count(1)

    @ms.jit
    def function(x):
        number = next(draws)
        return (x + 10 if x > 0 else x - 10) * (1 if abs(x) < 5 else 0) + number

    assert [function(Tensor(x)).item() for x in (1.0, 2.0, -1.0, 7.0, 3.0)] == [12, 13, -9, 3, 14]


@pytest.mark.parametrize("needs", [lambda loss: loss * 1 if loss > 0 else loss, lambda loss: loss + loss.item() * 0])
def test_a_sink_runs_python_at_most_once_for_each_batch(graph_mode, needs):
    seen, batches = [], [(np.full((1, 1), number, np.float32),) * 2 for number in (1, 2, 3)]

    class Loss(nn.Cell):
        def construct(self, out, label):
            seen.append(None)
            return needs((out + label).sum())

    net = nn.Dense(1, 1, "ones", has_bias=False)
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        Model(net, Loss(), nn.SGD(net.trainable_params(), 0.125)).train(1, batches, dataset_sink_mode=True)
    assert (net.weight.item(), len(seen)) == (0.25, 3 if warned else 1)


class Counting(nn.Cell):
    def __init__(self):
        super().__init__()
        self.weight, self.calls = Parameter([1.0, 2.0]), 0

    def construct(self, x, power=2):
        self.calls += 1
        return (self.weight * x**power).sum() * self.calls


def test_after_set_grad_a_call_and_its_gradient_are_one_pass():
    net, x, y = Counting().set_grad(), Tensor([1.0, 1.0]), Tensor([2.0, 2.0])
    assert_close((net(x), net(y, 3)), (3, 48))
    assert_close(ms.value_and_grad(net, 0, net.weight)(x), (3, ([2, 4], [1, 1])))
    assert_close((ops.GradOperation(sens_param=True)(net)(y, 3, Tensor(2.0)), net.calls), ([48, 96], 2))
    assert_close((ms.grad(net)(x), net.calls), ([6, 12], 3))


@pytest.mark.filterwarnings("ignore::msjax.CompileWarning")
@pytest.mark.parametrize("needs", [lambda x: x, lambda x: x + x.item() * 0])
def test_a_call_and_its_gradient_are_one_pass_in_a_compiled_step(needs):
    net, scales = nn.Cell().set_grad(), itertools.count(2)
    net.construct = lambda x: needs(x * next(scales))
    assert_close(ms.jit(lambda x: (net(x), ms.grad(net)(x)))(Tensor(3.0)), (6, 2))


class LossThenGradient(nn.Cell):
    def __init__(self, obstacle):
        super().__init__()
        norm = nn.BatchNorm1d(2, momentum=0.5, gamma_init="zeros", beta_init="ones")
        self.net, self.obstacle = nn.SequentialCell(norm, nn.Dropout(p=0.5)).set_train(), obstacle

    def construct(self, x):
        x = x + 0 * x.max().item() if self.obstacle == "break before" else x
        y = self.net(x)
        gradient = ops.GradOperation(get_by_list=True)(self.net, self.net[0].beta)(x)
        return y.sum(0) + 0 * y.max().item() if self.obstacle == "break after" else y.sum(0), gradient


@pytest.mark.filterwarnings("ignore::msjax.CompileWarning")
@pytest.mark.parametrize("obstacle", ["none", "break before", "break after", "new shapes", "dynamic shapes"])
def test_without_set_grad_graph_code_makes_one_pass_whether_or_not_it_is_compiled(graph_mode, obstacle):
    step = LossThenGradient(obstacle)
    if obstacle == "dynamic shapes":
        step.set_inputs(Tensor(shape=[None, 2], dtype=ms.float32))
    for number, mean in enumerate([1, 1.5, 1.75, 1.875]):
        kept, gradient = step(2 * ops.ones((40 + number * ("shapes" in obstacle), 2)))
        assert_close((step.net[0].moving_mean, gradient), ([mean, mean], kept))


def test_a_recorded_pass_is_not_used_once_a_weight_has_changed():
    net, x = Counting().set_grad(), Tensor([1.0, 1.0])
    net(x)
    net.weight.set_data(Tensor([5.0, 5.0]))
    assert ms.grad(net)(x).tolist() == [20, 20]


@pytest.mark.parametrize("write", [ops.assign_add, lambda x, y: x.copy_(x + y), lambda x, y: x.__iadd__(y)])
def test_compiled_code_writes_to_its_tensor_arguments(write):
    step, x, rows = (
        ms.jit(lambda x: write(x, Tensor([1.0, 2.0])).sum(), fullgraph=True),
        ops.zeros(2),
        ops.zeros((2, 2)),
    )
    assert [step(x).item(), step(x).item(), step(rows[1]).item()] == [3, 6, 3]
    assert (x.tolist(), rows.tolist()) == ([2, 4], [[0, 0], [1, 2]])


@pytest.mark.filterwarnings("ignore::msjax.CompileWarning")
def test_a_write_through_numpy_reaches_an_argument_of_the_call_that_falls_back():
    clear, x = ms.jit(lambda x: x.asnumpy().fill(0)), ops.ones(2)
    clear(x)
    assert x.tolist() == [0, 0]


def test_a_tensor_that_is_passed_twice_is_written_under_both_names():
    step, x, y = ms.jit(lambda x, y: (ops.assign_add(x, 1), y * 1)[1]), Tensor(0.0), Tensor(0.0)
    assert step(x, y).item() == 0
    with pytest.warns(ms.CompileWarning, match="two names"):
        assert step(x, x).item() == 2


def test_compiled_code_changes_a_dict_that_it_is_given_but_no_list():
    @ms.jit(fullgraph=True)
    def step(batch, extras):
        batch["x"] = batch["x"] * 2
        extras.append(1)

    batch, extras = {"x": Tensor(1.0)}, []
    step(batch, extras), step(batch, extras)
    assert (batch["x"].item(), extras) == (4, [])


@dataclasses.dataclass(slots=True)
class Slotted:
    n: object = 0


class Plain:
    n = 0

    def bump(self, step):
        self.n = self.n + step


class Options(dict):
    __getattr__, __setattr__ = dict.get, dict.__setitem__


HOLDERS = {
    "object": Plain,
    "dict": lambda: Options(n=0),
    "slots": Slotted,
    "namespace": lambda: types.SimpleNamespace(n=0),
}


@pytest.mark.parametrize("step", [1, Tensor(1)])
@pytest.mark.parametrize("make", [*HOLDERS.values(), lambda: type("Fresh", (), {"n": 0})], ids=[*HOLDERS, "class"])
def test_compiled_code_assigns_to_plain_objects_on_every_call(graph_mode, make, step):
    cell = nn.Cell()
    cell.parts = {"counter": make()}
    cell.construct = lambda x: Plain.bump(cell.parts["counter"], step * x if isinstance(step, Tensor) else step)
    with pytest.warns(ms.CompileWarning, match=r"the attribute \w+\.n is assigned|Options from outside"):
        for _ in range(4):
            cell(Tensor(1))
    assert int(cell.parts["counter"].n) == 4


def test_an_assignment_that_changed_nothing_at_first_is_not_lost():
    state = types.SimpleNamespace(busy=False)

    @ms.jit
    def finish(x):
        state.busy = False
        return x

    finish(Tensor(1.0))
    state.busy = True
    finish(Tensor(1.0))
    assert not state.busy


def test_a_cache_that_only_the_first_call_fills_does_not_stop_compilation():
    holder = types.SimpleNamespace(table=None)

    def function(x):
        if holder.table is None:
            holder.table = ops.arange(2) * 2
        return x + holder.table

    assert [ms.jit(function)(Tensor(x)).tolist() for x in (1, 2, 3)] == [[1, 3], [2, 4], [3, 5]]
    assert programs_of(function)[0].jaxpr.eqns


def test_tensors_that_compiled_code_leaves_in_a_global_list_have_their_values():
    kept = []
    remember = ms.jit(lambda x: kept.append(x * 2))
    with pytest.warns(ms.CompileWarning, match="list from outside"):
        for x in (1.0, 2.0, 3.0):
            remember(Tensor(x))
    assert [tensor.item() for tensor in kept] == [2, 4, 6]
