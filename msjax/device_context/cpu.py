"""The CPUs."""

from msjax import hal


def is_available() -> bool:
    """Whether JAX can use a CPU."""
    return hal.is_available("CPU")


def device_count() -> int:
    """How many CPU devices this process has."""
    return hal.device_count("CPU")
