"""The solvers take MindSpore's steps, and so find the same one of several minima. The figures are MindSpore's."""

import numpy as np
import pytest
from support import assert_close

from msjax import Tensor
from msjax.scipy.optimize import line_search, minimize


def four_valleys(p, depth):
    return (p[0] ** 2 + p[1] - depth) ** 2 + (p[0] + p[1] ** 2 - 7.0) ** 2


@pytest.mark.parametrize(
    ("method", "start", "minimum", "calls", "steps"),
    [
        ("BFGS", [-0.3, -1], [-3.77931025, -3.28318599], 31, 8),
        ("BFGS", [-1, 0.1], [-2.80511809, 3.13131252], 15, 7),
        ("LBFGS", [-0.3, -1], [-3.77931025, -3.28318599], 30, 8),
        ("LBFGS", [0.1, -3], [3.58442834, -1.84812653], 28, 8),
    ],
)
def test_steps(method, start, minimum, calls, steps):
    found = minimize(four_valleys, Tensor(np.array(start)), (11.0,), method, options={"gtol": 1e-6})
    assert (found.success, found.nfev, found.nit) == (True, calls, steps)
    assert_close(found.x, minimum)


def test_the_ways_to_stop():
    start = Tensor([1.0, 1.0])
    assert minimize(four_valleys, start, (11.0,), "BFGS", options={"maxiter": 2}).status == 1
    assert minimize(lambda p: p.sum(), start, method="LBFGS", options={"line_search_maxiter": 2}).status == 5
    assert minimize(lambda p: (-p).sqrt().sum(), start, method="BFGS").status == -1
    found = line_search(lambda p: (p**2).sum(), start, Tensor([-4.0, -4.0]))
    assert (found.failed, found.a_k, found.f_k, found.nfev) == (False, 0.25, 0, 3)
