"""Record the cases with MindSpore, and the MindRecord files that it writes."""

import json
import os
import tempfile
import zipfile
from pathlib import Path

import mindspore
from mindspore.mindrecord import FileWriter

from dataset_cases import files
from dataset_cases.running import MINDRECORD, RECORDING, outcome
from dataset_cases.table import CASES

with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    files.write_all(Path(folder))
    files.write_mindrecord(FileWriter("all.mindrecord", 2))
    files.write_mindrecord(FileWriter("one.mindrecord"), {"ids": files.FIELDS["ids"]})
    with zipfile.ZipFile(MINDRECORD, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(Path().glob("*.mindrecord*")):
            archive.write(path)
    RECORDING.write_text("".join(json.dumps([code, outcome(mindspore, code)]) + "\n" for code in CASES))
