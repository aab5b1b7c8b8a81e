"""Waiting for the device, and its memory. The figures are 0 on a CPU, as in MindSpore."""

import gc
import sys
from typing import TYPE_CHECKING, Any

import jax

from msjax._core.arguments import check_int
from msjax._core.context import current_device
from msjax._core.modules import submodule_getter


def synchronize() -> None:
    """Wait until everything that has been started on the devices is done."""
    jax.block_until_ready(jax.live_arrays(current_device().platform))
    jax.effects_barrier()


def _bytes(figure: str) -> int:
    return (current_device().memory_stats() or {}).get(figure, 0)


def memory_allocated() -> int:
    """The bytes in use on the device."""
    return _bytes("bytes_in_use")


def max_memory_allocated() -> int:
    """The most bytes that have been in use on the device."""
    return _bytes("peak_bytes_in_use")


def memory_reserved() -> int:
    """The bytes in the device's memory pool."""
    return _bytes("pool_bytes")


def max_memory_reserved() -> int:
    """The most bytes that the device's memory pool has had."""
    return _bytes("peak_pool_bytes")


def memory_stats() -> dict[str, int]:
    """The four figures of the device's memory, and the pool's idle bytes."""
    return {
        "total_reserved_memory": memory_reserved(),
        "total_allocated_memory": memory_allocated(),
        "total_idle_memory": max(memory_reserved() - memory_allocated(), 0),
        "max_reserved_memory": max_memory_reserved(),
        "max_allocated_memory": max_memory_allocated(),
    }


def ms_memory_recycle() -> None:
    """Free unreachable Cells and JAX's caches of compiled code. What is used again compiles again."""
    gc.collect()
    jax.clear_caches()


def set_recursion_limit(recursion_limit: int = 1000) -> None:
    """Allow calls to nest this deep. Compiled code is traced by Python, so this raises Python's own limit."""
    limit = check_int("set_recursion_limit", "recursion_limit", recursion_limit, 1)
    sys.setrecursionlimit(max(limit, sys.getrecursionlimit()))


def empty_cache() -> None:
    """A hint to shrink the memory pool, which is ignored."""


def set_memory(
    init_size: str = "2GB",
    increase_size: str = "2GB",
    max_size: str = "1024GB",
    optimize_level: str = "O0",
    huge_page_reserve_size: str = "0GB",
) -> None:
    """Hints for the memory pool, which are ignored. JAX reads `XLA_PYTHON_CLIENT_MEM_FRACTION`."""


def launch_blocking() -> None:
    """A hint that makes MindSpore raise errors at their line, which is ignored: msjax's checks already do."""


def dispatch_threads_num(threads_num: int) -> None:
    """A hint on threads, which is ignored."""


def set_cpu_affinity(
    enable_affinity: bool, affinity_cpu_list: Any = None, module_to_cpu_dict: Any = None, bind_file: Any = None
) -> None:
    """A hint on threads, which is ignored."""


if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
