"""Profiling with `jax.profiler`. XProf, TensorBoard and Perfetto open the traces."""

from msjax.profiler._marks import Mstx as Mstx, analyse as analyse
from msjax.profiler._options import (
    AicoreMetrics as AicoreMetrics,
    ExportType as ExportType,
    ProfilerAction as ProfilerAction,
    ProfilerActivity as ProfilerActivity,
    ProfilerLevel as ProfilerLevel,
    _ExperimentalConfig as _ExperimentalConfig,
    schedule as schedule,
    tensorboard_trace_handler as tensorboard_trace_handler,
)
from msjax.profiler._recording import Profiler as Profiler, profile as profile

mstx = Mstx
