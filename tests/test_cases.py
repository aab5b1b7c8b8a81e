"""Replays the tables of `cases/` against what MindSpore gave. Select a family with `-k 'cases and NAME:'`."""

import functools

import pytest
from harness.case import load_cases, load_recording
from harness.replay import check

recording = functools.cache(load_recording)
CASES = [
    pytest.param(family, case, id=f"{family}:{case.name}") for family, cases in load_cases().items() for case in cases
]


@pytest.mark.parametrize(("family", "case"), CASES)
def test_case(family, case):
    if not case.expect and case.key not in recording(family):
        pytest.fail(f"Not recorded yet: run tests/record.py {family}")
    check(case, recording(family).get(case.key))
