import itertools

import numpy as np
import pytest

import msjax as ms
import msjax.dataset as ds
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


def test_counting_does_not_use_up_an_iterator():
    dataset = GeneratorDataset(itertools.chain([1], [2]), "x")
    assert (len(dataset), column(dataset), column(dataset)) == (2, [1, 2], [1, 2])


def test_each_setting_is_reported_back(monkeypatch):
    monkeypatch.setattr(ds.config, "_settings", dict(ds.config._settings))
    choices = {"multiprocessing_start_method": "spawn", "video_backend": "Ascend"}
    for name in ds.config._settings.keys() - {"autotune_prefix"}:  # which has no getter
        old = getattr(ds, f"get_{name}")()
        new = choices[name] if isinstance(old, str) else not old if isinstance(old, bool) else old + 1
        getattr(ds, f"set_{name}")(new)
        assert getattr(ds, f"get_{name}")() == new != old
    with pytest.raises(NotImplementedError, match="error_samples_mode"):
        ds.set_error_samples_mode(ds.ErrorSamplesMode.SKIP)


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


def test_a_subclass_of_dataset_can_be_a_source():
    class Squares(ds.Dataset):
        def __len__(self):
            return 3

        def __getitem__(self, index):
            return int(index) ** 2

    assert [x.item() for (x,) in ds.GeneratorDataset(Squares(), "x", shuffle=False)] == [0, 1, 4]


def test_audio_masks_are_random_stripes_and_spectrograms_invert():
    masks = [ds.audio.TimeMasking(True, 3, 0, 1.0)(np.zeros((2, 5))) for _ in range(200)]
    stripes = {tuple(np.flatnonzero(mask.all(0))) for mask in masks}
    assert stripes == {tuple(range(start, start + width)) for width in range(4) for start in range(6 - width)}
    wave = np.random.rand(2, 40)
    spectrum = ds.audio.Spectrogram(8, pad=2, power=0, onesided=False)(wave)
    np.testing.assert_allclose(ds.audio.InverseSpectrogram(40, 8, pad=2, onesided=False)(spectrum), wave)


def test_a_validator_that_scripts_borrow():
    from msjax.dataset.transforms.validators import check_random_transform_ops

    class Either:
        @check_random_transform_ops
        def __init__(self, transforms, prob=0.5):
            self.prob = prob

    assert Either([abs]).prob == 0.5
    with pytest.raises(ValueError, match="'Either', 'prob'"):
        Either([abs], prob=2)


@pytest.mark.parametrize("as_numpy", [False, True])
def test_an_iterator_converts_every_leaf_of_a_dict_column(as_numpy):
    sample = {"deep": [{"size": (3, 0.1)}], "flag": True, "text": "a", "raw": b"a", "nothing": None}
    rows = ds.GeneratorDataset(lambda: iter([sample]), "sample")
    (found,) = next(rows.create_tuple_iterator(output_numpy=as_numpy))
    leaves = [*found["deep"][0]["size"], found["flag"]]
    assert {type(leaf) for leaf in leaves} == {np.ndarray if as_numpy else ms.Tensor}
    assert [(np.asarray(leaf).dtype, leaf.item()) for leaf in leaves] == [("int64", 3), ("float64", 0.1), (bool, True)]
    assert (type(found["deep"]), type(found["deep"][0]["size"]), type(found["text"])) == (list, tuple, np.ndarray)
    assert (found["raw"], found["nothing"]) == (b"a", None)


def test_num_samples_of_a_shuffled_source_draws_with_replacement_except_for_a_split():
    drawn = NumpySlicesDataset(np.arange(50), num_samples=60)
    assert len(set(found := column(drawn))) < len(found) == 50
    for whole in (drawn, drawn.map(lambda x: x)):
        assert sorted(itertools.chain(*map(column, whole.split([0.5, 0.5])))) == list(range(50))


def test_each_iterator_counts_its_own_epochs():
    numbered = NumpySlicesDataset([0]).batch(1, per_batch_map=lambda x, info: np.array(info.get_epoch_num()))
    assert column(numbered) + column(numbered) == [0, 0]
    rows = numbered.create_tuple_iterator(num_epochs=3)
    assert [int(number) for _ in range(3) for (number,) in rows] == [0, 1, 2]
    ms.Model(ms.nn.Identity()).train(2, numbered, history := ms.History())
    assert history.history["net_output"] == [0, 1]
    numbered.set_init_step(4)
    assert column(numbered) == [4]


def test_the_size_is_an_attribute_too():
    batches = ds.NumpySlicesDataset(np.arange(5), ["x"]).batch(2).repeat(2)
    assert batches.dataset_size == 6
    batches.dataset_size = 4
    assert batches.dataset_size == batches.get_dataset_size() == len(batches) == 4
    batches.dataset_size = None
    assert batches.dataset_size == 6
