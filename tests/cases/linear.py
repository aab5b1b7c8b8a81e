"""Fully connected and embedding layers."""

import numpy as np
from harness import Case, floats, given

ROWS, TABLE, IDS = floats(4, 3), floats(4, 2), given([[0, 2, 2], [3, 1, 2]], "int32")


def renormed(w, i):
    norms = np.abs(w).sum(1, keepdims=True)
    named = np.isin(np.arange(len(w)), i)[:, None]
    table = np.where(named & (norms > 1), w / norms, w)
    return table[i], table


def merged(w):
    """Fields 0 and 2 of one example: rows 1 and 2 with weights 2 and 1, and row 3. Field 1 has only padding."""
    both = np.stack([2 * w[1], w[2]])
    return [np.stack([first, 0 * first, w[3]])[None] for first in (both.sum(0), both.sum(0) / 3, both.max(0))]


CASES = [
    Case("net(x)", net="nn.Dense(3, 2)", x=ROWS),
    Case("net(x)", net="nn.Dense(3, 2, has_bias=False, activation='tanh')", x=floats(2, 2, 3)),
    Case("net(x)", net="nn.Dense(3, 2)", x=floats(3)),
    Case("net(x)", net="nn.Dense(3, 2)", x=floats(4, 5), raises=True),
    Case("net(x)", net="nn.Dense(3, 2)", x=floats(4, 3, dtype="float64"), raises=True),
    *(Case(f"nn.Dense({bad})", raises=True) for bad in ["0, 3", "1.0, 3", "2, 3, weight_init=ops.ones((3, 3))"]),
    Case("net(x), repr(net)", net="mint.nn.Linear(3, 2)", x=floats(2, 1, 3)),
    Case(
        "ops.Dense()(x, w, b), ops.dense(x, w, b), mint.nn.functional.linear(x, w)", x=ROWS, w=floats(2, 3), b=floats(2)
    ),
    Case(
        "net(x, y), ops.bidense(x, y, net.weight), repr(net)",
        net="nn.BiDense(3, 2, 2)",
        x=floats(2, 1, 3),
        y=floats(2, 1, 2),
    ),
    Case("net(x, x)", net="nn.BiDense(3, 2, 2)", x=ROWS, raises=True),
    Case("net(x)", net="nn.DenseBnAct(3, 2, has_bn=True, activation='leakyrelu', alpha=0.3)", train=True, x=ROWS),
    *(
        Case("net(x)", net=f"nn.TimeDistributed(nn.Dense(3, 2), {axes})", x=floats(2, 3, 1, 3))
        for axes in ["1", "2, 0"]
    ),
    Case("net(i), net(i[0, 1]), repr(net)", net="nn.Embedding(4, 2, padding_idx=2)", i=IDS),
    Case("net(-i)", net="nn.Embedding(4, 2)", i=IDS, numeric_grad="negative ids get none"),
    Case("net(i + 1)", net="nn.Embedding(4, 2, True)", i=IDS),
    Case("nn.Embedding(4, 2, embedding_table='ones', padding_idx=2)(i)", i=given([1, 2], "int64"), eager="sets a row"),
    Case("net(i + 1)", net="nn.Embedding(4, 2)", i=IDS, raises=True),
    Case("net(x)", net="nn.Embedding(4, 2)", x=floats(2, low=0), raises=True),
    Case("nn.Embedding(4, 2, padding_idx=4)", raises=True),
    Case("net(i + 1)", net="nn.EmbeddingLookup(4, 2)", i=IDS, numeric_grad="they are sparse"),
    Case(
        "nn.EmbeddingLookup(3, 2, Tensor([[0.3, 0.4], [3, 4], [0, 0]]), max_norm=1.0)(i)",
        i=given([[1, 2, 0]], "int32"),
        expect=lambda i: np.float32([[[0.6, 0.8], [0, 0], [0.3, 0.4]]]),
    ),
    Case("net(i)", net="nn.EmbeddingLookup(4, 2, target='DEVICE', sparse=False)", i=IDS),
    Case("ops.EmbeddingLookup()(w, i, 1)", w=TABLE, i=IDS, numeric_grad="they are sparse"),
    Case("ops.embedding(i, w)", w=TABLE, i=IDS, expect=lambda w, i: w[i]),
    Case(
        "ms.grad(lambda w: ops.embedding(i, w, -4, 0.1).sum())(w * 1),"
        "ms.grad(lambda w: mint.nn.functional.embedding(i, w, scale_grad_by_freq=True).sum())(w)",
        w=TABLE,
        i=IDS,
        expect=lambda w, i: (np.float32([[0, 0], [1, 1], [3, 3], [1, 1]]), np.ones_like(w)),
    ),
    Case(
        "w = w * 1\nops.embedding(i, w, None, 1.0, 1.0), w",
        w=TABLE,
        i=given([0, 2, 2], "int64"),
        expect=renormed,
        no_grad="the change of the table is not differentiated",
    ),
    Case("[(p.name, p.shape, p.requires_grad) for p in mint.nn.Embedding(4, 2, _freeze=True).get_parameters()]"),
    Case(
        "[nn.MultiFieldEmbeddingLookup(4, 2, 3, w, operator=o)(i, Tensor([[2.0, 1, 0, 1]]), "
        "f) for o in ('SUM', 'MEAN', 'MAX')]",
        w=TABLE,
        i=given([[1, 2, 0, 3]], "int32"),
        f=given([[0, 0, 1, 2]], "int32"),
        expect=lambda w, i, f: merged(w),
        no_grad="the table is a new Parameter",
        eager="makes Parameters",
    ),
]
