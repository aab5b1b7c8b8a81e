"""The conventions of `grad`, `value_and_grad` and `vmap`."""

import numpy as np
from harness import Case, floats

XY = {"x": floats(2), "y": floats(2)}
NET = {"net": "nn.Dense(2, 1)", "x": floats(3, 2)}
FROZEN = "graph code differentiates by frozen Parameters too"
SECOND = "MindSpore does not differentiate these again"
OVERLOADED = "f = ops.MultitypeFuncGraph('f'); f.register('Tensor')(ops.neg); f.register('Number')(lambda n: n + 1)"


def jacobians(x, y):
    return (np.diag(y), np.diag(x)), (np.ones_like(x), np.zeros_like(x))


CASES = [
    *(
        Case(f"ms.{name}(lambda a, b: (a * b, a * a), {arguments})(x, y)", **XY)
        for name in ("grad", "value_and_grad")
        for arguments in ("0", "(1,)", "(0, 1)", "0, has_aux=True", "(0, 1), return_ids=True")
    ),
    Case("ms.grad(lambda a: {'u': a * 2, 'v': a * a})(x)", x=floats(2)),
    Case("ms.grad(lambda a, b: a * b, (0, 1))(x, 2.0), ms.grad(lambda a: a[0] * a[1])((x, x))", x=floats(2)),
    Case("ms.grad(lambda a, b: a * 2, (0, 1))(x, y)", **XY),
    Case("ms.value_and_grad(lambda a: a * a, sens_param=True)(x, y)", **XY),
    Case("ms.grad(ms.grad(ops.sin))(x)", x=floats(3)),
    *(
        Case(f"ms.grad(net, {arguments})(x)", **NET, numeric_grad=SECOND)
        for arguments in (
            "None, net.weight",
            "None, [net.weight]",
            "0, net.trainable_params()",
            "None, [net.bias], return_ids=True",
        )
    ),
    Case(
        "net.bias.requires_grad = False; ms.grad(net, None, [net.weight, net.bias])(x)",
        **NET,
        no_grad=SECOND,
        eager=FROZEN,
    ),
    *(
        Case(f"ms.{name}(lambda a, b: (a * b, a.sum()), (0, 1))(x, y)", **XY, expect=jacobians)
        for name in ("jacfwd", "jacrev")
    ),
    Case("out, pull = ms.vjp(lambda a, b: (a * b, a), x, y); out, pull(y, x)", **XY, numeric_grad=SECOND),
    Case(
        "out, pull, aux = ms.vjp(lambda a: (a * a, a), x, has_aux=True); out, pull(y), aux", **XY, numeric_grad=SECOND
    ),
    Case("ms.vjp(net, x, weights=net.trainable_params())[1](ops.ones((3, 1)))", **NET, numeric_grad=SECOND),
    Case(
        "ops.GradOperation()(ops.mul)(x, y), ops.GradOperation(True, sens_param=True)(ops.sin)(x, y)",
        **XY,
        numeric_grad=SECOND,
    ),
    Case(
        "w = ms.ParameterTuple(net.get_parameters()); [ops.GradOperation(a, True)(net, w)(x) for a in (False, True)]",
        **NET,
        numeric_grad=SECOND,
    ),
    Case(
        "g = ms.grad(net, 0, net.trainable_params(), return_ids=True)(x); ms.get_grad(g, 0), ms.get_grad(g, net.bias)",
        **NET,
        numeric_grad=SECOND,
    ),
    Case("ms.get_grad(ms.grad(ops.sin, return_ids=True)(x), 1)", x=floats(2), raises=True),
    Case("ops.HyperMap()(ops.partial(ops.mul, x), (y, (x, y))), ops.Map()(ops.neg, [x, y])", **XY),
    Case(f"{OVERLOADED}; f(x), f(2)", x=floats(2)),
    Case(f"{OVERLOADED}; f('a')", raises=True),
    Case(
        "p = Parameter(Tensor([1.0, 2])); ops.assign_sub(p, x); ops.AssignAdd()(p, y); p + 0",
        **XY,
        eager="it makes a Parameter",
        no_grad=SECOND,
    ),
    Case(
        "ops.WhileLoop()(lambda v: v.sum() < 9, lambda v: v * 2, x)",
        x=floats(2, low=1),
        eager="a while loop has no compiled gradient",
    ),
    Case("ops.ForiLoop()(1, 4, lambda i, v: v * i + y, x), ops.Scan()(lambda c, v: (c * v, c), x, [y, x, y])", **XY),
    *(Case(f"ms.grad(ops.sin, {bad})(x)", x=floats(2), raises=True) for bad in ("3", "None", "has_aux=True", "-1")),
    Case(
        "ms.vmap(lambda a, b: a * b.sum(), (1, None), 1)(x, y)",
        x=floats(2, 3),
        y=floats(2),
        expect=lambda x, y: x * y.sum(),
    ),
    Case("ms.vmap(lambda a: (a + 1, a.sum()), -1, (-1, 0))(x)", x=floats(2, 3), expect=lambda x: (x + 1, x.sum(0))),
]
