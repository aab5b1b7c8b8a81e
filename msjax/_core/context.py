"""Process-wide settings: the execution mode and the device."""

import functools
import os
import re
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import jax

from msjax._backend import cluster, disk_cache, precision
from msjax._backend.eager import deferring, ways
from msjax._core.arguments import check_bool, check_choice, check_int, check_type, reject
from msjax._support.errors import caller_line

GRAPH_MODE = 0
PYNATIVE_MODE = 1
STRICT = 0
COMPATIBLE = 1
LAX = 2

# Hints about memory, dumps and Ascend tuning. They cannot change results, so they are only stored.
_HINTS: dict[str, Any] = {
    **dict.fromkeys(["aoe_config", "ascend_config", "jit_config"], {}),  # noqa: RUF024
    **dict.fromkeys(["aoe_tune_mode", "env_config_path", "exec_order", "jit_level"], ""),
    **dict.fromkeys(["graph_kernel_flags", "print_file_path", "profiling_options", "save_dump_path"], ""),
    **dict.fromkeys(["check_bprop", "disable_format_transform", "enable_auto_mixed_precision"], False),
    **dict.fromkeys(["enable_dump", "enable_graph_kernel", "enable_profiling"], False),
    **dict.fromkeys(["enable_sparse", "grad_for_scalar", "precompile_only"], False),
    **dict.fromkeys(["enable_reduce_precision", "reserve_class_name_in_scope", "support_binary"], True),
    **dict.fromkeys(["debug_level", "inter_op_parallel_num", "op_timeout", "save_graphs"], 0),
    **dict.fromkeys(["max_device_memory", "variable_memory_max_size"], "1024GB"),
    **dict.fromkeys(["enable_ge", "enable_parallel_split"], False),
    "auto_tune_mode": "NO_TUNE",
    "infer_boost": "off",
    "jit_syntax_level": LAX,
    "max_call_depth": 1000,
    "memory_offload": "OFF",
    "memory_optimize_level": "O0",
    "mempool_block_size": "1GB",
    "runtime_num_threads": 30,
    "save_graphs_path": ".",
}
settings: dict[str, Any] = {
    "mode": PYNATIVE_MODE,
    "device_target": None,
    "device_id": 0,
    "deterministic": "OFF",
    "enable_compile_cache": False,
    "compile_cache_path": "",
    "pynative_synchronize": False,
    "gpu_config": {},
    "matmul_allow_tf32": False,
    "conv_allow_tf32": True,
    **_HINTS,
}

JAX_TARGETS = ("CPU", "GPU", "TPU")
TARGETS = (*JAX_TARGETS, "Ascend", "Davinci")
DEVICE_VARIABLE = "MSJAX_DEVICE"
_GPU_HINTS = ("conv_fprop_algo", "conv_dgrad_algo", "conv_wgrad_algo")
_PLUGINS = {"GPU": "jax[cuda13]", "TPU": "jax[tpu]"}


def set_context(**kwargs: Any) -> None:
    """Change settings.

    Args:
        **kwargs: `mode` is `PYNATIVE_MODE`, which runs Python on every call, or `GRAPH_MODE`, which compiles Cells.
            `device_target` and `device_id` are as for `set_device`. `enable_compile_cache` keeps compiled programs
            for later runs, in a folder below `compile_cache_path`; `False` also turns off an accelerator's default
            cache. `pynative_synchronize` is `runtime.launch_blocking`. `matmul_allow_tf32` and `conv_allow_tf32`, also
            as keys of `gpu_config`, let an accelerator round the factors of Float32 products. MindSpore's hints are
            stored and ignored.

    Examples:
        >>> ms.set_context(mode=ms.GRAPH_MODE)
        >>> ms.get_context("mode") == ms.GRAPH_MODE
        True
    """
    for name in kwargs:
        _check_name("set_context", name)
    for name in kwargs.keys() & {"max_device_memory", "mempool_block_size"}:
        if not re.fullmatch(r"\d+(\.\d*)?GB", check_type("set_context", name, kwargs[name], str)):
            reject(ValueError, "set_context", name, "a size such as '3.5GB'", kwargs[name])
    switches = _switches_among(kwargs)
    if "mode" in kwargs:
        check_choice("set_context", "mode", kwargs["mode"], (GRAPH_MODE, PYNATIVE_MODE))
    if "device_target" in kwargs or "device_id" in kwargs:
        set_device(kwargs.pop("device_target", None) or get_context("device_target"), kwargs.pop("device_id", None))
    if "deterministic" in kwargs:
        set_deterministic(check_choice("set_context", "deterministic", kwargs["deterministic"], ("ON", "OFF")) == "ON")
    if "pynative_synchronize" in kwargs:
        deferring.allow(not check_bool("set_context", "pynative_synchronize", kwargs["pynative_synchronize"]))
    if "compile_cache_path" in kwargs:
        check_type("set_context", "compile_cache_path", kwargs["compile_cache_path"], str, Path)
    if "enable_compile_cache" in kwargs or ("compile_cache_path" in kwargs and settings["enable_compile_cache"]):
        _set_compile_cache(*({**settings, **kwargs}[name] for name in ("enable_compile_cache", "compile_cache_path")))
    precision.switch(**switches)
    settings.update(kwargs, **switches)


def _switches_among(kwargs: dict[str, Any]) -> dict[str, bool]:
    names, config = ("matmul_allow_tf32", "conv_allow_tf32"), kwargs.get("gpu_config", {})
    for key in check_type("set_context", "gpu_config", config, dict):
        check_choice("set_context", "gpu_config", key, (*names, *_GPU_HINTS))
    given = {name: value for name, value in (config | kwargs).items() if name in names}
    return {name: bool(check_choice("set_context", name, value, (True, False))) for name, value in given.items()}


def _set_compile_cache(enable: bool, path: str) -> None:
    check_bool("set_context", "enable_compile_cache", enable)
    folder = Path(path, "msjax_compile_cache").absolute()
    if enable:
        folder.mkdir(0o700, parents=True, exist_ok=True)  # JAX would only warn, and later
    disk_cache.use(folder if enable else None)


def get_context(attr_key: str) -> Any:
    """The value of a setting of `set_context`.

    Examples:
        >>> ms.get_context("mode") == ms.PYNATIVE_MODE
        True
    """
    _check_name("get_context", attr_key)
    if attr_key == "device_target":
        return settings[attr_key] or _best_target()
    if attr_key in ("max_device_memory", "mempool_block_size"):  # set as text such as "2GB", and read as a number
        return float(settings[attr_key].removesuffix("GB"))
    return settings[attr_key]


def get_jit_config() -> dict[str, str]:
    """The hints that `set_context` was given as `jit_config`."""
    return dict(settings["jit_config"])


def set_device(device_target: str, device_id: int | None = None) -> None:
    """Choose JAX's default device: "CPU", "GPU" or "TPU", unless the variable MSJAX_DEVICE names another.

    Any accelerator stands in for one that is missing, and for "Ascend" the CPU does too. A warning says so once.
    """
    check_choice("set_device", "device_target", device_target, TARGETS)
    index = settings["device_id"] if device_id is None else check_int("set_device", "device_id", device_id, 0)
    device_target = _present_target(overriding_target() or device_target)
    devices = devices_of(device_target)
    # MindSpore ignores device_id on CPU, and a launcher has already given each rank its own device.
    if index >= len(devices) and device_target != "CPU" and jax.process_count() == 1:
        raise ValueError(f"'device_id' is {index}, but this process has {len(devices)} {device_target} devices.")
    device = devices[index if index < len(devices) else 0]
    jax.config.update("jax_default_device", None if device == jax.local_devices()[0] else device)
    settings.update(device_target=device_target, device_id=index)


def overriding_target() -> str | None:
    """The device that the environment puts in the place of any that the program names."""
    target = os.environ.get(DEVICE_VARIABLE, "").upper()
    if target and target not in JAX_TARGETS:
        given = os.environ[DEVICE_VARIABLE]
        raise ValueError(f"The variable {DEVICE_VARIABLE} must be one of {', '.join(JAX_TARGETS)}, but is {given!r}.")
    return target or None


def _present_target(wanted: str) -> str:
    if wanted == "CPU":
        return wanted
    best = _best_target()
    if best == wanted or (best == "CPU" and wanted in JAX_TARGETS):
        return wanted
    _announce_stand_in(wanted if wanted in JAX_TARGETS else "Ascend", best)
    return best


class DeviceInfo(NamedTuple):
    """The kind and the number of a device."""

    device_target: str
    device_id: int


def get_current_device() -> DeviceInfo:
    """The device in use, as `set_device` names it."""
    return DeviceInfo(get_context("device_target"), settings["device_id"])


def set_deterministic(deterministic: bool) -> None:
    """Ask for the same bits on every run, from the next call on. A CPU or TPU gives them anyway; a GPU slows down."""
    precision.switch(is_deterministic=check_bool("set_deterministic", "deterministic", deterministic))
    settings["deterministic"] = "ON" if deterministic else "OFF"


def current_device() -> jax.Device:
    """The device on which new Tensors are made."""
    return ways.default_device()


def devices_of(device_target: str) -> list[jax.Device]:
    """This process's devices of one kind. If there are none, a `RuntimeError` says why and what to do."""
    cluster.join()
    try:
        return jax.local_devices(backend=device_target.lower())
    except RuntimeError as error:
        causes = [f"JAX cannot use a {device_target} here: {error}"]
    if platforms := jax.config.values["jax_platforms"]:
        causes.append(f"JAX_PLATFORMS limits it to '{platforms}'.")
    if device_target in _PLUGINS:
        causes.append(f'It needs the device, its driver and JAX\'s plugin: pip install "{_PLUGINS[device_target]}"')
    advice = f"To run on the CPU instead, use `msjax run --device CPU`, or set {DEVICE_VARIABLE}=CPU."
    raise RuntimeError("\n".join([*causes, advice]))


def _best_target() -> str:
    cluster.join()  # scripts choose their device before they call init(), by when it would be too late
    return jax.default_backend().upper()


@functools.cache
def _announce_stand_in(wanted: str, found: str) -> None:
    warnings.warn_explicit(f"JAX has no {wanted} here, so msjax runs on the {found}.", UserWarning, *caller_line())


def _check_name(owner: str, name: str) -> None:
    if name not in settings:
        raise ValueError(f"For '{owner}', there is no setting named {name!r}.")
