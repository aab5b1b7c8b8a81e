"""Waiting for the device, and its memory. The figures are 0 on a CPU, as in MindSpore."""

import collections
import gc
import sys
from typing import Any

import jax

from msjax._backend.eager import deferring
from msjax._core import faults
from msjax._core.arguments import check_int
from msjax._core.context import current_device, set_context


def synchronize() -> None:
    """Wait until everything that has been started on the devices is done."""
    deferring.finish()
    jax.block_until_ready(jax.live_arrays(current_device().platform))
    jax.effects_barrier()
    faults.raise_pending()


def _memory_of(device: Any) -> dict[str, int]:
    figures = collections.Counter(device.memory_stats())
    return {
        "total_reserved_memory": figures["pool_bytes"],
        "total_allocated_memory": figures["bytes_in_use"],
        "total_idle_memory": max(figures["pool_bytes"] - figures["bytes_in_use"], 0),
        "max_reserved_memory": figures["peak_pool_bytes"],
        "max_allocated_memory": figures["peak_bytes_in_use"],
    }


def memory_stats() -> dict[str, int]:
    """The four figures of the device's memory, and the pool's idle bytes."""
    return _memory_of(current_device())


def memory_allocated() -> int:
    """The bytes in use on the device."""
    return memory_stats()["total_allocated_memory"]


def max_memory_allocated() -> int:
    """The most bytes that have been in use on the device."""
    return memory_stats()["max_allocated_memory"]


def memory_reserved() -> int:
    """The bytes in the device's memory pool."""
    return memory_stats()["total_reserved_memory"]


def max_memory_reserved() -> int:
    """The most bytes that the device's memory pool has had."""
    return memory_stats()["max_reserved_memory"]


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
    """Start each eager operation when it is called, and check its values there, even within a training step."""
    set_context(pynative_synchronize=True)


def dispatch_threads_num(threads_num: int) -> None:
    """A hint on threads, which is ignored."""


def set_cpu_affinity(
    enable_affinity: bool, affinity_cpu_list: Any = None, module_to_cpu_dict: Any = None, bind_file: Any = None
) -> None:
    """A hint on threads, which is ignored."""
