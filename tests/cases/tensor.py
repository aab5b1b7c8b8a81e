"""Making, printing and converting Tensors; their operators and promotion."""

import numpy as np
from harness import Case, bools, floats, given, ints

HOST = "it needs values on the host"
DATA = [
    "3",
    "1 / 3",
    "True",
    "1 + 2j",
    "[]",
    "[1, 2.5]",
    "[[1, -2], [30, 4]]",
    "[True, False]",
    "[1.5 + 2j, 3 - 1j]",
    "np.float64(1 / 3)",
    "np.array([1.5, -2])",
    "np.array([1.5, 2], np.float16)",
    "np.zeros((0, 3))",
    "[np.ones(2)] * 2",
    "[np.ones(2, 'i4')] * 2",
    "[np.float16(1)] * 2",
    "[np.nan, np.inf, -np.inf, 1.0]",
    "np.arange(30)",
    "np.arange(30) > 3",
    "np.arange(14.0)",
    "np.arange(2000)",
    "np.arange(64).reshape(8, 8)",
    "np.arange(14).reshape(7, 2, 1)",
    "[1.7], ms.int32",
    "[300], ms.uint8",
    "[Tensor(1.0), Tensor(2.0)]",
]
OPERATORS = ["+", "-", "*", "/", "//", "%", "<", "<=", ">", ">=", "==", "!="]
PAIRS = [
    ("int64", "float16"), ("float16", "float32"), ("uint8", "int8"), ("int32", "int64"), ("bool", "int8"),
    ("float32", "float64"), ("bfloat16", "float16"), ("float64", "complex64"),
]  # fmt: skip

CASES = [
    *(Case(f"t = Tensor({data}); repr(t), str(t)", eager=HOST) for data in DATA),
    Case(
        "repr(Tensor([1.5, 2], ms.bfloat16)), str(ms.float32), repr(ms.bool_), repr(ms.int), repr(ms.half)", eager=HOST
    ),
    Case("repr(Tensor(1e10))", eager=HOST),  # its str is NumPy's, which depends on NumPy's version
    Case("ms.pytype_to_dtype(float), ms.dtype_to_nptype(ms.int8) is np.int8, ms.float32 == np.float32", eager=HOST),
    *(Case(f"Tensor({data})", raises=True) for data in ["[[1], [2, 3]]", "'a'", "{}"]),
    Case("x.shape, x.ndim, x.size, x.dtype, x.itemsize, x.nbytes, len(x)", x=floats(2, 3)),
    Case("x.tolist(), x[0, 0].item(), int(x[0, 1]), float(x[1, 1]), bool(x[1, 0]), 2 in x", x=ints(2, 2), eager=HOST),
    Case("[10, 11, 12][x], x.asnumpy()", x=given(1, "int32"), eager=HOST),
    Case("list(x)", x=floats(3, 2)),
    Case("x == None, x != None, x == 'a'", x=floats(2)),
    *(Case(f"{use}(x)", x=ints(2), raises=True) for use in ("bool", "int", "float")),
    Case("len(x)", x=floats(), raises=True),
    *(
        Case(
            f"x {op} y, x {op} 2, 1.5 {op} y",
            x=floats(2, 3),
            y=floats(3, low=0.5),
            numeric_grad="of // and %" * (op in "//%"),
        )
        for op in OPERATORS
    ),
    *(
        Case(f"x {op} y, x {op} 2, x {op} 1.5", x=ints(2, 3, dtype="int32"), y=given([-3, 2, 4], "int32"))
        for op in OPERATORS
    ),
    *(Case("x + y", x=given([1, 0], a), y=given(1, b), no_grad="only dtypes matter") for a, b in PAIRS),
    Case("x + 1, x + 1.5, x + True, x * x", x=bools(4)),
    Case("x / x, x + 2**40, x * 0.5", x=ints(3, low=1)),
    Case("x + 300, x * 2", x=ints(3, low=0, high=200, dtype="uint8")),
    Case("x * 0.1, x + 1e-3", x=floats(3, dtype="float64"), expect=lambda x: (x * 0.1, x + 1e-3)),
    Case("x * 0.1, x + 2", x=floats(3, dtype="float16")),
    Case("x + [1, 2], x * np.float64(2)", x=floats(2)),
    Case("x**2, x**3, x**0.5, 2**x, x**x", x=floats(4, low=0.5)),
    Case("x**2, 2**abs(x), x**-1", x=given([2, -3, 1], "int64")),
    Case("-x, +x, abs(x)", x=given([-1.0, 0.0, 2.0])),
    Case("x & y, x | y, x ^ y", x=ints(4), y=ints(4)),
    Case("x & y, x | y, ~x", x=bools(4), y=bools(4)),
    Case("x @ y", x=floats(2, 3), y=floats(3, 4)),
    Case("y = x; x += 1.5; x, y", x=ints(2), eager="compiled, it writes to x"),
    Case("x + y", x=floats(2), y=floats(3), raises=True),
    Case("x + 'a'", x=floats(2), raises=True),
    Case("x.astype(ms.int32), x.astype('float16'), x.astype(np.float64), x.astype(ms.bool_)", x=floats(4)),
    Case("x.astype('foo')", x=floats(2), raises=True),
    Case("x.astype(ms.bfloat16).astype(ms.float32)", x=given([1 / 3, np.pi])),
    Case("p = Parameter(Tensor([1.0, 2]), 'w'); repr(p), str(p), p.clone('zeros').name, p + 1, p.value()"),
    Case("[Parameter(v).dtype for v in (1, 1.0, [1, 2], np.ones(2))]"),
    Case("p = Parameter(Tensor([1.0, 2]), 'w'); p.set_data(Tensor([3, 4])); p + 0"),
    Case("[p.name for p in ms.ParameterTuple([Parameter(1.0, 'w')]).clone('m', 'zeros')]"),
    Case("ms.ParameterTuple([Tensor(1.0)])", raises=True),
]
