"""The loss of an RNN transducer, against the sum over all alignments."""

import itertools

import numpy as np
import pytest
from scipy.special import softmax
from support import assert_close, random_tensor

import msjax as ms
from msjax import Tensor, ops

LABELS, STEPS, LENGTHS = [[0, 2], [3, -1], [-1, -1]], [3, 2, 1], [2, 1, 0]


def cost(logits, labels, steps, length):
    chances, total = softmax(logits, -1), 0
    for emitting in itertools.combinations(range(steps + length - 1), length):
        places = np.searchsorted(emitting, range(steps + length))
        moves = ((move - place, place, labels[place] if move in emitting else 1) for move, place in enumerate(places))
        total += np.prod([chances[move] for move in moves])
    return -np.log(total)


def costs(logits):
    return np.array(list(map(cost, logits, LABELS, STEPS, LENGTHS)))


def test_costs_and_gradients():
    logits, given = random_tensor(3, 3, 3, 4), [Tensor(each, ms.int32) for each in (LABELS, STEPS, LENGTHS)]
    found, gradient = ops.RNNTLoss(1)(logits, *given)
    values = logits.asnumpy().astype(np.float64)
    nudges = 1e-6 * np.eye(values.size).reshape(-1, *values.shape)
    slopes = [(costs(values + nudge) - costs(values - nudge)).sum() / 2e-6 for nudge in nudges]
    assert_close((found, gradient), (costs(values), np.reshape(slopes, values.shape)))
    assert_close(ms.jit(ms.grad(lambda x: ops.RNNTLoss(1)(x, *given)[0].sum()))(logits), gradient)
    with pytest.raises(ValueError, match=r"'labels' must be in \[0, 4\)"):
        ops.RNNTLoss(1)(logits, given[0], given[1], Tensor([2, 2, 0]))
