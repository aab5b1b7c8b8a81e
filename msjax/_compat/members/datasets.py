"""`Dataset`, with the classes by which MindSpore groups datasets."""

import abc
import operator
from typing import Any

from msjax import dataset
from msjax._compat.members import fixed, give_attributes
from msjax.dataset.transforms._base import Implementation as Implementation


class _Sources(abc.ABCMeta):
    def __instancecheck__(cls, instance: Any) -> bool:
        is_source = isinstance(instance, dataset.Dataset) and not instance.children
        return is_source if cls is SourceDataset else super().__instancecheck__(instance)


class SourceDataset(dataset.Dataset, metaclass=_Sources):
    """Any dataset that reads no other."""


# They differ in MindSpore only by which transforms its documentation lists for them.
UnionBaseDataset = VisionBaseDataset = TextBaseDataset = AudioBaseDataset = dataset.Dataset


give_attributes(dataset.Dataset, _batch_size=lambda rows: rows.get_batch_size(), cache=fixed(None))


def _set_training_dataset(dataset: Any) -> None:
    """Ignored: MindSpore notes it to restart its pipeline after a fault in a cluster."""


give_attributes(
    dataset.GeneratorDataset,
    max_rowsize=fixed(-1),
    schema=fixed(None),
    source_len=lambda rows: operator.length_hint(rows.source, -1),
)
