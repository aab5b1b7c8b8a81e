"""Rearranging, joining, cutting and converting Tensors."""

import numpy as np
from harness import SHARING, Case, floats, given, ints

X = floats(2, 3, 2)
M = floats(2, 3)
V = floats(3)
WRITES = "MindSpore has no gradients for writes through a view"

CASES = [
    Case("ops.reshape(x, (3, -1)), x.reshape(12), x.reshape((4, 3)), x.view(-1, 2), ops.Reshape()(x, (1, 12))", x=X),
    Case("x.reshape(5)", x=X, raises=True),
    Case("ops.flatten(x), x.flatten(), ops.flatten(x, start_dim=0, end_dim=1), x.flatten(1), x.flatten('F')", x=X),
    Case("ops.transpose(x, (2, 0, 1)), x.transpose(0, 1), x.transpose(1, 2, 0), x.transpose(), x.T", x=X),
    Case("ops.transpose(x, (0, 1))", x=X, raises=True),
    Case("ops.swapaxes(x, 0, -2), ops.expand_dims(x, -1), ops.ExpandDims()(x, 1)", x=X),
    Case("ops.squeeze(x), ops.squeeze(x, 0), ops.squeeze(x, 1), x.squeeze(-1), x.squeeze()", x=floats(1, 3, 1)),
    Case("ops.broadcast_to(x, (2, -1, 3))", x=floats(2, 1)),
    Case("ops.cat([x, y], 1), ops.Concat(-2)((x, y))", x=X, y=floats(2, 1, 2)),
    Case("ops.cat([x, y])", x=X, y=floats(2, 1, 2), raises=True),
    Case("ops.stack([x, y]), ops.stack((x, y), -1)", x=X, y=X),
    Case("ops.cast(x, ms.int32), ops.Cast()(x, ms.float16), ops.cast(2, ms.float32)", x=X),
    Case("ops.stop_gradient(x) * x, ops.depend(x, None)", x=X),
    Case("x.permute(2, 0, 1), x.permute((1, -1, 0)), ops.permute(x, (0, 2, 1)), mint.permute(x, (2, 1, 0))", x=X),
    Case(
        "x.movedim(0, -1), ops.moveaxis(x, (0, 1), (2, 0)), x.swapdims(0, 1), mint.transpose(x, 0, 2), x.mT, x.t()", x=X
    ),
    Case("ops.moveaxis(x, 3, 0)", x=X, raises=True),
    Case(
        "x.H, x.mH, ops.adjoint(x), ops.ConjugateTranspose()(x * 1, (1, 0)), ops.t(x)",
        x=floats(2, 3, dtype="complex64"),
    ),
    Case(
        "x.unsqueeze(-1), ops.unsqueeze(x, 1), ops.Squeeze(0)(x), ops.Squeeze()(x), mint.squeeze(x, -1)",
        x=floats(1, 2, 1),
    ),
    Case("x.unsqueeze(4)", x=X, raises=True),
    Case("ops.Flatten()(x), ops.Flatten()(v), x.ravel(), x.view_as(x.T), x.reshape_as(x.T), mint.flatten(x)", x=X, v=V),
    Case("nn.Unflatten(-2, (1, -1))(x), nn.Identity()(x), ops.Identity()(x), ops.deepcopy(x)", x=X),
    Case("x.resize(2, 2), x.resize((4, 2)), x.resize()", x=M),
    Case("x.view(ms.int16), x.view(ms.int64)", x=ints(2, 2, dtype="int32")),
    Case("ops.atleast_1d(s), ops.atleast_2d([s, v]), ops.atleast_3d([s, v, m])", s=floats(), v=V, m=M),
    Case(
        "v.expand(2, -1), v.expand((1, 3)), v.broadcast_to((2, 3)), v.expand_as(m), ops.BroadcastTo((2, -1))(v)",
        v=V,
        m=M,
    ),
    Case("ops.BroadcastTo((-1, 3))(v)", v=V, raises=True),
    Case(
        "ops.concat([x, x], -1), mint.cat([x, x], 1), ops.Stack(1)([x, x]), ops.ParallelConcat()((x[:1], x[1:]))", x=M
    ),
    Case(
        "ops.hstack([v, v]), ops.hstack([m, m]), ops.vstack([v, m]), ops.dstack([v, v]), ops.column_stack([v, m.T])",
        v=V,
        m=M,
    ),
    Case("ops.cat([x, y]), ops.flip(y, (0,))", x=ints(1, 2), y=ints(0, 2)),
    Case("ops.split(x, 2, -1), ops.split(x, [1, 2], 1), x.split(1), x.split(2, axis=1), mint.split(x, 2, 1)", x=M),
    Case("ops.Split(-1, 3)(x), ops.chunk(x, 2, 1), x.chunk(5), x.chunk(2, dim=1)", x=M),
    Case("ops.SplitV([1, -1], 1, 2)(x)", x=M, expect=lambda x: np.split(x, [1], 1)),
    Case("ops.split(x, [1, 1], 1)", x=M, raises=True),
    Case("ops.split(x, 0)", x=M, raises=True),
    Case("ops.Split(1, 2)(x)", x=M, raises=True),
    Case(
        "ops.tensor_split(x, 2, 1), ops.tensor_split(x, [2, 1], 1), x.hsplit(2), x.vsplit([1]), x.dsplit(2)",
        x=ints(2, 3, 2),
    ),
    Case("ops.unstack(x, -1), ops.Unstack()(x), x.unbind(1), ops.unbind(x[0])", x=M),
    Case("ops.slice(x, (0, 1, 0), (-1, 2, 1)), ops.Slice()(x, (1, 0, 1), (1, 1, 1)), ops.narrow(x, 1, 1, 2)", x=X),
    Case("ops.slice(x, (0, 1), (1, 3))", x=M, raises=True),
    Case("ops.narrow(x, 1, 2, 2)", x=M, raises=True),
    Case(
        "ops.strided_slice(x, (0, -1), (5, 0), (1, -1)), ops.StridedSlice(2, 1)(x, (1, 2, 0), (0, 3, 2), (1, 2, 1))",
        x=X,
    ),
    Case(
        "a = (x, (1, 0, 1), (2, 2, 2), (1, 1, 1)); ops.StridedSlice(0, 0, 2, 0, 1)(*a), "
        "ops.StridedSlice(new_axis_mask=2)(*a)",
        x=X,
        expect=lambda x: (x[1, ..., 1:2], x[1:2, None, 1:2]),  # MindSpore misreads after a new axis
    ),
    Case("ops.slice_scatter(x, s, 1, 0, None, 2), x.select_scatter(s[0], -1, -2)", x=M, s=floats(2, 2)),
    Case("ops.slice_scatter(x, x, 1, 1)", x=M, raises=True),
    Case(
        "y = x * 1; a, b = y.chunk(2, 1); a[0] = 7; y.unbind()[1][2] = 8; y[1, 0] = 9; y, a, b",
        x=M,
        **SHARING,
    ),
    Case("x.tile(2, 1, 2), x.tile(dims=(1, 2))", x=M),
    Case("ops.tile(x, (2,)), ops.Tile()(x, (2, 1, 1)), x.tile((1, 2)), mnp.tile(x, 2)", x=M),
    Case("ops.repeat_elements(x, 2, -1), ops.repeat_interleave(x, 2), ops.repeat_interleave(x, [2, 0, 1], 1)", x=M),
    Case("ops.repeat_interleave(x, n, 0)", x=M, n=given([1, 2], "int32"), eager="the counts decide the shape"),
    Case("ops.repeat_interleave(x, [1, 2], 1)", x=M, raises=True),
    Case(
        "x.repeat(2, 1, 2), x.repeat((1, 2)), x.repeat(2, axis=0), mint.repeat_interleave(x, 2, 0, output_size=4)",
        x=M,
        expect=lambda x: (np.tile(x, (2, 1, 2)), np.tile(x, (1, 2)), x.repeat(2, 0), x.repeat(2, 0)),
    ),
    Case(
        "ops.flip(x, (0, -1)), ops.ReverseV2([1])(x), x.fliplr(), x.flipud(), ops.rot90(x, -1, (0, 1)), "
        "x.rot90(2, [1, 0])",
        x=M,
    ),
    Case("ops.ReverseSequence(0, 1)(x, n), ops.reverse_sequence(x, n, 2, 1)", x=X, n=ints(3, low=0, high=3)),
    Case("ops.reverse_sequence(x, Tensor([4, 1]), 1)", x=M, raises=True),
    Case(
        "ops.roll(x, 2), x.roll((1, -4), (0, -1)), ops.Roll(1, 1)(x), nn.Roll(1, 1)(x), mint.stack([x, x], -1)",
        x=M,
        expect=lambda x: (np.roll(x, 2), np.roll(x, (1, -4), (0, 1)), *[np.roll(x, 1, 1)] * 2, np.stack([x, x], -1)),
    ),
    Case(
        "ops.space_to_batch_nd(x, [2, 3], [[1, 0], [0, 1]]), ops.SpaceToBatchND(2, [[0, 1], [0, 0]])(x)",
        x=floats(2, 1, 3, 2),
    ),
    Case("ops.batch_to_space_nd(x, [2, 1], [[1, 0], [0, 1]])", x=floats(4, 2, 1, 2)),
    Case(
        "m = [[1, 0], [0, 0]]; ops.BatchToSpace(2, m)(ops.SpaceToBatch(2, m)(x))",
        x=floats(1, 2, 1, 2),
        expect=lambda x: x,
    ),
    Case(
        "x.half(), x.double(), x.int(), x.long(), x.short(), x.bool(), x.half().float(), x.abs().byte(), x.bfloat16()",
        x=V,
    ),
    Case(
        "x.to(ms.int32), x.to(i), x.to('CPU'), x.to(dtype=ms.float16), x.type_as(i), x.type(ms.int8), x.type()",
        x=V,
        i=ints(1),
    ),
    Case(
        "ops.shape(x), ops.Shape()(x), ops.Rank()(x), ops.Size()(x), ops.TensorShape()(x), x.dim(), x.numel(), "
        "x.strides",
        x=X,
    ),
    Case("str(ops.DType()(x)), ops.is_floating_point(x), x.is_complex(), x.is_signed(), ops.dyn_shape(x.sum())", x=M),
    Case(
        "[repr(ops.typeof(v)) for v in (x, 1, 1.0, True)], isinstance(ops.typeof((x,)), "
        "ms.dtype.Tuple), str(ms.get_py_obj_dtype(1.0))",
        x=M,
    ),
    Case("[isinstance(t, k) for t in (ms.int8, ms.float16, ms.bool_) for k in (ms.dtype.Int, ms.dtype.Float)]"),
    Case("str(ms.dtype.Int(16)), str(ms.tensor_type), str(ms.QuantDtype.UINT2), ms.QuantDtype.UINT2.value()"),
    Case(
        "ops.make_range(1, 6, 2), ops.tuple_len((1, 2)), ops.InvertPermutation()((1, 2, 0)), "
        "ops.scalar_cast(2.5, ms.int64)"
    ),
    Case(
        "ops.DataFormatDimMap()(i), ops.DataFormatDimMap('NCHW', 'NHWC')(i)", i=ints(6, low=-4, high=4, dtype="int32")
    ),
    Case(
        "x.T.stride(), x[1].storage_offset(), x[:, 1].is_contiguous(), x[1].is_contiguous(), x[::2, 1:].stride(0)",
        eager=SHARING["eager"],
        x=floats(3, 3),
    ),
    Case("y = x * 1; z = y.T.contiguous(); z[0] = 5; y, z, z.is_contiguous()", x=M, **SHARING),
    Case("y = x * 1; y.copy_(v); z = x * 1; z.assign_value(v); y, z", x=M, v=V, no_grad="MindSpore has none"),
    Case(
        "y = x * 1; y.set_dtype(ms.int32); y, x.fill(2), x.itemset(4, 9), x.itemset((0, 1), 9)",
        x=M,
        numeric_grad=WRITES,
    ),
    Case("x.data * x", x=V),
    Case(
        "y = x * 1; y[0].zero_(); y[1, :2].fill_(3); y.data[1, 2:].copy_(4); y",
        eager=SHARING["eager"],
        x=ints(2, 3),
        expect=lambda x: np.array([[0, 0, 0], [3, 3, 4]]),
    ),
    Case("Tensor.convert_bytes_to_tensor(x.get_bytes(), (3, 2), x.dtype)", x=ints(2, 3), eager="bytes are on the host"),
    Case(
        "mnp.expand_dims(x, (0, -1)), mnp.transpose(x), mnp.rollaxis(x, 2), mnp.rollaxis(x, 0, 2), mnp.reshape(x, -1)",
        x=X,
    ),
    Case(
        "mnp.concatenate([v, i]), mnp.stack([v, i], 1), mnp.concatenate(m), mnp.append(m, v), mnp.vstack([m, v])",
        m=M,
        v=V,
        i=ints(3),
    ),
    Case("mnp.split(x, 3, 1), mnp.array_split(x, 2, -1), mnp.hsplit(x, [1]), mnp.broadcast_arrays(x, x[0])", x=M),
    Case("mnp.flip(x), mnp.flip(x, 1), mnp.roll(x, 2), mnp.roll(x, 1, (0, 1)), mnp.rot90(x), mnp.repeat(x, 2, 0)", x=M),
    Case("mnp.apply_along_axis(mnp.diag, 0, x), mnp.apply_over_axes(lambda a, axis: a.sum(axis), x, (0, 1))", x=M),
]
