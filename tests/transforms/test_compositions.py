"""Transforms compose, and every composition agrees with a plain loop or with JAX."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from support import assert_close, bytes_kept_by, compilations, random_tensor, values_of

import msjax as ms
from msjax import Parameter, Tensor, nn, ops
from msjax.interop import from_jax


def mlp(outputs=1):
    return nn.SequentialCell(nn.Dense(2, 4, activation="tanh"), nn.Dense(4, outputs))


def in_jax(params, x):
    return jnp.tanh(x @ params["0.weight"].T + params["0.bias"]) @ params["1.weight"].T + params["1.bias"]


def by_name(weights, gradients):
    return {weight.name: gradient for weight, gradient in zip(weights, gradients, strict=True)}


def stacked(rows):
    return jax.tree.map(lambda *leaves: np.stack(leaves), *rows)


def test_per_sample_gradients(mode):
    net, x, y = mlp(), random_tensor(5, 2), random_tensor(5, 1, seed=1)
    gradient = ms.grad(lambda x, y: ops.mse_loss(net(x), y), None, net.trainable_params())
    assert_close(ms.vmap(gradient)(x, y), stacked(map(gradient, x, y)))


def test_a_pinn_trains_on_second_derivatives(mode):
    net, x = mlp(), random_tensor(5, 2)
    curvature = ms.grad(lambda x: ms.grad(net)(x)[:, 0])
    loss, gradients = ms.value_and_grad(lambda x: (curvature(x)[:, 0] ** 2).mean(), None, net.trainable_params())(x)

    def expected(params):
        return jnp.mean(jax.vmap(jax.hessian(lambda p: in_jax(params, p)[0]))(x.asnumpy())[:, 0, 0] ** 2)

    assert_close((loss, by_name(net.trainable_params(), gradients)), jax.value_and_grad(expected)(values_of(net)))


def test_a_gradient_penalty_with_two_optimizers(mode):
    generator, critic, noise = mlp(2), mlp(), random_tensor(5, 2)
    before = values_of(generator), values_of(critic)
    of_generator, of_critic = (nn.SGD(net.trainable_params(), 0.1) for net in (generator, critic))

    def critic_loss(fake):
        return critic(fake).mean() + ((ops.sqrt((ms.grad(critic)(fake) ** 2).sum(1)) - 1) ** 2).mean()

    def step(noise):
        of_critic(ms.grad(critic_loss, None, of_critic.parameters)(generator(noise)))
        of_generator(ms.grad(lambda z: -critic(generator(z)).mean(), None, of_generator.parameters)(noise))

    (ms.jit(step) if mode == ms.GRAPH_MODE else step)(noise)

    def descend(loss, params):
        return jax.tree.map(lambda p, g: p - 0.1 * g, params, jax.grad(loss)(params))

    def expected_loss(params):
        slopes = jax.grad(lambda x: in_jax(params, x).sum())(fake)
        return in_jax(params, fake).mean() + ((jnp.linalg.norm(slopes, axis=1) - 1) ** 2).mean()

    fake = in_jax(before[0], noise.asnumpy())
    new_critic = descend(expected_loss, before[1])
    new_generator = descend(lambda params: -in_jax(new_critic, in_jax(params, noise.asnumpy())).mean(), before[0])
    assert_close((values_of(generator), values_of(critic)), (new_generator, new_critic))


def test_a_maml_step_differentiates_through_the_inner_update(mode):
    net, support, query = mlp(), random_tensor(3, 2), random_tensor(3, 2, seed=1)
    weights = net.trainable_params()

    def adapted_loss():
        gradients = ms.grad(lambda: net(support) ** 2, None, weights)()
        adapted = {weight.name: weight - 0.1 * gradient for weight, gradient in zip(weights, gradients, strict=True)}
        return (from_jax(in_jax)(adapted, query) ** 2).sum()

    def expected(params):
        inner = jax.grad(lambda p: (in_jax(p, support.asnumpy()) ** 2).sum())(params)
        return (in_jax(jax.tree.map(lambda p, g: p - 0.1 * g, params, inner), query.asnumpy()) ** 2).sum()

    before = values_of(net)
    assert_close(by_name(weights, ms.grad(adapted_loss, None, weights)()), jax.grad(expected)(before))
    assert_close(values_of(net), before, 0)


@pytest.mark.parametrize("in_axes", [0, None])
def test_an_ensemble(mode, in_axes):
    def members():
        ms.set_seed(0)
        return nn.CellList([nn.SequentialCell(nn.Dense(2, 2), nn.BatchNorm1d(2), nn.Dense(2, 1)) for _ in range(3)])

    mapped, looped = members().set_train(), members().set_train()
    x = random_tensor(*(3, 4, 2)[in_axes is None :])

    def loop(x):
        return ops.stack([net(x if in_axes is None else x[index]) for index, net in enumerate(looped)])

    results = [
        ms.value_and_grad(lambda x, run=run: run(x) ** 2, 0, nets.trainable_params())(x)
        for run, nets in ((ms.vmap(mapped, in_axes), mapped), (loop, looped))
    ]
    assert_close((results[0], values_of(mapped)), (results[1], values_of(looped)))


def test_an_ensemble_must_be_alike():
    with pytest.raises(ValueError, match="0 and 1 differ in 'p'"):
        ms.vmap(nn.CellList([nn.Dropout(p=0.1), nn.Dropout(p=0.2)]))(ops.ones((2, 3)))


def test_vmap_with_nested_axes_and_nesting(mode):
    x, y = random_tensor(2, 3, 4), random_tensor(4, 2, seed=1)
    inner = ms.vmap(lambda pair, scale: {"sum": pair[0] + pair[1], "tag": "a"}, ((-1, 0), None), 1)
    result = ms.vmap(lambda a, b: inner((a, b), 2.0), (0, -1), -1)(x, y)
    assert result["tag"] == "a"
    assert_close(result["sum"], x.asnumpy().transpose(1, 2, 0) + y.asnumpy())


def test_vmap_writes_to_a_mapped_parameter_and_draws_per_example(mode):
    weight, calls = Parameter(ops.zeros((2, 3))), Parameter(0.0)

    def update(w, x):
        ops.assign_add(w, x + ops.rand(2)), ops.assign_add(calls, 1)

    ms.vmap(update, (1, 0))(weight, Tensor([0.0, 10.0, 20.0]))
    assert (weight.asnumpy() // 10).tolist() == [[0, 1, 2]] * 2
    assert (len(np.unique(weight.asnumpy().round(4) % 10)), calls.item()) == (6, 1)


def test_jvp_vjp_and_jacobians_agree_with_jax(mode):
    net, x, v = mlp(3), random_tensor(2), random_tensor(2, seed=1)
    jacobian = jax.jacobian(lambda x: in_jax(values_of(net), x))(x.asnumpy())
    assert_close(
        (ms.jacfwd(net)(x), ms.jacrev(net)(x), ms.jvp(net, x, v)),
        (jacobian, jacobian, (net(x), jacobian @ v.asnumpy())),
    )
    _, pull = ms.vjp(net, x)
    assert_close(ms.vmap(pull)(Tensor(np.eye(3, dtype=np.float32))), jacobian)
    assert_close(ms.jacfwd(ms.jacrev(net))(x), jax.hessian(lambda x: in_jax(values_of(net), x))(x.asnumpy()))


def test_no_grad(mode):
    weight = Parameter([3.0])

    def function(x):
        with ms.no_grad():
            constant = ms.jit(lambda: x * weight)() * x + ms.grad(ops.square)(x)
        return constant * x

    assert_close(ms.grad(function, 0, weight)(Tensor([2.0])), ([16], [0]))


def test_gradients_of_a_complex_loss_point_uphill():
    z = Tensor([3 + 4j], ms.complex64)
    assert_close(ms.grad(ops.abs)(z), np.array([0.6 + 0.8j]))


@pytest.mark.parametrize(
    ("run", "error", "repair"),
    [
        (lambda: ms.vmap(ops.add, (0, 0, 0))(ops.ones(2), ops.ones(2)), ValueError, "each of the 2 values"),
        (lambda: ms.vmap(ops.add)(ops.ones(2), ops.ones(3)), ValueError, r"2 \(axis 0.*3 \(axis 0.*Use None"),
        (lambda: ms.vmap(ops.add)(ops.ones(2), ops.ones(())), ValueError, "or None for no mapping"),
        (lambda: ms.vmap(nn.BatchNorm1d(2).set_train())(ops.ones((3, 4, 2))), ValueError, r"set_train\(False\)"),
        (lambda: ms.jacfwd(ops.square)(Tensor([1])), TypeError, "floating-point"),
    ],
)
def test_mistakes_come_with_their_repair(mode, run, error, repair):
    with pytest.raises(error, match=repair):
        run()


@pytest.mark.parametrize("transform", [ms.vmap, jax.jit])
@pytest.mark.parametrize("use", [lambda x: x + 1, Tensor.asnumpy])
def test_a_leaked_tracer_comes_with_its_repair(transform, use):
    kept = []
    transform(lambda x: kept.append(x * 2) or x)(ops.ones(2))
    with pytest.raises(RuntimeError, match="Return it from the function"):
        use(kept[0])


class TestTape:
    @pytest.mark.parametrize("nested", [False, True])
    def test_python_sees_values_and_may_keep_them(self, nested):
        kept = []

        def function(x):
            kept.append(x * x)
            return x * x.asnumpy().item() if kept[-1] > 1 else x

        gradient = ms.grad(ms.grad(function)) if nested else ms.grad(function)
        assert (gradient(Tensor(3.0)).item(), (kept[-1] + 1).item()) == (0 if nested else 3, 10)

    def test_a_second_step_traces_and_compiles_nothing(self):
        net, x = mlp(), random_tensor(5, 2)
        step = nn.TrainOneStepCell(nn.WithLossCell(net, nn.MSELoss()), nn.Adam(net.trainable_params()))
        step(x, x), step(x, x)
        with compilations() as seen, jax.no_tracing():
            step(x, x)
        assert not seen

    @pytest.mark.parametrize(
        "raw", [jnp.sin, lambda t: jnp.sin(jnp.asarray(t)), jax.jit(ops.sin), jax.checkpoint(ops.sin)]
    )
    def test_a_value_that_leaves_for_jax_keeps_its_gradient(self, raw):
        calls = Parameter(0.0)

        def function(x):
            ops.assign_add(calls, 1)
            return Tensor(raw(x * 2))

        assert_close((ms.grad(function)(Tensor(1.0)), calls), (2 * np.cos(2), 1))

    def test_zero_gradients_stay_symbolic(self):
        both = ms.jit(lambda x, y: (x * 2, ops.sqrt(y)))

        def function(x):
            root = ops.sqrt(x)  # its slope at 0 is infinite
            return both(x, x)[0] + ops.stop_gradient(root) + both(x, root)[0]

        assert ms.grad(function)(Tensor(0.0)).item() == 4

    def test_weights_are_residuals_by_reference(self):
        net = nn.Dense(300, 300)
        (_, pull), kept = bytes_kept_by(lambda: ms.vjp(net, ops.ones(300), weights=net.trainable_params()))
        assert kept < net.weight.nbytes / 10
        assert pull(ops.ones(300))[1][0].shape == (300, 300)


STATEMENTS = [
    "{c} = {a} + {b} * 0.5",
    "{c} = ops.tanh({a}) * {b}",
    "{c} = ops.sin({a} @ w)",
    "{c} = ops.softmax({a}) - {b}.mean()",
    "{c} = ops.relu({a}[::-1]) + w[1]",
    "{c} = ops.where({a} > {b}, {a}, {b} * {b})",
    "{c} = ops.stop_gradient({a}) * {b}",
    "{c} = {a} * 1; {c}[1] = {b}[0] * 2",
    "{c} = {a} * 1; {c}[1:][0] += {b}[2]",
    "{c} = {a} + {b}.argmax()",
    "{c} = ms.jit(lambda t: ops.cos(t) * w[0])({a})",
    "{c} = {a} * 2 if {b}.sum() > 0 else ops.cos({a})",
]


@pytest.mark.parametrize("seed", range(12))
def test_random_programs_agree_everywhere(seed):
    random, names, lines = np.random.default_rng(seed), ["x", "y"], []
    for index in range(5):
        a, b = random.choice(names[-3:], 2)
        names.append(f"t{index}")
        lines.append(str(random.choice(STATEMENTS)).format(a=a, b=b, c=names[-1]))
    scope = {"ms": ms, "ops": ops, "w": Parameter(random_tensor(3, 3, seed=seed))}
    exec("def program(x, y):\n    " + "\n    ".join([*lines, "return t4 * t2"]), scope)
    program, xs, ys = scope["program"], random_tensor(2, 3, seed=seed + 100), random_tensor(2, 3, seed=seed + 200)
    both = ms.value_and_grad(program, (0, 1), scope["w"])

    def by_jax(x, y):
        return jax.grad(lambda x, y: jnp.sum(program(x, y)), (0, 1))(x, y)

    def under_jvp(x, y):
        return ms.jvp(lambda _: both(x, y), x, x)[0]

    taped = stacked(map(both, xs, ys))
    assert_close(taped[0], stacked(map(program, xs, ys)))
    assert_close(stacked(map(by_jax, xs, ys)), taped[1][0])
    for variant in (under_jvp, ms.jit(both)):
        assert_close(stacked(map(variant, xs, ys)), taped)
    assert_close(ms.jit(ms.vmap(both))(xs, ys), taped)
    assert_close(ms.vmap(both)(xs, ys), taped)
