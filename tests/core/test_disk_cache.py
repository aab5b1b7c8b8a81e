"""Compiled programs on disk. The accelerators' default is tried on whichever device there is."""

import os
import stat

import pytest
from support import run_python

from msjax._backend import disk_cache

PROGRAM = """
import jax, msjax as ms
events = []
jax.monitoring.register_event_listener(lambda event, **details: events.append(event))
print(ms.jit(lambda x: x * 2)(ms.Tensor(2.0)).item(), events.count("/jax/compilation_cache/cache_hits"))
"""


def test_programs_are_kept_by_default_and_damage_costs_only_time(tmp_path, monkeypatch):
    monkeypatch.setenv("MSJAX_KERNELS", "padded")
    monkeypatch.setenv("MSJAX_CACHE_DIR", str(tmp_path))
    assert [run_python("-c", PROGRAM).stdout.split() for _ in range(2)] == [["4.0", "0"], ["4.0", "1"]]
    assert stat.S_IMODE((tmp_path / "compiled").stat().st_mode) == 0o700
    for entry in (tmp_path / "compiled").iterdir():
        entry.write_bytes(entry.read_bytes()[:50])
    damaged = run_python("-W", "error::UserWarning", "-c", PROGRAM)
    assert (damaged.stdout.split(), damaged.stderr) == (["4.0", "0"], "")


@pytest.mark.parametrize("permissions", [0o757, 0o775], ids=["all", "group"])
@pytest.mark.parametrize("shared", ["", "compiled"])
def test_a_folder_that_others_can_write_to_is_not_used(tmp_path, monkeypatch, shared, permissions):
    monkeypatch.setenv("MSJAX_CACHE_DIR", str(tmp_path))
    assert disk_cache._own_folder() == tmp_path / "compiled"
    (tmp_path / shared).chmod(permissions)
    assert disk_cache._own_folder() is None


def test_the_folders_that_are_made_are_private_whatever_the_umask(tmp_path, monkeypatch):
    monkeypatch.setenv("MSJAX_CACHE_DIR", str(tmp_path / "cache" / "msjax"))
    before = os.umask(0o002)
    try:
        assert disk_cache._own_folder() == tmp_path / "cache" / "msjax" / "compiled"
    finally:
        os.umask(before)


def test_a_folder_that_cannot_be_made_is_not_used(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MSJAX_CACHE_DIR", str(tmp_path / "file"))
    assert disk_cache._own_folder() is None


def test_the_oldest_programs_go_first(tmp_path, monkeypatch):
    monkeypatch.setattr(disk_cache, "LIMIT", 25)
    for age, name in enumerate(["a-cache", "b-cache", "c-cache", "notes"]):
        (tmp_path / name).write_bytes(bytes(10))
        os.utime(tmp_path / name, (100 - age, 100 - age))
    disk_cache._prune(tmp_path)
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["a-cache", "b-cache", "notes"]
