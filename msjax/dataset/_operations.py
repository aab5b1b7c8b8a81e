"""Operations that choose, order and combine rows."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from msjax._core.arguments import check_int, check_type, reject
from msjax.dataset._dataset import Dataset, Names, worker_count
from msjax.dataset._plan import Epoch, Plan, Sample, Step
from msjax.dataset._rows import as_names, places_of
from msjax.dataset._samplers import DistributedSampler, RandomSampler

T = TypeVar("T")


def buffer_shuffled(items: Iterable[T], size: int, generator: np.random.Generator) -> Iterator[T]:
    """Each item drawn at random from a buffer of the next `size`."""
    items = iter(items)
    buffer = list(itertools.islice(items, size))
    places = itertools.chain.from_iterable(generator.integers(size, size=256).tolist() for _ in itertools.count())
    for item, place in zip(items, places, strict=False):
        yield buffer[place]
        buffer[place] = item
    for place in generator.permutation(len(buffer)):
        yield buffer[place]


def _limit(owner: str, count: int) -> int:
    if not check_int(owner, "count", count, -1):
        reject(ValueError, owner, "count", "positive, or -1 for no limit", count)
    return int(count)


class ShuffleDataset(Dataset):
    """The result of `Dataset.shuffle`."""

    def __init__(self, input_dataset: Dataset, buffer_size: int) -> None:
        super().__init__(input_dataset)
        self.buffer_size = check_int("shuffle", "buffer_size", buffer_size, 2)

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        rows = buffer_shuffled(self.children[0]._plan_(epoch, 0), self.buffer_size, self._shuffler_(epoch))
        return Plan(epoch, rows).skipping(skip)

    def is_shuffled(self) -> bool:
        return True


class RepeatDataset(Dataset):
    """The result of `Dataset.repeat`."""

    def __init__(self, input_dataset: Dataset, count: int | None) -> None:
        super().__init__(input_dataset)
        self.count = -1 if count is None else _limit("repeat", count)

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        if self.count == 1:
            return self.children[0]._plan_(epoch, skip)
        return Plan(epoch, self._laps(epoch)).skipping(skip)

    def _laps(self, epoch: Epoch) -> Iterator[Sample]:
        for lap in itertools.count() if self.count < 0 else range(self.count):
            rows = iter(self.children[0]._plan_(dataclasses.replace(epoch, lap=epoch.lap * abs(self.count) + lap), 0))
            if (first := next(rows, None)) is None:
                return
            yield first
            yield from rows

    def get_dataset_size(self) -> int:
        return self.children[0].get_dataset_size() * abs(self.count)

    def get_repeat_count(self) -> int:
        return self.count


class SkipDataset(Dataset):
    """The result of `Dataset.skip`."""

    def __init__(self, input_dataset: Dataset, count: int) -> None:
        super().__init__(input_dataset)
        self.count = check_int("skip", "count", count, 0)

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        return self.children[0]._plan_(epoch, skip + self.count)

    def get_dataset_size(self) -> int:
        return max(0, self.children[0].get_dataset_size() - self.count)


class TakeDataset(Dataset):
    """The result of `Dataset.take`."""

    def __init__(self, input_dataset: Dataset, count: int) -> None:
        super().__init__(input_dataset)
        self.count = _limit("take", count)

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        plan = self.children[0]._plan_(epoch, skip)
        return plan if self.count < 0 else plan.over(itertools.islice(plan.items, max(0, self.count - skip)))

    def get_dataset_size(self) -> int:
        if self.count < 0:
            return self.children[0].get_dataset_size()
        if any(isinstance(node, RepeatDataset) and node.count < 0 for node in self._ancestry_()):
            return self.count
        return min(self.count, self.children[0].get_dataset_size())


class SplitDataset(Dataset):
    """One part of `Dataset.split`: the rows at `positions` of the first epoch's order."""

    def __init__(self, input_dataset: Dataset, positions: np.ndarray) -> None:
        super().__init__(input_dataset)
        self._positions = positions

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        plan = self.children[0]._plan_(dataclasses.replace(epoch, pinned=True), 0)
        wanted = np.zeros(self._positions.max() + 1, bool)
        wanted[self._positions] = True
        items: Iterator[Sample] = itertools.compress(plan.items, wanted)
        if self.is_shuffled() or (np.diff(self._positions) < 0).any():
            order = self._shuffler_(epoch if self.is_shuffled() else Epoch())
            items = buffer_shuffled(items, len(wanted) if plan.indexed else 10_000, order)
        return plan.over(items).skipping(skip)

    def get_dataset_size(self) -> int:
        return len(self._positions)


class FilterDataset(Dataset):
    """The result of `Dataset.filter`."""

    def __init__(
        self,
        input_dataset: Dataset,
        predicate: Callable[..., Any],
        input_columns: Names = None,
        num_parallel_workers: int | None = None,
    ) -> None:
        super().__init__(input_dataset)
        if not callable(predicate):
            reject(TypeError, "filter", "predicate", "callable", predicate)
        names = as_names("filter", "input_columns", input_columns) or self.column_names
        places = places_of("filter", "input_columns", names, self.column_names)
        self._keep = lambda row: row if predicate(*[row[place] for place in places]) else None
        self.num_parallel_workers = worker_count("filter", num_parallel_workers)

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        step = Step("filter", self._keep, self._key_(epoch), self.num_parallel_workers, foreign=True)
        marked = self.children[0]._plan_(epoch, 0).then(step)
        return Plan(epoch, (sample for sample in marked if sample[1] is not None)).skipping(skip)

    def get_dataset_size(self) -> int:
        return self._counted_size_


class ProjectDataset(Dataset):
    """The result of `Dataset.project`."""

    def __init__(self, input_dataset: Dataset, columns: str | Sequence[str]) -> None:
        super().__init__(input_dataset)
        self.column_names = self.columns = as_names("project", "columns", columns)
        if not self.column_names:
            reject(ValueError, "project", "columns", "at least one name", columns)
        self._places = places_of("project", "columns", self.column_names, input_dataset.column_names)

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        step = Step("project", lambda row: tuple([row[place] for place in self._places]))
        return self.children[0]._plan_(epoch, skip).then(step)


class RenameDataset(Dataset):
    """The result of `Dataset.rename`."""

    def __init__(self, input_dataset: Dataset, input_columns: Names, output_columns: Names) -> None:
        old, new = (
            as_names("rename", "input_columns", input_columns),
            as_names("rename", "output_columns", output_columns),
        )
        if len(old) != len(new):
            reject(ValueError, "rename", "output_columns", f"a name for each of {old}", output_columns)
        places_of("rename", "input_columns", old, input_dataset.column_names)
        names = [new[old.index(name)] if name in old else name for name in input_dataset.column_names]
        super().__init__(input_dataset)
        self.column_names, self.input_columns, self.output_columns = distinct_columns("rename", names), old, new

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        return self.children[0]._plan_(epoch, skip)


def distinct_columns(owner: str, names: list[str]) -> list[str]:
    """`names`, among which none may occur twice."""
    if len(set(names)) != len(names):
        raise RuntimeError(f"After '{owner}', two columns would have one name: {names}.")
    return names


def _check_datasets(owner: str, datasets: Sequence[Dataset]) -> list[Dataset]:
    if not check_type(owner, "datasets", datasets, tuple, list):
        reject(ValueError, owner, "datasets", "at least one dataset", datasets)
    return [check_type(owner, "datasets", dataset, Dataset) for dataset in datasets]


class ZipDataset(Dataset):
    """The result of `Dataset.zip`."""

    def __init__(self, datasets: Sequence[Dataset]) -> None:
        names = [name for dataset in _check_datasets("zip", datasets) for name in dataset.column_names]
        super().__init__(datasets)
        self.column_names = distinct_columns("zip", names)

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        groups = zip(*[child._plan_(epoch, skip) for child in self.children], strict=False)
        return Plan(epoch, ((group[0][0], tuple(cell for _, row in group for cell in row)) for group in groups), skip)

    def get_dataset_size(self) -> int:
        return min(child.get_dataset_size() for child in self.children)


def zip_datasets(datasets: Sequence[Dataset]) -> Dataset:
    """The columns of several datasets side by side, for as many rows as the shortest has."""
    return ZipDataset(datasets)


class ConcatDataset(Dataset):
    """The result of `Dataset.concat`."""

    def __init__(self, datasets: Sequence[Dataset]) -> None:
        parts: list[Dataset] = []
        for dataset in _check_datasets("concat", datasets):  # flat, so that a long chain of `+` does not recurse
            parts += dataset.children if isinstance(dataset, ConcatDataset) and not dataset._sampler else [dataset]
        names = parts[0].column_names
        for part in parts:
            if set(part.column_names) != set(names):
                reject(RuntimeError, "concat", "datasets", f"datasets with the columns {names}", part.column_names)
        super().__init__([part if part.column_names == names else part.project(names) for part in parts])
        self._sampler: DistributedSampler | RandomSampler | None = None

    def use_sampler(self, sampler: DistributedSampler | RandomSampler) -> None:
        """Deal the rows out to shards in turn, or mix the rows of all parts."""
        check_type("use_sampler", "sampler", sampler, DistributedSampler, RandomSampler)
        if sampler.num_samples or (sampler.replacement if isinstance(sampler, RandomSampler) else sampler.shuffle):
            raise ValueError("The sampler of a concatenation cannot have 'num_samples', 'replacement' or 'shuffle'.")
        self._sampler = sampler

    def _plan_(self, epoch: Epoch, skip: int) -> Plan:
        plans = (child._plan_(epoch, 0) for child in self.children)
        if isinstance(self._sampler, RandomSampler):
            return Plan(epoch, self._mixed(plans, self._shuffler_(epoch))).skipping(skip)
        if self._sampler is not None:
            turns = itertools.cycle(np.arange(self._sampler.num_shards) == self._sampler.shard_id)
            plans = (plan.over(itertools.compress(plan.items, turns)) for plan in plans)
        return Plan(epoch, itertools.chain.from_iterable(plans)).skipping(skip)

    def _mixed(self, plans: Iterable[Plan], generator: np.random.Generator) -> Iterator[Sample]:
        sizes = [child.get_dataset_size() for child in self.children]
        parts = [
            iter(plan.over(buffer_shuffled(plan.items, size + 1, generator.spawn(1)[0])) if plan.indexed else plan)
            for plan, size in zip(plans, sizes, strict=True)
        ]
        for part in generator.permutation(np.repeat(np.arange(len(parts)), sizes)):
            yield from itertools.islice(parts[part], 1)

    def get_dataset_size(self) -> int:
        total = sum(child.get_dataset_size() for child in self.children)
        if isinstance(self._sampler, DistributedSampler):
            return len(range(self._sampler.shard_id, total, self._sampler.num_shards))
        return total

    def is_sharded(self) -> bool:
        return isinstance(self._sampler, DistributedSampler) or super().is_sharded()
