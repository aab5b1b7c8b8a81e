from types import SimpleNamespace

import pytest

from msjax import hal, runtime
from msjax._core import context

FIGURES = {"memory_allocated": 1, "max_memory_allocated": 2, "memory_reserved": 4, "max_memory_reserved": 8}


def test_each_figure_comes_from_the_device_that_is_named(monkeypatch):
    reported = dict(
        zip(["bytes_in_use", "peak_bytes_in_use", "pool_bytes", "peak_pool_bytes"], FIGURES.values(), strict=True)
    )
    device = SimpleNamespace(memory_stats=lambda: reported)
    assert set(hal.memory_stats("CPU").values()) == {0}
    monkeypatch.setattr(runtime, "current_device", lambda: device)
    monkeypatch.setattr(context, "devices_of", lambda target: [device])
    assert {name: getattr(runtime, name)() for name in FIGURES} == FIGURES
    assert {name: getattr(hal, name)("TPU") for name in FIGURES} == FIGURES
    assert runtime.memory_stats()["total_idle_memory"] == 3
    with pytest.raises(ValueError, match="device_target"):
        hal.memory_allocated("NPU")
