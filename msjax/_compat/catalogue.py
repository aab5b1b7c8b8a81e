"""Which names MindSpore's releases have, and in which modules. Paths leave out the leading "mindspore".

`tests/api/record_paths.py` writes `catalogue.txt` from the releases themselves, the newest first. A line there is
`MODULES: NAMES`, and each name is one and the same object in all of those modules. "." is the top module, a star
marks a module whose `import *` gives the names, and `name=path` says that the object is better known under another
path. An older release lists only what the newer ones lack.
"""

import collections
import functools
from pathlib import Path
from typing import NamedTuple

from msjax import version

_FILE = Path(__file__).with_suffix(".txt")


class Entry(NamedTuple):
    """One object of MindSpore's under one name."""

    release: str
    modules: dict[str, bool]  # whether `import *` gives it, by path; the best known path comes first
    target: str


class _Catalogue(NamedTuple):
    entries: dict[str, list[Entry]]
    modules: dict[str, str]  # the newest release that has each
    unlisted: tuple[str, ...]


@functools.cache
def _catalogue() -> _Catalogue:
    entries: dict[str, list[Entry]] = collections.defaultdict(list)
    modules: dict[str, str] = {}
    release, unlisted = "", []
    for line in _FILE.read_text(encoding="utf-8").splitlines():
        head, _, words = line.partition(": ")
        if head == "@release":
            release = words
        elif head == "@unlisted":
            unlisted = words.split()
        elif head == "@modules":
            modules |= dict.fromkeys(words.split(), release)
        else:
            holders = {path.rstrip("*").strip("."): path.endswith("*") for path in head.split()}
            plain = Entry(release, holders, "")
            for word in words.split():
                name, _, target = word.partition("=")
                entries[name].append(Entry(release, holders, target) if target else plain)
    return _Catalogue(dict(entries), modules, tuple(f"{prefix}." for prefix in unlisted))


def join(module: str, name: str) -> str:
    """The path of a name in a module, which is "" for the top one."""
    return f"{module}.{name}" if module else name


def entry_of(module: str, name: str) -> Entry | None:
    """What the newest release that has `name` in `module` means by it. `module` may be "Tensor" or "nn.Cell" too."""
    return next((entry for entry in _catalogue().entries.get(name, ()) if module in entry.modules), None)


def names_in(module: str) -> dict[str, Entry]:
    """All that any release has in `module`, apart from its submodules."""
    return {name: entry for name in _catalogue().entries if (entry := entry_of(module, name))}


def members_of(kind: str) -> list[str]:
    """The members of the class "Tensor" or "nn.Cell" in the newest release. It reads only the start of the file."""
    with _FILE.open(encoding="utf-8") as lines:
        return next(line for line in lines if line.startswith(f"{kind}: ")).split()[1:]


def has_module(path: str) -> bool:
    """Whether any release has this module."""
    return path in _catalogue().modules


def release_with(path: str) -> str | None:
    """The newest release that has a module or a name at `path`."""
    entry = entry_of(*path.rpartition(".")[::2])
    releases = [_catalogue().modules.get(path), entry and entry.release]
    return version.__version__ if version.__version__ in releases else next(filter(None, releases), None)


def why_no_module(path: str) -> str:
    """Say why `path` cannot be imported as a module."""
    parent, _, name = f"mindspore.{path}".rpartition(".")
    is_name = not has_module(path) and release_with(path) == version.__version__
    return f"in MindSpore too it is a name, so write 'from {parent} import {name}'" if is_name else why_absent(path)


def why_absent(path: str) -> str:
    """Say who has `path`, given that msjax does not."""
    name, release, newest = f"'mindspore.{path}'", release_with(path), version.__version__
    if release == newest or f"{path}.".startswith(_catalogue().unlisted):
        return f"msjax lacks {name}" + (f", which MindSpore {newest} has" if release else "")
    history = f"; MindSpore {release} had it" if release else ""
    return f"MindSpore {newest} lacks {name}, and so does msjax{history}"
