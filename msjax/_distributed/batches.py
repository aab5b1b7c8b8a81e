"""Joining the ranks' shares of a batch, and giving each its rows of a result."""

import math
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.sharding import NamedSharding

from msjax._distributed import exchange, mesh as meshes, settings, spread
from msjax._distributed.strategies import Layout


class Share(NamedTuple):
    """The ranks of a stage fill a `matrix`, some `axes` of which split each dimension of a batch.

    A plain strategy leaves open which ranks have the same data. It `may_be_turned`, so that neighbours do.
    """

    matrix: tuple[int, ...]
    axes: tuple[tuple[int, ...], ...]
    may_be_turned: bool = False

    @property
    def counts(self) -> tuple[int, ...]:
        """The number of parts of each dimension."""
        return tuple(math.prod(self.matrix[axis] for axis in group) for group in self.axes)

    def whole_shape(self, shape: Sequence[int]) -> tuple[int, ...]:
        """That of the batch, if a rank's share has this `shape`."""
        return tuple(size * count for size, count in zip(shape, self.counts, strict=True))

    def part_of(self, rank: int) -> tuple[int, ...]:
        """The number of a rank's part along each dimension."""
        place = np.unravel_index(rank % math.prod(self.matrix), self.matrix)
        sizes = [[self.matrix[axis] for axis in group] for group in self.axes]
        places = [[place[axis] for axis in group] for group in self.axes]
        return tuple(int(np.ravel_multi_index(at, of)) if of else 0 for at, of in zip(places, sizes, strict=True))

    def turned(self) -> "Share":
        """With the repeating axis last, and not first."""
        return Share((*self.matrix[1:], self.matrix[0]), tuple((group[0] - 1,) for group in self.axes))


def _share(strategy: tuple[int, ...] | Layout, ranks: int, shape: tuple[int, ...]) -> Share | None:
    if isinstance(strategy, Layout):
        share = Share(*strategy._numbered())
    else:
        repeats = ranks // math.prod(strategy)
        share = Share((repeats, *strategy), tuple((axis + 1,) for axis in range(len(strategy))), repeats > 1)
    if len(share.axes) != len(shape) or math.prod(share.matrix) != ranks:
        raise ValueError(
            f"The 'dataset_strategy' {share.counts} does not fit the shape {shape} and a stage of {ranks} ranks."
        )
    return share if math.prod(share.counts) > 1 else None


def shares_of(grid: meshes.Grid, arguments: Sequence[Any]) -> tuple[Share | None, ...]:
    """For each stored array, how it is a share of a batch, or `None` if it is the whole."""
    assert settings.plan is not None
    dataset, ranks = settings.plan.dataset, meshes.parts(grid.stages[0], grid.rank_axes)
    own = [array for array in arguments if array.ndim and spread.behind(array) is None]
    if ranks == 1 or dataset == "full_batch" or not own:
        return (None,) * len(arguments)
    if isinstance(dataset, str):
        strategies: Sequence[Any] = [(ranks, *[1] * (array.ndim - 1)) for array in own]
    elif len(strategies := [each for each in dataset if each != ()]) != len(own):
        raise ValueError(f"The 'dataset_strategy' is for {len(strategies)} inputs, but the call has {len(own)}.")
    shares = iter([_share(strategy, ranks, array.shape) for strategy, array in zip(strategies, own, strict=True)])
    return tuple(next(shares) if any(array is each for each in own) else None for array in arguments)


def as_given(shares: Sequence[Share | None], arguments: Sequence[Any]) -> Sequence[Share | None]:
    """`shares`, turned if the data says so. In MindSpore neighbours differ, but some loaders make them agree."""
    unsure = [(share, array) for share, array in zip(shares, arguments, strict=True) if share and share.may_be_turned]
    if not unsure:
        return shares
    own = np.array([zlib.crc32(np.asarray(array).tobytes()) for _, array in unsure], np.uint32)
    digests = exchange.from_each(tuple(range(jax.process_count())), own)
    count = math.prod(unsure[0][0].matrix)
    stage = digests.reshape(-1, count, len(unsure))[jax.process_index() // count]

    def fits(share: Share, column: np.ndarray) -> bool:
        return len({(share.part_of(rank), each) for rank, each in enumerate(column)}) == math.prod(share.counts)

    if all(fits(share, column) for (share, _), column in zip(unsure, stage.T, strict=True)):
        return shares
    if all(fits(share.turned(), column) for (share, _), column in zip(unsure, stage.T, strict=True)):
        return [share.turned() if share and share.may_be_turned else share for share in shares]
    raise ValueError(
        f"By the 'dataset_strategy' {unsure[0][0].counts} several ranks have the same share of a batch, but their data "
        "differs. Give them the same shard of the dataset, and set a seed if it is shuffled."
    )


def sharding_for(grid: meshes.Grid, share: Share | None, shape: tuple[int, ...]) -> NamedSharding:
    """Where a program takes a batch of this whole `shape`. No rank needs more than its share for that."""
    finest = meshes.batch_sharding(grid.whole, shape)
    return (
        finest
        if finest.spec or share is None or not is_by_rows(share)
        else meshes.sharding(grid.whole, (grid.rank_axes,))
    )


def is_by_rows(share: Share) -> bool:
    """Whether each rank of a stage has other rows, in the order of the ranks."""
    ranks = math.prod(share.matrix)
    return share.counts[0] == ranks and list(share.axes[0]) == sorted(share.axes[0])


def joined(stored: Any, share: Share | None, sharding: NamedSharding) -> jax.Array:
    """The batch of all ranks, from this one's."""
    if share is None:
        return spread.on(sharding, stored)
    values, shape, given = np.asarray(stored), share.whole_shape(stored.shape), sharding
    if not is_by_rows(share):
        names, stages = [f"data{axis}" for axis in range(len(share.matrix))], sharding.mesh.shape.get(meshes.STAGE, 1)
        mesh = jax.sharding.Mesh(
            sharding.mesh.devices.reshape(stages, *share.matrix, -1), [meshes.STAGE, *names, "own"]
        )
        given = meshes.sharding(mesh, tuple(tuple(names[axis] for axis in group) for group in share.axes))
    with jax.enable_x64(True):
        array = jax.make_array_from_process_local_data(given, values.copy(), shape)
        return array if given is sharding else jax.device_put(array, sharding)


def own_rows(array: jax.Array, share: Share) -> jax.Array:
    """This rank's rows of a result, which is split by the ranks' axes if `is_by_rows`, and else is whole."""
    part = spread.own_part(array)
    if is_by_rows(share):
        return part
    count, number = len(part) // share.counts[0], share.part_of(jax.process_index())[0]
    with jax.enable_x64(True):
        return part[number * count : (number + 1) * count]
