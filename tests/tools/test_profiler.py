import json

import jax
import pytest

import msjax as ms
from msjax import profiler


def events_of(trace):
    data = jax.profiler.ProfileData.from_file(str(trace))
    return [event for plane in data.planes for line in plane.lines for event in line.events]


def test_a_profiler_records_from_its_creation_until_analyse(tmp_path):
    recorder = ms.Profiler(output_path=str(tmp_path), profile_memory=True, is_detail=True)
    recorder.add_metadata_json("sizes", "[1, 2]")
    recorder.add_metadata("run", "a")
    with jax.profiler.TraceAnnotation("inside"):
        ms.ops.ones(3) + 1
    recorder.analyse()
    recorder.stop()
    (trace,) = tmp_path.rglob("*.xplane.pb")
    assert "inside" in {event.name for event in events_of(trace)}
    assert (tmp_path / "memory.prof").stat().st_size
    assert json.loads((tmp_path / "profiler_metadata.json").read_text()) == {"sizes": [1, 2], "run": "a"}


def test_marks_and_ranges_show_in_the_trace(tmp_path):
    with ms.Profiler(output_path=tmp_path):
        number = profiler.mstx.range_start("range")
        profiler.mstx.mark("mark")
        profiler.mstx.range_end(number)
    (trace,) = tmp_path.rglob("*.xplane.pb")
    assert {"range", "mark"} <= {event.name for event in events_of(trace)}


def test_a_schedule_picks_the_steps(tmp_path):
    plan = profiler.schedule(wait=1, warmup=1, active=2, repeat=1, skip_first=1)
    handler = profiler.tensorboard_trace_handler(tmp_path, "worker")
    with profiler.profile([profiler.ProfilerActivity.CPU], schedule=plan, on_trace_ready=handler) as recorder:
        for step in range(10):
            with jax.profiler.TraceAnnotation(f"work{step}"):
                pass
            recorder.step()
    (trace,) = (tmp_path / "worker").rglob("*.xplane.pb")
    assert {event.name for event in events_of(trace) if event.name.startswith("work")} == {"work3", "work4"}


def test_a_handler_hears_of_each_cycle(tmp_path):
    heard = []

    def handler(recorder):
        heard.append(recorder.step_num)
        recorder.analyse()

    plan = profiler.schedule(wait=1, active=1)
    with ms.Profiler(output_path=tmp_path, start_profile=False, schedule=plan, on_trace_ready=handler) as recorder:
        for _ in range(4):
            recorder.step()
    assert heard == [2, 4]


def test_a_bad_schedule_is_named():
    with pytest.raises(ValueError, match="'active' must be at least 1"):
        profiler.schedule(wait=0, active=0)
