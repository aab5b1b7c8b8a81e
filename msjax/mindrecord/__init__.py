"""MindRecord files. `dataset.MindDataset` reads them in a pipeline."""

from typing import TYPE_CHECKING

from msjax._support.modules import submodule_getter
from msjax.mindrecord._reader import FileReader as FileReader
from msjax.mindrecord._writer import FileWriter as FileWriter

if not TYPE_CHECKING:
    __getattr__ = submodule_getter(__name__)
