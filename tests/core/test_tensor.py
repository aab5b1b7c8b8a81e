"""Tensors where MindSpore is no guide: beside JAX and NumPy, and under copying."""

import copy
import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from support import assert_close, compilations, random_tensor

import msjax as ms
from msjax import Parameter, Tensor, ops


def test_jax_takes_tensors_and_dtypes():
    x = Tensor([0.0, 1.0])
    assert_close(jnp.sin(x), np.sin([0, 1]))
    assert jnp.zeros(2, ms.float16).dtype == np.float16
    doubled = jax.jit(lambda t: t * 2)(x)
    assert type(doubled) is Tensor
    assert_close(doubled, [0, 2])
    assert_close(jax.grad(lambda t: jnp.asarray((t * t).sum()))(x), [0, 2])


def test_parameter_is_a_pytree_that_keeps_its_name():
    mapped = jax.tree.map(lambda a: a + 1, Parameter([1.0], "w", requires_grad=False))
    assert (type(mapped), mapped.name, mapped.requires_grad, mapped.tolist()) == (Parameter, "w", False, [2])


def test_a_tensor_copies_numpy_data():
    for size in range(1024, 1040):  # JAX shares only buffers that happen to be aligned
        source = np.ones(size, np.float32)
        x = Tensor(source)
        source[:] = 2
        np.array(x)[:] = 3
        assert x.asnumpy().max() == 1


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda p: pickle.loads(pickle.dumps(p))])
def test_copies_are_independent(duplicate):
    original = Parameter(np.array([2**40]), "w")
    twin = duplicate(original)
    twin[0] += 1
    twin.requires_grad = False
    assert (twin.name, twin.dtype, twin.tolist()) == ("w", ms.int64, [2**40 + 1])
    assert (original.tolist(), original.requires_grad) == ([2**40], True)


def test_set_data_refuses_another_shape():
    with pytest.raises(ValueError, match=r"\(2,\).*'w'.*\(3,\)"):
        Parameter([1.0, 2.0], "w").set_data(ops.ones(3))


def test_requires_grad_in_place_freezes_a_parameter():
    assert not Parameter([1.0]).requires_grad_(False).requires_grad


def test_format_with_a_spec():
    assert f"{Tensor(1 / 3):.3f} {Tensor([2]):03d}" == "0.333 002"


def test_a_moving_index_compiles_once():
    x = random_tensor(50, 3)
    x[0], x[0:4]
    with compilations() as seen:
        rows = [(x[i], x[i : i + 4]) for i in range(1, 40)]
    assert not seen
    assert_close(rows[-1], (x.asnumpy()[39], x.asnumpy()[39:43]))


def test_a_long_chain_of_views_still_writes_through():
    x = view = ops.zeros(4)
    for _ in range(2000):
        view = view.reshape(-1)
    view[1] = 5
    assert x.tolist() == [0, 5, 0, 0]


def test_random_indices_agree_with_numpy():
    random = np.random.default_rng(0)

    def entry(size):
        bound = [None, *range(-size - 1, size + 2)]
        kinds = [int(random.integers(-size, size)), random.integers(-size, size, 1).tolist()]
        kinds += [slice(random.choice(bound), random.choice(bound), random.choice([None, 2, -1, -2]))] * 3
        return kinds[random.integers(len(kinds))]

    for _ in range(60):
        array = random.standard_normal((3, 4, 2)).astype(np.float32)
        index = [entry(size) for size in array.shape[: random.integers(4)]]
        index.insert(random.integers(len(index) + 1), None)
        x, index = Tensor(array), tuple(index)
        assert_close(x[index], array[index], 0)
        x[index] = array[index] = random.standard_normal(array[index].shape).astype(np.float32)
        assert_close(x, array, 0)


def test_an_index_out_of_range_under_jax_reads_no_neighbour():
    with jax.enable_x64(True):
        read = jax.jit(lambda x, i: (x[i], ops.gather(x, i, 0)))(Tensor([1.0, 2.0]), Tensor([2, -3, 2**32]))
    assert np.isnan(np.array(read)).all()
