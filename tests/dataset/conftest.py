import zipfile

import pytest
from dataset_cases import files
from dataset_cases.running import MINDRECORD


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    files.write_all(folder)
    with zipfile.ZipFile(MINDRECORD) as archive:
        archive.extractall(folder)
    return folder
