"""MindRecord files. `dataset.MindDataset` reads them in a pipeline."""

from msjax.mindrecord._reader import FileReader as FileReader
from msjax.mindrecord._writer import FileWriter as FileWriter
from msjax.mindrecord.config import (
    set_dec_mode as set_dec_mode,
    set_enc_key as set_enc_key,
    set_enc_mode as set_enc_mode,
)
