"""The GPUs."""

from msjax import hal


def is_available() -> bool:
    """Whether JAX can use a GPU."""
    return hal.is_available("GPU")


def device_count() -> int:
    """How many GPU devices this process has."""
    return hal.device_count("GPU")
