"""The primitives that gradients are made of."""

from harness.case import Case, floats, given

G = "ops.operations._grad_ops"
FEW = "MindSpore has few second derivatives"
PAIR = {"a": floats(2, 3, low=0.1, high=0.9), "b": floats(2, 3)}
SIGNED = {"a": floats(2, 3, low=-7, high=7), "b": floats(2, 3)}
IMAGE = floats(1, 2, 4, 4)
LABELS = given([2, 0], "int32")


def backward(code, **inputs):
    return Case(f"{G}.{code}", numeric_grad=FEW, **inputs)


CASES = [
    *(
        backward(f"{name}Grad()(a, b)", **PAIR)
        for name in "ACos Abs Acosh Asin Asinh Atan Inv LogSoftmax Reciprocal Rsqrt Sigmoid Sqrt Tanh".split()  # noqa: SIM905
    ),
    *(
        backward(f"{name}Grad()(b, a)", **SIGNED)
        for name in "Elu FastGeLU HShrink HSigmoid HSwish ReLU6 Relu SiLU SoftShrink Softplus".split()  # noqa: SIM905
    ),
    backward("LogitGrad(1e-3)(b, a)", **PAIR),
    backward("GeLUGrad()(b, a, a)", **PAIR),
    backward("GluGrad(0)(b[:1], a)", **SIGNED),
    backward("DropoutGrad(0.8)(b, (a > 0).astype(ms.float32))", **SIGNED),
    backward("BiasAddGrad()(x)", x=IMAGE),
    backward("PReLUGrad()(x * 2, x, w)", x=IMAGE, w=floats(2)),
    *(backward(f"{name}Grad()(a, c, b)", **SIGNED, c=floats(3)) for name in ("Maximum", "Minimum")),
    *(backward(f"{name}GradGrad()(a, b, a * 2, b * 3)", **SIGNED) for name in ("Maximum", "Minimum")),
    backward("LayerNormGrad(1, 1)(a, b, a.var(1, keepdims=True), a.mean(1, True), w)", **SIGNED, w=floats(3)),
    *(
        backward(f"BatchNormGrad({flag})(x * x, x, w, x.mean((0, 2, 3)), x.var((0, 2, 3)), w)", x=IMAGE, w=floats(2))
        for flag in (True, False)
    ),
    backward("L2NormalizeGrad(1)(a, ops.L2Normalize(1)(a), b)", **SIGNED),
    backward("LRNGrad(1)(x * x, x, ops.LRN(1)(x))", x=IMAGE),
    *(
        backward(f"{name}PoolGrad(2, 2)(x, ops.{name}Pool(2, 2)(x), x[..., :2, :2])", x=IMAGE)
        for name in ("Max", "Avg")
    ),
    backward("MaxPoolGradGrad(2, 2)(x, ops.MaxPool(2, 2)(x), x * x)", x=IMAGE),
    backward("AdaptiveAvgPool2DGrad()(x, (1, 2, 6, 5))", x=IMAGE),
    backward("AdaptiveMaxPool2DGrad()(x[..., :2, :2], x, ops.AdaptiveMaxPool2D((2, 2))(x)[1])", x=IMAGE),
    *(backward(f"Resize{name}Grad(True)(x, x[..., :3, :2])", x=IMAGE) for name in ("Bilinear", "Bicubic")),
    backward("ResizeLinear1DGrad()(x[0], x[0, ..., :3])", x=IMAGE),
    *(backward(f"ResizeNearestNeighbor{name}Grad()(x, (2, 3))", x=IMAGE) for name in ("", "V2")),
    backward("UpsampleNearest3DGrad()(x[None], (1, 1, 1, 2, 3), (2, 4, 4), None)", x=IMAGE),
    backward("UpsampleTrilinear3DGrad()(x[None], (1, 1, 1, 2, 3), (2, 4, 4), None)", x=IMAGE),
    backward("GridSampler2DGrad()(x[..., :2, :2], x, grid)", x=IMAGE, grid=floats(1, 2, 2, 2, low=-1, high=1)),
    backward("SliceGrad()(b[:, :2], a, (0, 1), (2, 2))", **SIGNED),
    backward("StridedSliceGrad()(b, (4, 5), (0, 4), (4, 1), (2, -1))", b=floats(2, 3)),
    backward("GatherDGradV2()(a, 1, i, b[:, :2])", **SIGNED, i=given([[2, 2], [0, 1]], "int32")),
    backward("SmoothL1LossGrad()(a, b, a * b)", **SIGNED),
    backward("BinaryCrossEntropyGrad('none')(a, a * a, b, None)", **PAIR),
    backward("SigmoidCrossEntropyWithLogitsGrad()(b, a, a * b)", **PAIR),
    backward("NLLLossGrad()(a, b.sum(), i, w, w[i].sum())", **SIGNED, i=LABELS, w=floats(3, low=0.5)),
    Case(
        "ops.auto_generate.CdistGrad(3.0)(a[None, :, :2], a[None], b[None], ops.cdist(a, b, 3.0)[None])",
        numeric_grad=FEW,
        **SIGNED,
    ),
    backward("PdistGrad()(b[0, :1], a, ops.pdist(a))", **SIGNED),
    backward("MvlgammaGrad(2)(b, a + 1)", **PAIR),
    Case("ops.auto_generate.SoftmaxBackward()(b, a, 0)", expect=lambda a, b: a * (b - (a * b).sum(0)), **PAIR),
]
