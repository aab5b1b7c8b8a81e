"""What a release of msjax has written opens, whole, in every later one."""

import runpy
import zipfile

import numpy as np
import pytest
from support import DATA, ROOT, assert_close

import msjax as ms
from msjax import nn
from msjax.mindrecord import FileReader

written = runpy.run_path(str(ROOT / "tests" / "files" / "released_files.py"))


@pytest.fixture(params=["0.1.0"])
def folder(request, tmp_path):
    with zipfile.ZipFile(DATA / f"release-{request.param}.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", ["plain.ckpt", "secret.ckpt", "plain.safetensors", "orbax"])
def test_checkpoints(folder, name):
    loaded = ms.load_checkpoint(folder / name, crc_check=True, dec_key=written["KEY"] if "secret" in name else None)
    for key, expected in written["ARRAYS"].items():
        found = loaded.pop(key).asnumpy()
        assert (found.dtype, found.shape, found.tobytes()) == (expected.dtype, expected.shape, expected.tobytes())
    assert loaded == ({} if name.endswith("safetensors") else written["TEXT"])


def test_mindir(folder):
    loaded, x = nn.GraphCell(ms.load(folder / "net.mindir")), written["X"]
    assert_close(loaded(ms.Tensor(x)), x @ x[:2].T + 1)
    assert [parameter.name for parameter in loaded.get_parameters()] == ["0.weight", "0.bias"]


def test_mindrecord(folder):
    np.testing.assert_equal(list(FileReader(folder / "records0").get_next()), written["RECORDS"])


def test_a_backup_is_resumed(folder):
    resumed = written["train"](folder / "backup", history := ms.History())
    assert history.epoch == {"epoch": [3]}
    assert_close(resumed, written["train"](folder / "undisturbed"))
