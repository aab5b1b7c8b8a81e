"""COCO and Pascal VOC. With `extra_metadata`, a column `_meta-filename` shows once it is renamed."""

import collections
import json
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from msjax._core.arguments import check_bool, check_choice
from msjax.dataset._files import FilePath, existing_file, existing_folder, reading, text_lines
from msjax.dataset._image_sources import Decrypt, ImageFiles
from msjax.dataset._rows import Row, pad_alike

_COCO_COLUMNS = {
    "Detection": ["bbox", "category_id", "iscrowd"],
    "Stuff": ["segmentation", "iscrowd"],
    "Keypoint": ["keypoints", "num_keypoints"],
    "Panoptic": ["bbox", "category_id", "iscrowd", "area"],
    "Captioning": ["captions"],
}


def _metadata(owner: str, extra_metadata: bool) -> list[str]:
    return ["_meta-filename"] * check_bool(owner, "extra_metadata", extra_metadata)


def _coco_column(name: str, objects: list[dict[str, Any]]) -> np.ndarray:
    if name == "captions":
        return np.array([[item["caption"]] for item in objects])
    if name == "segmentation":  # polygons, or the run lengths of a crowd
        outlines = [item[name] for item in objects]
        rows = [row for outline in outlines for row in ([outline["counts"]] if isinstance(outline, dict) else outline)]
        return np.array(pad_alike([np.array(row, np.float32) for row in rows], None, -1))
    if name in ("bbox", "keypoints"):
        return np.array([item[name] for item in objects], np.float32)
    return np.array([[item[name]] for item in objects]).astype(np.uint32)


class CocoDataset(ImageFiles):
    """The annotated images of a COCO file. After `image` come columns with a row for each object, by `task`:

    Detection: `bbox`, `category_id`, `iscrowd`. Panoptic: those and `area`. Stuff: `segmentation`, `iscrowd`.
    Keypoint: `keypoints`, `num_keypoints`. Captioning: `captions`.
    """

    def __init__(
        self,
        dataset_dir: FilePath,
        annotation_file: FilePath,
        task: str = "Detection",
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
        extra_metadata: bool = False,
        decrypt: Decrypt = None,
    ) -> None:
        self.task = check_choice("CocoDataset", "task", task, _COCO_COLUMNS)
        names = ["image", *_COCO_COLUMNS[task], *_metadata("CocoDataset", extra_metadata)]
        super().__init__(names, num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        root = existing_folder("CocoDataset", dataset_dir)
        existing_file("CocoDataset", "annotation_file", annotation_file)
        objects: dict[Any, list[dict[str, Any]]] = collections.defaultdict(list)
        with reading(annotation_file):
            content = json.loads(Path(annotation_file).read_bytes())
            for item in content["annotations"]:
                objects[item["image_id"]] += item["segments_info"] if task == "Panoptic" else [item]
            images = [image for image in content["images"] if objects[image["id"]]]
            self._set_files([str(root / image["file_name"]) for image in images], decode, decrypt, annotation_file)
            self._annotations = [
                [_coco_column(n, objects[image["id"]]) for n in _COCO_COLUMNS[task]] for image in images
            ]
        self._categories = content.get("categories", [])

    def _load_(self, index: int) -> Row:
        path = self._paths[index]
        row = (self._image(path), *map(np.copy, self._annotations[index]), np.array(Path(path).stem))
        return row[: len(self.column_names)]

    def get_class_indexing(self) -> dict[str, list[int]]:
        if self.task not in ("Detection", "Panoptic"):
            raise NotImplementedError("Only the tasks 'Detection' and 'Panoptic' have a class indexing.")
        keys = ["id"] if self.task == "Detection" else ["id", "isthing"]
        return {category["name"]: [category[key] for key in keys] for category in self._categories}


def _voc_objects(path: Path) -> list[tuple[str, list[float], int, int]]:
    with reading(path):
        objects = []
        for item in ElementTree.parse(path).findall("object"):
            left, top, right, bottom = (
                float(item.findtext(f"bndbox/{n}", "0")) for n in ("xmin", "ymin", "xmax", "ymax")
            )
            difficult, truncated = (int(item.findtext(name) or 0) for name in ("difficult", "truncated"))
            if right > left and bottom > top:
                box = [left, top, right - left, bottom - top]
                objects.append((item.findtext("name", ""), box, difficult, truncated))
        return objects


class VOCDataset(ImageFiles):
    """The images that `ImageSets/.../{usage}.txt` lists.

    For the task "Segmentation" the columns are `image` and `target`. For "Detection" they are `image`, `bbox`
    (x, y, width, height), `label`, `difficult` and `truncate`, and images without an object are left out.
    """

    def __init__(
        self,
        dataset_dir: FilePath,
        task: str = "Segmentation",
        usage: str = "train",
        class_indexing: dict[str, int] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
        extra_metadata: bool = False,
        decrypt: Decrypt = None,
    ) -> None:
        self._detects = check_choice("VOCDataset", "task", task, ["Segmentation", "Detection"]) == "Detection"
        if class_indexing is not None and not self._detects:
            raise ValueError("For 'VOCDataset', 'class_indexing' is only for the task 'Detection'.")
        names = ["image", *(["bbox", "label", "difficult", "truncate"] if self._detects else ["target"])]
        names += _metadata("VOCDataset", extra_metadata)
        super().__init__(names, num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self._root = root = existing_folder("VOCDataset", dataset_dir)
        listing = root / "ImageSets" / ("Main" if self._detects else task) / f"{usage}.txt"
        existing_file("VOCDataset", "usage", listing)
        self._stems = [line.strip() for line in text_lines(listing) if line.strip()]
        if self._detects:
            found = {stem: _voc_objects(root / "Annotations" / f"{stem}.xml") for stem in self._stems}
            classes = sorted({item[0] for objects in found.values() for item in objects})
            self.class_indexing = dict(class_indexing or {name: label for label, name in enumerate(classes)})
            self._objects = {stem: [item for item in found[stem] if item[0] in self.class_indexing] for stem in found}
            self._stems = [stem for stem in self._stems if self._objects[stem]]
        self._set_files([str(root / "JPEGImages" / f"{stem}.jpg") for stem in self._stems], decode, decrypt, listing)

    def _load_(self, index: int) -> Row:
        stem = self._stems[index]
        if self._detects:
            names, boxes, *flags = zip(*self._objects[stem], strict=True)
            columns = np.array([[self.class_indexing[name] for name in names], *flags], np.uint32)[..., None]
            truth = [np.array(boxes, np.float32), *columns]
        else:
            truth = [self._image(str(self._root / "SegmentationClass" / f"{stem}.png"))]
        return (self._image(self._paths[index]), *truth, np.array(stem))[: len(self.column_names)]

    def get_class_indexing(self) -> dict[str, int]:
        if not self._detects:
            raise NotImplementedError("Only the task 'Detection' has a class indexing.")
        return dict(self.class_indexing)
