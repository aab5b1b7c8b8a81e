import contextlib
import copy
import random
import shutil
import sqlite3

import numpy as np
import pytest
from dataset_cases import files

import msjax as ms
import msjax.dataset as ds
from msjax.mindrecord import FileReader, FileWriter, _records
from msjax.mindrecord._reader import Shard


def records(path):
    return list(FileReader(path).get_next())


def index_rows(path):
    with contextlib.closing(sqlite3.connect(f"{path}.db")) as database:
        return [database.execute(f"SELECT * FROM {table}").fetchall() for table in ("INDEXES", "SHARD_NAME")]


def test_files_are_laid_out_as_mindspores(tmp_path, sample_folder):
    files.write_mindrecord(FileWriter(tmp_path / "all.mindrecord", 2))
    files.write_mindrecord(FileWriter(tmp_path / "one.mindrecord"), {"ids": files.FIELDS["ids"]})
    ours, theirs = (folder / "one.mindrecord" for folder in (tmp_path, sample_folder))
    assert ours.read_bytes()[1 << 14 :] == theirs.read_bytes()[1 << 14 :]
    assert index_rows(ours) == index_rows(theirs)
    assert Shard(ours).header == {**Shard(theirs).header, "compression_size": 0}
    by_label = [sorted(records(f / "all.mindrecord0"), key=lambda r: r["label"]) for f in (tmp_path, sample_folder)]
    np.testing.assert_equal(*by_label)


def test_many_pages_and_appending(tmp_path):
    files.write_mindrecord(FileWriter(tmp_path / "a"), count=120)
    writer = FileWriter.open_for_append(tmp_path / "a")
    writer.write_raw_data([files.record(120)])
    writer.commit()
    assert len(Shard(tmp_path / "a").header["page"]) > 3
    np.testing.assert_equal(records(tmp_path / "a"), [files.record(n) for n in range(121)])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "a.db"]


def test_integers_survive_packing():
    generator = np.random.default_rng(0)
    edges = [sign * 2**bits + step for bits in (7, 15, 31) for sign in (1, -1) for step in (-1, 0)]
    for count in range(40):
        values = generator.integers(-(2**63), 2**63 - 1, count) >> generator.integers(64, size=count)
        for one in (values, np.array([*edges[:count], -(2**63), 2**63 - 1])):
            assert _records.unpack_integers(_records.pack_integers(one)).tolist() == one.tolist()


def test_old_files_stay_until_the_commit(tmp_path):
    files.write_mindrecord(FileWriter(tmp_path / "a"))
    with pytest.raises(RuntimeError, match="overwrite=True"):
        files.write_mindrecord(FileWriter(tmp_path / "a"))
    writer = FileWriter(tmp_path / "a", overwrite=True)
    writer.add_schema({"n": {"type": "int32"}})
    with pytest.warns(RuntimeWarning, match=r"Record [12] .* 'n'"):
        writer.write_raw_data([{"n": 1}, {"n": 2**40}, {}])
    assert len(records(tmp_path / "a")) == 5
    writer.commit()
    assert records(tmp_path / "a") == [{"n": 1}]


def test_only_the_named_fields_are_indexed(tmp_path):
    writer = FileWriter(tmp_path / "a")
    writer.add_schema(files.FIELDS)
    with pytest.raises(ValueError, match="among the scalar fields"):
        writer.add_index(["data"])
    writer.add_index(["label"])
    writer.write_raw_data([files.record(7)])
    writer.commit()
    assert index_rows(tmp_path / "a")[0][0][8:] == (0, 7)


def test_a_dataset_saves_itself(tmp_path):
    data = {"n": np.arange(4), "name": list("abcd"), "x": np.ones((4, 2, 3), np.float32)}
    data["mask"] = np.eye(4, dtype=np.uint8)
    ds.NumpySlicesDataset(data, shuffle=False).save(tmp_path / "a")
    (found,) = ds.MindDataset(tmp_path / "a", shuffle=False).batch(4).create_dict_iterator(output_numpy=True)
    np.testing.assert_equal(found, data)
    assert found["mask"].dtype == np.int32


def test_damage_is_named(tmp_path, sample_folder):
    path, content = tmp_path / "renamed", (sample_folder / "one.mindrecord").read_bytes()
    path.write_bytes(content)
    with pytest.raises(RuntimeError, match=r"renamed\.db' is missing"):
        records(path)
    shutil.copy(sample_folder / "one.mindrecord.db", tmp_path / "renamed.db")
    assert len(records(path)) == 5
    for size in random.Random(0).sample(range(len(content)), 20):
        path.write_bytes(content[:size])
        with pytest.raises(RuntimeError, match="renamed"):
            records(path)
    path.write_bytes(content[: 1 << 14] + b"\xff" + content[(1 << 14) + 1 :])
    with pytest.raises(RuntimeError, match=r"Record 0 .*renamed"):
        records(path)


def write_texts(path, texts, shards=1):
    writer = FileWriter(path, shards)
    writer.add_schema({"text": {"type": "string"}})
    writer.set_header_size(1 << 14)
    writer.set_page_size(1 << 15)
    writer.write_raw_data([{"text": text} for text in texts])
    writer.commit()


@pytest.mark.parametrize("others", [[], ["a", "bb"], ["a", "bb", "c", "d"], ["a", "bb", ""], ["bb", "a", "c"]])
def test_the_index_of_another_file_is_refused(tmp_path, others):
    write_texts(tmp_path / "ours", ["a", "bb", "c"])
    write_texts(tmp_path / "other", others)
    (tmp_path / "other.db").replace(tmp_path / "ours.db")
    with pytest.raises(RuntimeError, match="of another file"):
        records(tmp_path / "ours")


def test_another_index_with_the_same_places_gives_the_files_own_records(tmp_path):
    write_texts(tmp_path / "ours", "abc")
    write_texts(tmp_path / "other", "xyz")
    (tmp_path / "other.db").replace(tmp_path / "ours.db")
    assert [record["text"] for record in records(tmp_path / "ours")] == list("abc")


def test_shuffling_only_the_files_or_only_within_them(tmp_path):
    write_texts(tmp_path / "m", "abcdefghijkl", shards=3)

    def epochs(mode):
        dataset = ds.MindDataset(tmp_path / "m0", shuffle=mode)
        texts = {"".join(str(text) for (text,) in dataset) for _ in range(6)}
        assert len(texts) > 1
        return [[text[:4], text[4:8], text[8:]] for text in texts]

    assert all(sorted(parts) == ["abcd", "efgh", "ijkl"] for parts in epochs(ds.Shuffle.FILES))
    assert all(["".join(sorted(p)) for p in parts] == ["abcd", "efgh", "ijkl"] for parts in epochs(ds.Shuffle.INFILE))
    assert len(list(ds.MindDataset(tmp_path / "m0", num_samples=20))) == 20


@pytest.fixture
def encrypting():
    ms.mindrecord.set_enc_key("0123456789abcdef")
    yield
    ms.mindrecord.set_enc_key(None)
    ms.mindrecord.set_enc_mode()
    ms.mindrecord.set_dec_mode(None)


def write_secrets(path):
    writer = ms.mindrecord.FileWriter(path)
    writer.set_header_size(1 << 14)
    writer.set_page_size(1 << 15)
    writer.add_schema({"text": {"type": "string"}})
    writer.write_raw_data([{"text": "a secret"}])
    writer.commit()


def test_encrypted_files_leave_no_plain_text_and_need_their_key(encrypting, tmp_path, monkeypatch):
    monkeypatch.setattr("msjax._core.encryption.BLOCK_BYTES", 10_000)
    write_secrets(path := tmp_path / "rows")
    writer = ms.mindrecord.FileWriter.open_for_append(path)
    writer.write_raw_data([{"text": "another secret"}])
    writer.commit()
    rows = copy.deepcopy(ms.dataset.MindDataset(path, shuffle=False))
    assert [str(row[0]) for row in rows.create_tuple_iterator(output_numpy=True)] == ["a secret", "another secret"]
    assert {each.name: b"secret" in each.read_bytes() for each in tmp_path.iterdir()} == {
        "rows": False,
        "rows.db": False,
    }
    for key, cause in ((None, "set_enc_key"), ("fedcba9876543210", "the key is wrong")):
        ms.mindrecord.set_enc_key(key)
        with pytest.raises(RuntimeError, match=cause):
            ms.mindrecord.FileReader(path)


def test_damaged_encrypted_files_are_refused(encrypting, tmp_path):
    write_secrets(path := tmp_path / "rows")
    whole, random = path.read_bytes(), np.random.default_rng(0)
    for place in [0, 2, 5, 30, len(whole) - 9, *random.integers(60, len(whole) - 20, 10)]:
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(RuntimeError, match="Cannot read the MindRecord file"):
                ms.mindrecord.FileReader(path)


def test_a_cipher_of_ones_own(encrypting, tmp_path):
    ms.mindrecord.set_enc_mode(lambda source, size, target, key: target.write(source.read(size)[::-1]))
    write_secrets(path := tmp_path / "rows")
    with pytest.raises(RuntimeError, match="set_dec_mode"):
        ms.mindrecord.FileReader(path)
    ms.mindrecord.set_dec_mode(lambda source, size, target, key: target.write(source.read(size - 11)[::-1]))
    assert list(ms.mindrecord.FileReader(path).get_next()) == [{"text": "a secret"}]
