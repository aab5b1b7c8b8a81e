"""Hints on placement and planning, and what only Ascend's runtime or a model cut into slices has."""

from typing import Any, Self

from msjax._compat.absent import refused
from msjax._core.arguments import check_choice, check_int
from msjax._distributed.groups import GlobalComm


class DeviceCtx:
    """A context that picks the device of new Tensors, which is ignored. Those on "meta" hold values too."""

    def __init__(self, name: str, device_id: int | None = None) -> None:
        self.name = check_choice("DeviceCtx", "name", name, ("CPU", "GPU", "Ascend", "meta"))
        self.device_id = None if device_id is None else check_int("DeviceCtx", "device_id", device_id, 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        pass


def set_kernel_launch_group(thread_num: int = 2, kernel_group_num: int = 8) -> None:
    """A hint on threads, which is ignored."""


def threads_num(num: int) -> None:
    """A hint on threads, which is ignored."""
    check_int("threads_num", "num", num, 1)


def _set_multi_subgraphs(multi_subgraph: bool = True) -> None:
    """A hint for MindSpore's planner, which is ignored."""


def _set_rp_matmul_mem_coef(coef: float) -> None:
    """A hint for MindSpore's planner, which is ignored."""


def _is_initialized() -> bool:
    return GlobalComm.INITED


qint4x2 = refused("qint4x2", "It packs two numbers into a byte for Ascend's kernels.")
