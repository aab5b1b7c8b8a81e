import numpy as np
import pytest

import msjax as ms
from msjax.dataset import GeneratorDataset, NumpySlicesDataset


def column(dataset):
    return [row[0].tolist() for row in dataset.create_tuple_iterator(output_numpy=True)]


def rows():
    return ((np.int32(i), float(i)) for i in range(5))


@pytest.mark.parametrize("make", [lambda: rows, rows, lambda: list(rows())], ids=["function", "generator", "list"])
def test_sources_give_every_epoch(make):
    dataset = GeneratorDataset(make(), ["i", "x"], shuffle=False).batch(2)
    assert (dataset.get_dataset_size(), dataset.get_batch_size()) == (3, 2)
    assert column(dataset) == column(dataset) == [[0, 1], [2, 3], [4]]
    first = next(dataset.create_dict_iterator())
    assert (first["i"].dtype, first["x"].dtype) == (ms.int32, ms.float64)


def test_slices_take_dicts_and_drop_the_remainder():
    dataset = NumpySlicesDataset({"a": [1, 2, 3], "b": np.eye(3)}, shuffle=False).batch(2, drop_remainder=True)
    assert (len(dataset), dataset.get_col_names(), column(dataset)) == (1, ["a", "b"], [[1, 2]])


@pytest.mark.parametrize(
    "make",
    [lambda: NumpySlicesDataset(np.arange(30)), lambda: NumpySlicesDataset(np.arange(30), shuffle=False).shuffle(8)],
)
def test_shuffling_is_seeded_and_new_each_epoch(make):
    dataset = make()
    epochs = [column(dataset), column(dataset)]
    assert sorted(epochs[0]) == sorted(epochs[1]) == list(range(30))
    assert epochs[0] != epochs[1]
    ms.set_seed(0)
    assert column(make()) == epochs[0]


def test_an_iterator_gives_num_epochs():
    iterator = NumpySlicesDataset([1, 2]).create_tuple_iterator(num_epochs=2)
    assert len(list(iterator)) == len(list(iterator)) == 2
    with pytest.raises(RuntimeError, match="num_epochs"):
        next(iterator)


def test_faults_are_named():
    with pytest.raises(RuntimeError, match=r"'x'.*\(1,\) and \(2,\)"):
        column(GeneratorDataset([np.ones(1), np.ones(2)], "x", shuffle=False).batch(2))
    with pytest.raises(RuntimeError, match="gave 2 values"):
        column(GeneratorDataset(rows, "x"))
    with pytest.raises(ValueError, match=r"\(2,\), \(3,\)"):
        NumpySlicesDataset((np.ones(2), np.ones(3)))
