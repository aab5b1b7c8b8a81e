"""The lines of the sweep on which MindSpore contradicts its documentation or the mathematics, and msjax does not."""

import re

# The reason, the kinds of difference, the modes (all if empty), and the lines.
DEFECTS = (
    ("MindSpore rounds a Python float to Float32 beside Float64", "value", "", r"(?=.*_float64_).*(0\.1|ldexp\(2\.5)"),
    (
        "MindSpore computes Float64 in Float32",
        "value",
        "",
        r"x_float64_2\.(deg2rad|rad2deg|digamma|fill_diagonal|matrix_power|msort|sort|renorm)\(|float\(x_float64_0\)",
    ),
    ("MindSpore's spectral norm is always Float32", "dtype", "", r"x_float(16|64)_2\.norm\(2\)"),
    ("MindSpore's norm returns None for some ranks", "raises structure", "", r"x_float32_[03]\.norm\("),
    ("MindSpore's std(dim) divides by n, and not as documented", "value", "", r".*\.std\(.*(dim=|correction)"),
    ("MindSpore truncates the mean of integers in std and var", "value", "", r"x_u?int\d+_2\.(std|var)\("),
    ("MindSpore's compiled argmax() reduces the last axis, and not all", "shape", "graph jit", r".*\.argmax\(\)"),
    (
        "MindSpore's kernel reads its operand as another dtype",
        "value",
        "pynative",
        r"x_int8_2 \* y_int64_1|x_uint8_2 \* y_int64_0|x_int64_0 \* y_uint8_2",
    ),
    ("MindSpore's any misses nonzero Int64 values", "value", "", r"x_int64_2\.any\("),
    ("MindSpore's topk wraps UInt8 around", "value", "", r"x_uint8_2\.topk\(2, -1, False"),
    ("MindSpore's tanh is off in the fifth digit", "value", "", r"x_float32_\d\.tanh\("),
    ("MindSpore's fmod rounds the quotient up to a whole number", "value", "", r"x_float32_2\.fmod\(y_float32_1"),
    ("MindSpore's Float16 is unsigned", "value", "pynative", r"x_float16_2\.is_signed"),
    ("MindSpore ignores `initial` for a 0-d Tensor", "value", "", r"x_float32_0\.min\(axis=0, initial"),
    ("MindSpore gives NaN for sinc(0) and xlogy(0, y)", "value", "", r"x_bool_2\.(sinc|xlogy)\("),
    ("A shift by a negative count is undefined", "value", "", r"x_int\d+_2\.bitwise_left_shift\(y_int"),
    ("MindSpore's powers of UInt8 overflow in floats", "value", "", r"x_uint8_2 \*\* -3|\(-3\) \*\* y_uint8_2"),
)


def explanation(line: str, mode: str, kind: str) -> str | None:
    """Why msjax may differ on this line, if it may."""
    for reason, kinds, modes, pattern in DEFECTS:
        if kind in kinds.split() and mode in (modes or mode).split() and re.match(pattern, line):
            return reason
    return None
