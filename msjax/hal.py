"""Which devices JAX can use."""

from typing import TYPE_CHECKING

from msjax._core import context
from msjax._core.arguments import check_choice, check_int, reject
from msjax._core.modules import submodule_getter
from msjax.runtime import (
    empty_cache as empty_cache,
    max_memory_allocated as max_memory_allocated,
    max_memory_reserved as max_memory_reserved,
    memory_allocated as memory_allocated,
    memory_reserved as memory_reserved,
    memory_stats as memory_stats,
    synchronize as synchronize,
)


def is_available(device_target: str) -> bool:
    """Whether JAX can use a "CPU", "GPU" or "TPU". For "Ascend" it never can."""
    return device_count(device_target) > 0


def device_count(device_target: str | None = None) -> int:
    """How many devices of a kind this process has, by default of the kind in use."""
    try:
        return len(context.devices_of(_target("device_count", device_target)))
    except RuntimeError:
        return 0


def get_device_name(device_id: int, device_target: str | None = None) -> str:
    """The model of a device, by default of the kind in use."""
    target = _target("get_device_name", device_target)
    if check_int("get_device_name", "device_id", device_id, 0) >= (count := device_count(target)):
        reject(ValueError, "get_device_name", "device_id", f"below {count}, the number of {target} devices", device_id)
    return "CPU" if target == "CPU" else context.devices_of(target)[device_id].device_kind


def _target(owner: str, device_target: str | None) -> str:
    return check_choice(owner, "device_target", device_target or context.get_context("device_target"), context.TARGETS)


if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
