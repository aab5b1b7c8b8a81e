"""Compares an operation and its gradient with a function of NumPy's."""

import numpy as np
from support import assert_close

import msjax as ms


def draw(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def assert_gradient(found, expected, *arrays):
    """Both give one array. Each input's gradient is compared with a central difference along a random direction."""
    tensors, wide = [ms.tensor(x) for x in arrays], [x.astype(np.float64) for x in arrays]
    weights = draw(*expected(*wide).shape, seed=7)

    def loss(*inputs):
        result = found(*inputs)
        return (result * ms.tensor(weights)).sum(), result

    (_, result), gradients = ms.jit(ms.value_and_grad(loss, tuple(range(len(arrays))), has_aux=True))(*tensors)
    assert_close(result, expected(*wide))
    for index, gradient in enumerate(gradients if isinstance(gradients, tuple) else [gradients]):
        direction = draw(*gradient.shape, seed=8).astype(np.float64)
        ahead, behind = (
            expected(*wide[:index], wide[index] + step * direction, *wide[index + 1 :]) for step in (1e-6, -1e-6)
        )
        assert_close((gradient.asnumpy() * direction).sum(), ((ahead - behind) * weights).sum() / 2e-6, 1e-4)
