"""Which parts of an image a classifier relies on."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from msjax._core.arguments import check_float, check_int, check_ints, check_type, reject
from msjax._core.tensor import Tensor
from msjax._metrics.metric import Metric, rearrange_inputs

_OWNER = "OcclusionSensitivity"


class OcclusionSensitivity(Metric):
    """How far a class's score falls when the patch around each element is hidden.

    `update` takes the model, a batch of one image, and the class.

    Args:
        pad_val: What the patch is filled with.
        margin: Half the patch's width, for all axes or for each.
        n_batch: How many images the model is given at once.
        b_box: The first and last index to examine on each axis, in one list. A negative one means no limit.
    """

    def __init__(
        self, pad_val: float = 0.0, margin: int | list[int] = 2, n_batch: int = 128, b_box: list[int] | None = None
    ) -> None:
        self.pad_val = check_float(_OWNER, "pad_val", pad_val)
        self.margin = check_type(_OWNER, "margin", margin, int, list)
        self.n_batch = check_int(_OWNER, "n_batch", n_batch, 1)
        self.b_box = None if b_box is None else check_ints(_OWNER, "b_box", b_box)
        self.clear()

    def clear(self) -> None:
        self._drops = np.empty(0)

    def _ranges(self, shape: tuple[int, ...]) -> list[range]:
        box = check_ints(_OWNER, "b_box", self.b_box or -1, 2 * len(shape))
        limits = zip(box[::2], box[1::2], shape, strict=True)
        ranges = [range(max(first, 0), size if last < 0 else last + 1) for first, last, size in limits]
        if not all(span and span.stop <= size for span, size in zip(ranges, shape, strict=True)):
            reject(ValueError, _OWNER, "b_box", f"a box inside the shape {shape}", self.b_box)
        return ranges

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        model, *rest = self._check_count(inputs, "model", "y_pred", "label")
        check_type(_OWNER, "model", model, Callable)  # type: ignore[arg-type]
        image, label = self._convert_data(rest[0]), np.asarray(rest[1])
        if len(image) != 1 or label.size != 1:
            raise RuntimeError(f"{_OWNER} takes one image and one label, but got {image.shape} and {label.shape}.")
        ranges, margins = self._ranges(image.shape[1:]), check_ints(_OWNER, "margin", self.margin, image.ndim - 1, 0)

        def scores(images: np.ndarray) -> np.ndarray:
            return np.asarray(model(Tensor(images)))[:, int(label.item())]

        centres, found = itertools.product(*ranges), []
        while group := list(itertools.islice(centres, self.n_batch)):
            images = image.repeat(len(group), axis=0)
            for hidden, centre in zip(images, group, strict=True):
                hidden[tuple(slice(max(0, i - m), i + m) for i, m in zip(centre, margins, strict=True))] = self.pad_val
            found.append(scores(images))
        self._drops = scores(image) - np.concatenate(found).reshape([len(span) for span in ranges])

    def eval(self) -> np.ndarray:
        self._check_updated(self._drops.size)
        return self._drops.squeeze()
