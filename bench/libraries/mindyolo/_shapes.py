"""A few generated images of colored boxes, laid out and annotated like COCO."""

import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np

SIZE, IMAGES = 64, 4
COLORS = {"blue": (230, 40, 40), "green": (40, 230, 40), "red": (40, 40, 230)}


def write_dataset(root: Path, outlines: bool) -> dict[str, Any]:
    """Write the files, with polygons for labels if `outlines`, and return the `data` section of a configuration."""
    for folder in ("images", "labels", "annotations"):
        (root / folder).mkdir(parents=True)
    random = np.random.RandomState(0)
    annotations: list[dict[str, Any]] = []
    for number in range(IMAGES):
        image = random.randint(0, 120, (SIZE, SIZE, 3)).astype(np.uint8)
        lines = []
        for _ in range(2):
            kind = int(random.randint(len(COLORS)))
            width, height = random.uniform(16, 44, 2).tolist()
            left, top = random.uniform(0, SIZE - width), random.uniform(0, SIZE - height)
            right, bottom = left + width, top + height
            image[int(top) : int(bottom), int(left) : int(right)] = list(COLORS.values())[kind]
            polygon = [left, top, right, top, right, bottom, left, bottom]
            place = polygon if outlines else [left + width / 2, top + height / 2, width, height]
            lines.append(" ".join([str(kind), *(f"{value / SIZE:.5f}" for value in place)]))
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": kind,
                    "bbox": [left, top, width, height],
                    "segmentation": [polygon],
                    "area": width * height,
                    "iscrowd": 0,
                }
            )
        cv2.imwrite(str(root / f"images/{number}.png"), image)
        (root / f"labels/{number}.txt").write_text("\n".join(lines))
    coco = {
        "info": {},
        "images": [{"id": number, "width": SIZE, "height": SIZE} for number in range(IMAGES)],
        "categories": [{"id": kind, "name": name} for kind, name in enumerate(COLORS)],
        "annotations": annotations,
    }
    (root / "annotations/instances_val2017.json").write_text(json.dumps(coco))
    listing = root / "images.txt"
    listing.write_text("\n".join(f"./images/{number}.png" for number in range(IMAGES)))
    sets = dict.fromkeys(("train_set", "val_set", "test_set"), str(listing))
    return {"dataset_name": "shapes", "nc": len(COLORS), "names": list(COLORS), **sets}
