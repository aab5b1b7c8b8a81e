"""Telling whether text is being made for `print`, which can fill in a value later, or for some other use."""

import dis
import functools
from types import CodeType, FrameType
from typing import Any


@functools.lru_cache(maxsize=256)
def _offsets_in_prints(code: CodeType) -> frozenset[int]:
    spans: dict[int, Any] = {}
    starts, calls = set(), []
    for step in dis.get_instructions(code):
        line, end_line, column, end_column = step.positions or (None,) * 4
        if None not in (line, end_line, column, end_column):
            spans[step.offset] = span = (line, column), (end_line, end_column)
            if step.opname == "LOAD_GLOBAL" and step.argval == "print":
                starts.add(span[0])
            elif step.opname.startswith("CALL") and span[0] in starts:
                calls.append(span)
    return frozenset(at for at, (start, end) in spans.items() if any(a <= start and end <= b for a, b in calls))


def is_printing(frame: FrameType) -> bool:
    """Whether `frame` is calling `print`, or working out its arguments."""
    return frame.f_lasti in _offsets_in_prints(frame.f_code)
