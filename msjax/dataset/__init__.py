"""Input pipelines. They run on the host, on NumPy arrays."""

from typing import TYPE_CHECKING

from msjax._core.modules import submodule_getter
from msjax.dataset._dataset import BatchDataset as BatchDataset, Dataset as Dataset, ShuffleDataset as ShuffleDataset
from msjax.dataset._sources import GeneratorDataset as GeneratorDataset, NumpySlicesDataset as NumpySlicesDataset

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
