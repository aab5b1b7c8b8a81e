"""MindRecord files. `dataset.MindDataset` reads them in a pipeline."""

from msjax.mindrecord._reader import FileReader as FileReader
from msjax.mindrecord._writer import FileWriter as FileWriter
