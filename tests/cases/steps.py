"""Wrapper Cells, loss scalers and `boost`, as far as the reference runs them on CPU."""

from harness import Case, floats

STATEFUL = "it builds Cells with state"
OPTIONS = {"eager": STATEFUL, "no_grad": STATEFUL}
DATA = {"net": "nn.Dense(2, 2)", "x": floats(4, 2), "y": floats(4, 2), **OPTIONS}
HALF_DATA = {"net": DATA["net"], "x": floats(4, 2, dtype="float16"), **OPTIONS}
LOSS = "nn.WithLossCell(net, nn.MSELoss())"
FLAGS = "map(Tensor, map(bool, (0, 0, 0, 1, 0, 1, 1, 1, 1, 0, 0)))"
BOOST = "import importlib; boost = importlib.import_module(ms.__name__ + '.boost')"
BOWL = "np.linalg.qr(np.arange(12.0).reshape(6, 2) ** 0.5 - 2)[0].T"

CASES = [
    Case("nn.WithGradCell(net, nn.MSELoss())(x, y), nn.WithGradCell(net, sens=y)(x)", **DATA),
    Case("nn.ForwardValueAndGrad(net, net.trainable_params(), True, True, True)(x, y)", **DATA),
    Case(f"nn.GradAccumulationCell({LOSS}, 2)(x, y), nn.MicroBatchInterleaved({LOSS}, 4)(x, y)", **DATA),
    Case("nn.MicroBatchInterleaved(net, 3)(x)", **DATA, raises=True),
    Case("nn.ParameterUpdate(net.bias)(x[0])", **DATA),
    Case(f"nn.TrainOneStepCell({LOSS}, nn.SGD(net.trainable_params()), 4.0, True)(x, y)", **DATA),
    Case(
        "s, c = Parameter(4.0, 's'), nn.DynamicLossScaleUpdateCell(4, 2, 2); "
        f"[(c(s, f), s + 0) for f in {FLAGS}], [(p.name, p + 0) for p in c.get_parameters()]",
        **OPTIONS,
    ),
    Case(f"s = ms.amp.DynamicLossScaler(4, 2, 2); [(s.adjust(~f), s.scale_value + 0) for f in {FLAGS}]", **OPTIONS),
    Case(
        "m = ms.amp.DynamicLossScaleManager(4, 2, 2); "
        f"[float((m.update_loss_scale(f), m.get_loss_scale())[1]) for f in {FLAGS}]",
        **OPTIONS,
    ),
    Case(
        "s = ms.amp.StaticLossScaler(8); s.scale(x), s.unscale((x, y)), "
        "ms.amp.all_finite((x, y / 0)), ms.amp.all_finite([x])",
        x=floats(2),
        y=floats(2, dtype="float16"),
    ),
    *(Case(f"ms.amp.auto_mixed_precision(net, '{level}')(x)", **HALF_DATA) for level in ("O2", "O3")),
    Case(
        "o = nn.SGD(net.trainable_params(), loss_scale=8.0); m = ms.amp.FixedLossScaleManager(8.0, False); "
        "ms.amp.build_train_network(net, o, nn.MSELoss(), loss_scale_manager=m)(x, y)",
        **DATA,
    ),
    Case(
        "import importlib; m = importlib.import_module(ms.__name__ + '.nn.wrap.loss_scale'); s = Tensor(4.0); "
        "m.grad_scale(s, x[0], net.bias), m.shard_grad_scale(s, x[:2], net.weight), m._grad_scale(s, y)",
        **DATA,
    ),
    *(
        Case(f"ms.amp.auto_mixed_precision(lambda: [str(y.dtype) for y in ({code})], 'auto')()", **DATA)
        for code in (
            "x @ y.T, net(x), ops.dense(x, net.weight, net.bias), ops.relu(x.half()), nn.PReLU()(x)",
            "nn.Conv1d(4, 1, 1)(x[None]), nn.Conv1d(4, 1, 1, has_bias=True)(x[None]), net.to_float(ms.float32)(x)",
            "ops.exp(x.half()), x.half() ** 2, x.half() * 2, x.half().sum(), x.half().mean(), ops.softmax(x.half())",
            "nn.MSELoss()(x.half(), y.half()), nn.SoftmaxCrossEntropyWithLogits()(x.half(), y.half())",
            "x.int() @ y.int().T, ops.gelu(x.half()), "
            "ops.cat([x.half(), y]), nn.LayerNorm((2,))(x.half()), ops.smooth_l1_loss(x.half(), y.half())",
        )
    ),
    *(
        Case(
            f"w = ms.ParameterTuple(net.set_grad({flag}).trainable_params()); "
            "net(x), ops.GradOperation(get_by_list=True)(net, w)(x)",
            **DATA | {"net": "nn.BatchNorm1d(2)", "train": True},
        )
        for flag in (True, False)
    ),
    Case("nn.WithEvalCell(net, nn.MSELoss(), True)(x, y.half())", **DATA),
    Case("nn.FixedLossScaleUpdateCell(4.0)(x[0, 0], Tensor(True))", **DATA),
    Case("ms.amp.auto_mixed_precision(net, 'O4')", **DATA, raises=True),
    Case(
        f"{BOOST}; a = boost.GradientAccumulation(2, nn.SGD([net.bias])); "
        "[a(x[0, 0], (x[i],)) for i in (0, 1, 2, 3, 0)]",
        **DATA,
    ),
    Case(f"{BOOST}; boost.GradientFreeze(4, 0, 0.7, 20).generate_freeze_index_sequence(4, 0, 0.7, 20)", **OPTIONS),
    Case(f"{BOOST}; n = boost.LessBN({LOSS}, True); n(x, y), [p.name for p in n.get_parameters()]", **DATA),
    Case(
        f"{BOOST}; f, w = {LOSS}, ms.ParameterTuple(net.trainable_params()); c, g = w.clone('c'), ms.grad(f, None, w); "
        f"d = boost.DimReduce(f, nn.SGD(w, 1.0), w, {BOWL}, 2, 0.55, 0.9, 0.01, 0.4, 0, 1); "
        "[d(f(x, y), g(x, y), Tensor(1.0), w, c, x, y) for _ in range(3)]; "
        "[setattr(p, 'name', p.name[-4:]) for p in w]",
        **DATA,
    ),
]
