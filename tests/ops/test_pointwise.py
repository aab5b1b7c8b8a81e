"""What recorded cases cannot show of the elementwise operations."""

import numpy as np
import pytest
from scipy import special

from msjax import Tensor, ops


@pytest.mark.parametrize("name", ["j0", "j1", "y0", "y1", "k0", "k1", "k0e", "k1e"])
def test_bessel_functions_have_double_precision_at_every_scale(name):
    x = np.concatenate([np.geomspace(1e-30, 500, 200), np.linspace(1, 9, 81)])
    found = getattr(ops, f"bessel_{name}")(Tensor(x)).asnumpy()
    np.testing.assert_allclose(found, getattr(special, name)(x), rtol=1e-12, atol=0 if "k" in name else 1e-14)
