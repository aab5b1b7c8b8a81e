"""Parting a kernel's settings into its sizes, which one trace can leave open, and the rest."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np

from msjax._kernels.spec import SIZES

Settings = tuple[tuple[str, Any], ...]


class _Gap(NamedTuple):
    """Stands for a setting that is a size, or tuples of them."""

    structure: Any


def set_apart(items: Settings) -> tuple[Settings, tuple[int, ...]]:
    """The settings with gaps for their sizes, and those."""
    others, sizes = [], []
    for name, value in items:
        if name in SIZES:
            leaves, structure = jax.tree.flatten(value)
            if leaves and all(type(leaf) is int for leaf in leaves):
                sizes += leaves
                value = _Gap(structure)
        others.append((name, value))
    return tuple(others), tuple(sizes)


def put_back(settings: dict[str, Any], sizes: Sequence[Any]) -> dict[str, Any]:
    """The settings with `sizes` in their gaps."""
    given = iter(sizes)
    gaps = {name: value.structure for name, value in settings.items() if type(value) is _Gap}
    return settings | {name: gap.unflatten(itertools.islice(given, gap.num_leaves)) for name, gap in gaps.items()}


def other_integers(items: Settings) -> frozenset[int]:
    """Those in settings that are no sizes."""
    return frozenset(abs(int(leaf)) for leaf in jax.tree.leaves(items) if isinstance(leaf, int | np.integer))
