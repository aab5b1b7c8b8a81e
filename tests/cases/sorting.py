"""Sorting, searching and sets."""

import numpy as np
from harness import Case, floats, given, ints

TIES = given([[3, 1, 3, 2], [0, 0, 5, -1]])
REPEATS = given([[7, 7, 2], [7, 7, 2], [5, 2, 2]], "int32")
SHAPE = "the shape depends on the values"

CASES = [
    Case("ops.sort(x), ops.Sort(0, True)(x), x.sort(dim=1, descending=True), ops.msort(x), x.argsort()", x=TIES),
    Case("ops.sort(x, 0, True), ops.argsort(x), ops.topk(x, 2)", x=ints(4, 3, dtype="int32")),
    Case("ops.sort(x), ops.TopK()(x, 2)", x=floats(5, dtype="float16")),
    Case("ops.sort(x, 2)", x=TIES, raises=True),
    Case(
        "ops.topk(x, 2), ops.topk(x, 1, 0, False), ops.TopK()(x, 3), x.topk(2, largest=False), x.top_k(1)",
        x=floats(2, 4),
    ),
    Case("ops.topk(x, 5)", x=TIES, raises=True),
    Case(
        "mint.topk(x, 2, largest=False)", x=given([3, 0, 255], "uint8"), expect=lambda x: (x[[1, 0]], np.int64([1, 0]))
    ),
    Case(
        "mint.sort(x), mint.argsort(x, 0, True), mint.kthvalue(x, 2)",
        x=floats(2, 3),
        expect=lambda x: ((np.sort(x), x.argsort()), (-x).argsort(0), (np.sort(x)[:, 1], x.argsort()[:, 1])),
    ),
    Case("ops.intopk(x, y, 1), ops.InTopK(2)(x, y + 1)", x=TIES, y=given([2, 3], "int32")),
    Case(
        "ops.searchsorted(s, v), ops.searchsorted(s[0], v[0], right=True), ops.UpperBound()(s, v)",
        s=given([[1, 2, 2], [0, 4, 9]]),
        v=given([[2, 5], [0, 4]]),
    ),
    Case(
        "ops.SearchSorted()(s, v, s.argsort()), ops.bucketize(v, [1.0, 2.0], right=True)",
        expect=lambda s, v: (np.searchsorted(s, v, sorter=s.argsort()), np.int32([2, 0, 2])),
        s=given([3, 1, 2]),
        v=given([2, 0, 5]),
    ),
    Case(
        "mnp.searchsorted([1, 2, 2], x, 'right'), mnp.digitize(x, [3, 1]), mnp.isin(x, [0, 3]), mnp.in1d(x, 1, True)",
        x=TIES,
    ),
    Case("ops.unique(x), ops.Unique()(x[2].astype(ms.int64)), mnp.unique(x, True)", x=REPEATS, eager=SHAPE),
    Case("ops.unique(x)", x=given([1, np.nan, 1, np.nan]), eager=SHAPE, no_grad="NaN has no gradient"),
    Case("ops.unique(x)", x=floats(0), eager=SHAPE, no_grad="the input is empty", expect=lambda x: (x, np.int32([]))),
    Case("ops.unique_with_pad(x, -1)", x=given([5, 2, 5, 1], "int32")),
    Case(
        "ops.unique_consecutive(x, True, True), x.unique_consecutive(False, True, 0), ops.UniqueConsecutive()(x)",
        x=REPEATS,
        eager=SHAPE,
    ),
    Case(
        "mint.unique(x, True, True, True), x.unique(return_inverse=True, dim=-1)",
        x=REPEATS,
        eager=SHAPE,
        expect=lambda x: (np.unique(x, False, True, True), np.unique(x, return_inverse=True, axis=-1)),
    ),
    Case(
        "mnp.intersect1d(x, y, return_indices=True), mnp.setdiff1d(x, y), mnp.setdiff1d(y, x, True)",
        x=REPEATS,
        y=given([9, 7, 8, 2], "int32"),
        eager=SHAPE,
    ),
]
