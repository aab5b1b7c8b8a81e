"""What every writer does to links and permissions, and how a save that fails in the background ends the program."""

import os
import stat
import threading

import pytest
from support import DATA, run_python

import msjax as ms
from msjax import nn, ops
from msjax._cli import main
from msjax._export import _mindir_writer, _onnx
from msjax._support.replacing import replacing
from msjax.mindrecord import FileReader, FileWriter


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def write_records(path, number=1):
    writer = FileWriter(path, overwrite=True)
    writer.add_schema({"n": {"type": "int32"}})
    writer.set_header_size(1 << 14)
    writer.set_page_size(1 << 15)
    writer.write_raw_data([{"n": number}])
    writer.commit()


def exporter(file_format):
    return lambda path: ms.export(nn.Dense(40, 40), ops.ones((1, 40)), file_name=path, file_format=file_format)


WRITERS = {
    "x.ckpt": lambda path: ms.save_checkpoint({"w": 1}, path),
    "x.safetensors": lambda path: ms.save_checkpoint({"w": 1}, path, format="safetensors"),
    "converted.ckpt": lambda path: main(["convert", str(DATA / "train.safetensors"), str(path), "--force"]),
    "x.mindir": exporter("MINDIR"),
    "x.onnx": exporter("ONNX"),
    "x.stablehlo": exporter("STABLEHLO"),
    "x.mindrecord": write_records,
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("mode", [0o400, 0o660])
def test_a_link_and_the_mode_stay(tmp_path, name, mode):
    (tmp_path / "drive").mkdir()
    (target := tmp_path / "drive" / name).touch()
    target.chmod(mode)
    (link := tmp_path / name).symlink_to(f"drive/{name}")
    WRITERS[name](link)
    assert link.is_symlink() and target.stat().st_size
    assert {mode_of(path) for path in target.parent.iterdir()} == {mode}
    assert {path.name for path in tmp_path.iterdir()} == {"drive", name}


def test_an_orbax_folder_keeps_its_link_and_mode(tmp_path):
    (target := tmp_path / "real").mkdir(0o700)
    (link := tmp_path / "link").symlink_to(target)
    for number in (1, 2):
        ms.save_checkpoint({"w": number}, link, format="orbax")
    assert (link.is_symlink(), mode_of(target), ms.load_checkpoint(target)["w"].item()) == (True, 0o700, 2)


def test_a_mindrecord_file_behind_a_link_keeps_its_index_beside_it(tmp_path):
    write_records(target := tmp_path / "real")
    (link := tmp_path / "link").symlink_to(target)
    write_records(link, 2**20)
    assert list(FileReader(target).get_next()) == list(FileReader(link).get_next()) == [{"n": 2**20}]


@pytest.mark.parametrize(("module", "name"), [(_onnx, "x.onnx"), (_mindir_writer, "x.mindir")])
def test_external_weights_are_as_private_as_their_model(tmp_path, monkeypatch, module, name):
    monkeypatch.setattr(module, "EXTERNAL_ABOVE", 0)
    (tmp_path / name).touch(0o600)
    WRITERS[name](tmp_path / name)
    modes = [mode_of(path) for path in tmp_path.rglob("*") if path.is_file()]
    assert len(modes) > 1 and set(modes) == {0o600}


def test_nobody_else_can_reach_an_unfinished_file(tmp_path):
    with replacing(tmp_path / "x") as new:
        new.touch()
        assert mode_of(new.parent) == 0o700
    (tmp_path / "plain").touch()
    assert mode_of(tmp_path / "x") == mode_of(tmp_path / "plain")


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.ckpt")
    reader = threading.Thread(target=lambda: (tmp_path / "x.ckpt").write_bytes(pipe.read_bytes()), daemon=True)
    reader.start()
    ms.save_checkpoint({"w": 3}, pipe)
    reader.join(60)
    assert pipe.is_fifo() and ms.load_checkpoint(tmp_path / "x")["w"].item() == 3


def test_a_last_save_that_fails_fails_the_program_and_loses_nothing_else(tmp_path):
    program = """if True:
        import atexit, msjax as ms
        log = open("log", "w")
        log.write("never flushed by hand")
        atexit.register(ms.save_checkpoint, {"w": 1}, "from_a_hook", async_save=True)
        ms.save_checkpoint({"text": "only"}, "log/last.ckpt", async_save=True)
    """
    done = run_python("-c", program, cwd=tmp_path, check=False)
    assert done.returncode == 1 and "The last checkpoint was not saved" in done.stderr
    assert (tmp_path / "log").read_text() == "never flushed by hand"
    assert ms.load_checkpoint(tmp_path / "from_a_hook")["w"].item() == 1
