"""Which devices JAX can use, and their memory."""

from msjax._core import context
from msjax._core.arguments import check_choice, check_int, reject
from msjax.runtime import (
    _memory_of,
    empty_cache as empty_cache,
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


def memory_stats(device_target: str | None = None) -> dict[str, int]:
    """`runtime.memory_stats` for a kind of device. As in `set_context`, "Ascend" stands for the one in use."""
    target = _target("memory_stats", device_target)
    is_in_use = target in ("Ascend", context.get_context("device_target"))
    return _memory_of(context.current_device() if is_in_use else context.devices_of(target)[0])


def memory_allocated(device_target: str | None = None) -> int:
    """`runtime.memory_allocated` for a kind of device."""
    return memory_stats(device_target)["total_allocated_memory"]


def max_memory_allocated(device_target: str | None = None) -> int:
    """`runtime.max_memory_allocated` for a kind of device."""
    return memory_stats(device_target)["max_allocated_memory"]


def memory_reserved(device_target: str | None = None) -> int:
    """`runtime.memory_reserved` for a kind of device."""
    return memory_stats(device_target)["total_reserved_memory"]


def max_memory_reserved(device_target: str | None = None) -> int:
    """`runtime.max_memory_reserved` for a kind of device."""
    return memory_stats(device_target)["max_reserved_memory"]


def _target(owner: str, device_target: str | None) -> str:
    return check_choice(owner, "device_target", device_target or context.get_context("device_target"), context.TARGETS)
