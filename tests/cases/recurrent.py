"""Recurrent cells, layers and primitives."""

import numpy as np
from harness import Case, floats

X, H, STEP = floats(4, 3, 2), floats(3, 2), floats(3, 3)
IN_FLOAT32 = "they are compared in Float32"
LENGTHS = "Tensor([4, 1, 2], ms.int32)"


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def dynamic_lstm(x, w, b, h):
    h, c, steps = h[0], 2 * h[0], []
    for row in x:
        i, j, f, o = np.split(np.concatenate([row, h], 1) @ w + b, 4, 1)
        i, j, f, o = sigmoid(i), np.tanh(j), sigmoid(f + 0.5), sigmoid(o)
        c = f * c + i * j
        h = o * np.tanh(c)
        steps.append((h, h, c, i, j, f, o, np.tanh(c)))
    return list(np.stack(steps, 1))


def dynamic_lstm_edges(x, w, b, h):
    """The outputs have the dtype of `b`, except for h, which has that of `x`. Then the same of no input."""
    outputs = dynamic_lstm(x, w, b, h)
    outputs[1] = outputs[1].astype(x.dtype)
    return outputs, [y[:0, :0] for y in outputs]


def dynamic_gru(x, w, u, b, h):
    steps = []
    for row in x:
        (xz, xr, xn), (hz, hr, hn) = np.split(row @ w, 3, 1), np.split(h @ u + b, 3, 1)
        z, r = sigmoid(xz + hz), sigmoid(xr + hr)
        new = np.tanh(xn + r * hn)
        h = (1 - z) * new + z * h
        steps.append((h, h, z, r, new, hn))
    return list(np.stack(steps, 1))


CASES = [
    *(
        Case("net(x, h)", net=f"nn.{cell}", x=STEP, h=H)
        for cell in ["RNNCell(3, 2)", "RNNCell(3, 2, False, 'relu')", "GRUCell(3, 2)"]
    ),
    Case("net(x, (h, c))", net="nn.LSTMCell(3, 2)", x=STEP, h=H, c=H),
    Case("net(x, h)", net="nn.LSTMCell(3, 2)", x=STEP, h=H, raises=True),
    Case("net(x)", net="nn.LSTM(2, 3)", x=X),
    Case(
        f"net(x, (h, c), {LENGTHS})",
        net="nn.LSTM(2, 1, 2, dropout=0.5, bidirectional=True)",
        x=X,
        h=floats(4, 3, 1),
        c=floats(4, 3, 1),
    ),
    Case("net(x)", net="nn.LSTM(2, 2, has_bias=False, batch_first=True, bidirectional=True)", x=X),
    Case(f"net(x, h, {LENGTHS})", net="nn.GRU(2, 2, bidirectional=True)", x=X, h=floats(2, 3, 2)),
    Case("net(x)", net="nn.GRU(2, 2, 2, False, True)", x=floats(2, 3, 2, dtype="float16")),
    Case(f"net(x, None, {LENGTHS})", net="nn.RNN(2, 2, 2, nonlinearity='relu')", x=X),
    Case("[p.name for p in nn.SequentialCell(nn.RNN(2, 2, bidirectional=True)).get_parameters()]"),
    Case("net(x, None, Tensor([1, 2]))", net="nn.GRU(2, 2)", x=X, raises=True),
    Case("net(x)", net="nn.GRU(3, 2)", x=X, raises=True),
    *(
        Case(f"nn.{bad}", raises=True)
        for bad in ["LSTM(2, 0)", "GRU(2, 2, dropout=1.0)", "RNN(2, 2, nonlinearity='x')"]
    ),
    Case("ops.LSTM(2, 2, 1, True, False, 0.0)(x, h[None], 2 * h[None], w)[:3]", x=X, h=H, w=floats(40, 1, 1)),
    Case(
        "ops.DynamicRNN(forget_bias=0.5)(x, w, b, None, h, 2 * h)",
        x=X,
        w=floats(3, 4),
        b=floats(4),
        h=floats(1, 3, 1),
        expect=dynamic_lstm,
    ),
    Case(
        "[ops.DynamicRNN(forget_bias=0.5, is_training=False)(x[:t, :n], w, b, None, h[:, :n], 2 * h[:, :n]) "
        "for t, n in ((2, 3), (0, 0))]",
        x=floats(2, 3, 2, dtype="float16"),
        w=floats(3, 4, dtype="float16"),
        b=floats(4),
        h=floats(1, 3, 1, dtype="float16"),
        no_grad=IN_FLOAT32,
        expect=dynamic_lstm_edges,
    ),
    *(
        Case(
            "ops.DynamicGRUV2(gate_order='zrh')(x, w, u, None, b, None, h)",
            x=floats(4, 3, 2, dtype=dtype),
            w=floats(2, 3, dtype=dtype),
            u=floats(1, 3, dtype=dtype),
            b=floats(3, dtype=dtype),
            h=floats(3, 1, dtype=dtype),
            no_grad=why,
            expect=dynamic_gru,
        )
        for dtype, why in (("float32", ""), ("float16", IN_FLOAT32))
    ),
]
