"""Tiny datasets on disk, the same for MindSpore when recording and for msjax when testing."""

import gzip
import io
import json
import os
import struct
import zlib

import numpy as np
from PIL import Image


def picture(seed, height=12, width=16, channels=3):
    return np.random.RandomState(seed).randint(0, 256, (height, width, channels), np.uint8)


def encoded(pixels, kind="PNG", mode=None, **options):
    buffer = io.BytesIO()
    image = Image.fromarray(pixels)
    image.convert(mode or image.mode).save(buffer, kind, **options)
    return buffer.getvalue()


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def write_mnist(folder, compressed=False):
    for stem, count in [("train", 3), ("t10k", 2)]:
        images = struct.pack(">4i", 2051, count, 28, 28) + picture(count, count * 28, 28, 1).tobytes()
        labels = struct.pack(">2i", 2049, count) + bytes(range(count, 2 * count))
        for name, content in [(f"{stem}-images-idx3-ubyte", images), (f"{stem}-labels-idx1-ubyte", labels)]:
            put(folder / (name + ".gz" * compressed), gzip.compress(content) if compressed else content)


def _write_cifar(root):
    for labels, name in [(1, "cifar10/test_batch.bin"), (2, "cifar100/test.bin")]:
        put(root / name, picture(labels, 4, 3072 + labels, 1).tobytes())
        os.truncate(root / name, 10_000 * (3072 + labels))  # MindSpore takes no other length


def _write_coco(root):
    images = [{"id": i, "file_name": f"{i}.png"} for i in (7, 3, 5)]
    for image in images:
        put(root / "coco" / image["file_name"], encoded(picture(image["id"], 4, 5)))
    categories = [{"id": i, "name": n, "supercategory": "pet", "isthing": 1} for i, n in [(2, "dog"), (1, "cat")]]
    objects = [
        {"id": n, "image_id": image, "bbox": [n, 1.5, 2, 3], "category_id": 1 + n % 2, "iscrowd": 0, "area": 6 + n}
        for n, image in enumerate([3, 7, 3])
    ]
    shapes = [
        {**o, "segmentation": [[1.0, 2, 3, 4] + [5, 6] * o["id"]], "keypoints": [1, 2, o["id"]], "num_keypoints": 1}
        for o in objects
    ]
    notes = {
        "objects": shapes,
        "captions": [{**o, "caption": "a" * (1 + o["id"])} for o in objects],
        "panoptic": [{"image_id": i, "segments_info": [o for o in objects if o["image_id"] == i]} for i in (3, 7)],
    }
    for name, annotations in notes.items():
        put(
            root / f"coco/{name}.json",
            json.dumps({"images": images, "annotations": annotations, "categories": categories}),
        )


def _write_voc(root):
    box = "<bndbox><xmin>{}</xmin><ymin>2</ymin><xmax>5</xmax><ymax>4.5</ymax></bndbox>"
    for seed, (stem, names) in enumerate({"b": ["dog", "cat"], "a": ["cat"], "c": ["emu"]}.items()):
        put(root / f"voc/JPEGImages/{stem}.jpg", encoded(picture(seed, 4, 5)))
        put(root / f"voc/SegmentationClass/{stem}.png", encoded(picture(seed + 5, 4, 5)))
        objects = "".join(
            f"<object><name>{name}</name><truncated>{i}</truncated>"
            f"<difficult>{1 - i}</difficult>{box.format(i + 1)}</object>"
            for i, name in enumerate(names)
        )
        put(root / f"voc/Annotations/{stem}.xml", f"<annotation>{objects}</annotation>")
    for task in ["Main", "Segmentation"]:
        put(root / f"voc/ImageSets/{task}/train.txt", "b\na\nc\n")


def _field(number, content):
    assert len(content) < 128
    return bytes([number << 3 | 2, len(content)]) + content


def _masked_crc(content):
    crc = 0xFFFFFFFF
    for byte in content:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def tfrecords(numbers):
    content = b""
    for n in numbers:
        features = {
            b"n": _field(3, _field(1, bytes([n]))),
            b"ids": _field(3, _field(1, bytes([n, 1, 2, 3]))),
            b"x": _field(2, _field(1, struct.pack("<2f", n, 0.5))),
            b"raw": _field(1, _field(1, b"ab" + bytes([65 + n]))),
        }
        record = _field(1, b"".join(_field(1, _field(1, key) + _field(2, value)) for key, value in features.items()))
        length = struct.pack("<Q", len(record))
        content += length + _masked_crc(length) + record + _masked_crc(record)
    return content


def write_all(root):
    for seed, name in enumerate(["dog/2.png", "dog/10.png", "cat/b.png", "cat/a.png", "emu/x.png"]):
        put(root / "images" / name, encoded(picture(seed, 4, 5)))
    write_mnist(root / "mnist")
    _write_cifar(root)
    _write_coco(root)
    _write_voc(root)
    for seed in range(3):
        put(root / f"celeba/{seed}.jpg", encoded(picture(seed, 4, 5)))
    put(root / "celeba/list_attr_celeba.txt", "3\nA B\n0.jpg  1 -1\n1.jpg -1 -1\n2.jpg -1  1\n")
    put(root / "celeba/list_eval_partition.txt", "0.jpg 0\n1.jpg 2\n2.jpg 0\n")
    put(root / "a.txt", "one\n\n two \nthree")
    put(root / "b.txt", "four\nfünf\n")
    put(root / "a.csv", 'name,age,score\n"x, ""y""",1,2.5\nz,3,4\n')
    put(root / "b.csv", "name,age,score\nw,5,6\n")
    put(root / "a.tfrecord", tfrecords(range(3)))
    put(root / "b.tfrecord", tfrecords(range(3, 5)))
    put(root / "a.tfrecord.gz", gzip.compress(tfrecords(range(3))))
    put(root / "a.tfrecord.z", zlib.compress(tfrecords(range(3))))
    columns = {
        "n": {"type": "int32", "rank": 0},
        "ids": {"type": "int64", "rank": 2, "shape": [2, 2]},
        "raw": {"type": "uint8", "rank": 1},
    }
    put(root / "schema.json", json.dumps({"datasetType": "TF", "numRows": 4, "columns": columns}))


FIELDS = {
    "name": {"type": "string"},
    "label": {"type": "int32"},
    "score": {"type": "float32"},
    "data": {"type": "bytes"},
    "ids": {"type": "int64", "shape": [-1]},
    "grid": {"type": "int32", "shape": [2, -1]},
    "boxes": {"type": "float32", "shape": [-1, 2]},
}


def record(n):
    return {
        "name": f"é{n}",
        "label": n,
        "score": n + 0.25,
        "data": bytes([n, 0, 255]) * (n + 1),
        "ids": np.array([n, -129, 127, 2**15, -(2**40)]),
        "grid": np.array([[1, 2], [n, -400]], np.int32),
        "boxes": np.full((n + 1, 2), n / 3, np.float32),
    }


def write_mindrecord(writer, fields=FIELDS, count=5, make=record):
    writer.set_header_size(1 << 14)
    writer.set_page_size(1 << 15)
    writer.add_schema(fields, "samples")
    writer.write_raw_data([make(n) for n in range(3)])
    writer.write_raw_data([make(n) for n in range(3, count)])
    writer.commit()
