"""Files as people really have them, and damaged ones."""

import csv
import random
import re

import numpy as np
import pytest
from dataset_cases import files

import msjax.dataset as ds
from msjax.dataset import vision
from msjax.mindrecord import FileReader


def rows(dataset):
    return [[cell.tolist() for cell in row] for row in dataset.create_tuple_iterator(output_numpy=True)]


def test_an_untidy_image_folder(tmp_path):
    flat = np.full((8, 8, 3), 100, np.uint8)
    for name, kind, mode in [("a.JPG", "JPEG", "L"), ("b.Jpeg", "JPEG", "CMYK"), ("c.PNG", "PNG", "RGBA")]:
        files.put(tmp_path / "猫" / name, files.encoded(flat, kind, mode))
    for name in [
        ".DS_Store",
        "猫/.DS_Store",
        "猫/._a.JPG",
        "猫/Thumbs.db",
        ".ipynb_checkpoints/x.png",
        "__MACOSX/x.png",
    ]:
        files.put(tmp_path / name, b"junk")
    found = rows(ds.ImageFolderDataset(tmp_path, decode=True))
    assert [label for _, label in found] == [0, 0, 0]
    np.testing.assert_allclose([image for image, _ in found], [flat] * 3, atol=1)
    assert len(ds.ImageFolderDataset(tmp_path, extensions=[".jpg", ".JPEG"])) == 2


@pytest.mark.parametrize("to_pil", [False, True])
@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.7])
def test_a_damaged_image_is_named(tmp_path, kind, kept, to_pil):
    content = files.encoded(files.picture(0, 64, 64), kind)
    files.put(tmp_path / "a/good.jpg", content)
    files.put(tmp_path / "a/bad.jpg", content[: int(len(content) * kept)])
    with pytest.raises(RuntimeError, match=r"bad\.jpg"):
        rows(ds.ImageFolderDataset(tmp_path).shuffle(2).map(vision.Decode(to_pil)))


def test_gzipped_mnist_reads_like_plain(tmp_path, sample_folder):
    expected = rows(ds.MnistDataset(sample_folder / "mnist", shuffle=False))
    files.write_mnist(tmp_path, compressed=True)
    assert rows(ds.MnistDataset(tmp_path, shuffle=False)) == expected
    files.write_mnist(tmp_path)  # as after unpacking, with the archives kept
    assert rows(ds.MnistDataset(tmp_path, shuffle=False)) == expected


@pytest.mark.parametrize(("name", "kind"), [("a.txt", ds.TextFileDataset), ("a.csv", ds.CSVDataset)])
def test_bom_and_crlf_read_like_clean_files(tmp_path, sample_folder, name, kind):
    files.put(tmp_path / name, b"\xef\xbb\xbf" + (sample_folder / name).read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    clean, saved = kind(sample_folder / name, shuffle=False), kind(tmp_path / name, shuffle=False)
    assert (saved.get_col_names(), rows(saved)) == (clean.get_col_names(), rows(clean))


def test_csv_numbers_as_spreadsheets_save_them(tmp_path):
    files.put(path := tmp_path / "n.csv", b"a,b\n31.0, 1e1\n,\n  \n4,\n")
    assert rows(ds.CSVDataset(path, ",", [0, 0.5], shuffle=False)) == [[31, 10], [4, 0.5]]
    files.put(path, b"a,b\n1,n/a\n")
    with pytest.raises(RuntimeError, match=r"record 1 of .*n\.csv.*column 'b' has 'n/a'"):
        rows(ds.CSVDataset(path, ",", [0, 0.5]))


def test_csv_survives_any_text(tmp_path):
    draw = random.Random(0)
    table = [["".join(draw.choices('a,"\n é;', k=draw.randrange(6))) for _ in range(3)] for _ in range(200)]
    with (tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["x", "y", "z"], *table])
    assert rows(ds.CSVDataset(tmp_path / "t.csv", shuffle=False)) == table


@pytest.mark.parametrize(
    ("name", "content", "make"),
    [
        ("gbk.txt", "中文".encode("gbk"), ds.TextFileDataset),
        ("short.csv", b"a,b\n1\n", ds.CSVDataset),
        ("quote.csv", b'a,b\n1,"2\n', ds.CSVDataset),
        ("data_batch_1.bin", bytes(4000), lambda path: ds.Cifar10Dataset(path.parent)),
        ("train-images-idx3-ubyte.gz", b"<html>", lambda path: ds.MnistDataset(path.parent)),
        ("train-images-idx3-ubyte", bytes([0, 0, 8, 3, 0, 0]), lambda path: ds.MnistDataset(path.parent)),
        ("schema.json", b"{", ds.Schema),
        ("notes.json", b'{"images": [', lambda path: ds.CocoDataset(path.parent, path)),
    ],
)
def test_a_damaged_file_is_named(tmp_path, name, content, make):
    files.put(tmp_path / name, content)
    with pytest.raises(RuntimeError, match=re.escape(name)):
        rows(make(tmp_path / name))


def test_any_damage_to_a_tfrecord_is_found(tmp_path):
    draw, path = random.Random(0), tmp_path / "x.tfrecord"
    for _ in range(50):
        content = bytearray(files.tfrecords(range(2)))
        content[draw.randrange(len(content))] ^= 1 << draw.randrange(8)
        path.write_bytes(content[: draw.choice([None, -1, -9])])
        with pytest.raises(RuntimeError, match=r"x\.tfrecord"):
            rows(ds.TFRecordDataset(path))


def test_a_csv_field_can_be_a_document_and_the_programs_limit_stays(tmp_path):
    limit, document = csv.field_size_limit(), "a line\r\n" * 40_000
    files.put(path := tmp_path / "a.csv", f'label,text\r\n1,"{document}"\r\n'.encode())
    assert rows(ds.CSVDataset(path)) == [["1", document]]
    assert csv.field_size_limit() == limit < len(document)


def test_a_stray_carriage_return_does_not_make_another_row(tmp_path):
    files.put(path := tmp_path / "a.txt", b"a\r\nb\rc\n")
    assert rows(ds.TextFileDataset(path, shuffle=False)) == [["a"], ["b\rc"]]
    files.put(path, b"a\rb\r")
    assert rows(ds.TextFileDataset(path, shuffle=False)) == [["a"], ["b"]]


@pytest.mark.parametrize(
    ("error", "use"),
    [
        (ValueError, ds.MindDataset),
        (ValueError, lambda path: ds.MindDataset([path])),
        (ValueError, lambda path: ds.CocoDataset(path.parent, path)),
        (ValueError, lambda path: ds.VOCDataset(path.parent, usage="absent")),
        (ValueError, ds.Schema),
        (RuntimeError, FileReader),
        (RuntimeError, vision.read_file),
        (RuntimeError, vision.read_image),
    ],
)
def test_a_missing_file_has_mindspores_type_of_error(tmp_path, error, use):
    with pytest.raises(error, match="absent"):
        use(tmp_path / "absent")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"num_parallel_workers": 1}, "a0 a1 a2 b0 c0 c1 c2 c3 d0 d1 e0 e1 e2"),
        ({}, "a0 b0 a1 d0 a2 d1 c0 c1 c2 c3 e0 e1 e2"),
        ({"num_samples": 5}, "a0 b0 a1 d0 a2"),
        ({"num_shards": 2, "shard_id": 1}, "c3 d0 e0 d1 e1 a0 e2"),
        ({"num_shards": 3, "shard_id": 2}, "e0 a0 e1 a1 e2"),
    ],
)
def test_unshuffled_files_come_in_mindspores_order(tmp_path, options, expected):
    for name, count in zip("abcde", (3, 1, 4, 2, 3), strict=True):
        files.put(tmp_path / name, "".join(f"{name}{number}\n" for number in range(count)))
    found = ds.TextFileDataset(tmp_path / "?", shuffle=False, **{"num_parallel_workers": 2, **options})
    assert " ".join(text for (text,) in rows(found)) == expected
