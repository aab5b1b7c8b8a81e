"""The device that kernels run on, and how they do."""

import functools
import os
from typing import Any

import jax

WAYS = ("host", "padded", "compiled")


@functools.cache
def _first_device(platform: str | None) -> Any:
    return jax.local_devices(backend=platform)[0]


def default_device() -> Any:
    """The device on which JAX makes new arrays."""
    chosen = jax.default_device.value
    return chosen if isinstance(chosen, jax.Device) else _first_device(chosen)


@functools.cache
def _way_on(chosen: Any) -> tuple[str, bool]:
    is_on_cpu = default_device().platform == "cpu"
    way = os.environ.get("MSJAX_KERNELS") or ("host" if is_on_cpu else "padded")
    if way not in WAYS:
        raise ValueError(f"MSJAX_KERNELS must be one of {', '.join(WAYS)}, but is {way!r}")
    return way, way == "padded" or not is_on_cpu


def forget() -> None:
    """Read MSJAX_KERNELS again."""
    _way_on.cache_clear()


def preferred() -> str:
    """The way that serves new shapes: "host" on CPU and "padded" on an accelerator, unless MSJAX_KERNELS names one."""
    return _way_on(jax.default_device.value)[0]


def is_accelerated() -> bool:
    """Whether kernels run on an accelerator, or as they would on one."""
    return _way_on(jax.default_device.value)[1]
