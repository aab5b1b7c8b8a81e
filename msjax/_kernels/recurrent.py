"""Recurrent networks. Time is a `lax.scan`, and the inputs of all steps are projected in one product before it.

A state is [h], or [h, c] for an LSTM. Weights stack their gates in PyTorch's order.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from msjax._kernels.linalg import dense
from msjax._kernels.random import dropout, fold_in
from msjax._kernels.spec import Promote, kernel, require_floats, require_integers, require_rank

Arrays = list[jax.Array]
GATES = {"tanh": 1, "relu": 1, "gru": 3, "lstm": 4}


def _affine(x: jax.Array, weight: jax.Array, bias: jax.Array | None) -> jax.Array:
    require_floats(x, "input")
    return dense(x, weight.astype(x.dtype), None if bias is None else bias.astype(x.dtype))


def _terms(mode: str, from_input: jax.Array, from_state: jax.Array) -> Arrays:
    """What the gates are computed from. Only a GRU needs the two apart."""
    return [from_input, from_state] if mode == "gru" else [from_input + from_state]


def _step(mode: str, terms: Arrays, state: Arrays) -> tuple[Arrays, Arrays]:
    """The next state, and the values of the gates."""
    if mode == "lstm":
        i, f, g, o = jnp.split(terms[0], 4, -1)
        i, f, g, o = jax.nn.sigmoid(i), jax.nn.sigmoid(f), jnp.tanh(g), jax.nn.sigmoid(o)
        c = f * state[1] + i * g
        return [o * jnp.tanh(c), c], [i, g, f, o]
    if mode == "gru":
        (xr, xz, xn), (hr, hz, hn) = (jnp.split(term, 3, -1) for term in terms)
        reset, update = jax.nn.sigmoid(xr + hr), jax.nn.sigmoid(xz + hz)
        new = jnp.tanh(xn + reset * hn)
        return [new + update * (state[0] - new)], [update, reset, new, hn]
    h = (jnp.tanh if mode == "tanh" else jax.nn.relu)(terms[0])
    return [h], [h]


def _step_tangent(mode: str, state: Arrays, gates: Arrays, d_terms: Arrays, d_state: Arrays) -> tuple[Arrays, Arrays]:
    """The tangents of `_step`. They follow from its gates, so the backward pass need not compute those again."""
    if mode == "lstm":
        (i, g, f, o), (di, df, dg, do) = gates, jnp.split(d_terms[0], 4, -1)
        di, df, dg, do = di * _sigmoid_slope(i), df * _sigmoid_slope(f), dg * _tanh_slope(g), do * _sigmoid_slope(o)
        dc, squashed = df * state[1] + f * d_state[1] + di * g + i * dg, jnp.tanh(f * state[1] + i * g)
        return [do * squashed + o * _tanh_slope(squashed) * dc, dc], [di, dg, df, do]
    if mode == "gru":
        update, reset, new, hn = gates
        (dxr, dxz, dxn), (dhr, dhz, dhn) = (jnp.split(term, 3, -1) for term in d_terms)
        d_reset, d_update = (dxr + dhr) * _sigmoid_slope(reset), (dxz + dhz) * _sigmoid_slope(update)
        d_new = (dxn + d_reset * hn + reset * dhn) * _tanh_slope(new)
        return [d_new + d_update * (state[0] - new) + update * (d_state[0] - d_new)], [d_update, d_reset, d_new, dhn]
    dh = d_terms[0] * _tanh_slope(gates[0]) if mode == "tanh" else jnp.where(gates[0] > 0, d_terms[0], 0)
    return [dh], [dh]


def _sigmoid_slope(value: jax.Array) -> jax.Array:
    return value * (1 - value)


def _tanh_slope(value: jax.Array) -> jax.Array:
    return (1 + value) * (1 - value)


def _require_state(state: Arrays, shape: tuple[int, ...]) -> None:
    for part in state:
        if part.shape != shape:
            raise ValueError(f"the state must have the shape {shape}, not {part.shape}")


@kernel(Promote.SAME, keep=["w_ih", "w_hh", "b_ih", "b_hh"])
def rnn_cell(
    x: jax.Array,
    state: Arrays,
    w_ih: jax.Array,
    w_hh: jax.Array,
    b_ih: jax.Array | None,
    b_hh: jax.Array | None,
    *,
    mode: str,
) -> Arrays:
    return _step(mode, _terms(mode, _affine(x, w_ih, b_ih), _affine(state[0], w_hh, b_hh)), state)[0]


def _scan(
    mode: str,
    x: jax.Array,
    state: Arrays,
    weights: Sequence[jax.Array | None],
    running: jax.Array | None = None,
    reverse: bool = False,
) -> tuple[Arrays, Arrays]:
    """The last state, and each step's state and gates. The state waits through steps that are not `running`."""
    w_ih, w_hh, b_ih, b_hh = (None if weight is None else weight.astype(x.dtype) for weight in weights)
    assert w_ih is not None and w_hh is not None
    if mode != "gru" and b_ih is not None:  # within the loop, adding it takes no pass of its own
        b_hh, b_ih = b_ih if b_hh is None else b_ih + b_hh, None
    return _recur(mode, reverse, _affine(x, w_ih, b_ih), state, w_hh, b_hh, running)


def _where_active(active: jax.Array | None, following: Arrays, state: Arrays) -> Arrays:
    return following if active is None else [jnp.where(active, *pair) for pair in zip(following, state, strict=True)]


def _repays_transposing(from_inputs: jax.Array, weight: jax.Array) -> bool:
    """A CPU multiplies several rows faster by a transposed copy of the weight, which is made once for all steps."""
    steps, rows, width = sizes = *from_inputs.shape[:2], weight.shape[1]
    return all(isinstance(size, int) for size in sizes) and rows >= 8 and steps * rows >= width


def _steps(
    mode: str,
    reverse: bool,
    from_inputs: jax.Array,
    state: Arrays,
    weight: jax.Array,
    bias: jax.Array | None,
    running: jax.Array | None,
) -> tuple[Arrays, tuple[Arrays, Arrays]]:
    """The last state, and each step's state and gates."""
    columns = lax.optimization_barrier(weight.T) if _repays_transposing(from_inputs, weight) else None

    def advance(state: Arrays, inputs: tuple[jax.Array, jax.Array | None]) -> tuple[Arrays, Any]:
        from_input, active = inputs
        product = dense(state[0], weight, None) if columns is None else state[0] @ columns
        # Fused with the slicing of the inputs, the gates are not vectorised on CPU.
        terms = lax.optimization_barrier(_terms(mode, from_input, product if bias is None else product + bias))
        following, gates = _step(mode, terms, state)
        following = _where_active(active, following, state)
        return following, (following, jnp.concatenate(gates, -1))

    # Each array that a turn stores slows it. The backward pass, though, is vectorised only if it gets them apart.
    last, (states, gates) = lax.scan(advance, state, (from_inputs, running), reverse=reverse)
    return last, (states, jnp.split(gates, 4 if mode in ("gru", "lstm") else 1, -1))


def _delayed(first: jax.Array, steps: jax.Array, reverse: bool) -> jax.Array:
    """The state that each step began with."""
    return jnp.concatenate([steps, first[None]])[1:] if reverse else jnp.concatenate([first[None], steps])[:-1]


@functools.partial(jax.custom_jvp, nondiff_argnums=(0, 1))
def _recur(mode: str, reverse: bool, *operands: Any) -> tuple[Arrays, Arrays]:
    last, (states, gates) = _steps(mode, reverse, *operands)
    return last, states + gates


@_recur.defjvp
def _recur_jvp(mode: str, reverse: bool, primals: Any, tangents: Any) -> Any:
    """The weight's tangent enters before the loop, so its gradient is one product over all steps."""
    _, first, weight, _, running = primals
    d_inputs, d_state, d_weight, d_bias, _ = tangents
    last, (states, gates) = _steps(mode, reverse, *primals)
    earlier = [_delayed(*pair, reverse) for pair in zip(first, states, strict=True)]

    def advance(d_state: Arrays, inputs: Any) -> tuple[Arrays, Arrays]:
        active, state, gates, (*d_apart, d_last) = inputs
        d_terms = [*d_apart, d_last + dense(d_state[0], weight, None)]
        d_following, d_gates = _step_tangent(mode, state, gates, d_terms, d_state)
        d_following = _where_active(active, d_following, d_state)
        return d_following, d_following + d_gates

    inputs = running, earlier, gates, _terms(mode, d_inputs, dense(earlier[0], d_weight, d_bias))
    # Computing the slopes from the gates is cheaper than storing them.
    return (last, states + gates), lax.scan(
        jax.checkpoint(advance, prevent_cse=False), d_state, inputs, reverse=reverse
    )


@kernel(Promote.SAME, keep=["weights", "lengths", "key"])
def rnn(
    x: jax.Array,
    state: Arrays | None,
    weights: list[list[jax.Array | None]],
    lengths: jax.Array | None,
    key: jax.Array | None,
    *,
    mode: str,
    hidden_size: int,
    directions: int,
    batch_first: bool,
    drop: float,
) -> Arrays:
    """The outputs and the last state. `weights` holds [w_ih, w_hh, b_ih, b_hh] for each layer and direction."""
    require_rank(x, 3, "x")
    x = x.swapaxes(0, 1) if batch_first else x
    shape = (len(weights), x.shape[1], hidden_size)
    state = state or [jnp.zeros(shape, x.dtype)] * (2 if mode == "lstm" else 1)
    _require_state(state, shape)
    running = None
    if lengths is not None:
        require_integers(lengths, "seq_length")
        if lengths.shape != shape[1:2]:
            raise ValueError(f"'seq_length' must have the shape {shape[1:2]}, not {lengths.shape}")
        running = (jnp.arange(x.shape[0], dtype=jnp.int32)[:, None] < lengths)[..., None]
    lasts = []
    for first in range(0, len(weights), directions):
        if first and key is not None:
            x = dropout(x, fold_in(key, jnp.uint32(first)), jnp.float32(drop))
        outputs = []
        for index in range(first, first + directions):
            last, steps = _scan(mode, x, [part[index] for part in state], weights[index], running, index > first)
            outputs.append(steps[0] if running is None else jnp.where(running, steps[0], 0))
            lasts.append(last)
        x = jnp.concatenate(outputs, -1)
    return [x.swapaxes(0, 1) if batch_first else x, *map(jnp.stack, zip(*lasts, strict=True))]


def projected_lstm(x: jax.Array, h: jax.Array, c: jax.Array, flat: jax.Array, *, has_bias: bool) -> Arrays:
    """An LSTM whose h is a projection of its cell's output. That weight follows w_ih and w_hh in `flat`."""
    require_rank(x, 3, "input")
    size, narrow = c.shape[-1], h.shape[-1]
    shapes = [(4 * size, x.shape[-1]), (4 * size, narrow), (narrow, size), (4 * size * has_bias,)]
    ends = np.cumsum([math.prod(shape) for shape in shapes])
    if flat.size < ends[-1]:
        raise ValueError(f"'w' must have {ends[-1]} elements, but has {flat.size}")
    w_ih, w_hh, w_hr, bias = map(jnp.reshape, jnp.split(flat.ravel(), ends), shapes)

    def advance(state: Arrays, from_input: jax.Array) -> tuple[Arrays, jax.Array]:
        (wide, cell), _ = _step("lstm", [from_input + _affine(state[0], w_hh, None)], state)
        return [output := _affine(wide, w_hr, None), cell], output

    last, outputs = lax.scan(advance, [h[0], c[0]], _affine(x, w_ih, bias if has_bias else None))
    return [outputs, last[0][None], last[1][None]]


def unpack_lstm_weights(flat: jax.Array, *, input_size: int, hidden_size: int, has_bias: bool) -> Arrays:
    """w_ih, w_hh and the bias, which follow each other in `flat`."""
    rows = 4 * hidden_size
    first, second = rows * input_size, rows * (input_size + hidden_size)
    if flat.size < second + rows * has_bias:
        raise ValueError(f"'w' must have {second + rows * has_bias} elements, but has {flat.size}")
    w_ih, w_hh, rest = jnp.split(flat.ravel(), (first, second))
    return [w_ih.reshape(rows, -1), w_hh.reshape(rows, -1), *[rest[:rows]] * has_bias]


def _reordered(stacked: jax.Array, order: Sequence[int]) -> jax.Array:
    gates = jnp.split(stacked, len(order))
    return jnp.concatenate([gates[index] for index in order])


def dynamic_lstm(
    x: jax.Array, weight: jax.Array, bias: jax.Array, h: jax.Array, c: jax.Array, *, forget_bias: float
) -> Arrays:
    """Each step's h, h, c, gates and tanh(c). `weight` is (input + hidden, 4 · hidden), with the gates i, g, f, o."""
    require_rank(x, 3, "x")
    size = bias.shape[0] // 4
    _require_state([h, c], (1, x.shape[1], size))
    weight, bias = _reordered(weight.T, (0, 2, 1, 3)), _reordered(bias, (0, 2, 1, 3))
    weights = (weight[:, :-size], weight[:, -size:], bias.at[size : 2 * size].add(forget_bias), None)
    _, (hs, cs, *gates) = _scan("lstm", x.astype(bias.dtype), [s[0].astype(bias.dtype) for s in (h, c)], weights)
    return [hs, hs.astype(x.dtype), cs, *gates, jnp.tanh(cs)]


def dynamic_gru(x: jax.Array, weights: list[jax.Array | None], h: jax.Array, *, gate_order: str) -> Arrays:
    """Each step's h, h and gates. The matrices among `weights` are transposed, with their gates in `gate_order`."""
    require_rank(x, 3, "x")
    _require_state([h], (x.shape[1], h.shape[-1]))
    order = [gate_order.index(gate) for gate in "rzh"]
    _, steps = _scan("gru", x.astype(h.dtype), [h], [None if w is None else _reordered(w.T, order) for w in weights])
    return [steps[0], *steps]
