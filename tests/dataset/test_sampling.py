import numpy as np
import pytest

import msjax as ms
import msjax.dataset as ds
from msjax.dataset import _seeding


def column(dataset):
    return [row[0].item() for row in dataset.create_tuple_iterator(output_numpy=True)]


@pytest.mark.parametrize("seed", [None, 3])
@pytest.mark.parametrize("count", [12, 13])
def test_shards_are_disjoint_and_cover_the_data(seed, count, tmp_path):
    _seeding.set_seed(seed)
    for part, numbers in enumerate(np.array_split(np.arange(count), 3)):
        (tmp_path / f"{part}.txt").write_text("\n".join(map(str, numbers)))
    for make in (
        lambda **shard: ds.GeneratorDataset(list(range(count)), "n", **shard),
        lambda **shard: ds.TextFileDataset(tmp_path / "*.txt", **shard),
    ):
        shards = [make(num_shards=4, shard_id=i) for i in range(4)]
        for _ in range(2):
            rows = [column(shard) for shard in shards]
            assert {len(one) for one in rows} == {len(shards[0])} == {-(-count // 4)}
            assert {int(n) for one in rows for n in one} == set(range(count))


@pytest.mark.parametrize("prepare", [lambda d: d, lambda d: d.map(lambda x: x), lambda d: d.shuffle(5)])
def test_the_parts_of_a_split_stay_disjoint(prepare):
    train, test = prepare(ds.NumpySlicesDataset(np.arange(20))).split([0.75, 0.25])
    first, second, held = column(train), column(train), column(test)
    assert first != second
    assert sorted(first + held) == sorted(second + held) == list(range(20))


def test_a_part_of_a_split_can_be_sharded():
    part, _ = ds.NumpySlicesDataset(np.arange(10), shuffle=False).split([6, 4], randomize=False)
    part.use_sampler(ds.DistributedSampler(2, 1, shuffle=False))
    assert (column(part), len(part)) == ([1, 3, 5], 3)


def test_users_samplers_are_drawn_once_an_epoch():
    class Rotating(ds.Sampler):
        def __init__(self):
            self.epoch = 0

        def __iter__(self):
            self.epoch += 1
            return iter(np.roll(range(self.dataset_size), self.epoch))

    dataset = ds.GeneratorDataset([0, 1, 2], "n", sampler=Rotating())
    assert (len(dataset), column(dataset), column(dataset)) == (3, [2, 0, 1], [1, 2, 0])


def test_a_sampler_of_batches_learns_the_size():
    class Pairs(ds.Sampler):
        def __iter__(self):
            return ([i, i + 1] for i in range(0, self.dataset_size, 2))

    assert [x.tolist() for (x,) in ds.GeneratorDataset([5, 6, 7, 8], "x", batch_sampler=Pairs())] == [[5, 6], [7, 8]]


def test_random_samplers():
    def drawn(sampler):
        return column(ds.NumpySlicesDataset(np.arange(300), sampler=sampler))

    assert 150 < len(set(drawn(ds.RandomSampler(replacement=True)))) < 250
    assert len(set(column(ds.NumpySlicesDataset(np.arange(300), sampler=ds.RandomSampler(num_samples=200))))) == 200
    assert sorted(drawn(ds.SubsetRandomSampler([9, 4, 7]))) == [4, 7, 9]
    np.testing.assert_allclose(np.bincount(drawn(ds.WeightedRandomSampler([1, 0, 3]))), [75, 0, 225], atol=30)


def test_a_concatenation_mixes_its_parts():
    dataset = ds.NumpySlicesDataset(np.arange(9), shuffle=False) + ds.NumpySlicesDataset(np.arange(9, 18))
    dataset.use_sampler(ds.RandomSampler())
    rows = column(dataset)
    assert sorted(rows) == list(range(18))
    assert max(rows[:9]) > 8


def test_the_last_seed_counts():
    ds.config.set_seed(7)
    assert ds.config.get_seed() == 7
    ms.set_seed(8)
    assert ds.config.get_seed() == 8


def test_sync_wait_holds_rows_until_the_update(monkeypatch):
    offsets = [0]
    dataset = ds.NumpySlicesDataset(np.zeros(8), shuffle=False).sync_wait("gate", callback=offsets.append)
    dataset = dataset.map(lambda x: x + offsets[-1]).batch(2)
    for step, (batch,) in enumerate(dataset):
        assert batch.tolist() == [step, step]
        dataset.sync_update("gate", data=step + 1)
    monkeypatch.setitem(ds.config._settings, "callback_timeout", 0)
    with pytest.raises(RuntimeError, match="sync_update"):
        list(dataset)


def test_callbacks_follow_a_map():
    class Log(ds.DSCallback):
        def ds_step_end(self, ds_run_context):
            events.append(ds_run_context.cur_step_num)

        def ds_epoch_end(self, ds_run_context):
            events.append(f"epoch {ds_run_context.cur_epoch_num}")

    events = []
    dataset = ds.NumpySlicesDataset([1, 2, 3]).map(lambda x: x, callbacks=Log(step_size=2))
    rows = dataset.create_tuple_iterator()
    list(rows), list(rows), column(dataset)
    assert events == [1, 3, "epoch 1", 4, 6, "epoch 2", 1, 3, "epoch 1"]
