"""Metrics of classifiers: accuracies, precision and recall."""

from typing import Any

import numpy as np

from msjax._core.arguments import check_bool, check_float, check_int, reject
from msjax._metrics.metric import Metric, RunningMean, ratio, rearrange_inputs


def _is_binary(values: np.ndarray) -> bool:
    return bool(((values == 0) | (values == 1)).all())


class _Classifying(Metric):
    """Takes scores (N, C, ...) with class indices or one-hot labels; or, for "multilabel", 0s and 1s in both."""

    def __init__(self, eval_type: str = "classification") -> None:
        if eval_type not in ("classification", "multilabel"):
            reject(TypeError, type(self).__name__, "eval_type", "'classification' or 'multilabel'", eval_type)
        self._type = eval_type
        self.clear()

    def _rows(self, inputs: tuple[Any, ...]) -> tuple[np.ndarray, np.ndarray]:
        """A row of scores for each sample, and its class or its row of labels."""
        scores, labels = self._arrays(inputs, "y_pred", "y")
        self._check_shapes(scores.ndim > 1, scores, labels)
        rows = np.moveaxis(scores, 1, -1).reshape(-1, scores.shape[1])
        if self._type == "multilabel":
            self._check_shapes(scores.shape == labels.shape, scores, labels)
            if not (_is_binary(scores) and _is_binary(labels)):
                raise ValueError(f"For '{type(self).__name__}', multilabel inputs must hold only 0s and 1s.")
            return rows, np.moveaxis(labels, 1, -1).reshape(rows.shape)
        if labels.shape == scores.shape and _is_binary(labels) and (labels.sum(1) == 1).all():
            labels = labels.argmax(axis=1)
        count, _, *rest = scores.shape
        self._check_shapes(labels.shape in ((count, *rest), (count, 1, *rest)), scores, labels)
        return rows, labels.ravel()


class Accuracy(_Classifying, RunningMean):
    """The share of samples that are right.

    For "classification", `update` takes scores (N, C, ...) and class indices or one-hot labels. For "multilabel" it
    takes zeros and ones in both, and a sample is right if all of its labels are.

    Examples:
        >>> metric = ms.train.Accuracy()
        >>> metric.update(Tensor([[0.9, 0.1], [0.8, 0.2]]), Tensor([0, 1]))
        >>> float(metric.eval())
        0.5
    """

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        scores, labels = self._rows(inputs)
        right = (scores == labels).all(axis=1) if self._type == "multilabel" else scores.argmax(axis=1) == labels
        self._add(right.sum(), right.size)


class TopKCategoricalAccuracy(_Classifying, RunningMean):
    """The share of samples whose class has one of the `k` highest scores."""

    def __init__(self, k: int) -> None:
        super().__init__()
        self.k = check_int(type(self).__name__, "k", k, 1)

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        scores, labels = self._rows(inputs)
        signed = scores if scores.dtype.kind in "if" else scores.astype(np.float64)
        best = np.argsort(-signed, axis=1)[:, : self.k]  # NumPy's default sort decides ties in MindSpore too
        self._add((best == labels[:, None]).sum(), len(labels))


class Top1CategoricalAccuracy(TopKCategoricalAccuracy):
    """`TopKCategoricalAccuracy(1)`.

    Examples:
        >>> metric = ms.train.Top1CategoricalAccuracy()
        >>> metric.update(Tensor([[0.9, 0.1], [0.8, 0.2]]), Tensor([0, 1]))
        >>> float(metric.eval())
        0.5
    """

    def __init__(self) -> None:
        super().__init__(1)


class Top5CategoricalAccuracy(TopKCategoricalAccuracy):
    """`TopKCategoricalAccuracy(5)`.

    Examples:
        >>> metric = ms.train.Top5CategoricalAccuracy()
        >>> metric.update(ops.arange(12.0).reshape(2, 6), Tensor([0, 1]))
        >>> float(metric.eval())
        0.5
    """

    def __init__(self) -> None:
        super().__init__(5)


class _Counting(_Classifying):
    """Counts the hits, the predicted and the actual positives: of each class, or for "multilabel" of each sample."""

    def clear(self) -> None:
        self._counts: list[np.ndarray] = []
        self._class_num = 0

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        scores, labels = self._rows(inputs)
        classes = scores.shape[1]
        if self._class_num not in (0, classes):
            reject(ValueError, type(self).__name__, "y_pred", f"of {self._class_num} classes, as before", classes)
        self._class_num = classes
        if self._type == "multilabel":
            self._counts.append(np.stack([each.sum(axis=1) for each in (scores * labels, scores, labels)]))
        else:
            predicted, actual = scores.argmax(axis=1), self._check_classes("y", labels, classes)
            groups = (actual[predicted == actual], predicted, actual)
            self._counts = [sum(self._counts, np.stack([np.bincount(each, minlength=classes) for each in groups]))]

    def _fraction(self, hits: np.ndarray, predicted: np.ndarray, actual: np.ndarray) -> tuple[Any, Any]:
        raise NotImplementedError

    def eval(self, average: bool = False) -> Any:
        """A figure for each class (for "multilabel", each sample), or with `average` their mean."""
        self._check_updated(self._counts)
        figures = ratio(*self._fraction(*np.concatenate(self._counts, axis=1)), otherwise=0.0)
        return figures.mean() if check_bool(type(self).__name__, "average", average) else figures


class Precision(_Counting):
    """The share of predicted positives that are right. The inputs are those of `Accuracy`."""

    def _fraction(self, hits: np.ndarray, predicted: np.ndarray, actual: np.ndarray) -> tuple[Any, Any]:
        return hits, predicted


class Recall(_Counting):
    """The share of actual positives that are found. The inputs are those of `Accuracy`."""

    def _fraction(self, hits: np.ndarray, predicted: np.ndarray, actual: np.ndarray) -> tuple[Any, Any]:
        return hits, actual


class Fbeta(_Counting):
    """The harmonic mean of precision and recall, in which recall counts `beta`² times."""

    def __init__(self, beta: float) -> None:
        super().__init__()
        self.beta = check_float(type(self).__name__, "beta", beta, "(0, inf)")

    def _fraction(self, hits: np.ndarray, predicted: np.ndarray, actual: np.ndarray) -> tuple[Any, Any]:
        return (1 + self.beta**2) * hits, self.beta**2 * actual + predicted


class F1(Fbeta):
    """`Fbeta(1)`."""

    def __init__(self) -> None:
        super().__init__(1.0)
