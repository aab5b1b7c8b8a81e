"""Losses in every spelling."""

import numpy as np
from harness import Case, floats, given, ints
from scipy import special

X, LABELS, SHARES = floats(4, 3), ints(4, low=0, high=3, dtype="int32"), floats(4, 3, low=0.05, high=0.95)
SIGNS, WEIGHTS = given([1, -1, -1, 1]), "Tensor([1, 2, 0.5])"
EACH = "for r in ('mean', 'sum', 'none')"
SCORES, TARGETS = floats(5, 2, 3), given([[1, 1, 2], [2, 0, 0]], "int32")
STEPS, SIZES = given([5, 3], "int32"), given([3, 1], "int32")
SPARSE = "Tensor([[0, 0], [0, 1], [0, 2], [1, 0]]), Tensor([0, 0, 1, 1], ms.int32)"


def triplet(a, p, n):
    near, far, swapped = (np.abs(x - y + 0.1).sum(1) for x, y in [(a, p), (a, n), (p, n)])
    return [np.maximum(near - d + 2, 0) for d in (far, np.minimum(far, swapped), far)]


def multilabel_margin(x):
    """The first example has the classes 2 and 0, and the second the class 1."""
    pairs = [[(2, 1), (0, 1)], [(1, 0), (1, 2)]]
    losses = np.float32([sum(max(0, 1 - row[j] + row[i]) for j, i in p) / 3 for row, p in zip(x, pairs, strict=True)])
    return losses.mean(), (losses, np.int32([[1, 0, 1], [0, 1, 0]]))


def cosine_loss(x, y):
    cosine = (x * y).sum(1) / np.linalg.norm(x, axis=1) / np.linalg.norm(y, axis=1)
    return np.where([1, 0, 0, 1], 1 - cosine, np.maximum(cosine + 0.5, 0))


CASES = [
    Case(
        f"[loss(r)(x, y) {EACH} for loss in (nn.MSELoss, nn.L1Loss, nn.MAELoss)], nn.RMSELoss()(x, y)",
        x=X,
        y=floats(4, 1),
    ),
    Case(
        "nn.MSELoss()(x, y), ops.mse_loss(x, y), ops.l1_loss(x, y)", x=ints(4, dtype="int32"), y=ints(4, dtype="int32")
    ),
    Case(
        "ops.mse_loss(x, y), ops.L2Loss()(x), ops.smooth_l1_loss(x, y)",
        x=floats(3, dtype="float16"),
        y=floats(3, dtype="float16"),
    ),
    *(
        Case(bad, x=X, raises=True)
        for bad in [
            "nn.MSELoss('x')",
            "ops.mse_loss(x, 1.0)",
            "ops.smooth_l1_loss(x, x[0])",
            "ops.huber_loss(x, x, delta=0)",
            "ops.binary_cross_entropy(x, x)",
            "nn.CosineEmbeddingLoss(2.0)",
            "ops.kl_div(x, x, 'x')",
            "nn.FocalLoss()(x, x[:, :2])",
            "ops.binary_cross_entropy_with_logits(x, x[0])",
        ]
    ),
    Case(f"[nn.LossBase(r).get_loss(x, 0.5) {EACH}]", x=X),
    Case(f"[(nn.SmoothL1Loss(0.7, r)(x, y), nn.HuberLoss(r, 0.7)(x, y)) {EACH}]", x=X, y=X),
    Case(
        "ops.SmoothL1Loss()(x, y), mint.nn.SmoothL1Loss(beta=2.0)(x, y), mint.nn.functional.smooth_l1_loss(x, y)",
        x=X,
        y=X,
    ),
    Case(
        f"[nn.BCELoss(ops.stop_gradient(p) + 1, r)(p, y) {EACH}], ops.BinaryCrossEntropy()(p, y, None), "
        "mint.nn.BCELoss()(p, y)",
        p=SHARES,
        y=SHARES,
    ),
    *(
        Case(f"ops.binary_cross_entropy(p, Tensor({y}), None, 'none')", p=given([0, 1]))
        for y in ([0.0, 1.0], [1.0, 0.0])
    ),
    Case(f"[nn.BCEWithLogitsLoss(r, {WEIGHTS}, 1 + {WEIGHTS})(x, ops.stop_gradient(y)) {EACH}]", x=X, y=SHARES),
    Case(
        f"ops.BCEWithLogitsLoss()(x, y), mint.nn.BCEWithLogitsLoss(None, 'none', {WEIGHTS})(x, ops.stop_gradient(y))",
        x=given([-60, 0, 60]),
        y=given([1, 0.3, 1]),
    ),
    Case("ops.SigmoidCrossEntropyWithLogits()(x, y)", x=X, y=SHARES),
    Case(f"nn.MultiLabelSoftMarginLoss({WEIGHTS}, 'none')(x, y), ops.multilabel_soft_margin_loss(x, y)", x=X, y=SHARES),
    Case(
        "nn.SoftMarginLoss('none')(x, y), ops.SoftMarginLoss('none')(x, y)",
        x=X,
        y=X,
        expect=lambda x, y: [np.log1p(np.exp(-x * y))] * 2,
    ),
    Case(
        f"[nn.KLDivLoss(r)(x, y) {EACH}], ops.KLDivLoss('batchmean')(x, y)",
        x=floats(2, 2),
        y=given([[0, 1], [0.3, 0.7]]),
    ),
    Case(
        "mint.nn.KLDivLoss('batchmean', True)(x, y), mint.nn.functional.kl_div(x, y[0]), mint.nn.MSELoss('sum')(x, y)",
        x=X,
        y=SHARES,
        expect=lambda x, y: (
            (np.exp(y) * (y - x)).sum() / 4,
            (y[0] * (np.log(y[0]) - x)).mean(),
            np.square(x - y).sum(),
        ),
    ),
    Case(
        "nn.PoissonNLLLoss()(x, y), nn.PoissonNLLLoss(False, True, 0.1, 'none')(x, y)",
        x=SHARES,
        y=floats(4, 3, low=0, high=3),
    ),
    Case(
        "nn.GaussianNLLLoss(full=True, eps=0.3, reduction='none')(x, y, v), ops.gaussian_nll_loss(x, y, v[:, 0])",
        x=X,
        y=X,
        v=SHARES,
    ),
    Case("nn.DiceLoss(0.1)(x, y), nn.MultiClassDiceLoss()(x, y)", x=X, y=SHARES),
    Case("nn.MultiClassDiceLoss(w, 1, 'sigmoid')(x, y)", x=floats(2, 3, 2), y=floats(2, 3, 2), w=floats(3, 2)),
    Case(f"[nn.SoftmaxCrossEntropyWithLogits(True, r)(x, y) {EACH}]", x=X, y=LABELS),
    Case("nn.SoftmaxCrossEntropyWithLogits()(x, y)", x=X, y=SHARES),
    Case("nn.SoftmaxCrossEntropyWithLogits(True, 'mean')(x, y + 3)", x=X, y=LABELS, raises=True),
    Case(
        "ops.SoftmaxCrossEntropyWithLogits()(x, p), "
        "[ops.SparseSoftmaxCrossEntropyWithLogits(g)(x, y) for g in (False, True)]",
        x=X,
        p=SHARES,
        y=LABELS,
        no_grad="the results include gradients",
    ),
    Case(f"[nn.CrossEntropyLoss({WEIGHTS}, 1, r, 0.1)(x, y) {EACH}]", x=X, y=LABELS),
    Case(
        "ops.cross_entropy(x, y), ops.nll_loss(x, y, reduction='none')",
        x=floats(2, 3, 2),
        y=ints(2, 2, low=0, high=3, dtype="int32"),
    ),
    Case("ops.cross_entropy(x, y[:, None]), ops.cross_entropy(x[0], y[0])", x=X, y=LABELS),
    Case(f"ops.cross_entropy(x, ops.softmax(y), {WEIGHTS}, label_smoothing=0.2)", x=X, y=X),
    Case(
        f"[(nn.NLLLoss({WEIGHTS}, 1, r)(x, y), ops.NLLLoss(r)(x, y, {WEIGHTS})) {EACH}], mint.nn.NLLLoss()(x, y)",
        x=X,
        y=LABELS,
    ),
    Case(
        "mint.nn.CrossEntropyLoss()(ops.zeros((70000, 2), ms.float16), ops.zeros(70000, ms.int64))",
        expect=lambda: np.float16(np.log(2)),
    ),
    Case(
        f"nn.FocalLoss({WEIGHTS}, 1.5, 'none')(x, y), nn.FocalLoss()(x[..., 0], y[..., 0])",
        x=floats(2, 3, 2),
        y=ints(2, 1, 2, low=0, high=3, dtype="int32"),
    ),
    Case(f"nn.FocalLoss({WEIGHTS}, reduction='none')(x, y)", x=X, y=ints(4, 3, low=0, high=2, dtype="int32")),
    Case(
        "nn.SampledSoftmaxLoss(2, 4, 2, (Tensor([3, 0]), Tensor([[0.5, 0.2]]), Tensor([0.3, 0.4])))(w, b, y, x)",
        w=X,
        b=floats(4),
        y=given([[1, 2], [0, 1]], "int64"),
        x=floats(2, 3),
    ),
    Case(  # only the classes that are no label are left to draw
        "nn.SampledSoftmaxLoss(3, 4, seed=1)(w, b, Tensor([2]), x)",
        w=X,
        b=floats(4),
        x=floats(1, 3),
        expect=lambda w, b, x: np.log(np.exp(x @ w.T + b).sum(1)) - (x @ w.T + b)[:, 2],
    ),
    Case(f"[nn.MarginRankingLoss(0.5, r)(x, y, t) {EACH}]", x=floats(4), y=floats(4), t=SIGNS),
    Case(f"[nn.HingeEmbeddingLoss(0.5, r)(x, t) {EACH}]", x=floats(3, 4), t=SIGNS),
    Case("nn.CosineEmbeddingLoss(-0.5, 'none')(x, y, t), ops.cosine_embedding_loss(x, y, t)", x=X, y=X, t=SIGNS),
    Case("mint.nn.CosineEmbeddingLoss(-0.5, 'none')(x, y, Tensor([1, -1, -1, 1]))", x=X, y=X, expect=cosine_loss),
    Case(
        f"nn.MultiMarginLoss(2, 0.5, 'none', {WEIGHTS})(x, y), ops.multi_margin_loss(x, y), "
        "ops.MultiMarginLoss()(x, y)",
        x=X,
        y=ints(4, low=0, high=3),
    ),
    Case(
        "y = Tensor([[2, 0, -1], [1, -1, 2]], ms.int32)\n"
        "nn.MultilabelMarginLoss()(x, y), ops.MultilabelMarginLoss('none')(x, y)",
        x=floats(2, 3),
        expect=multilabel_margin,
    ),
    Case(
        "ops.triplet_margin_loss(a, p, n, 2.0, 1, 0.1, False, 'none'), "
        "nn.TripletMarginLoss(1, True, 0.1, 'none', 2.0)(a, p, n),"
        "ops.TripletMarginLoss(1, False, 0.1, 'none')(a, p, n, Tensor(2.0))",
        a=X,
        p=X,
        n=X,
        expect=triplet,
    ),
    Case(
        "nn.TripletMarginWithDistanceLoss(None, True, 'none')(a, p, n), "
        "nn.TripletMarginWithDistanceLoss(ops.mul)(a, p, n)",
        a=X,
        p=X,
        n=X,
    ),
    Case(f"[nn.CTCLoss(0, r)(ops.log_softmax(x), y, t, s) {EACH}]", x=SCORES, y=TARGETS, t=STEPS, s=SIZES),
    Case(
        "ops.ctc_loss(ops.log_softmax(x), y, t, s, reduction='none')[1]",
        x=SCORES,
        y=TARGETS,
        t=STEPS,
        s=SIZES,
        no_grad="not differentiable in MindSpore",
    ),
    Case(
        "ops.CTCLossV2(0, 'none', True)(x, y, (3, 3), (3, 1))[0][:1]",
        x=floats(5, 2, 3, high=0),
        y=TARGETS,
        expect=lambda x, y: np.float32([0]),
    ),
    Case("ops.CTCLossV2()(x, y, (5, 3), (3, 1))[0]", x=floats(5, 2, 3, high=0), y=TARGETS),
    Case(
        "ops.CTCLossV2(1)(x, Tensor([[0, 0], [2, 2]]), (2, 5), (2, 0))[0]",
        x=floats(5, 2, 3, high=0),
        no_grad="one loss is infinite",
    ),
    Case("ops.ctc_loss(x, y, t + 1, s)", x=SCORES, y=TARGETS, t=STEPS, s=SIZES, raises=True),
    *(
        Case(f"ops.CTCLoss({flags})(x, {SPARSE}, t)[0]", x=SCORES, t=given([5, 5], "int32"))
        for flags in ["", "True", "False, False"]
    ),
    Case(f"ops.CTCLoss()(x, {SPARSE}, t)[1]", x=SCORES, t=given([5, 5], "int32"), no_grad="the result is a gradient"),
    Case(
        "ops.CTCLoss(False, True, True)(x, Tensor([[0, 0], [1, 0], [1, 1], [1, 2]]), y, t)[0], "
        "ops.CTCLoss()(x[:, :0], Tensor([[0, 0]])[:0], y[:0], t[:0])[0]",
        x=floats(3, 2, 3, dtype="float16"),
        y=given([0, 1, 0, 1], "int32"),
        t=given([2, 3], "int32"),
        eager="the cases above compile it",
        no_grad="the cases above compare them",
    ),
    Case(  # The first sequence has more labels than steps, and the second none, so that it is all blanks.
        "ops.CTCLoss(False, True, True)(x, Tensor([[0, 0], [0, 1]]), Tensor([1, 0]), Tensor([1, 3]))[0]",
        x=floats(3, 2, 3),
        eager="the cases above compile it",
        no_grad="the cases above compare them",
        expect=lambda x: np.float32([0, -special.log_softmax(x, 2)[:, 1, 2].sum()]),
    ),
    Case(
        "ops.ctc_greedy_decoder(x, t), ops.CTCGreedyDecoder(False)(x, t)",
        x=SCORES,
        t=STEPS,
        eager="data-dependent shapes",
        no_grad="decodes",
    ),
]
