"""How an epoch runs.

A dataset describes an epoch as a `Plan`: cheap items, such as indices, and the steps that turn each into a row.
Skipping and sharding drop items before any step has run. A step's randomness depends on the item's position alone,
so it does not matter which worker runs it, or whether one does.
"""

import collections
import contextlib
import dataclasses
import itertools
import time
import weakref
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from msjax._support.threads import Job, Threads
from msjax.dataset import _seeding, config
from msjax.dataset._processes import NoWorkers, ProcessPool

T = TypeVar("T")
Sample = tuple[str, Any]  # where it came from, for errors, and an item or row
Task = Sequence[tuple[int, Sample]]  # samples with their positions in the epoch

TRIAL_ROWS = 4  # rows that run in the caller's thread first, to learn what a row costs and whether it draws
TASK_SECONDS = 0.01  # the work to hand over at a time
THREAD_ROW_SECONDS = 1e-4  # cheaper rows gain nothing from workers


@dataclasses.dataclass(frozen=True)
class Epoch:
    """Which pass over the data is meant."""

    number: int = 0
    first: int = 0  # the number of its iterator's first epoch, from which users' code is told to count
    lap: int = 0  # counts the passes of `repeat` within the epoch
    pinned: bool = False  # whether rows keep the order of the first pass, as the parts of a `split` need
    running: weakref.WeakSet[Generator[Sample, None, None]] = dataclasses.field(default_factory=weakref.WeakSet)
    pools: Mapping[object, ProcessPool] = dataclasses.field(default_factory=dict)  # by the dataset that they work for

    def stop_workers(self) -> None:
        """End every stage that has started."""
        for stage in list(self.running):
            stage.close()


@dataclasses.dataclass(frozen=True)
class Step:
    """A function of one item."""

    name: str
    function: Callable[[Any], Any]
    key: int = 0  # with an item's position, the seed of its draws
    workers: int = 1
    foreign: bool = False  # whether it runs users' code, which may draw from global generators or be unsafe in threads
    pool: ProcessPool | None = None  # processes that have `function`, from `pool_for`


@dataclasses.dataclass(frozen=True)
class Plan:
    """Items, the first of which is at position `start`, and the steps that are still to be applied to each."""

    epoch: Epoch
    items: Iterator[Sample]
    start: int = 0
    steps: tuple[Step, ...] = ()
    indexed: bool = False  # whether the items are only indices, so that all of them fit in memory

    def then(self, step: Step) -> "Plan":
        """The plan with one more step."""
        return dataclasses.replace(self, steps=(*self.steps, step))

    def over(self, items: Iterator[Sample]) -> "Plan":
        """The same steps for other items."""
        return dataclasses.replace(self, items=items)

    def skipping(self, count: int) -> "Plan":
        """The plan without its first `count` items."""
        return dataclasses.replace(self, items=itertools.islice(self.items, count, None), start=self.start + count)

    def __iter__(self) -> Iterator[Sample]:
        samples = self.items
        for foreign, group in itertools.groupby(self.steps, lambda step: step.foreign):
            # Our own steps share a stage. Each of a user's keeps the workers that were asked for it.
            for steps in [(step,) for step in group] if foreign else [tuple(group)]:
                samples = stage = _Stage(steps).run(enumerate(samples, self.start))
                self.epoch.running.add(stage)
        return samples


def failure(name: str, origin: str, error: Exception) -> RuntimeError:
    """The error for a sample that failed. Like MindSpore's, it is a `RuntimeError`."""
    return RuntimeError(f"'{name}' failed on {origin}. {type(error).__name__}: {error}")


def _apply(steps: Sequence[Step], task: Task, seed_globals: bool = False) -> list[Sample]:
    done = []
    outer_key = _seeding.set_sample_key(None)
    try:
        for position, (origin, value) in task:
            for step in steps:
                _seeding.set_sample_key(step.key + position)
                if seed_globals:
                    _seeding.seed_globals(step.key + position)
                try:
                    value = step.function(value)
                except Exception as error:
                    raise failure(step.name, origin, error) from error
            done.append((origin, value))
    finally:
        _seeding.set_sample_key(outer_key)
    return done


def pool_for(name: str, function: Callable[[Any], Any], count: int) -> ProcessPool:
    """Processes, not yet started, for the steps of any epoch that apply `function`."""
    return ProcessPool(name, lambda request: _apply([Step(name, function, request[0])], request[1], True), count)


class _Stage:
    """Steps that run together: in their processes, or else here at first and then in threads, if safe and of use."""

    def __init__(self, steps: tuple[Step, ...]) -> None:
        self.steps = steps
        self.workers = 1 if config.get_debug_mode() else max(step.workers for step in steps)
        seeded = steps[0].foreign and _seeding.current_seed() is not None
        self.globals = _seeding.PrivateGlobals(0) if seeded else None
        self.costs: collections.deque[float] = collections.deque(maxlen=TRIAL_ROWS)
        self.draws_from_globals = False

    def run(self, samples: Iterator[tuple[int, Sample]]) -> Generator[Sample, None, None]:
        if (pool := self.steps[0].pool) is not None:
            if not pool.has_given_up:
                yield from self._in_processes(samples, pool)
        elif self.workers > 1:
            yield from map(self._trial, itertools.islice(samples, TRIAL_ROWS))
            if len(self.costs) == TRIAL_ROWS and min(self.costs) >= THREAD_ROW_SECONDS and not self.draws_from_globals:
                for _, job in self._ahead(samples, lambda task: _apply(self.steps, task)):
                    yield from job.result()
        for sample in samples:
            yield self._here(sample)

    def _here(self, sample: tuple[int, Sample]) -> Sample:
        if self.globals is None:
            return _apply(self.steps, [sample])[0]
        with self.globals.in_use():
            return _apply(self.steps, [sample], seed_globals=True)[0]

    def _trial(self, sample: tuple[int, Sample]) -> Sample:
        with self.globals.in_use() if self.globals else contextlib.nullcontext():
            if self.globals:
                _seeding.seed_globals(self.steps[0].key + sample[0])
            before = self.globals and _seeding.globals_state()
            started = time.perf_counter()
            (result,) = _apply(self.steps, [sample])
            self.costs.append(time.perf_counter() - started)
            self.draws_from_globals |= before != (self.globals and _seeding.globals_state())
        return result

    def _task_size(self) -> int:
        cost = max(min(self.costs, default=TASK_SECONDS), 1e-9)
        return max(1, min(config.get_prefetch_size(), int(TASK_SECONDS / cost)))

    def _ahead(self, samples: Iterator[tuple[int, Sample]], work: Callable[[Task], T]) -> Iterator[tuple[Task, Job[T]]]:
        """The tasks in order, with the jobs in which threads are working on them."""
        pending: collections.deque[tuple[Task, Job[T]]] = collections.deque()
        with contextlib.closing(Threads("msjax-dataset", self.workers)) as threads:
            while task := list(itertools.islice(samples, size := self._task_size())):
                pending.append((task, threads.submit(work, task)))
                while len(pending) >= self.workers * max(2, config.get_prefetch_size() // size):
                    yield pending.popleft()
            while pending:
                yield pending.popleft()

    def _in_processes(self, samples: Iterator[tuple[int, Sample]], pool: ProcessPool) -> Iterator[Sample]:
        """The rows, until the pool gives up. The samples that it had taken by then are worked on here."""
        taken = iter(lambda: None if pool.has_given_up else next(samples, None), None)
        for task, job in self._ahead(taken, lambda task: pool.run((self.steps[0].key, task))):
            job.wait()
            if isinstance(job.error, NoWorkers):
                pool.give_up(str(job.error))
            if pool.has_given_up:
                yield from map(self._here, task)
            else:
                rows, seconds = job.result()
                self.costs.append(seconds / len(task))
                yield from rows
