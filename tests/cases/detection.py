"""Boxes, regions of interest and non-maximum suppression."""

import numpy as np
from harness import Case, floats, given

CORNERS = [[0, 0, 4, 3], [1, 0.5, 4.5, 3], [6, 6, 9, 8], [3, 0, 7, 3], [5.5, 6, 9, 9]]
SCORES = [0.6, 0.9, 0.3, 0.5, 0.7]
ANCHORS, TRUTHS = given(CORNERS), given(CORNERS[::-1])
FEATURES = floats(2, 2, 5, 6)
ROIS = given([[1, 0.5, 1, 9, 7], [0, 3, 3, 3.4, 3.2], [0, -5, -4, 14, 6]])
CODINGS = "(0.1, 0.0, 0.2, 0.0), (0.1, 0.1, 0.9, 0.9)"
MOST_USED = [
    "ops.IOU('iof')(a, b)",
    f"ops.BoundingBoxEncode({CODINGS})(a, b[: len(a)])",
    f"ops.BoundingBoxDecode((20, 30), {CODINGS}, 0.5)(a, b[: len(a)] - a)",
    "ops.ROIAlign(2, 3, 0.5, 1)(x, r[: len(a)])",
    "ops.IOU()(b, a), ops.CheckValid()(a, b[0, 1:]), ops.NMSWithMask(0.3)(ops.cat((a, a[:, :1]), 1))",
]
BELOW = "the cases below do that"
LIMITS = {"n": given(2, "int32"), "t": given(0.3), "s": given(0.4)}


def boxes(dtype):
    """The inputs of `MOST_USED`."""
    regions = given([[1, 0.5, 1, 9, 7], [0, 3, 3, 3.5, 3.25]], dtype)
    corners = {"a": given(CORNERS, dtype), "b": given(CORNERS[::-1], dtype)}
    return corners | {"x": floats(2, 2, 5, 6, dtype=dtype), "r": regions}


CASES = [
    *(
        Case(", ".join(MOST_USED), **inputs, eager=BELOW, no_grad=BELOW)
        for inputs in (boxes("float16"), boxes("float32") | {"a": floats(0, 4)})
    ),
    *(Case(code, **boxes("int32"), raises=True) for code in MOST_USED[:4]),
    Case("ops.iou(a, b), ops.IOU('iof')(a, b)", a=ANCHORS, b=given([[1, 1, 5, 7], [20, 20, 21, 21]])),
    Case(
        "ops.iou(a, a)",
        a=given([[0, 0, 600, 500], [100, 100, 700, 400]], "float16"),
        expect=lambda a: np.float16([[1, 0.4553], [0.4553, 1]]),
        no_grad="it has none",
    ),
    Case(
        "ops.bounding_box_encode(a, b), ops.BoundingBoxEncode((0.1, 0.0, 0.2, 0.0), (0.1, 0.1, 0.2, 0.2))(a, b)",
        a=ANCHORS,
        b=TRUTHS,
    ),
    Case(
        "ops.bounding_box_decode(a, d, (9, 12)), "
        "ops.BoundingBoxDecode((20, 30), (0.1, 0.0, 0.2, 0.0), (0.1, 0.1, 0.9, 0.9), 0.5)(a, d)",
        a=ANCHORS,
        d=floats(5, 4),
    ),
    Case("ops.check_valid(a, m), ops.CheckValid()(a - 0.5, m)", a=ANCHORS, m=given([4.5, 5, 2])),
    Case(
        "ops.NMSWithMask(0.5)(x), ops.NMSWithMask(0.1)(x)",
        x=given([[*box, score] for box, score in zip(CORNERS, SCORES, strict=True)]),
    ),
    Case("ops.NMSWithMask(0.5)(x)", x=given([[0, 0, 2, 2, 0.1], [0, 0, 2, 1, 0.5]], "float16")),
    Case("ops.ROIAlign(2, 3, 0.5)(x, r)", x=FEATURES, r=ROIS),
    Case(
        "ops.ROIAlign(2, 2, 0.5, 1, 0)(x, r.astype(x.dtype))",
        x=FEATURES,
        r=given([[1, 1, 1, 9, 7], [0, 3, 3, 3, 4]], "int32"),
        numeric_grad="they ignore roi_end_mode",
    ),
    Case(
        "ops.ROIAlign(2, 1, 1.0, 0)(x, r)",
        x=FEATURES,
        r=given([[1, 0, 0, 4, 4], [0, 1, 1, 2.5, 3]]),
        eager="the samples follow the regions",
        no_grad="they use other samples than the result",
    ),
    Case(
        "ops.NonMaxSuppressionWithOverlaps()(o, x, n, t, s)",
        o=floats(5, 5, low=0, high=0.5),
        x=given(SCORES),
        **LIMITS,
        eager="the count varies",
    ),
    Case(
        "ops.CombinedNonMaxSuppression(False, False)(b, x, n, m, t, s), "
        "ops.CombinedNonMaxSuppression(True)(b / 8, x, n, m, t, s)",
        b=given([[[box] for box in CORNERS]]),
        x=floats(1, 5, 2, low=0, high=1),
        m=given(6, "int32"),
        **LIMITS,
        eager="the sizes are Tensors",
    ),
    Case(
        "ops.CombinedNonMaxSuppression(False, False)(b, x, 2, 3, 0.3, 0.4)[:2]",
        b=given([[[box] for box in CORNERS]]),
        x=given([[[score] for score in SCORES]]),
        expect=lambda b, x: [np.pad(y[:, [1, 4], 0], [(0, 0), (0, 1), (0, 0)][: y.ndim - 1]) for y in (b, x)],
    ),
    *(
        Case(code, a=ANCHORS, raises=True)
        for code in [
            "ops.iou(a, a[:, :3])",
            "ops.IOU('giou')",
            "ops.NMSWithMask()(a)",
            "ops.ROIAlign(2, 2, 1.0, 2, 2)",
            "ops.bounding_box_encode(a, a[:2])",
            "ops.BoundingBoxEncode((0.0, 0.0))",
        ]
    ),
]
