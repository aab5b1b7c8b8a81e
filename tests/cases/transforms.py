"""The conventions of `grad`, `value_and_grad` and `vmap`."""

from harness import Case, floats

XY = {"x": floats(2), "y": floats(2)}
NET = {"net": "nn.Dense(2, 1)", "x": floats(3, 2)}
SECOND = "MindSpore does not differentiate these again"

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
    Case("net.bias.requires_grad = False; ms.grad(net, None, [net.weight, net.bias])(x)", **NET, no_grad=SECOND),
    *(Case(f"ms.grad(ops.sin, {bad})(x)", x=floats(2), raises=True) for bad in ("3", "None", "has_aux=True", "-1")),
    Case(
        "ms.vmap(lambda a, b: a * b.sum(), (1, None), 1)(x, y)",
        x=floats(2, 3),
        y=floats(2),
        expect=lambda x, y: x * y.sum(),
    ),
    Case("ms.vmap(lambda a: (a + 1, a.sum()), -1, (-1, 0))(x)", x=floats(2, 3), expect=lambda x: (x + 1, x.sum(0))),
]
