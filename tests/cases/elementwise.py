"""Elementwise functions, primitives and methods."""

from harness import Case, bools, floats, given, ints

X, Y, POSITIVE = floats(2, 3), floats(3), floats(2, 3, low=0.1)
BINARY = ["add", "sub", "mul", "div", "maximum", "minimum", "equal", "not_equal", "less", "less_equal", "greater"]

CASES = [
    *(Case(f"ops.{name}(x, y), ops.{name}(x, 2)", x=X, y=Y) for name in BINARY),
    *(Case(f"ops.{name}()(x, y)", x=X, y=Y) for name in ["Add", "Sub", "Mul", "Div", "Maximum", "Minimum", "Less"]),
    *(Case(f"ops.{name}(x), x.{name}()", x=X) for name in ["neg", "abs", "square", "exp", "sin", "cos", "tanh"]),
    *(Case(f"ops.{name}(x), x.{name}(), ops.{name.title()}()(x)", x=POSITIVE) for name in ["log", "sqrt"]),
    Case("ops.sqrt(x)", x=ints(3, low=0)),
    Case("ops.exp(x), ops.tanh(x)", x=floats(3, dtype="float16")),
    Case("ops.add(1, 2), ops.add(1.0, 2)"),
    Case("ops.div(x, 2, rounding_mode='trunc'), ops.div(x, 2, rounding_mode='floor')", x=given([7, -7], "int64")),
    Case("ops.div(x, y, rounding_mode='nearest')", x=X, y=Y, raises=True),
    Case("ops.maximum(x, y)", x=given([1.0, 2.0]), y=given([1.0, 3.0])),
    Case("ops.pow(x, y), ops.Pow()(x, 2.0), x.pow(1.5)", x=POSITIVE, y=Y),
    Case("x.add(y, alpha=2), x.mul(y), x.div(y)", x=X, y=Y),
    Case("ops.where(c, x, y), ops.where(c, x, 0.0)", c=bools(2, 3), x=X, y=Y),
    Case("ops.logical_not(x)", x=bools(4)),
]
