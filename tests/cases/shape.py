"""Rearranging, joining and making Tensors."""

from harness import Case, floats, given, ints

X = floats(2, 3, 2)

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
    Case("ops.zeros(2), ops.ones((1, 2), ms.int64)"),
    Case("ops.zeros_like(x), ops.ones_like(x, dtype=ms.float16)", x=ints(2)),
    Case("ops.arange(3), ops.arange(0, 1, 0.25), ops.arange(5, 1, -2, dtype=ms.int32)"),
    Case("ops.one_hot(i, 3), ops.one_hot(i, 3, Tensor(2.0), Tensor(-1.0), 0)", i=given([0, 2, 5, -1], "int32")),
    Case("ops.stop_gradient(x) * x, ops.depend(x, None)", x=X),
]
