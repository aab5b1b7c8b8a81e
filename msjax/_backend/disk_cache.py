"""JAX's persistent cache of compiled programs, which is on by default where there is an accelerator.

JAX can bound the folder too, but it then reads every entry's age at each write, and stops writing if one is missing.
"""

import contextlib
import itertools
import os
import stat
import warnings
from pathlib import Path

import jax
from jax.experimental.compilation_cache import compilation_cache

LIMIT = 2 * 2**30
"""The bytes in the folder, beyond which the oldest programs go."""
_PRUNED_EVERY = 64  # compilations


class _State:
    is_settled = False
    folder: Path | None = None
    compilations = itertools.count()


def use(folder: Path | None) -> None:
    """Keep programs in `folder`, even the small ones of eager operations, or no longer keep them."""
    if folder is not None:
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        # JAX compiles what it cannot read or write, which is all that there is to do about it.
        warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache entry")
    if folder is not None or _State.folder is not None:  # one that JAX was given stays on
        jax.config.update("jax_compilation_cache_dir", folder and str(folder))
        compilation_cache.reset_cache()  # JAX looks at the setting only once
    _State.is_settled, _State.folder, _State.compilations = True, folder, itertools.count()


def _own_folder() -> Path | None:
    """The default folder, unless someone else could write to it, and so run code in this process."""
    try:
        home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        folder = Path(os.environ.get("MSJAX_CACHE_DIR") or Path(home, "msjax"), "compiled")
        for each in [*reversed(folder.parents), folder]:  # `parents=True` would leave their permissions to the umask
            if not each.exists():
                each.mkdir(0o700, exist_ok=True)
        folder = folder.resolve()
        return folder if os.name != "posix" or _is_private(folder) else None
    except (OSError, RuntimeError):  # the latter if there is no home
        return None


def _is_private(folder: Path) -> bool:
    def is_safe(status: os.stat_result, *, is_parent: bool) -> bool:
        is_shared = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
        is_sticky = is_parent and status.st_mode & stat.S_ISVTX  # as /tmp is, where nobody can replace another's folder
        return status.st_uid in (os.geteuid(), 0 if is_parent else None) and bool(is_sticky or not is_shared)

    return is_safe(folder.stat(), is_parent=False) and all(is_safe(p.stat(), is_parent=True) for p in folder.parents)


def _prune(folder: Path) -> None:
    with contextlib.suppress(OSError):  # another process may be at it too
        entries = sorted(
            ((entry.stat(), entry) for entry in folder.glob("*-cache")), key=lambda pair: -pair[0].st_mtime
        )
        totals = itertools.accumulate(status.st_size for status, _ in entries)
        for (_, entry), total in zip(entries, totals, strict=True):
            if total > LIMIT:
                entry.unlink()


def prepare(*, on_accelerator: bool) -> None:
    """Call this before compiling."""
    if on_accelerator and not _State.is_settled:
        use(None if jax.config.values["jax_compilation_cache_dir"] else _own_folder())
    if _State.folder is not None and next(_State.compilations) % _PRUNED_EVERY == 0:
        _prune(_State.folder)
