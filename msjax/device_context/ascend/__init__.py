"""Ascend, for which JAX has no backend."""

from msjax.device_context.ascend import op_precision as op_precision


def is_available() -> bool:
    """Always false."""
    return False


def device_count() -> int:
    """Always 0."""
    return 0
