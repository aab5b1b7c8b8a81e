"""Settings of all pipelines. Those that tune MindSpore's own engine are kept and reported, and change nothing."""

import enum
import os
import random
from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_choice, check_int, check_type, refuse_unless, reject
from msjax.dataset import _seeding


class ErrorSamplesMode(enum.IntEnum):
    """What becomes of a sample that fails. msjax supports `RETURN`, which raises the error."""

    RETURN = 0
    REPLACE = 1
    SKIP = 2


_settings: dict[str, Any] = {
    "prefetch_size": 16,
    "num_parallel_workers": min(8, os.cpu_count() or 1),
    "numa_enable": False,
    "monitor_sampling_interval": 1000,
    "auto_num_workers": False,
    "callback_timeout": 60,
    "enable_autotune": False,
    "autotune_prefix": None,
    "autotune_interval": 0,
    "enable_shared_mem": True,
    "auto_offload": False,
    "enable_watchdog": True,
    "multiprocessing_timeout_interval": 300,
    "fast_recovery": True,
    "debug_mode": False,
    "multiprocessing_start_method": "fork",
    "video_backend": "CPU",
}


def _set_flag(setting: str, name: str, value: bool) -> None:
    _settings[setting] = check_bool(f"set_{setting}", name, value)


def _set_count(setting: str, name: str, value: int, minimum: int = 1) -> None:
    _settings[setting] = check_int(f"set_{setting}", name, value, minimum)


def set_seed(seed: int) -> None:
    """Fix the order and the augmentations of every pipeline. It also seeds `random` and `numpy.random`.

    Examples:
        >>> ms.dataset.config.set_seed(7)
        >>> ms.dataset.config.get_seed()
        7
    """
    if (seed := check_int("set_seed", "seed", seed, 0)) >= 2**32:
        reject(ValueError, "set_seed", "seed", "below 2**32", seed)
    _seeding.set_seed(seed)
    random.seed(seed)
    np.random.seed(seed)


def get_seed() -> int:
    """The seed, or 5489 if none was set."""
    seed = _seeding.current_seed()
    return _seeding.DEFAULT_SEED if seed is None else seed


def set_error_samples_mode(error_samples_mode: ErrorSamplesMode) -> None:
    """Accept `ErrorSamplesMode.RETURN`, and refuse the modes that would hide a failed sample."""
    check_type("set_error_samples_mode", "error_samples_mode", error_samples_mode, ErrorSamplesMode)
    refuse_unless("set_error_samples_mode", "error_samples_mode", error_samples_mode, ErrorSamplesMode.RETURN)


def get_error_samples_mode() -> ErrorSamplesMode:
    """Always `ErrorSamplesMode.RETURN`."""
    return ErrorSamplesMode.RETURN


def set_debug_mode(debug_mode_flag: bool, debug_hook_list: list[Any] | None = None) -> None:
    """Run pipelines in the caller's thread, one row at a time, so that a debugger can follow them."""
    refuse_unless("set_debug_mode", "debug_hook_list", debug_hook_list, None)
    _set_flag("debug_mode", "debug_mode_flag", debug_mode_flag)


def set_enable_autotune(enable: bool, filepath_prefix: str | None = None) -> None:
    """Keep a hint. With `filepath_prefix`, each pipeline that runs is also saved as it is, for `deserialize`."""
    prefix = (
        None if filepath_prefix is None else check_type("set_enable_autotune", "filepath_prefix", filepath_prefix, str)
    )
    _set_flag("enable_autotune", "enable", enable)
    _settings["autotune_prefix"] = prefix if enable else None


def set_multiprocessing_start_method(start_method: str = "fork") -> None:
    """Keep a hint. Workers are always forks, since nothing else sees all of the program's state."""
    owner = "set_multiprocessing_start_method"
    _settings["multiprocessing_start_method"] = check_choice(owner, "start_method", start_method, ["fork", "spawn"])


def set_video_backend(backend: str) -> None:
    """Keep the name of the device on which MindSpore would decode videos. msjax has no decoder for them."""
    check_type("set_video_backend", "backend", backend, str)
    _settings["video_backend"] = check_choice("set_video_backend", "backend", backend, ("CPU", "Ascend"))


def get_video_backend() -> str:
    """What `set_video_backend` was given."""
    return _settings["video_backend"]


def set_prefetch_size(size: int) -> None:
    """Set about how many rows each worker prepares ahead.

    Examples:
        >>> ms.dataset.config.set_prefetch_size(16)
        >>> ms.dataset.config.get_prefetch_size()
        16
    """
    _set_count("prefetch_size", "size", size)


def get_prefetch_size() -> int:
    """The value of `set_prefetch_size`."""
    return _settings["prefetch_size"]


def set_num_parallel_workers(num: int) -> None:
    """Set the number of workers for operations that do not name one."""
    _set_count("num_parallel_workers", "num", num)


def get_num_parallel_workers() -> int:
    """The value of `set_num_parallel_workers`."""
    return _settings["num_parallel_workers"]


def set_numa_enable(numa_enable: bool) -> None:
    """Keep a hint."""
    _set_flag("numa_enable", "numa_enable", numa_enable)


def get_numa_enable() -> bool:
    """The value of `set_numa_enable`."""
    return _settings["numa_enable"]


def set_monitor_sampling_interval(interval: int) -> None:
    """Keep a hint."""
    _set_count("monitor_sampling_interval", "interval", interval)


def get_monitor_sampling_interval() -> int:
    """The value of `set_monitor_sampling_interval`."""
    return _settings["monitor_sampling_interval"]


def set_auto_num_workers(enable: bool) -> None:
    """Keep a hint."""
    _set_flag("auto_num_workers", "enable", enable)


def get_auto_num_workers() -> bool:
    """The value of `set_auto_num_workers`."""
    return _settings["auto_num_workers"]


def set_callback_timeout(timeout: int) -> None:
    """Set the seconds that `sync_wait` waits for `sync_update`."""
    _set_count("callback_timeout", "timeout", timeout)


def get_callback_timeout() -> int:
    """The value of `set_callback_timeout`."""
    return _settings["callback_timeout"]


def set_autotune_interval(interval: int) -> None:
    """Keep a hint."""
    _set_count("autotune_interval", "interval", interval, 0)


def get_autotune_interval() -> int:
    """The value of `set_autotune_interval`."""
    return _settings["autotune_interval"]


def set_enable_shared_mem(enable: bool) -> None:
    """Keep a hint."""
    _set_flag("enable_shared_mem", "enable", enable)


def get_enable_shared_mem() -> bool:
    """The value of `set_enable_shared_mem`."""
    return _settings["enable_shared_mem"]


def set_auto_offload(offload: bool) -> None:
    """Keep a hint."""
    _set_flag("auto_offload", "offload", offload)


def get_auto_offload() -> bool:
    """The value of `set_auto_offload`."""
    return _settings["auto_offload"]


def set_enable_watchdog(enable: bool) -> None:
    """Keep a hint."""
    _set_flag("enable_watchdog", "enable", enable)


def get_enable_watchdog() -> bool:
    """The value of `set_enable_watchdog`."""
    return _settings["enable_watchdog"]


def set_multiprocessing_timeout_interval(interval: int) -> None:
    """Keep a hint."""
    _set_count("multiprocessing_timeout_interval", "interval", interval)


def get_multiprocessing_timeout_interval() -> int:
    """The value of `set_multiprocessing_timeout_interval`."""
    return _settings["multiprocessing_timeout_interval"]


def set_fast_recovery(fast_recovery: bool) -> None:
    """Keep a hint."""
    _set_flag("fast_recovery", "fast_recovery", fast_recovery)


def get_fast_recovery() -> bool:
    """The value of `set_fast_recovery`."""
    return _settings["fast_recovery"]


def get_debug_mode() -> bool:
    """The value of `set_debug_mode`."""
    return _settings["debug_mode"]


def get_enable_autotune() -> bool:
    """The value of `set_enable_autotune`."""
    return _settings["enable_autotune"]


def get_multiprocessing_start_method() -> str:
    """The value of `set_multiprocessing_start_method`."""
    return _settings["multiprocessing_start_method"]
