"""The profilers: MindSpore's two interfaces to one `jax.profiler` trace at a time."""

import atexit
import contextlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import jax

from msjax import log, runtime
from msjax._core.arguments import check_type, refuse_unless
from msjax.profiler._options import ProfilerAction, tensorboard_trace_handler


class Profiler:
    """Records the host and the device, from when it is made until `stop`, `analyse` or the program's end.

    Args:
        **kwargs: Traces go below `output_path`, by default "data". `start_profile=False` waits for `start`. A
            `schedule` picks among the steps that `step` counts. `on_trace_ready` is called with the profiler after
            each trace. `with_stack` also records Python's calls, and `profile_memory` writes the live arrays to
            "memory.prof", for pprof. Other arguments tune MindSpore's collectors, and are ignored.

    Examples:
        >>> profiler = ms.Profiler(output_path="traces")
        >>> _ = ops.ones(3).sum()
        >>> profiler.analyse()
    """

    def __init__(self, **kwargs: Any) -> None:
        self._folder = Path(kwargs.get("output_path") or "data").absolute()
        self._on_ready = kwargs.get("on_trace_ready")
        if isinstance(self._on_ready, tensorboard_trace_handler):
            self._folder, self._on_ready = self._on_ready._folder(self._folder).absolute(), None
        self._schedule = kwargs.get("schedule") or (lambda _: ProfilerAction.RECORD)
        self._with_stack, self._with_memory = kwargs.get("with_stack"), kwargs.get("profile_memory")
        self._metadata: dict[str, Any] = {}
        self._step_marker = contextlib.ExitStack()
        self._started = self._tracing = False
        self.step_num = 0
        if kwargs.get("start_profile", True):
            self.start()

    def start(self) -> None:
        """Start recording, unless it has started."""
        if not self._started:
            self._begin_step()
            self._started = True

    def step(self) -> None:
        """Mark the end of a step."""
        if self._started:
            self._step_marker.close()
            ends_cycle = self._schedule(self.step_num) is ProfilerAction.RECORD_AND_SAVE
            self.step_num += 1
            if ends_cycle or not self._records():
                self._save()
            self._begin_step()

    def stop(self) -> None:
        """Stop recording, and write the trace."""
        self._started = False
        self._step_marker.close()
        self._save()

    def analyse(
        self, offline_path: Any = None, pretty: bool = False, step_list: Any = None, mode: str = "sync"
    ) -> None:
        """The same as `stop`: the viewers do the analysis."""
        refuse_unless("analyse", "offline_path", offline_path, None)
        refuse_unless("analyse", "step_list", step_list, None)
        if self._tracing or self._on_ready is None:  # a handler may call this between two cycles
            self.stop()

    def add_metadata(self, key: str, value: str) -> None:
        """Add a string to "profiler_metadata.json", which is written with each trace."""
        self._metadata[key] = check_type("add_metadata", "value", value, str)

    def add_metadata_json(self, key: str, value: str) -> None:
        """Add a value, given as JSON, to "profiler_metadata.json"."""
        self._metadata[key] = json.loads(value)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *error: Any) -> None:
        self.stop()

    def _records(self) -> bool:
        return self._schedule(self.step_num) in (ProfilerAction.RECORD, ProfilerAction.RECORD_AND_SAVE)

    def _begin_step(self) -> None:
        if not self._records():
            return
        if not self._tracing:
            self._folder.mkdir(parents=True, exist_ok=True)
            options = jax.profiler.ProfileOptions()
            options.python_tracer_level = int(bool(self._with_stack))
            jax.profiler.start_trace(self._folder, profiler_options=options)
            self._tracing = True
            atexit.register(self.stop)
        self._step_marker.enter_context(jax.profiler.StepTraceAnnotation("step", step_num=self.step_num))

    def _save(self) -> None:
        if not self._tracing:
            return
        self._tracing = False
        atexit.unregister(self.stop)
        runtime.synchronize()
        jax.profiler.stop_trace()
        if self._with_memory:
            jax.profiler.save_device_memory_profile(self._folder / "memory.prof")
        if self._metadata:
            (self._folder / "profiler_metadata.json").write_text(json.dumps(self._metadata), encoding="utf-8")
        log.info("The profiler wrote a trace below %s.", self._folder)
        if self._on_ready is not None:
            self._on_ready(self)


class profile(Profiler):
    """`Profiler`, with the arguments of MindSpore's newer interface."""

    def __init__(
        self,
        activities: Any = None,
        with_stack: bool = False,
        profile_memory: bool = False,
        data_process: bool = False,
        parallel_strategy: bool = False,
        start_profile: bool = True,
        hbm_ddr: bool = False,
        pcie: bool = False,
        sync_enable: bool = True,
        record_shapes: bool = False,
        schedule: Callable[[int], ProfilerAction] | None = None,
        on_trace_ready: Any = None,
        experimental_config: Any = None,
    ) -> None:
        super().__init__(
            with_stack=with_stack,
            profile_memory=profile_memory,
            start_profile=start_profile,
            schedule=schedule,
            on_trace_ready=on_trace_ready,
        )
