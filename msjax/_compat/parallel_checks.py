"""The private parts of parallel training that libraries' own loops use."""

from typing import Any

from msjax import nn, ops
from msjax._distributed.servers import get_ps_context


def _is_role_pserver() -> bool:
    return False  # such a process has ended before it can ask


def _is_ps_mode() -> bool:
    return get_ps_context("enable_ps")


_is_role_sched, _is_role_worker = _is_role_pserver, _is_ps_mode


def _device_number_check(parallel_mode: str, device_number: int) -> None:
    if parallel_mode == "stand_alone" and device_number != 1:
        raise ValueError(f"The parallel mode 'stand_alone' is for one device, but 'device_num' is {device_number}.")


class _VirtualDatasetCell(nn.Cell):
    """Marks for MindSpore's planner where batches enter, which here is at the compiled call."""

    def __init__(self, backbone: nn.Cell) -> None:
        super().__init__(auto_prefix=False)
        self._backbone, self._virtual_dataset = backbone, ops.Identity()

    def construct(self, *inputs: Any) -> Any:
        return self._backbone(*inputs)
