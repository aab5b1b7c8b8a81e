"""Metrics, against MindSpore's results."""

import json
import runpy

import jax
import numpy as np
import pytest
from support import ROOT, assert_close

import msjax as ms

calls = runpy.run_path(str(ROOT / "tests" / "train" / "metric_calls.py"))
SCORES, LABELS = calls["SCORES"], calls["LABELS"]


@pytest.mark.parametrize("call", calls["CALLS"])
def test_results_are_mindspores(call):
    expected = json.loads(calls["RECORDING"].read_text())[call]
    found = calls["run"](call, ms)
    assert jax.tree.structure(found) == jax.tree.structure(expected)
    assert_close(*(np.array(jax.tree.leaves(each)) for each in (found, expected)))


def test_roc_covers_all_batches_and_any_number_of_samples():
    false, true, _ = calls["twice"](ms.ROC(3), SCORES[:, :3], LABELS % 3).eval()
    # The area is the chance that a positive sample scores above a negative one.
    expected = [np.greater.outer(SCORES[n == LABELS % 3, n], SCORES[n != LABELS % 3, n]).mean() for n in range(3)]
    assert [ms.auc(*curve) for curve in zip(false, true, strict=True)] == pytest.approx(expected)


@pytest.mark.parametrize("name", sorted(set(ms.names()) - {"auc", "confusion_matrix_metric"}))
def test_eval_needs_an_update_and_update_needs_inputs(name):
    metric = ms.get_metric_fn(name, *[2] * (name in ("topk", "confusion_matrix")))
    with pytest.raises(RuntimeError, match="no samples"):
        metric.eval()
    with pytest.raises(ValueError, match="needs the inputs"):
        metric.update()


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: ms.Precision()(SCORES, LABELS + 6), ValueError, r"'y' must be in \[0, 6\)"),
        (lambda: ms.ConfusionMatrix(2)(np.array([0, 2]), np.array([0, 0])), ValueError, "'y_pred'"),
        (lambda: ms.Accuracy()(SCORES, LABELS[1:]), ValueError, r"\(12, 6\).*\(11,\)"),
        (lambda: ms.Recall("binary"), TypeError, "'eval_type'"),
        (lambda: ms.get_metric_fn("f2"), KeyError, "'f2'"),
        (lambda: ms.auc(SCORES[0], SCORES[1]), ValueError, "reorder"),
    ],
)
def test_bad_input(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


def test_accuracy_takes_one_hot_and_multiple_labels():
    scores = np.array([[0.2, 0.8], [0.6, 0.4], [0.1, 0.9], [0.7, 0.3]])
    assert ms.Accuracy()(scores, np.eye(2)[[1, 0, 0, 0]]) == 0.75
    assert ms.Accuracy("multilabel")(scores.round(), [[0, 1], [1, 1], [0, 1], [0, 0]]) == 0.5


def test_top_k_ties_fall_as_numpys_default_sort_has_them():
    scores = np.random.default_rng(0).integers(3, size=(20, 100)).astype(np.float32)
    assert ms.TopKCategoricalAccuracy(5)(scores, np.argsort(-scores, axis=1)[:, 4]) == 1
