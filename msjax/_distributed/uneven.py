"""Collectives in which the ranks have different numbers of elements. They are padded to one shape."""

import itertools
from collections.abc import Sequence

from msjax._core.arguments import check_ints, check_type, reject
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._distributed import collectives, groups
from msjax._distributed.collectives import Group
from msjax._kernels import collectives as kernels

Sizes = Sequence[int] | None


def shares(owner: str, name: str, x: Tensor, sizes: Sizes, group: Group) -> list[Tensor]:
    """The rows of `x` for each rank: `sizes` of them, or equally many."""
    count, rows = groups.get_group_size(group), len(check_type(owner, "input", x, Tensor))
    found = check_ints(owner, name, sizes, minimum=0) if sizes is not None and len(sizes) else (rows // count,) * count
    if len(found) != count or sum(found) != rows:
        reject(ValueError, owner, name, f"{count} sizes that add up to the {rows} rows", sizes)
    return [x[end - size : end] for size, end in zip(found, itertools.accumulate(found), strict=True)]


def padded(pieces: Sequence[Tensor], size: int) -> Tensor:
    """A matrix with a piece at the start of each row."""
    return call(kernels.padded_rows, list(pieces), width=size)


def gathered(owner: str, x: Tensor, sizes: Sequence[int], group: Group) -> list[Tensor]:
    """The elements of each rank's `x`, of which there are `sizes`."""
    if check_type(owner, "input", x, Tensor).size != (size := sizes[groups.get_rank(group)]):
        reject(ValueError, owner, "input", f"of the {size} elements that the output has for this rank", x)
    rows = collectives.all_gather(padded([x], max(sizes)), group)
    return [rows[rank, :size] for rank, size in enumerate(sizes)]


def reduced_share(pieces: Sequence[Tensor], op: str, group: Group) -> Tensor:
    """The elements of this rank's piece, combined over all ranks."""
    row = collectives.reduce_scatter(padded(pieces, max(piece.size for piece in pieces)), op, group)
    return row[0, : pieces[groups.get_rank(group)].size]


def sizes_of_all(pieces: Sequence[Tensor], group: Group) -> list[list[int]]:
    """What each rank has for each. The ranks tell each other, so several cannot compile this."""
    sizes = [[piece.size for piece in pieces]]
    return collectives.all_gather(Tensor(sizes), group).tolist() if len(pieces) > 1 else sizes


def swapped(
    owner: str, pieces: Sequence[Tensor], expected: Sequence[int], sizes: list[list[int]], group: Group
) -> list[Tensor]:
    """The elements that each rank has for this one. `sizes` says what each has for each."""
    sent = [row[groups.get_rank(group)] for row in sizes]
    if sent != list(expected):
        reject(ValueError, owner, "output", f"of the {sent} elements that the ranks send", list(expected))
    rows = collectives.all_to_all(padded(pieces, max(map(max, sizes))), group)
    return [rows[rank, :size] for rank, size in enumerate(sent)]
