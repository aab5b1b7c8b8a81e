"""Indexing, item assignment and views."""

from harness import SHARING, Case, bools, floats, given, ints

X = floats(3, 4, 2)
MASKED = "a mask gives a shape that depends on values"
INDICES = [
    "1", "-1", "1, 2", "1, 2, 0", ":, 1", "1:", "::2", "::-1", "..., 0", "None", ":, None, 1:3", "1, ..., None",
    "1:100", "[2, 0]", "[0, 1], [1, 3]", ":, [1, -1]", "[[0], [2]], :, [0, 1]", "0, [1, 2]",
    "[[0, 1], [1, 2]]", "[[2, 0]]", "[slice(None), slice(1), None]", "([[0, 1], [1, 2]],)",
]  # fmt: skip
ALIASES = ["x[0]", "x[1:, ::2]", "x.reshape(4, 6)", "x.T", "x.astype(x.dtype)", "Tensor(x)", "x[1][2:]", "x.copy()"]
WRITES = "MindSpore has no gradients for writes through a view"


def assigned(x, index, value):
    x = x.copy()
    x[index] = value
    return x


CASES = [
    *(Case(f"x[{index}]", x=X) for index in INDICES),
    Case("x[[i, i]], x[[i[0], 1]]", x=X, i=given([2, 0], "int32")),
    *(
        Case(f"y = x * 1; y[{index}] = v; y", x=X, v=floats(), numeric_grad=WRITES)
        for index in INDICES
        if index != "::-1"
    ),
    Case(
        "y = x * 1; y[::-2] = v; y", x=X, v=floats(2, 4, 2), expect=lambda x, v: assigned(x, slice(None, None, -2), v)
    ),
    Case("x[2:1], x[:, 5:]", x=X, no_grad="the results are empty"),
    Case("x[3:0:-2]", x=X, expect=lambda x: x[3:0:-2]),  # MindSpore reads outside the Tensor
    Case("x[True]", x=X),
    Case("x[i], x[:, i], x[i, i]", x=X, i=ints(2, 2, low=-3, high=3), numeric_grad="MindSpore skips negative indices"),
    Case("x[i]", x=X, i=given(2, "int32")),
    Case("x[m], x[m[:, 0]]", x=X, m=bools(3, 4), eager=MASKED),
    Case("y = x * 1; y[y > 0] = 0; y", x=X),
    Case(
        "y = x * 1; y[m] = v; y",
        x=floats(4),
        m=given([1, 0, 1, 0], "bool"),
        v=floats(2),
        eager=MASKED,
        numeric_grad=WRITES,
    ),
    Case("y = x * 1; y[i] = v; y", x=X, i=given([2, 0], "int64"), v=floats(2, 4, 2)),
    Case("y = x * 1; y[1] += 1; y[0, 1] = [5, 6]; y", x=X, numeric_grad=WRITES),
    Case("y = x * 1; y[0] = 2.7; y[1] = 2**40; y", x=ints(3)),
    Case("y = x * 1; y[0] = 0.1; y", x=floats(3, dtype="float64"), numeric_grad=WRITES),
    Case("y = x * 1; y[0][1] = 5; y", x=X, numeric_grad=WRITES),
    *(Case(f"x = x * 1; y = {alias}; y[0] = 7; x, y", x=X, **SHARING) for alias in ALIASES),
    *(Case(f"x = x * 1; y = {alias}; x[:2] = 7; y", x=X, **SHARING) for alias in ALIASES),
    *(Case(f"x[{index}]", x=X, raises=True) for index in ["3", "0, -5", "0, 0, 0, 0", "1.5", "[0, 3]", "Tensor([3])"]),
    Case("x[3] = 1; x", x=X, raises=True),
    Case("x[Tensor([3])] = 1; x", x=X, raises=True),
    Case("x[0] = ops.ones(3); x", x=X, raises=True),
]
