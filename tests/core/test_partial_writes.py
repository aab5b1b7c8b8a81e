"""A write to a part of a Tensor works in its buffer, unless something else could tell."""

import copy

import jax.numpy as jnp
import numpy as np
import pytest
from support import is_on_cpu, kernels_run

import msjax as ms
from msjax import Tensor, ops

WRITES = [
    "x[1] = row",
    "x[1][:] = row",
    "x[1].copy_(row)",
    "x[1] += row",
    "x[at] = row",
    "x.index_put_([at], row[None])",
    "x.index_copy_(0, at, row[None])",
    "x.index_add_(0, at, row[None])",
    "x.index_fill_(0, at, 1.0)",
    "x.scatter_(0, at.broadcast_to((1, 3)), row[None])",
    "ops.scatter_update(x, at, row[None])",
    "ops.scatter_nd_add(x, at[None], row[None])",
]


@pytest.fixture(params=["host", "padded", "compiled"])
def way(request):
    if request.param == "host" and not is_on_cpu():
        pytest.skip("an accelerator keeps Parameters on the device")
    with kernels_run(request.param, with_junk=False):
        yield request.param


def address(tensor):
    data = tensor._array.data
    return data.ctypes.data if isinstance(data, np.ndarray) else data.block_until_ready().unsafe_buffer_pointer()


def buffer(kind=Tensor):
    """Zeros that have been written to once, and so are in a buffer of their own."""
    x = ms.Parameter(ops.zeros((9, 3))) if kind is ms.Parameter else ops.zeros((9, 3))
    x[8] = 0
    return x


@pytest.mark.parametrize("kind", [Tensor, ms.Parameter])
@pytest.mark.parametrize("write", WRITES)
def test_the_buffer_stays(way, write, kind):
    x = buffer(kind)
    before = address(x)
    exec(write, {"x": x, "row": ops.ones(3), "at": Tensor([1]), "ops": ops})
    assert (address(x), x.sum(1).tolist()) == (before, [0, 3, *[0] * 7])


def on_a_tape(x):
    _, pull = ms.vjp(lambda weight: weight * x, ops.ones((9, 3)))
    return lambda: pull(ops.ones((9, 3)))[0].asnumpy()


HOLDERS = {
    "a copy": lambda x: x.copy().asnumpy,
    "a deep copy": lambda x: copy.deepcopy(x).asnumpy,
    "a copy of a view": lambda x: x.T.copy().asnumpy,
    "a copy of a row": lambda x: x[1].copy().asnumpy,
    "a Parameter": lambda x: ms.Parameter(x).asnumpy,
    "a JAX array": lambda x: jnp.asarray(x).__array__,
    "an array that is being read": lambda x: x._known().copy,
    "a tape": on_a_tape,
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_what_holds_the_old_values_keeps_them(way, holder):
    x = buffer()
    read = HOLDERS[holder](x)
    x[1] = 1
    assert (x.sum().item(), read().any()) == (3, False)


def test_views_and_shared_arrays_see_the_write(way):
    x = buffer()
    row, turned = x[1], x.T
    x[1] = 1
    shared = x.asnumpy()
    x[2] = 2
    assert (row.tolist(), turned[0, :3].tolist(), shared[:3, 0].tolist()) == ([1] * 3, [0, 1, 2], [0, 1, 2])


def test_a_tensor_can_be_written_from_itself(way):
    x = Tensor(np.arange(9))
    x[0] = 0
    x[1:] = x[:-1]
    x[::-1] = x
    x[x] = x
    assert x.tolist() == [0, 1, 2, 3, 4, 5, 6, 7, 0]


def test_a_refused_write_changes_nothing(way):
    x = buffer()
    with pytest.raises(ValueError, match="cannot be assigned"):
        x[1] = ops.ones(4)
    with pytest.raises(ValueError, match="must be in"):
        x[Tensor([1, 9])] = 1
    assert not x.any()


def test_a_small_part_does_not_keep_the_whole_alive():
    with kernels_run("host"):
        assert Tensor(np.ones((100, 100)))[3].copy()._array.data.base is None
