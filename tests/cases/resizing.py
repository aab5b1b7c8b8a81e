"""Resizing, and sampling on grids and in boxes."""

from harness import Case, floats, given, ints

LINES, IMAGES, VOLUMES = floats(1, 2, 5), floats(1, 1, 3, 5), floats(1, 1, 2, 3, 3)
BOXES = given([[0.1, 0.3, 0.8, 0.9], [0.9, -0.3, 0.2, 1.25], [0.45, 0.55, 0.7, 0.85]])
COARSE = "a result that is always Float32 is too coarse for finite differences"
BAD = [
    "ops.interpolate(x)", "ops.interpolate(x, 2, 2.0)", "ops.interpolate(x, (2, 2, 2))",
    "ops.interpolate(x, 2, mode='linear')", "ops.interpolate(x, 2, align_corners=True)", "ops.interpolate(x, 0)",
    "ops.interpolate(x, 2, recompute_scale_factor=True)", "ops.ResizeBilinearV2(True, True)(x, (2, 2))",
    "ops.grid_sample(x, ops.ones((1, 2, 2, 3)))", "ops.grid_sample(x, ops.ones((1, 2, 2, 2)), 'bicubic')",
    "ops.crop_and_resize(x, ops.ones((1, 4)), Tensor([1], ms.int32), (2, 2))", "nn.CentralCrop(0.0)",
]  # fmt: skip

CASES = [
    *(
        Case(f"ops.interpolate(x, (6, 3), mode='{mode}'), nn.Upsample((2, 7), mode='{mode}')(x)", x=IMAGES)
        for mode in ("nearest", "nearest-exact", "bilinear", "bicubic", "area")
    ),
    Case(
        "ops.interpolate(x, (4, 3), None, 'bilinear', True), ops.upsample(x, (1, 7), None, 'bicubic', True)", x=IMAGES
    ),
    Case(
        "ops.interpolate(x, None, (1.5, 0.7), 'bilinear', None, True), ops.interpolate(x, None, 0.7, 'area')", x=IMAGES
    ),
    Case("ops.interpolate(x, 7), ops.interpolate(x, 3, mode='linear'), ops.ResizeLinear1D()(x, (8,))", x=LINES),
    Case("ops.interpolate(x, None, (1.0, 1.5, 1.7)), ops.UpsampleNearest3D()(x, (3, 2, 4), None)", x=VOLUMES),
    Case(
        "ops.interpolate(x, None, (1.0, 1.5, 0.7), 'trilinear'), ops.UpsampleTrilinear3D(True)(x, (3, 2, 4), None)",
        x=VOLUMES,
    ),
    Case(
        "ops.ResizeNearestNeighbor((5, 9), True)(x), ops.ResizeNearestNeighbor((6, 2))(x), "
        "ops.ResizeNearestNeighborV2(False, True)(x, (2, 6))",
        x=IMAGES,
    ),
    Case(
        "ops.ResizeNearestNeighbor((1, 82))(x), ops.ResizeNearestNeighbor((1, 46))(y)",
        x=ints(1, 1, 1, 2, high=99, dtype="int32"),
        y=ints(1, 1, 1, 14, high=99, dtype="int32"),
    ),
    Case(
        "ops.ResizeBilinearV2()(x, (4, 7)), ops.ResizeBilinearV2(True)(x, (1, 2)), ops.ResizeBilinearV2()(h, (3, 3))",
        x=IMAGES,
        h=floats(1, 1, 2, 2, dtype="float16"),
    ),
    Case(
        "ops.ResizeBicubic()(x, s), ops.ResizeArea()(y, s), ops.ResizeArea(True)(y, s)",
        x=IMAGES,
        y=floats(1, 5, 3, 1),
        s=given([3, 4], "int32"),
        eager="the size is a Tensor",
        no_grad=COARSE,
    ),
    *(
        Case(
            f"ops.ScaleAndTranslate('{kind}')(x, n, s, t)",
            x=floats(1, 4, 5, 1),
            n=given([3, 4], "int32"),
            s=given([0.7, 1.3]),
            t=given([0.2, -0.4]),
            eager="the size is a Tensor",
            no_grad=COARSE,
        )
        for kind in ("lanczos3", "keyscubic")
    ),
    *(
        Case(
            f"ops.grid_sample(x, g, 'bilinear', '{mode}'), ops.GridSampler2D('bilinear', '{mode}', True)(x, g), "
            f"ops.grid_sample(x, g, 'nearest', '{mode}')",
            x=floats(2, 2, 3, 4),
            g=floats(2, 2, 3, 2, low=-1.6, high=1.6),
        )
        for mode in ("zeros", "border", "reflection")
    ),
    Case(
        "ops.grid_sample(x, g, 'nearest')",
        x=floats(1, 1, 1, 4),
        g=given([[[[-0.5, 0], [0, 0], [0.5, 0]]]]),
        no_grad="they round ties differently",
    ),
    Case(
        "ops.grid_sample(x, g), ops.GridSampler3D('nearest', 'border', True)(x, g)",
        x=VOLUMES,
        g=floats(1, 1, 2, 3, 3, low=-1.2, high=1.2),
    ),
    Case(
        "ops.affine_grid(t, (2, 1, 2, 3)), ops.AffineGrid(True)(t, (2, 1, 1, 3)), ops.affine_grid(u, (1, 1, 2, 2, 3))",
        t=floats(2, 2, 3),
        u=floats(1, 3, 4),
    ),
    *(
        Case(
            f"ops.crop_and_resize(x, b, i, (2, 3), '{method}', 0.5), ops.CropAndResize('{method}')(x, b, i, (1, 2))",
            x=floats(2, 4, 5, 1),
            b=BOXES,
            i=given([1, 0, 1], "int32"),
            numeric_grad="" if method == "bilinear" else "they are those of bilinear",
        )
        for method in ("bilinear", "nearest", "bilinear_v2")
    ),
    Case(
        "ops.crop_and_resize(x, b, i, (4, 3))",
        x=ints(1, 3, 6, 1, low=0, dtype="uint8"),
        b=given([[0, 0, 1, 1]]),
        i=given([0], "int32"),
        no_grad="the box lies on the edge",
    ),
    Case(
        "[f(x, scale_factor=(1.0, 1.0, 0.58), recompute_scale_factor=again) for again in (None, True) "
        "for f in (ops.interpolate, mint.nn.functional.interpolate)]",
        x=floats(1, 1, 1, 1, 50),
    ),
    Case("nn.CentralCrop(0.5)(x), nn.CentralCrop(1.0)(x[0])", x=floats(1, 1, 5, 4)),
    *(Case(code, x=IMAGES, raises=True) for code in BAD),
]
