"""Kernels that other families run only eagerly, without gradients or not at all, here under every transform."""

import numpy as np
from harness import Case, floats, given, ints
from scipy import special

X, IMAGES = floats(2, 3), floats(1, 3, 3, 1)
CSR = "a = ms.CSRTensor(Tensor([0, 2, 3]), Tensor([0, 2, 1]), v, (2, 3)); "
KERNELS = "from msjax._core.dispatch import call; from msjax._kernels import collectives, gradients, normalization; "
COMPLEX = "MindSpore conjugates them otherwise"


def dense(v):
    return np.array([[v[0], 0, v[1]], [0, v[2], 0]], v.dtype)


CASES = [
    # Random operations, through what every draw has in common.
    Case(
        "y, (z, mask) = ops.dropout(x, 0.5), ops.Dropout(0.5)(x); ops.where(y == 0, x * 2, y), z + x * 2 * (1 - mask)",
        x=X,
        expect=lambda x: (x * 2, x * 2),
    ),
    Case(
        "ops.rrelu(x, 0.25, 0.25), ops.gumbel_softmax(x).sum(-1) * x[:, 0], "
        "mint.normal(x, x * 0), ops.shuffle(x).sum(0)",
        x=X,
        expect=lambda x: (np.maximum(x, x / 4), x[:, 0], x, x.sum(0)),
    ),
    Case(  # These give Float32, which is too coarse for finite differences. Each is x, or 0, plus a multiple of y.
        "s, mask = x.shape, Tensor([0b101], ms.uint8)\n"
        "f = lambda x, y: ops.laplace(s, x, y) + ops.uniform(s, x, x + y) + ops.gamma(s, Tensor(2.0), y) "
        "+ ops.ParameterizedTruncatedNormal()(s, x, y, x - y, x + 2 * y) + ops.DropoutDoMask()(y, mask, 0.5) "
        "+ mnp.geomspace(y, 4 * y, 3)[1] + mnp.bincount(mnp.arange(3), y, length=3)\n"
        "value, (dx, dy) = ms.value_and_grad(f, (0, 1))(x, y); dx, value - y * dy",
        x=floats(3),
        y=floats(3, low=0.5),
        no_grad="the results are gradients",
        expect=lambda x, y: (np.full_like(x, 3), 3 * x),
    ),
    Case(
        KERNELS + "call(normalization.instance_statistics, x[None], x[:, 0], x[:, 1], share=0.5)",
        x=X,
        no_grad="moving statistics are constants",
        expect=lambda x: ((x[:, 0] + x.mean(1)) / 2, (x[:, 1] + x.var(1, ddof=1)) / 2),
    ),
    Case(  # What a rank computes around an exchange, which no public name reaches in one process.
        KERNELS + "rows = ops.stack([call(normalization.batch_summary, z, axis=1) for z in (x, y)]); "
        "call(normalization.pooled_moments, rows, [], 0.1), call(collectives.combine, x, op='max'), "
        "call(collectives.unpacked, call(collectives.packed, [x, y], dtype=x.dtype.dtype), [x, y], divisor=2), "
        "call(collectives.kept_if, call(collectives.with_slope_of, x, x), x > 0), "
        "call(collectives.adaptive_sum, ops.stack((x, x))), call(gradients.rescale_gradient, x, 4.0, 4.0)",
        x=X,
        y=X,
        expect=lambda x, y: (
            (np.vstack([x, y]).mean(0), np.vstack([x, y]).var(0)),
            *(x.max(0), (x / 2, y / 2), np.maximum(x, 0), x, x),
        ),
    ),
    Case(
        CSR + "a.to_dense(), a.sum(1), (a * x).values, ops.csr_softmax(a, v.dtype).values",
        v=floats(3),
        x=X,
        expect=lambda v, x: (
            dense(v),
            dense(v).sum(1, keepdims=True),
            v * x[[0, 0, 1], [0, 2, 1]],
            np.float32([*special.softmax(v[:2]), 1]),
        ),
    ),
    Case(  # In Float64, since JAX's rule for these gradients traces an unused array of that dtype.
        CSR + "a.mm(x), a.to_coo() @ x, a.to_coo().to_csr().values",
        v=floats(3, dtype="float64"),
        x=floats(3, 2, dtype="float64"),
        expect=lambda v, x: (dense(v) @ x, dense(v) @ x, v),
    ),
    Case(
        "z = ops.Complex()(x, y); z.conj().imag(), z.angle(), ops.view_as_real(ops.polar(x, y)), z.adjoint().imag()",
        x=X,
        y=X,
        numeric_grad=COMPLEX,
    ),
    Case("z.abs(), ops.ComplexAbs()(z), mnp.result_type('i2', z.real(), True)", z=floats(2, dtype="complex64")),
    Case(
        "ops.ceil(x), ops.truncate_div(x, y), ops.heaviside(x, y), i.choose([x, y])",
        x=X,
        y=X,
        i=ints(2, 3, low=0, high=2),
        expect=lambda x, y, i: (np.ceil(x), np.trunc(x / y), np.heaviside(x, y), i.choose([x, y])),
    ),
    Case(
        "ops.ExtractImagePatches((1, 1, 2, 2), (1, 1, 1, 1), (1, 1, 1, 1))(x), "
        "ops.ExtractVolumePatches((1, 1, 1, 2, 2), (1, 1, 1, 1, 1), 'VALID')(x[None])",
        x=floats(1, 1, 2, 3),
        expect=lambda x: (lambda y: (y.reshape(1, 4, 1, 2), y.reshape(1, 4, 1, 1, 2)))(
            np.stack([x[0, 0, row, column : column + 2] for row in (0, 1) for column in (0, 1)])
        ),
    ),
    Case(
        "s = Tensor([2, 4], ms.int32); ops.ResizeArea()(x, s), "
        "ops.ScaleAndTranslate('triangle')(x, s, Tensor([0.7, 1.3]), Tensor([0.2, -0.4]))",
        x=IMAGES,
        no_grad="they are computed in Float32, which is too coarse for finite differences",
    ),
    Case("ops.Col2Im(2)(x, Tensor([2, 3], ms.int32))", x=floats(1, 1, 4, 2)),
    Case(
        "ids = Tensor([[1, 2, 0]]); net(ids, x, Tensor([[0, 0, 1]])) - nn.EmbeddingLookup.construct(net, ids)[:, 1:]",
        net="nn.MultiFieldEmbeddingLookup(3, 2, 2, max_norm=0.5)",
        x=given([[0, 1, 1]]),
        expect=lambda x: np.zeros((1, 2, 2), "float32"),
    ),
    Case("ops.clip_by_norm(x, 1.0)", x=X, expect=lambda x: x / np.linalg.norm(x)),
    Case(
        "ops.NonMaxSuppressionV3()(b, s, 3, 0.5, 0.0)",
        b=given([[0, 0, 2, 2], [0, 0, 2, 3], [3, 3, 4, 4]]),
        s=given([0.2, 0.9, 0.5]),
        eager="the count varies",
        expect=lambda b, s: np.int32([1, 2]),
    ),
    Case(
        "x.repeat(2, 1, 0), x.repeat(1, 2), i.repeat(2), i[0].repeat(3), h.repeat(2, 1)",
        x=X,
        i=ints(3),
        h=floats(2, dtype="float16"),
        expect=lambda x, i, h: [
            *(np.tile(x, (2, 1, 0)), np.tile(x, (1, 2)), np.tile(i, 2), np.tile(i[0], 3)),
            np.tile(h, (2, 1)),
        ],
    ),
    Case(
        "ops.Einsum('...i,...i')((x, x[:1])), ops.Einsum('ij,kj')((x[:0], x)), ops.Einsum(',i')((i[0], i)), "
        "ops.Einsum('i,i')((h, h)), ops.FloatStatus()(h), ops.FloatStatus()(x[:0])",
        x=X,
        i=ints(3),
        h=floats(2, dtype="float16"),
        expect=lambda x, i, h: [(x * x[:1]).sum(1), x[:0] @ x.T, i[0] * i, h @ h, *np.float32([[0], [0]])],
    ),
]
