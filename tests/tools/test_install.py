"""`msjax install`, against wheels that the test writes."""

import zipfile

import pytest
from support import run_python

from msjax._cli import main


def write_wheel(folder, name, *requirements):
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n"
        + "".join(f"Requires-Dist: {requirement}\n" for requirement in requirements),
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(folder / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
        for file, text in files.items():
            wheel.writestr(f"{name}-1.0.dist-info/{file}", text)


def test_a_library_comes_without_mindspore_or_an_old_numpy(tmp_path, monkeypatch):
    write_wheel(tmp_path, "kit", "mindspore~=2.10.0", "numpy<2", "opencv-python", "part", "gone", "tool>=2")
    write_wheel(tmp_path, "part", "mindspore-gpu", "numpy==1.26.4")
    write_wheel(tmp_path, "tool")
    (tmp_path / "requirements.txt").write_bytes(b"\xef\xbb\xbfmindspore==2.2.0\r\nnumpy==1.21\r\nkit\r\n")
    for name, value in {"UV_FIND_LINKS": str(tmp_path), "UV_OFFLINE": "1", "UV_NO_CACHE": "1"}.items():
        monkeypatch.setenv(name, value)
    options = "--dry-run", "--without", "gone", "--override", "tool==1.0", "-r", tmp_path / "requirements.txt"
    changes = run_python("-m", "msjax", "install", *options).stderr.splitlines()
    assert [line for line in changes if line.startswith((" +", " -"))] == [
        " + kit==1.0",
        " + part==1.0",
        " + tool==1.0",
    ]


@pytest.mark.parametrize("arguments", [[], ["kit", "--without", "a>1"], ["kit", "--override", "a\n-e ."]])
def test_bad_arguments_are_refused(arguments, capsys):
    with pytest.raises(SystemExit):
        main(["install", *arguments])
    assert "msjax install: error" in capsys.readouterr().err
