"""Normalisation in every spelling."""

import numpy as np
from harness import Case, floats

IMAGES, ROWS, TWO, THREE = floats(2, 2, 3, 2), floats(4, 3), floats(2), floats(3)
POSITIVE = floats(3, low=0.5)


def standardized(x, axes, eps=1e-5):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + x.dtype.type(eps))


def rms(x, g):
    scale = 1 / np.sqrt(np.square(x).mean(tuple(range(-g.ndim, 0)), keepdims=True) + np.float32(0.1))
    return x * scale * g, scale


def cumulative_batch_norm(x):
    """Two batches, x and 2x, with equal shares; then x in evaluation mode."""
    mean, variance = 1.5 * x.mean(0), 2.5 * x.var(0, ddof=1)
    return standardized(x, 0), (x - mean) / np.sqrt(variance + 1e-5), np.int64(2)


CASES = [
    *(Case("net(x)", net="nn.BatchNorm2d(2)", train=train, x=floats(2, 2, 5, 4)) for train in (False, True)),
    Case("net(x)", net="nn.BatchNorm2d(2, 0.1, 0.5, affine=False, use_batch_statistics=True)", x=IMAGES),
    Case("net(x)", net="nn.BatchNorm2d(2, use_batch_statistics=False)", train=True, x=IMAGES),
    Case("net(x)", net="nn.BatchNorm2d(2)", train=True, x=floats(2, 2, 3, 2, dtype="float16")),
    *(Case("net(x)", net="nn.BatchNorm1d(3)", train=True, x=x) for x in (ROWS, floats(2, 3, 2))),
    Case("net(x)", net="nn.SequentialCell(nn.BatchNorm3d(2, momentum=0.7))", train=True, x=floats(2, 2, 2, 1, 3)),
    *(Case("net(x)", net="nn.BatchNorm2d(3)", x=x, raises=True) for x in (IMAGES, ROWS)),
    Case("net(x)", net="nn.BatchNorm3d(2)", x=IMAGES, raises=True),
    Case(
        "nn.SyncBatchNorm(2).set_train()(x), nn.BatchNorm2d(2, data_format='NHWC').set_train()(x),"
        "mint.nn.SyncBatchNorm(2).set_train()(x), mint.nn.BatchNorm2d(2, affine=False, track_running_stats=False)(x),"
        "mint.nn.functional.batch_norm(x, None, None, training=True)",
        x=IMAGES,
        eager="makes Parameters",
        expect=lambda x: [standardized(x, (0, 1, 2) if i == 1 else (0, 2, 3)) for i in range(5)],
    ),
    Case(
        "n = mint.nn.BatchNorm1d(3, momentum=None).set_train(); y = n(x); n(2 * x)\n"
        "y, n.set_train(False)(x), n.num_batches_tracked + 0",
        x=ROWS,
        expect=cumulative_batch_norm,
        no_grad="running statistics are constants",
        eager="makes Parameters",
    ),
    Case("[(p.name, p.shape, p.dtype, p.requires_grad) for p in mint.nn.BatchNorm3d(2).get_parameters()]"),
    Case(
        "m, v = Tensor([0.5, 1, 2]), Tensor([1.0, 2, 3]); y = ops.batch_norm(x, m, v, w, b)\n"
        "y, ops.BatchNorm(False, 0.1)(x, w, b, m, v)[0]",
        x=ROWS,
        w=THREE,
        b=THREE,
    ),
    Case(
        "m, v = m * 1, v * 1\nops.batch_norm(x, m, v, w, w, True, 0.3, 0.01), "
        "m, v, ops.BatchNorm(True)(x, w, w, m * 1, v * 1)[3:]",
        x=ROWS,
        w=THREE,
        m=THREE,
        v=POSITIVE,
        no_grad="statistics have no gradient in MindSpore",
    ),
    Case("net(x)", net="nn.LayerNorm([3])", x=floats(2, 2, 3)),
    Case("net(x)", net="nn.LayerNorm((3,))", x=floats(2, 3, dtype="float16")),
    Case("net(x)", net="nn.LayerNorm((3, 2), 1, 2, epsilon=0.1)", x=IMAGES),
    Case("net(x)", net="nn.LayerNorm((3,))", x=IMAGES, raises=True),
    *(
        Case(f"nn.{bad}", raises=True)
        for bad in ["LayerNorm(3)", "LayerNorm(())", "GroupNorm(2, 3)", "InstanceNorm2d(0)"]
    ),
    Case("ops.LayerNorm(1, 1, 0.01)(x, w, b)", x=ROWS, w=THREE, b=THREE, numeric_grad="the statistics have none"),
    Case(
        "ops.layer_norm(x, (3, 2), w, w, 0.1), mint.nn.LayerNorm(2, bias=False)(x), ops.add_layer_norm(x, x, b, b)",
        x=IMAGES,
        w=floats(3, 2),
        b=TWO,
        expect=lambda x, w, b: (
            standardized(x, (2, 3), 0.1) * w + w,
            standardized(x, 3),
            (
                standardized(2 * x, 3) * b + b,
                2 * x.mean(3, keepdims=True),
                (4 * x.var(3, keepdims=True) + 1e-5) ** -0.5,
                2 * x,
            ),
        ),
    ),
    *(Case("net(x)", net="nn.GroupNorm(2, 4, 0.01)", x=floats(2, 4, *rest)) for rest in [(), (3,), (2, 1, 2)]),
    Case("net(x), ops.group_norm(x, 2)", net="mint.nn.GroupNorm(1, 2, affine=False)", x=IMAGES),
    Case("ops.group_norm(x, 2)", x=ROWS, raises=True),
    Case(
        "n = nn.InstanceNorm2d(2, momentum=0.25, gamma_init=2).set_train()\n"
        "n(x), n.moving_mean * 1, n.moving_variance * 1",
        x=IMAGES,
        no_grad="moving statistics are constants",
        eager="makes Parameters",
        expect=lambda x: (
            2 * standardized(x, (2, 3)),
            0.75 * x.mean((0, 2, 3)),
            0.25 + 0.75 * x.var((2, 3), ddof=1).mean(0),
        ),
    ),
    Case(
        "nn.InstanceNorm1d(2)(x[..., 0]), nn.InstanceNorm3d(2)(x[None])",
        x=IMAGES,
        expect=lambda x: (standardized(x[..., 0], 2), standardized(x[None], (2, 3, 4))),
    ),
    Case(
        "ops.rms_norm(x, g, 0.1), ops.RmsNorm(0.1)(x, g[0]), ops.add_rms_norm(x, x, g, 0.1)",
        x=IMAGES,
        g=floats(3, 2),
        expect=lambda x, g: (rms(x, g), rms(x, g[0]), (*rms(2 * x, g), 2 * x)),
    ),
    Case("ops.lrn(x, 1, 2.0, 0.5, 0.75), nn.LRN()(x)", x=floats(1, 4, 2, 2)),
]
