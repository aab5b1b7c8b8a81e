"""Finding what a Python loop has left in a list of operations: the same run of them, several times on end."""

import collections
import itertools
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

_PERIODS_TRIED = 12  # a body is found from any operation that it has at most this many times


class Loop(NamedTuple):
    """`count` times the same `period` operations, from `start` on."""

    start: int
    period: int
    count: int  # type: ignore[assignment]

    @property
    def end(self) -> int:
        return self.start + self.period * self.count

    @property
    def repeated(self) -> int:
        """The operations after the first pass."""
        return self.period * (self.count - 1)


def loops_in(operations: Sequence[Hashable], least_repeated: int, least_count: int = 2) -> Iterator[Loop]:
    """The loops, from left to right. Of two that start together the longer counts, so an outer one hides an inner."""
    numbers: dict[Hashable, int] = {}
    tokens = [numbers.setdefault(operation, len(numbers)) for operation in operations]
    places = collections.defaultdict[int, collections.deque[int]](collections.deque)
    for place, token in enumerate(tokens):
        places[token].append(place)
    free = 0
    for start, token in enumerate(tokens):
        places[token].popleft()
        if start < free:
            continue
        periods = [place - start for place in itertools.islice(places[token], _PERIODS_TRIED)]
        found = [loop for period in periods if (loop := _longest(tokens, start, period)).count >= least_count]
        best = max(found, key=lambda loop: loop.repeated, default=None)
        if best is not None and best.repeated >= least_repeated:
            yield best
            free = best.end


def _longest(tokens: list[int], start: int, period: int) -> Loop:
    end = start + period
    while end < len(tokens) and tokens[end] == tokens[end - period]:
        end += 1
    return Loop(start, period, (end - start) // period)
