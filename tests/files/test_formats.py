"""Encryption, safetensors, Orbax, background saves, and the commands."""

import errno
import json
import threading
import tracemalloc
import zlib

import numpy as np
import orbax.checkpoint as ocp
import pytest
from support import DATA, run_python

import msjax as ms
from msjax import ops
from msjax._cli import main
from msjax._core import encryption
from msjax.checkpoint import _ckpt, _orbax, _safetensors, _store

KEY = b"0123456789abcdef"


def contents(loaded):
    return {n: v if isinstance(v, str) else (v.dtype, v.shape, v.asnumpy().tobytes()) for n, v in loaded.items()}


@pytest.fixture(scope="module")
def golden():
    return ms.load_checkpoint(DATA / "train.ckpt")


@pytest.mark.parametrize("mode", ["GCM", "CBC"])
def test_mindspores_encrypted_files(golden, mode):
    path, mode = DATA / f"train_{mode.lower()}.ckpt", f"AES-{mode}"
    assert contents(ms.load_checkpoint(path, dec_key=KEY, dec_mode=mode)) == contents(golden)
    with pytest.raises(ValueError, match=f"{path.name}.*key is wrong"):
        ms.load_checkpoint(path, dec_key=KEY[::-1], dec_mode=mode)
    with pytest.raises(ValueError, match=f"encrypted.*{mode}"):
        ms.load_checkpoint(path, dec_key=KEY, dec_mode="SM4-CBC")


@pytest.mark.parametrize("mode", encryption.MAGICS)
def test_encryption_in_many_blocks(golden, tmp_path, monkeypatch, mode):
    monkeypatch.setattr(encryption, "BLOCK_BYTES", 96)
    ms.save_checkpoint(golden, tmp_path / "x", enc_key=KEY, enc_mode=mode, crc_check=True)
    options = {"dec_key": KEY, "dec_mode": mode, "crc_check": True}
    assert b"weight" not in (tmp_path / "x.ckpt").read_bytes()
    assert contents(ms.load_checkpoint(tmp_path / "x", **options)) == contents(golden)
    assert ms.load_checkpoint(tmp_path / "x", specify_prefix="note", **options) == {"note": golden["note"]}


def test_safetensors_match_mindspores(golden, tmp_path):
    loaded = ms.load_checkpoint(DATA / "train.safetensors", crc_check=True, format="safetensors")
    assert contents(loaded | {"note": golden["note"]}) == contents(golden)
    every = ms.load_checkpoint(DATA / "dtypes.safetensors")
    assert contents(every) == contents(ms.load_checkpoint(DATA / "dtypes.ckpt") | {"empty": ops.zeros((0, 3))})
    ms.save_checkpoint(every, tmp_path / "x", format="safetensors")
    assert (tmp_path / "x.safetensors").read_bytes() == (DATA / "dtypes.safetensors").read_bytes()
    with pytest.raises(TypeError, match="'note'"):
        ms.save_checkpoint(golden, tmp_path / "x", format="safetensors")
    assert _safetensors._after_zeros(7, 100_003) == zlib.crc32(bytes(100_003), 7)


def test_converting_rank_folders(tmp_path):
    ms.save_checkpoint({"a": ops.ones(2)}, tmp_path / "rank_0" / "x")
    ms.ckpt_to_safetensors(tmp_path, tmp_path / "out", {"a": "b"})
    ms.safetensors_to_ckpt(tmp_path / "out" / "rank_0" / "x.safetensors")
    assert ms.load_checkpoint_async(tmp_path / "out" / "rank_0" / "x").result()["b"].tolist() == [1, 1]


@pytest.mark.parametrize("name", ["train_crc.ckpt", "dtypes.ckpt"])
def test_through_orbax_and_back_gives_the_same_bytes(tmp_path, monkeypatch, name):
    monkeypatch.setattr(_orbax, "GROUP_BYTES", 500)
    folder, back = tmp_path / "ö x", tmp_path / "back.ckpt"
    assert main(["convert", str(DATA / name), str(folder)]) == main(["convert", str(folder), str(back)]) == 0
    assert back.read_bytes() == (DATA / name).read_bytes()
    with ocp.StandardCheckpointer() as plain:
        restored = {key: ms.Tensor(array) for key, array in plain.restore(folder).items()}
    assert contents(restored) == contents(ms.load_checkpoint(back, filter_prefix="note"))


def test_orbax_folders_are_replaced_versioned_and_checked(tmp_path):
    folder, entries = tmp_path / "state", {"w": ops.arange(500) + 2**40, "empty": ops.zeros((0, 2)), "text": "é"}
    for each in ({"old": ops.ones(1)}, entries):
        ms.save_checkpoint(each, folder, format="orbax", crc_check=True)
    assert (contents(ms.load_checkpoint(folder)), list(tmp_path.iterdir())) == (contents(entries), [folder])
    with pytest.raises(IsADirectoryError, match="other things"):
        ms.save_checkpoint(entries, tmp_path, format="orbax")
    data = max((path for path in folder.rglob("*") if path.is_file()), key=lambda path: path.stat().st_size)
    data.write_bytes(data.read_bytes().replace(np.int64(2**40 + 9).tobytes(), bytes(8)))
    with pytest.raises(ValueError, match="CRC of 'w'"):
        ms.load_checkpoint(folder, crc_check=True)
    data.write_bytes(b"")
    with pytest.raises(ValueError, match=r"state.*damaged"):
        ms.load_checkpoint(folder)
    metadata = json.loads((folder / "_CHECKPOINT_METADATA").read_text())
    metadata["custom_metadata"]["msjax"]["version"] = 2
    (folder / "_CHECKPOINT_METADATA").write_text(json.dumps(metadata))
    with pytest.raises(ValueError, match="version 2"):
        ms.load_checkpoint(folder)


def test_orbax_checkpoints_of_other_programs(tmp_path):
    with ocp.StandardCheckpointer() as plain:
        plain.save(tmp_path / "flax", {"fc": {"kernel": np.ones((1, 2))}, "steps": [np.arange(2)]})
    loaded = ms.load_checkpoint(tmp_path / "flax")
    assert {name: value.tolist() for name, value in loaded.items()} == {"fc.kernel": [[1, 1]], "steps.0": [0, 1]}


def test_a_sharded_save_in_the_background_ends_before_the_process(tmp_path):
    program = """if True:
        import jax, numpy as np, msjax as ms
        jax.config.update("jax_num_cpu_devices", 2)
        sharding = jax.NamedSharding(jax.sharding.Mesh(jax.devices(), "x"), jax.P("x"))
        ms.save_checkpoint({"w": ms.Tensor(jax.device_put(np.arange(4.0), sharding)), "n": 3}, "x", async_save=True)
    """
    run_python("-c", program, cwd=tmp_path)
    assert [value.tolist() for value in ms.load_checkpoint(tmp_path / "x").values()] == [[0, 1, 2, 3], 3]


def test_a_background_save_has_the_values_of_its_moment(tmp_path, monkeypatch):
    weight, go, write = ms.Parameter(ops.zeros(3), "w"), threading.Event(), _store.Store.write
    monkeypatch.setattr(_store.Store, "write", lambda *args, **kwargs: go.wait() and write(*args, **kwargs))
    step = ms.jit(lambda: ops.assign_add(weight, 1).sum())
    step(), step()
    ms.save_checkpoint([weight], tmp_path / "x", async_save=True)
    step(), step()
    running = ms.async_ckpt_thread_status()
    go.set()
    assert (running, ms.load_checkpoint(tmp_path / "x")["w"].tolist()) == (True, [2, 2, 2])


@pytest.mark.parametrize("async_save", [False, True])
def test_a_full_disk_raises_and_leaves_the_previous_file(tmp_path, monkeypatch, async_save):
    def fill_disk(entries, with_crc):
        yield b"\x0a"
        raise OSError(errno.ENOSPC, "No space left on device")

    ms.save_checkpoint({"w": ops.ones(1)}, path := tmp_path / "x.ckpt")
    monkeypatch.setattr(_ckpt, "encode", fill_disk)
    with pytest.raises(OSError, match="No space"):
        ms.save_checkpoint({"w": ops.zeros(1)}, path, async_save=async_save)
        ms.load_checkpoint(path)
    assert (ms.load_checkpoint(path)["w"].item(), list(tmp_path.iterdir())) == (1, [path])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("dtypes.ckpt", {}),
        ("train_gcm.ckpt", {"dec_key": KEY}),
        ("train_cbc.ckpt", {"dec_key": KEY, "dec_mode": "AES-CBC"}),
        ("train.safetensors", {"crc_check": True}),
    ],
)
def test_damage_loads_or_is_a_value_error_in_bounded_memory(tmp_path, name, options):
    whole, path, random, refused = (DATA / name).read_bytes(), tmp_path / name, np.random.default_rng(0), 0
    ms.load_checkpoint(DATA / name, **options)
    tracemalloc.start()
    for _ in range(150):
        place, cut = random.integers(len(whole)), random.random() < 0.3
        junk = [random.bytes(3), b"\xff\xff\xff\x7f"][random.integers(2)]
        path.write_bytes(whole[:place] + (b"" if cut else junk + whole[place + len(junk) :]))
        try:
            ms.load_checkpoint(path, **options)
        except ValueError as error:
            assert name in str(error)
            refused += 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert refused > 75
    assert peak < 2**27  # no more than one encrypted block


def test_inspect_and_the_commands_errors(tmp_path, capsys):
    (key := tmp_path / "key").write_bytes(KEY)
    assert main(["inspect", str(DATA / "train_gcm.ckpt"), "--key-file", str(key)]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert (lines[0].split(), lines[-1][:10]) == (["conv.weight", "Float32", "(4,", "1,", "3,", "3)"], "26 entries")
    assert main(["inspect", str(DATA / "train_gcm.ckpt")]) == main(["convert", str(DATA / "train.ckpt"), str(key)]) == 1
    assert [line.split()[-3] for line in capsys.readouterr().err.splitlines()] == ["the", "to"]
    assert key.read_bytes() == KEY
