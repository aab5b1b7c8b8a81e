"""Moments, quantiles, histograms, norms and distances."""

import numpy as np
from harness import Case, floats, given, ints

X, M = floats(2, 3, 2), floats(2, 3)
GAPS = given([[1, np.nan, 3, 0], [4, -2, 7, 5]])
COUNTS = given([3, 1, 1, 0], "int32")
SHAPE = "the shape depends on the values"
STEPS = "counts have no gradient"

CASES = [
    Case("ops.SquareSumAll()(x, x[:1])", x=X, raises=True),
    Case("ops.SquareSumAll()(x, x.half())", x=X, raises=True),
    Case("ops.var(x), ops.std(x, (0, -1), 1, True), ops.var_mean(x, 1, 2), ops.ReduceStd((1,))(x)", x=X),
    Case("x.var(), x.std(0, 1), x.std(dim=1, correction=1), mnp.var(x, 1, keepdims=True), nn.Moments(1, True)(x)", x=M),
    Case(
        "x.var(dim=1), mint.std(x), mint.var_mean(x, 0, correction=0, keepdim=True)",
        x=M,
        expect=lambda x: (x.var(1, ddof=1), x.std(ddof=1), (x.var(0)[None], x.mean(0)[None])),
    ),
    Case("ops.std(x, 1), ops.norm(x)", x=floats(2, 3, dtype="float16")),
    Case("ops.var(x, 2)", x=M, raises=True),
    Case(
        "mnp.nanvar(x, 1, x.dtype, 1), mnp.nanstd(x, None, x.dtype), mnp.nanmean(x, 0, x.dtype)",
        x=GAPS,
        numeric_grad="they are all NaN",
    ),
    Case("mnp.average(x), mnp.average(x, 1, w, True)", x=M, w=floats(3, low=1)),
    Case("ops.median(x), x.median(0, True), ops.Median(axis=1)(x)", x=floats(3, 4)),
    Case("ops.nanmedian(x, 1)", x=GAPS, no_grad="NaN has no gradient"),
    Case(
        "mint.median(x), ops.median(x)[0]",
        x=GAPS,
        no_grad="NaN has no gradient",
        expect=lambda x: (x[0, 1], np.float32([np.nan, 4])),
    ),
    Case(
        "ops.quantile(x, 0.3), x.quantile(q, 1, True)",
        x=M,
        q=given([0.25, 0.9]),
        expect=lambda x, q: (np.quantile(x, 0.3), np.quantile(x, q, 1, keepdims=True)),
    ),
    Case(
        "ops.nanquantile(x, 0.4, 1)", x=GAPS, no_grad="NaN has no gradient", expect=lambda x: np.nanquantile(x, 0.4, 1)
    ),
    Case("ops.cov(x), x.cov(correction=2, fweights=f, aweights=a)", x=M, f=ints(3, low=1), a=floats(3, low=1)),
    Case("mnp.cov(x, x * x, False, True), mnp.corrcoef(x), mnp.cov(x[0])", x=floats(3, 4)),
    Case("ops.bincount(x), x.bincount(w, 6), mnp.bincount(x - 1, length=2)", x=COUNTS, w=floats(4), eager=SHAPE),
    Case("ops.Bincount()(x, Tensor(3, ms.int32), w)", x=COUNTS, w=floats(4), eager=SHAPE),
    Case("mint.bincount(x, minlength=5)", x=COUNTS, eager=SHAPE, expect=lambda x: np.bincount(x, minlength=5)),
    Case("ops.histc(x, 4), x.histc(3, -1, 1), ops.histc(x * 0, 3)", x=floats(9), no_grad=STEPS),
    Case(
        "ops.HistogramFixedWidth(2)(x, r)",
        x=given([-9, 0.5, 1, 9, 9]),
        r=given([0, 2]),
        expect=lambda x, r: np.int32([2, 3]),
    ),
    Case(
        "mnp.histogram(x, 3), mnp.histogram(x, [-1, 0, 2], weights=w, density=True)",
        x=floats(7),
        w=floats(7, low=1),
        no_grad=STEPS,
    ),
    Case(
        "mnp.histogram2d(x[0], x[1], (2, 3), [(-2, 2), (-1, 1)]), mnp.histogramdd(x.T, 2)",
        x=floats(2, 7),
        no_grad=STEPS,
    ),
    Case("ops.norm(x), ops.norm(x, 1, -1, True), x.norm(3, 1), ops.norm(x, -np.inf, 0), ops.norm(x, 0, 0)", x=X),
    Case("[ops.norm(x, order) for order in ('fro', 1, -1, np.inf)], mnp.norm(x, 1, (1, 0), True)", x=M),
    Case("ops.norm(x, 2), ops.matrix_norm(x, 'nuc', keepdims=True), ops.matrix_norm(x, -2)", x=M),
    Case(
        "ops.vector_norm(x, 1.5, (0, 2)), ops.dist(x, x[0], 3), nn.Norm(1, True)(x), ops.norm(x, dtype=ms.float64)", x=X
    ),
    Case("ops.norm(x, 1), ops.norm(x, np.inf)", x=given([0, -3, 3])),
    Case("ops.norm(x)", x=given([0, 0])),
    Case("ops.LpNorm(0)(x)", x=given([0, 0])),
    Case("ops.norm(x, 3)", x=M, raises=True),
    Case("ops.norm(x, 'fro')", x=floats(3), raises=True),
    Case(
        "mint.norm(x, 1), mint.norm(x, 'nuc'), mint.linalg.norm(x, 1), mint.nn.functional.normalize(x, 1.0, 0)",
        x=M,
        expect=lambda x: (abs(x).sum(), np.linalg.norm(x, "nuc"), np.linalg.norm(x, 1), x / abs(x).sum(0)),
    ),
    Case("ops.LpNorm([0, -1], 3, True)(x), ops.L2Normalize(-1)(x), ops.L2Loss()(x), ops.SquareSumAll()(x, x * 2)", x=X),
    Case(
        "ops.L2Normalize(1, 4.0)(x), ops.LpNorm(1, epsilon=1.0)(x)",
        x=given([[0.3, 0.4], [3, 4]]),
        numeric_grad="they ignore epsilon",
    ),
    Case("ops.renorm(x, 2, 1, 2.0), ops.Renorm(1, -1, 6.0)(x)", x=X, numeric_grad="they are wrong for clipped slices"),
    Case("ops.cosine_similarity(x, y, -1)", x=M, y=floats(1, 3)),
    Case("ops.cdist(x, x), ops.Cdist(1.0)(x, y), ops.pdist(x[0]), ops.Pdist(3.0)(x[1])", x=X, y=floats(2, 1, 2)),
    Case("ops.cdist(x, y)", x=M, y=floats(2, 2), raises=True),
]
