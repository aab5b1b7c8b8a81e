"""Functions of `ops` that differentiate, or stop differentiation."""

import numpy as np
import pytest
from support import assert_close

import msjax as ms
from msjax import Tensor, ops


def test_derivatives_of_higher_order():
    x, y = Tensor([1, 2]), Tensor([3.0, 4.0])
    assert_close(ops.derivative(lambda x, y: x * y * y, (x, y), 2), [np.array([9, 32]), np.array([14, 20])])
    # With x' = 1, x'' = 2: (x²)' = 2x, and (x²)'' = 2 + 4x.
    values, series = ops.jet(lambda x: (x * x, x), y, Tensor([[1.0, 1.0], [2.0, 2.0]]))
    assert_close([values[0], *series], [np.array([9, 16]), np.array([[6, 8], [14, 18]]), np.array([[1, 1], [2, 2]])])
    assert_close(ops.linearize(lambda x: x * x, y)[1](y), [18, 32])
    with pytest.raises(ValueError, match="'series'"):
        ops.jet(ops.exp, y, y)


def test_stop_gradient_in_place(mode):
    def square(x):
        y = x * 1
        ops.stop_gradient_(y)
        return x * y

    assert ms.grad(square)(Tensor(3.0)).item() == 3
