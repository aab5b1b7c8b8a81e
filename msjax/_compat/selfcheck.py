"""`run_check`, the last step of MindSpore's installation guide."""

import jax

from msjax import version
from msjax._core.context import get_context
from msjax._core.tensor import Tensor


def run_check() -> None:
    """Compute on the device in use, and print the versions and the device."""
    product = (Tensor([2.0, 3.0]) * Tensor([5.0, 7.0])).tolist()
    if product != [10, 21]:
        raise RuntimeError(f"The device multiplied [2, 3] by [5, 7] and got {product}.")
    print(f"msjax {version.msjax_version}, with the API of MindSpore {version.__version__}, on JAX {jax.__version__}")
    print(f"It computes correctly on the {get_context('device_target')}.")
