"""The GPUs."""

from msjax import hal
from msjax.device_context.gpu import op_precision as op_precision


def is_available() -> bool:
    """Whether JAX can use a GPU."""
    return hal.is_available("GPU")


def device_count() -> int:
    """How many GPU devices this process has."""
    return hal.device_count("GPU")
