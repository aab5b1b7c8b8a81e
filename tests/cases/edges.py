"""The most used operations on integers, half precision, 0-d and empty inputs, mostly with negative axes and options.

Each call is listed under the kinds of input for which MindSpore has a sound result on CPU.
"""

import re

from harness import Case, floats, given, ints

CALLS_PER_CASE = 16


def operands(make, shape, batch):
    """A positive `x`, a `y` that broadcasts to it, indices `i`, images `v` and a convolution's weight `w`."""
    others = {"i": given([2, 0], "int32"), "v": make(batch, 4, 4, 4, low=-2), "w": make(2, 4, 1, 1, low=-2)}
    return {"x": make(*shape, low=1), "y": make(*shape[1:], low=-2), **others}


KINDS = {
    "integer": operands(lambda *shape, low: ints(*shape, low=low, high=4, dtype="int32"), (2, 3), 1),
    "half": operands(lambda *shape, low: floats(*shape, low=low, high=3, dtype="float16"), (2, 3), 1),
    "scalar": operands(lambda *shape, low: floats(*shape, low=low, high=3), (), 1),
    "empty": operands(lambda *shape, low: floats(*shape, low=low, high=3), (0, 3), 0),
}

COMPILED = {
    "integer half scalar empty": """
        ops.Add()(x, y); ops.add(x, y); ops.Sub()(x, y); ops.Mul()(x, y); ops.mul(x, y); x.mul(y); ops.Div()(y, x)
        ops.div(y, x, rounding_mode='floor'); ops.RealDiv()(y, x); ops.AddN()((x, x)); ops.Pow()(x, x); ops.pow(x, 2)
        ops.pows(x, 2); x.pow(2); ops.Neg()(x); ops.Abs()(-x); ops.abs(x); x.abs(); mnp.abs(x, ms.float32)
        ops.Square()(x); ops.square(x); mnp.square(x); ops.Sign()(x); ops.Round()(x); ops.Reciprocal()(x)
        ops.clip_by_value(x, 1, 2); ops.clamp(x, max=2); x.clip(1, 2); ops.Select()(x > y, x, x * 2)
        ops.select(x > y, x, x * 2); ops.where(x > y, x, y); mnp.where(x > y, x, y); x.masked_fill(x > y, 3)
        ops.Equal()(x, y); ops.equal(x, y); ops.NotEqual()(x, y); ops.Greater()(x, y); ops.GreaterEqual()(x, y)
        ops.Less()(x, y); ops.LessEqual()(x, y); ops.LogicalAnd()(x > y, y > 0); ops.logical_and(x, y)
        ops.LogicalOr()(x > y, y > 0); ops.logical_or(x, y); ops.LogicalNot()(x > y); ops.Sqrt()(x); ops.sqrt(x)
        mnp.sqrt(x, ms.float32); mnp.sin(x, ms.float32); mnp.cos(x, ms.float32); ops.ACos()(x / 8); ops.ReLU()(x)
        ops.relu(x, False); ops.ReduceSum(True)(x, -1); ops.sum(x, -1, True); ops.reduce_sum(x, -1); mnp.sum(x, -1)
        x.sum(-1); ops.ReduceMean(True)(x, -1); ops.mean(x, -1, True); ops.reduce_mean(x, -1); x.mean(-1)
        ops.ReduceMax()(x, -1); ops.ReduceMin()(x, -1); ops.norm(x, dim=-1); x.norm(dim=-1); ops.Shape()(x)
        ops.shape(x); ops.DType()(x); ops.dtype(x); ops.Size()(x); x.dim(); ops.Cast()(x, ms.float32)
        ops.cast(x, ms.int64); x.astype('float32', copy=False); x.to(ms.float32); x.float(); x.copy(); x.value()
        ops.Identity()(x); ops.identity(x); ops.stop_gradient(x); ops.depend(x, y); ops.Depend()(x, y)
        ops.partial(ops.add, x)(y); ops.Reshape()(x, (-1,)); ops.reshape(x, (-1,)); x.reshape(-1); x.view(-1)
        mnp.reshape(x, -1); x.flatten(start_dim=-1); ops.ExpandDims()(x, -1); ops.expand_dims(x, -1); x.expand_dims(-1)
        mnp.expand_dims(x, -1); ops.unsqueeze(x, -1); x.unsqueeze(-1); ops.Squeeze(-1)(x[..., None])
        ops.squeeze(x[..., None], -1); x[..., None].squeeze(-1); mnp.squeeze(x[..., None], -1); x.transpose(-1, 0)
        ops.Tile()(x, (1, 2)); ops.tile(x, (1, 2)); x.tile((1, 2)); mnp.tile(x, (1, 2))
        ops.BroadcastTo((2, *x.shape))(x); ops.broadcast_to(y, x.shape); y.broadcast_to(x.shape)
        mnp.broadcast_to(y, x.shape); y.expand_as(x); ops.meshgrid(y, x.ravel(), indexing='ij')
        ops.Meshgrid('ij')((y, x.ravel())); ops.Stack(-1)((x, x)); ops.stack((x, x), -1); mnp.stack((x, x), -1)
        mnp.pad(x, 1); ops.ZerosLike()(x); ops.zeros_like(x, dtype=ms.int64); ops.OnesLike()(x); ops.ones_like(x)
        mnp.ones_like(x); ops.Zeros()(x.shape, x.dtype); ops.zeros(x.shape, x.dtype); mnp.zeros(x.shape, x.dtype)
        ops.Ones()(x.shape, x.dtype); ops.ones(x.shape, x.dtype); mnp.ones(x.shape, x.dtype)
        ops.Fill()(x.dtype, x.shape, 2); ops.fill(x.dtype, x.shape, 2); ops.full(x.shape, 2, dtype=x.dtype)
        mnp.full(x.shape, 2, x.dtype); mnp.empty(x.shape, x.dtype).shape; mnp.array(x); ops.Eye()(x.size, 2, x.dtype)
        ops.eye(x.size, 2, x.dtype); mnp.eye(x.size, 2, 1, x.dtype); ops.arange(x.size, dtype=x.dtype)
        ops.scalar_to_tensor(2, x.dtype); ops.ScalarToTensor()(2, x.dtype); ops.OneHot(-1)(i, 3, y.max(), y.min())
        ops.one_hot(i, 3, y.max(), y.min(), -1); ops.mse_loss(x, y, 'sum')
        ops.range(Tensor(0, x.dtype), Tensor(x.size, x.dtype), Tensor(2, x.dtype), 9); ops.UniformReal(1)(x.shape) < 1
        ops.StandardNormal(1)(x.shape) * 0; ops.UniformInt(1)(x.shape, Tensor(2, ms.int32), Tensor(3, ms.int32))
        ops.MaskedFill()(x, x > y, y.max()); ops.masked_fill(x, x > y, y.max()); ops.not_equal(x, y); ops.isnan(x)
        ops.logical_not(x > y); mnp.power(x, 2); ops.addn((x, x)); x.t(); ops.composite.ones_like(x)
        ops.mixed_precision_cast(ms.float16, x); ops.standard_normal(x.shape, 1) * 0; x.clamp(1, 2); (x > y).any()
        (x > y).all(); x.add(y); x.sqrt(); x.contiguous(); x.numel(); x.int(); x.fill(2); y.expand(x.shape)
        x.resize((2, 4))
    """,
    "integer half empty": """
        mnp.mean(x, -1); ops.CumSum()(x, -1); ops.Sort(-1)(x); ops.TopK(False)(x, 1); ops.topk(x, 1, -1)
        ops.MatMul(False, True)(x, x); ops.matmul(x, y); mnp.matmul(x, y, ms.float32)
        ops.BatchMatMul(False, True)(x[None], x[None]); ops.bmm(x[None], x.T[None])
        ops.tensor_dot(x, y, ((-1,), (-1,))); mnp.cross(x, y, axis=-1); ops.BiasAdd()(x, y); ops.Flatten()(x)
        ops.flatten(x, start_dim=-2); ops.Transpose()(x, (-1, 0)); ops.transpose(x, (-1, 0)); x.permute(-1, 0)
        mnp.transpose(x, (-1, 0)); x.swapaxes(-1, 0); ops.ReverseV2([-1])(x); mnp.flip(x, -1); mnp.roll(x, 1, -1)
        mnp.diag(x); ops.repeat_elements(x, 2, -1); ops.Concat(-1)((x, x)); ops.concat((x, x), -1); ops.cat((x, x), -1)
        mnp.concatenate((x, x), -1); ops.Split(-1, 3)(x); ops.split(x, 1, -1); mnp.split(x, 3, -1); ops.Unstack(-1)(x)
        ops.Pad(((0, 0), (1, 0)))(x); ops.Gather()(x, i, -1); ops.gather(x, i, -1)
        ops.GatherD()(x, -1, i[: len(x), None]); ops.gather_elements(x, -1, i[: len(x), None])
        ops.GatherNd()(x.T, i[:, None]); ops.ScatterNd()(i[: len(x), None], x, (3, 3))
        ops.tensor_scatter_elements(x, i[: len(x), None], x[:, :1], -1); ops.Slice()(x, (0, 1), (-1, 2))
        ops.ResizeNearestNeighbor((2, 3))(v); ops.DepthToSpace(2)(v); ops.multinomial(x[:, :1], 1)
        ops.mm(x, x.T); ops.gather_d(x, -1, i[: len(x), None]); mnp.tensordot(x, y, (-1, -1)); ops.chunk(x, 2, -1)
        x.chunk(2, -1); mnp.repeat(x, 2, -1); x.split(1, -1); x.sort(-1); x.argsort(-1)
        x.repeat_interleave(2, -1)
        ops.CropAndResize('nearest', 0.5)(v, Tensor([[0.1, 0.2, 0.9, 1.5]])[: len(v)], i[1 : 1 + len(v)], (2, 2))
    """,
    "half scalar empty": """
        ops.Floor()(x); ops.floor(x); ops.Rsqrt()(x); ops.Exp()(x); ops.exp(x); mnp.exp(x, ms.float32); ops.Log()(x)
        ops.log(x); mnp.log(x, ms.float32); ops.Sin()(x); ops.sin(x); ops.Cos()(x); ops.cos(x); ops.Tanh()(x)
        ops.tanh(x); ops.Sigmoid()(x); ops.sigmoid(x); ops.Softplus()(x); ops.GeLU()(x); ops.LpNorm(-1)(x)
        ops.L2Loss()(x); ops.SigmoidCrossEntropyWithLogits()(x, x / 8); ops.SmoothL1Loss(0.5, 'sum')(x, x * 2)
        ops.KLDivLoss('sum')(x, x / 8); ops.binary_cross_entropy_with_logits(x, x / 8, x, x, 'sum')
        ops.randn(x.shape, dtype=x.dtype) * 0; ops.rand(x.shape, dtype=x.dtype) < 1
        ops.randn_like(x, dtype=x.dtype) * 0; mnp.randn(x.shape, dtype=x.dtype) * 0; ops.dropout(x, 0.0)
        ops.Dropout(1.0)(x)[0]; x.exp()
    """,
    "integer half scalar": """
        ops.Maximum()(x, y); ops.maximum(x, y); mnp.maximum(x, y, ms.float32); ops.Minimum()(x, y); ops.minimum(x, y)
        mnp.minimum(x, y, ms.float32); ops.max(x, -1); x.max(dim=-1)
        ops.ArgMaxWithValue(-1)(x); ops.ArgMinWithValue(-1)(x)
        ops.argmax(x, -1); mnp.meshgrid(y, x.ravel(), indexing='ij'); mnp.zeros_like(x, ms.int64)
        mnp.arange(x.size, dtype=x.dtype); mnp.linspace(0, 5, x.size, dtype=x.dtype, axis=-1)
        ops.normal(x.shape, x, x * 0, 1); x.argmax(-1)
    """,
    "half empty": """
        ops.Softmax(-2)(x); ops.softmax(x, -2); ops.LogSoftmax(-2)(x); ops.log_softmax(x, -2); ops.L2Normalize(-1)(x)
        ops.NLLLoss('sum')(x, i[: len(x)], y); ops.Conv2D(2, 1)(v, w); ops.conv2d(v, w, stride=2); ops.AvgPool(2, 2)(v)
        ops.interpolate(v, (2, 3), mode='bilinear'); ops.grid_sample(v, v[:, :2].permute(0, 2, 3, 1) / 8)
        ops.ResizeBilinearV2(True)(v, (2, 3)); ops.cross_entropy(x, i[: len(x)], y, reduction='sum')
        ops.BinaryCrossEntropy('sum')(x / 8, x / 9, x); x.dot(x.T)
    """,
    "half": """
        x.var(-1); x.std(-1); ops.SoftmaxCrossEntropyWithLogits()(x, x / 8)[0]; ops.avg_pool2d(v, 2, 2)
        ops.AvgPool3D((1, 2, 2), 2)(v[:, :, None]); mnp.clip(x, 1, 2)
        ops.MaxPool(2, 2)(v); ops.MaxPool3D((1, 2, 2), 2)(v[:, :, None]); ops.AdaptiveAvgPool2D(2)(v)
    """,
    "integer half": """
        mnp.amax(x, -1); ops.Argmax(-1)(x); ops.pad(x, (1, 0))
        ops.StridedSlice()(x, (0, -1), (2, 0), (1, -1)); ops.ReverseSequence(1)(x, i[: len(x)])
        ops.RandomChoiceWithMask(2)(x < 0); ops.clip_by_global_norm((x, y))
    """,
    "scalar empty": """
        mnp.clip(x, 1, 2, ms.float32); ops.linspace(y.min(), y.max(), 3); ops.LinSpace()(y.min(), y.max(), 3)
    """,
    "integer": """
        ops.randint(2, 3, x.shape, dtype=x.dtype)
        ops.uniform(x.shape, Tensor(2, x.dtype), Tensor(3, x.dtype), 1, x.dtype)
    """,
    "integer empty": """
        mnp.norm(x, axis=-1)
    """,
}
EAGER = {
    "integer half scalar empty": """
        ops.MaskedSelect()(x, x > y); ops.Assign()(Parameter(x * 1), x * 2)
        ops.assign(Parameter(x * 1), x * 2); ops.AssignAdd()(Parameter(x * 1), x); ops.assign_add(Parameter(x * 1), x)
    """,
    "integer half empty": """
        ops.nonzero(x); x.nonzero()
    """,
    "integer half scalar": """
        ops.Unique()(x.ravel()); x.sum().item()
    """,
    "integer half": """
        ops.ScatterNdUpdate(False)(Parameter(x.T * 1), i[:, None], x.T[:2])
    """,
}


def cases_of(table, **options):
    for kind, inputs in KINDS.items():
        calls = [call for kinds, text in table.items() if kind in kinds for call in re.split(r"; |\n +", text.strip())]
        for start in range(0, len(calls), CALLS_PER_CASE):
            code = ", ".join(calls[start : start + CALLS_PER_CASE])
            used = {name: spec for name, spec in inputs.items() if re.search(rf"\b{name}\b", code)}
            yield Case(code, **options, **used)


CASES = [
    Case(  # spellings whose gradients no other family takes
        "ops.Transpose()(x, (-1, 0)), ops.Square()(x), mnp.square(x), ops.Neg()(x), ops.Floor()(x), ops.Round()(x), "
        "ops.Sign()(x), ops.Depend()(x, x), mnp.squeeze(x[None]), mnp.broadcast_to(x[0], (2, 3)), "
        "ops.binary_cross_entropy_with_logits(x, Tensor([[0.25, 1, 0]] * 2)), ops.square(x), ops.abs(x), mnp.abs(x), "
        "ops.floor(x), ops.identity(x), x.expand_dims(-1), x.swapaxes(0, -1), mnp.amax(x, -1), ops.mm(x, x.T), "
        "ops.mixed_precision_cast(ms.float64, x), x.clamp(-1, 1), x.dot(x.T), x.repeat_interleave(2, -1)",
        x=floats(2, 3),
    ),
    *cases_of(COMPILED, no_grad="each operation's own family compares them"),
    *cases_of(EAGER, no_grad="most write to Parameters", eager="they make Parameters, or shapes depend on values"),
]
