"""Pipelines as JSON."""

import json
import random
import runpy
from pathlib import Path

import numpy as np
import pytest

import msjax as ms
from msjax import dataset as ds

SCRIPT = runpy.run_path(str(Path(__file__).with_name("serialized.py")))


@pytest.fixture
def pipelines(sample_folder, monkeypatch):
    monkeypatch.chdir(sample_folder)
    ds.config.set_seed(1)
    return SCRIPT["pipelines"](ms)


def rows_of(dataset):
    return list(dataset.create_dict_iterator(1, True))


def test_our_descriptions_and_mindspores_give_the_same_rows(pipelines, tmp_path):
    for pipeline, theirs in zip(pipelines, json.loads(SCRIPT["RECORD"].read_text()), strict=True):
        ds.serialize(pipeline, tmp_path / "p.json")
        expected = rows_of(pipeline)
        assert expected
        np.testing.assert_equal(rows_of(ds.deserialize(json_filepath=tmp_path / "p.json")), expected)
        np.testing.assert_equal(rows_of(ds.deserialize(theirs)), expected)


def test_autotuning_saves_what_can_be_described(pipelines, tmp_path):
    in_python = pipelines[0].map(lambda x: x)
    with pytest.raises(NotImplementedError, match="this function"):
        ds.serialize(in_python)
    try:
        ds.config.set_enable_autotune(True, f"{tmp_path}/tuned")
        expected = rows_of(pipelines[1])
        with pytest.warns(RuntimeWarning, match="not written"):
            rows_of(in_python)
    finally:
        ds.config.set_enable_autotune(False)
    np.testing.assert_equal(rows_of(ds.deserialize(f"{tmp_path}/tuned_0.json")), expected)


def test_a_description_with_any_word_changed_is_read_or_refused(pipelines):
    words, chance = json.dumps(ds.serialize(pipelines[0])).split('"'), random.Random(0)
    refusals = 0
    for place in chance.sample(range(1, len(words), 2), 40):
        changed = json.loads('"'.join([*words[:place], "Dataset", *words[place + 1 :]]))
        try:
            assert ds.deserialize(changed).get_dataset_size() in range(3)
        except (ValueError, NotImplementedError, RuntimeError, TypeError):
            refusals += 1
    assert refusals > 20
