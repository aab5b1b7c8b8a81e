"""Calls of every metric. Run with MindSpore, this file records their results in `data/metrics.json`."""

import json
from pathlib import Path

import numpy as np

RECORDING = Path(__file__).resolve().parents[1] / "data" / "metrics.json"

random = np.random.default_rng(0)
SCORES, LABELS = random.random((12, 6)).astype(np.float32), random.integers(0, 6, 12)
MAPS, CLASS_MAPS = random.random((2, 3, 4)), random.integers(0, 3, (2, 4))
A, B = random.integers(0, 2, (2, 4, 3, 6))
BLOBS = [np.pad(np.ones(size, int), pad) for size, pad in (((4, 5), ((1, 5), (2, 3))), ((6, 3), ((3, 1), (6, 1))))]
WORDS = [
    [["a", "b", "c", "d", "e", "a", "b"], ["c", "c", "d", "e"]],
    [[["a", "b", "c", "d", "e", "f", "g", "h"], ["a", "b", "a", "b"]], [["c", "d", "e"]]],
]
RATES = ["tpr", "tnr", "ppv", "npv", "fnr", "fpr", "fdr", "for", "pt", "ts", "acc", "ba", "f1", "mcc", "fm", "bm", "mk"]

CALLS = [
    *(
        f"twice({name}, SCORES, LABELS).eval()"
        for name in ("Accuracy()", "Top1CategoricalAccuracy()", "Top5CategoricalAccuracy()")
    ),
    *(
        f"twice({name}, SCORES, LABELS).eval({mean})"
        for name in ("Precision()", "Recall()", "F1()", "Fbeta(2)")
        for mean in (False, True)
    ),
    *(f"{name}(MAPS, CLASS_MAPS)" for name in ("Accuracy()", "Precision()", "ConfusionMatrix(3)")),
    *(
        f"twice({name}('multilabel'), A[:, 0], B[:, 0]).eval({mean})"
        for name in ("Precision", "Recall")
        for mean in (False, True)
    ),
    "Accuracy('multilabel')(A, B)",
    "TopKCategoricalAccuracy(2)(SCORES, np.eye(6)[LABELS]), TopKCategoricalAccuracy(3)(SCORES, LABELS[:, None])",
    "Accuracy().set_indexes([2, 0])(LABELS, None, SCORES), get_metric_fn('topk', 3)(SCORES, LABELS)",
    *(f"twice({name}(), SCORES, SCORES[::-1] * 2).eval()" for name in ("MAE", "MSE", "Dice")),
    "twice(Loss(), SCORES[0]).eval()",
    *(
        f"twice(ConfusionMatrix(6, {how!r}), SCORES, LABELS).eval()"
        for how in ("no_norm", "target", "prediction", "all")
    ),
    "ConfusionMatrix(2, threshold=0.3)(SCORES[:, 0], LABELS % 2)",
    *(f"twice(ConfusionMatrixMetric(not SKIP, {rate!r}), A, B).eval()" for rate in RATES),
    *(f"twice(ConfusionMatrixMetric(SKIP, 'F1 score', True, {how!r}), A, B).eval()" for how in ("mean", "sum")),
    "ROC()(SCORES[:, 0].round(1), LABELS % 2), ROC(pos_label=0)(SCORES[:, 1], LABELS % 3)",
    "ROC(4)(SCORES[:4, :4], np.array([2, 0, 3, 1]))",
    "auc(np.sort(SCORES[0])[::-1], SCORES[1]), auc(SCORES[0], SCORES[1], True)",
    "CosineSimilarity()(SCORES[:3]), CosineSimilarity('dot', 'mean', False)(SCORES)",
    "twice(Perplexity(), SCORES, LABELS).eval(), Perplexity(int(LABELS[0]))(SCORES, LABELS)",
    "BleuScore()(*WORDS), BleuScore(2, True)(*WORDS)",
    *(
        f"HausdorffDistance({options})(*BLOBS, 1)"
        for options in ("", "'taxicab', 60.0", "'chessboard', None, True, False")
    ),
    "MeanSurfaceDistance()(*BLOBS, 1), RootMeanSquareDistance()(*BLOBS, 1) ** ROOT",
    *(f"{name}(True, 'taxicab')(*BLOBS, 1)" for name in ("MeanSurfaceDistance", "RootMeanSquareDistance")),
    "OcclusionSensitivity(0.5, 1, 5)(net, SCORES[None, :3, :4], np.array(5))",
    "OcclusionSensitivity(b_box=[1, 2, -1, 2])(net, SCORES[None, :3, :4], np.array(5))",
]


def twice(metric, *inputs):
    """Update with two batches of unequal size."""
    for part in (slice(1), slice(1, None)):
        metric.update(*(each[part] for each in inputs))
    return metric


def as_lists(value):
    return [as_lists(item) for item in value] if isinstance(value, list | tuple) else np.asarray(value).tolist()


def run(call, framework):
    net = framework.nn.SequentialCell(framework.nn.Flatten(), framework.nn.Softmax())
    # Against its documentation, MindSpore skips the channel for `skip_channel=False`, and omits a one-way root.
    mended = {"SKIP": False, "ROOT": 0.5} if framework.__name__ == "mindspore" else {"SKIP": True, "ROOT": 1}
    return as_lists(eval(call, {**vars(framework.train), "net": net, **mended, **globals()}))


if __name__ == "__main__":
    import mindspore

    lines = (f"{json.dumps(call)}: {json.dumps(run(call, mindspore))}" for call in CALLS)
    RECORDING.write_text("{\n" + ",\n".join(lines) + "\n}\n")
