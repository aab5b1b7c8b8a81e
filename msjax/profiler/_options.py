"""What a profiler is told: which steps to record, where to write, and hints for Ascend's collectors."""

import dataclasses
import enum
import os
from pathlib import Path
from typing import Any

from msjax._core.arguments import check_int


class ProfilerAction(enum.Enum):
    """What a profiler does during one step."""

    NONE, WARM_UP, RECORD, RECORD_AND_SAVE = range(4)


@dataclasses.dataclass(frozen=True, kw_only=True)
class schedule:
    """After `skip_first` steps, cycles of `wait + warmup` idle steps and `active` recorded ones.

    There are `repeat` cycles, or with 0 as many as fit.
    """

    wait: int
    active: int
    warmup: int = 0
    repeat: int = 0
    skip_first: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            check_int("schedule", name, value, 1 if name == "active" else 0)

    def __call__(self, step: int) -> ProfilerAction:
        idle = self.wait + self.warmup
        cycle, position = divmod(check_int("schedule", "step", step, 0) - self.skip_first, idle + self.active)
        if cycle < 0 or 0 < self.repeat <= cycle or position < self.wait:
            return ProfilerAction.NONE
        if position < idle:
            return ProfilerAction.WARM_UP
        return ProfilerAction.RECORD_AND_SAVE if position == idle + self.active - 1 else ProfilerAction.RECORD


@dataclasses.dataclass(frozen=True)
class tensorboard_trace_handler:
    """As `on_trace_ready`, sends traces to `dir_name`, or to its subfolder `worker_name`. They need no analysis."""

    dir_name: str | os.PathLike[str] | None = None
    worker_name: str | None = None
    analyse_flag: bool = True
    async_mode: bool = False

    def _folder(self, default: str | os.PathLike[str]) -> Path:
        return Path(self.dir_name or default, self.worker_name or "")


class ProfilerActivity(enum.StrEnum):
    """A hint on what to record. The host and the device in use always are."""

    CPU = "CPU"
    GPU = "GPU"
    NPU = "NPU"


class ProfilerLevel(enum.Enum):
    """A hint on how much Ascend's collectors record."""

    LevelNone, Level0, Level1, Level2 = range(4)


class AicoreMetrics(enum.Enum):
    """A hint on which of Ascend's counters to read."""

    AiCoreNone, PipeUtilization, ArithmeticUtilization, ResourceConflictRatio = range(4)
    Memory, MemoryL0, MemoryUB, MemoryAccess, L2Cache = range(4, 9)


class ExportType(enum.Enum):
    """A hint on the format of Ascend's reports."""

    Text, Db = range(2)


class _ExperimentalConfig:
    """Hints for Ascend's collectors, which are ignored."""

    def __init__(self, *hints: Any, **named_hints: Any) -> None:
        pass
