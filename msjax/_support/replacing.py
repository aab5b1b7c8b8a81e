"""Replacing a file or folder without a moment in which it is partial, or more readable than it was."""

import contextlib
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from pathlib import Path

STAGING = ".msjax-partial-"
"""How the folders of unfinished saves begin. Only a killed process leaves one behind."""


@contextlib.contextmanager
def replacing(path: Path, flush: bool = True, like: Path | None = None) -> Iterator[Path]:
    """Where to write a file or folder, which takes the place of `path` once it is whole and, with `flush`, on disk.

    A link stays, and what it points to is replaced. The permissions stay too. If nothing is there yet, they are those
    of the file `like`, if that exists.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    target = Path(os.path.realpath(path))
    is_stream = path.exists() and not (path.is_file() or path.is_dir())  # a pipe or a device
    staging = (path if is_stream else target).with_name(f"{STAGING}{uuid.uuid4().hex}")
    staging.mkdir(mode=0o700)
    try:
        yield (new := staging / "new")
        if is_stream:
            with new.open("rb") as source, path.open("wb") as stream:
                shutil.copyfileobj(source, stream)
            return
        for part in [new, *new.rglob("*")] if flush else ():
            _flush(part)
        for part in [*new.rglob("*"), new]:
            if (earlier := target / part.relative_to(new)).exists():
                _copy_permissions(earlier, part)
            elif like is not None and like.is_file() and part.is_file():
                _copy_permissions(like, part)
        _install(new, staging / "old", target)
        if flush:
            _flush(target.parent)
    finally:
        shutil.rmtree(staging)


def _copy_permissions(earlier: Path, new: Path) -> None:
    old, written = earlier.stat(), new.stat()
    with contextlib.suppress(OSError):  # some file systems have no permissions, and say so
        shutil.copystat(earlier, new)  # with any access control list
        os.utime(new, ns=(written.st_atime_ns, written.st_mtime_ns))
    if old.st_gid != written.st_gid:
        try:
            os.chown(new, -1, old.st_gid)
        except OSError:  # so the group's rights would go to other people
            new.chmod(stat.S_IMODE(old.st_mode) & ~stat.S_IRWXG)
    if old.st_uid != written.st_uid:
        with contextlib.suppress(OSError):  # only root can give a file away
            os.chown(new, old.st_uid, -1)


def _install(new: Path, old: Path, path: Path) -> None:
    if path.is_dir():  # a rename replaces a file, but not a folder
        path.rename(old)
    try:
        new.replace(path)
    finally:
        if old.exists() and new.exists():
            old.rename(path)


def _flush(path: Path) -> None:
    if os.name == "posix" or path.is_file():  # Windows cannot open a folder
        descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove(path: Path) -> None:
    """Delete a file or folder. A folder loses its name first, so that a half-deleted one is never taken for whole."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path.rename(path.with_name(f"{STAGING}{uuid.uuid4().hex}")))
    else:
        path.unlink(missing_ok=True)
