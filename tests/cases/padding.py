"""Padding."""

from harness import Case, bools, floats, given, ints

LINES, IMAGES, VOLUMES = floats(1, 2, 4), floats(1, 1, 3, 4), floats(1, 1, 2, 2, 3)
BAD = [
    "ops.pad(x, (1,))", "ops.pad(x, (1.0, 1))", "ops.pad(x, (1, 1), 'reflect', 1)",
    "ops.pad(x, (4, 0, 0, 0), 'reflect')", "ops.pad(x, (1, 1), 'mirror')", "ops.pad(x, (-3, -3))",
    "ops.Pad(((1, 1),))(x)", "ops.Pad(((0, 0),) * 3 + ((-1, 0),))(x)", "nn.Pad(((1, 1),), 'EDGE')",
    "nn.ConstantPad1d((1, 1, 1, 1), 0)", "nn.ConstantPad2d(1, 'a')", "mnp.pad(x, 1, 'mirror')",
]  # fmt: skip

CASES = [
    Case(
        "ops.pad(x, (1, 2)), ops.pad(x, [2, -1, -1, 1], value=1.5), ops.pad(x, ()), "
        "ops.pad(x, (0, 0, 0, 0, 0, 0, 1, 0))",
        x=IMAGES,
    ),
    *(
        Case(f"ops.pad(x, (1, 2, 2, 0), '{mode}'), ops.pad(v, (3, 1), '{mode}')", x=IMAGES, v=LINES)
        for mode in ("reflect", "replicate", "circular")
    ),
    Case(
        "ops.pad(x, (-2, 3), 'reflect'), ops.pad(x, (2, -1), 'replicate'), ops.pad(x, (-1, 2), 'circular')",
        x=LINES,
        numeric_grad="they mishandle cropping",
    ),
    Case(
        "ops.pad(i, (1, 0), value=2**40), ops.pad(b, (0, 1), value=1), ops.pad(h, (1, 1), value=0.1)",
        i=ints(2),
        b=bools(2),
        h=floats(2, dtype="float16"),
    ),
    Case("ops.PadV3('constant', False)(x, (1, 0, 0, 2), Tensor(9.0)), ops.PadV3('edge')(x, (1, 0, 0, 2))", x=IMAGES),
    Case(
        "ops.Pad(((1, 0), (0, 2)))(x), nn.Pad(((0, 1), (1, 1)))(x), ops.padding(x[:, :1], 3), ops.Padding(2)(x[:, :1])",
        x=floats(2, 3),
    ),
    Case("nn.Pad(((1, 1), (2, 0)), 'REFLECT')(x), nn.Pad(((2, 1), (0, 3)), 'SYMMETRIC')(x)", x=floats(2, 3)),
    Case(
        "ops.MirrorPad()(x, p), ops.mirror_pad(x, p, 'SYMMETRIC')",
        x=floats(2, 3),
        p=given([[1, 0], [2, 1]], "int32"),
        eager="the sizes are a Tensor",
    ),
    Case(
        "nn.ConstantPad1d((1, -1), 0.5)(x), nn.ConstantPad2d(1, 2)(x), nn.ConstantPad3d((1, 0, 0, 1), -1)(x), "
        "nn.ZeroPad2d((-1, 1, 0, 1))(x)",
        x=LINES,
    ),
    Case(
        "nn.ReflectionPad1d((3, 1))(v), nn.ReflectionPad2d((1, 2, 0, 1))(x), nn.ReflectionPad3d(1)(w[0])",
        v=LINES,
        x=IMAGES,
        w=VOLUMES,
    ),
    Case(
        "nn.ReplicationPad1d(2)(v), nn.ReplicationPad2d((1, 2, 0, 1))(x), nn.ReplicationPad3d((1, 0, 0, 1, 1, 0))(w)",
        v=LINES,
        x=IMAGES,
        w=VOLUMES,
    ),
    Case(
        "mnp.pad(x, 1), mnp.pad(x, ((1, 0), (0, 2)), constant_values=((1, 2), (3, 4))), mnp.pad(x, (2, 1), 'edge')",
        x=floats(2, 3),
    ),
    Case(
        "mnp.pad(x, 4, 'wrap'), mnp.pad(x, 4, 'symmetric'), mnp.pad(x, (1, 2), 'reflect', reflect_type='odd')",
        numeric_grad="they do not match the result",
        x=floats(3),
    ),
    Case(
        "mnp.pad(x, 1, 'maximum'), mnp.pad(x, 1, 'mean', 2), mnp.pad(x, (2, 1), 'linear_ramp', end_values=(1, -2))",
        x=floats(2, 3),
    ),
    Case(
        "mnp.pad(x, 1, 'mean'), mnp.pad(x, 2, 'linear_ramp'), mnp.pad(x, 1, 'minimum'), mnp.pad([1, 2], 1)",
        x=given([1, 2], "int32"),
    ),
    *(Case(code, x=IMAGES, raises=True) for code in BAD),
]
