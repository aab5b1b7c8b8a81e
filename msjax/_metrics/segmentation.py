"""How well two masks agree: by overlap, or by the distances between their surfaces."""

from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_choice, check_float, reject
from msjax._metrics.metric import Metric, RunningMean, rearrange_inputs


class Dice(RunningMean):
    """2·Σpy / (Σp² + Σy² + `smooth`) of each batch. As in MindSpore, their sum is divided by the number of samples."""

    def __init__(self, smooth: float = 1e-5) -> None:
        super().__init__()
        self.smooth = check_float("Dice", "smooth", smooth, "(0, inf)")

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        y_pred, y = (each.astype(np.float64) for each in self._arrays(inputs, "y_pred", "y"))
        self._check_shapes(y_pred.shape == y.shape and y.ndim > 0, y_pred, y)
        self._add(2 * np.vdot(y_pred, y) / (np.vdot(y_pred, y_pred) + np.vdot(y, y) + self.smooth), len(y))


class _SurfaceDistance(Metric):
    """`update` takes a predicted and a true image and the label to compare. Only the last pair counts."""

    crop = False

    def __init__(self, distance_metric: str) -> None:
        choices = ("euclidean", "chessboard", "taxicab")
        self.distance_metric = check_choice(type(self).__name__, "distance_metric", distance_metric, choices)
        self.clear()

    def clear(self) -> None:
        self._surfaces: list[np.ndarray] = []

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        from scipy import ndimage

        *images, label = self._check_count(inputs, "y_pred", "y", "label_idx")
        y_pred, y = map(self._convert_data, images)
        self._check_shapes(y_pred.shape == y.shape, y_pred, y)
        check_float(type(self).__name__, "label_idx", label)
        masks = [y_pred == label, y == label]
        if not (either := masks[0] | masks[1]).any():
            reject(ValueError, type(self).__name__, "label_idx", "a value in 'y_pred' or 'y'", label)
        if self.crop:
            (box,) = ndimage.find_objects(either.astype(np.uint8))
            masks = [np.atleast_1d(mask[box].squeeze()) for mask in masks]
        self._surfaces = [mask & ~ndimage.binary_erosion(mask) for mask in masks]

    def _distances(self, both_ways: bool) -> list[np.ndarray]:
        """From each point of the predicted surface to the true one, and perhaps back. Infinite if one is missing."""
        from scipy import ndimage

        def between(start: np.ndarray, goal: np.ndarray) -> np.ndarray:
            if not (start.any() and goal.any()):
                return np.array([np.inf])
            if self.distance_metric == "euclidean":
                return ndimage.distance_transform_edt(~goal)[start]
            return ndimage.distance_transform_cdt(~goal, self.distance_metric)[start]

        self._check_updated(self._surfaces)
        return [between(*self._surfaces[::direction]) for direction in ((1, -1) if both_ways else (1,))]


class HausdorffDistance(_SurfaceDistance):
    """The largest distance between the surfaces of a label in two images. `update` takes both, and the label.

    Args:
        distance_metric: "euclidean", "chessboard" or "taxicab".
        percentile: Take this percentile of the distances in place of the largest.
        directed: Measure only from the prediction to the truth.
        crop: First cut both images to the box around the label, and drop axes of length one.
    """

    def __init__(
        self,
        distance_metric: str = "euclidean",
        percentile: float | None = None,
        directed: bool = False,
        crop: bool = True,
    ) -> None:
        super().__init__(distance_metric)
        self.percentile = percentile and check_float("HausdorffDistance", "percentile", percentile, "[0, 100]")
        self.directed = check_bool("HausdorffDistance", "directed", directed)
        self.crop = check_bool("HausdorffDistance", "crop", crop)

    def eval(self) -> float:
        distances = self._distances(not self.directed)
        return float(
            max(np.percentile(each, self.percentile or 100) if each.size > 1 else each[0] for each in distances)
        )


class MeanSurfaceDistance(_SurfaceDistance):
    """The mean distance from the predicted surface to the true one; if `symmetric`, averaged with the way back."""

    def __init__(self, symmetric: bool = False, distance_metric: str = "euclidean") -> None:
        super().__init__(distance_metric)
        self.symmetric = check_bool(type(self).__name__, "symmetric", symmetric)

    def eval(self) -> float:
        return float(np.mean([each.mean() for each in self._distances(self.symmetric)]))


class RootMeanSquareDistance(MeanSurfaceDistance):
    """The root of the `MeanSurfaceDistance` of the squared distances."""

    def eval(self) -> float:
        return float(np.mean([np.square(each, dtype=float).mean() for each in self._distances(self.symmetric)]) ** 0.5)
